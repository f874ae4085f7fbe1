//! The units of a representation.

use crate::error::Result;
use crate::exchange::Entity;

/// A unit is defined by way of no more others than this.
const LONGEST_CHAIN: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Units {
    /// In millimetres.
    pub length: f64,
    /// In radians.
    pub angle: f64,
}

impl Default for Units {
    fn default() -> Self {
        Self {
            length: 1.0,
            angle: 1.0,
        }
    }
}

impl Units {
    pub fn of_representation(representation: Entity) -> Result<Self> {
        let context = representation
            .attributes("REPRESENTATION", 0)
            .after(2)
            .optional()?;
        context.map_or(Ok(Self::default()), Self::of_context)
    }

    pub fn of_context(context: Entity) -> Result<Self> {
        const ASSIGNED: &str = "GLOBAL_UNIT_ASSIGNED_CONTEXT";
        let mut units = Self::default();
        if !context.is(ASSIGNED) {
            return Ok(units);
        }
        for unit in context.attributes(ASSIGNED, 2).entities()? {
            match in_base_unit(unit)? {
                ("METRE", metres) => units.length = metres * 1000.0,
                ("RADIAN", radians) => units.angle = radians,
                _ => {}
            }
        }
        Ok(units)
    }
}

/// The SI unit that a unit is a multiple of, and the multiple.
fn in_base_unit(first: Entity<'_>) -> Result<(&str, f64)> {
    let (mut unit, mut factor) = (first, 1.0);
    for _ in 0..LONGEST_CHAIN {
        if unit.is("SI_UNIT") {
            let mut values = unit.attributes("SI_UNIT", 1);
            let (prefix, base) = (values.value()?.word(), values.value()?.word());
            factor *=
                10f64.powi(exponent(prefix).ok_or_else(|| unit.error("its prefix is unknown"))?);
            return match (1e-30..1e30).contains(&factor) {
                true => Ok((base, factor)),
                false => Err(first.error("the unit has no size")),
            };
        }
        if !unit.is("CONVERSION_BASED_UNIT") {
            return Ok(("", 1.0));
        }
        let measure = unit
            .attributes("CONVERSION_BASED_UNIT", 1)
            .after(1)
            .entity()?;
        let mut values = measure.attributes("MEASURE_WITH_UNIT", 0);
        factor *= values.number()?;
        unit = values.entity()?;
    }
    Err(first.error("the unit is defined by itself"))
}

fn exponent(prefix: &str) -> Option<i32> {
    Some(match prefix {
        "EXA" => 18,
        "PETA" => 15,
        "TERA" => 12,
        "GIGA" => 9,
        "MEGA" => 6,
        "KILO" => 3,
        "HECTO" => 2,
        "DECA" => 1,
        "" => 0,
        "DECI" => -1,
        "CENTI" => -2,
        "MILLI" => -3,
        "MICRO" => -6,
        "NANO" => -9,
        "PICO" => -12,
        "FEMTO" => -15,
        "ATTO" => -18,
        _ => return None,
    })
}
