//! Fills an outline with triangles: a constrained Delaunay triangulation in the face's chart.

use std::collections::{BTreeMap, VecDeque};

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;
use spade::handles::{FixedVertexHandle, VertexHandle};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation, mitigate_underflow};

use super::chart::Chart;
use super::outline::{Corner, Ring, Vertex};
use super::polyline::Segment;
use super::spacing::STEP_ANGLE;
use crate::geometry::{Surface, angle};

/// Two corners at one vertex are one point within this share of the outline's extent. Those on the
/// two sides of a seam are farther apart.
const SAME_POINT: f64 = 1e-4;
/// An edge within a face may stray and turn this many times as much as a step of the grid, whose
/// diagonals do so twice.
const DIAGONAL: f64 = 2.5;
const MOST_ROUNDS: usize = 8;
/// Refinement multiplies a face's points by no more than about this, which stops it at a cusp.
const MOST_GROWTH: usize = 8;
const TANGLED: &str = "its boundaries cross";

#[derive(Clone, Copy)]
pub struct Point {
    pub vertex: Vertex,
    pub position: DVec3,
    /// The surface's own.
    pub normal: DVec3,
}

/// The triangles of one face, anticlockwise about the surface's own normal.
#[derive(Default)]
pub struct Patch {
    pub points: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
}

/// A line of the outline, and the segments that run along it.
#[derive(Default)]
struct Side {
    count: usize,
    segment: Option<Segment>,
}

pub struct Triangulator<'a> {
    surface: &'a Surface,
    chart: &'a Chart,
    /// In the order of the triangulation's vertices.
    points: Vec<Point>,
    /// Of those points, in the chart, until refinement adds more.
    places: Vec<DVec2>,
    of_place: FxHashMap<[u64; 2], usize>,
    sides: FxHashMap<[usize; 2], Side>,
    triangulation: ConstrainedDelaunayTriangulation<Point2<f64>>,
    /// Pairs of sides that cross. The first of each is not in the triangulation.
    crossing: Vec<[[usize; 2]; 2]>,
    inner_count: u32,
}

