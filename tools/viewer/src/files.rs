//! Opening and exporting. Dialogs and exports have threads of their own, so the window goes on.

use std::path::{Path, PathBuf};
use std::thread;

use drypoint_cache::Model;
use drypoint_studio::{Result, Studio, arrange};
use rfd::FileDialog;

use crate::session::Session;
use crate::updates::{Problem, Update};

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
        kinds.extend(["gz", STYLE_EXTENSION]);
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
        let sender = self.sender.clone();
        thread::spawn(move || {
            dialog
                .pick_file()
                .map(|path| sender.send(Update::ChosenToOpen(path)))
        });
    }

    pub fn ask_where_to_export(&self, name: &Path) {
        let name = name.file_name().unwrap_or_default().to_string_lossy();
        let (dialog, sender) = (FileDialog::new().set_file_name(name), self.sender.clone());
        thread::spawn(move || {
            dialog
                .save_file()
                .map(|path| sender.send(Update::ChosenToExport(path)))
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
        let options = self.options_for_files();
        options.render_command(&self.source, &self.free_name())
    }

    pub fn export(&mut self, path: PathBuf) {
        self.export_name = None;
        let Some(opened) = self.preparer.opened.clone() else {
            return;
        };
        let (options, sender) = (self.options_for_files(), self.sender.clone());
        let studio = self.studio.clone();
        self.exports.retain(|export| !export.is_finished());
        self.exports.push(thread::spawn(move || {
            let studio = studio.with_applicable_options(options);
            match studio.and_then(|studio| save(&studio, &opened.model, opened.files, &path)) {
                Ok(()) => sender.send(Update::Exported(path)),
                Err(error) => sender.fail(Problem::Export, error),
            }
        }));
    }
}

/// The way that `drypoint render` goes, from the model as it is shown.
fn save(studio: &Studio, model: &Model, files: Vec<PathBuf>, path: &Path) -> Result<()> {
    let mut loaded = studio.load(arrange(studio.options(), model)?)?;
    loaded.files = files;
    studio.save(&loaded, path)
}
