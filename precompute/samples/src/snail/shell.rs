//! A tube swept along a logarithmic spiral, as a real shell grows (Raup 1966).

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DVec2, DVec3, dvec2, dvec3};

use super::{blend, hump, ramp};

/// How much larger each whorl is than the one before.
const GROWTH: f64 = 1.85;
const WHORLS: i32 = 4;
/// The centre of the tube at the mouth: from the axis, and along it from the apex.
const CENTRE: DVec2 = dvec2(0.66, -1.25);
const RADIUS: f64 = 0.62;
/// In a whorl.
const KNOBS: f64 = 13.0;
const RIBS: f64 = 3.0 * KNOBS;

pub struct Shell {
    /// To coordinates with the apex at the origin, the spire along +Z, and the mouth towards +X.
    to_local: DAffine3,
}

impl Shell {
    pub fn new() -> Self {
        let spire = dvec3(-0.12, -1.0, 0.3).normalize();
        let mouth = dvec3(0.86, 0.0, -0.5).reject_from(spire).normalize();
        let apex = dvec3(-0.55, 0.02, 1.33) - spire * CENTRE.y;
        // Mirrored, so that the last whorl comes over the top and down in front.
        let placed = DAffine3::from_cols(mouth, mouth.cross(spire), spire, apex);
        Self {
            to_local: placed.inverse(),
        }
    }

    pub fn distance(&self, point: DVec3, is_carved: bool) -> f64 {
        let local = self.to_local.transform_point3(point);
        let bound = (local - dvec3(0.0, 0.0, CENTRE.y)).length() - 1.5;
        if bound > 0.25 {
            return bound;
        }
        let section = dvec2(local.truncate().length(), local.z);
        // From a little past the mouth, backwards.
        let first = (local.y.atan2(local.x) - 1.0).rem_euclid(TAU) + 1.0 - TAU;
        let mut scale = (first / TAU * GROWTH.ln()).exp();
        // A cone within the whorls closes the gaps between them, and ends in the apex.
        let depth = (-local.z).clamp(0.16, 1.2);
        let mut distance = (section - dvec2(0.0, -depth)).length() - 0.09 - 0.46 * (depth - 0.16);
        let lip = (dvec2(local.x, local.z) - CENTRE - dvec2(0.08, 0.02)).length() - RADIUS - 0.01;
        distance = blend(distance, dvec2(lip, local.y).length() - 0.1, 0.12);
        for whorl in 0..=WHORLS {
            let angle = first - TAU * f64::from(whorl);
            distance = blend(
                distance,
                tube(section, angle, scale, is_carved),
                0.12 * scale.sqrt(),
            );
            scale /= GROWTH;
        }
        distance
    }
}

/// `angle` is 0 at the mouth and falls towards the apex.
fn tube(section: DVec2, angle: f64, scale: f64, is_carved: bool) -> f64 {
    let offset = section - CENTRE * scale;
    let mut distance = offset.length() - RADIUS * scale;
    let nearness =
        ramp(0.6 * scale, 0.35 * scale, distance) * ramp(-0.4 * scale, -0.2 * scale, distance);
    if nearness > 0.0 && scale > 0.12 {
        distance -= nearness * scale * relief(angle, offset.to_angle(), scale, is_carved);
    }
    // Past the mouth it dwindles to nothing within the body.
    // At the other end it does the same within the apex.
    distance + 0.9 * ramp(-0.05, 1.0, angle) + 0.2 * ramp(0.13, 0.06, scale)
}

/// `round` goes round the tube: 0 faces away from the axis, and a quarter turn faces the apex.
fn relief(angle: f64, round: f64, scale: f64, is_carved: bool) -> f64 {
    let outside = ramp(PI, 2.0, round.abs());
    // The lines of growth sweep back at the shoulder.
    let growth = angle + 0.1 * (1.6 * round - 0.3).sin();
    let wave = |count: f64| 0.5 + 0.5 * (count * growth).cos();
    let (knob, rib) = (
        wave(KNOBS).powi(2),
        if is_carved { wave(RIBS) } else { 0.5 },
    );
    let crown = hump(round - 0.62, 0.42) * (0.035 + 0.16 * knob);
    let lower_crown = hump(round + 0.42, 0.3) * (0.03 + 0.07 * knob);
    let cords =
        0.028 * (hump(round - 0.06, 0.16) + hump(round + 0.95, 0.18) + hump(round + 1.35, 0.18));
    // Detail fades where the mesh could not hold it.
    let ribs = 0.05
        * rib
        * (1.0 - hump(round - 0.62, 0.45))
        * scale.sqrt()
        * ramp(0.2, 0.62, scale * (CENTRE.x + RADIUS * round.cos()));
    let ornament = (crown + lower_crown + cords) * ramp(0.12, 0.5, scale) + ribs;
    outside * ornament * ramp(0.0, -0.2, angle)
}
