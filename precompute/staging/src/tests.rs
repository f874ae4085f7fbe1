use std::f64::consts::PI;

use drypoint_cache::{EntryKey, HalfEdge, LineKind};
use drypoint_geometry::{Built, Params, Store, assemble};
use drypoint_import::{RawInstance, RawMesh, RawScene};
use drypoint_samples::{cuboid, merge, sphere, torus, transformed, tube};

use super::*;

fn placed(mesh: RawMesh, places: &[DVec3]) -> Model {
    let instance = |(index, &place)| RawInstance {
        name: format!("part {index}"),
        parent: None,
        mesh: 0,
        transform: DAffine3::from_translation(place),
    };
    let scene = RawScene {
        meshes: vec![mesh],
        instances: places.iter().enumerate().map(instance).collect(),
        ..RawScene::default()
    };
    assemble(&scene, &Params::default())
}

const SPACING: f64 = 0.01;

fn cut(model: &Model, normal: DVec3, offset: f64) -> Model {
    let normal = normal.normalize();
    cut_by(model, &[Plane { normal, offset }], Keep::BehindAll)
}

struct NoStore;

impl Store for NoStore {
    type Error = ();

    fn find(&self, _: EntryKey) -> Result<Option<Built>, ()> {
        Ok(None)
    }

    fn keep(&self, _: EntryKey, _: &Built) {}
}

fn cut_by(model: &Model, planes: &[Plane], keep: Keep) -> Model {
    let how = Section {
        planes,
        keep,
        is_uncut: &[],
    };
    let model = section(model, &how, &Params::default(), None::<&NoStore>);
    let hatching = Hatching {
        spacing: SPACING,
        up: DVec3::Y,
        is_uniform: false,
    };
    hatch(&without_buried_outlines(&model), &hatching)
}

fn through_origin(normal: DVec3) -> Plane {
    Plane {
        normal,
        offset: 0.0,
    }
}

fn length_of(model: &Model, kind: LineKind) -> f64 {
    let own = |instance: &Instance| {
        let lines = model.parts[instance.part].geometry.lines.polylines.iter();
        let length: f32 = lines
            .filter(|line| line.kind() == kind)
            .map(|l| l.length)
            .sum();
        f64::from(length) * instance.transform.matrix3.x_axis.length()
    };
    model.instances.iter().map(own).sum()
}

fn is_closed(model: &Model) -> bool {
    let mut twins = model
        .parts
        .iter()
        .flat_map(|part| part.geometry.twins.as_flattened());
    twins.all(|&twin| twin != HalfEdge::NONE)
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!(
        (found - expected).abs() <= 0.015 * expected,
        "{found}, not {expected}"
    );
}

#[test]
fn a_cut_face_is_closed_outlined_and_hatched_over_its_true_area() {
    let mut cavity = sphere(0.5, 4);
    cavity.triangles.iter_mut().for_each(|face| face.reverse());
    let hollow = merge(&[sphere(1.0, 4), cavity]);
    let hexagon = 3.0 * 3f64.sqrt() / 4.0;
    for (mesh, normal, offset, area, outline) in [
        (
            sphere(1.0, 4),
            DVec3::new(1.0, 2.0, 3.0),
            0.6,
            0.64 * PI,
            1.6 * PI,
        ),
        (
            sphere(1.0, 5),
            DVec3::Z,
            0.95,
            0.0975 * PI,
            2.0 * PI * 0.0975f64.sqrt(),
        ),
        (torus(1.0, 0.25, 96, 48), DVec3::Z, 0.0, PI, 4.0 * PI),
        (torus(1.0, 0.25, 96, 48), DVec3::X, 0.0, PI / 8.0, PI),
        (hollow, DVec3::Y, 0.0, 0.75 * PI, 3.0 * PI),
        (cuboid(DVec3::ONE), DVec3::X, 0.25, 1.0, 11.0),
        (
            cuboid(DVec3::ONE),
            DVec3::ONE,
            0.0,
            hexagon,
            6.0 + 3.0 * 2f64.sqrt(),
        ),
    ] {
        let model = cut(&placed(mesh, &[DVec3::ZERO]), normal, offset);
        assert!(is_closed(&model), "cut along {normal}");
        assert_near(length_of(&model, LineKind::Hatch) * SPACING, area);
        assert_near(length_of(&model, LineKind::Crease), outline);
    }
}

#[test]
fn a_sheet_cut_open_gets_no_face() {
    let model = cut(
        &placed(tube(1.0, 2.0, 48, 4), &[DVec3::ZERO]),
        DVec3::X,
        0.1,
    );
    assert_eq!(length_of(&model, LineKind::Hatch), 0.0);
}

#[test]
fn parts_that_the_plane_misses_stay_or_go_whole() {
    let places = [-2.0, 0.0, 2.0].map(|x| DVec3::X * x);
    let whole = placed(cuboid(DVec3::ONE), &places);
    let model = cut(&whole, DVec3::X, 0.0);
    let keys: Vec<_> = model
        .parts
        .iter()
        .map(|part| part.key == whole.parts[0].key)
        .collect();
    assert_eq!(keys, [true, false]);
    assert_eq!((model.bounds[0].x, model.bounds[1].x), (-2.5, 0.0));
}

