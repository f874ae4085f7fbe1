//! Proposes the steps of an assembly, as a figure file to edit.

use std::collections::{BTreeMap, BTreeSet};

use drypoint_cache::{Model, Tree};
use drypoint_service::Cancel;
use drypoint_staging::{self as staging, Disassembly, Guide, Removal};

use super::toml_text::quoted;
use crate::arrange::check_patterns;
use crate::exploding::units;
use crate::options::Pattern;
use crate::{Result, Source, Studio, params, some_of};

/// A step with more rounds of parts than this would be hard to follow.
const MOST_ROUNDS: usize = 4;
/// The whole of a kit with more items than this needs a larger page for its balloons.
const MOST_ITEMS_ON_A4: usize = 25;

impl Studio {
    /// The text of a figure file that puts the model together: the reverse of the order in which
    /// `--explode auto` takes it apart, with like parts in one step.
    pub fn propose_steps(&self, source: &Source) -> Result<String> {
        let options = self.options();
        let model = source.open(&mut self.loader().job(Cancel::default()), options.mending)?;
        let model = staging::loosen(&model, &params(options.mending));
        check_patterns(options, &model)?;
        let mut model = units(options, &model, |_, _| true);
        model.items = staging::items(&model);
        let disassembly = Disassembly::of(&model, options.up(&model), |_| Guide::Free);

        let title = quoted(&source.stem().to_string_lossy());
        let up = options
            .camera
            .up
            .map_or(String::new(), |up| format!("up = \"{up}\"\n"));
        let whole = Vec::from_iter(options.parts.keep_whole.iter().map(|own| quoted(&own.0)));
        let whole = match whole[..] {
            [] => String::new(),
            _ => format!("keep-whole = [{}]\n", whole.join(", ")),
        };
        let page = match model.items.names.len() {
            0..=MOST_ITEMS_ON_A4 => "",
            _ => "page = \"a3\"\ntext-size = \"2.5mm\"\npen = [\"0.35mm\", \"0.18mm\"]\n",
        };
        let mut text = format!(
            "title = {title}\nmodel = {}\n\n\
             [defaults]\nstyle = \"technical\"\npage = \"a4\"\nlandscape = true\n{up}{whole}footer = \"{{page}} / {{pages}}\"\n\n\
             [cameras.steps]\nview = \"iso\"\n\n[step-defaults]\ncamera = \"steps\"\n\n\
             [[figure]]\ntitle = {title}\n{page}view = \"iso\"\nexplode = \"auto\"\nballoons = true\nparts-list = true\n",
            quoted(&source.to_string())
        );
        let tree = Tree::of(&model);
        for step in steps(&model, &disassembly) {
            let mut by_item: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
            for part in step {
                let copy = model.items.of(&model.instances[part]);
                copy.into_iter()
                    .for_each(|copy| by_item.entry(copy.item).or_default().push(part));
            }
            let (mut names, mut patterns) = (Vec::new(), Vec::new());
            for (item, parts) in by_item {
                let name = &model.items.names[item];
                names.push(if parts.len() > 1 {
                    format!("{name} ({}×)", parts.len())
                } else {
                    name.clone()
                });
                patterns.extend(
                    patterns_for(&model, &tree, name, &parts)
                        .iter()
                        .map(|own| quoted(own)),
                );
            }
            let title = quoted(&format!("Fit {}", some_of(&names)));
            text += &format!(
                "\n[[step]]\ntitle = {title}\nadd = [{}]\n",
                patterns.join(", ")
            );
        }
        Ok(text)
    }
}

/// The instances that each step adds, from the base on. A step that would leave a part in the air
/// runs on to the parts that hold it, if those come soon.
fn steps(model: &Model, disassembly: &Disassembly) -> Vec<Vec<usize>> {
    let item = |&part: &usize| model.items.of(&model.instances[part]).map(|copy| copy.item);
    let parts_of =
        |round: &Vec<Removal>| Vec::from_iter(round.iter().flat_map(|own| own.parts.clone()));
    let rounds: Vec<Vec<usize>> = disassembly.rounds.iter().rev().map(parts_of).collect();
    let mut steps = vec![disassembly.base()];
    let mut is_fitted = vec![false; model.instances.len()];
    steps[0].iter().for_each(|&part| is_fitted[part] = true);
    let mut rest = &rounds[..];
    while !rest.is_empty() {
        let is_held =
            |&count: &usize| are_held(rest[..count].concat(), &is_fitted, &disassembly.neighbours);
        let count = (1..=MOST_ROUNDS.min(rest.len())).find(is_held).unwrap_or(1);
        let parts = rest[..count].concat();
        parts.iter().for_each(|&part| is_fitted[part] = true);
        match steps.last_mut() {
            Some(last)
                if rest.len() == rounds.len()
                    || last.last().map(item) == parts.first().map(item) =>
            {
                last.extend(parts)
            }
            _ => steps.push(parts),
        }
        rest = &rest[count..];
    }
    steps
}

/// Whether each of `parts` lies against one that is fitted, or against another that is held so.
fn are_held(parts: Vec<usize>, is_fitted: &[bool], neighbours: &[Vec<usize>]) -> bool {
    let is_on_fitted = |&part: &usize| neighbours[part].iter().any(|&other| is_fitted[other]);
    let (held, mut loose): (BTreeSet<_>, BTreeSet<_>) = parts.into_iter().partition(is_on_fitted);
    let mut held = Vec::from_iter(held);
    while let Some(part) = held.pop() {
        held.extend(neighbours[part].iter().filter(|other| loose.remove(other)));
    }
    loose.is_empty()
}

/// The shortest patterns that name just these instances, which are copies of the item `name`.
fn patterns_for(model: &Model, tree: &Tree, name: &str, parts: &[usize]) -> Vec<String> {
    let names_just = |pattern: &str, parts: &[usize]| {
        let found = Pattern(pattern.into()).find(tree);
        let is_named = |&part: &usize| model.instances[part].nodes.iter().any(|&node| found[node]);
        (0..model.instances.len())
            .filter(is_named)
            .eq(BTreeSet::from_iter(parts.iter().copied()))
    };
    let holds_all = |pattern: &str, part: usize| {
        let found = Pattern(pattern.into()).find(tree);
        model.instances[part].nodes.iter().all(|&node| found[node])
    };
    let of_all = [name.to_owned(), format!("{name} ?"), format!("{name}*")];
    if let Some(pattern) = of_all
        .into_iter()
        .find(|pattern| names_just(pattern, parts))
    {
        return vec![pattern];
    }
    let of_one = |&part: &usize| match &model.instances[part] {
        instance if names_just(&instance.name, &[part]) => vec![instance.name.clone()],
        instance => {
            let above = instance
                .nodes
                .iter()
                .take(1)
                .flat_map(|&node| tree.ancestry(node));
            match above
                .map(|node| tree.path(node))
                .find(|path| names_just(path, &[part]) && holds_all(path, part))
            {
                Some(path) => vec![path],
                None => instance.nodes.iter().map(|&node| tree.path(node)).collect(),
            }
        }
    };
    parts.iter().flat_map(of_one).collect()
}
