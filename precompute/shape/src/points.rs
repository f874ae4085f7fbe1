//! The points of ridges and valleys: their normals, and how sharp the line is at them.

use bytemuck::Zeroable;
use drypoint_cache::{Curvature, HalfEdge, Jet, LinePoint, PackedNormal};
use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::Surface;
use crate::crests::{Field, Fields};
use crate::lanes::{Floats, Ids, LANES, items, look_up, per_block};
use crate::segments::{EndId, Segments};
use crate::vectors::{Vec3s, unpack_normals};

/// What a level knows of the vertices, whatever the family.
pub struct Weigher<'a> {
    pub surface: &'a Surface<'a>,
    pub curvature: &'a [Curvature],
    pub saliency: &'a [f32],
    pub sigma: f32,
}

/// What a point takes from each end of its edge.
struct Values<S: Simd> {
    field: Fields<S>,
    saliency: Floats<S>,
    normal: Vec3s<S>,
}

impl Weigher<'_> {
    /// A point at each of `ends`. Its importance is still a turn, and its polyline is not yet known.
    pub fn points(&self, fields: &[Field], segments: &Segments, ends: &[EndId]) -> Vec<LinePoint> {
        let blocks = per_block!(ends.len(), |simd, block| {
            self.block(simd, fields, segments, &look_up(ends, &block.ids))
        });
        items(blocks.collect(), ends.len())
    }

    #[inline(always)]
    fn block<S: Simd>(
        &self,
        simd: S,
        fields: &[Field],
        segments: &Segments,
        ends: &Ids,
    ) -> [LinePoint; LANES] {
        let (mut edges, mut steepness) = ([0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            edges[lane] = segments.edge_of(ends[lane]).0;
            steepness[lane] = segments.steepness_at(ends[lane]) * self.sigma;
        }
        let [from, to, _] = self.surface.corners(simd, &edges);
        let (from, to) = (self.at(simd, fields, &from), self.at(simd, fields, &to));
        let share = from.field.crossing(to.field);
        let turn = from.field.turn + (to.field.turn - from.field.turn) * share;
        let saliency = from.saliency + (to.saliency - from.saliency) * share;
        let normal = from.normal + (to.normal - from.normal) * share;
        let peak = (Floats::simd_from(simd, steepness) - turn * Jet::PEAK_NOISE).max(0.0);
        let importance = turn.min(peak * Jet::PEAK_WORTH) * (saliency + 0.5);

        let mut points = [LinePoint::zeroed(); LANES];
        for (lane, point) in points.iter_mut().enumerate() {
            point.position = segments.end(ends[lane]).position;
            point.importance = importance[lane];
            point.normals = [PackedNormal::new(normal.lane(lane)); 2];
            point.edge = HalfEdge(edges[lane]);
        }
        points
    }

    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, fields: &[Field], vertices: &Ids) -> Values<S> {
        let mut normals = [0; LANES];
        for lane in 0..LANES {
            normals[lane] = self.curvature[vertices[lane] as usize].normal.0;
        }
        Values {
            field: Fields::gather(simd, fields, vertices),
            saliency: look_up(self.saliency, vertices).simd_into(simd),
            normal: unpack_normals(simd, &normals),
        }
    }
}
