//! Every drawing option, declared once.
//!
//! [`DrawingOptions`] is a plain struct with real defaults. Each field is declared with its range
//! and its help, and [`OptionGroup`] lists them for whatever else takes options.

mod annotation;
mod camera;
#[cfg(feature = "clap")]
mod command_line;
mod declare;
mod exploding;
mod ink;
mod mending;
mod motion;
mod page;
mod parts;
mod rules;
mod section;
mod sheet;
pub(crate) mod values;
mod window;
mod words;

use drypoint_cache::{LineKind, LineKinds};
use drypoint_lines::unit_of;
use drypoint_passes::PassSettings;
use glam::UVec2;

pub use annotation::{AnnotationOptions, Note};
pub use camera::{CameraOptions, Clip};
pub use declare::{Field, OptionGroup, OptionInfo, Syntax, Value};
pub(crate) use declare::{choices, options, text_values};
pub use drypoint_passes::Show;
pub use exploding::{Explode, PartMove};
pub use ink::{InkOptions, PipelineChoice, Weight};
pub use mending::MendingOptions;
pub use motion::MotionOptions;
pub use page::{PageOptions, Paper, Scale, Sheet, Unit};
pub use parts::{Fill, PartOptions, Pattern, Role, Roles};
pub use section::{Cut, Hatch, Place};
pub use sheet::{Around, DetailView, SectionView, ViewSetting};
pub use values::{Direction, Length, Rgb, Setting, Size, Vector, number_in};
pub use words::shell_quoted;

options! {
    /// What to draw and how: shared by `view`, `render` and `profile`.
    pub struct DrawingOptions under "Drawing" {
        /// The picture's size in pixels [default: 1920x1080]
        size: Option<Size> = None, "WxH";
        /// `ink`, `plain`, another name from `drypoint styles`, or a .luau file
        style: String = "ink".into(), "NAME|FILE";
        /// Give one of the style's parameters a value
        set: Vec<Setting> = Vec::new(), "NAME=VALUE";
        /// Stop a style that runs for longer than this on one view
        style_time_limit: f64 = 10.0, "SECONDS" in 0.001..=86_400.0;
        /// The line families to draw, such as contour,crease,border [default: the style's own]
        lines: Vec<LineKind> = Vec::new(), "LIST";
        /// Draw the edges where fillets begin, too
        tangent_edges: bool = false;
        /// How to draw the lines that the model hides
        hidden: Hidden = Hidden::None, "HOW";
        /// Treat the mesh as faceted, so that contours follow its edges
        flat: bool = false;
        /// The way towards the light: x to the right, y up, z towards the eye
        light: Direction = Direction(PassSettings::USUAL_LIGHT), "X,Y,Z";
        /// The paper's colour, such as #fdf6e3 [default: the style's own]
        background: Option<Rgb> = None, "COLOR";
        /// Draw no paper
        transparent: bool = false;
        /// The Vulkan device, by part of its name in `drypoint devices` [default: the most capable]
        device: Option<String> = None, "NAME";
    } with {
        /// How the mesh is read.
        mending: MendingOptions,
        /// Where to look from.
        camera: CameraOptions,
        /// Which moments of an animation are drawn.
        motion: MotionOptions,
        /// Which lines are kept, and how heavy they are.
        ink: InkOptions,
        /// Which parts are drawn, and how they are arranged.
        parts: PartOptions,
        /// The words and measures on the drawing.
        annotation: AnnotationOptions,
        /// The paper and the pens.
        page: PageOptions,
    }
}

choices! {
    pub enum Hidden {
        None = "none",
        Dashed = "dashed",
        Faint = "faint",
    }
}

impl DrawingOptions {
    pub const DEFAULT_SIZE: UVec2 = UVec2::new(1920, 1080);

    pub fn size(&self) -> UVec2 {
        self.size.map_or(Self::DEFAULT_SIZE, |size| size.0)
    }

    /// Pixels to the unit that styles and selection measure in. On paper it is always 0.2 mm.
    pub fn unit(&self, size: UVec2) -> f32 {
        if self.is_on_paper() {
            1.0
        } else {
            unit_of(size)
        }
    }

    /// The families that `--lines` names, or else the `usual` ones of a style, with those that
    /// other options add.
    pub fn lines_or(&self, usual: LineKinds) -> LineKinds {
        let named = self.lines.iter().copied().collect();
        let added = [
            self.tangent_edges.then_some(LineKind::Tangent),
            (self.lines.is_empty() && !self.parts.section.is_empty()).then_some(LineKind::Hatch),
        ];
        (if self.lines.is_empty() { usual } else { named }) | added.into_iter().flatten().collect()
    }
}
