//! Places views on pictures and pages.

mod frame;
mod measured;
mod scale_bar;
mod sheet;
mod slots;

use drypoint_cache::Model;
use drypoint_lines::View;
use drypoint_marks::Page;
use glam::{DVec2, UVec2};

pub(crate) use frame::Contents;
pub use frame::{Frame, Insets};
pub use scale_bar::ScaleBar;
pub(crate) use slots::ViewMarks;

use crate::options::{Paper, Scale, Size};
use crate::{Cameras, DrawingOptions, Error, Result, Shot, Viewport};

/// A page's pixel, in which lines are found and styled whatever `--dpi` is: so the PNG and the PDF
/// of a page are one drawing, and a line of 1.5 pixels is a 0.3 mm pen's.
pub(crate) const PAGE_PIXEL_MM: f64 = 0.2;
const PAGE_DPI: f64 = 300.0;
/// Pixels left inside the margins, so that the outline's own width stays within them.
const PADDING: f64 = 4.0;
/// Half the width of ink's outline, in pixels.
const HALF_OUTLINE: f64 = 1.0;

/// What one output file shows.
#[derive(Clone, Debug)]
pub struct Picture {
    /// What `{view}` stands for.
    pub name: String,
    pub size: UVec2,
    pub page: Option<Page>,
    /// The page's clear border, in pixels.
    pub margin: f64,
    /// A PNG's pixels to one of the drawing's, each way.
    pub resolution: f64,
    /// One, or a sheet's several.
    pub panels: Vec<Panel>,
    pub scale_bar: Option<ScaleBar>,
    /// The text and the tables round the views.
    pub frame: Frame,
    /// What `--scale auto` came to.
    pub chosen_scale: Option<Scale>,
}

/// One view on a picture.
#[derive(Clone, Copy, Debug)]
pub struct Panel {
    pub view: View,
    /// Where the view's top left corner lies in the picture.
    pub offset: DVec2,
    /// Whether it stands beside a sheet's orthographic views. By custom it has no hidden lines.
    pub is_pictorial: bool,
    /// Its number in an animation, a turntable or a file of cameras, for a style that boils.
    pub frame: u32,
}

impl Picture {
    /// Sets each panel's [`Panel::frame`].
    pub fn set_frame(&mut self, frame: u32) {
        self.panels.iter_mut().for_each(|panel| panel.frame = frame);
    }

    /// The size of its PNG.
    pub fn raster_size(&self) -> UVec2 {
        let pixels = self
            .page
            .map_or(self.size.as_dvec2(), |page| page.size_in_pixels());
        (pixels * self.resolution)
            .round()
            .max(DVec2::ONE)
            .as_uvec2()
    }

    /// The first panel's view, in the pixels of the whole PNG.
    pub fn raster_view(&self) -> View {
        let Panel { view, offset, .. } = self.panels[0];
        View {
            size: self.raster_size(),
            focal: view.focal * self.resolution,
            centre: (view.centre + offset) * self.resolution,
            ..view
        }
    }
}

/// A picture with nothing on it yet.
struct Blank {
    picture: Picture,
    /// The part of it that views are drawn in.
    viewport: Viewport,
    offset: DVec2,
}

impl Blank {
    fn with(&self, name: String, panels: Vec<(Panel, ViewMarks)>) -> Picture {
        let mut picture = Picture {
            name,
            ..self.picture.clone()
        };
        (picture.panels, picture.frame.views) = panels.into_iter().unzip();
        picture
    }

    fn with_shot(&self, Shot { name, view }: Shot) -> Picture {
        let panel = Panel {
            view,
            offset: self.offset,
            is_pictorial: false,
            frame: 0,
        };
        let marks = ViewMarks {
            label: name.to_uppercase(),
            ..ViewMarks::default()
        };
        self.with(name, vec![(panel, marks)])
    }
}

impl DrawingOptions {
    /// Whether the drawing is measured on paper, rather than in pixels.
    pub fn is_on_paper(&self) -> bool {
        let page = &self.page;
        let implies_paper = page.plot || page.landscape;
        page.page.is_some() || page.scale.is_some() || implies_paper && self.size.is_none()
    }

    /// Whether a camera in a `--cameras` file may give its picture a size: no option gives one.
    pub(crate) fn takes_sizes_from_cameras(&self) -> bool {
        self.camera.cameras.is_some() && self.size.is_none() && !self.is_on_paper()
    }

    /// The names of the pictures, in order.
    pub(crate) fn picture_names(&self, cameras: &Cameras) -> Vec<String> {
        match self.page.sheet {
            Some(_) => vec!["sheet".into()],
            None => cameras.names(),
        }
    }

    /// Refuses a page that no model could be drawn on.
    pub(crate) fn check_page(&self) -> Result<()> {
        self.blank(self.paper(), &Contents::default()).map(drop)
    }

    /// Whether the page takes its size from the drawing.
    pub(crate) fn is_cut_to_fit(&self) -> bool {
        self.page.scale.is_some() && self.page.page.is_none() && !self.page.landscape
    }

    /// Millimetres to one of the model's units.
    pub(crate) fn unit_mm(&self, model: &Model) -> f64 {
        self.page
            .units
            .map(|unit| unit.mm())
            .or(model.unit_mm)
            .unwrap_or(1.0)
    }

