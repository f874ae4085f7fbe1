use std::collections::HashMap;

use drypoint_import::RawMesh;
use drypoint_samples::{displace, grid, sphere, torus};
use drypoint_shape::Surface;
use drypoint_shape::meyer::{Principal, Principals};
use drypoint_shape::saliency::{Blurs, SCALE_UNIT, SCALES, compose};
use glam::{DVec2, IVec3, Vec3};
use rayon::prelude::*;

use crate::Part;

/// The paper's eqs. 1 to 3 as written, weighted by area. The sigmas rise.
fn brute_force(positions: &[Vec3], principal: &[Principal], sigmas: Blurs) -> Vec<Blurs> {
    let curvature = |at: &Principal, direction: Vec3| {
        let projected = (direction - at.normal * at.normal.dot(direction)).normalize_or_zero();
        let share = projected.dot(at.direction).powi(2);
        at.curvatures[0] * share + at.curvatures[1] * (1.0 - share)
    };
    let reach = 2.0 * sigmas[sigmas.len() - 1];
    let cell = |position: Vec3| (position / reach).floor().as_ivec3();
    let mut by_cell = HashMap::<_, Vec<_>>::new();
    for (&position, &at) in positions.iter().zip(principal) {
        by_cell
            .entry(cell(position))
            .or_default()
            .push((position, at));
    }
    let means = |(&centre, own): (&Vec3, &Principal)| {
        let around = (0..27).map(|k| cell(centre) + IVec3::new(k % 3, k / 3 % 3, k / 9) - 1);
        let (mut sums, mut totals) = (Blurs::default(), Blurs::default());
        for (position, at) in around.filter_map(|cell| by_cell.get(&cell)).flatten() {
            let squared = position.distance_squared(centre);
            if squared >= reach * reach {
                continue;
            }
            let difference =
                curvature(at, own.direction) - curvature(at, own.normal.cross(own.direction));
            let widest_first = sigmas
                .iter()
                .map(|sigma| squared / (sigma * sigma))
                .enumerate()
                .rev();
            for (scale, squared) in widest_first.take_while(|&(_, squared)| squared < 4.0) {
                let weight = at.area * (-squared / 2.0).exp();
                sums[scale] += weight * difference;
                totals[scale] += weight;
            }
        }
        std::array::from_fn(|scale| sums[scale] / totals[scale])
    };
    positions.par_iter().zip(principal).map(means).collect()
}

fn correlation_with_brute_force(mesh: &RawMesh) -> f64 {
    let part = Part::of(mesh);
    let (geometry, principal) = (&part.geometry, part.principals());
    let positions: Vec<_> = geometry
        .vertices
        .iter()
        .map(|vertex| vertex.position)
        .collect();
    let unit = SCALE_UNIT * Vec3::from(geometry.bounds[0]).distance(geometry.bounds[1].into());
    let blurs = brute_force(
        &positions,
        &principal,
        SCALES.map(|scale| scale as f32 * unit),
    );
    let surface = Surface::new(geometry);
    let exact = compose(&surface, &Principals::new(&surface), &blurs);
    let fast = surface.saliency().values;

    let mean = |value: &dyn Fn(f64, f64) -> f64| {
        let pairs = exact.iter().zip(fast.iter()).zip(&principal);
        let sum: f64 = pairs
            .map(|((&a, &b), at)| value(a.into(), b.into()) * f64::from(at.area))
            .sum();
        sum / principal.iter().map(|at| f64::from(at.area)).sum::<f64>()
    };
    let (a, b) = (mean(&|a, _| a), mean(&|_, b| b));
    let spread = mean(&|x, _| (x - a).powi(2)) * mean(&|_, y| (y - b).powi(2));
    mean(&|x, y| (x - a) * (y - b)) / spread.sqrt()
}

#[test]
fn the_fast_saliency_follows_the_papers_definition() {
    let folds = displace(&sphere(1.0, 6), |p| {
        0.05 * (7.0 * p.x + 3.0 * (4.0 * p.y).sin()).sin().powi(5) + 0.02 * (13.0 * p.z * p.y).cos()
    });
    let ribs = displace(&torus(1.0, 0.3, 400, 120), |p| {
        0.04 * (9.0 * p.y.atan2(p.x) + 6.0 * p.z).cos().max(0.0).powi(4)
    });
    let snail = drypoint_samples::sample("snail").unwrap().meshes.remove(0);
    for (name, mesh) in [("folds", folds), ("ribs", ribs), ("snail", snail)] {
        let correlation = correlation_with_brute_force(&mesh);
        println!("{name}: {correlation:.4}");
        assert!(correlation >= 0.98, "{name}: {correlation}");
    }
}

#[test]
fn a_range_stands_out_and_a_fine_pattern_does_not() {
    let land = |p: DVec2| match p.x > 0.0 {
        true => 0.06 * (-((p.x - 0.5) / 0.06).powi(2)).exp(),
        false => 0.001 * (150.0 * p.x).sin() * (150.0 * p.y).sin(),
    };
    let part = Part::of(&grid(DVec2::splat(2.0), 260, land));
    let values = Surface::new(&part.geometry).saliency().values;
    let mean_near = |x: f32| {
        let near: Vec<_> = (0..values.len())
            .filter(|&v| (part.position(v).x - x).abs() < 0.02)
            .collect();
        near.iter().map(|&v| values[v]).sum::<f32>() / near.len() as f32
    };
    assert!(
        mean_near(0.5) > 0.8 && mean_near(-0.5) < 0.3,
        "{} {}",
        mean_near(0.5),
        mean_near(-0.5)
    );
}
