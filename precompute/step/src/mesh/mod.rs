//! Tessellates a B-rep. Each edge is cut into segments once, for both its faces, so the mesh is
//! as watertight as the B-rep.

mod chart;
mod face;
mod joins;
mod outline;
mod polyline;
mod seams;
mod spacing;
mod triangulate;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use self::face::{Meshed, Mesher, Outcome};
pub use self::joins::Join;
use self::outline::Vertex;
use self::polyline::{Polyline, Refinement};
use self::spacing::Tolerance;
use self::triangulate::Patch;
use crate::brep::{Brep, Face};
use crate::{Color, Error};

/// How many times faces may ask for finer edges.
const MOST_ROUNDS: usize = 8;

/// Triangles are anticlockwise from outside. Some positions may be unused.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Those of the true surfaces. Zero where there is none.
    pub normals: Vec<Vec3>,
    /// For each triangle, its corners' indices into `normals`.
    pub normal_indices: Vec<[u32; 3]>,
    /// For each triangle, its face.
    pub faces: Vec<u32>,
    /// For each face.
    pub colors: Vec<Option<Color>>,
    /// The segments along which faces meet. `None` if the file has only facets, whose edges mean nothing.
    pub edges: Option<Vec<([u32; 2], Join)>>,
    /// The segments of curves that bound no face.
    pub wires: Vec<[u32; 2]>,
    /// Of the true faces, which is a little more than that of the triangles.
    pub area: f64,
    /// The faces that are left out, and why.
    pub lost: Vec<Error>,
}

/// A face of some edge, and whether its loop runs forward along that, seen from outside.
type Use = (usize, bool);

pub fn tessellate(brep: &Brep, chord: f64) -> Mesh {
    let share = chord / brep.size();
    let tolerance = Tolerance { chord, share };

    let mut uses = vec![Vec::new(); brep.edges.len()];
    for (index, face) in brep.faces.iter().enumerate() {
        for coedge in face.coedges() {
            uses[coedge.edge as usize].push((index, coedge.is_forward == face.is_forward));
        }
    }
    let (polylines, outcomes) = mesh_faces(brep, &uses, tolerance);
    let runs_forward = |(face, is_forward): Use| {
        is_forward
            != matches!(
                outcomes[face],
                Outcome::Done(Meshed {
                    is_reversed: true,
                    ..
                })
            )
    };
    let join = |(edge, uses): (_, &Vec<Use>)| match uses[..] {
        _ if brep.is_faceted => None,
        [] | [_] => None,
        [(a, _), (b, _)] if a == b => {
            joins::is_sharp_seam(edge, &brep.faces[a]).then_some(Join::Sharp)
        }
        [a, b] => {
            let faces = [a, b].map(|side| &brep.faces[side.0]);
            Some(joins::between(
                brep,
                edge,
                faces,
                runs_forward(a) == runs_forward(b),
            ))
        }
        _ => Some(Join::Sharp),
    };
    let joins = Vec::from_par_iter(brep.edges.par_iter().zip(&uses).map(join));

    let mut mesh = Mesh {
        positions: brep.vertices.clone(),
        lost: brep.lost.clone(),
        ..Mesh::default()
    };
    // For each edge, the indices of the points of its polyline.
    let mut indices = Vec::with_capacity(polylines.len());
    for (edge, Polyline { points, .. }) in brep.edges.iter().zip(&polylines) {
        let first = mesh.positions.len() as u32;
        mesh.positions.extend(&points[1..points.len() - 1]);
        let between = first..mesh.positions.len() as u32;
        indices.push(Vec::from_iter(
            [edge.ends[0]]
                .into_iter()
                .chain(between)
                .chain([edge.ends[1]]),
        ));
    }
    for (face, outcome) in brep.faces.iter().zip(outcomes) {
        match outcome {
            Outcome::Done(Meshed { patch, area, .. }) => {
                mesh.add(face, &patch, &indices);
                mesh.area += area;
            }
            Outcome::Failed(cause) => mesh.lost.push(Error::new(Some(face.entity), cause)),
            Outcome::Needs(_) => unreachable!("the last round asks for nothing"),
        }
    }
    let segments = |edge: usize| indices[edge].array_windows::<2>().copied();
    let joined = joins
        .iter()
        .enumerate()
        .filter_map(|(edge, &join)| Some((edge, join?)));
    let joined = joined.flat_map(|(edge, join)| segments(edge).map(move |ends| (ends, join)));
    mesh.edges = (!brep.is_faceted).then(|| joined.collect());
    mesh.wires = brep
        .wires
        .iter()
        .flat_map(|&edge| segments(edge as usize))
        .collect();
    mesh
}

