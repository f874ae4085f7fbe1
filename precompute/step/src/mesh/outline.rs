//! Traces a face's loops in the parameters of its surface.

use glam::{DVec2, DVec3};

use super::polyline::{Polyline, Refinement, Segment};
use crate::brep::{Brep, Coedge};
use crate::geometry::{Pole, Surface, on_axis, size, unwrap};

/// A point is at a pole within this share of its face's size.
const AT_POLE: f64 = 2e-4;
/// Two edges leave a pole the same way within this share of the period.
const SAME_WAY: f64 = 2e-3;

/// A vertex of the mesh, before they are numbered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vertex {
    OfBrep(u32),
    /// The edge, and the place in its polyline.
    OnEdge(u32, u32),
    /// Numbered within the face.
    Inner(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub uv: DVec2,
    pub vertex: Vertex,
    pub position: DVec3,
    /// What leads to the next corner, unless that is a seam of our own or the line of a pole.
    pub onward: Option<Segment>,
}

/// Each corner is in the same period as the one before.
#[derive(Clone, Debug)]
pub struct Ring {
    pub corners: Vec<Corner>,
    /// By how many periods the parameters have moved once it is back at its first corner.
    pub shift: DVec2,
}

#[derive(Default)]
pub struct Outline {
    pub rings: Vec<Ring>,
    /// The area between the segments and the true edges.
    pub rim_area: f64,
    /// The edges that pass through a pole between two of their points.
    pub refinements: Vec<Refinement>,
}

pub struct Tracer<'a> {
    pub brep: &'a Brep,
    pub polylines: &'a [Polyline],
    pub surface: &'a Surface,
}

/// A corner, before its period is chosen.
struct Traced<'a> {
    corner: Corner,
    pole: Option<&'a Pole>,
}

/// Where a ring last left a pole about which it could have gone either way.
struct Exit {
    corner: usize,
    free: usize,
    is_doubtful: bool,
}

impl<'a> Tracer<'a> {
    pub fn points(&self, loops: &'a [Vec<Coedge>]) -> impl Iterator<Item = DVec3> {
        let polylines = loops
            .iter()
            .flatten()
            .map(|coedge| &self.polylines[coedge.edge as usize]);
        polylines.flat_map(|polyline| polyline.points.iter().copied())
    }

    pub fn trace(&self, loops: &'a [Vec<Coedge>]) -> Outline {
        let reach = match self.surface.poles.is_empty() {
            true => 0.0,
            false => AT_POLE * size(self.points(loops)),
        };
        let (mut outline, mut exits) = (Outline::default(), Vec::new());
        for coedges in loops {
            let mut traced = Vec::new();
            for &coedge in coedges {
                self.trace_edge(coedge, reach, &mut traced, &mut outline);
            }
            if let Some((ring, exit)) = self.unwrap(traced) {
                outline.rings.push(ring);
                exits.push(exit);
            }
        }
        // Files get the sense of a loop wrong. Unless another ring goes round too, one that has
        // been to every pole cannot.
        let goes_round = outline
            .rings
            .iter()
            .filter(|ring| ring.shift != DVec2::ZERO);
        if goes_round.count() == 1 {
            for (ring, exit) in outline.rings.iter_mut().zip(exits) {
                if let Some(exit) = exit.filter(|exit| exit.is_doubtful) {
                    let excess = std::mem::take(&mut ring.shift[exit.free]);
                    ring.corners[exit.corner..]
                        .iter_mut()
                        .for_each(|c| c.uv[exit.free] -= excess);
                }
            }
        }
        outline
    }

