//! The areas where one material of one part is seen, as closed rings.

use std::collections::BTreeMap;

use drypoint_cache::{InstanceId, Model};
use drypoint_marks::simplified;
use drypoint_scene::View;
use glam::{IVec2, Vec2};

use crate::Surfaces;

/// Samples to a pixel each way, while that makes no more than [`MOST_SAMPLES`].
const OVERSAMPLING: f64 = 2.0;
const MOST_SAMPLES: f64 = 2e7;
/// In samples: just enough to straighten the steps of a slanting edge.
const TOLERANCE: f32 = 0.7;
/// In square samples: a smaller ring would vanish under its own outline.
const LEAST_AREA: f32 = 3.0;

/// All that is seen of one material of one instance.
#[derive(Clone, Debug)]
pub struct Patch {
    pub instance: InstanceId,
    /// Index into [`Model::materials`].
    pub material: Option<u32>,
    /// In pixels, to be filled by the even-odd rule. Neighbours share their borders exactly.
    pub rings: Vec<Vec<Vec2>>,
}

type Label = Option<(InstanceId, Option<u32>)>;

pub fn patches(model: &Model, view: &View) -> Vec<Patch> {
    let pixels = view.size.as_dvec2();
    let factor = OVERSAMPLING.min((MOST_SAMPLES / pixels.element_product()).sqrt());
    let fine = View {
        size: (pixels * factor).ceil().as_uvec2(),
        focal: view.focal * factor,
        centre: view.centre * factor,
        ..*view
    };
    let labels = Labels {
        surfaces: Surfaces::new(model, &fine),
    };
    let mut found: BTreeMap<_, Vec<Vec<Vec2>>> = BTreeMap::new();
    let size = fine.size.as_ivec2();
    // Every ring runs along the top of some sample, so those are all the starts that are needed.
    let mut is_traced = vec![false; labels.surfaces.pixels.len()];
    for (index, hit) in labels.surfaces.pixels.iter().enumerate() {
        let above = index
            .checked_sub(size.x as usize)
            .map(|above| labels.surfaces.pixels[above]);
        let is_same_face = above.is_some_and(|a| (a.instance, a.face) == (hit.instance, hit.face));
        if is_same_face || is_traced[index] {
            continue;
        }
        let sample = IVec2::new(index as i32 % size.x, index as i32 / size.x);
        if let Some(label) = labels.at(sample)
            && labels.at(sample - IVec2::Y) != Some(label)
        {
            let ring = straightened(labels.trace(sample, &mut is_traced));
            if area(&ring) >= LEAST_AREA {
                let ring = ring.iter().map(|point| point / factor as f32);
                found.entry(label).or_default().push(ring.collect());
            }
        }
    }
    let patch = |((instance, material), rings)| Patch {
        instance,
        material,
        rings,
    };
    found.into_iter().map(patch).collect()
}

struct Labels<'a> {
    surfaces: Surfaces<'a>,
}

impl Labels<'_> {
    fn index(&self, sample: IVec2) -> Option<usize> {
        let size = self.surfaces.view.size.as_ivec2();
        let is_in = sample.cmpge(IVec2::ZERO).all() && sample.cmplt(size).all();
        is_in.then(|| (sample.y * size.x + sample.x) as usize)
    }

    fn at(&self, sample: IVec2) -> Label {
        let hit = self.surfaces.pixels[self.index(sample)?].get()?;
        let model = self.surfaces.model;
        let part = &model.parts[model.instances[hit.instance.index()].part];
        let material = part.geometry.faces[hit.face.index()].material;
        Some((
            hit.instance,
            part.materials.get(usize::from(material)).copied(),
        ))
    }

    /// Walks round the area of `start` from its top edge, with the area on the right. Gives the
    /// middle of each step, and each corner where three areas meet, marked `true`.
    fn trace(&self, start: IVec2, is_traced: &mut [bool]) -> Vec<(Vec2, bool)> {
        let own = self.at(start);
        let (mut sample, mut heading) = (start, IVec2::X);
        let mut points = Vec::new();
        loop {
            if let (IVec2::X, Some(index)) = (heading, self.index(sample)) {
                is_traced[index] = true;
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

fn area(ring: &[Vec2]) -> f32 {
    let fan = ring
        .windows(2)
        .map(|pair| (pair[0] - ring[0]).perp_dot(pair[1] - ring[0]));
    fan.sum::<f32>().abs() / 2.0
}
