//! B-spline curves and surfaces: simple or complex, rational or not, with knots given or implied.

use glam::DVec4;

use super::placement::point;
use crate::error::Result;
use crate::exchange::{Entity, Value, Values};
use crate::geometry::{Knots, SplineCurve, SplineSurface};

/// The kinds whose knots follow from the number of control points.
const IMPLIED: [&str; 3] = ["UNIFORM_", "QUASI_UNIFORM_", "BEZIER_"];

/// `of` is "CURVE" or "SURFACE".
pub fn is_spline(entity: Entity, of: &str) -> bool {
    entity.names().any(|name| {
        let mut kinds = IMPLIED.iter().chain(&["B_SPLINE_"]);
        kinds.any(|kind| {
            name.strip_prefix(kind)
                .is_some_and(|rest| rest.starts_with(of))
        })
    })
}

pub fn curve(entity: Entity) -> Result<SplineCurve> {
    const RATIONAL: &str = "RATIONAL_B_SPLINE_CURVE";
    const WITH_KNOTS: &str = "B_SPLINE_CURVE_WITH_KNOTS";
    let mut values = entity.attributes("B_SPLINE_CURVE", 1);
    let degree = values.number()? as usize;
    let weights = entity
        .is(RATIONAL)
        .then(|| entity.attributes(RATIONAL, 6).list());
    let points = weighted(entity, values.list()?, weights.transpose()?)?;
    let mut given = entity.attributes(WITH_KNOTS, 6);
    let given = match entity.is(WITH_KNOTS) {
        true => Some([given.numbers()?, given.numbers()?]),
        false => None,
    };
    let knots = knots(entity, degree, points.len(), given)?;
    Ok(SplineCurve { knots, points })
}

pub fn surface(entity: Entity) -> Result<SplineSurface> {
    const RATIONAL: &str = "RATIONAL_B_SPLINE_SURFACE";
    const WITH_KNOTS: &str = "B_SPLINE_SURFACE_WITH_KNOTS";
    let mut values = entity.attributes("B_SPLINE_SURFACE", 1);
    let degrees = [values.number()? as usize, values.number()? as usize];
    let weights = entity
        .is(RATIONAL)
        .then(|| entity.attributes(RATIONAL, 8).list());
    let mut weights = weights.transpose()?;
    let row = |row: Value| {
        weighted(
            entity,
            row.list()?,
            weights.as_mut().map(Values::list).transpose()?,
        )
    };
    let rows: Vec<_> = values.list()?.map(row).collect::<Result<_>>()?;
    let width = rows.first().map_or(0, Vec::len);
    if rows.iter().any(|row| row.len() != width) {
        return Err(entity.error("its rows of control points differ in length"));
    }
    let mut given = entity.attributes(WITH_KNOTS, 8);
    let [u, v] = match entity.is(WITH_KNOTS) {
        true => {
            let counts = [given.numbers()?, given.numbers()?];
            let [u, v] = counts.map(|counts| Ok(Some([counts, given.numbers()?])));
            [u?, v?]
        }
        false => [None, None],
    };
    Ok(SplineSurface {
        knots: [
            knots(entity, degrees[0], rows.len(), u)?,
            knots(entity, degrees[1], width, v)?,
        ],
        points: rows.concat(),
    })
}

fn weighted(entity: Entity, points: Values, mut weights: Option<Values>) -> Result<Vec<DVec4>> {
    let weigh = |value: Value| match weights.as_mut().map_or(Ok(1.0), Values::number)? {
        weight if weight > 0.0 => Ok(point(value.entity()?)?.extend(1.0) * weight),
        _ => Err(entity.error("a weight is not above zero")),
    };
    points.map(weigh).collect()
}

/// `given` has how often each knot counts, and then the knots.
fn knots(
    entity: Entity,
    degree: usize,
    points: usize,
    given: Option<[Vec<f64>; 2]>,
) -> Result<Knots> {
    let degree = degree.min(points);
    let total = points + degree + 1;
    let is = |kind: &str| entity.names().any(|name| name.starts_with(kind));
    let implied = |index: usize| {
        let clamped = index.clamp(degree, points) - degree;
        match IMPLIED.map(is) {
            [true, ..] => index as f64 - degree as f64,
            [.., true] => clamped.div_ceil(degree.max(1)) as f64,
            _ => clamped as f64,
        }
    };
    let values = match given {
        Some([counts, knots]) => {
            let runs = knots.into_iter().zip(counts);
            let all = runs.flat_map(|(knot, count)| std::iter::repeat_n(knot, count as usize));
            all.take(total + 1).collect()
        }
        None => (0..total).map(implied).collect(),
    };
    Knots::new(degree, values, points).map_err(|cause| entity.error(cause))
}
