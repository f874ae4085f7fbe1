//! Finds the lines of a view, and passes them through the sieve.

mod cached;
mod contours;
mod surface;
mod traced;

use std::ops::Range;

use drypoint_cache::{InstanceId, LineKind, Lines};
use rayon::prelude::*;
pub(crate) use surface::Surface;
pub(crate) use traced::traced_spans;

use crate::Options;
use crate::occlusion::{Occluders, Patch, Sieve};
use crate::span::Span;
use crate::stage::Stage;

/// The sizes of a piece of work: some tens of microseconds.
const PATCHES_A_JOB: usize = 16;
const POINTS_A_JOB: usize = 256;

enum Job<'a> {
    Contours(&'a [Patch]),
    Cached(InstanceId, &'a Lines, Range<usize>),
}

/// Every wanted stretch of the model's own lines and contours, in an order that depends on the
/// input alone.
pub(crate) fn spans(stage: &Stage, occluders: &Occluders, options: &Options) -> Vec<Vec<Span>> {
    let jobs = jobs(stage, occluders, options);
    let run = |job: &Job| {
        let mut sieve = Sieve::new(stage, occluders, !options.paths_only);
        match job {
            Job::Contours(patches) => patches
                .iter()
                .for_each(|patch| contours::find(stage, patch, options, &mut sieve)),
            Job::Cached(instance, lines, points) => {
                cached::find(
                    &Surface::new(stage, *instance),
                    lines,
                    points.clone(),
                    options,
                    &mut sieve,
                );
            }
        }
        sieve.finish()
    };
    jobs.par_iter().with_min_len(2).map(run).collect()
}

fn jobs<'a>(stage: &'a Stage, occluders: &'a Occluders, options: &Options) -> Vec<Job<'a>> {
    let mut jobs = Vec::new();
    let mut add = |instance, lines: &'a Lines, points: Range<usize>| {
        let starts = points.clone().step_by(POINTS_A_JOB);
        jobs.extend(starts.map(|start| {
            Job::Cached(instance, lines, start..points.end.min(start + POINTS_A_JOB))
        }));
    };
    let intersections = options.lines.contains(LineKind::Intersection);
    for instance in stage.instances_on_page() {
        let part = stage.part(instance);
        let crossing = part.intersections.as_ref().filter(|_| intersections);
        for lines in std::iter::once(&part.geometry.lines).chain(crossing) {
            add(instance, lines, 0..lines.points.len());
        }
    }
    if let Some(between) = stage.model.intersections.as_ref().filter(|_| intersections) {
        for (polyline, sides) in between.lines.polylines.iter().zip(between.sides.iter()) {
            if stage.placement(sides[0]).on_page {
                add(sides[0], &between.lines, polyline.points());
            }
        }
    }
    if options.lines.contains(LineKind::Contour) {
        jobs.extend(occluders.patches.chunks(PATCHES_A_JOB).map(Job::Contours));
    }
    jobs
}
