//! Eqs. 2 and 3: the weighted sum of the sources round each vertex.
//!
//! Consecutive vertices of the tour lie close together, and so do consecutive sources. So the tour
//! is split again and again, and each run keeps the blocks of sources that reach its box.

use fearless_simd::prelude::*;
use glam::Vec3A;
use rayon::prelude::*;

use super::sources::{Sources, square};
use super::{Blurs, SCALES};
use crate::lanes::{
    Block, Floats, GRAIN, LANES, Mask, lane_numbers, only, per_block, rows, splat, widest,
};
use crate::meyer::Principals;
use crate::vectors::Vec3s;

/// The runs that one is split into.
const BRANCHES: usize = 4;

/// The least corner and the greatest.
type Bounds = [Vec3A; 2];
/// For each scale, the numbers of some blocks of its sources.
type Near = [Vec<u32>; SCALES.len()];

pub fn at_vertices(principals: &Principals, scales: &[Sources]) -> Vec<Blurs> {
    let count = principals.places.len();
    let bounds = per_block!(count, |simd, block| {
        let bends = principals.bends(simd, &block);
        bounds_of(bends.position, bends.area.simd_gt(0.0))
    });
    let blur = Blur {
        principals,
        scales,
        bounds: bounds.collect(),
    };
    let mut blurs = vec![[0.0; SCALES.len()]; count.next_multiple_of(LANES)];
    let all = std::array::from_fn(|scale| (0..scales[scale].positions.len() as u32).collect());
    blur.fill(0, blurs.as_chunks_mut().0, &all);
    let places = principals.places.par_iter().with_min_len(GRAIN * LANES);
    places.map(|&place| blurs[place as usize]).collect()
}

#[inline(always)]
fn bounds_of<S: Simd>(points: Vec3s<S>, mask: Mask<S>) -> Bounds {
    let far = Vec3s::splat(points.x.simd, glam::Vec3::splat(1e6));
    let (low, high) = (
        Vec3s::select(mask, points, far),
        Vec3s::select(mask, points, far * -1.0),
    );
    [
        Vec3A::new(low.x.reduce_min(), low.y.reduce_min(), low.z.reduce_min()),
        Vec3A::new(
            high.x.reduce_max(),
            high.y.reduce_max(),
            high.z.reduce_max(),
        ),
    ]
}

struct Blur<'a> {
    principals: &'a Principals,
    scales: &'a [Sources],
    /// Of each block's vertices.
    bounds: Vec<Bounds>,
}

impl Blur<'_> {
    /// Fills the run of blocks from `first` on, whose sources are all among `outer`.
    fn fill(&self, first: usize, run: &mut [[Blurs; LANES]], outer: &Near) {
        let boxes = self.bounds[first..][..run.len()].iter().copied();
        let Some(bounds) = boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) else {
            return;
        };
        let mut near = outer.clone();
        widest!(|simd| for (scale, blocks) in near.iter_mut().enumerate() {
            let (mut count, filter) = (0, SourceFilter::new(simd, &self.scales[scale], bounds));
            for &block in &outer[scale] {
                blocks[count] = block;
                count += usize::from(filter.passes(block).any_true());
            }
            blocks.truncate(count);
        });

        if run.len() <= BRANCHES {
            let longest = near.iter().map(Vec::len).max().unwrap_or(0);
            let mut chosen = vec![0; (longest + 1) * LANES];
            return widest!(|simd| for (index, blurs) in run.iter_mut().enumerate() {
                let block = Block::new(simd, first + index, self.principals.places.len());
                *blurs = rows(self.at_block(simd, &block, &near, &mut chosen));
            });
        }
        let size = BRANCHES.pow((run.len() - 1).ilog(BRANCHES));
        let fill = |(index, part)| self.fill(first + index * size, part, &near);
        if run.len() < GRAIN {
            run.chunks_mut(size).enumerate().for_each(fill);
        } else {
            run.par_chunks_mut(size).enumerate().for_each(fill);
        }
    }

    /// `chosen` is room for the numbers of the sources.
    #[inline(always)]
    fn at_block<S: Simd>(
        &self,
        simd: S,
        block: &Block,
        near: &Near,
        chosen: &mut [u32],
    ) -> [Floats<S>; SCALES.len()] {
        let bends = self.principals.bends(simd, block);
        let (greater, lesser) = (Form::along(bends.frame.u), Form::along(bends.frame.v));
        let mut blurs = [splat(simd, 0.0); SCALES.len()];
        for (scale, sources) in self.scales.iter().enumerate() {
            let (mut count, filter) = (
                0,
                SourceFilter::new(simd, sources, self.bounds[block.index]),
            );
            for &near in &near[scale] {
                let reaches = filter.passes(near);
                let numbers = (lane_numbers(simd) + near * LANES as u32).compress(reaches);
                numbers.store_slice(&mut chosen[count..][..LANES]);
                count += reaches.to_bitmask().count_ones() as usize;
            }
            let sums = weighted_sums(
                sources,
                &chosen[..count],
                bends.position * sources.per_reach,
            );
            let difference = greater.deviation(&sums) - lesser.deviation(&sums);
            blurs[scale] = only(bends.area.simd_gt(0.0), difference);
        }
        blurs
    }
}

