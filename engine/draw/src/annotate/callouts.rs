//! Balloons and notes: each on bare paper, with a leader that crosses no other leader and passes
//! through no other balloon or note.

use drypoint_marks::{Align, Drawing, Label};
use glam::{IVec2, Vec2};

use super::drafting::{Drafting, LEADING};

const LAYER: &str = "callouts";
/// In ems: the side of a cell of the map of ink, the paper left round a callout, and that between
/// two leaders.
const CELL: f32 = 0.25;
const CLEARANCE: f32 = 0.5;
const LEADER_GAP: f32 = 0.2;
/// In ems: what is kept clear beside other text, with which a callout would read as one line.
const BESIDE_TEXT: f32 = 4.0;
/// In ems.
const SHORTEST_LEADER: f32 = 2.0;
const DIRECTIONS: u8 = 40;
/// A leader's length counts this many times more where it runs over the drawing.
const OVER_INK: f32 = 1.5;
/// In ems of length: what an upright or level leader costs, as it may be taken for an edge.
const UPRIGHT_COST: f32 = 1.5;
/// Callouts that find no place go first in another try, up to this many.
const TRIES: u8 = 8;
/// Each further try adds this to the cost of a leader that is at right angles to the way out from
/// the middle. Leaders that fan out are longer, but shut no other anchor in.
const FANNING: f32 = 4.0;

pub struct Callout {
    /// At least one.
    pub lines: Vec<Label>,
    pub kind: Kind,
    /// The spots that its leader may end on.
    pub anchors: Vec<Vec2>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A number in a circle.
    Balloon,
    Note,
    /// Its leader ends in an arrow on an edge, not in a dot on a face.
    Size,
    /// It names a circle, on which its leader just ends.
    Letter,
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    middle: Vec2,
    half: Vec2,
    /// From the anchor to the callout's edge.
    leader: [Vec2; 2],
}

/// Which cells of the page have something drawn in them.
pub struct InkMap {
    area: [Vec2; 2],
    em: f32,
    size: IVec2,
    is_inked: Vec<bool>,
}

impl InkMap {
    /// Callouts will stay within `area`.
    pub fn new(area: [Vec2; 2], em: f32) -> Self {
        let size = ((area[1] - area[0]) / (CELL * em))
            .as_ivec2()
            .max(IVec2::ZERO)
            + 1;
        Self {
            area,
            em,
            size,
            is_inked: vec![false; size.element_product() as usize],
        }
    }

    fn cell(&self, pixel: Vec2) -> IVec2 {
        ((pixel - self.area[0]) / (CELL * self.em))
            .as_ivec2()
            .clamp(IVec2::ZERO, self.size - 1)
    }

    fn index(&self, cell: IVec2) -> usize {
        (cell.y * self.size.x + cell.x) as usize
    }

    pub fn mark(&mut self, pixel: Vec2) {
        let index = self.index(self.cell(pixel));
        self.is_inked[index] = true;
    }

    pub fn mark_drawing(&mut self, drawing: &Drawing) {
        for pair in drawing
            .strokes()
            .flat_map(|stroke| stroke.points.windows(2))
        {
            let (from, to) = (pair[0].position, pair[1].position);
            let steps = (self.cell(from) - self.cell(to)).abs().max_element() + 1;
            (0..=steps).for_each(|step| self.mark(from.lerp(to, step as f32 / steps as f32)));
        }
        for label in &drawing.labels {
            let ([low, high], beside) = (label.bounds(), Vec2::X * BESIDE_TEXT * self.em);
            let [low, high] = [low - beside, high + beside].map(|corner| self.cell(corner));
            for y in low.y..=high.y {
                let [from, to] = [low, high].map(|end| self.index(end.with_y(y)));
                self.is_inked[from..=to].fill(true);
            }
        }
    }

    /// For each corner of a cell, how many inked cells lie above and to the left of it.
    fn sums(&self) -> Vec<Vec<u32>> {
        let mut rows = vec![vec![0; self.size.x as usize + 1]];
        for cells in self.is_inked.chunks(self.size.x as usize) {
            let (mut row, mut count) = (rows[rows.len() - 1].clone(), 0);
            for (sum, &is_inked) in row[1..].iter_mut().zip(cells) {
                count += u32::from(is_inked);
                *sum += count;
            }
            rows.push(row);
        }
        rows
    }

