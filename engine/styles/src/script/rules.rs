//! How rules and paints compose: arithmetic, comparisons, ranges and aggregates.

use mlua::{Lua, MetaMethod, Table, UserData, UserDataMethods};

use super::args::{Args, LENGTHS};
use super::define::{Builtin, define, define_methods, invoke};
use crate::curve::Curve;
use crate::error::Result;
use crate::field::{Field, between_stops, ease};
use crate::paint::Paint;

pub(super) fn install(lua: &Lua, globals: &Table) -> Result<()> {
    define(
        lua,
        globals,
        &[
            ("all", |args| Field::all(&args.rest("a rule", 1)?)),
            ("any", |args| Field::any(&args.rest("a rule", 1)?)),
            ("none", |args| Field::none(&args.rest("a rule", 1)?)),
            ("rule", receiver),
        ],
    )?;
    define(
        lua,
        globals,
        &[
            ("ramp", |args| {
                Paint::ramp(args.need("the rule")?, args.rest("a stop", 2)?)
            }),
            ("palette", |args| {
                Paint::palette(args.need("the rule")?, args.rest("a colour", 1)?)
            }),
            ("rgb", |args| {
                Paint::of_channels([args.need("red")?, args.need("green")?, args.need("blue")?])
            }),
            ("paint", |args| args.need("the colour")),
        ],
    )
}

type Arithmetic = fn(f64, f64) -> f64;

const ARITHMETIC: [(MetaMethod, &str, Arithmetic); 6] = [
    (MetaMethod::Add, "+", |a, b| a + b),
    (MetaMethod::Sub, "-", |a, b| a - b),
    (MetaMethod::Mul, "*", |a, b| a * b),
    (MetaMethod::Div, "/", |a, b| a / b),
    (MetaMethod::Mod, "%", |a, b| a - (a / b).floor() * b),
    (MetaMethod::Pow, "^", f64::powf),
];

impl UserData for Field {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        define_methods(methods, "a rule", RULE_METHODS);
        for (method, symbol, function) in ARITHMETIC {
            methods.add_meta_function(method, move |lua, values| {
                invoke(lua, symbol, values, |args| pair(args, function))
            });
        }
        methods.add_meta_method(MetaMethod::Unm, |_, field, _: mlua::MultiValue| {
            field.map(|value| -value)
        });
    }
}

fn receiver(args: &mut Args) -> Result<Field> {
    args.need("the rule")
}

fn pair(args: &mut Args, function: Arithmetic) -> Result<Field> {
    receiver(args)?.zip(&args.need("the other operand")?, function)
}

/// A comparison that holds for no whole number above `most` of the other operand.
fn bounded(args: &mut Args, function: Arithmetic, most: fn(f64) -> f64) -> Result<Field> {
    let (field, other): (_, Field) = (receiver(args)?, args.need("the other operand")?);
    let test = field.zip(&other, function)?.predicate();
    Ok(test.bounding(&field, other.as_constant().map(most)))
}

