use std::ffi::OsString;
use std::path::PathBuf;

use super::Entry;
use crate::{Error, Result};

/// An output's name, in which `{model}`, `{ext}`, `{view}` and `{frame}` stand for names.
#[derive(Clone, Debug)]
pub struct Template(Vec<Piece>);

#[derive(Clone, Debug)]
enum Piece {
    Text(String),
    Model,
    Extension,
    View,
    Frame,
}

impl Template {
    pub fn new(text: &str) -> Result<Self> {
        let (mut pieces, mut rest) = (Vec::new(), text);
        while let Some((before, after)) = rest.split_once('{')
            && let Some((name, after)) = after.split_once('}')
        {
            pieces.push(Piece::Text(before.into()));
            pieces.push(match name {
                "model" => Piece::Model,
                "ext" => Piece::Extension,
                "view" => Piece::View,
                "frame" => Piece::Frame,
                _ => {
                    let known = "there are {model}, {ext}, {view} and {frame}";
                    return Err(Error::Usage(format!(
                        "{text}: {{{name}}} stands for nothing; {known}"
                    )));
                }
            });
            rest = after;
        }
        pieces.push(Piece::Text(rest.into()));
        Ok(Self(pieces))
    }

    pub(super) fn has_frame(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Frame))
    }

    pub(super) fn path(&self, model: &Entry, (number, view): (usize, &str)) -> PathBuf {
        let mut path = OsString::new();
        for piece in &self.0 {
            match piece {
                Piece::Text(text) => path.push(text),
                Piece::Model => path.push(&model.name),
                Piece::Extension => path.push(model.source.extension()),
                // With no animation, the frames are a turntable's views.
                Piece::Frame => path.push(format!(
                    "{:04}",
                    model.frame.as_ref().map_or(number, |own| own.1 as usize)
                )),
                Piece::View => path.push(one_component(view)),
            }
        }
        path.into()
    }
}

/// A name from inside a file, made into one file name that any system takes.
fn one_component(name: &str) -> String {
    const MOST_BYTES: usize = 150;
    let name = &name[..name.floor_char_boundary(MOST_BYTES)];
    let is_unsafe = |(at, c): (usize, char)| {
        c.is_control() || r#"/\:*?"<>|"#.contains(c) || (at, c) == (0, '.')
    };
    let safe: String = name
        .char_indices()
        .map(|c| if is_unsafe(c) { '_' } else { c.1 })
        .collect();
    // Windows takes these for devices, whatever follows a dot.
    let stem = safe.split('.').next().unwrap_or_default().to_lowercase();
    let is_device = ["con", "prn", "aux", "nul"].contains(&&*stem)
        || matches!(
            stem.as_bytes(),
            [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
        );
    if safe.is_empty() || is_device {
        format!("_{safe}")
    } else {
        safe
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        let model = Entry {
            source: "a/{view}.obj".into(),
            name: "{view}".into(),
            frame: None,
        };
        let template = Template::new("out/{model}.{ext}/{view}.svg").unwrap();
        assert_eq!(
            template.path(&model, (0, "../x\n")),
            PathBuf::from("out/{view}.obj/_._x_.svg")
        );
        assert_eq!(
            ["", "Aux", "com1.a", "comet"].map(one_component),
            ["_", "_Aux", "_com1.a", "comet"]
        );
    }
}
