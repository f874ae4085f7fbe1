//! A part's own coordinates, in which single precision is enough however large or far away it is.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use glam::{DAffine3, DVec3, Vec3A};
use rayon::prelude::*;

use crate::GRAIN;

/// Adding this and taking it away rounds to 2⁻³⁶, so that -0 and 1e-17 are both 0.
const SNAP: f64 = 98304.0;

/// The positions that count: those that are finite, and that some index names.
pub struct Extent {
    pub is_used: Vec<bool>,
    /// Infinite if there are none.
    pub bounds: [DVec3; 2],
}

impl Extent {
    pub fn new(positions: &[DVec3], indices: &[&[u32]]) -> Self {
        let is_named: Vec<_> = positions.iter().map(|_| AtomicBool::new(false)).collect();
        for list in indices {
            list.par_chunks(3 * GRAIN).for_each(|list| {
                let is_named = &is_named[..];
                let name = |&index: &u32| is_named[index as usize].store(true, Relaxed);
                list.iter().for_each(name);
            });
        }
        let mut is_used: Vec<bool> = is_named.into_iter().map(AtomicBool::into_inner).collect();
        let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        let union = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let measure = |(is_used, positions): (&mut [bool], &[DVec3])| {
            let mut bounds = empty;
            for (is_used, &position) in is_used.iter_mut().zip(positions) {
                *is_used &= position * 0.0 == DVec3::ZERO;
                if *is_used {
                    bounds = union(bounds, [position; 2]);
                }
            }
            bounds
        };
        let runs = is_used
            .par_chunks_mut(GRAIN)
            .zip(positions.par_chunks(GRAIN));
        let bounds = runs.map(measure).reduce(|| empty, union);
        Self { is_used, bounds }
    }
}

/// A centre and a power of two that bring a box within half a unit of the origin.
#[derive(Clone, Copy)]
pub struct Normalization {
    centre: DVec3,
    shrink: f64,
}

impl Normalization {
    pub fn around([low, high]: [DVec3; 2]) -> Self {
        let middle = low / 2.0 + high / 2.0;
        let reach = (high / 2.0 - low / 2.0).max_element();
        if reach < 1e-300 {
            let centre = Some(middle).filter(|middle| middle.is_finite());
            return Self {
                centre: centre.unwrap_or_default(),
                shrink: 1.0,
            };
        }
        let scale = (reach * 1.01).log2().ceil().min(1022.0).exp2() * 2.0;
        // A round centre is subtracted without error from most coordinates.
        let step = scale / 1024.0;
        let round = (middle / step).round() * step;
        Self {
            centre: if round.is_finite() { round } else { middle },
            shrink: scale.recip(),
        }
    }

    /// The one that [`Self::to_mesh`] came from.
    pub fn of(to_mesh: DAffine3) -> Self {
        Self {
            centre: to_mesh.translation,
            shrink: to_mesh.matrix3.x_axis.x.recip(),
        }
    }

    /// From the mesh's coordinates.
    #[inline]
    pub fn place(&self, position: DVec3) -> Vec3A {
        ((position - self.centre) * self.shrink + SNAP - SNAP).as_vec3a()
    }

    pub fn to_mesh(self) -> DAffine3 {
        let scale = DVec3::splat(self.shrink.recip());
        DAffine3::from_translation(self.centre) * DAffine3::from_scale(scale)
    }
}
