//! The values of the options that add views to a sheet and give each its own settings.

use std::fmt;
use std::str::FromStr;

use super::values::{Vector, positive};
use super::{Cut, Pattern, Syntax, text_values};

const ONE_AT_A_TIME: Syntax = Syntax {
    has_commas: false,
    ..Syntax::WITH_HYPHENS
};

text_values!(
    SectionView = ONE_AT_A_TIME,
    DetailView = ONE_AT_A_TIME,
    ViewSetting = ONE_AT_A_TIME
);

/// A view of the model cut open, which looks square on at the cut.
#[derive(Clone, Debug, PartialEq)]
pub struct SectionView {
    pub name: String,
    pub cut: Cut,
}

/// A magnified circle of another view.
#[derive(Clone, Debug, PartialEq)]
pub struct DetailView {
    pub name: String,
    pub parent: String,
    pub around: Around,
}

/// What a detail shows.
#[derive(Clone, Debug, PartialEq)]
pub enum Around {
    /// A centre and a radius, in the file's coordinates.
    Point(Vector, f64),
    /// The first part that has this name.
    Part(Pattern),
}

/// A drawing option for one view alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ViewSetting {
    pub view: String,
    /// As the command line spells it, without the leading hyphens.
    pub option: String,
    pub value: String,
}

/// A name that is not empty, and what follows its `=`.
fn named<'a>(text: &'a str, example: &str) -> Result<(String, &'a str), String> {
    let pair = text.split_once('=').filter(|pair| !pair.0.is_empty());
    let (name, rest) = pair.ok_or_else(|| format!("write it as {example}"))?;
    Ok((name.into(), rest))
}

impl FromStr for SectionView {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const EXAMPLE: &str = "a name and a plane, such as A=x or A=y=12.5";
        let (name, cut) = named(text, EXAMPLE)?;
        let cut = cut
            .parse()
            .map_err(|cause| format!("{cause}; write it as {EXAMPLE}"))?;
        Ok(Self { name, cut })
    }
}

impl fmt::Display for SectionView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.cut)
    }
}

impl FromStr for DetailView {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const EXAMPLE: &str = "NAME=VIEW,X,Y,Z,RADIUS or NAME=VIEW,PART, such as B=front,0,0,40,12";
        let (name, rest) = named(text, EXAMPLE)?;
        let wrong = || format!("write it as {EXAMPLE}");
        let (parent, place) = rest.split_once(',').ok_or_else(wrong)?;
        let around = match place.rsplit_once(',') {
            Some((centre, radius)) => {
                Around::Point(centre.parse().map_err(|_| wrong())?, positive(radius)?)
            }
            None => Around::Part(Pattern(place.into())),
        };
        Ok(Self {
            name,
            parent: parent.into(),
            around,
        })
    }
}

impl fmt::Display for DetailView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={},", self.name, self.parent)?;
        match &self.around {
            Around::Point(centre, radius) => write!(f, "{centre},{radius}"),
            Around::Part(pattern) => write!(f, "{pattern}"),
        }
    }
}

impl FromStr for ViewSetting {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // A switch needs no value.
        let (key, value) = text.split_once('=').unwrap_or((text, "true"));
        let (view, option) = key
            .rsplit_once('.')
            .ok_or("give a view, an option and its value, such as iso.style=ink")?;
        Ok(Self {
            view: view.into(),
            option: option.replace('_', "-"),
            value: value.into(),
        })
    }
}

impl fmt::Display for ViewSetting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}={}", self.view, self.option, self.value)
    }
}
