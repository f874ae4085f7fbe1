//! Parallel views that share one known scale: drawings true to size, scale bars and sheets.

use drypoint_cache::Model;
use drypoint_lines::{Camera, Projection, View};
use glam::{DVec2, UVec2};

use super::sheet::Arrangement;
use super::{PAGE_PIXEL_MM, Panel, Picture, ScaleBar, round_down};
use crate::options::Scale;
use crate::{Cameras, DrawingOptions, Error, Extent, NamedView, Result, Shot, Viewport};

impl DrawingOptions {
    pub(super) fn measured_pictures(
        &self,
        cameras: &Cameras,
        model: &Model,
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
        let arrangement = match self.page.sheet {
            Some(sheet) => Arrangement::sheet(sheet, &self.camera.view, &sizes),
            None => Arrangement::stack(&sizes),
        };

        let unit_mm = self
            .page
            .units
            .map(|unit| unit.mm())
            .or(model.unit_mm)
            .unwrap_or(1.0);
        let zoom_of = |(drawn, real): (f64, f64)| unit_mm * drawn / real / PAGE_PIXEL_MM;
        let mut blank = self.blank(self.paper())?;
        let fitting = (blank.viewport.room / arrangement.size)
            .min_element()
            .min(1e9 / extent.radius);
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

        let needed = (arrangement.size * zoom + 2.0 * self.padding() + DVec2::Y * self.foot())
            * PAGE_PIXEL_MM;
        // A page is cut to whole millimetres, unless that would be all its margin.
        let steps = if self.page.margin.0 < 1.0 {
            1.0 / PAGE_PIXEL_MM
        } else {
            1.0
        };
        let needed = (((needed + 2.0 * self.page.margin.0) * steps).floor() + 1.0) / steps;
        let has_paper = self.page.page.is_some() || self.page.landscape;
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
            if !has_paper {
                let least =
                    DVec2::X * (self.foot() * 4.0 * PAGE_PIXEL_MM + 2.0 * self.page.margin.0);
                blank = self.blank(needed.max(least)).map_err(|_| too_large())?;
            } else if zoom > fitting && !is_detail {
                return Err(too_large());
            }
        }

        blank.picture.chosen_scale =
            (self.page.scale == Some(Scale::Auto)).then_some(Scale::Ratio(usual.0, usual.1));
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
