//! The point of the model that a pixel shows.

use drypoint_cache::{Geometry, Model};
use drypoint_lines::View;
use glam::{DVec2, DVec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picked {
    /// In the file's coordinates.
    pub point: DVec3,
    /// What it is in the model's tree.
    pub node: Option<usize>,
}

pub fn pick(model: &Model, view: &View, pixel: DVec2) -> Option<Picked> {
    let near = view.near(model.subject);
    let origin = view.unproject(pixel, near);
    let direction =
        view.unproject(pixel, view.camera.eye.distance(view.camera.target) + near) - origin;
    let hits = model.instances.iter().filter_map(|instance| {
        let to_part = instance.transform.matrix3.inverse();
        let start = to_part * (origin - instance.transform.translation);
        let geometry = &model.parts[instance.part].geometry;
        let (along, face) = nearest_hit(geometry, start, to_part * direction)?;
        let region = geometry
            .regions
            .of_face
            .get(face)
            .map_or(0, |&region| region as usize);
        Some((along, instance.nodes.get(region).copied()))
    });
    let (along, node) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let point = origin + direction * along;
    Some(Picked { point, node })
}

/// In lengths of `direction`, and the face.
fn nearest_hit(geometry: &Geometry, origin: DVec3, direction: DVec3) -> Option<(f64, usize)> {
    let (vertices, faces) = (&geometry.vertices[..], &geometry.faces[..]);
    let unit = direction.normalize();
    let pierced = geometry.clusters.iter().filter(|cluster| {
        (cluster.centre.as_dvec3() - origin).cross(unit).length() <= cluster.radius.into()
    });
    let candidates = pierced.flat_map(|c| (c.first_face as usize..).take(c.face_count as usize));
    let hits = candidates.filter_map(|face| {
        let [a, b, c] = faces[face]
            .corners
            .map(|v| vertices[v as usize].position.as_dvec3() - origin);
        let sides = DVec3::from([a.cross(b), b.cross(c), c.cross(a)].map(|n| n.dot(direction)));
        let is_inside = sides.min_element() >= 0.0 || sides.max_element() <= 0.0;
        let along = a.dot(b.cross(c)) / sides.element_sum();
        (is_inside && along > 0.0 && along.is_finite()).then_some((along, face))
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0))
}

#[cfg(test)]
mod tests {
    use drypoint_import::RawScene;
    use drypoint_lines::{Camera, Projection};
    use glam::UVec2;

    use super::*;

    #[test]
    fn it_finds_the_near_side_of_a_ball_and_nothing_beside_it() {
        let scene = RawScene::of_mesh("ball", drypoint_samples::sphere(3.0, 4));
        let model = drypoint_geometry::assemble(&scene, &Default::default());
        let camera = Camera {
            eye: DVec3::Z * 20.0,
            target: DVec3::ZERO,
            up: DVec3::Y,
            projection: Projection::Perspective { fov: 30.0 },
        };
        let view = View::new(camera, UVec2::splat(100)).unwrap();
        let pixel = DVec2::new(60.0, 35.0);
        let Picked { point, node } = pick(&model, &view, pixel).unwrap();
        assert_eq!(node, Some(0));
        assert!((point.length() - 3.0).abs() < 0.01 && point.z > 0.0);
        assert!(view.project(view.to_view(point)).distance(pixel) < 1e-6);
        assert_eq!(pick(&model, &view, DVec2::splat(5.0)), None);
    }
}
