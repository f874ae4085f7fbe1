//! Typed access to an entity's values. Every failure names the entity.

use std::fmt::Display;

use super::File;
use super::text::decode;
use super::tokens::Token;
use crate::error::{Error, Result};

/// No length or parameter is larger, and the fourth power of this is still finite.
const LARGEST: f64 = 1e60;

/// A simple entity has one record, with all its attributes. A complex one has a record for each of
/// its types, with the attributes that this type adds.
#[derive(Clone, Copy)]
pub struct Entity<'a> {
    pub(super) file: &'a File<'a>,
    pub id: u64,
    pub(super) text: &'a [u8],
    pub(super) tokens: &'a [Token],
}

/// The rest of a list.
#[derive(Clone, Copy)]
pub struct Values<'a>(Entity<'a>);

#[derive(Clone, Copy)]
pub struct Value<'a>(Entity<'a>);

impl<'a> Entity<'a> {
    fn records(self) -> impl Iterator<Item = (&'a str, Values<'a>)> {
        Values(self).filter_map(Value::typed)
    }

    pub fn names(self) -> impl Iterator<Item = &'a str> {
        self.records().map(|record| record.0)
    }

    /// Of its first record.
    pub fn name(self) -> &'a str {
        self.names().next().unwrap_or_default()
    }

    pub fn is(self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    pub fn is_complex(self) -> bool {
        Values(self).nth(1).is_some()
    }

    /// The attributes that the type `name` adds, which in a simple entity follow `inherited` others.
    pub fn attributes(self, name: &str, inherited: usize) -> Values<'a> {
        let found = match self.is_complex() {
            true => self.records().find(|record| record.0 == name).map(|r| r.1),
            false => self.records().next().map(|r| r.1.after(inherited)),
        };
        found.unwrap_or(Values(Self {
            tokens: &[],
            ..self
        }))
    }

    /// Those of a simple entity.
    pub fn values(self) -> Values<'a> {
        self.attributes(self.name(), 0)
    }

    /// Those of a simple entity, after its label.
    pub fn fields(self) -> Values<'a> {
        self.values().after(1)
    }

    /// The name that the file gives a representation item.
    pub fn label(self) -> String {
        self.attributes("REPRESENTATION_ITEM", 0).text()
    }

    pub fn error(self, cause: impl Display) -> Error {
        Error::new(Some(self.id), cause)
    }

    /// It stands where something else must.
    pub fn is_not(self, wanted: &str) -> Error {
        self.error(format!("a {} stands where {wanted} must", self.name()))
    }

    /// A fault that costs only the face that has it.
    pub fn shortcoming(self, cause: impl Display) -> Error {
        Error {
            is_unsupported: true,
            ..self.error(cause)
        }
    }

    pub fn unsupported(self) -> Error {
        self.shortcoming(format!("a {} is not read", self.name()))
    }
}

impl<'a> Iterator for Values<'a> {
    type Item = Value<'a>;

    #[inline]
    fn next(&mut self) -> Option<Value<'a>> {
        let length = match *self.0.tokens {
            [Token::List(within), ..] => 1 + within as usize,
            [Token::Name(_), Token::List(within), ..] => 2 + within as usize,
            _ => 1,
        };
        let (tokens, rest) = self.0.tokens.split_at_checked(length)?;
        self.0.tokens = rest;
        Some(Value(Entity { tokens, ..self.0 }))
    }
}

/// Each of these takes the next value.
impl<'a> Values<'a> {
    pub fn after(mut self, count: usize) -> Self {
        self.by_ref().take(count).for_each(drop);
        self
    }

    pub fn value(&mut self) -> Result<Value<'a>> {
        self.next()
            .ok_or_else(|| self.0.error("it has too few values"))
    }

    pub fn entity(&mut self) -> Result<Entity<'a>> {
        self.value()?.entity()
    }

    /// `None` if it is unset or left out.
    pub fn optional(&mut self) -> Result<Option<Entity<'a>>> {
        let set = self.next().filter(|value| !value.is_unset());
        set.map(Value::entity).transpose()
    }

    pub fn number(&mut self) -> Result<f64> {
        self.value()?.number()
    }

    pub fn list(&mut self) -> Result<Values<'a>> {
        self.value()?.list()
    }

    pub fn entities(&mut self) -> Result<Vec<Entity<'a>>> {
        self.list()?.map(Value::entity).collect()
    }

    pub fn numbers(&mut self) -> Result<Vec<f64>> {
        self.list()?.map(Value::number).collect()
    }

    /// Anything but `.F.` is true.
    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.value()?.word() != "F")
    }

    /// Empty if it is no string.
    pub fn text(&mut self) -> String {
        match self.next().map(|value| value.plain().0.tokens) {
            Some([Token::Text(span)]) => decode(span.of(self.0.text)).trim().to_owned(),
            _ => String::new(),
        }
    }
}

impl<'a> Value<'a> {
    /// The parts of a value such as `LENGTH_MEASURE(2.5)`.
    pub fn typed(self) -> Option<(&'a str, Values<'a>)> {
        let [Token::Name(name), _, tokens @ ..] = self.0.tokens else {
            return None;
        };
        let name = str::from_utf8(name.of(self.0.text)).ok()?;
        Some((name, Values(Entity { tokens, ..self.0 })))
    }

    /// Without the name of its type.
    #[inline]
    fn plain(self) -> Self {
        match self.0.tokens {
            [Token::Name(_), _, tokens @ ..] => Self(Entity { tokens, ..self.0 }),
            _ => self,
        }
    }

    pub fn is_unset(self) -> bool {
        matches!(self.0.tokens, [Token::Unset])
    }

    /// The number of the entity that it refers to, whether or not there is one.
    pub fn reference(self) -> Option<u64> {
        match *self.0.tokens {
            [Token::Reference(id)] => Some(id),
            _ => None,
        }
    }

    pub fn entity(self) -> Result<Entity<'a>> {
        let id = self.reference();
        let id = id.ok_or_else(|| self.0.error("a reference to another entity is missing"))?;
        let missing = || format!("it refers to #{id}, which is not in the file");
        self.0
            .file
            .entity(id)
            .ok_or_else(|| self.0.error(missing()))
    }

    #[inline]
    pub fn number(self) -> Result<f64> {
        match *self.plain().0.tokens {
            [Token::Number(number)] => Ok(number.clamp(-LARGEST, LARGEST)),
            _ => Err(self.0.error("a number is missing")),
        }
    }

    pub fn list(self) -> Result<Values<'a>> {
        match self.plain().0.tokens {
            [Token::List(_), tokens @ ..] => Ok(Values(Entity { tokens, ..self.0 })),
            _ => Err(self.0.error("a list is missing")),
        }
    }

    /// Empty if it is no word.
    pub fn word(self) -> &'a str {
        match self.0.tokens {
            [Token::Word(span)] => str::from_utf8(span.of(self.0.text)).unwrap_or_default(),
            _ => "",
        }
    }
}
