//! A drawing as the bytes of a pickle. Every field is named, so a new one cannot be lost unnoticed.

use std::collections::HashMap;
use std::sync::Arc;

use drypoint_cache::{InstanceId, LineKind};
use drypoint_marks::{
    Align, Canvas, Cap, CircularArc, Color, Drawing, Image, Label, Layer, Mark, Medium, Page,
    PenChoice, Region, Stroke, StrokePoint, Texture,
};
use drypoint_studio::Raster;
use glam::{DMat3, Vec2};
use rkyv::rancor::Failure;
use rkyv::util::AlignedVec;
use rkyv::{Archive, Deserialize, Serialize};

const CAPS: [Cap; 3] = [Cap::Round, Cap::Butt, Cap::Square];
const MEDIA: [Medium; 3] = [Medium::Thick, Medium::Wet, Medium::Dry];
const ALIGNS: [Align; 3] = [Align::Left, Align::Middle, Align::Right];

#[derive(Archive, Serialize, Deserialize)]
struct Stored {
    size: [u32; 2],
    paper: Color,
    canvas: (f32, Option<usize>, f32),
    page: Option<([f64; 2], f64)>,
    underlay: Option<usize>,
    regions: Vec<StoredRegion>,
    layers: Vec<(String, Vec<StoredStroke>)>,
    part_names: Vec<String>,
    arcs: Vec<([f64; 9], Vec<f64>)>,
    labels: Vec<StoredLabel>,
    /// Each once, however many strokes share it. Other fields hold indices into it.
    images: Vec<([u32; 2], Vec<[u8; 4]>)>,
    raster: ([u32; 2], f64, bool),
}

type StoredLabel = (String, [f32; 2], f32, u8, [bool; 2], Color);
type StoredRegion = (Option<u32>, Color, Vec<Vec<[f32; 2]>>);

#[derive(Archive, Serialize, Deserialize)]
struct StoredStroke {
    id: u32,
    kind: u8,
    part: Option<u32>,
    points: Vec<([f32; 2], [f32; 2], Color)>,
    cap: u8,
    medium: u8,
    texture: Option<(usize, Option<f32>, f32)>,
    grain: f32,
    /// `None` for no pen, and `Some(None)` for the one that suits its width.
    pen: Option<Option<u8>>,
    keeps_color: bool,
    dashes: Option<[f32; 2]>,
    importance: f32,
}

#[derive(Default)]
struct Images {
    numbers: HashMap<*const Image, usize>,
    stored: Vec<([u32; 2], Vec<[u8; 4]>)>,
}

impl Images {
    fn number(&mut self, image: &Arc<Image>) -> usize {
        *self.numbers.entry(Arc::as_ptr(image)).or_insert_with(|| {
            self.stored.push((image.size.into(), image.pixels.clone()));
            self.stored.len() - 1
        })
    }
}

fn store_stroke(stroke: &Stroke, images: &mut Images) -> StoredStroke {
    let mark = &stroke.mark;
    let point = |own: &StrokePoint| (own.position.into(), own.thickness, own.color);
    let texture = |own: &Texture| (images.number(&own.image), own.period, own.phase);
    StoredStroke {
        id: stroke.id,
        kind: stroke.kind as u8,
        part: stroke.part.map(|part| part.0),
        points: stroke.points.iter().map(point).collect(),
        cap: mark.cap as u8,
        medium: mark.medium as u8,
        texture: mark.texture.as_ref().map(texture),
        grain: mark.grain,
        pen: match mark.pen {
            PenChoice::None => None,
            PenChoice::ByWidth => Some(None),
            PenChoice::Number(number) => Some(Some(number)),
        },
        keeps_color: mark.keeps_color,
        dashes: mark.dashes,
        importance: stroke.importance,
    }
}

fn read_stroke(stored: StoredStroke, images: &[Arc<Image>]) -> Stroke {
    let point = |(position, thickness, color)| StrokePoint {
        position: Vec2::from_array(position),
        thickness,
        color,
    };
    let texture = |(image, period, phase): (usize, _, _)| Texture {
        image: images[image].clone(),
        period,
        phase,
    };
    Stroke {
        id: stored.id,
        kind: LineKind::ALL[usize::from(stored.kind)],
        part: stored.part.map(InstanceId),
        points: stored.points.into_iter().map(point).collect(),
        mark: Mark {
            cap: CAPS[usize::from(stored.cap)],
            medium: MEDIA[usize::from(stored.medium)],
            texture: stored.texture.map(texture),
            grain: stored.grain,
            pen: match stored.pen {
                None => PenChoice::None,
                Some(None) => PenChoice::ByWidth,
                Some(Some(number)) => PenChoice::Number(number),
            },
            keeps_color: stored.keeps_color,
            dashes: stored.dashes,
        },
        importance: stored.importance,
    }
}

