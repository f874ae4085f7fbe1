//! Curvature and its derivative at a chosen scale.
//!
//! Normals are smoothed first and differentiated after (Ni, Jeong, Lee and Markosian 2006), so
//! that the three orders describe one surface. Lengths are in sigmas.

use std::sync::Arc;

use drypoint_cache::{Geometry, Jet};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use glam::Vec3;
use rayon::prelude::*;

use crate::Surface;
use crate::graph::{Graph, NO_NODE, Node};
use crate::harmonics::{Harmonics, Jets};
use crate::lanes::{Block, Floats, Ids, gather, items, look_up, only, per_block, rows, splat};
use crate::vectors::{TangentFrame, Vec2s, Vec3s};

/// A cell's side: as large as leaves the grid's pattern out of the lines.
const CELL: f32 = 0.8;
/// The distance at which a neighbour counts half as much as the node itself.
const STEP_REACH: f32 = 0.45;
/// In sigmas: with longer edges a mesh is coarse for its level.
const COARSE_EDGE: f32 = 1.4;

#[derive(Clone, Copy)]
struct Smoothing {
    /// Of averaging with the neighbours.
    steps: usize,
    /// A node blends into the vertices as far as its farthest neighbour, over the root of this.
    tightness: f32,
    /// How many times wider than a sigma it comes out. Curvature is given for that width.
    widening: f32,
}

impl Smoothing {
    /// A variance near sigma squared.
    const USUAL: Self = Self {
        steps: 4,
        tightness: 0.4,
        widening: 1.0,
    };

    /// Long edges blur enough by themselves, and more would lose eyelids and teeth.
    const COARSE: Self = Self {
        steps: 2,
        tightness: 0.8,
        widening: 1.0,
    };

    /// A reduced mesh's long edges blur it already, yet its jets should be those of the full one.
    /// These numbers bring them closest on scans and carvings; any less smoothing lets noise in.
    fn of(geometry: &Geometry, sigma: f32) -> Self {
        match geometry.smooth_edge {
            Some(edge) if geometry.is_reduced => Self {
                steps: 2,
                tightness: 1.0,
                widening: 1.0 + 0.18 * (edge / sigma - 1.0).clamp(0.0, 1.5),
            },
            Some(edge) if edge > COARSE_EDGE * sigma => Self::COARSE,
            _ => Self::USUAL,
        }
    }
}

/// The jets of a graph's nodes.
pub struct Smoothed {
    sigma: f32,
    smoothing: Smoothing,
    graph: Arc<Graph>,
    /// With their positions before smoothing, and their unit normals after it.
    nodes: Vec<Node>,
    /// Each node's [`Harmonics`] in the frame [about](TangentFrame::about) its normal.
    harmonics: Vec<[f32; 8]>,
}

impl Smoothed {
    pub fn new(surface: &Surface, sigma: f32) -> Self {
        let graph = surface.graph(CELL * sigma);
        let mut unsmoothed = graph.nodes(surface, sigma);
        let (walks, count) = (&graph.walks, unsmoothed.len());
        let smoothing = Smoothing::of(surface.geometry, sigma);
        let mut nodes = Vec::new();
        for step in 1..=smoothing.steps {
            let (is_first, is_last) = (step == 1, step == smoothing.steps);
            let before = if is_first { &unsmoothed } else { &nodes };
            let smoothed = per_block!(count, |simd, block| {
                block.warm(before);
                rows(smooth(
                    simd,
                    &walks[block.index],
                    before,
                    &block.ids,
                    [is_first, is_last],
                ))
            });
            nodes = items(smoothed.collect(), count);
        }
        let second = per_block!(count, |simd, block| {
            block.warm(&nodes);
            rows(second_order(simd, &walks[block.index], &nodes, &block.ids))
        });
        let second = items(second.collect(), count);
        let harmonics = per_block!(count, |simd, block| {
            block.warm(&nodes);
            block.warm(&second);
            rows(third_order(
                simd,
                &walks[block.index],
                &nodes,
                &second,
                &block.ids,
            ))
        });
        let harmonics = items(harmonics.collect(), count);
        let both = unsmoothed.par_iter_mut().zip(&nodes).with_min_len(1 << 14);
        both.for_each(|(node, smoothed)| node[4..].copy_from_slice(&smoothed[4..]));
        Self {
            sigma,
            smoothing,
            graph,
            nodes: unsmoothed,
            harmonics,
        }
    }

