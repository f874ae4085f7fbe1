//! Every drawing option, declared once.
//!
//! A field is a command-line option through clap, and is printed back through serde: a new one
//! needs a type that parses from the text that it serialises to, and nothing else.

mod camera;
mod command_line;
pub(crate) mod values;
mod watching;

use clap::Args;
use drypoint_cache::{LineKind, LineKinds};
use glam::UVec2;
use serde::Serialize;

pub use camera::CameraOptions;
pub use command_line::shell_quoted;
pub use values::{Size, Vector, number_in};
pub use watching::WatchingOptions;

/// What to draw and how: shared by `view`, `render` and `profile`.
#[derive(Args, Clone, Debug, PartialEq, Serialize)]
#[command(next_help_heading = "Drawing")]
pub struct DrawingOptions {
    /// The picture's size in pixels [default: 1920x1080]
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,

    /// `ink`, `plain`, another name from `drypoint styles`, or a .luau file
    #[arg(long, value_name = "NAME|FILE", default_value = "ink")]
    pub style: String,

    /// The line families to draw, such as contour,crease,border [default: the style's own]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[serde(serialize_with = "values::each_as_text")]
    pub lines: Vec<LineKind>,

    /// Faces that meet at more than this angle make a crease, whatever the file's normals say
    /// [default: 30, or the file's normals]
    #[arg(long, value_name = "DEG", value_parser = number_in(0.0_f32..=180.0))]
    pub crease_angle: Option<f32>,

    /// Treat the mesh as faceted, so that contours follow its edges
    #[arg(long)]
    pub flat: bool,

    #[command(flatten)]
    #[serde(flatten)]
    pub camera: CameraOptions,
}

impl DrawingOptions {
    pub const DEFAULT_SIZE: UVec2 = UVec2::new(1920, 1080);

    pub fn size(&self) -> UVec2 {
        self.size.map_or(Self::DEFAULT_SIZE, |size| size.0)
    }

    /// The families that `--lines` names, or else those that a style draws by itself.
    pub fn lines_or(&self, usual: LineKinds) -> LineKinds {
        if self.lines.is_empty() {
            usual
        } else {
            self.lines.iter().copied().collect()
        }
    }
}

impl Default for DrawingOptions {
    fn default() -> Self {
        Self::parse::<&str>([]).expect("no option is required")
    }
}