    /// Adds all the corners of an edge but its last.
    fn trace_edge(
        &self,
        coedge: Coedge,
        reach: f64,
        traced: &mut Vec<Traced<'a>>,
        outline: &mut Outline,
    ) {
        let (surface, edge) = (self.surface, coedge.edge);
        let Polyline { points, bulges, .. } = &self.polylines[edge as usize];
        let pole_at = |point: DVec3| {
            let mut poles = surface.poles.iter();
            poles.find(|pole| pole.point.distance(point) <= reach + pole.spread)
        };
        // From the middle outwards, since a vertex may be where the surface meets itself.
        let (last, middle) = (points.len() - 1, points.len() / 2);
        let mut uvs: Vec<Option<DVec2>> = vec![None; points.len()];
        let onward = (middle..=last).map(|index| (index, index.saturating_sub(1)));
        for (index, before) in onward.chain((0..middle).rev().map(|index| (index, index + 1))) {
            if pole_at(points[index]).is_none() {
                uvs[index] = Some(surface.nearest(points[index], uvs[before]));
            }
        }
        for step in 0..last {
            let (from, to) = match coedge.is_forward {
                true => (step, step + 1),
                false => (last - step, last - step - 1),
            };
            let (index, ends) = (from.min(to), self.brep.edge(coedge).ends);
            let segment = Segment {
                edge,
                index: index as u32,
            };
            if let (Some(a), Some(b)) = (uvs[from], uvs[to]) {
                if bulges[index] != DVec3::ZERO {
                    // A parabola's segment has two thirds of the area of its rectangle.
                    let rectangle = bulges[index].cross(points[to] - points[from]);
                    outline.rim_area += rectangle.dot(surface.normal(a.midpoint(b))) * 2.0 / 3.0;
                }
                outline.refinements.extend(self.cut_at_pole(segment, reach));
            }
            let vertex = match step {
                0 => Vertex::OfBrep(ends[usize::from(!coedge.is_forward)]),
                _ => Vertex::OnEdge(edge, from as u32),
            };
            traced.push(Traced {
                corner: Corner {
                    uv: uvs[from].unwrap_or_default(),
                    vertex,
                    position: points[from],
                    onward: Some(segment),
                },
                pole: pole_at(points[from]),
            });
        }
    }

    fn cut_at_pole(&self, segment: Segment, reach: f64) -> Option<Refinement> {
        let (polyline, index) = (
            &self.polylines[segment.edge as usize],
            segment.index as usize,
        );
        let curve = &self.brep.edges[segment.edge as usize].piece.curve;
        let (a, b) = (polyline.points[index], polyline.points[index + 1]);
        let is_between = |pole: &&Pole| (a - pole.point).dot(b - pole.point) < 0.0;
        let pole = self.surface.poles.iter().find(is_between)?;
        let (from, to) = (polyline.parameters[index], polyline.parameters[index + 1]);
        let t = unwrap(curve.nearest(pole.point), from, curve.period());
        let is_on = curve.point(t).distance(pole.point) <= reach + pole.spread;
        Some(match is_on && (t - from) * (t - to) < 0.0 {
            true => Refinement::Cut(segment, t),
            // It passes so close that the parameters race round.
            false => Refinement::Divide(segment, 4),
        })
    }