    /// A place for each callout that there is room for.
    pub fn place(&self, callouts: &[Callout]) -> Vec<Option<Place>> {
        let sums = self.sums();
        let mut order = Vec::from_iter(0..callouts.len());
        order.retain(|&index| !callouts[index].anchors.is_empty());
        order.sort_by_key(|&index| callouts[index].anchors.len());
        let mut best = vec![None; callouts.len()];
        let anchors = || callouts.iter().flat_map(|callout| &callout.anchors);
        let middle = anchors().sum::<Vec2>() / anchors().count() as f32;
        for tries in 0..TRIES {
            let fan = (middle, FANNING * f32::from(tries));
            let (mut places, mut taken) = (vec![None; callouts.len()], Vec::new());
            for &index in &order {
                places[index] = self.best_place(&callouts[index], &taken, &sums, fan);
                taken.extend(places[index]);
            }
            order.sort_by_key(|&index| places[index].is_some());
            if taken.len() > best.iter().flatten().count() {
                best = places;
            }
            if taken.len() == order.len() {
                break;
            }
        }
        best
    }

    /// Walks outwards from each anchor in each direction, to the first place that is clear.
    fn best_place(
        &self,
        callout: &Callout,
        taken: &[Place],
        sums: &[Vec<u32>],
        (middle, fanning): (Vec2, f32),
    ) -> Option<Place> {
        let (em, half) = (self.em, callout.half_size());
        let (step, outer) = (CELL * em, half + CLEARANCE * em);
        let is_bare = |middle: Vec2| {
            let [low, high] = [self.cell(middle - outer), self.cell(middle + outer) + 1]
                .map(|c| c.as_usizevec2());
            sums[high.y][high.x] + sums[low.y][low.x] == sums[high.y][low.x] + sums[low.y][high.x]
        };
        let is_within = |at: Vec2, half: Vec2| {
            at.cmpge(self.area[0] + half).all() && at.cmple(self.area[1] - half).all()
        };
        let mut best: (f32, Option<Place>) = (f32::INFINITY, None);
        for (&anchor, turn) in callout
            .anchors
            .iter()
            .flat_map(|a| (0..DIRECTIONS).map(move |turn| (a, turn)))
        {
            let angle = std::f32::consts::TAU * (f32::from(turn) + 0.5) / f32::from(DIRECTIONS);
            let direction = Vec2::from_angle(angle);
            let outward = (anchor - middle).normalize_or(direction);
            let weight = 1.0 + fanning * (direction - outward).length();
            let to_middle = match callout.kind {
                Kind::Balloon => half.x,
                _ => (half / direction.abs()).min_element(),
            };
            let (mut cost, mut length) = (UPRIGHT_COST * em * (2.0 * angle).cos().powi(4), 0.0);
            while cost < best.0 && is_within(anchor + direction * length, Vec2::ZERO) {
                length += step;
                let end = anchor + direction * length;
                cost += weight
                    * step
                    * (1.0 + OVER_INK * f32::from(self.is_inked[self.index(self.cell(end))]));
                let place = Place {
                    middle: end + direction * to_middle,
                    half,
                    leader: [anchor, end],
                };
                if length < SHORTEST_LEADER * em
                    || !is_within(place.middle, half)
                    || !is_bare(place.middle)
                {
                    continue;
                }
                if taken.iter().any(|other| other.obstructs(place.leader, em)) {
                    break;
                }
                if cost < best.0 && !taken.iter().any(|other| place.covers(other, em)) {
                    best = (cost, Some(place));
                }
            }
        }
        best.1
    }
}

impl Place {
    /// Whether it, or its leader, is in the way of another leader.
    fn obstructs(&self, leader: [Vec2; 2], em: f32) -> bool {
        self.is_crossed_by(leader, em) || distance(self.leader, leader) < LEADER_GAP * em
    }

