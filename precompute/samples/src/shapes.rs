//! Shapes whose curvature, contours and creases are known. All are centred on the origin.

use std::f64::consts::TAU;

use drypoint_import::RawMesh;
use glam::{DVec2, DVec3, dvec2};

use crate::{lathe, subdivide};

/// A subdivided icosahedron of 20 × 4^`level` triangles.
pub fn sphere(radius: f64, level: u32) -> RawMesh {
    // Two poles, and between them a zigzag belt of ten.
    let belt = (0..10).map(|i| {
        let direction = DVec2::from_angle(TAU * f64::from(i) / 10.0);
        direction.extend(if i % 2 == 0 { 0.5 } else { -0.5 })
    });
    let faces = (0..10).flat_map(|i| match (i, (i + 1) % 10, (i + 2) % 10) {
        (a, b, c) if i % 2 == 0 => [[a, b, c], [a, c, 10]],
        (a, b, c) => [[b, a, c], [c, a, 11]],
    });
    let project = |mut mesh: RawMesh| {
        mesh.positions
            .iter_mut()
            .for_each(|p| *p = p.normalize() * radius);
        mesh
    };
    let icosahedron = project(RawMesh {
        positions: belt.chain([DVec3::Z, DVec3::NEG_Z]).collect(),
        triangles: faces.collect(),
        ..RawMesh::default()
    });
    (0..level).fold(icosahedron, |mesh, _| project(subdivide(&mesh, 1)))
}

fn wall(radius: f64, height: f64, along: u32) -> impl Iterator<Item = DVec2> {
    (0..=along).map(move |i| dvec2(radius, height * (f64::from(i) / f64::from(along) - 0.5)))
}

/// A capped cylinder along Z, whose wall is `around` by `along` quads.
pub fn cylinder(radius: f64, height: f64, around: u32, along: u32) -> RawMesh {
    let mut profile = vec![dvec2(0.0, -height / 2.0)];
    profile.extend(wall(radius, height, along));
    profile.push(dvec2(0.0, height / 2.0));
    lathe(&profile, around)
}

/// A [`cylinder`] without its caps.
pub fn tube(radius: f64, height: f64, around: u32, along: u32) -> RawMesh {
    lathe(&wall(radius, height, along).collect::<Vec<_>>(), around)
}

/// A torus round Z, of `around` quads round the axis by `across` round the tube.
pub fn torus(major: f64, minor: f64, around: u32, across: u32) -> RawMesh {
    let angle = |i| TAU * f64::from(i % across) / f64::from(across);
    let point = |i| dvec2(major, 0.0) + minor * DVec2::from_angle(angle(i));
    lathe(&(0..=across).map(point).collect::<Vec<_>>(), around)
}

/// A box of 12 triangles. [`subdivide`] makes it finer.
pub fn cuboid(size: DVec3) -> RawMesh {
    let corner = |i: u32| size * (DVec3::from([i & 1, i >> 1 & 1, i >> 2].map(f64::from)) - 0.5);
    let sides = [
        [0, 2, 3, 1],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
    ];
    RawMesh {
        positions: (0..8).map(corner).collect(),
        triangles: sides.into_iter().flat_map(halves).collect(),
        ..RawMesh::default()
    }
}

/// An open sheet over the XY plane, facing +Z, of `cells` by `cells` quads at the given heights.
pub fn grid(size: DVec2, cells: u32, height: impl Fn(DVec2) -> f64) -> RawMesh {
    let side = cells + 1;
    let point =
        |i: u32| size * (dvec2((i % side).into(), (i / side).into()) / f64::from(cells) - 0.5);
    let corners = (0..cells * cells).map(|cell| cell + cell / cells);
    RawMesh {
        positions: (0..side * side)
            .map(point)
            .map(|p| p.extend(height(p)))
            .collect(),
        triangles: corners
            .flat_map(|i| halves([i, i + 1, i + side + 1, i + side]))
            .collect(),
        ..RawMesh::default()
    }
}

fn halves([a, b, c, d]: [u32; 4]) -> [[u32; 3]; 2] {
    [[a, b, c], [a, c, d]]
}
