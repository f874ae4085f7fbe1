//! The curvature lines that the passes found, read back as a line set.

use drypoint_cache::{FaceId, HalfEdge, InstanceId, LineKind};
use drypoint_lines::{CurveId, LineSet, LineVertex, Nature, SurfacePoint};
use drypoint_shaders::passes::{self as shared, Curve, Sample};

use crate::frame::FrameData;

/// In samples.
const WINDOW: usize = 5;

/// The curves that selection could keep some of, in an order that is always the same.
pub(crate) fn line_set(mut samples: &[Sample], curves: &[Curve], data: &FrameData) -> LineSet {
    let least = (1.0 - shared::FADE) * data.frame.threshold;
    let mut found = Vec::new();
    while let Some(first) = samples.first() {
        let own;
        (own, samples) = samples.split_at(first.after as usize + 1);
        // Selection judges a mean over a longer window, which is never above this one's peak.
        let mean = |window: &[Sample]| {
            window.iter().map(|own| own.found.w).sum::<f32>() / window.len() as f32
        };
        if own.len() > 1
            && own
                .windows(WINDOW.min(own.len()))
                .any(|window| mean(window) > least)
        {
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
