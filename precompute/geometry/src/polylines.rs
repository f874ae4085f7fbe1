//! Chains segments into polylines that end at junctions and corners.

use drypoint_cache::{HalfEdge, LineKinds, LinePoint, Lines, PackedNormal, Polyline};
use glam::Vec3A;

use crate::chain::{Chains, End};

/// The cosine of the turn at which a polyline ends. An octagon is a coarse circle; a hexagon has corners.
pub const CORNER: f32 = 0.64;

#[derive(Clone, Copy)]
pub struct Segment {
    pub ends: [u32; 2],
    pub kinds: LineKinds,
    /// The half-edge to name when it is run from each of its ends.
    pub edges: [u32; 2],
    /// The normals of the faces of `edges`.
    pub normals: [Vec3A; 2],
    pub importance: f32,
}

/// From 0.35 for the faintest fold to 1 at a right angle.
pub fn fold_strength(cos_bend: f32) -> f32 {
    0.35 + 0.65 * (1.0 - cos_bend).clamp(0.0, 1.0).sqrt()
}

/// Lines as they are gathered.
#[derive(Default)]
pub struct Polylines {
    pub points: Vec<LinePoint>,
    pub polylines: Vec<Polyline>,
}

impl Polylines {
    pub fn new(segments: &[Segment], positions: &[Vec3A]) -> Self {
        let ends: Vec<[u32; 2]> = segments.iter().map(|segment| segment.ends).collect();
        let position = |end: End| positions[end.vertex(&ends) as usize];
        let leaving = |end: End| (position(end.opposite()) - position(end)).normalize_or_zero();
        let (chains, _) = Chains::new(&ends, |meeting, pairs| {
            if let [a, b] = *meeting
                && segments[a.segment()].kinds == segments[b.segment()].kinds
                && -leaving(a).dot(leaving(b)) > CORNER
            {
                pairs.push([a, b]);
            }
        });

        let mut lines = Self::default();
        for chain in chains.iter() {
            let polyline = lines.polylines.len() as u32;
            lines.polylines.push(Polyline {
                first_point: lines.points.len() as u32,
                point_count: chain.len() as u32 + 1,
                kinds: segments[chain[0].segment()].kinds,
                length: chain
                    .iter()
                    .map(|&end| position(end).distance(position(end.opposite())))
                    .sum(),
            });
            let point = |end: End| {
                let segment = &segments[end.segment()];
                LinePoint {
                    position: position(end).into(),
                    importance: segment.importance,
                    normals: [end, end.opposite()]
                        .map(|end| PackedNormal::new(segment.normals[end.side()].into())),
                    edge: HalfEdge(segment.edges[end.side()]),
                    polyline,
                }
            };
            let last = chain[chain.len() - 1];
            lines.points.extend(chain.iter().map(|&end| point(end)));
            lines.points.push(LinePoint {
                position: position(last.opposite()).into(),
                edge: HalfEdge::NONE,
                ..point(last)
            });
        }
        lines
    }

    pub fn append(&mut self, other: Self) {
        let (points, polylines) = (self.points.len() as u32, self.polylines.len() as u32);
        self.points
            .extend(other.points.iter().map(|&point| LinePoint {
                polyline: point.polyline + polylines,
                ..point
            }));
        self.polylines
            .extend(other.polylines.iter().map(|&line| Polyline {
                first_point: line.first_point + points,
                ..line
            }));
    }

    pub fn finish(self) -> Lines {
        Lines {
            points: self.points.into(),
            polylines: self.polylines.into(),
            is_abandoned: false,
        }
    }
}
