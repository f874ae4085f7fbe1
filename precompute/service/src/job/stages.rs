//! The stages after geometry, each made only when a drawing needs it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use drypoint_cache::{EntryKey, Level, Lines, Model, Needs, Part};
use rayon::prelude::*;

use super::{Job, key_for};
use crate::Result;

/// Slower than any machine makes a stage.
const LEAST_FACES_A_SECOND: f64 = 200e3;

/// What the drawings of a model in a fitted 1080p view use.
pub fn usual_needs(model: &Model) -> Needs {
    let levels = |(index, part): (usize, &Part)| {
        let levels = drypoint_shape::usual_levels(&part.geometry);
        levels.into_iter().map(move |level| (index, level))
    };
    Needs {
        intersections: true,
        shapes: model.parts.iter().enumerate().flat_map(levels).collect(),
    }
}

fn part_key(step: &str, part: &Part) -> EntryKey {
    key_for(step).with(&part.key.0).finish()
}

fn shape_key(part: &Part, level: Level) -> EntryKey {
    key_for("shape").with(&part.key.0).with(&[level.0]).finish()
}

fn scene_key(step: &str, model: &Model) -> EntryKey {
    let hasher = model
        .instances
        .iter()
        .fold(key_for(step), |hasher, placed| {
            let part = model.parts[placed.part].key;
            hasher.with(&part.0).with(&[placed.transform])
        });
    hasher.finish()
}

/// For each part, the levels that it should have and has not.
fn missing_levels(model: &Model, needs: &Needs) -> Vec<BTreeSet<Level>> {
    let mut missing = vec![BTreeSet::new(); model.parts.len()];
    for &(part, level) in &needs.shapes {
        if !model.parts[part].shapes.contains_key(&level) {
            missing[part].insert(level);
        }
    }
    missing
}

fn lacks_shapes(model: &Model, needs: &Needs) -> bool {
    needs.shapes.iter().any(|(part, level)| {
        let part = &model.parts[*part];
        part.saliency.is_none() || !part.shapes.contains_key(level)
    })
}

fn lacks_intersections(model: &Model, needs: &Needs) -> bool {
    let mut parts = model.parts.iter();
    needs.intersections && (model.seams.is_none() || parts.any(|part| part.intersections.is_none()))
}

/// Whether `model` has every stage in `needs`.
pub fn is_fulfilled(model: &Model, needs: &Needs) -> bool {
    !lacks_shapes(model, needs) && !lacks_intersections(model, needs)
}

impl Job<'_> {
    /// Adds those of the stages that are in the cache already, and makes none.
    pub fn attach(&mut self, model: &mut Model, needs: &Needs) {
        if is_fulfilled(model, needs) {
            return;
        }
        let (start, missing) = (Instant::now(), missing_levels(model, needs));
        let parts = model.parts.par_iter_mut().zip(missing);
        parts.for_each(|(part, levels)| {
            if !levels.is_empty() && part.saliency.is_none() {
                part.saliency = self.find(part_key("saliency", part));
            }
            if part.saliency.is_some() {
                let find = |level| Some((level, self.find(shape_key(part, level))?));
                let found: Vec<_> = levels.into_iter().filter_map(find).collect();
                part.shapes.extend(found);
            }
            if needs.intersections && part.intersections.is_none() {
                part.intersections = self.find(part_key("intersections", part));
            }
        });
        if needs.intersections && model.seams.is_none() {
            model.seams = self.find(scene_key("seams", model));
        }
        self.note("cache", start);
    }

    /// See [`Loader::fulfil`](crate::Loader::fulfil).
    pub fn fulfil(&mut self, model: &mut Model, needs: &Needs) -> Result<()> {
        self.attach(model, needs);
        let faces = model.parts.iter().map(|part| part.geometry.faces.len());
        let at_most = Duration::from_secs_f64(faces.sum::<usize>() as f64 / LEAST_FACES_A_SECOND);
        if lacks_shapes(model, needs) {
            let lock = scene_key("making shapes", model);
            self.alone(lock, at_most, |job| job.make_shapes(model, needs))?;
        }
        if lacks_intersections(model, needs) {
            let lock = scene_key("making intersections", model);
            self.alone(lock, at_most, |job| {
                job.timed("intersections", |job| job.make_intersections(model))
            })?;
        }
        Ok(())
    }

    fn make_shapes(&mut self, model: &mut Model, needs: &Needs) -> Result<()> {
        let named: BTreeSet<_> = needs.shapes.iter().map(|&(part, _)| part).collect();
        self.timed("saliency", |job| {
            let parts = model.parts.par_iter_mut().enumerate();
            let lacking = parts.filter(|(at, part)| named.contains(at) && part.saliency.is_none());
            lacking.try_for_each(|(_, part)| {
                let make = || drypoint_shape::saliency(&part.geometry);
                // Saliency has serial stretches, which the part's intersections fill.
                let is_wanted = needs.intersections && part.intersections.is_none();
                let (saliency, lines) = rayon::join(
                    || job.find_or_make(part_key("saliency", part), make),
                    || is_wanted.then(|| job.intersections_of(part)).transpose(),
                );
                part.intersections = lines?.or(part.intersections.take());
                saliency.map(|saliency| part.saliency = Some(saliency))
            })
        })?;
        let missing = missing_levels(model, needs);
        self.timed("curvature", |job| {
            let parts = model.parts.par_iter_mut().zip(missing);
            parts.try_for_each(|(part, levels)| {
                let Some(saliency) = &part.saliency else {
                    return Ok(());
                };
                let made = levels.into_par_iter().map(|level| {
                    let make = || drypoint_shape::shape(&part.geometry, saliency, level);
                    Ok((level, job.find_or_make(shape_key(part, level), make)?))
                });
                let mut made = made.collect::<Result<BTreeMap<_, _>>>()?;
                part.shapes.append(&mut made);
                Ok(())
            })
        })
    }

    fn intersections_of(&self, part: &Part) -> Result<Lines> {
        let make = || drypoint_geometry::self_intersections(&part.geometry);
        self.find_or_make(part_key("intersections", part), make)
    }

    fn make_intersections(&self, model: &mut Model) -> Result<()> {
        let parts = model.parts.par_iter_mut();
        let lacking = parts.filter(|part| part.intersections.is_none());
        lacking.try_for_each(|part| {
            let lines = self.intersections_of(part);
            lines.map(|lines| part.intersections = Some(lines))
        })?;
        if model.seams.is_none() {
            let make = || drypoint_geometry::seams(model);
            model.seams = Some(self.find_or_make(scene_key("seams", model), make)?);
        }
        Ok(())
    }
}