#[test]
fn exploding_and_choosing_move_the_bounds() {
    let model = placed(
        cuboid(DVec3::ONE),
        &[DVec3::ZERO, DVec3::new(1.0, 1.0, 0.0)],
    );
    assert_eq!(
        explode(&model, 1.0, None).bounds[1],
        DVec3::new(2.0, 2.0, 0.5)
    );
    assert_eq!(
        explode(&model, 1.0, Some(DVec3::Y)).bounds[1],
        DVec3::new(1.5, 2.0, 0.5)
    );
    assert_eq!(
        select(&model, |i| i.name == "part 0").bounds[1],
        DVec3::splat(0.5)
    );
}

#[test]
fn only_the_flush_stretches_of_shared_edges_go() {
    let creases = |place| {
        let model = placed(cuboid(DVec3::ONE), &[DVec3::ZERO, place]);
        length_of(&without_seams(&model), LineKind::Crease)
    };
    assert_near(creases(DVec3::X), 16.0);
    assert_near(creases(DVec3::new(1.0, 0.5, 0.0)), 22.0);
    assert_near(creases(DVec3::new(1.0, 1.0, 0.0)), 24.0);
    assert_near(creases(DVec3::new(1.0, 0.5, 0.5)), 24.0);
}

#[test]
fn flush_parts_that_overlap_are_joined_too() {
    let creases = |model: &Model| length_of(&without_seams(model), LineKind::Crease);
    let overlapping = |by| placed(cuboid(DVec3::ONE), &[DVec3::ZERO, by]);
    // The end of each cube lies within the other, flush on four sides.
    assert_near(creases(&overlapping(DVec3::X * 0.6)), 16.0);
    // Only the tops and the bottoms are flush, and half of two edges of each lies on the other.
    assert_near(creases(&overlapping(DVec3::new(0.5, 0.5, 0.0))), 20.0);
    // Two solids of one mesh that share a face, whose four edges are stored once.
    let beside = transformed(&cuboid(DVec3::ONE), DAffine3::from_translation(DVec3::X));
    assert_near(
        creases(&placed(
            merge(&[cuboid(DVec3::ONE), beside]),
            &[DVec3::ZERO],
        )),
        16.0,
    );
}

/// A mesh whose groups are its faces below and above z = 0.
fn in_two_groups(mut mesh: RawMesh) -> Model {
    let is_above = |corners: &[u32; 3]| {
        corners
            .iter()
            .map(|&c| mesh.positions[c as usize].z)
            .sum::<f64>()
            > 0.0
    };
    mesh.element_groups = mesh
        .triangles
        .iter()
        .map(|corners| is_above(corners).into())
        .collect();
    mesh.groups = vec![0, 1];
    let node = |name: &str| drypoint_cache::Node {
        name: name.to_owned(),
        parent: None,
    };
    let scene = RawScene {
        groups: ["low", "high"].map(node).into(),
        ..RawScene::of_mesh("a", mesh)
    };
    assemble(&scene, &Params::default())
}

#[test]
fn a_group_is_cut_from_its_surface_only_when_it_is_chosen() {
    let (model, params) = (in_two_groups(tube(1.0, 2.0, 48, 4)), Params::default());
    assert_eq!(separate(&model, &params, |_| ()).instances.len(), 1);
    assert_eq!(loosen(&model, &params).instances.len(), 1);
    let high = select(&separate(&model, &params, |node| node), |i| {
        i.name == "high"
    });
    assert_eq!((high.bounds[0].z, high.bounds[1].z), (0.0, 1.0));
    assert_near(length_of(&high, LineKind::Border), 4.0 * PI);
}

#[test]
fn sheets_that_meet_at_a_fold_come_apart_and_a_solid_does_not() {
    let mut cube = cuboid(DVec3::ONE);
    assert_eq!(
        loosen(&in_two_groups(cube.clone()), &Params::default())
            .instances
            .len(),
        1
    );
    let is_on = |corners: &[u32; 3], axis: usize, at: f64| {
        corners
            .iter()
            .all(|&c| cube.positions[c as usize][axis] == at)
    };
    let walls = cube
        .triangles
        .iter()
        .filter(|t| is_on(t, 2, -0.5) || is_on(t, 0, 0.5));
    cube.triangles = walls.copied().collect();
    let raised = transformed(&cube, DAffine3::from_translation(DVec3::Z * 0.4));
    assert_eq!(
        loosen(&in_two_groups(raised), &Params::default())
            .instances
            .len(),
        2
    );
}

#[test]
fn each_of_several_cuts_is_closed_and_hatched() {
    let planes = [DVec3::X, DVec3::Y].map(through_origin);
    let model = cut_by(
        &placed(sphere(1.0, 4), &[DVec3::ZERO]),
        &planes,
        Keep::BehindAll,
    );
    assert!(is_closed(&model) && model.bounds[1].truncate().length() < 1e-6);
    // Two half discs.
    assert_near(length_of(&model, LineKind::Hatch) * SPACING, PI);
    assert_near(length_of(&model, LineKind::Crease), 2.0 * PI + 2.0);
}

