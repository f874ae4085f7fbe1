//! Cuts a face that goes round its surface open, so that its outline is a plane polygon with holes.
//!
//! Many exporters write a tube as two rings, and a cone or a dome as one. A seam is then laid from
//! the lower ring to the upper, by way of any holes in between. It starts and ends at corners that
//! are there already, so the neighbouring faces need not know of it.

use glam::DVec2;

use super::outline::{Corner, Ring, Vertex};
use super::spacing::{Sample, Tolerance, cuts};
use crate::geometry::{Surface, divide, unwrap};

/// A seam goes this many times farther up for each step aside that it can avoid.
const ASIDE: f64 = 8.0;
/// How many corners are tried as the next on a seam.
const MOST_TRIED: usize = 4096;

pub struct Seamer<'a> {
    surface: &'a Surface,
    tolerance: Tolerance,
    /// The parameter that goes round. The rings are turned so that it is x.
    axis: usize,
    /// How many [`Vertex::Inner`] there are.
    pub inner_count: u32,
}

type Outcome<T> = Result<T, &'static str>;

impl<'a> Seamer<'a> {
    pub fn new(surface: &'a Surface, tolerance: Tolerance) -> Self {
        Self {
            surface,
            tolerance,
            axis: 0,
            inner_count: 0,
        }
    }

    /// Rings that all close in the plane, and lie in one period. The outer one is the last.
    pub fn cut_open(&mut self, rings: Vec<Ring>) -> Outcome<Vec<Ring>> {
        let (mut round, mut holes): (Vec<_>, Vec<_>) = rings
            .into_iter()
            .partition(|ring| ring.shift != DVec2::ZERO);
        let largest = (0..holes.len()).max_by_key(|&ring| holes[ring].area().abs().to_bits());
        let outer = match largest.filter(|&ring| round.is_empty() && self.is_outer(&holes[ring])) {
            Some(largest) => holes.swap_remove(largest),
            None => {
                let only_second = self.surface.periods[0].is_none();
                self.axis = usize::from(
                    round
                        .first()
                        .map_or(only_second, |ring| ring.shift.x == 0.0),
                );
                let turn = self.turn();
                round
                    .iter_mut()
                    .chain(&mut holes)
                    .for_each(|ring| rotate(ring, turn));
                let [lower, upper] = self.band(round, &holes)?;
                let mut outer = self.join(lower, upper, &mut holes)?;
                for ring in holes.iter_mut().chain([&mut outer]) {
                    rotate(ring, DVec2::new(turn.x, -turn.y));
                }
                outer
            }
        };
        let bounds = outer.bounds();
        holes
            .iter_mut()
            .for_each(|hole| self.move_into(hole, &outer, bounds));
        holes.push(outer);
        Ok(holes)
    }

    /// On a closed surface, the face may be all that lies outside its rings.
    fn is_outer(&self, ring: &Ring) -> bool {
        let [low, high] = ring.bounds();
        let spans = |axis: usize| {
            self.surface.periods[axis].is_some_and(|p| high[axis] - low[axis] > 0.999 * p)
        };
        !self.surface.is_closed() || ring.area() > 0.0 || spans(0) || spans(1)
    }

    fn move_into(&self, hole: &mut Ring, outer: &Ring, [low, high]: [DVec2; 2]) {
        let (point, periods) = (
            hole.corners[hole.corners.len() / 2].uv,
            self.surface.periods,
        );
        if periods == [None; 2] {
            return;
        }
        let nearest = self.surface.unwrap(point, low.midpoint(high));
        let places = |axis: usize| {
            let period = periods[axis].unwrap_or(f64::INFINITY);
            let turns = (((high[axis] - low[axis]) / period + 1.0) / 2.0).min(64.0) as i32;
            let places = (-turns..=turns).map(move |turn| match turn {
                0 => nearest[axis],
                _ => nearest[axis] + f64::from(turn) * period,
            });
            places.filter(move |place| (low[axis]..=high[axis]).contains(place))
        };
        let places: Vec<_> = places(0)
            .flat_map(|u| places(1).map(move |v| DVec2::new(u, v)))
            .collect();
        let inside = places
            .iter()
            .find(|&&place| places.len() == 1 || outer.contains(place));
        hole.translate(inside.unwrap_or(&nearest) - point);
    }

    /// The rotation that takes the parameter that goes round to x.
    fn turn(&self) -> DVec2 {
        [DVec2::X, DVec2::NEG_Y][self.axis]
    }

    fn parameters(&self, turned: DVec2) -> DVec2 {
        [turned, turned.perp()][self.axis]
    }

    fn inner(&mut self, uv: DVec2) -> Corner {
        self.inner_count += 1;
        Corner {
            uv,
            vertex: Vertex::Inner(self.inner_count - 1),
            position: self.surface.point(self.parameters(uv)),
            onward: None,
        }
    }

