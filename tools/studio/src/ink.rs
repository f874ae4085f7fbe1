//! The default `ink` style: the real-time passes, as a picture or as strokes.

use drypoint_cache::{LineKinds, Model};
use drypoint_scene::{TracedCurve, View};
use drypoint_viewmap::{Options, ViewMap};

use crate::{Result, Studio};

/// The families that `ink` draws unless told otherwise.
pub const LINES: LineKinds = Options::PLAIN;

impl Studio {
    /// The visible lines of these families, with their importance, verdicts and widths.
    pub(crate) fn traced(
        &self,
        model: &Model,
        view: &View,
        lines: LineKinds,
    ) -> Result<Vec<TracedCurve>> {
        let options = Options {
            lines,
            flat: self.options.flat,
            ..Options::default()
        };
        let paths =
            ViewMap::build(model, view, &options).paths(drypoint_viewmap::Visibility::Visible);
        let point = |&pixel: &glam::Vec2| drypoint_scene::TracedPoint {
            pixel,
            depth: 0.0,
            face: None,
            importance: 1.0,
            kept: 1.0,
            width: 1.5,
            outline: false,
        };
        let curve = |path: &drypoint_viewmap::Path| TracedCurve {
            kind: path.kind,
            instance: path.instance,
            points: path.points.iter().map(point).collect(),
        };
        Ok(paths.iter().map(curve).collect())
    }

    /// The passes' own picture, as rows of RGBA, or `None` to have it drawn from the strokes.
    pub(crate) fn ink_picture(&self, _model: &Model, _view: &View) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }
}
