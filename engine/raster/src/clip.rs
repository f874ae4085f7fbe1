//! Clips triangles to the near and far planes, and to a margin round the picture within which
//! single precision serves.

use drypoint_lanes::{Floats, LANES};
use fearless_simd::prelude::*;
use glam::{DVec2, DVec3, DVec4, Vec4};

use crate::fill::Corners;
use crate::{Piece, Projection, lanes_of};

/// In pixels.
const MARGIN: f64 = 2048.0;

pub struct Volume {
    /// In clip space. Each is positive on the side that is kept.
    planes: [Vec4; 6],
    /// The far corner of the margin.
    high: DVec2,
}

impl Volume {
    pub fn new(projection: &Projection) -> Self {
        let nearness = |depth: f64| projection.to_clip.project_point3(DVec3::Z * depth).z;
        let [near, far] = projection.depths;
        let least = if far.is_finite() { nearness(far) } else { 0.0 };
        let high = projection.size.as_dvec2() + MARGIN;
        let planes = [
            DVec4::new(0.0, 0.0, -1.0, nearness(near)),
            DVec4::new(0.0, 0.0, 1.0, -least.max(0.0)),
            DVec4::new(1.0, 0.0, 0.0, MARGIN),
            DVec4::new(0.0, 1.0, 0.0, MARGIN),
            DVec4::new(-1.0, 0.0, 0.0, high.x),
            DVec4::new(0.0, -1.0, 0.0, high.y),
        ];
        Self {
            planes: planes.map(|plane| plane.as_vec4()),
            high,
        }
    }

    /// Whether a box of pixels lies within the margin.
    pub fn holds(&self, [low, high]: [DVec2; 2]) -> bool {
        low.min_element() > -MARGIN && high.cmplt(self.high).all()
    }

    /// Returns those of `lanes` whose triangles are wholly inside, and adds what is inside of the
    /// others to `pieces`.
    #[inline(always)]
    pub fn clip<S: Simd>(
        &self,
        corners: &Corners<S>,
        numbers: &[u32; LANES],
        mut lanes: u64,
        pieces: &mut Vec<Piece>,
    ) -> u64 {
        let mut crossing = 0;
        for plane in &self.planes {
            let mut all_outside = u64::MAX;
            for &[x, y, z, w] in corners {
                let side: Floats<S> = x * plane.x + y * plane.y + z * plane.z + w * plane.w;
                let outside = side.simd_lt(0.0).to_bitmask();
                (all_outside, crossing) = (all_outside & outside, crossing | outside);
            }
            lanes &= !all_outside;
        }
        for lane in lanes_of(lanes & crossing) {
            let corners = corners.map(|corner| Vec4::from(corner.map(|axis| axis[lane])));
            self.cut((corners, numbers[lane]), pieces);
        }
        lanes & !crossing
    }

    #[cold]
    fn cut(&self, (corners, number): Piece, pieces: &mut Vec<Piece>) {
        let whole = Vec::from(corners.map(|corner| corner.as_dvec4()));
        let polygon = self
            .planes
            .iter()
            .fold(whole, |polygon, plane| clipped(&polygon, plane.as_dvec4()));
        let piece = |k: usize| ([0, k - 1, k].map(|own| polygon[own].as_vec4()), number);
        pieces.extend((2..polygon.len()).map(piece));
    }
}

/// The part of a polygon on the positive side of a plane.
fn clipped(polygon: &[DVec4], plane: DVec4) -> Vec<DVec4> {
    let is_kept = |corner: DVec4| plane.dot(corner) >= 0.0;
    let mut kept = Vec::new();
    for (&a, &b) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        kept.extend(is_kept(a).then_some(a));
        if is_kept(a) != is_kept(b) {
            // The faces on both sides of an edge then cut it at the same point.
            let (from, to) = if is_kept(a) { (a, b) } else { (b, a) };
            kept.push(from.lerp(to, plane.dot(from) / plane.dot(from - to)));
        }
    }
    kept
}
