//! Styles that are written in Luau, and draw from the view map.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use drypoint_marks::Drawing;
use drypoint_styles::Settings;
use drypoint_viewmap::ViewMap;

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

impl Script {
    pub fn new(options: &DrawingOptions, cancel: &Arc<AtomicBool>) -> Result<Self> {
        let style = drypoint_styles::Style::load(&options.style)?;
        let values = options.set.iter();
        let mut settings = Settings {
            values: values.map(|s| (s.name.clone(), s.value.clone())).collect(),
            seed: options.camera.seed,
            scale: Some(options.unit(options.size())),
            light: options.light.0,
            time_limit: Duration::from_secs_f64(options.style_time_limit),
            cancel: cancel.clone(),
            ..Settings::default()
        };
        let mut summary = style.summary(&settings)?;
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

    fn draw(&self, lines: ViewLines) -> Result<Drawing> {
        let map = ViewMap::new(lines.finder, lines.set, self.info.needs.hidden);
        let mut drawing = self.style.draw(&map, &self.settings)?;
        for point in drawing.strokes_mut().flat_map(|stroke| &mut stroke.points) {
            point.thickness = point.thickness.map(|side| side * self.width);
        }
        Ok(drawing)
    }
}
