//! The built-in fields that take more than a line: properties of the scene and of the drawing.

use std::cell::OnceCell;

use drypoint_cache::InstanceId;
use drypoint_viewmap::{Place, ViewEdgeId, ViewMap, ViewVertexId};
use glam::{DVec3, Vec2, Vec4};

use crate::curve::Curve;
use crate::error::Result;
use crate::field::Field;
use crate::point::Point;
use crate::scaled_map::ScaledMap;

/// Style units to either side over which direction and curvature are taken, unless a style says.
pub(crate) const BEND_REACH: f32 = 4.0;
/// For a surface that the file gives no colour.
const UNPAINTED: Vec4 = Vec4::new(0.62, 0.62, 0.62, 1.0);

/// A property of the scene, read where each point began.
pub(crate) fn of_place(value: impl Fn(&ScaledMap, Place) -> f64 + 'static) -> Field {
    Field::of_points(move |curve, context| {
        Ok(curve
            .source
            .places(&curve.points, &context.scaled)
            .map(|place| value(&context.scaled, place))
            .collect())
    })
}

/// A property of each point as it is now.
pub(crate) fn of_point(value: impl Fn(&ScaledMap, &Point) -> f32 + 'static) -> Field {
    Field::of_points(move |curve, context| {
        Ok(curve
            .points
            .iter()
            .map(|point| value(&context.scaled, point).into())
            .collect())
    })
}

/// A property of the curve's present shape.
pub(crate) fn of_shape<T: Into<f64>>(values: impl Fn(&Curve) -> Vec<T> + 'static) -> Field {
    Field::of_points(move |curve, _| Ok(values(curve).into_iter().map(Into::into).collect()))
}

/// A property of the view vertex that a point lies at, and `elsewhere` between vertices.
pub(crate) fn of_vertex(
    elsewhere: f64,
    value: impl Fn(&ViewMap, ViewVertexId) -> f64 + 'static,
) -> Field {
    Field::of_points(move |curve, context| {
        let map = context.scaled.map;
        Ok(curve
            .source
            .junctions(&curve.points)
            .map(|leaving| leaving.map_or(elsewhere, |walk| value(map, map.tail(walk))))
            .collect())
    })
}

pub(crate) fn edge_test(test: impl Fn(&ScaledMap, ViewEdgeId) -> bool + 'static) -> Field {
    Field::of_edge(move |scaled, edge| test(scaled, edge).into()).predicate()
}

/// From 0 to 1 across the box round the visible lines.
pub(crate) fn across_drawing(scaled: &ScaledMap, point: &Point) -> Vec2 {
    let [low, high] = scaled.extent().corners;
    (point.position - low) / (high - low).max(Vec2::splat(1e-3))
}

pub(crate) fn surface_color(map: &ViewMap, place: Place) -> Vec4 {
    map.color(place)
        .map_or(UNPAINTED, |color| Vec4::from(color).with_w(1.0))
}

/// The two normals in the eye's frame: x to the right, y up and z towards the eye.
fn normals_as_seen(map: &ViewMap, place: Place) -> [DVec3; 2] {
    map.normals(place)
        .map(|normal| map.view().rotation * normal * DVec3::new(1.0, -1.0, -1.0))
}

/// The cosine between the line of sight and the normal that faces it more.
pub(crate) fn facing(scaled: &ScaledMap, place: Place) -> f64 {
    let (map, view) = (scaled.map, scaled.map.view());
    let sight = if view.is_perspective() {
        map.position(place)
    } else {
        view.camera.target
    } - view.camera.eye;
    let [a, b] = map
        .normals(place)
        .map(|normal| -normal.dot(sight.normalize_or_zero()));
    a.max(b).abs()
}

/// From 0 where the surface faces away from a light in the direction `towards`, to 1 where it faces it.
pub(crate) fn light(towards: DVec3) -> Field {
    of_place(move |scaled, place| {
        let [a, b] = normals_as_seen(scaled.map, place);
        0.5 + 0.5 * (a + b).normalize_or(a).dot(towards)
    })
}

