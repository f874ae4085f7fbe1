//! What lies under the strokes: the paper, and flat fills.

use glam::{UVec2, Vec2, Vec4};
use rayon::prelude::*;

use super::tooth::Tooth;
use super::{from_bytes, to_bytes};
use crate::{Drawing, Image, Region};

/// Scan lines to a row of pixels. Along a line, coverage is exact.
const SCAN_LINES: usize = 8;

pub(super) fn paint(drawing: &Drawing, tooth: &Tooth, origin: UVec2, size: UVec2) -> Vec<[u8; 4]> {
    let (canvas, paper, width) = (&drawing.canvas, Vec4::from(drawing.paper), size.x as usize);
    let mut picture = vec![to_bytes(paper); width * size.y as usize];
    if picture.is_empty() {
        return picture;
    }
    if canvas.tooth > 0.0 {
        let lit = |light: f32| to_bytes((paper.truncate() * light).extend(paper.w));
        let repeat: Vec<[u8; 4]> = tooth.lighting(canvas.tooth).into_iter().map(lit).collect();
        let side = tooth.side as usize;
        for (y, row) in (origin.y as usize..).zip(picture.chunks_mut(width)) {
            let source = repeat[y % side * side..][..side]
                .iter()
                .cycle()
                .skip(origin.x as usize % side);
            row.iter_mut()
                .zip(source)
                .for_each(|(pixel, lit)| *pixel = *lit);
        }
    }
    if let Some(image) = &canvas.image {
        picture
            .par_chunks_mut(width)
            .enumerate()
            .for_each(|(y, row)| {
                for (x, pixel) in (0..).zip(row) {
                    let tint = sample(
                        image,
                        ((origin + UVec2::new(x, y as u32)).as_vec2() + 0.5) / canvas.scale,
                    );
                    *pixel =
                        to_bytes(from_bytes(*pixel) * Vec4::ONE.lerp(tint.with_w(1.0), tint.w));
                }
            });
    }
    for region in &drawing.regions {
        fill(region, origin, size, &mut picture);
    }
    picture
}

/// Bilinear, with the image repeated both ways.
fn sample(image: &Image, point: Vec2) -> Vec4 {
    let place = point - 0.5 + image.size.as_vec2();
    let (cell, blend) = (place.as_uvec2(), place.fract());
    let texel = |x: u32, y: u32| {
        let at = cell.saturating_add(UVec2::new(x, y)) % image.size;
        from_bytes(image.pixels[(at.y * image.size.x + at.x) as usize])
    };
    texel(0, 0)
        .lerp(texel(1, 0), blend.x)
        .lerp(texel(0, 1).lerp(texel(1, 1), blend.x), blend.y)
}

fn fill(region: &Region, origin: UVec2, size: UVec2, picture: &mut [[u8; 4]]) {
    let (width, lines) = (size.x as usize, SCAN_LINES as f32);
    let first_line = origin.y as usize * SCAN_LINES;
    let end_line = first_line + size.y as usize * SCAN_LINES;
    let mut crossings: Vec<(usize, f32)> = Vec::new();
    for ring in &region.rings {
        for (a, b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            let line_after =
                |y: f32| ((y * lines - 0.5).ceil() as usize).clamp(first_line, end_line);
            crossings.extend(
                (line_after(a.y.min(b.y))..line_after(a.y.max(b.y))).map(|line| {
                    let x = a.x + (b.x - a.x) * ((line as f32 + 0.5) / lines - a.y) / (b.y - a.y);
                    (
                        line - first_line,
                        (x - origin.x as f32).clamp(0.0, size.x as f32),
                    )
                }),
            );
        }
    }
    crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    // How coverage changes from each pixel to the next.
    let mut steps = vec![0.0_f32; width + 2];
    let color = Vec4::from(region.color);
    for row in crossings.chunk_by(|a, b| a.0 / SCAN_LINES == b.0 / SCAN_LINES) {
        let (mut first, mut last) = (width, 0);
        for line in row.chunk_by(|a, b| a.0 == b.0) {
            for (&(_, x), sign) in line
                .iter()
                .zip([1.0 / lines, -1.0 / lines].into_iter().cycle())
            {
                steps[x as usize] += sign * (1.0 - x.fract());
                steps[x as usize + 1] += sign * x.fract();
                (first, last) = (first.min(x as usize), last.max(x as usize + 1));
            }
        }
        let pixels = &mut picture[row[0].0 / SCAN_LINES * width..][..width];
        let mut coverage = 0.0;
        for (x, step) in steps.iter_mut().enumerate().take(last + 1).skip(first) {
            coverage += std::mem::take(step);
            if x < width && coverage > 1e-3 {
                pixels[x] = over(color, coverage.min(1.0) * color.w, pixels[x]);
            }
        }
    }
}

fn over(color: Vec4, alpha: f32, under: [u8; 4]) -> [u8; 4] {
    if alpha > 0.999 {
        return to_bytes(color);
    }
    let under = from_bytes(under);
    let mixed = (under.with_w(1.0) * under.w).lerp(color.with_w(1.0), alpha);
    to_bytes((mixed / mixed.w.max(1e-6)).with_w(mixed.w))
}
