//! A boundary representation: faces on surfaces, bounded by loops of edges that they share.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::geometry::{Piece, Surface, bounds, divide, size};
use crate::{Color, Error};

/// Free edges are sewn together within this share of the body's size.
const SEWN: f64 = 2e-5;
/// An edge from a vertex to itself is no edge if it is smaller than this share.
const DEGENERATE: f64 = 1e-6;
/// How many other edges or vertices are looked at for one that fits. It bounds the work on a heap.
const MOST_TRIED: usize = 256;

#[derive(Default)]
pub struct Brep {
    pub vertices: Vec<DVec3>,
    pub edges: Vec<Edge>,
    pub faces: Vec<Face>,
    /// Edges that bound no face, and are drawn as they are.
    pub wires: Vec<u32>,
    /// The faces that could not be read.
    pub lost: Vec<Error>,
    /// Its faces are the polygons of a mesh, whose edges mean nothing.
    pub is_faceted: bool,
    /// Round its edges, and its faces that have none.
    pub bounds: [DVec3; 2],
}

pub struct Edge {
    pub ends: [u32; 2],
    /// From the first end to the second.
    pub piece: Piece,
}

pub struct Face {
    pub entity: u64,
    pub surface: Arc<Surface>,
    /// Its outward normal is the surface's.
    pub is_forward: bool,
    /// Seen along the surface's own normal, each has the face on its left.
    pub loops: Vec<Vec<Coedge>>,
    pub color: Option<Color>,
}

/// One use of an edge by a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coedge {
    pub edge: u32,
    pub is_forward: bool,
}

impl Coedge {
    pub fn reversed(self) -> Self {
        Self {
            is_forward: !self.is_forward,
            ..self
        }
    }
}

pub fn reverse(coedges: &mut [Coedge]) {
    coedges.reverse();
    coedges
        .iter_mut()
        .for_each(|coedge| *coedge = coedge.reversed());
}

impl Edge {
    /// A few points that give its extent.
    fn outline(&self) -> impl Iterator<Item = DVec3> {
        divide(self.piece.ends, 5).map(|t| self.piece.curve.point(t))
    }
}

impl Face {
    pub fn coedges(&self) -> impl Iterator<Item = Coedge> {
        self.loops.iter().flatten().copied()
    }
}

impl Brep {
    pub fn size(&self) -> f64 {
        size(self.bounds)
    }

    pub fn edge(&self, coedge: Coedge) -> &Edge {
        &self.edges[coedge.edge as usize]
    }

    fn ends(&self, coedge: Coedge) -> [u32; 2] {
        let [a, b] = self.edge(coedge).ends;
        if coedge.is_forward { [a, b] } else { [b, a] }
    }

    /// Adds an edge with vertices of its own.
    pub fn add_piece(&mut self, piece: Piece) -> Coedge {
        let first = self.vertices.len() as u32;
        self.vertices
            .extend(piece.ends.map(|t| piece.curve.point(t)));
        let ends = [first, first + 1];
        self.edges.push(Edge { ends, piece });
        Coedge {
            edge: self.edges.len() as u32 - 1,
            is_forward: true,
        }
    }

    /// Mends what exporters leave undone, once all is read.
    pub fn finish(&mut self) {
        let unbounded = self.faces.iter().filter(|face| face.loops.is_empty());
        let spread = unbounded.flat_map(|face| {
            let [us, vs] = face.surface.ranges.map(|range| divide(range, 4));
            us.flat_map(move |u| vs.clone().map(move |v| face.surface.point([u, v].into())))
        });
        let points = self.edges.iter().flat_map(Edge::outline).chain(spread);
        self.bounds = bounds(points.filter(|point| point.is_finite()));
        self.sew();
        self.move_vertices_onto_circles();
        let least = DEGENERATE * self.size();
        let is_real = |edge: &Edge| edge.ends[0] != edge.ends[1] || size(edge.outline()) > least;
        let is_real: Vec<bool> = self.edges.iter().map(is_real).collect();
        for index in 0..self.faces.len() {
            let mut loops = Vec::new();
            for mut coedges in std::mem::take(&mut self.faces[index].loops) {
                coedges.retain(|coedge| is_real[coedge.edge as usize]);
                loops.extend(self.chain(coedges));
            }
            self.faces[index].loops = loops;
        }
    }

    /// A file's vertex may miss its curves by the file's tolerance, but arcs are written from vertices.
    fn move_vertices_onto_circles(&mut self) {
        let reach = SEWN * self.size();
        for edge in self
            .edges
            .iter()
            .filter(|edge| edge.piece.curve.radius().is_some())
        {
            for (vertex, t) in edge.ends.into_iter().zip(edge.piece.ends) {
                let (vertex, exact) = (
                    &mut self.vertices[vertex as usize],
                    edge.piece.curve.point(t),
                );
                if vertex.distance(exact) <= reach {
                    *vertex = exact;
                }
            }
        }
    }

