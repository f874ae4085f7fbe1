//! Meshes as they come give the lines of their clean selves.

use std::f64::consts::{PI, TAU};

use drypoint_cache::LineKind::{Border, Crease, Material, Wire};
use drypoint_samples::{grid, merge, soup, sphere, subdivide, torus};
use glam::DVec2;

use super::contract::triangle;
use super::*;

fn volume(built: &Built) -> f64 {
    let corners = |face| {
        triangle(&built.geometry, face)
            .map(|corner| built.to_mesh.transform_vector3(corner.as_dvec3()))
    };
    (0..built.geometry.faces.len())
        .map(corners)
        .map(|[a, b, c]| a.dot(b.cross(c)) / 6.0)
        .sum()
}

fn reversed(mesh: &RawMesh) -> RawMesh {
    RawMesh {
        triangles: mesh.triangles.iter().map(|&[a, b, c]| [c, b, a]).collect(),
        ..mesh.clone()
    }
}

fn sheet(cells: u32) -> RawMesh {
    grid(DVec2::ONE, cells, |_| 0.0)
}

#[test]
fn a_cube_has_twelve_edges_at_any_size_and_place() {
    for (size, at) in [(1.0, 0.0), (1e-9, 0.0), (1.0, 5_173_301.7), (1e30, 1e31)] {
        let cube = built(&moved(&soup(&cuboid(DVec3::splat(size))), [at; 3]));
        assert_eq!(
            (
                cube.geometry.vertices.len(),
                cube.geometry.lines.polylines.len()
            ),
            (24, 12)
        );
        assert_near(length(&cube, Crease), 12.0 * size, 1e-6);
        assert!(
            cube.geometry
                .lines
                .points
                .iter()
                .all(|point| point.importance == 1.0)
        );
        assert_eq!(found(&cube, "coincident vertices welded"), 28);
        assert!(is_closed(&cube.geometry));
    }
}

#[test]
fn any_winding_is_turned_outward() {
    for share in [-1.0, -0.4, 0.0, 0.8, 1.0] {
        let (mut mesh, mut random, mut turned) = (torus(2.0, 0.5, 96, 48), noise(7), 0);
        for triangle in mesh.triangles.iter_mut().filter(|_| random() < share) {
            triangle.swap(0, 1);
            turned += 1;
        }
        let torus = built(&mesh);
        assert_near(volume(&torus), 2.0 * PI * PI * 2.0 * 0.25, 0.01);
        assert_eq!(found(&torus, "faces turned over"), turned);
        assert!(is_closed(&torus.geometry) && torus.geometry.lines.points.is_empty());
    }
}

#[test]
fn an_open_sheet_keeps_the_side_that_the_file_gives() {
    let dish = built(&grid(DVec2::ONE, 16, |at| 0.3 * at.length_squared()));
    assert!(
        dish.geometry
            .vertices
            .iter()
            .all(|vertex| vertex.normal.get().z > 0.0)
    );
    assert_eq!(
        (
            dish.geometry.lines.polylines.len(),
            found(&dish, "border edges")
        ),
        (4, 64)
    );
    assert!(!is_closed(&dish.geometry));
}

#[test]
fn a_moebius_strip_has_only_its_border() {
    let point = |index: u32| {
        let (turn, side) = (
            f64::from(index / 2) * TAU / 90.0,
            f64::from(index % 2) * 0.4 - 0.2,
        );
        let radius = 1.0 + side * (turn / 2.0).cos();
        [
            radius * turn.cos(),
            radius * turn.sin(),
            side * (turn / 2.0).sin(),
        ]
    };
    let quads = (0..180)
        .step_by(2)
        .flat_map(|a| [[a, a + 2, a + 3], [a, a + 3, a + 1]]);
    let strip = built(&mesh_of(
        &(0..182).map(point).collect::<Vec<_>>(),
        &quads.collect::<Vec<_>>(),
    ));
    assert_eq!(found(&strip, "edges where no winding agrees"), 1);
    assert_eq!(
        (
            strip.geometry.lines.polylines.len(),
            found(&strip, "border edges")
        ),
        (1, 180)
    );
}

