//! What a window needs of a studio: one view at a time, with no page about it.

use std::path::PathBuf;

use drypoint_cache::LineKinds;
use drypoint_scene::View;
use drypoint_styles::Parameter;
use glam::{DVec2, UVec2};

use crate::options::Hidden;
use crate::{DrawingOptions, Panel, Picture, Result, Studio, Subject};

/// What is known of a style once it has been read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StyleFacts {
    pub parameters: Vec<Parameter>,
    /// The families that are drawn.
    pub lines: LineKinds,
    pub files: Vec<PathBuf>,
}

impl DrawingOptions {
    /// These options without those that only a file can honour, and with no camera.
    pub fn on_screen(&self) -> Self {
        let mut usual = Self::default();
        usual.camera.seed = self.camera.seed;
        Self {
            camera: usual.camera,
            page: usual.page,
            transparent: false,
            ..self.clone()
        }
    }

    /// Whether the real-time passes draw all that these options ask of a view.
    pub fn is_real_time(&self) -> bool {
        let parts = &self.parts;
        self.style == "ink"
            && self.hidden == Hidden::None
            && self.background.is_none()
            && (parts.highlight.is_empty() && parts.ghost.is_empty() && parts.fill.is_none())
    }
}

impl Studio {
    pub fn style_facts(&self) -> StyleFacts {
        StyleFacts {
            parameters: self.manner.parameters().to_vec(),
            lines: self.manner.lines(&self.options),
            files: self.manner.files().to_vec(),
        }
    }

    /// Like [`set_options`](Self::set_options), but keeps the options only if `work` succeeds
    /// with them. If not, the style is the one from before, whatever has become of its file.
    pub fn try_options<T>(
        &mut self,
        options: DrawingOptions,
        work: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        let before = (
            self.options.clone(),
            self.manner.clone(),
            self.cameras.clone(),
        );
        let result = self.set_options(options).and_then(|()| work(self));
        if result.is_err() {
            (self.options, self.manner, self.cameras) = before;
        }
        result
    }

    /// A view of the subject, as rows of RGBA.
    pub fn preview(&self, subject: &Subject, view: &View) -> Result<Vec<u8>> {
        let picture = Picture {
            name: String::new(),
            size: view.size,
            page: None,
            resolution: 1.0,
            panels: vec![Panel {
                view: *view,
                offset: DVec2::ZERO,
                is_pictorial: false,
            }],
            scale_bar: None,
        };
        self.rasterise(&self.draw(subject, &picture)?, UVec2::ZERO, view.size)
    }
}
