//! From a picture to the bytes of its files.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use drypoint_cache::LineKinds;
use drypoint_lines::View;
use drypoint_marks::write::{self, Channels};
use drypoint_marks::{Drawing, Image, Travel, rasterise, rasterise_in_bands};
use drypoint_passes::{PassSettings, Show, needs};
use glam::{DVec2, UVec2};

use crate::layout::Contents;
use crate::options::Size;
use crate::{Engine, Error, Frame, Insets, LoadedModel, Panel, Picture, Result};

/// A larger PNG is drawn and encoded in bands of about this many pixels.
const BAND_PIXELS: u32 = 1 << 23;

/// What `--show` adds is drawn with no longer a side than this, which every device can, and enlarged.
const LONGEST_SHOWN_SIDE: u32 = 2880;

/// The kinds of file that a drawing is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Svg,
    Pdf,
    Dxf,
    Json,
}

impl Format {
    /// By the file's extension.
    pub fn of(path: &Path) -> Result<Self> {
        match extension(path).as_str() {
            "png" => Ok(Self::Png),
            "svg" => Ok(Self::Svg),
            "pdf" => Ok(Self::Pdf),
            "dxf" => Ok(Self::Dxf),
            "json" => Ok(Self::Json),
            _ => Err(wrong_extension(path, ".png, .svg, .pdf, .dxf or .json")),
        }
    }
}

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// `known` lists the endings that would do.
pub fn wrong_extension(path: &Path, known: &str) -> Error {
    Error::Usage(format!("{}: the name must end in {known}", path.display()))
}

/// One picture on its way into files. However many formats it is wanted in, it is drawn once.
pub struct Encoder<'a> {
    engine: &'a Engine,
    loaded: &'a LoadedModel,
    picture: &'a Picture,
    drawing: Option<Drawing>,
    is_blank: bool,
    warnings: Vec<String>,
}

impl Engine {
    /// Readies one of the model's pictures for encoding. Nothing is drawn yet.
    pub fn encoder<'a>(&'a self, loaded: &'a LoadedModel, picture: &'a Picture) -> Encoder<'a> {
        Encoder {
            engine: self,
            loaded,
            picture,
            drawing: None,
            is_blank: false,
            warnings: Vec::new(),
        }
    }

    /// Any view of a model, with no page about it, as rows of RGBA.
    pub fn pixels(&self, loaded: &LoadedModel, view: &View) -> Result<Vec<u8>> {
        let contents = Contents::new(&self.options, &loaded.solid, Insets::default());
        let picture = Picture {
            name: String::new(),
            size: view.size,
            page: None,
            margin: 0.0,
            resolution: 1.0,
            panels: vec![Panel {
                view: *view,
                offset: DVec2::ZERO,
                is_pictorial: false,
                frame: self.options.motion.frame(),
            }],
            scale_bar: None,
            frame: Frame::new(&self.options, &contents, view.size.as_dvec2(), 0.0),
            chosen_scale: None,
        };
        let drawing = self.encoder(loaded, &picture).as_shown()?;
        Ok(rasterise(&drawing, UVec2::ZERO, view.size))
    }

    /// What `--show` puts under the lines, or in their place.
    fn shown(&self, loaded: &LoadedModel, picture: &Picture) -> Result<Image> {
        let full = picture.raster_view();
        let factor = (f64::from(LONGEST_SHOWN_SIDE) / f64::from(full.size.max_element())).min(1.0);
        let view = full.resampled(factor);
        let unit = self.options.unit(self.options.size()) * (picture.resolution * factor) as f32;
        let settings = PassSettings {
            lines: match self.options.ink.show.is_underlay() {
                true => LineKinds::default(),
                false => self.style().needs.lines,
            },
            unit: Some(unit),
            ..self.options.pass_settings(&loaded.solid)
        };
        let needs = needs(&loaded.solid, &view, &settings);
        let pixels = self.device.run(&self.options, (loaded, &needs), |passes| {
            passes.draw(&view, &settings)?;
            Ok(passes.picture()?.to_vec())
        })?;
        let size = view.size;
        Ok(Image { size, pixels })
    }
}

