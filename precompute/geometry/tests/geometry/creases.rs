//! Which edges are creases.

use std::f64::consts::{PI, TAU};

use drypoint_cache::LineKind::{Border, Crease};
use drypoint_samples::{
    cylinder, displace, grid, lathe, merge, roughen, soup, sphere, subdivide, torus, vertex_normals,
};
use glam::{DVec2, dvec2};

use super::contract::face_normal;
use super::*;

fn scan() -> RawMesh {
    roughen(&sphere(1.0, 5), 0.012, 1)
}

/// A sheet that is folded along one line.
fn roof(degrees: f64) -> RawMesh {
    grid(DVec2::ONE, 4, |at| {
        -at.x.abs() * (degrees / 2.0).to_radians().tan()
    })
}

fn with_smooth_normals(mesh: &RawMesh) -> RawMesh {
    RawMesh {
        normals: vertex_normals(mesh)
            .iter()
            .map(|normal| normal.as_vec3())
            .collect(),
        ..mesh.clone()
    }
}

fn with_flat_normals(mesh: &RawMesh) -> RawMesh {
    with_smooth_normals(&soup(mesh))
}

fn rims(sides: u32) -> f64 {
    4.0 * f64::from(sides) * (PI / f64::from(sides)).sin()
}

#[test]
fn a_given_angle_picks_exactly_the_edges_over_it() {
    for degrees in [10.0, 30.0, 60.0] {
        let geometry = built_with(&with_smooth_normals(&scan()), Some(degrees)).geometry;
        let mut creases = 0;
        for (index, (face, twins)) in geometry.faces.iter().zip(geometry.twins.iter()).enumerate() {
            for (edge, twin) in twins.iter().enumerate() {
                let bend = face_normal(&geometry, index)
                    .angle_between(face_normal(&geometry, twin.face().index()))
                    .to_degrees();
                assert!(face.is_sharp(edge) == (bend > degrees) || (bend - degrees).abs() < 0.1);
                creases += usize::from(face.is_sharp(edge));
            }
        }
        assert!(creases > 0);
        assert_eq!(
            creases / 2,
            geometry.lines.points.len() - geometry.lines.polylines.len()
        );
    }
    assert_eq!(
        length(
            &built_with(&with_flat_normals(&roof(20.0)), Some(25.0)),
            Crease
        ),
        0.0
    );
}

#[test]
fn scanner_noise_makes_no_creases_however_it_is_stored() {
    for mesh in [
        scan(),
        subdivide(&scan(), 1),
        roughen(&subdivide(&scan(), 2), 0.0001, 3),
        with_flat_normals(&scan()),
        with_smooth_normals(&scan()),
        roughen(&sphere(1.0, 4), 0.08, 2),
    ] {
        let scan = built(&mesh);
        assert!(found(&scan, "steep edges taken as noise or as steps of a curve") > 1000);
        assert!(scan.geometry.lines.points.is_empty());
    }
}

#[test]
fn a_flat_cut_through_a_scan_keeps_its_rim() {
    let point = |step: i32| DVec2::from_angle(f64::from(step) * PI / 80.0);
    let profile: Vec<_> = [DVec2::ZERO]
        .into_iter()
        .chain((0..40).map(point))
        .chain([DVec2::Y])
        .collect();
    let (mut dome, mut random) = (lathe(&profile, 120), noise(1));
    dome.positions
        .iter_mut()
        .for_each(|position| *position *= 1.0 + 0.008 * random());
    let dome = built(&dome);
    assert!(found(&dome, "steep edges taken as noise or as steps of a curve") > 1000);
    assert_near(length(&dome, Crease), TAU, 0.02);
}

