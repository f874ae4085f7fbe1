//! The values of the options that cut a model open.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use drypoint_cache::Model;
use glam::DVec3;

use super::values::{Direction, Length, Vector, finite, number_in};
use super::{Syntax, Value, text_values};
use crate::Extent;

/// In millimetres.
const SPACINGS: RangeInclusive<f64> = 0.2..=50.0;

text_values!(
    Cut = Syntax {
        has_commas: false,
        ..Syntax::WITH_HYPHENS
    }
);

/// How a cut face is filled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hatch {
    /// With lines this far apart on the paper.
    Spacing(Length),
    /// With lines of which this many would span the model.
    Count(u32),
    Solid,
    None,
}

impl Value for Hatch {
    fn parse(text: &str) -> Result<Self, String> {
        match (text, text.parse(), text.parse::<Length>()) {
            ("solid", ..) => Ok(Self::Solid),
            ("none", ..) => Ok(Self::None),
            (_, Ok(count), _) => Ok(Self::Count(count)),
            (.., Ok(length))
                if SPACINGS.contains(&length.0) && text.ends_with(char::is_alphabetic) =>
            {
                Ok(Self::Spacing(length))
            }
            _ => Err("give a spacing from 0.2mm to 50mm, a whole number, solid or none".into()),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Spacing(length) => length.to_string(),
            Self::Count(count) => count.to_string(),
            Self::Solid => "solid".into(),
            Self::None => "none".into(),
        }
    }

    fn number(&self) -> Option<f64> {
        match *self {
            Self::Count(count) => Some(count.into()),
            _ => None,
        }
    }
}

/// A cutting plane as the user gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// The plane's normal, as given without its sign.
    pub axis: DVec3,
    /// 1 if the side that `axis` points to goes, -1 (x, y and z only) for the other, `None` for the camera's.
    pub side: Option<f64>,
    pub place: Place,
}

/// Where a plane lies along its axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// From the origin, in the file's units.
    Distance(f64),
    /// Of the way through the model.
    Percent(f64),
}

impl Cut {
    /// The plane's distance from the origin, along its axis.
    pub fn offset(&self, model: &Model) -> f64 {
        match self.place {
            Place::Distance(distance) => distance,
            Place::Percent(percent) => {
                let [low, high] = self.range(model);
                low + (high - low) * percent / 100.0
            }
        }
    }

    /// The distances from the origin between which the plane meets the model: 0% and 100%.
    pub fn range(&self, model: &Model) -> [f64; 2] {
        let (axis, extent) = (self.axis.normalize(), Extent::of(model));
        extent
            .span(axis)
            .map(|reach| reach + axis.dot(extent.middle))
    }
}

impl FromStr for Cut {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (direction, place) = text.split_once('=').unwrap_or((text, "50%"));
        // A minus before numbers is the first number's own.
        let (side, direction) = match (direction.strip_prefix('+'), direction.strip_prefix('-')) {
            (Some(rest), _) => (Some(1.0), rest),
            (_, Some(rest)) if !rest.contains(',') => (Some(-1.0), rest),
            _ => (None, direction),
        };
        Ok(Self {
            axis: direction.parse::<Direction>()?.0,
            side,
            place: match place.strip_suffix('%') {
                Some(percent) => Place::Percent(number_in(0.0..=100.0)(percent)?),
                None => Place::Distance(finite(place)?),
            },
        })
    }
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = self
            .side
            .map_or("", |side| if side > 0.0 { "+" } else { "-" });
        match DVec3::AXES.iter().position(|&axis| axis == self.axis) {
            Some(axis) => write!(f, "{sign}{}", ["x", "y", "z"][axis])?,
            None => write!(f, "{sign}{}", Vector(self.axis))?,
        }
        match self.place {
            Place::Distance(distance) => write!(f, "={distance}"),
            Place::Percent(percent) => write!(f, "={percent}%"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_read_back_as_they_print() {
        for text in ["x=50%", "-y=-12.5", "+z=0", "-1,1,0=5", "+-1,1,0=5"] {
            assert_eq!(text.parse::<Cut>().unwrap().to_string(), text);
        }
        assert_eq!("x".parse::<Cut>(), "x=50%".parse());
    }
}
