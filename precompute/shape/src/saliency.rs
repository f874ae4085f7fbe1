//! The importance paper's saliency (its section 3.2, after Lee, Varshney and Jacobs 2005).
//!
//! Eq. 1 is κ(x, d₁) − κ(x, d₂), in which the mean curvature at x cancels. What is left along d is
//! dᵀDd / (1 − dᵀnnᵀd), for the deviator D of the curvature tensor. We blur D and nnᵀ, which is
//! linear and can be done on cells, and divide afterwards. The time is linear in the vertices.

use std::ops::AddAssign;

use drypoint_cache::{Geometry, Saliency};
use glam::{Vec3, Vec3A, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use crate::cells::{Groups, Lists, around};
use crate::meyer::{self, Principal};
use crate::quantile;

/// The five scales, in units of `SCALE_UNIT`.
pub const SCALES: [u32; 5] = [2, 3, 4, 5, 6];
/// As a share of the diagonal of the part's box.
pub const SCALE_UNIT: f32 = 0.003;
/// (1 − d²/r²)² with this r, in sigmas, follows eq. 2 cut off at 2σ and averaged over a cell.
const REACH: f32 = 2.4;
/// The side of the cells for which the blur is evaluated, in sigmas. Larger ones cost accuracy.
const SITE: f32 = 1.0 / 3.0;
/// This share of the surface is less salient than 1, so that a few spikes cannot dim the rest.
const FULL_QUANTILE: f32 = 0.95;

pub fn saliency(geometry: &Geometry) -> Saliency {
    let principal = meyer::principal(geometry);
    let [low, high] = geometry.bounds.map(Vec3::from);
    let unit = SCALE_UNIT * low.distance(high);
    let grains = Grains::new(geometry, &principal, unit);
    let values = compose(geometry, &principal, |scale| {
        mean_difference(&grains, &principal, scale as f32 * unit)
    });
    Saliency {
        values: values.into(),
    }
}

/// Differences of `blurred` between each scale and its double, normalised, weighted and summed.
pub fn compose(
    geometry: &Geometry,
    principal: &[Principal],
    blurred: impl Fn(u32) -> Vec<f32> + Sync,
) -> Vec<f32> {
    let mut scales: Vec<_> = SCALES
        .iter()
        .flat_map(|&scale| [scale, 2 * scale])
        .collect();
    scales.sort_unstable();
    scales.dedup();
    let maps: Vec<_> = scales
        .par_iter()
        .with_max_len(1)
        .map(|&scale| blurred(scale))
        .collect();
    let map = |scale| &maps[scales.partition_point(|&other| other < scale)];
    let weighted: Vec<_> = SCALES
        .par_iter()
        .map(|&scale| {
            let pairs = map(scale).iter().zip(map(2 * scale));
            let differences: Vec<_> = pairs.map(|(fine, coarse)| (fine - coarse).abs()).collect();
            (suppression(geometry, &differences), differences)
        })
        .collect();

    let sum = |vertex| {
        weighted
            .iter()
            .map(|(weight, map): &(f32, Vec<f32>)| weight * map[vertex])
            .sum()
    };
    let mut values: Vec<f32> = (0..principal.len())
        .map(|vertex: usize| sum(vertex))
        .collect();
    let sample = quantile::sample(&values).zip(quantile::sample(principal));
    let sample = sample.map(|(&value, at)| (value, at.area)).collect();
    let full = quantile::weighted(sample, FULL_QUANTILE).max(f32::MIN_POSITIVE);
    values
        .iter_mut()
        .for_each(|value| *value = (*value / full).min(1.0));
    values
}

/// The factor that normalises a map and weights it by (max − mean local max)², so that a scale
/// with a few peaks counts for more than one with many.
fn suppression(geometry: &Geometry, map: &[f32]) -> f32 {
    let mut is_peak: Vec<_> = map.iter().map(|&value| value > 0.0).collect();
    for face in geometry.faces.iter() {
        let [a, b, c] = face.corners.map(|vertex| map[vertex as usize]);
        let most = a.max(b).max(c);
        for (vertex, value) in face.corners.into_iter().zip([a, b, c]) {
            is_peak[vertex as usize] &= value == most;
        }
    }
    let peaks = map.iter().zip(is_peak).filter(|(_, is_peak)| *is_peak);
    let (most, sum, count) = peaks.fold(
        (0.0_f32, 0.0_f64, 0_u32),
        |(most, sum, count), (&peak, _)| (most.max(peak), sum + f64::from(peak), count + 1),
    );
    if count == 0 {
        return 0.0;
    }
    let others = (sum - f64::from(most)) / f64::from((count - 1).max(1));
    (1.0 - others as f32 / most).powi(2) / most
}

/// Sums weighted by area. Both tensors have a known trace, so five numbers hold each.
#[derive(Clone, Copy, Default)]
struct Moments {
    /// The position, and the area.
    place: Vec4,
    deviator: Vec4,
    normal: Vec4,
    /// The fifth numbers of the two.
    rest: Vec4,
}

/// ddᵀ as xx, yy, xy, yz, and zx.
#[inline]
fn outer(d: Vec3) -> (Vec4, f32) {
    (d.xyxy() * d.xyyz(), d.z * d.x)
}

impl Moments {
    #[inline]
    fn of(position: Vec3, at: &Principal) -> Self {
        let (first, second) = (outer(at.direction), outer(at.normal.cross(at.direction)));
        let (normal, spread) = (
            outer(at.normal),
            (at.curvatures[0] - at.curvatures[1]) / 2.0,
        );
        Self {
            place: position.extend(1.0),
            deviator: (first.0 - second.0) * spread,
            normal: normal.0,
            rest: Vec4::new((first.1 - second.1) * spread, normal.1, 0.0, 0.0),
        }
        .scaled(at.area)
    }

    #[inline]
    fn scaled(&self, factor: f32) -> Self {
        Self {
            place: self.place * factor,
            deviator: self.deviator * factor,
            normal: self.normal * factor,
            rest: self.rest * factor,
        }
    }

    #[inline]
    fn centre(&self) -> Vec3A {
        Vec3A::from_vec4(self.place) / self.place.w.max(f32::MIN_POSITIVE)
    }

    /// The mean normal curvature along the projections of `d`, less the mean curvature.
    #[inline]
    fn deviation(&self, d: Vec3) -> f32 {
        let ((square, zx), zz) = (outer(d), d.z * d.z);
        let form = square * Vec4::new(1.0, 1.0, 2.0, 2.0) - Vec4::new(zz, zz, 0.0, 0.0);
        let area = self.place.w;
        let off_plane = self.normal.dot(form) + 2.0 * zx * self.rest.y + zz * area;
        (self.deviator.dot(form) + 2.0 * zx * self.rest.x) / (area - off_plane).max(0.05 * area)
    }
}

impl AddAssign for Moments {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.place += other.place;
        self.deviator += other.deviator;
        self.normal += other.normal;
        self.rest += other.rest;
    }
}

