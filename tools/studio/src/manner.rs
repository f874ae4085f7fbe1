//! What `--style` names, and how each kind of style turns a view into strokes.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use drypoint_cache::{LineKinds, Model};
use drypoint_lines::View;
use drypoint_marks::Drawing;
use drypoint_passes::Look;
use drypoint_styles::{Needs, Outline, Parameter, Settings, Style, bundled, default_scale};
use drypoint_viewmap::{Options, ViewMap, Visibility};
use glam::UVec2;

use crate::pen::{BLACK, Pen, by_family};
use crate::{DrawingOptions, Error, Result, Studio};

/// In style units.
const PLAIN_WIDTH: f32 = 1.5;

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

#[derive(Clone)]
pub enum Manner {
    Ink,
    Plain,
    Script(Box<Script>),
}

#[derive(Clone)]
pub struct Script {
    style: Style,
    settings: Settings,
    outline: Outline,
}

impl Manner {
    pub fn new(options: &DrawingOptions, cancel: &Arc<AtomicBool>) -> Result<Self> {
        let built_in = match options.style.as_str() {
            "ink" => Self::Ink,
            "plain" => Self::Plain,
            name => return Ok(Self::Script(Script::new(name, options, cancel)?.into())),
        };
        match options.set.first() {
            Some(setting) => Err(Error::Usage(format!(
                "--set {setting}: the {} style has no parameters",
                options.style
            ))),
            None => Ok(built_in),
        }
    }

    pub fn lines(&self, options: &DrawingOptions) -> LineKinds {
        match self {
            Self::Ink => options.lines_or(Look::USUAL_LINES),
            Self::Plain => options.lines_or(Options::PLAIN),
            Self::Script(script) => script.outline.needs.lines,
        }
    }

    /// The families that the real-time passes draw for it, if it needs them.
    pub fn traced_lines(&self, options: &DrawingOptions) -> Option<LineKinds> {
        let lines = self.lines(options);
        let needs_passes = match self {
            Self::Ink => true,
            Self::Plain => uses_passes(Needs {
                lines,
                ..Needs::default()
            }),
            Self::Script(script) => uses_passes(script.outline.needs),
        };
        needs_passes.then_some(lines)
    }

    pub fn parameters(&self) -> &[Parameter] {
        match self {
            Self::Script(script) => &script.outline.parameters,
            Self::Ink | Self::Plain => &[],
        }
    }

    /// The style's own file and its textures.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            Self::Script(script) => &script.outline.files,
            Self::Ink | Self::Plain => &[],
        }
    }
}

fn uses_passes(needs: Needs) -> bool {
    needs.verdicts || needs.lines.intersects(LineKinds::CURVATURE)
}

impl Script {
    fn new(name: &str, options: &DrawingOptions, cancel: &Arc<AtomicBool>) -> Result<Self> {
        let style = Style::load(name)?;
        let mut settings = Settings {
            values: options
                .set
                .iter()
                .map(|s| (s.name.clone(), s.value.clone()))
                .collect(),
            seed: options.camera.seed,
            scale: Some(options.style_unit(options.size())),
            time_limit: Duration::from_secs_f64(options.style_time_limit),
            cancel: cancel.clone(),
            ..Settings::default()
        };
        let mut outline = style.outline(&settings)?;
        let lines = options.lines_or(outline.needs.lines);
        if lines != outline.needs.lines {
            settings.lines = Some(lines);
            outline = style.outline(&settings)?;
        }
        Ok(Self {
            style,
            settings,
            outline,
        })
    }
}

impl DrawingOptions {
    /// Pixels to the unit that styles give their widths in. On paper it is always 0.2 mm.
    pub fn style_unit(&self, size: UVec2) -> f32 {
        if self.is_on_paper() {
            1.0
        } else {
            default_scale(size)
        }
    }
}

impl Studio {
    /// The view map that a style needs. The passes run only if it needs them.
    pub fn view_map(&self, model: &Model, view: &View, needs: Needs) -> Result<ViewMap> {
        let traced =
            uses_passes(needs).then(|| self.traced(model, view, needs.lines, needs.more_detail));
        let options = Options {
            lines: needs.lines,
            flat: self.options.flat,
            hidden: needs.hidden,
            paths_only: !matches!(self.manner, Manner::Script(_)),
            traced: &traced.transpose()?.unwrap_or_default(),
        };
        Ok(ViewMap::build(model, view, &options))
    }

    /// The style's strokes, and the view map if it made one that holds the hidden lines.
    pub(crate) fn styled(
        &self,
        model: &Model,
        view: &View,
        hidden: bool,
    ) -> Result<(Drawing, Option<ViewMap>)> {
        let lines = self.manner.lines(&self.options);
        match &self.manner {
            Manner::Ink => Ok((self.ink_drawing(model, view, lines)?, None)),
            Manner::Plain => {
                let pen = Pen {
                    width: PLAIN_WIDTH * self.options.style_unit(self.options.size()),
                    color: BLACK,
                    importance: 1.0,
                };
                let needs = Needs {
                    lines,
                    hidden,
                    ..Needs::default()
                };
                let map = self.view_map(model, view, needs)?;
                let paths = map.paths(Visibility::Visible);
                let strokes = paths.iter().map(|path| pen.stroke(path)).collect();
                Ok((by_family(view, strokes), hidden.then_some(map)))
            }
            Manner::Script(script) => {
                let needs = script.outline.needs;
                let map = self.view_map(model, view, needs)?;
                let drawing = script.style.draw(&map, &script.settings)?;
                Ok((drawing, needs.hidden.then_some(map)))
            }
        }
    }
}
