//! Curvature and its derivative at a chosen scale.
//!
//! Normals are smoothed first and differentiated after (Ni, Jeong, Lee and Markosian 2006), so
//! that the three orders describe one surface.

use drypoint_cache::{Geometry, Jet};
use glam::{Mat2, Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use crate::graph::{Graph, Node};

/// A cell's side in sigmas: as large as leaves the grid's pattern out of the lines.
const CELL: f32 = 0.8;
/// With `STEP_REACH`, this many averaging steps add up to a variance near sigma squared.
const STEPS: usize = 4;
/// The distance, in sigmas, at which a neighbour counts half as much as the node itself.
const STEP_REACH: f32 = 0.45;
/// Nodes to a parallel task.
const GRAIN: usize = 2048;

/// A jet for each vertex, in the frame of [`Jet::frame`].
pub fn smoothed(geometry: &Geometry, sigma: f32) -> Vec<Jet> {
    let graph = Graph::new(geometry, CELL * sigma);
    let nodes = smooth(&graph, sigma);
    let frames: Vec<_> = per_node(&graph, |node| Frame::new(nodes[node], sigma));
    let second = per_node(&graph, |node| second_order(&graph, &frames, node));
    let jets = per_node(&graph, |node| third_order(&graph, &frames, &second, node));

    let vertices = geometry.vertices.par_iter().zip(&graph.node_of_vertex);
    let at_vertex = |(vertex, &node): (&drypoint_cache::Vertex, &u32)| {
        let normal = vertex.normal.get();
        if node == u32::MAX {
            return Jet {
                normal,
                ..Jet::default()
            };
        }
        interpolate(&graph, &frames, &jets, node, vertex.position.into(), normal)
    };
    vertices.with_min_len(GRAIN).map(at_vertex).collect()
}

fn per_node<T: Send>(graph: &Graph, compute: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    let nodes = (0..graph.nodes.len()).into_par_iter();
    nodes.with_min_len(GRAIN).map(compute).collect()
}

/// Positions are averaged with the normals: an uneven mesh then shifts both alike, and their
/// ratio, the curvature, stays true.
fn smooth(graph: &Graph, sigma: f32) -> Vec<Node> {
    let per_reach_squared = (STEP_REACH * sigma).powi(-2);
    let step = |nodes: &[Node]| {
        per_node(graph, |index| {
            let own = nodes[index];
            let mut total = graph.areas[index];
            let (mut shift, mut normal) = (Vec3A::ZERO, own.normal * total);
            for &other in graph.neighbours.get(index) {
                let node = nodes[other as usize];
                let offset = node.position - own.position;
                let weight = graph.areas[other as usize]
                    / (1.0 + offset.length_squared() * per_reach_squared);
                shift += offset * weight;
                normal += node.normal * weight;
                total += weight;
            }
            Node {
                position: own.position + shift / total,
                normal: normal / total,
            }
        })
    };
    (1..STEPS).fold(step(&graph.nodes), |nodes, _| step(&nodes))
}

/// A node's tangent plane. Its position is in sigmas.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Frame {
    position: Vec3A,
    normal: Vec3A,
    u: Vec3A,
    v: Vec3A,
}

impl Frame {
    fn new(node: Node, sigma: f32) -> Self {
        let normal = node.normal.normalize_or(Vec3A::Z);
        let (u, v) = normal.any_orthonormal_pair();
        Self {
            position: node.position / sigma,
            normal,
            u,
            v,
        }
    }

    #[inline]
    fn flatten(&self, vector: Vec3A) -> Vec2 {
        Vec2::new(vector.dot(self.u), vector.dot(self.v))
    }

    /// The rotation, as a complex number, that takes this frame's angles to those of `u`, `v`. It is
    /// shorter than 1 by a quarter of the square of the angle between the two planes.
    #[inline]
    fn turn_to(&self, u: Vec3A, v: Vec3A) -> Vec2 {
        let cos = self.u * u + self.v * v;
        let sin = self.u * v - self.v * u;
        Vec2::new(cos.element_sum(), sin.element_sum()) / 2.0
    }
}

/// The least-squares gradient, along `u` and along `v`, of four numbers over a node's neighbours.
#[inline]
fn gradient(
    graph: &Graph,
    frames: &[Frame],
    node: usize,
    mut difference: impl FnMut(usize) -> Vec4,
) -> [Vec4; 2] {
    let frame = &frames[node];
    let (mut spread, mut along_u, mut along_v) = (Mat2::ZERO, Vec4::ZERO, Vec4::ZERO);
    for &other in graph.neighbours.get(node) {
        let offset = frame.flatten(frames[other as usize].position - frame.position);
        let change = difference(other as usize);
        spread += Mat2::from_cols(offset * offset.x, offset * offset.y);
        along_u += change * offset.x;
        along_v += change * offset.y;
    }
    // Neighbours in a row say nothing about the other direction: damp it to zero.
    let damping = 1e-3 * (spread.x_axis.x + spread.y_axis.y) + 1e-6;
    let inverse = (spread + Mat2::from_diagonal(Vec2::splat(damping))).inverse();
    [inverse.x_axis, inverse.y_axis].map(|row| along_u * row.x + along_v * row.y)
}

