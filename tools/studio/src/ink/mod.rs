//! The default `ink` style: the real-time passes, as a picture or as strokes.

mod runs;
mod strokes;

use std::thread;

use drypoint_cache::{LineKinds, Model};
use drypoint_lines::{TracedCurve, View};
use drypoint_marks::Drawing;
use drypoint_passes::{FrameStats, Look, Renderer, needs};
use drypoint_service::is_fulfilled;
use parking_lot::MutexGuard;

use crate::pen::by_family;
use crate::{Result, Studio};

/// The longest side of a picture that the passes are run at. A larger one is traced at this size
/// and enlarged, so that it is one drawing with no seams, on any device.
pub const LONGEST_TRACED_SIDE: u32 = 4096;

impl Studio {
    /// Draws a frame of the real-time passes, first computing and uploading whatever it needs, and
    /// hands the renderer to `read`.
    pub fn frame<T>(
        &self,
        model: &Model,
        view: &View,
        look: &Look,
        read: impl FnOnce(&mut Renderer, FrameStats) -> drypoint_gpu::Result<T>,
    ) -> Result<T> {
        let needs = needs(model, view, look);
        let is_ready = |slot: &Option<Renderer>| {
            uploaded(slot, model).is_some_and(|known| is_fulfilled(known, &needs))
        };
        let mut slot = self.renderer.lock();
        if !is_ready(&slot) {
            let mut model = uploaded(&slot, model).unwrap_or(model).clone();
            // Not under the lock: a pool's thread that waits in here may take up another drawing.
            MutexGuard::unlocked(&mut slot, || {
                thread::scope(|scope| {
                    scope.spawn(|| self.warm_up(look));
                    self.loader.fulfil(&mut model, &needs)
                })
            })?;
            if !is_ready(&slot) {
                let renderer = slot.take().or_else(|| self.fresh_renderer.lock().take());
                let mut renderer = renderer.map_or_else(|| self.new_renderer(), Ok)?;
                renderer.upload(&model)?;
                *slot = Some(renderer);
            }
        }
        let renderer = slot.as_mut().expect("it was made above");
        let stats = renderer.draw(view, look)?;
        Ok(read(renderer, stats)?)
    }

    /// Opens the device and builds the pipelines of `look`, while a model is being prepared. A
    /// failure is met again by whatever draws.
    pub(crate) fn warm_up(&self, look: &Look) {
        let is_first = self.renderer.lock().is_none();
        let mut fresh = self.fresh_renderer.lock();
        if is_first && fresh.is_none() {
            let warm = |mut renderer: Renderer| renderer.warm_up(look).ok().map(|()| renderer);
            *fresh = self.new_renderer().ok().and_then(warm);
        }
    }

    fn new_renderer(&self) -> Result<Renderer> {
        let mut renderer = Renderer::new(&self.gpu()?, self.options.ink.route())?;
        renderer.store = Some(self.loader.store().clone());
        Ok(renderer)
    }

    /// The visible lines of these families, with their importance, verdicts and widths.
    pub(crate) fn traced(
        &self,
        model: &Model,
        view: &View,
        lines: LineKinds,
        more_detail: f32,
    ) -> Result<Vec<TracedCurve>> {
        let factor = (f64::from(view.size.max_element()) / f64::from(LONGEST_TRACED_SIDE)).max(1.0);
        let smaller = View {
            size: (view.size.as_dvec2() / factor - 1e-6).ceil().as_uvec2(),
            focal: view.focal / factor,
            centre: view.centre / factor,
            ..*view
        };
        let mut look = Look {
            lines,
            unit: Some(self.ink_unit(view) / factor as f32),
            ..self.options.look(model)
        };
        look.detail = (look.detail + more_detail).clamp(0.0, 1.0);
        let trace = || self.frame(model, &smaller, &look, |renderer, _| renderer.traced());
        let mut curves = self.outliving_a_reset(trace)?;
        for point in curves.iter_mut().flat_map(|curve| &mut curve.points) {
            point.pixel *= factor as f32;
            point.width *= factor as f32;
        }
        Ok(curves)
    }

    pub(crate) fn ink_drawing(
        &self,
        model: &Model,
        view: &View,
        lines: LineKinds,
    ) -> Result<Drawing> {
        let curves = self.traced(model, view, lines, 0.0)?;
        Ok(by_family(
            view,
            strokes::inked(&curves, self.ink_unit(view)),
        ))
    }

    /// The passes' own picture on white paper, as rows of RGBA.
    pub(crate) fn ink_picture(&self, model: &Model, view: &View) -> Result<Vec<u8>> {
        let read = |renderer: &mut Renderer, _| {
            let on_white = |&pixel: &[u8; 4]| {
                let paper = u32::from(!pixel[3]) * 0x0101_0101;
                u32::from_le_bytes(pixel).wrapping_add(paper).to_le_bytes()
            };
            let pixels: Vec<_> = renderer.picture()?.iter().map(on_white).collect();
            Ok(pixels.into_flattened())
        };
        self.outliving_a_reset(|| self.frame(model, view, &self.options.look(model), read))
    }

    /// On paper the pen is a fixed width, whatever the size of the view.
    fn ink_unit(&self, view: &View) -> f32 {
        if self.options.is_on_paper() {
            1.0
        } else {
            Look::default().unit(view.size)
        }
    }
}

/// `model` with the stages that the renderer has of it, if that is the one that it holds.
fn uploaded<'a>(renderer: &'a Option<Renderer>, model: &Model) -> Option<&'a Model> {
    let known = renderer.as_ref().map(Renderer::model);
    known.filter(|known| is_same(known, model))
}

fn is_same(a: &Model, b: &Model) -> bool {
    let keys = |model: &Model| model.parts.iter().map(|part| part.key).collect::<Vec<_>>();
    let places = |model: &Model| -> Vec<_> {
        model
            .instances
            .iter()
            .map(|instance| (instance.part, instance.transform))
            .collect()
    };
    let seams = |model: &Model| {
        model
            .intersections
            .as_ref()
            .map(|seams| seams.lines.points.len())
    };
    keys(a) == keys(b)
        && places(a) == places(b)
        && seams(a) == seams(b)
        && a.materials == b.materials
}
