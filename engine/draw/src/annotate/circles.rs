//! The round edges of a model: their centre lines, and the diameters of holes.

use std::collections::{BTreeMap, BTreeSet};

use drypoint_cache::{Lines, Model};
use drypoint_lines::View;
use drypoint_marks::Drawing;
use glam::{DVec3, Vec2};
use rayon::prelude::*;

use super::drafting::Drafting;
use super::sight::Sight;
use crate::circles::{Arc, arcs_of};

const LAYER: &str = "centre lines";
/// In radians: arcs that add up to this much of a circle are a hole or a boss, and not a rounded
/// corner or the end of a slot. In a section, half of a circle is left.
const MOST_OF_A_TURN: f64 = 4.5;
const HALF_A_TURN: f64 = 3.0;
/// In a part's coordinates: arcs whose centres and radii round to the same are of one circle.
const SAME_CIRCLE: f64 = 2e-4;
/// The sine of the angle within which a view looks along or across an axis.
const SQUARE_ON: f64 = 0.01;
/// In ems: how far a centre line runs past its circle.
const OVERSHOOT: f32 = 0.5;

/// In the file's coordinates.
pub struct Circle {
    instance: usize,
    centre: DVec3,
    axis: DVec3,
    pub radius: f64,
    /// It bounds the straight wall of a hole.
    is_hole: bool,
    /// It bounds any hollow, such as a countersink, and not a boss.
    is_hollow: bool,
    is_whole: bool,
    corners: Vec<DVec3>,
}

/// A part's arcs, gathered by their circles. An edge is in pieces wherever others meet it.
fn arcs_by_circle(lines: &Lines) -> Vec<Vec<Arc>> {
    let mut circles: BTreeMap<_, Vec<Arc>> = BTreeMap::new();
    for arc in arcs_of(lines) {
        let place = arc.circle.centre.extend(arc.circle.radii[0].length());
        // The shift keeps round coordinates off the steps.
        let key = (place / SAME_CIRCLE + 0.27).floor().as_i64vec4().to_array();
        circles.entry(key).or_default().push(arc);
    }
    circles.into_values().collect()
}

pub fn circles(model: &Model) -> Vec<Circle> {
    let parts = model.parts.par_iter();
    let of_parts: Vec<_> = parts
        .map(|own| arcs_by_circle(&own.geometry.lines))
        .collect();
    let mut circles = Vec::new();
    for (index, instance) in model.instances.iter().enumerate() {
        let (lines, transform) = (
            &model.parts[instance.part].geometry.lines,
            &instance.transform,
        );
        for arcs in &of_parts[instance.part] {
            let turn: f64 = arcs.iter().filter_map(|arc| arc.angles.last()).sum();
            let (circle, normals) = (arcs[0].circle, lines.points[arcs[0].start].normals);
            let [radius, other] = circle.radii.map(|own| transform.matrix3 * own);
            let inward = -circle.radii[0].normalize().as_vec3();
            let corners = arcs.iter().flat_map(|arc| {
                let points = arc.angles.iter().map(|&angle| arc.circle.at(angle));
                points.map(|point| transform.transform_point3(point))
            });
            circles.extend((turn > HALF_A_TURN).then(|| Circle {
                instance: index,
                centre: transform.transform_point3(circle.centre),
                axis: radius.cross(other).normalize(),
                radius: radius.length(),
                is_hole: normals.iter().any(|normal| normal.get().dot(inward) > 0.9),
                is_hollow: normals.iter().any(|normal| normal.get().dot(inward) > 0.3),
                is_whole: turn > MOST_OF_A_TURN,
                corners: corners.collect(),
            }));
        }
    }
    circles
}

/// A parallel view's circles.
pub struct CirclesInView<'a> {
    pub circles: &'a [Circle],
    pub view: &'a View,
    pub sight: &'a Sight,
    /// Whether a section has cut the model.
    pub is_cut: bool,
}

