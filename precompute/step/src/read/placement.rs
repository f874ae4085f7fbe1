//! Points, directions and coordinate systems.

use glam::{DAffine3, DMat3, DVec3};

use crate::error::Result;
use crate::exchange::{Entity, Values};

/// One or two coordinates that are left out are zero.
pub fn coordinates(values: Values) -> Result<DVec3> {
    let mut point = DVec3::ZERO;
    for (axis, value) in values.take(3).enumerate() {
        point[axis] = value.number()?;
    }
    Ok(point)
}

fn triple(entity: Entity, name: &str) -> Result<DVec3> {
    match entity.is(name) {
        true => coordinates(entity.attributes(name, 1).list()?),
        false if entity.name().contains("POINT_") || entity.is("DEGENERATE_PCURVE") => {
            Err(entity.unsupported())
        }
        false => Err(entity.is_not(&format!("a {name}"))),
    }
}

pub fn point(entity: Entity) -> Result<DVec3> {
    triple(entity, "CARTESIAN_POINT")
}

/// Of unit length, or zero.
pub fn direction(entity: Entity) -> Result<DVec3> {
    Ok(triple(entity, "DIRECTION")?.normalize_or_zero())
}

pub fn vector(entity: Entity) -> Result<DVec3> {
    let mut fields = entity.fields();
    Ok(direction(fields.entity()?)? * fields.number()?)
}

fn optional_direction(values: &mut Values) -> Result<Option<DVec3>> {
    let found = values.optional()?.map(direction).transpose()?;
    Ok(found.filter(|&found| found != DVec3::ZERO))
}

/// Square axes with this z, and an x as near as can be to the one given.
pub fn axes(z: Option<DVec3>, x: Option<DVec3>) -> DMat3 {
    let z = z.unwrap_or(DVec3::Z);
    let square = [x.unwrap_or(DVec3::X), DVec3::X, DVec3::Y].map(|x| x.reject_from_normalized(z));
    let x = square
        .into_iter()
        .find(|x| x.length() > 1e-9)
        .unwrap_or(DVec3::X)
        .normalize();
    DMat3::from_cols(x, z.cross(x), z)
}

/// From the coordinates that a placement or a transformation operator sets up, to those it is in.
pub fn placement(entity: Entity) -> Result<DAffine3> {
    if entity
        .name()
        .starts_with("CARTESIAN_TRANSFORMATION_OPERATOR")
    {
        return operator(entity);
    }
    let mut fields = entity.fields();
    let mut read = || {
        Ok((
            point(fields.entity()?)?,
            optional_direction(&mut fields)?,
            fields,
        ))
    };
    let (origin, z, x) = match entity.name() {
        "AXIS2_PLACEMENT_3D" | "AXIS1_PLACEMENT" => {
            let (origin, z, mut rest) = read()?;
            (origin, z, optional_direction(&mut rest)?)
        }
        "AXIS2_PLACEMENT_2D" => read().map(|(origin, x, _)| (origin, None, x))?,
        _ => return Err(entity.is_not("a placement")),
    };
    Ok(DAffine3::from_mat3_translation(axes(z, x), origin))
}

/// Unlike a placement, it may scale and mirror.
fn operator(entity: Entity) -> Result<DAffine3> {
    // Exporters differ in how many labels they put first.
    let own = if entity.name().ends_with("3D") { 5 } else { 4 };
    let mut values = entity
        .values()
        .after(entity.values().count().saturating_sub(own));
    let (x, y) = (
        optional_direction(&mut values)?,
        optional_direction(&mut values)?,
    );
    let origin = point(values.entity()?)?;
    let scale = values.number().unwrap_or(1.0);
    let mut axes = axes(optional_direction(&mut values)?, x);
    if y.is_some_and(|y| y.dot(axes.y_axis) < 0.0) {
        axes.y_axis = -axes.y_axis;
    }
    Ok(DAffine3::from_mat3_translation(axes * scale, origin))
}
