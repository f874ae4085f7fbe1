//! What a style is given, and what it asks for.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use drypoint_cache::LineKinds;

/// What the user of a style chooses.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Parameters by name, with their values as text. The last of a name wins.
    pub values: Vec<(String, String)>,
    pub seed: u64,
    /// The line families to draw, in place of those that the style names.
    pub lines: Option<LineKinds>,
    /// Pixels to one style unit. By default it follows the picture's size: see
    /// [`drypoint_lines::unit_of`].
    pub scale: Option<f32>,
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
            lines: None,
            scale: None,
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
    pub hidden: bool,
    /// Importance and the verdicts of elimination, from the GPU passes.
    pub verdicts: bool,
    /// What to add to the `detail` of those passes.
    pub more_detail: f32,
}