#[test]
fn the_rim_of_a_dimple_in_rough_ground_is_a_crease() {
    const SIDES: u32 = 14;
    let ground = (1..=12).map(|ring| dvec2(1.0 + 0.4 * f64::from(ring), 0.0));
    let pit = [dvec2(0.0, -0.9), dvec2(0.6, -0.6), dvec2(1.0, 0.0)];
    let mut mesh = lathe(&pit.into_iter().chain(ground).collect::<Vec<_>>(), SIDES);
    let mut random = noise(3);
    for position in &mut mesh.positions {
        position.z += 0.12 * (position.truncate().length() - 1.0).clamp(0.0, 1.5) * random();
    }
    assert_near(length(&built(&mesh), Crease), rims(SIDES) / 2.0, 0.01);
}

#[test]
fn a_slightly_rough_box_keeps_its_edges() {
    assert_near(
        length(&built(&roughen(&subdivide(&cube(), 4), 0.002, 1)), Crease),
        12.0,
        0.01,
    );
}

#[test]
fn a_crease_is_followed_as_it_fades() {
    let fading = built(&grid(DVec2::ONE, 40, |at| -at.x.abs() * (0.5 - at.y) * 0.6));
    assert!((0.9..=1.0).contains(&length(&fading, Crease)));
    let lines = &fading.geometry.lines;
    let crease = lines
        .polylines
        .iter()
        .find(|polyline| polyline.kind() == Crease)
        .expect("a crease");
    let points = &lines.points[crease.points()];
    let [a, b] = [points[0], points[points.len() - 1]];
    let (sharp, faint) = if a.position.y < b.position.y {
        (a, b)
    } else {
        (b, a)
    };
    assert!(sharp.importance > 1.5 * faint.importance);
}

#[test]
fn coarse_curves_stay_smooth() {
    for sides in [9, 10, 12, 16] {
        assert_near(
            length(&built(&cylinder(1.0, 2.0, sides, 1)), Crease),
            rims(sides),
            1e-5,
        );
    }
    assert_near(
        length(&built(&cylinder(1.0, 20.0, 8, 1)), Crease),
        rims(8),
        1e-5,
    );
    for (around, across) in [(24, 6), (24, 8), (12, 10), (10, 8), (16, 12)] {
        assert_eq!(
            length(&built(&torus(2.0, 0.6, around, across)), Crease),
            0.0,
            "{around} by {across}"
        );
    }
}

#[test]
fn prisms_chamfers_and_polyhedra_keep_their_edges() {
    for sides in [3, 5, 6, 8] {
        assert_near(
            length(&built(&cylinder(1.0, 2.0, sides, 1)), Crease),
            rims(sides) + 2.0 * f64::from(sides),
            1e-5,
        );
    }
    let washer = [
        (0.0, 0.0),
        (0.9, 0.0),
        (1.0, 0.1),
        (1.0, 0.3),
        (0.9, 0.4),
        (0.0, 0.4),
    ]
    .map(|(radius, z)| dvec2(radius, z));
    for mesh in [lathe(&washer, 48), with_smooth_normals(&lathe(&washer, 48))] {
        assert_near(length(&built(&mesh), Crease), rims(48) * 1.9, 1e-5);
    }
    assert_eq!(built(&sphere(1.0, 0)).geometry.lines.polylines.len(), 30);
    assert_near(length(&built(&roof(35.0)), Crease), 1.0, 1e-6);
    assert_near(
        length(&built(&with_smooth_normals(&cube())), Crease),
        12.0,
        1e-6,
    );
}

#[test]
fn hard_normals_and_smoothing_groups_make_creases() {
    assert_eq!(
        length(&built(&with_smooth_normals(&roof(15.0))), Crease),
        0.0
    );
    assert_near(
        length(&built(&with_flat_normals(&roof(15.0))), Crease),
        1.0,
        1e-6,
    );

    let ball = sphere(1.0, 4);
    let ball = displace(&ball, |at| -0.15 * at.z.abs());
    let is_upper = |triangle: &[u32; 3]| {
        triangle
            .iter()
            .map(|&corner| ball.positions[corner as usize].z)
            .sum::<f64>()
            > 0.0
    };
    let groups = ball
        .triangles
        .iter()
        .map(|triangle| 1 + u32::from(is_upper(triangle)))
        .collect();
    assert_eq!(length(&built(&ball), Crease), 0.0);
    assert!(
        length(
            &built(&RawMesh {
                smoothing_groups: groups,
                ..ball.clone()
            }),
            Crease
        ) > 0.9 * TAU
    );
}

