//! From a model and a camera to a view map.

use drypoint_cache::{LineKind, LineKinds, Model};
use drypoint_lines::{TracedCurve, View};

use crate::occlusion::Occluders;
use crate::stage::Stage;
use crate::{ViewMap, lines, planar};

/// Pixels within which lines that coincide on the page are one line, and ends are one vertex.
pub const MERGE_TOLERANCE: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The families to put in the map. Intersections come from the model if it holds them; the
    /// curvature families come from `traced`.
    pub lines: LineKinds,
    /// Treat the mesh as faceted, so that contours follow its edges.
    pub flat: bool,
    /// Keep hidden lines too, with their invisibility. Otherwise every edge is visible.
    pub hidden: bool,
    /// Find only what [`ViewMap::paths`] needs, which is several times quicker with hidden lines:
    /// no invisibility is over 1, and lines cross with no vertex.
    pub paths_only: bool,
    /// What the real-time passes found in this view, if they were run.
    pub traced: &'a [TracedCurve],
}

impl Options<'_> {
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

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            lines: Self::PLAIN,
            flat: false,
            hidden: false,
            paths_only: false,
            traced: &[],
        }
    }
}

impl ViewMap {
    /// The same input gives the same map, on any number of threads.
    pub fn build(model: &Model, view: &View, options: &Options) -> Self {
        let stage = Stage::new(model, view, options.flat);
        let occluders = Occluders::new(&stage);
        let exact = lines::spans(&stage, &occluders, options);
        let graph = planar::graph(
            &stage,
            options,
            &exact,
            &lines::traced_spans(&stage, options),
        );
        Self {
            graph,
            stage,
            occluders,
            traced: options.traced.to_vec(),
            lazy: Default::default(),
        }
    }
}
