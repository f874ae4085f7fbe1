//! What is drawn on and about the views to explain them: trails, centre lines, sizes, labels,
//! balloons and notes. What takes room from the views is laid out before them, in `layout`.

mod callouts;
mod circles;
pub(crate) mod drafting;
mod references;
mod room;
mod sight;
mod sizes;

use std::collections::{BTreeMap, BTreeSet};

use drypoint_cache::{Instance, Model, Trail, Tree};
use drypoint_lines::View;
use drypoint_marks::{Align, Cap, Color, Drawing, Label};
use glam::{DVec3, Vec2};

use self::callouts::{Callout, InkMap, Kind};
use self::circles::{CirclesInView, circles};
use self::drafting::{Drafting, wrapped};
use self::room::Given;
use self::sight::Sight;
use crate::layout::ViewMarks;
use crate::options::{Hidden, Role};
use crate::{DrawingOptions, Panel, Picture};

/// In style units: a trail's dash and gap.
const TRAIL_DASHES: [f32; 2] = [7.0, 5.0];
/// A trail is tested for being hidden at every pixel, but at no more points than this.
const MOST_TRAIL_SAMPLES: f64 = 4000.0;
/// In ems: the width at which a note wraps, and from a view down to its label's baseline.
const NOTE_WIDTH: f32 = 13.0;
const LABEL_DROP: f32 = 2.0;

impl DrawingOptions {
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

/// What one view is drawn with and of.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub options: &'a DrawingOptions,
    /// Without its ghosts.
    pub model: &'a Model,
    /// As in [`Given`].
    pub own: &'a [&'static str],
}

/// Annotates the views of one picture, one by one, and then places their callouts together.
pub(crate) struct Annotator<'a> {
    /// For each panel.
    subjects: &'a [Subject<'a>],
    picture: &'a Picture,
    drafting: Drafting,
    /// `None` if there can be no callouts.
    ink: Option<InkMap>,
    callouts: Vec<Callout>,
    /// The model's axes whose sizes have been given, and the holes likewise.
    sized_axes: [bool; 3],
    sized_holes: BTreeSet<(usize, String)>,
}

