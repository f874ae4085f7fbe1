//! What a style's script builds: layers of operators, ready to run on any view map.

use std::path::PathBuf;

use drypoint_cache::LineKinds;
use drypoint_marks::{Canvas, Color};
use drypoint_viewmap::Options;

use crate::chain::Chaining;
use crate::field::{Field, Requirements};
use crate::parameter::Parameter;
use crate::settings::Needs;
use crate::shaders::Shader;
use crate::split::Split;

pub(crate) struct Plan {
    pub layers: Vec<LayerPlan>,
    pub parameters: Vec<Parameter>,
    pub paper: Color,
    pub canvas: Canvas,
    /// The families that a layer starts with.
    pub lines: LineKinds,
    /// The user's choice of families, which overrules the style's.
    pub chosen_lines: Option<LineKinds>,
    /// Whether the style reads importance or the verdict of elimination.
    pub verdicts: bool,
    pub more_detail: f32,
    pub textures: Vec<PathBuf>,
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
}

pub(crate) enum Operator {
    Select(Field),
    Sort(Order),
    Chain(Chaining),
    Split(Split),
    Shade(Shader),
    /// Every stroke gets this far before any goes on.
    Sync,
}

pub(crate) enum Order {
    /// Rising, by each key in turn.
    Keys(Vec<Field>),
    /// A user's function that says whether one curve goes before another.
    Comparison(mlua::Function),
}

impl Plan {
    pub fn new(chosen_lines: Option<LineKinds>) -> Self {
        Self {
            layers: Vec::new(),
            parameters: Vec::new(),
            paper: [1.0; 4],
            canvas: Canvas::default(),
            lines: Options::PLAIN,
            chosen_lines,
            verdicts: false,
            more_detail: 0.0,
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

    pub fn needs(&self) -> Needs {
        let lines = self.layers.iter().map(|layer| self.lines_of(layer));
        Needs {
            lines: lines.fold(LineKinds::default(), |all, lines| all | lines),
            hidden: self.layers.iter().any(LayerPlan::may_reach_hidden),
            verdicts: self.verdicts,
            more_detail: self.more_detail,
        }
    }
}

impl LayerPlan {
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

    fn may_reach_hidden(&self) -> bool {
        !self.selection().only_visible || self.chaining().is_some_and(Chaining::may_reach_hidden)
    }
}
