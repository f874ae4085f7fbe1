//! The mesh being mended: welded, in the part's own coordinates, with a way back to the file's data.

use std::ops::Range;

use drypoint_import::RawMesh;
use glam::{DAffine3, DVec3, Vec3A, Vec4};
use rayon::prelude::*;

use crate::cells::Cells;
use crate::normalization::{Extent, Normalization};
use crate::runs::{Runs, fill, remove_sorted, select, sort_by_key, tabulate};
use crate::tree::Aabb;
use crate::warm::warm_around;
use crate::weld::weld;
use crate::{Finding, Findings, GRAIN, NONE};

/// A face lower than this, in the part's coordinates, has a normal that is mostly rounding.
const ROUNDING_HEIGHT: f32 = 1e-6;
/// One lower than this has none at all in single precision.
const LEAST_HEIGHT: f32 = 3e-8;
/// It must be this much lower than it is long too, so that a small object in a vast scene is kept.
const ROUNDING_ASPECT: f32 = 1e-4;

/// A face's normal, and then its area.
pub type Facet = [f32; 4];

pub struct Mesh<'a> {
    pub raw: &'a RawMesh,
    pub to_mesh: DAffine3,
    /// The box round the file's positions that are used.
    pub raw_bounds: [DVec3; 2],
    /// The caller gave a crease angle, and so wants the edges as they are: only clear faults are mended.
    pub is_literal: bool,
    pub positions: Vec<Vec3A>,
    /// For each of the file's positions, its vertex, or `NONE`.
    pub vertex_of_raw: Vec<u32>,
    /// For each vertex, the first of the file's positions that became it.
    pub raw_of_vertex: Vec<u32>,
    /// Half-edge `3 f + k` runs from corner `k` of face `f` to the next.
    pub faces: Vec<[u32; 3]>,
    pub facets: Vec<Facet>,
    /// For each face, the file's triangle that it is, or is a piece of.
    pub sources: Vec<u32>,
    /// The vertices of each of the [`Cells`].
    pub vertex_cells: Runs,
    /// The faces of each: those whose lowest vertex it held before any mending.
    pub face_cells: Runs,
    /// Pairs of the file's triangles: one that is kept, and a copy of it that was dropped.
    pub copies: Vec<[u32; 2]>,
    /// How many faces had an area in the file, and were too small to keep one in these coordinates.
    pub collapsed_faces: usize,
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

/// The facets beyond a face's `twins`, with its own for each that it lacks.
#[inline]
pub fn facets_beside(facets: &[Facet], face: usize, [a, b, c]: [u32; 3]) -> [Vec4; 3] {
    let own = &facets[face];
    let beyond = |twin| Vec4::from(*facets.get(face_of(twin)).unwrap_or(own));
    [beyond(a), beyond(b), beyond(c)]
}

impl<'a> Mesh<'a> {
    pub fn new(raw: &'a RawMesh, is_literal: bool, findings: &mut Findings) -> Self {
        let indices = [raw.triangles.as_flattened(), raw.wires.as_flattened()];
        let extent = Extent::new(&raw.positions, &indices);
        let normalization = Normalization::around(extent.bounds);
        let cells = Cells::new(raw, normalization);
        let cell_of_raw = cells.of_positions(raw, normalization, &extent.is_used);
        let welded = weld(&raw.positions, normalization, &cell_of_raw, cells.count());
        findings.add(Finding::UnusedVertices, welded.unused);
        let repeated = raw.positions.len() - welded.unused - welded.positions.len();
        findings.add(Finding::WeldedVertices, repeated);

        let (sources, face_cells) = sort_triangles(raw, &cell_of_raw, cells.count());
        findings.add(Finding::NotFiniteFaces, raw.triangles.len() - sources.len());
        let vertex_of_raw = welded.vertex_of_raw;
        let mut mesh = Self {
            raw,
            to_mesh: normalization.to_mesh(),
            raw_bounds: extent.bounds,
            is_literal,
            positions: welded.positions,
            raw_of_vertex: welded.raw_of_vertex,
            faces: corners_of(raw, &sources, &vertex_of_raw),
            facets: Vec::new(),
            vertex_of_raw,
            sources,
            vertex_cells: welded.cells,
            face_cells,
            copies: Vec::new(),
            collapsed_faces: 0,
        };
        mesh.measure_faces(findings);
        mesh
    }

