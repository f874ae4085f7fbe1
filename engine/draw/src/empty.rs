use drypoint_cache::{LineKind, LineKinds, Model};
use drypoint_lines::View;
use glam::DVec3;

use crate::Extent;
use crate::options::Vector;

/// A model that spans fewer pixels than this has no room for a line.
const SPECK: f64 = 3.0;

/// A picture that spans less than this share of the model's radius may well miss every line.
const CLOSE: f64 = 0.5;

/// The likeliest reason why a view of `model` has no strokes of `lines`.
pub fn why(model: &Model, view: &View, lines: LineKinds) -> String {
    if model.instances.is_empty() {
        return "the model has no faces or lines".into();
    }
    let extent = Extent::of(model);
    let middle = view.to_view(extent.middle);
    // Whether any of the model lies on the side of a plane in view space that `inward` points to.
    let reaches = |inward: DVec3, offset: f64| {
        extent.reach(view.rotation.transpose() * inward) + inward.dot(middle) + offset > 0.0
    };
    let is_within_edge = |(axis, sign): (usize, f64)| {
        let pixels = if sign > 0.0 {
            view.centre
        } else {
            view.size.as_dvec2() - view.centre
        };
        let (inward, half) = (DVec3::AXES[axis] * sign, pixels[axis] / view.focal);
        match view.is_perspective() {
            true => reaches(inward + DVec3::Z * half, 0.0),
            false => reaches(inward, half),
        }
    };
    let [low, high] = model.bounds.map(|corner| Vector(rounded(corner)));
    let place = format!("it lies between {low} and {high}");
    if !reaches(DVec3::Z, 0.0) {
        format!("the model is behind the camera: {place}")
    } else if ![(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0)]
        .into_iter()
        .all(is_within_edge)
    {
        format!("the model is outside the picture: {place}")
    } else if middle.z > 0.0 && 2.0 * extent.radius < SPECK * view.pixel_size(middle.z) {
        format!("the model is a speck at this distance or scale: {place}")
    } else if middle.length() < extent.radius {
        format!("the eye is in or at the model, and sees no edge of it: {place}")
    } else if view.pixel_size(middle.z) * f64::from(view.size.max_element()) < CLOSE * extent.radius
    {
        format!("the picture is a close-up of a place that has no line: {place}")
    } else {
        let names: Vec<&str> = lines.iter().map(LineKind::name).collect();
        format!(
            "the style draws no line of these families here: {}",
            names.join(", ")
        )
    }
}

/// To the digits that an `f32` prints.
fn rounded(point: DVec3) -> DVec3 {
    point.map(|value| (value as f32).to_string().parse().unwrap_or(value))
}
