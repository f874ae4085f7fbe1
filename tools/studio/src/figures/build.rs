//! Draws the figures of a figure file that are stale, and binds its PDF.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::PathBuf;

use drypoint_cache::{Model, Tree};
use drypoint_marks::write::{PdfPage, pdf_of_pages, pdf_page};
use drypoint_service::{Cancel, Fineness, Job};

use super::file::{Figure, FigureFile};
use super::kept::{Kept, key_of, write_if_changed};
use super::toml_text::{fault, suggestion};
use crate::arrange::patterns;
use crate::options::{MendingOptions, MotionOptions, OptionGroup};
use crate::output::Inputs;
use crate::{Error, Format, Insets, LoadedModel, Result, Source, Studio};

/// What a build has done. After a fault, it holds what was done until then.
#[derive(Clone, Debug, Default)]
pub struct Built {
    /// The names of the figures that were stale.
    pub drawn: Vec<String>,
    /// How many were not.
    pub fresh: usize,
    /// The files whose bytes have changed.
    pub written: Vec<PathBuf>,
    /// The files that the figures are made from.
    pub inputs: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

/// A figure that is ready to draw.
struct Staged<'a> {
    figure: &'a Figure,
    studio: Studio,
    loaded: LoadedModel,
}

impl Studio {
    /// Makes every figure of `file` and its PDF, with this studio's cache and device but with the
    /// file's options. No file is written until every figure has been laid out without a fault.
    pub fn build(&self, file: &FigureFile, built: &mut Built) -> Result<()> {
        built.inputs.push(file.path.clone());
        let (mut models, mut staged) = (Vec::new(), Vec::new());
        for figure in &file.figures {
            built.inputs.extend(figure.source.path().map(PathBuf::from));
            let style = PathBuf::from(&figure.options.style);
            built
                .inputs
                .extend(style.extension().is_some().then_some(style));
            let studio = self.for_figure(file, figure)?;
            built.inputs.extend(studio.engine().files());
            let mut read = |job: &mut Job| open_once(figure, job, &mut models, built);
            let model = read(&mut self.loader().job(Cancel::default()));
            check_names(
                file,
                figure,
                &model.map_err(|error| file.blame(figure, error))?,
            )?;
            let loaded = studio.open_with(&figure.source, Cancel::default(), read);
            let loaded = loaded.map_err(|error| file.blame(figure, error))?;
            if figure.options.motion.fps.is_some() {
                return Err(fault(
                    &file.path,
                    figure.line,
                    "a figure is one moment: give time, not fps",
                ));
            }
            if loaded.pictures.len() > 1 {
                return Err(fault(
                    &file.path,
                    figure.line,
                    "a figure is one picture: give one view, or a sheet",
                ));
            }
            staged.push(Staged {
                figure,
                studio,
                loaded,
            });
        }
        hold_cameras_still(file, &mut staged)?;
        check_outputs(file, &built.inputs)?;
        built.warnings.extend(idle_defaults(file, &staged));

        let (kept, mut pages) = (Kept::beside(&file.path), Vec::new());
        for own in &staged {
            pages.extend(
                own.make(file, &kept, built)
                    .map_err(|error| file.blame(own.figure, error))?,
            );
        }
        if let Some(path) = &file.pdf
            && write_if_changed(path, &pdf_of_pages(&pages, file.title.as_deref()))?
        {
            built.written.push(path.clone());
        }
        kept.tidy()
    }

    /// Shared options that have no effect on a figure are left out of it. Its own are refused.
    fn for_figure(&self, file: &FigureFile, figure: &Figure) -> Result<Self> {
        let studio = self
            .with_applicable_options(figure.options.clone())
            .and_then(|mut studio| {
                let mut options = studio.options().clone();
                for (id, _) in figure.keys.iter().filter(|(_, key)| key.is_own) {
                    options.copy_from(&figure.options, id);
                }
                if options != *studio.options() {
                    studio.set_options(options)?;
                }
                Ok(studio)
            });
        studio.map_err(|error| file.blame(figure, error))
    }
}

