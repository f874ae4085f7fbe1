//! What one view shows at each place: where a leader may land, and what hides a trail.

use std::collections::BTreeMap;

use drypoint_cache::Model;
use drypoint_lines::View;
use drypoint_surfaces::Surfaces;
use glam::{DVec2, DVec3, IVec2, Vec2};

/// A larger view is sampled more coarsely.
const LONGEST_SIDE: f64 = 2000.0;
const PAPER: u32 = u32::MAX;
/// A point counts as seen if it is within this many pixels' depth of the surface in front.
const DEPTH_SLACK: f64 = 2.0;
/// A leader chooses among this many spots.
const MOST_ANCHORS: usize = 16;

pub struct Sight {
    /// In samples.
    view: View,
    /// Samples to a pixel of the view that was given.
    factor: f64,
    /// Each sample's instance and depth.
    samples: Vec<(u32, f32)>,
}

impl Sight {
    pub fn new(model: &Model, full: &View) -> Self {
        let factor = (LONGEST_SIDE / f64::from(full.size.max_element())).min(1.0);
        let view = View {
            size: (full.size.as_dvec2() * factor).ceil().as_uvec2(),
            focal: full.focal * factor,
            centre: full.centre * factor,
            ..*full
        };
        let surfaces = Surfaces::new(model, &view);
        let samples = surfaces.image((PAPER, f32::INFINITY), |hit| {
            (hit.instance.0, hit.depth as f32)
        });
        Self {
            view,
            factor,
            samples,
        }
    }

    fn index(&self, sample: IVec2) -> Option<usize> {
        let size = self.view.size.as_ivec2();
        (sample.cmpge(IVec2::ZERO).all() && sample.cmplt(size).all())
            .then(|| (sample.y * size.x + sample.x) as usize)
    }

    /// The pixel of a point in the file's coordinates, unless it is hidden or out of the picture.
    /// With a `reach` of 1, a point on an edge is seen if it is at any sample beside it.
    pub fn sees(&self, point: DVec3, reach: i32) -> Option<Vec2> {
        let point = self.view.to_view(point);
        let at = self.view.project(point);
        self.index(at.floor().as_ivec2())
            .filter(|_| point.z > 0.0)?;
        let nearest = (point.z - DEPTH_SLACK * self.view.pixel_size(point.z)) as f32;
        let around = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| IVec2::new(x, y)));
        let mut around = around.filter_map(|step| self.index(at.as_ivec2() + step));
        around
            .any(|index| self.samples[index].1 >= nearest)
            .then(|| (at / self.factor).as_vec2())
    }

    fn pixel(&self, index: usize) -> Vec2 {
        let width = self.view.size.x as usize;
        ((DVec2::new((index % width) as f64, (index / width) as f64) + 0.5) / self.factor).as_vec2()
    }

    /// The pixels at which any part shows.
    pub fn covered(&self) -> impl Iterator<Item = Vec2> {
        let all = 0..self.samples.len();
        all.filter(|&index| self.samples[index].0 != PAPER)
            .map(|index| self.pixel(index))
    }

    /// For each of `count` groups, pixels that lie well inside what shows of its instances.
    /// `groups` lists those of each instance. An `em` from the edge is far enough.
    pub fn anchors(&self, groups: &[Vec<usize>], count: usize, em: f32) -> Vec<Vec<Vec2>> {
        let enough = (f64::from(em) * self.factor).max(1.0) as u16;
        // The deepest sample of each group in each square of the picture.
        let mut deepest = vec![BTreeMap::<[i32; 2], (u16, Vec2)>::new(); count];
        for (index, depth) in self
            .insets()
            .into_iter()
            .enumerate()
            .filter(|own| own.1 > 0)
        {
            let pixel = self.pixel(index);
            for &group in &groups[self.samples[index].0 as usize] {
                let best = deepest[group]
                    .entry((pixel / (2.0 * em)).as_ivec2().into())
                    .or_default();
                if depth > best.0 {
                    *best = (depth, pixel);
                }
            }
        }
        let choose = |squares: BTreeMap<_, (u16, Vec2)>| {
            let most = squares.values().map(|own| own.0).max().unwrap_or(0);
            let good = squares
                .values()
                .filter(|own| own.0 >= (most - most / 4).min(enough));
            let good: Vec<Vec2> = good.map(|own| own.1).collect();
            let step = good.len().div_ceil(MOST_ANCHORS).max(1);
            good.into_iter().step_by(step).collect()
        };
        deepest.into_iter().map(choose).collect()
    }

    /// How many samples each lies inside its instance's patch. Paper has zero.
    fn insets(&self) -> Vec<u16> {
        let (width, count) = (self.view.size.x as usize, self.samples.len());
        let first = |sample: &(u32, f32)| if sample.0 == PAPER { 0 } else { u16::MAX };
        let mut insets: Vec<u16> = self.samples.iter().map(first).collect();
        let mut lower = |index: usize, others: [Option<usize>; 2]| {
            if insets[index] > 0 {
                let is_same = |other: &usize| self.samples[*other].0 == self.samples[index].0;
                let [a, b] =
                    others.map(|other| other.filter(is_same).map_or(0, |other| insets[other]));
                insets[index] = insets[index].min(a.min(b).saturating_add(1));
            }
        };
        for index in 0..count {
            lower(
                index,
                [
                    (index % width > 0).then(|| index - 1),
                    index.checked_sub(width),
                ],
            );
        }
        for index in (0..count).rev() {
            let below = Some(index + width).filter(|&below| below < count);
            lower(
                index,
                [((index + 1) % width > 0).then_some(index + 1), below],
            );
        }
        insets
    }
}
