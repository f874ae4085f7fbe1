//! From a picture to the bytes of its files.

use std::path::Path;

use drypoint_marks::write::{self, Channels};
use drypoint_marks::{Drawing, Travel, rasterise};
use drypoint_passes::Show;
use glam::UVec2;

use crate::options::Size;
use crate::output::{Inputs, write_atomically};
use crate::{Error, Picture, Result, Studio, Subject};

/// A larger PNG is drawn and encoded in bands of about this many pixels.
const BAND_PIXELS: u32 = 1 << 24;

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

pub(crate) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

pub(crate) fn wrong_extension(path: &Path, known: &str) -> Error {
    Error::Usage(format!("{}: the name must end in {known}", path.display()))
}

/// One picture on its way into files. However many formats it is wanted in, it is drawn once.
pub struct Print<'a> {
    studio: &'a Studio,
    subject: &'a Subject,
    picture: &'a Picture,
    drawing: Option<Drawing>,
    is_blank: bool,
}

impl Studio {
    /// Readies one of the subject's pictures for encoding. Nothing is drawn yet.
    pub fn print<'a>(&'a self, subject: &'a Subject, picture: &'a Picture) -> Print<'a> {
        Print {
            studio: self,
            subject,
            picture,
            drawing: None,
            is_blank: false,
        }
    }

    /// Writes the subject's first picture in the format that `path` names. An earlier file stays
    /// whole until the new one is, and none of the subject's own files is ever replaced.
    pub fn save(&self, subject: &Subject, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let format = Format::of(path)?;
        let bytes = self.print(subject, &subject.pictures[0]).encode(format)?;
        self.write(subject, path, &bytes)
    }

    /// Writes any file that is made from the subject, with the care that [`save`](Self::save) takes.
    pub fn write(&self, subject: &Subject, path: &Path, bytes: &[u8]) -> Result<()> {
        Inputs::new(subject.files.iter().chain(&self.files())).check(path)?;
        write_atomically(path, bytes)
    }
}

impl Print<'_> {
    /// The finished strokes, drawn on first use.
    pub fn drawing(&mut self) -> Result<&Drawing> {
        let drawing = match self.drawing.take() {
            Some(drawing) => drawing,
            None => {
                let views = self.studio.draw_views(self.subject, self.picture)?;
                self.is_blank = views.regions.is_empty() && views.strokes().next().is_none();
                self.studio.finish(views, self.picture)
            }
        };
        Ok(self.drawing.insert(drawing))
    }

    /// The bytes of a file.
    pub fn encode(&mut self, format: Format) -> Result<Vec<u8>> {
        let is_passes_own = format == Format::Png && self.studio.is_bare_ink(self.picture);
        if self.studio.options.ink.show != Show::Drawing && !is_passes_own {
            return Err(Error::Usage(
                "--show needs a PNG in the ink style, with no page or part options".into(),
            ));
        }
        Ok(match format {
            Format::Png => self.png()?,
            Format::Svg => write::svg(self.drawing()?),
            Format::Pdf => write::pdf(self.drawing()?),
            Format::Dxf => write::dxf(self.drawing()?),
            Format::Json => write::json(self.drawing()?),
        })
    }

    /// Why what was encoded is empty, if it is.
    pub fn why_empty(&self) -> Option<String> {
        let view = &self.picture.panels[0].view;
        let lines = self.studio.manner.lines(&self.studio.options);
        self.is_blank
            .then(|| crate::empty::why(&self.subject.whole, view, lines))
    }

    /// How far the pen goes, if this is a plot that has been drawn.
    pub fn travel(&self) -> Option<Travel> {
        self.drawing
            .as_ref()
            .filter(|_| self.studio.options.page.plot)
            .map(Travel::of)
    }

    fn png(&mut self) -> Result<Vec<u8>> {
        let (studio, picture) = (self.studio, self.picture);
        let size = picture.raster_size();
        if size.max_element() > Size::MOST {
            let cause = format!("the PNG would be {} pixels; lower --dpi", Size(size));
            return Err(Error::Usage(format!(
                "{cause}: the limit is {} a side",
                Size::MOST
            )));
        }
        let pixel_mm = picture.page.map(|page| page.pixel_mm / picture.resolution);
        if studio.is_bare_ink(picture) {
            let rgba = studio.ink_picture(&self.subject.solid, &picture.panels[0].view)?;
            self.is_blank = rgba[4..] == rgba[..rgba.len() - 4];
            return Ok(write::png(size, &rgba, pixel_mm)?);
        }

        let drawing = self.drawing()?;
        let finer =
            (picture.resolution != 1.0).then(|| drawing.clone().resampled(picture.resolution));
        let drawing = finer.as_ref().unwrap_or(drawing);
        let rows = BAND_PIXELS / size.x;
        if size.y <= rows {
            return Ok(write::png(
                size,
                &rasterise(drawing, UVec2::ZERO, size),
                pixel_mm,
            )?);
        }
        let band = |top: u32| {
            Ok(rasterise(
                drawing,
                UVec2::Y * top,
                size.with_y(rows.min(size.y - top)),
            ))
        };
        let bands = (0..size.y).step_by(rows as usize).map(band);
        write::png_in_bands(size, channels_of(drawing), pixel_mm, bands)
    }
}

/// The channels that any picture of `drawing` could need.
fn channels_of(drawing: &Drawing) -> Channels {
    let inks = drawing
        .strokes()
        .flat_map(|stroke| &stroke.points)
        .map(|point| point.color);
    let fills = drawing.regions.iter().map(|region| region.color);
    let mut colors = inks.chain(fills).chain([drawing.paper]);
    Channels {
        color: drawing.canvas.image.is_some() || colors.any(|[r, g, b, _]| r != g || g != b),
        alpha: drawing.paper[3] < 1.0,
    }
}
