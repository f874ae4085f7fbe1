//! Chains the faces that ridges and valleys cross into polylines, and weighs their points.

use std::cmp::Reverse;

use drypoint_cache::{
    Curvature, Face, FaceId, HalfEdge, Jet, LinePoint, Lines, PackedNormal, Polyline, Vertex,
};
use glam::Vec3A;
use rayon::prelude::*;

use crate::Surface;
use crate::crests::{FAMILIES, Fields, crossed_edges};

/// In sigmas. The line has no finer course than this, so closer points would only cost time.
const STEP: f32 = 1.2;
/// A shorter line, in sigmas, is noise at its scale.
const LEAST_LENGTH: f32 = 4.0;
/// A line longer than this, in sigmas, counts as sharper than it is: noise does not run far.
const USUAL_LENGTH: f32 = 50.0;

pub fn lines(
    surface: &Surface,
    curvature: &[Curvature],
    fields: &[Fields],
    saliency: &[f32],
    sigma: f32,
) -> Lines {
    let geometry = surface.geometry;
    let families = crossed_edges(surface, fields).into_par_iter().enumerate();
    let chains = families.map(|(family, crossed)| {
        let tracer = Tracer {
            vertices: &geometry.vertices,
            faces: &geometry.faces,
            twins: &geometry.twins,
            curvature,
            saliency,
            fields,
            family,
            sigma,
        };
        tracer.chains(crossed)
    });
    let chains: Vec<_> = chains.collect();

    let mut points = Vec::with_capacity(chains.iter().map(|(points, _)| points.len()).sum());
    let mut polylines = Vec::new();
    for (family_points, family_lines) in chains {
        for line in family_lines {
            let (first_point, polyline) = (points.len() as u32, polylines.len() as u32);
            let own = family_points[line.points()].iter();
            points.extend(own.map(|&point| LinePoint { polyline, ..point }));
            polylines.push(Polyline {
                first_point,
                ..line
            });
        }
    }
    Lines {
        points: points.into(),
        polylines: polylines.into(),
        is_abandoned: false,
    }
}

struct Tracer<'a> {
    vertices: &'a [Vertex],
    faces: &'a [Face],
    twins: &'a [[HalfEdge; 3]],
    curvature: &'a [Curvature],
    saliency: &'a [f32],
    fields: &'a [Fields],
    family: usize,
    sigma: f32,
}

/// A place on an edge.
#[derive(Clone, Copy)]
struct Crossing {
    position: Vec3A,
    ends: [u32; 2],
    share: f32,
    on: HalfEdge,
}

