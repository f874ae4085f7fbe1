//! Adds a figure to the end of a figure file, and changes nothing that is there.

use std::fmt::Write;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use super::file::{FigureFile, text_of};
use super::toml_text::{fault, quoted};
use super::values::names_file;
use crate::options::{AnnotationOptions, Field, OptionGroup, OptionInfo, PageOptions};
use crate::output::write_atomically;
use crate::{DrawingOptions, Error, Result, Source};

impl FigureFile {
    /// Adds a figure that draws `source` with `options`, and makes the file if there is none. Where
    /// the options say nothing of the page or the words, the file's defaults hold. A file that has a
    /// fault is left as it is.
    pub fn append(path: &Path, source: &Source, options: &DrawingOptions) -> Result<()> {
        let mut bytes = match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(Error::file(path))?,
        };
        let (old, folder) = (
            text_of(path, &bytes)?,
            path.parent().unwrap_or(Path::new("")),
        );
        // UTF-16 is read, but cannot be added to as bytes.
        if !bytes.ends_with(old.as_bytes()) {
            return Err(fault(path, 1, "save the file as UTF-8 text first"));
        }
        let model = match source.path() {
            Some(model) => relative(model, folder)?,
            None => source.to_string(),
        };
        let model = format!("model = {}\n", quoted(&model));
        let read = |added: &str| {
            let mut file = Self::parse(path, &format!("{old}{added}"))?;
            Ok::<_, Error>(file.figures.pop().expect("a figure file has a figure"))
        };
        let mut added = match old.trim() {
            "" => format!("{model}\n[[figure]]\n"),
            _ if old.ends_with('\n') => "\n[[figure]]\n".into(),
            _ => "\n\n[[figure]]\n".into(),
        };
        let is_same = |own: &Source| match (own.path(), source.path()) {
            (Some(a), Some(b)) => crate::output::identity(a) == crate::output::identity(b),
            _ => own == source,
        };
        if !read(&added).is_ok_and(|figure| is_same(&figure.source)) {
            added += &model;
        }

        let (inherited, usual) = (read(&added)?.options, DrawingOptions::default());
        for (info, field) in options.fields() {
            let is_given = field.texts() != usual.texts(info.id);
            let is_for_file = PageOptions::has(info.id) || AnnotationOptions::has(info.id);
            let is_left_to_file = match info.id {
                "size" => inherited.is_on_paper() || inherited.size.is_some(),
                // A figure's page has a scale of its own, which no lens may contradict.
                "fov" | "ortho" => inherited.page.scale.is_some(),
                _ => is_for_file && !is_given,
            };
            if !is_left_to_file && field.texts() != inherited.texts(info.id) {
                let value = match field.texts()[..] {
                    [] => "false".into(),
                    _ => value(info, field, folder)?,
                };
                _ = writeln!(added, "{} = {value}", info.name());
            }
        }
        read(&added)?;
        if old.contains("\r\n") {
            added = added.replace('\n', "\r\n");
        }
        bytes.extend(added.bytes());
        write_atomically(path, &bytes)
    }
}

/// An option's value as TOML.
fn value(info: &OptionInfo, field: &dyn Field, folder: &Path) -> Result<String> {
    let one = |text: &String| {
        let is_number = |text: &str| {
            text.parse::<f64>()
                .is_ok_and(|own| own.to_string() == text && own.abs() < 1e15)
        };
        Ok(match text.split(',').all(is_number) {
            _ if names_file(info, text) => quoted(&relative(text.as_ref(), folder)?),
            _ if field.syntax().is_switch => text.clone(),
            true if info.range.is_some() => text.clone(),
            true if info.value_name.starts_with("X,Y,Z") => {
                format!("[{}]", text.replace(',', ", "))
            }
            _ => quoted(text),
        })
    };
    let values = field.texts().iter().map(one).collect::<Result<Vec<_>>>()?;
    Ok(match field.syntax().repeats {
        true => format!("[{}]", values.join(", ")),
        false => values.concat(),
    })
}

/// The way to `path` from `folder`, so that the two can be moved together.
fn relative(path: &Path, folder: &Path) -> Result<String> {
    // The folder's links are followed, since `..` leads out of the real one.
    let real = |folder: &Path| {
        let folder = Path::new(".").join(folder);
        (folder
            .canonicalize()
            .or_else(|_| std::path::absolute(&folder)))
        .map_err(Error::file(&folder))
    };
    let from = real(folder)?;
    let to =
        real(path.parent().unwrap_or(Path::new("")))?.join(path.file_name().unwrap_or_default());
    let pairs = from.components().zip(to.components());
    let way: PathBuf = match pairs.take_while(|(a, b)| a == b).count() {
        0 | 1 => to,
        shared => {
            let up = from.components().skip(shared).map(|_| Component::ParentDir);
            up.chain(to.components().skip(shared)).collect()
        }
    };
    let text = way
        .to_str()
        .map(|own| own.replace(std::path::MAIN_SEPARATOR, "/"));
    text.ok_or_else(|| {
        Error::Input(format!(
            "{}: a figure file cannot hold this name",
            way.display()
        ))
    })
}
