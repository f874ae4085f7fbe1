//! Curvature and its derivative at a chosen scale.
//!
//! Normals are smoothed first and differentiated after (Ni, Jeong, Lee and Markosian 2006), so
//! that the three orders describe one surface.

use drypoint_cache::{Geometry, Jet};
use glam::{Mat2, Vec2, Vec3, Vec3A, Vec4};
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

    /// The rotation, as a unit complex number, that takes this frame's angles to those of `u`, `v`.
    #[inline]
    fn turn_to(&self, u: Vec3A, v: Vec3A) -> Vec2 {
        let cos = self.u * u + self.v * v;
        let sin = self.u * v - self.v * u;
        Vec2::new(cos.element_sum(), sin.element_sum()).normalize_or_zero()
    }
}

/// The least-squares gradient, along `u` and along `v`, of four numbers over a node's neighbours.
#[inline]
fn gradient(
    graph: &Graph,
    frames: &[Frame],
    node: usize,
    difference: impl Fn(usize) -> Vec4,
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

fn third_order(graph: &Graph, frames: &[Frame], second: &[(f32, Vec2)], node: usize) -> Jet {
    let frame = &frames[node];
    let (mean, deviator) = second[node];
    let [du, dv] = gradient(graph, frames, node, |other| {
        let turn = frames[other].turn_to(frame.u, frame.v);
        let turned = turn.rotate(turn).rotate(second[other].1) - deviator;
        Vec4::new(second[other].0 - mean, turned.x, turned.y, 0.0)
    });
    Jet {
        normal: frame.normal.into(),
        mean,
        deviator,
        slope: Vec2::new(du.x + (du.y + dv.z) / 2.0, dv.x + (du.z - dv.y) / 2.0),
        skew: Vec2::new(du.y - dv.z, du.z + dv.y) / 2.0,
    }
}

/// Blends the jets of the nodes round a vertex, by distance.
fn interpolate(
    graph: &Graph,
    frames: &[Frame],
    jets: &[Jet],
    node: u32,
    position: Vec3A,
    vertex_normal: Vec3,
) -> Jet {
    let near = || {
        let others = graph.neighbours.get(node as usize).iter();
        others.chain([&node]).map(|&node| node as usize)
    };
    let distance_squared = |node: usize| graph.nodes[node].position.distance_squared(position);
    let farthest = near()
        .map(distance_squared)
        .fold(f32::MIN_POSITIVE, f32::max);
    let per_reach_squared = 0.7 / farthest;
    let weight = |node: usize| {
        graph.areas[node] * (1.0 - distance_squared(node) * per_reach_squared).powi(3)
    };
    let normal: Vec3A = near().map(|node| frames[node].normal * weight(node)).sum();
    let normal = Vec3::from(normal).normalize_or(vertex_normal);
    let [u, v] = Jet::frame(vertex_normal, normal).map(Vec3A::from);

    let (mut second, mut third) = (Vec4::ZERO, Vec4::ZERO);
    for node in near() {
        let (jet, once) = (&jets[node], frames[node].turn_to(u, v));
        let twice = once.rotate(once);
        let weight = weight(node);
        second += Vec4::from((twice.rotate(jet.deviator), jet.mean, 1.0)) * weight;
        third += Vec4::from((once.rotate(jet.slope), twice.rotate(once).rotate(jet.skew))) * weight;
    }
    let total = second.w.max(f32::MIN_POSITIVE);
    let (second, third) = (second / total, third / total);
    Jet {
        normal,
        mean: second.z,
        deviator: Vec2::new(second.x, second.y),
        slope: Vec2::new(third.x, third.y),
        skew: Vec2::new(third.z, third.w),
    }
}
