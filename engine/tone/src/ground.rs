//! The ground that takes a model's shadow. It is one more part, so marks lie on it as on any other.

use drypoint_cache::{
    Cluster, Face, FaceId, Geometry, HalfEdge, Instance, InstanceId, Model, PackedNormal, Part,
    Vertex,
};
use drypoint_lines::View;
use glam::{DAffine3, DMat3, DVec3, Vec3};

use crate::buffer::corners_of;

/// In diagonals of the model: the furthest that the ground reaches from its centre.
const LONGEST_REACH: f64 = 4.0;
/// In diagonals: it lies this far below the model, so as not to share a plane with its underside.
const CLEARANCE: f64 = 1e-4;

/// The axis, with its sign, that is nearest to a direction.
pub(crate) fn nearest_axis(direction: DVec3) -> DVec3 {
    let axis = direction.abs().max_position();
    DVec3::AXES[axis] * direction[axis].signum()
}

/// Adds a square under the model, unless the eye is too low to look down on it. `towards` is the
/// direction of the light in view space.
pub(crate) fn add_ground(model: &mut Model, view: &View, towards: DVec3) -> Option<InstanceId> {
    let (up, [low, high]) = (nearest_axis(view.camera.up), model.subject);
    let diagonal = low.distance(high);
    let drop = (high - low).dot(up.abs()) / 2.0 + CLEARANCE * diagonal;
    let centre = low.midpoint(high) - up * drop;
    let looked_at = if view.is_perspective() {
        centre
    } else {
        view.camera.target
    };
    if (view.camera.eye - looked_at).dot(up) <= CLEARANCE * diagonal {
        return None;
    }
    // The square is larger for a lower light, by whole doublings so that the marks on it stay put.
    let rise = (view.rotation.transpose() * towards).dot(up).max(1e-3);
    let needed = 0.6 + 2.0 * drop / diagonal * (1.0 - rise * rise).max(0.0).sqrt() / rise;
    let reach = needed.log2().ceil().exp2().min(LONGEST_REACH);
    let across = DVec3::new(up.y, up.z, up.x);
    let transform = DAffine3 {
        matrix3: DMat3::from_cols(across, up.cross(across), up) * (reach * diagonal),
        translation: centre,
    };
    for corner in corners_of([DVec3::new(-1.0, -1.0, 0.0), DVec3::new(1.0, 1.0, 0.0)]) {
        let corner = transform.transform_point3(corner);
        model.bounds = [model.bounds[0].min(corner), model.bounds[1].max(corner)];
    }
    model.instances.push(Instance {
        name: String::new(),
        nodes: Vec::new(),
        is_transparent: false,
        part: model.parts.len(),
        transform,
    });
    model.parts.push(Part {
        geometry: square(),
        ..Part::default()
    });
    Some(InstanceId(model.instances.len() as u32 - 1))
}

fn square() -> Geometry {
    let vertex = |[x, y]: [f32; 2]| Vertex {
        position: Vec3::new(x, y, 0.0),
        normal: PackedNormal::new(Vec3::Z),
    };
    // Each face's last edge is the diagonal.
    let face = |corners| Face {
        corners,
        flags: Face::FACETED | Face::SHARP_EDGE | Face::SHARP_EDGE << 1,
        material: 0,
    };
    let twins = |other| {
        [
            HalfEdge::NONE,
            HalfEdge::NONE,
            HalfEdge::new(FaceId(other), 2),
        ]
    };
    let cluster = Cluster {
        centre: Vec3::ZERO,
        radius: std::f32::consts::SQRT_2,
        axis: Vec3::Z,
        cos_spread: 1.0,
        first_face: 0,
        face_count: 2,
        flags: Cluster::HAS_FACETED,
        padding: 0,
    };
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    Geometry {
        vertices: corners.into_iter().map(vertex).collect(),
        faces: vec![face([0, 1, 2]), face([2, 3, 0])].into(),
        twins: vec![twins(1), twins(0)].into(),
        clusters: vec![cluster].into(),
        bounds: [[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]],
        ..Geometry::default()
    }
}
