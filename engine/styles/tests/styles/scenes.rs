//! Scenes seen head on, at one pixel to a unit, with x to the right and y down as on the page.

use drypoint_cache::{Material, Model};
use drypoint_geometry::{Params, assemble};
use drypoint_import::{RawInstance, RawMesh, RawScene};
use drypoint_lines::{Camera, LineSample, Projection, View};
use drypoint_marks::{Drawing, Stroke, StrokePoint};
use drypoint_samples::{cuboid, sphere, transformed};
use drypoint_styles::{Settings, Style, StyleError};
use drypoint_viewmap::{LineFinder, Options, ViewMap};
use glam::{DAffine3, DVec3, UVec2, Vec2};

pub const EYE_DISTANCE: f64 = 1000.0;

pub const CENTRE: DVec3 = DVec3::new(200.0, 150.0, 0.0);

pub struct Scene {
    pub model: Model,
    pub view: View,
    /// Stands in for selection.
    pub judge: Option<fn(&mut LineSample)>,
}

pub fn settings() -> Settings {
    Settings {
        scale: Some(1.0),
        ..Settings::default()
    }
}

pub fn view_from(eye: DVec3, height: f64) -> View {
    let target = DVec3::new(200.0, 150.0, 0.0);
    let camera = Camera {
        eye: target + eye,
        target,
        up: DVec3::NEG_Y,
        projection: Projection::Parallel { height },
    };
    View::new(camera, UVec2::new(400, 300)).unwrap()
}

impl Scene {
    /// The first part is of a red material, "paint".
    pub fn of(parts: Vec<(&str, RawMesh)>) -> Self {
        let mut scene = RawScene::default();
        scene.materials.push(Material {
            name: "paint".into(),
            color: Some([1.0, 0.0, 0.0, 1.0]),
        });
        for (index, (name, mut mesh)) in parts.into_iter().enumerate() {
            if index == 0 {
                (mesh.materials, mesh.face_materials) = (vec![0], vec![0; mesh.triangles.len()]);
            }
            scene.meshes.push(mesh);
            scene.instances.push(RawInstance {
                name: name.into(),
                parent: None,
                mesh: index,
                transform: DAffine3::IDENTITY,
            });
        }
        let model = assemble(&scene, &Params::default());
        Self {
            model,
            view: view_from(DVec3::NEG_Z * EYE_DISTANCE, 300.0),
            judge: None,
        }
    }

    pub fn try_draw(&self, style: &Style, settings: &Settings) -> Result<Drawing, StyleError> {
        let needs = style.summary(settings)?.needs;
        let options = Options {
            lines: needs.lines,
            hidden: needs.deepest > 0,
            deepest: needs.deepest,
            ..Options::default()
        };
        let finder = LineFinder::new(&self.model, &self.view, &options);
        let mut set = finder.mesh_lines();
        if let Some(judge) = self.judge {
            set.sample(1.5);
            finder.measure_depth_steps(&mut set);
            set.samples.iter_mut().for_each(judge);
            set.decide(&self.view, 1.0, 1.0);
        }
        style.draw(&ViewMap::new(finder, set, options.hidden), settings)
    }

