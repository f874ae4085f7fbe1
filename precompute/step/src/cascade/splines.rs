//! Bézier and B-spline curves and surfaces. Periodic ones are written out as plain ones.

use glam::DVec4;

use super::input::{Input, damaged};
use crate::error::Result;
use crate::geometry::{Knots, SplineCurve, SplineSurface};

/// The highest degree that OpenCASCADE allows, and so the most that a knot counts but for one.
const MOST_DEGREE: usize = 25;

/// One parameter of a spline, before its knots are read.
#[derive(Clone, Copy)]
struct Axis {
    degree: usize,
    is_periodic: bool,
    points: usize,
    /// How many distinct knots follow the points. A Bézier spline gives none.
    knots: Option<usize>,
}

impl Axis {
    fn bezier(degree: usize) -> Self {
        Self {
            degree,
            is_periodic: false,
            points: degree + 1,
            knots: None,
        }
    }

    /// Also gives the number of control points, of which a periodic spline repeats the first few.
    fn read_knots(self, input: &mut Input) -> Result<(Knots, usize)> {
        let runs = match self.knots {
            Some(count) => input.list(count, |input| Ok((input.real()?, input.number()?)))?,
            None => vec![(0.0, self.points), (1.0, self.points)],
        };
        let is_sound = |run: &(f64, usize)| (1..=self.degree + 1).contains(&run.1);
        if self.degree > MOST_DEGREE || runs.len() < 2 || !runs.iter().all(is_sound) {
            return Err(damaged("a spline's knots do not suit its degree"));
        }
        let repeated = |&(knot, count): &(f64, usize)| std::iter::repeat_n(knot, count);
        let mut values: Vec<f64> = runs.iter().flat_map(repeated).collect();
        let mut points = self.points;
        if self.is_periodic {
            let (first, last) = (runs[0], runs[runs.len() - 1]);
            let (more, turn) = (self.degree + 1 - first.1, values.len() - last.1);
            let knot = |index: isize| {
                let turns = index.div_euclid(turn as isize) as f64;
                values[index.rem_euclid(turn as isize) as usize] + turns * (last.0 - first.0)
            };
            let indices = -(more as isize)..(values.len() + more) as isize;
            (values, points) = (indices.map(knot).collect(), points + more);
        }
        let knots = Knots::new(self.degree, values, points).map_err(damaged)?;
        (self.points > 0)
            .then_some((knots, points))
            .ok_or_else(|| damaged("a spline has no points"))
    }
}

fn points(
    input: &mut Input,
    count: usize,
    in_space: bool,
    is_rational: bool,
) -> Result<Vec<DVec4>> {
    input.list(count, |input| {
        let point = input.vector(in_space)?.extend(1.0);
        match if is_rational { input.real()? } else { 1.0 } {
            weight if weight > 0.0 => Ok(point * weight),
            _ => Err(damaged("a weight is not above zero")),
        }
    })
}

pub fn curve(input: &mut Input, in_space: bool, is_bezier: bool) -> Result<SplineCurve> {
    let is_rational = input.flag()?;
    let axis = match is_bezier {
        true => Axis::bezier(input.degree()?),
        false => Axis {
            is_periodic: input.flag()?,
            degree: input.degree()?,
            points: input.number()?,
            knots: Some(input.number()?),
        },
    };
    let points = points(input, axis.points, in_space, is_rational)?;
    let (knots, count) = axis.read_knots(input)?;
    let points = points.into_iter().cycle().take(count).collect();
    Ok(SplineCurve { knots, points })
}

pub fn surface(input: &mut Input, is_bezier: bool) -> Result<SplineSurface> {
    let is_rational = input.flag()? | input.flag()?;
    let [u, v] = if is_bezier {
        [input.degree()?, input.degree()?].map(Axis::bezier)
    } else {
        let periodic = [input.flag()?, input.flag()?];
        let degrees = [input.degree()?, input.degree()?];
        let counts = input.list(4, Input::number)?;
        [0, 1].map(|axis| Axis {
            is_periodic: periodic[axis],
            degree: degrees[axis],
            points: counts[axis],
            knots: Some(counts[2 + axis]),
        })
    };
    let points = points(input, u.points.saturating_mul(v.points), true, is_rational)?;
    let ((across, rows), (along, width)) = (u.read_knots(input)?, v.read_knots(input)?);
    let rows = points.chunks(v.points).cycle().take(rows);
    Ok(SplineSurface {
        knots: [across, along],
        points: rows
            .flat_map(|row| row.iter().copied().cycle().take(width))
            .collect(),
    })
}
