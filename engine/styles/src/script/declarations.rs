//! What a style says of itself: its parameters, its paper and its line families.

use std::sync::Arc;

use drypoint_cache::{LineKind, LineKinds};
use drypoint_marks::{Image, parse_color};
use drypoint_viewmap::Options;
use glam::Vec4;
use mlua::{IntoLua, Lua, Table, Value};

use super::args::{Arg, Args};
use super::define::define;
use crate::error::{Result, not_among};
use crate::parameter::{Parameter, ParameterKind, ParameterValue};
use crate::plan::Boil;
use crate::texture::{as_ink, locate, read_png};

const MOST_PARAMETERS: usize = 128;

pub(super) fn install(lua: &Lua, globals: &Table) -> Result<()> {
    define(lua, globals, &[("param", param)])?;
    define(
        lua,
        globals,
        &[
            ("paper", paper),
            ("lines", lines),
            ("pictorial_lines", pictorial_lines),
            ("more_detail", more_detail),
            ("boil", boil),
            ("needs", needs),
        ],
    )
}

fn param(args: &mut Args) -> Result<Value> {
    let name: String = args.need("the name")?;
    if name.is_empty()
        || !name
            .chars()
            .all(|c| c.is_alphanumeric() || c == '_' || c == '-')
    {
        return args.fault(format!(
            "'{name}' is not a name of letters, digits, '_' and '-'"
        ));
    }
    let default = match args.peek() {
        Value::Boolean(_) => ParameterValue::Toggle(args.need("the default")?),
        Value::String(_) => ParameterValue::Text(args.need("the default")?),
        _ => ParameterValue::Number(args.need("the default")?),
    };
    let kind = kind_of(&default, args)?;
    let help = args.maybe::<String>("help")?.unwrap_or_default();
    if let Err(reason) = kind.parse(&default.to_string()) {
        return args.fault(format!("the default {reason}"));
    }
    let given = args
        .session
        .values
        .iter()
        .rfind(|(given, _)| *given == name);
    let value = match given.map(|(_, text)| kind.parse(text)) {
        Some(Ok(value)) => value,
        Some(Err(reason)) => {
            args.session
                .refused
                .borrow_mut()
                .get_or_insert(format!("for the parameter '{name}', {reason}"));
            default.clone()
        }
        None => default.clone(),
    };
    let mut plan = args.plan()?;
    if plan
        .parameters
        .iter()
        .any(|parameter| parameter.name == name)
    {
        return args.fault(format!("'{name}' is declared twice"));
    } else if plan.parameters.len() == MOST_PARAMETERS {
        return args.fault(format!(
            "a style may have {MOST_PARAMETERS} parameters at most"
        ));
    }
    let help = crate::error::printable(&help);
    plan.parameters.push(Parameter {
        name,
        help,
        kind,
        default,
        value: value.clone(),
    });
    match value {
        ParameterValue::Number(number) => number.into_lua(args.lua),
        ParameterValue::Toggle(on) => on.into_lua(args.lua),
        ParameterValue::Text(text) => text.into_lua(args.lua),
    }
}

/// Reads the options that suit `default`, and leaves `help` for the caller.
fn kind_of(default: &ParameterValue, args: &mut Args) -> Result<ParameterKind> {
    match default {
        ParameterValue::Toggle(_) => args
            .unpack_options(&["help"])
            .map(|()| ParameterKind::Toggle),
        ParameterValue::Number(default) => {
            args.unpack_options(&["min", "max", "help"])?;
            let span = if *default == 0.0 { 1.0 } else { 4.0 * default };
            let min: f64 = args.maybe("min")?.unwrap_or(span.min(0.0));
            let max: f64 = args.maybe("max")?.unwrap_or(span.max(0.0));
            if !(min.is_finite() && max.is_finite() && min < max) {
                return args.fault(format!(
                    "min, {min}, must be finite and less than max, {max}"
                ));
            }
            Ok(ParameterKind::Number { min, max })
        }
        ParameterValue::Text(default) => {
            args.unpack_options(&["choices", "help"])?;
            let Some(choices) = args.maybe::<Table>("choices")? else {
                let is_color = default.starts_with('#') && parse_color(default).is_ok();
                return Ok(if is_color {
                    ParameterKind::Color
                } else {
                    ParameterKind::Text
                });
            };
            let choices = choices
                .sequence_values()
                .take(MOST_PARAMETERS)
                .map(|choice| String::read(&choice?));
            match choices.collect::<Result<Option<Vec<_>>>>()? {
                Some(choices) => Ok(ParameterKind::Choice(choices)),
                None => args.fault("choices must be a list of texts"),
            }
        }
    }
}

