use std::ops::RangeInclusive;

use drypoint_cache::{LineKind, LineKinds};
use drypoint_shaders::passes as shared;
use glam::{DVec3, UVec2};

/// What the picture shows.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Show {
    #[default]
    Drawing = shared::SHOW_DRAWING,
    /// The drawing over a shaded surface.
    Shaded = shared::SHOW_SHADED,
    /// The drawing over the flat colours of the materials.
    Color = shared::SHOW_COLOR,
    Saliency = shared::SHOW_SALIENCY,
    /// The difference of the principal curvatures.
    Curvature = shared::SHOW_CURVATURE,
    Depth = shared::SHOW_DEPTH,
    Density = shared::SHOW_DENSITY,
    /// The four directional buffers: 0° and 45° above, 90° and 135° below.
    Importance = shared::SHOW_IMPORTANCE,
}

impl Show {
    pub const NAMED: [(&str, Self); 8] = [
        ("drawing", Self::Drawing),
        ("shaded", Self::Shaded),
        ("color", Self::Color),
        ("saliency", Self::Saliency),
        ("curvature", Self::Curvature),
        ("depth", Self::Depth),
        ("density", Self::Density),
        ("importance", Self::Importance),
    ];

    pub(crate) fn needs_surface(self) -> bool {
        matches!(self, Self::Shaded | Self::Color) || self.needs_shape()
    }

    pub(crate) fn needs_shape(self) -> bool {
        matches!(self, Self::Saliency | Self::Curvature)
    }
}

/// A place that keeps its detail while the rest is drawn more sparingly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Focus {
    /// In the file's coordinates.
    pub point: DVec3,
    /// As a share of the picture's height.
    pub radius: f32,
}

/// Everything about a drawing but the model and the camera. See [`Look::KNOBS`] for the numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub lines: LineKinds,
    /// Contours follow the mesh's edges.
    pub flat: bool,
    /// Whether the threshold and the neighbours remove lines.
    pub eliminate: bool,
    pub show: Show,
    pub detail: f32,
    pub width: f32,
    pub outline: f32,
    pub smoothing: f32,
    pub spacing: f32,
    pub least_length: f32,
    pub taper: f32,
    pub emphasis: f32,
    pub thinning: f32,
    pub painted: f32,
    /// Factors on importance, by [`LineKind`].
    pub weights: [f32; LineKind::ALL.len()],
    /// Factors on importance, by instance. Those past its end are 1.
    pub part_weights: Vec<f32>,
    pub focus: Option<Focus>,
    /// In place of the [`Look::unit`] that follows from the picture's size.
    pub unit: Option<f32>,
}

/// A number of a [`Look`], for the command line and the panel to follow.
pub struct Knob {
    pub name: &'static str,
    pub help: &'static str,
    pub range: RangeInclusive<f32>,
    pub value: fn(&mut Look) -> &mut f32,
}

macro_rules! knobs {
    ($($field:ident $name:literal $range:expr, $help:literal;)*) => {
        &[$(Knob { name: $name, help: $help, range: $range, value: |look| &mut look.$field }),*]
    };
}

impl Look {
    /// The most used come first.
    pub const KNOBS: &[Knob] = knobs! {
        detail "detail" 0.0..=1.0, "How much is drawn, from the bare outline to everything";
        width "width" 0.2..=8.0, "The pen's width, as a multiple of the usual";
        outline "outline" 0.5..=3.0, "How much heavier the outline is than the heaviest line inside it";
        smoothing "smoothing" 0.25..=8.0, "The scale of the forms that get lines, as a multiple of the usual";
        spacing "spacing" 0.25..=6.0, "The room that a line needs from a parallel one, as a multiple of the usual";
        least_length "least-length" 0.0..=4.0, "The shortest stroke that is kept, as a multiple of the usual";
        taper "taper" 0.0..=4.0, "The length of a stroke's tapered ends, as a multiple of the usual";
        emphasis "emphasis" 1.0..=4.0, "The most by which a step in depth multiplies a line's importance";
        thinning "thinning" 0.0..=4.0, "How much thinner lines are where they are dense";
        painted "painted" -1.0..=1.0, "How much vertex colour steers importance: dark draws more, or less if negative";
    };

    pub const USUAL_LINES: LineKinds = LineKinds::of(&[
        LineKind::Contour,
        LineKind::Crease,
        LineKind::Border,
        LineKind::Intersection,
        LineKind::Material,
        LineKind::Wire,
        LineKind::Tangent,
        LineKind::Suggestive,
        LineKind::Ridge,
        LineKind::Valley,
    ]);

    /// The importance that a line needs.
    pub(crate) fn threshold(&self) -> f32 {
        // Importance is t / (t + t₀) for a turn t, so equal steps of detail divide the turn that a
        // line needs by equal factors. The last tenth takes the threshold past every inner line.
        let odds = 0.55 * (-6.0 * (self.detail - 0.5)).exp2();
        odds / (1.0 + odds) + 4.0 * (0.1 - self.detail).max(0.0)
    }

    /// Pixels to the unit in which the look is measured. A large picture is a small one enlarged;
    /// a small one keeps a pen that can be seen, and so has room for fewer lines.
    pub fn unit(&self, size: UVec2) -> f32 {
        let size = size.as_vec2();
        let share = (size.x * size.y / (1920.0 * 1080.0)).sqrt();
        self.unit.unwrap_or(share.max(share.sqrt()).max(0.55))
    }
}

impl Default for Look {
    fn default() -> Self {
        Self {
            lines: Self::USUAL_LINES,
            flat: false,
            eliminate: true,
            show: Show::Drawing,
            detail: 0.5,
            width: 1.0,
            outline: 1.25,
            smoothing: 1.0,
            spacing: 1.0,
            least_length: 1.0,
            taper: 1.0,
            emphasis: 2.0,
            thinning: 1.0,
            painted: 0.0,
            weights: [1.0; LineKind::ALL.len()],
            part_weights: Vec::new(),
            focus: None,
            unit: None,
        }
    }
}
