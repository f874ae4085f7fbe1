//! How the faces that a section has cut are filled and outlined in one view.

use std::borrow::Cow;

use drypoint_cache::{Face, LineKind, Model};
use drypoint_lines::{Line, LineSet, View};
use drypoint_marks::{Color, Drawing, Region};
use drypoint_surfaces::{Patch, PatchBy, Sample};

use crate::compose::patcher;
use crate::layout::PAGE_PIXEL_MM;
use crate::options::Hatch;
use crate::{DrawingOptions, Engine};

/// In `ink`, a section's edge is this many times as wide as the heaviest of the mesh's edges.
const CUT_WEIGHT: f32 = 1.3;

/// Whether a line runs where a section has cut: it is an edge, and hatching too.
pub(crate) fn is_cut_edge(set: &LineSet, line: &Line) -> bool {
    let kinds = set.vertices[line.vertices.start as usize].nature.kinds;
    line.kind != LineKind::Hatch && kinds.contains(LineKind::Hatch)
}

/// The width of those lines, among the widths that selection has given.
pub(crate) fn cut_width(set: &LineSet) -> f32 {
    let edges = set.lines.iter().filter(|line| !line.is_smooth);
    let samples =
        edges.flat_map(|line| &set.samples[line.samples.start as usize..line.samples.end as usize]);
    CUT_WEIGHT * samples.map(|sample| sample.width).fold(0.0, f32::max)
}

impl DrawingOptions {
    /// The distance between the lines of a section's hatching in the file's units, if it has any.
    pub fn hatch_spacing(&self, model: &Model, view: &View) -> Option<f64> {
        match self.parts.hatch {
            _ if self.parts.section.is_empty() => None,
            Hatch::Spacing(length) => {
                // In perspective one depth serves all faces. It holds still as the camera circles.
                let middle = model.subject[0].midpoint(model.subject[1]);
                let depth = view.camera.eye.distance(middle).max(model.size() / 4.0);
                let pixels = length.0 / PAGE_PIXEL_MM * f64::from(self.unit(self.size()));
                Some(pixels * view.pixel_size(depth))
            }
            Hatch::Count(count) => Some(model.size() / f64::from(count)),
            Hatch::Solid | Hatch::None => None,
        }
    }
}

impl Engine {
    /// `model` with the hatching that suits this view.
    pub(crate) fn hatched<'a>(&self, model: &'a Model, view: &View) -> Cow<'a, Model> {
        let precompute = &self.device.precompute;
        match self.options.hatch_spacing(model, view) {
            Some(spacing) => Cow::Owned(precompute.hatch(&self.options, model, spacing)),
            None => Cow::Borrowed(model),
        }
    }

    /// Fills the cut faces that show with `ink`, if they are to be solid.
    pub(crate) fn fill_cuts(&self, drawing: &mut Drawing, model: &Model, view: &View, ink: Color) {
        if self.options.parts.hatch != Hatch::Solid || self.options.parts.section.is_empty() {
            return;
        }
        let if_cut = |sample: &Sample| {
            let part = &model.parts[model.instances[sample.instance.index()].part];
            (part.geometry.faces[sample.face.index()].flags & Face::CUT != 0).then_some(0)
        };
        let region = |patch: Patch| Region {
            part: Some(patch.instance),
            color: ink,
            rings: patch.rings,
        };
        let patches = patcher(drawing, model, view).patches_in_bands(PatchBy::Material, if_cut);
        drawing.regions.extend(patches.into_iter().map(region));
    }
}