    /// Blends the jets of the nodes round each vertex by distance, into the frame of [`Jet::frame`].
    #[inline(always)]
    pub fn at_vertices<S: Simd>(&self, simd: S, surface: &Surface, block: &Block) -> Jets<S> {
        block.warm(&self.nodes);
        block.warm(&self.harmonics);
        let vertices = &block.ids;
        let own = look_up(self.graph.node_of_vertex(), vertices);
        let position = surface.positions(simd, vertices) * self.sigma.recip();
        let columns = gather(simd, &self.harmonics, &own);

        // Gathered in the node's own frame, and turned into the vertex's once at the end.
        let node = Nodes::gather(simd, &self.nodes, &own);
        let per_reach_squared = self.smoothing.tightness / node.farthest;
        let (own_frame, mut harmonics) = (
            TangentFrame::about(node.normal),
            Harmonics::from_columns(columns),
        );
        let mut total = node
            .weight(position, per_reach_squared)
            .max(node.area * 1e-3);
        let mut normal = node.normal * total;
        let mut walk = self.graph.neighbours().walk(simd, &own);
        while let Some(others) = walk.step() {
            let neighbour = Nodes::gather(simd, &self.nodes, others);
            let other = Harmonics::from_columns(gather(simd, &self.harmonics, others));
            let weight = neighbour.weight(position, per_reach_squared);
            let weight = only(walk.unfinished(), weight);
            total += weight;
            normal += neighbour.normal * weight;
            let turn = TangentFrame::about(neighbour.normal).turn_to(&own_frame);
            harmonics.approach(other.turned(turn), weight / total);
        }

        let vertex_normal = surface.normals(simd, vertices);
        let is_faceted = u32x16::simd_from(simd, own).simd_eq(NO_NODE);
        let normal = (normal * total.recip()).normalize_or(vertex_normal);
        let normal = Vec3s::select(is_faceted, vertex_normal, normal);
        let u = Vec3s::from_fn(
            simd,
            #[inline(always)]
            |lane| Jet::frame(vertex_normal.lane(lane), normal.lane(lane))[0],
        );
        let frame = TangentFrame {
            u,
            v: normal.cross(u),
        };
        let harmonics = harmonics.turned(own_frame.turn_to(&frame));
        Jets {
            normal,
            frame,
            harmonics: harmonics.in_units_of(self.smoothing.widening),
        }
    }
}

/// A [`Node`] in each lane.
struct Nodes<S: Simd> {
    position: Vec3s<S>,
    area: Floats<S>,
    normal: Vec3s<S>,
    /// The squared distance to the farthest neighbour. The first step of smoothing measures it.
    farthest: Floats<S>,
}

impl<S: Simd> Nodes<S> {
    #[inline(always)]
    fn gather(simd: S, nodes: &[Node], ids: &Ids) -> Self {
        let [x, y, z, area, a, b, c, farthest] = gather(simd, nodes, ids);
        Self {
            position: Vec3s::new(x, y, z),
            area,
            normal: Vec3s::new(a, b, c),
            farthest,
        }
    }

    #[inline(always)]
    fn weight(&self, at: Vec3s<S>, per_reach_squared: Floats<S>) -> Floats<S> {
        let distance_squared = (self.position - at).length_squared();
        let falloff = (1.0 - distance_squared * per_reach_squared).max(0.0);
        self.area * falloff * falloff * falloff
    }
}

/// Positions are averaged with the normals: an uneven mesh then shifts both alike, and their
/// ratio, the curvature, stays true.
#[inline(always)]
fn smooth<S: Simd>(
    simd: S,
    steps: &[Ids],
    nodes: &[Node],
    ids: &Ids,
    [is_first, is_last]: [bool; 2],
) -> [Floats<S>; 8] {
    let own = Nodes::gather(simd, nodes, ids);
    let (mut shift, mut normal, mut total) = (Vec3s::zero(simd), own.normal * own.area, own.area);
    let mut farthest = splat(simd, 1e-20);
    for others in steps {
        let other = Nodes::gather(simd, nodes, others);
        let is_neighbour = u32x16::simd_from(simd, *others).simd_ne(*ids);
        let offset = other.position - own.position;
        let fall = offset.length_squared().mul_add(STEP_REACH.powi(-2), 1.0);
        let weight = only(is_neighbour, other.area / fall);
        shift += offset * weight;
        normal += other.normal * weight;
        total += weight;
        farthest = farthest.max(offset.length_squared());
    }
    let Vec3s { x, y, z } = own.position + shift * total.recip();
    normal = normal * total.recip();
    if is_last {
        normal = normal.normalize_or(Vec3s::splat(simd, Vec3::Z));
    }
    let farthest = if is_first { farthest } else { own.farthest };
    [x, y, z, own.area, normal.x, normal.y, normal.z, farthest]
}

