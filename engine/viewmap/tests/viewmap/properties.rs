//! The properties of the paper's figure 6.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_8, TAU};

use drypoint_cache::{InstanceId, LineKind, LineKinds, Material};
use drypoint_samples::{cylinder, grid};
use drypoint_viewmap::ViewMap;
use glam::{DAffine3, DVec2, DVec3, dvec2, dvec3};

use crate::scenes::*;

/// A cube, before a wall that reaches from its middle to well past its right side.
fn cube_and_wall() -> ViewMap {
    let solids = [
        block([-1.0; 3], [1.0; 3]),
        block([0.0, 3.0, -2.0], [3.0, 4.0, 2.0]),
    ];
    ViewMap::build(&model(&solids), &front(), &WITH_HIDDEN)
}

#[test]
fn a_line_knows_what_is_before_it_and_behind_it() {
    let map = cube_and_wall();
    let (cube, wall) = (InstanceId(0), InstanceId(1));
    let [left, right, behind] =
        [[150.0, 150.0], [250.0, 150.0], [200.0, 150.0]].map(|pixel| place_at(&map, pixel));
    let edges @ [on_paper, on_wall, hidden] = [left, right, behind].map(|place| map.edge_of(place));

    assert_eq!(edges.map(|id| map.edge(id).instance), [cube, cube, wall]);
    assert_eq!(
        edges.map(|id| map.is_outer_contour(id)),
        [true, false, false]
    );
    assert_eq!(map.paper_sides(on_paper), [true, false]);
    assert_eq!(edges.map(|id| map.occludee(id)), [None, Some(wall), None]);
    assert_eq!(edges.map(|id| map.occluders(id)), [&[][..], &[], &[cube]]);
    assert_eq!(map.all_occluders([on_wall, hidden]), [cube]);
    assert_eq!(map.all_occludees(edges), [wall]);
    assert_eq!(
        map.all_kinds(edges),
        LineKinds::of(&[LineKind::Contour, LineKind::Crease])
    );
    assert_eq!(map.depth_discontinuity(left), f64::INFINITY);
    assert_near(map.depth_discontinuity(right), 4.0, 1e-6);
    assert_eq!(map.depth_range(), [9.0, 14.0]);
}

#[test]
fn a_hidden_line_has_an_occludee_too() {
    let solids = [
        block([-1.0; 3], [1.0; 3]),
        block([0.0, 2.0, -2.0], [3.0, 3.0, 2.0]),
        block([-2.0, 5.0, -2.5], [2.0, 6.0, 2.5]),
    ];
    let map = ViewMap::build(&model(&solids), &front(), &WITH_HIDDEN);
    let place = place_at(&map, [200.0, 150.0]);
    assert_eq!(map.occludee(map.edge_of(place)), Some(InstanceId(2)));
    assert_near(map.depth_discontinuity(place), 3.0, 1e-6);
}

#[test]
fn a_crease_has_two_normals_and_its_true_place_and_length() {
    let turn = DAffine3::from_scale(dvec3(-1.0, 1.0, 1.0)) * DAffine3::from_rotation_z(FRAC_PI_2);
    let view = perspective([5.0, -4.0, 3.0]);
    let map = ViewMap::build(
        &model(&[(block([-1.0; 3], [1.0; 3]).0, turn)]),
        &view,
        &FLAT,
    );
    let point = dvec3(1.0, -1.0, 0.3);
    let place = place_at(&map, view.project(view.to_view(point)).into());
    assert!(map.position(place).distance(point) < 0.01);
    assert_near(map.depth(place), view.to_view(point).z, 0.01);
    assert_near(length_3d(&map, map.edge_of(place)), 2.0, 1e-6);
    let [a, b] = map.normals(place);
    assert!((a + b).distance(dvec3(1.0, -1.0, 0.0)) < 1e-3 && a.dot(b).abs() < 1e-3);
    assert_eq!(map.depth_discontinuity(place), 0.0);
    assert_eq!(map.occludee(map.edge_of(place)), None);
}

