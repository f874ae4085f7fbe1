//! Styles that are written in Luau, and draw from the view map.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use drypoint_cache::LineKinds;
use drypoint_marks::Drawing;
use drypoint_styles::{Settings, StyleSummary, ToneCache};

use super::{Style, StyleInfo};
use crate::lines::ViewLines;
use crate::{DrawingOptions, Result};

pub(super) struct Script {
    info: StyleInfo,
    style: drypoint_styles::Style,
    settings: Settings,
    /// A factor on every stroke's width.
    width: f32,
}

/// What an engine hands on to those that are made from it, so that a change of options, such as the
/// view, costs neither a run of the script nor the tracing of hatching.
#[derive(Default)]
pub(crate) struct ScriptCache {
    tone: Arc<ToneCache>,
    last: Mutex<Option<(SummaryKey, StyleSummary)>>,
}

/// All that a bundled style's summary depends on: its name, its values, the seed and the lines.
type SummaryKey = (String, Vec<(String, String)>, u64, Option<LineKinds>);

impl ScriptCache {
    fn summary(&self, style: &drypoint_styles::Style, settings: &Settings) -> Result<StyleSummary> {
        let values = settings.values.clone();
        let key = (style.name().into(), values, settings.seed, settings.lines);
        let last = || self.last.lock().unwrap_or_else(PoisonError::into_inner);
        // A style in a file, and its textures, may have changed.
        if style.path().is_some() {
            return Ok(style.summary(settings)?);
        }
        if let Some((_, summary)) = last().as_ref().filter(|known| known.0 == key) {
            return Ok(summary.clone());
        }
        let summary = style.summary(settings)?;
        *last() = Some((key, summary.clone()));
        Ok(summary)
    }
}

impl Script {
    pub fn new(
        options: &DrawingOptions,
        cancel: &Arc<AtomicBool>,
        cache: &ScriptCache,
    ) -> Result<Self> {
        let style = drypoint_styles::Style::load(&options.style)?;
        let values = options.set.iter();
        let mut settings = Settings {
            values: values.map(|s| (s.name.clone(), s.value.clone())).collect(),
            seed: options.camera.seed,
            scale: Some(options.unit(options.size())),
            light: options.light.0,
            cuts_at_parts: !options.parts.highlight.is_empty(),
            time_limit: Duration::from_secs_f64(options.style_time_limit),
            cancel: cancel.clone(),
            tone_cache: cache.tone.clone(),
            ..Settings::default()
        };
        let mut summary = cache.summary(&style, &settings)?;
        let lines = options.lines_or(summary.needs.lines);
        if lines != summary.needs.lines || !options.lines.is_empty() {
            settings.lines = Some(lines);
            summary = style.summary(&settings)?;
        }
        Ok(Self {
            info: StyleInfo {
                needs: summary.needs,
                parameters: summary.parameters,
                files: summary.files,
                is_script: true,
                uses_ink_widths: false,
            },
            style,
            settings,
            width: options.ink.width,
        })
    }
}

impl Style for Script {
    fn info(&self) -> &StyleInfo {
        &self.info
    }

    fn draw(&self, lines: ViewLines, frame: u32) -> Result<Drawing> {
        let map = lines.into_map(&self.info);
        let settings = Settings {
            frame,
            ..self.settings.clone()
        };
        let mut drawing = self.style.draw(&map, &settings)?;
        for point in drawing.strokes_mut().flat_map(|stroke| &mut stroke.points) {
            point.thickness = point.thickness.map(|side| side * self.width);
        }
        Ok(drawing)
    }
}
