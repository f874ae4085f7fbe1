//! The outline of a stroke whose width varies, to be filled by the non-zero rule.

use std::f32::consts::PI;

use glam::Vec2;

use crate::{Cap, StrokePoint, left_of};

/// How far the chords of a round join or cap may lie inside it, in pixels.
const ARC_TOLERANCE: f32 = 0.02;

/// A polygon that ends on its first point: down the stroke's left side and back up its right.
/// No two neighbouring `points` may coincide, and there are at least two.
pub fn outline(points: &[StrokePoint], [start, end]: [Cap; 2]) -> Vec<Vec2> {
    let mut polygon = Vec::with_capacity(2 * points.len() + 32);
    side(points, end, &mut polygon);
    let turned = points.iter().rev().map(|point| StrokePoint {
        thickness: [point.thickness[1], point.thickness[0]],
        ..*point
    });
    side(&turned.collect::<Vec<_>>(), start, &mut polygon);
    polygon.push(polygon[0]);
    polygon
}

/// The left side, and the cap at its end.
fn side(points: &[StrokePoint], cap: Cap, polygon: &mut Vec<Vec2>) {
    let segment =
        |from: usize| (points[from + 1].position - points[from].position).normalize_and_length();
    let (mut before, mut back) = segment(0);
    polygon.push(points[0].position + left_of(before) * points[0].thickness[0]);
    for (index, point) in points.iter().enumerate().take(points.len() - 1).skip(1) {
        let (after, ahead) = segment(index);
        let (centre, reach) = (point.position, point.thickness[0]);
        let [from, to] = [before, after].map(|direction| left_of(direction) * reach);
        let (cos, sin) = (before.dot(after), before.perp_dot(after));
        let is_outside = sin >= 0.0;
        let mitre_slide = (reach * sin / (1.0 + cos).max(1e-6)).abs();
        let takes_mitre = match is_outside {
            true => mitre_slide * mitre_slide <= 2.0 * reach.abs() * ARC_TOLERANCE,
            false => mitre_slide <= back.min(ahead) / 2.0,
        };
        if takes_mitre && cos > 0.0 {
            polygon.push(centre + (from + to) / (1.0 + cos));
        } else {
            polygon.push(centre + from);
            if is_outside {
                arc(centre, from, sin.abs().atan2(cos), polygon);
            } else {
                // By way of the backbone, so that where the side folds it still winds one way.
                polygon.push(centre);
            }
            polygon.push(centre + to);
        }
        (before, back) = (after, ahead);
    }

    let last = &points[points.len() - 1];
    let edge = last.position + left_of(before) * last.thickness[0];
    let radius = last.width() / 2.0;
    let spoke = left_of(before) * radius;
    polygon.push(edge);
    match cap {
        Cap::Round => arc(edge - spoke, spoke, PI, polygon),
        Cap::Square => polygon.extend([edge, edge - 2.0 * spoke].map(|p| p + before * radius)),
        Cap::Butt => {}
    }
}

/// The points between the ends of an arc that turns `spoke` clockwise on the page.
fn arc(centre: Vec2, spoke: Vec2, angle: f32, polygon: &mut Vec<Vec2>) {
    let steps = (angle * (spoke.length() / (8.0 * ARC_TOLERANCE)).sqrt())
        .ceil()
        .min(64.0);
    let turned = |step: usize| Vec2::from_angle(angle * step as f32 / steps).rotate(spoke);
    polygon.extend((1..steps as usize).map(|step| centre + turned(step)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simplify::distance_squared;
    use crate::testing::stroke;

    fn winding(polygon: &[Vec2], at: Vec2) -> i32 {
        let angles = polygon.windows(2).map(|p| (p[0] - at).angle_to(p[1] - at));
        (angles.sum::<f32>() / (2.0 * PI)).round() as i32
    }

    #[test]
    fn the_outline_covers_what_a_round_pen_would() {
        let path = [
            [10.0, 10.0],
            [40.0, 12.0],
            [12.0, 15.0],
            [13.0, 17.0],
            [30.0, 40.0],
            [45.0, 41.0],
        ];
        let stroke = stroke(&path, 8.0);
        let (polygon, backbone) = (outline(&stroke.points, [Cap::Round; 2]), stroke.positions());
        for at in (0..3600).map(|n| Vec2::new((n % 60) as f32, (n / 60) as f32) + 0.37) {
            let distances = backbone
                .windows(2)
                .map(|p| distance_squared(at, p[0], p[1]));
            let distance = distances.fold(f32::INFINITY, f32::min).sqrt();
            if (distance - 4.0).abs() > 0.1 {
                assert_eq!(winding(&polygon, at) != 0, distance < 4.0, "at {at}");
            }
        }
    }
}
