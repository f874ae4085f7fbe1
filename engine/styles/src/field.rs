//! Fields: the one kind of rule that selects, splits, sorts and shades.
//!
//! A field has a number at every point of a curve, and one for the curve as a whole. A predicate
//! is a field of zeros and ones. Built-ins compose into a tree that runs a curve at a time.

use std::borrow::Cow;
use std::sync::Arc;

use drypoint_cache::LineKinds;
use drypoint_tone::Sample;
use drypoint_viewmap::ViewEdgeId;

use crate::bridge::Callback;
use crate::context::Context;
use crate::curve::Curve;
use crate::error::{Result, fault};
use crate::scaled_map::ScaledMap;
use crate::source::Source;

/// Evaluation recurses through the tree, so its size bounds the stack.
const MOST_NODES: u32 = 256;

/// What a rule is asked about as a whole.
#[derive(Clone, Copy)]
pub(crate) enum Operand<'a> {
    Edge(ViewEdgeId),
    Curve(&'a Curve),
}

impl<'a> Operand<'a> {
    pub fn curve(self, context: &Context) -> Result<Cow<'a, Curve>> {
        match self {
            Self::Edge(edge) => context.curve_along(vec![edge.into()], 0).map(Cow::Owned),
            Self::Curve(curve) => Ok(Cow::Borrowed(curve)),
        }
    }
}

/// What a rule tells of the view map that it will need.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Requirements {
    /// Families that it picks out.
    pub lines: LineKinds,
    /// Whether it reads importance or the verdict of elimination.
    pub verdicts: bool,
    /// It holds for no line that is behind more surfaces than this.
    pub deepest: u32,
    /// Whether it reads the light that the user may move.
    pub light: bool,
    /// Whether it reads the lit surface.
    pub tone: bool,
    /// Whether it must see the strokes one by one, on the style's own thread: it calls a function
    /// of the style, or reads what has been drawn so far.
    pub is_serial: bool,
}

impl Default for Requirements {
    fn default() -> Self {
        Self::NOTHING
    }
}

impl Requirements {
    pub const NOTHING: Self = Self {
        lines: LineKinds(0),
        verdicts: false,
        deepest: u32::MAX,
        light: false,
        tone: false,
        is_serial: false,
    };
    pub const SERIAL: Self = Self {
        is_serial: true,
        ..Self::NOTHING
    };

    /// For a rule that holds where both do.
    pub fn and(self, other: Self) -> Self {
        Self {
            lines: self.lines | other.lines,
            verdicts: self.verdicts || other.verdicts,
            deepest: self.deepest.min(other.deepest),
            light: self.light || other.light,
            tone: self.tone || other.tone,
            is_serial: self.is_serial || other.is_serial,
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            deepest: self.deepest.max(other.deepest),
            ..self.and(other)
        }
    }

    /// For a rule that only computes with this one.
    pub fn read(self) -> Self {
        Self {
            lines: LineKinds::default(),
            deepest: u32::MAX,
            ..self
        }
    }
}

type OfEdge = dyn Fn(&ScaledMap, ViewEdgeId) -> f64 + Send + Sync;
type OfSample = dyn Fn(&ScaledMap, &Sample) -> f64 + Send + Sync;
type OfCurve<T> = dyn Fn(&Curve, &Context) -> Result<T> + Send + Sync;

enum Node {
    Constant(f64),
    /// Constant along each view edge. The second function is for points of the surface.
    Edge(Box<OfEdge>, Box<OfSample>),
    Points(Box<OfCurve<Vec<f64>>>),
    Whole(Box<OfCurve<f64>>),
    Map(Field, Box<dyn Fn(f64) -> f64 + Send + Sync>),
    Zip(Field, Field, fn(f64, f64) -> f64),
    /// All of them if `true`, else any.
    Logic(Vec<Field>, bool),
    Script(Callback),
}

#[derive(Clone)]
pub(crate) struct Field {
    node: Arc<Node>,
    pub requires: Requirements,
    /// Whether a Luau function reads it as true or false.
    pub is_predicate: bool,
    /// Whether it may differ from point to point.
    pub varies: bool,
    /// Whether it is the number of surfaces in front, so that a bound on it is a bound on the lines.
    is_invisibility: bool,
    nodes: u32,
}

/// Over a whole curve a predicate has the share where it is true, and holds if that is most.
pub(crate) fn holds(value: f64) -> bool {
    value >= 0.5
}

