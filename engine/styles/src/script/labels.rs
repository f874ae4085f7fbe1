//! The properties that only a function can read, since they are names, lists or vectors.

use drypoint_cache::InstanceId;
use drypoint_lines::Projection;
use drypoint_marks::left_of;
use drypoint_viewmap::{Place, ViewMap};
use glam::{DVec3, Vec4};
use mlua::{IntoLua, Lua, Table, Value, Vector};

use super::define::names_in;
use crate::context::Context;
use crate::curve::Curve;
use crate::error::{Result, fault, not_among, suggestion};
use crate::properties::{BEND_REACH, surface_color};
use crate::scaled_map::ScaledMap;

type Label = fn(&Lua, &ViewMap, Place) -> Result<Value>;

const LABELS: &[(&str, Label)] = &[
    ("kind", |lua, map, place| {
        map.edge(map.edge_of(place)).kind.name().into_lua(lua)
    }),
    ("part_name", |lua, map, place| {
        part_name(map, map.edge(map.edge_of(place)).instance).into_lua(lua)
    }),
    ("material_name", |lua, map, place| {
        map.material(place)
            .map(|material| material.name.as_str())
            .into_lua(lua)
    }),
    ("occludee", |lua, map, place| {
        map.occludee(map.edge_of(place))
            .map(|id| part_name(map, id))
            .into_lua(lua)
    }),
    ("occluders", |lua, map, place| {
        part_names(lua, map, map.occluders(map.edge_of(place)))
    }),
    ("world", |_, map, place| Ok(vector(map.position(place)))),
    ("normal", |_, map, place| Ok(vector(map.normals(place)[0]))),
    ("other_normal", |_, map, place| {
        Ok(vector(map.normals(place)[1]))
    }),
    ("surface_color", |_, map, place| {
        Ok(rgb(surface_color(map, place)))
    }),
];

/// Those that are not in [`LABELS`].
const OTHERS: [&str; 9] = [
    "tangent",
    "normal_2d",
    "kinds",
    "occludees",
    "points",
    "index",
    "left",
    "right",
    "color",
];

fn vector(value: DVec3) -> Value {
    Value::Vector(Vector::new(value.x as f32, value.y as f32, value.z as f32))
}

fn rgb(color: Vec4) -> Value {
    vector(color.truncate().as_dvec3())
}

fn part_name(map: &ViewMap, id: InstanceId) -> &str {
    &map.model().instances[id.index()].name
}

fn part_names(lua: &Lua, map: &ViewMap, ids: &[InstanceId]) -> Result<Value> {
    lua.create_sequence_from(ids.iter().map(|&id| part_name(map, id)))
        .map(Value::Table)
}

fn label(lua: &Lua, name: &str, of: &str) -> Result<Label> {
    if let Some((_, label)) = LABELS.iter().find(|label| label.0 == name) {
        return Ok(*label);
    }
    let mut known: Vec<String> = LABELS
        .iter()
        .map(|label| label.0)
        .chain(OTHERS)
        .map(String::from)
        .collect();
    for table in ["its", "is"] {
        known.extend(names_in(&lua.named_registry_value(table)?));
    }
    known.retain(|known| known != name);
    fault(format!("a {of} has no '{name}'{}", suggestion(name, known)))
}

pub(super) fn at_points(lua: &Lua, name: &str, curve: &Curve, context: &Context) -> Result<Table> {
    if let "tangent" | "normal_2d" = name {
        let turned = |tangent| {
            if name == "tangent" {
                tangent
            } else {
                left_of(tangent)
            }
        };
        let tangents = curve.tangents(BEND_REACH).into_iter();
        return lua.create_sequence_from(
            tangents.map(|tangent| vector(turned(tangent).extend(0.0).as_dvec3())),
        );
    }
    let (label, scaled) = (label(lua, name, "point")?, &context.scaled);
    let values = curve
        .source
        .places(&curve.points, scaled)
        .map(|place| label(lua, scaled.map, place));
    // One at a time, since Rust may hold only so many Luau values.
    let column = lua.create_table_with_capacity(curve.points.len(), 0)?;
    for (index, value) in (1..).zip(values) {
        column.raw_seti(index, value?)?;
    }
    Ok(column)
}

/// Lists are the union along the curve; anything else is read on its longest edge.
pub(super) fn of_curve(lua: &Lua, name: &str, curve: &Curve, context: &Context) -> Result<Value> {
    let (scaled, map) = (&context.scaled, context.scaled.map);
    let edges = || {
        curve
            .source
            .shares(&curve.points)
            .into_iter()
            .map(|share| share.0)
    };
    match name {
        "kinds" => lua
            .create_sequence_from(map.all_kinds(edges()).iter().map(|kind| kind.name()))
            .map(Value::Table),
        "occluders" => part_names(lua, map, &map.all_occluders(edges())),
        "occludees" => part_names(lua, map, &map.all_occludees(edges())),
        _ => label(lua, name, "curve")?(
            lua,
            map,
            scaled.middle(curve.source.main_edge(&curve.points)),
        ),
    }
}

pub(super) fn of_scene(lua: &Lua, name: &str, scaled: &ScaledMap) -> Result<Value> {
    let (view, model) = (scaled.map.view(), scaled.map.model());
    let number = |value: f32| Value::Number(value.into());
    let fov = match view.camera.projection {
        Projection::Perspective { fov } => fov,
        Projection::Parallel { .. } => 0.0,
    };
    let fields = [
        ("width", number(scaled.page.x)),
        ("height", number(scaled.page.y)),
        ("aspect", number(scaled.page.x / scaled.page.y)),
        ("scale", number(scaled.scale)),
        ("eye", vector(view.camera.eye)),
        ("target", vector(view.camera.target)),
        ("up", vector(view.camera.up)),
        ("fov", Value::Number(fov)),
        ("low", vector(model.bounds[0])),
        ("high", vector(model.bounds[1])),
        ("diagonal", Value::Number(scaled.diagonal())),
    ];
    match fields.iter().find(|field| field.0 == name) {
        Some((_, value)) => value.into_lua(lua),
        None => fault(not_among(
            "field of the scene",
            name,
            &fields.map(|field| field.0),
        )),
    }
}
