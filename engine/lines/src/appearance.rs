//! The material and the colour of a model at a point of its surface.

use drypoint_cache::{FaceId, InstanceId, Model};
use glam::{DVec3, Vec4};

use crate::View;

/// An index into the model's materials, if the face has one.
#[inline]
pub fn material_index(model: &Model, instance: InstanceId, face: FaceId) -> Option<usize> {
    let part = &model.parts[model.instances[instance.index()].part];
    let slot = part.geometry.faces[face.index()].material;
    let index = *part.materials.get(usize::from(slot))? as usize;
    (index < model.materials.len()).then_some(index)
}

/// The colour of a face at a `point` in view space, as sRGB with alpha: that of its vertices, or
/// else of its material.
pub fn surface_color(
    model: &Model,
    view: &View,
    (instance, face): (InstanceId, FaceId),
    point: DVec3,
) -> Option<[f32; 4]> {
    let placed = &model.instances[instance.index()];
    let geometry = &model.parts[placed.part].geometry;
    if geometry.colors.is_empty() {
        return model.materials[material_index(model, instance, face)?].color;
    }
    let to_view = view.part_to_view(&placed.transform);
    let corners = geometry.faces[face.index()].corners.map(|k| k as usize);
    let positions = corners.map(|k| to_view.transform_point3(geometry.vertices[k].position.into()));
    let weights = corner_weights(positions, point).as_vec3();
    let weighted = |k: usize| Vec4::from(geometry.colors[corners[k]].map(f32::from)) * weights[k];
    Some(((weighted(0) + weighted(1) + weighted(2)) / 255.0).to_array())
}

/// Each corner's share of the point of a triangle that is nearest to `point`.
pub fn corner_weights(corners: [DVec3; 3], point: DVec3) -> DVec3 {
    let [a, b, c] = corners.map(|corner| corner - point);
    let normal = (b - a).cross(c - a);
    let areas = DVec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|area| area.dot(normal)));
    let weights = areas.max(DVec3::splat(f64::MIN_POSITIVE));
    weights / weights.element_sum()
}