#[test]
fn bad_faces_and_unused_vertices_are_dropped_and_counted() {
    let mut mesh = cube();
    let first = mesh.positions.len() as u32;
    mesh.positions
        .extend([DVec3::NAN, DVec3::INFINITY, DVec3::splat(1e20)]);
    let [a, b, c] = mesh.triangles[0];
    mesh.triangles.extend([
        [a, b, first],
        [a, first + 1, c],
        [a, a, b],
        [b, c, a],
        [c, b, a],
        [a, b, c],
    ]);
    let cube = built(&mesh);
    assert_eq!(
        found(&cube, "faces on NaN or infinite positions dropped"),
        2
    );
    assert_eq!(found(&cube, "degenerate faces dropped"), 1);
    assert_eq!(found(&cube, "duplicate faces dropped"), 3);
    assert_eq!(found(&cube, "unused vertices dropped"), 3);
    assert_eq!(
        (
            cube.geometry.faces.len(),
            cube.geometry.lines.polylines.len()
        ),
        (12, 12)
    );
    assert!(is_closed(&cube.geometry));
}

#[test]
fn seams_that_miss_by_rounding_are_closed() {
    let (mut mesh, mut random) = (soup(&sphere(1.0, 4)), noise(3));
    mesh.positions
        .iter_mut()
        .for_each(|position| *position += DVec3::new(random(), random(), random()) * 5e-5);
    let sphere = built(&mesh);
    assert!(is_closed(&sphere.geometry) && sphere.geometry.lines.points.is_empty());
    assert_eq!(
        sphere.geometry.vertices.len(),
        sphere.geometry.faces.len() / 2 + 2
    );
}

#[test]
fn real_gaps_stay_open_even_on_a_vast_ground() {
    let ground = moved(&grid(DVec2::splat(200.0), 1, |_| 0.0), [0.0, 0.0, -1.0]);
    let panels = built(&merge(&[
        sheet(1),
        moved(&sheet(1), [1.03, 0.0, 0.0]),
        ground,
    ]));
    assert_near(length(&panels, Border), 808.0, 1e-5);
    let stack = built(&merge(&[sheet(1), moved(&sheet(1), [0.0, 0.0, 0.001])]));
    assert_near(length(&stack, Border), 8.0, 1e-5);
}

#[test]
fn t_junctions_draw_no_line() {
    let tiles = [
        (1, 0.0, 0.0),
        (3, 1.0, 0.0),
        (7, 0.0, 1.0),
        (2, 1.0, 1.0),
        (5, -1.0, 0.0),
        (4, 0.0, -1.0),
    ];
    let floor = merge(&tiles.map(|(cells, x, y)| moved(&sheet(cells), [x, y, 0.0])));
    let mut floor = transformed(
        &floor,
        DAffine3::from_axis_angle(DVec3::ONE.normalize(), 0.7),
    );
    floor
        .positions
        .iter_mut()
        .for_each(|position| *position = (*position * 1e5).round() / 1e5);
    let floor = built(&floor);
    assert_near(length(&floor, Border), 12.0, 1e-4);
    assert_eq!(length(&floor, Crease), 0.0);
    assert!(found(&floor, "T-junctions mended") > 0);
}

#[test]
fn a_sliver_that_plugs_a_t_junction_draws_no_line() {
    for (lift, angle) in [(0.0, None), (5e-7, None), (5e-7, Some(45.0))] {
        let positions = [
            [0.0, 0.0, 0.0],
            [1.0, 0.0, 0.0],
            [1.0, 1.0, 0.0],
            [0.0, 1.0, 0.0],
            [0.5, 0.5, lift],
        ];
        let square = built_with(
            &mesh_of(&positions, &[[0, 1, 2], [0, 2, 4], [0, 4, 3], [4, 2, 3]]),
            angle,
        );
        assert_near(length(&square, Border), 4.0, 1e-6);
        assert_eq!(length(&square, Crease), 0.0);
    }
}

#[test]
fn a_wall_stored_twice_draws_as_one() {
    let other_diagonals = transformed(&sheet(4), DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0)));
    for back in [reversed(&sheet(4)), reversed(&other_diagonals)] {
        let wall = built(&merge(&[sheet(4), back]));
        assert_near(length(&wall, Border) + length(&wall, Crease), 4.0, 1e-6);
    }
}

