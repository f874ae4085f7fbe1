//! Splits a part's surface along planes, and closes it where it is cut.

use drypoint_cache::{LineKind, Part};
use drypoint_import::RawMesh;
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::sheets::Sheets;
use super::{Keep, Plane, cap};
use crate::lines::segments;
use crate::regions::{add_vertex, vertices_of};

/// A face of the part, a piece of one, or a piece of a cut face.
#[derive(Clone, Copy)]
struct Piece {
    corners: [u32; 3],
    material: u16,
    /// The part's face that it comes from. A cut face names one on its rim.
    source: u32,
}

/// An edge in the plane, directed as its face runs, and that face's source.
pub type RimEdge = ([DVec3; 2], u32);

/// What `planes` leave of a part, or `None` if they take nothing. The cut face in plane `k` has the
/// material slot `first_cap + k`.
pub fn cut(part: &Part, planes: &[Plane], keep: Keep, first_cap: u16) -> Option<RawMesh> {
    let geometry = &part.geometry;
    let (mut mesh, sheets) = (vertices_of(geometry), Sheets::of(geometry));
    let regions = &geometry.regions;
    let body_of = |edge: &RimEdge| {
        let region = regions.of_face.get(edge.1 as usize);
        region.filter(|_| !regions.are_groups).copied()
    };
    let is_cap = |piece: &Piece| piece.material >= first_cap;
    let piece = |(face, source): (&drypoint_cache::Face, u32)| Piece {
        corners: face.corners,
        material: face.material,
        source,
    };
    // The solid that further planes go on to cut: what stays, or in a cutaway what goes.
    let mut solid: Vec<Piece> = geometry.faces.iter().zip(0..).map(piece).collect();
    let mut kept = Vec::new();
    for (plane, material) in planes.iter().zip(first_cap..) {
        let mut splitter = Splitter::new(&mut mesh, plane);
        let (mut sides, mut rim) = ([Vec::new(), Vec::new()], Vec::new());
        for piece in solid {
            if let Some([from, to]) = splitter.split(piece, &mut sides) {
                // A cut face looks into the solid that a cutaway takes.
                let looks_in = keep == Keep::BehindAny && is_cap(&piece);
                rim.push((if looks_in { [to, from] } else { [from, to] }, piece.source));
            }
        }
        let [behind, beyond] = sides;
        solid = match keep {
            Keep::BehindAll => behind,
            Keep::BehindAny => {
                kept.extend(behind.into_iter().filter(|piece| !is_cap(piece)));
                beyond
            }
        };
        // Bodies are capped one by one, so that one within another makes no hole in it.
        rim.sort_by_key(body_of);
        for rim in rim.chunk_by(|a, b| body_of(a) == body_of(b)) {
            let faces = cap::cap(&mut mesh, rim, plane.normal, &sheets);
            solid.extend(faces.into_iter().map(|(corners, source)| Piece {
                corners,
                material,
                source,
            }));
        }
    }
    let (wires, are_wires_cut) = cut_wires(part, planes, keep);
    if keep == Keep::BehindAny {
        if solid.is_empty() && !are_wires_cut {
            return None;
        }
        solid.retain(is_cap);
    }
    kept.append(&mut solid);
    mesh.triangles = kept.iter().map(|piece| piece.corners).collect();
    mesh.face_materials = kept.iter().map(|piece| piece.material).collect();
    for ends in wires {
        let wire = ends.map(|end| add_vertex(&mut mesh, end, DVec3::ZERO));
        mesh.wires.push(wire);
    }
    let region = |piece: &Piece| regions.of_face.get(piece.source as usize).copied();
    mesh.element_groups = kept.iter().map_while(region).collect();
    if let Some(&last) = mesh.element_groups.last() {
        let count = mesh.triangles.len() + mesh.wires.len();
        mesh.element_groups.resize(count, last);
    }
    Some(mesh)
}

struct Splitter<'a> {
    heights: Vec<f64>,
    crossings: FxHashMap<[u32; 2], u32>,
    mesh: &'a mut RawMesh,
}

