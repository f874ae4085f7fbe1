//! What stays the same about a line from frame to frame: names for places, and where they were at rest.

use drypoint_cache::{FaceId, HalfEdge, InstanceId, LineKind, Model};
use glam::DVec3;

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
/// coordinates. On a deformed part it is known only for a point on a `face`.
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
        let [now, then] = [&part.geometry, &rest.geometry]
            .map(|own| corners.map(|corner| own.vertices[corner as usize].position.as_dvec3()));
        let weights = corner_weights(now.map(|own| placed.transform.transform_point3(own)), point);
        let at_rest = then[0] * weights.x + then[1] * weights.y + then[2] * weights.z;
        return rest.transform.transform_point3(at_rest);
    }
    let to_rest = placed
        .nodes
        .first()
        .and_then(|&node| pose.to_rest.get(node));
    to_rest.map_or(point, |own| own.transform_point3(point))
}
