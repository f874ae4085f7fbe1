//! From the options about exploding to the moves of a model's parts.

use drypoint_cache::{Instance, Model, Tree};
use drypoint_staging::{Disassembly, Guide, Moves};
use glam::{DVec3, UVec2};

use crate::options::Pattern;
use crate::{Cameras, DrawingOptions, Result, Viewport, some_of};

/// What the options say of each instance's move.
pub(crate) fn guides(
    options: &DrawingOptions,
    model: &Model,
) -> impl Fn(&Instance) -> Guide + use<> {
    let (parts, tree) = (&options.parts, Tree::of(model));
    let usual = if parts.explode_only.is_empty() {
        Guide::Free
    } else {
        Guide::Stays
    };
    let mut guides = vec![usual; model.tree.len()];
    let freed = parts
        .explode_only
        .iter()
        .map(|pattern| (pattern, Guide::Free));
    let moved = parts
        .move_part
        .iter()
        .map(|own| (&own.of, Guide::By(own.by.0)));
    for (pattern, guide) in freed.chain(moved) {
        let named = guides
            .iter_mut()
            .zip(pattern.find(&tree))
            .filter(|own| own.1);
        named.for_each(|(own, _)| *own = guide);
    }
    move |instance| {
        instance
            .nodes
            .first()
            .map_or(Guide::Stays, |&node| guides[node])
    }
}

/// The stand-in for `model` whose instances are what is counted and moved as one.
pub(crate) fn units(
    options: &DrawingOptions,
    model: &Model,
    are_alike: impl Fn(&Instance, &Instance) -> bool,
) -> Model {
    let is_whole = Pattern::find_any(&options.parts.keep_whole, model, &Tree::of(model));
    drypoint_staging::units(model, &is_whole, are_alike)
}

/// The moves of `--explode auto`. Parts that cannot slide free are noted in the model's warnings.
pub(crate) fn automatic_moves(options: &DrawingOptions, model: &mut Model) -> Result<Moves> {
    // Parts are spread for the first view that is not along an axis, if there is one.
    let shots = Cameras::new(&options.camera)?.shots(model, &Viewport::new(UVec2::ONE))?;
    let sights: Vec<DVec3> = shots
        .iter()
        .map(|shot| -shot.view.rotation.row(2))
        .collect();
    let oblique = sights
        .iter()
        .find(|sight| sight.abs().max_element() < 0.999);
    let guide = guides(options, model);
    let units = units(options, model, |a, b| guide(a) == guide(b));
    let disassembly = Disassembly::of(&units, options.up(model), guide);
    let moves = disassembly.moves(*oblique.unwrap_or(&sights[0]), options.parts.explode_gap);
    let name = |part: usize| format!("{:?}", units.instances[part].name);
    let forced: Vec<String> = disassembly.forced().into_iter().map(name).collect();
    if !forced.is_empty() {
        let forced = some_of(&forced);
        let warning =
            format!("these cannot slide free, and are moved through what holds them: {forced}");
        model.report.warnings.push(warning);
    }
    Ok(moves)
}
