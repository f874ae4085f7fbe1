//! What a window needs of a studio: one view at a time, with no page about it.

use std::path::PathBuf;

use drypoint_cache::LineKinds;
use drypoint_lines::View;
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

    /// `now`, which is these options with a window's size and camera, as far as the page options
    /// allow: a page has its own size, a scale its own projection, and a sheet its own views.
    pub fn on_file(&self, mut now: Self) -> Self {
        let (page, usual) = (&self.page, Self::default());
        if self.is_on_paper() {
            now.size = None;
        }
        if page.sheet.is_some() {
            now.camera = self.camera.clone();
        }
        now.camera
            .fov
            .take_if(|_| page.scale.is_some() || page.scale_bar);
        now.camera.ortho.take_if(|_| page.scale.is_some());
        // The window may have put away what these adjust.
        if now.parts.section.is_none() {
            now.parts.hatch = usual.parts.hatch;
        }
        if now.ink.focus.is_none() {
            now.ink.focus_radius = usual.ink.focus_radius;
        }
        now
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
    /// What a panel needs to know of the style.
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
            margin: 0.0,
            resolution: 1.0,
            panels: vec![Panel {
                view: *view,
                offset: DVec2::ZERO,
                is_pictorial: false,
            }],
            scale_bar: None,
        };
        let drawing = self.draw(subject, &picture)?;
        Ok(drypoint_marks::rasterise(&drawing, UVec2::ZERO, view.size))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_camera_and_any_page_make_a_command_that_runs() {
        let parse = |line: &str| DrawingOptions::parse(line.split_whitespace()).unwrap();
        for page in [
            "--page a4",
            "--plot --margin 5",
            "--scale 1:2",
            "--scale-bar",
            "--view front,top --sheet first-angle",
        ] {
            for lens in ["--fov 30", "--ortho 2"] {
                let (begun, window) = (
                    parse(page),
                    parse(&format!("--size 9x9 --eye 1,2,3 {lens}")),
                );
                let now = DrawingOptions {
                    page: begun.page.clone(),
                    ..window
                };
                let options = begun.on_file(now);
                assert_eq!(DrawingOptions::parse(options.words()).unwrap(), options);
                assert_eq!(options.is_on_paper(), begun.is_on_paper());
            }
        }
    }
}
