//! The options of selection: the `ink` style, and the verdicts that other styles read.

use std::fmt;
use std::str::FromStr;

use drypoint_cache::{Instance, LineKind, LineKinds, Model, Tree};
use drypoint_passes::{Focus, PassSettings, Route, Show, Tuning};

use super::{DrawingOptions, Pattern, Syntax, Vector, choices, number_in, options, text_values};

options! {
    pub struct InkOptions under "Ink" {
        /// How much is drawn, from the bare outline to everything
        detail: f32 = Tuning::USUAL.detail, "N" in 0.0..=1.0;
        /// The width of every stroke, as a multiple of the style's own
        width: f32 = Tuning::USUAL.width, "N" in 0.2..=8.0;
        /// How much heavier the outline is than the heaviest line inside it
        outline: f32 = Tuning::USUAL.outline, "N" in 0.5..=3.0;
        /// The scale of the forms that get lines, as a multiple of the usual
        smoothing: f32 = Tuning::USUAL.smoothing, "N" in 0.25..=8.0;
        /// The room that a line needs from a parallel one, as a multiple of the usual
        spacing: f32 = Tuning::USUAL.spacing, "N" in 0.25..=6.0;
        /// The shortest stroke that is kept, as a multiple of the usual
        least_length: f32 = Tuning::USUAL.least_length, "N" in 0.0..=4.0;
        /// The length of a stroke's tapered ends, as a multiple of the usual
        taper: f32 = Tuning::USUAL.taper, "N" in 0.0..=4.0;
        /// The most by which a step in depth multiplies a line's importance
        emphasis: f32 = Tuning::USUAL.emphasis, "N" in 1.0..=4.0;
        /// How much thinner lines are where they are dense
        thinning: f32 = Tuning::USUAL.thinning, "N" in 0.0..=4.0;
        /// How much vertex colour steers importance: dark draws more, or less if negative
        painted: f32 = Tuning::USUAL.painted, "N" in -1.0..=1.0;
        /// Keep every line: no threshold, and no suppression by neighbours
        no_eliminate: bool = false;
        /// Multiply the importance of a line family, such as valley=1.5
        weight: Vec<Weight<LineKind>> = Vec::new(), "FAMILY=FACTOR";
        /// Multiply the importance of the parts whose names match, such as 'bolt*=0.5'
        part_weight: Vec<Weight<Pattern>> = Vec::new(), "PATTERN=FACTOR";
        /// Keep full detail round this point of the model, and draw the rest more sparingly
        focus: Option<Vector> = None, "X,Y,Z";
        /// The radius of --focus, as a share of the picture's height
        focus_radius: f32 = 0.2, "SHARE" in 0.01..=2.0;
        /// Put a surface under the ink, or show an intermediate buffer; PNG and window only
        show: Show = Show::Drawing, "WHAT";
        /// Hardware depth and a geometry shader, hardware depth alone, neither, or depth on the CPU; they draw the same
        pipeline: PipelineChoice = PipelineChoice::Auto, "WHICH";
    }
}

choices! {
    pub enum PipelineChoice {
        Auto = "auto",
        Raster = "raster",
        Mixed = "mixed",
        Compute = "compute",
        Host = "host",
    }
}

impl InkOptions {
    pub fn route(&self) -> Option<Route> {
        match self.pipeline {
            PipelineChoice::Auto => None,
            PipelineChoice::Raster => Some(Route::Raster),
            PipelineChoice::Mixed => Some(Route::Mixed),
            PipelineChoice::Compute => Some(Route::Compute),
            PipelineChoice::Host => Some(Route::Host),
        }
    }
}

impl DrawingOptions {
    /// What `--part-weight` gives each node of the model's tree. Empty if it is not given.
    pub fn node_weights(&self, model: &Model) -> Vec<f32> {
        if self.ink.part_weight.is_empty() {
            return Vec::new();
        }
        let (tree, mut weights) = (Tree::of(model), vec![1.0; model.tree.len()]);
        for Weight { of, factor } in &self.ink.part_weight {
            let named = weights.iter_mut().zip(of.find(&tree)).filter(|own| own.1);
            named.for_each(|(weight, _)| *weight *= factor);
        }
        weights
    }

    /// What the passes need for `model`, whose parts the weights name.
    pub fn pass_settings(&self, model: &Model) -> PassSettings {
        let ink = &self.ink;
        let weights = self.node_weights(model);
        let weight_of = |instance: &Instance| {
            let node = instance.nodes.first();
            node.and_then(|&node| weights.get(node))
                .copied()
                .unwrap_or(1.0)
        };
        let mut settings = PassSettings {
            tuning: Tuning {
                detail: ink.detail,
                width: ink.width,
                outline: ink.outline,
                smoothing: ink.smoothing,
                spacing: ink.spacing,
                least_length: ink.least_length,
                taper: ink.taper,
                emphasis: ink.emphasis,
                thinning: ink.thinning,
                painted: ink.painted,
            },
            unit: self.is_on_paper().then_some(1.0),
            lines: self.lines_or(LineKinds::INK),
            flat: self.flat,
            eliminate: !ink.no_eliminate,
            show: ink.show,
            light: self.light.0,
            part_weights: model.instances.iter().map(weight_of).collect(),
            focus: ink.focus.map(|point| Focus {
                point: point.0,
                radius: ink.focus_radius,
            }),
            ..PassSettings::default()
        };
        for weight in &ink.weight {
            settings.weights[weight.of as usize] *= weight.factor;
        }
        settings
    }
}

/// A factor on the importance of something.
#[derive(Clone, Debug, PartialEq)]
pub struct Weight<T> {
    pub of: T,
    pub factor: f32,
}

impl<T: FromStr<Err: fmt::Display>> FromStr for Weight<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, factor) = text
            .rsplit_once('=')
            .ok_or("expected a name, '=' and a factor")?;
        Ok(Self {
            of: name.parse().map_err(|error: T::Err| error.to_string())?,
            factor: number_in(0.0_f32..=100.0)(factor)?,
        })
    }
}

impl<T: fmt::Display> fmt::Display for Weight<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.of, self.factor)
    }
}

// A part's name may hold a comma.
text_values!(Weight<LineKind>, Weight<Pattern> = Syntax { has_commas: false, ..Syntax::PLAIN });

choices!(@value Show []
    Drawing "drawing" "",
    Shaded "shaded" "",
    Color "color" "",
    Saliency "saliency" "",
    Curvature "curvature" "",
    Depth "depth" "",
    Density "density" "",
    Importance "importance" "",
);
