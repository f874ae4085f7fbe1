//! What is drawn on and about the views to explain them: trails, centre lines, sizes, labels,
//! balloons and notes. What takes room from the views is laid out before them, in `layout`.

mod callouts;
mod circles;
pub(crate) mod drafting;
mod sight;
mod sizes;

use std::collections::{BTreeMap, BTreeSet};

use drypoint_cache::{Instance, Model, Trail, Tree};
use drypoint_marks::{Align, Cap, Color, Drawing, Label};
use glam::{DVec3, Vec2};

use self::callouts::{Callout, InkMap, Kind};
use self::circles::{Circle, CirclesInView, circles};
use self::drafting::{Drafting, wrapped};
use self::sight::Sight;
use crate::options::{Hidden, Role};
use crate::{DrawingOptions, Panel, Picture};

/// In style units: a trail's dash and gap.
const TRAIL_DASHES: [f32; 2] = [7.0, 5.0];
/// A trail is tested for being hidden at every pixel, but at no more points than this.
const MOST_TRAIL_SAMPLES: f64 = 4000.0;
/// In ems: the width at which a note wraps, and from a view down to its label's baseline.
const NOTE_WIDTH: f32 = 13.0;
const LABEL_DROP: f32 = 2.0;
/// In ems: the room that a ring of balloons needs round a view.
const CALLOUT_ROOM: f32 = 3.5;

impl DrawingOptions {
    /// The pixels that annotation needs on every side of a view.
    pub(crate) fn clearance(&self) -> f64 {
        let own = &self.annotation;
        let below = f32::from(own.dimensions) * (sizes::STANDOFF + 1.2)
            + f32::from(own.view_labels) * (LABEL_DROP + 0.3);
        let has_callouts = self.parts.balloons || !own.note.is_empty();
        f64::from(below.max(f32::from(has_callouts) * CALLOUT_ROOM) * self.drafting().em)
    }

    /// The items to list and to point at, each with its count: those of the highlighted parts if
    /// there are any, else those of every part that is not a ghost.
    pub(crate) fn listed_items(&self, model: &Model) -> BTreeMap<usize, usize> {
        let is_listed = self.is_listed(model);
        let listed = model
            .instances
            .iter()
            .filter(|instance| is_listed(instance));
        let copies: BTreeSet<_> = listed
            .filter_map(|instance| model.items.of(instance))
            .collect();
        let mut counts = BTreeMap::new();
        copies
            .iter()
            .for_each(|copy| *counts.entry(copy.item).or_default() += 1);
        counts
    }

    fn is_listed(&self, model: &Model) -> impl Fn(&Instance) -> bool + use<> {
        let roles = self.parts.roles(model);
        let is_step = model
            .instances
            .iter()
            .any(|own| roles.of(own) == Role::Highlighted);
        move |instance| {
            roles.of(instance)
                == if is_step {
                    Role::Highlighted
                } else {
                    Role::Drawn
                }
        }
    }
}

/// Annotates the views of one picture, one by one, and then places their callouts together.
pub(crate) struct Annotator<'a> {
    options: &'a DrawingOptions,
    /// Without its ghosts.
    model: &'a Model,
    picture: &'a Picture,
    drafting: Drafting,
    circles: Vec<Circle>,
    /// `None` if there can be no callouts.
    ink: Option<InkMap>,
    callouts: Vec<Callout>,
    /// The model's axes whose sizes have been given, and the holes likewise.
    sized_axes: [bool; 3],
    sized_holes: BTreeSet<(usize, String)>,
}

impl<'a> Annotator<'a> {
    pub fn new(options: &'a DrawingOptions, model: &'a Model, picture: &'a Picture) -> Self {
        let (own, drafting) = (&options.annotation, options.drafting());
        let has_callouts = options.parts.balloons || own.dimensions || !own.note.is_empty();
        Self {
            circles: if own.dimensions || own.centre_lines {
                circles(model)
            } else {
                Vec::new()
            },
            ink: has_callouts.then(|| InkMap::new(picture.frame.area, drafting.em)),
            callouts: Vec::new(),
            sized_axes: [false; 3],
            sized_holes: BTreeSet::new(),
            options,
            model,
            picture,
            drafting,
        }
    }

