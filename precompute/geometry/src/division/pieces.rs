//! A mesh's bodies as people would count them: a cavity belongs to the solid round it, specks to the
//! scan that shed them, and open patches to each other where their borders touch.

use rustc_hash::FxHashMap;

use super::scale::Extent;
use crate::NONE;
use crate::components::sums;
use crate::runs::tabulate;
use crate::sets::Sets;
use crate::surface::Surface;
use crate::tree::{Aabb, Tree};

/// Only a body of this many faces can be a scan with debris.
const LEAST_HOST_FACES: usize = 2000;
/// Debris has less than this share of its host's faces and of its area: if it is open, and if it is
/// closed, as a small part of an assembly would be too.
const DEBRIS_SHARES: [f32; 2] = [0.02, 0.002];
/// Its faces are at least this share of the size of its host's, since one scanner made both.
const DEBRIS_FACE_AREA: f32 = 1.0 / 256.0;
/// It lies within this share of its host's size of the host's box.
const DEBRIS_REACH: f32 = 0.25;

/// In the order in which the file begins them.
pub struct Pieces {
    pub extents: Vec<Extent>,
    of_body: Vec<u32>,
}

impl Pieces {
    /// `None` unless there are several.
    pub fn of(surface: &Surface) -> Option<Self> {
        let (mesh, count) = (&surface.mesh, surface.bodies.list.len());
        if count < 2 {
            return None;
        }
        let labels = tabulate(mesh.faces.len(), |face| body_of(surface, face));
        let bodies = sums(&labels, count, |faces| Extent::of(mesh, faces));
        let is_closed = |body: &Extent| surface.bodies.are_closed(&[body.first.1]);
        let closed: Vec<bool> = bodies.iter().map(is_closed).collect();
        let mut sets = Sets::new(count);
        join_at_borders(surface, &mut sets);
        join_cavities(surface, &bodies, &closed, &mut sets);
        join_debris(&bodies, &closed, &mut sets);

        let (sets, count) = sets.labels();
        let mut extents = vec![Extent::default(); count];
        for (&set, body) in sets.iter().zip(bodies) {
            extents[set as usize] += body;
        }
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_unstable_by_key(|&set| extents[set].first);
        let mut places = vec![0; count];
        order
            .iter()
            .zip(0..)
            .for_each(|(&set, place)| places[set] = place);
        (count > 1).then(|| Self {
            extents: order.iter().map(|&set| extents[set]).collect(),
            of_body: sets.iter().map(|&set| places[set as usize]).collect(),
        })
    }

    pub fn of_faces(&self, surface: &Surface) -> Vec<u32> {
        let piece = |face| self.of_body[body_of(surface, face) as usize];
        tabulate(surface.mesh.faces.len(), piece)
    }

    /// For each of the file's triangles and wires, the part of its piece. Wires, and faces that
    /// mending dropped, go with a piece that they touch. Other wires make a part of their own.
    pub fn parts_of_elements(&self, surface: &Surface, parts: &[u32]) -> Vec<u32> {
        let (mesh, raw) = (&surface.mesh, surface.mesh.raw);
        let mut elements = vec![NONE; raw.triangles.len()];
        let mut of_vertex = vec![NONE; mesh.positions.len()];
        for (face, piece) in self.of_faces(surface).into_iter().enumerate() {
            let part = parts[piece as usize];
            elements[mesh.sources[face] as usize] = part;
            mesh.faces[face]
                .iter()
                .for_each(|&corner| of_vertex[corner as usize] = part);
        }
        let touched = |corners: &[u32]| {
            let vertices = corners
                .iter()
                .map(|&corner| mesh.vertex_of_raw[corner as usize]);
            let parts = vertices.filter_map(|vertex| of_vertex.get(vertex as usize));
            parts.copied().min().unwrap_or(NONE)
        };
        for (part, corners) in elements.iter_mut().zip(&raw.triangles) {
            if *part == NONE {
                *part = Some(touched(corners))
                    .filter(|&part| part != NONE)
                    .unwrap_or(parts[0]);
            }
        }
        elements.extend(raw.wires.iter().map(|ends| touched(ends)));
        elements
    }
}

fn body_of(surface: &Surface, face: usize) -> u32 {
    surface.bodies.index(3 * face as u32) as u32
}

fn join_at_borders(surface: &Surface, sets: &mut Sets) {
    let mut seen = FxHashMap::default();
    for &half in &surface.borders {
        let body = surface.bodies.index(half) as u32;
        sets.join(body, *seen.entry(surface.mesh.origin(half)).or_insert(body));
    }
}

/// A cavity is closed, and the file winds it against the smallest closed body whose box holds it.
fn join_cavities(surface: &Surface, bodies: &[Extent], closed: &[bool], sets: &mut Sets) {
    let (mesh, raw) = (&surface.mesh, surface.mesh.raw);
    let was_outward = |body: &Extent| {
        let (source, face) = body.first;
        let [a, b, c] = raw.triangles[source as usize].map(|corner| raw.positions[corner as usize]);
        (b - a)
            .cross(c - a)
            .dot(mesh.normal(face as usize).as_dvec3())
            > 0.0
    };
    let solids = bodies
        .iter()
        .zip(0..)
        .filter(|&(_, body)| closed[body as usize]);
    let solids: Vec<(u32, bool)> = solids.map(|(own, body)| (body, was_outward(own))).collect();
    if solids.iter().all(|solid| solid.1 == solids[0].1) {
        return;
    }
    let boxes: Vec<Aabb> = solids
        .iter()
        .map(|solid| bodies[solid.0 as usize].bounds)
        .collect();
    let tree = Tree::new(&boxes);
    // The whole file may be inside out. Its largest solid is no cavity, and shows which way that is.
    let size = |solid: u32| boxes[solid as usize].size().element_sum().to_bits();
    let largest = (0..solids.len() as u32).max_by_key(|&solid| size(solid));
    let outward = largest.is_some_and(|solid| solids[solid as usize].1);
    for (&(body, winding), inner) in solids.iter().zip(&boxes) {
        if winding != outward {
            let holds =
                |outer: &Aabb| (outer.low.cmplt(inner.low) & inner.high.cmplt(outer.high)).all();
            let mut around = Vec::new();
            tree.search_where(holds, |solid| around.push(solid));
            around.retain(|&solid| solids[solid as usize].1 == outward);
            if let Some(solid) = around.into_iter().min_by_key(|&solid| size(solid)) {
                sets.join(body, solids[solid as usize].0);
            }
        }
    }
}

fn join_debris(bodies: &[Extent], closed: &[bool], sets: &mut Sets) {
    let densest = bodies.iter().zip(0..).max_by_key(|(body, _)| body.faces);
    let Some((host, number)) = densest.filter(|(host, _)| host.faces >= LEAST_HOST_FACES) else {
        return;
    };
    let reach = host.bounds.grown(DEBRIS_REACH * host.size());
    for ((body, &is_closed), index) in bodies.iter().zip(closed).zip(0..) {
        let (faces, area) = (body.faces as f32 / host.faces as f32, body.area / host.area);
        if faces.max(area) < DEBRIS_SHARES[usize::from(is_closed)]
            && area > DEBRIS_FACE_AREA * faces
            && reach.overlaps(&body.bounds)
        {
            sets.join(index, number);
        }
    }
}
