use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use drypoint_cache::Model;
use glam::DVec3;

use super::values::{Direction, Rgb, Vector, finite, number_in};
use super::{Syntax, choices, options, text_values};
use crate::Extent;

options! {
    /// Which parts are drawn, and how they are arranged.
    pub struct PartOptions under "Parts (NAMES is a list with commas; * and ? are wild)" {
        /// Draw these parts alone
        only: Vec<Pattern> = Vec::new(), "NAMES";
        /// Leave these parts out
        hide: Vec<Pattern> = Vec::new(), "NAMES";
        /// Draw these parts in the accent colour, over a tint of it
        highlight: Vec<Pattern> = Vec::new(), "NAMES";
        /// Draw these parts faintly, hiding nothing, unless they are highlighted
        ghost: Vec<Pattern> = Vec::new(), "NAMES";
        /// The colour of highlighted parts
        accent: Rgb = Rgb(0xd9480f), "COLOR";
        /// Fill parts with flat colour under the lines
        fill: Option<Fill> = None, "BY";
        /// Move parts away from the middle, by this many times their distance from it
        explode: Option<f64> = None, "FACTOR" in 0.0..=100.0;
        /// Explode in this direction only
        explode_along: Option<Direction> = None, "X,Y,Z|AXIS";
        /// Cut the model open and hatch the cut: x (through the middle), y=12.5, z=30%, or 1,1,0=5.
        /// The side nearer the camera goes; +x or -x names the side instead
        section: Option<Cut> = None, "PLANE";
        /// How many lines of hatching would span the whole model
        hatch: u32 = 90, "N" in 1.0..=2000.0;
        /// Leave out the line where two parts meet flush
        no_seams: bool = false;
    }
}

text_values!(Pattern, Cut = Syntax::WITH_HYPHENS);

choices! {
    pub enum Fill or "material" {
        /// The file's colours, and a tint for each part that has none
        Material = "material",
        /// A tint for each part
        Part = "part",
    }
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

impl PartOptions {
    pub fn is_ghost(&self, name: &str) -> bool {
        Pattern::any_matches(&self.ghost, name) && !self.is_highlighted(name)
    }

    pub fn is_highlighted(&self, name: &str) -> bool {
        Pattern::any_matches(&self.highlight, name)
    }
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
