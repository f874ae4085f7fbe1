//! The choice of a style, and a control for each of its parameters.

use std::path::Path;

use drypoint_marks::parse_color;
use drypoint_studio::named_styles;
use drypoint_studio::options::Setting;
use drypoint_styles::{Parameter, ParameterKind, ParameterValue};
use egui::{TextEdit, Ui};

use super::widgets::{NAME_WIDTH, Slider, menu, row, switch, title};
use crate::session::Session;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let width = ui.available_width() - NAME_WIDTH;
    let current = session.options.style.clone();
    let name = Path::new(&current)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let name = if name.contains('.') {
        name.into()
    } else {
        title(&name)
    };
    row(ui, "Style", |ui| {
        menu("style", name, width).show_ui(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (name, summary) in named_styles() {
                let item = ui.selectable_label(name == current, title(name));
                if item.on_hover_text(summary).clicked() {
                    session.set_style(name);
                }
            }
        });
    });
    if session.options.style == "ink" {
        return;
    }
    let settings = &mut session.options.set;
    for parameter in &session.exact.style.parameters {
        let set = settings
            .iter()
            .rfind(|setting| setting.name == parameter.name);
        let value = set.and_then(|setting| parameter.kind.parse(&setting.value).ok());
        let value = value.unwrap_or_else(|| parameter.default.clone());
        let edited = ui
            .push_id(&parameter.name, |ui| {
                edit(ui, parameter, value.clone(), width)
            })
            .inner;
        if edited != value {
            settings.retain(|setting| setting.name != parameter.name);
            settings.extend((edited != parameter.default).then(|| Setting {
                name: parameter.name.clone(),
                value: edited.to_string(),
            }));
        }
    }
}

fn edit(
    ui: &mut Ui,
    parameter: &Parameter,
    mut value: ParameterValue,
    width: f32,
) -> ParameterValue {
    let (name, help) = (&title(&parameter.name), parameter.help.as_str());
    match (&parameter.kind, &mut value) {
        (&ParameterKind::Number { min, max }, ParameterValue::Number(number)) => {
            let usual = match parameter.default {
                ParameterValue::Number(usual) => usual,
                _ => min,
            };
            let slider = Slider {
                name,
                help,
                range: min..=max,
                usual,
            };
            *number = slider.show(ui, *number).unwrap_or(*number);
        }
        (_, ParameterValue::Toggle(is_on)) => switch(ui, name, help, is_on),
        (kind, ParameterValue::Text(text)) => {
            let response = row(ui, name, |ui| {
                edit_text(ui, kind, text, width.min(ui.available_width()))
            });
            if !help.is_empty() {
                response.on_hover_text(help);
            }
        }
        (_, ParameterValue::Number(_)) => {}
    }
    value
}

fn edit_text(ui: &mut Ui, kind: &ParameterKind, text: &mut String, width: f32) -> egui::Response {
    match kind {
        ParameterKind::Choice(choices) => {
            let menu = menu("choice", title(text), width);
            let list = |ui: &mut Ui| {
                for choice in choices {
                    ui.selectable_value(text, choice.clone(), title(choice));
                }
            };
            menu.show_ui(ui, list).response
        }
        ParameterKind::Color => {
            let channels = parse_color(text).unwrap_or_default();
            let [red, green, blue, alpha] = channels.map(|channel| (channel * 255.0).round() as u8);
            let mut rgb = [red, green, blue];
            let response = ui.color_edit_button_srgb(&mut rgb);
            if response.changed() {
                let [red, green, blue] = rgb;
                *text = format!("#{red:02x}{green:02x}{blue:02x}{alpha:02x}");
            }
            response
        }
        _ => ui.add_sized([width, 22.0], TextEdit::singleline(text)),
    }
}
