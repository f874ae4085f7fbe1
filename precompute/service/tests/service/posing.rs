//! A pose is the same shape as that loaded at rest, is made with no mending, and is not stored.

use std::collections::HashMap;

use drypoint_cache::{Geometry, Jet, Level, LineKind, Lines, Lod, Model, Needs, Store};
use drypoint_import::{RawInstance, RawMesh, RawScene, ScenePose};
use drypoint_samples::{cuboid, grid, merge, sphere, subdivide, torus, transformed};
use drypoint_service::{Cancel, Deformable, Loader, Params};
use glam::{DAffine3, DQuat, DVec2, DVec3, IVec3, Vec3, dvec3};

/// In the meshes here, several vertices share a cell of smoothing at the first, and none at the second.
const LEVEL: Level = Level(-6);
const FINE_LEVEL: Level = Level(-8);

struct Subject {
    loader: Loader,
    rest: Deformable,
}

impl Subject {
    fn new(loader: Loader, scene: RawScene, deforms: bool, params: Params) -> Self {
        let rest = (loader.job(Cancel::default())).open_deformable(scene, |_| deforms, &params);
        let rest = rest.unwrap();
        Self { loader, rest }
    }

    fn of(mesh: RawMesh) -> Self {
        let scene = RawScene::of_mesh("it", mesh);
        Self::new(Loader::without_store(), scene, true, Params::default())
    }

    fn moved(&self, to: impl Fn(DVec3) -> DVec3) -> ScenePose {
        let scene = self.rest.scene();
        let meshes = scene.meshes.iter();
        let positions = meshes.map(|mesh| mesh.positions.iter().map(|&at| to(at)).collect());
        ScenePose::of_positions(scene, positions)
    }

    /// With whether it had to be mended anew.
    fn pose(&self, pose: &ScenePose, lod: Lod) -> (Model, bool) {
        let (mut job, mut is_mended) = (self.loader.job(Cancel::default()), false);
        let whole = || {
            is_mended = true;
            Ok(pose.applied_to(self.rest.scene()))
        };
        let mut model = job.pose(&self.rest, pose, whole).unwrap();
        job.fulfil(&mut model, &needs(lod)).unwrap();
        (model, is_mended)
    }

    fn loaded_at_rest(&self, pose: &ScenePose) -> Model {
        let (loader, scene) = (Loader::without_store(), pose.applied_to(self.rest.scene()));
        let mut model = loader.open_scene(scene, &Params::default()).unwrap();
        loader.fulfil(&mut model, &needs(Lod::FULL)).unwrap();
        model
    }
}

fn needs(lod: Lod) -> Needs {
    Needs {
        intersections: true,
        lod_meshes: [((0, lod), [LEVEL, FINE_LEVEL].into())].into(),
    }
}

/// Of the first part, by each vertex's place in the file's coordinates, once that is turned `back`.
fn jets(model: &Model, level: Level, back: DQuat) -> HashMap<IVec3, Jet> {
    let (part, transform) = (&model.parts[0], model.instances[0].transform);
    let curvature = part.lod_meshes[&Lod::FULL].shapes[&level].curvature.iter();
    let places = part.geometry.vertices.iter();
    let places = places.map(|own| back * transform.transform_point3(own.position.into()));
    let keys = places.map(|place| (place * 1e3 + 0.123).floor().as_ivec3());
    keys.zip(curvature.map(|&packed| packed.into())).collect()
}

/// The sum of `difference` over the vertices, as a share of the curvature in `theirs`.
fn error(
    ours: &HashMap<IVec3, Jet>,
    theirs: &HashMap<IVec3, Jet>,
    difference: impl Fn(&Jet, &Jet) -> f32,
) -> f32 {
    let pairs = Vec::from_iter(
        ours.iter()
            .filter_map(|(key, jet)| Some((jet, theirs.get(key)?))),
    );
    assert!(pairs.len() * 100 > theirs.len() * 99);
    let size = pairs
        .iter()
        .map(|(_, b)| b.mean.abs() + b.deviator.length());
    pairs.iter().map(|(a, b)| difference(a, b)).sum::<f32>() / size.sum::<f32>()
}

fn length_of(lines: &Lines, kind: LineKind) -> f32 {
    let own = lines.polylines.iter().filter(|line| line.kind() == kind);
    own.map(|line| line.length).sum()
}

