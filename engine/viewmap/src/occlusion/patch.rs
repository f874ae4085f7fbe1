//! One cluster of one instance, with the bounds of its faces once a line has come near it.

use std::sync::OnceLock;

use drypoint_cache::{Cluster, InstanceId};
use glam::DVec3;

use super::boxes::Extent;
use super::hull::Hull;
use super::octagons::Octagons;
use crate::scene::Scene;

pub(crate) struct Patch {
    pub instance: InstanceId,
    /// Index into the part's clusters.
    pub cluster: u32,
    /// What it is indexed by: round the cluster's sphere, or round its faces if it is large.
    pub rough: Extent,
    /// With the extent of the faces themselves.
    octagons: OnceLock<(Extent, Box<Octagons>)>,
    hull: OnceLock<Box<Hull>>,
}

impl Patch {
    /// `None` if the cluster is off the page.
    #[inline]
    pub fn new(
        scene: &Scene,
        instance: InstanceId,
        index: usize,
        cluster: &Cluster,
    ) -> Option<Self> {
        let placement = scene.placement(instance);
        let centre = placement
            .to_view
            .transform_point3(cluster.centre.as_dvec3());
        let radius = f64::from(cluster.radius) * placement.scale + 4.0 * placement.rounding();
        let pixels = scene.page_box(centre, DVec3::splat(radius))?;
        Some(Self {
            instance,
            cluster: index as u32,
            rough: Extent::new(pixels, (centre.z - radius).max(0.0)),
            octagons: OnceLock::new(),
            hull: OnceLock::new(),
        })
    }

    /// Whether some line is sure to come near it. The sphere of such a cluster, which may be long
    /// and thin, would also draw in many lines that pass its faces by.
    pub fn is_large(&self) -> bool {
        /// In pixels: its width and height added.
        const GIRTH: f32 = 160.0;
        -self.rough.sides.element_sum() > GIRTH
    }

    /// The tightest extent known so far.
    #[inline]
    pub fn extent(&self) -> Extent {
        self.octagons.get().map_or(self.rough, |known| known.0)
    }

    #[inline]
    pub fn octagons(&self, scene: &Scene) -> (&Extent, &Octagons) {
        let (whole, octagons) = self.octagons.get_or_init(|| Octagons::new(scene, self));
        (whole, octagons)
    }

    #[inline]
    pub(super) fn hull(&self, scene: &Scene) -> &Hull {
        self.hull.get_or_init(|| Hull::new(scene, self).into())
    }
}