fn sum_by_group(groups: &Groups, moments: impl Iterator<Item = Moments>) -> Vec<Moments> {
    let mut sums = vec![Moments::default(); groups.count()];
    for (&group, moments) in groups.of_point.iter().zip(moments) {
        sums[group as usize] += moments;
    }
    sums
}

/// The vertices summed by cells of side `SCALE_UNIT`, from which every scale starts.
struct Grains {
    of_vertex: Vec<u32>,
    moments: Vec<Moments>,
    centres: Vec<Vec3>,
    side: f32,
}

impl Grains {
    fn new(geometry: &Geometry, principal: &[Principal], side: f32) -> Self {
        let positions = || geometry.vertices.iter().map(|vertex| vertex.position);
        let groups = Groups::new(positions(), side, principal.len().min(1 << 17));
        let of_vertices = positions()
            .zip(principal)
            .map(|(position, at)| Moments::of(position, at));
        let moments = sum_by_group(&groups, of_vertices);
        Self {
            of_vertex: groups.of_point,
            centres: moments.iter().map(|grain| grain.centre().into()).collect(),
            moments,
            side,
        }
    }
}

/// Eq. 3 at every vertex. The blur is evaluated once for each site, from cells of side σ.
fn mean_difference(grains: &Grains, principal: &[Principal], sigma: f32) -> Vec<f32> {
    // At the finest scales the grains are the sites.
    let share = (grains.side / (SITE * sigma)).powi(2);
    let expected = (grains.centres.len() as f32 * share) as usize;
    let by_site =
        (share < 0.99).then(|| Groups::new(grains.centres.iter().copied(), sigma * SITE, expected));
    let merged = by_site
        .as_ref()
        .map(|groups| sum_by_group(groups, grains.moments.iter().copied()));
    let blurred = blur(merged.as_ref().unwrap_or(&grains.moments), sigma);

    let difference = |(&grain, at): (&u32, &Principal)| {
        let site = by_site
            .as_ref()
            .map_or(grain, |groups| groups.of_point[grain as usize]);
        let blurred = &blurred[site as usize];
        if at.area == 0.0 {
            return 0.0;
        }
        blurred.deviation(at.direction) - blurred.deviation(at.normal.cross(at.direction))
    };
    grains
        .of_vertex
        .iter()
        .zip(principal)
        .map(difference)
        .collect()
}