fn valleys(model: &Model, lod: Lod, level: Level) -> f32 {
    let lines = &model.parts[0].lod_meshes[&lod].shapes[&level].lines;
    length_of(lines, LineKind::Valley)
}

/// A groove along y, at x = 0.3.
fn grooved(at: DVec3) -> DVec3 {
    at - 0.08 * (-((at.x - 0.3) / 0.12).powi(2)).exp() * DVec3::Z
}

fn assert_clusters_hold_their_faces(geometry: &Geometry) {
    for cluster in geometry.clusters.iter() {
        for face in &geometry.faces[cluster.first_face as usize..][..cluster.face_count as usize] {
            let [a, b, c] = face.corners.map(|k| geometry.vertices[k as usize].position);
            assert!(
                [a, b, c]
                    .iter()
                    .all(|at| at.distance(cluster.centre) <= cluster.radius)
            );
            assert!((b - a).cross(c - a).normalize().dot(cluster.axis) >= cluster.cos_spread);
            let normals = face
                .corners
                .map(|k| geometry.vertices[k as usize].normal.get());
            assert!(
                normals
                    .iter()
                    .all(|own| own.dot(cluster.axis) >= cluster.cos_spread)
            );
        }
    }
}

#[test]
fn curvature_on_a_deformed_mesh_is_that_of_the_same_shape_loaded_at_rest() {
    let twisted = |at: DVec3| DQuat::from_rotation_x(0.4 * at.x) * grooved(at) + 3.0 * DVec3::Y;
    let sheet = grid(DVec2::splat(2.4), 120, |_| 0.0);
    for mesh in [torus(0.9, 0.35, 200, 80), sheet] {
        let subject = Subject::of(mesh);
        let pose = subject.moved(twisted);
        let ((posed, is_mended), loaded) = (
            subject.pose(&pose, Lod::FULL),
            subject.loaded_at_rest(&pose),
        );
        assert!(!is_mended);
        assert_clusters_hold_their_faces(&posed.parts[0].geometry);
        let [ours, theirs] = [&posed, &loaded].map(|own| jets(own, FINE_LEVEL, DQuat::IDENTITY));
        let fine = error(&ours, &theirs, |a, b| {
            assert!(a.normal.dot(b.normal) > 0.999);
            (a.mean - b.mean).abs() + a.deviator.distance(b.deviator)
        });
        assert!(fine < 0.01, "{fine}");

        // A pose keeps its cells from rest. So where they hold several vertices, it may differ as
        // much as the same shape does when it lies askew in the grid.
        let turn = DQuat::from_axis_angle(DVec3::ONE.normalize(), 0.3);
        let askew = subject.loaded_at_rest(&subject.moved(|at| turn * twisted(at)));
        let theirs = jets(&loaded, LEVEL, DQuat::IDENTITY);
        let [of_pose, of_grid] =
            [(&posed, DQuat::IDENTITY), (&askew, turn.inverse())].map(|(model, back)| {
                error(&jets(model, LEVEL, back), &theirs, |a, b| {
                    (a.mean - b.mean).abs() + (a.deviator.length() - b.deviator.length()).abs()
                })
            });
        assert!(of_pose < 1.2 * of_grid, "{of_pose} {of_grid}");
        let lengths = [&posed, &loaded].map(|model| valleys(model, Lod::FULL, FINE_LEVEL));
        assert!(
            lengths[1] > 0.1 && (lengths[0] / lengths[1] - 1.0).abs() < 0.05,
            "{lengths:?}"
        );
    }
}

#[test]
fn a_pose_that_only_moves_the_surface_leaves_its_lines_as_they_were() {
    let subject = Subject::of(torus(0.9, 0.35, 200, 80));
    let [a, b] = [0.01, 0.037].map(|shift| {
        let (model, _) = subject.pose(&subject.moved(|at| grooved(at) + shift), Lod::FULL);
        valleys(&model, Lod::FULL, LEVEL)
    });
    assert!(a > 0.1 && (a / b - 1.0).abs() < 1e-3, "{a} {b}");
}