#[test]
fn touching_solids_keep_their_edges() {
    for (shift, edges) in [
        ([1.0, 0.0, 0.0], 20.0),
        ([1.0, 1.0, 0.0], 23.0),
        ([1.0, 1.0, 1.0], 24.0),
    ] {
        for turn in [0.0, PI / 2.0] {
            let other = moved(
                &transformed(&cube(), DAffine3::from_rotation_x(turn)),
                shift,
            );
            let pair = built(&subdivide(&merge(&[cube(), other]), 1));
            assert_near(length(&pair, Crease), edges, 1e-6);
            assert_eq!(length(&pair, Border), 0.0);
        }
    }
}

#[test]
fn a_pinhole_has_no_importance_and_a_wide_hole_has_all() {
    let mut mesh = sphere(1.0, 7);
    let positions = mesh.positions.clone();
    mesh.triangles
        .retain(|triangle| positions[triangle[0] as usize].z < 0.9);
    let pinhole = mesh
        .triangles
        .iter()
        .position(|triangle| positions[triangle[0] as usize].z < 0.0);
    mesh.triangles
        .remove(pinhole.expect("a face in the lower half"));
    for point in built(&mesh).geometry.lines.points.iter() {
        assert!(if point.position.z > 0.1 {
            point.importance == 1.0
        } else {
            point.importance < 0.1
        });
    }
}

#[test]
fn a_wire_on_a_crease_does_not_double_it() {
    let mut mesh = cube();
    let corner = |at: [f64; 3]| {
        mesh.positions
            .iter()
            .position(|&position| position == at.into())
            .expect("a corner") as u32
    };
    let (a, b, free) = (
        corner([0.5; 3]),
        corner([0.5, 0.5, -0.5]),
        mesh.positions.len() as u32,
    );
    mesh.positions
        .extend([DVec3::new(0.5, 0.5, 2.5), DVec3::splat(0.5)]);
    mesh.wires = vec![[a, b], [b, free + 1], [a, free], [free, free]];
    let cube = built(&mesh);
    assert_eq!(cube.geometry.lines.polylines.len(), 13);
    assert_near(length(&cube, Wire), 3.0, 1e-6);
}

#[test]
fn materials_meet_along_a_line() {
    let mut mesh = sheet(4);
    let is_right = |triangle: &[u32; 3]| {
        triangle
            .iter()
            .any(|&corner| mesh.positions[corner as usize].x > 0.1)
    };
    mesh.face_materials = mesh
        .triangles
        .iter()
        .map(|triangle| u16::from(is_right(triangle)))
        .collect();
    assert_near(length(&built(&mesh), Material), 1.0, 1e-6);
}

#[test]
fn the_ragged_seams_of_a_texture_atlas_are_no_lines() {
    let painted = |ball: &RawMesh, is_textured: bool, side: fn(DVec3) -> f64| {
        let material = |triangle: &[u32; 3]| {
            let centre = triangle.map(|at| ball.positions[at as usize]).iter().sum();
            u16::from(side(centre) > 0.0)
        };
        let mesh = RawMesh {
            face_materials: ball.triangles.iter().map(material).collect(),
            is_textured: vec![is_textured; 2],
            ..ball.clone()
        };
        length(&built(&mesh), Material)
    };
    let (ball, wavy) = (sphere(1.0, 5), |at: DVec3| {
        at.x + 0.4 * at.y + (2.0 * at.z).sin()
    });
    assert!(painted(&ball, false, wavy) > 6.0);
    assert_eq!(painted(&ball, true, wavy), 0.0);
    let ring = torus(2.0, 0.5, 80, 40);
    assert_near(
        painted(&ring, true, |at| at.z),
        8.0 * std::f64::consts::PI,
        0.01,
    );
}

#[test]
fn the_order_of_a_file_changes_nothing_that_is_found() {
    let mut mesh = merge(&[
        torus(2.0, 0.5, 120, 60),
        subdivide(&cube(), 4),
        moved(&sheet(40), [0.0, 0.0, 2.0]),
    ]);
    mesh.triangles.extend_from_within(..300);
    mesh.triangles
        .iter_mut()
        .step_by(11)
        .for_each(|triangle| triangle.swap(0, 1));
    let ordered = built(&mesh);
    let shuffled = built(&drypoint_samples::shuffled(&mesh));
    assert_eq!(found(&shuffled, "duplicate faces dropped"), 300);
    assert_eq!(
        ordered.geometry.vertices.len(),
        shuffled.geometry.vertices.len()
    );
    assert_near(length(&shuffled, Crease), 12.0, 1e-5);
    assert_near(length(&shuffled, Border), 4.0, 1e-5);
}

