//! Scan conversion. A pixel belongs to a triangle if its centre is inside, or on the top or left
//! edge. Each edge is walked downwards, so the faces on its two sides agree where it is.
//!
//! Everything is `#[inline(always)]`, or it would not be compiled for the instruction set that is
//! chosen at run time.

use drypoint_lanes::{Floats, LANES, Vec3s};
use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};

use crate::canvas::{BLOCK, Canvas, Coplanar, TILE};
use crate::lanes_of;

/// The corners of sixteen triangles, in clip space.
pub type Corners<S> = [[Floats<S>; 4]; 3];

/// In a box of more blocks across than this, it pays to find which of them each row of blocks meets.
const NARROW: usize = 4;

/// Draws the triangles of `lanes`, but for those whose area has the sign of `backwards`.
#[inline(always)]
pub fn fill<S: Simd>(
    canvas: &mut Canvas,
    [a, b, c]: [Vec3s<S>; 3],
    numbers: &[u32; LANES],
    lanes: u64,
    backwards: f32,
) {
    let area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    let (columns, has_columns) = blocks(canvas, 0, [a.x, b.x, c.x]);
    let (rows, has_rows) = blocks(canvas, 1, [a.y, b.y, c.y]);
    let lanes = lanes & has_columns & has_rows & (area * backwards).simd_le(0.0).to_bitmask();
    if lanes != 0 {
        let triangles = Triangles::new([a, b, c], columns, rows);
        for lane in lanes_of(lanes) {
            triangles.fill(canvas, lane, numbers[lane]);
        }
    }
}

/// To pixels and nearness.
#[inline(always)]
pub fn project<S: Simd>(corners: &Corners<S>) -> [Vec3s<S>; 3] {
    let mut points = [Vec3s::zero(corners[0][0].simd); 3];
    for (point, &[x, y, z, w]) in points.iter_mut().zip(corners) {
        *point = Vec3s::new(x, y, z) * w.recip();
    }
    points
}

/// Along an axis, the first and the last of the canvas's blocks that have a pixel's centre among
/// these coordinates; and the lanes in which there is any.
#[inline(always)]
fn blocks<S: Simd>(
    canvas: &Canvas,
    axis: usize,
    [a, b, c]: [Floats<S>; 3],
) -> ([i32x16<S>; 2], u64) {
    let (origin, side) = (
        canvas.origin[axis] as f32,
        (canvas.tiles[axis] * TILE) as f32,
    );
    let first = (a.min(b).min(c).ceil() - origin).max(0.0);
    let past = (a.max(b).max(c).ceil() - origin).min(side);
    let share = 1.0 / BLOCK as f32;
    let ends = [(first * share).to_int(), ((past - 1.0) * share).to_int()];
    (ends, first.simd_lt(past).to_bitmask())
}

/// Sixteen triangles, ready to fill. The long edge runs from the top corner to the bottom one.
struct Triangles<S: Simd> {
    top: Vec3s<S>,
    middle: Vec3s<S>,
    bottom_y: Floats<S>,
    /// The step in x from row to row: of the long edge, and of those above and below the middle.
    slopes: [Floats<S>; 3],
    /// The step in nearness down the long edge, and from there along a row. A sliver's plane could
    /// not be found as precisely.
    steps: [Floats<S>; 2],
    /// The least and the most nearness. A face that is all but edge on has wild steps.
    limits: [Floats<S>; 2],
    columns: [i32x16<S>; 2],
    rows: [i32x16<S>; 2],
}

#[inline(always)]
fn downwards<S: Simd>(a: Vec3s<S>, b: Vec3s<S>) -> (Vec3s<S>, Vec3s<S>) {
    let is_above = a.y.simd_le(b.y);
    (Vec3s::select(is_above, a, b), Vec3s::select(is_above, b, a))
}

impl<S: Simd> Triangles<S> {
    #[inline(always)]
    fn new([a, b, c]: [Vec3s<S>; 3], columns: [i32x16<S>; 2], rows: [i32x16<S>; 2]) -> Self {
        let (upper, lower) = downwards(a, b);
        let (lower, bottom) = downwards(lower, c);
        let (top, middle) = downwards(upper, lower);
        let (long, upper, lower) = (bottom - top, middle - top, bottom - middle);
        let slopes = [long.x / long.y, upper.x / upper.y, lower.x / lower.y];
        let down = long.z / long.y;
        Self {
            top,
            middle,
            bottom_y: bottom.y,
            slopes,
            steps: [
                down,
                (upper.z - upper.y * down) / (upper.x - upper.y * slopes[0]),
            ],
            limits: [a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z)],
            columns,
            rows,
        }
    }

    /// From here on, the lanes are the pixels of a block.
    #[inline(always)]
    fn fill(&self, canvas: &mut Canvas, lane: usize, number: u32) {
        let (simd, top, middle) = (self.top.x.simd, self.top.lane(lane), self.middle.lane(lane));
        let [left, upper] = [canvas.origin[0] as f32, canvas.origin[1] as f32];
        let xs = Floats::from_fn(simd, |pixel| (pixel % BLOCK) as f32) + left;
        let ys = Floats::from_fn(simd, |pixel| (pixel / BLOCK) as f32) + upper;
        let columns = self.columns[0][lane] as usize..self.columns[1][lane] as usize + 1;
        for row in self.rows[0][lane]..self.rows[1][lane] + 1 {
            let y = ys + (row * BLOCK as i32) as f32;
            let below = y - top.y;
            let long = below * self.slopes[0][lane] + top.x;
            let short = y.simd_lt(middle.y).select(
                below * self.slopes[1][lane] + top.x,
                (y - middle.y) * self.slopes[2][lane] + middle.x,
            );
            let is_inside = y.simd_ge(top.y) & y.simd_lt(self.bottom_y[lane]);
            let from = is_inside.select(long.min(short), Floats::splat(simd, f32::MAX));
            let to = is_inside.select(long.max(short), Floats::splat(simd, 0.0));
            let on_long = below * self.steps[0][lane] + top.z;

            let mut columns = columns.clone();
            if columns.len() > NARROW {
                let block = |x: f32| (x - left) as u32 as usize / BLOCK;
                columns.start = columns.start.max(block(from.reduce_min()));
                columns.end = columns.end.min(block(to.reduce_max()) + 1);
            }
            let mut x = xs + (columns.start as i32 * BLOCK as i32) as f32;
            let first = row as usize * 2 * canvas.tiles[0];
            for block in first + columns.start..first + columns.end {
                let own = (x - long) * self.steps[1][lane] + on_long;
                let [least, most] = [self.limits[0][lane], self.limits[1][lane]];
                // Unlike `max`, this is sure to replace what is not a number.
                let own = own
                    .simd_gt(least)
                    .select(own, Floats::splat(simd, least))
                    .min(most);
                let before = Floats::load_array_ref(simd, &canvas.nearness[block].0);
                let mut wins = x.simd_ge(from) & x.simd_lt(to);
                if let Some(Coplanar { slope, offset }) = canvas.coplanar {
                    let (lead, root) = (own - before, own * slope + offset);
                    let faces = u32x16::load_array_ref(simd, &canvas.faces[block].0);
                    let wins_tie = lead.simd_gt(-(root * root)) & faces.simd_gt(number);
                    wins &= lead.simd_gt(root * root) | wins_tie;
                    canvas.faces[block].0 = *wins.select(u32x16::splat(simd, number), faces);
                } else {
                    wins &= own.simd_gt(before);
                }
                canvas.nearness[block].0 = *wins.select(own, before);
                x += BLOCK as f32;
            }
        }
    }
}
