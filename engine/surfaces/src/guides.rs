//! Moves the borders of areas, which are found on a grid of samples, onto the exact lines beside them.

use drypoint_lines::{Grid, nearest_on};
use drypoint_marks::simplified;
use glam::{DVec2, Vec2};

/// In pixels: an end of one line that is this near another lies on it.
const TOUCHING: f64 = 0.15;
/// In pixels: how far a border may stray from its line, so that it needs fewer points.
const ON_LINE: f32 = 0.02;
/// In pixels: the same for a border that has no line.
const FREE_TOLERANCE: f32 = 0.1;
/// In reaches: the grid cuts so much off the tip of a corner of about 10 degrees.
const LONGEST_TIP: f64 = 6.0;

/// The lines of a drawing, in pixels.
pub(crate) struct Guides {
    segments: Vec<[DVec2; 2]>,
    grid: Grid,
    reach: f64,
}

impl Guides {
    /// A border that runs within `reach` of one of the `segments` is taken to be that line.
    pub fn new(segments: Vec<[DVec2; 2]>, reach: f64) -> Self {
        Self {
            grid: Grid::of_segments(segments.len(), |k| segments[k], 4.0 * reach, reach),
            segments,
            reach,
        }
    }

    /// The nearest segment within reach, and its nearest point.
    fn nearest(&self, point: DVec2) -> Option<(usize, DVec2)> {
        let found = self.grid.at(point);
        let found = found.map(|index| (index, nearest_on(self.segments[index], point)));
        let (index, (share, distance)) = found.min_by(|a, b| a.1.1.total_cmp(&b.1.1))?;
        let [from, to] = self.segments[index];
        (distance <= self.reach).then(|| (index, from.lerp(to, share)))
    }

    /// Where three areas meet, one line mostly ends on another.
    fn corner(&self, point: DVec2) -> Option<(usize, DVec2)> {
        let (nearest, foot) = self.nearest(point)?;
        let junctions = self.grid.at(point).filter(|&other| other != nearest);
        let junction = junctions
            .filter_map(|other| self.junction([nearest, other], point, 2.0 * self.reach))
            .min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)));
        Some((nearest, junction.unwrap_or(foot)))
    }

    /// The end of either of two segments that lies on the other, within `reach` of `near`.
    fn junction(&self, [a, b]: [usize; 2], near: DVec2, reach: f64) -> Option<DVec2> {
        let ends = [(a, b), (b, a)].into_iter().flat_map(|(own, other)| {
            let lies_on = move |end: &DVec2| nearest_on(self.segments[other], *end).1 < TOUCHING;
            self.segments[own].into_iter().filter(lies_on)
        });
        ends.min_by(|a, b| a.distance(near).total_cmp(&b.distance(near)))
            .filter(|end| end.distance(near) <= reach)
    }

    /// A border with fewer points, which follows the lines where it runs beside them, and is smooth
    /// elsewhere. Its points are given about `step` apart. Its ends depend on nothing but themselves,
    /// so borders still meet.
    pub fn fit(&self, border: &[Vec2], step: f32) -> Vec<Vec2> {
        let place = |(index, point): (usize, &Vec2)| {
            let found = match index == 0 || index == border.len() - 1 {
                true => self.corner(point.as_dvec2()),
                false => self.nearest(point.as_dvec2()),
            };
            found.map_or((None, *point), |(own, foot)| (Some(own), foot.as_vec2()))
        };
        let places: Vec<(Option<usize>, Vec2)> = border.iter().enumerate().map(place).collect();
        let mut points = Vec::new();
        for stretch in places.chunk_by(|a, b| a.0.is_some() == b.0.is_some()) {
            if stretch[0].0.is_none() {
                let free: Vec<Vec2> = stretch.iter().map(|place| place.1).collect();
                // The stairs of the samples are about a reach long.
                let radius = (self.reach as f32 / step).round() as usize;
                let smooth = averaged(&averaged(&free, radius), radius);
                points.extend(simplified(&smooth, FREE_TOLERANCE));
                continue;
            }
            let mut corners = vec![stretch[0].1];
            for &[(from, before), (to, after)] in stretch.array_windows() {
                if let Some((from, to)) = from.zip(to).filter(|(from, to)| from != to) {
                    let near = before.midpoint(after).as_dvec2();
                    match self.junction([from, to], near, LONGEST_TIP * self.reach) {
                        Some(junction) => corners.push(junction.as_vec2()),
                        None => corners.extend([before, after]),
                    }
                }
            }
            corners.push(stretch[stretch.len() - 1].1);
            points.extend(simplified(&corners, ON_LINE));
        }
        points
    }
}

/// Each point as the mean of those up to `radius` before and after it. The ends stay.
fn averaged(points: &[Vec2], radius: usize) -> Vec<Vec2> {
    let mean = |index: usize| {
        let radius = radius.min(index).min(points.len() - 1 - index);
        points[index - radius..=index + radius].iter().sum::<Vec2>() / (2 * radius + 1) as f32
    };
    (0..points.len()).map(mean).collect()
}
