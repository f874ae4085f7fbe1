//! Curvature at a vertex from its own faces (Meyer, Desbrun, Schröder and Barr 2003).

use fearless_simd::prelude::*;
use glam::Vec3;
use rayon::prelude::*;

use crate::Surface;
use crate::lanes::{Block, Floats, LANES, only, per_block, splat};
use crate::vectors::{Frame, Vec2s, Vec3s};

#[derive(Clone, Copy, Debug)]
pub struct Principal {
    pub normal: Vec3,
    /// The direction of the greater curvature.
    pub direction: Vec3,
    /// The greater curvature, then the lesser. Convex is positive.
    pub curvatures: [f32; 2],
    /// The vertex's mixed area. Zero on a faceted patch.
    pub area: f32,
}

/// A [`Principal`] for each vertex.
pub struct Principals {
    /// For each block, its fields' columns in their order.
    blocks: Vec<[[f32; LANES]; 9]>,
}

/// What saliency needs of a block's. Unused lanes have no area.
pub(crate) struct Bends<S: Simd> {
    pub normal: Vec3s<S>,
    /// Along the greater curvature and the lesser.
    pub frame: Frame<S>,
    /// Half their difference.
    pub spread: Floats<S>,
    pub area: Floats<S>,
}

impl Principals {
    pub fn new(surface: &Surface) -> Self {
        let blocks = per_block!(surface.vertices.len(), |simd, block| fit(
            simd, surface, &block
        ));
        Self {
            blocks: blocks.collect(),
        }
    }

    #[inline]
    pub fn get(&self, vertex: usize) -> Principal {
        let columns = &self.blocks[vertex / LANES];
        let [a, b, c, x, y, z, greater, lesser, area] =
            columns.each_ref().map(|column| column[vertex % LANES]);
        Principal {
            normal: Vec3::new(a, b, c),
            direction: Vec3::new(x, y, z),
            curvatures: [greater, lesser],
            area,
        }
    }

    #[inline(always)]
    pub(crate) fn bends<S: Simd>(&self, simd: S, block: &Block) -> Bends<S> {
        let mut columns = [splat(simd, 0.0); 9];
        for (index, column) in columns.iter_mut().enumerate() {
            *column = self.blocks[block.index][index].simd_into(simd);
        }
        let [a, b, c, x, y, z, greater, lesser, area] = columns;
        let (normal, u) = (Vec3s::new(a, b, c), Vec3s::new(x, y, z));
        Bends {
            normal,
            frame: Frame {
                u,
                v: normal.cross(u),
            },
            spread: (greater - lesser) * 0.5,
            area,
        }
    }
}

/// Fits a quadratic form to the normal curvatures of the edges. With cotangent weights, their mean
/// is the mean curvature of the paper's eq. 8.
#[inline(always)]
fn fit<S: Simd>(simd: S, surface: &Surface, block: &Block) -> [[f32; LANES]; 9] {
    let normal = surface.normals(simd, &block.ids);
    let frame = Frame::about(normal);
    // The normal equations, for the terms 1, cos 2θ and sin 2θ.
    let (mut products, mut moments) = ([Vec3s::zero(simd); 3], Vec3s::zero(simd));
    let mut fans = surface.fans(simd, &block.ids);
    while let Some(edges) = fans.step() {
        let weights = mixed_areas(edges);
        for side in 0..2 {
            let (edge, flat) = (edges[side], frame.flatten(edges[side]));
            let twice = flat.rotate(flat) * flat.length_squared().max(1e-30).recip();
            let curvature = edge.dot(normal) * -2.0 / edge.length_squared().max(1e-30);
            let terms = Vec3s::new(
                weights[side],
                twice.x * weights[side],
                twice.y * weights[side],
            );
            products[0] += terms;
            products[1] += terms * twice.x;
            products[2] += terms * twice.y;
            moments += terms * curvature;
        }
    }

    let has_area = products[0].x.simd_gt(1e-17) & block.used(simd);
    let (area, per_area) = (
        only(has_area, products[0].x),
        products[0].x.max(1e-17).recip(),
    );
    let [a, mut b, mut c] = [
        products[0] * per_area,
        products[1] * per_area,
        products[2] * per_area,
    ];
    // Edges in only two directions leave part of the form open: damp it to zero.
    b.y += 2e-3;
    c.z += 2e-3;
    let moments = moments * (per_area / a.dot(b.cross(c)));
    let mean = only(has_area, moments.dot(b.cross(c)));
    let deviator = Vec2s::new(moments.dot(c.cross(a)), moments.dot(a.cross(b)));
    let deviator = Vec2s::select(has_area, deviator, Vec2s::zero(simd));
    let (Vec3s { x, y, z }, spread) = (frame.lift(deviator.half_angle()), deviator.length());
    [
        *normal.x,
        *normal.y,
        *normal.z,
        *x,
        *y,
        *z,
        *(mean + spread),
        *(mean - spread),
        *area,
    ]
}

/// The Voronoi areas beside a corner's two edges. An obtuse face has none, and gives fixed shares.
#[inline(always)]
fn mixed_areas<S: Simd>([a, b]: [Vec3s<S>; 2]) -> [Floats<S>; 2] {
    let double_area = a.cross(b).length().max(1e-18);
    let (aa, bb, ab) = (a.length_squared(), b.length_squared(), a.dot(b));
    let is_obtuse = ab.simd_lt(0.0) | ab.simd_gt(aa.min(bb));
    let fixed = ab
        .simd_lt(0.0)
        .select(double_area * 0.125, double_area * 0.0625);
    let scale = 0.125 / double_area;
    [
        is_obtuse.select(fixed, aa * (bb - ab) * scale),
        is_obtuse.select(fixed, bb * (aa - ab) * scale),
    ]
}