impl CirclesInView<'_> {
    fn pixel(&self, point: DVec3) -> Vec2 {
        self.view.project(self.view.to_view(point)).as_vec2()
    }

    fn seen_corners(&self, circle: &Circle) -> Vec<Vec2> {
        circle
            .corners
            .iter()
            .filter_map(|&corner| self.sight.sees(corner, 1))
            .collect()
    }

    /// Whether a half circle is what a cut through its centre has left behind it, in plain sight.
    fn is_open(&self, circle: &Circle) -> bool {
        let depth = |corner: &DVec3| self.view.rotation.row(2).dot(corner - circle.centre);
        let is_behind = |corner| depth(corner) > -SQUARE_ON * circle.radius;
        circle.corners.iter().all(is_behind) && self.sight.sees(circle.centre, 1).is_some()
    }

    /// Those that face the eye and are mostly seen, each with a key that its centre decides.
    fn facing(&self) -> impl Iterator<Item = ([i32; 2], &Circle)> {
        let facing = self.circles.iter().filter(|circle| {
            circle.is_whole
                && (self.view.rotation * circle.axis).truncate().length() < SQUARE_ON
                && 2 * self.seen_corners(circle).len() > circle.corners.len()
        });
        facing.map(|circle| (key(self.pixel(circle.centre)), circle))
    }

    /// For each diameter, how many holes of it face the eye, and spots on their rims.
    pub fn holes(&self, size: impl Fn(f64) -> String) -> BTreeMap<String, (usize, Vec<Vec2>)> {
        let (mut holes, mut counted) = (BTreeMap::<_, (usize, Vec<_>)>::new(), BTreeSet::new());
        for (centre, circle) in self.facing().filter(|(_, circle)| circle.is_hole) {
            let diameter = size(2.0 * circle.radius);
            if counted.insert((centre, diameter.clone())) {
                let (hole, rim) = (
                    holes.entry(diameter).or_default(),
                    self.seen_corners(circle),
                );
                hole.0 += 1;
                if hole.0 <= 4 {
                    hole.1.extend(
                        rim.iter()
                            .skip(rim.len() / 16)
                            .step_by(rim.len().div_ceil(8)),
                    );
                }
            }
        }
        holes
    }

    /// With `hidden`, holes that are seen from the side have their axes too.
    pub fn draw_centre_lines(&self, hidden: bool, drafting: &Drafting, drawing: &mut Drawing) {
        let mut crosses: BTreeMap<[i32; 2], (Vec2, f32)> = BTreeMap::new();
        for (key, circle) in self.facing() {
            let cross = crosses
                .entry(key)
                .or_insert((self.pixel(circle.centre), 0.0));
            cross.1 = cross.1.max((circle.radius * self.view.focal) as f32);
        }
        let arms = |&(centre, radius): &(Vec2, f32)| {
            Vec2::AXES.map(|arm| [centre - arm * radius, centre + arm * radius])
        };
        let mut lines: Vec<[Vec2; 2]> = crosses.values().flat_map(arms).collect();

        // Circles that are seen edge-on, by their part and the line on the page that their axis is.
        let mut axes: BTreeMap<_, (Vec2, Vec<Vec2>)> = BTreeMap::new();
        for circle in self.circles {
            let axis = self.view.rotation * circle.axis;
            let is_shown = || match (circle.is_hollow, circle.is_whole) {
                (_, false) => self.is_cut && self.is_open(circle),
                (true, true) => hidden,
                (false, true) => hidden || !self.seen_corners(circle).is_empty(),
            };
            if axis.z.abs() < SQUARE_ON && is_shown() {
                let along = (axis.truncate() * (axis.x + 0.3 * axis.y).signum()).as_vec2();
                let centre = self.pixel(circle.centre);
                let line = (
                    circle.instance,
                    key(along * 100.0),
                    key(Vec2::X * along.perp_dot(centre)),
                );
                axes.entry(line)
                    .or_insert((along, Vec::new()))
                    .1
                    .push(centre);
            }
        }
        for (along, mut centres) in axes.into_values() {
            centres.sort_by(|a, b| a.dot(along).total_cmp(&b.dot(along)));
            let ends = [centres[0], centres[centres.len() - 1]];
            lines.extend((ends[0].distance(ends[1]) > 1.0).then_some(ends));
        }

        for [from, to] in lines {
            let over = (to - from).normalize_or_zero() * OVERSHOOT * drafting.em;
            drafting.chain_line(drawing, LAYER, [from - over, to + over]);
        }
    }
}

/// Equal for points within about a pixel. The shift keeps round coordinates off its steps.
fn key(point: Vec2) -> [i32; 2] {
    (point + 0.27).floor().as_ivec2().into()
}
