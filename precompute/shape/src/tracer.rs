//! Chains the segments of ridges and valleys into polylines.

use std::cmp::Reverse;
use std::mem::take;

use drypoint_cache::{HalfEdge, Jet, LineKind, LinePoint, Lines, Polyline};
use glam::Vec3A;
use rayon::prelude::*;

use crate::crests::Field;
use crate::points::Weigher;
use crate::segments::{EndId, NO_END, Segments};

/// In sigmas. The line has no finer course than this, so closer points would only cost time.
const STEP: f32 = 1.2;
/// A shorter line, in sigmas, is noise at its scale.
const LEAST_LENGTH: f32 = 4.0;
/// A line longer than this, in sigmas, counts as sharper than it is: noise does not run far.
const USUAL_LENGTH: f32 = 50.0;
/// The least and the most factor on sharpness that length gives. Whether a short line is worth
/// drawing depends on the page, so selection decides that.
const WORTH: [f32; 2] = [1.1, 2.0];

pub fn lines(weigher: &Weigher, families: [(LineKind, Vec<Field>); 2]) -> Lines {
    let traced = families
        .into_par_iter()
        .map(|(family, fields)| trace(weigher, family, &fields));
    let traced: Vec<_> = traced.collect();

    let mut points = Vec::with_capacity(traced.iter().map(|(points, _)| points.len()).sum());
    let mut polylines = Vec::new();
    for (family_points, family_lines) in traced {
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

/// The strongest lines come first, so that a frame can skip the rest in whole runs.
fn trace(weigher: &Weigher, family: LineKind, fields: &[Field]) -> (Vec<LinePoint>, Vec<Polyline>) {
    let segments = Segments::new(weigher.surface, fields);
    let (stops, mut polylines) = chains(&segments, family, weigher.sigma);
    let mut points = weigher.points(fields, &segments, &stops);
    for line in &polylines {
        let points = &mut points[line.points()];
        let worth = (line.length / (USUAL_LENGTH * weigher.sigma)).sqrt();
        let middle = Jet::MIDDLE_TURN / worth.clamp(WORTH[0], WORTH[1]);
        for point in points.iter_mut() {
            point.importance /= point.importance + middle;
        }
        points[points.len() - 1].edge = HalfEdge::NONE;
    }
    polylines.sort_by_cached_key(|line| {
        let importances = points[line.points()].iter().map(|point| point.importance);
        Reverse(importances.fold(0.0, f32::max).to_bits())
    });
    (points, polylines)
}

/// The lines that are long enough to keep, and the ends at which their points lie.
fn chains(segments: &Segments, family: LineKind, sigma: f32) -> (Vec<EndId>, Vec<Polyline>) {
    let (mut stops, mut polylines, mut chain) = (Vec::new(), Vec::new(), Vec::new());
    let mut is_left = segments.are_crests();
    for segment in 0..is_left.len() {
        if !take(&mut is_left[segment]) {
            continue;
        }
        // The end by which the line enters each segment, and that by which it leaves the last.
        let (mut first, mut last) = (2 * segment as EndId, 2 * segment as EndId + 1);
        chain.clear();
        chain.push(first);
        while let Some(entry) = take_next(segments, &mut is_left, first) {
            first = entry ^ 1;
            chain.push(first);
        }
        chain.reverse();
        while let Some(entry) = take_next(segments, &mut is_left, last) {
            chain.push(entry);
            last = entry ^ 1;
        }
        chain.push(last);

        let length = thin(segments, &mut chain, STEP * sigma);
        if length >= LEAST_LENGTH * sigma {
            polylines.push(Polyline {
                first_point: stops.len() as u32,
                point_count: chain.len() as u32,
                kinds: family.into(),
                length,
            });
            stops.extend(&chain);
        }
    }
    (stops, polylines)
}

/// The end that joins `exit`, if its segment was still left.
#[inline]
fn take_next(segments: &Segments, is_left: &mut [bool], exit: EndId) -> Option<EndId> {
    let entry = segments.end(exit).joins;
    (entry != NO_END && take(&mut is_left[entry as usize / 2])).then_some(entry)
}

/// Keeps a chain's first and last, and ends at least `least_step` apart between. Returns its length.
fn thin(segments: &Segments, chain: &mut Vec<EndId>, least_step: f32) -> f32 {
    let position = |end: EndId| Vec3A::from(segments.end(end).position);
    let (mut length, mut last, mut count) = (0.0, position(chain[0]), 1);
    for index in 1..chain.len() {
        let here = position(chain[index]);
        let step = last.distance(here);
        if step >= least_step || index + 1 == chain.len() {
            chain[count] = chain[index];
            (length, last, count) = (length + step, here, count + 1);
        }
    }
    chain.truncate(count);
    length
}
