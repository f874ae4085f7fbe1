//! What stays the same about a line from frame to frame: names for places, and where they were at rest.

use drypoint_cache::{FaceId, Geometry, HalfEdge, InstanceId, LineKind, Model};
use glam::{DAffine3, DMat3, DVec3};

use crate::{LineSet, Path, corner_weights};

/// Faces with neighbouring numbers lie together. A line that slides over a run of so many keeps
/// its name, and two lines seldom have the same least run.
const FACES_TO_A_PLACE: u32 = 64;

fn mix(a: u32, b: u32) -> u32 {
    let wide = (u64::from(a) << 32 | u64::from(b)).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let wide = (wide ^ wide >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    ((wide ^ wide >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as u32
}

/// A name for a place that a line passes, which is the same in every view and pose.
///
/// A stroke is named after the least of those that it passes (Broder's min-hash). So it keeps its
/// name as its ends move, and when it is cut in two, one of the pieces does.
pub fn place_name(instance: InstanceId, half_edge: HalfEdge, slides: bool) -> u32 {
    let place = match slides {
        true => half_edge.face().0 / FACES_TO_A_PLACE,
        false => !half_edge.0,
    };
    mix(instance.0, place)
}

impl LineSet {
    /// The id of a stroke of this `kind` along a path. See [`place_name`].
    pub fn stroke_id(&self, path: &Path, kind: LineKind) -> u32 {
        let names = path.pieces.iter().flat_map(|piece| {
            let line = self.line(piece.line);
            let (vertices, [from, to]) = (self.vertices_of(piece.line), piece.range());
            let first = vertices.partition_point(|own| own.arc <= from).max(1) - 1;
            let end = vertices.partition_point(|own| own.arc < to).max(first + 1);
            vertices[first..end]
                .iter()
                .map(|own| match own.surface.half_edge {
                    HalfEdge::NONE => mix(line.instance.0, line.curve.0),
                    half_edge => place_name(line.instance, half_edge, line.is_smooth),
                })
        });
        mix(names.min().unwrap_or(0), kind as u32)
    }
}

/// Where a `point` of an instance was when the model was at rest. Both are in the file's
/// coordinates. On a deformed part it is known only for a point on or near a `face`.
pub fn position_at_rest(
    model: &Model,
    instance: InstanceId,
    face: Option<FaceId>,
    point: DVec3,
) -> DVec3 {
    let Some((pose, placed)) = model
        .pose
        .as_ref()
        .zip(model.instances.get(instance.index()))
    else {
        return point;
    };
    let part = &model.parts[placed.part];
    if let Some((rest, face)) = pose.deformed.get(&part.key).zip(face) {
        let corners = part.geometry.faces[face.index()].corners;
        let triangle = |geometry: &Geometry, transform: DAffine3| {
            let position = |corner: u32| geometry.vertices[corner as usize].position.as_dvec3();
            corners.map(|corner| transform.transform_point3(position(corner)))
        };
        let now = triangle(&part.geometry, placed.transform);
        return carried(point, now, triangle(&rest.geometry, rest.transform));
    }
    let to_rest = placed
        .nodes
        .first()
        .and_then(|&node| pose.to_rest.get(node));
    to_rest.map_or(point, |own| own.transform_point3(point))
}

/// Where a point goes as a triangle moves. A line's segment may run on past its face, and what lies
/// outside the triangle turns with it.
fn carried(point: DVec3, from: [DVec3; 3], to: [DVec3; 3]) -> DVec3 {
    let weights = corner_weights(from, point);
    let within = |[a, b, c]: [DVec3; 3]| a * weights.x + b * weights.y + c * weights.z;
    let axes = |[a, b, c]: [DVec3; 3]| {
        let [along, normal] = [b - a, (b - a).cross(c - a)].map(DVec3::normalize_or_zero);
        DMat3::from_cols(along, normal.cross(along), normal)
    };
    within(to) + axes(to) * (axes(from).transpose() * (point - within(from)))
}

#[test]
fn a_point_beside_its_face_moves_with_the_face() {
    let moved = DAffine3::from_rotation_translation(glam::DQuat::from_rotation_y(1.0), DVec3::ONE);
    let face = [DVec3::ZERO, DVec3::X, DVec3::Y];
    for point in [DVec3::new(0.2, 0.3, 0.0), DVec3::new(2.0, -1.0, 0.4)] {
        let found = carried(point, face, face.map(|own| moved.transform_point3(own)));
        assert!(found.distance(moved.transform_point3(point)) < 1e-9);
    }
}
