use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use clap::{Args, ValueEnum};
use drypoint_cache::Model;
use glam::DVec3;
use serde::Serialize;

use super::values::{Rgb, Vector, finite, number_in, serialize_as_text};
use crate::Extent;

/// Which parts are drawn, and how they are arranged.
#[derive(Args, Clone, Debug, PartialEq, Serialize)]
#[command(next_help_heading = "Parts (NAMES is a list with commas; * and ? are wild)")]
pub struct PartOptions {
    /// Draw these parts alone
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub only: Vec<Pattern>,

    /// Leave these parts out
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub hide: Vec<Pattern>,

    /// Draw these parts in the accent colour, over a tint of it
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub highlight: Vec<Pattern>,

    /// Draw these parts faintly, hiding nothing, unless they are highlighted
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub ghost: Vec<Pattern>,

    /// The colour of highlighted parts
    #[arg(long, value_name = "COLOR", default_value = "#d9480f")]
    pub accent: Rgb,

    /// Fill parts with flat colour under the lines
    #[arg(long, value_name = "BY", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "material")]
    pub fill: Option<Fill>,

    /// Move parts away from the middle, by this many times their distance from it
    #[arg(long, value_name = "FACTOR", value_parser = number_in(0.0..=100.0))]
    pub explode: Option<f64>,

    /// Explode in this direction only
    #[arg(
        long,
        value_name = "X,Y,Z|AXIS",
        requires = "explode",
        allow_hyphen_values = true
    )]
    #[arg(value_parser = Vector::direction)]
    pub explode_along: Option<Vector>,

    /// Cut the model open and hatch the cut: x (through the middle), y=12.5, z=30%, or 1,1,0=5.
    /// The side nearer the camera goes; +x or -x names the side instead
    #[arg(long, value_name = "PLANE", allow_hyphen_values = true)]
    pub section: Option<Cut>,

    /// How many lines of hatching would span the whole model
    #[arg(long, value_name = "N", default_value_t = 90, requires = "section")]
    #[arg(value_parser = number_in(1_u32..=2000))]
    pub hatch: u32,

    /// Leave out the line where two parts meet flush
    #[arg(long)]
    pub no_seams: bool,
}

serialize_as_text!(Pattern, Cut);

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fill {
    /// The file's colours, and a tint for each part that has none
    Material,
    /// A tint for each part
    Part,
}

/// A part's name in any case, where `*` stands for any text and `?` for one character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern(pub String);

impl Pattern {
    pub fn matches(&self, name: &str) -> bool {
        drypoint_lines::name_fits(&self.0, name)
    }

    pub fn any_matches(patterns: &[Self], name: &str) -> bool {
        patterns.iter().any(|pattern| pattern.matches(name))
    }
}

impl FromStr for Pattern {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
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
            axis: Vector::direction(direction)?.0,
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
