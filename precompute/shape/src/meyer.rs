//! Curvature at a vertex from its own faces (Meyer, Desbrun, Schröder and Barr 2003).

use fearless_simd::prelude::*;
use glam::Vec3;
use rayon::prelude::*;

use crate::Surface;
use crate::lanes::{Block, Floats, Ids, LANES, Mask, look_up, only, per_block, splat};
use crate::tour::Tour;
use crate::vectors::{TangentFrame, Vec2s, Vec3s};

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

const COLUMNS: usize = 12;

/// A [`Principal`] for each vertex.
pub struct Principals {
    /// The place of each vertex in the [`Tour`], which the blocks follow.
    pub(crate) places: Vec<u32>,
    /// For each block, the positions' columns, and those of the fields in their order.
    blocks: Vec<[[f32; LANES]; COLUMNS]>,
}

/// What saliency needs of a block's. Unused lanes have no area.
pub(crate) struct Bends<S: Simd> {
    pub position: Vec3s<S>,
    pub normal: Vec3s<S>,
    /// Along the greater curvature and the lesser.
    pub frame: TangentFrame<S>,
    /// Half their difference.
    pub spread: Floats<S>,
    pub area: Floats<S>,
}

impl Principals {
    pub fn new(surface: &Surface) -> Self {
        let Tour { vertices, places } = Tour::new(surface);
        let blocks = per_block!(vertices.len(), |simd, block| {
            fit(surface, &look_up(&vertices, &block.ids), block.used(simd))
        });
        Self {
            places,
            blocks: blocks.collect(),
        }
    }

    #[inline]
    pub fn get(&self, vertex: usize) -> Principal {
        let place = self.places[vertex] as usize;
        let columns = &self.blocks[place / LANES];
        let [_, _, _, a, b, c, x, y, z, greater, lesser, area] =
            columns.each_ref().map(|column| column[place % LANES]);
        Principal {
            normal: Vec3::new(a, b, c),
            direction: Vec3::new(x, y, z),
            curvatures: [greater, lesser],
            area,
        }
    }

    #[inline(always)]
    pub(crate) fn bends<S: Simd>(&self, simd: S, block: &Block) -> Bends<S> {
        let mut columns = [splat(simd, 0.0); COLUMNS];
        for (index, column) in columns.iter_mut().enumerate() {
            *column = self.blocks[block.index][index].simd_into(simd);
        }
        let [p, q, r, a, b, c, x, y, z, greater, lesser, area] = columns;
        let (normal, u) = (Vec3s::new(a, b, c), Vec3s::new(x, y, z));
        Bends {
            position: Vec3s::new(p, q, r),
            normal,
            frame: TangentFrame {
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
fn fit<S: Simd>(surface: &Surface, vertices: &Ids, used: Mask<S>) -> [[f32; LANES]; COLUMNS] {
    let simd = used.token();
    let (position, normal) = (
        surface.positions(simd, vertices),
        surface.normals(simd, vertices),
    );
    let frame = TangentFrame::about(normal);
    // The normal equations, for the terms 1, cos 2θ and sin 2θ.
    let (mut products, mut moments) = ([Vec3s::zero(simd); 3], Vec3s::zero(simd));
    let mut fans = surface.fans(simd, vertices);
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

    let has_area = products[0].x.simd_gt(1e-17) & used;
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
        *position.x,
        *position.y,
        *position.z,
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
