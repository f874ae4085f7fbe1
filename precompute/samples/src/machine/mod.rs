//! The machined samples: a bearing bracket, and a countershaft that runs in two of them.

mod bracket;
mod parts;
mod solid;

use std::f64::consts::PI;

use drypoint_cache::Material;
use drypoint_import::{RawInstance, RawMesh, RawScene};
use glam::{DAffine3, DVec3, dvec2};

pub use bracket::bracket;
use bracket::{BORE_HEIGHT, BOSS_FACE, FOOT, HEAD, PAD_TOP, bore_frame, screw_circle};

/// From the middle of the shaft to the middle of each bracket.
const SPAN: f64 = 82.0;

const MATERIALS: [(&str, [f32; 4]); 5] = [
    ("painted iron", [0.36, 0.56, 0.52, 1.0]),
    ("steel", [0.76, 0.78, 0.82, 1.0]),
    ("bronze", [0.86, 0.64, 0.33, 1.0]),
    ("black oxide", [0.38, 0.39, 0.43, 1.0]),
    ("aluminium", [0.88, 0.87, 0.83, 1.0]),
];
const IRON: u32 = 0;
const STEEL: u32 = 1;
const BRONZE: u32 = 2;
const OXIDE: u32 = 3;
const ALUMINIUM: u32 = 4;

pub fn countershaft() -> RawScene {
    let mut scene = RawScene::default();
    scene
        .materials
        .extend(MATERIALS.map(|(name, color)| Material {
            name: name.to_owned(),
            color: Some(color),
        }));
    let mut add = |name: &str, mut mesh: RawMesh, material: u32, places: &[DAffine3]| {
        mesh.materials = vec![material];
        for (&transform, number) in places.iter().zip(1..) {
            scene.instances.push(RawInstance {
                name: if places.len() > 1 {
                    format!("{name} {number}")
                } else {
                    name.to_owned()
                },
                parent: None,
                mesh: scene.meshes.len(),
                transform,
            });
        }
        scene.meshes.push(mesh);
    };
    let shift = DAffine3::from_translation;
    let brackets =
        [0.0, PI].map(|angle| DAffine3::from_rotation_z(angle) * shift(DVec3::NEG_Y * SPAN));
    let on_both = |places: &[DAffine3]| -> Vec<_> {
        brackets
            .iter()
            .flat_map(|&bracket| places.iter().map(move |&place| bracket * place))
            .collect()
    };
    let feet =
        [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(|[x, y]| FOOT * dvec2(x, y));
    let washers = on_both(&feet.map(|foot| shift(foot.extend(PAD_TOP))));
    // No two bolts stop at the same angle when they are tightened.
    let tightened = |(&washer, turn): (&DAffine3, u8)| {
        washer * shift(DVec3::Z * parts::WASHER) * DAffine3::from_rotation_z(0.4 * f64::from(turn))
    };
    let bolts: Vec<_> = washers.iter().zip(0..).map(tightened).collect();
    let holes: Vec<_> = washers
        .iter()
        .map(|washer| washer.translation.truncate())
        .collect();
    let cover = bore_frame() * shift(DVec3::Z * BOSS_FACE);
    let screws = screw_circle()
        .into_iter()
        .map(|centre| cover * shift(centre.extend(parts::COVER)));
    let oiler = shift(DVec3::Z * (BORE_HEIGHT + HEAD + 7.0));

    add(
        "bed",
        parts::bed(dvec2(FOOT.x, SPAN - FOOT.y), &holes),
        ALUMINIUM,
        &[DAffine3::IDENTITY],
    );
    add("bracket", bracket(), IRON, &brackets);
    add(
        "shaft",
        parts::shaft(SPAN + BOSS_FACE + 16.0),
        STEEL,
        &[bore_frame()],
    );
    add("gear", parts::gear(), BRONZE, &[bore_frame()]);
    add("cover", parts::cover(), STEEL, &on_both(&[cover]));
    add(
        "cover screw",
        parts::socket_screw(),
        OXIDE,
        &on_both(&screws.collect::<Vec<_>>()),
    );
    add("washer", parts::washer(), STEEL, &washers);
    add("bolt", parts::bolt(), OXIDE, &bolts);
    add(
        "grease nipple",
        parts::grease_nipple(),
        BRONZE,
        &on_both(&[oiler]),
    );
    scene
}
