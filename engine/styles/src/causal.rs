//! Causal density: how dark the drawing is so far, at any scale (the paper's equation 4).

use drypoint_marks::{left_of, luma};
use glam::{IVec2, Vec2};

use crate::curve::Curve;
use crate::error::Result;
use crate::limits::Limits;

/// The most cells along the page's longer side.
const MOST_CELLS: f32 = 4096.0;
/// The cells that a query reads along each axis, which reach at least 2.7 deviations.
const TAPS: usize = 9;

/// The ink of one segment.
struct InkSegment {
    ends: [Vec2; 2],
    width: f32,
    darkness: f32,
}

/// An image for each scale that is asked for, brought up to date when it is read.
pub(crate) struct CausalDensity {
    page: Vec2,
    segments: Vec<InkSegment>,
    images: Vec<InkImage>,
}

struct InkImage {
    cell: f32,
    size: IVec2,
    /// The share of each cell that is inked.
    ink: Vec<f32>,
    segments_seen: usize,
}

impl CausalDensity {
    pub fn new(page: Vec2) -> Self {
        Self {
            page,
            segments: Vec::new(),
            images: Vec::new(),
        }
    }

    /// Adds the ink of `later`, which has not been read.
    pub fn append(&mut self, mut later: Self) {
        self.segments.append(&mut later.segments);
    }

    /// Ink is dark by its contrast with the paper, so chalk on a blackboard counts too.
    pub fn add(&mut self, curve: &Curve, paper_lightness: f32) {
        let most_contrast = paper_lightness.max(1.0 - paper_lightness);
        self.segments.extend(curve.points.windows(2).map(|pair| {
            let middle = pair[0].lerp(pair[1], 0.5);
            let contrast = (luma(middle.color) - paper_lightness).abs() / most_contrast;
            InkSegment {
                ends: [pair[0].position, pair[1].position],
                width: middle.thickness.element_sum().max(0.0),
                darkness: contrast * middle.color.w.clamp(0.0, 1.0),
            }
        }));
    }

    /// From 0 on bare paper to 1 in solid ink, under a Gaussian of deviation `sigma`.
    pub fn at(&mut self, position: Vec2, sigma: f32, limits: &Limits) -> Result<f32> {
        let longest = self.page.max_element();
        let sigma = sigma.max(longest / MOST_CELLS).clamp(0.5, longest.max(0.5));
        let cell = (sigma * 0.6).log2().ceil().exp2();
        let index = self
            .images
            .iter()
            .position(|image| image.cell == cell)
            .unwrap_or_else(|| {
                let size = (self.page / cell).as_ivec2() + 2;
                let ink = vec![0.0; size.element_product() as usize];
                self.images.push(InkImage {
                    cell,
                    size,
                    ink,
                    segments_seen: 0,
                });
                self.images.len() - 1
            });
        let image = &mut self.images[index];
        for segment in &self.segments[image.segments_seen..] {
            limits.check_time()?;
            image.add(segment);
        }
        image.segments_seen = self.segments.len();
        Ok(image.gather(position, sigma))
    }
}

impl InkImage {
    fn add(&mut self, segment: &InkSegment) {
        let [from, to] = segment.ends.map(|end| end / self.cell);
        let (length, width) = (from.distance(to), segment.width / self.cell);
        let across = left_of((to - from).normalize_or_zero()) * width;
        let steps = length.ceil().clamp(1.0, MOST_CELLS) as usize;
        let rows = width.ceil().clamp(1.0, 64.0) as usize;
        let amount = segment.darkness * length * width / (steps * rows) as f32;
        for step in 0..steps {
            let centre = from.lerp(to, (step as f32 + 0.5) / steps as f32);
            for row in 0..rows {
                self.splat(
                    centre + across * ((row as f32 + 0.5) / rows as f32 - 0.5),
                    amount,
                );
            }
        }
    }

    fn splat(&mut self, position: Vec2, amount: f32) {
        let (cell, f) = (position.floor().as_ivec2(), position - position.floor());
        if cell.min_element() < 0 || cell.cmpge(self.size - 1).any() {
            return;
        }
        let index = (cell.y * self.size.x + cell.x) as usize;
        for (row, share) in [(index, 1.0 - f.y), (index + self.size.x as usize, f.y)] {
            self.ink[row] += amount * share * (1.0 - f.x);
            self.ink[row + 1] += amount * share * f.x;
        }
    }

    fn gather(&self, position: Vec2, sigma: f32) -> f32 {
        let centre = position / self.cell;
        // Splatting has already spread the ink by a variance of a sixth of a cell.
        let variance = (sigma / self.cell).powi(2) - 1.0 / 6.0;
        let first = centre.round() - (TAPS / 2) as f32;
        let [across, down] = (first - centre)
            .to_array()
            .map(|start| gaussian(start, variance));
        let first = first.as_ivec2();
        let inside = |first: i32, size: i32| {
            (-first).clamp(0, TAPS as i32)..(size - first).clamp(0, TAPS as i32)
        };
        let mut sum = 0.0;
        for y in inside(first.y, self.size.y) {
            let row = (first.y + y) * self.size.x + first.x;
            let weighted = |x: i32| self.ink[(row + x) as usize].min(1.0) * across[x as usize];
            sum += down[y as usize] * inside(first.x, self.size.x).map(weighted).sum::<f32>();
        }
        sum
    }
}

/// Weights that add up to 1, at `start` and each whole step after it.
fn gaussian(start: f32, variance: f32) -> [f32; TAPS] {
    // Each weight is the last times a ratio that itself shrinks steadily: two `exp`s for all.
    let (mut weight, mut ratio) = (1.0, (-(start + 0.5) / variance).exp());
    let shrink = (-1.0 / variance).exp();
    let weights: [f32; TAPS] = std::array::from_fn(|_| {
        let this = weight;
        (weight, ratio) = (weight * ratio, ratio * shrink);
        this
    });
    let total: f32 = weights.iter().sum();
    weights.map(|weight| weight / total)
}
