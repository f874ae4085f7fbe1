//! Douglas and Peucker's simplification of polylines.

use glam::{Vec2, Vec4};

use crate::StrokePoint;

/// Where on the segment from `a` to `b` the nearest point to `point` lies, from 0 to 1.
pub(crate) fn share_along(point: Vec2, a: Vec2, b: Vec2) -> f32 {
    let chord = b - a;
    ((point - a).dot(chord) / chord.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}

pub(crate) fn distance_squared(point: Vec2, a: Vec2, b: Vec2) -> f32 {
    a.lerp(b, share_along(point, a, b)).distance_squared(point)
}

/// The points that keep a polyline within `tolerance` of itself. Its ends stay.
pub fn simplified(points: &[Vec2], tolerance: f32) -> Vec<Vec2> {
    keep(points, tolerance, |&point, &a, &b| {
        distance_squared(point, a, b)
    })
}

/// As [`simplified`], keeping the stroke's edges and its colour too.
pub fn simplified_stroke(points: &[StrokePoint], tolerance: f32) -> Vec<StrokePoint> {
    /// Less than this change of colour does not show.
    const COLOR_STEP: f32 = 1.0 / 255.0;
    keep(points, tolerance, |point, a, b| {
        let between = a.lerp(b, share_along(point.position, a.position, b.position));
        let thickness = Vec2::from(between.thickness) - Vec2::from(point.thickness);
        let color = (Vec4::from(between.color) - Vec4::from(point.color)) * tolerance / COLOR_STEP;
        let position = between.position.distance_squared(point.position);
        position
            .max(thickness.length_squared())
            .max(color.length_squared())
    })
}

fn keep<P: Copy>(
    points: &[P],
    tolerance: f32,
    error_squared: impl Fn(&P, &P, &P) -> f32,
) -> Vec<P> {
    if points.len() <= 2 {
        return points.to_vec();
    }
    let mut kept = vec![points[0]];
    let (mut start, mut ends) = (0, vec![points.len() - 1]);
    while let Some(&end) = ends.last() {
        let mut worst = (tolerance * tolerance, None);
        for index in start + 1..end {
            let error = error_squared(&points[index], &points[start], &points[end]);
            if error > worst.0 {
                worst = (error, Some(index));
            }
        }
        match worst.1 {
            Some(index) => ends.push(index),
            None => {
                kept.push(points[end]);
                start = end;
                ends.pop();
            }
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_straight_run_is_two_points_and_a_fold_stays() {
        let along = |xs: &[f32]| {
            xs.iter()
                .map(|&x| Vec2::new(x, 2.0 * x))
                .collect::<Vec<_>>()
        };
        assert_eq!(
            simplified(&along(&[0.0, 1.0, 2.5, 7.0]), 0.01),
            along(&[0.0, 7.0])
        );
        let folded = along(&[0.0, 9.0, 4.0]);
        assert_eq!(simplified(&folded, 0.01), folded);
    }
}
