//! Lines and cubics through a polyline, after Schneider, "An algorithm for automatically fitting
//! digitized curves" (1990).

use glam::Vec2;

use crate::simplify::{distance_squared, simplified};

/// No point of a fitted path lies further than this many pixels from its polyline.
pub const TOLERANCE: f32 = 0.1;
/// Of that, the share spent on dropping points before the fit, and that left for rounding.
const THINNING: f32 = 0.2 * TOLERANCE;
const FITTING: f32 = 0.7 * TOLERANCE;
/// The cosine of the sharpest turn that is not a corner: 30 degrees.
const CORNER_COS: f32 = 0.866;
/// A cubic takes three points, so it must replace more segments than that.
const FEWEST_SEGMENTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Segment {
    Move(Vec2),
    Line(Vec2),
    Cubic([Vec2; 3]),
    /// An arc of a circle of at most an eighth of a turn, and the cubic that stands for it.
    Arc {
        cubic: [Vec2; 3],
        radius: f32,
        is_clockwise: bool,
    },
    Close,
}

/// Appends one subpath. A polyline that ends on its first point is closed.
pub fn fit(points: &[Vec2], path: &mut Vec<Segment>) {
    let Some(&first) = points.first() else { return };
    path.push(Segment::Move(first));
    let before = path.len();
    fit_onward(points, path);
    match path[before..] {
        [] => path.push(Segment::Line(first)),
        [Segment::Line(_), Segment::Line(_)] => {}
        _ if points.last() == Some(&first) => {
            path.pop_if(|segment| matches!(segment, Segment::Line(_)));
            path.push(Segment::Close);
        }
        _ => {}
    }
}

/// Carries on a subpath that has reached the first of `points`.
pub fn fit_onward(points: &[Vec2], path: &mut Vec<Segment>) {
    let mut points = simplified(points, THINNING);
    points.dedup();
    let direction = |from: usize| (points[from + 1] - points[from]).normalize_or_zero();
    let mut start = 0;
    for end in 1..points.len() {
        if end + 1 == points.len() || direction(end - 1).dot(direction(end)) < CORNER_COS {
            fit_run(&points[start..=end], path);
            start = end;
        }
    }
}

/// The length of one subpath. A cubic's is the mean of its chord and its control polygon.
pub fn length(path: &[Segment]) -> f32 {
    let (mut start, mut at, mut length) = (Vec2::ZERO, Vec2::ZERO, 0.0);
    for &segment in path {
        let [a, b, to] = match segment {
            Segment::Move(to) => {
                (start, at) = (to, to);
                continue;
            }
            Segment::Line(to) => [to; 3],
            Segment::Close => [start; 3],
            Segment::Cubic(cubic) | Segment::Arc { cubic, .. } => cubic,
        };
        length += (at.distance(to) + at.distance(a) + a.distance(b) + b.distance(to)) / 2.0;
        at = to;
    }
    length
}

/// Fits a stretch with no corners, splitting it where it fits worst.
fn fit_run(points: &[Vec2], path: &mut Vec<Segment>) {
    let (mut start, mut ends) = (0, vec![points.len() - 1]);
    while let Some(&end) = ends.last() {
        let span = &points[start..=end];
        if span.len() <= FEWEST_SEGMENTS {
            path.extend(span[1..].iter().map(|&point| Segment::Line(point)));
        } else {
            match fit_cubic(span, [tangent(points, start), -tangent(points, end)]) {
                Ok(handles) => path.push(Segment::Cubic([handles[0], handles[1], points[end]])),
                Err(worst) => {
                    // Kept near the middle, so that the work stays n log n.
                    let quarter = span.len() / 4;
                    ends.push(start + worst.clamp(quarter, span.len() - 1 - quarter));
                    continue;
                }
            }
        }
        start = end;
        ends.pop();
    }
}

/// The tangent at `index` of the circle through three neighbouring points.
fn tangent(points: &[Vec2], index: usize) -> Vec2 {
    let middle = index.clamp(1, points.len() - 2);
    let (before, back) = (points[middle] - points[middle - 1]).normalize_and_length();
    let (after, ahead) = (points[middle + 1] - points[middle]).normalize_and_length();
    let through = (before * ahead + after * back).normalize_or(after);
    let mirrored_in = |chord: Vec2| 2.0 * through.dot(chord) * chord - through;
    match index.cmp(&middle) {
        std::cmp::Ordering::Less => mirrored_in(before),
        std::cmp::Ordering::Equal => through,
        std::cmp::Ordering::Greater => mirrored_in(after),
    }
}

/// A cubic that starts at the origin, as the coefficients of t, t² and t³.
struct Cubic([Vec2; 3]);

impl Cubic {
    fn new([a, b]: [Vec2; 2], end: Vec2) -> Self {
        Self([3.0 * a, 3.0 * b - 6.0 * a, end + 3.0 * (a - b)])
    }

    fn at(&self, t: f32) -> Vec2 {
        ((self.0[2] * t + self.0[1]) * t + self.0[0]) * t
    }

    /// A step from `t` towards the curve's nearest point to `point`.
    fn nearer(&self, t: f32, point: Vec2) -> f32 {
        let speed = (3.0 * self.0[2] * t + 2.0 * self.0[1]) * t + self.0[0];
        let step = (point - self.at(t)).dot(speed) / speed.length_squared().max(1e-12);
        (t + step).clamp(0.0, 1.0)
    }
}

