//! What is said over the picture: problems, work under way, and brief messages.

use std::time::Duration;

use egui::{Align2, Area, Color32, Id, Label, Rect, RichText, Stroke, Ui, vec2};

use super::theme::{ACCENT, ALARM, ALARM_TINT, INK, card};
use super::widgets::link;
use crate::session::Session;
use crate::updates::Problem;

/// Work that takes less is over before a notice of it could be read.
const BUSY_AFTER: Duration = Duration::from_millis(400);
const TOAST_FOR: Duration = Duration::from_secs(4);
const MOST_LINES: usize = 10;
const EDGE: f32 = 16.0;

pub fn show(ui: &mut Ui, picture: Rect, session: &mut Session, is_turning: bool) {
    if is_turning {
        let pivot = picture.center();
        ui.painter()
            .circle(pivot, 3.5, ACCENT, Stroke::new(1.5, Color32::WHITE));
    }
    banner(ui, picture, session);
    let text = toast(ui, session)
        .or_else(|| busy(ui, session))
        .or_else(|| why_blank(session));
    if let Some(text) = text {
        let place = picture.center_bottom() - vec2(0.0, EDGE);
        let area = Area::new(Id::new("toast"))
            .pivot(Align2::CENTER_BOTTOM)
            .fixed_pos(place);
        area.interactable(false).show(ui, |ui| {
            ui.set_max_width((picture.width() - 4.0 * EDGE).min(680.0));
            let frame = card()
                .fill(INK)
                .stroke(Stroke::NONE)
                .inner_margin(vec2(14.0, 8.0));
            frame.show(ui, |ui| {
                ui.add(Label::new(RichText::new(text).monospace().color(Color32::WHITE)).wrap())
            });
        });
    }
}

fn banner(ui: &mut Ui, picture: Rect, session: &mut Session) {
    if session.problems.is_empty() {
        return;
    }
    let has_drawing = session.model().is_some();
    let area = Area::new(Id::new("banner")).fixed_pos(picture.min + vec2(EDGE, EDGE));
    area.order(egui::Order::Foreground).show(ui, |ui| {
        session.problems.retain(|&problem, cause| {
            let frame = card().fill(ALARM_TINT).stroke(Stroke::new(1.0, ALARM));
            let shown = frame.show(ui, |ui| {
                ui.set_width((picture.width() - 4.0 * EDGE - 2.0).max(0.0));
                let line = ui.horizontal(|ui| {
                    ui.label(RichText::new(headline(problem, has_drawing)).color(ALARM));
                    let right = egui::Layout::right_to_left(egui::Align::Center);
                    ui.with_layout(right, |ui| link(ui, "Dismiss").clicked())
                        .inner
                });
                let lines: Vec<_> = cause.lines().take(MOST_LINES).collect();
                ui.add(Label::new(RichText::new(lines.join("\n")).monospace()).wrap());
                line.inner
            });
            !shown.inner
        });
    });
}

fn headline(problem: Problem, has_drawing: bool) -> &'static str {
    match problem {
        Problem::Model if has_drawing => "The model cannot be read. This is its last good drawing.",
        Problem::Model => "The model cannot be read.",
        Problem::Arrangement => "The model cannot be drawn this way.",
        Problem::Style => "The style has a fault. This is the last good one.",
        Problem::Shader => "A shader does not compile.",
        Problem::Device => "The device cannot draw this.",
        Problem::Watch => "Saves may go unnoticed.",
        Problem::Export => "Nothing was exported.",
    }
}

fn toast(ui: &Ui, session: &Session) -> Option<String> {
    let (text, since) = session.toast.as_ref()?;
    ui.request_repaint_after(TOAST_FOR.checked_sub(since.elapsed())?);
    Some(text.clone())
}

fn busy(ui: &Ui, session: &Session) -> Option<String> {
    let (what, since) = session.busy()?;
    let wait = BUSY_AFTER.checked_sub(since.elapsed());
    wait.inspect(|&wait| ui.request_repaint_after(wait));
    wait.is_none().then(|| format!("{what}…"))
}

fn why_blank(session: &Session) -> Option<String> {
    let is_blank =
        session.stats.frames.back()?.samples == 0 && session.options.has_close_stand_in();
    is_blank.then(|| "No line is in sight. F fits the model.".into())
}