    /// Gives the faces their normals, and drops those that have none. The slit that a sliver leaves
    /// is a crack, and is closed with the others.
    pub fn measure_faces(&mut self, findings: &mut Findings) {
        let least_height = match self.is_literal {
            true => LEAST_HEIGHT,
            false => ROUNDING_HEIGHT,
        };
        let (positions, faces) = (&self.positions[..], &self.faces[..]);
        let facet = |face: usize| {
            let triangle @ [a, b, c] = faces[face].map(|corner| positions[corner as usize]);
            if is_lower(triangle, least_height) {
                return [0.0; 4];
            }
            let cross = (b - a).cross(c - a);
            let length = cross.length();
            (cross / length).extend(length / 2.0).into()
        };
        let lowest = |face: usize| faces[face].into_iter().fold(NONE, u32::min) as usize;
        let prepare =
            |run: Range<usize>| warm_around(positions, lowest(run.start)..lowest(run.end - 1));
        self.facets = vec![[0.0; 4]; faces.len()];
        fill(&mut self.facets, prepare, facet);
        let degenerate = self.select_faces(|face| self.area(face) == 0.0);
        findings.add(Finding::DegenerateFaces, degenerate.len());
        let is_collapsed = |&&face: &&u32| {
            let source = self.raw.triangles[self.sources[face as usize] as usize];
            let [a, b, c] = source.map(|corner| self.raw.positions[corner as usize]);
            let size = Aabb::of_triangle(self.triangle(face as usize)).size();
            size.max_element() < ROUNDING_HEIGHT && (b - a).cross(c - a) != DVec3::ZERO
        };
        self.collapsed_faces += degenerate.iter().filter(is_collapsed).count();
        self.remove_faces(&degenerate);
    }

    pub fn is_sliver(&self, face: usize) -> bool {
        is_lower(self.triangle(face), ROUNDING_HEIGHT)
    }

    /// `faces` is sorted. The others keep their order.
    pub fn remove_faces(&mut self, faces: &[u32]) {
        remove_sorted(&mut self.faces, faces);
        remove_sorted(&mut self.facets, faces);
        remove_sorted(&mut self.sources, faces);
        self.face_cells.remove(faces);
    }

    /// Puts pieces in the place of some faces, which are in order.
    pub fn replace_faces(&mut self, pieces: &[(u32, Vec<[u32; 3]>)], findings: &mut Findings) {
        let (mut faces, mut sources, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
        let mut pieces = pieces.iter().peekable();
        for cell in self.face_cells.iter() {
            let before = faces.len();
            for face in cell {
                match pieces.next_if(|(whole, _)| *whole as usize == face) {
                    Some((_, pieces)) => faces.extend(pieces),
                    None => faces.push(self.faces[face]),
                }
                sources.resize(faces.len(), self.sources[face]);
            }
            lengths.push(faces.len() - before);
        }
        (self.faces, self.sources) = (faces, sources);
        self.face_cells = Runs::of_lengths(lengths);
        self.measure_faces(findings);
    }

    /// The faces that pass `test`, in order.
    pub fn select_faces(&self, test: impl Fn(usize) -> bool + Sync) -> Vec<u32> {
        select(self.faces.len(), test)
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

    #[inline]
    pub fn normal(&self, face: usize) -> Vec3A {
        Vec3A::from_vec4(self.facets[face].into())
    }

    #[inline]
    pub fn area(&self, face: usize) -> f32 {
        self.facets[face][3]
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

    #[inline]
    pub fn material(&self, face: usize) -> u16 {
        match self.raw.face_materials.is_empty() {
            true => 0,
            false => self.material_of_source(self.sources[face]),
        }
    }

    pub fn material_of_source(&self, source: u32) -> u16 {
        self.raw
            .face_materials
            .get(source as usize)
            .copied()
            .unwrap_or(0)
    }
}

/// The file's triangles in order of their cells, less those with a corner in none, and each cell's run.
fn sort_triangles(raw: &RawMesh, cell_of_raw: &[u16], cell_count: usize) -> (Vec<u32>, Runs) {
    let lowest_cell = |triangle: usize| {
        let [a, b, c] = raw.triangles[triangle].map(|index| cell_of_raw[index as usize]);
        // The count is a power of two, so its bit is set only by a corner that has no cell.
        a.min(b).min(c).max((a | b | c) & cell_count as u16)
    };
    let cells = tabulate(raw.triangles.len(), lowest_cell);
    let (mut sorted, runs) = sort_by_key(&cells, cell_count + 1);
    let runs = Runs::of_lengths(runs.iter().take(cell_count).map(|run| run.len()));
    sorted.truncate(runs.total());
    (sorted, runs)
}

/// The vertices of the triangles that `sources` names.
fn corners_of(raw: &RawMesh, sources: &[u32], vertex_of_raw: &[u32]) -> Vec<[u32; 3]> {
    let mut faces = vec![[0; 3]; sources.len()];
    let runs = faces.par_chunks_mut(GRAIN).zip(sources.par_chunks(GRAIN));
    // In two short loops, each of which has many reads from far away under way at once.
    runs.for_each(|(faces, sources)| {
        for (face, &source) in faces.iter_mut().zip(sources) {
            *face = raw.triangles[source as usize];
        }
        for corner in faces.as_flattened_mut() {
            *corner = vertex_of_raw[*corner as usize];
        }
    });
    faces
}

#[inline]
fn is_lower([a, b, c]: [Vec3A; 3], height: f32) -> bool {
    let squared = (b - a).cross(c - a).length_squared();
    let is_lower_with = |longest: f32| {
        let least_height = height.powi(2).min(ROUNDING_ASPECT.powi(2) * longest);
        squared <= (least_height * longest).max(f32::MIN_POSITIVE)
    };
    // No side is longer than the unit cube's diagonal, which settles all but the smallest faces.
    is_lower_with(3.0) && {
        let sides = [b - a, c - b, a - c].map(Vec3A::length_squared);
        is_lower_with(sides[0].max(sides[1]).max(sides[2]))
    }
}
