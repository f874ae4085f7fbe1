//! Ridges and valleys (Ohtake, Belyaev and Seidel 2004): zero crossings of the derivative of the
//! sharper curvature along its direction, found on the mesh's edges and chained from face to face.

use std::cmp::Reverse;

use drypoint_cache::{
    FaceId, Geometry, HalfEdge, Jet, LineKind, LinePoint, Lines, PackedNormal, Polyline,
};
use glam::{Vec2, Vec3};
use rayon::prelude::*;

/// Radians that the surface must turn across a line, in one sigma, for the line to be kept at all.
const LEAST_TURN: f32 = 0.01;
/// In sigmas. The line has no finer course than this, so closer points would only cost time.
const STEP: f32 = 1.2;
/// A shorter line, in sigmas, is noise at its scale.
const LEAST_LENGTH: f32 = 4.0;
/// A line longer than this, in sigmas, counts as sharper than it is: noise does not run far.
const USUAL_LENGTH: f32 = 50.0;

/// What one family sees at a vertex.
#[derive(Clone, Copy, Default)]
struct Field {
    /// Across the line.
    direction: Vec3,
    /// Zero on the line. It changes sign with `direction`.
    value: f32,
    /// How sharp the line is, as a turn; too little where the family has no line.
    turn: f32,
}

pub fn lines(geometry: &Geometry, jets: &[Jet], saliency: &[f32], sigma: f32) -> Lines {
    let families = [LineKind::Ridge, LineKind::Valley];
    let chains: Vec<_> = families
        .into_par_iter()
        .map(|kind| {
            let vertices = geometry.vertices.par_iter().zip(jets).with_min_len(4096);
            let fields = vertices.map(|(vertex, jet)| field(kind, jet, vertex.normal));
            let tracer = Tracer {
                geometry,
                jets,
                saliency,
                kind,
                sigma,
                fields: fields.collect(),
            };
            tracer.chains()
        })
        .collect();

    let (mut points, mut polylines) = (Vec::new(), Vec::new());
    for (family_points, mut family_lines) in chains {
        // The strongest come first, so that a frame can skip the rest in whole runs.
        family_lines.sort_by_cached_key(|line| {
            let importances = family_points[line.points()]
                .iter()
                .map(|point| point.importance);
            Reverse(importances.fold(0.0, f32::max).to_bits())
        });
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
    }
}

#[inline]
fn field(kind: LineKind, jet: &Jet, vertex_normal: PackedNormal) -> Field {
    let spread = jet.deviator.length();
    let sign = if kind == LineKind::Valley { -1.0 } else { 1.0 };
    // The sharper curvature less the other, or half the other on a saddle: a dome has no crest.
    let turn = (2.0 * spread).min(1.5 * sign * jet.mean + 0.5 * spread);
    if turn < LEAST_TURN {
        return Field::default();
    }
    let twice = jet.deviator * (sign / spread);
    let across = half_angle(twice);
    let value = sign * (jet.slope.dot(across) + jet.skew.dot(twice.rotate(across)));
    let [u, v] = Jet::frame(vertex_normal.get(), jet.normal);
    Field {
        direction: u * across.x + v * across.y,
        // On a plane of symmetry it is exactly zero, and would not change sign with `direction`.
        value: if value == 0.0 { 1e-12 } else { value },
        turn,
    }
}

/// A unit vector at half the angle of `twice`.
#[inline]
pub fn half_angle(twice: Vec2) -> Vec2 {
    let half = if twice.x >= 0.0 {
        Vec2::new(1.0 + twice.x, twice.y)
    } else {
        Vec2::new(twice.y, 1.0 - twice.x)
    };
    half.normalize()
}

struct Tracer<'a> {
    geometry: &'a Geometry,
    jets: &'a [Jet],
    saliency: &'a [f32],
    kind: LineKind,
    sigma: f32,
    fields: Vec<Field>,
}

