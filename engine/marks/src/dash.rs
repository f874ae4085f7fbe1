//! Where dashes lie along a line, and how a stretch is cut out of one.

use std::borrow::Cow;

use crate::noise::hash;
use crate::{Drawing, Stroke, StrokePoint};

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

/// The dash and the gap, near those of `pattern`, that fit a whole number of times into a line.
/// However short the line is it has a gap, or it would read as solid.
pub(crate) fn fitted_dashes(length: f32, [dash, gap]: [f32; 2], is_closed: bool) -> [f32; 2] {
    /// With fewer gaps a small loop looks like a broken line, not a dashed one.
    const GAPS_IN_LOOP: f32 = 4.0;
    let last_dash = f32::from(!is_closed);
    // An open line has two gaps if there is room for three dashes as long as they are.
    let fewest = match is_closed {
        true => GAPS_IN_LOOP,
        false => 1.0 + f32::from(length >= 5.0 * gap),
    };
    let gaps = ((length - last_dash * dash) / (dash + gap))
        .round()
        .max(fewest);
    let gap = gap.min(length / (2.0 * gaps + last_dash));
    [(length - gaps * gap) / (gaps + last_dash), gap]
}

impl Stroke {
    /// A stroke for each dash of its mark, or itself if that has none.
    fn into_dashes(mut self) -> Vec<Self> {
        let Some(pattern) = self.mark.dashes.take() else {
            return vec![self];
        };
        let (mut arc, mut length) = (vec![0.0], 0.0);
        for pair in self.points.windows(2) {
            length += pair[0].position.distance(pair[1].position);
            arc.push(length);
        }
        let pattern = fitted_dashes(length, pattern, self.is_closed());
        dash_spans(length, &pattern, self.is_closed())
            .filter(|[from, to]| from < to)
            .zip(0..)
            .map(|(span, number)| Self {
                id: hash(self.id, number),
                ..self.along(points_between(&self.points, &arc, span, StrokePoint::lerp))
            })
            .collect()
    }
}

impl Drawing {
    /// The same drawing with each dash as a stroke of its own, for whatever has no patterns.
    pub fn with_loose_dashes(&self) -> Cow<'_, Self> {
        let mut drawing = Cow::Borrowed(self);
        if self.strokes().any(|stroke| stroke.mark.dashes.is_some()) {
            for layer in &mut drawing.to_mut().layers {
                let strokes = layer.strokes.drain(..);
                layer.strokes = strokes.flat_map(Stroke::into_dashes).collect();
            }
        }
        drawing
    }
}

#[cfg(test)]
mod tests {
    use crate::Stroke;
    use crate::testing::stroke;

    fn dashes(points: &[[f32; 2]]) -> Vec<Stroke> {
        let mut line = stroke(points, 1.0);
        line.mark.dashes = Some([14.0, 4.0]);
        line.into_dashes()
    }

    #[test]
    fn dashes_reach_both_ends_and_turn_corners() {
        let dashes = dashes(&[[0.0, 0.0], [25.0, 0.0], [25.0, 25.0]]);
        let lengths: Vec<f32> = dashes.iter().map(|dash| dash.length().round()).collect();
        assert_eq!(lengths, [14.0; 3]);
        assert_eq!(dashes[1].points.len(), 3);
        assert_eq!(dashes[2].points[1].position.to_array(), [25.0, 25.0]);
    }

    #[test]
    fn the_shortest_line_has_a_gap() {
        for length in [0.5, 3.0, 12.0, 19.0, 21.0, 40.0] {
            let dashes = dashes(&[[0.0, 0.0], [length, 0.0]]);
            let ink: f32 = dashes.iter().map(Stroke::length).sum();
            assert!(dashes.len() >= 2 && (0.55..0.81).contains(&(ink / length)));
        }
    }
}
