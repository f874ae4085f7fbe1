//! The profiler's overlay.

use drypoint_passes::FrameStats;
use egui::{
    Align, Align2, Area, Color32, FontId, Id, Layout, Rect, RichText, Sense, Ui, pos2, vec2,
};

use super::theme::{FADED, PANEL, RULE, card};
use super::widgets::{caption, grouped, title};
use crate::stats::{Stats, ms};

const WIDTH: f32 = 2.0 * Stats::HISTORY as f32;
const PLOT_HEIGHT: f32 = 64.0;
const COLORS: [u32; 14] = [
    0x24527a, 0x6fa3c7, 0x3f8f6b, 0xa5c882, 0xe0b040, 0xd9782d, 0xb04a3a, 0xc98bb0, 0x6f5a9c,
    0x4c4840, 0x3bb0b0, 0xf0d98a, 0x8c6239, 0x9aa8e0,
];

fn color(pass: usize) -> Color32 {
    let [_, red, green, blue] = COLORS[pass % COLORS.len()].to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

pub fn show(ui: &mut Ui, stats: &Stats) {
    let Some(frame) = stats.frames.back() else {
        return;
    };
    let area = Area::new(Id::new("profiler")).anchor(Align2::LEFT_BOTTOM, vec2(16.0, -16.0));
    area.interactable(false).show(ui, |ui| {
        card().show(ui, |ui| {
            ui.set_width(WIDTH);
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.spacing_mut().interact_size.y = 14.0;
            ui.horizontal(|ui| {
                ui.heading(format!("{:.1} ms", frame.wall_ms));
                ui.add(egui::Label::new(RichText::new(&stats.device).small().weak()).truncate());
            });
            ui.add_space(4.0);
            plot(ui, stats, frame);
            ui.add_space(4.0);
            passes(ui, stats, frame);

            caption(ui, "Frame");
            figure(ui, None, "clusters", grouped(frame.clusters.into()));
            figure(ui, None, "segments", grouped(frame.segments.into()));
            figure(ui, None, "samples", grouped(frame.samples.into()));
            figure(
                ui,
                None,
                "device memory",
                format!("{:.0} MB", stats.device_bytes as f64 / 1e6),
            );
            if let Some(latency) = stats.input_to_present {
                time(ui, None, "input to present", ms(latency));
            }
            if let Some((reload, whole)) = &stats.reload {
                caption(ui, "Last reload");
                reload
                    .stages
                    .iter()
                    .for_each(|(name, took)| time(ui, None, name, ms(*took)));
                time(ui, None, "save to picture", ms(*whole));
            }
        });
    });
}

fn passes(ui: &mut Ui, stats: &Stats, frame: &FrameStats) {
    for (index, pass) in frame.passes.iter().enumerate() {
        time(ui, Some(color(index)), pass.name, pass.ms);
    }
    // A driver whose timestamps miss work shows here.
    let counted: f64 = frame.passes.iter().map(|pass| pass.ms).sum();
    time(
        ui,
        Some(RULE),
        "not in any pass",
        (frame.wall_ms - counted).max(0.0),
    );
    if stats.is_isolated {
        let note = "Timed by the clock, one by one";
        ui.label(RichText::new(note).size(11.0).weak());
    }
}

/// A column for each frame, its passes stacked in it, in the colours of those of `last`.
fn plot(ui: &mut Ui, stats: &Stats, last: &FrameStats) {
    let (rect, _) = ui.allocate_exact_size(vec2(WIDTH, PLOT_HEIGHT), Sense::hover());
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 3, PANEL);
    // A frame that compiled its pipelines would dwarf the rest.
    let mut times: Vec<_> = stats.frames.iter().map(|frame| frame.wall_ms).collect();
    times.sort_by(f64::total_cmp);
    let top = (1.8 * times[(times.len() - 1) / 2]).max(0.1);
    let y = |ms: f64| rect.bottom() - (ms / top) as f32 * PLOT_HEIGHT;
    let step = WIDTH / Stats::HISTORY as f32;
    for (age, frame) in stats.frames.iter().rev().enumerate() {
        let right = rect.right() - age as f32 * step;
        let bar = |from, to| Rect::from_min_max(pos2(right - step, y(to)), pos2(right, y(from)));
        painter.rect_filled(bar(0.0, frame.wall_ms), 0, RULE);
        frame.passes.iter().fold(0.0, |from, pass| {
            let index = last.passes.iter().position(|known| known.name == pass.name);
            painter.rect_filled(bar(from, from + pass.ms), 0, index.map_or(RULE, color));
            from + pass.ms
        });
    }
    let (label, font) = (format!("{top:.1} ms"), FontId::proportional(10.0));
    painter.text(
        rect.min + vec2(4.0, 2.0),
        Align2::LEFT_TOP,
        label,
        font,
        FADED,
    );
}

fn time(ui: &mut Ui, swatch: Option<Color32>, name: &str, ms: f64) {
    figure(ui, swatch, name, format!("{ms:.2} ms"));
}

fn figure(ui: &mut Ui, swatch: Option<Color32>, name: &str, value: String) {
    ui.horizontal(|ui| {
        if let Some(color) = swatch {
            let (rect, _) = ui.allocate_exact_size(vec2(8.0, 8.0), Sense::hover());
            ui.painter().rect_filled(rect, 2, color);
        }
        ui.small(title(name));
        let value = RichText::new(value).monospace().size(11.0);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(value));
    });
}
