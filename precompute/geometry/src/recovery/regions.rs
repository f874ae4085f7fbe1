//! Shares a patch out among the primitives that its vertices lie on.
//!
//! Few vertices lie on many primitives: any two facets side by side are a cylinder, any two circles
//! on one axis a sphere, and any three a torus. So a primitive must hold more than chance gives it,
//! and of two that overlap the larger wins.

use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use glam::DVec3;

use super::candidates::candidates;
use super::polygons::{Fold, Polygons, tilt};
use super::primitive::{Kind, Primitive};
use crate::NONE;
use crate::mesh::face_of;

/// Three points lie on some circle, and so do four that are symmetric. Five do not by chance.
const SURE_STOPS: usize = 5;
/// The vertices beyond a primitive's unknowns that make it sure.
const SPARE_VERTICES: usize = 3;
/// Steps are even if they differ by less than this share.
const EVEN: f64 = 0.03;
/// A face's longest step round its curve is at most this share of the whole, unless its steps are even.
const LONGEST_STEP: f64 = 0.7;
/// Vertices that are this many tolerances apart round a curve are at different stops.
const APART: f64 = 20.0;
/// A fan of more triangles than this is no accident.
const LARGEST_FAN: usize = 24;
/// A flat on a shaft turns through this many radians or more, and this many times as far as any facet.
const NARROWEST_FLAT: f64 = 0.2;
const FLAT_IS_WIDER: f64 = 2.1;
const MOST_FLATS: usize = 8;
/// Polygons that a region's coarseness is taken from.
const SAMPLES: usize = 32;
/// Radians. A region turns by more than this in all, or else its facets sag measurably.
const FLAT: f64 = 0.1;
/// Radians. A polygon that leaves a primitive less steeply is a facet of it, whose vertices are on
/// a trimming curve that was only approximate. A neighbouring face leaves by half a step or more.
const STRAYS: f64 = 0.004;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// Two equal steps, which may as well be two planes.
    Doubtful,
    /// Three equal steps.
    Even,
    Sure,
}

/// The polygons of one curved face.
pub struct Region {
    pub primitive: Primitive,
    pub polygons: Vec<u32>,
    pub support: Support,
    pub coarseness: Coarseness,
}

/// How coarsely a curved surface was cut.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coarseness {
    /// The farthest that an edge strays from the surface.
    pub sag: f64,
    /// The most that the normal turns along an edge, in radians.
    pub step: f64,
}

impl Coarseness {
    pub fn max(self, other: Self) -> Self {
        Self {
            sag: self.sag.max(other.sag),
            step: self.step.max(other.step),
        }
    }
}

impl Region {
    /// `None` if chance would explain it.
    pub fn new(polygons: &Polygons, primitive: Primitive, mut members: Vec<u32>) -> Option<Self> {
        if primitive.kind.is_ruled() {
            drop_flats(polygons, &primitive, &mut members);
        }
        if members.len() < 2 {
            return None;
        }
        let all = members.iter().flat_map(|&index| polygons.vertices(index));
        let mut vertices: Vec<u32> = all.copied().collect();
        vertices.sort_unstable();
        vertices.dedup();
        let points = vertices.iter().map(|&vertex| polygons.point(vertex));
        let points: Vec<DVec3> = points
            .filter(|&point| primitive.distance(point).abs() < 2.0 * primitive.tolerance)
            .collect();
        let start = polygons.get(members[0]).centre;
        let round = |curve: usize| {
            let turns = points.iter().map(|&p| primitive.turns(start, p)[curve]);
            support_of_turns(turns, APART * polygons.tolerance)
        };
        let support = match primitive.kind {
            Kind::Cylinder | Kind::Cone => round(0)?,
            Kind::Torus => round(1)?.min(round(0)?.max(Support::Even)),
            Kind::Sphere => has_inner_vertex(polygons, &members).then_some(Support::Sure)?,
        };
        let is_few = points.len() < primitive.kind.unknowns() + SPARE_VERTICES;
        let is_strip = members
            .iter()
            .all(|&index| polygons.vertices(index).len() > 3);
        let needs_strip = is_few || support < Support::Sure && primitive.kind.is_ruled();
        // Rounding may part the two ends of a ruling, which are still one stop.
        let is_short = is_strip && support == Support::Sure && members.len() + 1 < SURE_STOPS;
        if is_short || needs_strip && !is_strip || is_fan(polygons, &members, &primitive) {
            return None;
        }
        let coarseness = |&index: &u32| Coarseness {
            sag: primitive.distance(polygons.get(index).centre).abs(),
            step: step(polygons, index, &primitive),
        };
        let sampled = members.iter().step_by(members.len().div_ceil(SAMPLES));
        let (mut sags, mut steps): (Vec<_>, Vec<_>) =
            sampled.map(coarseness).map(|c| (c.sag, c.step)).unzip();
        let coarseness = Coarseness {
            sag: upper_quartile(&mut sags),
            step: upper_quartile(&mut steps),
        };
        // What is this flat is a plane whose vertices were rounded.
        if coarseness.sag < polygons.tolerance && coarseness.step * (members.len() as f64) < FLAT {
            return None;
        }
        Some(Self {
            coarseness,
            primitive,
            polygons: members,
            support,
        })
    }
}

