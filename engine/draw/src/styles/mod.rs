//! What `--style` names. Every style turns the same line set into strokes.

mod ink;
mod plain;
mod script;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use drypoint_cache::LineKinds;
use drypoint_marks::Drawing;
use drypoint_styles::{Needs, Parameter, bundled};

pub(crate) use self::script::ScriptCache;
use crate::lines::ViewLines;
use crate::options::Setting;
use crate::{DrawingOptions, Error, Result};

/// The styles that are written in Rust, and so have no source: their names and summaries.
pub const BUILT_IN_STYLES: [(&str, &str); 2] = [
    (
        "ink",
        "The default: important lines suppress their crowded neighbours.",
    ),
    (
        "plain",
        "Contours, creases, borders and intersections, once each, in one pen.",
    ),
];

/// Every name that `--style` takes, with its summary.
pub fn named_styles() -> impl Iterator<Item = (&'static str, &'static str)> {
    let scripts = bundled().iter().map(|style| (style.name, style.summary()));
    BUILT_IN_STYLES.into_iter().chain(scripts)
}

pub(crate) trait Style: Send + Sync {
    fn info(&self) -> &StyleInfo;

    /// `lines` holds what [`StyleInfo::needs`] asks for. `frame` is [`Panel::frame`](crate::Panel::frame).
    fn draw(&self, lines: ViewLines, frame: u32) -> Result<Drawing>;
}

/// What is known of a style before it sees a model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StyleInfo {
    pub needs: Needs,
    pub parameters: Vec<Parameter>,
    /// The style's own file and its textures.
    pub files: Vec<PathBuf>,
    /// Whether it runs a script, which has a seed and a time limit.
    pub is_script: bool,
    /// Whether its strokes have the widths that selection gives.
    pub uses_ink_widths: bool,
}

impl StyleInfo {
    /// Whether its lines go through selection, and so whether it needs a Vulkan device.
    pub fn selects(&self) -> bool {
        self.needs.verdicts || self.needs.lines.intersects(LineKinds::CURVATURE)
    }

    /// Whether it has a parameter of that name, which can have that value.
    pub fn takes(&self, setting: &Setting) -> bool {
        let mut parameters = self.parameters.iter();
        parameters.any(|own| own.name == setting.name && own.kind.parse(&setting.value).is_ok())
    }
}

pub(crate) fn load(
    options: &DrawingOptions,
    cancel: &Arc<AtomicBool>,
    cache: &ScriptCache,
) -> Result<Arc<dyn Style>> {
    let built_in: Arc<dyn Style> = match options.style.as_str() {
        "ink" => Arc::new(ink::Ink::new(options)),
        "plain" => Arc::new(plain::Plain::new(options)),
        _ => return Ok(Arc::new(script::Script::new(options, cancel, cache)?)),
    };
    match options.set.first() {
        Some(setting) => Err(Error::Usage(format!(
            "--set {setting}: the {} style has no parameters",
            options.style
        ))),
        None => Ok(built_in),
    }
}
