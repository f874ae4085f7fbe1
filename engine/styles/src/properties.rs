//! The built-in fields that take more than a line: properties of the scene and of the drawing.

use std::sync::{Arc, OnceLock};

use drypoint_cache::InstanceId;
use drypoint_viewmap::{Place, ViewEdgeId, ViewMap, ViewVertexId};
use glam::{DVec3, Vec2, Vec4};

use crate::curve::Curve;
use crate::error::Result;
use crate::field::{Field, Requirements};
use crate::point::Point;
use crate::scaled_map::{Location, ScaledMap};
use crate::source::Source;

/// Style units to either side over which direction and curvature are taken, unless a style says.
pub(crate) const BEND_REACH: f32 = 4.0;
/// For a surface that the file gives no colour.
const UNPAINTED: Vec4 = Vec4::new(0.62, 0.62, 0.62, 1.0);

/// For a rule that reads the light.
pub(crate) const LIGHT: Requirements = Requirements {
    light: true,
    ..Requirements::NOTHING
};

/// A property of the scene, read where each point began.
pub(crate) fn of_location(
    value: impl Fn(&ScaledMap, Location) -> f64 + Send + Sync + 'static,
) -> Field {
    Field::of_points(move |curve, context| {
        let (locations, mut values) = (
            curve.source.locations(&curve.points, &context.scaled),
            Vec::with_capacity(curve.points.len()),
        );
        // This tells lines from marks once, where `collect` would at every point.
        locations.for_each(|location| values.push(value(&context.scaled, location)));
        Ok(values)
    })
}

/// A property that only lines have. Hatching, stipple and fills have `on_surface` for it.
pub(crate) fn of_line(
    on_surface: f64,
    value: impl Fn(&ScaledMap, Place) -> f64 + Send + Sync + 'static,
) -> Field {
    of_location(move |scaled, location| match location {
        Location::Line(place) => value(scaled, place),
        Location::Surface(_) => on_surface,
    })
}

pub(crate) fn tone() -> Field {
    of_location(|scaled, location| match location {
        Location::Line(_) => scaled.tone().at(&scaled.sample(location)).into(),
        Location::Surface(sample) => scaled.tone().on_face(&sample).into(),
    })
    .requiring(Requirements {
        tone: true,
        ..LIGHT
    })
}

/// The distance to the neighbouring marks of a hatching or a stipple.
pub(crate) fn spacing() -> Field {
    Field::of_points(|curve, _| {
        let at = |point: &Point| match &*curve.source {
            Source::Surface(mark) => mark.spacing(point.site).into(),
            Source::Edges(_) => 0.0,
        };
        Ok(curve.points.iter().map(at).collect())
    })
}

/// A property of each point as it is now.
pub(crate) fn of_point(value: impl Fn(&ScaledMap, &Point) -> f32 + Send + Sync + 'static) -> Field {
    Field::of_points(move |curve, context| {
        Ok(curve
            .points
            .iter()
            .map(|point| value(&context.scaled, point).into())
            .collect())
    })
}

/// A property of the curve's present shape.
pub(crate) fn of_shape<T: Into<f64>>(
    values: impl Fn(&Curve) -> Vec<T> + Send + Sync + 'static,
) -> Field {
    Field::of_points(move |curve, _| Ok(values(curve).into_iter().map(Into::into).collect()))
}

/// A property of the view vertex that a point lies at, and `elsewhere` between vertices.
pub(crate) fn of_vertex(
    elsewhere: f64,
    value: impl Fn(&ViewMap, ViewVertexId) -> f64 + Send + Sync + 'static,
) -> Field {
    Field::of_points(move |curve, context| {
        let map = context.scaled.map;
        let Some(chain) = curve.source.edges() else {
            return Ok(vec![elsewhere; curve.points.len()]);
        };
        Ok(chain
            .junctions(&curve.points)
            .map(|leaving| leaving.map_or(elsewhere, |walk| value(map, map.tail(walk))))
            .collect())
    })
}

pub(crate) fn edge_test(
    test: impl Fn(&ScaledMap, ViewEdgeId) -> bool + Send + Sync + 'static,
) -> Field {
    Field::of_edge(move |scaled, edge| test(scaled, edge).into(), |_, _| 0.0).predicate()
}

/// From 0 to 1 across the box round the visible lines.
pub(crate) fn across_drawing(scaled: &ScaledMap, point: &Point) -> Vec2 {
    let [low, high] = scaled.extent().corners;
    (point.position - low) / (high - low).max(Vec2::splat(1e-3))
}

pub(crate) fn surface_color(scaled: &ScaledMap, location: Location) -> Vec4 {
    scaled
        .color(location)
        .map_or(UNPAINTED, |color| Vec4::from(color).with_w(1.0))
}

/// The two normals in the eye's frame: x to the right, y up and z towards the eye.
fn normals_as_seen(scaled: &ScaledMap, location: Location) -> [DVec3; 2] {
    scaled
        .normals(location)
        .map(|normal| scaled.map.view().rotation * normal * DVec3::new(1.0, -1.0, -1.0))
}

