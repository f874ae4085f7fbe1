//! Reads a figure file into the options of each of its figures.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::toml_text::{Entry, Toml, fault, suggestion};
use super::values::{self, option_named};
use crate::options::{CameraOptions, Explode, OptionGroup, Pattern};
use crate::{DrawingOptions, Error, Format, Result, Source};

/// The keys at the top of the file, and those of a figure that are not drawing options.
pub(super) const FILE_KEYS: [&str; 9] = [
    "title",
    "model",
    "pdf",
    "out",
    "defaults",
    "step-defaults",
    "cameras",
    "figure",
    "step",
];
const FIGURE_KEYS: [&str; 4] = ["name", "model", "out", "add"];

/// A figure file that has been read. [`Studio::build`](crate::Studio::build) draws it.
#[derive(Clone, Debug)]
pub struct FigureFile {
    pub(super) path: PathBuf,
    pub(super) title: Option<String>,
    pub(super) pdf: Option<PathBuf>,
    pub(super) figures: Vec<Figure>,
    /// Those of its `cameras` table.
    pub(super) camera_names: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Figure {
    pub name: String,
    pub line: usize,
    pub source: Source,
    pub options: DrawingOptions,
    /// The entry of `cameras` that it shares.
    pub camera: Option<String>,
    pub outputs: Vec<PathBuf>,
    /// Where each option was last set, by its id.
    pub keys: BTreeMap<&'static str, Key>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Key {
    pub line: usize,
    /// It is not shared with other figures.
    pub is_own: bool,
}

struct Reader<'a> {
    toml: Toml<'a>,
    folder: &'a Path,
    top: BTreeMap<&'a str, Entry<'a>>,
    cameras: BTreeMap<&'a str, Vec<Entry<'a>>>,
    /// The steps so far, and what they have added to each model.
    step_count: usize,
    added: Vec<(Source, Pattern)>,
}

impl FigureFile {
    /// Paths in the file count from its folder.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(Error::file(path))?;
        Self::parse(path, &text_of(path, &bytes)?)
    }

    pub(super) fn parse(path: &Path, text: &str) -> Result<Self> {
        let (toml, root) = Toml::parse(path, text)?;
        let entries = toml.entries(&root);
        if let Some(entry) = entries.iter().find(|entry| !FILE_KEYS.contains(&entry.key)) {
            let hint = match option_named(entry.key) {
                Some(_) => "; drawing options go under [defaults] or in a figure".into(),
                None => suggestion(entry.key, FILE_KEYS),
            };
            return Err(toml.fault(
                entry.line,
                format!("there is no key {:?} here{hint}", entry.key),
            ));
        }
        Reader {
            toml,
            folder: path.parent().unwrap_or(Path::new("")),
            top: entries
                .into_iter()
                .map(|entry| (entry.key, entry))
                .collect(),
            cameras: BTreeMap::new(),
            step_count: 0,
            added: Vec::new(),
        }
        .read(path)
    }
}

/// The text of the figure file at `path`, without any byte order mark.
pub(super) fn text_of(path: &Path, bytes: &[u8]) -> Result<String> {
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
    if is_garbled {
        let mut lines = text.lines();
        let line = lines.position(|line| line.contains(char::REPLACEMENT_CHARACTER));
        let cause = "this is not UTF-8 text; save the file as that";
        return Err(fault(path, line.unwrap_or(0) + 1, cause));
    }
    Ok(text.into())
}