    /// Whether it lies on another callout or its leader.
    fn covers(&self, other: &Self, em: f32) -> bool {
        let apart = (self.middle - other.middle).abs() - self.half - other.half;
        apart.max_element() < CLEARANCE * em || self.is_crossed_by(other.leader, em)
    }

    fn is_crossed_by(&self, [from, to]: [Vec2; 2], em: f32) -> bool {
        let half = self.half + LEADER_GAP * em;
        let [a, b] = [-half, half].map(|corner| (self.middle + corner - from) / (to - from));
        a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(1.0)
    }
}

fn distance(p: [Vec2; 2], q: [Vec2; 2]) -> f32 {
    let straddles = |[a, b]: [Vec2; 2], [c, d]: [Vec2; 2]| {
        (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0
    };
    let to_segment = |point: Vec2, [a, b]: [Vec2; 2]| {
        point.distance(a.lerp(
            b,
            ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0),
        ))
    };
    match straddles(p, q) && straddles(q, p) {
        true => 0.0,
        false => (0..2)
            .map(|k| to_segment(p[k], q).min(to_segment(q[k], p)))
            .fold(f32::INFINITY, f32::min),
    }
}

impl Callout {
    fn half_size(&self) -> Vec2 {
        let (em, width) = (
            self.lines[0].size,
            self.lines.iter().map(Label::width).fold(0.0, f32::max),
        );
        match self.kind {
            // Numbers of one and two digits get the same circle.
            Kind::Balloon => Vec2::splat(em.max(width / 2.0 + 0.25 * em)),
            _ => Vec2::new(width + 0.5 * em, self.lines.len() as f32 * LEADING * em) / 2.0,
        }
    }

    pub fn draw(self, place: Place, drafting: &Drafting, drawing: &mut Drawing) {
        let (strokes, [anchor, end]) = (&mut drawing.layer(LAYER).strokes, place.leader);
        strokes.push(drafting.stroke(place.leader));
        match self.kind {
            Kind::Size => strokes.push(drafting.arrowhead(anchor, (anchor - end).normalize())),
            Kind::Letter => {}
            _ => strokes.extend(drafting.dot(anchor)),
        }
        if self.kind == Kind::Balloon {
            strokes.push(drafting.circle(place.middle, place.half.x));
        }
        let top = -(self.lines.len() as f32 - 1.0) / 2.0;
        for (row, line) in self.lines.into_iter().enumerate() {
            let down = ((top + row as f32) * LEADING + Label::CAP_HEIGHT / 2.0) * line.size;
            drawing
                .labels
                .push(line.at(place.middle + Vec2::Y * down, Align::Middle));
        }
    }
}

#[test]
fn crowded_balloons_all_find_a_place_and_nothing_crosses() {
    let mut map = InkMap::new([Vec2::ZERO, Vec2::splat(700.0)], 12.0);
    let square = (200..500).flat_map(|x| (200..500).map(move |y| IVec2::new(x, y).as_vec2()));
    square.for_each(|pixel| map.mark(pixel));
    let callout = |k: u8| Callout {
        lines: vec![Label::new(&k.to_string(), 12.0)],
        kind: Kind::Balloon,
        anchors: vec![210.0 + 280.0 * (Vec2::new(0.755, 0.57) * f32::from(k)).fract()],
    };
    let places = map.place(&Vec::from_iter((1..=40).map(callout)));
    let places: Vec<Place> = places.into_iter().map(Option::unwrap).collect();
    let along = |own: &Place| {
        Vec::from_iter((0..=300).map(|k| own.leader[0].lerp(own.leader[1], k as f32 / 300.0)))
    };
    for (index, own) in places.iter().enumerate() {
        assert!((own.middle - 350.0).abs().max_element() > 150.0 + 12.0);
        for other in &places[..index] {
            assert!(own.middle.distance(other.middle) > 24.0);
            let (mine, theirs) = (along(own), along(other));
            assert!(
                mine.iter().all(|p| p.distance(other.middle) > 12.0
                    && theirs.iter().all(|q| q.distance(*p) > 1.5))
            );
            assert!(theirs.iter().all(|q| q.distance(own.middle) > 12.0));
        }
    }
}
