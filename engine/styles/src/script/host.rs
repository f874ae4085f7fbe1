//! Answers what `bridge.luau` asks about the curves that it is lent, and about the scene.

use glam::Vec4;
use mlua::{Function, IntoLua, Lua, MultiValue, Table, Value, Vector};

use super::define::invoke;
use super::labels;
use crate::bridge::{HOST, one_color, pack};
use crate::context::Context;
use crate::error::{Result, fault, not_among};
use crate::field::{Field, Operand, holds};

const WRITABLE: [&str; 7] = ["x", "y", "left", "right", "thickness", "color", "alpha"];

/// Makes `scene`, whose fields are read from the host.
pub(super) fn install(lua: &Lua, globals: &Table) -> Result<()> {
    let read = lua.create_function(|lua, (_, name): (Value, String)| {
        match lua.named_registry_value::<Option<Table>>(HOST)? {
            Some(host) => host.raw_get::<Function>("scene")?.call::<Value>(name),
            None => fault("`scene` is known only inside a rule's or a shader's function, since a style is read before any model"),
        }
    })?;
    let scene = lua.create_table()?;
    scene.set_metatable(Some(lua.create_table_from([("__index", read)])?))?;
    globals.raw_set("scene", scene)?;
    lua.set_named_registry_value("globals", globals)
}

fn as_value(field: &Field, value: f64) -> Value {
    if field.is_predicate {
        Value::Boolean(holds(value))
    } else {
        Value::Number(value)
    }
}

/// A built-in rule, or the name of a property that is no number.
fn property(lua: &Lua, context: &Context, value: Value) -> Result<mlua::Either<Field, String>> {
    if let Value::String(name) = &value {
        return Ok(mlua::Either::Right(name.to_string_lossy()));
    }
    let field: Field = invoke(lua, "get", MultiValue::from_vec(vec![value]), |args| {
        args.need("the rule")
    })?;
    if field.requires.verdicts && !context.has_verdicts {
        return fault(
            "importance comes from passes that run before the style; ask for them with needs(\"importance\") at its top",
        );
    }
    Ok(mlua::Either::Left(field))
}

/// Runs `draw` while Luau can ask `context` about the curves that it is lent.
pub(super) fn serve<T>(
    lua: &Lua,
    context: &Context,
    draw: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let curve = |handle: u64| context.bridge()?.curve(handle);
    lua.scope(|scope| {
        let points = |lua: &Lua, handle| {
            let curve = curve(handle)?;
            Ok((
                lua.create_buffer(bytemuck::cast_slice(&pack(&curve)))?,
                one_color(&curve),
            ))
        };
        let whole = move |lua: &Lua, (handle, asked)| match property(lua, context, asked)? {
            mlua::Either::Left(field) => Ok(as_value(
                &field,
                field.over(Operand::Curve(&*curve(handle)?), context)?,
            )),
            mlua::Either::Right(name) => labels::of_curve(lua, &name, &*curve(handle)?, context),
        };
        let column = move |lua: &Lua, (handle, asked)| match property(lua, context, asked)? {
            mlua::Either::Left(field) => {
                let values = field.at_points(&*curve(handle)?, context)?;
                match field.is_predicate {
                    true => lua
                        .create_sequence_from(values.into_iter().map(holds))
                        .map(Value::Table),
                    false => lua
                        .create_buffer(bytemuck::cast_slice(&values))
                        .map(Value::Buffer),
                }
            }
            mlua::Either::Right(name) => {
                labels::at_points(lua, &name, &*curve(handle)?, context).map(Value::Table)
            }
        };
        let color = |lua: &Lua, values| {
            let color: Vec4 = invoke(lua, "color", values, |args| args.need("a point's colour"))?;
            Ok((Vector::new(color.x, color.y, color.z), color.w))
        };
        let unwritable = |_: &Lua, name: Value| {
            fault::<()>(not_among(
                "writable field of a point",
                &name.to_string()?,
                &WRITABLE,
            ))
        };
        let scene = |lua: &Lua, name: String| labels::of_scene(lua, &name, &context.scaled);
        let host = lua.create_table_from([
            ("points", scope.create_function(points)?),
            ("whole", scope.create_function(whole)?),
            ("column", scope.create_function(column)?),
            ("color", scope.create_function(color)?),
            ("unwritable", scope.create_function(unwritable)?),
            ("scene", scope.create_function(scene)?),
        ])?;
        lua.set_named_registry_value(HOST, host.into_lua(lua)?)?;
        draw()
    })
}
