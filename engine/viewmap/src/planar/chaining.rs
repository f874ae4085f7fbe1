//! Chains the edges of a graph into the lines of a line set.

use drypoint_lines::{
    CurveId, CurveSource, JunctionId, LineSet, LineVertex, PathEnd, join, pairs_at_junctions,
};

use crate::map::Graph;
use crate::scene::Scene;
use crate::span::Origin;
use crate::{DirectedEdge, ViewEdgeId};

/// The cosine of the sharpest turn within an edge's line. A sharper corner ends it.
const SHARPEST: f32 = 0.3;
/// A smooth contour that turns back further than this has reached a cusp.
const CUSP: f32 = -0.5;

/// A line runs on through a vertex where its own curve does, in space as on the page.
pub(super) fn lines(scene: &Scene, graph: &Graph) -> LineSet {
    let walk = |end: usize| DirectedEdge {
        edge: ViewEdgeId(end as u32 / 2),
        reversed: end % 2 == 1,
    };
    let start = |end: usize| &graph.points[graph.start(walk(end)).index()];
    let path_end = |end: usize| {
        let (edge, curve) = (&graph.edges[end / 2], start(end).origin.curve());
        PathEnd {
            junction: edge.vertices[end % 2].0,
            class: (
                edge.kind,
                edge.instance,
                curve,
                edge.smooth,
                edge.is_visible(),
            ),
            heading: graph.heading(walk(end)),
        }
    };
    let ends: Vec<_> = (0..2 * graph.edges.len()).map(path_end).collect();
    let mut pairs = pairs_at_junctions(&ends);
    pairs.retain(|&(cost, [a, b])| {
        let depths = [start(a).depth, start(b).depth];
        match graph.edges[a / 2].smooth {
            true => -cost > CUSP && scene.is_one_fold(depths[0], depths[1], 0.0),
            false => -cost > SHARPEST && scene.meet(depths[0], depths[1]),
        }
    });

    let mut set = LineSet::default();
    set.junction_count = graph.vertices.len() as u32;
    set.vertices.reserve(graph.points.len());
    let mut vertices = Vec::new();
    for joined in join(graph.edges.len(), pairs) {
        for &end in &joined.entries {
            vertices.pop();
            add_vertices(graph, walk(end), &mut vertices);
        }
        let curve = match start(joined.entries[0]).origin {
            Origin::Curve(id, length) if id.is_fixed() => (id, length),
            _ => {
                let least = vertices
                    .iter()
                    .map(|vertex| vertex.surface.half_edge.0)
                    .min();
                (CurveId::new(CurveSource::View, least.unwrap_or(0)), 0.0)
            }
        };
        let kind = graph.edges[joined.entries[0] / 2].kind;
        set.push(kind, curve, vertices.drain(..));
    }
    set
}

fn add_vertices(graph: &Graph, walk: DirectedEdge, vertices: &mut Vec<LineVertex>) {
    let (edge, first) = (&graph.edges[walk.edge.index()], vertices.len());
    let nature = edge.nature();
    vertices.extend(graph.walk(walk).map(|id| {
        let point = &graph.points[id.index()];
        // A point's anchor is that of the segment after it in the edge's own direction.
        let segment =
            id.0.saturating_sub(walk.reversed.into())
                .max(edge.points.start);
        LineVertex {
            pixel: point.pixel,
            depth: point.depth,
            arc: 0.0,
            junction: None,
            nature,
            surface: graph.points[segment as usize].anchor,
            is_reversed: walk.reversed,
        }
    }));
    let last = vertices.len() - 1;
    for (vertex, side) in [(first, walk.reversed), (last, !walk.reversed)] {
        vertices[vertex].junction = Some(JunctionId(edge.vertices[usize::from(side)].0));
    }
}