fn paper(args: &mut Args) -> Result<()> {
    let color: Vec4 = args.need("the colour")?;
    args.unpack_options(&["tooth", "image"])?;
    let tooth = args.number("tooth", 0.0, 0.0..=1.0)?;
    let image = args
        .maybe::<String>("image")?
        .map(|name| png_beside(args, &name, false))
        .transpose()?;
    let mut plan = args.plan()?;
    plan.paper = color.clamp(Vec4::ZERO, Vec4::ONE).to_array();
    (plan.canvas.tooth, plan.canvas.image) = (tooth, image);
    Ok(())
}

fn lines(args: &mut Args) -> Result<()> {
    let lines = families(args)?;
    args.plan()?.lines = lines;
    Ok(())
}

fn pictorial_lines(args: &mut Args) -> Result<()> {
    let lines = families(args)?;
    if lines.intersects(LineKinds::CURVATURE | LineKind::Intersection.into()) {
        return args.fault("intersections and curvature families belong in lines()");
    }
    args.plan()?.pictorial_lines = lines;
    Ok(())
}

fn families(args: &mut Args) -> Result<LineKinds> {
    let mut families = LineKind::ALL
        .map(|kind| (kind.name(), kind.into()))
        .to_vec();
    families.extend([("plain", Options::PLAIN), ("ink", LineKinds::INK)]);
    let mut lines = LineKinds::default();
    for name in args.rest::<String>("a line family", 1)? {
        lines = lines | args.choose("line family", &name, &families)?;
    }
    Ok(lines)
}

fn more_detail(args: &mut Args) -> Result<()> {
    args.plan()?.more_detail = args.number("the amount", 0.15, -1.0..=1.0)?;
    Ok(())
}

fn boil(args: &mut Args) -> Result<()> {
    let hold = args.number("the frames to a drawing", 2.0, 0.0..=1e6)? as u32;
    let drawings = args.number("the number of drawings", 0.0, 0.0..=1e6)? as u32;
    args.plan()?.boil = Boil { hold, drawings };
    Ok(())
}

fn needs(args: &mut Args) -> Result<()> {
    match args.need::<String>("what is needed")?.as_str() {
        "importance" => args.plan()?.verdicts = true,
        other => return args.fault(not_among("need", other, &["importance"])),
    }
    Ok(())
}

/// A PNG in the style's folder, read once: as ink for a stroke, or as it is for paper.
pub(super) fn png_beside(args: &Args, name: &str, is_ink: bool) -> Result<Arc<Image>> {
    let Some(folder) = &args.session.folder else {
        return args.fault(format!(
            "this style has no file, so there is no '{name}' beside it"
        ));
    };
    let key = (
        locate(folder, name).or_else(|reason| args.fault(reason))?,
        is_ink,
    );
    if let Some(image) = args.session.images.borrow().get(&key) {
        return Ok(image.clone());
    }
    let image = read_png(&key.0)
        .or_else(|reason| args.fault(format!("cannot use '{name}' as a PNG: {reason}")))?;
    args.session.limits.hold::<[u8; 4]>(image.pixels.len())?;
    args.plan()?.textures.push(key.0.clone());
    let image = Arc::new(if is_ink { as_ink(image) } else { image });
    args.session.images.borrow_mut().insert(key, image.clone());
    Ok(image)
}
