//! Finds the circles that a model's edges were cut from, so that vector files can hold them as circles.
//!
//! A stored polyline ends wherever another line meets it. So the rim of a cylinder is one polyline
//! whose vertices lie on a circle, while each side of a hexagon ends at a crease, and stays straight.

use std::f64::consts::TAU;
use std::sync::OnceLock;

use drypoint_cache::{LineKind, Lines, Model};
use drypoint_lines::View;
use drypoint_marks::CircularArc;
use glam::{DAffine3, DMat3, DVec2, DVec3};
use rayon::prelude::*;

/// Radians: a little over the step of twelve sides. Anything coarser shows its corners on purpose.
const STEEPEST: f64 = 0.53;
/// In a part's coordinates: what single precision may move a vertex by.
const ROUNDING: f64 = 4e-7;
/// A vertex may also miss its circle by this share of how far a chord does, for a file's few digits.
const MISS: f64 = 0.02;
/// Four symmetric points lie on some circle. This many do not by chance, even at uneven steps.
const SURE_POINTS: usize = 5;
/// Steps are even if they differ by less than this share.
const EVEN: f64 = 0.01;
/// Pixels. A circle that is foreshortened to less is seen edge on.
const THINNEST: f64 = 0.25;
/// Pixels. A slanted circle that is farther from its chords would stand out of the contours that
/// end on it, since those follow the mesh.
const MOST_SAG: f64 = 1.5;
/// An arc that reaches this many pictures' widths away is not worth indexing.
const FARTHEST: f64 = 20.0;

/// The arcs of each part of one model. They are found for its first view, and clones share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct PartArcs(std::sync::Arc<OnceLock<Vec<Vec<Arc>>>>);

/// The arcs among the model's edges that may show in a view.
pub(crate) fn arcs(model: &Model, known: &PartArcs, view: &View) -> Vec<CircularArc> {
    // No thread waits for another here, since a waiting one may be needed for the search.
    let of_parts = known.0.get().unwrap_or_else(|| {
        let parts = model.parts.par_iter();
        let found = parts.map(|part| arcs_of(&part.geometry.lines)).collect();
        known.0.get_or_init(|| found)
    });
    let instances = model.instances.par_iter();
    instances
        .flat_map_iter(|instance| {
            let to_view = view.part_to_view(&instance.transform);
            let own = of_parts[instance.part].iter();
            own.filter_map(move |arc| arc.project(&to_view, view))
        })
        .collect()
}

/// An arc in a part's coordinates.
#[derive(Debug)]
pub(crate) struct Arc {
    pub circle: Circle,
    /// Those of its vertices, rising from zero.
    pub angles: Vec<f64>,
    /// The index of the stored point that it starts at.
    pub start: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Circle {
    pub centre: DVec3,
    /// To its points at the angles of zero and a quarter turn.
    pub radii: [DVec3; 2],
}

impl Circle {
    /// From `a` through `b` to `c`. It is not finite if they are in line.
    fn through(a: DVec3, b: DVec3, c: DVec3) -> Self {
        let (u, v) = (b - a, c - a);
        let normal = u.cross(v);
        let to_centre = (v * u.length_squared() - u * v.length_squared()).cross(normal)
            / (2.0 * normal.length_squared());
        Self {
            centre: a + to_centre,
            radii: [-to_centre, to_centre.cross(normal.normalize())],
        }
    }

    /// Through three of some points, which are far apart even if the last is the first again.
    fn spanning(points: &[DVec3]) -> Self {
        let last = points.len() - 1;
        match points[0].distance(points[last]) < points[0].distance(points[last / 2]) {
            true => Self::through(points[0], points[last.div_ceil(3)], points[2 * last / 3]),
            false => Self::through(points[0], points[last / 2], points[last]),
        }
    }

    pub fn at(&self, angle: f64) -> DVec3 {
        self.centre + self.radii[0] * angle.cos() + self.radii[1] * angle.sin()
    }

    fn angle(&self, point: DVec3) -> f64 {
        DVec2::from(self.radii.map(|radius| radius.dot(point - self.centre))).to_angle()
    }

