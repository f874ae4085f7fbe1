//! The settings in pixels, as the shaders read it.

use drypoint_cache::{LineKind, LineKinds};
use drypoint_lines::LineSet;
use drypoint_shaders::passes::{Sample, Uniforms};
use glam::{UVec2, Vec2, Vec4};

use crate::PassSettings;
use crate::clip_space::ClipSpace;

// Lengths in units: pixels of a 1080p picture.
const SAMPLE_SPACING: f32 = 2.0;
/// The paper averages density over 8 or 16 pixels; the filter doubles this.
const DENSITY_CELL: f32 = 8.0;
/// An isolated line's width, which is α s / β in eq. 5.
const PEN: f32 = 2.3;
/// β of eq. 5.
const CROWDING: f32 = 0.8;
/// How near a parallel line must be to suppress another.
const REACH: f32 = 5.6;
/// Of a stroke of middling importance.
const LEAST_LENGTH: f32 = 18.0;

/// The most cells along a side of the density and importance grids, which then fit any binding.
const MOST_CELLS: f32 = 2800.0;
/// Cells round the lines: for fairing to move them, for filters to spread them, and to stay empty.
const EMPTY_CELLS: f32 = 4.0;
/// The share of importance that is lost far from the focus.
const FOCUS_LOSS: f32 = 0.6;

/// In pixels. A small picture has no use for samples much nearer than a pixel.
fn usual_spacing(unit: f32) -> f32 {
    SAMPLE_SPACING * unit.max(0.75)
}

/// The pixels between the samples that selection needs of `set`. Lines so many that their samples
/// would not fit the least binding are a solid tone, which coarser samples draw as well.
pub fn sample_spacing(set: &LineSet, unit: f32) -> f32 {
    const LEAST_BINDING: usize = 1 << 27;
    let visible = set.ids().filter(|&id| set.line(id).is_visible);
    let (count, length) = visible.fold((0, 0.0), |(count, sum), id| {
        (count + 1, sum + f64::from(set.length(id)))
    });
    // Each line has up to two samples more than its length calls for.
    let room = (LEAST_BINDING / size_of::<Sample>())
        .saturating_sub(2 * count)
        .max(1);
    usual_spacing(unit).max((length / room as f64).min(1e3) as f32)
}

pub(crate) fn uniforms(clip: &ClipSpace, settings: &PassSettings) -> Uniforms {
    let view = &clip.view;
    let unit = settings.unit(view.size);
    // A wider pen needs more room.
    let reach = REACH * unit * settings.tuning.spacing * settings.tuning.width.max(1.0).sqrt();
    let spacing = usual_spacing(unit);
    // Samples must fall in every cell that their line passes.
    let least_cell = view.size.max_element() as f32 / MOST_CELLS;
    let importance_cell = (reach / 2.0).max(1.4 * spacing).max(least_cell);
    let density_cell = (DENSITY_CELL * unit).max(least_cell);
    let full_step = clip.full_step();

    let mut weights = [0.0; LineKinds::MOST];
    for (kind, weight) in LineKind::ALL.into_iter().zip(&mut weights) {
        *weight = usual_weight(kind) * settings.weights[kind as usize];
    }
    let focus = settings.focus.map_or(Vec4::Z, |focus| {
        let height = view.size.y as f32;
        let pixel = view.project(view.to_view(focus.point)).as_vec2();
        Vec4::from((pixel, focus.radius * height, FOCUS_LOSS))
    });
    Uniforms {
        weights: std::array::from_fn(|row| Vec4::from_slice(&weights[4 * row..])),
        focus,
        closeness_range: clip.closeness_range(),
        size: view.size,
        depth_unit: clip.either(view.focal.recip(), view.focal.recip()),
        emphasis_unit: clip.either(full_step / clip.near, full_step),
        unit,
        spacing,
        density_cell,
        importance_cell,
        pen: PEN * CROWDING * unit * settings.tuning.width / settings.tuning.thinning.max(1e-3),
        crowding: CROWDING / settings.tuning.thinning.max(1e-3),
        emphasis: settings.tuning.emphasis,
        outline_weight: settings.tuning.outline,
        reach,
        threshold: if settings.eliminate {
            settings.tuning.threshold()
        } else {
            1e-6
        },
        least_length: (LEAST_LENGTH * unit * settings.tuning.least_length).max(1e-3),
        taper: settings.taper_length(view.size),
        painted: settings.tuning.painted,
        kinds: settings.lines.0,
        flat_contours: settings.flat.into(),
        eliminate: settings.eliminate.into(),
        show: settings.show as u32,
        ..Uniforms::default()
    }
}

/// The cells of a grid over the whole page.
pub(crate) fn page_cells(frame: &Uniforms, side: f32) -> UVec2 {
    (frame.size.as_vec2() / side).ceil().as_uvec2()
}

/// Fits the window and the grids to lines that lie in a box, so that the rest of the page is neither
/// cleared nor filtered. A read beyond them takes their edge, which must therefore be empty.
pub(crate) fn set_window(frame: &mut Uniforms, [low, high]: [Vec2; 2]) {
    let margin = EMPTY_CELLS * frame.density_cell.max(frame.importance_cell);
    let last = (frame.size - 1).as_vec2();
    let low = (low - margin).max(Vec2::ZERO).min(last);
    let high = (high + margin).min(last).max(low);
    let grid = |side: f32| {
        let first = (low / side).as_uvec2();
        let past = ((high.floor() + 1.0) / side).ceil().as_uvec2();
        (first, past.saturating_sub(first).max(UVec2::ONE))
    };
    (frame.density_origin, frame.density_size) = grid(frame.density_cell);
    (frame.importance_origin, frame.importance_size) = grid(frame.importance_cell);
    frame.window = (low.as_uvec2(), high.as_uvec2()).into();
}

/// What makes the families' importances comparable.
fn usual_weight(kind: LineKind) -> f32 {
    match kind {
        LineKind::Suggestive => 9.0,
        LineKind::SuggestiveHighlight => 4.8,
        LineKind::Tangent => 1.35,
        LineKind::Valley => 1.25,
        LineKind::Demarcating => 4.0,
        LineKind::Ridge => 1.1,
        LineKind::PrincipalHighlight => 0.55,
        _ => 1.0,
    }
}