    /// The corners strictly between two points.
    fn line(&mut self, from: DVec2, to: DVec2) -> Vec<Corner> {
        let (surface, [a, b]) = (self.surface, [from, to].map(|end| self.parameters(end)));
        let mut shares: Vec<f64> = divide([0.0, 1.0], 2).collect();
        for axis in (0..2).filter(|&axis| a[axis] != b[axis]) {
            let steps = surface.steps(axis, [a[axis].min(b[axis]), a[axis].max(b[axis])]);
            shares.extend(steps.iter().map(|t| (t - a[axis]) / (b[axis] - a[axis])));
        }
        shares.sort_by(f64::total_cmp);
        shares.dedup_by(|a, b| *a - *b < 1e-6);
        let sample = |&share: &f64| {
            let uv = a.lerp(b, share);
            let (point, slopes) = surface.at(uv);
            Sample {
                point,
                tangent: slopes[0] * (b.x - a.x) + slopes[1] * (b.y - a.y),
                normal: surface.normal_from(uv, slopes),
            }
        };
        let cuts = cuts(
            &shares,
            &Vec::from_iter(shares.iter().map(sample)),
            self.tolerance,
        );
        cuts.into_iter()
            .map(|share| self.inner(from.lerp(to, share)))
            .collect()
    }

    /// The ring below the face, which runs to the right, and the one above, which runs to the left.
    /// A pole is a ring of one corner.
    fn band(&mut self, mut round: Vec<Ring>, holes: &[Ring]) -> Outcome<[Ring; 2]> {
        let period = self.surface.periods[self.axis].ok_or("it has no outer boundary")?;
        let (across, right) = (self.surface.periods[1 - self.axis], DVec2::X * period);
        if round.len() > 2 || round.iter().any(|ring| ring.shift.abs() != right) {
            return Err("its boundaries wind round its surface");
        }
        let level = |ring: &Ring| -ring.area() / ring.shift.x;
        let poles = self
            .surface
            .poles
            .iter()
            .filter(|pole| pole.free == self.axis);
        let mut poles: Vec<f64> = poles.map(|pole| [pole.at, -pole.at][self.axis]).collect();
        poles.sort_by(f64::total_cmp);
        let mut add_pole = |round: &mut Vec<Ring>, level: f64, shift: DVec2| {
            let corners = vec![self.inner(DVec2::Y * level)];
            round.push(Ring { corners, shift });
        };
        match (&round[..], &poles[..], across) {
            ([], &[low, .., high], _) => {
                add_pole(&mut round, low, right);
                add_pole(&mut round, high, -right);
            }
            ([], _, Some(across)) => {
                let start = self.inner(DVec2::Y * clear_level(holes, across)?);
                let corners = [vec![start], self.line(start.uv, start.uv + right)].concat();
                round = vec![
                    Ring {
                        corners,
                        shift: right
                    };
                    2
                ];
                round[1].reverse();
            }
            ([ring], [_, ..], _) => {
                let (own, side, shift) = (level(ring), ring.shift.x.signum(), -ring.shift);
                let rise = |pole: &f64| {
                    let rise = side * (pole - own);
                    across.map_or(rise, |across| rise.rem_euclid(across))
                };
                // The nearest on the face's side. If there is none, the file has the side wrong.
                let order = |rise: &f64| (*rise < 0.0, rise.abs().to_bits());
                let rise = poles.iter().map(rise).min_by_key(order).unwrap_or_default();
                add_pole(&mut round, own + side * rise, shift);
            }
            _ => {}
        }
        let [mut lower, mut upper] =
            <[Ring; 2]>::try_from(round).or(Err("it is not closed on all sides"))?;
        let is_by_sense = across.is_some() && lower.shift != upper.shift;
        let gap = unwrap(level(&upper) - level(&lower), 0.0, across);
        if if is_by_sense {
            lower.shift.x < 0.0
        } else {
            gap < 0.0
        } {
            std::mem::swap(&mut lower, &mut upper);
        }
        for (ring, shift) in [(&mut lower, right), (&mut upper, -right)] {
            if ring.shift != shift {
                ring.reverse();
            }
        }
        let above = level(&lower) + 0.500_001 * across.unwrap_or(0.0);
        upper.translate(DVec2::Y * unwrap(0.0, above - level(&upper), across));
        Ok([lower, upper])
    }

