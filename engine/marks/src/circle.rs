//! The true curves that a drawing's edges were cut from.

use glam::{DMat3, DVec2};

/// Pixels by which a circle's image may be out of round, or off another that it is one with.
const EXACT: f64 = 0.005;

/// An arc of a circle in the model, as the page shows it. Strokes run along its chords, and the
/// vector writers put the arc in their place.
#[derive(Clone, Debug, PartialEq)]
pub struct CircularArc {
    /// From an angle's cosine and sine, and 1, to a pixel in homogeneous coordinates.
    pub to_page: DMat3,
    /// Where its chords meet, in radians, rising.
    pub angles: Vec<f64>,
}

impl CircularArc {
    pub fn at(&self, angle: f64) -> DVec2 {
        self.towards(DVec2::from_angle(angle))
    }

    /// As [`Self::at`], from the angle's cosine and sine.
    pub fn towards(&self, way: DVec2) -> DVec2 {
        let point = self.to_page * way.extend(1.0);
        point.truncate() / point.z
    }

    /// Its centre and radius, if the page shows it as a circle and not as an ellipse.
    pub fn as_circle(&self) -> Option<(DVec2, f64)> {
        let centre = self.to_page.z_axis.truncate() / self.to_page.z_axis.z;
        let radius = self.at(0.0).distance(centre);
        let is_on = |k| (self.at(f64::from(k)).distance(centre) - radius).abs() < EXACT;
        (1..6).all(is_on).then_some((centre, radius))
    }

    /// The derivative of [`Self::at`].
    pub(crate) fn velocity(&self, angle: f64) -> DVec2 {
        let direction = DVec2::from_angle(angle);
        let change = self.to_page * direction.perp().extend(0.0);
        (change.truncate() - self.at(angle) * change.z) / (self.to_page * direction.extend(1.0)).z
    }

    /// The angle at which a pixel lies from the centre.
    pub(crate) fn angle_of(&self, pixel: DVec2) -> f64 {
        let point = self.to_page.inverse() * pixel.extend(1.0);
        (point.truncate() / point.z).to_angle()
    }

    /// Whether both are arcs of one curve on the page, which five points settle.
    pub(crate) fn is_on(&self, other: &Self) -> bool {
        let mut points = (0..5).map(|k| self.at(f64::from(k)));
        points.all(|point| other.at(other.angle_of(point)).distance(point) < EXACT)
    }

    pub(crate) fn transform(&mut self, scale: f64, offset: DVec2) {
        let change = DMat3::from_scale_angle_translation(DVec2::splat(scale), 0.0, offset);
        self.to_page = change * self.to_page;
    }
}