    /// `drawing` is that of the panel with this index, in its own pixels.
    pub fn annotate_view(&mut self, index: usize, ink: Color, drawing: &mut Drawing) {
        let (own, model, panels) = (&self.options.annotation, self.model, &self.picture.panels);
        let Panel {
            view,
            offset,
            is_pictorial,
        } = &panels[index];
        let has_trails = !(self.options.parts.no_trails || model.trails.is_empty());
        if !(has_trails || own.centre_lines || own.view_labels || self.ink.is_some()) {
            return;
        }
        self.drafting.color = ink;
        let (sight, drafting, first_callout) =
            (Sight::new(model, view), self.drafting, self.callouts.len());
        if has_trails {
            for trail in &model.trails {
                draw_trail(trail, &panels[index], &sight, &drafting, drawing);
            }
        }
        if !(view.is_perspective() || *is_pictorial) {
            self.measure(&panels[index], &sight, drawing);
        }
        if own.view_labels
            && let Some(name) = self.picture.frame.view_names.get(index)
        {
            let lines = drawing.strokes().flat_map(|stroke| &stroke.points);
            let foot = lines.map(|point| point.position.y).fold(0.0, f32::max);
            let foot = (foot + LABEL_DROP * drafting.em)
                .min(self.picture.frame.area[1].y - offset.y as f32);
            let label = Label {
                is_bold: true,
                ..drafting.label(&name.to_uppercase(), 0.9)
            };
            drawing
                .labels
                .push(label.at(Vec2::new(view.centre.x as f32, foot), Align::Middle));
        }
        // A sheet's pictorial view shows the parts best.
        if index
            == panels
                .iter()
                .position(|panel| panel.is_pictorial)
                .unwrap_or(0)
        {
            self.point_at_parts(&sight);
        }
        let anchors = self.callouts[first_callout..]
            .iter_mut()
            .flat_map(|own| &mut own.anchors);
        anchors.for_each(|anchor| *anchor += offset.as_vec2());
        if let Some(ink) = &mut self.ink {
            sight
                .covered()
                .for_each(|pixel| ink.mark(pixel + offset.as_vec2()));
        }
    }

    fn measure(&mut self, Panel { view, .. }: &Panel, sight: &Sight, drawing: &mut Drawing) {
        let (options, drafting) = (self.options, &self.drafting);
        let circles = CirclesInView {
            circles: &self.circles,
            view,
            sight,
        };
        if options.annotation.centre_lines {
            circles.draw_centre_lines(options.hidden != Hidden::None, drafting, drawing);
        }
        if options.annotation.dimensions {
            let unit_mm = options.unit_mm(self.model);
            sizes::draw(
                self.model,
                view,
                unit_mm,
                &mut self.sized_axes,
                drafting,
                drawing,
            );
            let axis = view.rotation.row(2).abs().max_position();
            for (diameter, (count, anchors)) in
                circles.holes(|size| sizes::size_text(size * unit_mm))
            {
                let times = if count > 1 {
                    format!("{count}× ")
                } else {
                    String::new()
                };
                let lines = vec![drafting.label(&format!("{times}Ø{diameter}"), 1.0)];
                if self.sized_holes.insert((axis, diameter)) {
                    self.callouts.push(Callout {
                        lines,
                        kind: Kind::Size,
                        anchors,
                    });
                }
            }
        }
    }

    /// Adds the balloons and the notes.
    fn point_at_parts(&mut self, sight: &Sight) {
        let (options, model, drafting) = (self.options, self.model, &self.drafting);
        let (mut callouts, mut groups) = (Vec::new(), vec![Vec::new(); model.instances.len()]);
        if options.parts.balloons {
            let items: Vec<usize> = options.listed_items(model).into_keys().collect();
            let is_listed = options.is_listed(model);
            for (instance, groups) in model.instances.iter().zip(&mut groups) {
                let copy = model.items.of(instance).filter(|_| is_listed(instance));
                groups.extend(copy.and_then(|copy| items.binary_search(&copy.item).ok()));
            }
            let number = |item: &usize| vec![drafting.label(&(item + 1).to_string(), 1.0)];
            callouts.extend(items.iter().map(|item| (number(item), Kind::Balloon)));
        }
        for note in &options.annotation.note {
            let is_named = note.of.find(&Tree::of(model));
            for (instance, groups) in model.instances.iter().zip(&mut groups) {
                groups.extend(
                    instance
                        .nodes
                        .iter()
                        .any(|&node| is_named[node])
                        .then_some(callouts.len()),
                );
            }
            let lines = wrapped(
                &format!("{} ", note.text),
                &drafting.label("", 0.9),
                NOTE_WIDTH * drafting.em,
            );
            callouts.push((lines, Kind::Note));
        }
        if !callouts.is_empty() {
            let anchors = sight.anchors(&groups, callouts.len(), drafting.em);
            let callout = |((lines, kind), anchors)| Callout {
                lines,
                kind,
                anchors,
            };
            self.callouts
                .extend(callouts.into_iter().zip(anchors).map(callout));
        }
    }

