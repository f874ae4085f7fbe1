//! The options as clap's arguments.

use std::ffi::{OsStr, OsString};

use clap::builder::{OsStringValueParser, PossibleValue, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::{DrawingOptions, Field, MendingOptions, OptionGroup, OptionInfo, Syntax};
use crate::{Error, Result};

impl DrawingOptions {
    /// Reads options as the command line spells them, such as `["--view=top", "--flat"]`.
    pub fn parse<W: Into<OsString> + Clone>(words: impl IntoIterator<Item = W>) -> Result<Self> {
        let command = Command::new("drypoint").no_binary_name(true);
        let matches =
            Self::augment_args(command.args_override_self(true)).try_get_matches_from(words);
        let options = matches.and_then(|matches| Self::from_arg_matches(&matches));
        options.map_err(|error| {
            // Without what clap says to a terminal: its `error:`, and the advice to try `--help`.
            let text = error.to_string();
            let cause = text.split("\n\n").next().unwrap_or_default();
            Error::Usage(cause.trim_start_matches("error: ").trim_end().into())
        })
    }
}

/// Checks each value as clap reads it, so that the message shows the option's usage.
#[derive(Clone)]
struct Checked {
    check: fn(&'static OptionInfo, &OsStr) -> Result<(), String>,
    info: &'static OptionInfo,
    syntax: Syntax,
}

impl TypedValueParser for Checked {
    type Value = OsString;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        text: &OsStr,
    ) -> Result<OsString, clap::Error> {
        let Self { check, info, .. } = *self;
        let parser =
            OsStringValueParser::new().try_map(move |text| check(info, &text).map(|()| text));
        parser.parse_ref(command, arg, text)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let choices = self
            .syntax
            .choices
            .iter()
            .map(|&(name, help)| match help.trim() {
                "" => PossibleValue::new(name),
                help => PossibleValue::new(name).help(help),
            });
        (!self.syntax.choices.is_empty()).then(|| Box::new(choices) as _)
    }
}

fn argument<G: OptionGroup>(info: &'static OptionInfo, usual: &dyn Field) -> Arg {
    let syntax = usual.syntax();
    let arg = Arg::new(info.id)
        .long(info.name())
        .help_heading(info.heading);
    if syntax.is_switch {
        return arg.action(ArgAction::SetTrue).help(info.help());
    }
    let help = match (&usual.texts()[..], &info.range) {
        ([usual], Some(range)) => format!(
            "{} [{} to {}; default: {usual}]",
            info.help(),
            range.start(),
            range.end()
        ),
        ([usual], None) => format!("{} [default: {usual}]", info.help()),
        _ => info.help().into(),
    };
    let check = |info: &'static OptionInfo, text: &OsStr| {
        let mut options = G::default();
        let field = options
            .field_mut(info.id)
            .expect("the option is its group's");
        field.set(text).and_then(|()| info.check(field))
    };
    let arg = arg
        .help(help)
        .value_name(info.value_name)
        .value_parser(Checked {
            check,
            info,
            syntax,
        })
        .action(if syntax.repeats {
            ArgAction::Append
        } else {
            ArgAction::Set
        })
        .value_delimiter(syntax.has_commas.then_some(','))
        .allow_hyphen_values(syntax.has_hyphens)
        .allow_negative_numbers(info.range.is_some());
    match syntax.implied {
        Some(value) => (arg.num_args(0..=1).require_equals(true)).default_missing_value(value),
        None => arg,
    }
}

fn update(options: &mut impl OptionGroup, matches: &ArgMatches) {
    for (info, field) in options.fields_mut() {
        let texts: Vec<&OsStr> = match field.syntax().is_switch {
            true => Vec::from_iter(matches.get_flag(info.id).then_some("true".as_ref())),
            false => matches.get_raw(info.id).into_iter().flatten().collect(),
        };
        for text in texts {
            field.set(text).expect("clap has checked it");
        }
    }
}

macro_rules! arguments {
    ($($group:ty),+) => {$(
        impl Args for $group {
            fn augment_args(command: Command) -> Command {
                let usual = Self::default();
                let fields = usual.fields().into_iter();
                command.args(fields.map(|(info, usual)| argument::<Self>(info, usual)))
            }

            fn augment_args_for_update(command: Command) -> Command {
                Self::augment_args(command)
            }
        }

        impl FromArgMatches for $group {
            fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
                let mut options = Self::default();
                options.update_from_arg_matches(matches).map(|()| options)
            }

            fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
                update(self, matches);
                Ok(())
            }
        }
    )+};
}

arguments!(DrawingOptions, MendingOptions);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_read_back_as_they_print() {
        let line = "--size 640x480 --style plain --lines contour,apparent-ridge --flat \
                    --crease-angle 40.1 --eye -1,2.5,-3e-7 --up -y --ortho 2 --turntable 3";
        let options = DrawingOptions::parse(line.split_whitespace()).unwrap();
        assert!(options.words().contains(&"--crease-angle=40.1".into()));
        assert_eq!(DrawingOptions::parse(options.words()).unwrap(), options);
    }

    #[test]
    fn pages_and_parts_read_back_too() {
        let line = "--page 4x6in --margin 1cm --scale 1:2 --units in --view front,-30:10 \
                    --sheet first-angle --pen 0.5,0.25mm --fill --only a*,b --section -y=30% \
                    --set a=1 --set b=x,y --hidden dashed --background #abc";
        let options = DrawingOptions::parse(line.split_whitespace()).unwrap();
        assert!(options.words().contains(&"--background=#aabbcc".into()));
        assert_eq!(DrawingOptions::parse(options.words()).unwrap(), options);
    }
}