/// A face whose edges are too coarse has them divided, and it and its neighbours are meshed again.
fn mesh_faces(
    brep: &Brep,
    uses: &[Vec<Use>],
    tolerance: Tolerance,
) -> (Vec<Polyline>, Vec<Outcome>) {
    let polylines = brep
        .edges
        .par_iter()
        .map(|edge| Polyline::new(brep, edge, tolerance));
    let mut polylines: Vec<Polyline> = polylines.collect();
    let mut outcomes: Vec<_> = brep
        .faces
        .iter()
        .map(|_| Outcome::Needs(Vec::new()))
        .collect();
    for round in 0..=MOST_ROUNDS {
        let mesher = Mesher {
            brep,
            polylines: &polylines,
            tolerance,
            may_refine: round < MOST_ROUNDS,
        };
        let faces = outcomes.par_iter_mut().zip(&brep.faces);
        let waiting = faces.filter(|(outcome, _)| matches!(outcome, Outcome::Needs(_)));
        waiting.for_each(|(outcome, face)| *outcome = mesher.mesh(face));

        let mut refinements = Vec::new();
        for outcome in &mut outcomes {
            if let Outcome::Needs(needs) = outcome {
                refinements.append(needs);
            }
        }
        if refinements.is_empty() {
            break;
        }
        refinements.sort_by_key(Refinement::edge);
        for run in refinements.chunk_by(|a, b| a.edge() == b.edge()) {
            let edge = run[0].edge() as usize;
            polylines[edge] = polylines[edge].refined(brep, &brep.edges[edge], run);
            uses[edge]
                .iter()
                .for_each(|&(face, _)| outcomes[face] = Outcome::Needs(Vec::new()));
        }
    }
    (polylines, outcomes)
}

impl Mesh {
    /// `on_edges` has the indices of each edge's points.
    fn add(&mut self, face: &Face, patch: &Patch, on_edges: &[Vec<u32>]) {
        let (first_inner, first_normal) = (self.positions.len(), self.normals.len() as u32);
        let mut indices = Vec::with_capacity(patch.points.len());
        for point in &patch.points {
            indices.push(match point.vertex {
                Vertex::OfBrep(vertex) => vertex,
                Vertex::OnEdge(edge, place) => on_edges[edge as usize][place as usize],
                Vertex::Inner(number) => {
                    let index = first_inner + number as usize;
                    self.positions
                        .resize(self.positions.len().max(index + 1), point.position);
                    self.positions[index] = point.position;
                    index as u32
                }
            });
            let outward = if face.is_forward {
                point.normal
            } else {
                -point.normal
            };
            self.normals.push(outward.as_vec3());
        }
        for &[a, b, c] in &patch.triangles {
            let corners = if face.is_forward {
                [a, b, c]
            } else {
                [a, c, b]
            };
            self.triangles
                .push(corners.map(|corner| indices[corner as usize]));
            self.normal_indices
                .push(corners.map(|corner| first_normal + corner));
        }
        self.faces
            .resize(self.triangles.len(), self.colors.len() as u32);
        self.colors.push(face.color);
    }
}
