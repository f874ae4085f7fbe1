//! Where two faces pass through each other: the overlap of the spans in which each meets the other's
//! plane (Möller 1997), with rules for faces that only touch.

use drypoint_cache::{Face, Geometry, HalfEdge, Vertex};
use glam::{Affine3A, Vec3A};

use crate::tree::Aabb;

/// The cosine within which faces lie flush, as do two tessellations of a shaft and its bore.
pub const FLUSH: f32 = 0.975;
/// A crossing this many margins from a crease or border, and along it, would only double that line.
const BESIDE: f32 = 12.0;

/// Two tessellations of one rim lie within this share of a facet's length of each other, and within
/// this distance in a part's coordinates. Longer facets cross in lines that stand by themselves.
const SAG_SHARE: f32 = 0.04;
const MOST_SAG: f32 = 5e-4;
const LONGEST_FACET: f32 = 0.03;
/// The sines of the angles between their facets. Parallel ones touch, or have a clearance.
const RIM_TURN: std::ops::Range<f32> = 2e-4..0.2;

/// A part as seen in the coordinates in which crossings are found.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    vertices: &'a [Vertex],
    faces: &'a [Face],
    twins: &'a [[HalfEdge; 3]],
    pub transform: Option<&'a Affine3A>,
}

impl<'a> Placed<'a> {
    pub fn new(geometry: &'a Geometry, transform: Option<&'a Affine3A>) -> Self {
        Self {
            vertices: &geometry.vertices,
            faces: &geometry.faces,
            twins: &geometry.twins,
            transform,
        }
    }

    #[inline]
    pub fn corners(&self, face: u32) -> [Vec3A; 3] {
        let corners = self.faces[face as usize].corners;
        let corners = corners.map(|corner| self.vertices[corner as usize].position.into());
        self.transform.map_or(corners, |transform| {
            corners.map(|corner| transform.transform_point3a(corner))
        })
    }

    pub fn bounds(&self, faces: impl Iterator<Item = u32>) -> Aabb {
        let boxes = faces.map(|face| Aabb::of_triangle(self.corners(face)));
        boxes.fold(Aabb::EMPTY, Aabb::union)
    }

