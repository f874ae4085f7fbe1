//! The areas where one material or one named group of one part is seen, as closed rings.

use std::collections::BTreeMap;
use std::ops::Range;

use drypoint_cache::{InstanceId, Model};
use drypoint_lines::{View, material_index};
use glam::{DVec2, IVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::Surfaces;
use crate::band::{Band, PAPER};
use crate::guides::Guides;
use crate::raster::Raster;
use crate::sample::Sample;

/// Samples to a pixel each way, while that makes no more than [`MOST_SAMPLES`].
const OVERSAMPLING: f64 = 2.0;
const MOST_SAMPLES: f64 = 2e7;
/// In samples: how far from an exact edge the border between the samples may be found.
const OFF_EDGE: f64 = 1.25;
/// Along a row, bands are asked for at every so many samples, and at all between two that differ.
const BAND_STRIDE: usize = 4;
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

/// An instance, and a material or a group.
type Piece = (InstanceId, Option<u32>);
/// An instance, a material or a group, and a band.
type Area = (InstanceId, Option<u32>, i32);
/// `None` is bare paper.
type Label = Option<Area>;

/// One view's surfaces, sampled finely, and the lines that borders follow.
pub struct Patcher<'a> {
    surfaces: Surfaces<'a>,
    /// Samples to a pixel.
    factor: f32,
    guides: Guides,
}

impl<'a> Patcher<'a> {
    /// `lines` are the segments of the view's lines. A border that runs along one, or within `reach`
    /// of it, is laid exactly on it. Both are in pixels.
    pub fn new(model: &'a Model, view: &View, lines: Vec<[DVec2; 2]>, reach: f64) -> Self {
        let pixels = view.size.as_dvec2();
        let factor = OVERSAMPLING.min((MOST_SAMPLES / pixels.element_product()).sqrt());
        let fine = View {
            size: (pixels * factor).ceil().as_uvec2(),
            focal: view.focal * factor,
            centre: view.centre * factor,
            ..*view
        };
        Self {
            surfaces: Surfaces::new(model, &fine),
            factor: factor as f32,
            guides: Guides::new(lines, reach.max(OFF_EDGE / factor)),
        }
    }

    pub fn patches(&self, by: PatchBy) -> Vec<Patch> {
        self.patches_in_bands(by, |_| Some(0))
    }

