//! The list of keys, and the dialogs for opening and exporting.

use std::path::Path;

use egui::{Align, Color32, Grid, Id, Key, Layout, Modal, RichText, TextEdit, Ui};

use super::actions::BINDINGS;
use super::theme::{ACCENT, ALARM, card};
use super::widgets::{main_button, segments};
use crate::files::{FORMATS, can_be_opened, is_figure_file};
use crate::session::Session;

const WIDTH: f32 = 380.0;

fn modal(name: &str) -> Modal {
    let modal = Modal::new(Id::new(name)).frame(card().inner_margin(20));
    modal.backdrop_color(Color32::from_black_alpha(50))
}

pub fn keys(ui: &mut Ui, is_open: &mut bool) {
    if !*is_open {
        return;
    }
    let shown = modal("keys").show(ui, |ui| {
        ui.heading("Mouse and keys");
        ui.add_space(6.0);
        let area = egui::ScrollArea::vertical().max_height(ui.content_rect().height() - 110.0);
        area.min_scrolled_height(ui.content_rect().height() - 110.0)
            .show(ui, |ui| {
                Grid::new("keys").spacing([24.0, 3.0]).show(ui, |ui| {
                    for binding in BINDINGS {
                        ui.label(RichText::new(binding.keys).monospace().color(ACCENT));
                        ui.label(binding.help);
                        ui.end_row();
                    }
                });
            });
    });
    *is_open = !shown.should_close();
}

/// Returns whether Enter was pressed in it.
fn path_field(ui: &mut Ui, path: &mut String) -> bool {
    let field = TextEdit::singleline(path).desired_width(f32::INFINITY);
    let field = ui.add(field.margin(6));
    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    is_entered
}

pub fn open(ui: &mut Ui, session: &mut Session) {
    let Some(mut name) = session.open_name.take() else {
        return;
    };
    let (mut is_chosen, mut is_dropped) = (false, false);
    let shown = modal("open").show(ui, |ui| {
        ui.set_width(WIDTH);
        ui.heading("Open a model or a style");
        ui.add_space(6.0);
        is_chosen = path_field(ui, &mut name);
        is_chosen |= (session.browser.get_or_insert_default()).show(ui, &mut name, can_be_opened);
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                is_chosen |= ui.add(main_button("Open")).clicked();
                is_dropped = ui.button("Cancel").clicked();
            });
        });
    });
    let path = std::path::absolute(Path::new(".").join(&name)).unwrap_or_default();
    if is_chosen && path.is_dir() {
        session.open_name = Some(path.join("").display().to_string());
    } else if is_chosen || is_dropped || shown.should_close() {
        session.browser = None;
        if is_chosen {
            session.open_dropped(&path);
        }
    } else {
        session.open_name = Some(name);
    }
}

pub fn export(ui: &mut Ui, session: &mut Session) {
    let Some(mut name) = session.export_name.take() else {
        return;
    };
    let (mut is_saved, mut is_dropped) = (false, false);
    let shown = modal("export").show(ui, |ui| {
        ui.set_width(WIDTH);
        let adds = is_figure_file(Path::new(&name));
        ui.heading(match adds {
            true => "Add this view to a figure file",
            false => "Export what is on screen",
        });
        ui.add_space(6.0);
        let labels = FORMATS.map(str::to_uppercase);
        let formats: Vec<_> = labels.iter().map(String::as_str).zip(FORMATS).collect();
        let current = FORMATS
            .into_iter()
            .find(|format| Path::new(&name).extension() == Some(format.as_ref()));
        if let Some(format) = segments(ui, WIDTH, &formats, current) {
            name = Path::new(&name)
                .with_extension(format)
                .display()
                .to_string();
        }
        is_saved = path_field(ui, &mut name);
        if let Some(browser) = &mut session.browser {
            let is_drawing = |path: &Path| FORMATS.contains(&&*drypoint_studio::extension(path));
            browser.show(ui, &mut name, is_drawing);
        }

        let path = std::path::absolute(&name).unwrap_or_default();
        let is_taken = path.exists() && !adds;
        ui.label(match is_taken {
            true => RichText::new("This file exists, and will be replaced.")
                .small()
                .color(ALARM),
            false => RichText::new(path.display().to_string()).small().weak(),
        });
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            if session.browser.is_none() && ui.button("Browse…").clicked() {
                session.ask_where_to_export(&path);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let verb = match (adds, is_taken) {
                    (true, _) => "Add",
                    (_, true) => "Replace",
                    _ => "Export",
                };
                is_saved |= ui.add(main_button(verb)).clicked();
                is_dropped = ui.button("Cancel").clicked();
            });
        });
    });
    if is_saved {
        session.export(name.into());
    } else if is_dropped || shown.should_close() {
        session.browser = None;
    } else {
        session.export_name = Some(name);
    }
}
