//! The tables `its` and `is`: the names, arguments and defaults of the built-in rules.

use drypoint_cache::{InstanceId, LineKind};
use drypoint_viewmap::Junction;
use glam::{DVec3, Vec2};
use mlua::{Lua, Table};

use super::args::{Args, LENGTHS};
use super::define::{Builtin, define};
use crate::error::Result;
use crate::field::{Field, Requirements};
use crate::paint::Paint;
use crate::properties::*;
use crate::shaders::attributes::tip_profile;
use crate::silhouettes::SILHOUETTES;

const VERDICTS: Requirements = Requirements {
    verdicts: true,
    ..Requirements::NOTHING
};
const VISIBLE: Requirements = Requirements {
    deepest: 0,
    ..Requirements::NOTHING
};

pub(super) fn install(lua: &Lua, globals: &Table) -> Result<()> {
    let its = lua.create_table_from(of_the_stroke().into_iter().chain(of_the_scene()))?;
    define(lua, &its, MEASURES)?;
    let surface = Paint::new(|curve, context| {
        let locations = curve.source.locations(&curve.points, &context.scaled);
        Ok(locations
            .map(|location| surface_color(&context.scaled, location))
            .collect())
    });
    its.raw_set("surface", surface)?;
    its.raw_set(
        "ink",
        Paint::new(|curve, _| {
            Ok(curve
                .points
                .iter()
                .map(|point| point.color.with_w(1.0))
                .collect())
        }),
    )?;

    let is = lua.create_table_from(predicates())?;
    define(lua, &is, TESTS)?;
    for kind in LineKind::ALL {
        let name = match kind {
            // `is.material` and a point's `tangent` are other things.
            LineKind::Material => "material_boundary".into(),
            LineKind::Tangent => "tangent_edge".into(),
            _ => kind.name().replace('-', "_"),
        };
        let test = edge_test(move |scaled, edge| scaled.map.edge(edge).kinds.contains(kind));
        is.raw_set(
            name,
            test.requiring(Requirements {
                lines: kind.into(),
                ..Requirements::NOTHING
            }),
        )?;
    }
    for (name, table) in [("its", its), ("is", is)] {
        lua.set_named_registry_value(name, &table)?;
        globals.raw_set(name, table)?;
    }
    Ok(())
}

fn of_the_stroke() -> Vec<(&'static str, Field)> {
    vec![
        ("x", of_point(|_, point| point.position.x)),
        ("y", of_point(|_, point| point.position.y)),
        (
            "across",
            of_point(|scaled, point| across_drawing(scaled, point).x),
        ),
        (
            "down",
            of_point(|scaled, point| across_drawing(scaled, point).y),
        ),
        (
            "thickness",
            of_point(|_, point| point.thickness.element_sum()),
        ),
        ("alpha", of_point(|_, point| point.color.w)),
        ("s", of_shape(|curve| curve.arc())),
        (
            "t",
            of_shape(|curve| {
                let length = curve.length().max(1e-12);
                curve.arc().into_iter().map(|s| s / length).collect()
            }),
        ),
        (
            "direction",
            of_shape(|curve| {
                let degrees = |tangent: Vec2| {
                    (-tangent.to_angle().to_degrees() + 1e-3).rem_euclid(180.0) - 1e-3
                };
                curve
                    .tangents(BEND_REACH)
                    .into_iter()
                    .map(degrees)
                    .collect()
            }),
        ),
        (
            "curvature",
            of_shape(|curve| {
                let reach = BEND_REACH.min(curve.length() / 3.0).max(1e-6);
                curve
                    .turns(reach)
                    .into_iter()
                    .map(|turn| turn / reach)
                    .collect()
            }),
        ),
        (
            "length",
            Field::of_curve(|curve, _| Ok(curve.length().into())),
        ),
        (
            "pass",
            Field::of_curve(|curve, _| Ok((curve.pass + 1).into())),
        ),
    ]
}

