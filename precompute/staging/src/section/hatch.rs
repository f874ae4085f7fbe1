//! The outline and the hatching of a cut face, as lines that lie on it.

use drypoint_cache::{FaceId, HalfEdge, LineKind, LineKinds, LinePoint, PackedNormal, Part};
use glam::{DAffine3, DVec3};

use super::Section;
use crate::lines::{LinesBuilder, segments};

/// By turns, so that neighbouring parts can be told apart: degrees, and a share of the spacing.
const PATTERNS: [(f64, f64); 5] = [
    (45.0, 1.0),
    (135.0, 1.0),
    (45.0, 0.7),
    (135.0, 0.7),
    (60.0, 0.85),
];
/// In a part's coordinates. No drawing shows finer hatching, and none should wait for it.
const FINEST_SPACING: f64 = 5e-4;
const IMPORTANCE: f32 = 0.5;
/// A crease first. That it is hatching too lets a style tell a cut's outline from other creases.
const RIM: LineKinds = LineKinds::of(&[LineKind::Crease, LineKind::Hatch]);

/// Parallel lines in a part's coordinates: line `k` is where `across · point = (k + ½) spacing`.
pub struct Ruling {
    normal: DVec3,
    across: DVec3,
    spacing: f64,
}

impl Ruling {
    /// For the instance numbered `index`. Angles are measured from the level direction in the cut.
    pub fn new(section: &Section, up: DVec3, index: usize, transform: &DAffine3) -> Self {
        let (degrees, share) = PATTERNS[index % PATTERNS.len()];
        let level = up
            .cross(section.normal)
            .normalize_or(section.normal.any_orthonormal_vector());
        let (sin, cos) = degrees.to_radians().sin_cos();
        let across = section.normal.cross(level) * cos - level * sin;
        let to_part = transform.matrix3.transpose();
        let (across, scale) = (to_part * across).normalize_and_length();
        Self {
            normal: (to_part * section.normal).normalize(),
            across,
            spacing: (section.spacing * share / scale).max(FINEST_SPACING),
        }
    }

    /// Where each line crosses a triangle, running the same way in every one.
    fn crossings(&self, corners: [DVec3; 3]) -> impl Iterator<Item = (i64, [DVec3; 2])> {
        let mut corners = corners.map(|at| (at.dot(self.across) / self.spacing - 0.5, at));
        corners.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [low, middle, high] = corners;
        (low.0.ceil() as i64..high.0.ceil() as i64).map(move |line| {
            let level = line as f64;
            let on = |a: (f64, DVec3), b: (f64, DVec3)| a.1.lerp(b.1, (level - a.0) / (b.0 - a.0));
            let (a, b) = (
                on(low, high),
                if level < middle.0 {
                    on(low, middle)
                } else {
                    on(middle, high)
                },
            );
            (
                line,
                if self.along(a) < self.along(b) {
                    [a, b]
                } else {
                    [b, a]
                },
            )
        })
    }

    fn along(&self, point: DVec3) -> f64 {
        point.dot(self.across.cross(self.normal))
    }
}

/// `part` with its faces of `cap_material` ruled, and their edge a crease however flat the cut.
pub fn outlined_and_hatched(part: &Part, cap_material: u16, ruling: &Ruling) -> Part {
    let geometry = &part.geometry;
    let is_cap = |edge: HalfEdge| {
        edge != HalfEdge::NONE && geometry.faces[edge.face().index()].material == cap_material
    };
    let twin = |edge: HalfEdge| geometry.twins[edge.face().index()][edge.edge()];
    let mut lines = LinesBuilder::default();
    let points = &geometry.lines.points;
    for (line, first) in segments(&geometry.lines) {
        let edge = points[line.first_point as usize].edge;
        let is_hatching = line.kinds == LineKind::Hatch.into();
        let is_rim = !is_hatching && edge != HalfEdge::NONE && is_cap(edge) != is_cap(twin(edge));
        let kinds = if is_rim { RIM } else { line.kinds };
        lines.push(
            kinds,
            points[first],
            points[first + 1].position,
            first != line.first_point as usize,
        );
    }

    let mut pieces = Vec::new();
    for (index, face) in (0..).zip(geometry.faces.iter()) {
        if face.material == cap_material {
            let corners = face
                .corners
                .map(|v| geometry.vertices[v as usize].position.as_dvec3());
            pieces.extend(
                ruling
                    .crossings(corners)
                    .map(|(line, ends)| (line, ends, FaceId(index))),
            );
        }
    }
    pieces.sort_by(|a, b| {
        a.0.cmp(&b.0)
            .then(ruling.along(a.1[0]).total_cmp(&ruling.along(b.1[0])))
    });
    let mut reached = None;
    for (_, ends, face) in pieces {
        let [position, end] = ends.map(|end| end.as_vec3());
        if position != end {
            let start = LinePoint {
                position,
                importance: IMPORTANCE,
                normals: [PackedNormal::new(ruling.normal.as_vec3()); 2],
                edge: HalfEdge::new(face, 0),
                polyline: 0,
            };
            lines.push(
                LineKind::Hatch.into(),
                start,
                end,
                reached == Some(position),
            );
            reached = Some(end);
        }
    }
    lines.finish(part)
}
