use drypoint_cache::Model;
use drypoint_geometry::{Params, assemble};
use drypoint_import::{RawInstance, RawMesh, RawScene};
use drypoint_samples::{cuboid, lathe, merge, sample, transformed};
use glam::{DAffine3, DQuat, DVec2, DVec3};

use super::*;

const TO_EYE: DVec3 = DVec3::new(1.0, -1.0, 1.0);

fn turned(profile: &[[f64; 2]], facets: u32) -> RawMesh {
    lathe(
        &Vec::from_iter(profile.iter().map(|&at| DVec2::from(at))),
        facets,
    )
}

fn ring(hole: f64, outside: f64, [low, high]: [f64; 2]) -> RawMesh {
    turned(
        &[
            [hole, low],
            [outside, low],
            [outside, high],
            [hole, high],
            [hole, low],
        ],
        40,
    )
}

fn model_of(parts: Vec<(&str, RawMesh)>, transform: DAffine3) -> Model {
    let mut scene = RawScene::default();
    for (mesh, (name, own)) in parts.into_iter().enumerate() {
        scene.meshes.push(own);
        scene.instances.push(RawInstance {
            name: name.into(),
            mesh,
            transform,
            parent: None,
        });
    }
    assemble(&scene, &Params::default())
}

/// Two discs, held by a bolt of this radius through holes of radius 5, and a nut.
fn joint(shank: f64, transform: DAffine3) -> Model {
    let bolt = [
        [0.0, -30.0],
        [shank, -30.0],
        [shank, 10.0],
        [9.0, 10.0],
        [9.0, 16.0],
        [0.0, 16.0],
    ];
    let parts = vec![
        ("bolt", turned(&bolt, 17)),
        ("lid", ring(5.0, 40.0, [0.0, 10.0])),
        ("base", ring(5.0, 60.0, [-15.0, 0.0])),
        ("nut", ring(5.0, 9.0, [-22.0, -15.0])),
    ];
    model_of(parts, transform)
}

fn taken_apart(model: &Model) -> Disassembly<'_> {
    Disassembly::of(model, DVec3::Z, |_| Guide::Free)
}

/// A part's triangles, each with its box.
fn triangles(model: &Model, part: usize) -> Vec<([DVec3; 3], [DVec3; 2])> {
    let instance = &model.instances[part];
    let geometry = &model.parts[instance.part].geometry;
    let corner = |v: u32| {
        instance
            .transform
            .transform_point3(geometry.vertices[v as usize].position.into())
    };
    let boxed = |[a, b, c]: [DVec3; 3]| ([a, b, c], [a.min(b).min(c), a.max(b).max(c)]);
    geometry
        .faces
        .iter()
        .map(|face| boxed(face.corners.map(corner)))
        .collect()
}

/// Whether an edge of either part passes well through a face of the other, when the first is moved
/// by `offset`. It shares nothing with the code under test.
fn cross(model: &Model, a: usize, offset: DVec3, b: usize) -> bool {
    const DEPTH: f64 = 0.05;
    let overlap = |p: [DVec3; 2], q: [DVec3; 2]| p[0].cmplt(q[1]).all() && q[0].cmplt(p[1]).all();
    let whole = |part: usize| {
        let instance = &model.instances[part];
        placed_bounds(&model.parts[instance.part].geometry, &instance.transform)
    };
    let (box_a, box_b) = (whole(a).map(|end| end + offset), whole(b));
    if !overlap(box_a, box_b) {
        return false;
    }
    let moved = triangles(model, a)
        .into_iter()
        .map(|(t, b)| (t.map(|p| p + offset), b.map(|p| p + offset)));
    let own: Vec<_> = moved.filter(|t| overlap(t.1, box_b)).collect();
    let mut others = triangles(model, b);
    others.retain(|t| overlap(t.1, box_a));
    let pierces = |edges: [DVec3; 3], [p, q, r]: [DVec3; 3]| {
        let normal = (q - p).cross(r - p).normalize();
        (0..3).any(|k| {
            let (from, to) = (edges[k], edges[(k + 1) % 3]);
            let [high, low] = [from, to].map(|end| normal.dot(end - p));
            let at = from.lerp(to, high / (high - low));
            let inside =
                |(u, v): (DVec3, DVec3)| normal.cross(v - u).normalize().dot(at - u) > DEPTH;
            high * low < 0.0
                && high.abs().min(low.abs()) > DEPTH
                && [(p, q), (q, r), (r, p)].into_iter().all(inside)
        })
    };
    own.iter().any(|s| {
        others
            .iter()
            .any(|t| overlap(s.1, t.1) && (pierces(s.0, t.0) || pierces(t.0, s.0)))
    })
}

