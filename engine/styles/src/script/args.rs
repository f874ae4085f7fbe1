//! Reads a built-in's arguments, with messages that name the built-in and what it wanted.

use std::cell::RefMut;
use std::fmt::Display;
use std::ops::RangeInclusive;

use drypoint_marks::parse_color;
use glam::Vec4;
use mlua::{Function, Lua, MultiValue, Table, UserData, Value};

use super::session::Session;
use crate::bridge::Callback;
use crate::chain::Rule;
use crate::error::{Result, fault, not_among, running_line};
use crate::field::{Field, Requirements};
use crate::paint::Paint;
use crate::plan::Plan;
use crate::shaders::Shader;

const MOST_ARGUMENTS: usize = 64;
const LONGEST_TEXT: usize = 4096;

/// The lengths, in style units, that make sense for a scale or a spacing.
pub(super) const LENGTHS: RangeInclusive<f32> = 0.05..=1e5;

pub(super) struct Args<'a> {
    pub lua: &'a Lua,
    pub session: &'a Session,
    name: &'a str,
    values: MultiValue,
    /// Gathered from every rule that has been read.
    pub requires: Requirements,
}

pub(super) trait Arg: Sized {
    const EXPECTED: &'static str;

    fn read(value: &Value) -> Result<Option<Self>>;

    fn requires(&self) -> Requirements {
        Requirements::default()
    }
}

impl<'a> Args<'a> {
    /// Runs `builtin`, and refuses any argument that it left unread.
    pub fn call<T>(
        lua: &'a Lua,
        session: &'a Session,
        name: &'a str,
        values: MultiValue,
        builtin: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut args = Self {
            lua,
            session,
            name,
            values,
            requires: Requirements::default(),
        };
        if args.values.len() > MOST_ARGUMENTS {
            return args.fault(format!("it takes {MOST_ARGUMENTS} arguments at most"));
        }
        let result = builtin(&mut args)?;
        match args.values.iter().find(|value| !value.is_nil()) {
            Some(extra) => args.fault(format!("{} is one argument too many", describe(extra))),
            None => Ok(result),
        }
    }

    pub fn plan(&self) -> Result<RefMut<'a, Plan>> {
        if self.session.sealed.get() {
            return self.fault("call it at the top of the style, not inside a rule or a shader");
        }
        Ok(self.session.plan.borrow_mut())
    }

    pub fn fault<T>(&self, message: impl Display) -> Result<T> {
        fault(format!("{}: {message}", self.name))
    }

    /// The line of the style that is calling.
    pub fn line(&self) -> usize {
        running_line(self.lua).unwrap_or(1)
    }

    pub fn is_empty(&self) -> bool {
        self.values.iter().all(Value::is_nil)
    }

    pub fn peek(&self) -> &Value {
        self.values.front().unwrap_or(&Value::Nil)
    }

    fn convert<T: Arg>(&mut self, what: &str, value: &Value) -> Result<T> {
        if let Value::String(text) = value
            && text.as_bytes().len() > 64
        {
            // Rules keep their text in Rust, where Luau's own limit does not see it.
            self.session.limits.hold::<u8>(text.as_bytes().len())?;
        }
        match T::read(value)? {
            Some(arg) => {
                self.requires = self.requires.and(arg.requires().read());
                Ok(arg)
            }
            None => self.fault(format!(
                "{what} must be {}, not {}",
                T::EXPECTED,
                describe(value)
            )),
        }
    }

    pub fn need<T: Arg>(&mut self, what: &str) -> Result<T> {
        let value = self.values.pop_front().unwrap_or(Value::Nil);
        self.convert(what, &value)
    }

    pub fn maybe<T: Arg>(&mut self, what: &str) -> Result<Option<T>> {
        let value = self.values.pop_front().filter(|value| !value.is_nil());
        value.map(|value| self.convert(what, &value)).transpose()
    }

    /// All that are left, of which there must be `least`.
    pub fn rest<T: Arg>(&mut self, what: &str, least: usize) -> Result<Vec<T>> {
        (0..self.values.len().max(least))
            .map(|_| self.need(what))
            .collect()
    }

    pub fn field_or(&mut self, what: &str, default: f64) -> Result<Field> {
        Ok(self
            .maybe(what)?
            .unwrap_or_else(|| Field::constant(default)))
    }

    /// A rule for each end of a stroke. One serves for both.
    pub fn both_ends(&mut self, default: f64) -> Result<[Field; 2]> {
        let start = self.field_or("the length at the start", default)?;
        let end = self
            .maybe("the length at the end")?
            .unwrap_or_else(|| start.clone());
        Ok([start, end])
    }

    pub fn within(&self, what: &str, number: f64, range: &RangeInclusive<f32>) -> Result<f32> {
        if range.contains(&(number as f32)) {
            Ok(number as f32)
        } else {
            self.fault(format!(
                "{what} must be from {} to {}, not {number}",
                range.start(),
                range.end()
            ))
        }
    }

    pub fn number(&mut self, what: &str, default: f32, range: RangeInclusive<f32>) -> Result<f32> {
        self.maybe(what)?
            .map_or(Ok(default), |number| self.within(what, number, &range))
    }

    pub fn angle_if_any(&mut self, what: &str) -> Result<Option<f32>> {
        self.maybe(what)?
            .map(|degrees| self.within(what, degrees, &(-360.0..=360.0)))
            .transpose()
    }

    pub fn choose<T: Copy>(&self, what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
        match choices.iter().find(|choice| choice.0 == name) {
            Some(choice) => Ok(choice.1),
            None => self.fault(not_among(
                what,
                name,
                &choices.iter().map(|choice| choice.0).collect::<Vec<_>>(),
            )),
        }
    }

    pub fn choice<T: Copy>(&mut self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        let name: String = self.need(&format!("the {what}"))?;
        self.choose(what, &name, choices)
    }

    /// Takes a table of options, if one is given, and puts its values in its place in the order of `names`.
    pub fn unpack_options(&mut self, names: &[&str]) -> Result<()> {
        let Some(table) = self.maybe::<Table>("the options")? else {
            return Ok(());
        };
        for pair in table.pairs::<Value, Value>() {
            let key = pair?.0.to_string()?;
            if !names.contains(&key.as_str()) {
                return self.fault(not_among("option", &key, names));
            }
        }
        for name in names.iter().rev() {
            self.values.push_front(table.raw_get(*name)?);
        }
        Ok(())
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::Nil | Value::Boolean(_) | Value::Integer(_) | Value::Number(_) => {
            value.to_string().unwrap_or_default()
        }
        Value::String(text) => format!(
            "'{}'",
            text.to_string_lossy().chars().take(40).collect::<String>()
        ),
        Value::UserData(data) if data.is::<Field>() => "a rule".into(),
        Value::UserData(data) if data.is::<Paint>() => "a paint".into(),
        Value::UserData(data) if data.is::<Shader>() => "a shader".into(),
        Value::UserData(data) if data.is::<Rule>() => "a chaining rule".into(),
        Value::UserData(_) => "a layer".into(),
        Value::Function(function) if is_builtin(function) => {
            "a built-in that still needs its brackets".into()
        }
        other => format!("a {}", other.type_name()),
    }
}

