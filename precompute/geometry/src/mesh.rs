//! The mesh being mended: welded, in the part's own coordinates, with a way back to the file's data.

use drypoint_import::RawMesh;
use glam::{DAffine3, DVec3, Vec3A};
use rayon::prelude::*;

use crate::{Finding, Findings, GRAIN, NONE, weld};

/// A face lower than this, in the part's coordinates, has a normal that is mostly rounding.
const ROUNDING_HEIGHT: f32 = 1e-6;
/// One lower than this has none at all in single precision.
const LEAST_HEIGHT: f32 = 3e-8;
/// It must be this much lower than it is long too, so that a small object in a vast scene is kept.
const ROUNDING_ASPECT: f32 = 1e-4;

/// Adding this and taking it away rounds to 2⁻³⁶, so that -0 and 1e-17 are both 0.
const SNAP: f64 = 98304.0;

pub struct Mesh<'a> {
    pub raw: &'a RawMesh,
    pub to_mesh: DAffine3,
    /// The caller gave a crease angle, and so wants the edges as they are: only clear faults are mended.
    pub is_literal: bool,
    pub positions: Vec<Vec3A>,
    /// For each of the file's positions, its vertex, or `NONE`.
    pub vertex_of_raw: Vec<u32>,
    /// For each vertex, the first of the file's positions that became it.
    pub raw_of_vertex: Vec<u32>,
    /// Half-edge `3 f + k` runs from corner `k` of face `f` to the next.
    pub faces: Vec<[u32; 3]>,
    /// For each face, the file's triangle that it is, or is a piece of.
    pub sources: Vec<u32>,
    /// Pairs of the file's triangles: one that is kept, and a copy of it that was dropped.
    pub copies: Vec<[u32; 2]>,
}

/// The half-edge after this one in its face.
#[inline]
pub fn next(half: u32) -> u32 {
    if half % 3 == 2 { half - 2 } else { half + 1 }
}

/// The half-edge before this one in its face.
#[inline]
pub fn previous(half: u32) -> u32 {
    if half.is_multiple_of(3) {
        half + 2
    } else {
        half - 1
    }
}

#[inline]
pub fn face_of(half: u32) -> usize {
    (half / 3) as usize
}

/// Which positions are finite and named by `indices`, and the box round those.
pub fn used_positions(raw: &RawMesh, indices: &[&[u32]]) -> (Vec<bool>, [DVec3; 2]) {
    let mut used = vec![false; raw.positions.len()];
    for list in indices {
        for &index in *list {
            used[index as usize] = true;
        }
    }
    let mut bounds = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    for (used, &position) in used.iter_mut().zip(&raw.positions) {
        *used &= position.is_finite();
        if *used {
            bounds = [bounds[0].min(position), bounds[1].max(position)];
        }
    }
    (used, bounds)
}

/// A centre and a power of two that bring a box within half a unit of the origin.
fn frame([low, high]: [DVec3; 2]) -> (DVec3, f64) {
    let (middle, reach) = (
        low / 2.0 + high / 2.0,
        (high / 2.0 - low / 2.0).max_element(),
    );
    if reach < 1e-300 {
        return (
            if middle.is_finite() {
                middle
            } else {
                DVec3::ZERO
            },
            1.0,
        );
    }
    let scale = (reach * 1.01).log2().ceil().min(1022.0).exp2() * 2.0;
    // A round centre is subtracted without error from most coordinates.
    let step = scale / 1024.0;
    let round = (middle / step).round() * step;
    (if round.is_finite() { round } else { middle }, scale)
}

impl<'a> Mesh<'a> {
    pub fn new(raw: &'a RawMesh, is_literal: bool, findings: &mut Findings) -> Self {
        let (used, bounds) = used_positions(
            raw,
            &[raw.triangles.as_flattened(), raw.wires.as_flattened()],
        );
        let (centre, scale) = frame(bounds);
        let shrink = scale.recip();

        let place = |(&position, &used): (&DVec3, &bool)| match used {
            true => ((position - centre) * shrink + SNAP - SNAP).as_vec3a(),
            false => Vec3A::NAN,
        };
        let mut positions: Vec<Vec3A> = raw
            .positions
            .par_iter()
            .zip(&used)
            .with_min_len(GRAIN)
            .map(place)
            .collect();

        let mut vertex_of_raw = weld::first_equal(&positions);
        let mut raw_of_vertex = Vec::new();
        let mut unused = 0;
        for index in 0..vertex_of_raw.len() {
            match vertex_of_raw[index] {
                NONE => unused += 1,
                first if first as usize == index => {
                    vertex_of_raw[index] = raw_of_vertex.len() as u32;
                    positions[raw_of_vertex.len()] = positions[index];
                    raw_of_vertex.push(first);
                }
                first => vertex_of_raw[index] = vertex_of_raw[first as usize],
            }
        }
        positions.truncate(raw_of_vertex.len());
        positions.shrink_to_fit();
        findings.add(Finding::UnusedVertices, unused);
        findings.add(
            Finding::WeldedVertices,
            raw.positions.len() - unused - positions.len(),
        );

        let triangles = raw.triangles.par_iter().with_min_len(GRAIN);
        let mut mesh = Self {
            raw,
            to_mesh: DAffine3::from_translation(centre) * DAffine3::from_scale(DVec3::splat(scale)),
            positions,
            faces: triangles
                .map(|triangle| triangle.map(|index| vertex_of_raw[index as usize]))
                .collect(),
            sources: (0..raw.triangles.len() as u32).collect(),
            copies: Vec::new(),
            is_literal,
            vertex_of_raw,
            raw_of_vertex,
        };
        mesh.drop_unusable(findings);
        mesh
    }