/// The mean curvature and the deviator.
fn second_order(graph: &Graph, frames: &[Frame], node: usize) -> (f32, Vec2) {
    let frame = &frames[node];
    let change = |other: usize| frames[other].normal.extend(0.0) - frame.normal.extend(0.0);
    let [du, dv] =
        gradient(graph, frames, node, change).map(|d| frame.flatten(Vec3A::from_vec4(d)));
    (
        (du.x + dv.y) / 2.0,
        Vec2::new(du.x - dv.y, du.y + dv.x) / 2.0,
    )
}

/// A node's jet in its own frame, packed for arithmetic.
#[repr(align(64))]
struct NodeJet {
    /// Before smoothing. It and the area are copied here, so that blending reads one cache line.
    position: Vec3A,
    area: f32,
    /// The deviator, the mean, and 1.
    second: Vec4,
    /// The slope and the skew.
    third: Vec4,
    /// One over the square of the distance at which it stops blending with its neighbours.
    per_reach_squared: f32,
}

impl NodeJet {
    /// `second` and `third` in a frame that is turned by the complex number `once`.
    #[inline]
    fn turned(&self, once: Vec2) -> (Vec4, Vec4) {
        let twice = once.rotate(once);
        let product =
            |a: Vec4, b: Vec4| a * b.xxzz() + a.yxwz() * b.yyww() * Vec4::new(-1.0, 1.0, -1.0, 1.0);
        (
            product(self.second, Vec4::from((twice, Vec2::X))),
            product(self.third, Vec4::from((once, twice.rotate(once)))),
        )
    }
}

fn third_order(graph: &Graph, frames: &[Frame], second: &[(f32, Vec2)], node: usize) -> NodeJet {
    let frame = &frames[node];
    let (mean, deviator) = second[node];
    let mut farthest = f32::MIN_POSITIVE;
    let [du, dv] = gradient(graph, frames, node, |other| {
        farthest = farthest.max(
            graph.nodes[other]
                .position
                .distance_squared(graph.nodes[node].position),
        );
        let turn = frames[other].turn_to(frame.u, frame.v);
        let turned = turn.rotate(turn).rotate(second[other].1) - deviator;
        Vec4::new(second[other].0 - mean, turned.x, turned.y, 0.0)
    });
    let slope = Vec2::new(du.x + (du.y + dv.z) / 2.0, dv.x + (du.z - dv.y) / 2.0);
    NodeJet {
        position: graph.nodes[node].position,
        area: graph.areas[node],
        second: Vec4::from((deviator, mean, 1.0)),
        third: Vec4::from((slope, Vec2::new(du.y - dv.z, du.z + dv.y) / 2.0)),
        per_reach_squared: 0.4 / farthest,
    }
}

/// Blends the jets of the nodes round a vertex, by distance.
fn interpolate(
    graph: &Graph,
    frames: &[Frame],
    jets: &[NodeJet],
    node: u32,
    position: Vec3A,
    vertex_normal: Vec3,
) -> Jet {
    let (node, others) = (node as usize, graph.neighbours.get(node as usize));
    // Gathered in the node's own frame, and turned into the vertex's once at the end.
    let own = &frames[node];
    let weight = |node: usize, per_reach_squared: f32| {
        let falloff = 1.0 - jets[node].position.distance_squared(position) * per_reach_squared;
        jets[node].area * falloff.max(0.0).powi(3)
    };
    let per_reach_squared = jets[node].per_reach_squared;
    let own_weight = weight(node, per_reach_squared).max(1e-3 * jets[node].area);
    let mut normal = own.normal * own_weight;
    let (mut second, mut third) = (
        jets[node].second * own_weight,
        jets[node].third * own_weight,
    );
    for &other in others {
        let (frame, jet) = (&frames[other as usize], &jets[other as usize]);
        let weight = weight(other as usize, per_reach_squared);
        let (turned_second, turned_third) = jet.turned(frame.turn_to(own.u, own.v));
        normal += frame.normal * weight;
        second += turned_second * weight;
        third += turned_third * weight;
    }

    let normal = Vec3::from(normal).normalize_or(vertex_normal);
    let [u, v] = Jet::frame(vertex_normal, normal).map(Vec3A::from);
    let per_weight = second.w.max(f32::MIN_POSITIVE).recip();
    let blend = NodeJet {
        second: second * per_weight,
        third: third * per_weight,
        ..jets[node]
    };
    let (second, third) = blend.turned(own.turn_to(u, v));
    Jet {
        normal,
        mean: second.z,
        deviator: second.xy(),
        slope: third.xy(),
        skew: third.zw(),
    }
}
