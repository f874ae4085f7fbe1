//! A frame's samples, read back as curves.

use drypoint_cache::{Array, FaceId, InstanceId, LineKind, LineKinds};
use drypoint_lines::{TracedCurve, TracedPoint};
use drypoint_shaders::passes::{self as shared, Sample};

use crate::lens::Lens;

/// `sources` are the frame's, by instance.
pub(crate) fn curves(
    mut samples: &[Sample],
    lens: &Lens,
    sources: &[Option<Array<FaceId>>],
) -> Vec<TracedCurve> {
    let is_hidden = |sample: &Sample| sample.flags & shared::LINE_VISIBLE == 0;
    let mut curves = Vec::new();
    while let Some(first) = samples.first() {
        let (curve, rest) = samples.split_at(first.after as usize + 1);
        samples = rest;
        // A loop that is partly hidden starts there, so that it is not also cut where it closes.
        let is_closed = first.flags & shared::LINE_CLOSED != 0;
        let turned = curve.iter().position(is_hidden).filter(|_| is_closed);
        let turned = turned.map(|start| [&curve[start..], &curve[1..start.max(1)]].concat());
        for stretch in turned.as_deref().unwrap_or(curve).split(is_hidden) {
            if stretch.len() >= 2 {
                let sources = sources[first.instance as usize].as_deref();
                let point = |sample| point(sample, lens, sources);
                let mut points: Vec<_> = stretch.iter().map(point).collect();
                if is_closed && turned.is_none() {
                    points[stretch.len() - 1] = points[0];
                }
                curves.push(TracedCurve {
                    kind: kind_of(&stretch[0]),
                    instance: InstanceId(first.instance),
                    points,
                });
            }
        }
    }
    // Curves were given their places in whatever order their threads came.
    curves.sort_by_cached_key(|curve| {
        let bits = curve
            .points
            .iter()
            .flat_map(|point| [point.pixel.x, point.pixel.y, point.depth]);
        (
            curve.kind,
            curve.instance,
            bits.map(f32::to_bits).collect::<Vec<_>>(),
        )
    });
    curves
}

fn kind_of(sample: &Sample) -> LineKind {
    LineKind::ALL[(sample.flags & shared::KIND_BITS) as usize]
}

fn point(sample: &Sample, lens: &Lens, sources: Option<&[FaceId]>) -> TracedPoint {
    let has_face = sample.face != shared::NONE && LineKinds::CURVATURE.contains(kind_of(sample));
    let face = || sources.map_or(FaceId(sample.face), |sources| sources[sample.face as usize]);
    TracedPoint {
        pixel: sample.position,
        depth: lens.depth(sample.found.z),
        face: has_face.then(face),
        importance: sample.importance,
        kept: sample.kept,
        width: sample.width,
        outline: sample.flags & shared::LINE_OUTLINE != 0,
    }
}
