//! Parallel views that share one known scale: drawings true to size, scale bars and sheets.

use drypoint_cache::Model;
use drypoint_lines::{Camera, Projection, View};
use glam::{DVec2, UVec2};

use super::sheet::Arrangement;
use super::{Contents, Frame, PAGE_PIXEL_MM, Panel, Picture, ScaleBar, round_down};
use crate::options::Scale;
use crate::{Cameras, DrawingOptions, Error, Extent, NamedView, Result, Shot, Viewport};

/// Annotation needs a gap between views that is fixed on the paper, so the scale that fits and the
/// arrangement depend on each other. Each round comes several times nearer.
const FITTING_ROUNDS: usize = 12;

impl DrawingOptions {
    pub(super) fn measured_pictures(
        &self,
        cameras: &Cameras,
        model: &Model,
        contents: &Contents,
    ) -> Result<Vec<Picture>> {
        let any_parallel = Viewport {
            zoom: Some(1.0),
            ..Viewport::new(UVec2::ONE)
        };
        let shots = cameras.shots(model, &any_parallel)?;
        if let Some(Shot { name, .. }) = shots.iter().find(|shot| shot.view.is_perspective()) {
            return Err(Error::Usage(format!(
                "camera {name} is in perspective, which has no scale"
            )));
        }
        let extent = Extent::of(model);
        let sizes: Vec<DVec2> = shots
            .iter()
            .map(|shot| size_about_target(&extent, &shot.view))
            .collect();
        let arranged = |zoom: f64| match self.page.sheet {
            Some(sheet) => Arrangement::sheet(
                sheet,
                &self.camera.view,
                &sizes,
                1.25 * self.clearance() / zoom,
            ),
            None => Arrangement::stack(&sizes),
        };

        let unit_mm = self.unit_mm(model);
        let zoom_of = |(drawn, real): (f64, f64)| unit_mm * drawn / real / PAGE_PIXEL_MM;
        let mut blank = self.blank(self.paper(), contents)?;
        let fitting = (0..FITTING_ROUNDS).fold(f64::INFINITY, |zoom, _| {
            (blank.viewport.room / arranged(zoom).size)
                .min_element()
                .min(1e9 / extent.radius)
        });
        let usual = usual_scale(fitting / zoom_of((1.0, 1.0)));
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
        if self.page.sheet.is_some() {
            frame.view_names = cameras.names();
        }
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
        let size = blank.viewport.size;
        let projection = Projection::Parallel {
            height: f64::from(size.y) / zoom,
        };
        let rescaled = |shot: &Shot| {
            let (camera, clip) = (
                Camera {
                    projection,
                    ..shot.view.camera
                },
                shot.view.clip,
            );
            View::new(camera, size).map(|view| View { clip, ..view })
        };
        let is_orthographic = |shot: &Shot| shot.name.parse().is_ok_and(NamedView::is_orthographic);
        let has_orthographic = self.page.sheet.is_some() && shots.iter().any(is_orthographic);
        let panel = |(shot, middle): (&Shot, &DVec2)| {
            let offset = blank.offset + middle * zoom;
            let is_pictorial = has_orthographic && !is_orthographic(shot);
            rescaled(shot).map(|view| Panel {
                view,
                offset,
                is_pictorial,
            })
        };
        let panels = shots.iter().zip(&arrangement.middles).map(panel);
        let panels = panels.collect::<Result<Vec<_>, _>>()?;
        let names = self.picture_names(cameras);
        let each = panels.chunks(panels.len() / names.len());
        Ok(names
            .into_iter()
            .zip(each)
            .map(|(name, own)| blank.with(name, own.to_vec()))
            .collect())
    }
}

/// The size, in the file's units, of the least picture about a parallel view's target that holds
/// the model.
fn size_about_target(extent: &Extent, view: &View) -> DVec2 {
    DVec2::from([0, 1].map(|k| {
        let axis = view.rotation.row(k);
        let target = axis.dot(view.camera.target - extent.middle);
        let [low, high] = extent.span(axis);
        2.0 * (high - target).max(target - low).max(0.0)
    }))
}

/// The largest of ISO 5455's scales that enlarges no more than `most` times.
fn usual_scale(most: f64) -> (f64, f64) {
    match round_down(most) {
        factor if factor >= 1.0 => (factor, 1.0),
        factor => (1.0, factor.recip().round()),
    }
}