    /// The views are fitted to `model`.
    pub(crate) fn pictures(
        &self,
        cameras: &Cameras,
        model: &Model,
        contents: &Contents,
    ) -> Result<Vec<Picture>> {
        let mut pictures = self.unnumbered_pictures(cameras, model, contents)?;
        let is_run = self.camera.turntable.is_some() || self.camera.cameras.is_some();
        for (index, picture) in (0..).zip(&mut pictures) {
            picture.set_frame(self.motion.frame() + if is_run { index } else { 0 });
        }
        Ok(pictures)
    }

    fn unnumbered_pictures(
        &self,
        cameras: &Cameras,
        model: &Model,
        contents: &Contents,
    ) -> Result<Vec<Picture>> {
        if self.takes_sizes_from_cameras() {
            let mut pictures = Vec::new();
            for (size, cameras) in cameras.by_size() {
                let size = Some(Size(size.unwrap_or(Self::DEFAULT_SIZE)));
                pictures.extend(
                    Self {
                        size,
                        ..self.clone()
                    }
                    .unnumbered_pictures(&cameras, model, contents)?,
                );
            }
            return Ok(pictures);
        }
        let page = &self.page;
        if page.scale.is_some() || page.scale_bar || page.sheet.is_some() {
            return self.measured_pictures(cameras, model, contents);
        }
        let mut blank = self.blank(self.paper(), contents)?;
        blank.picture.frame.name_scale("none");
        let shots = cameras.shots(model, &blank.viewport)?;
        Ok(shots
            .into_iter()
            .map(|shot| blank.with_shot(shot))
            .collect())
    }

    fn paper(&self) -> DVec2 {
        let size = self.page.page.unwrap_or(Paper::A4).0;
        match self.page.landscape {
            true => DVec2::new(size.max_element(), size.min_element()),
            false => size,
        }
    }

    /// As [`PADDING`]. With no margin, the outline just touches the edge of the page.
    fn padding(&self) -> f64 {
        let widest_pen = self
            .page
            .pen
            .iter()
            .map(|pen| pen.0 / PAGE_PIXEL_MM / 2.0)
            .reduce(f64::max);
        let half_stroke = widest_pen.unwrap_or(HALF_OUTLINE * f64::from(self.ink.width));
        PADDING.min(half_stroke + self.page.margin.0 / PAGE_PIXEL_MM)
    }

    /// The pixels that the scale bar takes from the picture's foot.
    fn foot(&self) -> f64 {
        let unit = self.unit(self.size());
        f64::from(unit)
            * if self.page.scale_bar {
                ScaleBar::HEIGHT
            } else {
                0.0
            }
    }

    /// `paper` counts only if the drawing [is on paper](Self::is_on_paper).
    fn blank(&self, paper: DVec2, contents: &Contents) -> Result<Blank> {
        let (dpi, foot) = (self.page.dpi, DVec2::Y * self.foot());
        let (size, page, resolution, margin) = if self.is_on_paper() {
            let page = Page {
                size_mm: paper,
                pixel_mm: PAGE_PIXEL_MM,
            };
            let resolution = dpi.unwrap_or(PAGE_DPI) * PAGE_PIXEL_MM / 25.4;
            (
                page.size_in_pixels(),
                Some(page),
                resolution,
                self.page.margin.0 / PAGE_PIXEL_MM,
            )
        } else {
            let size = self.size().as_dvec2();
            let page = dpi.map(|dpi| Page {
                size_mm: size * 25.4 / dpi,
                pixel_mm: 25.4 / dpi,
            });
            (size, page, 1.0, 0.0)
        };
        if size.max_element() > f64::from(Size::MOST) {
            let most = f64::from(Size::MOST) * PAGE_PIXEL_MM;
            let (width, height) = (paper.x, paper.y);
            let cause =
                format!("the page would be {width:.0} x {height:.0} mm; the limit is {most:.0}");
            return Err(Error::Usage(cause));
        }
        let mut frame = Frame::new(self, contents, size, margin);
        frame.area[1] -= foot.as_vec2();
        let taken = foot + frame.insets.size();
        let inner = (size - 2.0 * margin - taken + 1e-6).floor();
        let mut viewport = Viewport::new(inner.as_uvec2());
        if self.is_on_paper() {
            viewport.room = inner - 2.0 * self.padding();
        }
        viewport.room = viewport.room.min(inner - 2.0 * frame.insets.clearance);
        if viewport.room.min_element() <= 0.0 {
            let cause = match frame.is_empty() && frame.insets.clearance == 0.0 {
                true => "the margins and the scale bar leave no room on so small a page",
                false => {
                    "the text and the tables leave no room; try a larger page or a smaller --text-size"
                }
            };
            return Err(Error::Usage(cause.into()));
        }
        let offset = (size - taken - inner) / 2.0 + DVec2::Y * frame.insets.top;
        Ok(Blank {
            picture: Picture {
                name: String::new(),
                size: (size - 1e-6).ceil().as_uvec2(),
                page,
                margin,
                resolution,
                panels: Vec::new(),
                scale_bar: None,
                frame,
                chosen_scale: None,
            },
            viewport,
            offset,
        })
    }
}

/// The greatest of 1, 2 and 5 times a power of ten that is no more than `most`.
fn round_down(most: f64) -> f64 {
    let power = 10f64.powi(most.log10().floor() as i32);
    let fits = [5.0, 2.0].into_iter().find(|step| step * power <= most);
    fits.unwrap_or(1.0) * power
}
