use drypoint_cache::{Cluster, Geometry};
use glam::{DAffine3, DVec4};

/// A mesh before the camera.
#[derive(Clone, Copy)]
pub struct Solid<'a> {
    pub geometry: &'a Geometry,
    pub to_view: DAffine3,
    /// Added to its faces' indices, to number them among those of all solids.
    pub first_face: u32,
    /// Whether it is drawn at all.
    pub hides: bool,
    /// Whether the backs of its closed shells are left out.
    pub hides_backs: bool,
}

impl Solid<'_> {
    /// In its own coordinates: the eye, or with w = 0 the direction towards it.
    pub fn eye(&self, is_perspective: bool) -> DVec4 {
        let to_part = self.to_view.inverse();
        match is_perspective {
            true => to_part.translation.extend(1.0),
            false => (-to_part.matrix3.z_axis).extend(0.0),
        }
    }

    fn hides_back_of(&self, cluster: &Cluster) -> bool {
        self.hides_backs && cluster.flags & Cluster::CLOSED != 0
    }

    /// Whether every face of a cluster is turned from the eye, and so is left out.
    pub(crate) fn is_hidden_back(&self, cluster: &Cluster, eye: DVec4) -> bool {
        let to_eye = eye.truncate() - cluster.centre.as_dvec3() * eye.w;
        let (away, cosine) = (
            -to_eye.dot(cluster.axis.into()),
            f64::from(cluster.cos_spread),
        );
        let sideways = (to_eye.length_squared() - away * away).max(0.0) * (1.0 - cosine * cosine);
        self.hides_back_of(cluster)
            && cosine > 0.0
            && away * cosine - sideways.sqrt() > f64::from(cluster.radius) * eye.w
    }

    /// The sign of the area on the page of those faces of a cluster that are left out, or 0. A front
    /// goes anticlockwise, which is a negative area where y points down.
    pub(crate) fn backwards(&self, cluster: &Cluster) -> f32 {
        self.to_view.matrix3.determinant().signum() as f32 * f32::from(self.hides_back_of(cluster))
    }
}
