use clap::Args;
use drypoint_service::Params;
use serde::Serialize;

use super::number_in;

/// The options that change what is cached. The commands that draw nothing take them too.
#[derive(Args, Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct MendingOptions {
    /// Faces that meet at more than this angle make a crease, whatever the file's normals say
    /// [default: 30, or the file's normals]
    #[arg(long, value_name = "DEG", value_parser = number_in(0.0_f32..=180.0))]
    pub crease_angle: Option<f32>,
}

impl MendingOptions {
    pub fn params(self) -> Params {
        Params {
            crease_angle: self.crease_angle,
        }
    }
}