impl Tracer<'_> {
    /// The strongest lines come first, so that a frame can skip the rest in whole runs.
    fn chains(&self, mut crossed: Vec<u8>) -> (Vec<LinePoint>, Vec<Polyline>) {
        let (mut points, mut polylines) = (Vec::new(), Vec::new());
        let (mut exits, mut kept) = (Vec::new(), Vec::new());
        for face in 0..crossed.len() {
            let edges = std::mem::take(&mut crossed[face]);
            if edges == 0 {
                continue;
            }
            let exit = |edge: u32| HalfEdge::new(FaceId(face as u32), edge as usize);
            exits.clear();
            self.walk(exit(edges.trailing_zeros()), &mut crossed, &mut exits);
            exits.reverse();
            let behind = exits.len();
            self.walk(exit(edges.ilog2()), &mut crossed, &mut exits);

            let length = self.thin(&exits, &mut kept);
            if length < LEAST_LENGTH * self.sigma {
                continue;
            }
            polylines.push(Polyline {
                first_point: points.len() as u32,
                point_count: kept.len() as u32,
                kinds: FAMILIES[self.family].into(),
                length,
            });
            let worth = (length / (USUAL_LENGTH * self.sigma))
                .sqrt()
                .clamp(0.7, 2.0);
            points.extend(kept.iter().map(|(index, crossing)| {
                // Each point takes the face that the line enters there.
                let entered = exits.get(index + usize::from(*index >= behind));
                self.point(crossing, worth, entered.copied().unwrap_or(HalfEdge::NONE))
            }));
        }
        polylines.sort_by_cached_key(|line| {
            let importances = points[line.points()].iter().map(|point| point.importance);
            Reverse(importances.fold(0.0, f32::max).to_bits())
        });
        (points, polylines)
    }

    /// Follows a line out through `exit`, and lists the edge by which it leaves each face.
    fn walk(&self, mut exit: HalfEdge, crossed: &mut [u8], exits: &mut Vec<HalfEdge>) {
        loop {
            exits.push(exit);
            if self.faces[exit.face().index()].is_sharp(exit.edge()) {
                return;
            }
            let entry = self.twins.as_flattened()[exit.0 as usize];
            let edges = crossed[entry.face().index()];
            if edges & 1 << entry.edge() == 0 {
                return;
            }
            crossed[entry.face().index()] = 0;
            let other = (edges ^ 1 << entry.edge()).trailing_zeros();
            exit = HalfEdge::new(entry.face(), other as usize);
        }
    }

    /// Keeps the ends, and crossings a step apart, each with its index. Returns the line's length.
    fn thin(&self, exits: &[HalfEdge], kept: &mut Vec<(usize, Crossing)>) -> f32 {
        kept.clear();
        kept.extend(exits.iter().map(|&on| self.crossing(on)).enumerate());
        let (mut length, mut last, mut count) = (0.0, kept[0].1.position, 1);
        for index in 1..kept.len() {
            let position = kept[index].1.position;
            let step = last.distance(position);
            if step >= STEP * self.sigma || index + 1 == kept.len() {
                kept[count] = kept[index];
                (length, last, count) = (length + step, position, count + 1);
            }
        }
        kept.truncate(count);
        length
    }

    #[inline]
    fn position(&self, vertex: u32) -> Vec3A {
        self.vertices[vertex as usize].position.into()
    }

    #[inline]
    fn rise(&self, vertex: u32) -> Vec3A {
        self.fields[vertex as usize][self.family].rise.into()
    }

    #[inline]
    fn crossing(&self, on: HalfEdge) -> Crossing {
        let corners = &self.faces[on.face().index()].corners;
        let (a, b) = (corners[on.edge()], corners[(on.edge() + 1) % 3]);
        // From the lower vertex, so that a loop closes on the very same point.
        let (a, b) = (a.min(b), a.max(b));
        let (here, there) = (self.rise(a).length(), self.rise(b).length());
        let share = here / (here + there);
        Crossing {
            position: self.position(a).lerp(self.position(b), share),
            ends: [a, b],
            share,
            on,
        }
    }

    /// How fast the derivative passes through zero on a face, in one sigma.
    #[inline]
    fn steepness(&self, corners: [u32; 3]) -> f32 {
        let [a, b, c] = corners.map(|vertex| self.position(vertex));
        let rises = corners.map(|vertex| self.rise(vertex));
        let [f, g, h] = rises.map(|rise| rise.length().copysign(rise.dot(rises[0])));
        let gradient = ((b - a) * (h - f) - (c - a) * (g - f)).length();
        self.sigma * gradient / (b - a).cross(c - a).length().max(f32::MIN_POSITIVE)
    }

    /// Its polyline is not yet known.
    #[inline]
    fn point(&self, crossing: &Crossing, worth: f32, edge: HalfEdge) -> LinePoint {
        let ends = crossing.ends.map(|vertex| vertex as usize);
        let mix = |[a, b]: [f32; 2]| a + (b - a) * crossing.share;
        let turn = mix(ends.map(|vertex| self.fields[vertex][self.family].turn));
        let steepness = self.steepness(self.faces[crossing.on.face().index()].corners);
        let turn = turn.min(Jet::PEAK_WORTH * (steepness - Jet::PEAK_NOISE * turn).max(0.0));
        let turn = worth * turn * (0.5 + mix(ends.map(|vertex| self.saliency[vertex])));
        let [from, to] = ends.map(|vertex| Jet::from(self.curvature[vertex]).normal);
        LinePoint {
            position: crossing.position.into(),
            importance: turn / (turn + Jet::MIDDLE_TURN),
            normals: [PackedNormal::new(from.lerp(to, crossing.share)); 2],
            edge,
            polyline: 0,
        }
    }
}