fn sorted([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

fn to_spade(place: DVec2) -> Point2<f64> {
    // Adding zero makes one value of both zeros.
    mitigate_underflow(Point2::new(place.x + 0.0, place.y + 0.0))
}

fn place_of<D, U, F>(vertex: VertexHandle<Point2<f64>, D, U, F>) -> DVec2 {
    DVec2::new(vertex.position().x, vertex.position().y)
}

impl<'a> Triangulator<'a> {
    /// `extent` is that of the rings' parameters, and they have `inner_count` vertices of their own.
    pub fn new(
        surface: &'a Surface,
        chart: &'a Chart,
        rings: &[Ring],
        extent: DVec2,
        inner_count: u32,
    ) -> Result<Self, &'static str> {
        let mut this = Self {
            surface,
            chart,
            points: Vec::new(),
            places: Vec::new(),
            of_place: FxHashMap::default(),
            sides: FxHashMap::default(),
            triangulation: ConstrainedDelaunayTriangulation::new(),
            crossing: Vec::new(),
            inner_count,
        };
        let mut of_vertex = FxHashMap::<Vertex, (usize, DVec2)>::default();
        for ring in rings {
            let corners = with_pole_lines(ring, chart);
            let index = |corner: &Corner| {
                let is_same = |known: &&(usize, DVec2)| {
                    (known.1 - corner.uv).abs().cmple(SAME_POINT * extent).all()
                };
                if let Some(known) = of_vertex.get(&corner.vertex).filter(is_same) {
                    return known.0;
                }
                let index = this.index_of(chart.place(corner.uv));
                if index == this.points.len() {
                    this.points.push(Point {
                        vertex: corner.vertex,
                        position: corner.position,
                        normal: surface.normal(corner.uv),
                    });
                }
                of_vertex.insert(corner.vertex, (index, corner.uv));
                index
            };
            let indices: Vec<usize> = corners.iter().map(index).collect();
            for (at, corner) in corners.iter().enumerate() {
                this.add_side(
                    [indices[at], indices[(at + 1) % indices.len()]],
                    1,
                    corner.onward,
                );
            }
        }
        let uses = this.sides.iter().filter(|(_, side)| side.count % 2 == 1);
        for place in chart.grid_within(uses.map(|(ends, _)| ends.map(|end| this.places[end]))) {
            this.places.push(place);
            this.add_inner(place);
        }
        this.load()?;
        Ok(this)
    }

    /// A new place is added, and has no point yet.
    fn index_of(&mut self, place: DVec2) -> usize {
        let Point2 { x, y } = to_spade(place);
        *self
            .of_place
            .entry([x, y].map(f64::to_bits))
            .or_insert_with(|| {
                self.places.push(place);
                self.places.len() - 1
            })
    }

    fn add_side(&mut self, ends: [usize; 2], count: usize, segment: Option<Segment>) {
        if ends[0] != ends[1] {
            let side = self.sides.entry(sorted(ends)).or_default();
            (side.count, side.segment) = (side.count + count, segment);
        }
    }

    fn load(&mut self) -> Result<(), &'static str> {
        let vertices = self.places.iter().copied().map(to_spade).collect();
        let (mut sides, mut left_out) = (Vec::from_iter(self.sides.keys().copied()), Vec::new());
        sides.sort_unstable();
        let note = |side| left_out.push(sorted(side));
        let loaded = ConstrainedDelaunayTriangulation::try_bulk_load_cdt(vertices, sides, note);
        let loaded = loaded
            .ok()
            .filter(|loaded| loaded.num_vertices() == self.points.len());
        self.triangulation = loaded.ok_or("its boundary does not lie on its surface")?;
        self.crossing.clear();
        for ends in left_out {
            let [from, to] = ends.map(FixedVertexHandle::from_index);
            let others = self
                .triangulation
                .get_conflicting_edges_between_vertices(from, to);
            let others = others.map(|other| sorted(other.vertices().map(|end| end.index())));
            self.crossing.extend(others.map(|other| [ends, other]));
            if self.crossing.len() > MOST_GROWTH * self.points.len() {
                return Err(TANGLED);
            }
        }
        Ok(())
    }

    /// Cuts the sides where they cross. Spade can do so itself, but panics where they all but coincide.
    fn cut_crossings(&mut self) -> Result<(), &'static str> {
        let mut cuts = BTreeMap::<[usize; 2], Vec<usize>>::new();
        for pair in std::mem::take(&mut self.crossing) {
            let [[a, b], [c, d]] = pair.map(|ends| ends.map(|end| self.places[end]));
            let share = (c - a).perp_dot(d - c) / (b - a).perp_dot(d - c);
            let place = a.lerp(
                b,
                if share.is_finite() {
                    share.clamp(0.0, 1.0)
                } else {
                    0.5
                },
            );
            // Beside an end, rounding would make the pieces cross again.
            let is_near =
                |&end: &usize| self.places[end].distance(place) < SAME_POINT * a.distance(b);
            let end = pair.into_iter().flatten().find(is_near);
            let index = end.unwrap_or_else(|| self.index_of(place));
            if index == self.points.len() {
                self.add_inner(place);
            }
            pair.into_iter()
                .for_each(|ends| cuts.entry(ends).or_default().push(index));
        }
        for (ends @ [from, to], mut stops) in cuts {
            let Some(side) = self.sides.remove(&ends) else {
                continue;
            };
            let distance = |stop: &usize| self.places[*stop].distance(self.places[from]);
            stops.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
            for &piece in [&[from], &stops[..], &[to]].concat().array_windows() {
                self.add_side(piece, side.count, side.segment);
            }
        }
        self.load()
    }

    fn add_inner(&mut self, place: DVec2) {
        let uv = self.chart.parameters(place);
        let (position, slopes) = self.surface.at(uv);
        self.points.push(Point {
            vertex: Vertex::Inner(self.inner_count),
            position,
            normal: self.surface.normal_from(uv, slopes),
        });
        self.inner_count += 1;
    }

    /// Gives points to the vertices that the triangulation has gained.
    fn catch_up(&mut self) {
        for index in self.points.len()..self.triangulation.num_vertices() {
            let vertex = self
                .triangulation
                .vertex(FixedVertexHandle::from_index(index));
            self.add_inner(place_of(vertex));
        }
    }

    /// The pairs of sides that cross. One of our own making is `None`.
    pub fn crossings(&self) -> Vec<[Option<Segment>; 2]> {
        let segment = |ends: [usize; 2]| self.sides.get(&ends)?.segment;
        self.crossing.iter().map(|pair| pair.map(segment)).collect()
    }

    pub fn finish(mut self) -> Result<Patch, &'static str> {
        for round in 0.. {
            match (self.crossing.is_empty(), round) {
                (true, _) => break,
                (false, MOST_ROUNDS) => return Err(TANGLED),
                _ => self.cut_crossings()?,
            }
        }
        let most = MOST_GROWTH * self.points.len() + 256;
        let mut is_inside = self.inside();
        for _ in 0..if self.surface.is_plane() {
            0
        } else {
            MOST_ROUNDS
        } {
            if self.points.len() > most || !self.refine(&is_inside) {
                break;
            }
            is_inside = self.inside();
        }
        let faces = self
            .triangulation
            .inner_faces()
            .filter(|face| is_inside[face.index()]);
        let triangles = faces.map(|face| face.vertices().map(|vertex| vertex.index() as u32));
        // Those along the line of a pole have no area.
        let is_whole = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|corner| self.points[corner as usize].vertex);
            a != b && b != c && c != a
        };
        Ok(Patch {
            triangles: triangles.filter(is_whole).collect(),
            points: self.points,
        })
    }

    /// For each face of the triangulation, whether an odd number of sides lie between it and the outside.
    fn inside(&self) -> Vec<bool> {
        let triangulation = &self.triangulation;
        let mut sides = vec![None; triangulation.num_all_faces()];
        sides[triangulation.outer_face().index()] = Some(false);
        let mut pending: VecDeque<_> = triangulation
            .convex_hull()
            .map(|edge| (edge, false))
            .collect();
        while let Some((edge, was_inside)) = pending.pop_front() {
            let entered = edge.rev();
            if sides[entered.face().index()].is_some() {
                continue;
            }
            let ends = sorted(edge.vertices().map(|end| end.index()));
            let flips = edge.is_constraint_edge()
                && self.sides.get(&ends).is_none_or(|side| side.count % 2 == 1);
            let is_inside = was_inside != flips;
            sides[entered.face().index()] = Some(is_inside);
            for next in [entered.next(), entered.prev()] {
                match next.is_constraint_edge() {
                    true => pending.push_back((next, is_inside)),
                    false => pending.push_front((next, is_inside)),
                }
            }
        }
        sides.into_iter().map(|side| side == Some(true)).collect()
    }

    /// Halves the edges that stray from the surface, which the grid does not prevent where the
    /// surface twists or the outline is coarse. Returns whether there were any.
    fn refine(&mut self, is_inside: &[bool]) -> bool {
        let (tolerance, mut middles) = (self.chart.tolerance, Vec::new());
        let cos_limit = (DIAGONAL * STEP_ANGLE).cos();
        for edge in self.triangulation.undirected_edges() {
            if edge.is_constraint_edge() || !is_inside[edge.as_directed().face().index()] {
                continue;
            }
            let [a, b] = edge.vertices().map(|end| &self.points[end.index()]);
            let chord = b.position - a.position;
            let strays = (b.normal - a.normal).dot(chord).abs() > 8.0 * DIAGONAL * tolerance;
            let turns = a.normal.dot(b.normal) < cos_limit && chord.length() > 4.0 * tolerance;
            // The tip of a cone has all its normals, and a line from there lies in the surface.
            let at_tip = |point: &Point| {
                let mut poles = self.surface.poles.iter();
                poles.any(|pole| pole.point.distance(point.position) <= tolerance)
            };
            let is_ruling =
                |tip, other: &Point| at_tip(tip) && angle(chord, other.normal).cos().abs() < 0.01;
            if (strays || turns) && !is_ruling(a, b) && !is_ruling(b, a) {
                let [a, b] = edge.vertices().map(place_of);
                middles.push(to_spade(a.midpoint(b)));
            }
        }
        let before = self.points.len();
        for middle in middles {
            // Between two points that were accepted, it is accepted too.
            let _ = self.triangulation.insert(middle);
        }
        self.catch_up();
        self.points.len() > before
    }
}

/// A ring's corners, with one more for each step along the line of a pole, since the normal turns there.
fn with_pole_lines(ring: &Ring, chart: &Chart) -> Vec<Corner> {
    let mut corners = Vec::with_capacity(ring.corners.len());
    for [from, to] in ring.sides() {
        corners.push(from);
        if from.vertex == to.vertex && from.onward.is_none() {
            let [a, b] = [from, to].map(|corner| chart.place(corner.uv));
            let steps = a.distance(b).round() as usize;
            corners.extend((1..steps).map(|step| Corner {
                uv: chart.parameters(a.lerp(b, step as f64 / steps as f64)),
                ..from
            }));
        }
    }
    corners
}
