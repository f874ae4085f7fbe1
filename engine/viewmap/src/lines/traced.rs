//! The curvature families, as the real-time passes found them.

use drypoint_cache::{HalfEdge, LineKinds};

use crate::Options;
use crate::map::Footing;
use crate::span::{Nature, Span};
use crate::stage::Stage;

pub(crate) fn traced_spans(stage: &Stage, options: &Options) -> Vec<Span> {
    let mut spans = Vec::new();
    for curve in options.traced {
        let is_wanted =
            LineKinds::CURVATURE.contains(curve.kind) && options.lines.contains(curve.kind);
        if !is_wanted || curve.instance.index() >= stage.placements.len() {
            continue;
        }
        let face_count = stage.geometry(curve.instance).faces.len();
        spans.extend(curve.points.array_windows().filter_map(|ends @ [from, _]| {
            let face = from.face.filter(|face| face.index() < face_count);
            let span = Span {
                pixels: ends.map(|point| point.pixel.as_dvec2()),
                depths: ends.map(|point| f64::from(point.depth).max(stage.near)),
                nature: Nature {
                    kinds: curve.kind.into(),
                    instance: curve.instance,
                    invisibility: 0,
                    smooth: false,
                },
                footing: Footing {
                    half_edge: face.map_or(HalfEdge::NONE, |face| HalfEdge::new(face, 0)),
                    far_normal: None,
                    importance: from.importance,
                },
            };
            // Most curvature lines are noise until elimination has chosen among them.
            let is_kept = ends.iter().any(|point| point.kept > 0.0);
            is_kept.then(|| span.clip_to_page(stage))?
        }));
    }
    spans
}
