//! Sorts each cell's faces into compact clusters with narrow normal cones, by halving them again
//! and again in the space of position and normal.

use std::ops::Range;

use drypoint_cache::Cluster;
use glam::Vec3A;

use crate::runs::remove_sorted;
use crate::surface::Surface;

/// How far apart two faces a radian apart in normal seem, in standard deviations of their set's positions.
const NORMAL_WEIGHT: f32 = 2.0;
/// Faces looked at to choose a cut.
const SAMPLES: usize = 32;

/// A face's position and normal, or a direction in their space.
type Feature = [Vec3A; 2];

/// Puts those of a cell's `faces` that are kept into `order`, and gives the size of each cluster.
pub fn sort_cell(surface: &Surface, faces: Range<usize>, order: &mut [u32]) -> Vec<u32> {
    let first = faces.start as u32;
    let features: Vec<Feature> = faces.map(|face| feature(surface, face)).collect();
    let (mut keys, mut sizes) = (Vec::from_iter(0..features.len() as i64), Vec::new());
    let dropped = &surface.dropped[surface.dropped.partition_point(|&face| face < first)..];
    let dropped = dropped.iter().take(keys.len() - order.len());
    remove_sorted(&mut keys, &Vec::from_iter(dropped.map(|face| face - first)));
    if !keys.is_empty() {
        halve(&features, &mut keys, &mut sizes);
    }
    for (face, key) in order.iter_mut().zip(keys) {
        *face = first + key as u32;
    }
    sizes
}

/// The normal is the mean of the neighbours', so that noise does not scatter a cluster.
#[inline]
fn feature(surface: &Surface, face: usize) -> Feature {
    let [a, b, c] = surface.mesh.triangle(face);
    let [d, e, f] = surface
        .smooth_neighbours(face)
        .map(|other| surface.normal(other as usize));
    [a + b + c, (d + e + f) * (1.0 / 3.0)]
}

#[inline]
fn dot(a: Feature, b: Feature) -> f32 {
    (a[0] * b[0] + a[1] * b[1]).element_sum()
}

/// Each key has an index into `features` in its lower half, and in its upper half the face's place
/// along the latest cut.
fn halve(features: &[Feature], keys: &mut [i64], sizes: &mut Vec<u32>) {
    let clusters = keys.len().div_ceil(Cluster::MOST_FACES);
    if clusters == 1 {
        return sizes.push(keys.len() as u32);
    }
    let feature = |key: i64| features[key as u32 as usize];
    let sample = |index| feature(keys[index * keys.len() / SAMPLES]);
    let axis = principal_axis(std::array::from_fn(sample));
    for key in keys.iter_mut() {
        let bits = dot(feature(*key), axis).to_bits() as i32;
        // These integers are in the order of the numbers that they were.
        let place = bits ^ ((bits >> 31) & i32::MAX);
        *key = i64::from(place) << 32 | i64::from(*key as u32);
    }
    let cut = keys.len() * (clusters / 2) / clusters;
    keys.select_nth_unstable(cut);
    let (first, second) = keys.split_at_mut(cut);
    halve(features, first, sizes);
    halve(features, second, sizes);
}

/// The direction in which the samples vary most, by power iteration from the farthest.
fn principal_axis(mut samples: [Feature; SAMPLES]) -> Feature {
    let mean = |part: usize| samples.iter().map(|at| at[part]).sum::<Vec3A>() / SAMPLES as f32;
    let middle = [mean(0), mean(1)];
    let squares = samples
        .iter()
        .map(|at| (at[0] - middle[0]) * (at[0] - middle[0]));
    let deviation = (squares.sum::<Vec3A>().element_sum() / SAMPLES as f32).sqrt();
    let scales = [1.0 / deviation.max(1e-12), NORMAL_WEIGHT];
    let scaled = |at: Feature| [at[0] * scales[0], at[1] * scales[1]];
    for at in &mut samples {
        *at = scaled([at[0] - middle[0], at[1] - middle[1]]);
    }
    let farthest = samples.iter().max_by_key(|&&at| dot(at, at).to_bits());
    let mut axis = farthest.copied().unwrap_or_default();
    for _ in 0..2 {
        let pull = |sum: Feature, &at: &Feature| {
            let along = dot(at, axis);
            [sum[0] + at[0] * along, sum[1] + at[1] * along]
        };
        axis = samples.iter().fold([Vec3A::ZERO; 2], pull);
    }
    scaled(axis)
}