impl Encoder<'_> {
    /// The finished strokes, drawn on first use.
    pub fn drawing(&mut self) -> Result<&Drawing> {
        let drawing = match self.drawing.take() {
            Some(drawing) => drawing,
            None => {
                let mut views = self.engine.draw_views(self.loaded, self.picture)?;
                self.warnings = std::mem::take(&mut views.warnings);
                self.is_blank =
                    views.drawing.regions.is_empty() && views.drawing.strokes().next().is_none();
                self.engine.finish(views, self.picture)
            }
        };
        Ok(self.drawing.insert(drawing))
    }

    /// The bytes of a file.
    pub fn encode(&mut self, format: Format) -> Result<Vec<u8>> {
        let raster = self.raster();
        raster.check(format)?;
        match format {
            Format::Png => raster.encode(&self.as_shown()?, format),
            _ => raster.encode(self.drawing()?, format),
        }
    }

    /// The drawing and how to encode it, which then need neither the engine nor the model.
    pub fn detach(mut self) -> Result<(Drawing, Raster)> {
        let drawing = match self
            .drawing
            .take_if(|_| self.engine.options.ink.show == Show::Drawing)
        {
            Some(drawing) => drawing,
            None => self.as_shown()?,
        };
        Ok((drawing, self.raster()))
    }

    /// What is missing from the annotation of what was encoded.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Why what was encoded is empty, if it is.
    pub fn why_empty(&self) -> Option<String> {
        let view = &self.picture.panels[0].view;
        let lines = self.engine.style().needs.lines;
        self.is_blank
            .then(|| crate::empty::why(&self.loaded.whole, view, lines))
    }

    /// How far the pen goes, if this is a plot that has been drawn.
    pub fn travel(&self) -> Option<Travel> {
        self.drawing
            .as_ref()
            .filter(|_| self.engine.options.page.plot)
            .map(Travel::of)
    }

    fn raster(&self) -> Raster {
        Raster {
            size: self.picture.raster_size(),
            resolution: self.picture.resolution,
            is_buffer: self.engine.options.ink.show.is_buffer(),
        }
    }

    /// The drawing with whatever `--show` asks for.
    fn as_shown(&mut self) -> Result<Drawing> {
        let (engine, picture, show) = (self.engine, self.picture, self.engine.options.ink.show);
        let mut drawing = match show.is_buffer() {
            true => Drawing {
                size: picture.size,
                page: picture.page,
                paper: crate::pen::WHITE,
                ..Drawing::default()
            },
            false => self.drawing()?.clone(),
        };
        if show != Show::Drawing {
            drawing.underlay = Some(Arc::new(engine.shown(self.loaded, picture)?));
        }
        Ok(drawing)
    }
}

/// What a drawing's files depend on besides the drawing.
#[derive(Clone, Copy, Debug)]
pub struct Raster {
    /// Of its PNG.
    pub size: UVec2,
    /// A PNG's pixels to one of the drawing's, each way.
    pub resolution: f64,
    /// It is a buffer that `--show` names, with no lines.
    pub is_buffer: bool,
}

impl Raster {
    /// Refuses a format that the drawing cannot be written in.
    pub fn check(&self, format: Format) -> Result<()> {
        if self.is_buffer && format != Format::Png {
            return Err(Error::Usage(
                "the buffer that --show names is a picture with no lines: write it as PNG".into(),
            ));
        }
        if format == Format::Png && self.size.max_element() > Size::MOST {
            let cause = format!("the PNG would be {} pixels; lower --dpi", Size(self.size));
            return Err(Error::Usage(format!(
                "{cause}: the limit is {} a side",
                Size::MOST
            )));
        }
        Ok(())
    }

    /// The bytes of a file, in a format that has passed [`Self::check`].
    pub fn encode(&self, drawing: &Drawing, format: Format) -> Result<Vec<u8>> {
        Ok(match format {
            Format::Png => self.png(drawing)?,
            Format::Svg => write::svg(drawing),
            Format::Pdf => write::pdf(drawing),
            Format::Dxf => write::dxf(drawing),
            Format::Json => write::json(drawing),
        })
    }

    /// Rows of RGBA.
    pub fn pixels(&self, drawing: &Drawing) -> Vec<u8> {
        rasterise(&self.resampled(drawing), UVec2::ZERO, self.size)
    }

    fn resampled<'a>(&self, drawing: &'a Drawing) -> Cow<'a, Drawing> {
        match self.resolution == 1.0 {
            true => Cow::Borrowed(drawing),
            false => Cow::Owned(drawing.clone().resampled(self.resolution)),
        }
    }

    fn png(&self, drawing: &Drawing) -> Result<Vec<u8>> {
        let size = self.size;
        let pixel_mm = drawing.page.map(|page| page.pixel_mm / self.resolution);
        let rows = BAND_PIXELS / size.x;
        if size.y <= rows {
            return Ok(write::png(size, &self.pixels(drawing), pixel_mm)?);
        }
        let drawing = &*self.resampled(drawing);
        Ok(write::png_in_bands(
            size,
            channels_of(drawing),
            pixel_mm,
            |take| rasterise_in_bands(drawing, size, rows, take),
        )?)
    }
}

/// The channels that any picture of `drawing` could need.
fn channels_of(drawing: &Drawing) -> Channels {
    let inks = drawing
        .strokes()
        .flat_map(|stroke| &stroke.points)
        .map(|point| point.color);
    let fills = drawing.regions.iter().map(|region| region.color);
    let mut colors = inks
        .chain(fills)
        .chain(drawing.labels.iter().map(|label| label.color))
        .chain([drawing.paper]);
    Channels {
        color: drawing.canvas.image.is_some()
            || drawing.underlay.is_some()
            || colors.any(|[r, g, b, _]| r != g || g != b),
        alpha: drawing.paper[3] < 1.0,
    }
}