#[test]
fn only_the_faces_of_glass_hide_nothing() {
    let faces_by_transparency = |alphas: [f32; 2]| {
        let mut mesh = cuboid(DVec3::ONE);
        (mesh.materials, mesh.face_materials) = (vec![0, 1], [vec![0; 10], vec![1; 2]].concat());
        let material = |alpha| drypoint_cache::Material {
            color: Some([1.0, 1.0, 1.0, alpha]),
            ..Default::default()
        };
        let scene = RawScene {
            materials: alphas.map(material).into(),
            ..RawScene::of_mesh("case", mesh)
        };
        let model = see_through_glass(&assemble(&scene, &Params::default()), &Params::default());
        let describe = |i: &Instance| (model.parts[i.part].geometry.faces.len(), i.is_transparent);
        model.instances.iter().map(describe).collect::<Vec<_>>()
    };
    assert_eq!(faces_by_transparency([1.0, 0.2]), [(10, false), (2, true)]);
    assert_eq!(faces_by_transparency([0.1, 0.2]), [(12, true)]);
    assert_eq!(faces_by_transparency([1.0, 0.7]), [(12, false)]);
    assert_eq!(faces_by_transparency([0.0, 0.0]), [(12, false)]);
}

#[test]
fn a_cutaway_takes_only_the_corner_beyond_every_plane() {
    let ball = placed(sphere(1.0, 4), &[DVec3::ZERO]);
    for (count, area, outline) in [(2, PI, 2.0 * PI + 2.0), (3, 0.75 * PI, 1.5 * PI + 3.0)] {
        let planes = DVec3::AXES.map(through_origin);
        let model = cut_by(&ball, &planes[..count], Keep::BehindAny);
        assert!(is_closed(&model) && model.bounds[1].min_element() > 0.99);
        assert_near(length_of(&model, LineKind::Hatch) * SPACING, area);
        assert_near(length_of(&model, LineKind::Crease), outline);
    }
    // Boxes in the corner, across one plane, across both, and outside.
    let places =
        [[3.0, 3.0], [0.0, 3.0], [0.1, 0.2], [-3.0, 3.0]].map(|[x, y]| DVec3::new(x, y, 0.0));
    let planes = [DVec3::X, DVec3::Y].map(through_origin);
    let model = cut_by(
        &placed(cuboid(DVec3::ONE), &places),
        &planes,
        Keep::BehindAny,
    );
    assert!(is_closed(&model) && model.instances.len() == 3);
    assert_near(
        length_of(&model, LineKind::Hatch) * SPACING,
        1.0 + 0.6 + 0.7,
    );
}

#[test]
fn overlapping_solids_are_hatched_and_outlined_once() {
    let shift = DVec3::new(0.5, 0.5, 0.0);
    let other = transformed(&cuboid(DVec3::ONE), DAffine3::from_translation(shift));
    let apart = placed(cuboid(DVec3::ONE), &[DVec3::ZERO, shift]);
    // In an assembly, the bodies of one named part stay together.
    let together = placed(
        merge(&[cuboid(DVec3::ONE), other]),
        &[DVec3::ZERO, DVec3::Z * 9.0],
    );
    // Below the cut, each has 4 edges of a half and 4 whole ones. Of two parts, one keeps its outline.
    for (model, outline) in [(apart, 7.0), (together, 6.0)] {
        let model = cut(&model, DVec3::Z, 0.0);
        assert_near(length_of(&model, LineKind::Hatch) * SPACING, 1.75);
        assert_near(length_of(&model, LineKind::Crease), 12.0 + outline);
    }
    let twice = cut(
        &placed(cuboid(DVec3::ONE), &[DVec3::ZERO; 2]),
        DVec3::Z,
        0.0,
    );
    assert_eq!((twice.instances.len(), twice.parts.len()), (2, 1));
}

#[test]
fn an_open_room_is_not_filled_and_a_wall_that_lacks_its_ends_is() {
    for (size, area) in [
        (DVec3::new(5.0, 4.0, 2.7), 0.0),
        (DVec3::new(5.0, 0.2, 2.7), 1.0),
    ] {
        let mut mesh = cuboid(size);
        let heights = mesh.positions.iter().map(|at| at.z).collect::<Vec<_>>();
        (mesh.triangles).retain(|own| {
            own.iter()
                .any(|&k| heights[k as usize] != heights[own[0] as usize])
        });
        let model = cut(&placed(mesh, &[DVec3::ZERO]), DVec3::Z, 0.0);
        assert_near(length_of(&model, LineKind::Hatch) * SPACING, area);
    }
}

#[test]
fn a_long_outline_is_filled_with_few_and_stout_triangles() {
    let model = cut(
        &placed(torus(1.0, 0.25, 3000, 8), &[DVec3::ZERO]),
        DVec3::Z,
        0.0,
    );
    assert!(is_closed(&model));
    assert_near(length_of(&model, LineKind::Hatch) * SPACING, PI);
    assert!(model.parts[0].geometry.faces.len() < 3000 * (8 + 8));
}
