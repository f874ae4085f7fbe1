//! Splits a stroke into the stretches that run along a [`CircularArc`], and the rest.
//!
//! A style may chain, split or displace its strokes, and a plot joins and trims them. So a stretch
//! counts as an arc by where it finally lies: on that arc's chords.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use drypoint_lines::{Grid, nearest_on};
use glam::{DVec2, Vec2};

use super::fit::{self, Segment};
use crate::CircularArc;

/// Pixels. Lines that coincide are merged within a tenth of one, and strokes are thinned as much.
const ON_CHORD: f64 = 0.12;
/// Pixels. A shorter stretch may be any line that touches the arc.
const SHORTEST: f64 = 1.0;
/// The width of the index's cells in pixels, which is about that of a chord.
const CELL: f64 = 8.0;
/// Radians. A cubic that spans this is within four millionths of the radius.
const WIDEST_CUBIC: f64 = PI / 4.0;

pub enum Run<'a> {
    Polyline(Vec<Vec2>),
    Arc(Sweep<'a>),
}

/// A stretch of an arc's curve, between two of its angles.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    pub arc: &'a CircularArc,
    pub from: f64,
    pub to: f64,
}

impl Sweep<'_> {
    pub fn is_whole(&self) -> bool {
        (self.to - self.from).abs() > TAU - 1e-6
    }

    /// Whether it turns clockwise, as seen on the page.
    pub fn is_clockwise(&self) -> bool {
        self.arc.to_page.determinant() * (self.to - self.from) > 0.0
    }

    /// Even steps of at most `widest` radians, as the angles at their ends.
    fn steps(&self, widest: f64) -> impl Iterator<Item = [f64; 2]> {
        let count = ((self.to - self.from).abs() / widest - 1e-3)
            .ceil()
            .max(1.0);
        let angle = move |k: usize| self.from + (self.to - self.from) * k as f64 / count;
        (0..count as usize).map(move |k| [angle(k), angle(k + 1)])
    }

    /// Points whose polyline is within `tolerance` of it.
    pub fn flattened(&self, tolerance: f64) -> Vec<Vec2> {
        let speeds = (0..6).map(|k| self.arc.velocity(f64::from(k)).length());
        let steps = self.steps((6.0 * tolerance / speeds.fold(0.0, f64::max)).sqrt());
        let angles = [self.from].into_iter().chain(steps.map(|[_, to]| to));
        angles.map(|angle| self.arc.at(angle).as_vec2()).collect()
    }

    fn trace(&self, path: &mut Vec<Segment>) {
        let radius = self.arc.as_circle().map(|(_, radius)| radius as f32);
        // In perspective a point moves unevenly round the curve.
        let is_even = self.arc.to_page.x_axis.z == 0.0 && self.arc.to_page.y_axis.z == 0.0;
        for [from, to] in self.steps(WIDEST_CUBIC / if is_even { 1.0 } else { 2.0 }) {
            let reach = 4.0 / 3.0 * ((to - from) / 4.0).tan();
            let handle =
                |angle: f64, reach: f64| self.arc.at(angle) + self.arc.velocity(angle) * reach;
            let cubic =
                [handle(from, reach), handle(to, -reach), self.arc.at(to)].map(|p| p.as_vec2());
            path.push(match radius {
                Some(radius) => Segment::Arc {
                    cubic,
                    radius,
                    is_clockwise: self.is_clockwise(),
                },
                None => Segment::Cubic(cubic),
            });
        }
    }
}

/// A drawing's arcs, indexed by their chords.
pub struct Arcs<'a> {
    list: &'a [CircularArc],
    /// Each with its place in `list`.
    chords: Vec<(usize, [DVec2; 2])>,
    grid: Grid,
}

impl<'a> Arcs<'a> {
    pub fn new(list: &'a [CircularArc]) -> Self {
        let mut chords = Vec::new();
        for (index, arc) in list.iter().enumerate() {
            let points: Vec<DVec2> = arc.angles.iter().map(|&angle| arc.at(angle)).collect();
            chords.extend(points.array_windows().map(|&ends| (index, ends)));
        }
        let grid = Grid::of_segments(chords.len(), |k| chords[k].1, CELL, 2.0 * ON_CHORD);
        Self { list, chords, grid }
    }

    /// Appends one subpath, as [`fit::fit`] does, with arcs where it has them.
    pub fn fit(&self, points: &[Vec2], path: &mut Vec<Segment>) {
        let runs = self.runs(points);
        let start = match &runs[..] {
            [] | [Run::Polyline(_)] => return fit::fit(points, path),
            [Run::Polyline(points), ..] => points[0],
            [Run::Arc(sweep), ..] => sweep.arc.at(sweep.from).as_vec2(),
        };
        path.push(Segment::Move(start));
        for run in &runs {
            match run {
                Run::Polyline(points) => fit::fit_onward(points, path),
                Run::Arc(sweep) => sweep.trace(path),
            }
        }
        path.extend((points.first() == points.last()).then_some(Segment::Close));
    }

