//! The `plain` style: every visible line, in one pen.

use drypoint_marks::Drawing;
use drypoint_styles::Needs;
use drypoint_viewmap::Options;

use super::{Style, StyleInfo};
use crate::lines::ViewLines;
use crate::pen::{BLACK, Pen, by_family, polylines};
use crate::{DrawingOptions, Result};

/// In units.
const WIDTH: f32 = 1.5;

pub(super) struct Plain {
    info: StyleInfo,
    pen: Pen,
}

impl Plain {
    pub fn new(options: &DrawingOptions) -> Self {
        let needs = Needs {
            lines: options.lines_or(Options::PLAIN),
            ..Needs::default()
        };
        Self {
            info: StyleInfo {
                needs,
                ..StyleInfo::default()
            },
            pen: Pen {
                width: WIDTH * options.ink.width * options.unit(options.size()),
                color: BLACK,
                importance: 1.0,
            },
        }
    }
}

impl Style for Plain {
    fn info(&self) -> &StyleInfo {
        &self.info
    }

    fn draw(&self, lines: ViewLines, _: u32) -> Result<Drawing> {
        let polylines = polylines(&lines.finder, &lines.set, lines.set.visible_paths());
        let strokes = polylines.iter().map(|line| self.pen.stroke(line));
        Ok(by_family(&lines.view, strokes.collect()))
    }
}