impl Field {
    fn leaf(node: Node) -> Self {
        let varies = !matches!(node, Node::Constant(_) | Node::Whole(_));
        Self {
            node: Arc::new(node),
            requires: Requirements::default(),
            is_predicate: false,
            varies,
            is_invisibility: false,
            nodes: 1,
        }
    }

    pub fn constant(value: f64) -> Self {
        Self::leaf(Node::Constant(value))
    }

    pub fn of_edge(
        value: impl Fn(&ScaledMap, ViewEdgeId) -> f64 + Send + Sync + 'static,
        on_surface: impl Fn(&ScaledMap, &Sample) -> f64 + Send + Sync + 'static,
    ) -> Self {
        Self::leaf(Node::Edge(Box::new(value), Box::new(on_surface)))
    }

    pub fn invisibility() -> Self {
        let of_edge = |scaled: &ScaledMap, edge| scaled.map.edge(edge).invisibility.into();
        Self {
            is_invisibility: true,
            ..Self::of_edge(of_edge, |_, _| 0.0)
        }
    }

    pub fn of_points(
        values: impl Fn(&Curve, &Context) -> Result<Vec<f64>> + Send + Sync + 'static,
    ) -> Self {
        Self::leaf(Node::Points(Box::new(values)))
    }

    pub fn of_curve(
        value: impl Fn(&Curve, &Context) -> Result<f64> + Send + Sync + 'static,
    ) -> Self {
        Self::leaf(Node::Whole(Box::new(value)))
    }

    /// A user's function, which is handed a point or a whole curve as the rule's place demands.
    pub fn script(function: Callback) -> Self {
        Self::leaf(Node::Script(function)).requiring(Requirements::SERIAL)
    }

    pub fn predicate(self) -> Self {
        Self {
            is_predicate: true,
            ..self
        }
    }

    pub fn requiring(self, requires: Requirements) -> Self {
        Self { requires, ..self }
    }

    /// Declares that this predicate fails wherever `field` is above `most`.
    pub fn bounding(mut self, field: &Self, most: Option<f64>) -> Self {
        if let Some(most) = most.filter(|_| field.is_invisibility) {
            self.requires.deepest = most as u32;
        }
        self
    }

