//! What the user chooses about the passes.

use drypoint_cache::{LineKind, LineKinds};
use drypoint_lines::unit_of;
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
    pub const ALL: [Self; 8] = [
        Self::Drawing,
        Self::Shaded,
        Self::Color,
        Self::Saliency,
        Self::Curvature,
        Self::Depth,
        Self::Density,
        Self::Importance,
    ];

    /// Whether it lies under the lines, rather than in their place.
    pub fn is_underlay(self) -> bool {
        matches!(self, Self::Shaded | Self::Color)
    }

    /// Whether it takes the lines' place.
    pub fn is_buffer(self) -> bool {
        self != Self::Drawing && !self.is_underlay()
    }

    pub(crate) fn needs_surface(self) -> bool {
        self.is_underlay() || self.needs_shape()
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

/// The numbers that steer selection and the weight of its lines. Most are multiples of the usual.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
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
}

impl Tuning {
    pub const USUAL: Self = Self {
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
    };

    /// The importance that a line needs.
    pub(crate) fn threshold(&self) -> f32 {
        /// The odds of the threshold at the usual detail, and the octaves that all of detail spans.
        const USUAL_ODDS: f32 = 0.55;
        const OCTAVES: f32 = 6.0;
        /// Below this detail, the threshold rises at this slope until it passes every inner line.
        const SPARSE: f32 = 0.1;
        const SLOPE: f32 = 4.0;
        // Importance is t / (t + t₀) for a turn t, so equal steps of detail divide the turn that a
        // line needs by equal factors.
        let odds = USUAL_ODDS * (OCTAVES * (Self::USUAL.detail - self.detail)).exp2();
        odds / (1.0 + odds) + SLOPE * (SPARSE - self.detail).max(0.0)
    }
}

/// Everything that the passes need but the model and the camera.
#[derive(Clone, Debug, PartialEq)]
pub struct PassSettings {
    pub lines: LineKinds,
    /// Contours follow the mesh's edges.
    pub flat: bool,
    /// Curvature comes from a mesh that loses no lines, and not from the quickest that looks alike.
    pub is_exact: bool,
    /// Whether the threshold and the neighbours remove lines.
    pub eliminate: bool,
    pub show: Show,
    pub tuning: Tuning,
    /// The way towards the light: x to the right, y up, z towards the eye.
    pub light: DVec3,
    /// Factors on importance, by [`LineKind`].
    pub weights: [f32; LineKind::ALL.len()],
    /// Factors on importance, by instance. Those past its end are 1.
    pub part_weights: Vec<f32>,
    pub focus: Option<Focus>,
    /// In place of the [`Self::unit`] that follows from the picture's size.
    pub unit: Option<f32>,
}

impl PassSettings {
    /// From the upper left, as illustrators have it.
    pub const USUAL_LIGHT: DVec3 = DVec3::new(-0.5, 0.6, 0.6);

    /// Pixels to the unit in which the settings are measured.
    pub fn unit(&self, size: UVec2) -> f32 {
        self.unit.unwrap_or(unit_of(size))
    }

    /// The length of a stroke's tapered end, in pixels.
    pub fn taper_length(&self, size: UVec2) -> f32 {
        /// In units.
        const USUAL: f32 = 14.0;
        USUAL * self.unit(size) * self.tuning.taper
    }
}

impl Default for PassSettings {
    fn default() -> Self {
        Self {
            lines: LineKinds::INK,
            flat: false,
            is_exact: false,
            eliminate: true,
            show: Show::Drawing,
            tuning: Tuning::USUAL,
            light: Self::USUAL_LIGHT,
            weights: [1.0; LineKind::ALL.len()],
            part_weights: Vec::new(),
            focus: None,
            unit: None,
        }
    }
}