#[test]
fn a_circle_has_its_tangent_and_arc_length() {
    let map = ViewMap::build(
        &model(&[in_place(cylinder(2.0, 1.0, 90, 1))]),
        &parallel([0.0, 0.0, 10.0]),
        &FLAT,
    );
    let id = map.edge_ids().next().unwrap();
    assert_eq!(map.edges().len(), 1);
    assert_near(map.edge(id).length, 100.0 * TAU, 0.2);
    for place in places(&map, id, 13.0) {
        assert!(
            (-map.tangent(place).perp()).distance((map.pixel(place) - dvec2(200.0, 150.0)) / 100.0)
                < 0.02
        );
    }
    assert_near(map.arc_length(map.place_at(id, 123.4)), 123.4, 1e-4);
}

#[test]
fn lines_have_the_material_and_colour_of_their_surface() {
    let mut sheet = grid(DVec2::splat(4.0), 2, |_| 0.0);
    let is_right =
        |corners: &[u32; 3]| corners.iter().any(|&k| sheet.positions[k as usize].x > 0.5);
    sheet.face_materials = sheet
        .triangles
        .iter()
        .map(|corners| is_right(corners).into())
        .collect();
    sheet.materials = vec![0, 1];
    let mut scene = raw_scene(&[in_place(sheet)]);
    let paint = |name: &str, color| Material {
        name: name.into(),
        color: Some(color),
    };
    scene.materials = vec![
        paint("red", [1.0, 0.0, 0.0, 1.0]),
        paint("blue", [0.0, 0.0, 1.0, 1.0]),
    ];
    let draw = |scene: &_| ViewMap::build(&model_of(scene), &parallel([0.0, 0.0, 10.0]), &FLAT);

    let map = draw(&scene);
    let [left, right] = [150.0, 250.0].map(|x| place_at(&map, [x, 50.0]));
    assert_ne!(map.edge_of(left), map.edge_of(right));
    assert_eq!(
        [left, right].map(|place| &map.material(place).unwrap().name),
        ["red", "blue"]
    );
    assert_eq!(map.color(right), Some([0.0, 0.0, 1.0, 1.0]));

    let grey = |position: &DVec3| [((position.x + 2.0) * 50.0) as u8; 4];
    scene.meshes[0].colors = scene.meshes[0].positions.iter().map(grey).collect();
    let map = draw(&scene);
    assert_near(
        map.color(place_at(&map, [250.0, 50.0])).unwrap()[0].into(),
        150.0 / 255.0,
        0.002,
    );
}

#[test]
fn density_is_length_over_area_by_scale_and_direction() {
    // Upright lines five pixels apart, over the left half of the page.
    let bar = |k| {
        block(
            [-4.1 + 0.2 * f64::from(k), 0.0, -4.0],
            [-4.0 + 0.2 * f64::from(k), 1.0, 4.0],
        )
    };
    let map = ViewMap::build(
        &model(&(0..21).map(bar).collect::<Vec<_>>()),
        &front(),
        &FLAT,
    );
    let (among, rim, clear) = (
        dvec2(100.0, 150.0),
        dvec2(202.5, 150.0),
        dvec2(300.0, 150.0),
    );
    let all = map.density(12.0, None);
    assert_near(all.at(among), 0.2, 0.002);
    assert_near(all.at(rim), 0.1, 0.002);
    assert_eq!(all.at(clear), 0.0);
    assert!(
        all.gradient(rim)
            .distance(dvec2(-0.2 / (12.0 * TAU.sqrt()), 0.0))
            < 4e-4
    );
    assert!(map.density(60.0, None).at(clear) > 0.005);

    let towards = |direction| map.density(12.0, Some(direction)).at(among);
    assert_near(towards(FRAC_PI_2), 0.2, 0.002);
    assert_near(towards(-FRAC_PI_2 + FRAC_PI_8), 0.2 * 0.5_f64.sqrt(), 0.002);
    assert_eq!(towards(0.0), 0.0);
    for sigma in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(map.density(sigma, Some(sigma)).at(DVec2::NAN).is_finite());
    }
}
