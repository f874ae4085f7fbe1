//! The chaining operator: which way a stroke turns at each view vertex.

use std::f64::consts::PI;
use std::rc::Rc;

use drypoint_cache::{LineKind, LineKinds};
use drypoint_viewmap::{DirectedEdge, ViewEdge, ViewEdgeId};
use glam::DVec3;

use crate::context::Context;
use crate::curve::{Curve, Point};
use crate::error::Result;
use crate::field::{Asks, Field, Subject};
use crate::silhouettes::SILHOUETTES;

/// No stroke doubles back more sharply than this, in degrees.
const HAIRPIN: f64 = 160.0;
/// Lines that only meet on the page read as one line if it turns by less than this, in degrees.
const SEEMS_STRAIGHT: f64 = 40.0;
/// Style units of depth within which two ends meet in space.
const MEETING: f64 = 4.0;
/// How many of the best ways on are tried, when better claims take them.
const WAYS_TRIED: usize = 3;
/// A direction in the model that no edge is likely to be square to. Strokes run along it, and
/// closed ones start where they reach furthest, so that neither changes as the camera moves.
const BEARING: DVec3 = DVec3::new(0.62, -0.71, -0.33);

/// One way on from the end of a walk.
pub(crate) struct Joint<'a> {
    context: &'a Context<'a>,
    pass: u32,
    from: DirectedEdge,
    to: DirectedEdge,
}

impl Joint<'_> {
    fn edges(&self) -> [&ViewEdge; 2] {
        [self.from, self.to].map(|walk| self.context.sheet.map.edge(walk.edge))
    }

    fn depths(&self) -> [f64; 2] {
        let map = self.context.sheet.map;
        [self.from.reverse(), self.to].map(|walk| map.point(map.start(walk)).depth)
    }

    /// Degrees, positive to the left.
    fn turn(&self) -> f64 {
        let map = self.context.sheet.map;
        let (arriving, leaving) = (-map.heading(self.from.reverse()), map.heading(self.to));
        leaving.perp_dot(arriving).atan2(leaving.dot(arriving)) * 180.0 / PI
    }

    fn meets_in_space(&self) -> bool {
        let [a, b] = self.depths();
        (a - b).abs() <= MEETING * self.context.sheet.unit_at(a)
    }

    /// The cost of following one line of one part, if the two edges share one of the `families`.
    fn along_line(&self, families: LineKinds) -> Option<f64> {
        let [from, to] = self.edges();
        if from.instance != to.instance
            || !LineKinds(from.kinds.0 & to.kinds.0).intersects(families)
        {
            return None;
        }
        let turn = self.turn().abs();
        match self.meets_in_space() {
            true => (turn < HAIRPIN).then_some(turn),
            false => (turn < SEEMS_STRAIGHT).then_some(turn + HAIRPIN),
        }
    }
}

/// The cost of a way on, or `None` if it is barred.
type Cost = dyn Fn(&Joint) -> Option<f64>;

#[derive(Clone)]
enum Choice {
    Cheapest(Rc<Cost>),
    Script(mlua::Function),
}

#[derive(Clone)]
pub(crate) struct Rule {
    choice: Choice,
    /// How many strokes each edge gets, unless the style says.
    pub passes: u32,
    /// The longest hidden stretch that a stroke carries on through, in style units.
    bridge: f32,
}

impl Rule {
    fn new(choice: Choice) -> Self {
        Self {
            choice,
            passes: 1,
            bridge: 0.0,
        }
    }

    fn cheapest(cost: impl Fn(&Joint) -> Option<f64> + 'static) -> Self {
        Self::new(Choice::Cheapest(Rc::new(cost)))
    }

    pub fn script(function: mlua::Function) -> Self {
        Self::new(Choice::Script(function))
    }

    pub fn none() -> Self {
        Self::cheapest(|_| None)
    }

    pub fn nature() -> Self {
        Self::cheapest(|joint| joint.along_line(LineKinds(u32::MAX)))
    }

    pub fn silhouette() -> Self {
        Self::cheapest(|joint| joint.along_line(SILHOUETTES))
    }

    /// Keeps the paper on the same hand, from part to part.
    pub fn outline() -> Self {
        Self::cheapest(|joint| {
            let paper = |walk: DirectedEdge, side: usize| {
                joint.context.sheet.map.paper_sides(walk.edge)[side ^ usize::from(walk.reversed)]
            };
            let side = (0..2).find(|&side| paper(joint.from, side) && paper(joint.to, side))?;
            Some(if side == 0 {
                -joint.turn()
            } else {
                joint.turn()
            })
        })
    }