    pub fn triangle(&self, face: u32) -> Triangle {
        let corners @ [a, b, c] = self.corners(face);
        let is_mirrored = self
            .transform
            .is_some_and(|transform| transform.matrix3.determinant() < 0.0);
        let normal = (b - a).cross(c - a).normalize_or_zero();
        Triangle {
            corners,
            bounds: Aabb::of_triangle(corners),
            normal: if is_mirrored { -normal } else { normal },
            face,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Triangle {
    pub corners: [Vec3A; 3],
    pub bounds: Aabb,
    pub normal: Vec3A,
    pub face: u32,
}

impl Triangle {
    /// Zero within `margin` of the plane.
    #[inline]
    fn height_of(&self, point: Vec3A, margin: f32) -> f32 {
        let height = (point - self.corners[0]).dot(self.normal);
        if height.abs() <= margin { 0.0 } else { height }
    }

    /// The span in which the surface passes through another face's plane here, if it does.
    #[inline]
    fn span_through(&self, part: &Placed, plane: &Self, margin: f32) -> Option<[Vec3A; 2]> {
        let heights @ [a, b, c] = self.corners.map(|corner| plane.height_of(corner, margin));
        let lowest = a.min(b).min(c);
        if a.max(b).max(c) <= 0.0 || lowest > 0.0 {
            return None;
        }
        if lowest == 0.0 {
            // An edge in the plane counts if the surface runs smoothly on to the other side.
            let edge =
                (0..3).find(|&edge| heights[edge] == 0.0 && heights[(edge + 1) % 3] == 0.0)?;
            if part.faces[self.face as usize].is_sharp(edge) {
                return None;
            }
            let twin: HalfEdge = part.twins[self.face as usize][edge];
            let beyond = part.corners(twin.face().0)[(twin.edge() + 2) % 3];
            return (plane.height_of(beyond, margin) < 0.0)
                .then(|| [self.corners[edge], self.corners[(edge + 1) % 3]]);
        }
        let mut points = (0..3).filter_map(|this| {
            let next = (this + 1) % 3;
            if heights[this] == 0.0 {
                return Some(self.corners[this]);
            }
            // From the lower end, so that both faces at an edge get the very same point.
            let [low, high] = if heights[this] < 0.0 {
                [this, next]
            } else {
                [next, this]
            };
            let (below, above) = (heights[low], heights[high]);
            (below < 0.0 && above > 0.0)
                .then(|| self.corners[low].lerp(self.corners[high], below / (below - above)))
        });
        Some([points.next()?, points.next()?])
    }

    /// Whether a span is a facet of the same curve as one of its creases, cut at other places.
    fn has_rim_along(&self, part: &Placed, [from, to]: [Vec3A; 2]) -> bool {
        let face = part.faces[self.face as usize];
        (0..3).filter(|&edge| face.is_sharp(edge)).any(|edge| {
            let start = self.corners[edge];
            let (along, length) = (self.corners[(edge + 1) % 3] - start).normalize_and_length();
            let (own, own_length) = (to - from).normalize_and_length();
            let middle = from.midpoint(to) - start;
            let sag = (SAG_SHARE * length.max(own_length)).min(MOST_SAG);
            (0.0..=length).contains(&middle.dot(along))
                && middle.cross(along).length() < sag
                && RIM_TURN.contains(&own.cross(along).length())
                && length.max(own_length) < LONGEST_FACET
        })
    }

    fn has_line_along(&self, part: &Placed, [from, to]: [Vec3A; 2], reach: f32) -> bool {
        let face = part.faces[self.face as usize];
        (0..3).filter(|&edge| face.is_sharp(edge)).any(|edge| {
            let start = self.corners[edge];
            let direction = (self.corners[(edge + 1) % 3] - start).normalize();
            let [a, b] = [from, to].map(|point| (point - start).cross(direction));
            a.length().max(b.length()) < reach && a.distance(b) < 0.2 * from.distance(to)
        })
    }
}

/// The segment along which two faces cross. Points within `margin` of a plane are on it.
#[inline]
pub fn crossing(parts: &[Placed; 2], [a, b]: [&Triangle; 2], margin: f32) -> Option<[Vec3A; 2]> {
    if a.normal.dot(b.normal).abs() > FLUSH {
        return None;
    }
    let spans = [
        a.span_through(&parts[0], b, margin),
        b.span_through(&parts[1], a, margin),
    ];
    // The facets of a rod that fills a hole cross the face round it only here and there, and hide
    // the rim where they do. Taken whole, their spans make one ring in place of a row of crumbs.
    // Within one part, the faces next to a crease would look the same.
    let on_rim = |side: usize| {
        spans[1 - side].filter(|&span| [a, b][side].has_rim_along(&parts[side], span))
    };
    if parts[1].transform.is_some()
        && let Some(span) = on_rim(0).or_else(|| on_rim(1))
    {
        return Some(span);
    }
    let spans = [spans[0]?, spans[1]?];
    let direction = a.normal.cross(b.normal);
    let is_before = |from: Vec3A, to: Vec3A| (to - from).dot(direction) > 0.0;
    let [first, second] = spans.map(|[from, to]| {
        if is_before(from, to) {
            [from, to]
        } else {
            [to, from]
        }
    });
    let from = if is_before(first[0], second[0]) {
        second[0]
    } else {
        first[0]
    };
    let to = if is_before(first[1], second[1]) {
        first[1]
    } else {
        second[1]
    };
    let is_new = |(triangle, part): (&Triangle, &Placed)| {
        !triangle.has_line_along(part, [from, to], BESIDE * margin)
    };
    (is_before(from, to) && [a, b].into_iter().zip(parts).all(is_new)).then_some([from, to])
}
