//! From the mouse to the camera.
//!
//! Events are taken one by one, so a slow frame loses no part of a gesture.

use std::time::{Duration, Instant};

use drypoint_cache::Model;
use drypoint_lines::View;
use drypoint_studio::Extent;
use egui::{Event, MouseWheelUnit, PointerButton, Pos2};
use glam::{DVec2, DVec3, UVec2};

use crate::orbit::Orbit;
use crate::pick::{Picked, pick};

const DOUBLE_CLICK: Duration = Duration::from_millis(400);
/// In points: a press that moves less is a click.
const CLICK_SLACK: f32 = 4.0;
const ZOOM_A_NOTCH: f64 = 1.18;
const POINTS_A_NOTCH: f64 = 50.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Drag {
    Turn,
    Pan,
}

#[derive(Default)]
pub struct Navigator {
    pointer: Pos2,
    drag: Option<Drag>,
    /// The last press, unless it became a drag.
    click: Option<(Instant, Pos2)>,
}

/// What the mouse moves over.
pub struct Canvas<'a> {
    pub model: &'a Model,
    pub size: UVec2,
    /// As [`View::clip`].
    pub clip: [f64; 2],
    pub pixels_per_point: f32,
    /// Whether the picture is uppermost at a point.
    pub is_bare: &'a dyn Fn(Pos2) -> bool,
}

impl Canvas<'_> {
    fn pixels(&self, points: egui::Vec2) -> DVec2 {
        DVec2::new(points.x.into(), points.y.into()) * f64::from(self.pixels_per_point)
    }

    fn picked_at(&self, orbit: &Orbit, point: Pos2) -> Option<Picked> {
        let view = View {
            clip: self.clip,
            ..orbit.view(self.size)?
        };
        pick(self.model, &view, self.pixels(point.to_vec2()))
    }

    fn surface_at(&self, orbit: &Orbit, point: Pos2) -> Option<DVec3> {
        self.picked_at(orbit, point).map(|picked| picked.point)
    }
}

/// A press and a release in one place, on a part or on the paper.
pub struct Click(pub Option<Picked>);

impl Navigator {
    pub fn is_turning(&self) -> bool {
        self.drag == Some(Drag::Turn) && self.click.is_none()
    }

    pub fn follow(&mut self, event: &Event, orbit: &mut Orbit, canvas: &Canvas) -> Option<Click> {
        let extent = Extent::of(canvas.model);
        match *event {
            Event::PointerButton {
                pressed: false,
                pos,
                ..
            } if self.drag == Some(Drag::Turn) && self.click.is_some() => {
                self.drag = None;
                return Some(Click(canvas.picked_at(orbit, pos)));
            }
            Event::PointerButton { pressed: false, .. } | Event::WindowFocused(false) => {
                self.drag = None
            }
            Event::PointerButton {
                pos,
                button,
                modifiers,
                ..
            } if (canvas.is_bare)(pos) => {
                let turns = button == PointerButton::Primary && !modifiers.shift;
                (self.pointer, self.drag) = (pos, Some(if turns { Drag::Turn } else { Drag::Pan }));
                let earlier = self.click.replace((Instant::now(), pos));
                let is_double = earlier.is_some_and(|(time, _)| time.elapsed() < DOUBLE_CLICK);
                if turns
                    && is_double
                    && let Some(point) = canvas.surface_at(orbit, pos)
                {
                    orbit.centre_on(point, &extent);
                    (self.click, self.drag) = (None, None);
                    // The first click of the two was not meant to select.
                    return Some(Click(None));
                }
            }
            Event::PointerMoved(to) => {
                let from = std::mem::replace(&mut self.pointer, to);
                self.click
                    .take_if(|(_, place)| place.distance(to) > CLICK_SLACK);
                let shift = canvas.pixels(to - from) / f64::from(canvas.size.y);
                match self.drag.filter(|_| from != to) {
                    Some(Drag::Turn) => orbit.turn(shift, &extent),
                    Some(Drag::Pan) => orbit.pan(shift, &extent),
                    None => {}
                }
            }
            Event::MouseWheel { unit, delta, .. } => {
                let per_notch = if unit == MouseWheelUnit::Point {
                    POINTS_A_NOTCH
                } else {
                    1.0
                };
                self.zoom(
                    ZOOM_A_NOTCH.powf(f64::from(delta.y) / per_notch),
                    orbit,
                    canvas,
                );
            }
            Event::Zoom(factor) => self.zoom(factor.into(), orbit, canvas),
            _ => {}
        }
        None
    }

    /// Towards the surface under the pointer, so that the eye never passes through it.
    fn zoom(&self, factor: f64, orbit: &mut Orbit, canvas: &Canvas) {
        let Some(view) = orbit
            .view(canvas.size)
            .filter(|_| (canvas.is_bare)(self.pointer))
        else {
            return;
        };
        let surface = canvas
            .surface_at(orbit, self.pointer)
            .filter(|_| factor > 1.0);
        surface.inspect(|&point| orbit.focus(point));
        let depth = view.to_view(orbit.camera.target).z;
        let anchor = view.unproject(canvas.pixels(self.pointer.to_vec2()), depth);
        orbit.zoom(factor, anchor, &Extent::of(canvas.model));
    }
}
