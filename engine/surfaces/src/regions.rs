//! The areas where one material or one named group of one part is seen, as closed rings.

use std::collections::BTreeMap;

use drypoint_cache::{InstanceId, Model};
use drypoint_lines::{View, material_index};
use drypoint_marks::simplified;
use glam::{IVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::band::{Band, PAPER};
use crate::raster::Raster;
use crate::sample::Sample;

/// Samples to a pixel each way, while that makes no more than [`MOST_SAMPLES`].
const OVERSAMPLING: f64 = 2.0;
const MOST_SAMPLES: f64 = 2e7;
/// In samples: just enough to straighten the steps of a slanting edge.
const TOLERANCE: f32 = 0.7;
/// In square samples: a smaller ring would vanish under its own outline.
const LEAST_AREA: f32 = 3.0;

/// What parts an instance into patches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchBy {
    Material,
    /// Those of its regions that the file names.
    Group,
}

/// All that is seen of one material or group of one instance, within one band.
#[derive(Clone, Debug)]
pub struct Patch {
    pub instance: InstanceId,
    /// Index into [`Model::materials`], or into the instance's nodes.
    pub index: Option<u32>,
    /// In pixels, to be filled by the even-odd rule. Neighbours share their borders exactly.
    pub rings: Vec<Vec<Vec2>>,
    /// At least one point of it, and one for each row of samples in each of its pieces.
    pub samples: Vec<Sample>,
}

/// An instance, a material or a group, and a band.
type Area = (InstanceId, Option<u32>, i32);
/// `None` is bare paper.
type Label = Option<Area>;

pub fn patches(model: &Model, view: &View, by: PatchBy) -> Vec<Patch> {
    patches_in_bands(model, view, by, |_| Some(0))
}

/// As [`patches`], cut wherever `band` changes, and without the places where it gives none.
pub fn patches_in_bands(
    model: &Model,
    view: &View,
    by: PatchBy,
    band: impl Fn(&Sample) -> Option<i32> + Sync,
) -> Vec<Patch> {
    let pixels = view.size.as_dvec2();
    let factor = OVERSAMPLING.min((MOST_SAMPLES / pixels.element_product()).sqrt());
    let fine = View {
        size: (pixels * factor).ceil().as_uvec2(),
        focal: view.focal * factor,
        centre: view.centre * factor,
        ..*view
    };
    let (labels, mut samples) = Labels::new(&Raster::new(model, &fine), factor as f32, by, band);
    let mut found: BTreeMap<_, Vec<Vec<Vec2>>> = BTreeMap::new();
    // Every ring runs along the top of some sample, so those are all the starts that are needed.
    let mut is_traced = FxHashSet::default();
    for (sample, label) in labels.tops() {
        if !is_traced.contains(&sample) {
            let ring = straightened(labels.trace(sample, &mut is_traced));
            if area(&ring) >= LEAST_AREA {
                let ring = ring.iter().map(|point| point / factor as f32);
                found.entry(label).or_default().push(ring.collect());
            }
        }
    }
    let patch = |(area, rings): (Area, _)| Patch {
        instance: area.0,
        index: area.1,
        samples: samples.remove(&area).unwrap_or_default(),
        rings,
    };
    found.into_iter().map(patch).collect()
}

/// For each row of samples, the column at which each label starts. Paper comes first and last.
struct Labels(Vec<Vec<(i32, Label)>>);

