//! The line set of one view: find the lines, decide their visibility, and select among them.

use std::thread;

use drypoint_cache::LineKinds;
use drypoint_lines::{LineSet, View};
use drypoint_passes::{PassSettings, sample_spacing};
use drypoint_viewmap::{LineFinder, Options, ViewMap};

use crate::styles::StyleInfo;
use crate::{Engine, LoadedModel, Result};

/// The cosine within which a line of sight is along an axis, but for rounding.
const ALONG_AXIS: f64 = 1.0 - 1e-9;

/// All that a style draws from.
pub(crate) struct ViewLines {
    pub view: View,
    pub finder: LineFinder,
    pub set: LineSet,
}

impl ViewLines {
    pub fn into_map(self, style: &StyleInfo) -> ViewMap {
        ViewMap::new(self.finder, self.set, style.needs.deepest > 0)
    }
}

impl Engine {
    /// The view map that a script with this engine's needs draws from.
    pub fn view_map(&self, loaded: &LoadedModel, view: &View) -> Result<ViewMap> {
        Ok(self.lines(loaded, view, false)?.into_map(self.style()))
    }

    /// With `hidden`, the set holds hidden lines even if the style has no use for them.
    pub(crate) fn lines(
        &self,
        loaded: &LoadedModel,
        view: &View,
        hidden: bool,
    ) -> Result<ViewLines> {
        let needs = self.style().needs;
        let options = Options {
            lines: match is_pictorial(view) {
                true => needs.lines | needs.pictorial_lines,
                false => needs.lines,
            },
            flat: self.options.flat,
            hidden: hidden || needs.deepest > 0,
            counts: needs.deepest > 0,
            deepest: if hidden { u32::MAX } else { needs.deepest },
        };
        let finder = LineFinder::new(&self.hatched(&loaded.solid, view), view, &options);
        let set = match self.style().selects() {
            true => self.selected(loaded, view, &finder)?,
            false => finder.mesh_lines(),
        };
        let view = *view;
        Ok(ViewLines { view, finder, set })
    }

    /// Visibility comes first, so that a hidden line never suppresses a visible one.
    fn selected(&self, loaded: &LoadedModel, view: &View, finder: &LineFinder) -> Result<LineSet> {
        let (needs, unit) = (self.style().needs, self.options.unit(self.options.size()));
        let mut settings = PassSettings {
            lines: needs.lines,
            unit: Some(unit),
            is_exact: true,
            ..self.options.pass_settings(&loaded.solid)
        };
        settings.tuning.detail = (settings.tuning.detail + needs.more_detail).clamp(0.0, 1.0);
        let stages = drypoint_passes::needs(&loaded.solid, view, &settings);
        let job = (loaded, &stages);

        // The mesh's own lines are found while the device finds the others.
        let (mut set, found) = thread::scope(|scope| {
            let mesh_lines = scope.spawn(|| finder.mesh_lines());
            let found = match needs.lines.intersects(LineKinds::CURVATURE)
                && stages.lod_meshes.values().any(|own| !own.is_empty())
            {
                true => {
                    (self.device).run(&self.options, job, |passes| passes.find(view, &settings))
                }
                false => Ok(LineSet::default()),
            };
            let set = mesh_lines.join();
            (
                set.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                found,
            )
        });
        finder.add_visible(&found?, &mut set);
        set.sample(sample_spacing(&set, unit));
        finder.measure_depth_steps(&mut set);
        (self.device).run(&self.options, job, |passes| {
            passes.select(view, &settings, &mut set)
        })?;
        set.decide(
            view,
            unit,
            settings.tuning.least_length * f32::from(settings.eliminate),
        );
        Ok(set)
    }
}

/// Whether a view is any but a parallel one along an axis, such as a plan or an elevation.
fn is_pictorial(view: &View) -> bool {
    view.is_perspective() || view.rotation.row(2).abs().max_element() < ALONG_AXIS
}