#[test]
fn a_fold_gets_its_valley_on_the_reduced_mesh_too_and_no_pose_is_stored() {
    let (folder, lod) = (tempfile::tempdir().unwrap(), Lod(-15));
    let store = Store::new(folder.path(), u64::MAX);
    let scene = RawScene::of_mesh("sheet", grid(DVec2::splat(2.4), 160, |_| 0.0));
    let subject = Subject::new(Loader::new(store.clone()), scene, true, Params::default());
    let entries_after = |depth: f64| {
        let (model, _) = subject.pose(&subject.moved(|at| at.lerp(grooved(at), depth)), lod);
        let lod_mesh = &model.parts[0].lod_meshes[&lod];
        let reduced = &lod_mesh.reduced.as_ref().unwrap().geometry;
        assert!(reduced.faces.len() * 2 < model.parts[0].geometry.faces.len());
        assert_clusters_hold_their_faces(reduced);
        // The groove runs across the sheet, which is 0.6 wide in the part's coordinates.
        assert!(
            valleys(&model, lod, LEVEL) > 0.5,
            "{}",
            valleys(&model, lod, LEVEL)
        );
        assert!(lod_mesh.saliency.as_ref().unwrap().values.contains(&1.0));
        subject.loader.flush().unwrap();
        store.entries().unwrap().len()
    };
    let first = entries_after(1.0);
    assert!(first > 0);
    assert_eq!([entries_after(1.1), entries_after(1.2)], [first; 2]);
}

#[test]
fn a_rigid_part_is_shared_and_an_uneven_scale_deforms_it() {
    let mut scene = RawScene::of_mesh("ball", sphere(1.0, 4));
    scene.instances.push(RawInstance {
        transform: DAffine3::from_translation(5.0 * DVec3::X),
        ..scene.instances[0].clone()
    });
    let subject = Subject::new(Loader::without_store(), scene, false, Params::default());
    let with_second = |transform| {
        let transforms = vec![Some(DAffine3::IDENTITY), transform];
        let pose = ScenePose {
            transforms,
            ..ScenePose::default()
        };
        let (model, is_mended) = subject.pose(&pose, Lod::FULL);
        assert!(!is_mended);
        model
    };
    let place = |scale| {
        Some(DAffine3::from_scale_rotation_translation(
            scale,
            DQuat::from_rotation_z(1.0),
            DVec3::Z,
        ))
    };
    let [hidden, moved] = [None, place(DVec3::ONE)].map(with_second);
    assert_eq!(
        [&hidden, &moved].map(|own| (own.parts.len(), own.instances.len())),
        [(1, 1), (1, 2)]
    );
    let curvature = |model: &Model| {
        model.parts[0].lod_meshes[&Lod::FULL].shapes[&LEVEL]
            .curvature
            .as_ptr()
    };
    assert_eq!(curvature(&hidden), curvature(&moved));
    assert!(length_of(&moved.intersections.unwrap().lines, LineKind::Intersection) > 1.0);

    let stretched = with_second(place(dvec3(1.0, 1.0, 3.0)));
    assert_eq!(stretched.parts.len(), 2);
    assert!((stretched.bounds[1].z - 4.0).abs() < 1e-5);
}

#[test]
fn creases_follow_and_a_hinge_gains_one() {
    let creases = |model: &Model| {
        let scale = model.instances[0].transform.matrix3.x_axis.length();
        f64::from(length_of(&model.parts[0].geometry.lines, LineKind::Crease)) * scale
    };
    let block = Subject::of(subdivide(&cuboid(DVec3::ONE), 2));
    let (longer, is_mended) = block.pose(&block.moved(|at| at * dvec3(3.0, 1.0, 1.0)), Lod::FULL);
    assert!(!is_mended && (creases(&longer) - 20.0).abs() < 1e-4);

    for cells in [2, 20] {
        let card = Subject::of(grid(DVec2::splat(2.0), cells, |_| 0.0));
        let folded = |angle: f64| {
            let turn = |at: DVec3| DQuat::from_rotation_y(angle * f64::from(at.x > 0.0)) * at;
            creases(&card.pose(&card.moved(turn), Lod::FULL).0)
        };
        assert_eq!(folded(0.5), 0.0);
        for angle in [0.55, -0.55, 1.2, 3.0] {
            assert!((folded(angle) - 2.0).abs() < 1e-4, "{cells} {angle}");
        }
    }
}

