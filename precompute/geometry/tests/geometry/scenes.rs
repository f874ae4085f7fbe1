//! Parts, instances and reports.

use drypoint_cache::{LineKind, Model};
use drypoint_geometry::{assemble, fingerprint};
use drypoint_import::{RawInstance, RawScene};
use drypoint_samples::{merge, roughen, soup, sphere, torus};

use super::*;

fn scene_of(mesh: RawMesh, transforms: &[DAffine3]) -> Model {
    let instance = |&transform| RawInstance {
        name: "part".to_owned(),
        parent: None,
        mesh: 0,
        transform,
    };
    let scene = RawScene {
        meshes: vec![mesh],
        instances: transforms.iter().map(instance).collect(),
        ..RawScene::default()
    };
    assemble(&scene, &Params::default())
}

#[test]
fn instances_share_a_part_unless_they_are_stretched_differently() {
    let (turn, scale) = (DAffine3::from_rotation_y(0.5), |x, y, z| {
        DAffine3::from_scale(DVec3::new(x, y, z))
    });
    let transforms = [
        turn,
        scale(-3.0, 3.0, 3.0),
        scale(1.0, 2.0, 3.0),
        turn * scale(-2.0, 4.0, 6.0),
        scale(1.0, 1.0, 0.0),
    ];
    let model = scene_of(cube(), &transforms);
    assert_eq!(
        model
            .instances
            .iter()
            .map(|instance| instance.part)
            .collect::<Vec<_>>(),
        [0, 0, 1, 1, 2]
    );
    assert_eq!(model.report.triangles, 60);
    for (instance, transform) in model.instances.iter().zip(transforms) {
        let matrix = instance.transform.matrix3;
        let square = matrix.transpose() * matrix;
        assert!(
            (square / square.x_axis.x).abs_diff_eq(glam::DMat3::IDENTITY, 1e-9),
            "it keeps angles"
        );
        for vertex in model.parts[instance.part].geometry.vertices.iter() {
            let placed = instance
                .transform
                .transform_point3(vertex.position.as_dvec3());
            assert!(
                cube()
                    .positions
                    .iter()
                    .any(|&corner| transform.transform_point3(corner).distance(placed) < 1e-5)
            );
        }
    }
}

#[test]
fn bounds_are_tight_round_a_turned_instance() {
    let model = scene_of(
        sphere(1.0, 4),
        &[DAffine3::from_translation(DVec3::X) * DAffine3::from_rotation_z(0.8)],
    );
    for [low, high] in [model.bounds, model.report.bounds] {
        assert!(low.abs_diff_eq(DVec3::X - 1.0, 0.01) && high.abs_diff_eq(DVec3::X + 1.0, 0.01));
    }
}

#[test]
fn a_part_with_nothing_to_draw_is_left_out_with_a_warning_for_nan() {
    let model = scene_of(
        mesh_of(&[[f64::NAN; 3]; 3], &[[0, 1, 2]]),
        &[DAffine3::IDENTITY],
    );
    assert!(model.parts.is_empty() && model.instances.is_empty());
    assert!(model.report.warnings[0].contains("NaN"));
}

#[test]
fn a_part_of_wires_alone_is_kept() {
    let wire = RawMesh {
        wires: vec![[0, 1]],
        ..mesh_of(&[[0.0; 3], [3.0, 4.0, 0.0]], &[])
    };
    let model = scene_of(wire, &[DAffine3::IDENTITY]);
    assert_near(
        length_of(
            &model.parts[0].geometry.lines,
            LineKind::Wire,
            model.instances[0].transform,
        ),
        5.0,
        1e-6,
    );
    assert_eq!(
        model.report.bounds,
        [DVec3::ZERO, DVec3::new(3.0, 4.0, 0.0)]
    );
}

#[test]
fn the_fingerprint_follows_content_and_parameters() {
    let key = |mesh: &RawMesh, crease_angle| fingerprint(mesh, &Params { crease_angle });
    assert_eq!(key(&cube(), None), key(&cube(), None));
    assert_ne!(key(&cube(), None), key(&cube(), Some(30.0)));
    assert_ne!(key(&cube(), None), key(&moved(&cube(), [1e-9; 3]), None));
}