/// `turns` are the angles of some vertices round a circle, each with its radius. Those that are
/// less than `apart` from each other along the circle count as one stop.
fn support_of_turns(turns: impl Iterator<Item = (f64, f64)>, apart: f64) -> Option<Support> {
    let mut turns: Vec<_> = turns.filter(|&(_, radius)| radius > apart).collect();
    turns.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let &(first, radius) = turns.first()?;
    turns.push((first + TAU, radius));
    let mut steps: Vec<f64> = (turns.array_windows())
        .filter(|[a, b]| (b.0 - a.0) * a.1.min(b.1) > apart)
        .map(|[a, b]| b.0 - a.0)
        .collect();
    steps.sort_unstable_by(f64::total_cmp);
    // The widest gap is the part of the circle that the face does not cover.
    steps.pop();
    let (&shortest, &longest) = (steps.first()?, steps.last()?);
    let is_even = longest - shortest < EVEN * longest;
    match steps.len() + 1 {
        SURE_STOPS.. if longest < LONGEST_STEP * steps.iter().sum::<f64>() => Some(Support::Sure),
        4 if is_even => Some(Support::Even),
        3 if is_even => Some(Support::Doubtful),
        _ => None,
    }
}

/// How far a primitive's normal turns across one of its facets, in radians.
fn step(polygons: &Polygons, index: u32, primitive: &Primitive) -> f64 {
    let lean = |fold: &Fold| {
        let [from, to] = polygons
            .surface
            .mesh
            .ends(fold.half)
            .map(|end| polygons.point(end));
        primitive
            .normal(from.midpoint(to))
            .distance(polygons.get(index).normal)
    };
    2.0 * polygons.folds(index).iter().map(lean).fold(0.0, f64::max)
}

/// Drops the flats that were milled on a shaft. Their corners are on it, but they are far wider
/// than its facets.
fn drop_flats(polygons: &Polygons, primitive: &Primitive, members: &mut Vec<u32>) {
    let of = |&index: &u32| (step(polygons, index, primitive), index);
    let mut steps: Vec<(f64, u32)> = members.iter().map(of).collect();
    steps.sort_unstable_by(|a, b| b.partial_cmp(a).unwrap_or(std::cmp::Ordering::Equal));
    let widest = steps.array_windows().take(MOST_FLATS.min(steps.len() / 3));
    let flats = widest
        .take_while(|[(step, index), _]| {
            *step > NARROWEST_FLAT && polygons.vertices(*index).len() > 3
        })
        .position(|[wide, next]| wide.0 > FLAT_IS_WIDER * next.0);
    if let Some(last) = flats {
        members.retain(|index| steps[..=last].iter().all(|(_, flat)| flat != index));
    }
}

pub fn upper_quartile(values: &mut [f64]) -> f64 {
    *values
        .select_nth_unstable_by(3 * values.len() / 4, f64::total_cmp)
        .1
}

/// Whether a few triangles fan out from one vertex that is no apex. One point and a short smooth
/// curve lie on all kinds of surfaces.
fn is_fan(polygons: &Polygons, members: &[u32], primitive: &Primitive) -> bool {
    let is_hub = |hub: &u32| {
        let has_hub = |&&index: &&u32| {
            polygons.vertices(index).len() == 3 && polygons.vertices(index).contains(hub)
        };
        let from_axis =
            (polygons.point(*hub) - primitive.axis.point).cross(primitive.axis.direction);
        members.iter().filter(has_hub).count() + 2 >= members.len().max(4)
            && from_axis.length() > APART * polygons.tolerance
    };
    members.len() <= LARGEST_FAN
        && members
            .iter()
            .flat_map(|&index| polygons.vertices(index))
            .any(is_hub)
}

