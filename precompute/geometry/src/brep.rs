//! Takes creases and tangent edges from the B-rep that a mesh was cut from, where there is one.

use drypoint_cache::{Face, LineKind};
use drypoint_import::Join;
use rustc_hash::FxHashMap;

use crate::mesh::face_of;
use crate::surface::Surface;
use crate::{Findings, Params, creases};

/// The cosine of the bend over which faces that the B-rep does not join, but which touch, are
/// taken to meet in a crease. It is more than one step of a tessellated curve.
const TOUCHING_CREASE: f32 = 0.94;

/// The mesh's edges that lie along the B-rep's, each by its lower half-edge.
pub struct Edges(Vec<(u32, Join)>);

fn sorted([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

/// A B-rep's tessellation is as sparse as its tolerance allows, and its tangent edges say what
/// curvature lines would.
fn mark_faces(surface: &mut Surface) {
    for flags in &mut surface.flags {
        *flags |= Face::FACETED | Face::TRUE_NORMALS;
    }
}

impl Edges {
    /// `None` if the mesh has no B-rep.
    pub fn of(surface: &Surface) -> Option<Self> {
        let (mesh, raw) = (&surface.mesh, surface.mesh.raw);
        if raw.brep_faces.is_empty() {
            return None;
        }
        let welded = |ends: &[u32; 2]| sorted(ends.map(|end| mesh.vertex_of_raw[end as usize]));
        let segments = raw.brep_edges.iter().map(welded);
        let listed: FxHashMap<_, _> = segments.zip(raw.brep_joins.iter().copied()).collect();
        let listed_join = |half: u32| listed.get(&sorted(mesh.ends(half))).copied();
        let faces = |half: u32| {
            let sides = [half, surface.twin(half)];
            sorted(sides.map(|side| raw.brep_faces[mesh.sources[face_of(side)] as usize]))
        };
        let halves = surface.select_edges(|half| {
            let [a, b] = faces(half);
            a != b || listed_join(half).is_some()
        });

        // Mending may have cut a segment. Its pieces join as the same two faces do elsewhere.
        let mut between = FxHashMap::default();
        for &half in &halves {
            if let Some(join) = listed_join(half) {
                let held = between.entry(faces(half)).or_insert(join);
                *held = join.max(*held);
            }
        }
        let join = |half: u32| {
            let known = listed_join(half).or_else(|| between.get(&faces(half)).copied());
            known.unwrap_or(match surface.cos_bend(half) < TOUCHING_CREASE {
                true => Join::Sharp,
                false => Join::Seam,
            })
        };
        let joined = halves.iter().map(|&half| (half, join(half)));
        Some(Self(joined.collect()))
    }

    fn with(&self, wanted: Join) -> impl Iterator<Item = u32> {
        let edges = self.0.iter().filter(move |&&(_, join)| join == wanted);
        edges.map(|&(half, _)| half)
    }

    /// A sharp edge that is under the caller's crease angle is drawn as a tangent one.
    pub fn mark(&self, surface: &mut Surface, params: &Params, findings: &mut Findings) {
        let mut steep = Vec::new();
        match params.crease_angle {
            Some(_) => {
                steep = creases::steep(surface, params);
                creases::mark_steep(surface, &steep, params);
            }
            None => surface.add_creases(self.with(Join::Sharp)),
        }
        creases::count(surface, &steep, findings);
        mark_faces(surface);
        for half in self.with(Join::Tangent).chain(self.with(Join::Sharp)) {
            if !surface.is_sharp(half) {
                surface.mark(half, LineKind::Tangent);
            }
        }
    }
}