impl Labels {
    /// Also gives the middle of each run of samples, by area. There are `factor` samples to a pixel.
    fn new(
        raster: &Raster,
        factor: f32,
        by: PatchBy,
        band_of: impl Fn(&Sample) -> Option<i32> + Sync,
    ) -> (Self, BTreeMap<Area, Vec<Sample>>) {
        let row = |band: &Band, y: usize| {
            let mut labelled = Vec::with_capacity(band.columns.len() + 1);
            for (number, columns) in band.runs(y).filter(|run| run.0 != PAPER) {
                let (instance, face) = raster.face(number);
                let groups = &raster.geometry(instance).regions;
                let index = match by {
                    PatchBy::Material => {
                        material_index(raster.model, instance, face).map(|k| k as u32)
                    }
                    PatchBy::Group => groups
                        .of_face
                        .get(face.index())
                        .copied()
                        .filter(|_| groups.are_groups),
                };
                labelled.extend(columns.filter_map(|x| {
                    let sample = Sample {
                        pixel: (Vec2::new(x as f32, y as f32) + 0.5) / factor,
                        depth: raster.nearness.depth(band.nearness_at(x, y)),
                        instance,
                        face,
                    };
                    Some((x as i32, (instance, index, band_of(&sample)?), sample))
                }));
            }
            let (mut starts, mut middles) = (vec![(i32::MIN, None)], Vec::new());
            for run in labelled.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1) {
                let (x, area, _) = run[0];
                starts.pop_if(|last| last.0 == x);
                starts.extend([(x, Some(area)), (x + run.len() as i32, None)]);
                middles.push((area, run[run.len() / 2].2));
            }
            (starts, middles)
        };
        let rows = |band: Band| band.rows.clone().map(|y| row(&band, y)).collect::<Vec<_>>();
        let (starts, middles): (Vec<_>, Vec<_>) = raster.bands().flat_map_iter(rows).unzip();
        let mut samples: BTreeMap<Area, Vec<Sample>> = BTreeMap::new();
        for (area, sample) in middles.into_iter().flatten() {
            samples.entry(area).or_default().push(sample);
        }
        (Self(starts), samples)
    }

    fn at(&self, sample: IVec2) -> Label {
        let row = self.0.get(sample.y as usize)?;
        row[row.partition_point(|start| start.0 <= sample.x) - 1].1
    }

    /// The first of each run of samples that have one label, and another above them.
    fn tops(&self) -> impl Iterator<Item = (IVec2, Area)> {
        (0..self.0.len()).flat_map(move |y| {
            let both = self.0[y.saturating_sub(1)..=y].iter().flatten();
            both.filter_map(move |&(x, _)| {
                let sample = IVec2::new(x, y as i32);
                let label = self.at(sample)?;
                (self.at(sample - IVec2::Y) != Some(label)).then_some((sample, label))
            })
        })
    }

    /// Walks round the area of `start` from its top edge, with the area on the right. Gives the
    /// middle of each step, and each corner where three areas meet, marked `true`.
    fn trace(&self, start: IVec2, is_traced: &mut FxHashSet<IVec2>) -> Vec<(Vec2, bool)> {
        let own = self.at(start);
        let (mut sample, mut heading) = (start, IVec2::X);
        let mut points = Vec::new();
        loop {
            if heading == IVec2::X {
                is_traced.insert(sample);
            }
            let left = -heading.perp();
            let middle = sample.as_vec2() + 0.5 + 0.5 * left.as_vec2();
            points.push((middle, false));
            let [beside, ahead, across] =
                [left, heading, heading + left].map(|by| self.at(sample + by));
            let others = [ahead, across];
            let is_chequered = across == own && ahead != own;
            if is_chequered
                || others
                    .into_iter()
                    .any(|label| label != own && label != beside)
            {
                points.push((middle + 0.5 * heading.as_vec2(), true));
            }
            (sample, heading) = match (ahead == own, across == own) {
                (false, _) => (sample, -left),
                (true, false) => (sample + heading, heading),
                (true, true) => (sample + heading + left, left),
            };
            if (sample, heading) == (start, IVec2::X) {
                return points;
            }
        }
    }
}

/// Simplifies each border between two areas in a direction that does not depend on which of them
/// asks, so that both get the same points.
fn straightened(mut ring: Vec<(Vec2, bool)>) -> Vec<Vec2> {
    let key = |point: Vec2| (point * 2.0).as_ivec2().to_array();
    let start = (0..ring.len()).min_by_key(|&index| (!ring[index].1, key(ring[index].0)));
    ring.rotate_left(start.unwrap_or(0));
    ring.push((ring[0].0, true));
    let (mut points, mut from) = (Vec::new(), 0);
    for to in (1..ring.len()).filter(|&index| ring[index].1) {
        let mut border: Vec<Vec2> = ring[from..=to].iter().map(|point| point.0).collect();
        let is_backwards = border
            .iter()
            .rev()
            .map(|&p| key(p))
            .lt(border.iter().map(|&p| key(p)));
        if is_backwards {
            border.reverse();
        }
        border = simplified(&border, TOLERANCE);
        if is_backwards {
            border.reverse();
        }
        points.extend(&border[1..]);
        from = to;
    }
    points
}

pub(crate) fn area(ring: &[Vec2]) -> f32 {
    let fan = ring
        .windows(2)
        .map(|pair| (pair[0] - ring[0]).perp_dot(pair[1] - ring[0]));
    fan.sum::<f32>().abs() / 2.0
}
