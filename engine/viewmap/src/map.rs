//! The graph itself: flat arrays, typed indices and adjacency.

use std::ops::Range;

use drypoint_cache::{InstanceId, LineKind, LineKinds, Model};
use drypoint_lines::{LineSet, Nature, SurfacePoint, View};
use glam::DVec2;

use crate::properties::{Lazy, REACH};
use crate::span::Origin;
use crate::{LineFinder, Options, planar};

macro_rules! typed_index {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

typed_index!(
    /// Index into [`ViewMap::vertices`].
    ViewVertexId
);
typed_index!(
    /// Index into [`ViewMap::edges`].
    ViewEdgeId
);
typed_index!(
    /// Index into [`ViewMap::points`].
    PointId
);

/// What happens at a view vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Junction {
    /// A line stops, or leaves the page.
    End,
    /// A contour folds back behind its own surface.
    Cusp,
    /// Two edges meet in space, where a line turns sharply or changes its nature; or the one edge
    /// of a loop closes.
    Corner,
    /// Three or more edges meet in space.
    Y,
    /// A line passes behind another.
    T,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ViewVertex {
    pub pixel: DVec2,
    pub junction: Junction,
    pub(crate) leaving: Range<u32>,
}

/// A stretch of line between two view vertices, with one nature, part and invisibility.
/// A contour or a border runs with its surface on the right, as the page is seen.
#[derive(Clone, Debug, PartialEq)]
pub struct ViewEdge {
    /// At its first point and at its last: the same vertex for a loop.
    pub vertices: [ViewVertexId; 2],
    /// All that the line is: a crease may be a contour too.
    pub kinds: LineKinds,
    /// The one family to file it under. A family that stays put as the view turns comes first.
    pub kind: LineKind,
    /// The part that it lies on: an index into [`Model::instances`].
    pub instance: InstanceId,
    /// Quantitative invisibility: how many surfaces lie in front. 0 is visible.
    pub invisibility: u32,
    /// Whether it is the contour of a smooth surface, rather than edges of the mesh.
    pub smooth: bool,
    /// On the page, in pixels.
    pub length: f64,
    /// Indices into [`ViewMap::points`]: at least two, and no two neighbours are equal.
    pub points: Range<u32>,
}

impl ViewEdge {
    pub(crate) fn nature(&self) -> Nature {
        Nature {
            kinds: self.kinds,
            instance: self.instance,
            invisibility: self.invisibility,
            smooth: self.smooth,
        }
    }

    pub fn is_visible(&self) -> bool {
        self.invisibility == 0
    }
}

/// A corner of a view edge's polyline. Each edge has its own points, its ends included, so a
/// point always has the context of a curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewPoint {
    pub pixel: DVec2,
    /// Along the line of sight, in the file's units.
    pub depth: f64,
    /// Pixels from the first point of its edge.
    pub arc: f64,
    pub edge: ViewEdgeId,
    pub(crate) anchor: SurfacePoint,
    pub(crate) origin: Origin,
}

/// Anywhere on a view edge: `t` of the way, on the page, from `point` to the next.
/// At an edge's last point `t` is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub point: PointId,
    pub t: f32,
}

impl From<PointId> for Place {
    fn from(point: PointId) -> Self {
        Self { point, t: 0.0 }
    }
}

/// A view edge, walked one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DirectedEdge {
    pub edge: ViewEdgeId,
    /// From its last point to its first.
    pub reversed: bool,
}

impl DirectedEdge {
    #[must_use]
    pub fn reverse(self) -> Self {
        Self {
            reversed: !self.reversed,
            ..self
        }
    }
}

impl From<ViewEdgeId> for DirectedEdge {
    fn from(edge: ViewEdgeId) -> Self {
        Self {
            edge,
            reversed: false,
        }
    }
}

/// The arrays of a [`ViewMap`].
#[derive(Default)]
pub(crate) struct Graph {
    pub vertices: Vec<ViewVertex>,
    pub edges: Vec<ViewEdge>,
    pub points: Vec<ViewPoint>,
    pub leaving: Vec<DirectedEdge>,
}

impl Graph {
    /// The points of an edge, in the order walked.
    pub fn walk(&self, walk: DirectedEdge) -> impl DoubleEndedIterator<Item = PointId> + use<> {
        let Range { start, end } = self.edges[walk.edge.index()].points;
        (start..end).map(move |k| {
            PointId(if walk.reversed {
                start + end - 1 - k
            } else {
                k
            })
        })
    }

    pub fn start(&self, walk: DirectedEdge) -> PointId {
        self.walk(walk).next().expect("an edge has points")
    }

