//! What one view hands on to the next: the regions of parts, their fields, and the lines on them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use drypoint_cache::Geometry;

use crate::field::AxisField;
use crate::memo::Memo;
use crate::regions::Regions;
use crate::trace::TracedLine;

/// Spares each view of a model the work that the view before has done. It changes no result.
#[derive(Default)]
pub struct ToneCache {
    /// How many views have begun.
    views: AtomicU64,
    /// By the addresses of a geometry's vertices and faces.
    parts: Memo<[usize; 2], PartRegions>,
    pub(crate) fields: Memo<FieldKey, AxisField>,
    /// With the bits of their angle, and whether they follow the form.
    pub(crate) lines: Memo<(FieldKey, u32, bool), Vec<TracedLine>>,
}

pub(crate) struct PartRegions {
    /// Unlike any other's, even once this one has been dropped.
    pub id: u64,
    /// It is held so that no other geometry can come to have its addresses.
    geometry: Geometry,
    regions: OnceLock<Regions>,
}

/// All that a field depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FieldKey {
    pub part: u64,
    pub region: usize,
    /// The bits of the spacing, of the way up and of the domain's corners.
    pub spacing: u32,
    pub vectors: [[u32; 3]; 3],
}

impl std::fmt::Debug for ToneCache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("ToneCache")
    }
}

impl ToneCache {
    /// Gives the view its number.
    pub(crate) fn start_view(&self) -> u64 {
        self.views.fetch_add(1, Ordering::Relaxed)
    }

    /// Forgets what this view has done without, unless the one before used it: this one may have
    /// been cancelled. Views that are drawn side by side so take nothing from each other.
    pub(crate) fn end_view(&self, view: u64) {
        let before = view.saturating_sub(1);
        self.parts.forget_before(before);
        self.fields.forget_before(before);
        self.lines.forget_before(before);
    }

    pub(crate) fn part(&self, geometry: &Geometry, view: u64) -> Arc<PartRegions> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let key = [
            geometry.vertices.as_ptr().addr(),
            geometry.faces.as_ptr().addr(),
        ];
        self.parts.get(key, view, || PartRegions {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            geometry: geometry.clone(),
            regions: OnceLock::new(),
        })
    }
}

impl PartRegions {
    pub fn regions(&self) -> &Regions {
        self.regions.get_or_init(|| Regions::new(&self.geometry))
    }
}
