//! Which moment of a file's animation is read.

use drypoint_cache::Clip;

use crate::error::{Fault, Parsed, quoted};
use crate::hierarchy;

#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    /// By its name. `None` is the file's first.
    pub clip: Option<String>,
    /// Seconds from the clip's start. Past its end, the last pose holds.
    pub time: f64,
}

impl Moment {
    /// The index of the clip that it names.
    pub(crate) fn clip_among(&self, clips: &[Clip]) -> Parsed<usize> {
        let is_named = |clip: &Clip| self.clip.as_ref().is_none_or(|name| *name == clip.name);
        clips.iter().position(is_named).ok_or_else(|| {
            let names: Vec<String> = clips.iter().map(|clip| quoted(&clip.name)).collect();
            Fault::whole(match self.clip.as_ref().filter(|_| !clips.is_empty()) {
                Some(name) => format!(
                    "no animation is called {}; there are {}",
                    quoted(name),
                    names.join(", ")
                ),
                None => "it holds no animation".into(),
            })
        })
    }
}

/// A clip with no name is called by its number, counted from 1.
pub(crate) fn clip(index: usize, name: &str, seconds: f64) -> Clip {
    Clip {
        name: match name {
            "" => (index + 1).to_string(),
            name => hierarchy::short(name).to_owned(),
        },
        seconds: if seconds.is_finite() {
            seconds.max(0.0)
        } else {
            0.0
        },
    }
}
