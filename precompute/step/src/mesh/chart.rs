//! Stretches a face's parameters so that one unit, either way, is one step of the tessellation.
//!
//! Delaunay triangles in these coordinates are long where the surface is straight and short where
//! it bends, and the points with whole coordinates are a grid that keeps within the tolerance.

use glam::DVec2;

use super::spacing::{Sample, Tolerance, interpolate, running_sums, steps_between, whole_steps};
use crate::geometry::{Surface, on_axis, size};

/// How many lines of the surface are measured in each direction.
const LINES: usize = 12;
/// The length of a direction in which the surface is straight. Being under 1, it makes triangles
/// follow that direction.
const STRAIGHT: f64 = 0.25;
/// A grid is coarsened to no more points than this.
const MOST_POINTS: f64 = 4e6;
/// A square of the grid could be cut by either diagonal. Leaning it picks the same one everywhere,
/// and spares the exact arithmetic that a tie needs.
const LEAN: f64 = 1.0 / 256.0;
/// A point of the grid is left out if the outline is nearer than this.
const CLEARANCE: f64 = 0.45;

struct Axis {
    parameters: Vec<f64>,
    /// For each of those, its coordinate.
    places: Vec<f64>,
}

pub struct Chart {
    /// `None` for a plane, whose parameters serve as they are.
    axes: Option<[Axis; 2]>,
    /// How far a chord may stray on this face.
    pub tolerance: f64,
}

impl Chart {
    pub fn new(surface: &Surface, [low, high]: [DVec2; 2], tolerance: Tolerance) -> Self {
        if surface.is_plane() {
            return Self {
                axes: None,
                tolerance: tolerance.chord,
            };
        }
        let steps = [0, 1].map(|axis| surface.steps(axis, [low[axis], high[axis]]));
        let lines = [0, 1].map(|axis| lines(surface, axis, &steps[axis], &steps[1 - axis]));
        let points = lines.iter().flatten().flatten().map(|sample| sample.point);
        let tolerance = tolerance.for_size(size(points));
        let greatest = |axis: usize, measure: &dyn Fn(&Sample, &Sample) -> f64| {
            let across = |step: usize| {
                let values = lines[axis]
                    .iter()
                    .map(|line| measure(&line[step - 1], &line[step]));
                values.fold(0.0, f64::max)
            };
            Vec::from_iter((1..steps[axis].len()).map(across))
        };
        let lengths = [0, 1].map(|axis| greatest(axis, &|a, b| a.point.distance(b.point)));
        let longest = lengths
            .iter()
            .map(|lengths| lengths.iter().sum())
            .fold(f64::MIN_POSITIVE, f64::max);
        let places = [0, 1].map(|axis| {
            let needs = greatest(axis, &|a, b| steps_between(a, b, tolerance));
            let least = lengths[axis]
                .iter()
                .map(|length| STRAIGHT * (length / longest).max(1e-9));
            running_sums(
                needs
                    .into_iter()
                    .zip(least)
                    .map(|(need, least)| need.max(least)),
            )
        });
        let totals = places.each_ref().map(|places| places[places.len() - 1]);
        let coarsening = (totals[0].max(1.0) * totals[1].max(1.0) / MOST_POINTS)
            .sqrt()
            .max(1.0);
        let axis = |axis: usize| {
            let total = totals[axis];
            let scale = if total > 1.0 {
                whole_steps(total / coarsening) as f64 / total
            } else {
                1.0
            };
            Axis {
                parameters: steps[axis].clone(),
                places: places[axis].iter().map(|place| place * scale).collect(),
            }
        };
        Self {
            axes: Some([axis(0), axis(1)]),
            tolerance: tolerance * coarsening * coarsening,
        }
    }

    pub fn place(&self, uv: DVec2) -> DVec2 {
        self.axes.as_ref().map_or(uv, |axes| {
            let [x, y] = [0, 1].map(|k| interpolate(&axes[k].parameters, &axes[k].places, uv[k]));
            leant(DVec2::new(x, y), LEAN)
        })
    }

    pub fn parameters(&self, place: DVec2) -> DVec2 {
        self.axes.as_ref().map_or(place, |axes| {
            let place = leant(place, -LEAN);
            [0, 1]
                .map(|k| interpolate(&axes[k].places, &axes[k].parameters, place[k]))
                .into()
        })
    }

    /// The points of the grid that are well inside an outline, which is given as its sides.
    pub fn grid_within(&self, sides: impl Iterator<Item = [DVec2; 2]>) -> Vec<DVec2> {
        let cells = |axis: &Axis| axis.places[axis.places.len() - 1].round() as usize;
        let Some([columns @ (2..), rows @ (2..)]) =
            self.axes.as_ref().map(|axes| axes.each_ref().map(cells))
        else {
            return Vec::new();
        };
        // For each point, whether a side passes just to its left, and whether one is too near.
        let mut flips = vec![false; (columns + 1) * rows];
        let mut is_near = flips.clone();
        let index = |column: usize, row: usize| row * (columns + 1) + column.min(columns);
        for side in sides {
            let [a, b] = side.map(|end| leant(end, -LEAN));
            let x_at = |y: f64| a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0);
            let (low, high) = (a.min(b) - CLEARANCE, a.max(b) + CLEARANCE);
            for row in low.y.ceil() as usize..=(high.y as usize).min(rows - 1) {
                let y = row as f64;
                if (a.y > y) != (b.y > y) {
                    flips[index(x_at(y).ceil() as usize, row)] ^= true;
                }
                let (p, q) = match a.y == b.y {
                    true => (a.x, b.x),
                    false => (x_at(y - CLEARANCE), x_at(y + CLEARANCE)),
                };
                let last = ((p.max(q) + CLEARANCE) as usize).min(columns);
                for column in (p.min(q) - CLEARANCE).ceil() as usize..=last {
                    is_near[index(column, row)] = true;
                }
            }
        }
        let mut points = Vec::new();
        for row in 1..rows {
            let mut is_inside = flips[index(0, row)];
            for column in 1..columns {
                is_inside ^= flips[index(column, row)];
                if is_inside && !is_near[index(column, row)] {
                    points.push(leant(DVec2::new(column as f64, row as f64), LEAN));
                }
            }
        }
        points
    }
}

fn leant(place: DVec2, lean: f64) -> DVec2 {
    place + DVec2::X * (lean * place.y)
}

/// Lines of the surface along one parameter, at some values of the other.
fn lines(surface: &Surface, axis: usize, along: &[f64], across: &[f64]) -> Vec<Vec<Sample>> {
    let count = across.len().min(LINES);
    let line = |index: usize| {
        let across = across[index * (across.len() - 1) / (count - 1)];
        let sample = |&along: &f64| {
            let uv = on_axis(axis, along, across);
            let (point, slopes) = surface.at(uv);
            Sample {
                point,
                tangent: slopes[axis],
                normal: surface.normal_from(uv, slopes),
            }
        };
        along.iter().map(sample).collect()
    };
    (0..count).map(line).collect()
}
