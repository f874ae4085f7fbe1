//! What lies beside and behind a line, found by rays.

use drypoint_cache::{HalfEdge, LineKind, LineKinds};
use drypoint_lines::{LineId, LineSet, LineVertex, Nature, SurfacePoint, nearest_on};
use glam::DVec2;
use rayon::prelude::*;

use crate::lines::Surface;
use crate::occlusion::Hit;
use crate::{LineFinder, MERGE_TOLERANCE};

/// Pixels from an edge to the rays cast beside it: past any line that was merged with it.
const BESIDE_EDGE: f64 = 1.5 * MERGE_TOLERANCE;
/// The same from a smooth contour: past the roughness of a scan.
const BESIDE_CONTOUR: f64 = 0.6;
/// Rays are cast at every so many samples, and between those only where the outline ends.
const STRIDE: usize = 6;

/// A depth step that is beyond any model, and still finite.
const FAR_STEP: f32 = 1e30;

/// The families at which a surface can end.
const RIMS: LineKinds = LineKinds::of(&[LineKind::Contour, LineKind::Border, LineKind::Wire]);

/// The pixels just left and right of a line, and its depth there.
#[derive(Clone, Copy)]
pub(crate) struct Probes {
    pub pixels: [DVec2; 2],
    pub depth: f64,
}

impl LineFinder {
    /// Gives every sample its normal and its depth step, which tells those on the outline.
    pub fn measure_depth_steps(&self, set: &mut LineSet) {
        let ids: Vec<LineId> = set.ids().collect();
        let of_line = |&id: &LineId| self.depth_steps(set, id);
        let steps: Vec<f32> = ids
            .par_iter()
            .with_min_len(16)
            .flat_map_iter(of_line)
            .collect();
        for (sample, step) in set.samples.iter_mut().zip(steps) {
            sample.depth_step = step;
            let LineVertex {
                nature, surface, ..
            } = set.vertices[sample.vertex as usize];
            if surface.half_edge != HalfEdge::NONE {
                let mesh = Surface::new(&self.scene, nature.instance);
                sample.normal = mesh.vertices[mesh.corners(surface.half_edge)[0] as usize].normal;
            }
        }
        ids.into_iter().for_each(|id| self.weigh_contour(set, id));
    }

    fn depth_steps(&self, set: &LineSet, id: LineId) -> Vec<f32> {
        let mut steps = vec![0.0; set.samples_of(id).len()];
        let Some(last) = steps.len().checked_sub(1) else {
            return steps;
        };
        // At an end, another line's surfaces are as near as the line's own.
        let inset = (set.length(id) / 2.0).min(set.sample_spacing(id));
        let measure = |k: usize| {
            let arc = k as f32 * set.sample_spacing(id);
            self.depth_step(set, id, arc.min(set.length(id) - inset).max(inset))
        };
        if last <= 2 {
            steps.fill(measure(1));
            return steps;
        }
        steps[0] = measure(0);
        let mut from = 0;
        let mut pending: Vec<(usize, f32)> = Vec::new();
        while from < last {
            let next = (from + STRIDE).min(last);
            let (to, step) = pending.pop().unwrap_or_else(|| (next, measure(next)));
            let start = steps[from];
            if to > from + 1 && start.is_finite() != step.is_finite() {
                let middle = from.midpoint(to);
                pending.extend([(to, step), (middle, measure(middle))]);
                continue;
            }
            for (k, value) in steps[from + 1..to].iter_mut().enumerate() {
                let share = (k + 1) as f32 / (to - from) as f32;
                *value = start * (1.0 - share) + step * share;
            }
            (steps[to], from) = (step, to);
        }
        steps
    }

    fn depth_step(&self, set: &LineSet, id: LineId, arc: f32) -> f32 {
        let ([from, to], share) = set.segment_at(id, arc);
        if !self.is_rim(&from.nature, &from.surface) {
            return 0.0;
        }
        let direction = match from.nature.smooth {
            true => set.pixel_at(id, arc + 2.0) - set.pixel_at(id, arc - 2.0),
            false => to.pixel - from.pixel,
        };
        let probes = self.probes(
            (&from.nature, &from.surface),
            from.pixel.lerp(to.pixel, share),
            direction * if from.is_reversed { -1.0 } else { 1.0 },
            self.scene.depth_between([from.depth, to.depth], share),
        );
        match self.behind(&probes, from.nature.smooth) {
            Some(hit) => (hit.depth - probes.depth).max(0.0) as f32,
            // A wire bounds no surface, so it is never the outline.
            None if from.nature.kinds == LineKind::Wire.into() => FAR_STEP,
            None => f32::INFINITY,
        }
    }

    /// Whether a surface may end at a line. One may at any edge that has no single twin.
    pub(crate) fn is_rim(&self, nature: &Nature, anchor: &SurfacePoint) -> bool {
        let has_no_twin = || {
            let surface = Surface::new(&self.scene, nature.instance);
            anchor.half_edge != HalfEdge::NONE && surface.twin(anchor.half_edge).is_none()
        };
        nature.kinds.intersects(RIMS) || nature.kinds.contains(LineKind::Crease) && has_no_twin()
    }

    /// Beside `pixel`, on a line that runs in `direction`. A smooth contour may have been moved
    /// from the mesh's own, which does the hiding, so its rays are cast beside that.
    pub(crate) fn probes(
        &self,
        (nature, anchor): (&Nature, &SurfacePoint),
        mut pixel: DVec2,
        direction: DVec2,
        depth: f64,
    ) -> Probes {
        let mut aside = BESIDE_EDGE;
        if nature.smooth && nature.invisibility == 0 {
            let surface = Surface::new(&self.scene, nature.instance);
            let [a, b, _] = surface.corners(anchor.half_edge);
            let ends = [a, b].map(|vertex| surface.to_view(surface.position(vertex)));
            if let Some(ends) = self.scene.clip_near(ends) {
                let ends = ends.map(|end| self.scene.view.project(end));
                pixel = ends[0].lerp(ends[1], nearest_on(ends, pixel).0);
            }
            aside = BESIDE_CONTOUR;
        }
        let right = direction.normalize_or(DVec2::X).perp() * aside;
        Probes {
            pixels: [pixel - right, pixel + right],
            depth,
        }
    }

    /// The surface behind a visible line, on its [open side](open_side).
    pub(crate) fn behind(&self, probes: &Probes, is_smooth: bool) -> Option<Hit> {
        match is_smooth {
            true => (self.occluders).first_hits(&self.scene, [probes.pixels[0]], 0.0)[0],
            false => open_side(self.beside(probes), false),
        }
    }

    /// What is seen to the left of a line, and to its right.
    pub(crate) fn beside(&self, probes: &Probes) -> [Option<Hit>; 2] {
        self.occluders.first_hits(&self.scene, probes.pixels, 0.0)
    }
}

/// A smooth contour is open on its left. Where edges were merged it may be either side, and is the
/// one that sees further.
pub(crate) fn open_side([left, right]: [Option<Hit>; 2], is_smooth: bool) -> Option<Hit> {
    match is_smooth || left?.depth > right?.depth {
        true => left,
        false => right,
    }
}
