//! How the options carry over between a window and a file.

use super::{AnnotationOptions, DrawingOptions, Explode, Hatch, Hidden};

impl DrawingOptions {
    /// These options without those that only a file can honour, and with no camera or moment.
    pub fn on_screen(&self) -> Self {
        let mut usual = Self::default();
        usual.camera.seed = self.camera.seed;
        Self {
            camera: usual.camera,
            motion: usual.motion,
            page: usual.page,
            transparent: false,
            ..self.clone()
        }
    }

    /// `now`, which is these options with a window's size and camera, as far as the page options
    /// allow: a page has its own size, a scale its own projection, and a sheet its own views.
    pub fn on_file(&self, mut now: Self) -> Self {
        let page = &self.page;
        if self.is_on_paper() {
            now.size = None;
        }
        now.motion.fps = None;
        if page.sheet.is_some() {
            now.camera = self.camera.clone();
        }
        (now.camera.fov).take_if(|_| page.scale.is_some() || page.scale_bar);
        now.camera.ortho.take_if(|_| page.scale.is_some());
        now
    }

    /// Whether a frame with a depth buffer looks like the exact drawing, so that it can stand in
    /// unnoticed while the camera moves.
    pub fn has_close_stand_in(&self) -> bool {
        let parts = &self.parts;
        self.style == "ink"
            && self.hidden == Hidden::None
            && self.background.is_none()
            && self.annotation == AnnotationOptions::default()
            && (parts.section.is_empty() || parts.hatch != Hatch::Solid)
            && !(parts.balloons || parts.parts_list)
            && (parts.no_trails
                || parts.explode != Some(Explode::Auto) && parts.move_part.is_empty())
            && (parts.highlight.is_empty() && parts.ghost.is_empty() && parts.fill.is_none())
    }
}

#[cfg(feature = "clap")]
#[test]
fn a_windows_camera_and_any_page_make_options_that_go_together() {
    let parse = |line: &str| DrawingOptions::parse(line.split_whitespace()).unwrap();
    for page in [
        "--page a4",
        "--plot --margin 5",
        "--scale 1:2",
        "--scale-bar",
        "--view front,top --sheet first-angle",
    ] {
        for lens in ["--fov 30", "--ortho 2"] {
            let (begun, mut now) = (
                parse(page),
                parse(&format!("--size 9x9 --eye 1,2,3 {lens}")),
            );
            now.page = begun.page.clone();
            let options = begun.on_file(now);
            options.check_values().unwrap();
            assert_eq!(DrawingOptions::parse(options.words()).unwrap(), options);
            assert_eq!(options.is_on_paper(), begun.is_on_paper());
        }
    }
}
