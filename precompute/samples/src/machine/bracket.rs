//! A cast and machined bearing bracket, standing on Z = 0 with its bore along Y.
//! The half in front (Y below 0) is built, and mirrored.

use drypoint_import::RawMesh;
use glam::{DAffine3, DVec2, DVec3, dvec2, dvec3};

use super::solid::{Axis, Solid, arc, points};

pub const BASE_TOP: f64 = 14.0;
pub const PAD_TOP: f64 = 19.0;
/// A foot's bolt, which is also the centre of the base's rounded corner.
pub const FOOT: DVec2 = dvec2(66.0, -30.0);
pub const BORE_HEIGHT: f64 = 74.0;
/// How far the boss's face is from the middle.
pub const BOSS_FACE: f64 = 26.0;
pub const BORE: f64 = 15.0;
pub const HEAD: f64 = 38.0;
const WEB_FACE: f64 = 11.0;
const OILER: f64 = 7.5;

/// Looks along the bore from the front: heights are distances from the middle.
pub fn bore_frame() -> DAffine3 {
    DAffine3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y, DVec3::Z * BORE_HEIGHT)
}

/// The screws round the bore, in [`bore_frame`].
pub fn screw_circle() -> Vec<DVec2> {
    arc(DVec2::ZERO, 25.5, 30.0, 330.0, 5)
}

pub fn bracket() -> RawMesh {
    let mut solid = Solid::default();
    let outline = web_outline();
    let on_face = |p: &DVec2| dvec3(p.x, -WEB_FACE, p.y);
    let face_edge: Vec<_> = outline.iter().map(on_face).collect();
    // The middle of the web's rim, but for where the oiler stands on it.
    let middle = |p: &DVec2| dvec3(p.x, -(OILER * OILER - p.x * p.x).max(0.0).sqrt(), p.y);
    let middle_edge: Vec<_> = outline.iter().map(middle).collect();
    solid.sweep(&[face_edge.clone(), middle_edge.clone()]);
    oiler(
        &mut solid,
        middle_edge
            .iter()
            .filter(|p| p.x.abs() < OILER + 1e-9)
            .copied()
            .collect(),
    );

    let [left, right] = [-1.0, 1.0].map(|side| rib(&mut solid, 33.0 * side));
    let web_face = [face_edge.clone(), left.on_web, right.on_web].concat();
    let web_loops = [web_face, boss(&mut solid), window(&mut solid)];
    solid.face(&web_loops);

    let last = outline.len() - 1;
    let round_web = [
        vec![middle_edge[last], face_edge[last]],
        left.on_base,
        right.on_base,
        vec![face_edge[0], middle_edge[0]],
    ];
    base(&mut solid, round_web.concat());
    solid.mirrored(dvec3(1.0, -1.0, 1.0)).finish()
}

/// In X and Z, from right to left: a fillet, a sloping flank, the round head, and down again.
fn web_outline() -> Vec<DVec2> {
    const SLOPE: f64 = 15.0;
    const FILLET: f64 = 12.0;
    let (centre, normal) = (
        dvec2(0.0, BORE_HEIGHT),
        DVec2::from_angle(SLOPE.to_radians()),
    );
    let height = BASE_TOP + FILLET;
    let across = (HEAD + FILLET - (height - BORE_HEIGHT) * normal.y) / normal.x;
    let mut right = arc(dvec2(across, height), FILLET, 270.0, 180.0 + SLOPE, 10);
    right.extend(arc(
        centre,
        HEAD,
        SLOPE,
        (OILER / HEAD).acos().to_degrees(),
        16,
    ));
    // Under the oiler, the head is divided where the oiler's own facets meet it.
    let under_oiler = arc(DVec2::ZERO, OILER, 0.0, 90.0, 10).into_iter().skip(1);
    right.extend(under_oiler.map(|p| centre + dvec2(p.x, (HEAD * HEAD - p.x * p.x).sqrt())));
    let left = right.iter().rev().skip(1).map(|p| dvec2(-p.x, p.y));
    right.iter().copied().chain(left).collect()
}

/// A boss for a grease nipple, on the saddle-shaped curve where it meets the head.
fn oiler(solid: &mut Solid, saddle: Vec<DVec3>) {
    let profile = [
        [OILER, 6.0],
        [6.5, 7.0],
        [4.2, 7.0],
        [3.2, 6.0],
        [3.2, -4.0],
        [0.0, -6.0],
    ];
    let ring = |[radius, rise]: [f64; 2]| {
        let place = |p: &DVec3| (p.truncate() * radius / OILER).extend(BORE_HEIGHT + HEAD + rise);
        saddle.iter().map(place).collect()
    };
    solid.sweep(&[&[saddle.clone()][..], &profile.map(ring)].concat());
}

/// The notches that a rib makes in the faces that it joins, from left to right.
struct Rib {
    on_web: Vec<DVec3>,
    on_base: Vec<DVec3>,
}

