//! Small scenes, cameras, and measures of a map.

use drypoint_cache::{LineKind, LineKinds, Model};
use drypoint_geometry::{Params, assemble};
use drypoint_import::{RawInstance, RawMesh, RawScene};
use drypoint_lines::{Camera, Projection, View};
use drypoint_samples::{cuboid, merge, transformed};
use drypoint_viewmap::{Options, Place, ViewEdge, ViewEdgeId, ViewMap};
use glam::{DAffine3, DVec2, DVec3, uvec2};

pub const CREASE_ANGLE: f64 = 45.0;

/// A mesh and where it stands.
pub type Solid = (RawMesh, DAffine3);

pub const FLAT: Options = Options {
    lines: LineKinds::of(&[LineKind::Contour, LineKind::Crease, LineKind::Border]),
    flat: true,
    hidden: false,
    counts: true,
    deepest: u32::MAX,
};

pub const WITH_HIDDEN: Options = Options {
    hidden: true,
    ..FLAT
};

pub fn block(low: [f64; 3], high: [f64; 3]) -> Solid {
    let (low, high) = (DVec3::from(low), DVec3::from(high));
    (
        cuboid(high - low),
        DAffine3::from_translation(low.midpoint(high)),
    )
}

pub fn in_place(mesh: RawMesh) -> Solid {
    (mesh, DAffine3::IDENTITY)
}

/// All in one mesh, as an OBJ holds them.
pub fn merged(solids: &[Solid]) -> Solid {
    let placed = solids.iter().map(|(mesh, place)| transformed(mesh, *place));
    in_place(merge(&placed.collect::<Vec<_>>()))
}

pub fn raw_scene(solids: &[Solid]) -> RawScene {
    let instance = |(mesh, solid): (usize, &Solid)| RawInstance {
        name: format!("solid {mesh}"),
        parent: None,
        mesh,
        transform: solid.1,
    };
    RawScene {
        meshes: solids.iter().map(|solid| solid.0.clone()).collect(),
        instances: solids.iter().enumerate().map(instance).collect(),
        ..RawScene::default()
    }
}

pub fn model_of(scene: &RawScene) -> Model {
    assemble(
        scene,
        &Params {
            crease_angle: Some(CREASE_ANGLE as f32),
        },
    )
}

pub fn model(solids: &[Solid]) -> Model {
    model_of(&raw_scene(solids))
}

/// 400 by 300 pixels, with Z up where it can be.
pub fn view(eye: DVec3, target: DVec3, projection: Projection) -> View {
    let is_steep = (eye - target).normalize().z.abs() > 0.99;
    let up = if is_steep { DVec3::Y } else { DVec3::Z };
    View::new(
        Camera {
            eye,
            target,
            up,
            projection,
        },
        uvec2(400, 300),
    )
    .unwrap()
}

pub fn perspective(eye: [f64; 3]) -> View {
    view(
        eye.into(),
        DVec3::ZERO,
        Projection::Perspective { fov: 40.0 },
    )
}

/// 50 pixels to a unit.
pub fn parallel(eye: [f64; 3]) -> View {
    view(
        eye.into(),
        DVec3::ZERO,
        Projection::Parallel { height: 6.0 },
    )
}

/// Along +Y, so that a point is at pixel (200 + 50 x, 150 - 50 z) and at depth 10 + y.
pub fn front() -> View {
    parallel([0.0, -10.0, 0.0])
}

/// The corners of each path of visible lines.
pub fn visible_paths(map: &ViewMap) -> Vec<Vec<DVec2>> {
    let corners = |path| {
        let mut corners: Vec<DVec2> = Vec::new();
        for next in map.line_set().corners(&path) {
            if matches!(corners[..], [.., a, b] if distance_to([a, next], b) < 1e-6) {
                corners.pop();
            }
            corners.push(next);
        }
        corners
    };
    map.line_set()
        .visible_paths()
        .into_iter()
        .map(corners)
        .collect()
}

pub fn length_of(map: &ViewMap, counts: impl Fn(&ViewEdge) -> bool) -> f64 {
    map.edges()
        .iter()
        .filter(|edge| counts(edge))
        .map(|edge| edge.length)
        .sum()
}

pub fn distance_to([a, b]: [DVec2; 2], pixel: DVec2) -> f64 {
    let t = (pixel - a).dot(b - a) / a.distance_squared(b).max(1e-30);
    a.lerp(b, t.clamp(0.0, 1.0)).distance(pixel)
}

/// Places along an edge, about `step` pixels apart and never at its ends.
pub fn places(map: &ViewMap, id: ViewEdgeId, step: f64) -> impl Iterator<Item = Place> {
    let length = map.edge(id).length;
    let count = (length / step).ceil();
    (0..count as u32).map(move |k| map.place_at(id, length * (f64::from(k) + 0.5) / count))
}

/// The place on a line nearest to a pixel that one passes through.
#[track_caller]
pub fn place_at(map: &ViewMap, pixel: [f64; 2]) -> Place {
    let distance = |place: &Place| map.pixel(*place).distance(pixel.into());
    let all = map.edge_ids().flat_map(|id| places(map, id, 0.25));
    let nearest = all
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .unwrap();
    assert!(distance(&nearest) < 0.5, "no line at {pixel:?}");
    nearest
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

/// In the file's units.
pub fn length_3d(map: &ViewMap, edge: ViewEdgeId) -> f64 {
    let points = map.walk(edge.into()).map(|id| map.position(id.into()));
    let points: Vec<DVec3> = points.collect();
    points.array_windows().map(|[a, b]| a.distance(*b)).sum()
}
