//! A built part with new positions: its faces, twins and lines stay, and all that follows from
//! positions is measured again.

mod normals;

use drypoint_cache::{Face, Geometry, HalfEdge, LineKind, LinePoint, PackedNormal, Polyline};
use glam::Vec3A;
use rayon::prelude::*;

use crate::cones::{Reach, Sorted};
use crate::edges::{Edges, sharp_flag};
use crate::mesh::{face_of, next, previous};
use crate::polylines::{Polylines, Segment, fold_strength};
use crate::tree::Aabb;
use crate::{GRAIN, NONE, Params, creases};

/// What all of a part's poses share, besides its geometry at rest.
pub struct Topology(Vec<Reach>);

impl Topology {
    pub fn new(rest: &Geometry) -> Self {
        let sorted = Sorted {
            faces: &rest.faces,
            twins: &rest.twins,
            vertices: &rest.vertices,
        };
        Self(sorted.reaches(&rest.clusters))
    }
}

/// `None` where the part has to be mended anew: a face has collapsed, a closed shell has turned
/// inside out, or the edges over a given crease angle are other ones.
///
/// `points` has the new position of each vertex and then of each point of the lines, all within
/// half a unit of the origin.
pub fn deform(
    (rest, topology): (&Geometry, &Topology),
    points: &[Vec3A],
    params: &Params,
) -> Option<Geometry> {
    let (positions, line_points) = points.split_at(rest.vertices.len());
    let facets = normals::facets(rest, positions)?;
    let moved = Moved {
        rest,
        faces: &rest.faces,
        edges: Edges {
            facets: &facets,
            twins: bytemuck::cast_slice(&rest.twins),
        },
    };
    let (vertices, steep) = normals::vertices(&rest.faces, positions, moved.edges, params);
    let (folds, mut faces) = (moved.folds(steep, params)?, rest.faces.clone());
    let mut lines = moved.lines(line_points);
    if !folds.is_empty() {
        let segments: Vec<_> = folds.iter().map(|&half| moved.segment(half)).collect();
        lines.append(Polylines::new(&segments, positions));
        faces = moved.faces_with(&folds).into();
    }
    let sorted = Sorted {
        faces: &faces,
        twins: &rest.twins,
        vertices: &vertices,
    };
    let (clusters, bounds) = sorted.moved_clusters((&rest.clusters, &topology.0), &facets);
    let bounds = bounds.union(Aabb::of(line_points.iter().copied()));
    Some(Geometry {
        smooth_edge: sorted.typical_smooth_edge(&clusters),
        bounds: [bounds.low.into(), bounds.high.into()],
        vertices: vertices.into(),
        clusters: clusters.into(),
        lines: lines.finish(),
        faces,
        ..rest.clone()
    })
}

struct Moved<'a> {
    rest: &'a Geometry,
    faces: &'a [Face],
    edges: Edges<'a>,
}

impl Moved<'_> {
    #[inline]
    fn is_smooth(&self, half: u32) -> bool {
        self.faces[face_of(half)].flags & sharp_flag(half) == 0
    }

    /// The lines at rest, through these `points`.
    fn lines(&self, points: &[Vec3A]) -> Polylines {
        let rest = &self.rest.lines;
        let moved = |(point, &position): (&LinePoint, &Vec3A)| LinePoint {
            position: position.into(),
            normals: self.normals_beside(point),
            ..*point
        };
        let mut points: Vec<_> = (rest.points.par_iter().zip(points).with_min_len(GRAIN))
            .map(moved)
            .collect();
        let measured = |line: &Polyline| {
            let own = &mut points[line.points()];
            own[own.len() - 1].normals = own[own.len() - 2].normals;
            let lengths = own
                .array_windows()
                .map(|[a, b]| a.position.distance(b.position));
            Polyline {
                length: lengths.sum(),
                ..*line
            }
        };
        let polylines = rest.polylines.iter().map(measured).collect();
        Polylines { points, polylines }
    }

    fn normals_beside(&self, point: &LinePoint) -> [PackedNormal; 2] {
        let half = point.edge.0;
        if point.edge == HalfEdge::NONE {
            return point.normals;
        }
        let other = Some(self.edges.twin(half)).filter(|&twin| twin != NONE);
        let [near, far] = [half, other.unwrap_or(half)].map(|half| self.edges.normal(half));
        let normals = match point.normals[0] == point.normals[1] && self.is_smooth(half) {
            true => [(near + far).normalize_or(near); 2],
            false => [near, far],
        };
        normals.map(|normal| PackedNormal::new(normal.into()))
    }

    /// The degrees by which an edge has come to bend more than at rest. A sharp one counts as none.
    fn added_bend(&self, half: u32) -> f32 {
        if !self.is_smooth(half) {
            return 0.0;
        }
        let at_rest = |half: u32| {
            let corners = self.faces[face_of(half)].corners;
            let [a, b, c] = corners.map(|k| Vec3A::from(self.rest.vertices[k as usize].position));
            (b - a).cross(c - a).normalize_or_zero()
        };
        let bend = |normal: &dyn Fn(u32) -> Vec3A| {
            let cosine = normal(half).dot(normal(self.edges.twin(half)));
            cosine.clamp(-1.0, 1.0).acos().to_degrees()
        };
        bend(&|half| self.edges.normal(half)) - bend(&at_rest)
    }

    /// The smooth edges that have become creases, as along a hinge: each has folded by more than the
    /// crease angle, and the edges beside it have not.
    fn folds(&self, mut steep: Vec<u32>, params: &Params) -> Option<Vec<u32>> {
        let limit = creases::limit(params);
        if params.crease_angle.is_some() {
            let halves = 0..3 * self.faces.len() as u32;
            let creases = halves.filter(|&half| !self.is_smooth(half) && self.edges.is_lower(half));
            return creases.eq(steep).then(Vec::new);
        }
        let is_fold = |half: u32| {
            let added = self.added_bend(half);
            let sides = [half, self.edges.twin(half)].into_iter();
            let mut beside = sides.flat_map(|side| [next(side), previous(side)]);
            added > limit && beside.all(|edge| self.added_bend(edge).abs() < creases::CALM * added)
        };
        steep.retain(|&half| is_fold(half));
        Some(steep)
    }

    fn segment(&self, half: u32) -> Segment {
        let edges = [half, self.edges.twin(half)];
        let normals = edges.map(|half| self.edges.normal(half));
        Segment {
            ends: edges.map(|half| self.faces[face_of(half)].corners[half as usize % 3]),
            kinds: LineKind::Crease.into(),
            edges,
            normals,
            importance: fold_strength(normals[0].dot(normals[1])),
        }
    }

    /// Only a fold of a faceted patch is sharp. Elsewhere the vertices would have to be split.
    fn faces_with(&self, folds: &[u32]) -> Vec<Face> {
        let mut faces = self.faces.to_vec();
        for half in folds.iter().flat_map(|&half| [half, self.edges.twin(half)]) {
            let face = &mut faces[face_of(half)];
            if face.is_faceted() {
                face.flags |= sharp_flag(half);
            }
        }
        faces
    }
}