/// Finds the sources that reach a box.
struct SourceFilter<'a, S: Simd> {
    positions: &'a [[[f32; LANES]; 3]],
    low: Vec3s<S>,
    high: Vec3s<S>,
}

impl<'a, S: Simd> SourceFilter<'a, S> {
    #[inline(always)]
    fn new(simd: S, sources: &'a Sources, [low, high]: Bounds) -> Self {
        Self {
            positions: &sources.positions,
            low: Vec3s::splat(simd, (low * sources.per_reach).into()),
            high: Vec3s::splat(simd, (high * sources.per_reach).into()),
        }
    }

    #[inline(always)]
    fn passes(&self, block: u32) -> Mask<S> {
        let (Self { low, high, .. }, simd) = (self, self.low.x.simd);
        let [x, y, z] = self.positions[block as usize];
        let place = Vec3s::new(x.simd_into(simd), y.simd_into(simd), z.simd_into(simd));
        let nearest = Vec3s::new(
            place.x.max(low.x).min(high.x),
            place.y.max(low.y).min(high.y),
            place.z.max(low.z).min(high.z),
        );
        (place - nearest).length_squared().simd_lt(1.0)
    }
}

/// The [`Moments`](super::sources::Moments) that follow the position: the area and two tensors.
type Sums<S> = [Floats<S>; 11];

/// `position` is in reaches.
#[inline(always)]
fn weighted_sums<S: Simd>(sources: &Sources, chosen: &[u32], position: Vec3s<S>) -> Sums<S> {
    let simd = position.x.simd;
    let mut sums = [splat(simd, 0.0); 11];
    for &source in chosen {
        let [x, y, z, moments @ ..] = &sources.moments[source as usize];
        let (x, y, z) = (position.x - *x, position.y - *y, position.z - *z);
        let falloff = x.mul_add(x, y.mul_add(y, z.mul_sub(z, 1.0))).min(0.0);
        let weight = falloff * falloff;
        for (index, sum) in sums.iter_mut().enumerate() {
            *sum = weight.mul_add(moments[index], *sum);
        }
    }
    sums
}

/// dᵀTd, as weights for the [`square`] of a tensor T and for its trace.
struct Form<S: Simd> {
    square: [Floats<S>; 5],
    trace: Floats<S>,
}

impl<S: Simd> Form<S> {
    #[inline(always)]
    fn along(d: Vec3s<S>) -> Self {
        let ([xx, yy, xy, yz, zx], zz) = (square(d), d.z * d.z);
        Self {
            square: [xx - zz, yy - zz, xy + xy, yz + yz, zx + zx],
            trace: zz,
        }
    }

    /// The mean normal curvature along the projections of d, less the mean curvature.
    #[inline(always)]
    fn deviation(&self, sums: &Sums<S>) -> Floats<S> {
        let area = sums[0].max(1e-30);
        let (mut bend, mut off_plane) = (splat(area.simd, 0.0), self.trace * area);
        for (index, weight) in self.square.iter().enumerate() {
            bend = weight.mul_add(sums[1 + index], bend);
            off_plane = weight.mul_add(sums[6 + index], off_plane);
        }
        bend / (area - off_plane).max(area * 0.05)
    }
}