impl<'a> Reader<'a> {
    fn read(mut self, path: &Path) -> Result<FigureFile> {
        for camera in self.table("cameras")? {
            let (entries, usual) = (self.toml.table(camera)?, CameraOptions::default());
            let known: Vec<String> = usual.fields().iter().map(|(info, _)| info.name()).collect();
            if let Some(Entry { key, line, .. }) = entries
                .iter()
                .find(|own| !known.iter().any(|name| name == own.key))
            {
                return Err(self.toml.fault(
                    *line,
                    format!("a camera has no key {key:?}{}", suggestion(key, known)),
                ));
            }
            self.cameras.insert(camera.key, entries);
        }
        let mut tables = Vec::new();
        for &entry in ["figure", "step"]
            .iter()
            .filter_map(|key| self.top.get(key))
        {
            tables.extend(self.toml.elements(entry));
        }
        tables.sort_by_key(|table| table.value.span().start);
        if tables.is_empty() {
            return Err(self
                .toml
                .fault(1, "there is no [[figure]] and no [[step]] to draw"));
        }
        let mut figures: Vec<Figure> = Vec::new();
        for (&table, page) in tables.iter().zip(1..) {
            let figure = self.figure(table, [page, tables.len()])?;
            if let Some(other) = figures.iter().find(|other| other.name == figure.name) {
                let cause = format!(
                    "the figure at line {} is called {:?} too",
                    other.line, other.name
                );
                return Err(self.toml.fault(figure.line, cause));
            }
            figures.push(figure);
        }
        let pdf = match self.top.get("pdf") {
            None => Some(path.with_extension("pdf")),
            Some(entry) if entry.value.get_ref().as_bool() == Some(false) => None,
            Some(&entry) => match self.folder.join(self.toml.text(entry)?) {
                path if matches!(Format::of(&path), Ok(Format::Pdf)) => Some(path),
                _ => {
                    return Err(self
                        .toml
                        .fault(entry.line, "pdf takes a name that ends in .pdf, or false"));
                }
            },
        };
        Ok(FigureFile {
            path: path.into(),
            title: self
                .top
                .get("title")
                .map(|&entry| self.toml.text(entry))
                .transpose()?,
            camera_names: self.cameras.keys().map(|&name| name.into()).collect(),
            pdf,
            figures,
        })
    }

