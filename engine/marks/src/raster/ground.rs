//! What lies under fills and strokes: the paper, and the drawing's underlay.

use std::sync::Arc;

use glam::{IVec2, UVec2, Vec2, Vec4};

use super::tooth::Tooth;
use super::{BLOCK, Pixel, from_bytes, premultiplied, to_bytes};
use crate::{Drawing, Image};

pub(super) struct Ground<'a> {
    drawing: &'a Drawing,
    pub tooth: Arc<Tooth>,
    /// One repeat of the paper, in rows as long as the tooth's. Smooth paper has one pixel.
    paper: Vec<Pixel>,
}

impl<'a> Ground<'a> {
    pub fn new(drawing: &'a Drawing) -> Self {
        let (canvas, color) = (&drawing.canvas, Vec4::from(drawing.paper));
        let has_grain = drawing.strokes().any(|stroke| stroke.mark.grain > 0.0);
        let tooth = match canvas.tooth > 0.0 || has_grain {
            true => Tooth::at_scale(canvas.scale),
            false => Arc::default(),
        };
        let lit = |light: f32| {
            let color = (color * light).min(Vec4::ONE).with_w(color.w);
            to_bytes(premultiplied(color))
        };
        let paper = match canvas.tooth > 0.0 {
            true => tooth.lighting(canvas.tooth).into_iter().map(lit).collect(),
            false => vec![lit(1.0)],
        };
        Self {
            drawing,
            tooth,
            paper,
        }
    }

    /// The colour of every pixel, if they are all alike.
    pub fn even_color(&self) -> Option<Pixel> {
        match (
            &self.paper[..],
            &self.drawing.canvas.image,
            &self.drawing.underlay,
        ) {
            (&[color], None, None) => Some(color),
            _ => None,
        }
    }

    pub fn paint(&self, corner: UVec2, pixels: &mut [Pixel]) {
        if let Some(color) = self.even_color() {
            return pixels.fill(color);
        }
        let (drawing, side) = (self.drawing, self.paper.len().isqrt());
        for (y, row) in (corner.y..).zip(pixels.chunks_mut(BLOCK.x as usize)) {
            let repeat = self.paper[y as usize % side * side..][..side].iter();
            let paper = repeat.cycle().skip(corner.x as usize % side);
            row.iter_mut()
                .zip(paper)
                .for_each(|(pixel, paper)| *pixel = *paper);
            if drawing.canvas.image.is_none() && drawing.underlay.is_none() {
                continue;
            }
            for (x, pixel) in (corner.x..).zip(row) {
                let centre = UVec2::new(x, y).as_vec2() + 0.5;
                if let Some(image) = &drawing.canvas.image {
                    let tint = sample(image, centre / drawing.canvas.scale, IVec2::rem_euclid);
                    *pixel = to_bytes(from_bytes(*pixel) * (tint + 1.0 - tint.w));
                }
                if let Some(image) = &drawing.underlay {
                    let point = centre * (image.size.as_vec2() / drawing.size.as_vec2());
                    let over = sample(image, point, |at, size| at.clamp(IVec2::ZERO, size - 1));
                    *pixel = to_bytes(over + from_bytes(*pixel) * (1.0 - over.w));
                }
            }
        }
    }
}

/// Bilinear and premultiplied. `inside` brings a place beyond the image's size back into it.
#[inline]
fn sample(image: &Image, point: Vec2, inside: impl Fn(IVec2, IVec2) -> IVec2) -> Vec4 {
    let low = (point - 0.5).floor();
    let blend = point - 0.5 - low;
    let texel = |x: f32, y: f32| {
        let at = inside((low + Vec2::new(x, y)).as_ivec2(), image.size.as_ivec2()).as_uvec2();
        premultiplied(from_bytes(
            image.pixels[(at.y * image.size.x + at.x) as usize],
        ))
    };
    if blend == Vec2::ZERO {
        return texel(0.0, 0.0);
    }
    let row = |y: f32| texel(0.0, y).lerp(texel(1.0, y), blend.x);
    row(0.0).lerp(row(1.0), blend.y)
}
