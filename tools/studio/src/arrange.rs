//! From the options about parts to the model that is drawn.

use drypoint_cache::Model;
use drypoint_staging::{self as staging, Section};
use glam::UVec2;

use crate::options::{Cut, Pattern, Place};
use crate::{Cameras, DrawingOptions, Error, Extent, Result, Viewport, params};

const MOST_NAMES_LISTED: usize = 12;

/// The model as the options arrange it: parts chosen, cut open and exploded.
/// Ghosts are still in it, after the other instances.
pub fn arrange(options: &DrawingOptions, model: &Model) -> Result<Model> {
    let parts = &options.parts;
    let patterns = [&parts.only, &parts.hide, &parts.highlight, &parts.ghost];
    let weighted = options.ink.part_weight.iter().map(|weight| &weight.of);
    for pattern in patterns.into_iter().flatten().chain(weighted) {
        check_matches(pattern, model)?;
    }
    let mut model = model.clone();
    if !(parts.only.is_empty() && parts.hide.is_empty() && parts.ghost.is_empty()) {
        model
            .instances
            .sort_by_cached_key(|instance| parts.is_ghost(&instance.name));
        model = staging::select(&model, |instance| {
            let is_chosen =
                parts.only.is_empty() || Pattern::any_matches(&parts.only, &instance.name);
            is_chosen && !Pattern::any_matches(&parts.hide, &instance.name)
        });
        if model.instances.is_empty() {
            return Err(Error::Input(
                "--only and --hide leave no part to draw".into(),
            ));
        }
    }
    if let Some(cut) = parts.section {
        model = staging::section(
            &model,
            &section(options, cut, &model)?,
            &params(options.mending),
        );
        if model.instances.is_empty() {
            return Err(Error::Input(format!(
                "--section {cut} cuts the whole model away"
            )));
        }
    }
    if let Some(factor) = parts.explode {
        model = staging::explode(&model, factor, parts.explode_along.map(|along| along.0));
    }
    if parts.no_seams {
        model = staging::without_seams(&model);
    }
    Ok(model)
}

/// An arranged model's opaque parts.
pub(crate) fn without_ghosts(options: &DrawingOptions, arranged: &Model) -> Model {
    match options.parts.ghost[..] {
        [] => arranged.clone(),
        _ => staging::select(arranged, |instance| !options.parts.is_ghost(&instance.name)),
    }
}

fn section(options: &DrawingOptions, cut: Cut, model: &Model) -> Result<Section> {
    let (axis, extent) = (cut.axis.normalize(), Extent::of(model));
    let [low, high] = cut.range(model);
    let offset = match cut.place {
        Place::Distance(distance) => distance,
        Place::Percent(percent) => low + (high - low) * percent / 100.0,
    };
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
    Ok(Section {
        normal: axis * side,
        offset: offset * side,
        spacing: 2.0 * extent.radius / f64::from(options.parts.hatch),
    })
}

fn check_matches(pattern: &Pattern, model: &Model) -> Result<()> {
    let names = model
        .instances
        .iter()
        .map(|instance| instance.name.as_str());
    if names.clone().any(|name| pattern.matches(name)) {
        return Ok(());
    }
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
