//! Winds each shell consistently, and outward where it has an inside.

use glam::DVec3;
use rayon::prelude::*;

use crate::adjacency::Adjacency;
use crate::mesh::{Mesh, face_of};
use crate::{Finding, Findings, GRAIN, NONE};

/// Where this share of a shell's area disagrees with the rest, the file's winding means nothing.
const MIXED: f64 = 0.25;

/// The pieces that hang together across edges of exactly two faces.
pub struct Shells {
    pub of_face: Vec<u32>,
    /// For each shell as now wound, six times the signed volume between it and the origin.
    pub volumes: Vec<f64>,
    pub areas: Vec<f64>,
}

/// Sums over a shell's faces, wound as its first one is.
#[derive(Default)]
struct Measures {
    area: f64,
    /// The area that the file winds the other way.
    turned_area: f64,
    rim: f64,
    /// Twice the vector area.
    normal: DVec3,
    /// The first moment of the area.
    moment: DVec3,
    volume: f64,
}

impl Measures {
    fn is_inside_out(&self) -> bool {
        let turned = self.turned_area / self.area;
        let encloses = self.rim * self.rim < self.area;
        if encloses || (MIXED..1.0 - MIXED).contains(&turned) {
            self.volume < self.normal.dot(self.moment) / self.area
        } else {
            turned > 0.5
        }
    }
}

/// Twins that still run the same way afterwards, as on a Möbius strip, are returned.
pub fn orient(
    mesh: &mut Mesh,
    adjacency: &mut Adjacency,
    findings: &mut Findings,
) -> (Shells, Vec<u32>) {
    let mut of_face = vec![NONE; mesh.faces.len()];
    let mut turned = vec![false; mesh.faces.len()];
    let (mut count, mut queue, mut twisted) = (0, std::collections::VecDeque::new(), Vec::new());
    for seed in 0..mesh.faces.len() {
        if of_face[seed] != NONE {
            continue;
        }
        of_face[seed] = count;
        queue.push_back(seed as u32);
        while let Some(face) = queue.pop_front() {
            for (twin, half) in adjacency.twins[face as usize].into_iter().zip(face * 3..) {
                if twin == NONE {
                    continue;
                }
                let other = face_of(twin);
                let turn = turned[face as usize] ^ (mesh.origin(half) == mesh.origin(twin));
                if of_face[other] == NONE {
                    (of_face[other], turned[other]) = (count, turn);
                    queue.push_back(other as u32);
                } else if turned[other] != turn {
                    twisted.push(half);
                }
            }
        }
        count += 1;
    }

    let mut shells: Vec<Measures> = (0..count).map(|_| Measures::default()).collect();
    for face in 0..mesh.faces.len() {
        let shell = &mut shells[of_face[face] as usize];
        let [a, b, c] = mesh.triangle(face).map(|corner| corner.as_dvec3());
        let normal = (b - a).cross(c - a) * if turned[face] { -1.0 } else { 1.0 };
        let area = normal.length() / 2.0;
        shell.area += area;
        shell.turned_area += if turned[face] { area } else { 0.0 };
        shell.normal += normal;
        shell.moment += (a + b + c) * (area / 3.0);
        shell.volume += normal.dot(a);
    }
    for &half in adjacency
        .borders
        .iter()
        .chain(adjacency.junctions.iter().flatten())
    {
        shells[of_face[face_of(half)] as usize].rim += f64::from(mesh.along(half).length());
    }
    let inside_out: Vec<bool> = shells.iter().map(Measures::is_inside_out).collect();
    for (turned, &shell) in turned.iter_mut().zip(&of_face) {
        *turned ^= inside_out[shell as usize];
    }
    let flips = turned.iter().filter(|&&turned| turned).count();
    findings.add(Finding::FlippedFaces, flips);
    findings.add(Finding::TwistedEdges, twisted.len() / 2);
    if flips > 0 {
        turn_over(mesh, adjacency, &turned, &mut twisted);
    }
    let volumes = shells
        .iter()
        .zip(inside_out)
        .map(|(shell, flip)| if flip { -shell.volume } else { shell.volume });
    (
        Shells {
            of_face,
            volumes: volumes.collect(),
            areas: shells.iter().map(|shell| shell.area).collect(),
        },
        twisted,
    )
}

/// Swapping a face's last two corners swaps its first and last edges.
fn turn_over(mesh: &mut Mesh, adjacency: &mut Adjacency, turned: &[bool], twisted: &mut [u32]) {
    let renumber = |half: &mut u32| {
        if turned.get(face_of(*half)) == Some(&true) {
            *half = *half / 3 * 3 + 2 - *half % 3;
        }
    };
    let faces = (&mut mesh.faces, &mut adjacency.twins, turned).into_par_iter();
    faces
        .with_min_len(GRAIN)
        .for_each(|(corners, twins, &turned)| {
            twins.iter_mut().for_each(renumber);
            if turned {
                corners.swap(1, 2);
                twins.swap(0, 2);
            }
        });
    let listed = adjacency
        .junctions
        .iter_mut()
        .flatten()
        .chain(&mut adjacency.borders);
    listed.chain(twisted).for_each(renumber);
}
