//! The small and the turned parts of the assembly, each about its own Z axis.

use std::f64::consts::{FRAC_PI_3, FRAC_PI_6, PI, TAU};

use drypoint_import::RawMesh;
use glam::{DVec2, DVec3, dvec2, dvec3};

use super::bracket::{BORE, screw_circle};
use super::solid::{Axis, Solid, arc, points};

const BELOW: DVec3 = dvec3(1.0, 1.0, -1.0);
/// The gear's bore. The shaft and all that it runs in have the same facets, so that none cuts another.
const SEAT: f64 = 17.0;
const FACETS: u32 = 96;
const HUB: f64 = 22.0;

fn axis(facets: u32) -> Axis {
    Axis::upright(DVec2::ZERO, facets)
}

/// The distance to a hexagon's edge, in a direction.
fn hexagon(flat: f64, angle: f64) -> f64 {
    flat / (angle.rem_euclid(FRAC_PI_3) - FRAC_PI_6).cos()
}

/// A hexagon whose corners are chamfered by a cone, up to a flat circle at `top`.
fn hexagonal_head(flat: f64, bottom: f64, top: f64) -> Vec<Vec<DVec3>> {
    let circle = 0.94 * flat;
    let chamfered = |radius: f64| dvec2(radius, top - 0.75 * (radius - circle));
    vec![
        axis(48).ring(|angle| dvec2(hexagon(flat, angle), bottom)),
        axis(48).ring(|angle| chamfered(hexagon(flat, angle))),
        axis(48).circle(circle, top),
    ]
}

/// Rings of 48 facets, from profiles and from other shapes, as one solid.
fn stacked(below: &[[f64; 2]], middle: Vec<Vec<DVec3>>, above: &[[f64; 2]]) -> RawMesh {
    let circles = |profile: &[[f64; 2]]| {
        profile
            .iter()
            .map(|&[r, z]| axis(48).circle(r, z))
            .collect()
    };
    let mut solid = Solid::default();
    solid.loft(&[circles(below), middle, circles(above)].concat());
    solid.finish()
}

pub fn bolt() -> RawMesh {
    let shank = [[0.0, -30.0], [4.0, -30.0], [5.0, -29.0], [5.0, 0.0]];
    stacked(&shank, hexagonal_head(7.5, 0.0, 6.5), &[[0.0, 6.5]])
}

pub const WASHER: f64 = 1.8;

pub fn washer() -> RawMesh {
    let profile = [
        [5.3, 0.0],
        [9.8, 0.0],
        [9.8, WASHER],
        [5.3, WASHER],
        [5.3, 0.0],
    ];
    stacked(&profile, Vec::new(), &[])
}

pub fn socket_screw() -> RawMesh {
    let outside = [
        [0.0, -14.0],
        [2.3, -14.0],
        [2.3, 0.0],
        [4.0, 0.0],
        [4.0, 4.4],
        [3.4, 5.0],
    ];
    let socket = |z| axis(48).ring(|angle| dvec2(hexagon(2.0, angle), z));
    stacked(&outside, vec![socket(5.0), socket(2.0)], &[[0.0, 1.2]])
}

pub fn grease_nipple() -> RawMesh {
    let mut tip = vec![[2.2, 4.0]];
    tip.extend(
        arc(dvec2(0.0, 8.5), 3.0, -43.0, 60.0, 8)
            .iter()
            .map(DVec2::to_array),
    );
    tip.push([0.0, tip[tip.len() - 1][1]]);
    stacked(
        &[[0.0, -6.0], [3.0, -6.0], [3.0, 0.0]],
        hexagonal_head(4.5, 0.0, 4.0),
        &tip,
    )
}

pub const COVER: f64 = 5.0;

/// Closes the end of a bracket's bore, round the shaft.
pub fn cover() -> RawMesh {
    let mut solid = Solid::default();
    let [back, front] = solid.turn(
        axis(FACETS),
        &points(&[[31.5, 0.0], [31.5, COVER - 1.0], [30.5, COVER]]),
    );
    let neck = [
        [19.5, COVER],
        [19.5, 9.0],
        [18.5, 10.0],
        [BORE + 0.2, 10.0],
        [BORE + 0.2, 0.0],
    ];
    let [neck_front, neck_back] = solid.turn(axis(FACETS), &points(&neck));
    let hole = points(&[[2.6, 0.0], [2.6, COVER]]);
    drill(
        &mut solid,
        [vec![back, neck_back], vec![front, neck_front]],
        &screw_circle(),
        &hole,
    );
    solid.finish()
}

/// Makes two faces, with holes from the first to the second.
fn drill(solid: &mut Solid, mut faces: [Vec<Vec<DVec3>>; 2], centres: &[DVec2], profile: &[DVec2]) {
    for &centre in centres {
        let ends = solid.turn(Axis::upright(centre, 32), profile);
        faces
            .iter_mut()
            .zip(ends)
            .for_each(|(face, end)| face.push(end));
    }
    faces.iter().for_each(|face| solid.face(face));
}