/// The models that have been opened, each with what it was opened from and how.
type Opened = Vec<((Source, MendingOptions, Fineness, MotionOptions), Model)>;

fn open_once(
    figure: &Figure,
    job: &mut Job,
    models: &mut Opened,
    built: &mut Built,
) -> Result<Model> {
    let key = (
        figure.source.clone(),
        figure.options.mending,
        job.fineness,
        figure.options.motion.clone(),
    );
    if let Some((_, model)) = models.iter().find(|known| known.0 == key) {
        return Ok(model.clone());
    }
    job.moment = crate::moment(&key.3);
    let opened = figure.source.open(job, key.1);
    built
        .inputs
        .extend(job.files.iter().chain(&job.textures).cloned());
    let mut model = opened?;
    // They are said once, not for every figure.
    for warning in model.report.warnings.drain(..) {
        let warning = format!("{}: {warning}", figure.source);
        if !built.warnings.contains(&warning) {
            built.warnings.push(warning);
        }
    }
    models.push((key, model.clone()));
    Ok(model)
}

impl FigureFile {
    /// The error at the line of the option that it speaks of first, or else at the figure's.
    fn blame(&self, figure: &Figure, error: Error) -> Error {
        let text = error.to_string();
        let mut flags = text
            .split(|c: char| !(c.is_alphanumeric() || c == '-'))
            .filter_map(|word| word.strip_prefix("--"));
        let key = match error {
            Error::Style(_) => figure.keys.get("style"),
            _ => flags.find_map(|flag| figure.keys.get(&flag.replace('-', "_")[..])),
        };
        fault(&self.path, key.map_or(figure.line, |key| key.line), text)
    }
}

/// Refuses a part or a camera that the model lacks.
fn check_names(file: &FigureFile, figure: &Figure, model: &Model) -> Result<()> {
    let at = |id: &str, cause: String| {
        fault(
            &file.path,
            figure.keys.get(id).map_or(figure.line, |key| key.line),
            cause,
        )
    };
    let tree = Tree::of(model);
    // What a step derives from its `add` has no line of its own.
    for (id, pattern) in patterns(&figure.options)
        .into_iter()
        .filter(|own| figure.keys.contains_key(own.0))
    {
        if !pattern.find(&tree).contains(&true) {
            let hint = suggestion(&pattern.0, model.tree.iter().map(|node| &node.name));
            let hint = if hint.is_empty() {
                "; `drypoint info` lists the parts".into()
            } else {
                hint
            };
            return Err(at(
                id,
                format!("no part of {} matches {:?}{hint}", figure.source, pattern.0),
            ));
        }
    }
    let cameras = || model.cameras.iter().map(|camera| &camera.name);
    match &figure.options.camera.camera {
        Some(name) if !cameras().any(|own| own == name) => {
            let hint = suggestion(name, cameras().chain(&file.camera_names));
            Err(at("camera", format!("no camera is called {name:?}{hint}")))
        }
        _ => Ok(()),
    }
}

/// Figures that share a camera are all framed to hold every one of them, so that nothing moves or
/// changes its size from one to the next.
fn hold_cameras_still(file: &FigureFile, staged: &mut [Staged]) -> Result<()> {
    let mut groups: BTreeMap<String, Vec<&mut Staged>> = BTreeMap::new();
    for own in staged.iter_mut().filter(|own| own.figure.camera.is_some()) {
        let (figure, size) = (own.figure, own.loaded.pictures[0].size);
        let size = figure.options.page.scale.is_none().then_some(size);
        let key = format!(
            "{:?}",
            (&figure.camera, &figure.source, &figure.options.camera, size)
        );
        groups.entry(key).or_default().push(own);
    }
    for group in groups.into_values() {
        let subject = drypoint_staging::together(group.iter().map(|own| own.loaded.model()));
        let insets = group.iter().map(|own| own.loaded.pictures[0].frame.insets);
        let insets = insets.fold(Insets::default(), Insets::max);
        for own in group {
            let framed = own.studio.engine().frame(&mut own.loaded, &subject, insets);
            framed.map_err(|error| file.blame(own.figure, error))?;
        }
    }
    Ok(())
}

