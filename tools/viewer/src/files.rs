//! Opening and exporting. Dialogs and exports have threads of their own, so the window goes on.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use drypoint_cache::Model;
use drypoint_studio::{FigureFile, Result, Studio};
use rfd::FileDialog;

use crate::session::Session;
use crate::ui::Browser;
use crate::updates::{Problem, Update};

/// The last is that of a figure file, to which the view is added.
pub const FORMATS: [&str; 5] = ["png", "svg", "pdf", "dxf", "toml"];
const STYLE_EXTENSION: &str = "luau";
/// With no portal and no zenity, rfd answers as if the dialog had been cancelled. It does so at
/// once, whereas a person takes at least this long.
const QUICKEST_CANCEL: Duration = Duration::from_millis(800);

pub fn can_be_opened(path: &Path) -> bool {
    drypoint_import::is_model(path) || is_style(path)
}

pub fn is_figure_file(path: &Path) -> bool {
    drypoint_studio::extension(path) == "toml"
}

fn is_style(path: &Path) -> bool {
    (path.extension()).is_some_and(|own| own.eq_ignore_ascii_case(STYLE_EXTENSION))
}

impl Session {
    /// A model, or a style.
    pub fn open_dropped(&mut self, path: &Path) {
        match is_style(path) {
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
        let folder = whole.as_deref().and_then(Path::parent);
        if let Some(folder) = folder {
            dialog = dialog.set_directory(folder);
        }
        let start = folder.unwrap_or(Path::new("")).join("");
        self.ask(start, move || dialog.pick_file().map(Update::ChosenToOpen));
    }

    pub fn ask_where_to_export(&self, path: &Path) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let dialog = FileDialog::new().set_file_name(name);
        self.ask(path.into(), move || {
            dialog.save_file().map(Update::ChosenToExport)
        });
    }

    fn ask(&self, start: PathBuf, dialog: impl FnOnce() -> Option<Update> + Send + 'static) {
        let sender = self.sender.clone();
        thread::spawn(move || {
            let asked = Instant::now();
            let missing = || (asked.elapsed() < QUICKEST_CANCEL).then_some(Update::NoDialog(start));
            dialog().or_else(missing).map(|update| sender.send(update))
        });
    }

    /// Lists files in the dialog for exporting if that is up, or else in one for opening.
    pub fn browse_from(&mut self, start: &Path) {
        self.browser = Some(Browser::default());
        if self.export_name.is_none() {
            self.open_name = Some(start.display().to_string());
        }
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

    /// The figure file that was last added to, or else one that is named as the model is.
    pub fn figure_file_name(&self) -> String {
        match &self.figure_file {
            Some(path) => path.display().to_string(),
            None => format!("{}.toml", self.source.stem().to_string_lossy()),
        }
    }

    pub fn render_command(&self) -> String {
        let options = self.options_for_files();
        options.render_command(&self.source, &self.free_name())
    }

    pub fn export(&mut self, path: PathBuf) {
        (self.export_name, self.browser) = (None, None);
        let Some(opened) = self.preparer.opened.clone() else {
            return;
        };
        let (options, sender) = (self.options_for_files(), self.sender.clone());
        if is_figure_file(&path) {
            match FigureFile::append(&path, &self.source, &options) {
                Ok(()) => sender.send(Update::Exported(path.clone())),
                Err(error) => sender.fail(Problem::Export, error),
            };
            self.figure_file = Some(path);
            return;
        }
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
    let mut loaded = studio.stage(model)?;
    loaded.files = files;
    studio.save(&loaded, path)
}