/// The cosine between the line of sight and the normal that faces it more.
pub(crate) fn facing(scaled: &ScaledMap, location: Location) -> f64 {
    let view = scaled.map.view();
    let sight = if view.is_perspective() {
        scaled.position(location)
    } else {
        view.camera.target
    } - view.camera.eye;
    let [a, b] = scaled
        .normals(location)
        .map(|normal| -normal.dot(sight.normalize_or_zero()));
    a.max(b).abs()
}

/// From 0 where the surface faces away from a light in the direction `towards`, to 1 where it faces
/// it. With no direction it is the drawing's own light.
pub(crate) fn light(towards: Option<DVec3>) -> Field {
    let light = of_location(move |scaled, location| {
        let [a, b] = normals_as_seen(scaled, location);
        let towards = towards.unwrap_or(scaled.lighting.direction);
        0.5 + 0.5 * (a + b).normalize_or(a).dot(towards)
    });
    light.requiring(if towards.is_none() {
        LIGHT
    } else {
        Requirements::NOTHING
    })
}

/// In the file's units, and at most the model's diagonal, which it is against bare paper.
pub(crate) fn depth_gap(scaled: &ScaledMap, place: Place) -> f64 {
    scaled.map.depth_discontinuity(place).min(scaled.diagonal())
}

pub(crate) fn kept(scaled: &ScaledMap, place: Place) -> f64 {
    scaled.map.kept(place).into()
}

/// Where selection has not weighed a line, it is as firm as the last place that was weighed.
pub(crate) fn firmness() -> Field {
    /// Style units over which a stroke's width may change.
    const EASED: f32 = 7.0;
    Field::of_points(|curve, context| {
        let (scaled, Some(chain)) = (&context.scaled, curve.source.edges()) else {
            return Ok(vec![1.0; curve.points.len()]);
        };
        let places = chain.places(&curve.points, scaled);
        let known: Vec<_> = places.map(|place| scaled.map.firmness(place)).collect();
        let mut last = known.iter().find_map(|&own| own).unwrap_or(1.0);
        let filled = known.iter().map(|own| {
            last = own.unwrap_or(last);
            last
        });
        let mut values: Vec<f32> = filled.collect();
        curve.blur(&mut values, EASED);
        Ok(values.into_iter().map(f64::from).collect())
    })
}

/// Holds just where the `ink` style draws.
pub(crate) fn important() -> Field {
    let is_important = Field::of_points(|curve, context| {
        let scaled = &context.scaled;
        let Some(chain) = curve.source.edges() else {
            return Ok(vec![1.0; curve.points.len()]);
        };
        let places = chain.places(&curve.points, scaled);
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
            let chain = curve.source.edges();
            chain.is_some_and(|chain| {
                context
                    .scaled
                    .map
                    .is_outer_contour(chain.main_edge(&curve.points))
            })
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
    density.requiring(Requirements::SERIAL).built_on([&sigma])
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
/// With `is_own` it holds on the surface of such a part too.
pub(crate) fn names_part(
    patterns: String,
    is_own: bool,
    parts: fn(&ViewMap, ViewEdgeId, &mut dyn FnMut(InstanceId)),
) -> Field {
    let fitting: OnceLock<Vec<bool>> = OnceLock::new();
    let named = Arc::new(move |scaled: &ScaledMap, part: InstanceId| {
        let names = scaled
            .map
            .model()
            .instances
            .iter()
            .map(|instance| &instance.name);
        let fitting = fitting.get_or_init(|| names.map(|name| fits(&patterns, name)).collect());
        fitting.get(part.index()) == Some(&true)
    });
    let is_named = named.clone();
    let of_edge = move |scaled: &ScaledMap, edge| {
        let mut found = false;
        parts(scaled.map, edge, &mut |part| found |= named(scaled, part));
        found.into()
    };
    Field::of_edge(of_edge, move |scaled, at| {
        (is_own && is_named(scaled, at.instance)).into()
    })
    .predicate()
}

pub(crate) fn names_material(patterns: String) -> Field {
    let fitting: OnceLock<Vec<bool>> = OnceLock::new();
    let named = Arc::new(move |scaled: &ScaledMap, location| {
        let names = scaled
            .map
            .model()
            .materials
            .iter()
            .map(|material| &material.name);
        let fitting = fitting.get_or_init(|| names.map(|name| fits(&patterns, name)).collect());
        f64::from(
            scaled
                .material_index(location)
                .is_some_and(|index| fitting[index]),
        )
    });
    let is_named = named.clone();
    Field::of_edge(
        move |scaled, edge| named(scaled, Location::Line(scaled.middle(edge))),
        move |scaled, sample| is_named(scaled, Location::Surface(*sample)),
    )
    .predicate()
}

/// Whether `name` fits any of the comma-separated `patterns`.
fn fits(patterns: &str, name: &str) -> bool {
    patterns == name
        || patterns
            .split(',')
            .any(|pattern| drypoint_lines::name_fits(pattern.trim(), name))
}
