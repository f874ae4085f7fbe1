//! From words to options, and back.

use std::borrow::Cow;
use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::{Args, Command, FromArgMatches};
use serde_json::Value;

use super::DrawingOptions;
use crate::{Error, Result, Source};

fn command() -> Command {
    DrawingOptions::augment_args(
        Command::new("drypoint")
            .no_binary_name(true)
            .args_override_self(true),
    )
}

impl DrawingOptions {
    /// Reads options as the command line spells them, such as `["--view=top", "--flat"]`.
    pub fn parse<W: Into<OsString> + Clone>(words: impl IntoIterator<Item = W>) -> Result<Self> {
        let matches = command().try_get_matches_from(words);
        let options = matches.and_then(|matches| Self::from_arg_matches(&matches));
        options.map_err(|error| usage(&error))
    }

    /// Holds fields that were set in code to the ranges that the command line allows.
    pub(crate) fn check_values(&self) -> Result<()> {
        let mut options = self.clone();
        // Any path will do, and one need not be text.
        options.camera.cameras = None;
        match command().try_get_matches_from(options.words()) {
            Err(error) if error.kind() == ErrorKind::ValueValidation => Err(usage(&error)),
            _ => Ok(()),
        }
    }

    /// The words that [`parse`](Self::parse) reads back as these options. Defaults are left out.
    pub fn words(&self) -> Vec<String> {
        let (values, defaults) = (self.values(), Self::default().values());
        let mut words = Vec::new();
        for option in command().get_arguments() {
            let id = option.get_id().as_str();
            let Some(name) = option.get_long().filter(|_| values[id] != defaults[id]) else {
                continue;
            };
            let texts = match &values[id] {
                Value::Array(items) => items.iter().map(text_of).collect(),
                value => vec![text_of(value)],
            };
            if !option.get_action().takes_values() {
                words.push(format!("--{name}"));
            } else if let Some(comma) = option.get_value_delimiter() {
                words.push(format!("--{name}={}", texts.join(&comma.to_string())));
            } else {
                words.extend(texts.iter().map(|text| format!("--{name}={text}")));
            }
        }
        words
    }

    /// The shell command that draws `model` with these options into `out`.
    pub fn render_command(&self, model: &Source, out: &str) -> String {
        let head = ["drypoint".into(), "render".into(), model.to_string()];
        let words = head.into_iter().chain(self.words());
        let words: Vec<String> = words.chain(["-o".into(), out.into()]).collect();
        let quoted: Vec<_> = words.iter().map(|word| shell_quoted(word)).collect();
        quoted.join(" ")
    }

    /// Each field by its name. The way through text keeps an `f32` from gaining digits.
    fn values(&self) -> Value {
        let text = serde_json::to_string(self);
        text.and_then(|text| serde_json::from_str(&text))
            .unwrap_or_default()
    }
}

/// Without what clap says to a terminal: its `error:`, and the advice to try `--help`.
fn usage(error: &clap::Error) -> Error {
    let text = error.to_string();
    let cause = text.split("\n\n").next().unwrap_or_default();
    Error::Usage(cause.trim_start_matches("error: ").trim_end().into())
}

fn text_of(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// `word` as a POSIX shell must be given it.
pub fn shell_quoted(word: &str) -> Cow<'_, str> {
    let is_safe = |c: char| c.is_alphanumeric() || "-_=+.,:/@%".contains(c);
    if !word.is_empty() && word.chars().all(is_safe) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn defaults_print_as_nothing() {
        assert_eq!(DrawingOptions::default().words(), Vec::<String>::new());
    }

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

    #[test]
    fn every_option_has_a_field_to_print() {
        let values = DrawingOptions::default().values();
        for option in command().get_arguments() {
            assert!(values.get(option.get_id().as_str()).is_some(), "{option}");
        }
    }

    #[test]
    fn names_stay_one_word_in_a_shell() {
        let command = DrawingOptions::default().render_command(&"it's $x.stl".into(), "a b.svg");
        assert_eq!(command, r"drypoint render 'it'\''s $x.stl' -o 'a b.svg'");
    }
}