const RULE_METHODS: &[(&str, Builtin<Field>)] = &[
    ("above", |args| {
        pair(args, |a, b| f64::from(a > b)).map(Field::predicate)
    }),
    ("below", |args| {
        bounded(args, |a, b| f64::from(a < b), f64::next_down)
    }),
    ("equals", |args| {
        bounded(args, |a, b| f64::from((a - b).abs() < 1e-6), f64::round)
    }),
    ("between", |args| {
        let (field, low, high): (_, f64, f64) = (
            receiver(args)?,
            args.need("the low end")?,
            args.need("the high end")?,
        );
        let test = field.map(move |value| f64::from(low <= value && value <= high))?;
        Ok(test.predicate().bounding(&field, Some(high)))
    }),
    ("at_least", |args| pair(args, f64::max)),
    ("at_most", |args| pair(args, f64::min)),
    ("abs", |args| receiver(args)?.map(f64::abs)),
    ("floor", |args| receiver(args)?.map(f64::floor)),
    ("ease", |args| receiver(args)?.map(ease)),
    ("from", |args| {
        let (field, zero, one): (_, f64, f64) = (
            receiver(args)?,
            args.need("what gives 0")?,
            args.need("what gives 1")?,
        );
        field.map(move |value| {
            if zero == one {
                f64::from(value >= one)
            } else {
                ((value - zero) / (one - zero)).clamp(0.0, 1.0)
            }
        })
    }),
    ("to", |args| {
        let (field, stops): (_, Vec<f64>) = (receiver(args)?, args.rest("a stop", 2)?);
        field.map(move |t| {
            let (stop, share) = between_stops(t, stops.len());
            stops[stop] + (stops[stop + 1] - stops[stop]) * share
        })
    }),
    ("blur", |args| {
        let (field, radius) = (receiver(args)?, args.number("the radius", 10.0, LENGTHS)?);
        let source = field.clone();
        let blurred = Field::of_points(move |curve, context| {
            let values = source.at_points(curve, context)?;
            // About the first, so that survey coordinates keep their digits.
            let mut offsets: Vec<f32> = values
                .iter()
                .map(|value| (value - values[0]) as f32)
                .collect();
            curve.blur(&mut offsets, radius);
            Ok(offsets
                .into_iter()
                .map(|offset| values[0] + f64::from(offset))
                .collect())
        });
        blurred.built_on([&field])
    }),
    ("peaks", |args| {
        let field = receiver(args)?;
        let source = field.clone();
        let peaks = Field::of_points(move |curve, context| {
            let values = source.at_points(curve, context)?;
            let inner = values
                .windows(3)
                .map(|three| f64::from(three[1] > three[0] && three[1] >= three[2]));
            Ok([0.0].into_iter().chain(inner).chain([0.0]).collect())
        });
        peaks.predicate().built_on([&field])
    }),
    ("mean", |args| receiver(args)?.aggregate(Curve::mean)),
    ("min", |args| {
        receiver(args)?.aggregate(|_, values| values.iter().copied().fold(f64::INFINITY, f64::min))
    }),
    ("max", |args| {
        receiver(args)?
            .aggregate(|_, values| values.iter().copied().fold(f64::NEG_INFINITY, f64::max))
    }),
    ("first", |args| {
        receiver(args)?.aggregate(|_, values| values[0])
    }),
    ("last", |args| {
        receiver(args)?.aggregate(|_, values| values[values.len() - 1])
    }),
    ("variance", |args| {
        receiver(args)?.aggregate(|curve, values| {
            let mean = curve.mean(values);
            curve.mean(
                &values
                    .iter()
                    .map(|value| (value - mean).powi(2))
                    .collect::<Vec<_>>(),
            )
        })
    }),
];

impl UserData for Paint {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        define_methods(methods, "a paint", PAINT_METHODS);
    }
}

fn paint_and_amount(args: &mut Args) -> Result<(Paint, f32)> {
    Ok((
        args.need("the paint")?,
        args.number("the amount", 0.3, 0.0..=1.0)?,
    ))
}

const PAINT_METHODS: &[(&str, Builtin<Paint>)] = &[
    ("darken", |args| {
        paint_and_amount(args)
            .and_then(|(paint, amount)| paint.relight(move |l| l * (1.0 - amount)))
    }),
    ("lighten", |args| {
        paint_and_amount(args)
            .and_then(|(paint, amount)| paint.relight(move |l| l + (1.0 - l) * amount))
    }),
    ("dilute", |args| {
        paint_and_amount(args).and_then(|(paint, strength)| paint.dilute(strength))
    }),
    ("contrast", |args| {
        let (paint, amount) = paint_and_amount(args)?;
        let threshold = args.number("the threshold", 0.35, 0.0..=1.0)?;
        paint.relight(move |l| {
            if l > threshold {
                l - amount
            } else {
                l + amount
            }
        })
    }),
];