    /// Chooses each corner's period, and makes two corners of one at a pole. `None` if all are at one.
    fn unwrap(&self, mut traced: Vec<Traced>) -> Option<(Ring, Option<Exit>)> {
        let (surface, start) = (self.surface, traced.iter().position(|t| t.pole.is_none())?);
        traced.rotate_left(start);
        let (mut corners, mut exit) = (Vec::<Corner>::with_capacity(traced.len()), None);
        let (mut at, mut visited) = (traced[0].corner.uv, Vec::new());
        for (index, &Traced { corner, pole }) in traced.iter().enumerate() {
            let Some(&Pole {
                free,
                at: level,
                point,
                ..
            }) = pole
            else {
                at = surface.unwrap(corner.uv, at);
                corners.push(Corner { uv: at, ..corner });
                continue;
            };
            let level = unwrap(level, at[1 - free], surface.periods[1 - free]);
            let next = &traced[(index + 1) % traced.len()];
            corners.push(Corner {
                uv: on_axis(free, at[free], level),
                onward: corner.onward.filter(|_| next.pole.is_some()),
                ..corner
            });
            if next.pole.is_some() {
                continue;
            }
            let mut jump = next.corner.uv[free] - at[free];
            if let Some(period) = surface.periods[free] {
                // The face is on the left, and so on the side from which the ring came.
                let sense = if (level < at[1 - free]) == (free == 0) {
                    1.0
                } else {
                    -1.0
                };
                let mut turn = (sense * jump).rem_euclid(period);
                let is_same_way = turn.min(period - turn) < SAME_WAY * period;
                if is_same_way {
                    let edge = |corner: &Corner| corner.onward.map(|segment| segment.edge);
                    let is_seam = edge(&traced[index - 1].corner) == edge(&corner);
                    turn = unwrap(turn, if is_seam { period } else { 0.0 }, Some(period));
                }
                jump = sense * turn;
                visited.push(point);
                exit = Some(Exit {
                    corner: corners.len(),
                    free,
                    is_doubtful: is_same_way
                        || surface.poles.iter().all(|p| visited.contains(&p.point)),
                });
            }
            let uv = on_axis(free, at[free] + jump, level);
            at[free] += jump;
            corners.push(Corner { uv, ..corner });
        }
        let first = corners[0].uv;
        let turns = |axis: usize| unwrap(0.0, at[axis] - first[axis], surface.periods[axis]);
        let shift = DVec2::new(turns(0), turns(1));
        Some((Ring { corners, shift }, exit))
    }
}

impl Ring {
    /// Each corner with the next.
    pub fn sides(&self) -> impl Iterator<Item = [Corner; 2]> + Clone {
        let closing = self.corners[0].moved(self.shift);
        let next = self.corners[1..].iter().copied().chain([closing]);
        self.corners.iter().zip(next).map(|(&from, to)| [from, to])
    }

    /// Positive if it runs anticlockwise. Of a ring that goes round the first parameter, it is the
    /// area under it, negated.
    pub fn area(&self) -> f64 {
        self.sides()
            .map(|[a, b]| 0.5 * (a.uv.x - b.uv.x) * (a.uv.y + b.uv.y))
            .sum()
    }

    pub fn bounds(&self) -> [DVec2; 2] {
        let grow =
            |[low, high]: [DVec2; 2], corner: &Corner| [low.min(corner.uv), high.max(corner.uv)];
        self.corners
            .iter()
            .fold([DVec2::INFINITY, DVec2::NEG_INFINITY], grow)
    }

    pub fn contains(&self, point: DVec2) -> bool {
        let crosses = |[a, b]: &[Corner; 2]| {
            let is_left = (b.uv - a.uv).perp_dot(point - a.uv) > 0.0;
            (a.uv.y > point.y) != (b.uv.y > point.y) && is_left == (b.uv.y > a.uv.y)
        };
        self.sides().filter(crosses).count() % 2 == 1
    }

    pub fn translate(&mut self, by: DVec2) {
        self.corners.iter_mut().for_each(|corner| corner.uv += by);
    }

    pub fn reverse(&mut self) {
        let backward = |[from, to]: [Corner; 2]| Corner {
            onward: from.onward,
            ..to
        };
        self.corners = self.sides().map(backward).collect();
        self.corners.reverse();
        self.shift = -self.shift;
    }

    /// Makes this corner the first.
    pub fn start_at(&mut self, index: usize) {
        self.corners[..index]
            .iter_mut()
            .for_each(|corner| corner.uv += self.shift);
        self.corners.rotate_left(index);
    }
}

impl Corner {
    pub fn moved(self, by: DVec2) -> Self {
        Self {
            uv: self.uv + by,
            ..self
        }
    }

    /// The same point, as the start of a line that is no edge.
    pub fn leaving(self) -> Self {
        Self {
            onward: None,
            ..self
        }
    }
}
