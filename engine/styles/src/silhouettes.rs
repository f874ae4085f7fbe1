//! How near a point is to a silhouette in front of it, which is what a halo needs to know.

use drypoint_cache::{LineKind, LineKinds};
use drypoint_viewmap::ViewEdgeId;
use glam::{IVec2, Vec2};

use crate::curve::{Curve, left_of};
use crate::sheet::Sheet;

/// The families at which a surface passes in front of another.
pub(crate) const SILHOUETTES: LineKinds = LineKinds::of(&[LineKind::Contour, LineKind::Border]);

/// Style units between samples.
const SPACING: f32 = 1.5;
/// A silhouette is in front if it is nearer by this many times the distance searched. Any less,
/// and a steep surface would cut a halo in its own lines.
const IN_FRONT: f64 = 3.0;

struct Sample {
    position: Vec2,
    /// Away from the surface; zero where that is not known.
    outward: Vec2,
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
            .edges_of(SILHOUETTES)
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
                let cell = made.cell_of(position);
                made.cells[(cell.y * size.x + cell.x) as usize].push(Sample {
                    position,
                    outward,
                    depth: map.depth(place),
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

    /// For each point, the distance to the nearest silhouette in front of it, or `radius` if that is less.
    pub fn clearance(&self, curve: &Curve, radius: f32, sheet: &Sheet) -> Vec<f32> {
        let places = curve.path.places(&curve.points, sheet);
        let clearances = curve.points.iter().zip(places).map(|(point, place)| {
            let (depth, own_edge) = (sheet.map.depth(place), sheet.map.edge_of(place));
            let in_front = depth - IN_FRONT * f64::from(radius) * sheet.unit_at(depth);
            let (low, high) = (
                self.cell_of(point.position - radius),
                self.cell_of(point.position + radius),
            );
            let row = |y: i32| {
                &self.cells
                    [(y * self.size.x + low.x) as usize..=(y * self.size.x + high.x) as usize]
            };
            let mut nearest = radius * radius;
            for sample in (low.y..=high.y).flat_map(row).flatten() {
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
        });
        clearances.collect()
    }
}
