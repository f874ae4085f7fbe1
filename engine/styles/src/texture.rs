//! Stroke textures: generated ones, and PNG files beside the style.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use drypoint_marks::Image;
use drypoint_marks::noise::tiled;
use glam::{UVec2, Vec2};

use crate::field::ease;

/// Pixels along a side of the largest PNG that a style may use.
const LARGEST: u32 = 4096;

/// Alpha at a point that runs from 0 to 1 along the stroke in x, and across it in y.
type Recipe = fn(Vec2) -> f32;

/// Each with the style units of stroke to one repeat, or `None` if it spans the stroke.
pub(crate) const GENERATED: [(&str, Recipe, Option<f32>); 6] = [
    ("pencil", pencil, Some(240.0)),
    ("charcoal", charcoal, Some(220.0)),
    ("bristle", bristle, Some(420.0)),
    ("dry-brush", dry_brush, None),
    ("wash", wash, Some(500.0)),
    ("soft", soft, Some(100.0)),
];

pub(crate) fn generated(index: usize) -> Arc<Image> {
    static MADE: [OnceLock<Arc<Image>>; GENERATED.len()] =
        [const { OnceLock::new() }; GENERATED.len()];
    let make = || {
        let size = UVec2::new(256, 48);
        let pixel = |i: u32| {
            let point = (UVec2::new(i % size.x, i / size.x).as_vec2() + 0.5) / size.as_vec2();
            [
                0,
                0,
                0,
                (GENERATED[index].1(point).clamp(0.0, 1.0) * 255.0).round() as u8,
            ]
        };
        Arc::new(Image {
            size,
            pixels: (0..size.element_product()).map(pixel).collect(),
        })
    };
    MADE[index].get_or_init(make).clone()
}

fn step(low: f32, high: f32, value: f32) -> f32 {
    ease(f64::from((value - low) / (high - low))) as f32
}

/// 1 along the middle of the stroke, 0 at its sides.
fn inwardness(point: Vec2) -> f32 {
    1.0 - (2.0 * point.y - 1.0).abs()
}

fn soft(point: Vec2) -> f32 {
    step(0.0, 1.0, inwardness(point))
}

fn pencil(point: Vec2) -> f32 {
    let streaks = 0.6 * tiled(1, point, [7, 9]) + 0.4 * tiled(2, point, [40, 5]);
    step(-0.15, 0.55, inwardness(point)) * (0.62 + 0.55 * streaks)
}

fn charcoal(point: Vec2) -> f32 {
    let crumbs = 0.45 * tiled(3, point, [9, 7]) + 0.55 * tiled(4, point, [64, 12]);
    step(0.0, 0.9, inwardness(point) + 0.9 * (crumbs - 0.5)) * (0.7 + 0.45 * crumbs)
}

fn hairs(seed: u32, point: Vec2) -> f32 {
    0.55 * tiled(seed, point, [4, 17])
        + 0.3 * tiled(seed + 1, point, [9, 31])
        + 0.15 * tiled(seed + 2, point, [70, 20])
}

fn bristle(point: Vec2) -> f32 {
    let hairs = hairs(5, point);
    step(0.0, 0.2, inwardness(point) + 0.5 * (hairs - 0.6)) * (0.35 + 0.65 * step(0.2, 0.55, hairs))
}

/// A loaded brush that runs dry towards the end of the stroke, and at its sides first.
fn dry_brush(point: Vec2) -> f32 {
    let dryness = 0.08 + 0.42 * step(0.3, 1.05, point.x) + 0.3 * step(0.45, 0.0, inwardness(point));
    step(-0.07, 0.07, hairs(8, point) - dryness)
}

/// Pigment gathers at the rim of a wet stroke.
fn wash(point: Vec2) -> f32 {
    let inward = inwardness(point) - 0.16 * tiled(11, point, [22, 2]);
    let pools = 0.65 * tiled(12, point, [5, 2]) + 0.35 * tiled(13, point, [19, 4]);
    step(0.0, 0.08, inward) * (0.35 + 0.45 * pools + 0.3 * step(0.35, 0.05, inward))
}

/// The file `name` in or under `folder`. Links are followed first, so none leads outside.
pub(crate) fn locate(folder: &Path, name: &str) -> Result<PathBuf, String> {
    let outside = || format!("'{name}' is not a file in the style's own folder");
    let is_plain = Path::new(name).components().all(|part| {
        matches!(
            part,
            std::path::Component::Normal(_) | std::path::Component::CurDir
        )
    });
    if !is_plain {
        return Err(outside());
    }
    let resolve = |path: &Path| {
        path.canonicalize()
            .map_err(|error| format!("cannot read '{name}': {error}"))
    };
    let (folder, path) = (resolve(folder)?, resolve(&folder.join(name))?);
    if path.starts_with(folder) && path.is_file() {
        Ok(path)
    } else {
        Err(outside())
    }
}

pub(crate) fn read_png(path: &Path) -> Result<Image, Box<dyn std::error::Error>> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
    let mut reader = decoder.read_info()?;
    let size = UVec2::from(reader.info().size());
    if size.max_element() > LARGEST {
        return Err(format!("it is over {LARGEST} pixels wide or high").into());
    }
    let mut bytes = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut bytes)?;
    let rgba = |pixel: &[u8]| match *pixel {
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[1], pixel[2], pixel[3]],
    };
    let pixels = bytes[..frame.buffer_size()]
        .chunks_exact(frame.color_type.samples())
        .map(rgba)
        .collect();
    Ok(Image {
        size: UVec2::new(frame.width, frame.height),
        pixels,
    })
}

/// Turns darkness into alpha, so that a scan of a stroke on white paper serves as it is.
/// A picture that has transparency keeps its own.
pub(crate) fn as_ink(mut image: Image) -> Image {
    if image.pixels.iter().all(|pixel| pixel[3] == u8::MAX) {
        for pixel in &mut image.pixels {
            pixel[3] = u8::MAX - (pixel[..3].iter().map(|&c| u16::from(c)).sum::<u16>() / 3) as u8;
        }
    }
    image
}
