//! The vocabulary of tone: `lighting`, `fill`, and the options of `hatch` and `stipple`.

use drypoint_tone::{Follow, Lighting};
use mlua::{Lua, Table};

use super::args::Args;
use super::define::define;
use crate::error::Result;
use crate::field::Field;
use crate::fill::Fill;
use crate::properties::tone;
use crate::tone_marks::{Pattern, ToneMarks};

const MOST_FILLS: usize = 32;
/// Style units.
const SPACINGS: std::ops::RangeInclusive<f32> = 0.2..=200.0;

pub(super) fn install(lua: &Lua, globals: &Table) -> Result<()> {
    define(lua, globals, &[("lighting", lighting), ("fill", fill)])
}

fn lighting(args: &mut Args) -> Result<()> {
    args.unpack_options(&[
        "shadows",
        "cavities",
        "reflected",
        "colors",
        "softness",
        "ground",
    ])?;
    let usual = Lighting::default();
    args.plan()?.lighting = Lighting {
        direction: usual.direction,
        shadows: args.number("shadows", usual.shadows, 0.0..=1.0)?,
        cavities: args.number("cavities", usual.cavities, 0.0..=1.0)?,
        reflected: args.number("reflected", usual.reflected, 0.0..=1.0)?,
        colors: args.number("colors", usual.colors, 0.0..=1.0)?,
        softness: args.number("softness", usual.softness, 0.0..=100.0)?,
        ground: args.maybe("ground")?.unwrap_or(usual.ground),
    };
    Ok(())
}

fn fill(args: &mut Args) -> Result<()> {
    let paint = args.need("the colour")?;
    args.unpack_options(&["where", "bands"])?;
    let fill = Fill {
        paint,
        within: args.maybe("where")?,
        bands: args.maybe("bands")?,
        line: args.line(),
    };
    let mut plan = args.plan()?;
    if plan.fills.len() == MOST_FILLS {
        return args.fault(format!("a style may have {MOST_FILLS} fills at most"));
    }
    plan.reads_light |= args.requires.light;
    plan.fills.push(fill);
    Ok(())
}

pub(super) fn hatch(args: &mut Args) -> Result<ToneMarks> {
    args.unpack_options(&[
        "follow", "angle", "ragged", "spacing", "closest", "tone", "gap",
    ])?;
    let follow = args
        .maybe::<String>("follow")?
        .unwrap_or_else(|| "form".into());
    let ways = [
        ("form", Follow::Form),
        ("level", Follow::Level),
        ("page", Follow::Page),
    ];
    let pattern = Pattern::Hatch {
        follow: args.choose("way to follow", &follow, &ways)?,
        angle: args.field_or("angle", 0.0)?,
        raggedness: args.number("ragged", 0.5, 0.0..=1.0)?,
    };
    marks(args, pattern, 5.0)
}

pub(super) fn stipple(args: &mut Args) -> Result<ToneMarks> {
    args.unpack_options(&["spacing", "closest", "tone", "gap"])?;
    marks(args, Pattern::Stipple, 3.0)
}

/// Reads the options that hatching and stipple share.
fn marks(args: &mut Args, pattern: Pattern, usual_spacing: f32) -> Result<ToneMarks> {
    let number = args
        .peek()
        .as_number()
        .or(args.peek().as_integer().map(|whole| whole as f64));
    let closest = number.map_or(Ok(usual_spacing), |number| {
        args.within("spacing", number, &SPACINGS)
    })?;
    let spacing = args.field_or("spacing", usual_spacing.into())?;
    let closest = args.number("closest", closest, SPACINGS)?;
    let tone: Field = args.maybe("tone")?.unwrap_or_else(tone);
    args.requires = args.requires.and(tone.requires);
    let gap = match args.peek().as_boolean() {
        Some(_) => args.need::<bool>("gap")?.then_some(1.0),
        None => Some(args.number("gap", 1.0, 0.0..=100.0)?),
    };
    Ok(ToneMarks {
        pattern,
        spacing,
        tone,
        closest,
        gap,
    })
}
