//! What a style is given, and what it asks for.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use drypoint_cache::LineKinds;
use drypoint_tone::{Lighting, ToneCache};
use glam::DVec3;

/// What the user of a style chooses.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Parameters by name, with their values as text. The last of a name wins.
    pub values: Vec<(String, String)>,
    pub seed: u64,
    /// The number of the frame in an animation or a turntable, for a style that boils.
    pub frame: u32,
    /// The line families to draw, in place of those that the style names.
    pub lines: Option<LineKinds>,
    /// Pixels to one style unit. By default it follows the picture's size: see
    /// [`drypoint_lines::unit_of`].
    pub scale: Option<f32>,
    /// Towards the light, and not zero: x to the right, y up and z towards the eye.
    pub light: DVec3,
    /// Whether a finished stroke is cut where it passes from one part to another, so that each
    /// part's strokes can be given a colour.
    pub cuts_at_parts: bool,
    /// Drawings that share it trace the hatching of a model once, and not for each view.
    pub tone_cache: Arc<ToneCache>,
    pub time_limit: Duration,
    /// Bytes for Luau's heap, and as many again for strokes and textures.
    pub memory_limit: usize,
    /// Set it from any thread to end the call with [`Cancelled`](crate::StyleError::Cancelled).
    pub cancel: Arc<AtomicBool>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            values: Vec::new(),
            seed: 0,
            frame: 0,
            lines: None,
            scale: None,
            cuts_at_parts: false,
            tone_cache: Arc::default(),
            light: Lighting::default().direction,
            time_limit: Duration::from_secs(10),
            memory_limit: 512 << 20,
            cancel: Arc::default(),
        }
    }
}

/// What the view map must hold for a style.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Needs {
    pub lines: LineKinds,
    /// More families, for every view but a parallel one along an axis.
    pub pictorial_lines: LineKinds,
    /// The most surfaces behind which it may draw a line. At 0 it needs no hidden lines.
    pub deepest: u32,
    /// Importance and the verdicts of elimination, from the GPU passes.
    pub verdicts: bool,
    /// Whether the direction of the light changes the drawing.
    pub light: bool,
    /// What to add to the `detail` of those passes.
    pub more_detail: f32,
}
