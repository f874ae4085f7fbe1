use std::fmt;

use drypoint_marks::parse_color;

use crate::error::not_among;

/// A value that a style lets its user choose.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub help: String,
    pub kind: ParameterKind,
    pub default: ParameterValue,
    /// The default, unless the settings give another.
    pub value: ParameterValue,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ParameterKind {
    Number {
        min: f64,
        max: f64,
    },
    Toggle,
    Choice(Vec<String>),
    /// Its value is text, such as `#1a2b3c`.
    Color,
    Text,
}

/// It prints as [`Settings::values`](crate::Settings::values) takes it.
#[derive(Clone, Debug, PartialEq)]
pub enum ParameterValue {
    Number(f64),
    Toggle(bool),
    Text(String),
}

impl fmt::Display for ParameterValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Toggle(on) => on.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl ParameterKind {
    /// The error says what is wrong with `text`.
    pub fn parse(&self, text: &str) -> Result<ParameterValue, String> {
        match self {
            Self::Number { min, max } => match text.trim().parse() {
                Ok(number) if (*min..=*max).contains(&number) => Ok(ParameterValue::Number(number)),
                _ => Err(format!("'{text}' is not a number from {min} to {max}")),
            },
            Self::Toggle => match text {
                "true" | "on" | "yes" | "1" => Ok(ParameterValue::Toggle(true)),
                "false" | "off" | "no" | "0" => Ok(ParameterValue::Toggle(false)),
                _ => Err(format!("'{text}' is neither true nor false")),
            },
            Self::Choice(choices) if !choices.iter().any(|choice| choice == text) => {
                Err(not_among("choice", text, choices))
            }
            Self::Color => parse_color(text).map(|_| ParameterValue::Text(text.to_owned())),
            Self::Choice(_) | Self::Text => Ok(ParameterValue::Text(text.to_owned())),
        }
    }
}