/// The least-squares gradients of `N` numbers over a node's neighbours.
struct Gradients<S: Simd, const N: usize> {
    /// The sums of each offset times its own x, and times its own y.
    spread: [Vec2s<S>; 2],
    moments: [Vec2s<S>; N],
}

impl<S: Simd, const N: usize> Gradients<S, N> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self {
            spread: [Vec2s::zero(simd); 2],
            moments: [Vec2s::zero(simd); N],
        }
    }

    /// An offset of zero, as where a list has ended, adds nothing.
    #[inline(always)]
    fn add(&mut self, offset: Vec2s<S>, changes: [Floats<S>; N]) {
        self.spread[0] += offset * offset.x;
        self.spread[1] += offset * offset.y;
        for (index, moment) in self.moments.iter_mut().enumerate() {
            *moment += offset * changes[index];
        }
    }

    #[inline(always)]
    fn solve(mut self) -> [Vec2s<S>; N] {
        let [Vec2s { x: xx, y: xy }, Vec2s { y: yy, .. }] = self.spread;
        // Neighbours in a row say nothing about the other direction: damp it to zero.
        let damping = (xx + yy) * 1e-3 + 1e-6;
        let (xx, yy) = (xx + damping, yy + damping);
        let scale = (xx * yy - xy * xy).recip();
        for moment in &mut self.moments {
            let Vec2s { x, y } = *moment;
            *moment = Vec2s::new(yy * x - xy * y, xx * y - xy * x) * scale;
        }
        self.moments
    }
}

/// The mean curvature, the deviator, and a spare.
#[inline(always)]
fn second_order<S: Simd>(simd: S, steps: &[Ids], nodes: &[Node], ids: &Ids) -> [Floats<S>; 4] {
    let own = Nodes::gather(simd, nodes, ids);
    let frame = TangentFrame::about(own.normal);
    let mut gradients = Gradients::new(simd);
    for others in steps {
        let other = Nodes::gather(simd, nodes, others);
        let tilt = frame.flatten(other.normal - own.normal);
        gradients.add(
            frame.flatten(other.position - own.position),
            [tilt.x, tilt.y],
        );
    }
    let [u, v] = gradients.solve();
    [
        (u.x + v.y) * 0.5,
        (u.x - v.y) * 0.5,
        (u.y + v.x) * 0.5,
        splat(simd, 0.0),
    ]
}

/// A row of [`Smoothed::harmonics`].
#[inline(always)]
fn third_order<S: Simd>(
    simd: S,
    steps: &[Ids],
    nodes: &[Node],
    second: &[[f32; 4]],
    ids: &Ids,
) -> [Floats<S>; 8] {
    let own = Nodes::gather(simd, nodes, ids);
    let (frame, [mean, cos, sin, spare]) =
        (TangentFrame::about(own.normal), gather(simd, second, ids));
    let mut gradients = Gradients::new(simd);
    for others in steps {
        let other = Nodes::gather(simd, nodes, others);
        let [other_mean, x, y, _] = gather(simd, second, others);
        let turn = TangentFrame::about(other.normal).turn_to(&frame);
        let deviator = Vec2s::new(x, y).rotate(turn.rotate(turn));
        let changes = [other_mean - mean, deviator.x - cos, deviator.y - sin];
        gradients.add(frame.flatten(other.position - own.position), changes);
    }
    let [of_mean, of_cos, of_sin] = gradients.solve();
    let slope = of_mean + Vec2s::new(of_cos.x + of_sin.y, of_sin.x - of_cos.y) * 0.5;
    let skew = Vec2s::new(of_cos.x - of_sin.y, of_sin.x + of_cos.y) * 0.5;
    [mean, cos, sin, slope.x, slope.y, skew.x, skew.y, spare]
}
