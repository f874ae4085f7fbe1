//! A built part with new positions: its faces, twins and lines stay, and all that follows from
//! positions is measured again.

mod clusters;
mod folds;
mod normals;
mod rings;

use drypoint_cache::{Geometry, HalfEdge, LinePoint, PackedNormal, Polyline};
use glam::Vec3A;
use rayon::prelude::*;

use self::clusters::ClusterVertices;
use self::normals::Normals;
use self::rings::Rings;
use crate::cones::Sorted;
use crate::edges::sharp_flag;
use crate::mesh::face_of;
use crate::polylines::Polylines;
use crate::tree::Aabb;
use crate::{GRAIN, NONE, Params};

/// What all of a part's poses share, besides its geometry at rest.
pub struct Topology {
    rings: Rings,
    cluster_vertices: ClusterVertices,
    /// See [`folds::cos_creased`].
    cos_creased: Vec<f32>,
}

impl Topology {
    pub fn new(rest: &Geometry, params: &Params) -> Self {
        let (rings, cluster_vertices) =
            rayon::join(|| Rings::new(rest), || ClusterVertices::new(rest));
        Self {
            cos_creased: folds::cos_creased(rest, &rings, params),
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
}