/// Whether some vertex has these polygons all round it.
fn has_inner_vertex(polygons: &Polygons, members: &[u32]) -> bool {
    let surface = polygons.surface;
    let mut sorted = members.to_vec();
    sorted.sort_unstable();
    let is_inner = |half: u32| {
        !surface.is_sharp(half)
            && sorted
                .binary_search(&polygons.of_face(face_of(half)))
                .is_ok()
    };
    let mut folds = members.iter().flat_map(|&index| polygons.folds(index));
    folds.any(|fold| {
        surface.edges_around(fold.half).all(is_inner) && !surface.is_on_border(fold.half)
    })
}

/// A patch's curved faces.
pub struct Regions {
    pub list: Vec<Region>,
    /// For each polygon, its place in `list`, or `NONE`.
    pub of_polygon: Vec<u32>,
}

impl Regions {
    pub fn new(polygons: &Polygons) -> Self {
        let mut regions = Self {
            list: Vec::new(),
            of_polygon: vec![NONE; polygons.list.len()],
        };
        let mut waiting: Vec<_> = candidates(polygons).into_iter().map(Some).collect();
        let rank = |region: &Region, index: usize| {
            let simplest = std::cmp::Reverse((region.primitive.kind, index));
            (region.support, region.polygons.len(), simplest)
        };
        let mut queue: BinaryHeap<_> = (waiting.iter().flatten().zip(0..))
            .map(|(region, index)| rank(region, index))
            .collect();
        while let Some((.., std::cmp::Reverse((_, index)))) = queue.pop() {
            let Some(mut region) = waiting[index].take() else {
                continue;
            };
            let before = region.polygons.len();
            (region.polygons).retain(|&polygon| regions.of_polygon[polygon as usize] == NONE);
            if region.polygons.len() < before {
                waiting[index] = Region::new(polygons, region.primitive, region.polygons);
                queue.extend(waiting[index].as_ref().map(|rest| rank(rest, index)));
                continue;
            }
            for &polygon in &region.polygons {
                regions.of_polygon[polygon as usize] = regions.list.len() as u32;
            }
            regions.list.push(region);
        }
        regions.take_in_strays(polygons);
        regions
    }

    /// Gives each sure region the polygons beside it that all but lie on it.
    fn take_in_strays(&mut self, polygons: &Polygons) {
        for (region, index) in self.list.iter_mut().zip(0..) {
            let mut visited = 0;
            while region.support == Support::Sure && visited < region.polygons.len() {
                for fold in polygons.folds(region.polygons[visited]) {
                    let owner = &mut self.of_polygon[fold.beyond as usize];
                    if *owner == NONE && is_stray(polygons, fold.beyond, region) {
                        *owner = index;
                        region.polygons.push(fold.beyond);
                    }
                }
                visited += 1;
            }
        }
    }

    /// Forgets the regions that fail `test`.
    pub fn retain(&mut self, test: impl Fn(&Region) -> bool) {
        for region in self.list.iter_mut().filter(|region| !test(region)) {
            for polygon in region.polygons.drain(..) {
                self.of_polygon[polygon as usize] = NONE;
            }
        }
    }

    pub fn of(&self, polygon: u32) -> Option<&Region> {
        self.list.get(self.of_polygon[polygon as usize] as usize)
    }
}

fn is_stray(polygons: &Polygons, polygon: u32, region: &Region) -> bool {
    let Coarseness { sag, .. } = region.coarseness;
    let distance = |point| region.primitive.distance(point);
    polygons.vertices(polygon).len() <= 4
        && distance(polygons.get(polygon).centre).abs() < 2.0 * sag
        && polygons.faces(polygon).iter().all(|&face| {
            let triangle = polygons.triangle(face);
            let gaps = triangle.map(distance);
            let (tilt, weight) = tilt(triangle, gaps);
            tilt * weight < STRAYS && gaps.iter().all(|gap| gap.abs() < sag / 2.0)
        })
}