/// Its top is at Z = 0.
pub fn bed(corner: DVec2, bolts: &[DVec2]) -> RawMesh {
    let edge = |radius: f64, z: f64| -> Vec<DVec3> {
        let signs = [
            dvec2(1.0, 1.0),
            dvec2(-1.0, 1.0),
            dvec2(-1.0, -1.0),
            dvec2(1.0, -1.0),
        ];
        let quarter = |i: usize| {
            arc(
                corner * signs[i],
                radius,
                90.0 * i as f64,
                90.0 * (i + 1) as f64,
                14,
            )
        };
        (0..4).flat_map(quarter).map(|p| p.extend(z)).collect()
    };
    let mut solid = Solid::default();
    let edges = [edge(26.0, -12.0), edge(26.0, -1.5), edge(24.5, 0.0)];
    solid.loft(&edges);
    let [bottom, _, top] = edges;
    drill(
        &mut solid,
        [vec![bottom], vec![top]],
        bolts,
        &points(&[[5.2, -12.0], [5.2, 0.0]]),
    );
    solid.finish()
}

/// With a seat for the gear in the middle, and splines at both ends.
pub fn shaft(journal_end: f64) -> RawMesh {
    let (journal, end) = (BORE - 0.1, journal_end + 34.0);
    let profile = [
        [SEAT, 0.0],
        [SEAT, HUB + 6.0],
        [journal, HUB + 8.0],
        [journal, journal_end - 1.0],
        [journal - 1.0, journal_end],
    ];
    let mut rings = profile.map(|[r, z]| axis(FACETS).circle(r, z)).to_vec();
    let splined = |tip: f64, z: f64| {
        // Eight splines, each twelve facets apart.
        let is_tip = |angle: f64| (angle / TAU * f64::from(FACETS)).round() % 12.0 < 6.0;
        axis(FACETS).ring(|angle| dvec2(if is_tip(angle) { tip } else { 10.2 }, z))
    };
    rings.extend([
        splined(12.6, journal_end),
        splined(12.6, end - 1.6),
        splined(11.0, end),
    ]);
    rings.extend([[3.5, end], [0.0, end - 4.0]].map(|[r, z]| axis(FACETS).circle(r, z)));
    let mut solid = Solid::default();
    solid.loft(&rings);
    solid.mirrored(BELOW).finish()
}

/// A herringbone gear with involute teeth, and a web that is lightened by holes.
pub fn gear() -> RawMesh {
    const HALF_WIDTH: f64 = 16.0;
    const WEB: f64 = 5.0;
    const SLICES: u32 = 3;
    let outline = teeth(34, 3.9);
    let slice = |i: u32| {
        let share = f64::from(i) / f64::from(SLICES);
        let twist = DVec2::from_angle(0.11 * share);
        outline
            .iter()
            .map(|&p| twist.rotate(p).extend(HALF_WIDTH * share))
            .collect()
    };
    let slices: Vec<Vec<_>> = (0..=SLICES).map(slice).collect();
    let mut solid = Solid::default();
    solid.loft(&slices);

    let mut rim = points(&[[55.0, HALF_WIDTH], [53.5, HALF_WIDTH - 1.5]]);
    rim.extend(arc(dvec2(51.0, WEB + 2.5), 2.5, 0.0, -90.0, 4));
    let [rim_edge, web_edge] = solid.turn(axis(FACETS), &rim);
    solid.face(&[slices[SLICES as usize].clone(), rim_edge]);
    let mut hub = arc(dvec2(27.0, WEB + 2.5), 2.5, 270.0, 180.0, 4);
    hub.extend(points(&[
        [24.5, HUB - 1.5],
        [23.0, HUB],
        [SEAT, HUB],
        [SEAT, 0.0],
    ]));
    let [hub_edge, _] = solid.turn(axis(FACETS), &hub);
    let mut web = vec![web_edge, hub_edge];
    for centre in arc(DVec2::ZERO, 39.0, 0.0, 315.0, 7) {
        let [mouth, _] = solid.turn(
            Axis::upright(centre, 48),
            &points(&[[9.0, WEB], [9.0, 0.0]]),
        );
        web.push(mouth);
    }
    solid.face(&web);
    solid.mirrored(BELOW).finish()
}

/// The outline of a gear with a pressure angle of 20°.
fn teeth(count: u32, module: f64) -> Vec<DVec2> {
    let pitch = module * f64::from(count) / 2.0;
    let base = pitch * 20f64.to_radians().cos();
    let involute = |radius: f64| {
        let pressure = (base / radius).min(1.0).acos();
        pressure.tan() - pressure
    };
    let half_angle = |radius| PI / f64::from(2 * count) + involute(pitch) - involute(radius);
    let radii = [-1.25, -0.7, -0.25, 0.2, 0.6, 1.0].map(|height| pitch + module * height);
    let tooth = |number: u32| {
        let middle = TAU * f64::from(number) / f64::from(count);
        let flank =
            move |side: f64| radii.map(|r| r * DVec2::from_angle(middle + side * half_angle(r)));
        flank(-1.0).into_iter().chain(flank(1.0).into_iter().rev())
    };
    (0..count).flat_map(tooth).collect()
}