    /// A polyline's stretches in order, each beginning where the last one ends.
    pub fn runs(&self, points: &[Vec2]) -> Vec<Run<'a>> {
        if self.list.is_empty() || points.len() < 2 {
            return vec![Run::Polyline(points.to_vec())];
        }
        let (mut points, is_closed) = (points.to_vec(), points.first() == points.last());
        let mut found = self.sweeps(&points);
        // A loop is begun again where an arc ends, so that none is cut in two.
        if let Some(&([_, end], _)) = found.first().filter(|_| is_closed)
            && end + 1 < points.len()
        {
            points.pop();
            points.rotate_left(end);
            points.push(points[0]);
            found = self.sweeps(&points);
        }
        for &([first, last], sweep) in &found {
            points[first] = sweep.arc.at(sweep.from).as_vec2();
            points[last] = sweep.arc.at(sweep.to).as_vec2();
        }
        if is_closed {
            points[0] = points[points.len() - 1];
        }
        let (mut runs, mut done) = (Vec::new(), 0);
        for ([first, last], sweep) in found {
            runs.extend((done < first).then(|| Run::Polyline(points[done..=first].to_vec())));
            runs.push(Run::Arc(sweep));
            done = last;
        }
        runs.extend((done + 1 < points.len()).then(|| Run::Polyline(points[done..].to_vec())));
        runs
    }

    /// The stretches along arcs, each with the indices of its first and last point.
    fn sweeps(&self, points: &[Vec2]) -> Vec<([usize; 2], Sweep<'a>)> {
        let mut found: Vec<([usize; 2], Sweep)> = Vec::new();
        for (index, pair) in points.array_windows::<2>().enumerate() {
            let [a, b] = pair.map(DVec2::from);
            let under = self.under([a, b]);
            let turn =
                |arc: &CircularArc| (arc.angle_of(b) - arc.angle_of(a) + PI).rem_euclid(TAU) - PI;
            let Some(&(closest, _)) = under.first() else {
                continue;
            };
            if let Some(([_, last], sweep)) = found.last_mut().filter(|(ends, _)| ends[1] == index)
                && !sweep.is_whole()
                && turn(sweep.arc) * (sweep.to - sweep.from) > 0.0
                && (under.iter())
                    .any(|&(arc, _)| std::ptr::eq(arc, sweep.arc) || arc.is_on(sweep.arc))
            {
                (*last, sweep.to) = (index + 1, sweep.to + turn(sweep.arc));
            } else if turn(closest).abs() < FRAC_PI_2 {
                let (arc, from) = (closest, closest.angle_of(a));
                let to = from + turn(arc);
                found.push(([index, index + 1], Sweep { arc, from, to }));
            }
        }
        found.retain(|(_, sweep)| {
            (sweep.to - sweep.from).abs() * sweep.arc.velocity(sweep.from).length() > SHORTEST
        });
        found
    }

    /// The arcs whose chords a segment follows, each with how far it strays, the closest first.
    fn under(&self, [a, b]: [DVec2; 2]) -> Vec<(&'a CircularArc, f64)> {
        let starts = self.near(a, ON_CHORD);
        if starts.is_empty() {
            return Vec::new();
        }
        let others = [
            self.near(b, ON_CHORD),
            self.near(a.midpoint(b), 2.0 * ON_CHORD),
        ];
        let error = |(arc, start): (usize, f64)| {
            let [end, middle] = others.each_ref().map(|near| {
                let place = near.binary_search_by_key(&arc, |&(arc, _)| arc);
                place.ok().map(|place| near[place].1)
            });
            Some((&self.list[arc], start + end? + middle?))
        };
        let mut under: Vec<_> = starts.into_iter().filter_map(error).collect();
        under.sort_by(|a, b| a.1.total_cmp(&b.1));
        under
    }

    /// The arcs that have a chord within `reach` of a pixel, in order, each with its distance.
    fn near(&self, pixel: DVec2, reach: f64) -> Vec<(usize, f64)> {
        let measure = |chord: usize| {
            (
                self.chords[chord].0,
                nearest_on(self.chords[chord].1, pixel).1,
            )
        };
        let mut near: Vec<_> = self.grid.at(pixel).map(measure).collect();
        near.retain(|&(_, distance)| distance < reach);
        near.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        near.dedup_by_key(|&mut (arc, _)| arc);
        near
    }
}
