//! The panel: what is used most comes first, and the rest is folded away.

use drypoint_cache::{LineKind, LineKinds};
use drypoint_studio::options::{Hidden, InkOptions, OptionGroup, OptionInfo, Show, Value};
use drypoint_studio::{DrawingOptions, NamedView, Source, StyleInfo};
use egui::{Align, Button, Frame, Label, Layout, Margin, Panel, RichText, ScrollArea, Ui, vec2};
use glam::DVec3;

use super::actions::Action;
use super::theme::{ALARM, PANEL};
use super::widgets::*;
use super::{PANEL_WIDTH, parts, style};
use crate::session::Session;

const MARGIN: i8 = 16;
/// So many of the sliders of [`InkOptions`] are always in sight.
const MAIN_SLIDERS: usize = 2;
const MAIN_FAMILIES: [LineKind; 7] = [
    LineKind::Contour,
    LineKind::Crease,
    LineKind::Border,
    LineKind::Ridge,
    LineKind::Valley,
    LineKind::Suggestive,
    LineKind::ApparentRidge,
];
const UNDERLAYS: [(&str, Show); 3] = [
    ("None", Show::Drawing),
    ("Shaded", Show::Shaded),
    ("Colour", Show::Color),
];

pub fn show(ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
    let frame = |top, bottom| {
        let (left, right) = (MARGIN, MARGIN);
        Frame::new().inner_margin(Margin {
            left,
            right,
            top,
            bottom,
        })
    };
    let panel = Panel::right("panel")
        .exact_size(PANEL_WIDTH)
        .resizable(false);
    panel.frame(Frame::new().fill(PANEL)).show(ui, |ui| {
        let [top, bottom] =
            [Panel::top("header"), Panel::bottom("footer")].map(|p| p.resizable(false));
        top.frame(frame(12, 12))
            .show(ui, |ui| header(ui, session, actions));
        bottom
            .frame(frame(12, 10))
            .show(ui, |ui| footer(ui, actions));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            frame(12, 8).show(ui, |ui| body(ui, session, actions));
        });
    });
}

pub fn file_name(source: &Source) -> String {
    let name = source.path().and_then(|path| path.file_name());
    name.map_or_else(|| source.to_string(), |name| name.to_string_lossy().into())
}

fn header(ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let open = ui
                .button("Open…")
                .on_hover_text("A model or a style. Or drop one on the window.");
            actions.extend(open.clicked().then_some(Action::Open));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(file_name(&session.source)).heading()).truncate());
            });
        });
    });
    ui.add_space(-4.0);
    ui.horizontal(|ui| {
        let Some(model) = session.preparer.opened.as_ref().map(|opened| &opened.model) else {
            return;
        };
        let mut facts = format!("{} triangles", grouped(model.report.triangles));
        if model.instances.len() > 1 {
            facts += &format!(" · {} parts", grouped(model.instances.len() as u64));
        }
        ui.label(RichText::new(facts).small().weak());
        let warnings = model.warnings();
        if !warnings.is_empty() {
            let label = ui.label(RichText::new("Warnings").small().color(ALARM));
            label.on_hover_text(warnings.join("\n"));
        }
    });
}

fn footer(ui: &mut Ui, actions: &mut Vec<Action>) {
    let size = vec2(
        (ui.available_width() - ui.spacing().item_spacing.x) / 2.0,
        28.0,
    );
    ui.horizontal(|ui| {
        let export = ui.add_sized(size, main_button("Export…"));
        actions.extend(export.clicked().then_some(Action::Export));
        let copy = ui.add_sized(size, Button::new("Copy command"));
        let copy = copy.on_hover_text("The command line that draws this view");
        actions.extend(copy.clicked().then_some(Action::CopyCommand));
    });
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 14.0;
        let links = [
            ("Keys (?)", Action::SwitchKeys),
            ("Profiler (T)", Action::SwitchProfiler),
            ("Hide panel (H)", Action::SwitchPanel),
        ];
        for (text, action) in links {
            actions.extend(link(ui, text).clicked().then_some(action));
        }
    });
}

fn body(ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
    let sliders = sliders(&session.options, &session.exact.style);
    let [main, finer] = [true, false].map(|is_main| {
        let own = sliders
            .iter()
            .filter(|(index, _)| (*index < MAIN_SLIDERS) == is_main);
        own.map(|&(_, info)| info).collect::<Vec<_>>()
    });
    for info in main {
        slider(ui, info, &mut session.options.ink);
    }
    style::show(ui, session);
    choice(ui, "Underlay", &UNDERLAYS, &mut session.options.ink.show);
    if session
        .options
        .on_screen()
        .would_be_idle("light", &session.exact.style)
        .is_none()
    {
        light(ui, &mut session.options.light.0);
    }

    super::timeline::show(ui, session);
    families(ui, session);
    caption(ui, "View");
    camera(ui, session, actions);
    ui.add_space(6.0);

    let (options, usual) = (&session.options, DrawingOptions::default());
    let is_arranged = options.parts != usual.parts || options.hidden != Hidden::None;
    fold(ui, "Section and parts", is_arranged, |ui| {
        parts::show(ui, session)
    });

    let options = &mut session.options;
    let is_set = |own: &&OptionInfo| {
        options
            .ink
            .given()
            .iter()
            .any(|(info, _)| info.id == own.id)
    };
    let is_tuned = finer.iter().any(is_set) || options.ink.no_eliminate || options.flat;
    fold(ui, "Fine tuning", is_tuned, |ui| {
        finer
            .iter()
            .for_each(|info| _ = slider(ui, info, &mut options.ink));
        let help = "No threshold, and no suppression by neighbours";
        switch(ui, "Keep every line", help, &mut options.ink.no_eliminate);
        switch(
            ui,
            "Faceted",
            "Contours follow the mesh's edges",
            &mut options.flat,
        );
    });

    let is_buffer = |show| UNDERLAYS.iter().all(|&(_, underlay)| underlay != show);
    fold(
        ui,
        "Intermediate buffers",
        is_buffer(options.ink.show),
        |ui| {
            chips(ui, |ui| {
                for show in Show::ALL.into_iter().filter(|&show| is_buffer(show)) {
                    let is_on = options.ink.show == show;
                    if chip(ui, &title(&show.text()), is_on).clicked() {
                        options.ink.show = if is_on { Show::Drawing } else { show };
                    }
                }
            });
        },
    );
}

