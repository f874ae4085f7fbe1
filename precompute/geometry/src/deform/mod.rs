//! A built part with new positions: its faces, twins and lines stay, and all that follows from
//! positions is measured again.

mod clusters;
mod normals;
mod rings;

use drypoint_cache::{
    Cluster, Face, Geometry, HalfEdge, LineKind, LinePoint, PackedNormal, Polyline,
};
use glam::Vec3A;
use rayon::prelude::*;

use self::clusters::ClusterVertices;
use self::normals::Normals;
use self::rings::Rings;
use crate::cones::{Sorted, faces_of};
use crate::edges::sharp_flag;
use crate::mesh::{face_of, next, previous};
use crate::polylines::{Polylines, Segment, fold_strength};
use crate::tree::Aabb;
use crate::{FINE_GRAIN, GRAIN, NONE, Params, creases};

/// What all of a part's poses share, besides its geometry at rest.
pub struct Topology {
    rings: Rings,
    cluster_vertices: ClusterVertices,
    /// For each vertex, the [spread](Normals::cos_spreads) from which a crease may end at it.
    cos_creased: Vec<f32>,
}

impl Topology {
    pub fn new(rest: &Geometry, params: &Params) -> Self {
        let (rings, cluster_vertices) =
            rayon::join(|| Rings::new(rest), || ClusterVertices::new(rest));
        // At each end of a crease, a face is at least half its angle from the vertex's normal. A
        // fold has also added to that since rest, which spares most edges of a rough scan.
        let limit = creases::limit(params).to_radians();
        let (cos_half, (sin_added, cos_added)) =
            ((limit / 2.0).cos() + 1e-5, (limit / 4.0).sin_cos());
        let mut cos_creased = vec![cos_half; rest.vertices.len()];
        if params.crease_angle.is_none()
            && let Some(at_rest) = Normals::new(&rings, &rest.vertices)
        {
            for (least, cos) in cos_creased.iter_mut().zip(at_rest.cos_spreads) {
                *least = least.min(cos * cos_added - (1.0 - cos * cos).max(0.0).sqrt() * sin_added);
            }
        }
        Self {
            cos_creased,
            rings,
            cluster_vertices,
        }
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
    let (normals, moved) = (
        Normals::new(&topology.rings, positions)?,
        Moved { rest, positions },
    );
    let steep = moved.steep(topology, &normals.cos_spreads, params);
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
        vertices: &normals.vertices,
    };
    let (clusters, bounds) = topology.cluster_vertices.moved(&rest.clusters, &normals);
    let bounds = bounds.union(Aabb::of(line_points.iter().copied()));
    Some(Geometry {
        smooth_edge: sorted.typical_smooth_edge(&clusters),
        bounds: [bounds.low.into(), bounds.high.into()],
        vertices: normals.vertices.into(),
        clusters: clusters.into(),
        lines: lines.finish(),
        faces,
        ..rest.clone()
    })
}

struct Moved<'a> {
    rest: &'a Geometry,
    positions: &'a [Vec3A],
}