    fn table(&self, key: &str) -> Result<Vec<Entry<'a>>> {
        self.top
            .get(key)
            .map_or(Ok(Vec::new()), |&entry| self.toml.table(entry))
    }

    fn figure(&mut self, table: Entry<'a>, [page, pages]: [usize; 2]) -> Result<Figure> {
        let (toml, is_step) = (&self.toml, table.key == "step");
        let (own, options): (Vec<_>, Vec<_>) = toml
            .table(table)?
            .into_iter()
            .partition(|own| FIGURE_KEYS.contains(&own.key));
        let entry = |key: &str| {
            own.iter()
                .find(|entry| entry.key == key)
                .or(self.top.get(key))
                .copied()
        };
        self.step_count += usize::from(is_step);
        let name = match entry("name") {
            Some(name) => toml.text(name)?,
            None if is_step => format!("step-{}", self.step_count),
            None => format!("figure-{}", page - self.step_count),
        };
        let model = entry("model").ok_or_else(|| {
            toml.fault(table.line, "give a model, here or at the top of the file")
        })?;
        let mut figure = Figure {
            source: match Source::from(&toml.text(model)?[..]) {
                Source::File(path) => Source::File(self.folder.join(path)),
                sample => sample,
            },
            line: table.line,
            options: DrawingOptions::default(),
            camera: None,
            outputs: Vec::new(),
            keys: BTreeMap::new(),
            name,
        };
        for out in entry("out")
            .into_iter()
            .flat_map(|entry| toml.elements(entry))
        {
            let path = self
                .folder
                .join(toml.text(out)?.replace("{figure}", &figure.name));
            Format::of(&path).map_err(|cause| toml.fault(out.line, cause))?;
            figure.outputs.push(path);
        }

        self.apply(&self.table("defaults")?, false, &mut figure)?;
        if is_step {
            let parts = &mut figure.options.parts;
            (parts.explode, parts.balloons, parts.parts_list) = (Some(Explode::Auto), true, true);
            self.apply(&self.table("step-defaults")?, false, &mut figure)?;
        }
        match (is_step, entry("add")) {
            (true, Some(add)) => self.add_parts(add, &mut figure)?,
            (true, None) => {
                return Err(toml.fault(
                    table.line,
                    "a step names the parts that it adds: add = [\"name\"]",
                ));
            }
            (false, Some(add)) => return Err(toml.fault(add.line, "only a [[step]] adds parts")),
            (false, None) => {}
        }
        self.apply(&options, true, &mut figure)?;

        let words = &mut figure.options.annotation;
        if is_step
            && !words
                .title
                .as_ref()
                .is_some_and(|title| title.contains("{step}"))
        {
            words.title = Some(
                words
                    .title
                    .as_ref()
                    .map_or("Step {step}".into(), |title| format!("{{step}}. {title}")),
            );
        }
        let fields = words.title_block.iter_mut().map(|field| &mut field.value);
        for text in [&mut words.title, &mut words.caption, &mut words.footer]
            .into_iter()
            .flatten()
            .chain(fields)
        {
            for (name, number) in [
                ("{page}", page),
                ("{pages}", pages),
                ("{step}", self.step_count),
            ] {
                *text = text.replace(name, &number.to_string());
            }
        }
        Ok(figure)
    }

    /// A step shows all that has been added, and marks and moves what it adds itself.
    fn add_parts(&mut self, add: Entry, figure: &mut Figure) -> Result<()> {
        let highlight = option_named("highlight").expect("it is an option");
        values::set(
            (&self.toml, self.folder),
            highlight,
            add,
            &mut figure.options,
        )?;
        let (parts, source) = (&mut figure.options.parts, &figure.source);
        if parts.highlight.is_empty() {
            return Err(self.toml.fault(add.line, "a step adds at least one part"));
        }
        self.added.extend(
            parts
                .highlight
                .iter()
                .map(|pattern| (source.clone(), pattern.clone())),
        );
        parts.only = self
            .added
            .iter()
            .filter(|own| own.0 == *source)
            .map(|own| own.1.clone())
            .collect();
        parts.explode_only = parts.highlight.clone();
        figure.keys.insert(
            "highlight",
            Key {
                line: add.line,
                is_own: true,
            },
        );
        Ok(())
    }

    /// Sets the options of one table, over those of the tables before it that they contradict.
    fn apply(&self, entries: &[Entry], is_own: bool, figure: &mut Figure) -> Result<()> {
        let shared = |entry: &Entry| {
            let name = entry
                .value
                .get_ref()
                .as_str()
                .filter(|_| entry.key == "camera")?;
            self.cameras.get_key_value(name)
        };
        let mut given: Vec<Entry> = Vec::new();
        if let Some((&name, camera)) = entries.iter().find_map(shared) {
            figure.options.camera = CameraOptions {
                up: figure.options.camera.up,
                seed: figure.options.camera.seed,
                ..Default::default()
            };
            figure.camera = Some(name.into());
            self.set_all(camera, false, figure)?;
        }
        given.extend(entries.iter().filter(|entry| shared(entry).is_none()));
        self.set_all(&given, is_own, figure)
    }

    fn set_all(&self, entries: &[Entry], is_own: bool, figure: &mut Figure) -> Result<()> {
        let info = |entry: &Entry| {
            option_named(entry.key).ok_or_else(|| {
                let usual = DrawingOptions::default();
                let names = usual.fields().into_iter().map(|(info, _)| info.name());
                let hint = match FIGURE_KEYS.contains(&entry.key) {
                    true => "; it goes in a figure or at the top of the file".into(),
                    false => suggestion(entry.key, names.chain(FIGURE_KEYS.map(String::from))),
                };
                self.toml.fault(
                    entry.line,
                    format!("there is no key {:?} here{hint}", entry.key),
                )
            })
        };
        let infos = entries.iter().map(info).collect::<Result<Vec<_>>>()?;
        for rival in infos
            .iter()
            .flat_map(|info| DrawingOptions::contradicting(info.id))
        {
            figure.options.reset(rival);
            figure.keys.remove(rival);
        }
        for (&entry, info) in entries.iter().zip(infos) {
            values::set((&self.toml, self.folder), info, entry, &mut figure.options)?;
            figure.keys.insert(
                info.id,
                Key {
                    line: entry.line,
                    is_own,
                },
            );
        }
        Ok(())
    }
}
