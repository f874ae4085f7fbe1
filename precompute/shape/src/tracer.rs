//! Chains the segments of ridges and valleys into polylines, and weighs their points.

use std::cmp::Reverse;

use drypoint_cache::{
    Curvature, HalfEdge, Jet, LineKind, LinePoint, Lines, PackedNormal, Polyline,
};
use fearless_simd::prelude::*;
use glam::Vec3A;
use rayon::prelude::*;

use crate::Surface;
use crate::crests::{Field, Fields};
use crate::lanes::{Floats, Ids, LANES, items, look_up, per_block};
use crate::segments::{End, EndId, NO_END, Segments};
use crate::vectors::Vec3s;

/// In sigmas. The line has no finer course than this, so closer points would only cost time.
const STEP: f32 = 1.2;
/// A shorter line, in sigmas, is noise at its scale.
const LEAST_LENGTH: f32 = 4.0;
/// A line longer than this, in sigmas, counts as sharper than it is: noise does not run far.
const USUAL_LENGTH: f32 = 50.0;

pub fn lines(
    surface: &Surface,
    curvature: &[Curvature],
    families: [(LineKind, Vec<Field>); 2],
    saliency: &[f32],
    sigma: f32,
) -> Lines {
    let chains = families.into_par_iter().map(|(family, fields)| {
        let tracer = Tracer {
            surface,
            curvature,
            saliency,
            fields: &fields,
            family,
            sigma,
        };
        tracer.chains(Segments::new(surface, &fields))
    });
    let chains: Vec<_> = chains.collect();

    let mut points = Vec::with_capacity(chains.iter().map(|(points, _)| points.len()).sum());
    let mut polylines = Vec::new();
    for (family_points, family_lines) in chains {
        for line in family_lines {
            let (first_point, polyline) = (points.len() as u32, polylines.len() as u32);
            let own = family_points[line.points()].iter();
            points.extend(own.map(|&point| LinePoint { polyline, ..point }));
            polylines.push(Polyline {
                first_point,
                ..line
            });
        }
    }
    Lines {
        points: points.into(),
        polylines: polylines.into(),
        is_abandoned: false,
    }
}

struct Tracer<'a> {
    surface: &'a Surface<'a>,
    curvature: &'a [Curvature],
    saliency: &'a [f32],
    fields: &'a [Field],
    family: LineKind,
    sigma: f32,
}