#[test]
fn any_heap_of_faces_keeps_the_contract() {
    for seed in 0..400 {
        let mut random = noise(seed);
        let mut below = |count: f64| ((random() + 1.0) / 2.0 * count).floor();
        let blur = [0.0, 1e-7, 1e-4][seed as usize % 3];
        let positions: Vec<_> = (0..16)
            .map(|_| [(); 3].map(|()| below(3.0) + blur * below(3.0)))
            .collect();
        let triangles: Vec<_> = (0..seed % 60)
            .map(|_| [(); 3].map(|()| below(16.0) as u32))
            .collect();
        let heap = built_with(
            &mesh_of(&positions, &triangles),
            (seed % 2 == 0).then_some(30.0),
        );
        contract::check_lines(&self_intersections(&heap.geometry));
    }
}

#[test]
fn two_tessellations_of_one_curve_leave_no_crack() {
    let [coarse, fine] = [48, 80].map(|around| drypoint_samples::tube(1.0, 1.0, around, 1));
    let pipe = built(&merge(&[coarse, moved(&fine, [0.0, 0.0, 1.0])]));
    assert_near(length(&pipe, Border), 2.0 * TAU, 0.001);
    assert_eq!(length(&pipe, Crease), 0.0);
}

#[test]
fn a_quad_covered_again_along_its_other_diagonal_shows_none() {
    let mut mesh = cube();
    let extra: Vec<_> = mesh
        .triangles
        .chunks(2)
        .map(|halves| [halves[1][2], halves[0][0], halves[0][1]])
        .collect();
    mesh.triangles.extend(extra);
    for crease_angle in [None, Some(30.0)] {
        let cube = built_with(&mesh, crease_angle).geometry;
        assert_eq!((cube.faces.len(), cube.lines.polylines.len()), (12, 12));
        assert!(is_closed(&cube));
    }
}

/// A square less a regular polygon, cut as a BSP tree cuts it: each side's line in turn splits what
/// is left, so the corners of each piece lie along the edges of earlier ones.
#[test]
fn the_slivers_of_csg_leave_no_lines_on_a_flat_face() {
    for sides in [16, 32, 64, 128] {
        let mut rest = [
            [-5.0, -5.0, 0.0],
            [5.0, -5.0, 0.0],
            [5.0, 5.0, 0.0],
            [-5.0, 5.0, 0.0],
        ]
        .map(DVec3::from)
        .to_vec();
        let mut face = RawMesh::default();
        for side in 0..sides {
            let (sin, cos) =
                (std::f64::consts::TAU * (f64::from(side) + 0.5) / f64::from(sides)).sin_cos();
            let height = |at: DVec3| at.x * cos + at.y * sin - 4.0;
            let mut halves = [Vec::new(), Vec::new()];
            for (&from, &to) in rest.iter().zip(rest.iter().cycle().skip(1)) {
                let [a, b] = [from, to].map(height);
                halves[usize::from(a > 0.0)].push(from);
                if (a > 0.0) != (b > 0.0) {
                    halves
                        .iter_mut()
                        .for_each(|half| half.push(from.lerp(to, a / (a - b))));
                }
            }
            let [inside, outside] = halves;
            let first = face.positions.len() as u32;
            face.triangles
                .extend((2..outside.len() as u32).map(|k| [first, first + k - 1, first + k]));
            face.positions
                .extend(outside.iter().map(|at| at.as_vec3().as_dvec3()));
            rest = inside;
        }
        let built = built(&face);
        let hole = 8.0 * f64::from(sides) * (std::f64::consts::PI / f64::from(sides)).tan();
        assert_near(length(&built, LineKind::Border), 40.0 + hole, 1e-3);
        assert_eq!(length(&built, LineKind::Crease), 0.0);
    }
}
