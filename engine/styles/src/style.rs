use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use drypoint_marks::Drawing;
use drypoint_viewmap::ViewMap;

use crate::bundled::bundled;
use crate::error::{ScriptError, StyleError, printable, suggestion};
use crate::parameter::Parameter;
use crate::script::Script;
use crate::settings::{Needs, Settings};

/// Bytes. Compiling has no time limit, so the text has this one.
const LONGEST_SOURCE: u64 = 1 << 20;

/// A style's text. Every call runs it afresh, so one `Style` serves any number of threads, and no
/// drawing depends on those before it.
#[derive(Clone, Debug)]
pub struct Style {
    name: String,
    source: Arc<str>,
    path: Option<PathBuf>,
}

/// What is known of a style before it sees a model.
#[derive(Clone, Debug, PartialEq)]
pub struct StyleSummary {
    /// In the order that the style declares them.
    pub parameters: Vec<Parameter>,
    pub needs: Needs,
    /// The style's own file and its textures: what to watch for changes.
    pub files: Vec<PathBuf>,
}

impl Style {
    /// A bundled style by its name, or else a file.
    pub fn load(name: impl AsRef<Path>) -> Result<Self, StyleError> {
        let path = name.as_ref();
        if let Some(style) = bundled().iter().find(|style| Path::new(style.name) == path) {
            return Ok(Self::from_source(style.name, style.source));
        }
        let name = printable(&path.display().to_string());
        if path.extension().is_none() && path.components().count() <= 1 && !path.is_file() {
            let names = bundled()
                .iter()
                .map(|style| style.name)
                .chain(["ink", "plain"]);
            return Err(StyleError::Unknown {
                hint: suggestion(&name, names),
                name,
            });
        }
        let failed = |reason: String| StyleError::Read {
            path: path.to_owned(),
            reason,
        };
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(LONGEST_SOURCE + 1).read_to_end(&mut bytes))
            .map_err(|error| failed(error.to_string()))?;
        if bytes.len() as u64 > LONGEST_SOURCE {
            return Err(failed("a style may be 1 MiB long at most".into()));
        }
        Ok(Self {
            path: Some(path.to_owned()),
            ..Self::from_source(&name, &encoding_rs::UTF_8.decode(&bytes).0)
        })
    }

    /// A style that has no file, and so no textures but the generated ones.
    pub fn from_source(name: &str, source: &str) -> Self {
        Self {
            name: name.to_owned(),
            source: source.trim_start_matches('\u{feff}').into(),
            path: None,
        }
    }

    /// A bundled style's name, or a file's path.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// The file that it was read from.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Runs the script and checks the settings against it. Parameters may change what it needs.
    pub fn summary(&self, settings: &Settings) -> Result<StyleSummary, StyleError> {
        let script = self.run(settings)?;
        let plan = script.plan();
        Ok(StyleSummary {
            parameters: plan.parameters.clone(),
            needs: plan.needs(),
            files: self.path.iter().chain(&plan.textures).cloned().collect(),
        })
    }

    /// `map` should hold what [`StyleSummary::needs`] asks for under the same settings.
    pub fn draw(&self, map: &ViewMap, settings: &Settings) -> Result<Drawing, StyleError> {
        self.run(settings)?
            .draw(map, settings)
            .map_err(|error| self.explain(&error, settings))
    }

    fn run(&self, settings: &Settings) -> Result<Script, StyleError> {
        let folder = self
            .path
            .as_ref()
            .map(|path| Path::new(".").join(path).with_file_name(""));
        let script = Script::run(&self.source, folder, settings)
            .map_err(|error| self.explain(&error, settings))?;
        script.check_settings().map_err(|message| {
            StyleError::Setting(format!("{}: {}", self.name, printable(&message)))
        })?;
        Ok(script)
    }

    fn explain(&self, error: &mlua::Error, settings: &Settings) -> StyleError {
        if settings.cancel.load(Ordering::Relaxed) {
            StyleError::Cancelled
        } else {
            StyleError::Script(ScriptError::new(&self.name, &self.source, error))
        }
    }
}