#[test]
fn a_flat_shaded_curve_is_no_wireframe() {
    assert_eq!(
        length(&built(&with_flat_normals(&torus(2.0, 0.7, 24, 16))), Crease),
        0.0
    );
    assert_eq!(
        length(&built(&with_flat_normals(&sphere(1.0, 2))), Crease),
        0.0
    );
    assert_near(
        length(
            &built(&with_flat_normals(&cylinder(1.0, 2.0, 16, 1))),
            Crease,
        ),
        rims(16),
        1e-5,
    );
}

#[test]
fn a_prism_that_its_author_smoothed_is_a_cylinder() {
    let prism = cylinder(1.0, 2.0, 6, 1);
    let is_cap = |triangle: &[u32; 3]| {
        triangle.iter().all(|&corner| {
            prism.positions[corner as usize].z == prism.positions[triangle[0] as usize].z
        })
    };
    let smoothing_groups = prism
        .triangles
        .iter()
        .map(|triangle| 1 + u32::from(is_cap(triangle)))
        .collect();
    assert_near(
        length(
            &built(&RawMesh {
                smoothing_groups,
                ..prism.clone()
            }),
            Crease,
        ),
        rims(6),
        1e-5,
    );
}

#[test]
fn the_flaps_of_a_decimated_scan_are_dropped() {
    let mut mesh = scan();
    for face in (0..mesh.triangles.len()).step_by(500) {
        let ([a, b, _], tip) = (mesh.triangles[face], mesh.positions.len() as u32);
        mesh.positions.push(mesh.positions[a as usize] * 1.01);
        mesh.triangles.extend([[a, b, tip], [b, a, tip]]);
    }
    let scan = built(&mesh);
    assert!(scan.geometry.lines.points.is_empty() && is_closed(&scan.geometry));
    assert_eq!(found(&scan, "faces of flaps on a scan dropped"), 41);
    assert!(length(&built_with(&mesh, Some(180.0)), Border) > 0.0);
}

#[test]
fn a_small_object_in_a_large_part_keeps_its_importance() {
    let lines = built(&merge(&[
        cuboid(DVec3::splat(1000.0)),
        moved(&cube(), [600.0, 0.0, 0.0]),
    ]))
    .geometry
    .lines;
    assert!(
        lines.polylines.len() == 24 && lines.points.iter().all(|point| point.importance == 1.0)
    );
}

#[test]
fn a_twisted_polygon_shows_no_diagonal() {
    let halves = mesh_of(
        &[[0.0; 3], [1.0, 0.0, 0.5], [1.0, 1.0, 0.0], [0.0, 1.0, 0.5]],
        &[[0, 1, 2], [0, 2, 3]],
    );
    assert!(length(&built(&halves), Crease) > 1.0);
    assert_eq!(
        length(
            &built(&RawMesh {
                continues_polygon: vec![false, true],
                ..halves
            }),
            Crease
        ),
        0.0
    );
}

#[test]
fn a_twisted_bar_has_its_four_edges_and_no_pleats() {
    for twist in [-TAU, TAU, 1.5 * TAU] {
        let mut bar = drypoint_samples::tube(1.4, 12.0, 4, 60);
        let axis = DVec3::Z;
        for position in &mut bar.positions {
            *position = position.rotate_axis(axis, twist * position.dot(axis) / 12.0);
        }
        let helices = 4.0 * (1.4 * twist).hypot(12.0);
        assert_near(length(&built(&bar), Crease), helices, 0.01);
    }
}