impl<'a> Splitter<'a> {
    /// Vertices that are all but on the plane are moved onto it.
    fn new(mesh: &'a mut RawMesh, plane: &Plane) -> Self {
        let height = |position: &mut DVec3| {
            let height = plane.height(*position);
            if height == 0.0 {
                *position -= plane.normal * (plane.normal.dot(*position) - plane.offset);
            }
            height
        };
        Self {
            heights: mesh.positions.iter_mut().map(height).collect(),
            crossings: FxHashMap::default(),
            mesh,
        }
    }

    /// Adds what lies behind the plane to the first of `sides`, and the rest to the second. Gives
    /// the edge that the first has in the plane.
    fn split(&mut self, piece: Piece, sides: &mut [Vec<Piece>; 2]) -> Option<[DVec3; 2]> {
        let is_beyond = piece.corners.map(|at| self.heights[at as usize] >= 0.0);
        let Some(lone) = (0..3).find(|&k| {
            is_beyond[k] != is_beyond[(k + 1) % 3] && is_beyond[k] != is_beyond[(k + 2) % 3]
        }) else {
            sides[usize::from(is_beyond[0])].push(piece);
            return None;
        };
        let ([a, b, c], is_beyond) = (
            [0, 1, 2].map(|k| piece.corners[(lone + k) % 3]),
            is_beyond[lone],
        );
        let [p, q] = [b, c].map(|other| match is_beyond {
            true => self.crossing(other, a),
            false => self.crossing(a, other),
        });
        for (corners, is_beyond) in [
            ([a, p, q], is_beyond),
            ([p, b, c], !is_beyond),
            ([p, c, q], !is_beyond),
        ] {
            if (0..3).all(|k| corners[k] != corners[(k + 1) % 3]) {
                sides[usize::from(is_beyond)].push(Piece { corners, ..piece });
            }
        }
        let ends = if is_beyond { [q, p] } else { [p, q] };
        let ends = ends.map(|end| self.mesh.positions[end as usize]);
        (ends[0] != ends[1]).then_some(ends)
    }

    /// The vertex where an edge meets the plane. It is always measured from the end behind it,
    /// so the two sides of a crease get the same position.
    fn crossing(&mut self, behind: u32, beyond: u32) -> u32 {
        let (a, b) = (behind as usize, beyond as usize);
        if self.heights[b] == 0.0 {
            return beyond;
        }
        *self.crossings.entry([behind, beyond]).or_insert_with(|| {
            let mesh = &mut *self.mesh;
            let share = self.heights[a] / (self.heights[a] - self.heights[b]);
            let normal = mesh.normals[a].lerp(mesh.normals[b], share as f32);
            let position = mesh.positions[a].lerp(mesh.positions[b], share);
            let index = add_vertex(mesh, position, normal.normalize_or_zero().into());
            if let Some(&color) = mesh.colors.get(a) {
                mesh.colors[index as usize] = color;
            }
            index
        })
    }
}

/// What is left of the file's own lines, and whether any was lost.
fn cut_wires(part: &Part, planes: &[Plane], keep: Keep) -> (Vec<[DVec3; 2]>, bool) {
    let (lines, mut wires, mut is_cut) = (&part.geometry.lines, Vec::new(), false);
    for (_, first) in segments(lines).filter(|(line, _)| line.kinds.contains(LineKind::Wire)) {
        let ends = [first, first + 1].map(|point| lines.points[point].position.as_dvec3());
        // The stretch that is behind every plane, or in a cutaway beyond every one.
        let (mut from, mut to) = (0f64, 1f64);
        for plane in planes {
            let [a, b] = ends.map(|end| plane.height(end));
            match [a, b].map(|height| (height < 0.0) == (keep == Keep::BehindAll)) {
                [true, true] => {}
                [true, false] => to = to.min(a / (a - b)),
                [false, true] => from = from.max(a / (a - b)),
                [false, false] => to = 0.0,
            }
        }
        let stretches = match keep {
            Keep::BehindAll => vec![[from, to]],
            Keep::BehindAny if from < to => vec![[0.0, from], [to, 1.0]],
            Keep::BehindAny => vec![[0.0, 1.0]],
        };
        is_cut |= stretches != [[0.0, 1.0]];
        let stretches = stretches.into_iter().filter(|[from, to]| from < to);
        wires.extend(stretches.map(|own| own.map(|share| ends[0].lerp(ends[1], share))));
    }
    (wires, is_cut)
}
