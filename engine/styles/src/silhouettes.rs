//! The lines at which a visible surface ends or folds, by place: what halos keep clear of, and
//! what hatching stops at.

use drypoint_cache::{LineKind, LineKinds};
use drypoint_lines::Grid;
use drypoint_marks::left_of;
use drypoint_viewmap::ViewEdgeId;
use glam::{FloatExt, Vec2};

use crate::curve::Curve;
use crate::scaled_map::{Location, ScaledMap};

/// The families at which a surface passes in front of another.
pub(crate) const SILHOUETTES: LineKinds = LineKinds::of(&[LineKind::Contour, LineKind::Border]);
const FOLDS: LineKinds = LineKinds::of(&[LineKind::Crease, LineKind::Intersection]);

/// Style units along a grid cell: about as far as a halo reaches.
const CELL: f64 = 12.0;
/// Style units between samples.
const SPACING: f32 = 1.5;
/// A silhouette is in front if it is nearer by this many times the distance searched. Any less,
/// and a steep surface would cut a halo in its own lines.
const IN_FRONT: f64 = 3.0;
/// And by this share of the model's diagonal, or every bump on a scan would have a halo.
const STANDS_CLEAR: f64 = 0.04;
/// Style units within which a ray is still leaving the line that it starts on.
const LEAVING: f32 = 3.0;
/// Style units beyond that, over which a contour that faces the same way shortens the ray more and more.
const SHORTENING: f32 = 9.0;

struct Sample {
    position: Vec2,
    /// Away from the surface; zero where that is not known.
    outward: Vec2,
    /// Infinite on a fold and on the outline, which are in front of nothing.
    depth: f64,
    edge: ViewEdgeId,
}

pub(crate) struct Silhouettes {
    samples: Vec<Sample>,
    grid: Grid,
}

impl Silhouettes {
    pub fn new(scaled: &ScaledMap) -> Self {
        let (map, mut samples) = (scaled.map, Vec::new());
        for id in scaled
            .edges_of(SILHOUETTES | FOLDS)
            .into_iter()
            .filter(|&id| map.edge(id).is_visible())
        {
            let (edge, count) = (map.edge(id), (scaled.length(id) / SPACING).ceil());
            for i in 0..count as u32 {
                let place = map.place_at(id, edge.length * (f64::from(i) + 0.5) / f64::from(count));
                let position = scaled.to_units(map.pixel(place));
                let sided = edge.kinds.contains(LineKind::Contour);
                let outward = if sided {
                    left_of(map.tangent(place).as_vec2())
                } else {
                    Vec2::ZERO
                };
                let depth = if edge.kinds.intersects(SILHOUETTES) && !map.is_outer_contour(id) {
                    map.depth(place)
                } else {
                    f64::INFINITY
                };
                samples.push(Sample {
                    position,
                    outward,
                    depth,
                    edge: id,
                });
            }
        }
        let mut grid = Grid::new(CELL, samples.len());
        for (index, sample) in samples.iter().enumerate() {
            grid.insert(sample.position.into(), index);
        }
        Self { samples, grid }
    }

    /// Visits at least the samples within `reach` of a segment.
    fn near(&self, ends: [Vec2; 2], reach: f32, mut visit: impl FnMut(&Sample)) {
        self.grid
            .along(ends.map(Vec2::into), reach.into(), |index| {
                visit(&self.samples[index])
            });
    }

    /// For each point, the distance to the nearest silhouette in front of it, or `radius` if that is less.
    pub fn clearance(
        &self,
        curve: &Curve,
        radius: f32,
        scaled: &ScaledMap,
    ) -> impl Iterator<Item = f32> {
        let places = curve.source.locations(&curve.points, scaled);
        curve.points.iter().zip(places).map(move |(point, place)| {
            let depth = scaled.depth(place);
            let own_edge = match place {
                Location::Line(place) => Some(scaled.map.edge_of(place)),
                Location::Surface(_) => None,
            };
            let in_front = depth
                - (IN_FRONT * f64::from(radius) * scaled.unit_at(depth))
                    .max(STANDS_CLEAR * scaled.diagonal());
            let mut nearest = radius * radius;
            self.near([point.position; 2], radius, |sample| {
                let offset = point.position - sample.position;
                if sample.depth < in_front
                    && Some(sample.edge) != own_edge
                    && offset.dot(sample.outward) > -0.5
                {
                    nearest = nearest.min(offset.length_squared());
                }
            });
            if nearest < radius * radius {
                nearest.sqrt()
            } else {
                radius
            }
        })
    }

    /// How far a ray runs in a unit `direction` before it meets a line, up to `length`. It starts
    /// on a line whose left is `outward`.
    pub fn free_run(&self, start: Vec2, outward: Vec2, direction: Vec2, length: f32) -> f32 {
        let end = start + direction * length;
        // At a fine angle it stays beside its own line for longer.
        let leaving = LEAVING.max(SPACING / direction.dot(outward).abs());
        let met = |sample: &Sample| {
            let offset = sample.position - start;
            let along = offset.dot(direction);
            let stopped = match sample.outward.dot(outward) {
                // The far side of a rope or a blade stops the ray however near it is.
                ..-0.5 => f32::from(along > -SPACING),
                // A rough contour has others close beside it, which slide as the camera moves.
                0.5.. => ((along - leaving) / SHORTENING).clamp(0.0, 1.0),
                _ => f32::from(along > LEAVING),
            };
            (offset.perp_dot(direction).abs() < 0.55 * SPACING).then(|| length.lerp(along, stopped))
        };
        let mut run = length;
        self.near([start, end], SPACING, |sample| {
            run = met(sample).map_or(run, |at| at.min(run))
        });
        run
    }
}
