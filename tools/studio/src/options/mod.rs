//! Every drawing option, declared once.
//!
//! A field is a command-line option through clap, and is printed back through serde: a new one
//! needs a type that parses from the text that it serialises to, and nothing else.

mod camera;
mod command_line;
mod ink;
mod mending;
mod page;
mod parts;
pub(crate) mod values;
mod watching;

use clap::{Args, ValueEnum};
use drypoint_cache::{LineKind, LineKinds};
use drypoint_service::Params;
use glam::UVec2;
use serde::Serialize;

pub use camera::CameraOptions;
pub use command_line::shell_quoted;
pub use ink::{InkOptions, Knobs, PipelineChoice, Weight};
pub use mending::MendingOptions;
pub use page::{PageOptions, Paper, Scale, Sheet, Unit};
pub use parts::{Cut, Fill, PartOptions, Pattern, Place};
pub use values::{Length, Rgb, Setting, Size, Vector, number_in};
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

    /// Give one of the style's parameters a value
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<Setting>,

    /// Stop a style that runs for longer than this on one view
    #[arg(long, value_name = "SECONDS", default_value_t = 10.0)]
    #[arg(value_parser = number_in(0.001..=86_400.0))]
    pub style_time_limit: f64,

    /// The line families to draw, such as contour,crease,border [default: the style's own]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[serde(serialize_with = "values::each_as_text")]
    pub lines: Vec<LineKind>,

    /// Draw the edges where fillets begin, too
    #[arg(long)]
    pub tangent_edges: bool,

    /// How to draw the lines that the model hides
    #[arg(long, value_name = "HOW", default_value = "none")]
    pub hidden: Hidden,

    #[command(flatten)]
    #[serde(flatten)]
    pub mending: MendingOptions,

    /// Treat the mesh as faceted, so that contours follow its edges
    #[arg(long)]
    pub flat: bool,

    /// The paper's colour, such as #fdf6e3 [default: the style's own]
    #[arg(long, value_name = "COLOR")]
    pub background: Option<Rgb>,

    /// Draw no paper
    #[arg(long, conflicts_with = "background")]
    pub transparent: bool,

    /// The Vulkan device, by part of its name in `drypoint devices` [default: the most capable]
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,

    #[command(flatten)]
    #[serde(flatten)]
    pub camera: CameraOptions,

    #[command(flatten)]
    #[serde(flatten)]
    pub ink: InkOptions,

    #[command(flatten)]
    #[serde(flatten)]
    pub parts: PartOptions,

    #[command(flatten)]
    #[serde(flatten)]
    pub page: PageOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hidden {
    None,
    Dashed,
    Faint,
}

impl DrawingOptions {
    pub const DEFAULT_SIZE: UVec2 = UVec2::new(1920, 1080);

    pub fn size(&self) -> UVec2 {
        self.size.map_or(Self::DEFAULT_SIZE, |size| size.0)
    }

    /// How to precompute a model for this drawing.
    pub fn params(&self) -> Params {
        self.mending.params()
    }

    /// The families that `--lines` names, or else the `usual` ones of a style, with those that
    /// other options add.
    pub fn lines_or(&self, usual: LineKinds) -> LineKinds {
        let named = self.lines.iter().copied().collect();
        let added = [
            self.tangent_edges.then_some(LineKind::Tangent),
            self.parts
                .section
                .filter(|_| self.lines.is_empty())
                .map(|_| LineKind::Hatch),
        ];
        (if self.lines.is_empty() { usual } else { named }) | added.into_iter().flatten().collect()
    }
}

impl Default for DrawingOptions {
    fn default() -> Self {
        Self::parse::<&str>([]).expect("no option is required")
    }
}
