//! The options of the real-time passes: the `ink` style, and the verdicts that other styles read.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, ValueEnum};
use drypoint_cache::{LineKind, Model};
use drypoint_passes::{Focus, Look, Route, Show};
use serde::{Serialize, Serializer};

use super::{DrawingOptions, Pattern, Vector, number_in};

#[derive(Args, Clone, Debug, PartialEq, Serialize)]
#[command(next_help_heading = "Ink")]
pub struct InkOptions {
    #[command(flatten)]
    #[serde(flatten)]
    pub knobs: Knobs,

    /// Keep every line: no threshold, and no suppression by neighbours
    #[arg(long)]
    pub no_eliminate: bool,

    /// Multiply the importance of a line family, such as valley=1.5
    #[arg(long, value_name = "FAMILY=FACTOR", value_delimiter = ',')]
    pub weight: Vec<Weight<LineKind>>,

    /// Multiply the importance of the parts whose names match, such as 'bolt*=0.5'
    #[arg(long, value_name = "PATTERN=FACTOR")]
    pub part_weight: Vec<Weight<Pattern>>,

    /// Keep full detail round this point of the model, and draw the rest more sparingly
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    pub focus: Option<Vector>,

    /// The radius of --focus, as a share of the picture's height
    #[arg(long, value_name = "SHARE", default_value_t = 0.2, requires = "focus")]
    #[arg(value_parser = number_in(0.01_f32..=2.0))]
    pub focus_radius: f32,

    /// Put a surface under the ink, or show an intermediate buffer; PNG and window only
    #[arg(long, value_name = "WHAT", default_value = "drawing", value_parser = show_parser())]
    #[serde(serialize_with = "show_name")]
    pub show: Show,

    /// Hardware depth and a geometry shader, or compute shaders alone; they draw the same
    #[arg(long, value_name = "WHICH", default_value = "auto")]
    pub pipeline: PipelineChoice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PipelineChoice {
    Auto,
    Raster,
    Compute,
}

impl InkOptions {
    pub fn route(&self) -> Option<Route> {
        match self.pipeline {
            PipelineChoice::Auto => None,
            PipelineChoice::Raster => Some(Route::Raster),
            PipelineChoice::Compute => Some(Route::Compute),
        }
    }
}

impl DrawingOptions {
    /// The look of the `ink` style for `model`, whose parts the weights name.
    pub fn look(&self, model: &Model) -> Look {
        let ink = &self.ink;
        let weight_of = |name: &str| -> f32 {
            let matching = ink
                .part_weight
                .iter()
                .filter(|weight| weight.of.matches(name));
            matching.map(|weight| weight.factor).product()
        };
        let mut look = Look {
            lines: self.lines_or(Look::USUAL_LINES),
            flat: self.flat,
            eliminate: !ink.no_eliminate,
            show: ink.show,
            part_weights: model
                .instances
                .iter()
                .map(|instance| weight_of(&instance.name))
                .collect(),
            focus: ink.focus.map(|point| Focus {
                point: point.0,
                radius: ink.focus_radius,
            }),
            ..Look::default()
        };
        for knob in Look::KNOBS {
            *(knob.value)(&mut look) = ink.knobs.0[knob.name];
        }
        for weight in &ink.weight {
            look.weights[weight.of as usize] *= weight.factor;
        }
        look
    }
}

/// The value of each of [`Look::KNOBS`], by its name.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Knobs(pub BTreeMap<&'static str, f32>);

impl Args for Knobs {
    fn augment_args(command: Command) -> Command {
        command.args(Look::KNOBS.iter().map(|knob| {
            let usual = *(knob.value)(&mut Look::default());
            let (low, high) = (knob.range.start(), knob.range.end());
            Arg::new(knob.name)
                .long(knob.name)
                .value_name("N")
                .allow_negative_numbers(true)
                .value_parser(number_in(knob.range.clone()))
                .help(format!("{} [{low} to {high}; default: {usual}]", knob.help))
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Knobs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let values = Look::KNOBS.iter().map(|knob| {
            let usual = *(knob.value)(&mut Look::default());
            (
                knob.name,
                matches.get_one(knob.name).copied().unwrap_or(usual),
            )
        });
        Ok(Self(values.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|knobs| *self = knobs)
    }
}

/// A factor on the importance of something.
#[derive(Clone, Debug, PartialEq)]
pub struct Weight<T> {
    pub of: T,
    pub factor: f32,
}

impl<T: FromStr<Err: fmt::Display>> FromStr for Weight<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, factor) = text
            .rsplit_once('=')
            .ok_or("expected a name, '=' and a factor")?;
        Ok(Self {
            of: name.parse().map_err(|error: T::Err| error.to_string())?,
            factor: number_in(0.0_f32..=100.0)(factor)?,
        })
    }
}

impl<T: fmt::Display> Serialize for Weight<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}={}", self.of, self.factor))
    }
}

fn show_parser() -> impl TypedValueParser<Value = Show> {
    PossibleValuesParser::new(Show::NAMED.map(|(name, _)| name)).map(|name| {
        let found = Show::NAMED.into_iter().find(|(known, _)| *known == name);
        found.map(|(_, show)| show).unwrap_or_default()
    })
}

fn show_name<S: Serializer>(show: &Show, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(Show::NAMED[*show as usize].0)
}