    /// Drops the faces that have no place or no normal. The slit that a sliver leaves is a crack,
    /// and is closed with the others.
    pub fn drop_unusable(&mut self, findings: &mut Findings) {
        let least_height = if self.is_literal {
            LEAST_HEIGHT
        } else {
            ROUNDING_HEIGHT
        };
        let unusable = self.select_faces(|face| {
            self.faces[face].contains(&NONE) || is_lower(self.triangle(face), least_height)
        });
        let lost = unusable
            .iter()
            .filter(|&&face| self.faces[face as usize].contains(&NONE))
            .count();
        findings.add(Finding::NotFiniteFaces, lost);
        findings.add(Finding::DegenerateFaces, unusable.len() - lost);
        self.remove_faces(&unusable);
    }

    pub fn is_sliver(&self, face: usize) -> bool {
        is_lower(self.triangle(face), ROUNDING_HEIGHT)
    }

    /// `faces` is sorted. The others keep their order.
    pub fn remove_faces(&mut self, faces: &[u32]) {
        remove_sorted(&mut self.faces, faces);
        remove_sorted(&mut self.sources, faces);
    }

    /// The faces that pass `test`, in order.
    pub fn select_faces(&self, test: impl Fn(usize) -> bool + Sync) -> Vec<u32> {
        select(self.faces.len(), |face| test(face as usize))
    }

    #[inline]
    pub fn position(&self, vertex: u32) -> Vec3A {
        self.positions[vertex as usize]
    }

    #[inline]
    pub fn triangle(&self, face: usize) -> [Vec3A; 3] {
        let [a, b, c] = self.faces[face];
        [self.position(a), self.position(b), self.position(c)]
    }

    /// Along a face's normal, and as long as twice its area.
    #[inline]
    pub fn cross(&self, face: usize) -> Vec3A {
        let [a, b, c] = self.triangle(face);
        (b - a).cross(c - a)
    }

    #[inline]
    pub fn origin(&self, half: u32) -> u32 {
        self.faces.as_flattened()[half as usize]
    }

    #[inline]
    pub fn ends(&self, half: u32) -> [u32; 2] {
        [self.origin(half), self.origin(next(half))]
    }

    /// The corner across the face from a half-edge.
    #[inline]
    pub fn apex(&self, half: u32) -> u32 {
        self.origin(previous(half))
    }

    #[inline]
    pub fn along(&self, half: u32) -> Vec3A {
        let [from, to] = self.ends(half);
        self.position(to) - self.position(from)
    }

    /// The unit vector in a half-edge's face that points squarely away from the edge.
    pub fn inward(&self, half: u32) -> Vec3A {
        let along = self.along(half);
        along
            .cross(self.along(next(half)))
            .cross(along)
            .normalize_or_zero()
    }

    pub fn material(&self, face: usize) -> u16 {
        self.material_of_source(self.sources[face])
    }

    pub fn material_of_source(&self, source: u32) -> u16 {
        self.raw
            .face_materials
            .get(source as usize)
            .copied()
            .unwrap_or(0)
    }
}

/// The numbers below `count` that pass `test`, in order.
pub fn select(count: usize, test: impl Fn(u32) -> bool + Sync) -> Vec<u32> {
    let run = |run: usize| {
        let mut passed = Vec::new();
        for number in (run * GRAIN) as u32..count.min((run + 1) * GRAIN) as u32 {
            if test(number) {
                passed.push(number);
            }
        }
        passed
    };
    (0..count.div_ceil(GRAIN))
        .into_par_iter()
        .map(run)
        .collect::<Vec<_>>()
        .concat()
}

/// Removes the items at sorted `places`.
pub fn remove_sorted<T: Copy>(items: &mut Vec<T>, places: &[u32]) {
    for (gone, &place) in places.iter().enumerate() {
        let end = places
            .get(gone + 1)
            .map_or(items.len(), |&end| end as usize);
        items.copy_within(place as usize + 1..end, place as usize - gone);
    }
    items.truncate(items.len() - places.len());
}

#[inline]
fn is_lower([a, b, c]: [Vec3A; 3], height: f32) -> bool {
    let sides = [b - a, c - b, a - c].map(Vec3A::length_squared);
    let longest = sides[0].max(sides[1]).max(sides[2]);
    let least_height = height.powi(2).min(ROUNDING_ASPECT.powi(2) * longest);
    (b - a).cross(c - a).length_squared() <= (least_height * longest).max(f32::MIN_POSITIVE)
}
