//! What all the poses of a mesh share, so that each costs less and its lines move with the surface.

use std::sync::Arc;

use drypoint_cache::{Cluster, Geometry, Held, KeyHasher, Saliency};

use crate::Surface;
use crate::graph::Graph;
use crate::rings::Rings;
use crate::saliency::RestSaliency;

/// The cells at rest serve a pose that stretches or shrinks its clusters by up to this factor.
const MOST_STRAIN: f32 = 1.5;
/// This share of the faces may be strained more, as in the crook of a joint.
const MOST_STRAINED: f32 = 0.02;

pub struct RestSurface {
    geometry: Geometry,
    rings: Arc<Rings>,
    pub(crate) saliency: RestSaliency,
    /// By the side of their cells.
    graphs: Held,
}

impl RestSurface {
    pub fn new(geometry: &Geometry, saliency: &Saliency) -> Self {
        let Surface { rings, turns, .. } =
            Surface::with_rings(geometry, Rings::new(geometry).into(), true);
        Self {
            geometry: geometry.clone(),
            rings,
            saliency: RestSaliency::new(geometry, saliency, turns),
            graphs: Held::default(),
        }
    }

    /// `posed` has the faces of the mesh at rest.
    pub fn surface(self: Arc<Self>, posed: &Geometry) -> Surface<'_> {
        let mut surface = Surface::with_rings(posed, self.rings.clone(), true);
        surface.rest = Some(self);
        surface
    }

    /// The graph whose cells, laid out at rest, have about this `side` in the pose. A surface that
    /// moved through a fixed grid would be cut up anew in each frame, and its faint lines would flicker.
    /// `None` where the pose has stretched it too unevenly for that.
    pub(crate) fn graph(&self, posed: &Geometry, side: f32) -> Option<Arc<Graph>> {
        let growth = (f32::from(posed.half_octaves_from(&self.geometry)) / 2.0).exp2();
        let is_strained = |(now, was): &(&Cluster, &Cluster)| {
            let strain = now.radius / (growth * was.radius);
            now.flags & Cluster::HAS_SMOOTH != 0 && strain.max(strain.recip()) > MOST_STRAIN
        };
        let clusters = posed.clusters.iter().zip(&*self.geometry.clusters);
        let strained: u32 = clusters
            .filter(is_strained)
            .map(|own| own.0.face_count)
            .sum();
        (strained as f32 <= MOST_STRAINED * posed.faces.len() as f32).then(|| {
            let key = KeyHasher::new("graph").with(&[side / growth]).finish();
            self.graphs.get_or_make(key, || {
                let at_rest = Surface::with_rings(&self.geometry, self.rings.clone(), false);
                Arc::new(Graph::new(&at_rest, side / growth))
            })
        })
    }
}
