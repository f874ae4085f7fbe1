//! The chaining operator: which way a stroke turns at each view vertex.

mod rules;

use drypoint_cache::{LineKind, LineKinds};
use drypoint_lines::{BEARING, runs_backwards};
use drypoint_viewmap::{DirectedEdge, PointId, ViewEdgeId};

pub(crate) use self::rules::Rule;
use self::rules::{Choice, Joint};
use crate::context::Context;
use crate::curve::Curve;
use crate::error::Result;
use crate::field::{Field, Operand, Requirements};
use crate::point::Point;
use crate::scaled_map::Location;

/// How many of the best ways on are tried, when better claims take them.
const WAYS_TRIED: usize = 3;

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
    pub fn requires(&self) -> Requirements {
        self.within
            .as_ref()
            .map_or(Requirements::NOTHING, |within| within.requires)
    }

    /// The most surfaces in front of a line that it may pass onto, beyond the selection.
    pub fn deepest(&self) -> u32 {
        let within = self.within.as_ref().map_or(0, |own| own.requires.deepest);
        within.max(self.rule.deepest * u32::from(self.rule.bridge > 0.0))
    }

    /// Starts a stroke from each edge of `selection` that none has taken yet.
    pub fn apply(
        &self,
        selection: &[ViewEdgeId],
        lines: LineKinds,
        context: &Context,
    ) -> Result<Vec<Curve>> {
        let mut allowed = vec![false; context.scaled.map.edges().len()];
        match &self.within {
            None => selection
                .iter()
                .for_each(|edge| allowed[edge.index()] = true),
            Some(within) => {
                for edge in context.scaled.edges_of(lines) {
                    allowed[edge.index()] = within.holds_over(Operand::Edge(edge), context)?;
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
            // It starts at one place of the model, wherever the camera is.
            let scaled = &self.context.scaled;
            let reach = curve
                .source
                .locations(&curve.points, scaled)
                .map(|place| scaled.position_at_rest(place).dot(BEARING));
            let first = reach
                .enumerate()
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .map_or(0, |(i, _)| i);
            curve.start_at(first);
        }
        Ok(curve)
    }

    fn runs_backwards(&self, walks: &[DirectedEdge]) -> bool {
        let (scaled, map) = (&self.context.scaled, self.context.scaled.map);
        let at_rest = |point: PointId| scaled.position_at_rest(Location::Line(point.into()));
        let along_contour = |walk: &DirectedEdge| {
            let edge = map.edge(walk.edge);
            let length = if walk.reversed {
                -edge.length
            } else {
                edge.length
            };
            edge.kinds.contains(LineKind::Contour).then_some(length)
        };
        let (first, last) = (walks[0], walks[walks.len() - 1]);
        let corners = walks.iter().flat_map(|&walk| map.walk(walk)).map(at_rest);
        runs_backwards(
            walks.iter().filter_map(along_contour).sum(),
            [first, last.reverse()].map(|walk| at_rest(map.start(walk))),
            (map.tail(first) == map.head(last)).then_some(corners),
        )
    }

    fn extend(&mut self, walks: &mut Vec<DirectedEdge>) -> Result<()> {
        let context = self.context;
        loop {
            context.limits.check_time()?;
            if let Some(stop) = &self.chaining.stop
                && stop.holds_over(
                    Operand::Curve(&context.curve_along(walks.clone(), self.pass)?),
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
        let (scaled, mut room) = (&self.context.scaled, self.chaining.rule.bridge);
        let mut crossing = Vec::new();
        while room > 0.0 {
            from = scaled.map.continuation(from)?;
            if from == first && !crossing.is_empty() {
                return Some(crossing);
            } else if self.taken[from.edge.index()]
                || crossing.contains(&from)
                || scaled.map.edge(from.edge).invisibility > self.chaining.rule.deepest
            {
                return None;
            }
            crossing.push(from);
            if scaled.map.edge(from.edge).is_visible() {
                return (crossing.len() > 1 && self.is_free(&from)).then_some(crossing);
            }
            room -= scaled.length(from.edge);
        }
        None
    }

    fn choose(&self, from: DirectedEdge) -> Result<Option<DirectedEdge>> {
        let (context, pass, map) = (self.context, self.pass, self.context.scaled.map);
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
                let chosen = context.bridge()?.choose(
                    function,
                    curves.collect::<Result<_>>()?,
                    joints.collect(),
                )?;
                Ok(chosen.and_then(|index| ways.get(index).copied()))
            }
        }
    }
}
