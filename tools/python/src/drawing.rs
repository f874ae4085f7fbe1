//! A finished drawing: its strokes as columns, its pixels and its files.

use std::path::PathBuf;
use std::sync::Arc;

use drypoint_cache::InstanceId;
use drypoint_marks as marks;
use drypoint_studio::{Error, Format, Raster, Result, write_sparing};
use pyo3::prelude::*;

use crate::error::raised;
use crate::memory::Memory;
use crate::{process, stored};

/// A picture that is held whole takes 1 GiB at this size.
const MOST_PIXELS: u64 = 1 << 28;

#[pyclass(frozen, module = "drypoint._native")]
pub struct Drawing {
    pub drawing: Arc<marks::Drawing>,
    pub raster: Raster,
}

/// All the strokes' points end to end, and a row for each stroke.
#[derive(IntoPyObject)]
struct Columns {
    points: Memory,
    widths: Memory,
    colors: Memory,
    offsets: Memory,
    kinds: Memory,
    layers: Memory,
    parts: Memory,
    importances: Memory,
    ids: Memory,
}

#[derive(IntoPyObject)]
struct Facts {
    size: (u32, u32),
    image_size: (u32, u32),
    page_mm: (f64, f64),
    pixel_mm: f64,
    layers: Vec<String>,
    parts: Vec<String>,
    /// A vector file would leave some of it out.
    needs_pixels: bool,
}

fn part_number(part: Option<InstanceId>) -> i32 {
    part.map_or(-1, |part| part.0 as i32)
}

fn columns(drawing: &marks::Drawing) -> Columns {
    let points = || drawing.strokes().flat_map(|stroke| &stroke.points);
    let ends = drawing.strokes().scan(0, |end, stroke| {
        *end += stroke.points.len() as i64;
        Some(*end)
    });
    let layers = (drawing.layers.iter().zip(0i32..))
        .flat_map(|(layer, number)| layer.strokes.iter().map(move |_| number));
    Columns {
        points: Vec::from_iter(points().map(|point| point.position)).into(),
        widths: Vec::from_iter(points().map(|point| point.width())).into(),
        colors: Vec::from_iter(points().map(|point| point.color)).into(),
        offsets: Vec::from_iter([0].into_iter().chain(ends)).into(),
        kinds: Vec::from_iter(drawing.strokes().map(|stroke| stroke.kind as u8)).into(),
        layers: Vec::from_iter(layers).into(),
        parts: Vec::from_iter(drawing.strokes().map(|stroke| part_number(stroke.part))).into(),
        importances: Vec::from_iter(drawing.strokes().map(|stroke| stroke.importance)).into(),
        ids: drawing.stroke_ids().into(),
    }
}

fn encode(drawing: &marks::Drawing, raster: Raster, format: Format) -> Result<Vec<u8>> {
    raster.check(format)?;
    raster.encode(drawing, format)
}

impl Drawing {
    fn run<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&marks::Drawing, Raster) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (drawing, raster) = (self.drawing.clone(), self.raster);
        process::run(py, || (), move |_| work(&drawing, raster))
    }
}

#[pymethods]
impl Drawing {
    /// From the result of `store`.
    #[new]
    fn new(py: Python, bytes: &[u8]) -> PyResult<Self> {
        let (drawing, raster) = stored::read(bytes).ok_or_else(|| {
            raised(
                py,
                "Error",
                "this drawing was pickled by another version of drypoint",
            )
        })?;
        let drawing = Arc::new(drawing);
        Ok(Self { drawing, raster })
    }

    fn store(&self, py: Python) -> PyResult<Vec<u8>> {
        self.run(py, |drawing, raster| Ok(stored::write(drawing, raster)))
    }

    fn facts(&self) -> Facts {
        let (drawing, page) = (&self.drawing, self.drawing.page());
        Facts {
            size: drawing.size.into(),
            image_size: self.raster.size.into(),
            page_mm: page.size_mm.into(),
            pixel_mm: page.pixel_mm,
            layers: Vec::from_iter(drawing.layers.iter().map(|layer| layer.name.clone())),
            parts: drawing.part_names.clone(),
            needs_pixels: drawing.underlay.is_some()
                || drawing.canvas.image.is_some()
                || drawing.canvas.tooth > 0.0
                || (drawing.strokes())
                    .any(|own| own.mark.texture.is_some() || own.mark.grain > 0.0),
        }
    }

    fn columns(&self, py: Python) -> Columns {
        py.detach(|| columns(&self.drawing.with_loose_dashes()))
    }

    /// Each region's part, colour and rings.
    fn regions(&self) -> Vec<(i32, [f32; 4], Vec<Memory>)> {
        let regions = self.drawing.regions.iter().map(|region| {
            let rings = region.rings.iter().cloned().map(Memory::from);
            (part_number(region.part), region.color, rings.collect())
        });
        regions.collect()
    }

    fn pixels(&self, py: Python) -> PyResult<Memory> {
        self.run(py, |drawing, raster| {
            raster.check(Format::Png)?;
            if raster.size.as_u64vec2().element_product() > MOST_PIXELS {
                return Err(Error::Usage(format!(
                    "an array holds at most {MOST_PIXELS} pixels; save a larger picture as PNG"
                )));
            }
            Ok(raster.pixels(drawing).into())
        })
    }

    /// In the format that the end of `name` stands for.
    fn encode(&self, py: Python, name: PathBuf) -> PyResult<Vec<u8>> {
        self.run(py, move |drawing, raster| {
            encode(drawing, raster, Format::of(&name)?)
        })
    }

    fn save(&self, py: Python, path: PathBuf, inputs: Vec<PathBuf>) -> PyResult<()> {
        self.run(py, move |drawing, raster| {
            write_sparing(inputs, &path, &encode(drawing, raster, Format::of(&path)?)?)
        })
    }
}
