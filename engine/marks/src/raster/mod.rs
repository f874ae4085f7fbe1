//! A drawing as pixels (the paper's section 5).
//!
//! The page is cut into blocks at fixed places, and each block is painted by itself. So a pixel
//! depends neither on the number of threads nor on which part of the page was asked for.
//! Colours are mixed as premultiplied sRGB values, as SVG and PDF readers mix them.

mod bins;
mod flat;
mod ground;
mod media;
#[cfg(test)]
mod tests;
mod texture;
mod tooth;

use glam::{UVec2, Vec4};
use rayon::prelude::*;
use vello_cpu::peniko::Fill;

use self::bins::{Bins, Run};
use self::flat::FlatPainter;
use self::ground::Ground;
use self::media::{MediaPainter, Strip};
use self::texture::Textures;
use crate::{Drawing, Label, Medium, Region, Stroke};

/// A block's size in pixels. It stays in the processor's cache, and most of a line drawing's
/// blocks are bare paper.
const BLOCK: UVec2 = UVec2::new(256, 32);
const BLOCK_AREA: usize = (BLOCK.x * BLOCK.y) as usize;

type Pixel = [u8; 4];

/// The `size` pixels of `drawing` whose top left is `origin`, as rows of RGBA8 with straight
/// alpha. Tiles of one drawing meet without a seam, and may be of any size.
pub fn rasterise(drawing: &Drawing, origin: UVec2, size: UVec2) -> Vec<u8> {
    let drawing = drawing.with_loose_dashes();
    tile(&drawing, &Ground::new(&drawing), origin, size)
}

/// Hands `take` the same pixels from the top left, in bands of so many `rows`. Each band is painted
/// while the one before is taken.
pub fn rasterise_in_bands<E>(
    drawing: &Drawing,
    size: UVec2,
    rows: u32,
    mut take: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    let drawing = &*drawing.with_loose_dashes();
    let (ground, mut before) = (&Ground::new(drawing), Vec::new());
    for top in (0..size.y).step_by(rows as usize) {
        let (origin, size, mut band) = (
            UVec2::Y * top,
            size.with_y(rows.min(size.y - top)),
            Vec::new(),
        );
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| band = tile(drawing, ground, origin, size));
            take(&before)
        })?;
        before = band;
    }
    take(&before)
}

fn tile(drawing: &Drawing, ground: &Ground, origin: UVec2, size: UVec2) -> Vec<u8> {
    let row_bytes = 4 * size.x as usize;
    let mut picture = vec![0; row_bytes * size.y as usize];
    if picture.is_empty() {
        return picture;
    }
    let prepared = Prepared::new(drawing, ground, origin, size);
    let (first, rest) =
        picture.split_at_mut(row_bytes * size.y.min(BLOCK.y - origin.y % BLOCK.y) as usize);
    let bands = rayon::iter::once(first).chain(rest.par_chunks_mut(row_bytes * BLOCK.y as usize));
    bands
        .enumerate()
        .for_each_init(Painter::new, |painter, (index, band)| {
            let top = ((origin.y / BLOCK.y + index as u32) * BLOCK.y).max(origin.y);
            painter.paint_band(
                &prepared,
                origin.with_y(top),
                size.x,
                band.as_chunks_mut().0,
            );
        });
    picture
}

/// What the painters of all blocks share.
struct Prepared<'a> {
    drawing: &'a Drawing,
    strokes: Vec<&'a Stroke>,
    bins: Bins,
    /// The labels' glyphs. In the bins they follow the drawing's regions.
    letters: Vec<Region>,
    /// For each stroke that is in sight and is not flat.
    strips: Vec<Option<Box<Strip>>>,
    ground: &'a Ground<'a>,
}

impl<'a> Prepared<'a> {
    fn new(drawing: &'a Drawing, ground: &'a Ground, origin: UVec2, size: UVec2) -> Self {
        let strokes: Vec<&Stroke> = drawing.strokes().collect();
        let letters: Vec<Region> = drawing.labels.iter().flat_map(Label::letters).collect();
        let regions: Vec<&Region> = drawing.regions.iter().chain(&letters).collect();
        let bins = Bins::new(&strokes, &regions, origin, size);
        let textures = Textures::default();
        let strip = |(stroke, is_seen): (&&Stroke, &bool)| {
            (*is_seen && !is_flat(stroke)).then(|| Box::new(Strip::new(stroke, &textures)))
        };
        let seen = strokes.par_iter().zip(&bins.is_seen).with_min_len(256);
        Self {
            drawing,
            strips: seen.map(strip).collect(),
            strokes,
            bins,
            letters,
            ground,
        }
    }
}

