//! Joins links into view edges, between the nodes at which some property jumps.

use drypoint_cache::{HalfEdge, LineKind, LineKinds};

use super::net::{End, Net};
use crate::map::Graph;
use crate::scene::Scene;
use crate::span::Span;
use crate::{DirectedEdge, Junction, ViewEdge, ViewEdgeId, ViewPoint, ViewVertex, ViewVertexId};
use drypoint_lines::Nature;

/// The cosines of the turns at which a line has a corner: 40° where it follows edges of the mesh,
/// and 120° where it stands for a smooth curve.
const CORNER: f64 = 0.766;
const SMOOTH_CORNER: f64 = -0.5;

const NO_VERTEX: ViewVertexId = ViewVertexId(u32::MAX);

struct Assembly<'a> {
    net: &'a Net,
    lines: LineKinds,
    graph: Graph,
    /// By node.
    vertices: Vec<ViewVertexId>,
    /// By link.
    taken: Vec<bool>,
    run: Vec<End>,
}

pub(super) fn graph(scene: &Scene, lines: LineKinds, net: &Net) -> Graph {
    let mut assembly = Assembly {
        net,
        lines,
        graph: Graph::default(),
        vertices: vec![NO_VERTEX; net.nodes.len()],
        taken: vec![false; net.links.len()],
        run: Vec::new(),
    };
    assembly.graph.points.reserve(net.links.len() * 3 / 2);
    let nodes = 0..net.nodes.len() as u32;
    for node in nodes.clone() {
        if let Some(junction) = junction(scene, net, node) {
            assembly.add_vertex(node, junction);
        }
    }
    for node in nodes {
        if assembly.vertices[node as usize] != NO_VERTEX {
            net.ends_at(node).for_each(|end| assembly.add_edge(end));
        }
    }
    for link in net.live_links() {
        if !assembly.taken[link] {
            assembly.add_vertex(net.links[link].nodes[0], Junction::Corner);
            assembly.add_edge(End::first_of(link));
        }
    }
    assembly.graph
}

/// What a node is, if it is a view vertex.
fn junction(scene: &Scene, net: &Net, node: u32) -> Option<Junction> {
    let mut ends = net.ends_at(node);
    let first = ends.next()?;
    let depth = |end: End| net.span(end).depths[end.side()];
    let all_meet = || ends.clone().all(|end| scene.meet(depth(first), depth(end)));
    let here = &net.nodes[node as usize];
    match here.degree {
        1 => {
            let is_inside = scene.is_within_page(here.pixel);
            let is_contour = net.span(first).nature.kinds == LineKind::Contour.into();
            Some(if is_contour && is_inside {
                Junction::Cusp
            } else {
                Junction::End
            })
        }
        2 if runs_on(scene, net, [first, ends.clone().next()?]) => None,
        _ if !all_meet() => Some(Junction::T),
        2 => Some(Junction::Corner),
        _ => Some(Junction::Y),
    }
}

/// Whether two links that meet are of one view edge.
fn runs_on(scene: &Scene, net: &Net, ends: [End; 2]) -> bool {
    let [a, b] = ends.map(|end| net.span(end));
    let [a_depth, b_depth] = ends.map(|end| net.span(end).depths[end.side()]);
    let [away, onward] =
        ends.map(|end| net.span(end).pixels[end.other().side()] - net.span(end).pixels[end.side()]);
    let cosine = -away.dot(onward) / (away.length_squared() * onward.length_squared()).sqrt();
    // Its own rough fold counts for a hidden smooth contour here and there: it takes a vote.
    let class = |span: &Span| match span.nature.smooth {
        true => Nature {
            invisibility: span.nature.invisibility.min(1),
            ..span.nature
        },
        false => span.nature,
    };
    let is_contour = a.nature.kinds == LineKind::Contour.into();
    let is_curve = a.nature.smooth || a.nature.kinds.intersects(LineKinds::CURVATURE);
    // A contour zigzags in space along a straight outline; any other line has corners there too.
    let turns_in_space = || {
        let point = |end: End| {
            scene.view.lift(
                net.span(end).pixels[end.side()],
                net.span(end).depths[end.side()],
            )
        };
        let [back, on] = ends.map(|end| point(end.other()) - point(end));
        -back.dot(on) < CORNER * (back.length_squared() * on.length_squared()).sqrt()
    };
    let material = |span: &Span| {
        let (faces, half_edge) = (
            &scene.geometry(span.nature.instance).faces,
            span.anchor.half_edge,
        );
        (half_edge != HalfEdge::NONE).then(|| faces[half_edge.face().index()].material)
    };
    let has_materials = || scene.part(a.nature.instance).materials.len() > 1;
    class(a) == class(b)
        && a.origin.curve() == b.origin.curve()
        && cosine > if is_curve { SMOOTH_CORNER } else { CORNER }
        && (scene.meet(a_depth, b_depth) || a.nature.smooth && a.is_of_one_fold(scene, b))
        && if is_contour {
            ends[0].side() != ends[1].side()
        } else {
            is_curve || !turns_in_space()
        }
        && !(has_materials()
            && !a.nature.kinds.contains(LineKind::Material)
            && material(a) != material(b))
}

