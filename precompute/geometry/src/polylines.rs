//! Chains segments into polylines that end at junctions and corners, and gives them importance.

use drypoint_cache::{HalfEdge, LineKind, LineKinds, LinePoint, Lines, PackedNormal, Polyline};
use glam::{Vec3, Vec3A};
use rustc_hash::FxHashMap;

use crate::NONE;
use crate::chain::{Chains, End, network_spans};
use crate::mesh::face_of;
use crate::surface::Surface;

/// The cosine of the turn at which a polyline ends. An octagon is a coarse circle; a hexagon has corners.
const CORNER: f32 = 0.64;
/// Lines that hang together count for nothing if they span less than the first of these, in the
/// part's coordinates, and in full past the second: about 4 and 30 pixels when it fills a picture.
const SPANS: [f32; 2] = [0.003, 0.025];

#[derive(Clone, Copy)]
pub struct Segment {
    pub ends: [u32; 2],
    pub kinds: LineKinds,
    /// The half-edge to name when it is run from each of its ends.
    pub edges: [u32; 2],
    /// The normals of the faces of `edges`.
    pub normals: [Vec3A; 2],
    /// Its importance, were it part of a long line.
    pub strength: f32,
}

/// From 0.35 for the faintest fold to 1 at a right angle.
pub fn fold_strength(cos_bend: f32) -> f32 {
    0.35 + 0.65 * (1.0 - cos_bend).clamp(0.0, 1.0).sqrt()
}

/// The marked edges, each once, and the file's own lines.
pub fn segments(surface: &Surface) -> Vec<Segment> {
    let mesh = &surface.mesh;
    let mut segments: Vec<Segment> = Vec::with_capacity(surface.marked.len());
    let mut places = FxHashMap::with_capacity_and_hasher(surface.marked.len(), Default::default());
    let mut add = |segment: Segment| {
        let [a, b] = segment.ends;
        let place = *places.entry([a.min(b), a.max(b)]).or_insert(segments.len());
        match segments.get_mut(place) {
            Some(held) => {
                held.kinds = held.kinds | segment.kinds;
                held.strength = held.strength.max(segment.strength);
            }
            None => segments.push(segment),
        }
    };
    for marked in &surface.marked {
        let edges = [marked.half, marked.other];
        let mut normals = edges.map(|half| surface.normal(face_of(half)));
        let strength = if marked.kinds.contains(LineKind::Crease) {
            fold_strength(normals[0].dot(normals[1]))
        } else if marked.kinds.contains(LineKind::Border) {
            1.0
        } else {
            if !surface.is_sharp(marked.half) {
                normals = [(normals[0] + normals[1]).normalize_or(normals[0]); 2];
            }
            if marked.kinds.contains(LineKind::Tangent) {
                0.35
            } else {
                0.6
            }
        };
        add(Segment {
            ends: mesh.ends(marked.half),
            kinds: marked.kinds,
            edges,
            normals,
            strength,
        });
    }
    for wire in &mesh.raw.wires {
        let ends = wire.map(|index| mesh.vertex_of_raw[index as usize]);
        if ends[0] != ends[1] && !ends.contains(&NONE) {
            add(Segment {
                ends,
                kinds: LineKind::Wire.into(),
                edges: [NONE; 2],
                normals: [Vec3A::Z; 2],
                strength: 0.8,
            });
        }
    }
    segments
}

/// Lines as they are gathered.
#[derive(Default)]
pub struct Polylines {
    pub points: Vec<LinePoint>,
    pub polylines: Vec<Polyline>,
}

impl Polylines {
    pub fn new(segments: &[Segment], positions: &[Vec3]) -> Self {
        let ends: Vec<[u32; 2]> = segments.iter().map(|segment| segment.ends).collect();
        let position = |end: End| positions[end.vertex(&ends) as usize];
        let leaving = |end: End| (position(end.opposite()) - position(end)).normalize_or_zero();
        let chains = Chains::new(&ends, |meeting, pairs| {
            if let [a, b] = *meeting
                && segments[a.segment()].kinds == segments[b.segment()].kinds
                && -leaving(a).dot(leaving(b)) > CORNER
            {
                pairs.push([a, b]);
            }
        });
        // A short edge of a large shape matters; one of a pinhole does not.
        let spans = network_spans(&ends, positions);

        let mut lines = Self::default();
        for chain in chains.iter() {
            let span = spans[chain[0].segment()];
            let weight = ((span - SPANS[0]) / (SPANS[1] - SPANS[0])).clamp(0.0, 1.0);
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
                    position: position(end),
                    importance: segment.strength * weight,
                    normals: [end, end.opposite()]
                        .map(|end| PackedNormal::new(segment.normals[end.side()].into())),
                    edge: HalfEdge(segment.edges[end.side()]),
                    polyline,
                }
            };
            let last = chain[chain.len() - 1];
            lines.points.extend(chain.iter().map(|&end| point(end)));
            lines.points.push(LinePoint {
                position: position(last.opposite()),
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
        }
    }
}