fn is_builtin(function: &Function) -> bool {
    function.info().what == "C"
}

/// A built-in value of type `T`, or a user's function made into one.
fn own_or_script<T: UserData + Clone + 'static>(
    value: &Value,
    script: fn(Callback) -> T,
) -> Result<Option<T>> {
    Ok(match value {
        Value::UserData(data) => data.borrow::<T>().ok().map(|own| own.clone()),
        Value::Function(function) if !is_builtin(function) => {
            Some(script(Callback::new(function)?))
        }
        _ => None,
    })
}

impl Arg for f64 {
    const EXPECTED: &'static str = "a number";

    fn read(value: &Value) -> Result<Option<Self>> {
        Ok(match *value {
            Value::Integer(number) => Some(number as f64),
            Value::Number(number) if !number.is_nan() => Some(number),
            _ => None,
        })
    }
}

impl Arg for bool {
    const EXPECTED: &'static str = "true or false";

    fn read(value: &Value) -> Result<Option<Self>> {
        Ok(value.as_boolean())
    }
}

impl Arg for String {
    const EXPECTED: &'static str = "a short text";

    fn read(value: &Value) -> Result<Option<Self>> {
        Ok(value
            .as_string()
            .filter(|text| text.as_bytes().len() <= LONGEST_TEXT)
            .map(|text| text.to_string_lossy()))
    }
}

impl Arg for Table {
    const EXPECTED: &'static str = "a table";

    fn read(value: &Value) -> Result<Option<Self>> {
        Ok(value.as_table().cloned())
    }
}

impl Arg for Vec4 {
    const EXPECTED: &'static str = "a colour such as \"#1a2b3c\"";

    fn read(value: &Value) -> Result<Option<Self>> {
        match (value, String::read(value)?) {
            (Value::Vector(rgb), _) => {
                Ok(Some(Self::new(rgb.x(), rgb.y(), rgb.z(), 1.0))
                    .filter(|color| color.is_finite()))
            }
            (_, Some(text)) => {
                parse_color(&text).map_or_else(fault, |color| Ok(Some(color.into())))
            }
            _ => Ok(None),
        }
    }
}

impl Arg for Field {
    const EXPECTED: &'static str = "a number, a rule or a function";

    fn read(value: &Value) -> Result<Option<Self>> {
        let constant = f64::read(value)?.or(value.as_boolean().map(f64::from));
        match constant {
            Some(number) => Ok(Some(Self::constant(number))),
            None => own_or_script(value, Self::script),
        }
    }

    fn requires(&self) -> Requirements {
        self.requires
    }
}

impl Arg for Paint {
    const EXPECTED: &'static str = "a colour such as \"#1a2b3c\", a paint or a function";

    fn read(value: &Value) -> Result<Option<Self>> {
        match Vec4::read(value)? {
            Some(color) => Ok(Some(Self::constant(color))),
            None => own_or_script(value, Self::script),
        }
    }

    fn requires(&self) -> Requirements {
        self.requires
    }
}

impl Arg for Shader {
    const EXPECTED: &'static str = "a shader, such as thickness(2), or a function";

    fn read(value: &Value) -> Result<Option<Self>> {
        own_or_script(value, Self::script)
    }

    fn requires(&self) -> Requirements {
        self.requires
    }
}

impl Arg for Rule {
    const EXPECTED: &'static str = "a chaining rule, such as by.nature, or a function";

    fn read(value: &Value) -> Result<Option<Self>> {
        own_or_script(value, Self::script)
    }

    fn requires(&self) -> Requirements {
        self.requires()
    }
}
