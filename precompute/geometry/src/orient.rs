//! Winds each shell consistently, and outward where it has an inside.

use std::cmp::Reverse;
use std::ops::{AddAssign, Range};

use glam::{DVec3, Vec3A};
use rayon::prelude::*;

use crate::adjacency::Adjacency;
use crate::components::{components, sums};
use crate::mesh::{Mesh, face_of};
use crate::sets::Sets;
use crate::warm::warm;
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
    fn of(mesh: &Mesh, faces: Range<usize>) -> Self {
        // From a point among the faces, so that a small shell far from the origin keeps its volume.
        let origin = mesh.triangle(faces.start)[0];
        let (mut area, [mut normal, mut moment, mut volume]) = (0.0, [Vec3A::ZERO; 3]);
        for face in faces {
            let [a, b, c] = mesh.triangle(face);
            let centre = (a + b + c) * (1.0 / 3.0) - origin;
            let vector_area = mesh.normal(face) * mesh.area(face);
            area += mesh.area(face);
            normal += vector_area;
            moment += centre * mesh.area(face);
            volume += centre * vector_area;
        }
        let (area, origin, normal) = (f64::from(area), origin.as_dvec3(), normal.as_dvec3());
        Self {
            area,
            normal: 2.0 * normal,
            moment: moment.as_dvec3() + origin * area,
            volume: 2.0 * (f64::from(volume.element_sum()) + normal.dot(origin)),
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

/// Afterwards the only opposed twins are those that no winding suits, as on a Möbius strip.
pub fn orient(mesh: &mut Mesh, adjacency: &mut Adjacency, findings: &mut Findings) -> Shells {
    // Regions of one winding are what hangs together while the opposed twins are apart.
    let twins = adjacency.twins.as_flattened_mut();
    let part = |half: u32| [half, std::mem::replace(&mut twins[half as usize], NONE)];
    let mut opposed: Vec<[u32; 2]> = adjacency.opposed.drain(..).map(part).collect();
    let twins = &adjacency.twins[..];
    let (mut of_face, count) = components(
        twins.len(),
        |faces| warm(&twins[faces]),
        |face| twins[face].map(|twin| twin / 3),
    );
    for &[half, twin] in &opposed {
        adjacency.twins.as_flattened_mut()[half as usize] = twin;
    }
    let mut regions = sums(&of_face, count, |faces| Measures::of(mesh, faces));
    for &half in adjacency
        .borders
        .iter()
        .chain(adjacency.junctions.iter().flatten())
    {
        regions[of_face[face_of(half)] as usize].rim += f64::from(mesh.along(half).length());
    }

    // Each region of one winding has two sides, 2 r and 2 r + 1. Joined sides face the same way.
    let mut sides = Sets::new(2 * count);
    // The longest frontiers go first, so that few edges are left where no winding agrees.
    let regions_at = |pair: &[u32; 2]| pair.map(|half| of_face[face_of(half)]);
    opposed.sort_by_key(regions_at);
    let mut frontiers: Vec<_> = opposed
        .chunk_by(|a, b| regions_at(a) == regions_at(b))
        .collect();
    frontiers.sort_by_key(|frontier| Reverse(frontier.len()));
    for pair in frontiers.into_iter().flatten() {
        let [a, b] = regions_at(pair).map(|region| 2 * region);
        if sides.find(a) == sides.find(b) {
            adjacency.opposed.push(pair[0]);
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
    let side = |region: u32| side_of[2 * region as usize];
    let is_turned = |region: u32| (side(region) % 2 == 1) ^ inside_out[side(region) as usize / 2];
    adjacency.opposed.sort_unstable();
    findings.add(Finding::TwistedEdges, adjacency.opposed.len() / 2);
    if (0..count as u32).any(is_turned) {
        let turned = mesh.select_faces(|face| is_turned(of_face[face]));
        findings.add(Finding::FlippedFaces, turned.len());
        turn_over(mesh, adjacency, &turned);
        let renumber = |half: &mut u32| {
            if is_turned(of_face[face_of(*half)]) {
                *half = mirrored(*half);
            }
        };
        adjacency.listed().for_each(renumber);
    }
    if shells.len() < count {
        let labels = of_face.par_iter_mut().with_min_len(GRAIN);
        labels.for_each(|label| *label = side(*label) / 2);
    }
    let volumes = shells
        .iter()
        .zip(inside_out)
        .map(|(shell, flip)| if flip { -shell.volume } else { shell.volume });
    Shells {
        of_face,
        volumes: volumes.collect(),
        areas: shells.iter().map(|shell| shell.area).collect(),
    }
}

/// Swapping a face's last two corners swaps its first and last edges.
fn mirrored(half: u32) -> u32 {
    half / 3 * 3 + 2 - half % 3
}

fn turn_over(mesh: &mut Mesh, adjacency: &mut Adjacency, faces: &[u32]) {
    for &face in faces {
        mesh.faces[face as usize].swap(1, 2);
        let [x, y, z, area] = mesh.facets[face as usize];
        mesh.facets[face as usize] = [-x, -y, -z, area];
        adjacency.twins[face as usize].swap(0, 2);
        let twins = adjacency.twins.as_flattened_mut();
        for half in [3 * face, 3 * face + 2] {
            let twin = twins[half as usize];
            if twin != NONE {
                twins[twin as usize] = half;
            }
        }
    }
}
