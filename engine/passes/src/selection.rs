//! A line set's samples as the passes read them, and their verdicts on the way back.

use drypoint_cache::{HalfEdge, LineKinds};
use drypoint_lines::{LineId, LineSet};
use drypoint_shaders::passes::{self as shared, Curve, NONE, Sample};
use glam::{Vec2, Vec4};

use crate::frame::FrameData;

/// One curve for each line, and one sample for each of the set's, in the same order.
pub(crate) fn write(set: &LineSet, data: &FrameData, curves: &mut [Curve], samples: &mut [Sample]) {
    for (id, curve) in set.ids().zip(&mut *curves) {
        let line = set.line(id);
        let usual_scale = data.instances[line.instance.index()].usual_scale;
        *curve = Curve {
            first_sample: line.samples.start,
            steps: line.samples.len().saturating_sub(1) as u32,
            arc: (set.length(id) * shared::ARC_SCALE).ceil() as u32,
            instance: line.instance.0,
            id: line.curve.0,
            model_length: line.curve_length * usual_scale,
            name: line.curve.0 ^ line.instance.0.wrapping_mul(shared::INSTANCE_NAMES),
            ..Curve::default()
        };
        let own = &mut samples[line.samples.start as usize..line.samples.end as usize];
        write_line(set, id, data, own);
    }
    for run in set.edge_runs() {
        let ranks = run
            .iter()
            .map(|id| (curves[id.index()].model_length, curves[id.index()].name));
        let highest = ranks.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for id in run {
            let curve = &mut curves[id.index()];
            (curve.model_length, curve.name) = highest.expect("a run has a line");
        }
    }
}

fn write_line(set: &LineSet, id: LineId, data: &FrameData, samples: &mut [Sample]) {
    let (line, count) = (set.line(id), samples.len() as u32);
    let full_step = data.clip.full_step() as f32;
    let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
    let flags = line.kind as u32
        | shared::LINE_VISIBLE
        | flag(!line.is_smooth, shared::LINE_HARD)
        | flag(
            !LineKinds::CURVATURE.contains(line.kind),
            shared::LINE_EXACT,
        )
        | flag(set.is_closed(id) && count > 2, shared::LINE_CLOSED);
    for ((before, given), sample) in (0..).zip(set.samples_of(id)).zip(samples) {
        let [from, to] = [0, 1].map(|k| &set.vertices[given.vertex as usize + k]);
        let half_edge = from.surface.half_edge;
        *sample = Sample {
            found: Vec4::from((
                given.pixel,
                data.clip.closeness(from.depth),
                given.importance,
            )),
            across: (to.pixel - from.pixel)
                .as_vec2()
                .normalize_or(Vec2::X)
                .perp(),
            curve: id.0,
            normal: given.normal.0,
            before,
            after: count - 1 - before,
            flags: flags | flag(given.is_outline(), shared::LINE_OUTLINE),
            face: if half_edge == HalfEdge::NONE {
                NONE
            } else {
                half_edge.face().0
            },
            step: (given.depth_step / full_step).min(1.0),
            ..Sample::default()
        };
    }
}

/// `samples` are those that [`write`] wrote, after the passes.
pub(crate) fn read_verdicts(samples: &[Sample], set: &mut LineSet) {
    for (own, judged) in set.samples.iter_mut().zip(samples) {
        (own.pixel, own.importance) = (judged.position, judged.importance);
        (own.kept, own.width) = (judged.kept, judged.width);
    }
}
