use drypoint_import::{RawInstance, RawMesh, RawScene};
use drypoint_lines::{Camera, Projection};
use drypoint_samples::{cuboid, sphere, torus};
use glam::{DAffine3, UVec2, Vec2};

use super::*;

const SIZE: UVec2 = UVec2::new(90, 150);
const PERSPECTIVE: Projection = Projection::Perspective { fov: 50.0 };
const PARALLEL: Projection = Projection::Parallel { height: 7.5 };

fn model(solids: Vec<(RawMesh, DVec3)>) -> Model {
    let instance = |(mesh, solid): (usize, &(_, DVec3))| RawInstance {
        name: String::new(),
        parent: None,
        mesh,
        transform: DAffine3::from_translation(solid.1),
    };
    let scene = RawScene {
        instances: solids.iter().enumerate().map(instance).collect(),
        meshes: solids.into_iter().map(|solid| solid.0).collect(),
        ..RawScene::default()
    };
    drypoint_geometry::assemble(&scene, &Default::default())
}

fn view(eye: DVec3, projection: Projection) -> View {
    let camera = Camera {
        eye,
        target: DVec3::ZERO,
        up: DVec3::Y,
        projection,
    };
    View::new(camera, SIZE).unwrap()
}

fn centre(index: usize) -> DVec2 {
    UVec2::new(index as u32 % SIZE.x, index as u32 / SIZE.x).as_dvec2() + 0.5
}

/// The depth of the first face on the ray through a pixel, by trying them all.
fn cast(faces: &[[DVec3; 3]], view: &View, pixel: DVec2, near: f64) -> Option<f64> {
    let origin = view.unproject(pixel, 0.0);
    let direction = view.unproject(pixel, 1.0) - origin;
    let depths = faces.iter().filter_map(|corners| {
        let [a, b, c] = corners.map(|corner| corner - origin);
        let sides = DVec3::from([a.cross(b), b.cross(c), c.cross(a)].map(|n| n.dot(direction)));
        let is_inside = sides.min_element() >= 0.0 || sides.max_element() <= 0.0;
        is_inside.then(|| a.dot(b.cross(c)) / sides.element_sum())
    });
    depths.filter(|&depth| depth > near).reduce(f64::min)
}

#[test]
fn depths_are_those_of_rays_from_outside_and_from_within() {
    let model = model(vec![
        (torus(2.0, 0.7, 24, 12), DVec3::ZERO),
        (sphere(1.3, 2), DVec3::new(1.5, 0.4, 0.3)),
        (cuboid(DVec3::new(9.0, 0.5, 9.0)), DVec3::NEG_Y * 2.0),
    ]);
    let mut faces = Vec::new();
    for instance in &model.instances {
        let geometry = &model.parts[instance.part].geometry;
        let corner = |k: u32| geometry.vertices[k as usize].position.as_dvec3();
        let placed = |k| instance.transform.transform_point3(corner(k));
        faces.extend(geometry.faces.iter().map(|face| face.corners.map(placed)));
    }
    for view in [
        view(DVec3::new(3.1, 4.3, 8.2), PERSPECTIVE),
        view(DVec3::new(-2.3, -1.1, 2.9), PERSPECTIVE),
        view(DVec3::new(310.0, 430.0, -820.0), PARALLEL),
    ] {
        let depths = Surfaces::new(&model, &view).image(None, |hit| Some(hit.depth));
        let fronts = Surfaces::of_fronts(&model, &view).image(None, |hit| Some(hit.depth));
        assert!(depths == fronts);
        assert!(depths.iter().flatten().count() > depths.len() / 4);
        for (index, depth) in depths.into_iter().enumerate() {
            let expected = cast(&faces, &view, centre(index), view.near(model.bounds));
            let error = depth.unwrap_or(-1.0) - expected.unwrap_or(-1.0);
            assert!(error.abs() < 1e-4, "{depth:?} for {expected:?} at {index}");
        }
    }
}

#[test]
fn no_pixel_falls_between_faces_however_they_are_clipped() {
    for (divisions, fov) in [(0, 170.0), (1, 0.5), (3, 120.0), (6, 90.0)] {
        let model = model(vec![(sphere(2.0, divisions), DVec3::ZERO)]);
        for step in 0..20 {
            let eye = (DVec3::new(1.3, 2.1, 0.7) * f64::from(step) + 0.4).map(f64::sin) * 0.8;
            let view = view(eye, Projection::Perspective { fov });
            let is_covered = Surfaces::new(&model, &view).image(false, |_| true);
            assert!(!is_covered.contains(&false), "{divisions} {step}");
        }
    }
}

#[test]
fn of_coplanar_faces_the_first_is_seen_whichever_is_drawn_first() {
    let plate = |side: f64, x: f64| (cuboid(DVec3::new(side, side, 1.0)), DVec3::X * x);
    for eye in [DVec3::new(4.0, 1.0, 9.0), DVec3::new(-4.0, 1.0, 9.0)] {
        let model = model(vec![plate(4.0, 0.0), plate(2.0, 0.7)]);
        let parts =
            Surfaces::new(&model, &view(eye, PERSPECTIVE)).image(0, |hit| hit.instance.0 + 1);
        assert_eq!(parts.into_iter().max(), Some(1));
    }
}

#[test]
fn a_balls_normals_point_away_from_its_centre() {
    let model = model(vec![(sphere(2.0, 3), DVec3::ZERO)]);
    let view = view(DVec3::new(1.0, 2.0, 9.0), PERSPECTIVE);
    let surfaces = Surfaces::new(&model, &view);
    let depths = surfaces.image(None, |hit| Some(hit.depth));
    let worst = |flat| {
        let normals = surfaces.normals(flat, None, Some).into_iter();
        let errors = normals.enumerate().filter_map(|(index, normal)| {
            let outward = view.rotation * view.unproject(centre(index), depths[index]?);
            Some(normal?.angle_between(outward))
        });
        errors.fold(0.0, f64::max)
    };
    assert!(worst(false) < 0.02 && worst(true) > 0.05);
}

#[test]
fn patches_share_out_what_is_seen() {
    let model = model(vec![
        (cuboid(DVec3::new(4.0, 6.0, 1.0)), DVec3::ZERO),
        (cuboid(DVec3::new(2.0, 1.0, 1.0)), DVec3::Z * 2.0),
    ]);
    let areas = |patch: Patch| {
        let area = |ring: &Vec<Vec2>| (regions::area(ring) / 400.0).round();
        patch.rings.iter().map(area).collect::<Vec<_>>()
    };
    let patcher = Patcher::new(&model, &view(DVec3::Z * 9.0, PARALLEL), Vec::new(), 0.0);
    let found = patcher.patches(PatchBy::Material);
    let found: Vec<_> = found.into_iter().map(areas).collect();
    assert_eq!(found, [vec![24.0, 2.0], vec![2.0]]);
}
