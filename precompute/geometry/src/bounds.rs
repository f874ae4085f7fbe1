//! The box round a model, from its parts' boxes where those are enough.

use glam::{BVec3, DAffine3, DVec3};

/// The tight box round placed sets of points.
#[derive(Default)]
pub struct Bounds(pub Option<[DVec3; 2]>);

impl Bounds {
    /// The points, whose own box is given, are read only if they are turned and might stick out.
    pub fn add<Points: Iterator<Item = DVec3>>(
        &mut self,
        [low, high]: [DVec3; 2],
        points: impl FnOnce() -> Points,
        transform: DAffine3,
    ) {
        let held = self.0.unwrap_or([DVec3::INFINITY, DVec3::NEG_INFINITY]);
        let grow = |[low, high]: [DVec3; 2], point| {
            let point = transform.transform_point3(point);
            [low.min(point), high.max(point)]
        };
        let corner = |bits: u8| {
            DVec3::select(
                BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0),
                high,
                low,
            )
        };
        let loose = (0..8).map(corner).fold(held, grow);
        let is_aligned = transform
            .matrix3
            .to_cols_array_2d()
            .iter()
            .all(|axis| axis.iter().filter(|&&entry| entry != 0.0).count() == 1);
        self.0 = Some(if is_aligned || loose == held {
            loose
        } else {
            points().fold(held, grow)
        });
    }
}
