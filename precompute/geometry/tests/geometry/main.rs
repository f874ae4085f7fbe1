mod brep;
mod contract;
mod creases;
mod crossings;
mod division;
mod mending;
mod patches;
mod recovery;
mod reduced;
mod scenes;

use drypoint_cache::{Cluster, Geometry, LineKind, Lines};
use drypoint_geometry::{Built, Params, build};
use drypoint_import::RawMesh;
use drypoint_samples::{cuboid, transformed};
use glam::{DAffine3, DVec3};

fn built_with(mesh: &RawMesh, crease_angle: Option<f32>) -> Built {
    let built = build(mesh, &Params { crease_angle });
    contract::check(&built.geometry);
    built
}

fn built(mesh: &RawMesh) -> Built {
    built_with(mesh, None)
}

fn self_intersections(geometry: &Geometry) -> Lines {
    drypoint_geometry::self_intersections(geometry, &drypoint_geometry::Partition::new(geometry))
}

fn cube() -> RawMesh {
    cuboid(DVec3::ONE)
}

fn moved(mesh: &RawMesh, by: [f64; 3]) -> RawMesh {
    transformed(mesh, DAffine3::from_translation(by.into()))
}

fn mesh_of(positions: &[[f64; 3]], triangles: &[[u32; 3]]) -> RawMesh {
    RawMesh {
        positions: positions.iter().map(|&position| position.into()).collect(),
        triangles: triangles.to_vec(),
        ..RawMesh::default()
    }
}

/// The length of the lines of a kind, with the scale of `transform`.
fn length_of(lines: &Lines, kind: LineKind, transform: DAffine3) -> f64 {
    let polylines = lines
        .polylines
        .iter()
        .filter(|polyline| polyline.kinds.contains(kind));
    polylines
        .map(|polyline| f64::from(polyline.length))
        .sum::<f64>()
        * transform.matrix3.x_axis.length()
}

/// In the mesh's own units.
fn length(built: &Built, kind: LineKind) -> f64 {
    length_of(&built.geometry.lines, kind, built.to_mesh)
}

fn found(built: &Built, what: &str) -> u64 {
    built.findings.get(what).copied().unwrap_or(0)
}

fn is_closed(geometry: &Geometry) -> bool {
    geometry
        .clusters
        .iter()
        .all(|cluster| cluster.flags & Cluster::CLOSED != 0)
}

#[track_caller]
fn assert_near(value: f64, expected: f64, share: f64) {
    assert!(
        (value - expected).abs() <= share * expected.abs(),
        "{value} is not within {share} of {expected}"
    );
}

/// Numbers from -1 to 1 that depend only on `seed`.
fn noise(mut seed: u64) -> impl FnMut() -> f64 {
    move || {
        seed = seed
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (seed >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }
}