    pub fn direction(sharpest: f32) -> Self {
        Self::cheapest(move |joint| {
            Some(joint.turn().abs()).filter(|turn| *turn <= f64::from(sharpest))
        })
    }

    /// Joins any lines whose depths differ by less than `tolerance` of the drawing's own depth.
    pub fn depth(tolerance: f32) -> Self {
        Self::cheapest(move |joint| {
            let [a, b] = joint
                .depths()
                .map(|depth| joint.context.sheet.relative_depth(depth));
            ((a - b).abs() <= f64::from(tolerance)).then(|| joint.turn().abs())
        })
    }

    /// Follows whatever looks continuous, and lifts the pen at other junctions in each pass.
    pub fn sketchy(passes: u32) -> Self {
        let cost = |joint: &Joint| {
            let (context, turn) = (joint.context, joint.turn().abs());
            let whim = context.noise_at(
                context.sheet.map.start(joint.to).into(),
                30.0,
                context.seed(joint.pass, 7),
            );
            (turn < 2.0 * SEEMS_STRAIGHT && whim.x < 0.7).then_some(turn)
        };
        Self {
            passes,
            ..Self::cheapest(cost)
        }
    }

    pub fn bridging(bridge: f32) -> Self {
        Self {
            bridge,
            ..Self::nature()
        }
    }
}

pub(crate) struct Chaining {
    pub rule: Rule,
    pub both_ways: bool,
    /// The edges that a stroke may pass onto, in place of the selection.
    pub within: Option<Field>,
    pub passes: u32,
    /// Asked of the stroke so far, before each new edge.
    pub stop: Option<Field>,
}

impl Chaining {
    pub fn asks(&self) -> Asks {
        self.within
            .as_ref()
            .map_or(Asks::NOTHING, |within| within.asks)
    }

    pub fn may_reach_hidden(&self) -> bool {
        self.rule.bridge > 0.0
            || self
                .within
                .as_ref()
                .is_some_and(|within| !within.asks.only_visible)
    }

    /// Starts a stroke from each edge of `selection` that none has taken yet.
    pub fn apply(
        &self,
        selection: &[ViewEdgeId],
        lines: LineKinds,
        context: &Context,
    ) -> Result<Vec<Curve>> {
        let mut allowed = vec![false; context.sheet.map.edges().len()];
        match &self.within {
            None => selection
                .iter()
                .for_each(|edge| allowed[edge.index()] = true),
            Some(within) => {
                for edge in context.sheet.edges_of(lines) {
                    allowed[edge.index()] = within.holds_over(Subject::Edge(edge), context)?;
                }
            }
        }
        let (mut curves, mut points) = (Vec::new(), 0);
        for pass in 0..self.passes {
            let mut walker = Walker {
                chaining: self,
                context,
                pass,
                allowed: &allowed,
                taken: vec![false; allowed.len()],
            };
            for &edge in selection {
                if !std::mem::replace(&mut walker.taken[edge.index()], true) {
                    let curve = walker.stroke_from(edge)?;
                    points += curve.weight();
                    context.limits.check_room::<Point>(points)?;
                    curves.push(curve);
                }
            }
        }
        Ok(curves)
    }
}

/// One pass of a chaining.
struct Walker<'a> {
    chaining: &'a Chaining,
    context: &'a Context<'a>,
    pass: u32,
    allowed: &'a [bool],
    taken: Vec<bool>,
}

fn turn_round(walks: &mut [DirectedEdge]) {
    walks.reverse();
    walks.iter_mut().for_each(|walk| *walk = walk.reverse());
}

