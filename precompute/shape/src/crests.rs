//! Ridges and valleys (Ohtake, Belyaev and Seidel 2004): zero crossings of the derivative of the
//! sharper curvature along its direction, found on the mesh's edges.

use bytemuck::{Pod, Zeroable};
use drypoint_cache::LineKind;
use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use glam::Vec3;
use rayon::prelude::*;

use crate::Surface;
use crate::jets::Jets;
use crate::lanes::{Floats, Ids, LANES, Mask, gather, items, only, per_block, rows};
use crate::vectors::Vec3s;

pub const FAMILIES: [LineKind; 2] = [LineKind::Ridge, LineKind::Valley];
/// Radians that the surface must turn across a line, in one sigma, for the line to be kept at all.
const LEAST_TURN: f32 = 0.01;

/// What one family sees at a vertex.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Field {
    /// Across the line and the way that curvature rises, as long as its derivative. It is zero
    /// where the family has no line, and only there.
    pub rise: Vec3,
    /// How sharp the line is.
    pub turn: f32,
}

/// A field for each of [`FAMILIES`].
pub type Fields = [Field; 2];

#[inline(always)]
pub fn fields<S: Simd>(jets: &Jets<S>) -> [Fields; LANES] {
    let ([a, b, c, d], [e, f, g, h]) = (field(jets, 1.0), field(jets, -1.0));
    bytemuck::cast(rows([a, b, c, d, e, f, g, h]))
}

/// `sign` is that of the family's curvature.
#[inline(always)]
fn field<S: Simd>(jets: &Jets<S>, sign: f32) -> [Floats<S>; 4] {
    let jet = &jets.harmonics;
    let spread = jet.deviator.length();
    // The sharper curvature less the other, or half the other on a saddle: a dome has no crest.
    let turn = (spread * 2.0).min(jet.mean * (1.5 * sign) + spread * 0.5);
    let across = (jet.deviator * sign).half_angle();
    let thrice = across.rotate(across).rotate(across);
    let derivative = (jet.slope.dot(across) + jet.skew.dot(thrice)) * sign;
    // On a plane of symmetry it is exactly zero, and would point to neither side.
    let derivative = derivative.abs().max(1e-12).copysign(derivative);
    let rise = jets.frame.lift(across) * only(turn.simd_ge(LEAST_TURN), derivative);
    [rise.x, rise.y, rise.z, turn]
}

/// For each family and face, the two edges that its line joins, as bits.
pub fn crossed_edges(surface: &Surface, fields: &[Fields]) -> [Vec<u8>; 2] {
    let faces: &[[f32; 4]] = bytemuck::cast_slice(&surface.geometry.faces);
    let fields: &[[f32; 8]] = bytemuck::cast_slice(fields);
    let blocks = per_block!(faces.len(), |simd, block| {
        let [a, b, c, _] = gather(simd, faces, &block.ids);
        let a = Corner::gather(simd, surface, fields, &a.to_bits());
        let b = Corner::gather(simd, surface, fields, &b.to_bits());
        let c = Corner::gather(simd, surface, fields, &c.to_bits());
        (crossed(a[0], b[0], c[0]), crossed(a[1], b[1], c[1]))
    });
    let (ridges, valleys) = blocks.unzip();
    [ridges, valleys].map(|blocks| items(blocks, faces.len()))
}

#[derive(Clone, Copy)]
struct Corner<S: Simd> {
    position: Vec3s<S>,
    rise: Vec3s<S>,
    /// The length of `rise`.
    size: Floats<S>,
}

impl<S: Simd> Corner<S> {
    /// One for each family.
    #[inline(always)]
    fn gather(simd: S, surface: &Surface, fields: &[[f32; 8]], vertices: &Ids) -> [Self; 2] {
        let position = surface.positions(simd, vertices);
        let [a, b, c, _, e, f, g, _] = gather(simd, fields, vertices);
        let (ridge, valley) = (Vec3s::new(a, b, c), Vec3s::new(e, f, g));
        [Self::new(position, ridge), Self::new(position, valley)]
    }

    #[inline(always)]
    fn new(position: Vec3s<S>, rise: Vec3s<S>) -> Self {
        let size = rise.length();
        Self {
            position,
            rise,
            size,
        }
    }

    /// Whether the line crosses the edge to `other`, and where. It depends on the edge alone, so
    /// the faces on its two sides agree.
    #[inline(always)]
    fn crossing(self, other: Self) -> (Mask<S>, Vec3s<S>) {
        let is_opposed = self
            .rise
            .dot(other.rise)
            .simd_lt(self.size * other.size * -0.5);
        let share = self.size / (self.size + other.size);
        (is_opposed, (other.position - self.position) * share)
    }
}

#[inline(always)]
fn crossed<S: Simd>(a: Corner<S>, b: Corner<S>, c: Corner<S>) -> [u8; LANES] {
    let simd = a.size.simd;
    let mut edges = u32x16::splat(simd, 0);
    edges = cuts_off(a, b, c).select(u32x16::splat(simd, 0b101), edges);
    edges = cuts_off(b, c, a).select(u32x16::splat(simd, 0b011), edges);
    edges = cuts_off(c, a, b).select(u32x16::splat(simd, 0b110), edges);
    let mut bytes = [0; LANES];
    for lane in 0..LANES {
        bytes[lane] = edges[lane] as u8;
    }
    bytes
}

/// Whether a line parts `apex` from the other two corners, and curvature rises from there to it.
#[inline(always)]
fn cuts_off<S: Simd>(apex: Corner<S>, b: Corner<S>, c: Corner<S>) -> Mask<S> {
    let ((crosses_first, first), (crosses_second, second)) = (apex.crossing(b), apex.crossing(c));
    let along = second - first;
    let to_line = first * along.length_squared() - along * first.dot(along);
    crosses_first & crosses_second & !b.crossing(c).0 & apex.rise.dot(to_line).simd_ge(0.0)
}