#[test]
fn a_pose_that_pushes_a_surface_through_itself_has_the_intersection_of_that_shape_at_rest() {
    let subject = Subject::of(sphere(1.0, 5));
    let pushed = |depth: f64| {
        let dent =
            |at: DVec3| (-8.0 * at.truncate().length_squared()).exp() * f64::from(at.z > 0.0);
        subject.moved(|at| at - depth * dent(at) * DVec3::Z)
    };
    let length = |model: &Model| {
        let lines = model.parts[0].intersections.as_ref().unwrap();
        let scale = model.instances[0].transform.matrix3.x_axis.length();
        f64::from(length_of(lines, LineKind::Intersection)) * scale
    };
    assert_eq!(length(&subject.pose(&pushed(1.0), Lod::FULL).0), 0.0);
    let (posed, is_mended) = subject.pose(&pushed(2.8), Lod::FULL);
    let lengths = [&posed, &subject.loaded_at_rest(&pushed(2.8))].map(length);
    assert!(!is_mended && lengths[0] > 1.0, "{lengths:?}");
    assert!((lengths[0] - lengths[1]).abs() < 1e-3, "{lengths:?}");
}

#[test]
fn a_pose_that_its_faces_cannot_follow_is_mended_anew() {
    let ball = Subject::of(sphere(1.0, 3));
    let changes: [fn(DVec3) -> DVec3; 3] = [
        |at| at.with_x(-at.x),
        |at| if at.z > 0.8 { DVec3::Z } else { at },
        |at| if at.z > 0.99 { DVec3::NAN } else { at },
    ];
    for change in changes {
        assert!(ball.pose(&ball.moved(change), Lod::FULL).1);
    }

    // Two sheets that are welded at rest, and then part.
    let sheet = grid(DVec2::ONE, 4, |_| 0.0);
    let beside = transformed(&sheet, DAffine3::from_translation(DVec3::X));
    let pair = Subject::of(merge(&[sheet.clone(), beside]));
    let mut pose = pair.moved(|at| 2.0 * at);
    assert!(!pair.pose(&pose, Lod::FULL).1);
    let second = &mut pose.positions[0].as_mut().unwrap()[sheet.positions.len()..];
    second.iter_mut().for_each(|at| at.z += 1.0);
    let (torn, is_mended) = pair.pose(&pose, Lod::FULL);
    assert!(is_mended && torn.instances.len() == 2);

    // A given crease angle names exactly the edges over it.
    let params = Params {
        crease_angle: Some(30.0),
    };
    let scene = RawScene::of_mesh("ball", sphere(1.0, 3));
    let literal = Subject::new(Loader::without_store(), scene, true, params);
    let flattened = |z| {
        literal
            .pose(&literal.moved(|at| at * dvec3(1.0, 1.0, z)), Lod::FULL)
            .1
    };
    assert!(!flattened(0.9) && flattened(0.05));
}

#[test]
fn a_pose_has_normals_weighted_by_angle_and_cones_that_hold_them() {
    let rough = |at: DVec2| 0.004 * (917.0 * at.x + 531.0 * at.y * at.x).sin();
    // The box has open fans between its creases, and the sheet has them at its border.
    for mesh in [
        grid(DVec2::splat(2.4), 90, rough),
        sphere(1.0, 4),
        cuboid(DVec3::ONE),
    ] {
        let subject = Subject::of(mesh);
        let pose = subject.moved(|at| DQuat::from_rotation_x(0.1 * at.x) * at);
        let (posed, is_mended) = subject.pose(&pose, Lod::FULL);
        assert!(!is_mended);
        let geometry = &posed.parts[0].geometry;
        assert_clusters_hold_their_faces(geometry);
        let mut sums = vec![Vec3::ZERO; geometry.vertices.len()];
        for face in geometry.faces.iter() {
            let at = face.corners.map(|k| geometry.vertices[k as usize].position);
            for k in 0..3 {
                let (a, b) = (at[(k + 1) % 3] - at[k], at[(k + 2) % 3] - at[k]);
                sums[face.corners[k] as usize] += a.cross(b).normalize() * a.angle_between(b);
            }
        }
        for (vertex, sum) in geometry.vertices.iter().zip(sums) {
            assert!(vertex.normal.get().distance(sum.normalize()) < 3e-3);
        }
    }
}
