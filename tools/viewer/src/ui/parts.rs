//! Sections, exploded views, hidden lines, fills, and what becomes of each part.

use std::collections::BTreeSet;

use drypoint_cache::Model;
use drypoint_studio::options::{Cut, Fill, Hidden, PartOptions, Pattern, Place};
use egui::{Align, Label, Layout, ScrollArea, Ui};
use glam::DVec3;

use super::widgets::{ROW_HEIGHT, Slider, caption, choice, link, segments, switch};
use crate::section::flip;
use crate::session::Session;

const ROWS_SHOWN: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Drawn,
    Highlighted,
    Ghost,
    Hidden,
}

pub fn show(ui: &mut Ui, session: &mut Session) {
    let Some(model) = session.preparer.opened.as_ref().map(|opened| &opened.model) else {
        return;
    };
    let options = &mut session.options;
    section(ui, &mut options.parts.section, model);
    let hidden = [
        ("None", Hidden::None),
        ("Dashed", Hidden::Dashed),
        ("Faint", Hidden::Faint),
    ];
    choice(ui, "Hidden", &hidden, &mut options.hidden);
    let parts = &mut options.parts;
    let fills = [
        ("None", None),
        ("Material", Some(Fill::Material)),
        ("Part", Some(Fill::Part)),
    ];
    choice(ui, "Fill", &fills, &mut parts.fill);
    if model.instances.len() > 1 {
        let explode = Slider {
            name: "Explode",
            help: "Moves the parts away from the middle",
            range: 0.0..=3.0,
            usual: 0.0,
        };
        if let Some(factor) = explode.show(ui, parts.explode.unwrap_or(0.0)) {
            parts.explode = (factor > 0.0 || parts.explode_along.is_some()).then_some(factor);
        }
        let help = "Leave out the line where two parts meet flush";
        switch(ui, "No seams", help, &mut parts.no_seams);
        caption(ui, "Parts");
        list(ui, parts, model);
    }
}

fn section(ui: &mut Ui, section: &mut Option<Cut>, model: &Model) {
    let axes = [
        ("Off", None),
        ("X", Some(DVec3::X)),
        ("Y", Some(DVec3::Y)),
        ("Z", Some(DVec3::Z)),
    ];
    let before = section.map(|cut| cut.axis);
    let mut axis = before;
    choice(ui, "Section", &axes, &mut axis);
    if axis != before {
        let (side, place) = (None, Place::Percent(50.0));
        *section = axis.map(|axis| Cut { axis, side, place });
    }
    let Some(cut) = section else {
        return;
    };
    let percent = match cut.place {
        Place::Percent(percent) => percent,
        Place::Distance(distance) => {
            let [low, high] = cut.range(model);
            100.0 * (distance - low) / (high - low).max(f64::MIN_POSITIVE)
        }
    };
    let slider = Slider {
        name: "Position",
        help: "Per cent of the way through the model",
        range: 0.0..=99.9,
        usual: 50.0,
    };
    cut.place = slider.show(ui, percent).map_or(cut.place, Place::Percent);
    if link(ui, "Cut the other side away").clicked() {
        flip(cut);
    }
}

fn list(ui: &mut Ui, parts: &mut PartOptions, model: &Model) {
    let names: BTreeSet<_> = model
        .instances
        .iter()
        .map(|part| part.name.as_str())
        .collect();
    let roles = [
        ("On", Role::Drawn),
        ("Mark", Role::Highlighted),
        ("Ghost", Role::Ghost),
        ("Off", Role::Hidden),
    ];
    let height = (ROW_HEIGHT + ui.spacing().item_spacing.y) * names.len().min(ROWS_SHOWN) as f32;
    let area = ScrollArea::vertical()
        .max_height(height)
        .min_scrolled_height(height);
    area.show_rows(ui, ROW_HEIGHT, names.len(), |ui, rows| {
        for &name in names.iter().skip(rows.start).take(rows.len()) {
            ui.horizontal(|ui| {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    if let Some(role) = segments(ui, 168.0, &roles, Some(role_of(name, parts))) {
                        set_role(name, role, &names, parts);
                    }
                    let label = Label::new(egui::RichText::new(name).small()).truncate();
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(label));
                });
            });
        }
    });
}

fn role_of(name: &str, parts: &PartOptions) -> Role {
    let is_in = |patterns| Pattern::any_matches(patterns, name);
    if is_in(&parts.hide) || !(parts.only.is_empty() || is_in(&parts.only)) {
        Role::Hidden
    } else if is_in(&parts.highlight) {
        Role::Highlighted
    } else if is_in(&parts.ghost) {
        Role::Ghost
    } else {
        Role::Drawn
    }
}

/// Patterns from the command line are spelled out, since one may cover this part and others.
fn set_role(name: &str, role: Role, names: &BTreeSet<&str>, parts: &mut PartOptions) {
    let with_role = |wanted| -> Vec<Pattern> {
        let role = |&other: &&str| {
            if other == name {
                role
            } else {
                role_of(other, parts)
            }
        };
        let matching = names.iter().filter(|other| role(other) == wanted);
        // A comma would end the name on a command line.
        matching
            .map(|name| Pattern(name.replace(',', "?")))
            .collect()
    };
    let lists = [Role::Hidden, Role::Highlighted, Role::Ghost].map(with_role);
    [parts.hide, parts.highlight, parts.ghost] = lists;
    parts.only.clear();
}
