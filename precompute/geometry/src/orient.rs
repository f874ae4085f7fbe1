//! Winds each shell consistently, and outward where it has an inside.

use std::ops::AddAssign;

use glam::DVec3;
use rayon::prelude::*;

use crate::adjacency::Adjacency;
use crate::components::{components, sums};
use crate::mesh::{Mesh, face_of, select};
use crate::sets::Sets;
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
#[derive(Clone, Copy, Default)]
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

impl AddAssign for Measures {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.area += other.area;
        self.turned_area += other.turned_area;
        self.rim += other.rim;
        self.normal += other.normal;
        self.moment += other.moment;
        self.volume += other.volume;
    }
}

impl Measures {
    #[inline]
    fn of(mesh: &Mesh, face: usize) -> Self {
        let ([a, b, c], normal) = (mesh.triangle(face), mesh.cross(face));
        let area = normal.length() / 2.0;
        let (normal, moment) = (normal.as_dvec3(), ((a + b + c) * (area / 3.0)).as_dvec3());
        Self {
            area: area.into(),
            normal,
            moment,
            volume: normal.dot(a.as_dvec3()),
            ..Self::default()
        }
    }

    fn turned(self) -> Self {
        Self {
            turned_area: self.area - self.turned_area,
            normal: -self.normal,
            volume: -self.volume,
            ..self
        }
    }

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
    let (twins, origins) = (adjacency.twins.as_flattened(), mesh.faces.as_flattened());
    // A twin that starts where its half-edge does is wound the other way.
    let is_opposed = |half: usize| origins.get(twins[half] as usize) == Some(&origins[half]);
    let opposed = select(twins.len(), |half| is_opposed(half as usize));
    let link = |half: usize| {
        if !opposed.is_empty() && is_opposed(half) {
            NONE
        } else {
            twins[half] / 3
        }
    };
    let links = |face: usize| [link(face * 3), link(face * 3 + 1), link(face * 3 + 2)];
    let (mut of_face, count) = components(mesh.faces.len(), links);
    let mut regions = sums(&of_face, count, |face| Measures::of(mesh, face));
    for &half in adjacency
        .borders
        .iter()
        .chain(adjacency.junctions.iter().flatten())
    {
        regions[of_face[face_of(half)] as usize].rim += f64::from(mesh.along(half).length());
    }

    // Each region of one winding has two sides, 2 r and 2 r + 1. Joined sides face the same way.
    let (mut sides, mut twisted) = (Sets::new(2 * count), Vec::new());
    for &half in &opposed {
        let [a, b] = [half, twins[half as usize]].map(|half| 2 * of_face[face_of(half)]);
        if sides.find(a) == sides.find(b) {
            twisted.push(half);
        } else {
            sides.join(a, b + 1);
            sides.join(a + 1, b);
        }
    }
    let (side_of, side_count) = sides.labels();
    let mut shells = vec![Measures::default(); side_count / 2];
    for (region, &side) in regions.into_iter().zip(side_of.iter().step_by(2)) {
        shells[side as usize / 2] += if side % 2 == 0 {
            region
        } else {
            region.turned()
        };
    }
    let inside_out: Vec<bool> = shells.iter().map(Measures::is_inside_out).collect();
    let settle = |label: &mut u32| {
        let side = side_of[2 * *label as usize];
        *label = side / 2;
        (side % 2 == 1) ^ inside_out[side as usize / 2]
    };
    let turned: Vec<bool> = of_face.iter_mut().map(settle).collect();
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
