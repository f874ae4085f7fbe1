//! A list of files to choose from, for desktops that have no file dialog.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};

use egui::{Align, Layout, ScrollArea, Ui};

const HEIGHT: f32 = 200.0;

/// The entries of the folder that a typed path is in.
#[derive(Default)]
pub struct Browser {
    /// Until the first is read, `None`.
    folder: Option<PathBuf>,
    /// Folders first, each ending in a separator.
    names: Vec<String>,
}

impl Browser {
    /// Lists the folders, and the files that `accepts`. A click writes one into `typed`. Returns
    /// whether a file was clicked.
    pub fn show(&mut self, ui: &mut Ui, typed: &mut String, accepts: fn(&Path) -> bool) -> bool {
        let folder = Path::new(typed.trim_end_matches(|letter| !is_separator(letter)));
        let folder = std::path::absolute(Path::new(".").join(folder)).unwrap_or_default();
        if self.folder.as_ref() != Some(&folder) {
            self.names = names_in(&folder, accepts);
            self.folder = Some(folder.clone());
        }
        let mut clicked = None;
        let area = ScrollArea::vertical()
            .max_height(HEIGHT)
            .min_scrolled_height(HEIGHT);
        let row = ui.spacing().interact_size.y;
        (area.auto_shrink(false)).show_rows(ui, row, self.names.len(), |ui, rows| {
            ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                for name in &self.names[rows] {
                    if ui
                        .add(egui::Button::selectable(false, name).truncate())
                        .clicked()
                    {
                        clicked = Some(name);
                    }
                }
            });
        });
        let Some(name) = clicked else {
            return false;
        };
        *typed = after_click(&folder, typed, name);
        ui.request_repaint();
        !name.ends_with(is_separator)
    }
}

/// A name that was typed comes along into another folder.
fn after_click(folder: &Path, typed: &str, name: &str) -> String {
    let file = typed.rsplit(is_separator).next().unwrap_or_default();
    let path = match name.strip_suffix(is_separator) {
        Some("..") => folder.parent().unwrap_or(folder).join(file),
        Some(inner) => folder.join(inner).join(file),
        None => folder.join(name),
    };
    path.display().to_string()
}

fn names_in(folder: &Path, accepts: fn(&Path) -> bool) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let name = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok();
        let name = name.filter(|name| !name.starts_with('.'))?;
        match entry.path().is_dir() {
            true => Some(format!("{name}{MAIN_SEPARATOR}")),
            false => accepts(&entry.path()).then_some(name),
        }
    };
    let mut names: Vec<_> = entries.filter_map(name).collect();
    names.sort_by_cached_key(|name| (!name.ends_with(is_separator), name.to_lowercase()));
    names.insert(0, format!("..{MAIN_SEPARATOR}"));
    names
}
