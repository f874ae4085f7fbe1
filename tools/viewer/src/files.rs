//! Opening and exporting. Dialogs and exports have threads of their own, so the window goes on.

use std::path::{Path, PathBuf};
use std::thread;

use drypoint_cache::Model;
use drypoint_studio::{DrawingOptions, Result, Studio};
use rfd::FileDialog;

use crate::news::{News, Trouble};
use crate::session::Session;

pub const FORMATS: [&str; 4] = ["png", "svg", "pdf", "dxf"];
const STYLE_EXTENSION: &str = "luau";

impl Session {
    /// A model, or a style.
    pub fn open_dropped(&mut self, path: &Path) {
        match path.extension() == Some(STYLE_EXTENSION.as_ref()) {
            true => self.set_style(&path.to_string_lossy()),
            false => self.open(path.into()),
        }
    }

    pub fn ask_what_to_open(&self) {
        let mut kinds = drypoint_import::EXTENSIONS.to_vec();
        kinds.push(STYLE_EXTENSION);
        let in_any_case = kinds
            .iter()
            .flat_map(|kind| [kind.to_string(), kind.to_uppercase()]);
        let filter: Vec<_> = in_any_case.collect();
        let mut dialog = FileDialog::new().add_filter("Models and styles", &filter);
        let whole = self
            .source
            .path()
            .and_then(|path| std::path::absolute(path).ok());
        if let Some(folder) = whole.as_deref().and_then(Path::parent) {
            dialog = dialog.set_directory(folder);
        }
        let post = self.post.clone();
        thread::spawn(move || {
            dialog
                .pick_file()
                .map(|path| post.send(News::ChosenToOpen(path)))
        });
    }

    pub fn ask_where_to_export(&self, name: &Path) {
        let name = name.file_name().unwrap_or_default().to_string_lossy();
        let (dialog, post) = (FileDialog::new().set_file_name(name), self.post.clone());
        thread::spawn(move || {
            dialog
                .save_file()
                .map(|path| post.send(News::ChosenToExport(path)))
        });
    }

    /// The model's own name, numbered if such a file is there already.
    pub fn free_name(&self) -> String {
        let stem = self.source.stem().to_string_lossy().into_owned();
        let mut names = (1..).map(|number| match number {
            1 => format!("{stem}.png"),
            _ => format!("{stem}-{number}.png"),
        });
        names
            .find(|name| !Path::new(name).exists())
            .unwrap_or_default()
    }

    pub fn render_command(&self) -> String {
        self.options_for_files()
            .render_command(&self.source, &self.free_name())
    }

    pub fn export(&mut self, path: PathBuf) {
        self.export_name = None;
        let Some(opened) = self.preparer.opened.clone() else {
            return;
        };
        let (options, post) = (self.options_for_files(), self.post.clone());
        self.exports.retain(|export| !export.is_finished());
        self.exports.push(thread::spawn(move || {
            match save(options, &opened.model, opened.files, &path) {
                Ok(()) => post.send(News::Exported(path)),
                Err(error) => post.fail(Trouble::Export, error),
            }
        }));
    }
}

/// The way that `drypoint render` goes, from the model as it is shown.
fn save(options: DrawingOptions, model: &Model, files: Vec<PathBuf>, path: &Path) -> Result<()> {
    let staged = options.stage(model)?;
    let studio = Studio::new(options)?;
    let mut subject = studio.subject(staged)?;
    subject.files = files;
    studio.save(&subject, path)
}
