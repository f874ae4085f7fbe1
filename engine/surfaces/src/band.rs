//! Some rows of the picture, with the face and the depth of each pixel.

use std::ops::Range;

use drypoint_cache::Model;
use drypoint_lines::View;
pub use drypoint_raster::{BAND_ROWS, PAPER};
use drypoint_raster::{Canvas, Coplanar};
use glam::{DMat4, DVec4};

/// Of faces that lie within this share of the model's size of each other the first is seen, so
/// that rounding does not speckle them.
const COPLANAR: f64 = 2e-6;

/// A measure of depth that is linear across the picture. It rises from 0 behind the model, so that
/// single precision serves however far off the eye is.
#[derive(Clone, Copy)]
pub struct Nearness {
    is_perspective: bool,
    origin: f64,
    pub coplanar: Coplanar,
}

impl Nearness {
    pub fn new(model: &Model, view: &View) -> Self {
        let [low, high] = model.bounds;
        let diagonal = low.distance(high);
        let behind = view.to_view(low.midpoint(high)).z.abs() + diagonal;
        let (is_perspective, root) = (view.is_perspective(), (COPLANAR * model.size()).sqrt());
        let (origin, slope, offset) = match is_perspective {
            true => (behind.recip(), root, root / behind),
            false => (-behind, 0.0, root),
        };
        Self {
            is_perspective,
            origin,
            coplanar: Coplanar {
                slope: slope as f32,
                offset: offset as f32,
            },
        }
    }

    /// As [`drypoint_raster::Projection::to_clip`].
    pub fn to_clip(self, view: &View) -> DMat4 {
        let centre = DVec4::new(view.centre.x, view.centre.y, -self.origin, 1.0);
        let [by_depth, fixed] = match self.is_perspective {
            true => [centre, DVec4::Z],
            false => [DVec4::NEG_Z, centre],
        };
        DMat4::from_cols(
            DVec4::X * view.focal,
            DVec4::Y * view.focal,
            by_depth,
            fixed,
        )
    }

    #[inline]
    pub fn depth(&self, nearness: f32) -> f64 {
        let linear = f64::from(nearness) + self.origin;
        if self.is_perspective {
            linear.recip()
        } else {
            -linear
        }
    }
}

pub struct Band {
    pub rows: Range<usize>,
    /// Outside these there is only paper.
    pub columns: Range<usize>,
    /// By pixel.
    nearness: Vec<f32>,
    faces: Vec<u32>,
}

impl Band {
    pub fn new(canvas: &Canvas) -> Self {
        let (rows, columns) = (canvas.rows(), canvas.columns());
        let area = rows.len() * columns.len();
        let (mut nearness, mut faces) = (vec![0.0; area], vec![0; area]);
        for (index, y) in rows.clone().enumerate() {
            let row = index * columns.len()..(index + 1) * columns.len();
            canvas.copy_nearness(y, &mut nearness[row.clone()]);
            canvas.copy_faces(y, &mut faces[row]);
        }
        Self {
            rows,
            columns,
            nearness,
            faces,
        }
    }

    #[inline]
    fn index(&self, x: usize, y: usize) -> usize {
        (y - self.rows.start) * self.columns.len() + x - self.columns.start
    }

    #[inline]
    pub fn nearness_at(&self, x: usize, y: usize) -> f32 {
        self.nearness[self.index(x, y)]
    }

    #[inline]
    pub fn face_at(&self, x: usize, y: usize) -> u32 {
        self.faces[self.index(x, y)]
    }

    /// A row as runs of one face's number.
    pub fn runs(&self, y: usize) -> impl Iterator<Item = (u32, Range<usize>)> {
        let mut x = self.columns.start;
        let faces = &self.faces[self.index(x, y)..][..self.columns.len()];
        faces.chunk_by(|a, b| a == b).map(move |run| {
            x += run.len();
            (run[0], x - run.len()..x)
        })
    }
}