/// Whether a stroke is only a shape, filled with one colour that covers what lies under it.
fn is_flat(stroke: &Stroke) -> bool {
    let (mark, color) = (&stroke.mark, stroke.points[0].color);
    mark.medium == Medium::Thick
        && mark.texture.is_none()
        && mark.grain == 0.0
        && stroke.points.iter().all(|point| point.color == color)
}

/// One thread's buffers.
struct Painter {
    pixels: Vec<Pixel>,
    /// The block before any stroke, which dry media compare themselves with.
    unmarked: Vec<Pixel>,
    flat: FlatPainter,
    media: MediaPainter,
}

impl Painter {
    fn new() -> Self {
        Self {
            pixels: vec![[0; 4]; BLOCK_AREA],
            unmarked: Vec::new(),
            flat: FlatPainter::new(),
            media: MediaPainter::default(),
        }
    }

    /// Paints `band`, whose rows are `width` long, start at `origin` and lie in one row of blocks.
    fn paint_band(&mut self, prepared: &Prepared, origin: UVec2, width: u32, band: &mut [Pixel]) {
        for column in origin.x / BLOCK.x..(origin.x + width).div_ceil(BLOCK.x) {
            let block = UVec2::new(column, origin.y / BLOCK.y);
            let (corner, (regions, runs)) = (block * BLOCK, prepared.bins.of(block));
            let start = origin.max(corner);
            let count = ((corner.x + BLOCK.x).min(origin.x + width) - start.x) as usize;
            let rows = band.chunks_mut(width as usize);
            let rows = rows.map(|row| &mut row[(start.x - origin.x) as usize..][..count]);
            if let (Some(paper), [], []) = (prepared.ground.even_color(), regions, runs) {
                rows.for_each(|row| row.fill(straight(paper)));
                continue;
            }
            self.paint_block(prepared, corner, regions, runs);
            let inset = (start - corner).as_usizevec2();
            for (row, painted) in rows.zip(self.pixels.chunks(BLOCK.x as usize).skip(inset.y)) {
                row.copy_from_slice(&painted[inset.x..][..count]);
                if prepared.drawing.paper[3] < 1.0 {
                    row.iter_mut().for_each(|pixel| *pixel = straight(*pixel));
                }
            }
        }
    }

    fn paint_block(&mut self, prepared: &Prepared, corner: UVec2, regions: &[u32], runs: &[Run]) {
        prepared.ground.paint(corner, &mut self.pixels);
        let count = prepared.drawing.regions.len();
        let (regions, letters) =
            regions.split_at(regions.partition_point(|&k| (k as usize) < count));
        for &region in regions {
            self.flat.add_region(
                &prepared.drawing.regions[region as usize],
                corner,
                Fill::EvenOdd,
            );
        }
        let is_dry = |run: &Run| prepared.strokes[run.stroke as usize].mark.medium == Medium::Dry;
        if runs.iter().any(is_dry) {
            self.flat.flush(&mut self.pixels);
            self.unmarked.clone_from(&self.pixels);
        }
        for runs in runs.chunk_by(|a, b| a.stroke == b.stroke) {
            let index = runs[0].stroke as usize;
            match &prepared.strips[index] {
                None => self.flat.add_stroke(prepared.strokes[index], runs, corner),
                Some(strip) => {
                    self.flat.flush(&mut self.pixels);
                    let block = media::Block {
                        corner,
                        pixels: &mut self.pixels,
                        unmarked: &self.unmarked,
                        tooth: &prepared.ground.tooth,
                    };
                    self.media.paint(strip, runs, block);
                }
            }
        }
        for &letter in letters {
            self.flat.add_region(
                &prepared.letters[letter as usize - count],
                corner,
                Fill::NonZero,
            );
        }
        self.flat.flush(&mut self.pixels);
    }
}

#[inline]
fn to_bytes(color: Vec4) -> Pixel {
    (color * 255.0 + 0.5)
        .to_array()
        .map(|channel| channel as u8)
}

#[inline]
fn from_bytes(bytes: Pixel) -> Vec4 {
    Vec4::from(bytes.map(f32::from)) * (1.0 / 255.0)
}

#[inline]
fn premultiplied(color: Vec4) -> Vec4 {
    color.with_w(1.0) * color.w
}

#[inline]
fn straight(pixel: Pixel) -> Pixel {
    if matches!(pixel[3], 0 | u8::MAX) {
        return pixel;
    }
    let color = from_bytes(pixel);
    to_bytes((color / color.w).with_w(color.w))
}
