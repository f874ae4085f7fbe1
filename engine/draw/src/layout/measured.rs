//! Parallel views that share one known scale: drawings true to size, scale bars and sheets.

use drypoint_cache::Model;
use drypoint_lines::{Camera, Projection, View};
use glam::DVec2;

use super::sheet::{Arrangement, cells};
use super::slots::Slot;
use super::{Contents, Frame, PAGE_PIXEL_MM, Panel, Picture, ScaleBar, round_down};
use crate::options::Scale;
use crate::{Cameras, DrawingOptions, Error, Extent, Result};

/// Annotation takes room that is fixed on the paper, so the scale that fits and the arrangement
/// depend on each other. The scale is found by halving its range in octaves this many times.
const FITTING_ROUNDS: usize = 24;
/// If the views would have to shrink to less than this share for it, there is no room.
const LEAST_SHARE: f64 = 1e-4;
/// In pixels round a detail's circle, so that no line is cut short before it gets there.
const DETAIL_BORDER: f64 = 8.0;

impl DrawingOptions {
    pub(super) fn measured_pictures(
        &self,
        cameras: &Cameras,
        model: &Model,
        contents: &Contents,
    ) -> Result<Vec<Picture>> {
        let slots = self.slots(cameras, model, contents)?;
        let unit_mm = self.unit_mm(model);
        let zoom_of = |(drawn, real): (f64, f64)| unit_mm * drawn / real / PAGE_PIXEL_MM;
        let true_size = zoom_of((1.0, 1.0));
        let mut blank = self.blank(self.paper(), contents)?;
        let most = 1e9 / Extent::of(model).radius;
        let (fitting, arranged) = self.fit(&slots, blank.viewport.room, true_size, most)?;
        let usual = usual_scale(fitting / true_size);
        let ratio = self.page.scale.map(|scale| match scale {
            Scale::Auto => usual,
            Scale::Ratio(drawn, real) => (drawn, real),
        });
        let given = self
            .camera
            .ortho
            .map(|height| f64::from(blank.viewport.size.y) / height);
        let zoom = ratio.map(zoom_of).or(given).unwrap_or(fitting);

        let arrangement = arranged(zoom);
        drop(arranged);
        let border = 2.0 * self.padding().max(blank.picture.frame.insets.clearance);
        let mut needed = arrangement.size * zoom + border + DVec2::Y * self.foot();
        let mut insets = blank.picture.frame.insets;
        if self.is_cut_to_fit() {
            // The text wraps anew at the width that the page is cut to.
            let margin = blank.picture.margin;
            needed.x = needed.x.max(blank.picture.frame.least_width);
            insets = Frame::new(self, contents, needed + 2.0 * margin, margin).insets;
        }
        let needed = (needed + insets.size()) * PAGE_PIXEL_MM;
        // A page is cut to whole millimetres, unless that would be all its margin.
        let steps = if self.page.margin.0 < 1.0 {
            1.0 / PAGE_PIXEL_MM
        } else {
            1.0
        };
        let needed = (((needed + 2.0 * self.page.margin.0) * steps).floor() + 1.0) / steps;
        // With a target, the user has chosen a detail, and the rest may fall off the page.
        let is_detail = self.camera.target.is_some() || self.camera.camera.is_some();
        if let Some((drawn, real)) = ratio {
            let too_large = || {
                Error::Input(format!(
                    "at {drawn}:{real} the drawing needs a page of {} x {} mm, taking the file's \
                     unit as {unit_mm} mm; try --scale {}:{}, a larger --page, or --units",
                    needed.x, needed.y, usual.0, usual.1
                ))
            };
            if self.is_cut_to_fit() {
                let least =
                    DVec2::X * (self.foot() * 4.0 * PAGE_PIXEL_MM + 2.0 * self.page.margin.0);
                blank = self
                    .blank(needed.max(least), contents)
                    .map_err(|_| too_large())?;
            } else if zoom > fitting && !is_detail {
                return Err(too_large());
            }
        }

        blank.picture.chosen_scale =
            (self.page.scale == Some(Scale::Auto)).then_some(Scale::Ratio(usual.0, usual.1));
        let frame = &mut blank.picture.frame;
        frame.name_scale(&ratio.map_or("none".into(), |(drawn, real)| format!("{drawn}:{real}")));
        if self.page.scale_bar {
            let corner =
                blank.offset + (blank.viewport.size.as_dvec2() - blank.viewport.room) / 2.0;
            blank.picture.scale_bar = Some(ScaleBar {
                corner: DVec2::new(corner.x, blank.offset.y + f64::from(blank.viewport.size.y))
                    .as_vec2(),
                room: blank.viewport.room.x,
                pixels_per_mm: zoom / unit_mm,
                ratio,
                unit: self.unit(self.size()),
            });
        }
        let panel = |(slot, middle): (Slot, &DVec2)| {
            let (own, room) = (slot.zoom(zoom, true_size), blank.viewport.size.as_dvec2());
            let size = match slot.marks.radius {
                Some(radius) => room.min(DVec2::splat(2.0 * (radius * own + DETAIL_BORDER).ceil())),
                None => room,
            };
            let camera = Camera {
                projection: Projection::Parallel {
                    height: size.y / own,
                },
                ..slot.view.camera
            };
            let panel = Panel {
                frame: 0,
                view: View {
                    clip: slot.view.clip,
                    ..View::new(camera, size.as_uvec2())?
                },
                offset: blank.offset + middle * zoom + (room - size) / 2.0,
                is_pictorial: slot.is_pictorial,
            };
            let (scale, mut marks) = (slot.scale.or(ratio), slot.marks);
            if slot.scale.is_some() || slot.magnification != 1.0 {
                marks.label += &format!(" ({})", scale_text(scale, slot.magnification));
            }
            Ok((panel, marks))
        };
        let panels = slots.into_iter().zip(&arrangement.middles).map(panel);
        let panels = panels.collect::<Result<Vec<_>>>()?;
        let names = self.picture_names(cameras);
        let each = panels.chunks(panels.len() / names.len());
        Ok(names
            .into_iter()
            .zip(each)
            .map(|(name, own)| blank.with(name, own.to_vec()))
            .collect())
    }

