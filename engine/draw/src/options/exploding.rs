//! The values of the options that take an assembly apart.

use std::fmt;
use std::str::FromStr;

use super::{Pattern, Syntax, Value, Vector, text_values};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Explode {
    /// Each part moves along a direction in which it comes free.
    Auto,
    /// Each part moves away from the middle, by this many times its distance from it.
    Factor(f64),
}

impl Value for Explode {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "auto" => Ok(Self::Auto),
            _ => f64::parse(text)
                .map(Self::Factor)
                .map_err(|_| "give auto or a number".into()),
        }
    }

    fn text(&self) -> String {
        self.number()
            .map_or("auto".into(), |factor| factor.to_string())
    }

    fn number(&self) -> Option<f64> {
        match *self {
            Self::Auto => None,
            Self::Factor(factor) => Some(factor),
        }
    }
}

text_values!(
    PartMove = Syntax {
        has_commas: false,
        ..Syntax::PLAIN
    }
);

/// A move that is set by hand, in the file's units.
#[derive(Clone, Debug, PartialEq)]
pub struct PartMove {
    pub of: Pattern,
    pub by: Vector,
}

impl FromStr for PartMove {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, by) = text
            .rsplit_once('=')
            .ok_or("give a name and a move, such as lid=0,0,40")?;
        Ok(Self {
            of: Pattern(name.into()),
            by: by.parse()?,
        })
    }
}

impl fmt::Display for PartMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.of, self.by)
    }
}