/// The two handles, or the index of the point that fits worst. `tangents` point into the span.
fn fit_cubic(span: &[Vec2], tangents: [Vec2; 2]) -> Result<[Vec2; 2], usize> {
    const ROUNDS: usize = 4;
    /// Reparameterising does not mend a fit that is further off than this.
    const HOPELESS: f32 = 20.0 * FITTING;

    let points: Vec<Vec2> = span.iter().map(|&point| point - span[0]).collect();
    let end = points[points.len() - 1];
    let mut times = vec![0.0];
    for pair in points.windows(2) {
        times.push(times[times.len() - 1] + pair[0].distance(pair[1]));
    }
    let length = times[times.len() - 1];
    times.iter_mut().for_each(|time| *time /= length);

    let mut worst = (f32::INFINITY, points.len() / 2);
    for _ in 0..ROUNDS {
        let Some(handles) = least_squares(&points, &times, tangents, length) else {
            break;
        };
        let cubic = Cubic::new(handles, end);
        worst.0 = 0.0;
        for index in 1..points.len() - 1 {
            times[index] = cubic.nearer(times[index], points[index]);
            let error = cubic.at(times[index]).distance(points[index]);
            if error > worst.0 {
                worst = (error, index);
            }
        }
        if worst.0 > HOPELESS {
            break;
        }
        if worst.0 <= FITTING {
            // The curve must hug the segments too: a coarse polygon is not a circle.
            let strays = |&index: &usize| {
                [0.25, 0.5, 0.75].into_iter().any(|share| {
                    let on_curve =
                        cubic.at(times[index] + (times[index + 1] - times[index]) * share);
                    distance_squared(on_curve, points[index], points[index + 1]) > FITTING * FITTING
                })
            };
            let stray = (0..points.len() - 1).find(strays);
            return stray.map_or(Ok(handles.map(|handle| handle + span[0])), Err);
        }
    }
    Err(worst.1)
}

/// The handles along `tangents` that bring the curve nearest to `points` at `times`.
fn least_squares(
    points: &[Vec2],
    times: &[f32],
    tangents: [Vec2; 2],
    length: f32,
) -> Option<[Vec2; 2]> {
    let end = points[points.len() - 1];
    let (mut aa, mut ab, mut bb, mut ax, mut bx) = (0.0, 0.0, 0.0, 0.0, 0.0);
    for (&point, &t) in points.iter().zip(times) {
        let [first, second] = [3.0 * t * (1.0 - t) * (1.0 - t), 3.0 * t * t * (1.0 - t)];
        let rest = point - end * (second + t * t * t);
        aa += first * first;
        ab += first * second;
        bb += second * second;
        ax += first * tangents[0].dot(rest);
        bx += second * tangents[1].dot(rest);
    }
    ab *= tangents[0].dot(tangents[1]);
    let reaches = Vec2::new(ax * bb - bx * ab, bx * aa - ax * ab) / (aa * bb - ab * ab);
    let is_sound = reaches.cmpgt(Vec2::ZERO).all() && reaches.cmplt(Vec2::splat(length)).all();
    is_sound.then(|| [tangents[0] * reaches.x, end + tangents[1] * reaches.y])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitted(points: &[Vec2]) -> Vec<Segment> {
        let mut path = Vec::new();
        fit(points, &mut path);
        path
    }

    fn flattened(path: &[Segment]) -> Vec<Vec2> {
        let mut points: Vec<Vec2> = Vec::new();
        for &segment in path {
            match segment {
                Segment::Move(to) | Segment::Line(to) => points.push(to),
                Segment::Close => points.push(points[0]),
                Segment::Cubic([a, b, end])
                | Segment::Arc {
                    cubic: [a, b, end], ..
                } => {
                    let start = points[points.len() - 1];
                    let cubic = Cubic::new([a - start, b - start], end - start);
                    points.extend((1..=200).map(|step| start + cubic.at(step as f32 / 200.0)));
                }
            }
        }
        points
    }

    fn furthest(from: &[Vec2], to: &[Vec2]) -> f32 {
        let nearest = |&point: &Vec2| {
            let distances = to.windows(2).map(|p| distance_squared(point, p[0], p[1]));
            distances.fold(f32::INFINITY, f32::min).sqrt()
        };
        from.iter().map(nearest).fold(0.0, f32::max)
    }

    fn ring(sides: usize, radius: impl Fn(f32) -> f32) -> Vec<Vec2> {
        let angles = (0..=sides).map(|k| (k % sides) as f32 / sides as f32 * std::f32::consts::TAU);
        angles
            .map(|a| Vec2::from_angle(a) * radius(a) + 500.0)
            .collect()
    }

    #[test]
    fn paths_stay_within_the_tolerance_both_ways() {
        for sides in [5, 24, 90, 700] {
            for wobble in [0.0, 3.0, 40.0] {
                let points = ring(sides, |angle| 150.0 + wobble * (7.0 * angle).sin().powi(3));
                let curve = flattened(&fitted(&points));
                let error = furthest(&points, &curve).max(furthest(&curve, &points));
                assert!(
                    error <= TOLERANCE,
                    "{sides} sides, wobble {wobble}: {error}"
                );
            }
        }
    }

    #[test]
    fn a_fine_circle_is_a_few_cubics() {
        let path = fitted(&ring(700, |_| 150.0));
        assert!(path.len() <= 12, "{path:?}");
    }

    #[test]
    fn corners_are_kept_and_straight_edges_are_two_points() {
        let along = (0..=10).map(|x| Vec2::new(x as f32, 0.0));
        let points: Vec<_> = along
            .chain((1..=10).map(|y| Vec2::new(10.0, y as f32)))
            .collect();
        let corners = [Segment::Line(points[10]), Segment::Line(points[20])];
        assert_eq!(fitted(&points)[1..], corners);
    }
}
