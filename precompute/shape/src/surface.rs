//! What saliency and every level need to know of a part's smooth faces.

use std::sync::Arc;

use drypoint_cache::{Geometry, HalfEdge};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use rayon::prelude::*;

use crate::RestSurface;
use crate::graph::Graph;
use crate::lanes::{Block, Ids, LANES, gather, items, per_block, rows, splat};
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
    /// Empty unless they were asked for.
    pub(crate) turns: Vec<Turn>,
    pub(crate) rings: Arc<Rings>,
    /// If the geometry is a pose.
    pub(crate) rest: Option<Arc<RestSurface>>,
}

/// The angle by which the normal turns along all of a vertex's edges, positive where convex, and
/// their length.
pub(crate) type Turn = [f32; 2];

impl<'a> Surface<'a> {
    pub fn new(geometry: &'a Geometry) -> Self {
        Self::with_rings(geometry, Rings::new(geometry).into(), false)
    }

    /// `rings` are those of a geometry with the same smooth faces.
    pub(crate) fn with_rings(geometry: &'a Geometry, rings: Arc<Rings>, with_turns: bool) -> Self {
        let count = geometry.vertices.len();
        let mut surface = Self {
            geometry,
            vertices: bytemuck::cast_slice(&geometry.vertices),
            faces: bytemuck::cast_slice(&geometry.faces),
            shares: Vec::new(),
            turns: Vec::new(),
            rings,
            rest: None,
        };
        if with_turns {
            let both = per_block!(count, |simd, block| surface
                .measure::<_, true>(simd, &block));
            let (shares, turns) = both.unzip();
            (surface.shares, surface.turns) = (items(shares, count), items(turns, count));
        } else {
            let shares = per_block!(count, |simd, block| surface
                .measure::<_, false>(simd, &block)
                .0);
            surface.shares = items(shares.collect(), count);
        }
        surface
    }

    /// With cells of this side.
    pub(crate) fn graph(&self, side: f32) -> Arc<Graph> {
        let shared = (self.rest.as_ref()).and_then(|rest| rest.graph(self.geometry, side));
        shared.unwrap_or_else(|| Graph::new(self, side).into())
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
            normals: [0; LANES],
        }
    }

    /// The shares, and the turns if they are wanted. They need the same walk round each vertex.
    #[inline(always)]
    fn measure<S: Simd, const WITH_TURNS: bool>(
        &self,
        simd: S,
        block: &Block,
    ) -> ([[f32; 4]; LANES], [Turn; LANES]) {
        block.warm(self.vertices);
        let (mut normal, [mut area, mut turn, mut length]) =
            (Vec3s::zero(simd), [splat(simd, 0.0); 3]);
        let (mut fans, own) = (self.fans(simd, &block.ids), self.normals(simd, &block.ids));
        while let Some([a, b]) = fans.step() {
            let share = a.cross(b) * (1.0 / 6.0);
            normal += share;
            area += share.length();
            if WITH_TURNS {
                let edge = (a.length_squared() + f32::MIN_POSITIVE).sqrt();
                turn += (unpack_normals(simd, &fans.normals) - own).dot(a) / edge;
                length += edge;
            }
        }
        (
            rows([normal.x, normal.y, normal.z, area.max(1e-24)]),
            rows([turn, length]),
        )
    }
}

/// A walk through the faces round each of a block's vertices.
pub struct Fans<'a, S: Simd> {
    surface: &'a Surface<'a>,
    centre: Vec3s<S>,
    following: Walk<'a, S>,
    preceding: Walk<'a, S>,
    /// Packed: those at the far end of the latest step's first edge.
    normals: Ids,
}

impl<S: Simd> Fans<'_, S> {
    /// The next face's two edges from the vertex. Both are zero where a fan has ended.
    #[inline(always)]
    pub fn step(&mut self) -> Option<[Vec3s<S>; 2]> {
        let simd = self.centre.x.simd;
        let [x, y, z, packed] = gather(simd, self.surface.vertices, self.following.step()?);
        self.normals = *packed.to_bits();
        Some([
            Vec3s::new(x, y, z) - self.centre,
            self.surface.positions(simd, self.preceding.step()?) - self.centre,
        ])
    }
}
