//! A TOML file's keys and values with their lines, and messages that point at them.

use std::fmt::Display;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Error, Result};

/// A name is suggested if it is at least this like the one given, by Jaro and Winkler's measure.
const LEAST_LIKENESS: f64 = 0.75;

pub(super) type Value<'a> = Spanned<DeValue<'a>>;

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub key: &'a str,
    pub value: &'a Value<'a>,
    pub line: usize,
}

pub(super) struct Toml<'a> {
    path: &'a Path,
    line_starts: Vec<usize>,
}

pub(super) fn fault(path: &Path, line: usize, cause: impl Display) -> Error {
    Error::Input(format!("{}:{line}: {cause}", path.display()))
}

/// A JSON string is a TOML one, once the one control character that JSON allows is escaped.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text)
        .to_string()
        .replace('\u{7f}', "\\u007f")
}

/// Such as `; did you mean "page"?`, or nothing if no name is near.
pub(super) fn suggestion<S: AsRef<str>>(given: &str, names: impl IntoIterator<Item = S>) -> String {
    let likeness =
        |name: &S| strsim::jaro_winkler(&given.to_lowercase(), &name.as_ref().to_lowercase());
    let best = names
        .into_iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let best = best.filter(|name| likeness(name) >= LEAST_LIKENESS);
    best.map_or(String::new(), |name| {
        format!("; did you mean {:?}?", name.as_ref())
    })
}

impl<'a> Toml<'a> {
    pub fn parse(path: &'a Path, text: &'a str) -> Result<(Self, DeTable<'a>)> {
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let toml = Self {
            path,
            line_starts: [0].into_iter().chain(breaks).collect(),
        };
        match DeTable::parse(text) {
            Ok(table) => Ok((toml, table.into_inner())),
            Err(error) => Err(toml.fault(
                toml.line(error.span().unwrap_or_default().start),
                error.message(),
            )),
        }
    }

    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    pub fn fault(&self, line: usize, cause: impl Display) -> Error {
        fault(self.path, line, cause)
    }

    /// In the file's order.
    pub fn entries<'t>(&self, table: &'t DeTable<'t>) -> Vec<Entry<'t>> {
        let mut pairs: Vec<_> = table.iter().collect();
        pairs.sort_by_key(|(key, _)| key.span().start);
        let entries = pairs.into_iter().map(|(key, value)| Entry {
            key: key.get_ref(),
            value,
            line: self.line(key.span().start),
        });
        entries.collect()
    }

    pub fn table<'t>(&self, entry: Entry<'t>) -> Result<Vec<Entry<'t>>> {
        let table = entry.value.get_ref().as_table();
        let table = table.ok_or_else(|| {
            self.fault(
                entry.line,
                format!("write {0} as a table: [{0}]", entry.key),
            )
        })?;
        Ok(self.entries(table))
    }

    /// A string, a number or a truth value, as the command line would spell it.
    pub fn text(&self, entry: Entry) -> Result<String> {
        Ok(match entry.value.get_ref() {
            DeValue::String(text) => text.to_string(),
            DeValue::Float(number) => number.as_str().into(),
            DeValue::Boolean(truth) => truth.to_string(),
            DeValue::Datetime(date) => date.to_string(),
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                .map_err(|cause| self.fault(entry.line, cause))?
                .to_string(),
            _ => return Err(self.fault(entry.line, format!("{} takes one value here", entry.key))),
        })
    }

    /// An array's elements, or the value itself.
    pub fn elements<'t>(&self, entry: Entry<'t>) -> Vec<Entry<'t>> {
        let element = |value: &'t Value<'t>| Entry {
            value,
            line: self.line(value.span().start),
            ..entry
        };
        match entry.value.get_ref().as_array() {
            Some(array) => array.iter().map(element).collect(),
            None => vec![entry],
        }
    }

    /// The elements with commas between them, as in `1,2,3`.
    pub fn joined(&self, entry: Entry) -> Result<String> {
        let texts = self
            .elements(entry)
            .into_iter()
            .map(|element| self.text(element));
        Ok(texts.collect::<Result<Vec<_>>>()?.join(","))
    }
}
