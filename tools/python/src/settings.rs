//! The drawing options, as their one declaration gives them.

use std::ffi::OsString;
use std::sync::atomic::Ordering;

use drypoint_service::Cancel;
use drypoint_studio::options::OptionGroup;
use drypoint_studio::{DrawingOptions, Error, Result, Studio, moment};
use pyo3::prelude::*;

use crate::process::{self, Cache, Process};

#[derive(IntoPyObject)]
pub struct Declaration {
    name: &'static str,
    heading: &'static str,
    help: &'static str,
    value_name: &'static str,
    range: Option<(f64, f64)>,
    default: Vec<String>,
    is_switch: bool,
    repeats: bool,
    has_commas: bool,
    implied: Option<&'static str>,
    choices: Vec<&'static str>,
}

#[pyfunction]
pub fn options() -> Vec<Declaration> {
    let usual = DrawingOptions::default();
    let fields = usual.fields().into_iter();
    let declarations = fields.map(|(info, field)| {
        let syntax = field.syntax();
        Declaration {
            name: info.id,
            heading: info.heading,
            help: info.help(),
            value_name: info.value_name,
            range: info.range.clone().map(|range| range.into_inner()),
            default: field.texts(),
            is_switch: syntax.is_switch,
            repeats: syntax.repeats,
            has_commas: syntax.has_commas,
            implied: syntax.implied,
            choices: syntax.choices.iter().map(|choice| choice.0).collect(),
        }
    });
    declarations.collect()
}

fn parse(texts: Vec<(String, OsString)>) -> Result<DrawingOptions> {
    let mut options = DrawingOptions::default();
    for (id, text) in texts {
        let field = options.field_mut(&id);
        let field = field.ok_or_else(|| Error::Usage(format!("no option is called {id}")))?;
        field.set(&text).map_err(|cause| {
            let (text, name) = (text.display(), id.replace('_', "-"));
            Error::Usage(format!("invalid value '{text}' for '--{name}': {cause}"))
        })?;
    }
    match options.motion.fps {
        Some(_) => Err(Error::Usage(
            "a drawing is one moment: give time, not fps".into(),
        )),
        None => Ok(options),
    }
}

/// Checked options with their style loaded, for the length of one call from Python.
#[pyclass(frozen, module = "drypoint._native")]
pub struct Settings {
    studio: Studio,
    cancel: Cancel,
}

#[pymethods]
impl Settings {
    #[new]
    fn new(py: Python, texts: Vec<(String, OsString)>, cache: Cache) -> PyResult<Self> {
        let open = move |process: &Process| process.studio(cache, parse(texts)?);
        Ok(Self {
            studio: process::run(py, || (), open)?,
            cancel: Cancel::default(),
        })
    }

    #[getter]
    fn views(&self) -> Vec<String> {
        self.studio.engine().picture_names()
    }

    /// Those of the options that decide how a model is read.
    #[getter]
    fn reading(&self) -> String {
        let options = self.studio.options();
        format!("{:?} {:?}", options.mending, moment(&options.motion))
    }
}

impl Settings {
    /// As [`process::run`]. Ctrl-C stops a style at once, and loading after its present stage.
    pub fn run<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&Process, &Studio, Cancel) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (studio, cancel) = (self.studio.clone(), self.cancel.clone());
        let stop = || {
            self.cancel.request();
            self.studio.cancel_flag().store(true, Ordering::Relaxed);
        };
        process::run(py, stop, move |process| work(process, &studio, cancel))
    }
}
