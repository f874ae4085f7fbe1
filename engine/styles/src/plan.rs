//! What a style's script builds: layers of operators, ready to run on any view map.

use std::path::PathBuf;

use drypoint_cache::LineKinds;
use drypoint_marks::{Canvas, Color};
use drypoint_tone::{Follow, Lighting};
use drypoint_viewmap::Options;

use crate::bridge::Callback;
use crate::chain::Chaining;
use crate::field::{Field, Requirements};
use crate::fill::Fill;
use crate::parameter::Parameter;
use crate::settings::Needs;
use crate::shaders::Shader;
use crate::split::Split;
use crate::tone_marks::{Pattern, ToneMarks};

pub(crate) struct Plan {
    pub layers: Vec<LayerPlan>,
    pub fills: Vec<Fill>,
    /// Its softness is in style units.
    pub lighting: Lighting,
    /// Whether the style reads the light that the user may move.
    pub reads_light: bool,
    pub parameters: Vec<Parameter>,
    pub paper: Color,
    pub canvas: Canvas,
    /// The families that a layer starts with.
    pub lines: LineKinds,
    /// What layers also start with, where the view map holds it. Chosen lines replace it too.
    pub pictorial_lines: LineKinds,
    /// The user's choice of families, which overrules the style's.
    pub chosen_lines: Option<LineKinds>,
    /// Whether the style reads importance or the verdict of elimination.
    pub verdicts: bool,
    pub more_detail: f32,
    pub boil: Boil,
    pub textures: Vec<PathBuf>,
}

/// How often an animation's strokes are drawn afresh, with other noise.
#[derive(Clone, Copy, Default)]
pub(crate) struct Boil {
    /// The frames for which each drawing is held. With 0 it is for ever.
    pub hold: u32,
    /// After so many the first comes again. With 0 none does.
    pub drawings: u32,
}

impl Boil {
    /// The first drawing has the user's own seed.
    pub fn seed(self, seed: u64, frame: u32) -> u64 {
        let drawing = frame.checked_div(self.hold).unwrap_or(0);
        let drawing = drawing.checked_rem(self.drawings).unwrap_or(drawing);
        seed ^ u64::from(drawing).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

pub(crate) struct LayerPlan {
    pub name: String,
    pub line: usize,
    pub steps: Vec<Step>,
    pub drawn: bool,
}

pub(crate) struct Step {
    pub operator: Operator,
    /// Where the style gives it.
    pub line: usize,
    /// Those of all the rules that it reads.
    pub requires: Requirements,
}

pub(crate) enum Operator {
    Select(Field),
    Sort(Order),
    Chain(Chaining),
    /// It stands first, in place of the selection and the chaining.
    Tone(ToneMarks),
    Split(Split),
    Shade(Shader),
    /// Every stroke gets this far before any goes on.
    Sync,
}

pub(crate) enum Order {
    /// Rising, by each key in turn.
    Keys(Vec<Field>),
    /// A user's function that says whether one curve goes before another.
    Comparison(Callback),
}

impl Plan {
    pub fn new(chosen_lines: Option<LineKinds>) -> Self {
        Self {
            layers: Vec::new(),
            fills: Vec::new(),
            lighting: Lighting::default(),
            reads_light: false,
            parameters: Vec::new(),
            paper: [1.0; 4],
            canvas: Canvas::default(),
            lines: Options::PLAIN,
            pictorial_lines: LineKinds::default(),
            chosen_lines,
            verdicts: false,
            more_detail: 0.0,
            boil: Boil::default(),
            textures: Vec::new(),
        }
    }

    /// The families whose edges `layer` may select and chain.
    pub fn lines_of(&self, layer: &LayerPlan) -> LineKinds {
        self.chosen_lines.unwrap_or(
            self.lines
                | layer.selection().lines
                | layer
                    .chaining()
                    .map_or(Requirements::NOTHING, Chaining::requires)
                    .lines,
        )
    }

    /// Style units between the samples of the surface.
    pub fn sample_pitch(&self) -> f32 {
        /// Enough for the tone of marks, which is smooth. Rulings end where the samples do, and need a unit.
        const COARSEST: f32 = 2.0;
        /// The border of a band of tone shows finer steps than a mark does.
        const FOR_FILLS: f32 = 1.5;
        /// A sample holds one candidate at most, and a dot needs several to choose from.
        const SAMPLES_BETWEEN_DOTS: f32 = 2.8;
        let pitch = |marks: &ToneMarks| match marks.pattern {
            Pattern::Stipple => (marks.closest / SAMPLES_BETWEEN_DOTS).min(1.0),
            Pattern::Hatch {
                follow: Follow::Page,
                ..
            } => 1.0,
            Pattern::Hatch { .. } => COARSEST,
        };
        let marks = self.layers.iter().filter_map(LayerPlan::tone_marks);
        let fills = self.fills.iter().map(|_| FOR_FILLS);
        marks.map(pitch).chain(fills).fold(COARSEST, f32::min)
    }

    /// Whether any rule may ask how dark the drawing is so far.
    pub fn may_read_ink(&self) -> bool {
        let mut steps = self.layers.iter().flat_map(|layer| &layer.steps);
        steps.any(|step| step.requires.is_serial)
    }

    pub fn pictorial_lines(&self) -> LineKinds {
        match self.chosen_lines {
            Some(_) => LineKinds::default(),
            None => self.pictorial_lines,
        }
    }

    pub fn needs(&self) -> Needs {
        let of_lines = || {
            self.layers
                .iter()
                .filter(|layer| layer.tone_marks().is_none())
        };
        let lines = of_lines().map(|layer| self.lines_of(layer));
        Needs {
            lines: lines.fold(LineKinds::default(), |all, lines| all | lines),
            pictorial_lines: self.pictorial_lines(),
            deepest: of_lines().map(LayerPlan::deepest).max().unwrap_or(0),
            light: self.reads_light,
            verdicts: self.verdicts,
            more_detail: self.more_detail,
        }
    }
}

impl LayerPlan {
    pub fn tone_marks(&self) -> Option<&ToneMarks> {
        match &self.steps.first()?.operator {
            Operator::Tone(marks) => Some(marks),
            _ => None,
        }
    }

    pub fn chaining(&self) -> Option<&Chaining> {
        self.steps.iter().find_map(|step| match &step.operator {
            Operator::Chain(chaining) => Some(chaining),
            _ => None,
        })
    }

    /// What is known of the edges that the layer selects before it chains.
    fn selection(&self) -> Requirements {
        let operators = self.steps.iter().map(|step| &step.operator);
        operators
            .take_while(|operator| !matches!(operator, Operator::Chain(_)))
            .fold(
                Requirements::default(),
                |requires, operator| match operator {
                    Operator::Select(rule) => requires.and(rule.requires),
                    _ => requires,
                },
            )
    }

    /// The most surfaces in front of a line that it may reach.
    fn deepest(&self) -> u32 {
        (self.selection().deepest).max(self.chaining().map_or(0, Chaining::deepest))
    }
}