    pub fn heading(&self, walk: DirectedEdge) -> DVec2 {
        let mut points = self.walk(walk).map(|id| &self.points[id.index()]);
        let start = points.next().expect("an edge has points");
        let reach = REACH.min(self.edges[walk.edge.index()].length / 2.0);
        let (mut before, mut ahead) = (start, start.pixel);
        for point in points {
            let [from, to] = [before, point].map(|end| (end.arc - start.arc).abs());
            ahead = before
                .pixel
                .lerp(point.pixel, ((reach - from) / (to - from)).min(1.0));
            before = point;
            if to >= reach {
                break;
            }
        }
        (ahead - start.pixel).normalize_or(DVec2::X)
    }
}

/// The lines of one view of a model, as a planar graph.
pub struct ViewMap {
    pub(crate) graph: Graph,
    pub(crate) finder: LineFinder,
    pub(crate) lines: LineSet,
    pub(crate) lazy: Lazy,
}

impl ViewMap {
    /// The map of a line set that `finder` has made. It holds all visible lines of the mesh, the
    /// curvature lines that selection kept, and with `hidden` the set's hidden lines.
    pub fn new(finder: LineFinder, lines: LineSet, hidden: bool) -> Self {
        Self {
            graph: planar::graph(&finder.scene, finder.options.lines, &lines, hidden),
            finder,
            lines,
            lazy: Lazy::default(),
        }
    }

    /// The map of a model's contours and edges, with no selection.
    pub fn build(model: &Model, view: &View, options: &Options) -> Self {
        let finder = LineFinder::new(model, view, options);
        let lines = finder.mesh_lines();
        Self::new(finder, lines, options.hidden)
    }

    /// The line set that it was made from.
    pub fn line_set(&self) -> &LineSet {
        &self.lines
    }

    /// What decides visibility in this view.
    pub fn finder(&self) -> &LineFinder {
        &self.finder
    }

    /// The model, with its bounds, materials and the names of its parts.
    pub fn model(&self) -> &Model {
        &self.finder.scene.model
    }

    /// The camera and the picture's size.
    pub fn view(&self) -> &View {
        &self.finder.scene.view
    }

    pub fn vertices(&self) -> &[ViewVertex] {
        &self.graph.vertices
    }

    pub fn edges(&self) -> &[ViewEdge] {
        &self.graph.edges
    }

    /// The points of every edge, edge after edge.
    pub fn points(&self) -> &[ViewPoint] {
        &self.graph.points
    }

    pub fn edge_ids(&self) -> impl ExactSizeIterator<Item = ViewEdgeId> + use<> {
        (0..self.graph.edges.len() as u32).map(ViewEdgeId)
    }

    pub fn vertex(&self, id: ViewVertexId) -> &ViewVertex {
        &self.graph.vertices[id.index()]
    }

    pub fn edge(&self, id: ViewEdgeId) -> &ViewEdge {
        &self.graph.edges[id.index()]
    }

    pub fn point(&self, id: PointId) -> &ViewPoint {
        &self.graph.points[id.index()]
    }

    pub fn edge_points(&self, id: ViewEdgeId) -> &[ViewPoint] {
        let points = &self.edge(id).points;
        &self.graph.points[points.start as usize..points.end as usize]
    }

    /// The edges at a vertex, each directed away from it. A loop is there twice.
    pub fn leaving(&self, id: ViewVertexId) -> &[DirectedEdge] {
        let range = &self.vertex(id).leaving;
        &self.graph.leaving[range.start as usize..range.end as usize]
    }

    /// The vertex that a walk starts from.
    pub fn tail(&self, walk: DirectedEdge) -> ViewVertexId {
        self.edge(walk.edge).vertices[usize::from(walk.reversed)]
    }

    /// The vertex that a walk arrives at.
    pub fn head(&self, walk: DirectedEdge) -> ViewVertexId {
        self.tail(walk.reverse())
    }

    /// The points of an edge, in the order walked.
    pub fn walk(&self, walk: DirectedEdge) -> impl DoubleEndedIterator<Item = PointId> + use<> {
        self.graph.walk(walk)
    }

    /// The first point of a walk.
    pub fn start(&self, walk: DirectedEdge) -> PointId {
        self.graph.start(walk)
    }

    /// The unit direction in which a walk sets out, taken over its first few pixels.
    pub fn heading(&self, walk: DirectedEdge) -> DVec2 {
        self.graph.heading(walk)
    }

    /// The place `arc` pixels along an edge, held to its ends.
    pub fn place_at(&self, id: ViewEdgeId, arc: f64) -> Place {
        let points = self.edge_points(id);
        let k = points.partition_point(|p| p.arc <= arc).saturating_sub(1);
        let share = |next: &ViewPoint| (arc - points[k].arc) / (next.arc - points[k].arc);
        Place {
            point: PointId(self.edge(id).points.start + k as u32),
            t: points.get(k + 1).map_or(0.0, share).max(0.0) as f32,
        }
    }
}
