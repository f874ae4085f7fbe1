//! The panel's controls. Each fills the width that it is given.

use std::ops::RangeInclusive;

use egui::{
    Align, Align2, Button, Color32, DragValue, FontId, Key, Label, Layout, Rect, Response,
    RichText, Sense, Shape, Stroke, StrokeKind, Ui, vec2,
};

use super::theme::{ACCENT, ACCENT_TINT, CORNER, FADED, INK, RULE, WELL};

pub const ROW_HEIGHT: f32 = 26.0;
/// Of the names in front of wide controls.
pub const NAME_WIDTH: f32 = 76.0;

/// "least-length" as "Least length".
pub fn title(name: &str) -> String {
    let mut letters = name.chars().map(|c| if "-_".contains(c) { ' ' } else { c });
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// 1234567 as "1,234,567".
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        rest => format!("{},{:03}", grouped(rest), number % 1000),
    }
}

pub fn caption(ui: &mut Ui, text: &str) -> Rect {
    ui.add_space(8.0);
    let text = RichText::new(text.to_uppercase()).size(11.0);
    ui.label(text.extra_letter_spacing(1.0).color(FADED)).rect
}

/// A name on the left, and a control on the right.
pub fn row<T>(ui: &mut Ui, name: &str, control: impl FnOnce(&mut Ui) -> T) -> T {
    let line = |ui: &mut Ui| {
        ui.label(name);
        ui.with_layout(Layout::right_to_left(Align::Center), control)
            .inner
    };
    let size = vec2(ui.available_width(), ROW_HEIGHT);
    ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), line)
        .inner
}

pub struct Slider<'a> {
    pub name: &'a str,
    pub help: &'a str,
    pub range: RangeInclusive<f64>,
    /// It is marked on the rail, and a double click on the name goes back to it.
    pub usual: f64,
}

impl Slider<'_> {
    /// Gives the new value, if the user has set one.
    pub fn show(&self, ui: &mut Ui, before: f64) -> Option<f64> {
        let (low, high) = (*self.range.start(), *self.range.end());
        let decimals = (2.0 - (high - low).log10().floor()).clamp(0.0, 9.0) as usize;
        let (mut value, step) = (before, 0.1_f64.powi(decimals as i32));
        ui.horizontal(|ui| {
            let name = ui.add(Label::new(self.name).sense(Sense::CLICK));
            let help = format!("{}\nDouble-click to reset.", self.help);
            if name.on_hover_text(help.trim()).double_clicked() {
                value = self.usual;
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().button_padding = vec2(3.0, 0.0);
                let idle = &mut ui.visuals_mut().widgets.inactive;
                (idle.weak_bg_fill, idle.bg_stroke.color) =
                    (Color32::TRANSPARENT, Color32::TRANSPARENT);
                idle.fg_stroke.color = FADED;
                let number = DragValue::new(&mut value).range(self.range.clone());
                ui.add(
                    number
                        .clamp_existing_to_range(false)
                        .speed(step)
                        .fixed_decimals(decimals),
                );
            });
        });
        ui.add_space(-6.0);

        let size = vec2(ui.available_width(), 18.0);
        let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
        let rail = rect.shrink2(vec2(7.0, 7.5));
        // Forms that halve and double get as much of the rail each way.
        let is_ratio = low > 0.0 && high / low >= 10.0;
        let warp = |value: f64| if is_ratio { value.ln() } else { value };
        let mut steps = 0.0;
        if let Some(pointer) = response.interact_pointer_pos() {
            let share = f64::from((pointer.x - rail.left()) / rail.width());
            let warped = warp(low) + share * (warp(high) - warp(low));
            value = if is_ratio { warped.exp() } else { warped };
        } else if response.has_focus() {
            let presses = |key| ui.input(|input| input.num_presses(key)) as f64;
            steps = presses(Key::ArrowRight) - presses(Key::ArrowLeft);
            let filter = egui::EventFilter {
                horizontal_arrows: true,
                ..Default::default()
            };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        }
        if steps != 0.0 || value != before && value != self.usual {
            let text = format!("{:.decimals$}", value + steps * step);
            value = text.parse().unwrap_or(value).clamp(low, high);
        }

        let place = |value: f64| {
            let share = (warp(value) - warp(low)) / (warp(high) - warp(low)).max(f64::MIN_POSITIVE);
            rail.lerp_inside(vec2(share.clamp(0.0, 1.0) as f32, 0.5))
        };
        let (knob, painter) = (place(value), ui.painter());
        painter.rect_filled(rail.expand2(vec2(7.0, 0.0)), 2, RULE);
        painter.rect_filled(rail.with_min_x(rect.left()).with_max_x(knob.x), 2, ACCENT);
        painter.rect_filled(
            Rect::from_center_size(place(self.usual), vec2(1.0, 9.0)),
            0,
            FADED,
        );
        let is_lit = response.hovered() || response.dragged() || response.has_focus();
        let fill = if is_lit { ACCENT_TINT } else { Color32::WHITE };
        painter.circle(knob, 6.0, fill, Stroke::new(1.8, ACCENT));
        (value != before).then_some(value)
    }
}

