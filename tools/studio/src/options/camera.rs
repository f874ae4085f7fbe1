use std::path::PathBuf;

use clap::{Args, value_parser};
use drypoint_lines::{Camera, Projection};
use serde::Serialize;

use super::values::{Vector, number_in, positive};
use crate::NamedView;

/// More views than anyone stores, and few enough to list their names at once.
const MOST_VIEWS: i64 = 1_000_000;

/// Where to look from. Whatever is not given is fitted to the model.
#[derive(Args, Clone, Debug, Default, PartialEq, Serialize)]
#[command(next_help_heading = "Camera")]
pub struct CameraOptions {
    /// Where the camera stands, in the file's coordinates [default: a fitted three-quarter view]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    pub eye: Option<Vector>,

    /// The point that it looks at [default: the model's middle]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    pub target: Option<Vector>,

    /// The direction that is up, or an axis such as z or -y [default: z for STL and 3MF, else y]
    #[arg(long, value_name = "X,Y,Z|AXIS", allow_hyphen_values = true)]
    #[arg(value_parser = Vector::direction)]
    pub up: Option<Vector>,

    /// The vertical angle of a perspective view [default: 30 with --eye, else 20]
    #[arg(long, value_name = "DEG", value_parser = number_in(0.001..=179.0))]
    #[arg(allow_negative_numbers = true)]
    pub fov: Option<f64>,

    /// A parallel view of this height, in the file's units
    #[arg(long, value_name = "HEIGHT", value_parser = positive, conflicts_with = "fov")]
    #[arg(allow_negative_numbers = true)]
    pub ortho: Option<f64>,

    /// Named views, parallel unless --fov is given: front, back, left, right, top, bottom, iso,
    /// or AZIMUTH:ELEVATION in degrees
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        conflicts_with = "eye"
    )]
    #[arg(allow_hyphen_values = true)]
    pub view: Vec<NamedView>,

    /// A camera that the model's file holds
    #[arg(long, value_name = "NAME", conflicts_with_all = ["eye", "target", "view"])]
    pub camera: Option<String>,

    /// N views round the up axis, starting at the camera given
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MOST_VIEWS))]
    pub turntable: Option<u32>,

    /// N views from random directions, which follow from --seed
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MOST_VIEWS))]
    #[arg(conflicts_with_all = ["eye", "view", "camera", "turntable"])]
    pub random_views: Option<u32>,

    /// A JSON list of cameras, each with eye, and optionally name, target, up, and fov or ortho
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["eye", "view", "camera", "turntable", "random_views"])]
    pub cameras: Option<PathBuf>,

    /// The seed of random views and of a style's randomness
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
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
            up: Some(Vector(camera.up)),
            fov,
            ortho,
            seed: self.seed,
            ..Self::default()
        };
    }
}
