//! The panel and all that floats over the picture, in egui.

mod actions;
mod browser;
mod dialogs;
mod notices;
mod panel;
mod parts;
mod profiler;
mod selection;
mod style;
mod theme;
mod timeline;
mod widgets;

use std::time::Instant;

use drypoint_gpu::Overlay;
use egui::epaint::ClippedShape;
use egui::{Context, Order, Pos2, Rect, TexturesDelta, ViewportId};
use glam::UVec2;
use winit::event::WindowEvent;
use winit::window::Window;

use crate::navigate::{Canvas, Click, Navigator};
use crate::session::Session;
use actions::Action;
pub use browser::Browser;

/// In points.
pub const PANEL_WIDTH: f32 = 300.0;

/// What is on show, besides the picture.
#[derive(Clone, Copy, Default)]
pub struct Shows {
    pub no_panel: bool,
    pub profiler: bool,
    pub keys: bool,
}

pub struct Interface {
    context: Context,
    input: egui_winit::State,
    navigator: Navigator,
    pub shows: Shows,
    pub wants_to_quit: bool,
    title: String,
    shapes: Vec<ClippedShape>,
    textures: TexturesDelta,
    has_changed: bool,
}

impl Interface {
    pub fn new(window: &Window, shows: Shows) -> Self {
        let context = Context::default();
        theme::apply(&context);
        let scale = Some(window.scale_factor() as f32);
        Self {
            input: egui_winit::State::new(
                context.clone(),
                ViewportId::ROOT,
                window,
                scale,
                None,
                None,
            ),
            context,
            navigator: Navigator::default(),
            shows,
            wants_to_quit: false,
            title: String::new(),
            shapes: Vec::new(),
            textures: TexturesDelta::default(),
            has_changed: true,
        }
    }

    /// Returns whether the event needs an update.
    pub fn handle(&mut self, window: &Window, event: &WindowEvent) -> bool {
        self.input.on_window_event(window, event).repaint
    }

    /// Acts on the input so far, and lays everything out. Gives the time at which to do so again.
    pub fn update(&mut self, window: &Window, session: &mut Session) -> Option<Instant> {
        let input = self.input.take_egui_input(window);
        let scale = egui_winit::pixels_per_point(&self.context, window);
        session.size = self.picture_size(window, scale);
        let mut actions = Vec::new();
        let has_dialog = session.export_name.is_some() || session.open_name.is_some();
        let is_typing = self.context.egui_wants_keyboard_input() || has_dialog;
        for event in &input.events {
            self.navigate(event, session, scale);
            actions.extend(Action::of(event).filter(|_| !is_typing));
        }

        let context = self.context.clone();
        let mut output = context.run_ui(input, |ui| {
            self.act(&mut actions, session);
            session.size = self.picture_size(window, scale);
            let size = egui::vec2(session.size.x as f32, session.size.y as f32) / scale;
            let picture = Rect::from_min_size(Pos2::ZERO, size);
            if !self.shows.no_panel {
                panel::show(ui, session, &mut actions);
            }
            selection::show(ui, picture, session);
            notices::show(ui, picture, session, self.navigator.is_turning());
            if self.shows.profiler {
                profiler::show(ui, &session.stats);
            }
            dialogs::keys(ui, &mut self.shows.keys);
            dialogs::open(ui, session);
            dialogs::export(ui, session);
            self.act(&mut actions, session);
        });
        self.input
            .handle_platform_output(window, std::mem::take(&mut output.platform_output));
        self.has_changed |= output.shapes != self.shapes || !output.textures_delta.is_empty();
        self.shapes = output.shapes;
        self.textures.append(output.textures_delta);

        let title = format!("{} – drypoint", panel::file_name(&session.source));
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }
        Instant::now().checked_add(output.viewport_output.get(&ViewportId::ROOT)?.repaint_delay)
    }

    /// Since the last [`Self::overlay`].
    pub fn has_changed(&self) -> bool {
        self.has_changed
    }

    pub fn overlay(&mut self) -> Overlay {
        self.has_changed = false;
        let pixels_per_point = self.context.pixels_per_point();
        Overlay {
            shapes: self
                .context
                .tessellate(self.shapes.clone(), pixels_per_point),
            textures: std::mem::take(&mut self.textures),
            pixels_per_point,
        }
    }

    fn picture_size(&self, window: &Window, scale: f32) -> UVec2 {
        let panel = if self.shows.no_panel {
            0.0
        } else {
            PANEL_WIDTH * scale
        };
        let whole: [u32; 2] = window.inner_size().into();
        let panel = UVec2::X * panel.round() as u32;
        UVec2::from(whole).saturating_sub(panel).max(UVec2::ONE)
    }

    fn navigate(&mut self, event: &egui::Event, session: &mut Session, pixels_per_point: f32) {
        let clip = session.clip();
        let (Some(orbit), Some(shown)) = (&mut session.orbit, &session.preparer.shown) else {
            return;
        };
        let (size, context) = (session.size, &self.context);
        let is_bare = |point: Pos2| {
            let layer = context.layer_id_at(point);
            point.x * pixels_per_point < size.x as f32
                && layer.is_none_or(|layer| layer.order == Order::Background)
        };
        let canvas = Canvas {
            model: &shown.model,
            size,
            clip,
            pixels_per_point,
            is_bare: &is_bare,
        };
        if let Some(Click(picked)) = self.navigator.follow(event, orbit, &canvas) {
            session.parts.select(&shown.model, picked);
        }
    }
}

impl Drop for Interface {
    fn drop(&mut self) {
        self.textures.clear();
    }
}
