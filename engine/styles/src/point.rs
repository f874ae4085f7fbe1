//! A point of a stroke in the making.

use glam::{Vec2, Vec4};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point {
    /// In style units, as is `thickness`.
    pub position: Vec2,
    /// To the left and to the right.
    pub thickness: Vec2,
    pub color: Vec4,
    /// How far along the curve's source the point began. Properties of the scene are read there.
    pub site: f32,
}

impl Point {
    pub fn new(position: Vec2, site: f32) -> Self {
        Self {
            position,
            thickness: Vec2::splat(0.75),
            color: Vec4::W,
            site,
        }
    }

    pub fn lerp(self, other: Self, t: f32) -> Self {
        Self {
            position: self.position + (other.position - self.position) * t,
            thickness: self.thickness + (other.thickness - self.thickness) * t,
            color: self.color + (other.color - self.color) * t,
            site: self.site + (other.site - self.site) * t,
        }
    }

    pub fn moved_to(self, position: Vec2) -> Self {
        Self { position, ..self }
    }
}
