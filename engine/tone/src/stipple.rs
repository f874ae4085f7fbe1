//! Blue noise that follows a spacing on the page, out of points that are fixed to the surface.
//!
//! Each part carries an endless sequence of points: one in each cell of a grid, then one in each
//! cell of a grid twice as fine, and so on. They are taken in that order, and each becomes a dot
//! unless an earlier dot is too near on the page. So dots form a Poisson disc pattern however the
//! surface is foreshortened, and a turn or a zoom changes mainly the last of them to be placed.

use drypoint_cache::{Instance, InstanceId};
use drypoint_marks::noise::hash;
use drypoint_surfaces::Sample;
use glam::{DAffine3, DVec2, DVec3, IVec2, Mat2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::buffer::Texel;
use crate::poisson::{Candidate, Row, spaced_apart};
use crate::tone::Tone;

/// Points tried for each square of the spacing. More would fill gaps that do not show.
const TRIES: f32 = 16.0;
/// Dots keep this share of the spacing apart, which with those tries puts one in each square of it.
const LEAST_DISTANCE: f32 = 0.76;
/// In samples: the coarsest cell that is looked at, and the widest spacing. Wider is bare paper.
const COARSEST_CELL: f32 = 48.0;
const WIDEST_SPACING: f32 = 64.0;
/// Points are ordered in so many steps to a doubling of their density.
const STEPS_A_DOUBLING: f32 = 16.0;
/// A surface that is seen more obliquely than this cosine is taken to be at it.
const LEAST_FACING: f32 = 0.1;

impl Tone {
    /// Dots, each with the spacing round it. `spacings` is an [image](Self::blank_image) of the pixels
    /// wanted from dot to dot, and `seed` chooses the pattern.
    pub fn stipple(&self, spacings: &[f32], seed: u32) -> Vec<(Sample, f32)> {
        let buffer = &self.buffer;
        let to_part = |(instance, index): (&Instance, u32)| {
            let to_view = self.view.part_to_view(&instance.transform);
            let deformed = self.deformed(InstanceId(index));
            // In the file's units, so that the points of all parts have one order.
            let scale = deformed.map_or(to_view.matrix3.x_axis.length(), |_| 1.0);
            (
                DAffine3::from_scale(DVec3::splat(scale)) * to_view.inverse(),
                deformed,
            )
        };
        let to_parts: Vec<_> = self.model.instances.iter().zip(0..).map(to_part).collect();
        let rows = buffer.texels.par_chunks(buffer.width).enumerate();
        let rows = rows.map_init(Vec::new, |found, (y, row)| {
            let covered = row
                .iter()
                .enumerate()
                .filter(|(_, texel)| !texel.is_paper());
            let candidates = covered.filter_map(|(x, texel)| {
                let at = IVec2::new(x as i32, y as i32);
                let spacing = spacings[y * buffer.width + x] / buffer.pitch;
                let seed = hash(seed, texel.instance.0);
                match &to_parts[texel.instance.index()] {
                    (to_part, Some(deformed)) if spacing < WIDEST_SPACING => {
                        let to_rest = deformed.to_rest(texel.face.0) * *to_part;
                        self.candidate(at, texel, &to_rest, spacing, seed)
                    }
                    (to_part, _) => self.candidate(at, texel, to_part, spacing, seed),
                }
            });
            // A row takes no more memory than it fills.
            found.clear();
            found.extend(candidates);
            Row::new(buffer.width, found.clone())
        });
        let mut rows: Vec<Row> = rows.collect();
        let dot = |(y, dot): (usize, &Candidate)| {
            let texel = &buffer.texels[y * buffer.width + dot.column as usize];
            let sample = Sample {
                pixel: buffer.origin + dot.place * buffer.pitch,
                depth: buffer.base_depth + f64::from(dot.depth),
                instance: texel.instance,
                face: texel.face,
            };
            (sample, dot.distance / LEAST_DISTANCE * buffer.pitch)
        };
        let (count, kept) = spaced_apart(&mut rows);
        let mut dots = Vec::with_capacity(count);
        dots.extend(kept.map(dot));
        dots
    }

    /// The earliest of a part's points that falls within one sample, if the spacing has a use for it.
    #[inline]
    fn candidate(
        &self,
        at: IVec2,
        texel: &Texel,
        to_part: &DAffine3,
        spacing: f32,
        seed: u32,
    ) -> Option<Candidate> {
        if !(spacing > 0.0 && spacing < WIDEST_SPACING) {
            return None;
        }
        let (buffer, normal) = (&self.buffer, texel.normal);
        let point = buffer.point(at, texel);
        let width = buffer.view.pixel_size(point.z);
        // How the surface moves, in samples' widths, for a step to the right and for one down.
        let ray = if self.view.is_perspective() {
            (point / point.z).as_vec3()
        } else {
            Vec3::Z
        };
        let slopes = normal.xy() / -normal.dot(ray).min(-LEAST_FACING);
        let turn = to_part.matrix3.as_mat3();
        let steps = [
            turn * (Vec3::X + ray * slopes.x),
            turn * (Vec3::Y + ray * slopes.y),
        ];
        // The grids lie in the plane of two of the part's axes, whichever the surface is most like.
        // The weights keep the borders between them off the 45 degrees that chamfers have.
        let axis = ((turn * normal).abs() * Vec3::new(1.0, 1.06, 1.12)).max_position();
        let [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
        let [right, down] = steps.map(|step| Vec2::new(step[u], step[v]));
        let to_grid = Mat2::from_cols(right, down);
        let (to_page, footprint) = (to_grid.inverse(), to_grid.determinant().abs());
        let position = to_part.transform_point3(point);

        let top = (f64::from(COARSEST_CELL) * width).log2().floor();
        let (mut level, mut cell) = (top as i32, (top.exp2() / width) as f32);
        let mut place = DVec2::new(position[u], position[v]) / top.exp2();
        let seed = hash(seed, axis as u32);
        // In points to a cell: the density up to which points are tried.
        let most = |cell: f32| TRIES * cell * cell / (footprint * spacing * spacing);
        // The coarser grids together hold a third as many points as this one.
        while most(cell) > 1.0 / 3.0 && cell > 0.7 {
            let corner = place.floor();
            let id = [level, corner.x as i64 as i32, corner.y as i64 as i32];
            let id = id
                .into_iter()
                .fold(seed, |sum, value| hash(sum, value as u32));
            let jitter = Vec2::new((id & 0xffff) as f32, (id >> 16) as f32) / 65536.0;
            let offset = to_page * ((jitter - (place - corner).as_vec2()) * cell);
            if offset.abs().max_element() <= 0.5 {
                let density = 1.0 / 3.0 + hash(id, 0) as f32 / u32::MAX as f32;
                return (density < most(cell)).then(|| Candidate {
                    place: at.as_vec2() + 0.5 + offset,
                    distance: LEAST_DISTANCE * spacing,
                    depth: texel.depth + slopes.dot(offset) * width as f32,
                    column: at.x as u32,
                    order: ((density.log2() - 2.0 * level as f32) * STEPS_A_DOUBLING).floor()
                        as i16,
                });
            }
            (level, cell, place) = (level - 1, cell / 2.0, place * 2.0);
        }
        None
    }
}
