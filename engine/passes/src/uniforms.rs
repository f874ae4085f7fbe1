//! The look in pixels, as the shaders read it.

use drypoint_cache::LineKind;
use drypoint_shaders::passes::Frame;
use glam::Vec4;

use crate::Look;
use crate::lens::Lens;

// Lengths in units: pixels of a 1080p picture.
const SAMPLE_SPACING: f32 = 1.5;
/// The paper averages density over 8 or 16 pixels; the filter doubles this.
const DENSITY_CELL: f32 = 8.0;
/// An isolated line's width, which is α s / β in eq. 5.
const PEN: f32 = 2.3;
/// β of eq. 5.
const CROWDING: f32 = 0.8;
const REACH: f32 = 5.6;
const LEAST_LENGTH: f32 = 18.0;
const TAPER: f32 = 14.0;

/// The step in depth that gets eq. 4's full emphasis, as a share of the model's diagonal.
const FULL_STEP: f64 = 0.012;
/// The share of importance that is lost far from the focus.
const FOCUS_LOSS: f32 = 0.6;

pub(crate) fn uniforms(lens: &Lens, look: &Look) -> Frame {
    let view = &lens.view;
    let unit = look.unit(view.size);
    let cells = |side: f32| (view.size.as_vec2() / side).ceil().as_uvec2();
    // A wider pen needs more room.
    let reach = REACH * unit * look.spacing * look.width.max(1.0).sqrt();
    let spacing = SAMPLE_SPACING * unit.max(0.8);
    // Samples must fall in every cell that their line passes.
    let importance_cell = (reach / 2.0).max(1.5 * spacing);
    let full_step = FULL_STEP * lens.diagonal;

    let mut weights = [0.0; 16];
    for (kind, weight) in LineKind::ALL.into_iter().zip(&mut weights) {
        *weight = usual_weight(kind) * look.weights[kind as usize];
    }
    let focus = look.focus.map_or(Vec4::Z, |focus| {
        let height = view.size.y as f32;
        let pixel = view.project(view.to_view(focus.point)).as_vec2();
        Vec4::from((pixel, focus.radius * height, FOCUS_LOSS))
    });
    Frame {
        weights: std::array::from_fn(|row| Vec4::from_slice(&weights[4 * row..])),
        focus,
        size: view.size,
        density_size: cells(DENSITY_CELL * unit),
        importance_size: cells(importance_cell),
        depth_unit: lens.either(view.focal.recip(), view.focal.recip()),
        emphasis_unit: lens.either(full_step / lens.near, full_step),
        unit,
        spacing,
        density_cell: DENSITY_CELL * unit,
        importance_cell,
        pen: PEN * CROWDING * unit * look.width / look.thinning.max(1e-3),
        crowding: CROWDING / look.thinning.max(1e-3),
        emphasis: look.emphasis,
        outline_weight: look.outline,
        reach,
        threshold: if look.eliminate {
            look.threshold()
        } else {
            1e-6
        },
        least_length: (LEAST_LENGTH * unit * look.least_length).max(1e-3),
        taper: TAPER * unit * look.taper,
        painted: look.painted,
        kinds: look.lines.0,
        flat_contours: look.flat.into(),
        eliminate: look.eliminate.into(),
        show: look.show as u32,
        ..Frame::default()
    }
}

/// What makes the families' importances comparable.
fn usual_weight(kind: LineKind) -> f32 {
    match kind {
        LineKind::Suggestive | LineKind::SuggestiveHighlight => 6.0,
        LineKind::Valley | LineKind::Tangent => 1.35,
        LineKind::Demarcating => 4.0,
        LineKind::Ridge | LineKind::PrincipalHighlight => 0.55,
        _ => 1.0,
    }
}