fn of_the_scene() -> Vec<(&'static str, Field)> {
    let part_number = |instance: InstanceId| f64::from(instance.0 + 1);
    vec![
        ("tone", tone()),
        ("spacing", spacing()),
        ("depth", of_location(|scaled, at| scaled.depth(at))),
        (
            "farness",
            of_location(|scaled, at| scaled.relative_depth(scaled.depth(at))),
        ),
        ("depth_gap", of_line(0.0, depth_gap)),
        (
            "relief",
            of_line(0.0, |scaled, place| {
                depth_gap(scaled, place) / scaled.diagonal()
            }),
        ),
        ("world_x", of_location(|scaled, at| scaled.position(at).x)),
        ("world_y", of_location(|scaled, at| scaled.position(at).y)),
        ("world_z", of_location(|scaled, at| scaled.position(at).z)),
        ("facing", of_location(facing)),
        (
            "crease_angle",
            of_line(0.0, |scaled, place| {
                let [a, b] = scaled.map.normals(place);
                a.dot(b).clamp(-1.0, 1.0).acos().to_degrees()
            }),
        ),
        (
            "importance",
            of_line(0.0, |scaled, place| scaled.map.importance(place).into()).requiring(VERDICTS),
        ),
        ("firmness", firmness().requiring(VERDICTS)),
        ("kept", of_line(1.0, kept).requiring(VERDICTS)),
        ("invisibility", Field::invisibility()),
        (
            "part_number",
            Field::of_edge(
                move |scaled, edge| part_number(scaled.map.edge(edge).instance),
                move |_, sample| part_number(sample.instance),
            ),
        ),
        (
            "valence",
            of_vertex(2.0, |map, vertex| map.leaving(vertex).len() as f64),
        ),
        (
            "length_3d",
            Field::of_curve(|curve, context| {
                let locations = curve.source.locations(&curve.points, &context.scaled);
                let positions: Vec<DVec3> =
                    locations.map(|at| context.scaled.position(at)).collect();
                Ok(positions
                    .windows(2)
                    .map(|pair| pair[0].distance(pair[1]))
                    .sum())
            }),
        ),
    ]
}

fn channel(args: &mut Args) -> Result<u32> {
    Ok(args.number("the channel", 0.0, 0.0..=1e6)? as u32)
}

fn sigma(args: &mut Args) -> Result<f32> {
    args.number("the scale", 8.0, 1.0..=1e5)
}

const MEASURES: &[(&str, Builtin<Field>)] = &[
    ("noise", |args| {
        let (wavelength, channel) = (
            args.number("the wavelength", 80.0, LENGTHS)?,
            channel(args)?,
        );
        Ok(Field::of_points(move |curve, context| {
            Ok(context
                .noise(curve, wavelength, channel)
                .into_iter()
                .map(|noise| f64::from(noise.x + 1.0) / 2.0)
                .collect())
        }))
    }),
    ("random", |args| {
        channel(args).map(|channel| {
            Field::of_curve(move |curve, context| Ok(context.random(curve, channel)))
        })
    }),
    ("tip", |args| {
        let start = args.number("the length at the start", 30.0, 0.0..=1e5)?;
        let end = args.number("the length at the end", start, 0.0..=1e5)?;
        Ok(of_shape(move |curve| tip_profile(curve, [start, end])))
    }),
    ("turn", |args| {
        let reach = args.number("the reach", BEND_REACH, LENGTHS)?;
        Ok(of_shape(move |curve| {
            curve
                .turns(reach)
                .into_iter()
                .map(|turn| turn.abs().to_degrees())
                .collect()
        }))
    }),
    ("light", |args| {
        if args.is_empty() {
            return Ok(light(None));
        }
        let [x, y, z] = [-0.6, 0.7, 0.4].map(|default| {
            args.number("the direction", default, -1e9..=1e9)
                .map(f64::from)
        });
        DVec3::new(x?, y?, z?).try_normalize().map_or_else(
            || args.fault("the direction must not be zero"),
            |towards| Ok(light(Some(towards))),
        )
    }),
    ("distance", |args| {
        let centre = Vec2::new(
            args.number("across", 0.5, -1e3..=1e3)?,
            args.number("down", 0.5, -1e3..=1e3)?,
        );
        Ok(of_point(move |scaled, point| {
            2.0 * across_drawing(scaled, point).distance(centre)
        }))
    }),
    ("density", |args| {
        Ok(density(
            sigma(args)?,
            args.angle_if_any("the direction")?.map(f64::from),
            false,
        ))
    }),
    ("density_gradient", |args| {
        Ok(density(sigma(args)?, None, true))
    }),
    ("causal_density", |args| {
        causal_density(args.field_or("the scale", 4.0)?)
    }),
    ("clearance", |args| {
        let radius = args.number("the radius", 16.0, 0.05..=200.0)?;
        Ok(Field::of_points(move |curve, context| {
            Ok(context
                .clearance(curve, radius)?
                .into_iter()
                .map(f64::from)
                .collect())
        }))
    }),
];

