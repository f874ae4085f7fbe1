//! Chaining rules: what each way on from a view vertex costs.

use std::f64::consts::PI;
use std::sync::Arc;

use drypoint_cache::LineKinds;
use drypoint_viewmap::{DirectedEdge, ViewEdge};

use crate::bridge::Callback;
use crate::context::Context;
use crate::field::Requirements;
use crate::scaled_map::Location;
use crate::silhouettes::SILHOUETTES;

/// No stroke doubles back more sharply than this, in degrees.
const HAIRPIN: f64 = 160.0;
/// Lines that only meet on the page read as one line if it turns by less than this, in degrees.
const SEEMS_STRAIGHT: f64 = 40.0;
/// Style units of depth within which two ends meet in space.
const MEETING: f64 = 4.0;

/// One way on from the end of a walk.
pub(super) struct Joint<'a> {
    pub context: &'a Context<'a>,
    pub pass: u32,
    pub from: DirectedEdge,
    pub to: DirectedEdge,
}

impl Joint<'_> {
    fn edges(&self) -> [&ViewEdge; 2] {
        [self.from, self.to].map(|walk| self.context.scaled.map.edge(walk.edge))
    }

    fn depths(&self) -> [f64; 2] {
        let map = self.context.scaled.map;
        [self.from.reverse(), self.to].map(|walk| map.point(map.start(walk)).depth)
    }

    /// Degrees, positive to the left.
    pub fn turn(&self) -> f64 {
        let map = self.context.scaled.map;
        let (arriving, leaving) = (-map.heading(self.from.reverse()), map.heading(self.to));
        leaving.perp_dot(arriving).atan2(leaving.dot(arriving)) * 180.0 / PI
    }

    pub fn meets_in_space(&self) -> bool {
        let [a, b] = self.depths();
        (a - b).abs() <= MEETING * self.context.scaled.unit_at(a)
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
type Cost = dyn Fn(&Joint) -> Option<f64> + Send + Sync;

#[derive(Clone)]
pub(super) enum Choice {
    Cheapest(Arc<Cost>),
    Script(Callback),
}

#[derive(Clone)]
pub(crate) struct Rule {
    pub(super) choice: Choice,
    /// How many strokes each edge gets, unless the style says.
    pub passes: u32,
    /// The longest hidden stretch that a stroke carries on through, in style units.
    pub bridge: f32,
    /// The most surfaces that it may pass behind.
    pub deepest: u32,
}

impl Rule {
    fn new(choice: Choice) -> Self {
        Self {
            choice,
            passes: 1,
            bridge: 0.0,
            deepest: 0,
        }
    }

    fn cheapest(cost: impl Fn(&Joint) -> Option<f64> + Send + Sync + 'static) -> Self {
        Self::new(Choice::Cheapest(Arc::new(cost)))
    }

    pub fn script(function: Callback) -> Self {
        Self::new(Choice::Script(function))
    }

    pub fn requires(&self) -> Requirements {
        match self.choice {
            Choice::Cheapest(_) => Requirements::NOTHING,
            Choice::Script(_) => Requirements::SERIAL,
        }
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
                joint.context.scaled.map.paper_sides(walk.edge)[side ^ usize::from(walk.reversed)]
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
                .map(|depth| joint.context.scaled.relative_depth(depth));
            ((a - b).abs() <= f64::from(tolerance)).then(|| joint.turn().abs())
        })
    }

    /// Follows whatever looks continuous, and lifts the pen at other junctions in each pass.
    pub fn sketchy(passes: u32) -> Self {
        let cost = |joint: &Joint| {
            let (context, turn) = (joint.context, joint.turn().abs());
            let noise = context.noise_at(
                Location::Line(context.scaled.map.start(joint.to).into()),
                30.0,
                context.seed(joint.pass, 7),
            );
            (turn < 2.0 * SEEMS_STRAIGHT && noise.x < 0.7).then_some(turn)
        };
        Self {
            passes,
            ..Self::cheapest(cost)
        }
    }

    pub fn bridging(bridge: f32, deepest: u32) -> Self {
        Self {
            bridge,
            deepest,
            ..Self::nature()
        }
    }
}