impl Walker<'_> {
    fn is_free(&self, walk: &DirectedEdge) -> bool {
        self.allowed[walk.edge.index()] && !self.taken[walk.edge.index()]
    }

    fn stroke_from(&mut self, edge: ViewEdgeId) -> Result<Curve> {
        let mut walks = vec![edge.into()];
        self.extend(&mut walks)?;
        if !self.chaining.both_ways {
            return self.context.curve_along(walks, self.pass);
        }
        turn_round(&mut walks);
        self.extend(&mut walks)?;
        if self.runs_backwards(&walks) {
            turn_round(&mut walks);
        }
        let mut curve = self.context.curve_along(walks, self.pass)?;
        if curve.is_closed() {
            let sheet = &self.context.sheet;
            let reach = curve
                .path
                .places(&curve.points, sheet)
                .map(|place| sheet.map.position(place).dot(BEARING));
            let first = reach
                .enumerate()
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .map_or(0, |(i, _)| i);
            curve.start_at(first);
        }
        Ok(curve)
    }

    /// Contours have their surface on the right, and a stroke follows most of its own.
    fn runs_backwards(&self, walks: &[DirectedEdge]) -> bool {
        let map = self.context.sheet.map;
        let (mut along_contours, mut turning) = (0.0, DVec3::ZERO);
        let position = |walk: DirectedEdge| map.position(map.start(walk).into());
        let (start, end) = (
            position(walks[0]),
            position(walks[walks.len() - 1].reverse()),
        );
        for &walk in walks {
            let edge = map.edge(walk.edge);
            if edge.kinds.contains(LineKind::Contour) {
                along_contours += if walk.reversed {
                    -edge.length
                } else {
                    edge.length
                };
            }
        }
        if along_contours != 0.0 {
            return along_contours < 0.0;
        } else if map.tail(walks[0]) != map.head(walks[walks.len() - 1]) {
            return (end - start).dot(BEARING) < 0.0;
        }
        let mut last = DVec3::ZERO;
        for point in walks.iter().flat_map(|&walk| map.walk(walk)) {
            let next = map.position(point.into()) - start;
            turning += std::mem::replace(&mut last, next).cross(next);
        }
        turning.dot(BEARING) < 0.0
    }

    fn extend(&mut self, walks: &mut Vec<DirectedEdge>) -> Result<()> {
        let context = self.context;
        loop {
            context.limits.check_time()?;
            if let Some(stop) = &self.chaining.stop
                && stop.holds_over(
                    Subject::Curve(&context.curve_along(walks.clone(), self.pass)?),
                    context,
                )?
            {
                return Ok(());
            }
            let (from, known) = (walks[walks.len() - 1], walks.len());
            match self.bridge(from, walks[0]) {
                Some(crossing) => walks.extend(crossing),
                None => walks.extend(self.choose(from)?),
            }
            if walks.len() == known {
                return Ok(());
            }
            walks[known..]
                .iter()
                .for_each(|walk| self.taken[walk.edge.index()] = true);
        }
    }

    /// The hidden edges that carry `from` on, if they are short enough, and the free edge that
    /// follows them. They may also lead back to the stroke's `first` edge, and close it.
    fn bridge(&self, mut from: DirectedEdge, first: DirectedEdge) -> Option<Vec<DirectedEdge>> {
        let (sheet, mut room) = (&self.context.sheet, self.chaining.rule.bridge);
        let mut crossing = Vec::new();
        while room > 0.0 {
            from = sheet.map.continuation(from)?;
            if from == first && !crossing.is_empty() {
                return Some(crossing);
            } else if self.taken[from.edge.index()] || crossing.contains(&from) {
                return None;
            }
            crossing.push(from);
            if sheet.map.edge(from.edge).is_visible() {
                return (crossing.len() > 1 && self.is_free(&from)).then_some(crossing);
            }
            room -= sheet.length(from.edge);
        }
        None
    }

    fn choose(&self, from: DirectedEdge) -> Result<Option<DirectedEdge>> {
        let (context, pass, map) = (self.context, self.pass, self.context.sheet.map);
        let free = || {
            map.leaving(map.head(from))
                .iter()
                .copied()
                .filter(|walk| self.is_free(walk))
        };
        let joint = |from, to| Joint {
            context,
            pass,
            from,
            to,
        };
        match &self.chaining.rule.choice {
            Choice::Cheapest(cost) => {
                let mut ways: Vec<_> = free()
                    .filter_map(|to| Some((cost(&joint(from, to))?, to)))
                    .collect();
                ways.sort_by(|a, b| a.0.total_cmp(&b.0));
                // An edge that carries another line on better is left for that line.
                let is_claimed = |&(own, to): &(f64, DirectedEdge)| {
                    free().any(|other| {
                        other.edge != to.edge
                            && cost(&joint(other.reverse(), to))
                                .is_some_and(|cost| cost < own - 1e-6)
                    })
                };
                Ok(ways
                    .into_iter()
                    .take(WAYS_TRIED)
                    .find(|way| !is_claimed(way))
                    .map(|way| way.1))
            }
            Choice::Script(function) => {
                let ways: Vec<DirectedEdge> = free().collect();
                if ways.is_empty() {
                    return Ok(None);
                }
                let curves = [from]
                    .into_iter()
                    .chain(ways.iter().copied())
                    .map(|walk| context.curve_along(vec![walk], pass));
                let joints = ways
                    .iter()
                    .map(|&to| joint(from, to))
                    .map(|joint| (joint.turn(), joint.meets_in_space()));
                let chosen = context.bridge.choose(
                    function,
                    curves.collect::<Result<_>>()?,
                    joints.collect(),
                )?;
                Ok(chosen.and_then(|index| ways.get(index).copied()))
            }
        }
    }
}
