//! The soft parts: a frilled foot, a neck with pebbled skin, and four tentacles.

use glam::{DVec2, DVec3, DVec4, dvec2, dvec3, dvec4};

use super::{blend, hump, ramp, trim};

/// A curved, tapering rod: spheres (x, y, z, radius) and the cones between them.
struct Limb {
    joints: Vec<DVec4>,
    /// A sphere round it all.
    bound: (DVec3, f64),
}

impl Limb {
    /// Along a cubic Bézier curve.
    fn new([a, b, c, d]: [DVec4; 4]) -> Self {
        const JOINTS: u32 = 8;
        let point = |i| {
            let t = f64::from(i) / f64::from(JOINTS);
            let s = 1.0 - t;
            a * s * s * s + 3.0 * s * t * (b * s + c * t) + d * t * t * t
        };
        let joints: Vec<_> = (0..=JOINTS).map(point).collect();
        let centre = (a + d).truncate() / 2.0;
        let reach = |joint: &DVec4| joint.truncate().distance(centre) + joint.w;
        let bound = (centre, joints.iter().map(reach).fold(0.0, f64::max));
        Self { joints, bound }
    }

    fn distance(&self, point: DVec3) -> f64 {
        let bound = point.distance(self.bound.0) - self.bound.1;
        if bound > 0.25 {
            return bound;
        }
        let cone = |[from, to]: &[DVec4; 2]| {
            let along = (to - from).truncate();
            let t = (point - from.truncate()).dot(along) / along.length_squared();
            let nearest = from.lerp(*to, t.clamp(0.0, 1.0));
            point.distance(nearest.truncate()) - nearest.w
        };
        self.joints
            .array_windows()
            .map(cone)
            .fold(f64::MAX, f64::min)
    }
}

pub struct Body {
    /// Each with the radius of the bulb at its tip.
    tentacles: Vec<(Limb, f64)>,
}

/// Where the tail and the head end.
const TAIL: f64 = -2.75;
const NOSE: f64 = 2.3;

impl Body {
    pub fn new() -> Self {
        let tentacle = |points: [[f64; 3]; 4], root: f64, tip: f64, bulb: f64| {
            let radii = [root, 1.2 * tip, tip, tip];
            let joint = |i: usize| dvec4(points[i][0], points[i][1], points[i][2], radii[i]);
            (Limb::new(std::array::from_fn(joint)), bulb)
        };
        let tentacles = vec![
            tentacle(
                [
                    [1.95, -0.16, 1.2],
                    [2.1, -0.3, 1.6],
                    [2.2, -0.5, 1.9],
                    [2.5, -0.78, 2.15],
                ],
                0.13,
                0.055,
                0.105,
            ),
            tentacle(
                [
                    [1.95, 0.16, 1.2],
                    [2.1, 0.3, 1.6],
                    [2.15, 0.4, 2.0],
                    [2.35, 0.62, 2.35],
                ],
                0.13,
                0.055,
                0.105,
            ),
            tentacle(
                [
                    [2.15, -0.17, 0.9],
                    [2.35, -0.28, 0.9],
                    [2.5, -0.4, 0.85],
                    [2.6, -0.52, 0.72],
                ],
                0.1,
                0.052,
                0.068,
            ),
            tentacle(
                [
                    [2.15, 0.17, 0.9],
                    [2.35, 0.28, 0.9],
                    [2.5, 0.38, 0.88],
                    [2.66, 0.48, 0.8],
                ],
                0.1,
                0.052,
                0.068,
            ),
        ];
        Self { tentacles }
    }

    pub fn distance(&self, point: DVec3, is_carved: bool) -> f64 {
        // The tail swings to one side.
        let swing = 0.4 * ramp(-0.6, TAIL - 0.8, point.x);
        let straight = point + DVec3::Y * swing;
        let mut distance = blend(trunk(straight, is_carved), foot(straight), 0.28);
        // The mantle swells out of the shell's mouth.
        let mantle = (point - dvec3(-0.38, -0.03, 0.74)).length() - 0.56;
        distance = blend(distance, mantle, 0.15);
        for (limb, bulb) in &self.tentacles {
            let rod = limb.distance(point);
            let tip = limb.joints[limb.joints.len() - 1].truncate();
            distance = blend(distance, blend(rod, point.distance(tip) - bulb, 0.08), 0.16);
        }
        trim(distance, -point.z, 0.14)
    }
}

