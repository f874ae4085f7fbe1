//! A visible line of a hatching, and which of its stretches a tone needs.

use drypoint_surfaces::Sample;

/// The highest rank. So the widest spacing is 32 times the closest.
pub(crate) const TOP_RANK: u8 = 5;
/// In doublings: a line is drawn once the spacing that it gives is within this of what is wanted.
/// A half would be nearest. A little more lets the closest lines survive their rounding.
const TOLERANCE: f32 = 0.6;
/// Lines crowd as a surface turns away, which shows its form. Only once they are this many times
/// closer do some drop out.
const MOST_CROWDING: f32 = 1.5;

#[derive(Clone, Copy, Debug)]
pub struct HatchPoint {
    pub sample: Sample,
    /// Pixels between the closest lines here, if the surface faced the eye.
    pub(crate) pitch: f32,
    /// From 0 to 1: the share of that distance that the eye sees.
    pub(crate) foreshortening: f32,
    /// Lines of rank `r` or more are about `2^r` pitches apart.
    pub(crate) rank: u8,
}

#[derive(Clone, Debug)]
pub struct HatchLine {
    /// At least two.
    pub points: Vec<HatchPoint>,
    /// The same for a line in every view, and unlike its neighbours'.
    pub id: u32,
}

impl HatchPoint {
    /// The lowest rank that is drawn where lines should be `wanted` pixels apart, as a fraction.
    fn lowest_rank(&self, wanted: f32) -> f32 {
        let pitch = self.pitch * (MOST_CROWDING * self.foreshortening).min(1.0);
        (wanted / pitch).log2() - TOLERANCE
    }

    /// The pixels between the lines that are drawn here, when `wanted` were asked for.
    pub fn spacing(&self, wanted: f32) -> f32 {
        let rank = self.lowest_rank(wanted).ceil().clamp(0.0, self.rank.into());
        self.pitch * self.foreshortening * rank.exp2()
    }
}

impl HatchLine {
    /// For each point, a number that is positive where the line is drawn, if lines should be
    /// `wanted` pixels apart there. With `raggedness` from 0 to 1, neighbouring lines end further
    /// and further apart, as a hand's do.
    pub fn margins(&self, wanted: &[f32], raggedness: f32) -> Vec<f32> {
        let early = raggedness * (self.id as f32 / u32::MAX as f32 - 0.5);
        let margin = |(point, &wanted): (&HatchPoint, &f32)| {
            // Where the lines are all wanted, none may be left out.
            let lowest = point.lowest_rank(wanted);
            let margin =
                f32::from(point.rank) - lowest + early * (2.0 * lowest + 1.0).clamp(0.0, 1.0);
            if wanted > 0.0 { margin.max(-4.0) } else { -4.0 }
        };
        self.points.iter().zip(wanted).map(margin).collect()
    }
}
