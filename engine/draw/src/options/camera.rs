use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use drypoint_lines::{Camera, Projection};

use super::values::{Direction, HUGE, Vector};
use super::{options, text_values};
use crate::NamedView;

/// More views than anyone stores, and few enough to list their names at once.
const MOST_VIEWS: f64 = 1e6;

options! {
    /// Where to look from. Whatever is not given is fitted to the model.
    pub struct CameraOptions under "Camera" {
        /// Where the camera stands, in the file's coordinates [default: a fitted three-quarter view]
        eye: Option<Vector> = None, "X,Y,Z";
        /// The point that it looks at [default: the model's middle]
        target: Option<Vector> = None, "X,Y,Z";
        /// The direction that is up, or an axis such as z or -y [default: z for STL, 3MF and STEP, else y]
        up: Option<Direction> = None, "X,Y,Z|AXIS";
        /// The vertical angle of a perspective view [default: 30 with --eye, else 20]
        fov: Option<f64> = None, "DEG" in 0.001..=179.0;
        /// A parallel view of this height, in the file's units
        ortho: Option<f64> = None, "HEIGHT" in 1.0 / HUGE..=HUGE;
        /// Named views, parallel unless --fov is given: front, back, left, right, top, bottom, iso,
        /// or AZIMUTH:ELEVATION in degrees
        view: Vec<NamedView> = Vec::new(), "LIST";
        /// A camera that the model's file holds
        camera: Option<String> = None, "NAME";
        /// Draw only what lies between these distances before the eye [default: those of --camera]
        clip: Option<Clip> = None, "NEAR,FAR";
        /// N views round the up axis, starting at the camera given
        turntable: Option<u32> = None, "N" in 1.0..=MOST_VIEWS;
        /// N views from random directions, which follow from --seed
        random_views: Option<u32> = None, "N" in 1.0..=MOST_VIEWS;
        /// A JSON list of cameras, each with eye, and optionally name, target, up, size, clip, and fov or ortho
        cameras: Option<PathBuf> = None, "FILE";
        /// The seed of random views and of a style's randomness
        seed: u64 = 0, "N";
    }
}

text_values!(Clip);

/// The depths of a camera's near and far planes. The far one may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clip(pub [f64; 2]);

impl FromStr for Clip {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (near, far) = text.split_once(',').unwrap_or((text, "inf"));
        match [near, far].map(|depth| depth.trim().parse()) {
            [Ok(near), Ok(far)] if 0.0 <= near && near < far => Ok(Self([near, far])),
            _ => {
                Err("give a distance that is not negative, or that and a greater one, such as 2,50")
            }
        }
    }
}

impl fmt::Display for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [near, f64::INFINITY] => write!(f, "{near}"),
            [near, far] => write!(f, "{near},{far}"),
        }
    }
}

impl CameraOptions {
    /// Replaces the choice of views by exactly this camera.
    pub fn set(&mut self, camera: &Camera) {
        let (fov, ortho) = match camera.projection {
            Projection::Perspective { fov } => (Some(fov), None),
            Projection::Parallel { height } => (None, Some(height)),
        };
        *self = Self {
            eye: Some(Vector(camera.eye)),
            target: Some(Vector(camera.target)),
            up: Some(Direction(camera.up)),
            fov,
            ortho,
            seed: self.seed,
            ..Self::default()
        };
    }
}
