//! Which levels of smoothing suit a view.

use drypoint_cache::{Blend, Instance, Level, LineKind, LineKinds, Model, Needs};
use drypoint_scene::View;

use crate::Look;

/// The later stages of `model` that this drawing uses.
pub fn needs(model: &Model, view: &View, look: &Look) -> Needs {
    let mut shapes = Vec::new();
    let zoom = Zoom::new(model, view, look);
    if zoom.sigma.is_some() {
        let parts = model.parts.iter();
        let edges: Vec<_> = parts
            .map(|part| part.geometry.typical_smooth_edge())
            .collect();
        for instance in &model.instances {
            let blend = edges[instance.part].and_then(|edge| zoom.blend(instance, edge));
            let levels = blend.into_iter().flat_map(|blend| blend.levels);
            shapes.extend(levels.map(|level| (instance.part, level)));
        }
        shapes.sort_unstable();
        shapes.dedup();
    }
    Needs {
        intersections: look.lines.contains(LineKind::Intersection),
        shapes,
    }
}

pub(crate) struct Zoom<'a> {
    view: &'a View,
    /// The smoothing on the page, in pixels, if the drawing uses curvature.
    sigma: Option<f32>,
    /// To the target, if that is a place on the model: then it is what the user looks at.
    farthest: f64,
}

impl<'a> Zoom<'a> {
    pub fn new(model: &Model, view: &'a View, look: &Look) -> Self {
        let (eye, target) = (view.camera.eye, view.camera.target);
        let is_on_model = target.clamp(model.bounds[0], model.bounds[1]) == target;
        let uses_curvature = look.lines.intersects(LineKinds::CURVATURE) || look.show.needs_shape();
        Self {
            view,
            sigma: uses_curvature
                .then(|| Level::USUAL_PIXELS * look.smoothing * look.unit(view.size)),
            farthest: if is_on_model {
                eye.distance(target)
            } else {
                f64::INFINITY
            },
        }
    }

    /// `edge` is the part's typical smooth edge.
    pub fn blend(&self, instance: &Instance, edge: f32) -> Option<Blend> {
        self.sigma
            .and_then(|pixels| Level::blend(edge, pixels * self.pixel(instance)))
    }

    /// The width of a pixel on an instance, in its part's coordinates.
    pub fn pixel(&self, instance: &Instance) -> f32 {
        let scale = instance.transform.matrix3.x_axis.length();
        let to_centre = self
            .view
            .camera
            .eye
            .distance(instance.transform.translation);
        // The target sets the zoom of the part that it lies in, and of no part far behind.
        let distance = self
            .farthest
            .clamp(to_centre - 0.6 * scale, to_centre)
            .max(0.01 * scale);
        (self.view.pixel_size(distance) / scale) as f32
    }
}
