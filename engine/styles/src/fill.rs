//! Fills: areas of the visible surface in flat colour.

use drypoint_marks::Region;
use drypoint_tone::Patcher;
use glam::Vec4;

use crate::context::Context;
use crate::curve::Curve;
use crate::error::{Result, at_line};
use crate::field::{Field, holds};
use crate::paint::Paint;
use crate::tone_marks::{image_of, row_of};

/// An area's colour is the mean of its paint at up to so many points.
const MOST_SAMPLES: usize = 64;

pub(crate) struct Fill {
    pub paint: Paint,
    /// Where it is laid; everywhere on the model if there is no rule.
    pub within: Option<Field>,
    /// Areas are cut wherever this passes a whole number.
    pub bands: Option<Field>,
    /// Where the style gives it.
    pub line: usize,
}

/// The areas of all a style's fills, in their order.
pub(crate) fn fill_all(fills: &[Fill], context: &Context) -> Result<Vec<Region>> {
    let mut regions = Vec::new();
    if fills.is_empty() {
        return Ok(regions);
    }
    let map = context.scaled.map;
    let visible = map.edge_ids().filter(|&id| map.edge(id).is_visible());
    let pairs = visible.flat_map(|id| map.edge_points(id).array_windows());
    let segments = pairs.map(|[from, to]| [from.pixel, to.pixel]);
    let patcher = context.scaled.tone().patcher(segments.collect());
    for (index, fill) in fills.iter().enumerate() {
        // Fills count down and layers up, so that each has randomness of its own.
        context.start_layer(!index);
        let own = fill.regions(&patcher, context);
        regions.extend(own.map_err(|error| at_line(error, fill.line))?);
    }
    Ok(regions)
}

impl Fill {
    fn regions(&self, patcher: &Patcher, context: &Context) -> Result<Vec<Region>> {
        let image = |rule: &Option<Field>, value: fn(f64) -> f32| {
            let of = |rule: &Field| {
                let values = |row: &Curve, context: &Context| {
                    Ok(rule
                        .at_points(row, context)?
                        .into_iter()
                        .map(value)
                        .collect())
                };
                image_of(rule.requires, values, context)
            };
            rule.as_ref().map(of).transpose()
        };
        let tone = context.scaled.tone();
        let within = image(&self.within, |value| holds(value).into())?;
        let mut regions = Vec::new();
        for patch in tone.patches(patcher, within, image(&self.bands, |value| value as f32)?) {
            context.limits.check_time()?;
            let is_ground = tone.is_ground(patch.instance);
            if is_ground && self.within.is_none() {
                continue;
            }
            context
                .limits
                .hold::<[f32; 2]>(patch.rings.iter().map(Vec::len).sum())?;
            let stride = patch.samples.len().div_ceil(MOST_SAMPLES);
            let row = row_of(patch.samples.into_iter().step_by(stride).collect(), context);
            let colors = self.paint.at_points(&row, context)?;
            let color = colors.iter().sum::<Vec4>() / colors.len() as f32;
            if color.is_finite() && color.w > 0.0 {
                regions.push(Region {
                    part: (!is_ground).then_some(patch.instance),
                    color: color.clamp(Vec4::ZERO, Vec4::ONE).into(),
                    rings: patch.rings,
                });
            }
        }
        Ok(regions)
    }
}
