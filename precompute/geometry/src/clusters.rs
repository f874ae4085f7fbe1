//! Sorts faces into compact clusters with narrow normal cones, by halving them again and again in
//! the space of position and normal.

use drypoint_cache::Cluster;
use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use crate::GRAIN;
use crate::mesh::remove_sorted;
use crate::surface::Surface;

/// Larger sets are cut at their mean by position alone, which is quick. Smaller ones are cut into
/// whole clusters, by normal too.
const FINE: usize = 16 * Cluster::MOST_FACES;
/// How far apart two faces a radian apart in normal seem, in standard deviations of their set's positions.
const NORMAL_WEIGHT: f32 = 2.0;
/// Faces looked at to choose a cut.
const SAMPLES: usize = 32;

#[derive(Clone, Copy)]
struct Item {
    centre: Vec3,
    face: u32,
}

/// The faces in their new order, and the size of each cluster.
pub fn sort(surface: &Surface) -> (Vec<u32>, Vec<u32>) {
    let item = |face: usize| {
        let [a, b, c] = surface.mesh.triangle(face);
        Item {
            centre: ((a + b + c) / 3.0).into(),
            face: face as u32,
        }
    };
    let mut items: Vec<_> = (0..surface.flags.len())
        .into_par_iter()
        .with_min_len(GRAIN)
        .map(item)
        .collect();
    remove_sorted(&mut items, &surface.dropped);
    let sizes = if items.is_empty() {
        Vec::new()
    } else {
        split_coarsely(surface, &mut items)
    };
    (items.iter().map(|item| item.face).collect(), sizes)
}

fn sample<T>(items: &[T]) -> impl Iterator<Item = &T> + Clone {
    items.iter().step_by((items.len() / SAMPLES) | 1)
}

fn mean(points: impl Iterator<Item = Vec3A>) -> Vec3A {
    let (sum, count) = points.fold((Vec3A::ZERO, 0.0), |(sum, count), point| {
        (sum + point, count + 1.0)
    });
    sum / count
}

fn split_coarsely(surface: &Surface, items: &mut [Item]) -> Vec<u32> {
    if items.len() <= FINE {
        return split_finely(surface, items);
    }
    let centres = sample(items).map(|item| Vec3A::from(item.centre));
    let middle = mean(centres.clone());
    let axis = mean(centres.map(|centre| (centre - middle) * (centre - middle))).max_position();
    let mut below = 0;
    for index in 0..items.len() {
        let is_below = items[index].centre[axis] < middle[axis];
        items.swap(below, index);
        below += usize::from(is_below);
    }
    if below.min(items.len() - below) < items.len() / 8 {
        below = items.len() / 2;
        items.select_nth_unstable_by(below, |a, b| a.centre[axis].total_cmp(&b.centre[axis]));
    }
    let (first, second) = items.split_at_mut(below);
    let (mut sizes, more) = rayon::join(
        || split_coarsely(surface, first),
        || split_coarsely(surface, second),
    );
    sizes.extend(more);
    sizes
}

fn split_finely(surface: &Surface, items: &mut [Item]) -> Vec<u32> {
    let features: Vec<[Vec3A; 2]> = items
        .iter()
        .map(|item| [item.centre.into(), calm_normal(surface, item.face)])
        .collect();
    let mut keys: Vec<u32> = (0..items.len() as u32).collect();
    let mut sizes = Vec::new();
    halve(&features, &mut keys, &mut sizes);
    let faces: Vec<u32> = keys
        .iter()
        .map(|&key| items[key as usize % FINE].face)
        .collect();
    for (item, face) in items.iter_mut().zip(faces) {
        item.face = face;
    }
    sizes
}

/// A face's normal averaged with its neighbours', so that noise does not scatter a cluster.
fn calm_normal(surface: &Surface, face: u32) -> Vec3A {
    let [a, b, c] = surface
        .smooth_neighbours(face as usize)
        .map(|other| surface.normal(other as usize));
    (a + b + c) * (1.0 / 3.0)
}

/// Each key is an index into `features`, plus `FINE` times its place along the latest cut.
fn halve(features: &[[Vec3A; 2]], keys: &mut [u32], sizes: &mut Vec<u32>) {
    let clusters = keys.len().div_ceil(Cluster::MOST_FACES);
    if clusters == 1 {
        return sizes.push(keys.len() as u32);
    }
    let samples = sample(keys).map(|&key| features[key as usize % FINE]);
    let middle = [0, 1].map(|part| mean(samples.clone().map(|feature| feature[part])));
    let spread = samples.clone().map(|[centre, _]| centre - middle[0]);
    let deviation = mean(spread.map(|offset| offset * offset))
        .element_sum()
        .sqrt();
    let scales = [1.0 / deviation.max(1e-12), NORMAL_WEIGHT];
    let offset =
        |feature: [Vec3A; 2]| [0, 1].map(|part| (feature[part] - middle[part]) * scales[part]);
    let dot = |a: [Vec3A; 2], b: [Vec3A; 2]| (a[0] * b[0] + a[1] * b[1]).element_sum();
    // The principal axis, by power iteration from the farthest sample.
    let offsets: Vec<_> = samples.map(offset).collect();
    let mut axis = offsets
        .iter()
        .copied()
        .max_by_key(|&far| dot(far, far).to_bits())
        .unwrap_or_default();
    for _ in 0..2 {
        let pull = |sum: [Vec3A; 2], &at: &[Vec3A; 2]| {
            [0, 1].map(|part| sum[part] + at[part] * dot(at, axis))
        };
        axis = offsets.iter().fold([Vec3A::ZERO; 2], pull);
    }
    let steps = (u32::MAX as usize / FINE) as f32;
    let stretch = steps / 64.0 / dot(axis, axis).sqrt().max(1e-12);
    for key in keys.iter_mut() {
        let index = *key % FINE as u32;
        let place =
            (dot(offset(features[index as usize]), axis) * stretch + steps / 2.0).clamp(0.0, steps);
        *key = place as u32 * FINE as u32 + index;
    }
    let cut = keys.len() * (clusters / 2) / clusters;
    keys.select_nth_unstable(cut);
    let (first, second) = keys.split_at_mut(cut);
    halve(features, first, sizes);
    halve(features, second, sizes);
}