impl Moved<'_> {
    #[inline]
    fn is_smooth(&self, half: u32) -> bool {
        self.rest.faces[face_of(half)].flags & sharp_flag(half) == 0
    }

    #[inline]
    fn twin(&self, half: u32) -> u32 {
        self.rest.twins.as_flattened()[half as usize].0
    }

    /// Of a half-edge's face, with its vertices at these positions.
    #[inline]
    fn normal_with(&self, half: u32, position: impl Fn(usize) -> Vec3A) -> Vec3A {
        let [a, b, c] = self.rest.faces[face_of(half)]
            .corners
            .map(|k| position(k as usize));
        (b - a).cross(c - a).normalize_or_zero()
    }

    #[inline]
    fn normal(&self, half: u32) -> Vec3A {
        self.normal_with(half, |vertex| self.positions[vertex])
    }

    /// Whether it is the lower half of an edge that has two.
    #[inline]
    fn is_lower(&self, half: u32) -> bool {
        (half + 1..NONE).contains(&self.twin(half))
    }

    #[inline]
    fn cos_bend(&self, half: u32) -> f32 {
        self.normal(half).dot(self.normal(self.twin(half)))
    }

    /// The lower halves of the smooth edges that bend by more than the crease angle, and may have
    /// become creases.
    fn steep(&self, topology: &Topology, cos_spreads: &[f32], params: &Params) -> Vec<u32> {
        let cos_limit = creases::limit(params).to_radians().cos();
        let spreads = cos_spreads.iter().zip(&topology.cos_creased);
        let are_rough: Vec<bool> = spreads.map(|(own, creased)| own < creased).collect();
        let is_rough = |&vertex: &u32| are_rough[vertex as usize];
        let is_steep = |&half: &u32| {
            self.is_smooth(half) && self.is_lower(half) && self.cos_bend(half).max(-1.0) < cos_limit
        };
        let of_cluster = |(index, cluster): (usize, &Cluster)| {
            let (vertices, mut steep) = (topology.cluster_vertices.get(index), Vec::new());
            if !vertices.as_flattened().iter().any(is_rough) {
                return steep;
            }
            for (face, index) in self.rest.faces[faces_of(cluster)]
                .iter()
                .zip(cluster.first_face..)
            {
                let [a, b, c] = face.corners.each_ref().map(is_rough);
                if a & b | b & c | c & a {
                    let halves = (3 * index..).zip([a & b, b & c, c & a]).filter(|own| own.1);
                    steep.extend(halves.map(|own| own.0).filter(is_steep));
                }
            }
            steep
        };
        let clusters = self
            .rest
            .clusters
            .par_iter()
            .enumerate()
            .with_min_len(FINE_GRAIN);
        clusters.flat_map_iter(of_cluster).collect()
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
        let other = Some(self.twin(half)).filter(|&twin| twin != NONE);
        let [near, far] = [half, other.unwrap_or(half)].map(|half| self.normal(half));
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
        let at_rest =
            |half: u32| self.normal_with(half, |own| self.rest.vertices[own].position.into());
        let bend = |normal: &dyn Fn(u32) -> Vec3A| {
            let cosine = normal(half).dot(normal(self.twin(half)));
            cosine.clamp(-1.0, 1.0).acos().to_degrees()
        };
        bend(&|half| self.normal(half)) - bend(&at_rest)
    }

    /// The smooth edges that have become creases, as along a hinge: each has folded by more than the
    /// crease angle, and the edges beside it have not.
    fn folds(&self, mut steep: Vec<u32>, params: &Params) -> Option<Vec<u32>> {
        let limit = creases::limit(params);
        if params.crease_angle.is_some() {
            let (halves, cos_limit) = (
                0..3 * self.rest.faces.len() as u32,
                limit.to_radians().cos(),
            );
            let mut creases = halves.filter(|&half| !self.is_smooth(half) && self.is_lower(half));
            let are_same = steep.is_empty() && creases.all(|half| self.cos_bend(half) < cos_limit);
            return are_same.then(Vec::new);
        }
        let is_fold = |half: u32| {
            let added = self.added_bend(half);
            let sides = [half, self.twin(half)].into_iter();
            let mut beside = sides.flat_map(|side| [next(side), previous(side)]);
            added > limit && beside.all(|edge| self.added_bend(edge).abs() < creases::CALM * added)
        };
        steep.retain(|&half| is_fold(half));
        Some(steep)
    }

    fn segment(&self, half: u32) -> Segment {
        let edges = [half, self.twin(half)];
        let normals = edges.map(|half| self.normal(half));
        Segment {
            ends: edges.map(|half| self.rest.faces[face_of(half)].corners[half as usize % 3]),
            kinds: LineKind::Crease.into(),
            edges,
            normals,
            importance: fold_strength(normals[0].dot(normals[1])),
        }
    }

    /// Only a fold of a faceted patch is sharp. Elsewhere the vertices would have to be split.
    fn faces_with(&self, folds: &[u32]) -> Vec<Face> {
        let mut faces = self.rest.faces.to_vec();
        for half in folds.iter().flat_map(|&half| [half, self.twin(half)]) {
            let face = &mut faces[face_of(half)];
            if face.is_faceted() {
                face.flags |= sharp_flag(half);
            }
        }
        faces
    }
}
