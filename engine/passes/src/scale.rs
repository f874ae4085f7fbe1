//! Which level of detail and which levels of smoothing suit a view.

use drypoint_cache::{Blend, Geometry, Instance, Level, LineKind, LineKinds, Lod, Model, Needs};
use drypoint_lines::View;
use glam::Vec3;

use crate::PassSettings;

/// The share of a moving frame's edges at which a reduced mesh still has the finest grooves that
/// the smoothing leaves.
const EXACT_EDGES: f32 = 0.5;

/// The later stages of `model` that this drawing uses.
pub fn needs(model: &Model, view: &View, settings: &PassSettings) -> Needs {
    let zoom = Zoom::new(model, view, settings);
    let mut needs = Needs {
        intersections: settings.lines.contains(LineKind::Intersection),
        ..Needs::default()
    };
    for instance in &model.instances {
        let geometry = &model.parts[instance.part].geometry;
        let lod_mesh = (instance.part, zoom.lod(instance, geometry));
        let levels = zoom.blend(instance, geometry).map(|blend| blend.levels);
        (needs.lod_meshes.entry(lod_mesh).or_default()).extend(levels.into_iter().flatten());
    }
    needs
}

pub(crate) struct Zoom<'a> {
    view: &'a View,
    settings: &'a PassSettings,
    /// The smoothing on the page, in pixels.
    sigma: f32,
    /// To the target, if that is a place on the model: then it is what the user looks at.
    farthest: f64,
    is_posed: bool,
}

impl<'a> Zoom<'a> {
    pub fn new(model: &Model, view: &'a View, settings: &'a PassSettings) -> Self {
        let (eye, target) = (view.camera.eye, view.camera.target);
        let is_on_model = target.clamp(model.bounds[0], model.bounds[1]) == target;
        Self {
            view,
            settings,
            is_posed: model.pose.is_some(),
            sigma: Level::USUAL_PIXELS * settings.tuning.smoothing * settings.unit(view.size),
            farthest: if is_on_model {
                eye.distance(target)
            } else {
                f64::INFINITY
            },
        }
    }

    /// `None` where the drawing uses no curvature of this instance.
    pub fn blend(&self, instance: &Instance, geometry: &Geometry) -> Option<Blend> {
        let settings = self.settings;
        let uses_curvature =
            settings.lines.intersects(LineKinds::CURVATURE) || settings.show.needs_shape();
        let edge = geometry.smooth_edge.filter(|_| uses_curvature)?;
        let blend = Level::blend(edge, self.sigma * self.pixel(instance))?;
        Some(if self.is_posed {
            blend.narrowed()
        } else {
            blend
        })
    }

    /// As [`Blend::sharpness`], whether or not the drawing uses curvature.
    pub fn sharpness(&self, instance: &Instance, geometry: &Geometry) -> f32 {
        let blend = |edge| Level::blend(edge, self.sigma * self.pixel(instance));
        (geometry.smooth_edge.and_then(blend)).map_or(1.0, |blend| blend.sharpness)
    }

    pub fn lod(&self, instance: &Instance, geometry: &Geometry) -> Lod {
        // These settings show the mesh's own edges and vertices.
        if self.settings.flat || self.settings.tuning.painted != 0.0 && !geometry.colors.is_empty()
        {
            return Lod::FULL;
        }
        let share = if self.settings.is_exact {
            EXACT_EDGES
        } else {
            1.0
        };
        let sigma = self.sigma * self.pixel(instance);
        Lod::suiting(
            geometry,
            share * sigma,
            share * self.least_pixel(instance, geometry),
        )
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

    /// No step on an instance that is shorter than this spans a pixel. It follows a sphere round
    /// the part, so that it stays the same while the camera circles.
    fn least_pixel(&self, instance: &Instance, geometry: &Geometry) -> f32 {
        let (view, scale) = (self.view, instance.transform.matrix3.x_axis.length());
        if !view.is_perspective() {
            return (view.pixel_size(1.0) / scale) as f32;
        }
        let [low, high] = geometry.bounds.map(Vec3::from);
        let radius = scale * f64::from(low.abs().max(high.abs()).length());
        let centre = view.to_view(instance.transform.translation);
        let nearest = (centre.z - radius).max(0.0);
        // Away from the line of sight, perspective stretches the page.
        let to_corner = view.centre.max(view.size.as_dvec2() - view.centre).length() / view.focal;
        let aside = to_corner.min((centre.truncate().length() + radius) / nearest);
        (view.pixel_size(nearest) / aside.hypot(1.0) / scale) as f32
    }
}