impl Tracer<'_> {
    /// Where the line crosses the edge from `a` to `b`, as a share of the way. It depends on the
    /// edge alone, so the faces on its two sides agree.
    #[inline]
    fn crossing(&self, a: u32, b: u32) -> Option<f32> {
        let (from, to) = (&self.fields[a as usize], &self.fields[b as usize]);
        let agreement = from.direction.dot(to.direction);
        let flip = 1.0_f32.copysign(agreement);
        let (here, there) = (from.value, to.value * flip);
        ((here < 0.0) != (there < 0.0) && agreement * flip > 0.5).then(|| here / (here - there))
    }

    /// The two edges of a face that its line joins, as bits.
    #[inline]
    fn crossed_edges(&self, corners: [u32; 3]) -> u8 {
        let turn = |corner: usize| self.fields[corners[corner] as usize].turn;
        if turn(0).min(turn(1)).min(turn(2)) == 0.0 {
            return 0;
        }
        let crosses = |edge: usize| {
            self.crossing(corners[edge], corners[(edge + 1) % 3])
                .is_some()
        };
        let edges = u8::from(crosses(0)) | u8::from(crosses(1)) << 1 | u8::from(crosses(2)) << 2;
        if edges.count_ones() != 2 {
            return 0;
        }
        // The corner between the two edges lies on one side: curvature must rise from it to a crest.
        let apex = (edges ^ 7).trailing_zeros() as usize + 2;
        let [a, b, c] = [0, 1, 2].map(|k| corners[(apex + k) % 3]);
        let position = |vertex: u32| self.geometry.vertices[vertex as usize].position;
        let towards = |to: u32| (position(to) - position(a)) * self.crossing(a, to).unwrap_or(0.0);
        let (first, second) = (towards(b), towards(c));
        let along = second - first;
        let to_line = first * along.length_squared() - along * first.dot(along);
        let field = &self.fields[a as usize];
        let rises = field.value * to_line.dot(field.direction) >= 0.0;
        if rises { edges } else { 0 }
    }

    fn chains(&self) -> (Vec<LinePoint>, Vec<Polyline>) {
        let faces = self.geometry.faces.par_iter().with_min_len(4096);
        let mut crossed: Vec<_> = faces.map(|face| self.crossed_edges(face.corners)).collect();
        let (mut points, mut polylines) = (Vec::new(), Vec::new());
        let (mut back, mut forth) = (Vec::new(), Vec::new());
        for face in 0..crossed.len() {
            let edges = std::mem::take(&mut crossed[face]);
            if edges == 0 {
                continue;
            }
            let ends = [edges.trailing_zeros(), edges.ilog2()]
                .map(|edge| HalfEdge::new(FaceId(face as u32), edge as usize));
            self.walk(ends[0], &mut crossed, &mut back);
            self.walk(ends[1], &mut crossed, &mut forth);

            // Each point takes the face that the line enters there.
            let entered = back
                .iter()
                .rev()
                .chain(&forth[1..])
                .copied()
                .chain([HalfEdge::NONE]);
            let first_point = points.len();
            let (mut length, mut last) = (0.0_f32, None::<Vec3>);
            for (&on, edge) in back.iter().rev().chain(&forth).zip(entered) {
                let crossing = self.crossing_on(on);
                let step = last.map(|last| last.distance(crossing.position));
                if step.is_none_or(|step| step >= STEP * self.sigma) || edge == HalfEdge::NONE {
                    length += step.unwrap_or(0.0);
                    last = Some(crossing.position);
                    points.push(self.point(&crossing, on, edge));
                }
            }
            if length < LEAST_LENGTH * self.sigma {
                points.truncate(first_point);
                continue;
            }
            let worth = (length / (USUAL_LENGTH * self.sigma))
                .sqrt()
                .clamp(0.7, 2.0);
            for point in &mut points[first_point..] {
                point.importance /= point.importance + Jet::MIDDLE_TURN / worth;
            }
            polylines.push(Polyline {
                first_point: first_point as u32,
                point_count: (points.len() - first_point) as u32,
                kinds: self.kind.into(),
                length,
            });
        }
        (points, polylines)
    }

    /// Follows a line out through `exit`, and lists the edge by which it leaves each face.
    fn walk(&self, mut exit: HalfEdge, crossed: &mut [u8], exits: &mut Vec<HalfEdge>) {
        exits.clear();
        loop {
            exits.push(exit);
            if self.geometry.faces[exit.face().index()].is_sharp(exit.edge()) {
                return;
            }
            let entry = self.geometry.twins[exit.face().index()][exit.edge()];
            let edges = crossed[entry.face().index()];
            if edges & 1 << entry.edge() == 0 {
                return;
            }
            crossed[entry.face().index()] = 0;
            let other = (edges ^ 1 << entry.edge()).trailing_zeros();
            exit = HalfEdge::new(entry.face(), other as usize);
        }
    }

    /// How fast the field passes through zero on a face, in one sigma.
    fn steepness(&self, corners: [u32; 3]) -> f32 {
        let [a, b, c] = corners.map(|vertex| self.geometry.vertices[vertex as usize].position);
        let first = self.fields[corners[0] as usize];
        let [f, g, h] = corners.map(|vertex| {
            let field = &self.fields[vertex as usize];
            field.value * 1.0_f32.copysign(first.direction.dot(field.direction))
        });
        let gradient = ((b - a) * (h - f) - (c - a) * (g - f)).length();
        self.sigma * gradient / (b - a).cross(c - a).length().max(f32::MIN_POSITIVE)
    }

    fn crossing_on(&self, on: HalfEdge) -> Crossing {
        let corners = self.geometry.faces[on.face().index()].corners;
        // From the lower vertex, so that a loop closes on the very same point.
        let (a, b) = (corners[on.edge()], corners[(on.edge() + 1) % 3]);
        let share = self.crossing(a.min(b), a.max(b)).unwrap_or(0.5);
        let ends = [a.min(b) as usize, a.max(b) as usize];
        let [from, to] = ends.map(|vertex| self.geometry.vertices[vertex].position);
        Crossing {
            ends,
            share,
            position: from.lerp(to, share),
        }
    }

    /// Its importance is still a turn, and its polyline is not yet known.
    fn point(&self, crossing: &Crossing, on: HalfEdge, edge: HalfEdge) -> LinePoint {
        let Crossing {
            ends: [a, b],
            share,
            position,
        } = *crossing;
        let mix = |a: f32, b: f32| a + (b - a) * share;
        let turn = mix(self.fields[a].turn, self.fields[b].turn);
        let steepness = self.steepness(self.geometry.faces[on.face().index()].corners);
        let turn = turn.min(Jet::PEAK_WORTH * (steepness - Jet::PEAK_NOISE * turn).max(0.0));
        LinePoint {
            position,
            importance: turn * (0.5 + mix(self.saliency[a], self.saliency[b])),
            normals: [PackedNormal::new(self.jets[a].normal.lerp(self.jets[b].normal, share)); 2],
            edge,
            polyline: 0,
        }
    }
}

/// A place on an edge.
struct Crossing {
    ends: [usize; 2],
    share: f32,
    position: Vec3,
}
