mod contract;

use drypoint_geometry::{Params, build};
use drypoint_import::RawMesh;
use glam::DVec3;

#[test]
fn a_torus_with_mixed_winding_is_closed_and_has_creases_only_when_coarse() {
    for (steps, creased) in [(5, true), (200, false)] {
        let point = |i: u32| {
            let [u, v] = [i / steps, i % steps]
                .map(|k| f64::from(k) / f64::from(steps) * std::f64::consts::TAU);
            DVec3::new(
                (2.0 + v.cos()) * u.cos(),
                (2.0 + v.cos()) * u.sin(),
                v.sin(),
            )
        };
        let at = |i: u32, du: u32, dv: u32| (i / steps + du) % steps * steps + (i + dv) % steps;
        let quad = |i| {
            [
                [i, at(i, 1, 0), at(i, 1, 1)],
                [i, at(i, 0, 1), at(i, 1, 1)],
                [i, at(i, 1, 1), at(i, 0, 1)],
            ]
        };
        let mesh = RawMesh {
            positions: (0..steps * steps).map(point).collect(),
            triangles: (0..steps * steps).flat_map(quad).collect(),
            ..RawMesh::default()
        };
        let geometry = build(&mesh, &Params::default()).geometry;
        contract::check(&geometry);
        assert_eq!(geometry.faces.len() as u32, 2 * steps * steps);
        assert!(
            geometry
                .clusters
                .iter()
                .all(|cluster| cluster.flags & 1 == 1)
        );
        assert_eq!(!geometry.lines.points.is_empty(), creased);
    }
}
