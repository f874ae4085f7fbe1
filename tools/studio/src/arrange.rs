//! From the options about parts to the model that is drawn.

use drypoint_cache::{Model, Tree};
use drypoint_service::Job;
use drypoint_staging::{self as staging, Hatching, Keep, Moves, Plane, Section};
use glam::UVec2;

use crate::exploding::{automatic_moves, guides, units};
use crate::options::{Cut, Explode, Pattern, Place, Role};
use crate::{Cameras, DrawingOptions, Error, Result, Viewport, params};

const MOST_NAMES_LISTED: usize = 12;

/// The model as the options arrange it: parts chosen, cut open and exploded.
/// Ghosts are still in it, after the other instances.
pub fn arrange(options: &DrawingOptions, model: &Model) -> Result<Model> {
    arrange_through(options, model, None)
}

/// As [`arrange`]. With a job, large parts that have been cut before come from the cache.
pub(crate) fn arrange_through(
    options: &DrawingOptions,
    model: &Model,
    job: Option<&Job>,
) -> Result<Model> {
    let parts = &options.parts;
    let patterns = patterns(options);
    let (mut model, params) = (model.clone(), params(options.mending));
    if parts.balloons || parts.parts_list {
        model = staging::loosen(&model, &params);
        model.items = staging::items(&units(options, &model, |_, _| true));
    }
    if !patterns.is_empty() {
        let tree = Tree::of(&model);
        check_patterns(options, &model)?;
        let (roles, weights) = (parts.roles(&model), options.node_weights(&model));
        let singled_out = patterns
            .iter()
            .filter(|own| ["explode_only", "move_part", "note", "uncut"].contains(&own.0));
        let singled_out: Vec<_> = singled_out
            .map(|(_, pattern)| pattern.find(&tree))
            .collect();
        let class = |node: usize| {
            (
                Vec::from_iter(singled_out.iter().map(|found| found[node])),
                roles.of_node(node),
                weights.get(node).map(|weight| weight.to_bits()),
            )
        };
        model = staging::separate(&model, &params, class);
        if !(parts.only.is_empty() && parts.hide.is_empty() && parts.ghost.is_empty()) {
            model
                .instances
                .sort_by_key(|instance| roles.of(instance) == Role::Ghost);
            model = staging::select(&model, |instance| roles.of(instance) != Role::Hidden);
        }
        if model.instances.is_empty() {
            return Err(Error::Input(
                "--only and --hide leave no part to draw".into(),
            ));
        }
    }
    if parts.explode.is_some() {
        model = staging::loosen(&model, &params);
    }
    // Parts come free as whole parts do, whatever is cut from them afterwards.
    let is_automatic = parts.explode == Some(Explode::Auto);
    let moves = is_automatic
        .then(|| automatic_moves(options, &mut model))
        .transpose()?;
    if !parts.opaque {
        model = staging::see_through_glass(&model, &params);
    }
    if !parts.section.is_empty() {
        let planes = parts.section.iter().map(|&cut| plane(options, cut, &model));
        let planes = planes.collect::<Result<Vec<_>>>()?;
        let keep = if parts.cutaway {
            Keep::BehindAny
        } else {
            Keep::BehindAll
        };
        let section = Section {
            planes: &planes,
            keep,
            is_uncut: &Pattern::find_any(&parts.uncut, &model, &Tree::of(&model)),
        };
        model = staging::section(&model, &section, &params, job);
        if model.instances.is_empty() {
            let cuts: Vec<_> = parts
                .section
                .iter()
                .map(|cut| format!("--section {cut}"))
                .collect();
            return Err(Error::Input(format!(
                "{} cuts the whole model away",
                cuts.join(" with ")
            )));
        }
    }
    if let Some(Explode::Factor(factor)) = parts.explode {
        model = staging::explode(&model, factor, parts.explode_along.map(|along| along.0));
    }
    let by_hand =
        || (!parts.move_part.is_empty()).then(|| Moves::by_hand(&model, guides(options, &model)));
    if let Some(moves) = moves.or_else(by_hand) {
        model = moves.apply(&model);
    }
    if !parts.section.is_empty() {
        model = staging::without_buried_outlines(&model);
    }
    if parts.no_seams {
        model = staging::without_seams(&model);
    }
    Ok(model)
}