pub fn write(drawing: &Drawing, raster: Raster) -> Vec<u8> {
    let (mut images, canvas) = (Images::default(), &drawing.canvas);
    let region = |own: &Region| {
        let ring = |ring: &Vec<Vec2>| ring.iter().map(Vec2::to_array).collect();
        let rings = own.rings.iter().map(ring).collect();
        (own.part.map(|part| part.0), own.color, rings)
    };
    let canvas_image = canvas.image.as_ref().map(|own| images.number(own));
    let underlay = drawing.underlay.as_ref().map(|own| images.number(own));
    let layer = |own: &Layer| {
        let strokes = own.strokes.iter().map(|own| store_stroke(own, &mut images));
        (own.name.clone(), strokes.collect())
    };
    let arc = |own: &CircularArc| (own.to_page.to_cols_array(), own.angles.clone());
    let label = |own: &Label| -> StoredLabel {
        let flags = [own.is_bold, own.is_turned];
        (
            own.text.clone(),
            own.position.into(),
            own.size,
            own.align as u8,
            flags,
            own.color,
        )
    };
    let stored = Stored {
        size: drawing.size.into(),
        paper: drawing.paper,
        canvas: (canvas.tooth, canvas_image, canvas.scale),
        page: drawing.page.map(|own| (own.size_mm.into(), own.pixel_mm)),
        underlay,
        regions: drawing.regions.iter().map(region).collect(),
        layers: drawing.layers.iter().map(layer).collect(),
        part_names: drawing.part_names.clone(),
        arcs: drawing.arcs.iter().map(arc).collect(),
        labels: drawing.labels.iter().map(label).collect(),
        images: images.stored,
        raster: (raster.size.into(), raster.resolution, raster.is_buffer),
    };
    let bytes = rkyv::to_bytes::<Failure>(&stored);
    bytes.expect("plain data can be written").into_vec()
}

pub fn read(bytes: &[u8]) -> Option<(Drawing, Raster)> {
    let mut aligned = AlignedVec::<16>::new();
    aligned.extend_from_slice(bytes);
    let stored = rkyv::from_bytes::<Stored, Failure>(&aligned).ok()?;
    let image = |(size, pixels): ([u32; 2], _)| {
        let size = size.into();
        Arc::new(Image { size, pixels })
    };
    let images: Vec<_> = stored.images.into_iter().map(image).collect();
    let region = |(part, color, rings): StoredRegion| {
        let ring = |ring: Vec<[f32; 2]>| ring.into_iter().map(Vec2::from_array).collect();
        Region {
            part: part.map(InstanceId),
            color,
            rings: rings.into_iter().map(ring).collect(),
        }
    };
    let layer = |(name, strokes): (String, Vec<StoredStroke>)| Layer {
        name,
        strokes: Vec::from_iter(strokes.into_iter().map(|own| read_stroke(own, &images))),
    };
    let arc = |(to_page, angles): ([f64; 9], Vec<f64>)| CircularArc {
        to_page: DMat3::from_cols_array(&to_page),
        angles,
    };
    let label = |(text, position, size, align, [is_bold, is_turned], color): StoredLabel| Label {
        text,
        position: Vec2::from_array(position),
        size,
        align: ALIGNS[usize::from(align)],
        is_bold,
        is_turned,
        color,
    };
    let drawing = Drawing {
        size: stored.size.into(),
        paper: stored.paper,
        canvas: Canvas {
            tooth: stored.canvas.0,
            image: stored.canvas.1.map(|number| images[number].clone()),
            scale: stored.canvas.2,
        },
        page: stored.page.map(|(size_mm, pixel_mm)| Page {
            size_mm: size_mm.into(),
            pixel_mm,
        }),
        underlay: stored.underlay.map(|number| images[number].clone()),
        regions: stored.regions.into_iter().map(region).collect(),
        layers: stored.layers.into_iter().map(layer).collect(),
        part_names: stored.part_names,
        arcs: stored.arcs.into_iter().map(arc).collect(),
        labels: stored.labels.into_iter().map(label).collect(),
    };
    let (size, resolution, is_buffer) = stored.raster;
    let raster = Raster {
        size: size.into(),
        resolution,
        is_buffer,
    };
    Some((drawing, raster))
}
