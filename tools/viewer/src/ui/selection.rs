//! The card beside a part that has been clicked.

use drypoint_studio::options::Role;
use egui::{Area, Color32, Id, Key, Label, Rect, RichText, Stroke, Ui, pos2, vec2};

use super::theme::{ACCENT, card};
use super::widgets::{chip, chips, link};
use crate::part_tree::{isolate, set_role};
use crate::session::Session;

/// From the point to the card, in points: clear of a second click.
const OFFSET: f32 = 14.0;
const WIDTH: f32 = 250.0;

#[derive(Clone, Copy)]
enum Choice {
    Role(Role),
    Isolate,
    ShowAll,
}

pub fn show(ui: &mut Ui, picture: Rect, session: &mut Session) {
    if ui.input(|input| input.key_pressed(Key::Escape)) {
        session.parts.selected = None;
    }
    let view = session.view();
    let (Some(selected), Some(view), Some(opened)) =
        (&mut session.parts.selected, view, &session.preparer.opened)
    else {
        return;
    };
    let seen = view.to_view(selected.point);
    let pixel = view.project(seen).as_vec2() / ui.pixels_per_point();
    let point = pos2(pixel.x, pixel.y);
    if seen.z <= 0.0 || !picture.contains(point) {
        return;
    }
    ui.painter()
        .circle(point, 4.0, ACCENT, Stroke::new(1.5, Color32::WHITE));

    let (options, mut choice) = (&mut session.options.parts, None);
    let area = Area::new(Id::new("selection")).fixed_pos(point + vec2(OFFSET, OFFSET));
    area.constrain_to(picture).show(ui, |ui| {
        card().inner_margin(10).show(ui, |ui| {
            ui.set_width(WIDTH);
            chips(ui, |ui| {
                for (place, (node, label)) in selected.ancestry.iter().rev().enumerate() {
                    if place > 0 {
                        ui.label(RichText::new("/").small().weak());
                    }
                    if *node == selected.node {
                        ui.add(Label::new(RichText::new(label).strong()).truncate());
                    } else if link(ui, label)
                        .on_hover_text("Select this instead")
                        .clicked()
                    {
                        selected.node = *node;
                        session.parts.is_newly_selected = true;
                    }
                }
            });
            chips(ui, |ui| {
                let all = [
                    ("Hide", Choice::Role(Role::Hidden)),
                    ("Isolate", Choice::Isolate),
                    ("Ghost", Choice::Role(Role::Ghost)),
                    ("Highlight", Choice::Role(Role::Highlighted)),
                ];
                let undoing = [
                    ("Plain", Choice::Role(Role::Drawn)),
                    ("Show all", Choice::ShowAll),
                ];
                for (name, own) in all
                    .into_iter()
                    .chain(undoing.into_iter().filter(|_| options.chooses()))
                {
                    choice = choice.or(chip(ui, name, false).clicked().then_some(own));
                }
            });
        });
    });
    match choice {
        Some(Choice::Role(role)) => set_role(&opened.model, options, selected.node, role),
        Some(Choice::Isolate) => isolate(&opened.model, options, selected.node),
        Some(Choice::ShowAll) => {
            [options.only, options.hide, options.highlight, options.ghost] = Default::default()
        }
        None => return,
    }
    session.parts.selected = None;
    ui.request_repaint();
}
