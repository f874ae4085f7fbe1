//! From a model and a camera to a line set with exact visibility.

use drypoint_cache::{LineKind, LineKinds, Model};
use drypoint_lines::{LineSet, Path, View};

use crate::occlusion::Occluders;
use crate::scene::Scene;
use crate::{lines, planar};

/// Pixels within which lines that coincide on the page are one line, and ends are one vertex.
pub const MERGE_TOLERANCE: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The families to find. Intersections come from the model if it holds them. The curvature
    /// families are found by the Vulkan passes, and given to [`LineFinder::add_visible`].
    pub lines: LineKinds,
    /// Treat the mesh as faceted, so that contours follow its edges.
    pub flat: bool,
    /// Keep hidden lines too.
    pub hidden: bool,
    /// Count the surfaces before a hidden line. Without, no invisibility is over 1, which is
    /// several times quicker.
    pub counts: bool,
    /// With `counts`, a line behind more surfaces than this may be left out.
    pub deepest: u32,
}

impl Options {
    /// The families of a plain drawing.
    pub const PLAIN: LineKinds = LineKinds::of(&[
        LineKind::Contour,
        LineKind::Crease,
        LineKind::Border,
        LineKind::Intersection,
        LineKind::Wire,
        LineKind::Hatch,
    ]);
}

impl Default for Options {
    fn default() -> Self {
        Self {
            lines: Self::PLAIN,
            flat: false,
            hidden: false,
            counts: true,
            deepest: u32::MAX,
        }
    }
}

/// A model before a camera, with an index of what may hide a line. The same input gives the same
/// lines on any number of threads.
pub struct LineFinder {
    pub(crate) scene: Scene,
    pub(crate) occluders: Occluders,
    pub(crate) options: Options,
}

impl LineFinder {
    pub fn new(model: &Model, view: &View, options: &Options) -> Self {
        let scene = Scene::new(model, view, options.flat);
        Self {
            occluders: Occluders::new(&scene),
            scene,
            options: *options,
        }
    }

    /// Whether the mesh is treated as faceted.
    pub fn is_flat(&self) -> bool {
        self.options.flat
    }

    /// Turns each of a set's `paths` the way that it runs in every frame.
    pub fn orient(&self, set: &LineSet, paths: Vec<Path>) -> Vec<Path> {
        set.orient(paths, &self.scene.model, &self.scene.view)
    }

    /// The model's contours and edges. Lines that coincide on the page are there once.
    pub fn mesh_lines(&self) -> LineSet {
        let spans = lines::spans(&self.scene, &self.occluders, &self.options);
        planar::line_set(&self.scene, &self.options, &spans)
    }
}