/// Every name of parts in the options, each with its option's id.
pub(crate) fn patterns(options: &DrawingOptions) -> Vec<(&'static str, &Pattern)> {
    let parts = &options.parts;
    let lists = [
        ("only", &parts.only),
        ("hide", &parts.hide),
        ("highlight", &parts.highlight),
        ("ghost", &parts.ghost),
        ("explode_only", &parts.explode_only),
        ("uncut", &parts.uncut),
        ("keep_whole", &parts.keep_whole),
    ];
    let lists = lists
        .into_iter()
        .flat_map(|(id, list)| list.iter().map(move |pattern| (id, pattern)));
    lists
        .chain(
            options
                .ink
                .part_weight
                .iter()
                .map(|own| ("part_weight", &own.of)),
        )
        .chain(parts.move_part.iter().map(|own| ("move_part", &own.of)))
        .chain(options.annotation.note.iter().map(|own| ("note", &own.of)))
        .collect()
}

/// An arranged model, and its opaque parts.
pub(crate) fn with_ghosts_apart(options: &DrawingOptions, arranged: Model) -> [Model; 2] {
    let solid = match options.parts.ghost[..] {
        [] => arranged.clone(),
        _ => {
            let roles = options.parts.roles(&arranged);
            staging::select(&arranged, |instance| roles.of(instance) != Role::Ghost)
        }
    };
    [arranged, solid]
}

/// An arranged model with its cut faces hatched, at this spacing in the file's units. Each exact
/// drawing does this for itself, so only a real-time frame needs it done.
pub fn hatched(options: &DrawingOptions, model: &Model, spacing: f64) -> Model {
    let hatching = Hatching {
        spacing,
        up: options.up(model),
        is_uniform: options.parts.no_seams,
    };
    staging::hatch(model, &hatching)
}

fn plane(options: &DrawingOptions, cut: Cut, model: &Model) -> Result<Plane> {
    let (axis, [low, high], offset) = (cut.axis.normalize(), cut.range(model), cut.offset(model));
    if !(low..=high).contains(&offset) && matches!(cut.place, Place::Distance(_)) {
        let (low, high) = (low as f32, high as f32);
        let cause = format!("--section {cut} misses the model, which lies from {low} to {high}");
        return Err(Error::Input(cause));
    }
    let side = match cut.side {
        Some(side) => side,
        None => {
            // The first view that does not see the plane edge-on decides.
            let shots = Cameras::new(&options.camera)?.shots(model, &Viewport::new(UVec2::ONE))?;
            let mut facing = shots.iter().map(|shot| -(shot.view.rotation * axis).z);
            facing
                .find(|facing| facing.abs() > 1e-6)
                .map_or(1.0, f64::signum)
        }
    };
    Ok(Plane {
        normal: axis * side,
        offset: offset * side,
    })
}

/// Refuses a name in the options that no part has.
pub(crate) fn check_patterns(options: &DrawingOptions, model: &Model) -> Result<()> {
    let (tree, mut patterns) = (Tree::of(model), patterns(options).into_iter());
    patterns.try_for_each(|(_, pattern)| check_matches(pattern, model, &tree))
}

fn check_matches(pattern: &Pattern, model: &Model, tree: &Tree) -> Result<()> {
    if pattern.find(tree).contains(&true) {
        return Ok(());
    }
    let names = model.tree.iter().map(|node| node.name.as_str());
    let likeness =
        |name: &str| strsim::jaro_winkler(&pattern.0.to_lowercase(), &name.to_lowercase());
    let mut ranked: Vec<(f64, &str)> = names.map(|name| (likeness(name), name)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    ranked.dedup();
    let listed = ranked
        .iter()
        .take(MOST_NAMES_LISTED)
        .map(|(_, name)| format!("{name:?}"));
    let more = match ranked.len().saturating_sub(MOST_NAMES_LISTED) {
        0 => String::new(),
        count => format!(" and {count} more, which `drypoint info` lists"),
    };
    let listed = listed.collect::<Vec<_>>().join(", ");
    Err(Error::Input(format!(
        "no part matches {:?}; there are {listed}{more}",
        pattern.0
    )))
}
