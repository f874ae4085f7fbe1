//! The kinds of value that options take. Each parses from the text that it prints.

use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use drypoint_cache::LineKind;
use drypoint_marks::Color;
use glam::{DVec3, UVec2};

use super::{Syntax, Unit, Value, text_values};

text_values!(
    String,
    LineKind,
    Size,
    Rgb,
    Vector = Syntax::WITH_HYPHENS,
    Direction = Syntax::WITH_HYPHENS,
    bool = Syntax {
        is_switch: true,
        ..Syntax::PLAIN
    },
    Setting = Syntax {
        has_commas: false,
        ..Syntax::PLAIN
    }
);

macro_rules! numbers {
    ($($type:ty, $what:literal;)+) => {$(
        impl Value for $type {
            fn parse(text: &str) -> Result<Self, String> {
                text.trim().parse().map_err(|_| concat!("give ", $what).into())
            }

            fn text(&self) -> String {
                self.to_string()
            }

            fn number(&self) -> Option<f64> {
                // By way of text, so that an `f32` gains no digits.
                self.text().parse().ok()
            }
        }
    )+};
}

numbers! {
    f32, "a number";
    f64, "a number";
    u32, "a whole number that is not negative";
    u64, "a whole number that is not negative";
}

impl Value for Length {
    fn parse(text: &str) -> Result<Self, String> {
        text.parse()
    }

    fn text(&self) -> String {
        self.to_string()
    }

    fn number(&self) -> Option<f64> {
        Some(self.0)
    }
}

impl Value for PathBuf {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }

    fn parse_os(text: &OsStr) -> Result<Self, String> {
        Ok(text.into())
    }

    fn text(&self) -> String {
        self.display().to_string()
    }
}

/// A parser of numbers that refuses NaN and whatever lies outside `range`.
pub fn number_in<T>(range: RangeInclusive<T>) -> impl Fn(&str) -> Result<T, String> + Clone
where
    T: FromStr + PartialOrd + Display + Clone,
{
    move |text| {
        let number = text.trim().parse().ok().filter(|n| range.contains(n));
        number.ok_or_else(|| format!("give a number from {} to {}", range.start(), range.end()))
    }
}

/// Beyond any real length, and far from where squares overflow in `f32`.
pub(super) const HUGE: f64 = 1e15;

pub(crate) fn finite(text: &str) -> Result<f64, String> {
    match text.trim().parse::<f64>() {
        Ok(number) if number.abs() <= HUGE => Ok(number),
        Ok(number) if number.is_finite() => Err(format!("'{text}' is beyond {HUGE:e}")),
        _ => Err(format!("'{text}' is not a finite number")),
    }
}

pub(crate) fn positive(text: &str) -> Result<f64, String> {
    match finite(text)? {
        number if number >= HUGE.recip() => Ok(number),
        number if number > 0.0 => Err(format!("'{text}' is below {:e}", HUGE.recip())),
        _ => Err(format!("'{text}' is not above zero")),
    }
}

/// A picture's width and height in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub UVec2);

impl Size {
    /// Strokes are in `f32`, which up to here resolves a hundredth of a pixel.
    pub const MOST: u32 = 65_536;
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (width, height) = text
            .split_once(['x', 'X', '×'])
            .ok_or("give a width and a height, such as 1920x1080")?;
        let side = |text| {
            number_in(1..=Self::MOST)(text)
                .map_err(|_| format!("each side is a whole number from 1 to {}", Self::MOST))
        };
        Ok(Self(UVec2::new(side(width)?, side(height)?)))
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.0.x, self.0.y)
    }
}

/// A point or a direction in the file's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vector(pub DVec3);

/// A vector that is not zero. It may be written as an axis, such as `z` or `-y`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Direction(pub DVec3);

impl Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Vector(self.0).fmt(f)
    }
}

impl FromStr for Direction {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (sign, name) = match text.strip_prefix('-') {
            Some(name) => (-1.0, name),
            None => (1.0, text.trim_start_matches('+')),
        };
        let axis = ["x", "y", "z"]
            .iter()
            .position(|axis| name.eq_ignore_ascii_case(axis));
        let vector = match axis {
            Some(axis) => Vector(DVec3::AXES[axis] * sign + 0.0),
            None if text.contains(',') => text.parse()?,
            None => return Err("give an axis such as z or -y, or three numbers X,Y,Z".into()),
        };
        match vector.0.try_normalize() {
            Some(_) => Ok(Self(vector.0)),
            None => Err("a direction cannot be zero".into()),
        }
    }
}

impl FromStr for Vector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split(',').collect::<Vec<_>>()[..] {
            [x, y, z] => Ok(Self(DVec3::new(finite(x)?, finite(y)?, finite(z)?))),
            _ => Err("give three numbers with commas between them, such as 1,-2.5,3".into()),
        }
    }
}

impl Display for Vector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{}", self.0.x, self.0.y, self.0.z)
    }
}

/// A length on paper, in millimetres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Length(pub f64);

impl FromStr for Length {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.trim_end_matches(char::is_alphabetic);
        let unit = match &text[number.len()..] {
            "" => Ok(1.0),
            "pt" => Ok(Unit::In.mm() / 72.0),
            name => Unit::parse(&name.to_lowercase()).map(Unit::mm),
        };
        match (finite(number), unit) {
            (Ok(number), Ok(unit)) if number >= 0.0 => Ok(Self(number * unit)),
            _ => Err(format!(
                "'{text}' is not a length such as 0.3mm, 2cm, 1in or 6pt"
            )),
        }
    }
}

impl Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}mm", self.0)
    }
}

/// An opaque sRGB colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgb(pub u32);

impl Rgb {
    pub fn color(self) -> Color {
        (self.0 << 8 | 0xff)
            .to_be_bytes()
            .map(|byte| f32::from(byte) / 255.0)
    }
}

impl FromStr for Rgb {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bytes =
            drypoint_marks::parse_color(text)?.map(|channel| (channel * 255.0).round() as u8);
        match bytes {
            [.., 0xff] => Ok(Self(u32::from_be_bytes(bytes) >> 8)),
            _ => Err("this colour must be opaque; --transparent draws no paper".into()),
        }
    }
}

impl Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

/// A value for one of a style's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    pub name: String,
    pub value: String,
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("give NAME=VALUE")?;
        let (name, value) = (name.to_owned(), value.to_owned());
        Ok(Self { name, value })
    }
}

impl Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}
