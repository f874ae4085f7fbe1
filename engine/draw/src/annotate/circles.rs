//! The round edges of a model: their centre lines, and the diameters of holes.

use std::collections::{BTreeMap, BTreeSet};

use drypoint_cache::{LinePoint, Model};
use drypoint_lines::View;
use drypoint_marks::{Drawing, dash_spans};
use glam::{DVec3, Vec2, Vec3};

use super::drafting::Drafting;
use super::sight::Sight;

const LAYER: &str = "centre lines";
/// A polygon with fewer corners is meant as one, as a nut's is.
const FEWEST_CORNERS: usize = 10;
/// How far a circle's corners may lie off it, as a share of its radius.
const ROUNDNESS: f32 = 0.01;
/// The sine of the angle within which a view looks along or across an axis.
const SQUARE_ON: f64 = 0.01;
/// In ems: how far a centre line runs past its circle, and its dash, gap, dot and gap.
const OVERSHOOT: f32 = 0.5;
const CHAIN: [f32; 4] = [1.7, 0.25, 0.15, 0.25];

/// In the file's coordinates.
pub struct Circle {
    instance: usize,
    centre: DVec3,
    axis: DVec3,
    pub radius: f64,
    /// It bounds the straight wall of a hole.
    is_hole: bool,
    corners: Vec<DVec3>,
}

/// The centre, the axis and the radius of a closed line's corners, if they lie on a circle.
fn fit(points: &[LinePoint]) -> Option<(Vec3, Vec3, f32)> {
    let count = points.len() - 1;
    if count < FEWEST_CORNERS || points[0].position != points[count].position {
        return None;
    }
    let [a, b, c] = [0, 1, 2].map(|third| points[third * count / 3].position);
    let (ab, ac) = (b - a, c - a);
    let normal = ab.cross(ac);
    let centre = a
        + (ab.length_squared() * ac - ac.length_squared() * ab).cross(normal)
            / (2.0 * normal.length_squared());
    let (axis, radius) = (normal.try_normalize()?, centre.distance(a));
    let is_on = |pair: &[LinePoint]| {
        let from = pair[0].position - centre;
        let off = (from.length() - radius).abs().max(from.dot(axis).abs());
        // A long side is a flat, as on a D-shaped shaft.
        off < ROUNDNESS * radius && pair[0].position.distance(pair[1].position) < 0.7 * radius
    };
    points
        .windows(2)
        .all(is_on)
        .then_some((centre, axis, radius))
}

pub fn circles(model: &Model) -> Vec<Circle> {
    let mut circles = Vec::new();
    for (index, instance) in model.instances.iter().enumerate() {
        let (lines, transform) = (
            &model.parts[instance.part].geometry.lines,
            &instance.transform,
        );
        for points in lines
            .polylines
            .iter()
            .map(|line| &lines.points[line.points()])
        {
            let Some((centre, axis, radius)) = fit(points) else {
                continue;
            };
            let inward = (centre - points[0].position) / radius;
            let (axis, scale) = (transform.matrix3 * axis.as_dvec3()).normalize_and_length();
            circles.push(Circle {
                instance: index,
                centre: transform.transform_point3(centre.into()),
                axis,
                radius: f64::from(radius) * scale,
                is_hole: points[0]
                    .normals
                    .iter()
                    .any(|normal| normal.get().dot(inward) > 0.9),
                corners: points
                    .iter()
                    .map(|at| transform.transform_point3(at.position.into()))
                    .collect(),
            });
        }
    }
    circles
}

/// A parallel view's circles.
pub struct CirclesInView<'a> {
    pub circles: &'a [Circle],
    pub view: &'a View,
    pub sight: &'a Sight,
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

    /// Those that face the eye and are mostly seen, each with a key that its centre decides.
    fn facing(&self) -> impl Iterator<Item = ([i32; 2], &Circle)> {
        let facing = self.circles.iter().filter(|circle| {
            (self.view.rotation * circle.axis).truncate().length() < SQUARE_ON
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
        let mut axes: BTreeMap<_, (Vec2, Vec<Vec2>, bool)> = BTreeMap::new();
        for circle in self.circles {
            let axis = self.view.rotation * circle.axis;
            if axis.z.abs() < SQUARE_ON {
                let along = (axis.truncate() * (axis.x + 0.3 * axis.y).signum()).as_vec2();
                let centre = self.pixel(circle.centre);
                let line = (
                    circle.instance,
                    key(along * 100.0),
                    key(Vec2::X * along.perp_dot(centre)),
                );
                let own = axes.entry(line).or_insert((along, Vec::new(), false));
                own.1.push(centre);
                own.2 |= if circle.is_hole {
                    hidden
                } else {
                    !self.seen_corners(circle).is_empty()
                };
            }
        }
        for (along, mut centres, is_shown) in axes.into_values() {
            centres.sort_by(|a, b| a.dot(along).total_cmp(&b.dot(along)));
            let ends = [centres[0], centres[centres.len() - 1]];
            lines.extend((is_shown && ends[0].distance(ends[1]) > 1.0).then_some(ends));
        }

        for [from, to] in lines {
            let (along, over) = ((to - from).normalize_or_zero(), OVERSHOOT * drafting.em);
            let chain = CHAIN.map(|length| length * drafting.em);
            for span in dash_spans(from.distance(to) + 2.0 * over, &chain, false) {
                drafting.line(
                    drawing,
                    LAYER,
                    span.map(|distance| from + along * (distance - over)),
                );
            }
        }
    }
}

/// Equal for points within about a pixel. The shift keeps round coordinates off its steps.
fn key(point: Vec2) -> [i32; 2] {
    (point + 0.27).floor().as_ivec2().into()
}