    /// Adds the callouts to the whole picture, and says what could not be drawn.
    pub fn finish(self, drawing: &mut Drawing) -> Vec<String> {
        let notes = self.callouts.iter().flat_map(|own| &own.lines);
        let labels = drawing
            .labels
            .iter()
            .chain(notes)
            .chain(self.picture.frame.labels());
        let mut warnings = Vec::from_iter(missing_letters(labels));
        if self.options.annotation.dimensions && self.sized_axes == [false; 3] {
            warnings.push("--dimensions gives no sizes, since no view looks along an axis".into());
        }
        let Some(mut ink) = self.ink else {
            return warnings;
        };
        ink.mark_drawing(drawing);
        let (places, mut unseen, mut crowded) = (ink.place(&self.callouts), Vec::new(), Vec::new());
        for (callout, place) in self.callouts.into_iter().zip(places) {
            let name = match callout.kind {
                Kind::Balloon => format!("balloon {}", callout.lines[0].text),
                _ => format!("{:?}", callout.lines[0].text),
            };
            match place {
                Some(place) => callout.draw(place, &self.drafting, drawing),
                None if callout.anchors.is_empty() => unseen.push(name),
                None => crowded.push(name),
            }
        }
        for (names, cause) in [
            (unseen, "the part is out of sight"),
            (crowded, "there is no room; try a smaller --text-size"),
        ] {
            warnings.extend(
                (!names.is_empty()).then(|| format!("left out {}: {cause}", some_of(&names))),
            );
        }
        warnings
    }
}

/// A list for a message, cut short if it is long.
pub fn some_of(names: &[String]) -> String {
    const MOST: usize = 6;
    match names
        .split_at_checked(MOST)
        .filter(|(_, rest)| !rest.is_empty())
    {
        Some((first, rest)) => format!("{} and {} more", first.join(", "), rest.len()),
        None => names.join(", "),
    }
}

/// The stretches of a trail that no part hides, dashed.
fn draw_trail(
    trail: &Trail,
    Panel { view, .. }: &Panel,
    sight: &Sight,
    drafting: &Drafting,
    drawing: &mut Drawing,
) {
    let pixel = |point: DVec3| view.project(view.to_view(point));
    let count = pixel(trail.from)
        .distance(pixel(trail.to))
        .min(MOST_TRAIL_SAMPLES)
        .ceil()
        .max(1.0);
    let samples =
        (0..=count as u32).map(|k| sight.sees(trail.from.lerp(trail.to, f64::from(k) / count), 0));
    let samples: Vec<Option<Vec2>> = samples.collect();
    let dashes = TRAIL_DASHES.map(|length| length * drafting.unit);
    for run in samples.split(Option::is_none) {
        if let [Some(from), _, _, .., Some(to)] = *run {
            let mut stroke = drafting.stroke([from, to]);
            (stroke.mark.dashes, stroke.mark.cap) = (Some(dashes), Cap::Butt);
            drawing.layer("trails").strokes.push(stroke);
        }
    }
}

/// What to tell the user if the font lacks some of the drawing's characters.
fn missing_letters<'a>(labels: impl Iterator<Item = &'a Label>) -> Option<String> {
    let missing: BTreeSet<char> = labels.flat_map(Label::missing).collect();
    let missing: Vec<String> = missing.iter().map(|letter| format!("{letter:?}")).collect();
    (!missing.is_empty()).then(|| format!("the font, DejaVu Sans, has no {}", some_of(&missing)))
}
