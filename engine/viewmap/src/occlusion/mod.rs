//! What lies in front of a line, or along a ray.
//!
//! A view indexes the spheres of small clusters. Their faces are projected when a line first comes
//! near, so the work follows the lines. Large clusters are projected at once, and indexed tightly.

mod bands;
mod boxes;
mod cover;
mod hull;
mod octagons;
mod patch;
mod query;
mod queue;
mod ray;
mod sight_plane;

use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;

use boxes::{Extent, Extents, FAN, Window, bits};
pub(crate) use patch::Patch;
pub(crate) use queue::{Candidate, VisibilityQueue, Wanted};
pub(crate) use ray::Hit;

use crate::scene::Scene;

pub(crate) struct Occluders {
    /// The clusters that may be on the page, by instance and cluster.
    pub patches: Vec<Patch>,
    /// Indices of those `patches` that hide what is behind them, along a curve that fills the page.
    order: Vec<u32>,
    /// A tree over `order`, from the leaves up. Node `k` holds children `16 k..16 k + 16`.
    levels: Vec<Vec<Extents>>,
}

/// A patch's nearest depth, and then its index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Nearby(u64);

impl Occluders {
    pub fn new(scene: &Scene) -> Self {
        let mut patches = Vec::new();
        for instance in scene.instances_on_page() {
            let clusters = scene.geometry(instance).clusters.iter().enumerate();
            patches.extend(
                clusters.filter_map(|(k, cluster)| Patch::new(scene, instance, k, cluster)),
            );
        }
        let large = patches.iter_mut().filter(|patch| patch.is_large());
        (Vec::from_iter(large).into_par_iter().with_min_len(32))
            .for_each(|patch| patch.rough = *patch.octagons(scene).0);
        let page = scene.view.size.max_element() as f32 + 2.0;
        let hides = |patch: &Patch| !scene.model.instances[patch.instance.index()].is_transparent;
        let keyed = patches.iter().zip(0..).filter(|(patch, _)| hides(patch));
        let mut keys: Vec<u64> = keyed
            .map(|(patch, k)| u64::from(sort_key(&patch.rough, page)) << 32 | k)
            .collect();
        keys.sort_unstable();
        let order: Vec<u32> = keys.into_iter().map(|key| key as u32).collect();

        let mut extents: Vec<Extent> = order.iter().map(|&k| patches[k as usize].rough).collect();
        let mut levels = Vec::new();
        while extents.len() > usize::from(!levels.is_empty()) {
            let level: Vec<_> = extents.chunks(FAN).map(Extents::new).collect();
            extents = level.iter().map(Extents::union).collect();
            levels.push(level);
        }
        Self {
            patches,
            order,
            levels,
        }
    }

    /// Replaces `found` with the patches that may meet the window.
    fn nearest_first(&self, window: &Window, found: &mut Vec<Nearby>) {
        found.clear();
        self.near(window, &mut |index| {
            let patch = &self.patches[index as usize];
            // By the rough depth, since which patches have a tight one yet depends on other threads.
            // Depths are positive, so their bits are in their order.
            found.push(Nearby(
                u64::from(patch.rough.near.to_bits()) << 32 | u64::from(index),
            ));
            found.truncate(found.len() - usize::from(!window.meets(&patch.extent())));
        });
        found.sort_unstable();
    }

    #[inline]
    fn patch(&self, nearby: Nearby) -> &Patch {
        &self.patches[nearby.0 as u32 as usize]
    }

    /// Calls `visit` with the index of each patch whose rough extent meets the window.
    fn near(&self, window: &Window, visit: &mut impl FnMut(u32)) {
        dispatch!(Level::new(), simd => self.descend(simd, window, visit))
    }

    #[inline(always)]
    fn descend<S: Simd>(&self, simd: S, window: &Window, visit: &mut impl FnMut(u32)) {
        let Some(top) = self.levels.len().checked_sub(1) else {
            return;
        };
        // For the node that is open at each level, a bit for each child that is still to be visited.
        let mut waiting = [0; u32::BITS as usize / FAN.ilog2() as usize];
        let (mut level, mut node) = (top, 0);
        waiting[top] = self.levels[top][0].meeting(simd, window);
        while level <= top {
            let children = waiting[level];
            if level == 0 {
                bits(children).for_each(|k| visit(self.order[node * FAN + k]));
            }
            if level == 0 || children == 0 {
                (level, node) = (level + 1, node / FAN);
            } else {
                waiting[level] &= children - 1;
                (level, node) = (level - 1, node * FAN + children.trailing_zeros() as usize);
                waiting[level] = self.levels[level][node].meeting(simd, window);
            }
        }
    }
}

/// Orders extents by size class, so that a large one does not spoil a node of small ones, and then
/// along a Morton curve.
fn sort_key(extent: &Extent, page: f32) -> u32 {
    let [left, top, right, bottom] = (extent.sides / page).to_array();
    let size = -(left + right).min(top + bottom);
    let class = u32::from(size > 1.0 / 16.0) + u32::from(size > 1.0 / 4.0);
    let spread = |twice: f32| {
        let cell = ((twice * 512.0) as u32).min(1023);
        [
            (8, 0x00ff_00ff),
            (4, 0x0f0f_0f0f),
            (2, 0x3333_3333),
            (1, 0x5555_5555),
        ]
        .into_iter()
        .fold(cell, |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    class << 20 | spread(left - right) << 1 | spread(top - bottom)
}
