//! What saliency and every level need to know of a part's smooth faces.

use std::sync::Arc;

use drypoint_cache::{Geometry, HalfEdge};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use rayon::prelude::*;

use crate::lanes::{Block, Floats, Ids, LANES, gather, items, per_block, rows, splat};
use crate::lists::{Lists, Walk};
use crate::rings::Rings;
use crate::vectors::{Vec3s, unpack_normals};

/// A part, ready for [`saliency`](Self::saliency) and any number of [`shape`](Self::shape)s.
pub struct Surface<'a> {
    pub(crate) geometry: &'a Geometry,
    /// The geometry's: a position, and the bits of a packed normal.
    pub(crate) vertices: &'a [[f32; 4]],
    /// The geometry's, as bits: the corners come first.
    pub(crate) faces: &'a [[f32; 4]],
    /// Each vertex's share of its faces' normals weighted by area, and of their areas.
    pub(crate) shares: Vec<[f32; 4]>,
    rings: Arc<Rings>,
}

impl<'a> Surface<'a> {
    pub fn new(geometry: &'a Geometry) -> Self {
        Self::with_rings(geometry, Rings::new(geometry).into())
    }

    /// `rings` are those of a geometry with the same smooth faces.
    pub fn with_rings(geometry: &'a Geometry, rings: Arc<Rings>) -> Self {
        let count = geometry.vertices.len();
        let mut surface = Self {
            geometry,
            vertices: bytemuck::cast_slice(&geometry.vertices),
            faces: bytemuck::cast_slice(&geometry.faces),
            shares: Vec::new(),
            rings,
        };
        let shares = per_block!(count, |simd, block| rows(surface.shares_of(simd, &block)));
        surface.shares = items(shares.collect(), count);
        surface
    }

    /// Empty for a vertex of a faceted patch. Vertices are split at creases, so no link crosses one.
    pub(crate) fn neighbours(&self) -> Lists<'_> {
        self.rings.following()
    }

    #[inline(always)]
    pub(crate) fn positions<S: Simd>(&self, simd: S, vertices: &Ids) -> Vec3s<S> {
        let [x, y, z, _] = gather(simd, self.vertices, vertices);
        Vec3s::new(x, y, z)
    }

    #[inline(always)]
    pub(crate) fn normals<S: Simd>(&self, simd: S, vertices: &Ids) -> Vec3s<S> {
        let [.., packed] = gather(simd, self.vertices, vertices);
        unpack_normals(simd, &packed.to_bits())
    }

    /// The corners of each edge's face, from the edge's start on.
    #[inline(always)]
    pub(crate) fn corners<S: Simd>(&self, simd: S, edges: &Ids) -> [Ids; 3] {
        let (mut faces, mut firsts) = ([0; LANES], [0; LANES]);
        for lane in 0..LANES {
            let edge = HalfEdge(edges[lane]);
            (faces[lane], firsts[lane]) = (edge.face().0, edge.edge() as u32);
        }
        let [a, b, c, _] = gather(simd, self.faces, &faces);
        let (mut corners, firsts) = ([a, b, c], u32x16::simd_from(simd, firsts));
        for turn in 1..3 {
            let (is_due, [a, b, c]) = (firsts.simd_ge(turn), corners);
            corners = [
                is_due.select(b, a),
                is_due.select(c, b),
                is_due.select(a, c),
            ];
        }
        let [a, b, c] = corners;
        [*a.to_bits(), *b.to_bits(), *c.to_bits()]
    }

    #[inline(always)]
    pub(crate) fn fans<S: Simd>(&self, simd: S, vertices: &Ids) -> Fans<'_, S> {
        Fans {
            surface: self,
            centre: self.positions(simd, vertices),
            following: self.neighbours().walk(simd, vertices),
            preceding: self.rings.preceding().walk(simd, vertices),
        }
    }

    #[inline(always)]
    fn shares_of<S: Simd>(&self, simd: S, block: &Block) -> [Floats<S>; 4] {
        block.warm(self.vertices);
        let (mut normal, mut area) = (Vec3s::zero(simd), splat(simd, 0.0));
        let mut fans = self.fans(simd, &block.ids);
        while let Some([a, b]) = fans.step() {
            let share = a.cross(b) * (1.0 / 6.0);
            normal += share;
            area += share.length();
        }
        [normal.x, normal.y, normal.z, area.max(1e-24)]
    }
}

/// A walk through the faces round each of a block's vertices.
pub struct Fans<'a, S: Simd> {
    surface: &'a Surface<'a>,
    centre: Vec3s<S>,
    following: Walk<'a, S>,
    preceding: Walk<'a, S>,
}

impl<S: Simd> Fans<'_, S> {
    /// The next face's two edges from the vertex. Both are zero where a fan has ended.
    #[inline(always)]
    pub fn step(&mut self) -> Option<[Vec3s<S>; 2]> {
        let simd = self.centre.x.simd;
        Some([
            self.surface.positions(simd, self.following.step()?) - self.centre,
            self.surface.positions(simd, self.preceding.step()?) - self.centre,
        ])
    }
}