/// The numbers among the ink's options that have an effect now, each with its place among all.
fn sliders(options: &DrawingOptions, style: &StyleInfo) -> Vec<(usize, &'static OptionInfo)> {
    let infos = options.ink.fields().into_iter().map(|(info, _)| info);
    let numbers = infos.filter(|info| info.range.is_some()).enumerate();
    let applies = |info: &OptionInfo| options.on_screen().would_be_idle(info.id, style).is_none();
    numbers.filter(|(_, info)| applies(info)).collect()
}

fn slider(ui: &mut Ui, info: &OptionInfo, options: &mut InkOptions) -> Option<()> {
    let number = |options: &mut InkOptions| options.field_mut(info.id)?.numbers().pop();
    let slider = Slider {
        name: &title(&info.name()),
        help: info.help(),
        range: info.range.clone()?,
        usual: number(&mut InkOptions::default())?,
    };
    let value = slider.show(ui, number(options)?)?;
    options
        .field_mut(info.id)?
        .set(value.to_string().as_ref())
        .ok()
}

/// Turns the light round the line of sight.
fn light(ui: &mut Ui, towards: &mut DVec3) {
    let bearing = |towards: DVec3| towards.x.atan2(towards.y).to_degrees().round();
    let usual = DrawingOptions::default().light.0;
    let slider = Slider {
        name: "Light",
        help: "Where the light comes from, in degrees clockwise from the top of the picture",
        range: -180.0..=180.0,
        usual: bearing(usual),
    };
    if let Some(degrees) = slider.show(ui, bearing(*towards)) {
        let (x, y) = degrees.to_radians().sin_cos();
        let turned = DVec3::new(x, y, usual.z / usual.truncate().length());
        *towards = if degrees == slider.usual {
            usual
        } else {
            (turned * 100.0).round() / 100.0
        };
    }
}

fn families(ui: &mut Ui, session: &mut Session) {
    let (lines, id) = (session.lines(), egui::Id::new("all families"));
    let shows_all = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    let line = caption(ui, "Lines").with_max_x(ui.max_rect().right());
    let corner = egui::UiBuilder::new()
        .max_rect(line)
        .layout(Layout::right_to_left(Align::Center));
    if link(
        &mut ui.new_child(corner),
        if shows_all { "Fewer" } else { "All families" },
    )
    .clicked()
    {
        ui.data_mut(|data| data.insert_temp(id, !shows_all));
    }
    let others = LineKind::ALL
        .into_iter()
        .filter(|kind| shows_all && !MAIN_FAMILIES.contains(kind));
    chips(ui, |ui| {
        for kind in MAIN_FAMILIES.into_iter().chain(others) {
            let switched = LineKinds(lines.0 ^ LineKinds::from(kind).0);
            // With none named, the options would mean the style's own.
            if chip(ui, &title(kind.name()), lines.contains(kind)).clicked() && switched.0 != 0 {
                session.options.lines = switched.iter().collect();
                session.options.tangent_edges = false;
            }
        }
    });
}

fn camera(ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
    let (orbit, width) = (session.orbit, ui.available_width());
    let views =
        NamedView::ALL.map(|(name, view)| (title(name).replace("Three quarter", "3/4"), view));
    let views = views.each_ref().map(|(name, view)| (name.as_str(), *view));
    let mut all = views.into_iter().map(|(_, view)| view);
    let current = all.find(|&view| orbit.is_some_and(|orbit| orbit.is_looking_from(view)));
    for half in views.chunks(4) {
        actions.extend(segments(ui, width, half, current).map(Action::LookFrom));
    }
    ui.horizontal(|ui| {
        let is_parallel = orbit.map(|orbit| orbit.is_parallel());
        let kinds = [("Perspective", false), ("Parallel", true)];
        let chosen = segments(ui, 0.75 * width - 3.0, &kinds, is_parallel);
        actions.extend(
            chosen
                .filter(|_| chosen != is_parallel)
                .map(|_| Action::SwitchProjection),
        );
        let fit = ui.add_sized(vec2(ui.available_width(), ROW_HEIGHT), Button::new("Fit"));
        actions.extend(fit.clicked().then_some(Action::Fit));
    });
    let up = orbit.map(|orbit| orbit.up);
    let axes = [("X", DVec3::X), ("Y", DVec3::Y), ("Z", DVec3::Z)];
    let chosen = row(ui, "Up axis", |ui| {
        segments(ui, width - NAME_WIDTH, &axes, up)
    });
    actions.extend(chosen.map(Action::SetUp));
}