/// In the file's units, and at most the model's diagonal, which it is against bare paper.
pub(crate) fn depth_gap(scaled: &ScaledMap, place: Place) -> f64 {
    scaled.map.depth_discontinuity(place).min(scaled.diagonal())
}

pub(crate) fn kept(scaled: &ScaledMap, place: Place) -> f64 {
    scaled.map.kept(place).into()
}

/// Holds just where the `ink` style draws.
pub(crate) fn important() -> Field {
    let is_important = Field::of_points(|curve, context| {
        let scaled = &context.scaled;
        let places = curve.source.places(&curve.points, scaled);
        Ok(places
            .map(|place| scaled.map.is_kept(place).into())
            .collect())
    });
    is_important.predicate()
}

/// Holds for a stroke shorter than `length`, unless dropping it would break the outline.
pub(crate) fn speck(length: f32) -> Field {
    let is_speck = Field::of_curve(move |curve, context| {
        let on_outline = || {
            context
                .scaled
                .map
                .is_outer_contour(curve.source.main_edge(&curve.points))
        };
        Ok((curve.length() < length && !on_outline()).into())
    });
    is_speck.predicate()
}

/// A priori density, or the steepness of its slope times `sigma`.
pub(crate) fn density(sigma: f32, degrees: Option<f64>, gradient: bool) -> Field {
    Field::of_points(move |curve, context| {
        let (scaled, scale) = (&context.scaled, f64::from(context.scaled.scale));
        let field = scaled
            .map
            .density(f64::from(sigma) * scale, degrees.map(f64::to_radians));
        let value = |point: &Point| match scaled.to_pixels(point.position) {
            pixel if gradient => field.gradient(pixel).length() * scale * scale * f64::from(sigma),
            pixel => field.at(pixel) * scale,
        };
        Ok(curve.points.iter().map(value).collect())
    })
}

pub(crate) fn causal_density(sigma: Field) -> Result<Field> {
    let sigmas = sigma.clone();
    let density = Field::of_points(move |curve, context| {
        let sigmas = sigmas.at_points(curve, context)?;
        let mut causal = context.causal.borrow_mut();
        let at = |(point, sigma): (&Point, f64)| {
            causal
                .at(point.position, sigma as f32, &context.limits)
                .map(f64::from)
        };
        curve.points.iter().zip(sigmas).map(at).collect()
    });
    density.built_on([&sigma])
}

/// True at the first point, and at the first past each further `spacing`.
pub(crate) fn every(spacing: f32) -> Field {
    let starts = move |curve: &Curve| {
        let mut last = -1.0;
        let is_new = |s: f32| std::mem::replace(&mut last, (s / spacing + 1e-4).floor()) < last;
        curve.arc().into_iter().map(is_new).collect()
    };
    of_shape::<bool>(starts).predicate()
}

/// Holds for an edge if any of the parts that `parts` gives for it has a name that fits `patterns`.
pub(crate) fn names_part(
    patterns: String,
    parts: fn(&ViewMap, ViewEdgeId, &mut dyn FnMut(InstanceId)),
) -> Field {
    let fitting: OnceCell<Vec<bool>> = OnceCell::new();
    edge_test(move |scaled, edge| {
        let instances = &scaled.map.model().instances;
        let fitting = fitting.get_or_init(|| {
            instances
                .iter()
                .map(|instance| fits(&patterns, &instance.name))
                .collect()
        });
        let mut found = false;
        parts(scaled.map, edge, &mut |part| found |= fitting[part.index()]);
        found
    })
}

pub(crate) fn names_material(patterns: String) -> Field {
    let fitting: OnceCell<Vec<bool>> = OnceCell::new();
    edge_test(move |scaled, edge| {
        let materials = &scaled.map.model().materials;
        let fitting = fitting.get_or_init(|| {
            materials
                .iter()
                .map(|material| fits(&patterns, &material.name))
                .collect()
        });
        scaled
            .map
            .material_index(scaled.middle(edge))
            .is_some_and(|index| fitting[index])
    })
}

/// Whether `name` fits any of the comma-separated `patterns`.
fn fits(patterns: &str, name: &str) -> bool {
    patterns == name
        || patterns
            .split(',')
            .any(|pattern| drypoint_lines::name_fits(pattern.trim(), name))
}
