//! `layer` and its operators, and the chaining rules in `by`.

use mlua::{Lua, Table, UserData, UserDataMethods, Value};

use super::args::{Arg, Args, LENGTHS};
use super::define::{Builtin, define, define_methods};
use super::tone;
use crate::bridge::Callback;
use crate::chain::{Chaining, Rule};
use crate::error::Result;
use crate::field::Field;
use crate::plan::{LayerPlan, Operator, Order, Step};
use crate::shaders::Shader;
use crate::split::Split;

const MOST_LAYERS: usize = 256;
const MOST_STEPS: usize = 256;
const MOST_PASSES: f32 = 32.0;

/// An index into the plan's layers.
#[derive(Clone, Copy)]
struct LayerHandle(usize);

impl Arg for LayerHandle {
    const EXPECTED: &'static str = "a layer (call its operators with a colon)";

    fn read(value: &Value) -> Result<Option<Self>> {
        Ok(value
            .as_userdata()
            .and_then(|data| data.borrow::<Self>().ok())
            .map(|handle| *handle))
    }
}

impl UserData for LayerHandle {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        define_methods(methods, "a layer", OPERATORS);
    }
}

impl UserData for Rule {}

pub(super) fn install(lua: &Lua, globals: &Table) -> Result<()> {
    define(lua, globals, &[("layer", layer)])?;
    let by = lua.create_table_from([
        ("nature", Rule::nature()),
        ("silhouette", Rule::silhouette()),
        ("outline", Rule::outline()),
        ("none", Rule::none()),
    ])?;
    define(
        lua,
        &by,
        &[
            ("direction", |args| {
                Ok(Rule::direction(args.number(
                    "the sharpest turn",
                    45.0,
                    0.0..=180.0,
                )?))
            }),
            ("depth", |args| {
                Ok(Rule::depth(args.number("the tolerance", 0.1, 0.0..=1.0)?))
            }),
            ("sketchy", |args| {
                Ok(Rule::sketchy(
                    args.number("the number of passes", 3.0, 1.0..=MOST_PASSES)? as u32,
                ))
            }),
            ("bridging", |args| {
                let longest = args.number("the longest gap", 12.0, LENGTHS)?;
                let deepest = args.number("the most surfaces", f32::MAX, 1.0..=1000.0)?;
                Ok(Rule::bridging(longest, deepest as u32))
            }),
        ],
    )?;
    globals.raw_set("by", by)
}

fn layer(args: &mut Args) -> Result<LayerHandle> {
    let name = args.need("the layer's name")?;
    let mut plan = args.plan()?;
    if plan.layers.len() == MOST_LAYERS {
        return args.fault(format!("a style may have {MOST_LAYERS} layers at most"));
    }
    plan.layers.push(LayerPlan {
        name,
        line: args.line(),
        steps: Vec::new(),
        drawn: false,
    });
    Ok(LayerHandle(plan.layers.len() - 1))
}

/// Where in a layer an operator may stand.
#[derive(PartialEq)]
enum Position {
    Anywhere,
    First,
    BeforeChain,
    AfterChain,
}

/// Adds to the receiving layer the operators that `read` makes of the other arguments.
fn add(
    args: &mut Args,
    place: Position,
    read: fn(&mut Args) -> Result<Vec<Operator>>,
) -> Result<LayerHandle> {
    let handle: LayerHandle = args.need("what it is called on")?;
    let (operators, line) = (read(args)?, args.line());
    let mut plan = args.plan()?;
    plan.verdicts |= args.requires.verdicts;
    plan.reads_light |= args.requires.light;
    let layer = &mut plan.layers[handle.0];
    let chained = layer.chaining().is_some() || layer.tone_marks().is_some();
    if layer.drawn {
        return args.fault("the layer is already drawn, and :draw() must come last");
    } else if place == Position::First && !layer.steps.is_empty() {
        return args.fault("it starts a layer, so it must come straight after layer(name)");
    } else if place == Position::BeforeChain && layer.tone_marks().is_some() {
        return args.fault("hatching and stipple are strokes already, and are not chained");
    } else if place == Position::AfterChain && !chained {
        return args.fault("it works on strokes, so :chain() must come before it");
    } else if place == Position::BeforeChain && chained {
        return args.fault("a layer is chained only once");
    } else if layer.steps.len() > MOST_STEPS {
        return args.fault(format!("a layer may have {MOST_STEPS} steps at most"));
    }
    layer
        .steps
        .extend(operators.into_iter().map(|operator| Step {
            operator,
            line,
            requires: args.requires,
        }));
    Ok(handle)
}

