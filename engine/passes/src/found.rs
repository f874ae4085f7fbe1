//! The curvature lines that the passes found, read back as a line set.

use drypoint_cache::{FaceId, HalfEdge, InstanceId, LineKind};
use drypoint_lines::{CurveId, LineSet, LineVertex, Nature, SurfacePoint};
use drypoint_shaders::passes::{self as shared, Curve, Sample, Uniforms};

use crate::frame::FrameData;

/// In samples.
const WINDOW: usize = 4;

/// The curves that selection could keep some of, in an order that is always the same.
pub(crate) fn line_set(mut samples: &[Sample], curves: &[Curve], data: &FrameData) -> LineSet {
    let mut found = Vec::new();
    while let Some(first) = samples.first() {
        let own;
        (own, samples) = samples.split_at(first.after as usize + 1);
        if may_be_kept(own, &data.frame) {
            found.push((&curves[first.curve as usize], own));
        }
    }
    // Curves were given their places in whatever order their threads came.
    let place = |sample: &Sample| sample.found.to_array().map(f32::to_bits);
    found.sort_by_cached_key(|(curve, own)| {
        let ends = [&own[0], &own[own.len() - 1]].map(place);
        (curve.instance, curve.id, ends, own[0].flags)
    });
    let mut set = LineSet::default();
    for (curve, own) in found {
        add_line(curve, own, data, &mut set);
    }
    set
}

/// Most curves are too faint or too short even if all of them is seen, and need no exact visibility.
fn may_be_kept(samples: &[Sample], frame: &Uniforms) -> bool {
    let least = (1.0 - shared::FADE) * frame.threshold;
    // Selection judges a mean over a longer window, which is never above this one's peak.
    let windows = samples.windows(WINDOW.min(samples.len()));
    let mean =
        |window: &[Sample]| window.iter().map(|own| own.found.w).sum::<f32>() / window.len() as f32;
    let peak = windows.map(mean).fold(0.0, f32::max);
    let sharpness = ((peak - frame.threshold) / shared::SHARP).clamp(0.0, 1.0);
    let share =
        shared::FAINT_LENGTH * (shared::SHARP_LENGTH / shared::FAINT_LENGTH).powf(sharpness);
    let runs = samples.split(|own| own.found.w < shared::HYSTERESIS * least);
    let longest = runs.map(<[_]>::len).max().unwrap_or(0) as f32 * frame.spacing;
    let is_long = frame.eliminate == 0 || longest >= share * frame.least_length;
    samples.len() > 1 && peak > least && is_long
}

fn add_line(curve: &Curve, samples: &[Sample], data: &FrameData, set: &mut LineSet) {
    let instance = InstanceId(curve.instance);
    let kind = LineKind::ALL[(samples[0].flags & shared::KIND_BITS) as usize];
    let sources = data.sources[instance.index()].as_deref();
    let vertex = |sample: &Sample| {
        let face = sources.map_or(FaceId(sample.face), |sources| sources[sample.face as usize]);
        LineVertex {
            pixel: sample.found.truncate().truncate().as_dvec2(),
            depth: data.clip.depth(sample.found.z),
            arc: 0.0,
            junction: None,
            nature: Nature {
                kinds: kind.into(),
                instance,
                invisibility: 0,
                smooth: false,
            },
            surface: SurfacePoint {
                half_edge: HalfEdge::new(face, 0),
                far_normal: None,
                importance: sample.found.w,
            },
            is_reversed: false,
        }
    };
    let mut vertices: Vec<LineVertex> = samples.iter().map(vertex).collect();
    if samples[0].flags & shared::LINE_CLOSED != 0 {
        vertices[0].junction = Some(set.new_junction());
        vertices[samples.len() - 1] = vertices[0];
    }
    let length = curve.model_length / data.instances[instance.index()].usual_scale;
    set.push(kind, (CurveId(curve.id), length), vertices);
}
