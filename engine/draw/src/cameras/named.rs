use std::fmt;
use std::str::FromStr;

use glam::DVec3;

use crate::options::values::finite;
use crate::options::{Syntax, text_values};

/// A direction to look from, relative to the up axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NamedView {
    /// Degrees from the front towards the right.
    pub azimuth: f64,
    /// Degrees above the horizon.
    pub elevation: f64,
}

text_values!(NamedView = Syntax::WITH_HYPHENS);

impl NamedView {
    pub const FRONT: Self = Self::new(0.0, 0.0);
    pub const BACK: Self = Self::new(180.0, 0.0);
    pub const LEFT: Self = Self::new(-90.0, 0.0);
    pub const RIGHT: Self = Self::new(90.0, 0.0);
    pub const TOP: Self = Self::new(0.0, 90.0);
    pub const BOTTOM: Self = Self::new(0.0, -90.0);
    /// Along a cube's diagonal.
    pub const ISO: Self = Self::new(45.0, 35.264_389_682_754_654);
    /// The default: off the diagonals, so that a box's corners do not hide one another.
    pub const THREE_QUARTER: Self = Self::new(35.0, 22.0);

    pub const ALL: [(&str, Self); 8] = [
        ("front", Self::FRONT),
        ("back", Self::BACK),
        ("left", Self::LEFT),
        ("right", Self::RIGHT),
        ("top", Self::TOP),
        ("bottom", Self::BOTTOM),
        ("iso", Self::ISO),
        ("three-quarter", Self::THREE_QUARTER),
    ];

    pub const fn new(azimuth: f64, elevation: f64) -> Self {
        Self { azimuth, elevation }
    }

    /// The view whose eye lies in this direction from the model.
    pub(crate) fn seen_from(direction: DVec3, up: DVec3) -> Self {
        let part = |view: Self| -view.directions(up).0.dot(direction.normalize());
        let [front, right, top] = [Self::FRONT, Self::RIGHT, Self::TOP].map(part);
        // Rounded, so that a view along an axis is exactly the named one.
        let degrees = |y: f64, x: f64| (y.atan2(x).to_degrees() * 1e9).round() / 1e9 + 0.0;
        match degrees(top, front.hypot(right)) {
            elevation @ (90.0 | -90.0) => Self::new(0.0, elevation),
            elevation => Self::new(degrees(right + 0.0, front), elevation),
        }
    }

    /// Whether it looks along one of the model's axes.
    pub fn is_orthographic(self) -> bool {
        self.azimuth % 90.0 == 0.0 && self.elevation % 90.0 == 0.0
    }

    /// The line of sight and the camera's up, for a model whose up is `up`. The front view looks
    /// along +Y when Z is up, and along -Z when Y is.
    pub fn directions(self, up: DVec3) -> (DVec3, DVec3) {
        let up = up.normalize();
        let across = if up.x.abs() < 0.9 { DVec3::X } else { DVec3::Y };
        let right = across.reject_from_normalized(up).normalize();
        let (sideways, ahead) = sin_cos(self.azimuth);
        let (rise, run) = sin_cos(self.elevation);
        let level = up.cross(right) * ahead - right * sideways;
        let camera_up = if run > 1e-6 { up } else { level * rise };
        (level * run - up * rise, camera_up)
    }
}

/// Exact at right angles, so that faces seen edge-on are exactly so.
pub(super) fn sin_cos(degrees: f64) -> (f64, f64) {
    let (sin, cos) = degrees.to_radians().sin_cos();
    if degrees % 90.0 == 0.0 {
        (sin.round(), cos.round())
    } else {
        (sin, cos)
    }
}

impl FromStr for NamedView {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some((azimuth, elevation)) = text.split_once(':') {
            let view = Self::new(finite(azimuth)?, finite(elevation)?);
            let is_upright = view.elevation.abs() <= 90.0;
            return is_upright
                .then_some(view)
                .ok_or_else(|| "an elevation lies between -90 and 90 degrees".into());
        }
        let found = Self::ALL.into_iter().find(|(name, _)| *name == text);
        found.map(|(_, view)| view).ok_or_else(|| {
            let known = Self::ALL.map(|(name, _)| name).join(", ");
            format!("no view is called '{text}'; there are {known}, and AZIMUTH:ELEVATION")
        })
    }
}

impl fmt::Display for NamedView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::ALL.into_iter().find(|(_, view)| view == self) {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "{}:{}", self.azimuth, self.elevation),
        }
    }
}