fn rib(solid: &mut Solid, x: f64) -> Rib {
    const HALF: f64 = 4.0;
    const CHAMFER: f64 = 1.5;
    const RISE: f64 = 37.0;
    const RUN: f64 = 30.0;
    // Across the rib, and inwards from its sloping edge.
    let flat = HALF - CHAMFER;
    let section = points(&[
        [x - HALF, -CHAMFER],
        [x - flat, 0.0],
        [x + flat, 0.0],
        [x + HALF, -CHAMFER],
    ]);
    let reach = |p: &DVec2| 1.0 + p.y * RISE.hypot(RUN) / (RISE * RUN);
    let edge = |direction: DVec3| -> Vec<DVec3> {
        let place = |p: &DVec2| dvec3(p.x, -WEB_FACE, BASE_TOP) + direction * reach(p);
        section.iter().map(place).collect()
    };
    let (top, toe) = (edge(DVec3::Z * RISE), edge(DVec3::NEG_Y * RUN));
    let corners = [x - HALF, x + HALF].map(|x| dvec3(x, -WEB_FACE, BASE_TOP));
    let notch = |edge: Vec<DVec3>| [&corners[..1], &edge, &corners[1..]].concat();
    let (on_web, on_base) = (notch(top), notch(toe));
    solid.sweep(&[on_web.clone(), on_base.clone()]);
    Rib { on_web, on_base }
}

/// The boss round the bore. Returns its edge on the web.
fn boss(solid: &mut Solid) -> Vec<DVec3> {
    let axis = Axis(bore_frame(), 96);
    let mut outside = arc(dvec2(35.0, WEB_FACE + 3.0), 3.0, 270.0, 180.0, 5);
    outside.extend(points(&[[32.0, BOSS_FACE - 1.5], [30.5, BOSS_FACE]]));
    let [on_web, rim] = solid.turn(axis, &outside);
    // A chamfer, a groove for a circlip, and a seat for the bearing.
    let inside = [
        [20.2, 0.0],
        [19.0, 1.2],
        [19.0, 4.0],
        [20.5, 4.0],
        [20.5, 6.0],
        [19.0, 6.0],
        [19.0, 14.0],
        [BORE, 14.0],
        [BORE, BOSS_FACE],
    ];
    let sunk = |[radius, depth]: [f64; 2]| dvec2(radius, BOSS_FACE - depth);
    let [mouth, _] = solid.turn(axis, &inside.map(sunk));
    let mut loops = vec![rim, mouth];
    for centre in screw_circle() {
        let axis = Axis(
            bore_frame() * DAffine3::from_translation(centre.extend(0.0)),
            32,
        );
        let [mouth, _] = solid.turn(
            axis,
            &[[3.2, 0.0], [2.4, 0.8], [2.4, 11.0], [0.0, 12.5]].map(sunk),
        );
        loops.push(mouth);
    }
    solid.face(&loops);
    on_web
}

/// A slot that lightens the web. Returns its edge.
fn window(solid: &mut Solid) -> Vec<DVec3> {
    let ring = |radius: f64, y: f64| {
        let ends = [
            arc(dvec2(14.0, 27.0), radius, -90.0, 90.0, 16),
            arc(dvec2(-14.0, 27.0), radius, 90.0, 270.0, 16),
        ];
        ends.iter()
            .flatten()
            .map(|p| dvec3(p.x, y, p.y))
            .collect::<Vec<_>>()
    };
    let rings = [
        ring(7.2, -WEB_FACE),
        ring(6.0, 1.2 - WEB_FACE),
        ring(6.0, 0.0),
    ];
    solid.loft(&rings);
    rings[0].clone()
}

/// `round_web` is the top face's edge against the web and its ribs, from left to right.
fn base(solid: &mut Solid, round_web: Vec<DVec3>) {
    let edge = |radius: f64, z: f64| -> Vec<DVec3> {
        let right = [
            vec![dvec2(FOOT.x + radius, 0.0)],
            arc(FOOT, radius, 0.0, -90.0, 14),
        ]
        .concat();
        let left = right.iter().rev().map(|p| dvec2(-p.x, p.y));
        right
            .iter()
            .copied()
            .chain(left)
            .map(|p| p.extend(z))
            .collect()
    };
    let edges = [
        edge(17.0, 0.0),
        edge(17.0, BASE_TOP - 2.0),
        edge(15.0, BASE_TOP),
    ];
    solid.sweep(&edges);
    let mut top = vec![[edges[2].clone(), round_web].concat()];
    let mut bottom = vec![edges[0].clone()];

    let mut pad = vec![dvec2(12.0, BASE_TOP)];
    pad.extend(points(&[
        [11.0, PAD_TOP],
        [6.5, PAD_TOP],
        [5.5, PAD_TOP - 1.0],
        [5.5, 0.0],
    ]));
    let dowel = points(&[[3.8, BASE_TOP], [3.0, BASE_TOP - 0.8], [3.0, 0.0]]);
    for side in [-1.0, 1.0] {
        for (centre, profile) in [(FOOT, &pad), (dvec2(16.0, -36.0), &dowel)] {
            let [above, below] = solid.turn(Axis::upright(centre * dvec2(side, 1.0), 48), profile);
            top.push(above);
            bottom.push(below);
        }
    }
    solid.face(&top);
    solid.face(&bottom);
}
