use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use drypoint_cache::{Instance, Model, Tree};

use super::values::{Direction, Length, Rgb};
use super::{Cut, Explode, Hatch, PartMove, choices, options, text_values};

options! {
    /// Which parts are drawn, and how they are arranged.
    pub struct PartOptions under "Parts (NAMES is a list with commas of names or paths, such as wheel/nut#2; * and ? are wild)" {
        /// Draw these parts alone
        only: Vec<Pattern> = Vec::new(), "NAMES";
        /// Leave these parts out
        hide: Vec<Pattern> = Vec::new(), "NAMES";
        /// Draw these parts in the accent colour, over a tint of it
        highlight: Vec<Pattern> = Vec::new(), "NAMES";
        /// Draw these parts faintly, hiding nothing, unless they are highlighted
        ghost: Vec<Pattern> = Vec::new(), "NAMES";
        /// The colour of highlighted parts
        accent: Rgb = Rgb(0xd9480f), "COLOR";
        /// Fill parts with flat colour under the lines
        fill: Option<Fill> = None, "BY";
        /// Take the parts apart: `auto` moves each the way that it comes free, and a number moves
        /// each away from the middle by that many times its distance from it
        explode: Option<Explode> = None, "auto|FACTOR" in 0.0..=100.0;
        /// Explode in this direction only
        explode_along: Option<Direction> = None, "X,Y,Z|AXIS";
        /// With --explode auto, move these parts and leave the others in place
        explode_only: Vec<Pattern> = Vec::new(), "NAMES";
        /// Move and count each of these sub-assemblies as one part, such as a motor that is bought whole
        keep_whole: Vec<Pattern> = Vec::new(), "NAMES";
        /// With --explode auto, make the gaps this many times as wide
        explode_gap: f64 = 1.0, "FACTOR" in 0.1..=20.0;
        /// Move a part by hand, in the file's units. Give it again for more parts
        move_part: Vec<PartMove> = Vec::new(), "NAME=X,Y,Z";
        /// Leave out the dashed lines that show where moved parts belong
        no_trails: bool = false;
        /// Point at each kind of part with its number; at the highlighted ones, if there are any
        balloons: bool = false;
        /// List the numbers, names and counts of those same parts
        parts_list: bool = false;
        /// Cut the model open and hatch the cut: x (through the middle), y=12.5, z=30%, or 1,1,0=5.
        /// The side nearer the camera goes; +x or -x names the side instead. Give it again
        /// to cut along several planes
        section: Vec<Cut> = Vec::new(), "PLANE";
        /// Take away only the corner that is beyond all the planes: with two, a quarter of the model
        cutaway: bool = false;
        /// Leave these parts whole where a section passes through them, as shafts and bolts are
        uncut: Vec<Pattern> = Vec::new(), "NAMES";
        /// How cut faces are filled: with lines this far apart on the paper, with N lines across
        /// the whole model, `solid`, or `none`
        hatch: Hatch = Hatch::Spacing(Length(2.0)), "LENGTH|N|solid|none" in 1.0..=2000.0;
        /// Leave out the line where two parts meet flush
        no_seams: bool = false;
        /// Let glass and other transparent materials hide what is behind them
        opaque: bool = false;
    }
}

text_values!(Pattern);

choices! {
    pub enum Fill or "material" {
        /// The file's colours, and a tint for each part that has none
        Material = "material",
        /// A tint for each part
        Part = "part",
    }
}

/// A part's name or path in any case, where `*` stands for any text and `?` for one character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern(pub String);

impl Pattern {
    /// For each node of the tree, whether this names it or an ancestor.
    pub fn find(&self, tree: &Tree) -> Vec<bool> {
        tree.find(&self.0, drypoint_lines::name_fits)
    }

    /// As [`Self::find`], for any of `patterns`.
    pub fn find_any(patterns: &[Self], model: &Model, tree: &Tree) -> Vec<bool> {
        let mut all = vec![false; model.tree.len()];
        for found in patterns.iter().map(|pattern| pattern.find(tree)) {
            all.iter_mut().zip(found).for_each(|(all, own)| *all |= own);
        }
        all
    }
}

/// What the options make of a part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Drawn,
    Highlighted,
    Ghost,
    Hidden,
}

/// The role of each node of a model's tree.
#[derive(Clone, Debug, Default)]
pub struct Roles(Vec<Role>);

impl Roles {
    pub fn of_node(&self, node: usize) -> Role {
        self.0.get(node).copied().unwrap_or_default()
    }

    /// In an arranged model, all of an instance's nodes have one role.
    pub fn of(&self, instance: &Instance) -> Role {
        instance
            .nodes
            .first()
            .map_or(Role::Drawn, |&node| self.of_node(node))
    }
}

impl FromStr for Pattern {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl PartOptions {
    /// Whether any part is named, to be treated unlike the others.
    pub fn chooses(&self) -> bool {
        [&self.only, &self.hide, &self.highlight, &self.ghost]
            .iter()
            .any(|list| !list.is_empty())
    }

    pub fn roles(&self, model: &Model) -> Roles {
        if !self.chooses() {
            return Roles::default();
        }
        let tree = Tree::of(model);
        let [only, hide, highlight, ghost] = [&self.only, &self.hide, &self.highlight, &self.ghost]
            .map(|list| Pattern::find_any(list, model, &tree));
        let role = |node: usize| match node {
            _ if hide[node] || !(self.only.is_empty() || only[node]) => Role::Hidden,
            _ if highlight[node] => Role::Highlighted,
            _ if ghost[node] => Role::Ghost,
            _ => Role::Drawn,
        };
        Roles((0..model.tree.len()).map(role).collect())
    }
}