    /// As [`Self::patches`], cut wherever `band` changes, and without the places where it gives none.
    pub fn patches_in_bands(
        &self,
        by: PatchBy,
        band: impl Fn(&Sample) -> Option<i32> + Sync,
    ) -> Vec<Patch> {
        let (labels, mut samples) = Labels::new(&self.surfaces, self.factor, by, band);
        let mut found: BTreeMap<_, Vec<Vec<Vec2>>> = BTreeMap::new();
        // Every ring runs along the top of some sample, so those are all the starts that are needed.
        let mut is_traced = FxHashSet::default();
        for (sample, label) in labels.tops() {
            if !is_traced.contains(&sample) {
                let ring = self.straightened(labels.trace(sample, &mut is_traced));
                if area(&ring) * self.factor.powi(2) >= LEAST_AREA {
                    found.entry(label).or_default().push(ring);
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

    /// From a traced ring to pixels. Each border between two areas is fitted in a direction that
    /// does not depend on which of them asks, so that both get the same points.
    fn straightened(&self, mut ring: Vec<(Vec2, bool)>) -> Vec<Vec2> {
        let key = |point: &(Vec2, bool)| (point.0 * 2.0).as_ivec2().to_array();
        let start = (0..ring.len()).min_by_key(|&index| (!ring[index].1, key(&ring[index])));
        ring.rotate_left(start.unwrap_or(0));
        ring.push((ring[0].0, true));
        let (mut points, mut from) = (Vec::new(), 0);
        for to in (1..ring.len()).filter(|&index| ring[index].1) {
            let steps = ring[from..=to].iter();
            let is_backwards = steps.clone().rev().map(key).lt(steps.clone().map(key));
            let mut border: Vec<Vec2> = steps.map(|point| point.0 / self.factor).collect();
            if is_backwards {
                border.reverse();
            }
            border = self.guides.fit(&border, self.factor.recip());
            if is_backwards {
                border.reverse();
            }
            points.extend(&border[1..]);
            from = to;
        }
        points
    }
}

/// The runs of a row that show one material or group of one instance.
fn runs_of(raster: &Raster, band: &Band, y: usize, by: PatchBy) -> Vec<(Piece, Range<usize>)> {
    let mut runs: Vec<(Piece, Range<usize>)> = Vec::new();
    for (number, columns) in band.runs(y).filter(|run| run.0 != PAPER) {
        let (instance, face) = raster.face(number);
        let groups = &raster.geometry(instance).regions;
        let index = match by {
            PatchBy::Material => material_index(raster.model, instance, face).map(|k| k as u32),
            PatchBy::Group => {
                (groups.of_face.get(face.index()).copied()).filter(|_| groups.are_groups)
            }
        };
        match runs.last_mut() {
            Some((piece, run)) if *piece == (instance, index) && run.end == columns.start => {
                run.end = columns.end;
            }
            _ => runs.push(((instance, index), columns)),
        }
    }
    runs
}

/// For each row of samples, the column at which each label starts. Paper comes first and last.
struct Labels(Vec<Vec<(i32, Label)>>);

impl Labels {
    /// Also gives the middle of each run of samples, by area. There are `factor` samples to a pixel.
    fn new(
        Surfaces { raster, bands }: &Surfaces,
        factor: f32,
        by: PatchBy,
        band_of: impl Fn(&Sample) -> Option<i32> + Sync,
    ) -> (Self, BTreeMap<Area, Vec<Sample>>) {
        let row = |band: &Band, y: usize| {
            let sample = |x: usize| {
                let (instance, face) = raster.face(band.face_at(x, y));
                Sample {
                    pixel: (Vec2::new(x as f32, y as f32) + 0.5) / factor,
                    depth: raster.nearness.depth(band.nearness_at(x, y)),
                    instance,
                    face,
                }
            };
            let mut starts = vec![(i32::MIN, None)];
            let mut start = |x: usize, label: Label| {
                starts.pop_if(|last| last.0 == x as i32);
                if starts[starts.len() - 1].1 != label {
                    starts.push((x as i32, label));
                }
            };
            for ((instance, index), columns) in runs_of(raster, band, y, by) {
                let label = |x: usize| Some((instance, index, band_of(&sample(x))?));
                let (mut from, mut own) = (columns.start, label(columns.start));
                start(from, own);
                while from + 1 < columns.end {
                    let to = (from + BAND_STRIDE).min(columns.end - 1);
                    let next = label(to);
                    if next != own {
                        (from + 1..to).for_each(|x| start(x, label(x)));
                        start(to, next);
                    }
                    (from, own) = (to, next);
                }
                start(columns.end, None);
            }
            let middle = |[(from, label), (to, _)]: &[(i32, Label); 2]| {
                Some(((*label)?, sample(from.midpoint(*to) as usize)))
            };
            let middles: Vec<_> = starts.array_windows().filter_map(middle).collect();
            (starts, middles)
        };
        let rows = |band: &Band| band.rows.clone().map(|y| row(band, y)).collect::<Vec<_>>();
        let (starts, middles): (Vec<_>, Vec<_>) = bands.par_iter().flat_map_iter(rows).unzip();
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

pub(crate) fn area(ring: &[Vec2]) -> f32 {
    let fan = ring
        .windows(2)
        .map(|pair| (pair[0] - ring[0]).perp_dot(pair[1] - ring[0]));
    fan.sum::<f32>().abs() / 2.0
}
