//! Cached lines, cut into runs that one batch of threads takes.

use std::ops::Range;

use drypoint_cache::{LineKinds, Lines};
use drypoint_lines::CurveSource;
use drypoint_shaders::passes::BATCH_POINTS;
use glam::{Vec3, Vec4};

/// Consecutive line points, few enough for one batch.
#[derive(Clone, Copy)]
pub(crate) struct LineRun {
    pub first_point: u32,
    pub point_count: u32,
    pub first_polyline: u32,
    pub source: CurveSource,
    /// Of all its polylines.
    pub kinds: LineKinds,
    /// The greatest importance on any of its polylines.
    pub peak: f32,
    /// The centre and the radius of a sphere round its points.
    pub sphere: Vec4,
}

/// Cuts some of the polylines of `lines` into runs. Where a cut falls within a polyline, the two
/// runs share a point.
pub(crate) fn runs(
    lines: &Lines,
    source: CurveSource,
    polylines: Range<usize>,
    (first_point, first_polyline): (u32, u32),
) -> Vec<LineRun> {
    let mut runs = Vec::<LineRun>::new();
    for polyline in &lines.polylines[polylines] {
        let mut next = first_point + polyline.first_point;
        let peak = lines.points[polyline.points()]
            .iter()
            .map(|point| point.importance)
            .fold(0.0, f32::max);
        let end = next + polyline.point_count;
        while next + 1 < end {
            if runs
                .last()
                .is_none_or(|run| next + 2 > run.first_point + BATCH_POINTS)
            {
                runs.push(LineRun {
                    first_point: next,
                    point_count: 0,
                    first_polyline,
                    source,
                    kinds: LineKinds::default(),
                    peak: 0.0,
                    sphere: Vec4::ZERO,
                });
            }
            let run = runs.last_mut().expect("one was just pushed");
            run.point_count = (end - run.first_point).min(BATCH_POINTS);
            run.peak = run.peak.max(peak);
            run.kinds = run.kinds | polyline.kinds;
            next = run.first_point + run.point_count - 1;
        }
    }
    for run in &mut runs {
        let points = &lines.points[(run.first_point - first_point) as usize..];
        let points = points[..run.point_count as usize].iter();
        let [low, high] = points.fold([Vec3::MAX, Vec3::MIN], |[low, high], point| {
            [low.min(point.position), high.max(point.position)]
        });
        run.sphere = low.midpoint(high).extend(low.distance(high) / 2.0);
    }
    runs
}
