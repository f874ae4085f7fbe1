//! Puts Rust functions into the vocabulary.

use mlua::{IntoLua, IntoLuaMulti, Lua, MetaMethod, MultiValue, Table, UserDataMethods, Value};

use super::args::Args;
use super::session::Session;
use crate::error::{Result, fault, not_among};

/// A function of the vocabulary.
pub(super) type Builtin<T> = fn(&mut Args) -> Result<T>;

pub(super) fn names_in(table: &Table) -> Vec<String> {
    table
        .pairs::<String, Value>()
        .filter_map(|pair| Some(pair.ok()?.0))
        .collect()
}

pub(super) fn invoke<T>(
    lua: &Lua,
    name: &str,
    values: MultiValue,
    builtin: impl FnOnce(&mut Args) -> Result<T>,
) -> Result<T> {
    Args::call(lua, &*Session::of(lua)?, name, values, builtin)
}

/// Adds functions to a table of the vocabulary.
pub(super) fn define<T: IntoLuaMulti + 'static>(
    lua: &Lua,
    table: &Table,
    builtins: &[(&'static str, Builtin<T>)],
) -> Result<()> {
    for &(name, builtin) in builtins {
        table.raw_set(
            name,
            lua.create_function(move |lua, values| invoke(lua, name, values, builtin))?,
        )?;
    }
    Ok(())
}

/// Adds methods, each of which reads its own receiver, to the type that users know as `what`.
pub(super) fn define_methods<S, T: IntoLua + 'static>(
    methods: &mut impl UserDataMethods<S>,
    what: &'static str,
    builtins: &'static [(&'static str, Builtin<T>)],
) {
    for &(name, builtin) in builtins {
        methods.add_function(name, move |lua, values| invoke(lua, name, values, builtin));
    }
    methods.add_meta_function(
        MetaMethod::Index,
        move |_, (_, name): (Value, Value)| -> Result<()> {
            let names: Vec<&str> = builtins.iter().map(|builtin| builtin.0).collect();
            fault(not_among(
                &format!("method of {what}"),
                &name.to_string()?,
                &names,
            ))
        },
    );
}
