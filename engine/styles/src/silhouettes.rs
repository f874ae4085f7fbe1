//! The lines at which a visible surface ends or folds, by place: what halos keep clear of, and
//! what hatching stops at.

use drypoint_cache::{LineKind, LineKinds};
use drypoint_marks::left_of;
use drypoint_viewmap::ViewEdgeId;
use glam::{IVec2, Vec2};

use crate::curve::Curve;
use crate::sheet::Sheet;

/// The families at which a surface passes in front of another.
pub(crate) const SILHOUETTES: LineKinds = LineKinds::of(&[LineKind::Contour, LineKind::Border]);
const FOLDS: LineKinds = LineKinds::of(&[LineKind::Crease, LineKind::Intersection]);

/// Style units between samples.
const SPACING: f32 = 1.5;
/// A silhouette is in front if it is nearer by this many times the distance searched. Any less,
/// and a steep surface would cut a halo in its own lines.
const IN_FRONT: f64 = 3.0;
/// And by this share of the model's diagonal, or every bump on a scan would have a halo.
const STANDS_CLEAR: f64 = 0.04;
/// Style units within which a ray is still leaving the line that it starts on.
const LEAVING: f32 = 3.0;

struct Sample {
    position: Vec2,
    /// Away from the surface; zero where that is not known.
    outward: Vec2,
    /// Infinite on a fold and on the outline, which are in front of nothing.
    depth: f64,
    edge: ViewEdgeId,
}

pub(crate) struct Silhouettes {
    cell: f32,
    size: IVec2,
    cells: Vec<Vec<Sample>>,
}

impl Silhouettes {
    pub fn new(sheet: &Sheet) -> Self {
        let (map, cell) = (sheet.map, (sheet.page.max_element() / 256.0).max(12.0));
        let size = (sheet.page / cell).as_ivec2() + 1;
        let mut made = Self {
            cell,
            size,
            cells: (0..size.element_product()).map(|_| Vec::new()).collect(),
        };
        for id in sheet
            .edges_of(SILHOUETTES | FOLDS)
            .into_iter()
            .filter(|&id| map.edge(id).is_visible())
        {
            let (edge, count) = (map.edge(id), (sheet.length(id) / SPACING).ceil());
            for i in 0..count as u32 {
                let place = map.place_at(id, edge.length * (f64::from(i) + 0.5) / f64::from(count));
                let position = sheet.to_units(map.pixel(place));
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
                let cell = made.cell_of(position);
                made.cells[(cell.y * size.x + cell.x) as usize].push(Sample {
                    position,
                    outward,
                    depth,
                    edge: id,
                });
            }
        }
        made
    }

    fn cell_of(&self, position: Vec2) -> IVec2 {
        (position / self.cell)
            .as_ivec2()
            .clamp(IVec2::ZERO, self.size - 1)
    }

    /// At least the samples in the box from `low` to `high`.
    fn within(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = &Sample> {
        let (low, high) = (self.cell_of(low), self.cell_of(high));
        let row = move |y: i32| {
            &self.cells[(y * self.size.x + low.x) as usize..=(y * self.size.x + high.x) as usize]
        };
        (low.y..=high.y).flat_map(row).flatten()
    }

    /// For each point, the distance to the nearest silhouette in front of it, or `radius` if that is less.
    pub fn clearance(
        &self,
        curve: &Curve,
        radius: f32,
        sheet: &Sheet,
    ) -> impl Iterator<Item = f32> {
        let places = curve.path.places(&curve.points, sheet);
        curve.points.iter().zip(places).map(move |(point, place)| {
            let (depth, own_edge) = (sheet.map.depth(place), sheet.map.edge_of(place));
            let in_front = depth
                - (IN_FRONT * f64::from(radius) * sheet.unit_at(depth))
                    .max(STANDS_CLEAR * sheet.diagonal());
            let mut nearest = radius * radius;
            for sample in self.within(point.position - radius, point.position + radius) {
                let offset = point.position - sample.position;
                if sample.depth < in_front
                    && sample.edge != own_edge
                    && offset.dot(sample.outward) > -0.5
                {
                    nearest = nearest.min(offset.length_squared());
                }
            }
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
        let met = |sample: &Sample| {
            let offset = sample.position - start;
            // The far side of a rope or a blade stops the ray however near it is.
            let nearest = if sample.outward.dot(outward) < -0.5 {
                -SPACING
            } else {
                LEAVING
            };
            Some(offset.dot(direction)).filter(|along| {
                *along > nearest && offset.perp_dot(direction).abs() < 0.55 * SPACING
            })
        };
        self.within(start.min(end) - SPACING, start.max(end) + SPACING)
            .filter_map(met)
            .fold(length, f32::min)
    }
}
