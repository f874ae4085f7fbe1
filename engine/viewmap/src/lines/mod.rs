//! Finds the lines of a view, and queues them to have their visibility decided.

mod cached;
mod contours;
mod given;
pub(crate) mod on_surface;
mod surface;

use std::ops::Range;

use drypoint_cache::{InstanceId, LineKind, Lines};
use drypoint_lines::CurveSource;
use rayon::prelude::*;
pub(crate) use surface::Surface;

use crate::Options;
use crate::occlusion::{Occluders, Patch, VisibilityQueue};
use crate::scene::Scene;
use crate::span::Span;

/// The sizes of a piece of work: some tens of microseconds.
const PATCHES_A_JOB: usize = 16;
const POINTS_A_JOB: usize = 256;

enum Job<'a> {
    Contours(&'a [Patch]),
    Cached(InstanceId, (CurveSource, &'a Lines), Range<usize>),
}

/// Every wanted stretch of the model's own lines and contours, in an order that depends on the
/// input alone.
pub(crate) fn spans(scene: &Scene, occluders: &Occluders, options: &Options) -> Vec<Vec<Span>> {
    let jobs = jobs(scene, occluders, options);
    let run = |job: &Job| {
        let deepest = options.counts.then_some(options.deepest);
        let mut queue = VisibilityQueue::new(scene, occluders, deepest);
        match job {
            Job::Contours(patches) => patches
                .iter()
                .for_each(|patch| contours::find(scene, patch, options, &mut queue)),
            Job::Cached(instance, lines, points) => {
                cached::find(
                    &Surface::new(scene, *instance),
                    *lines,
                    points.clone(),
                    options,
                    &mut queue,
                );
            }
        }
        let mut spans = queue.finish();
        if let Job::Cached(instance, ..) = job {
            let surface = Surface::new(scene, *instance);
            (spans.iter_mut()).for_each(|span| cached::classify(&surface, span));
        }
        spans
    };
    jobs.par_iter().with_min_len(2).map(run).collect()
}

fn jobs<'a>(scene: &'a Scene, occluders: &'a Occluders, options: &Options) -> Vec<Job<'a>> {
    let mut jobs = Vec::new();
    let mut add = |instance, lines: (CurveSource, &'a Lines), points: Range<usize>| {
        let starts = points.clone().step_by(POINTS_A_JOB);
        jobs.extend(starts.map(|start| {
            Job::Cached(instance, lines, start..points.end.min(start + POINTS_A_JOB))
        }));
    };
    let intersections = options.lines.contains(LineKind::Intersection);
    for instance in scene.instances_on_page() {
        let part = scene.part(instance);
        let crossing = part.intersections.as_ref().filter(|_| intersections);
        let crossing = crossing.map(|lines| (CurveSource::SelfIntersections, lines));
        for lines in [(CurveSource::Edges, &part.geometry.lines)]
            .into_iter()
            .chain(crossing)
        {
            add(instance, lines, 0..lines.1.points.len());
        }
    }
    if let Some(between) = scene.model.intersections.as_ref().filter(|_| intersections) {
        for (polyline, sides) in between.lines.polylines.iter().zip(between.sides.iter()) {
            if scene.placement(sides[0]).on_page {
                add(
                    sides[0],
                    (CurveSource::Intersections, &between.lines),
                    polyline.points(),
                );
            }
        }
    }
    if options.lines.contains(LineKind::Contour) {
        jobs.extend(occluders.patches.chunks(PATCHES_A_JOB).map(Job::Contours));
    }
    jobs
}
