//! How far a surface has turned away behind its contour.
//!
//! As a bump tilts past the line of sight, its contour is there all at once and at its full length,
//! although it hides next to nothing. Its overhang grows from zero, so the line can fade in with that.

use drypoint_cache::{HalfEdge, LineKind};
use drypoint_lines::{LineId, LineSet};

use crate::LineFinder;
use crate::lines::Surface;

/// The sine of the angle from which a contour counts in full.
const FULL_OVERHANG: f64 = 0.15;
/// So does one that stands clear of what lies behind it, by this share of the page's height.
const FULL_STEP: f64 = 0.06;
/// A surface that is still turning away after so many vertices is no bump.
const MOST_STEPS: usize = 8;
/// The walk has gone round a vertex after so many faces.
const USUAL_FAN: usize = 7;
/// The samples to either side of one, among which the greatest overhang counts. A rough contour
/// passes from bump to bump, and must not thin between them.
const REACH: usize = 2;

impl LineFinder {
    /// Gives each sample of a smooth contour its overhang as its importance, from 0 to 1.
    pub(crate) fn weigh_contour(&self, set: &mut LineSet, id: LineId) {
        let line = set.line(id).clone();
        if !line.is_smooth || line.kind != LineKind::Contour {
            return;
        }
        let surface = Surface::new(&self.scene, line.instance);
        let samples = &mut set.samples[line.samples.start as usize..line.samples.end as usize];
        let overhangs = samples.iter().map(|sample| {
            let vertex = &set.vertices[sample.vertex as usize];
            let step = f64::from(sample.depth_step) / self.scene.view.pixel_size(vertex.depth);
            let (edge, page) = (vertex.surface.half_edge, f64::from(self.scene.view.size.y));
            match (step / (FULL_STEP * page)) as f32 {
                1.0.. => 1.0,
                share => match overhang(&surface, edge) {
                    1.0.. => 1.0,
                    own => own.max(share).max(surface.folding(edge).min(1.0) as f32),
                },
            }
        });
        let overhangs: Vec<f32> = overhangs.collect();
        for (k, sample) in samples.iter_mut().enumerate() {
            let near = &overhangs[k.saturating_sub(REACH)..overhangs.len().min(k + REACH + 1)];
            sample.importance = near.iter().copied().fold(0.0, f32::max);
        }
    }
}

/// Walks from a contour's edge to the vertex behind it that faces away the most.
fn overhang(surface: &Surface, edge: HalfEdge) -> f32 {
    let Some(twin) = surface.twin(edge) else {
        return 1.0;
    };
    // The back of an open surface turns its front to the far side.
    let sign = if surface.is_concave(edge, twin) {
        -1.0
    } else {
        1.0
    };
    let away = |vertex: u32| -sign * surface.smooth_facing(vertex) / FULL_OVERHANG;
    let is_behind = sign * f64::from(surface.facing(edge.face())) <= 0.0;
    let mut entry = if is_behind { edge } else { twin };
    let [mut from, mut to] = [0, 1].map(|k| away(surface.corners(entry)[k]));
    let (mut steps, mut faces) = (0, 0);
    while faces < USUAL_FAN {
        let apex = away(surface.corners(entry)[2]);
        (steps, faces) = if apex > from.max(to) {
            (steps + 1, 0)
        } else {
            (steps, faces + 1)
        };
        if apex.max(from).max(to) >= 1.0 || steps == MOST_STEPS {
            return 1.0;
        }
        // The walk turns about the better end, until it finds a better vertex or comes back.
        let turn;
        (turn, from, to) = if to > from {
            (1, apex, to)
        } else {
            (2, from, apex)
        };
        let exit = HalfEdge::new(entry.face(), (entry.edge() + turn) % 3);
        match surface.twin(exit) {
            Some(next) if !surface.faces[exit.face().index()].is_sharp(exit.edge()) => entry = next,
            _ => return 1.0,
        }
    }
    from.max(to).max(0.0) as f32
}
