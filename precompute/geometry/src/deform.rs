//! A built part with new positions: its faces, twins and lines stay, and all that follows from
//! positions is measured again.

use drypoint_cache::{
    Cluster, Face, Geometry, HalfEdge, LineKind, LinePoint, PackedNormal, Polyline, Vertex,
};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use crate::cones::Sorted;
use crate::mesh::{Facet, face_of, facets_beside, next, previous};
use crate::polylines::{Polylines, Segment, fold_strength};
use crate::runs::{gather, tabulate};
use crate::tree::Aabb;
use crate::vertices::{corner_angles, share_of_facet};
use crate::{GRAIN, NONE, Params, creases};

/// `None` where the part has to be mended anew: a face has collapsed, a closed shell has turned
/// inside out, or the edges over a given crease angle are other ones.
///
/// `points` has the new position of each vertex and then of each point of the lines, all within
/// half a unit of the origin.
pub fn deform(rest: &Geometry, points: &[Vec3A], params: &Params) -> Option<Geometry> {
    let (positions, line_points) = points.split_at(rest.vertices.len());
    let moved = Moved::new(rest, positions)?;
    if moved.is_inside_out() {
        return None;
    }
    let (vertices, folds) = rayon::join(|| moved.vertices(), || moved.folds(params));
    let (folds, mut faces) = (folds?, rest.faces.clone());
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
    let (clusters, bounds) = sorted.clusters_like(&rest.clusters);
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
    twins: &'a [[u32; 3]],
    positions: &'a [Vec3A],
    facets: Vec<Facet>,
}

impl<'a> Moved<'a> {
    /// `None` if a face has no area.
    fn new(rest: &'a Geometry, positions: &'a [Vec3A]) -> Option<Self> {
        let mut moved = Self {
            rest,
            faces: &rest.faces,
            twins: bytemuck::cast_slice(&rest.twins),
            positions,
            facets: Vec::new(),
        };
        moved.facets = tabulate(moved.faces.len(), |face| {
            let [a, b, c] = moved.triangle(face);
            let cross = (b - a).cross(c - a);
            let length = cross.length();
            (cross / length).extend(length / 2.0).into()
        });
        let has_area = |facet: &Facet| facet[3] * facet[3] > f32::MIN_POSITIVE;
        moved.facets.iter().all(has_area).then_some(moved)
    }

    #[inline]
    fn triangle(&self, face: usize) -> [Vec3A; 3] {
        let [a, b, c] = self.faces[face].corners;
        let position = |corner: u32| self.positions[corner as usize];
        [position(a), position(b), position(c)]
    }

    #[inline]
    fn normal(&self, half: u32) -> Vec3A {
        Vec3A::from_vec4(self.facets[face_of(half)].into())
    }

    #[inline]
    fn twin(&self, half: u32) -> u32 {
        self.twins.as_flattened()[half as usize]
    }

    #[inline]
    fn is_sharp(&self, half: u32) -> bool {
        self.faces[face_of(half)].is_sharp(half as usize % 3)
    }

    /// Whether the closed shells now enclose a negative volume, as after a mirroring.
    fn is_inside_out(&self) -> bool {
        let clusters = self.rest.clusters.iter();
        let closed = clusters.filter(|cluster| cluster.flags & Cluster::CLOSED != 0);
        let faces = closed.flat_map(|own| own.first_face..own.first_face + own.face_count);
        let cone = |face: u32| {
            let corner = self.positions[self.faces[face as usize].corners[0] as usize];
            f64::from(corner.dot(self.normal(3 * face)) * self.facets[face as usize][3])
        };
        faces.map(cone).sum::<f64>() < 0.0
    }

    /// Their normals are weighted as they are when a mesh is mended.
    fn vertices(&self) -> Vec<Vertex> {
        let mut sums = vec![Vec4::ZERO; self.positions.len()];
        for (index, face) in self.faces.iter().enumerate() {
            let share = share_of_facet(&self.facets, index, self.twins[index]);
            let angles = corner_angles(self.triangle(index), self.facets[index][3]);
            for (corner, angle) in face.corners.into_iter().zip(angles.to_array()) {
                sums[corner as usize] += share * angle;
            }
        }
        tabulate(sums.len(), |vertex| Vertex {
            position: self.positions[vertex].into(),
            normal: PackedNormal::new(sums[vertex].truncate()),
        })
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
        let normals = match point.normals[0] == point.normals[1] && !self.is_sharp(half) {
            true => [(near + far).normalize_or(near); 2],
            false => [near, far],
        };
        normals.map(|normal| PackedNormal::new(normal.into()))
    }

    /// The degrees by which an edge has come to bend more than at rest. A sharp one counts as none.
    fn added_bend(&self, half: u32) -> f32 {
        if self.is_sharp(half) {
            return 0.0;
        }
        let at_rest = |half: u32| {
            let corners = self.faces[face_of(half)].corners;
            let [a, b, c] = corners.map(|k| Vec3A::from(self.rest.vertices[k as usize].position));
            (b - a).cross(c - a).normalize_or_zero()
        };
        let bend = |normal: &dyn Fn(u32) -> Vec3A| {
            let cosine = normal(half).dot(normal(self.twin(half)));
            cosine.clamp(-1.0, 1.0).acos().to_degrees()
        };
        bend(&|half| self.normal(half)) - bend(&at_rest)
    }

    /// The smooth edges that have become creases, as along a hinge: each has folded by more than the
    /// crease angle, and the edges beside it have not.
    fn folds(&self, params: &Params) -> Option<Vec<u32>> {
        let limit = creases::limit(params);
        let cos_limit = match limit < 180.0 {
            true => limit.to_radians().cos(),
            false => f32::MIN,
        };
        let mut steep = self.steep_edges(cos_limit);
        if params.crease_angle.is_some() {
            let halves = 0..3 * self.faces.len() as u32;
            let creases = halves.filter(|&half| self.is_sharp(half) && self.is_lower(half));
            return creases.eq(steep).then(Vec::new);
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

    /// Whether it is the lower half of a pair of twins.
    #[inline]
    fn is_lower(&self, half: u32) -> bool {
        // Adding one turns NONE to zero.
        half < self.twin(half).wrapping_add(1)
    }

    /// The lower half of each edge whose cosine is below `cos_limit`, in order.
    fn steep_edges(&self, cos_limit: f32) -> Vec<u32> {
        gather(self.faces.len(), |faces| {
            let mut found = Vec::new();
            for face in faces {
                let (first, own) = (3 * face as u32, self.normal(3 * face as u32));
                let beside = facets_beside(&self.facets, face, self.twins[face]);
                for (half, other) in (first..).zip(beside) {
                    if own.dot(Vec3A::from_vec4(other)) < cos_limit && self.is_lower(half) {
                        found.push(half);
                    }
                }
            }
            found
        })
    }

    fn segment(&self, half: u32) -> Segment {
        let edges = [half, self.twin(half)];
        let normals = edges.map(|half| self.normal(half));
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
        for half in folds.iter().flat_map(|&half| [half, self.twin(half)]) {
            let face = &mut faces[face_of(half)];
            if face.is_faceted() {
                face.flags |= Face::SHARP_EDGE << (half % 3);
            }
        }
        faces
    }
}