    /// One ring round the band. The holes that its seam passes through become a part of it.
    fn join(&mut self, mut lower: Ring, mut upper: Ring, holes: &mut Vec<Ring>) -> Outcome<Ring> {
        let (right, across) = (lower.shift, self.surface.periods[1 - self.axis]);
        let middle = (upper.area() - lower.area()) / (2.0 * right.x);
        for hole in holes.iter_mut() {
            hole.translate(DVec2::Y * unwrap(0.0, middle - hole.corners[0].uv.y, across));
            if hole.area() > 0.0 {
                hole.reverse();
            }
        }
        if let [pole] = &mut lower.corners[..] {
            let others = holes.iter().chain([&upper]).flat_map(|ring| &ring.corners);
            let lowest = others.min_by(|a, b| a.uv.y.total_cmp(&b.uv.y));
            pole.uv.x = lowest.map_or(0.0, |corner| corner.uv.x);
        }
        lower.start_at(highest(&lower));
        loop {
            let from = lower.corners[0];
            if let [pole] = &mut upper.corners[..] {
                pole.uv.x = from.uv.x;
            }
            let (ring, corner) =
                next_on_seam(&lower, &upper, holes).ok_or("its boundaries cross")?;
            let is_last = ring == holes.len();
            let mut target = if is_last {
                upper.clone()
            } else {
                holes.swap_remove(ring)
            };
            target.start_at(corner);
            target.translate(
                DVec2::X * unwrap(0.0, from.uv.x - target.corners[0].uv.x, Some(right.x)),
            );
            let (to, top) = (target.corners[0], highest(&target));
            let seam = self.line(from.uv, to.uv);
            let up = [from.leaving()]
                .into_iter()
                .chain(seam.iter().copied())
                .chain(target.corners);
            let down = [to.leaving()].into_iter().chain(seam.iter().rev().copied());
            if is_last {
                lower
                    .corners
                    .extend(up.map(|corner| corner.moved(right)).chain(down));
                lower.shift = DVec2::ZERO;
                return Ok(lower);
            }
            lower.corners.splice(..0, up.chain(down));
            lower.start_at(1 + seam.len() + top);
        }
    }
}

fn rotate(ring: &mut Ring, turn: DVec2) {
    ring.shift = turn.rotate(ring.shift);
    ring.corners
        .iter_mut()
        .for_each(|corner| corner.uv = turn.rotate(corner.uv));
}

/// The lowest-numbered of a ring's highest corners.
fn highest(ring: &Ring) -> usize {
    let by_depth = |a: &usize, b: &usize| ring.corners[*b].uv.y.total_cmp(&ring.corners[*a].uv.y);
    (0..ring.corners.len()).min_by(by_depth).unwrap_or(0)
}

/// A level at which a line round a torus meets no hole.
fn clear_level(holes: &[Ring], period: f64) -> Outcome<f64> {
    let spans: Vec<[f64; 2]> = holes
        .iter()
        .map(|hole| hole.bounds().map(|end| end.y))
        .collect();
    let room_above = |top: f64| {
        let room = |&[low, high]: &[f64; 2]| match (top - low).rem_euclid(period)
            < 0.999_999 * (high - low)
        {
            true => 0.0,
            false => (low - top).rem_euclid(period),
        };
        (top, spans.iter().map(room).fold(period, f64::min))
    };
    let rooms = spans
        .iter()
        .take(MOST_TRIED)
        .map(|span| room_above(span[1]));
    let (top, room) = rooms
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap_or((0.0, period));
    (room > 0.0)
        .then_some(top + 0.5 * room)
        .ok_or("its holes lie all round it")
}

/// The best corner above the first of `lower` that can be seen from there: which ring it is of,
/// with `upper` after the holes, and its place in that.
fn next_on_seam(lower: &Ring, upper: &Ring, holes: &[Ring]) -> Option<(usize, usize)> {
    let (from, period) = (lower.corners[0], lower.shift.x);
    let height = (upper.bounds()[1].y - from.uv.y).max(f64::MIN_POSITIVE);
    let mut candidates = Vec::new();
    for (index, ring) in holes.iter().chain([upper]).enumerate() {
        // The seam leaves a hole by its top, and so must not enter there.
        let exit = (index < holes.len()).then(|| highest(ring));
        for (place, corner) in ring.corners.iter().enumerate() {
            let way = DVec2::new(
                unwrap(corner.uv.x - from.uv.x, 0.0, Some(period)),
                corner.uv.y - from.uv.y,
            );
            if Some(place) != exit && (way.y > 0.0 || corner.vertex == from.vertex) {
                let cost = ASIDE * way.x.abs() / period + way.y / height;
                candidates.push((cost, way, corner.vertex, (index, place)));
            }
        }
    }
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let is_clear = |way: DVec2, to: Vertex| {
        let blocks = |[a, b]: [Corner; 2]| {
            if [a.vertex, b.vertex]
                .iter()
                .any(|end| [from.vertex, to].contains(end))
            {
                return false;
            }
            let (start, along) = (a.uv - from.uv, b.uv - a.uv);
            let nearest = unwrap(start.x, 0.5 * (way.x - along.x), Some(period));
            let start = DVec2::new(nearest, start.y);
            way.perp_dot(start) * way.perp_dot(start + along) <= 0.0
                && along.perp_dot(start) * along.perp_dot(start - way) < 0.0
        };
        !holes
            .iter()
            .chain([lower, upper])
            .flat_map(Ring::sides)
            .any(blocks)
    };
    let mut tried = candidates.into_iter().take(MOST_TRIED);
    tried
        .find(|&(_, way, to, _)| is_clear(way, to))
        .map(|found| found.3)
}
