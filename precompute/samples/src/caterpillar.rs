//! The animated sample: a caterpillar with a joint in each segment. It lies along X with its head
//! at +X, on the plane Z = 0, and is modelled as a distance field.

use std::f64::consts::TAU;

use drypoint_import::RawMesh;
use glam::{DAffine3, DQuat, DVec3, dvec3};

use crate::isosurface::{centres, fit, isosurface};
use crate::skinned::{Skin, write_skinned_glb};
use crate::snail::{blend, hump, ramp, trim};
use crate::subdivide;

/// The last is the head. Lengths are in millimetres.
const SEGMENTS: usize = 11;
const PITCH: f64 = 7.0;
const HEAD: f64 = (SEGMENTS - 1) as f64 * PITCH;
const HEIGHT: f64 = 7.5;
const BOUNDS: [DVec3; 2] = [dvec3(-12.0, -11.0, -2.0), dvec3(HEAD + 17.0, 11.0, 27.0)];
const SECONDS: f64 = 2.0;
const KEYS: usize = 48;

/// Edges of this length give about 200,000 triangles.
pub const FINE_EDGE: f64 = 0.222;
/// And of this, about 60,000.
pub const USUAL_EDGE: f64 = 0.4;

fn radius(segment: usize) -> f64 {
    4.2 + 1.9 * (0.35 + 2.3 * segment as f64 / SEGMENTS as f64).sin()
}

fn capsule(point: DVec3, [from, to]: [DVec3; 2], radii: [f64; 2]) -> f64 {
    let share = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
    point.distance(from.lerp(to, share)) - (radii[0] + (radii[1] - radii[0]) * share)
}

fn segment(point: DVec3, index: usize) -> f64 {
    let (radius, point) = (radius(index), point - index as f64 * PITCH * DVec3::X);
    let body = ((point - HEIGHT * DVec3::Z) * dvec3(1.18, 1.0, 1.0)).length() - radius;
    let foot = [dvec3(0.0, 2.4, 4.2), dvec3(0.4, 3.4, 1.1)];
    let body = blend(body, capsule(point, foot, [1.6, 1.1]), 1.6);
    let spot = point.distance(dvec3(0.0, radius + 0.55, HEIGHT)) - 1.15;
    trim(body, -spot, 0.5)
}

fn head(point: DVec3) -> f64 {
    let point = point - dvec3(HEAD + 1.5, 0.0, HEIGHT + 0.8);
    let skull = point.length() - 6.6;
    let eye = dvec3(4.3, 2.7, 2.5);
    let pupil = point.distance(eye + dvec3(2.0, 0.95, 0.35)) - 1.0;
    let eye = trim(point.distance(eye) - 2.25, -pupil, 0.3);
    let smile = point.z + 2.9 - 0.11 * point.y * point.y;
    let mouth = 0.8 * hump(smile, 0.9) * hump(point.y, 5.5) * f64::from(point.x > 0.0);
    let stalk = [dvec3(0.5, 2.0, 5.5), dvec3(2.2, 4.6, 12.0)];
    let feeler = blend(
        capsule(point, stalk, [0.9, 0.6]),
        point.distance(stalk[1]) - 1.5,
        0.8,
    );
    blend(blend(skull + mouth, eye, 0.5), feeler, 1.2)
}

fn distance(point: DVec3) -> f64 {
    let point = point.with_y(point.y.abs());
    let nearest = (point.x / PITCH).round().clamp(1.0, SEGMENTS as f64 - 3.0) as usize;
    let segments = (nearest - 1..=nearest + 1).map(|index| segment(point, index));
    segments.fold(head(point), |body, own| blend(body, own, 0.9))
}

fn mesh(edge: f64) -> RawMesh {
    let coarse = isosurface(distance, BOUNDS, 2.0 * edge);
    let mut mesh = fit(subdivide(&coarse, 1), distance, edge);
    mesh.positions = centres(&mesh);
    mesh
}

/// Where the joints are, a share `phase` of the way through a stride. A hump runs from the tail to
/// the neck, and the head rears and looks about.
fn joints(phase: f64) -> Vec<DAffine3> {
    let crest = -4.0 + phase * (SEGMENTS as f64 + 7.0);
    let rearing = 0.5 + 0.5 * (TAU * (phase - 0.3)).cos();
    let turn = |place: f64| {
        let slope = 1.7 * (hump(place - crest + 1.1, 2.9) - hump(place - crest - 1.1, 2.9));
        // The hump dies away before it reaches the head, which stays rigid and off the ground.
        let (place, slope) = (place.min(9.4), slope * ramp(10.0, 6.0, place));
        let rear = 0.9 * rearing * hump(place - 8.2, 2.4);
        let look = -0.6 * rearing * hump(place - 9.6, 3.0);
        DQuat::from_rotation_z(look) * DQuat::from_rotation_y(-0.55 * slope - rear)
    };
    let mut places = vec![DVec3::ZERO];
    for index in 1..SEGMENTS {
        places.push(places[index - 1] + turn(index as f64 - 0.5) * (PITCH * DVec3::X));
    }
    // It walks on the spot, and its lowest feet stay on the ground.
    let lowest = places.iter().map(|place| place.z).fold(f64::MAX, f64::min);
    let middle = places.iter().map(|place| place.x).sum::<f64>() / SEGMENTS as f64;
    let shift = dvec3(HEAD / 2.0 - middle, 0.0, HEIGHT - lowest);
    let joint = |(index, place): (usize, &DVec3)| {
        DAffine3::from_rotation_translation(turn(index as f64), *place + shift)
    };
    places.iter().enumerate().map(joint).collect()
}

/// The caterpillar as a GLB with one clip, `crawl`, and with edges about `edge` long.
pub fn caterpillar_glb(edge: f64) -> Vec<u8> {
    let mesh = mesh(edge);
    // The weights of a quadratic B-spline, so that the skin bends with no kink.
    let pulls = |position: &DVec3| {
        let place = (position.x / PITCH).clamp(-0.5, SEGMENTS as f64 - 0.5);
        let (nearest, t) = (place.round(), place - place.round() + 0.5);
        let weights = [(1.0 - t).powi(2) / 2.0, 0.5 + t - t * t, t * t / 2.0, 0.0];
        let joint = |k: usize| ((nearest + k as f64 - 1.0) as usize).min(SEGMENTS - 1) as u16;
        [0, 1, 2, 3].map(|k| (joint(k), weights[k] as f32))
    };
    let at_rest = |index| DAffine3::from_translation(dvec3(index as f64 * PITCH, 0.0, HEIGHT));
    let key = |key: usize| key as f64 / KEYS as f64;
    let skin = Skin {
        pulls: mesh.positions.iter().map(pulls).collect(),
        joints: (0..SEGMENTS).map(at_rest).collect(),
        clip: "crawl",
        keys: (0..=KEYS)
            .map(key)
            .map(|at| (at * SECONDS, joints(at)))
            .collect(),
    };
    write_skinned_glb(&mesh, &skin)
}
