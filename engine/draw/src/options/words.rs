//! Options as the words of a command.

use std::borrow::Cow;

use super::{DrawingOptions, OptionGroup};

impl DrawingOptions {
    /// The words that the command line reads as these options. Defaults are left out.
    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        for (info, field) in self.given() {
            let (name, syntax, texts) = (info.name(), field.syntax(), field.texts());
            if syntax.is_switch {
                words.push(format!("--{name}"));
            } else if syntax.has_commas {
                words.push(format!("--{name}={}", texts.join(",")));
            } else {
                words.extend(texts.iter().map(|text| format!("--{name}={text}")));
            }
        }
        words
    }

    /// The shell command that draws `model` with these options into `out`.
    pub fn render_command(&self, model: &impl ToString, out: &str) -> String {
        let head = ["drypoint".into(), "render".into(), model.to_string()];
        let words = head.into_iter().chain(self.words());
        let words: Vec<String> = words.chain(["-o".into(), out.into()]).collect();
        let quoted: Vec<_> = words.iter().map(|word| shell_quoted(word)).collect();
        quoted.join(" ")
    }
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

#[test]
fn defaults_print_as_nothing_and_names_stay_one_word() {
    let command = DrawingOptions::default().render_command(&"it's $x.stl", "a b.svg");
    assert_eq!(command, r"drypoint render 'it'\''s $x.stl' -o 'a b.svg'");
}