impl<'a> Annotator<'a> {
    pub fn new(subjects: &'a [Subject<'a>], picture: &'a Picture) -> Self {
        let drafting = subjects[0].options.drafting();
        let points = |Subject { options, .. }: &Subject| {
            let own = &options.annotation;
            options.parts.balloons || own.dimensions || !own.note.is_empty()
        };
        let has_circles = picture.frame.views.iter().any(|own| own.radius.is_some());
        let has_callouts = has_circles || subjects.iter().any(points);
        Self {
            ink: has_callouts.then(|| InkMap::new(picture.frame.area, drafting.em)),
            callouts: Vec::new(),
            sized_axes: [false; 3],
            sized_holes: BTreeSet::new(),
            subjects,
            picture,
            drafting,
        }
    }

    /// `drawing` is that of the panel with this index, in its own pixels.
    pub fn annotate_view(&mut self, index: usize, ink: Color, drawing: &mut Drawing) {
        let (subject, panels) = (self.subjects[index], &self.picture.panels);
        let (
            Subject {
                options,
                model,
                own,
            },
            panel,
        ) = (subject, &panels[index]);
        let (view, offset, words) = (&panel.view, panel.offset.as_vec2(), &options.annotation);
        let marks = &self
            .picture
            .frame
            .views
            .get(index)
            .cloned()
            .unwrap_or_default();
        // A sheet's pictorial view shows the parts best.
        let usual = panels.iter().position(|panel| panel.is_pictorial);
        let given = (own, index == usual.unwrap_or(0));
        self.drafting.color = ink;
        let (drafting, first_callout) = (self.drafting, self.callouts.len());
        let circle = (marks.radius).map(|own| (view.centre.as_vec2(), (own * view.focal) as f32));
        let is_shown = |at: &Vec2| circle.is_none_or(|own| at.distance(own.0) < own.1);

        let has_trails = !(options.parts.no_trails || model.trails.is_empty());
        if has_trails || words.centre_lines || self.ink.is_some() {
            let sight = Sight::new(model, view);
            for trail in model.trails.iter().filter(|_| has_trails) {
                draw_trail(trail, panel, &sight, &drafting, drawing);
            }
            if !(view.is_perspective() || panel.is_pictorial) {
                self.measure(subject, marks, view, &sight, drawing);
            }
            self.point_at_parts(subject, given, &sight);
            if let Some(ink) = &mut self.ink {
                let covered = sight.covered().filter(is_shown);
                covered.for_each(|pixel| ink.mark(pixel + offset));
            }
        }
        for line in &marks.cutting_lines {
            references::draw_cutting_line(line, (model, view), &drafting, drawing);
        }
        for circle in &marks.circles {
            let letter = references::draw_circle(circle, view, &drafting, drawing);
            self.callouts.push(letter);
        }
        if let Some(circle) = circle {
            references::cut_to_circle(circle, &drafting, drawing);
        }
        let mut callouts = self.callouts.split_off(first_callout);
        for callout in &mut callouts {
            callout.anchors.retain(is_shown);
            callout.anchors.iter_mut().for_each(|own| *own += offset);
        }
        // A detail is not meant to show every part.
        callouts
            .retain(|own| circle.is_none() || own.kind == Kind::Note || !own.anchors.is_empty());
        self.callouts.append(&mut callouts);
        if words.view_labels && !marks.label.is_empty() {
            let lines = drawing.strokes().flat_map(|stroke| &stroke.points);
            let foot = lines.map(|point| point.position.y).fold(0.0, f32::max);
            let foot =
                (foot + LABEL_DROP * drafting.em).min(self.picture.frame.area[1].y - offset.y);
            let label = Label {
                is_bold: true,
                ..drafting.label(&marks.label, 0.9)
            };
            drawing
                .labels
                .push(label.at(Vec2::new(view.centre.x as f32, foot), Align::Middle));
        }
    }

    fn measure(
        &mut self,
        Subject {
            options,
            model,
            own,
        }: Subject,
        marks: &ViewMarks,
        view: &View,
        sight: &Sight,
        drawing: &mut Drawing,
    ) {
        let (drafting, has_sizes) = (&self.drafting, options.has_sizes((own, true), marks));
        if !(has_sizes || options.annotation.centre_lines) {
            return;
        }
        let circles = CirclesInView {
            circles: &circles(model),
            is_cut: !options.parts.section.is_empty(),
            view,
            sight,
        };
        if options.annotation.centre_lines {
            circles.draw_centre_lines(options.hidden != Hidden::None, drafting, drawing);
        }
        if has_sizes {
            let (unit_mm, is_own) = (options.unit_mm(model), own.contains(&"dimensions"));
            let lines = marks.cutting_lines.len().min(1) as f32 * references::CUTTING_ROOM;
            // A view that asks for sizes itself gets them, whatever the others have.
            let mut done = if is_own { [false; 3] } else { self.sized_axes };
            if marks.radius.is_none() {
                let standoff = lines + sizes::STANDOFF;
                sizes::draw(
                    (model, view),
                    standoff,
                    unit_mm,
                    &mut done,
                    drafting,
                    drawing,
                );
            }
            self.sized_axes = [0, 1, 2].map(|k| self.sized_axes[k] || done[k]);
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
                if self.sized_holes.insert((axis, diameter)) || is_own {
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
    fn point_at_parts(
        &mut self,
        Subject { options, model, .. }: Subject,
        given: Given,
        sight: &Sight,
    ) {
        let drafting = &self.drafting;
        let (mut callouts, mut groups) = (Vec::new(), vec![Vec::new(); model.instances.len()]);
        if options.has_balloons(given) {
            let items: Vec<usize> = options.listed_items(model).into_keys().collect();
            let is_listed = options.is_listed(model);
            for (instance, groups) in model.instances.iter().zip(&mut groups) {
                let copy = model.items.of(instance).filter(|_| is_listed(instance));
                groups.extend(copy.and_then(|copy| items.binary_search(&copy.item).ok()));
            }
            let number = |item: &usize| vec![drafting.label(&(item + 1).to_string(), 1.0)];
            callouts.extend(items.iter().map(|item| (number(item), Kind::Balloon)));
        }
        for note in options.notes(given) {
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
        let wants_sizes = self
            .subjects
            .iter()
            .any(|own| own.options.annotation.dimensions);
        if wants_sizes && self.sized_axes == [false; 3] && self.sized_holes.is_empty() {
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
