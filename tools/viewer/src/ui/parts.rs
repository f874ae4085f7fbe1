//! Sections, exploded views, hidden lines, fills, and what becomes of each part.

use drypoint_cache::Model;
use drypoint_studio::options::{
    Cut, Explode, Fill, Hatch, Hidden, PartOptions, Place, Role, Value,
};
use egui::{Align, Label, Layout, RichText, ScrollArea, Sense, Ui, vec2};
use glam::DVec3;

use super::theme::{ACCENT, FADED};
use super::widgets::{ROW_HEIGHT, Slider, caption, choice, grouped, link, segments, switch};
use crate::part_tree::{PartTree, Row, set_role};
use crate::section::flip;
use crate::session::Session;

const ROWS_SHOWN: usize = 8;
/// In points, for each level of the tree, up to the deepest that leaves room for a name.
const INDENT: f32 = 7.0;
const DEEPEST: usize = 4;
const ROLES_WIDTH: f32 = 148.0;
const ROLES: [(&str, Role); 4] = [
    ("On", Role::Drawn),
    ("Mark", Role::Highlighted),
    ("Ghost", Role::Ghost),
    ("Off", Role::Hidden),
];

pub fn show(ui: &mut Ui, session: &mut Session) {
    let Some(model) = session.preparer.opened.as_ref().map(|opened| &opened.model) else {
        return;
    };
    let options = &mut session.options;
    section(ui, &mut options.parts.section, model);
    if options.parts.section.len() > 1 {
        let help = "Take away only the corner that is beyond all the cuts";
        switch(ui, "Cutaway", help, &mut options.parts.cutaway);
    }
    if !options.parts.section.is_empty() {
        let fills = [
            ("Lines", PartOptions::default().hatch),
            ("Solid", Hatch::Solid),
            ("None", Hatch::None),
        ];
        choice(ui, "Cut face", &fills, &mut options.parts.hatch);
    }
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
    if model
        .materials
        .iter()
        .any(|material| material.is_transparent())
    {
        let help = "Let transparent materials hide what is behind them";
        switch(ui, "Opaque glass", help, &mut parts.opaque);
    }
    if model.tree.len() > 1 {
        explode(ui, parts);
        let help = "Point at each kind of part with its number";
        switch(ui, "Balloons", help, &mut parts.balloons);
        let help = "List the parts' numbers, names and counts";
        switch(ui, "Parts list", help, &mut parts.parts_list);
        let help = "Leave out the line where two parts meet flush";
        switch(ui, "No seams", help, &mut parts.no_seams);
        caption(ui, "Parts");
        list(ui, &mut session.parts, parts, model);
    }
}

/// The panel adjusts the last of the cuts.
fn explode(ui: &mut Ui, parts: &mut PartOptions) {
    let was_automatic = parts.explode == Some(Explode::Auto);
    let mut is_automatic = was_automatic;
    switch(
        ui,
        "Take apart",
        "Moves each part the way that it comes free",
        &mut is_automatic,
    );
    if is_automatic != was_automatic {
        parts.explode = is_automatic.then_some(Explode::Auto);
    }
    if is_automatic {
        let gap = Slider {
            name: "Gaps",
            help: "How far apart the parts stand",
            range: 0.2..=4.0,
            usual: 1.0,
        };
        parts.explode_gap = gap.show(ui, parts.explode_gap).unwrap_or(parts.explode_gap);
        return;
    }
    let explode = Slider {
        name: "Explode",
        help: "Moves the parts away from the middle",
        range: 0.0..=3.0,
        usual: 0.0,
    };
    let factor = parts.explode.and_then(|explode| explode.number());
    if let Some(factor) = explode.show(ui, factor.unwrap_or(0.0)) {
        let is_on = factor > 0.0 || parts.explode_along.is_some();
        parts.explode = is_on.then_some(Explode::Factor(factor));
    }
}

fn section(ui: &mut Ui, cuts: &mut Vec<Cut>, model: &Model) {
    let axes = [
        ("Off", None),
        ("X", Some(DVec3::X)),
        ("Y", Some(DVec3::Y)),
        ("Z", Some(DVec3::Z)),
    ];
    let before = cuts.last().map(|cut| cut.axis);
    let mut axis = before;
    choice(ui, "Section", &axes, &mut axis);
    if axis != before {
        let (side, place) = (None, Place::Percent(50.0));
        cuts.pop();
        cuts.extend(axis.map(|axis| Cut { axis, side, place }));
    }
    let Some(cut) = cuts.last_mut() else {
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
    let unused = DVec3::AXES
        .into_iter()
        .find(|&axis| cuts.iter().all(|cut| cut.axis != axis));
    if let Some(axis) = unused.filter(|_| link(ui, "Keep this cut, and add another").clicked()) {
        let (side, place) = (None, Place::Percent(50.0));
        cuts.push(Cut { axis, side, place });
    }
}

fn list(ui: &mut Ui, tree: &mut PartTree, parts: &mut PartOptions, model: &Model) {
    let selected = tree.selected.as_ref().map(|selected| selected.node);
    let scrolls = std::mem::take(&mut tree.is_newly_selected);
    let rows = tree.rows(model, parts);
    let step = ROW_HEIGHT + ui.spacing().item_spacing.y;
    let height = step * rows.len().min(ROWS_SHOWN) as f32;
    let mut area = ScrollArea::vertical()
        .max_height(height)
        .min_scrolled_height(height);
    if let Some(place) = rows
        .iter()
        .position(|row| scrolls && Some(row.node) == selected)
    {
        area = area.vertical_scroll_offset(step * place.saturating_sub(ROWS_SHOWN / 2) as f32);
    }
    let (mut toggled, mut chosen) = (None, None);
    area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| {
        for row in &rows[shown] {
            ui.horizontal(|ui| {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    chosen = chosen
                        .or(segments(ui, ROLES_WIDTH, &ROLES, row.role)
                            .map(|role| (row.node, role)));
                    if row.is_open.is_some() {
                        ui.label(RichText::new(row.parts.to_string()).small().color(FADED));
                    }
                    let name = ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        name(ui, row, selected)
                    });
                    toggled = toggled.or(name.inner.then_some(row.node));
                });
            });
        }
    });
    if let Some(node) = toggled {
        tree.toggle(node);
    }
    if let Some((node, role)) = chosen {
        set_role(model, parts, node, role);
    }
}

/// Returns whether a parent's name was clicked, to fold or unfold it.
fn name(ui: &mut Ui, row: &Row, selected: Option<usize>) -> bool {
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.add_space(INDENT * row.depth.min(DEEPEST) as f32);
    let (mark, arrow) = ui.allocate_exact_size(vec2(9.0, ROW_HEIGHT), Sense::click());
    let mut text = RichText::new(&row.label).small();
    if let Some(is_open) = row.is_open {
        let corners = [vec2(-3.0, -2.0), vec2(3.0, -2.0), vec2(0.0, 3.0)];
        let corners = corners.map(|at| mark.center() + if is_open { at } else { at.yx() });
        ui.painter().add(egui::Shape::convex_polygon(
            corners.into(),
            FADED,
            egui::Stroke::NONE,
        ));
    }
    if selected == Some(row.node) {
        text = text.color(ACCENT).underline();
    }
    let label = ui.add(
        Label::new(text)
            .truncate()
            .show_tooltip_when_elided(false)
            .sense(Sense::click()),
    );
    let label = label.on_hover_text(format!(
        "{}: {} faces",
        row.label,
        grouped(row.faces as u64)
    ));
    row.is_open.is_some() && (label | arrow).clicked()
}
