//! What a hatching is asked to be, and how much work it may take.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// What the lines of a hatching follow at an angle of 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follow {
    /// They go round the form, the way that it bends most. At 90 degrees they run along it.
    Form,
    /// They keep to one height, like a map's contour lines. At 90 degrees they run downhill.
    Level,
    /// They are straight and level on the page, and are not fixed to the surface.
    Page,
}

#[derive(Clone, Copy)]
pub struct Hatching<'a> {
    /// About how many pixels apart the closest lines are, on a surface that faces the eye.
    pub spacing: f32,
    pub follow: Follow,
    /// For each instance, the ground too, the degrees by which its lines are turned anticlockwise.
    pub angles: &'a [f32],
}

/// Lets a caller stop a hatching that takes too long or too much memory.
pub struct Budget<'a> {
    halted: &'a AtomicBool,
    most_points: usize,
    points: AtomicUsize,
}

impl<'a> Budget<'a> {
    pub fn new(most_points: usize, halted: &'a AtomicBool) -> Self {
        Self {
            halted,
            most_points,
            points: AtomicUsize::new(0),
        }
    }

    /// Counts `points` more, and gives `None` if the work must stop.
    pub(crate) fn spend(&self, points: usize) -> Option<()> {
        let total = self
            .points
            .fetch_add(points, Ordering::Relaxed)
            .saturating_add(points);
        (total <= self.most_points && !self.halted.load(Ordering::Relaxed)).then_some(())
    }
}