const OPERATORS: &[(&str, Builtin<LayerHandle>)] = &[
    ("select", |args| {
        add(args, Position::Anywhere, |args| {
            Ok(vec![Operator::Select(Field::all(
                &args.rest("a rule", 1)?,
            )?)])
        })
    }),
    ("reject", |args| {
        add(args, Position::Anywhere, |args| {
            Ok(vec![Operator::Select(Field::none(
                &args.rest("a rule", 1)?,
            )?)])
        })
    }),
    ("sort", |args| add(args, Position::Anywhere, sort)),
    ("chain", |args| add(args, Position::BeforeChain, chain)),
    ("hatch", |args| {
        add(args, Position::First, |args| {
            Ok(vec![Operator::Tone(tone::hatch(args)?)])
        })
    }),
    ("stipple", |args| {
        add(args, Position::First, |args| {
            Ok(vec![Operator::Tone(tone::stipple(args)?)])
        })
    }),
    ("split", |args| {
        add(args, Position::AfterChain, |args| {
            let (start, stop) = (
                args.need("the starting rule")?,
                args.maybe("the stopping rule")?,
            );
            Ok(vec![Operator::Split(Split::Sequential { start, stop })])
        })
    }),
    ("split_recursive", |args| {
        add(args, Position::AfterChain, |args| {
            let (cost, done) = (
                args.need("the cost")?,
                args.need("the rule that ends the splitting")?,
            );
            let only = args.maybe("the rule for where to split")?;
            Ok(vec![Operator::Split(Split::Recursive { cost, done, only })])
        })
    }),
    ("keep", |args| {
        add(args, Position::AfterChain, |args| {
            Ok(vec![Operator::Split(Split::Keep(Field::all(
                &args.rest("a rule", 1)?,
            )?))])
        })
    }),
    ("shade", |args| {
        add(args, Position::AfterChain, |args| {
            Ok(args
                .rest::<Shader>("each argument", 1)?
                .into_iter()
                .map(Operator::Shade)
                .collect())
        })
    }),
    ("sync", |args| {
        add(args, Position::AfterChain, |_| Ok(vec![Operator::Sync]))
    }),
    ("draw", |args| {
        let handle = add(args, Position::AfterChain, |_| Ok(Vec::new()))?;
        args.plan()?.layers[handle.0].drawn = true;
        Ok(handle)
    }),
];

fn sort(args: &mut Args) -> Result<Vec<Operator>> {
    let order = match args.peek().as_function().cloned() {
        Some(function) if function.info().num_params == 2 => {
            args.need::<Field>("the comparison")?;
            Order::Comparison(Callback::new(&function)?)
        }
        _ => Order::Keys(args.rest("a key", 1)?),
    };
    Ok(vec![Operator::Sort(order)])
}

fn chain(args: &mut Args) -> Result<Vec<Operator>> {
    let rule = if args.peek().is_table() {
        None
    } else {
        args.maybe("the rule")?
    };
    let rule = rule.unwrap_or_else(Rule::nature);
    args.unpack_options(&["both_ways", "within", "passes", "stop"])?;
    let chaining = Chaining {
        both_ways: args.maybe("both_ways")?.unwrap_or(true),
        within: args.maybe("within")?,
        passes: args.number("passes", rule.passes as f32, 1.0..=MOST_PASSES)? as u32,
        stop: args.maybe("stop")?,
        rule,
    };
    Ok(vec![Operator::Chain(chaining)])
}
