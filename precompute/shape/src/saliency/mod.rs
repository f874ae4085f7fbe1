//! The importance paper's saliency (its section 3.2, after Lee, Varshney and Jacobs 2005).
//!
//! Eq. 1 is κ(x, d₁) − κ(x, d₂), in which the mean curvature at x cancels. What is left along d is
//! dᵀDd / (1 − dᵀnnᵀd), for the deviator D of the curvature tensor. We blur D and nnᵀ, which is
//! linear and can be done from cells, and divide afterwards. The time is linear in the vertices.

mod blur;
mod deformed;
mod sources;

use drypoint_cache::Saliency;
use fearless_simd::prelude::*;
use glam::Vec3;
use rayon::prelude::*;

pub(crate) use self::deformed::RestSaliency;
use crate::lanes::{Block, Floats, Ids, gather, items, only, per_block, splat};
use crate::meyer::Principals;
use crate::{Surface, quantile};

/// The sigmas of the blurs, in units of [`SCALE_UNIT`]: the paper's five, and their doubles.
pub const SCALES: [u32; 8] = [2, 3, 4, 5, 6, 8, 10, 12];
/// As a share of the diagonal of the part's box.
pub const SCALE_UNIT: f32 = 0.003;
/// Where each of the five and its double lie in [`SCALES`].
const OCTAVES: [(usize, usize); 5] = [(0, 2), (1, 4), (2, 5), (3, 6), (4, 7)];
/// This share of the surface is less salient than 1, so that a few spikes cannot dim the rest.
const FULL_QUANTILE: f32 = 0.95;

/// Eq. 3 at a vertex, for each of [`SCALES`].
pub type Blurs = [f32; SCALES.len()];

impl Surface<'_> {
    /// How much each vertex stands out from its surroundings.
    pub fn saliency(&self) -> Saliency {
        if let Some(rest) = &self.rest {
            return rest.saliency.deformed(&self.turns);
        }
        let principals = Principals::new(self);
        let [low, high] = self.geometry.bounds.map(Vec3::from);
        let sources = sources::at_each_scale(&principals, low, SCALE_UNIT * low.distance(high));
        let blurs = blur::at_vertices(&principals, &sources);
        Saliency {
            values: compose(self, &principals, &blurs).into(),
        }
    }
}

/// The differences between each scale and its double, normalised, weighted and summed.
pub fn compose(surface: &Surface, principals: &Principals, blurs: &[Blurs]) -> Vec<f32> {
    let peaks = per_block!(blurs.len(), |simd, block| {
        peaks(simd, surface, blurs, &block)
    });
    let peaks: Vec<_> = peaks.collect();
    let weights: [f32; OCTAVES.len()] =
        std::array::from_fn(|octave| suppression(peaks.iter().map(|block| block[octave])));
    let values = per_block!(blurs.len(), |simd, block| {
        let (differences, mut sum) = (differences(simd, blurs, &block.ids), splat(simd, 0.0));
        for octave in 0..OCTAVES.len() {
            sum += differences[octave] * weights[octave];
        }
        *sum
    });
    let mut values = items(values.collect(), blurs.len());

    let sample = quantile::sample(values.len()).map(|at| (values[at], principals.get(at).area));
    let full = quantile::weighted(sample.collect(), FULL_QUANTILE).max(f32::MIN_POSITIVE);
    for value in &mut values {
        *value = (*value / full).min(1.0);
    }
    values
}

#[inline(always)]
fn differences<S: Simd>(simd: S, blurs: &[Blurs], vertices: &Ids) -> [Floats<S>; OCTAVES.len()] {
    let blurs = gather(simd, blurs, vertices);
    let mut differences = [splat(simd, 0.0); OCTAVES.len()];
    for (octave, &(fine, wide)) in OCTAVES.iter().enumerate() {
        differences[octave] = (blurs[fine] - blurs[wide]).abs();
    }
    differences
}

/// The local maxima of one octave's differences.
#[derive(Clone, Copy, Default)]
struct Peaks {
    most: f32,
    sum: f32,
    count: u32,
}

#[inline(always)]
fn peaks<S: Simd>(
    simd: S,
    surface: &Surface,
    blurs: &[Blurs],
    block: &Block,
) -> [Peaks; OCTAVES.len()] {
    let own = differences(simd, blurs, &block.ids);
    let mut highest = own;
    let mut walk = surface.neighbours().walk(simd, &block.ids);
    while let Some(others) = walk.step() {
        let others = differences(simd, blurs, others);
        for octave in 0..OCTAVES.len() {
            highest[octave] = highest[octave].max(others[octave]);
        }
    }
    let mut peaks = [Peaks::default(); OCTAVES.len()];
    for octave in 0..OCTAVES.len() {
        let heights = only(
            own[octave].simd_eq(highest[octave]) & block.used(simd),
            own[octave],
        );
        peaks[octave] = Peaks {
            most: heights.reduce_max(),
            sum: heights.reduce_sum(),
            count: heights.simd_gt(0.0).to_bitmask().count_ones(),
        };
    }
    peaks
}

/// The factor that normalises an octave and weights it by (max − mean local max)², so that one
/// with a few peaks counts for more than one with many.
fn suppression(blocks: impl Iterator<Item = Peaks>) -> f32 {
    let (mut most, mut sum, mut count) = (0.0_f32, 0.0_f64, 0);
    for peaks in blocks {
        most = most.max(peaks.most);
        sum += f64::from(peaks.sum);
        count += peaks.count;
    }
    if count == 0 {
        return 0.0;
    }
    let others = (sum - f64::from(most)) / f64::from((count - 1).max(1));
    (1.0 - others as f32 / most).powi(2) / most
}