    pub fn as_constant(&self) -> Option<f64> {
        match *self.node {
            Node::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// Declares the fields that this one evaluates.
    pub fn built_on<'a>(mut self, parts: impl IntoIterator<Item = &'a Field>) -> Result<Self> {
        for part in parts {
            self.requires = self.requires.and(part.requires.read());
            self.nodes += part.nodes;
        }
        if self.nodes > MOST_NODES {
            return fault(format!(
                "a rule may have {MOST_NODES} parts at most; write a function instead"
            ));
        }
        Ok(self)
    }

    pub fn map(&self, function: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Result<Self> {
        let field = Self::leaf(Node::Map(self.clone(), Box::new(function)));
        Self {
            varies: self.varies,
            ..field
        }
        .built_on([self])
    }

    pub fn zip(&self, other: &Self, function: fn(f64, f64) -> f64) -> Result<Self> {
        let field = Self::leaf(Node::Zip(self.clone(), other.clone(), function));
        Self {
            varies: self.varies || other.varies,
            ..field
        }
        .built_on([self, other])
    }

    pub fn all(parts: &[Self]) -> Result<Self> {
        Self::logic(parts, true, Requirements::and)
    }

    pub fn any(parts: &[Self]) -> Result<Self> {
        Self::logic(parts, false, Requirements::or)
    }

    pub fn none(parts: &[Self]) -> Result<Self> {
        Ok(Self::any(parts)?.map(|value| 1.0 - value)?.predicate())
    }

    fn logic(
        parts: &[Self],
        all: bool,
        join: fn(Requirements, Requirements) -> Requirements,
    ) -> Result<Self> {
        let requires = parts
            .iter()
            .map(|part| part.requires)
            .reduce(join)
            .unwrap_or_default();
        Self::leaf(Node::Logic(parts.to_vec(), all))
            .requiring(requires)
            .predicate()
            .built_on(parts)
    }

    /// One number for a whole curve, from the values at its points.
    pub fn aggregate(&self, reduce: fn(&Curve, &[f64]) -> f64) -> Result<Self> {
        let field = self.clone();
        Self::of_curve(move |curve, context| Ok(reduce(curve, &field.at_points(curve, context)?)))
            .built_on([self])
    }

    pub fn at_points(&self, curve: &Curve, context: &Context) -> Result<Vec<f64>> {
        let count = curve.points.len();
        if !self.varies {
            return Ok(vec![self.over(Operand::Curve(curve), context)?; count]);
        }
        match &*self.node {
            Node::Constant(value) => Ok(vec![*value; count]),
            Node::Whole(value) => Ok(vec![value(curve, context)?; count]),
            Node::Edge(value, on_surface) => Ok(match &*curve.source {
                Source::Edges(chain) => {
                    let mut last = None;
                    let of_edge = |edge| match last {
                        Some((known, value)) if known == edge => value,
                        _ => last.insert((edge, value(&context.scaled, edge))).1,
                    };
                    chain.edges_at(&curve.points).map(of_edge).collect()
                }
                Source::Surface(mark) => {
                    let samples = curve.points.iter().map(|point| mark.sample(point.site));
                    samples
                        .map(|sample| on_surface(&context.scaled, &sample))
                        .collect()
                }
            }),
            Node::Points(values) => {
                context.limits.check_time()?;
                values(curve, context)
            }
            Node::Map(field, function) => Ok(field
                .at_points(curve, context)?
                .into_iter()
                .map(function)
                .collect()),
            Node::Zip(a, b, function) => {
                let pairs = a
                    .at_points(curve, context)?
                    .into_iter()
                    .zip(b.at_points(curve, context)?);
                Ok(pairs.map(|(a, b)| function(a, b)).collect())
            }
            Node::Logic(parts, all) => {
                let mut verdicts = vec![f64::from(*all); count];
                for part in parts {
                    for (verdict, value) in verdicts.iter_mut().zip(part.at_points(curve, context)?)
                    {
                        if holds(value) != *all {
                            *verdict = f64::from(!*all);
                        }
                    }
                }
                Ok(verdicts)
            }
            Node::Script(function) => context.bridge()?.at_points(function, curve),
        }
    }

    /// Each property is averaged first, and the arithmetic is done on the means.
    pub fn over(&self, operand: Operand, context: &Context) -> Result<f64> {
        match (&*self.node, operand) {
            (Node::Constant(value), _) => Ok(*value),
            (Node::Edge(value, _), Operand::Edge(edge)) => Ok(value(&context.scaled, edge)),
            (Node::Edge(value, _), Operand::Curve(curve))
                if let Some(chain) = curve.source.edges() =>
            {
                let shares = chain.shares(&curve.points).into_iter();
                Ok(shares
                    .map(|(edge, share)| value(&context.scaled, edge) * share)
                    .sum())
            }
            (Node::Points(_) | Node::Edge(..), _) => {
                let curve = operand.curve(context)?;
                Ok(curve.mean(&self.at_points(&curve, context)?))
            }
            (Node::Whole(value), _) => value(&*operand.curve(context)?, context),
            (Node::Map(field, function), _) => Ok(function(field.over(operand, context)?)),
            (Node::Zip(a, b, function), _) => Ok(function(
                a.over(operand, context)?,
                b.over(operand, context)?,
            )),
            (Node::Logic(parts, all), _) => {
                for part in parts {
                    if part.holds_over(operand, context)? != *all {
                        return Ok(f64::from(!*all));
                    }
                }
                Ok(f64::from(*all))
            }
            (Node::Script(function), _) => context
                .bridge()?
                .over(function, operand.curve(context)?.into_owned()),
        }
    }

    pub fn holds_over(&self, operand: Operand, context: &Context) -> Result<bool> {
        self.over(operand, context).map(holds)
    }

    pub fn holds_at_points(&self, curve: &Curve, context: &Context) -> Result<Vec<bool>> {
        Ok(self
            .at_points(curve, context)?
            .into_iter()
            .map(holds)
            .collect())
    }

    /// The value for a whole curve, as a length or an angle for a shader.
    pub fn amount(&self, curve: &Curve, context: &Context) -> Result<f32> {
        match self.over(Operand::Curve(curve), context)? as f32 {
            amount if amount.is_finite() => Ok(amount),
            amount => fault(format!(
                "a rule gave {amount}, where a finite number is needed"
            )),
        }
    }
}

/// Where `t`, from 0 to 1, falls among `count` evenly spaced stops: a stop, and the share of the next.
pub(crate) fn between_stops(t: f64, count: usize) -> (usize, f64) {
    let scaled = t.clamp(0.0, 1.0) * (count - 1) as f64;
    let stop = (scaled as usize).min(count - 2);
    (stop, scaled - stop as f64)
}

/// From 0 to 1, level at both ends.
pub(crate) fn ease(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