    /// The greatest zoom, up to `most`, at which the views fit in `room`, and their arrangement at
    /// any zoom. Sections and details go beside the whole views or below them, as fits better.
    fn fit<'a>(
        &self,
        slots: &'a [Slot],
        room: DVec2,
        true_size: f64,
        most: f64,
    ) -> Result<(f64, impl Fn(f64) -> Arrangement + use<'a>)> {
        let named = Vec::from_iter(slots.iter().map(|slot| slot.named));
        let fitted = |grows_down: bool| {
            let cells = self.page.sheet.map(|own| cells(own, &named, grows_down));
            let arranged = move |zoom: f64| {
                let views = Vec::from_iter(slots.iter().map(|own| own.footprint(zoom, true_size)));
                match &cells {
                    Some(cells) => Arrangement::sheet(cells, &views),
                    None => Arrangement::stack(&views),
                }
            };
            let fits = |zoom: f64| {
                (arranged(zoom).size * zoom)
                    .cmple(room * (1.0 + 1e-12))
                    .all()
            };
            // What would fit if nothing were fixed on the paper.
            let mut high = (room / arranged(f64::INFINITY).size)
                .min_element()
                .min(most);
            let mut low = if fits(high) { high } else { high * LEAST_SHARE };
            let does_fit = fits(low);
            for _ in 0..FITTING_ROUNDS {
                let middle = low * (high / low).sqrt();
                *if fits(middle) { &mut low } else { &mut high } = middle;
            }
            (does_fit.then_some(low), high, arranged)
        };
        let can_grow_down = slots.len() > self.camera.view.len() && !self.is_cut_to_fit();
        let across = fitted(false);
        let down = Some(fitted(true)).filter(|down| can_grow_down && down.0 > across.0);
        match down.unwrap_or(across) {
            (Some(zoom), _, arranged) => Ok((zoom, arranged)),
            (None, zoom, arranged) if self.is_cut_to_fit() => Ok((zoom, arranged)),
            _ => Err(Error::Input(
                "the views and their annotation do not fit at any scale; try a larger page, a \
                 smaller --text-size, or a smaller scale for a view that has its own"
                    .into(),
            )),
        }
    }
}

/// A view's scale as its label gives it, from that which it is magnified against.
fn scale_text(ratio: Option<(f64, f64)>, magnification: f64) -> String {
    match ratio.map(|(drawn, real)| (drawn * magnification, real)) {
        Some((drawn, real)) if magnification == 1.0 => format!("{drawn}:{real}"),
        Some((drawn, real)) if drawn >= real => format!("{}:1", (drawn / real) as f32),
        Some((drawn, real)) => format!("1:{}", (real / drawn) as f32),
        None => format!("×{magnification}"),
    }
}

/// The largest of ISO 5455's scales that enlarges no more than `most` times.
fn usual_scale(most: f64) -> (f64, f64) {
    match round_down(most) {
        factor if factor >= 1.0 => (factor, 1.0),
        factor => (1.0, factor.recip().round()),
    }
}
