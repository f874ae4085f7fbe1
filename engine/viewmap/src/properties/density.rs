//! A priori density: the paper's section 2.3.1.

use std::f64::consts::{FRAC_PI_4, PI};
use std::sync::Arc;

use glam::{DVec2, IVec2};

use crate::ViewMap;

/// Cells to a standard deviation.
const FINENESS: f64 = 1.5;
/// Standard deviations at which the Gaussian is cut off.
const CUT_OFF: f64 = 3.0;
/// A field has at most about this many cells; a finer scale is drawn as the finest that fits.
const MOST_CELLS: f64 = 4e6;
const MOST_FIELDS_KEPT: usize = 16;

/// The bits of a scale and of a direction.
pub(super) type Key = (u64, Option<u64>);

/// How crowded the visible lines are at one scale: pixels of line to a square pixel, under a
/// Gaussian. Parallel lines `d` pixels apart give `1 / d`.
pub struct Density {
    cell: f64,
    /// Cells between the grid's border and the page.
    margin: f64,
    size: IVec2,
    values: Vec<f32>,
}

impl ViewMap {
    /// The density at scale `sigma`, in pixels. With a `direction` (radians anticlockwise from the
    /// right, as the page is seen) only lines within 45° of it count, less as they turn away.
    /// The field is kept for the next call: hold on to it when asking at many points.
    pub fn density(&self, sigma: f64, direction: Option<f64>) -> Arc<Density> {
        let key = (sigma.to_bits(), direction.map(f64::to_bits));
        let mut fields = self.lazy.densities.lock();
        if let Some((_, field)) = fields.iter().find(|(known, _)| *known == key) {
            return field.clone();
        }
        let field = Arc::new(Density::new(self, sigma, direction));
        fields.truncate(MOST_FIELDS_KEPT - 1);
        fields.insert(0, (key, field.clone()));
        field
    }
}

impl Density {
    fn new(map: &ViewMap, sigma: f64, direction: Option<f64>) -> Self {
        let page = map.view().size.as_dvec2();
        let finest = (page.element_product() / MOST_CELLS).sqrt().max(0.5);
        let cell = (sigma / FINENESS).max(finest).min(1e9);
        let margin = (CUT_OFF * FINENESS).ceil() + 1.0;
        let size = (page / cell + 2.0 * margin + 2.0).as_ivec2();
        let mut field = Self {
            cell,
            margin,
            size,
            values: vec![0.0; size.element_product() as usize],
        };
        for id in map.edge_ids().filter(|&id| map.edge(id).is_visible()) {
            for [from, to] in map.edge_points(id).array_windows() {
                let along = to.pixel - from.pixel;
                let weight = direction.map_or(1.0, |direction| {
                    let turn = (-along.to_angle() - direction).rem_euclid(PI);
                    let turn = turn.min(PI - turn);
                    if turn < FRAC_PI_4 {
                        (2.0 * turn).cos()
                    } else {
                        0.0
                    }
                });
                field.add_segment(from.pixel, along, weight);
            }
        }
        field.blur();
        field
    }

    fn add_segment(&mut self, from: DVec2, along: DVec2, weight: f64) {
        let steps = (2.0 * along.length() / self.cell).ceil();
        let share = weight * along.length() / (steps * self.cell * self.cell);
        for step in 0..if weight > 0.0 { steps as u32 } else { 0 } {
            for (index, part) in self.cells_round(from + along * (f64::from(step) + 0.5) / steps) {
                self.values[index] += (share * part) as f32;
            }
        }
    }

    fn blur(&mut self) {
        // Spreading a sample over four cells, and reading from four, each add a variance of 1/6.
        let variance = FINENESS * FINENESS - 1.0 / 3.0;
        let reach = self.margin as usize - 1;
        let gaussian = |k: usize| (-(k as f64 - reach as f64).powi(2) / (2.0 * variance)).exp();
        let total: f64 = (0..=2 * reach).map(gaussian).sum();
        let taps: Vec<f32> = (0..=2 * reach)
            .map(|k| (gaussian(k) / total) as f32)
            .collect();
        let width = self.size.x as usize;
        for stride in [1, width] {
            // The margin is empty, so nothing spills from the end of one row into the next.
            let mut blurred = vec![0.0; self.values.len() + 2 * reach * stride];
            for (row, values) in self.values.chunks(width).enumerate() {
                if values.iter().any(|&value| value != 0.0) {
                    for (k, tap) in taps.iter().enumerate() {
                        let sums = blurred[row * width + k * stride..].iter_mut();
                        sums.zip(values)
                            .for_each(|(sum, value)| *sum += tap * value);
                    }
                }
            }
            let count = self.values.len();
            self.values
                .copy_from_slice(&blurred[reach * stride..][..count]);
        }
    }

    /// The four cells round a pixel, with their shares of it.
    fn cells_round(&self, pixel: DVec2) -> [(usize, f64); 4] {
        let at = (pixel / self.cell + self.margin)
            .max(DVec2::ZERO)
            .min((self.size - 1).as_dvec2());
        let corner = at.as_ivec2().min(self.size - 2);
        let DVec2 { x, y } = at - corner.as_dvec2();
        let (index, width) = (
            (corner.y * self.size.x + corner.x) as usize,
            self.size.x as usize,
        );
        [
            (index, (1.0 - x) * (1.0 - y)),
            (index + 1, x * (1.0 - y)),
            (index + width, (1.0 - x) * y),
            (index + width + 1, x * y),
        ]
    }

    pub fn at(&self, pixel: DVec2) -> f64 {
        let cells = self.cells_round(pixel).into_iter();
        cells
            .map(|(index, part)| f64::from(self.values[index]) * part)
            .sum()
    }

    /// The change of density for a pixel to the right and for a pixel down.
    pub fn gradient(&self, pixel: DVec2) -> DVec2 {
        let slope = |axis: DVec2| {
            let step = axis * self.cell / 2.0;
            (self.at(pixel + step) - self.at(pixel - step)) / self.cell
        };
        DVec2::new(slope(DVec2::X), slope(DVec2::Y))
    }
}
