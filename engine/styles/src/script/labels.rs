//! The properties that only a function can read, since they are names, lists or vectors.

use drypoint_cache::{InstanceId, LineKind};
use drypoint_lines::Projection;
use drypoint_marks::left_of;
use drypoint_viewmap::{ViewEdgeId, ViewMap};
use glam::{DVec3, Vec4};
use mlua::{IntoLua, Lua, Table, Value, Vector};

use super::define::names_in;
use crate::context::Context;
use crate::curve::Curve;
use crate::error::{Result, fault, not_among, suggestion};
use crate::properties::{BEND_REACH, surface_color};
use crate::scaled_map::{Location, ScaledMap};

type Label = fn(&Lua, &ScaledMap, Location) -> Result<Value>;

const LABELS: &[(&str, Label)] = &[
    ("kind", |lua, scaled, at| {
        let kind = edge_at(scaled, at).map_or(LineKind::Hatch, |edge| scaled.map.edge(edge).kind);
        kind.name().into_lua(lua)
    }),
    ("part_name", |lua, scaled, at| {
        part_name(scaled.map, scaled.instance(at)).into_lua(lua)
    }),
    ("material_name", |lua, scaled, at| {
        let name = |index: usize| scaled.map.model().materials[index].name.as_str();
        scaled.material_index(at).map(name).into_lua(lua)
    }),
    ("occludee", |lua, scaled, at| {
        let behind = edge_at(scaled, at).and_then(|edge| scaled.map.occludee(edge));
        behind.map(|id| part_name(scaled.map, id)).into_lua(lua)
    }),
    ("occluders", |lua, scaled, at| {
        let in_front = edge_at(scaled, at).map(|edge| scaled.map.occluders(edge));
        part_names(lua, scaled.map, in_front.unwrap_or_default())
    }),
    ("world", |_, scaled, at| Ok(vector(scaled.position(at)))),
    ("normal", |_, scaled, at| Ok(vector(scaled.normals(at)[0]))),
    ("other_normal", |_, scaled, at| {
        Ok(vector(scaled.normals(at)[1]))
    }),
    ("surface_color", |_, scaled, at| {
        Ok(rgb(surface_color(scaled, at)))
    }),
];

fn edge_at(scaled: &ScaledMap, location: Location) -> Option<ViewEdgeId> {
    match location {
        Location::Line(place) => Some(scaled.map.edge_of(place)),
        Location::Surface(_) => None,
    }
}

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
    // The ground is no part of the model, and has no name.
    map.model()
        .instances
        .get(id.index())
        .map_or("", |instance| &instance.name)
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
        .locations(&curve.points, scaled)
        .map(|place| label(lua, scaled, place));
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
        let shares = curve
            .source
            .edges()
            .map(|chain| chain.shares(&curve.points));
        shares.into_iter().flatten().map(|share| share.0)
    };
    match name {
        "kinds" => lua
            .create_sequence_from(map.all_kinds(edges()).iter().map(|kind| kind.name()))
            .map(Value::Table),
        "occluders" => part_names(lua, map, &map.all_occluders(edges())),
        "occludees" => part_names(lua, map, &map.all_occludees(edges())),
        _ => label(lua, name, "curve")?(
            lua,
            scaled,
            curve.source.main_location(&curve.points, scaled),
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