    /// Makes one edge of two that coincide and have one face each, as when each face is a sheet.
    fn sew(&mut self) {
        let mut uses = vec![0u32; self.edges.len()];
        for coedge in self.faces.iter().flat_map(Face::coedges) {
            uses[coedge.edge as usize] += 1;
        }
        let free: Vec<usize> = (0..uses.len()).filter(|&edge| uses[edge] == 1).collect();
        let reach = SEWN * self.size();
        self.weld(
            free.iter()
                .flat_map(|&edge| self.edges[edge].ends)
                .collect(),
            reach,
        );
        let (mut waiting, mut sewn) = (FxHashMap::<_, Vec<usize>>::default(), FxHashMap::default());
        for edge in free {
            let Edge {
                ends: [a, b],
                piece,
            } = &self.edges[edge];
            let others = waiting.entry((a.min(b), a.max(b))).or_default();
            let mut tried = others.iter().enumerate().take(MOST_TRIED);
            let fits = |(place, &other): (usize, &usize)| {
                Some((
                    place,
                    runs_along(piece, &self.edges[other].piece, 10.0 * reach)?,
                ))
            };
            match tried.find_map(fits) {
                Some((place, is_forward)) => {
                    sewn.insert(edge as u32, (others.swap_remove(place) as u32, is_forward));
                }
                None => others.push(edge),
            }
        }
        for coedge in self
            .faces
            .iter_mut()
            .flat_map(|face| face.loops.iter_mut().flatten())
        {
            if let Some(&(edge, is_forward)) = sewn.get(&coedge.edge) {
                let is_forward = is_forward == coedge.is_forward;
                *coedge = Coedge { edge, is_forward };
            }
        }
    }

    /// Makes one vertex of those among `loose` that are within reach of each other.
    fn weld(&mut self, mut loose: Vec<u32>, reach: f64) {
        // No model is laid out along this direction.
        let slant = DVec3::new(0.48, 0.57, 0.67).normalize();
        let position = |vertex: u32| self.vertices[vertex as usize];
        let height = |vertex: u32| position(vertex).dot(slant);
        loose.sort_by(|&a, &b| height(a).total_cmp(&height(b)).then(a.cmp(&b)));
        let (mut kept, mut welded) = (Vec::<u32>::new(), FxHashMap::default());
        for vertex in loose {
            let mut level = (kept.iter().rev().take(MOST_TRIED))
                .take_while(|&&other| height(vertex) - height(other) <= reach);
            match level.find(|&&other| position(other).distance(position(vertex)) <= reach) {
                Some(&other) => drop(welded.insert(vertex, other)),
                None => kept.push(vertex),
            }
        }
        for end in self.edges.iter_mut().flat_map(|edge| &mut edge.ends) {
            *end = welded.get(end).copied().unwrap_or(*end);
        }
    }

    /// Coedges that are turned rightly, in an order in which each starts where the last has ended
    /// (Hierholzer's walk). They keep their order where there is a choice, or no such walk.
    pub fn in_order(&self, coedges: Vec<Coedge>) -> Vec<Coedge> {
        let mut leaving = FxHashMap::<u32, Vec<Coedge>>::default();
        for &coedge in coedges[1..].iter().rev() {
            leaving
                .entry(self.ends(coedge)[0])
                .or_default()
                .push(coedge);
        }
        let (mut open, mut walk) = (vec![coedges[0]], Vec::new());
        while let Some(&last) = open.last() {
            match leaving.get_mut(&self.ends(last)[1]).and_then(Vec::pop) {
                Some(next) => open.push(next),
                None => walk.extend(open.pop()),
            }
        }
        walk.reverse();
        if walk.len() == coedges.len() {
            walk
        } else {
            coedges
        }
    }

    /// Closed loops, of coedges that may be out of order or turned round.
    fn chain(&self, coedges: Vec<Coedge>) -> Vec<Vec<Coedge>> {
        let next = coedges.iter().cycle().skip(1);
        if coedges
            .iter()
            .zip(next)
            .all(|(&a, &b)| self.ends(a)[1] == self.ends(b)[0])
        {
            return Vec::from_iter((!coedges.is_empty()).then_some(coedges));
        }
        let position = |vertex: u32| self.vertices[vertex as usize];
        let (mut left, mut loops) = (std::collections::VecDeque::from(coedges), Vec::new());
        while let Some(first) = left.pop_front() {
            let ([start, mut at], mut chain) = (self.ends(first), vec![first]);
            loop {
                let gap = |vertex: u32| position(vertex).distance(position(at));
                let ways = left.iter().copied().enumerate().take(MOST_TRIED);
                let turned = ways.clone().map(|(place, way)| (place, way.reversed()));
                let gaps = ways
                    .chain(turned)
                    .map(|way| (way, gap(self.ends(way.1)[0])));
                let nearest = gaps.min_by(|a, b| a.1.total_cmp(&b.1));
                let Some(((place, way), _)) = nearest.filter(|nearest| nearest.1 < gap(start))
                else {
                    break;
                };
                left.remove(place);
                chain.push(way);
                at = self.ends(way)[1];
            }
            loops.push(chain);
        }
        loops
    }

    /// A face's loops without the edges that have it on both sides.
    pub fn loops_without_seams(&self, face: &Face) -> Vec<Vec<Coedge>> {
        let mut uses = FxHashMap::<u32, u32>::default();
        face.coedges()
            .for_each(|coedge| *uses.entry(coedge.edge).or_default() += 1);
        let rims = |coedges: &Vec<Coedge>| {
            let kept = coedges.iter().filter(|coedge| uses[&coedge.edge] == 1);
            self.chain(kept.copied().collect())
        };
        face.loops.iter().flat_map(rims).collect()
    }
}

/// Whether two pieces with the same ends go the same way. `None` if they part between their ends.
fn runs_along(piece: &Piece, other: &Piece, reach: f64) -> Option<bool> {
    let (middle, slope) = piece.curve.at(0.5 * (piece.ends[0] + piece.ends[1]));
    let [low, high] = other.range();
    let t = other.curve.nearest(middle);
    let t = crate::geometry::unwrap(t, 0.5 * (low + high), other.curve.period());
    let (there, its_slope) = other.curve.at(t.max(low).min(high));
    let senses = (piece.ends[1] - piece.ends[0]) * (other.ends[1] - other.ends[0]);
    (there.distance(middle) <= reach).then_some(senses * slope.dot(its_slope) > 0.0)
}