/// Refuses an output that is an input, or that is written twice.
fn check_outputs(file: &FigureFile, inputs: &[PathBuf]) -> Result<()> {
    let (inputs, mut taken) = (Inputs::new(inputs), HashMap::new());
    let outputs = file
        .figures
        .iter()
        .flat_map(|own| own.outputs.iter().map(|path| (path, own.line)));
    for (path, line) in file.pdf.iter().map(|path| (path, 1)).chain(outputs) {
        let identity = inputs
            .check(path)
            .map_err(|cause| fault(&file.path, line, cause))?;
        if let Some(other) = taken.insert(identity, line) {
            let cause = format!(
                "{} is written for line {other} too; put {{figure}} in its name",
                path.display()
            );
            return Err(fault(&file.path, line, cause));
        }
    }
    Ok(())
}

/// A warning for each shared value that no figure has a use for.
fn idle_defaults(file: &FigureFile, staged: &[Staged]) -> Vec<String> {
    let mut is_used: BTreeMap<(usize, &str), bool> = BTreeMap::new();
    for Staged { figure, studio, .. } in staged {
        for (&id, key) in &figure.keys {
            *is_used.entry((key.line, id)).or_default() |=
                figure.options.texts(id) == studio.options().texts(id);
        }
    }
    let idle = is_used.into_iter().filter(|own| !own.1);
    let warning = |line, id: &str| {
        fault(
            &file.path,
            line,
            format!("{} has no effect on any figure", id.replace('_', "-")),
        )
    };
    idle.map(|((line, id), _)| warning(line, id).to_string())
        .collect()
}

impl Staged<'_> {
    /// Brings the figure's files up to date, and gives its page if there is a PDF.
    fn make(&self, file: &FigureFile, kept: &Kept, built: &mut Built) -> Result<Option<PdfPage>> {
        let Self {
            figure,
            studio,
            loaded,
        } = self;
        let key = key_of(studio, loaded)?;
        let mut encoder = studio.print(loaded, &loaded.pictures[0]);
        let known_warnings = kept
            .get(key)
            .and_then(|bytes| serde_json::from_slice::<Vec<String>>(&bytes).ok());
        let mut is_drawn = known_warnings.is_none();
        for path in &figure.outputs {
            let format = Format::of(path)?;
            // A file is fresh if just these bytes were made for this key.
            let stamp = |bytes: &[u8]| key.then(&format!("{format:?}")).with(bytes).finish();
            if fs::read(path)
                .ok()
                .and_then(|bytes| kept.get(stamp(&bytes)))
                .is_none()
            {
                let bytes = encoder.encode(format)?;
                if write_if_changed(path, &bytes)? {
                    built.written.push(path.clone());
                }
                kept.put(stamp(&bytes), b"")?;
                is_drawn = true;
            }
        }
        let page_key = key.then("page").finish();
        let mut page = file
            .pdf
            .as_ref()
            .and_then(|_| PdfPage::from_bytes(&kept.get(page_key)?));
        if file.pdf.is_some() && page.is_none() {
            let drawn = page.insert(pdf_page(encoder.drawing()?));
            drawn.title.clone_from(&figure.options.annotation.title);
            kept.put(page_key, &drawn.to_bytes())?;
            is_drawn = true;
        }

        let warnings = match known_warnings {
            Some(warnings) => warnings,
            None => {
                let empty = encoder
                    .why_empty()
                    .map(|cause| format!("it is empty: {cause}"));
                let warnings = Vec::from_iter(encoder.warnings().iter().cloned().chain(empty));
                kept.put(
                    key,
                    serde_json::Value::from(warnings.clone())
                        .to_string()
                        .as_bytes(),
                )?;
                warnings
            }
        };
        let all = loaded
            .warnings()
            .into_iter()
            .chain(warnings.iter().map(String::as_str));
        built
            .warnings
            .extend(all.map(|warning| fault(&file.path, figure.line, warning).to_string()));
        built.drawn.extend(is_drawn.then(|| figure.name.clone()));
        built.fresh += usize::from(!is_drawn);
        Ok(page)
    }
}