impl Tracer<'_> {
    /// The strongest lines come first, so that a frame can skip the rest in whole runs.
    fn chains(&self, mut segments: Segments) -> (Vec<LinePoint>, Vec<Polyline>) {
        let (mut stops, mut polylines) = (Vec::new(), Vec::new());
        let (ends, is_left) = (segments.ends.as_flattened(), &mut segments.is_crest);
        let mut chain = Vec::new();
        for segment in 0..is_left.len() {
            if !std::mem::take(&mut is_left[segment]) {
                continue;
            }
            // The end by which the line enters each segment, and that by which it leaves the last.
            chain.clear();
            walk(ends, is_left, 2 * segment as EndId, |exit| chain.push(exit));
            chain.reverse();
            let mut last = 2 * segment as EndId + 1;
            walk(ends, is_left, last, |exit| {
                chain.extend((exit != last).then_some(exit ^ 1));
                last = exit;
            });
            chain.push(last);

            let length = self.thin(ends, &mut chain);
            if length >= LEAST_LENGTH * self.sigma {
                polylines.push(Polyline {
                    first_point: stops.len() as u32,
                    point_count: chain.len() as u32,
                    kinds: self.family.into(),
                    length,
                });
                stops.extend(&chain);
            }
        }

        let points = per_block!(stops.len(), |simd, block| self.points(
            simd,
            &segments,
            &look_up(&stops, &block.ids)
        ));
        let mut points = items(points.collect(), stops.len());
        for line in &polylines {
            let points = &mut points[line.points()];
            let worth = (line.length / (USUAL_LENGTH * self.sigma))
                .sqrt()
                .clamp(0.7, 2.0);
            for point in points.iter_mut() {
                point.importance /= point.importance + Jet::MIDDLE_TURN / worth;
            }
            points[points.len() - 1].edge = HalfEdge::NONE;
        }
        polylines.sort_by_cached_key(|line| {
            let importances = points[line.points()].iter().map(|point| point.importance);
            Reverse(importances.fold(0.0, f32::max).to_bits())
        });
        (points, polylines)
    }

    /// Keeps a chain's first and last, and ends a step apart between. Returns its length.
    fn thin(&self, ends: &[End], chain: &mut Vec<EndId>) -> f32 {
        let position = |end: EndId| Vec3A::from(ends[end as usize].position);
        let (mut length, mut last, mut count) = (0.0, position(chain[0]), 1);
        for index in 1..chain.len() {
            let here = position(chain[index]);
            let step = last.distance(here);
            if step >= STEP * self.sigma || index + 1 == chain.len() {
                chain[count] = chain[index];
                (length, last, count) = (length + step, here, count + 1);
            }
        }
        chain.truncate(count);
        length
    }

    /// Their importance is still a turn, and their polyline is not yet known.
    #[inline(always)]
    fn points<S: Simd>(&self, simd: S, segments: &Segments, ends: &Ids) -> [LinePoint; LANES] {
        let mut edges = [0; LANES];
        for lane in 0..LANES {
            edges[lane] = segments.edge_of(ends[lane]).0;
        }
        let corners = self.surface.corners(simd, &edges);
        let [
            (from, saliency_from, normal_from),
            (to, saliency_to, normal_to),
        ] = [self.at(simd, &corners[0]), self.at(simd, &corners[1])];
        let share = from.crossing(to);
        let turn = from.turn + (to.turn - from.turn) * share;
        let peak = (self.steepness(&corners, from, to) - turn * Jet::PEAK_NOISE).max(0.0);
        let saliency = saliency_from + (saliency_to - saliency_from) * share;
        let importance = turn.min(peak * Jet::PEAK_WORTH) * (saliency + 0.5);
        let normal = normal_from + (normal_to - normal_from) * share;

        let mut points: [LinePoint; LANES] = bytemuck::Zeroable::zeroed();
        for (lane, point) in points.iter_mut().enumerate() {
            *point = LinePoint {
                position: segments.ends.as_flattened()[ends[lane] as usize].position,
                importance: importance[lane],
                normals: [PackedNormal::new(normal.lane(lane)); 2],
                edge: HalfEdge(edges[lane]),
                polyline: 0,
            };
        }
        points
    }

    /// The field, the saliency and the smoothed normal.
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, vertices: &Ids) -> (Fields<S>, Floats<S>, Vec3s<S>) {
        let mut normals = [0; LANES];
        for lane in 0..LANES {
            normals[lane] = self.curvature[vertices[lane] as usize].normal.0;
        }
        (
            Fields::gather(simd, self.fields, vertices),
            look_up(self.saliency, vertices).simd_into(simd),
            Vec3s::unpack(simd, &normals),
        )
    }

    /// How fast the derivative passes through zero in one sigma, on faces whose line runs between
    /// their first two corners.
    #[inline(always)]
    fn steepness<S: Simd>(&self, corners: &[Ids; 3], a: Fields<S>, b: Fields<S>) -> Floats<S> {
        let simd = a.size.simd;
        let c = Fields::gather(simd, self.fields, &corners[2]);
        let at_c = a.opposes(c).select(-c.size, c.size);
        let first = self.surface.positions(simd, &corners[0]);
        let to_b = self.surface.positions(simd, &corners[1]) - first;
        let to_c = self.surface.positions(simd, &corners[2]) - first;
        let gradient = (to_b * (at_c - a.size) + to_c * (b.size + a.size)).length();
        gradient * self.sigma / to_b.cross(to_c).length().max(f32::MIN_POSITIVE)
    }
}

/// Follows a line out through `exit`, and hands over the end by which it leaves each segment.
#[inline]
fn walk(ends: &[End], is_left: &mut [bool], mut exit: EndId, mut each: impl FnMut(EndId)) {
    loop {
        each(exit);
        let entry = ends[exit as usize].joins;
        if entry == NO_END || !std::mem::take(&mut is_left[entry as usize / 2]) {
            return;
        }
        exit = entry ^ 1;
    }
}
