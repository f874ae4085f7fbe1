//! A line of a hatching, and which of its stretches a tone needs.

use drypoint_surfaces::Sample;
use glam::DVec3;

/// The highest rank. So the widest spacing is 32 times the closest.
pub(crate) const TOP_RANK: u8 = 5;
/// In doublings: a line is drawn once the spacing that it gives is within this of what is wanted.
/// A half would be nearest. A little more lets the closest lines survive their rounding.
const TOLERANCE: f32 = 0.6;
/// Lines crowd as a surface turns away, which shows its form. Only once they are this many times
/// closer do some drop out.
const MOST_CROWDING: f32 = 1.5;
/// Stands for the rank of bare paper, which no line has.
const BARE_RANK: f32 = 2.0 * TOP_RANK as f32;
/// On a flat face, a line ends up to about so many points before or after its neighbours.
const RAGGED_POINTS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct HatchPoint {
    /// A hidden point has that of its neighbour, so that a rule is never asked about what hides it.
    pub sample: Sample,
    /// In view space.
    pub(crate) position: DVec3,
    /// The cosine between its normal and the way to the eye.
    pub(crate) facing: f32,
    /// Whether it is surely out of sight. Only a line's ends can be.
    pub(crate) is_hidden: bool,
    /// Pixels between the closest lines here, if the surface faced the eye.
    pub(crate) pitch: f32,
    /// From 0 to 1: the share of that distance that the eye sees.
    pub(crate) foreshortening: f32,
    /// Lines of rank `r` or more are about `2^r` pitches apart.
    pub(crate) rank: u8,
    /// How far apart the closest lines really are here, in pitches.
    pub(crate) room: f32,
}

#[derive(Clone, Debug)]
pub struct HatchLine {
    /// At least two.
    pub points: Vec<HatchPoint>,
    /// The same for a line in every view, and unlike its neighbours'.
    pub id: u32,
    /// The region that it lies on, and the depths at which it is drawn. A line that is ruled on the
    /// page has none, and is in sight throughout.
    pub(crate) region: Option<(u32, [f64; 2])>,
}

/// A visible stretch of a [`HatchLine`]. The lists have an item for each point, and at least two.
#[derive(Clone, Debug)]
pub struct HatchStroke {
    pub samples: Vec<Sample>,
    /// The pixels to the neighbouring strokes.
    pub spacings: Vec<f32>,
    /// It is drawn where these, taken as linear between the points, are positive.
    pub margins: Vec<f32>,
    pub id: u32,
}

impl HatchPoint {
    /// The lowest rank that is drawn where lines should be `wanted` pixels apart, as a fraction.
    fn lowest_rank(&self, wanted: f32) -> f32 {
        let pitch = self.pitch * (MOST_CROWDING * self.foreshortening).min(1.0);
        (wanted / pitch).log2() - TOLERANCE
    }

    /// The pixels between the lines that are drawn here, when `wanted` were asked for.
    pub(crate) fn spacing(&self, wanted: f32) -> f32 {
        let rank = self.lowest_rank(wanted).ceil().clamp(0.0, self.rank.into());
        self.pitch * self.foreshortening * if rank > 0.0 { rank.exp2() } else { self.room }
    }
}

impl HatchLine {
    /// For each point, a number that is positive where the line is drawn, if lines should be
    /// `wanted` pixels apart there.
    pub(crate) fn margins(&self, wanted: &[f32], raggedness: f32, is_flat: bool) -> Vec<f32> {
        let early = raggedness * (self.id as f32 / u32::MAX as f32 - 0.5);
        let lowest = |index: usize| self.points[index].lowest_rank(wanted[index]).min(BARE_RANK);
        let margin = |(index, point): (usize, &HatchPoint)| {
            let own = lowest(index);
            // Where the lines are all wanted, none may be left out.
            let mut share = (2.0 * own + 1.0).clamp(0.0, 1.0);
            if is_flat {
                // Nor may any be missing from a face of even tone, where it would look like a scratch.
                let last = (index + RAGGED_POINTS).min(wanted.len() - 1);
                let change = lowest(last) - lowest(index.saturating_sub(RAGGED_POINTS));
                share *= change.abs().min(1.0);
            }
            let margin = f32::from(point.rank) - own + early * share;
            if wanted[index] > 0.0 {
                margin.max(-4.0)
            } else {
                -4.0
            }
        };
        self.points.iter().enumerate().map(margin).collect()
    }
}