    pub fn draw(&self, source: &str) -> Drawing {
        self.try_draw(&Style::from_source("test", source), &settings())
            .unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn error(&self, source: &str) -> String {
        self.try_draw(&Style::from_source("test", source), &settings())
            .expect_err(source)
            .to_string()
    }

    /// The strokes of one layer with these `steps`.
    pub fn layer(&self, steps: &str) -> Vec<Stroke> {
        self.draw(&format!("layer('test'){steps}:draw()"))
            .layers
            .remove(0)
            .strokes
    }

    /// The strokes of the visible lines after these further `steps`.
    pub fn chained(&self, steps: &str) -> Vec<Stroke> {
        self.layer(&format!(":select(is.visible):chain(){steps}"))
    }

    /// The one stroke that `shaders` leave.
    pub fn shaded(&self, shaders: &str) -> Stroke {
        let mut strokes = self.chained(&format!(":shade({shaders})"));
        assert_eq!(strokes.len(), 1, "{shaders}");
        strokes.remove(0)
    }
}

pub fn wire(points: impl IntoIterator<Item = [f64; 3]>) -> RawMesh {
    let positions: Vec<DVec3> = points.into_iter().map(DVec3::from).collect();
    let wires = (1..positions.len() as u32).map(|i| [i - 1, i]).collect();
    RawMesh {
        positions,
        wires,
        ..RawMesh::default()
    }
}

pub fn polyline(points: impl IntoIterator<Item = [f64; 2]>) -> Scene {
    Scene::of(vec![(
        "wire",
        wire(points.into_iter().map(|[x, y]| [x, y, 0.0])),
    )])
}

/// From (100, 150) to (300, 150).
pub fn line() -> Scene {
    polyline([[100.0, 150.0], [300.0, 150.0]])
}

/// 150 to the right from (100, 200), and then 100 up.
pub fn elbow() -> Scene {
    polyline([[100.0, 200.0], [250.0, 200.0], [250.0, 100.0]])
}

/// Along y = 150 from x = 100 to 300, with teeth 1 high to either side.
pub fn rough_line() -> Scene {
    polyline((0..=50).map(|i| {
        [
            100.0 + 4.0 * f64::from(i),
            150.0 + [0.0, 1.0, 0.0, -1.0][i as usize % 4],
        ]
    }))
}

pub fn block(centre: [f64; 3], size: [f64; 3]) -> RawMesh {
    transformed(
        &cuboid(size.into()),
        DAffine3::from_translation(centre.into()),
    )
}

/// Of radius 100 about (200, 150).
pub fn ball() -> Scene {
    Scene::of(vec![(
        "ball",
        transformed(
            &sphere(100.0, 4),
            DAffine3::from_translation(DVec3::new(200.0, 150.0, 0.0)),
        ),
    )])
}

/// A "post" from (190, 50) to (210, 250), in front of a "beam" from (100, 130) to (300, 170).
pub fn post_and_beam() -> Scene {
    Scene::of(vec![
        ("post", block([200.0, 150.0, -100.0], [20.0, 200.0, 20.0])),
        ("beam", block([200.0, 150.0, 100.0], [200.0, 40.0, 20.0])),
    ])
}

/// Level wires from x = 100, 3 apart from y = 100 down, each 10 longer than the last, from 100.
pub fn comb() -> Scene {
    let tooth = |i: u32| {
        wire([
            [100.0, 100.0 + 3.0 * f64::from(i), 0.0],
            [200.0 + 10.0 * f64::from(i), 100.0 + 3.0 * f64::from(i), 0.0],
        ])
    };
    Scene::of((0..12).map(|i| ("tooth", tooth(i))).collect())
}

pub fn lengths(strokes: &[Stroke]) -> Vec<i32> {
    strokes
        .iter()
        .map(|stroke| stroke.length().round() as i32)
        .collect()
}

pub fn sorted_lengths(strokes: &[Stroke]) -> Vec<i32> {
    let mut lengths = lengths(strokes);
    lengths.sort_unstable();
    lengths
}

pub fn ink(strokes: &[Stroke]) -> i32 {
    strokes.iter().map(Stroke::length).sum::<f32>().round() as i32
}

/// The least x and y, then the greatest.
pub fn bounds(stroke: &Stroke) -> [f32; 4] {
    let [low, high] =
        [Vec2::min, Vec2::max].map(|pick| stroke.positions().into_iter().reduce(pick).unwrap());
    [low.x, low.y, high.x, high.y]
}

/// Where a stroke first crosses `x`.
pub fn at_x(stroke: &Stroke, x: f32) -> StrokePoint {
    let crosses =
        |pair: &&[StrokePoint]| (pair[0].position.x - x) * (pair[1].position.x - x) <= 0.0;
    let pair = stroke.points.windows(2).find(crosses).unwrap();
    pair[0].lerp(
        &pair[1],
        (x - pair[0].position.x) / (pair[1].position.x - pair[0].position.x),
    )
}

#[track_caller]
pub fn assert_near<const N: usize>(actual: [f32; N], expected: [f32; N], tolerance: f32) {
    assert!(
        actual
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() <= tolerance),
        "{actual:?} is not {expected:?}"
    );
}

/// From (100, 50) to (300, 250).
pub fn plate() -> (&'static str, RawMesh) {
    ("plate", block([200.0, 150.0, 0.0], [200.0, 200.0, 10.0]))
}

/// The plate, behind a post from x = 190 to 210.
pub fn plate_and_post() -> Scene {
    Scene::of(vec![
        plate(),
        ("post", block([200.0, 150.0, -35.0], [20.0, 260.0, 20.0])),
    ])
}
