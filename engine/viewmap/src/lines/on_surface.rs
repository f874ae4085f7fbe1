//! Exact visibility for marks that lie on the surface, such as hatching.

use drypoint_cache::{HalfEdge, InstanceId, LineKinds};
use drypoint_lines::{LineId, Nature, SurfacePoint};
use glam::{DVec2, DVec3};

use crate::LineFinder;
use crate::occlusion::{Candidate, VisibilityQueue, Wanted};
use crate::span::{Origin, Span};

/// A straight piece of a mark.
#[derive(Clone, Copy, Debug)]
pub struct SurfaceSegment {
    /// In view space.
    pub ends: [DVec3; 2],
    /// The depth within which its own part does not hide it.
    pub allowance: f64,
}

/// A visible stretch of a [`SurfaceSegment`].
#[derive(Clone, Copy, Debug)]
pub struct VisibleStretch {
    /// The segment's index.
    pub segment: usize,
    pub pixels: [DVec2; 2],
    pub depths: [f64; 2],
}

impl LineFinder {
    /// What the page shows of `segments`, which lie on one instance, in their order.
    pub fn visible_stretches(
        &self,
        instance: InstanceId,
        segments: &[SurfaceSegment],
    ) -> Vec<VisibleStretch> {
        let nature = Nature {
            kinds: LineKinds::default(),
            instance,
            invisibility: 0,
            smooth: false,
        };
        let anchor = SurfacePoint {
            half_edge: HalfEdge::NONE,
            far_normal: None,
            importance: 0.0,
        };
        let mut queue = VisibilityQueue::new(&self.scene, &self.occluders, None);
        for (index, &SurfaceSegment { ends, allowance }) in (0..).zip(segments) {
            let origin = Origin::Segment(LineId(index), 0);
            if let Some(span) = Span::project(&self.scene, ends, nature, anchor, origin) {
                queue.push(Candidate {
                    span,
                    own_faces: [u32::MAX; 2],
                    wanted: Wanted::VisibleOnSurface { allowance },
                });
            }
        }
        let stretch = |span: Span| {
            Some(VisibleStretch {
                segment: span.origin.line()?.index(),
                pixels: span.pixels,
                depths: span.depths,
            })
        };
        queue.finish().into_iter().filter_map(stretch).collect()
    }
}