/// How far the front of the body is lifted off the ground.
fn lift(x: f64) -> f64 {
    0.85 * ramp(0.55, 2.6, x)
}

fn trunk(point: DVec3, is_carved: bool) -> f64 {
    let x = blend(point.x, NOSE - 0.32, 0.7).max(TAIL + 0.35);
    let radius = 0.07 + 0.43 * ramp(TAIL - 0.2, -0.3, x) - 0.17 * ramp(0.5, 1.7, x)
        + 0.05 * hump(x - 2.0, 0.5);
    let height = 0.08 + 0.3 * ramp(TAIL, 0.3, x) + lift(x);
    let offset = point - dvec3(x, 0.0, height);
    let distance = offset.length() - radius;
    let nearness = ramp(0.2, 0.1, distance.abs());
    if nearness == 0.0 {
        return distance;
    }
    let round = offset.y.atan2(offset.z);
    // Where the neck rises, the rows lean with it.
    let along = point.x + 0.55 * offset.z * hump(point.x - 1.6, 1.5);
    let extent = ramp(2.0, 1.45, round.abs()) * ramp(2.1, 1.3, along) * ramp(0.12, 0.42, radius);
    if extent == 0.0 {
        return distance;
    }
    // The pebbles lie in rows that fan back and down from the neck.
    let cells = dvec2(
        4.0 * along + 0.8 * (round * round + 0.1).sqrt(),
        1.8 * round,
    );
    distance - nearness * extent * 0.065 * if is_carved { pebbles(cells) } else { 0.5 }
}

/// A thin sole, whose rim ripples.
fn foot(point: DVec3) -> f64 {
    let x = blend(point.x, 1.55, 0.5).max(TAIL + 0.1);
    let width = 0.1 + 0.66 * ramp(TAIL - 0.7, -0.7, x) - 0.5 * ramp(0.3, 1.9, x);
    let plan = dvec2(point.x - x, point.y);
    let rough = dvec2(
        (plan.length() - width).max(0.0),
        point.z - 0.05 - lift(point.x) * 1.12,
    );
    if rough.length() > 0.6 {
        return rough.length() - 0.25;
    }
    let along = point.x + 0.16 * (2.3 * point.x).sin();
    let phase = 9.5 * along + 2.0 * point.y;
    let edge =
        ramp(0.45, 1.1, plan.length() / width) * ramp(0.1, 0.5, width) * ramp(1.6, 0.7, point.x);
    let ripple = edge * 0.08 * (1.0 + phase.sin());
    let scallop = edge * 0.04 * (phase + 2.2).sin();
    dvec2((plan.length() - width - scallop).max(0.0), rough.y - ripple).length() - 0.075
}

/// Domes of about unit size, from about 0 in the furrows between them to 1.
fn pebbles(at: DVec2) -> f64 {
    let (mut nearest, home) = (2.0, at.floor());
    for i in 0..9 {
        let cell = home + dvec2(f64::from(i % 3 - 1), f64::from(i / 3 - 1));
        let hash =
            (cell.x as i32).wrapping_mul(0x2c1b_3c6d) ^ (cell.y as i32).wrapping_mul(0x297a_2d39);
        let [_, _, u, v] = (hash ^ hash >> 15).wrapping_mul(0x5bd1_e995).to_le_bytes();
        let stagger = dvec2(0.5 * f64::from(cell.y as i32 & 1) - 0.25, 0.0);
        let jitter = dvec2(u.into(), v.into()) / 255.0 - 0.5;
        let seed = cell + 0.5 + stagger + dvec2(0.4, 0.25) * jitter;
        nearest = blend(nearest, at.distance_squared(seed), 0.38);
    }
    1.0 - 3.5 * nearest
}
