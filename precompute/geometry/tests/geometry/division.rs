//! Which things in one mesh become parts, and what they are called.

use drypoint_cache::{HalfEdge, Model, Node, Tree};
use drypoint_geometry::assemble;
use drypoint_import::{RawInstance, RawScene};
use drypoint_samples::{merge, soup, sphere};

use super::*;

fn alone(mesh: RawMesh) -> Model {
    assemble(&RawScene::of_mesh("a", mesh), &Params::default())
}

/// `mesh` as a named part, beside another.
fn in_assembly(mesh: RawMesh) -> Model {
    let mut scene = RawScene::of_mesh("a", mesh);
    scene.meshes.push(cube());
    scene.instances.push(RawInstance {
        name: "b".into(),
        mesh: 1,
        ..scene.instances[0].clone()
    });
    assemble(&scene, &Params::default())
}

fn grouped(mut mesh: RawMesh, group_of: impl Fn(usize, DVec3) -> u32) -> Model {
    let middle = |corners: &[u32; 3]| corners.iter().map(|&c| mesh.positions[c as usize]).sum();
    let triangles = mesh.triangles.iter().enumerate();
    mesh.element_groups = triangles
        .map(|(face, corners)| group_of(face, middle(corners)))
        .collect();
    mesh.groups = (0..=*mesh.element_groups.iter().max().unwrap()).collect();
    let node = |group: &u32| Node {
        name: format!("g{group}"),
        parent: None,
    };
    let scene = RawScene {
        groups: mesh.groups.iter().map(node).collect(),
        ..RawScene::of_mesh("a", mesh)
    };
    assemble(&scene, &Params::default())
}

/// Each instance's faces, and the paths of its nodes.
fn parts(model: &Model) -> Vec<(usize, String)> {
    let tree = Tree::of(model);
    let describe = |instance: &drypoint_cache::Instance| {
        let geometry = &model.parts[instance.part].geometry;
        contract::check(geometry);
        let paths: Vec<_> = instance.nodes.iter().map(|&node| tree.path(node)).collect();
        (geometry.faces.len(), paths.join(" "))
    };
    model.instances.iter().map(describe).collect()
}

#[track_caller]
fn assert_parts(model: &Model, expected: &[(usize, &str)]) {
    let expected: Vec<_> = expected
        .iter()
        .map(|&(faces, paths)| (faces, paths.to_owned()))
        .collect();
    assert_eq!(parts(model), expected);
}

fn ground(size: f64) -> RawMesh {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    mesh_of(
        &corners.map(|[x, y]| [x * size, y * size, -2.0]),
        &[[0, 1, 2], [0, 2, 3]],
    )
}

#[test]
fn bodies_are_parts_of_a_lone_mesh_and_regions_of_a_named_one() {
    let two = soup(&merge(&[moved(&sphere(1.0, 1), [3.0, 0.0, 0.0]), cube()]));
    assert_parts(&alone(two.clone()), &[(80, "/a/body 1"), (12, "/a/body 2")]);
    let model = in_assembly(two);
    assert_parts(&model, &[(92, "/a/body 1 /a/body 2"), (12, "/b")]);
    let tree = Tree::of(&model);
    assert_eq!([0, 1, 2].map(|node| tree.faces(node)), [92, 80, 12]);
}

#[test]
fn a_cavity_and_a_scans_debris_are_no_parts() {
    let mut cavity = sphere(0.5, 1);
    let ball_within = merge(&[sphere(1.0, 1), cavity.clone()]);
    assert_eq!(alone(ball_within).instances.len(), 2);
    cavity
        .triangles
        .iter_mut()
        .for_each(|triangle| triangle.reverse());
    assert_parts(&alone(merge(&[sphere(1.0, 1), cavity])), &[(160, "/a")]);
    let speck = mesh_of(
        &[[1.1, 0.0, 0.0], [1.1, 0.05, 0.0], [1.1, 0.0, 0.05]],
        &[[0, 1, 2]],
    );
    assert_parts(&alone(merge(&[sphere(1.0, 4), speck])), &[(5121, "/a")]);
}

#[test]
fn very_many_bodies_share_parts_by_size() {
    let pebbles = (0..1500).map(|k| {
        moved(
            &cube(),
            [2.0 * f64::from(k % 40), 2.0 * f64::from(k / 40), 0.0],
        )
    });
    let all: Vec<_> = pebbles.chain([ground(100.0)]).collect();
    assert_parts(
        &alone(merge(&all)),
        &[(18_000, "/a/1500 small bodies"), (2, "/a/body 1501")],
    );
}

#[test]
fn a_surface_that_spans_groups_is_one_and_solids_that_touch_are_two() {
    let ball = grouped(soup(&sphere(1.0, 2)), |_, middle| (middle.z > 0.1).into());
    assert_parts(&ball, &[(320, "/g0 /g1")]);
    let geometry = &ball.parts[0].geometry;
    assert!(
        geometry.lines.points.is_empty()
            && !geometry.twins.as_flattened().contains(&HalfEdge::NONE)
    );
    let touching = merge(&[cube(), moved(&cube(), [1.0, 0.0, 0.0])]);
    assert_parts(
        &grouped(touching, |face, _| face as u32 / 12),
        &[(12, "/g0"), (12, "/g1")],
    );
}

#[test]
fn a_body_is_built_alike_on_any_ground() {
    let ball = sphere(1.0, 3);
    let expected = alone(ball.clone()).parts[0].geometry.vertices.to_vec();
    for size in [30.0, 1e4, 1e7, 1e12] {
        let scene = merge(&[ball.clone(), ground(size)]);
        for model in [alone(scene.clone()), in_assembly(scene)] {
            let found = &model.parts[0].geometry.vertices;
            assert_eq!(found.len(), expected.len(), "{size}");
            let sum = |vertices: &[drypoint_cache::Vertex]| {
                vertices.iter().map(|v| v.position.length()).sum::<f32>()
            };
            assert_near(sum(found).into(), sum(&expected).into(), 1e-4);
            assert_eq!(model.parts[1].geometry.faces.len(), 2);
            assert_near(model.size(), 12f64.sqrt(), 1e-3);
        }
    }
}

#[test]
fn a_speck_far_from_a_finer_body_keeps_its_shape() {
    let far = moved(&cuboid(DVec3::splat(0.01)), [1e6, 0.0, 0.0]);
    let model = alone(merge(&[sphere(1e5, 3), far]));
    assert_parts(&model, &[(1280, "/a/body 1"), (12, "/a/body 2")]);
}

#[test]
fn one_far_vertex_costs_only_its_own_faces() {
    let mut ball = sphere(1.0, 2);
    ball.positions[0] *= 1e9;
    let model = alone(ball);
    assert_parts(&model, &[(315, "/a")]);
    assert!(model.warnings()[0].contains("far from all the rest"));
}