#[test]
fn the_sample_comes_apart_with_no_collision_on_the_way_or_at_the_end() {
    let model = assemble(&sample("countershaft").unwrap(), &Params::default());
    let (apart, all) = (taken_apart(&model), 0..model.instances.len());
    let named = |name: &str| {
        model
            .instances
            .iter()
            .position(|own| own.name == name)
            .unwrap()
    };
    assert!(cross(
        &model,
        named("bolt 1"),
        DVec3::X * 3.0,
        named("bracket 1")
    ));
    assert_eq!((apart.forced(), apart.base()), (vec![], vec![named("bed")]));
    let mut left: Vec<usize> = all.clone().collect();
    for removal in apart.rounds.iter().flatten() {
        left.retain(|part| !removal.parts.contains(part));
        for (&part, distance) in removal
            .parts
            .iter()
            .flat_map(|p| [1.0, 4.0, 13.0, 40.0, 90.0].map(|d| (p, d)))
        {
            let offset = removal.direction.as_dvec3() * distance;
            let hit = left
                .iter()
                .find(|&&other| cross(&model, part, offset, other));
            assert_eq!(hit, None, "{}", model.instances[part].name);
        }
    }
    let exploded = apart.moves(TO_EYE, 1.0).apply(&model);
    for (a, b) in all.flat_map(|a| (0..a).map(move |b| (a, b))) {
        assert!(!cross(&exploded, a, DVec3::ZERO, b), "{a} and {b}");
    }
}

#[test]
fn a_bolt_backs_out_along_its_axis_however_it_lies_and_fits() {
    let tilt = DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.7);
    let far =
        DAffine3::from_scale_rotation_translation(DVec3::splat(1e-3), tilt, DVec3::splat(500.0));
    let mirror = DAffine3::from_scale(DVec3::new(1.0, 1.0, -1.0));
    for transform in [DAffine3::IDENTITY, far, mirror] {
        for shank in [4.5, 5.0, 5.8] {
            let model = joint(shank, transform);
            let axis = transform.transform_vector3(DVec3::Z).normalize();
            let way = |own: &Removal| {
                (
                    own.parts[0],
                    (own.direction.as_dvec3().dot(axis) * 100.0).round(),
                )
            };
            let mut ways: Vec<_> = taken_apart(&model)
                .rounds
                .iter()
                .flatten()
                .map(way)
                .collect();
            assert_eq!(
                ways.pop(),
                Some((1, 100.0)),
                "the lid is last, with a shank of {shank}"
            );
            ways.sort_by_key(|way| way.0);
            assert_eq!(ways, [(0, 100.0), (3, -100.0)], "{shank}");
        }
    }
}

#[test]
fn parts_that_hold_each_other_leave_together() {
    // A collar is caught between the two heads of a pin, which stands on a table.
    let pin = [
        [0.0, 0.0],
        [9.0, 0.0],
        [9.0, 5.0],
        [4.0, 5.0],
        [4.0, 20.0],
        [9.0, 20.0],
        [9.0, 25.0],
        [0.0, 25.0],
    ];
    let table = transformed(
        &cuboid(DVec3::new(200.0, 150.0, 10.0)),
        DAffine3::from_translation(DVec3::Z * -5.0),
    );
    let parts = vec![
        ("table", table),
        ("pin", turned(&pin, 32)),
        ("collar", ring(4.5, 12.0, [5.0, 20.0])),
    ];
    let model = model_of(parts, DAffine3::IDENTITY);
    let apart = taken_apart(&model);
    assert_eq!(
        (apart.rounds[0][0].parts.len(), apart.forced()),
        (2, vec![])
    );
    let offsets = apart.moves(TO_EYE, 1.0).offsets;
    let of = |part: usize| offsets[model.instances[part].nodes[0]];
    assert!(of(1) == of(2) && of(1).z > 1.0);
}

