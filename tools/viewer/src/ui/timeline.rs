//! The controls of an animation, if the model has any.

use std::time::Instant;

use drypoint_cache::Clip;
use egui::Ui;

use super::widgets::{NAME_WIDTH, Slider, caption, menu, row, segments};
use crate::session::Session;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let Some(clips) = (session.preparer.opened.as_ref()).map(|opened| &opened.model.report.clips)
    else {
        return;
    };
    let (options, playing) = (&mut session.options.motion, &mut session.timeline.playing);
    let Some(clip) = Clip::find(clips, options.animation.as_deref()).map(|index| &clips[index])
    else {
        return;
    };
    let width = ui.available_width();
    caption(ui, "Animation");
    row(ui, "Clip", |ui| {
        menu("clip", clip.name.clone(), width - NAME_WIDTH).show_ui(ui, |ui| {
            for own in clips {
                if ui.selectable_label(own == clip, &own.name).clicked() {
                    (options.animation, options.time) = (Some(own.name.clone()), Some(0.0));
                }
            }
        });
    });
    let slider = Slider {
        name: "Time",
        help: "Seconds from the clip's start",
        range: 0.0..=clip.seconds.max(0.01),
        usual: 0.0,
    };
    let now = options.time.unwrap_or(0.0);
    if let Some(time) = slider.show(ui, now) {
        (options.time, *playing) = (Some(time), None);
    }
    if let Some(plays) = segments(
        ui,
        width,
        &[("Play", true), ("Pause", false)],
        Some(playing.is_some()),
    ) {
        *playing = plays.then(|| (Instant::now(), now));
    }
}