impl Assembly<'_> {
    fn add_vertex(&mut self, node: u32, junction: Junction) {
        let (graph, here) = (&mut self.graph, &self.net.nodes[node as usize]);
        self.vertices[node as usize] = ViewVertexId(graph.vertices.len() as u32);
        let start = graph.leaving.len();
        graph
            .leaving
            .resize(start + here.degree as usize, ViewEdgeId(0).into());
        graph.vertices.push(ViewVertex {
            pixel: here.pixel,
            junction,
            leaving: start as u32..start as u32,
        });
    }

    /// Adds the edge that sets out from `start`, unless it was reached from its other end.
    fn add_edge(&mut self, start: End) {
        let net = self.net;
        if self.taken[start.link()] {
            return;
        }
        let vertex = |end: End| self.vertices[net.node(end) as usize];
        let onward = |&end: &End| net.onward(end).filter(|&next| vertex(next) == NO_VERTEX);
        self.run.clear();
        self.run.extend(std::iter::successors(Some(start), onward));
        if start.side() == 1 {
            self.run.reverse();
            self.run.iter_mut().for_each(|end| *end = end.other());
        }
        let last = self.run[self.run.len() - 1].other();
        let vertices = [self.run[0], last].map(vertex);

        let graph = &mut self.graph;
        let edge = ViewEdgeId(graph.edges.len() as u32);
        let first_point = graph.points.len() as u32;
        let mut arc = 0.0;
        for &end in self.run.iter().chain([&last]) {
            let span = net.span(end);
            self.taken[end.link()] = true;
            graph.points.push(ViewPoint {
                pixel: span.pixels[end.side()],
                depth: span.depths[end.side()],
                arc,
                edge,
                anchor: span.anchor,
                origin: span.origin,
            });
            arc += if end == last { 0.0 } else { span.length() };
        }
        for (vertex, reversed) in vertices.into_iter().zip([false, true]) {
            let leaving = &mut graph.vertices[vertex.index()].leaving;
            graph.leaving[leaving.end as usize] = DirectedEdge { edge, reversed };
            leaving.end += 1;
        }
        let nature = net.span(start).nature;
        let invisibility = if nature.smooth && nature.invisibility > 0 {
            vote(net, &self.run)
        } else {
            nature.invisibility
        };
        graph.edges.push(ViewEdge {
            vertices,
            kinds: nature.kinds,
            kind: foremost(LineKinds(nature.kinds.0 & self.lines.0)),
            instance: nature.instance,
            invisibility,
            smooth: nature.smooth,
            length: arc,
            points: first_point..graph.points.len() as u32,
        });
    }
}

/// The median invisibility, by length.
fn vote(net: &Net, run: &[End]) -> u32 {
    let mut votes: Vec<_> = run
        .iter()
        .map(|&end| (net.span(end).nature.invisibility, net.span(end).length()))
        .collect();
    votes.sort_by_key(|vote| vote.0);
    let mut left = votes.iter().map(|vote| vote.1).sum::<f64>() / 2.0;
    let median = votes.iter().find(|vote| {
        left -= vote.1;
        left <= 0.0
    });
    median.map_or(1, |vote| vote.0)
}

fn foremost(kinds: LineKinds) -> LineKind {
    const FIRST: [LineKind; 3] = [LineKind::Crease, LineKind::Border, LineKind::Contour];
    let mut in_order = FIRST.into_iter().chain(LineKind::ALL);
    in_order
        .find(|&kind| kinds.contains(kind))
        .unwrap_or(LineKind::Contour)
}