#[test]
fn a_part_that_is_shut_in_is_forced_and_ends_outside() {
    let mut cavity = cuboid(DVec3::splat(8.0));
    cavity
        .triangles
        .iter_mut()
        .for_each(|triangle| triangle.swap(0, 1));
    let parts = vec![
        ("shell", merge(&[cuboid(DVec3::splat(10.0)), cavity])),
        ("core", cuboid(DVec3::splat(4.0))),
    ];
    let model = model_of(parts, DAffine3::IDENTITY);
    let apart = taken_apart(&model);
    assert_eq!(apart.forced(), [1]);
    assert!(apart.moves(TO_EYE, 1.0).trails[0].1.to.abs().max_element() > 7.0);
}

#[test]
fn a_move_by_hand_is_kept_and_carries_what_is_fixed_to_the_part() {
    let model = joint(4.5, DAffine3::IDENTITY);
    let guide = |instance: &Instance| match &instance.name[..] {
        "lid" => Guide::By(DVec3::Z * 70.0),
        "nut" | "base" => Guide::Stays,
        _ => Guide::Free,
    };
    let moves = Disassembly::of(&model, DVec3::Z, guide).moves(TO_EYE, 1.0);
    let exploded = moves.apply(&model);
    let rise = |k: usize| {
        (exploded.instances[k].transform.translation - model.instances[k].transform.translation).z
    };
    assert!((rise(1) - 70.0).abs() < 1e-3 && rise(0) > 70.0 + 40.0);
    assert_eq!((rise(2), rise(3), exploded.trails.len()), (0.0, 0.0, 2));
    // A section may take a part away after the moves are made, and its trail goes with it.
    let without_lid = crate::select(&model, |instance| instance.name != "lid");
    assert_eq!(moves.apply(&without_lid).trails.len(), 1);
}

#[test]
fn threads_and_clips_give_way_along_their_axis() {
    // A shank and a hole with ridges that interlock, and a clip that lies in a groove.
    let ridges = |[inner, outer]: [f64; 2]| {
        (0..=10).map(move |k| [if k % 2 == 0 { inner } else { outer }, f64::from(k) - 10.0])
    };
    let head = [[9.0, 0.0], [9.0, 6.0], [0.0, 6.0]];
    let screw = Vec::from_iter(
        [[0.0, -30.0], [4.0, -30.0]]
            .into_iter()
            .chain(ridges([4.0, 5.0]))
            .chain(head),
    );
    let plate = [[4.05, -10.0], [40.0, -10.0], [40.0, 0.0]].into_iter();
    let plate = Vec::from_iter(plate.chain(ridges([4.05, 5.05]).rev()));
    let shaft = [
        [0.0, 0.0],
        [10.0, 0.0],
        [10.0, 40.0],
        [9.0, 40.0],
        [9.0, 42.0],
        [10.0, 42.0],
        [10.0, 45.0],
        [0.0, 45.0],
    ];
    for (parts, rise) in [
        (
            vec![("screw", turned(&screw, 32)), ("plate", turned(&plate, 32))],
            Some(1.0),
        ),
        (
            vec![
                ("clip", ring(9.0, 13.0, [40.0, 42.0])),
                ("shaft", turned(&shaft, 40)),
            ],
            None,
        ),
    ] {
        let model = model_of(parts, DAffine3::IDENTITY);
        let apart = taken_apart(&model);
        let z = apart.rounds[0][0].direction.z.round();
        assert!(apart.forced().is_empty() && z == rise.unwrap_or(z.signum()));
    }
}

#[test]
fn like_fasteners_wait_for_each_other() {
    let at = |mesh: RawMesh, x: f64, z: f64| {
        transformed(&mesh, DAffine3::from_translation(DVec3::new(x, 0.0, z)))
    };
    let cap = [
        [0.0, 9.0],
        [6.0, 9.0],
        [6.0, 0.0],
        [8.0, 0.0],
        [8.0, 11.0],
        [0.0, 11.0],
    ];
    let pin = || turned(&[[0.0, 0.0], [2.0, 0.0], [2.0, 8.0], [0.0, 8.0]], 16);
    // One pin is free from the start, and the other lies under a larger part.
    let parts = vec![
        (
            "table",
            at(cuboid(DVec3::new(200.0, 150.0, 10.0)), 0.0, -5.0),
        ),
        ("pin 1", at(pin(), 40.0, 0.0)),
        ("pin 2", pin()),
        ("cap", turned(&cap, 32)),
    ];
    let model = model_of(parts, DAffine3::IDENTITY);
    let counts = Vec::from_iter(taken_apart(&model).rounds.iter().map(Vec::len));
    assert_eq!(counts, [1, 2]);
}
