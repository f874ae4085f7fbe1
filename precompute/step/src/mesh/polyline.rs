//! An edge, cut into the segments that both its faces use.

use glam::DVec3;

use super::spacing::{MOST_STEPS, STEP_ANGLE, Sample, Tolerance, cuts, whole_steps};
use crate::brep::{Brep, Edge};
use crate::geometry::{Curve, Range, angle, divide};

/// Radians. Where a curve's pieces meet at more than this, it has a corner, which is kept.
const CORNER: f64 = 0.03;
/// A tangent is taken this share of the way in from a corner, to be that of the right side.
const INSIDE: f64 = 1e-6;
/// Refinement may multiply an edge's segments by this.
const GROWTH: usize = 8;
/// And add this over the root of the relative tolerance, which is about three circles of the body's
/// size. A straight edge may run over a twisted face.
const STRAIGHT_GROWTH: f64 = 4.0;

/// One segment of an edge's polyline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub edge: u32,
    pub index: u32,
}

/// What a face asks of one of its edges.
#[derive(Clone, Copy, Debug)]
pub enum Refinement {
    /// Into so many pieces.
    Divide(Segment, usize),
    /// At a parameter.
    Cut(Segment, f64),
}

impl Refinement {
    pub fn edge(&self) -> u32 {
        let (Self::Divide(segment, _) | Self::Cut(segment, _)) = self;
        segment.edge
    }
}

pub struct Polyline {
    pub parameters: Vec<f64>,
    /// The first and the last are the edge's vertices.
    pub points: Vec<DVec3>,
    /// For each segment, the way from its middle to the curve.
    pub bulges: Vec<DVec3>,
    /// How many segments it may be refined to. An edge that is off its surface is never fine enough.
    most: usize,
}

impl Polyline {
    pub fn new(brep: &Brep, edge: &Edge, tolerance: Tolerance) -> Self {
        let (curve, [from, to]) = (&edge.piece.curve, edge.piece.ends);
        let parameters = if matches!(curve, Curve::Line(..)) {
            vec![from, to]
        } else if let Some(radius) = curve.radius() {
            let step = (8.0 * tolerance.for_size(radius.min(brep.size())) / radius)
                .sqrt()
                .min(STEP_ANGLE);
            divide([from, to], whole_steps((to - from).abs() / step).max(2)).collect()
        } else {
            let mut parameters = along_curve(curve, edge.piece.range(), tolerance);
            if from > to {
                parameters.reverse();
            }
            parameters
        };
        let most = GROWTH * parameters.len()
            + (STRAIGHT_GROWTH / tolerance.share.sqrt()).min(MOST_STEPS as f64) as usize;
        Self::through(brep, edge, parameters, most.min(MOST_STEPS))
    }

    fn through(brep: &Brep, edge: &Edge, parameters: Vec<f64>, most: usize) -> Self {
        let curve = &edge.piece.curve;
        let mut points: Vec<DVec3> = parameters.iter().map(|&t| curve.point(t)).collect();
        let bulge = |(t, ends): (&[f64], &[DVec3])| {
            let way = curve.point(0.5 * (t[0] + t[1])) - ends[0].midpoint(ends[1]);
            way.reject_from_normalized((ends[1] - ends[0]).normalize_or_zero())
        };
        let bulges = parameters
            .windows(2)
            .zip(points.windows(2))
            .map(bulge)
            .collect();
        [points[0], points[parameters.len() - 1]] =
            edge.ends.map(|end| brep.vertices[end as usize]);
        Self {
            parameters,
            points,
            bulges,
            most,
        }
    }

    pub fn length_of(&self, segment: u32) -> f64 {
        self.points[segment as usize].distance(self.points[segment as usize + 1])
    }

    pub fn refined(&self, brep: &Brep, edge: &Edge, refinements: &[Refinement]) -> Self {
        let (mut pieces, mut parameters) = (vec![1; self.bulges.len()], Vec::new());
        let most =
            1 + self
                .most
                .saturating_sub(pieces.len())
                .div_ceil(match edge.piece.curve.radius() {
                    Some(_) => pieces.len(),
                    None => refinements.len(),
                });
        for &refinement in refinements {
            match refinement {
                Refinement::Divide(Segment { index, .. }, count) => {
                    pieces[index as usize] = count.max(pieces[index as usize]).min(most);
                }
                Refinement::Cut(_, t) => parameters.push(t),
            }
        }
        // A circle's steps stay even.
        if edge.piece.curve.radius().is_some() {
            let greatest = pieces.iter().copied().fold(1, usize::max);
            pieces.fill(greatest);
        }
        for (ends, count) in self.parameters.windows(2).zip(pieces) {
            parameters.extend(divide([ends[0], ends[1]], count));
        }
        let [from, to] = edge.piece.ends;
        parameters.sort_by(|a, b| {
            if from < to {
                a.total_cmp(b)
            } else {
                b.total_cmp(a)
            }
        });
        parameters.dedup_by(|a, b| (*a - *b).abs() < 1e-9 * (to - from).abs());
        Self::through(brep, edge, parameters, self.most)
    }
}

fn along_curve(curve: &Curve, [from, to]: Range, tolerance: Tolerance) -> Vec<f64> {
    let margin = INSIDE * (to - from);
    let mut ends = curve.joints([from, to]);
    ends.retain(|t| angle(curve.at(t - margin).1, curve.at(t + margin).1) > CORNER);
    ends.push(to);
    let mut parameters = vec![from];
    for end in ends {
        let start = parameters[parameters.len() - 1];
        let margin = INSIDE * (end - start);
        let steps = curve.steps([start + margin, end - margin]);
        let sample = |&t: &f64| {
            let (point, tangent) = curve.at(t);
            Sample {
                point,
                tangent,
                normal: DVec3::ZERO,
            }
        };
        parameters.extend(cuts(
            &steps,
            &Vec::from_iter(steps.iter().map(sample)),
            tolerance,
        ));
        parameters.push(end);
    }
    parameters
}