fn predicates() -> Vec<(&'static str, Field)> {
    let at = |wanted: Junction| {
        of_vertex(0.0, move |map, vertex| {
            (map.vertex(vertex).junction == wanted).into()
        })
        .predicate()
    };
    vec![
        (
            "visible",
            Field::of_edge(
                |scaled, edge| scaled.map.edge(edge).is_visible().into(),
                |_, _| 1.0,
            )
            .predicate()
            .requiring(VISIBLE),
        ),
        (
            "flat",
            Field::of_edge(|_, _| 0.0, |scaled, at| scaled.tone().is_flat(at).into()).predicate(),
        ),
        (
            "ground",
            Field::of_edge(
                |_, _| 0.0,
                |scaled, at| scaled.tone().is_ground(at.instance).into(),
            )
            .predicate(),
        ),
        (
            "hidden",
            edge_test(|scaled, edge| !scaled.map.edge(edge).is_visible()),
        ),
        (
            "outline",
            edge_test(|scaled, edge| scaled.map.is_outer_contour(edge)).requiring(VISIBLE),
        ),
        (
            "silhouette",
            edge_test(|scaled, edge| scaled.map.edge(edge).kinds.intersects(SILHOUETTES)),
        ),
        (
            "closed",
            Field::of_curve(|curve, _| Ok(curve.is_closed().into())).predicate(),
        ),
        ("important", important().requiring(VERDICTS)),
        ("junction", of_vertex(0.0, |_, _| 1.0).predicate()),
        ("t_junction", at(Junction::T)),
        ("y_junction", at(Junction::Y)),
        ("cusp", at(Junction::Cusp)),
    ]
}

const TESTS: &[(&str, Builtin<Field>)] = &[
    ("speck", |args| {
        Ok(speck(args.number("the length", 7.0, 0.0..=1e5)?))
    }),
    ("corner", |args| {
        let angle = args.number("the angle", 40.0, 0.0..=180.0)?.to_radians();
        Ok(of_shape(move |curve| curve.corners(angle)).predicate())
    }),
    ("every", |args| {
        Ok(every(args.number("the spacing", 100.0, LENGTHS)?))
    }),
    ("part", |args| {
        Ok(names_part(
            args.need("the pattern")?,
            true,
            |map, edge, visit| visit(map.edge(edge).instance),
        ))
    }),
    ("behind", |args| {
        Ok(names_part(
            args.need("the pattern")?,
            false,
            |map, edge, visit| map.occluders(edge).iter().copied().for_each(visit),
        ))
    }),
    ("in_front_of", |args| {
        Ok(names_part(
            args.need("the pattern")?,
            false,
            |map, edge, visit| map.occludee(edge).into_iter().for_each(visit),
        ))
    }),
    ("material", |args| {
        Ok(names_material(args.need("the pattern")?))
    }),
];
