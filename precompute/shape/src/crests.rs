//! Ridges and valleys (Ohtake, Belyaev and Seidel 2004): zero crossings of the derivative of the
//! sharper curvature along its direction.

use drypoint_cache::LineKind;
use fearless_simd::prelude::*;

use crate::harmonics::Jets;
use crate::lanes::{Floats, Ids, LANES, Mask, gather, only, rows};
use crate::vectors::Vec3s;

/// Radians that the surface must turn across a line, in one sigma, for the line to be kept at all.
const LEAST_TURN: f32 = 0.01;

/// What one family sees at a vertex: its [`rise`](Fields::rise) and [`turn`](Fields::turn).
pub type Field = [f32; 4];

/// A [`Field`] in each lane.
#[derive(Clone, Copy)]
pub struct Fields<S: Simd> {
    /// Across the line and the way that curvature rises, as long as its derivative. It is zero
    /// where the family has no line, and only there.
    pub rise: Vec3s<S>,
    /// How sharp the line is.
    pub turn: Floats<S>,
    /// The length of `rise`.
    pub size: Floats<S>,
}

impl<S: Simd> Fields<S> {
    #[inline(always)]
    pub fn gather(simd: S, fields: &[Field], vertices: &Ids) -> Self {
        let [x, y, z, turn] = gather(simd, fields, vertices);
        let rise = Vec3s::new(x, y, z);
        Self {
            rise,
            turn,
            size: rise.length(),
        }
    }

    /// Whether a line runs between the two.
    #[inline(always)]
    pub fn opposes(self, other: Self) -> Mask<S> {
        self.rise
            .dot(other.rise)
            .simd_lt(self.size * other.size * -0.5)
    }

    /// Where it does, as a share of the way to `other`.
    #[inline(always)]
    pub fn crossing(self, other: Self) -> Floats<S> {
        self.size / (self.size + other.size)
    }
}

#[inline(always)]
pub fn fields<S: Simd>(jets: &Jets<S>, family: LineKind) -> [Field; LANES] {
    let sign = if family == LineKind::Valley {
        -1.0
    } else {
        1.0
    };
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
    rows([rise.x, rise.y, rise.z, turn])
}