#[test]
fn the_bytes_are_the_same_on_any_number_of_threads() {
    let mesh = soup(&merge(&[
        roughen(&torus(1.0, 0.4, 200, 80), 0.01, 1),
        cuboid(DVec3::new(3.0, 0.5, 0.5)),
    ]));
    let bytes = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .expect("a pool");
        let geometry = pool.install(|| build(&mesh, &Params::default())).geometry;
        let crossings = pool.install(|| self_intersections(&geometry));
        let arrays: [&[u8]; 6] = [
            bytemuck::cast_slice(&geometry.vertices),
            bytemuck::cast_slice(&geometry.faces),
            bytemuck::cast_slice(&geometry.twins),
            bytemuck::cast_slice(&geometry.clusters),
            bytemuck::cast_slice(&geometry.lines.points),
            bytemuck::cast_slice(&crossings.points),
        ];
        arrays.concat()
    };
    assert!(bytes(1) == bytes(5));
}

#[test]
fn a_surface_cut_into_16_bit_meshes_is_one_part_again() {
    let whole = soup(&sphere(1.0, 6));
    let chunk = |positions: &[DVec3]| RawMesh {
        positions: positions.to_vec(),
        triangles: whole.triangles[..positions.len() / 3].to_vec(),
        ..RawMesh::default()
    };
    let meshes: Vec<_> = whole
        .positions
        .chunks(65_532)
        .map(chunk)
        .chain([cube()])
        .collect();
    let instance = |mesh| RawInstance {
        name: format!("mesh {mesh}"),
        parent: None,
        mesh,
        transform: DAffine3::IDENTITY,
    };
    let scene = RawScene {
        instances: (0..meshes.len()).map(instance).collect(),
        meshes,
        ..RawScene::default()
    };
    let model = assemble(&scene, &Params::default());
    assert_eq!(
        model
            .instances
            .iter()
            .map(|instance| &instance.name)
            .collect::<Vec<_>>(),
        ["mesh 0", "mesh 4"]
    );
    assert!(model.parts[0].geometry.lines.points.is_empty() && is_closed(&model.parts[0].geometry));
    assert_eq!(model.report.triangles, 81_920 + 12);
}

#[test]
fn a_scatter_whose_scales_were_rounded_shares_one_part() {
    let placed = |index: u32| {
        let size = 1.0 + f64::from(index).sqrt() / 7.0;
        DAffine3::from_rotation_y(size)
            * DAffine3::from_scale(DVec3::new(size, (size * 1e3).round() / 1e3, size))
    };
    let model = scene_of(sphere(1.0, 4), &(0..200).map(placed).collect::<Vec<_>>());
    assert_eq!((model.parts.len(), model.instances.len()), (1, 200));
}

#[test]
fn the_tree_keeps_the_parents_of_what_is_drawn() {
    let node = |name: &str, parent| drypoint_cache::Node {
        name: name.to_owned(),
        parent,
    };
    let instance = |(name, parent): (&str, _)| RawInstance {
        name: name.to_owned(),
        parent,
        mesh: 0,
        transform: DAffine3::IDENTITY,
    };
    let scene = RawScene {
        meshes: vec![cube()],
        groups: vec![node("lamp", None), node("car", None), node("door", Some(1))],
        instances: [("door", Some(2)), ("handle", Some(2)), ("road", None)]
            .map(instance)
            .into(),
        ..RawScene::default()
    };
    let model = assemble(&scene, &Params::default());
    let tree = [
        ("car", None),
        ("door", Some(0)),
        ("handle", Some(1)),
        ("road", None),
    ];
    assert_eq!(model.tree, tree.map(|(name, parent)| node(name, parent)));
    let nodes: Vec<_> = model.instances.iter().map(|i| &i.nodes[..]).collect();
    assert_eq!(nodes, [[1], [2], [3]]);
}