/// A small button that is lit while `is_on`.
pub fn chip(ui: &mut Ui, text: &str, is_on: bool) -> Response {
    let (fill, edge, ink) = match is_on {
        true => (ACCENT_TINT, ACCENT_TINT, INK),
        false => (Color32::TRANSPARENT, RULE, FADED),
    };
    let text = ui
        .painter()
        .layout_no_wrap(text.into(), FontId::proportional(12.5), ink);
    let (rect, response) = ui.allocate_exact_size(vec2(text.size().x + 16.0, 22.0), Sense::click());
    let edge = if response.hovered() || response.has_focus() {
        ACCENT
    } else {
        edge
    };
    ui.painter()
        .rect(rect, 11, fill, Stroke::new(1.0, edge), StrokeKind::Inside);
    ui.painter()
        .galley(rect.center() - text.size() / 2.0, text, ink);
    response
}

pub fn chips(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
        contents(ui);
    });
}

/// Choices side by side, of which one at most is `current`. Gives the one that is clicked.
pub fn segments<T: Copy + PartialEq>(
    ui: &mut Ui,
    width: f32,
    choices: &[(&str, T)],
    current: Option<T>,
) -> Option<T> {
    let (whole, outer) = ui.allocate_exact_size(vec2(width, ROW_HEIGHT), Sense::hover());
    ui.painter().rect_filled(whole, CORNER, WELL);
    let (mut clicked, each) = (None, width / choices.len() as f32);
    for (index, &(name, choice)) in choices.iter().enumerate() {
        let rect = whole
            .with_max_x(whole.left() + each)
            .translate(vec2(index as f32 * each, 0.0));
        let response = ui.interact(rect, outer.id.with(index), Sense::click());
        let (is_current, is_lit) = (
            current == Some(choice),
            response.hovered() || response.has_focus(),
        );
        if is_current || is_lit {
            let fill = if is_current {
                Color32::WHITE
            } else {
                Color32::TRANSPARENT
            };
            let edge = Stroke::new(1.0, if is_lit { ACCENT } else { RULE });
            ui.painter()
                .rect(rect.shrink(1.5), 5, fill, edge, StrokeKind::Inside);
        }
        let (font, ink) = (
            FontId::proportional(13.0),
            if is_current { INK } else { FADED },
        );
        ui.painter()
            .text(rect.center(), Align2::CENTER_CENTER, name, font, ink);
        clicked = clicked.or(response.clicked().then_some(choice));
    }
    clicked
}

/// A named [`segments`] that sets `value`.
pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, name: &str, choices: &[(&str, T)], value: &mut T) {
    let width = ui.available_width() - NAME_WIDTH;
    let clicked = row(ui, name, |ui| segments(ui, width, choices, Some(*value)));
    *value = clicked.unwrap_or(*value);
}

pub fn switch(ui: &mut Ui, name: &str, help: &str, is_on: &mut bool) {
    let (rect, response) = row(ui, name, |ui| {
        ui.allocate_exact_size(vec2(30.0, 17.0), Sense::click())
    });
    *is_on ^= response.clicked();
    let edge = Stroke::new(f32::from(u8::from(response.has_focus())), INK);
    let (fill, side) = if *is_on { (ACCENT, 1.0) } else { (RULE, -1.0) };
    ui.painter().rect(rect, 9, fill, edge, StrokeKind::Outside);
    ui.painter()
        .circle_filled(rect.center() + vec2(6.5 * side, 0.0), 6.5, Color32::WHITE);
    if !help.is_empty() {
        response.on_hover_text(help);
    }
}

/// A section that is shut until it is clicked. A dot says that something in it is in use.
pub fn fold(ui: &mut Ui, name: &str, is_in_use: bool, contents: impl FnOnce(&mut Ui)) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 28.0), Sense::click());
    let id = egui::Id::new(name);
    let is_open = ui.data(|data| data.get_temp(id)).unwrap_or(false) ^ response.clicked();
    ui.data_mut(|data| data.insert_temp(id, is_open));
    let (painter, middle) = (ui.painter(), vec2(0.0, 3.0));
    let ink = if response.hovered() || response.has_focus() {
        ACCENT
    } else {
        INK
    };
    painter.hline(rect.x_range(), rect.top(), Stroke::new(1.0, RULE));
    let font = FontId::proportional(14.0);
    let text = painter.text(
        rect.left_center() + middle,
        Align2::LEFT_CENTER,
        name,
        font,
        ink,
    );
    if is_in_use {
        painter.circle_filled(text.right_center() + vec2(9.0, 0.5), 3.0, ACCENT);
    }
    chevron(ui, rect.right_center() + middle - vec2(7.0, 0.0), is_open);
    if is_open {
        ui.push_id(id, contents);
        ui.add_space(4.0);
    }
}

fn chevron(ui: &Ui, centre: egui::Pos2, points_down: bool) {
    let arms = [vec2(-2.0, -4.0), vec2(2.0, 0.0), vec2(-2.0, 4.0)];
    let arms = arms.map(|arm| centre + if points_down { arm.yx() } else { arm });
    ui.painter()
        .add(Shape::line(arms.into(), Stroke::new(1.3, FADED)));
}

pub fn menu(id: &str, current: String, width: f32) -> egui::ComboBox {
    let menu = egui::ComboBox::from_id_salt(id)
        .selected_text(current)
        .width(width);
    menu.truncate()
        .height(560.0)
        .icon(|ui, rect, _, _| chevron(ui, rect.center(), true))
}

pub fn main_button(text: &str) -> Button<'static> {
    let text = RichText::new(text).color(Color32::WHITE);
    Button::new(text)
        .fill(ACCENT)
        .stroke(Stroke::new(1.0, ACCENT))
}

pub fn link(ui: &mut Ui, text: &str) -> Response {
    let label = Label::new(RichText::new(text).small().color(ACCENT)).sense(Sense::click());
    ui.add(label)
        .on_hover_cursor(egui::CursorIcon::PointingHand)
}