/// For each site, the sum of those round it, weighted by eq. 2.
fn blur(sites: &[Moments], sigma: f32) -> Vec<Moments> {
    let by_source = Groups::new(
        sites.iter().map(|site| site.centre().into()),
        sigma,
        sites.len() / 2,
    );
    let sources = sum_by_group(&by_source, sites.iter().copied());
    let centres: Vec<_> = sources.iter().map(Moments::centre).collect();
    let reach = REACH * sigma;
    let blocks = Groups::new(
        centres.iter().map(|&centre| centre.into()),
        reach,
        centres.len() / 4,
    );
    let (sources_of_block, sites_of_source) =
        (Lists::of_groups(&blocks), Lists::of_groups(&by_source));

    let mut blurred = vec![Moments::default(); sites.len()];
    // The sources round a block, and their coordinates in reaches, four to a vector.
    let (mut near, mut places) = (Vec::<u32>::new(), Vec::<[Vec4; 3]>::new());
    // In the order of the vertices, which keeps neighbours in the processor's cache.
    let mut cells: Vec<_> = blocks
        .of_cell
        .iter()
        .map(|(&cell, &block)| (block, cell))
        .collect();
    cells.sort_unstable();
    for (block, cell) in cells {
        near.clear();
        for &block in around(cell).filter_map(|cell| blocks.of_cell.get(&cell)) {
            near.extend(sources_of_block.get(block as usize));
        }
        places.clear();
        places.resize(near.len().div_ceil(4), [Vec4::INFINITY; 3]);
        for (index, &source) in near.iter().enumerate() {
            let centre = centres[source as usize] / reach;
            (0..3).for_each(|axis| places[index / 4][axis][index % 4] = centre[axis]);
        }
        let own = sources_of_block.get(block as usize).iter();
        for &site in own.flat_map(|&source| sites_of_source.get(source as usize)) {
            let centre = sites[site as usize].centre() / reach;
            let (mut sum, mut weights) = (Moments::default(), [[0.0; 4]; 16]);
            for (near, places) in near.chunks(64).zip(places.chunks(16)) {
                let mut within = 0_u64;
                for (index, ([x, y, z], weights)) in places.iter().zip(&mut weights).enumerate() {
                    let (x, y, z) = (x - centre.x, y - centre.y, z - centre.z);
                    let falloff = 1.0 - (x * x + y * y + z * z);
                    within |= u64::from(falloff.cmpgt(Vec4::ZERO).bitmask()) << (4 * index);
                    *weights = (falloff * falloff).to_array();
                }
                while within != 0 {
                    let index = within.trailing_zeros() as usize;
                    sum += sources[near[index] as usize].scaled(weights.as_flattened()[index]);
                    within &= within - 1;
                }
            }
            blurred[site as usize] = sum;
        }
    }
    blurred
}
