//! The point of the model that a pixel shows.

use drypoint_cache::{Geometry, Model};
use drypoint_lines::View;
use glam::{DVec2, DVec3};

/// In the file's coordinates.
pub fn pick(model: &Model, view: &View, pixel: DVec2) -> Option<DVec3> {
    let near = view.near(model.bounds);
    let origin = view.unproject(pixel, near);
    let direction =
        view.unproject(pixel, view.camera.eye.distance(view.camera.target) + near) - origin;
    let hits = model.instances.iter().filter_map(|instance| {
        let to_part = instance.transform.matrix3.inverse();
        let start = to_part * (origin - instance.transform.translation);
        nearest_hit(
            &model.parts[instance.part].geometry,
            start,
            to_part * direction,
        )
    });
    hits.reduce(f64::min)
        .map(|along| origin + direction * along)
}

/// In lengths of `direction`.
fn nearest_hit(geometry: &Geometry, origin: DVec3, direction: DVec3) -> Option<f64> {
    let (vertices, faces) = (&geometry.vertices[..], &geometry.faces[..]);
    let unit = direction.normalize();
    let pierced = geometry.clusters.iter().filter(|cluster| {
        (cluster.centre.as_dvec3() - origin).cross(unit).length() <= cluster.radius.into()
    });
    let candidates = pierced.flat_map(|c| &faces[c.first_face as usize..][..c.face_count as usize]);
    let hits = candidates.filter_map(|face| {
        let [a, b, c] = face
            .corners
            .map(|v| vertices[v as usize].position.as_dvec3() - origin);
        let sides = DVec3::from([a.cross(b), b.cross(c), c.cross(a)].map(|n| n.dot(direction)));
        let is_inside = sides.min_element() >= 0.0 || sides.max_element() <= 0.0;
        let along = a.dot(b.cross(c)) / sides.element_sum();
        (is_inside && along > 0.0 && along.is_finite()).then_some(along)
    });
    hits.reduce(f64::min)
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
        let point = pick(&model, &view, pixel).unwrap();
        assert!((point.length() - 3.0).abs() < 0.01 && point.z > 0.0);
        assert!(view.project(view.to_view(point)).distance(pixel) < 1e-6);
        assert_eq!(pick(&model, &view, DVec2::splat(5.0)), None);
    }
}
