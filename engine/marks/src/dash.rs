//! Where dashes lie along a line, and how a stretch is cut out of one.

use crate::{Stroke, StrokePoint};

/// The distances at which each dash starts and ends on a line `length` long.
///
/// `pattern` alternates ink and gap. It is stretched a little, so that an open line starts and
/// ends with its first dash and a closed one has no odd dash at its seam. A line too short for
/// a gap is one dash.
pub fn dash_spans(
    length: f32,
    pattern: &[f32],
    is_closed: bool,
) -> impl ExactSizeIterator<Item = [f32; 2]> {
    let (period, dashes) = (pattern.iter().sum::<f32>(), pattern.len() / 2);
    let last_dash = if is_closed { 0.0 } else { pattern[0] };
    let repeats = ((length - last_dash) / period).round().max(0.0);
    let count = (repeats as usize).saturating_mul(dashes);
    let count = count.saturating_add(usize::from(!is_closed)).max(1);
    let stretch = length / (repeats * period + last_dash);
    let mut start = 0.0;
    (0..count).map(move |index| {
        let [ink, gap] = [0, 1].map(|k| pattern[2 * (index % dashes) + k] * stretch);
        let from = start;
        start += ink + gap;
        [from, if repeats == 0.0 { length } else { from + ink }]
    })
}

/// The point at `distance` along a polyline whose points lie at the distances `arc`.
/// Past an end, it is that end.
pub fn point_at<P>(points: &[P], arc: &[f32], distance: f32, lerp: impl Fn(&P, &P, f32) -> P) -> P {
    let next = arc
        .partition_point(|&a| a <= distance)
        .clamp(1, arc.len() - 1);
    let share = (distance - arc[next - 1]) / (arc[next] - arc[next - 1]).max(1e-12);
    lerp(&points[next - 1], &points[next], share.clamp(0.0, 1.0))
}

/// The part of such a polyline between two distances.
pub fn points_between<P: Copy>(
    points: &[P],
    arc: &[f32],
    [from, to]: [f32; 2],
    lerp: impl Fn(&P, &P, f32) -> P,
) -> Vec<P> {
    let first = arc.partition_point(|&a| a <= from);
    let inner = &points[first..arc.partition_point(|&a| a < to).max(first)];
    let [start, end] = [from, to].map(|distance| point_at(points, arc, distance, &lerp));
    [&[start], inner, &[end]].concat()
}

impl Stroke {
    /// Dashes and gaps of about these lengths. See [`dash_spans`].
    pub fn dashes(&self, dash: f32, gap: f32) -> Vec<Self> {
        let (mut arc, mut length) = (vec![0.0], 0.0);
        for pair in self.points.windows(2) {
            length += pair[0].position.distance(pair[1].position);
            arc.push(length);
        }
        dash_spans(length, &[dash, gap], self.is_closed())
            .map(|span| self.along(points_between(&self.points, &arc, span, StrokePoint::lerp)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::stroke;

    #[test]
    fn dashes_reach_both_ends_and_turn_corners() {
        let dashes = stroke(&[[0.0, 0.0], [25.0, 0.0], [25.0, 25.0]], 1.0).dashes(14.0, 4.0);
        let lengths: Vec<f32> = dashes.iter().map(|dash| dash.length().round()).collect();
        assert_eq!(lengths, [14.0; 3]);
        assert_eq!(dashes[1].points.len(), 3);
        assert_eq!(dashes[2].points[1].position.to_array(), [25.0, 25.0]);
    }
}
