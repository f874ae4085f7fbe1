//! Removes the lines where one part's surface carries straight on into another's.

use drypoint_cache::{LineKind, LinePoint, Model, Part};
use glam::{DVec3, IVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::lines::{LinesBuilder, segments};
use crate::rearranged;

/// Edges coincide if they lie within this share of the model's size.
const TOLERANCE: f64 = 1e-4;
/// Cells along the model's diagonal, for finding edges near each other.
const CELLS: f64 = 256.0;
/// The cosine of the angle within which faces are flush, or lie against each other: 10 degrees.
const FLUSH_COS: f64 = 0.985;

/// A segment of a crease, in the file's coordinates.
struct Edge {
    instance: usize,
    first_point: usize,
    ends: [DVec3; 2],
    normals: [DVec3; 2],
}

impl Edge {
    /// The stretch of this edge, from 0 to 1, along which `other` makes it a seam: on one side the
    /// two parts are flush, and on the other they lie against each other.
    fn seam_with(&self, other: &Self, tolerance: f64) -> Option<[f64; 2]> {
        let cos = |own: usize, theirs: usize| self.normals[own].dot(other.normals[theirs]);
        let meets =
            |(a, b): (usize, usize)| cos(a, b) > FLUSH_COS && cos(1 - a, 1 - b) < -FLUSH_COS;
        if ![(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().any(meets) {
            return None;
        }
        let chord = self.ends[1] - self.ends[0];
        let [a, b] = other
            .ends
            .map(|end| (end - self.ends[0]).dot(chord) / chord.length_squared());
        let shared = [a.min(b).max(0.0), a.max(b).min(1.0)];
        let is_on_both = |share: f64| {
            let theirs = other.ends[0].lerp(other.ends[1], (share - a) / (b - a));
            theirs.distance(self.ends[0] + chord * share) <= tolerance
        };
        (shared[0] < shared[1] && shared.into_iter().all(is_on_both)).then_some(shared)
    }
}

/// The model without the creases that two parts share where their surfaces are flush.
pub fn without_seams(model: &Model) -> Model {
    let size = model.bounds[0].distance(model.bounds[1]);
    let (edges, tolerance) = (creases(model), TOLERANCE * size);
    let cells = by_cell(&edges, model.bounds[0], size / CELLS, tolerance);
    let found: Vec<(usize, [f64; 2])> = cells
        .par_iter()
        .flat_map_iter(|(_, near)| {
            let pairs = near.iter().flat_map(|&a| near.iter().map(move |&b| (a, b)));
            let pairs = pairs.filter(|&(a, b)| edges[a].instance != edges[b].instance);
            pairs.filter_map(|(a, b)| Some((a, edges[a].seam_with(&edges[b], tolerance)?)))
        })
        .collect();
    let mut seams = vec![Seams::default(); model.instances.len()];
    for (edge, stretch) in found {
        let edge = &edges[edge];
        seams[edge.instance]
            .entry(edge.first_point)
            .or_default()
            .push(stretch);
    }
    let instances = model.instances.iter().zip(seams).map(|(instance, seams)| {
        let least = tolerance / instance.transform.matrix3.x_axis.length();
        let part = (!seams.is_empty()).then(|| without(&model.parts[instance.part], seams, least));
        (instance.clone(), part)
    });
    rearranged(model, instances)
}

/// The stretches to leave out of each segment, by the index of its first point.
type Seams = FxHashMap<usize, Vec<[f64; 2]>>;

fn creases(model: &Model) -> Vec<Edge> {
    let mut edges = Vec::new();
    for (index, instance) in model.instances.iter().enumerate() {
        let (lines, transform) = (
            &model.parts[instance.part].geometry.lines,
            instance.transform,
        );
        let creases = segments(lines).filter(|(line, _)| line.kinds.contains(LineKind::Crease));
        edges.extend(creases.map(|(_, first_point)| {
            let points = [first_point, first_point + 1].map(|point| lines.points[point]);
            let normals = points[0].normals.map(|normal| normal.get().as_dvec3());
            Edge {
                instance: index,
                first_point,
                ends: points.map(|point| transform.transform_point3(point.position.into())),
                normals: normals.map(|normal| (transform.matrix3 * normal).normalize()),
            }
        }));
    }
    edges
}

/// The edges that pass within `reach` of each cell.
fn by_cell(edges: &[Edge], origin: DVec3, cell: f64, reach: f64) -> FxHashMap<IVec3, Vec<usize>> {
    let mut cells: FxHashMap<IVec3, Vec<usize>> = FxHashMap::default();
    for (index, Edge { ends: [a, b], .. }) in edges.iter().enumerate() {
        let steps = (a.distance(*b) / cell).ceil();
        for step in 0..steps as usize {
            let [from, to] = [step, step + 1].map(|step| a.lerp(*b, step as f64 / steps) - origin);
            let corners = [from.min(to) - reach, from.max(to) + reach];
            let [low, high] = corners.map(|corner| (corner / cell).floor().as_ivec3());
            for x in low.x..=high.x {
                for (y, z) in (low.y..=high.y).flat_map(|y| (low.z..=high.z).map(move |z| (y, z))) {
                    let near = cells.entry(IVec3::new(x, y, z)).or_default();
                    near.extend((near.last() != Some(&index)).then_some(index));
                }
            }
        }
    }
    cells
}

/// `part` with what is left of its lines. Leftovers no longer than `least` go too.
fn without(part: &Part, mut seams: Seams, least: f64) -> Part {
    let points = &part.geometry.lines.points;
    let mut lines = LinesBuilder::default();
    // The point at which the last segment added ended, if it ended at one.
    let mut reached = None;
    for (line, first) in segments(&part.geometry.lines) {
        let (start, end) = (points[first], points[first + 1].position);
        let mut gaps = seams.remove(&first).unwrap_or_default();
        let least = if gaps.is_empty() {
            0.0
        } else {
            least / f64::from(start.position.distance(end))
        };
        gaps.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mut from = 0.0;
        for [to, resume] in gaps.into_iter().chain([[1.0, 1.0]]) {
            if to - from > least {
                let [position, end] =
                    [from, to].map(|share| start.position.lerp(end, share as f32));
                let continues = from == 0.0 && reached == Some(first);
                lines.push(line.kinds, LinePoint { position, ..start }, end, continues);
                reached = (to == 1.0).then_some(first + 1);
            }
            from = resume.max(from);
        }
    }
    lines.finish(part)
}