    /// The angle from one of its points to the next, if that is one step on along it.
    fn step(&self, [from, to]: [DVec3; 2]) -> Option<f64> {
        let angle = self.angle(to);
        let step = (angle - self.angle(from)).rem_euclid(TAU);
        let sag = from.distance(to) * step / 8.0;
        (step < STEEPEST && self.at(angle).distance(to) < ROUNDING + MISS * sag).then_some(step)
    }
}

pub(crate) fn arcs_of(lines: &Lines) -> Vec<Arc> {
    let mut arcs = Vec::new();
    for line in lines.polylines.iter().filter(|line| line.point_count > 2) {
        let stored = line
            .points()
            .map(|k| (lines.points[k].position.as_dvec3(), k));
        let (mut points, mut indices): (Vec<_>, Vec<_>) = corners(stored).into_iter().unzip();
        // An arc may run through the point where a loop happens to start.
        let first_end = reach(&points);
        if points.first() == points.last() && first_end < points.len() {
            points.pop();
            points.rotate_left(first_end - 1);
            points.push(points[0]);
            indices.pop();
            indices.rotate_left(first_end - 1);
        }
        let mut start = 0;
        while start + 2 < points.len() {
            let run = &points[start..start + reach(&points[start..])];
            // A bend in a border or a wire may be a corner. One in a crease would have met another.
            let is_between_faces = matches!(line.kind(), LineKind::Crease | LineKind::Tangent);
            let is_whole_edge = is_between_faces && run.len() == points.len();
            let arc = Arc::along(run, indices[start], is_whole_edge);
            start += match arc {
                Some(_) => run.len() - 1,
                None => (run.len() / 2).max(1),
            };
            arcs.extend(arc);
        }
    }
    arcs
}

/// Leaves out the points within a straight run, which a section or a boolean puts on a chord.
fn corners(points: impl Iterator<Item = (DVec3, usize)>) -> Vec<(DVec3, usize)> {
    let mut corners: Vec<(DVec3, usize)> = Vec::new();
    for (point, index) in points {
        if let [.., (before, _), (last, _)] = corners[..]
            && (last - before).reject_from(point - before).length() < ROUNDING
        {
            corners.pop();
        }
        corners.push((point, index));
    }
    corners
}

/// How many of the first points follow one circle.
fn reach(points: &[DVec3]) -> usize {
    let strays = |&next: &usize| {
        let circle = Circle::spanning(&points[..next.max(3)]);
        circle.step([points[next - 1], points[next]]).is_none()
    };
    (2..points.len()).find(strays).unwrap_or(points.len())
}

impl Arc {
    /// Three points make an arc only if they are `is_whole_edge`.
    fn along(points: &[DVec3], start: usize, is_whole_edge: bool) -> Option<Self> {
        if points.len() < if is_whole_edge { 3 } else { 4 } {
            return None;
        }
        let (circle, mut angles) = (Circle::spanning(points), vec![0.0]);
        for &chord in points.array_windows() {
            angles.push(angles[angles.len() - 1] + circle.step(chord)?);
        }
        let is_even = |[from, to]: &[f64; 2]| ((to - from) / angles[1] - 1.0).abs() < EVEN;
        let is_arc = points.len() >= SURE_POINTS || angles.array_windows().all(is_even);
        is_arc.then_some(Self {
            circle,
            angles,
            start,
        })
    }

    fn project(&self, to_view: &DAffine3, view: &View) -> Option<CircularArc> {
        let [u, v] = self.circle.radii.map(|r| to_view.transform_vector3(r));
        let centre = to_view.transform_point3(self.circle.centre);
        let mut in_view = DMat3::from_cols(u, v, centre);
        if !view.is_perspective() {
            (in_view.x_axis.z, in_view.y_axis.z, in_view.z_axis.z) = (0.0, 0.0, 1.0);
        } else if centre.z <= u.z.hypot(v.z) {
            return None;
        }
        let lens = DMat3::from_scale_angle_translation(DVec2::splat(view.focal), 0.0, view.centre);
        let mut arc = CircularArc {
            to_page: lens * in_view,
            angles: Vec::new(),
        };
        let [right, down, left, up] =
            [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| arc.towards(way));
        let (a, b, middle) = (
            (right - left) / 2.0,
            (down - up) / 2.0,
            right.midpoint(left),
        );
        let (radius, size) = (a.length().hypot(b.length()), view.size.as_dvec2());
        let shows = (middle - size / 2.0).abs().cmplt(size / 2.0 + radius).all()
            && a.perp_dot(b).abs() > THINNEST * radius
            && radius < FARTHEST * size.max_element();
        let step = self.angles[self.angles.len() - 1] / (self.angles.len() - 1) as f64;
        let sag = a.length().max(b.length()) * step * step / 8.0;
        (shows && (sag < MOST_SAG || arc.as_circle().is_some())).then(|| {
            arc.angles.clone_from(&self.angles);
            arc
        })
    }
}
