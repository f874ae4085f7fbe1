//! A smooth patch as flat polygons, so that it does not matter how those were cut into triangles.

use std::ops::Range;

use glam::DVec3;

use crate::NONE;
use crate::mesh::face_of;
use crate::surface::Surface;

/// The cosine of the greatest bend within a polygon that rounding can excuse, at a sliver.
const ROUNDED_BEND: f64 = 0.995;

pub struct Polygon {
    pub normal: DVec3,
    pub centre: DVec3,
    pub area: f64,
    /// The length of its longest edge.
    pub longest: f64,
    faces: Range<usize>,
    vertices: Range<usize>,
    folds: Range<usize>,
}

/// An edge between two polygons that is no crease.
#[derive(Clone, Copy)]
pub struct Fold {
    pub half: u32,
    /// The polygon on its other side.
    pub beyond: u32,
}

pub struct Polygons<'a> {
    pub surface: &'a Surface<'a>,
    /// The distance within which a vertex lies on a surface.
    pub tolerance: f64,
    /// Roughly from the largest down.
    pub list: Vec<Polygon>,
    /// The patch's faces.
    pub patch: &'a [u32],
    /// For each of the mesh's faces, its place in its patch.
    place_of: &'a [u32],
    polygon_at: Vec<u32>,
    faces: Vec<u32>,
    vertices: Vec<u32>,
    folds: Vec<Fold>,
}

impl<'a> Polygons<'a> {
    pub fn new(
        surface: &'a Surface<'a>,
        patch: &'a [u32],
        place_of: &'a [u32],
        tolerance: f64,
    ) -> Self {
        let mut polygons = Self {
            surface,
            tolerance,
            list: Vec::new(),
            patch,
            place_of,
            polygon_at: vec![NONE; patch.len()],
            faces: Vec::with_capacity(patch.len()),
            vertices: Vec::new(),
            folds: Vec::new(),
        };
        // A large face's plane is the surest.
        let mut seeds = patch.to_vec();
        seeds.sort_unstable_by_key(|&face| (!surface.area(face as usize).to_bits(), face));
        let mut corners = Vec::new();
        for seed in seeds {
            if polygons.of_face(seed as usize) == NONE {
                polygons.flood(seed, &mut corners);
            }
        }
        for index in 0..polygons.list.len() {
            let first = polygons.folds.len();
            for place in polygons.list[index].faces.clone() {
                for half in halves(polygons.faces[place]).filter(|&half| !surface.is_sharp(half)) {
                    let beyond = polygons.of_face(face_of(surface.twin(half)));
                    if beyond != index as u32 {
                        polygons.folds.push(Fold { half, beyond });
                    }
                }
            }
            polygons.list[index].folds = first..polygons.folds.len();
        }
        polygons
    }

    /// Adds the polygon of all that lies in `seed`'s plane. `corners` is scratch space.
    fn flood(&mut self, seed: u32, corners: &mut Vec<u32>) {
        let (surface, mesh) = (self.surface, &self.surface.mesh);
        let (index, first) = (self.list.len() as u32, self.faces.len());
        let (mut vector_area, mut moment, mut area) = (DVec3::ZERO, DVec3::ZERO, 0.0);
        let (mut longest, mut width) = (0f64, 0f64);
        corners.clear();
        self.faces.push(seed);
        self.polygon_at[self.place_of[seed as usize] as usize] = index;
        let mut visited = first;
        while let Some(&face) = self.faces.get(visited) {
            visited += 1;
            let [a, b, c] = self.triangle(face);
            let cross = (b - a).cross(c - a);
            let side = [b - a, c - b, a - c].map(DVec3::length_squared);
            let side = side[0].max(side[1]).max(side[2]).sqrt();
            vector_area += cross;
            moment += (a + b + c) * cross.length() / 6.0;
            area += cross.length() / 2.0;
            (longest, width) = (longest.max(side), width.max(cross.length() / side));
            corners.extend(mesh.faces[face as usize]);
            let normal = vector_area.normalize_or_zero();
            for half in halves(face).filter(|&half| !surface.is_sharp(half)) {
                let twin = surface.twin(half);
                if self.of_face(face_of(twin)) != NONE {
                    continue;
                }
                let [from, to] = mesh.ends(half).map(|vertex| self.point(vertex));
                let across = (self.point(mesh.apex(twin)) - from).reject_from(to - from);
                let height = across.length();
                // The plane is less sure the farther it is carried beyond its own width.
                if across.dot(normal).abs() <= self.tolerance * (1.0 + height / width) / 2.0
                    && (height < self.tolerance
                        || surface.normal(face_of(twin)).as_dvec3().dot(normal) > ROUNDED_BEND)
                {
                    self.polygon_at[self.place_of[face_of(twin)] as usize] = index;
                    self.faces.push(twin / 3);
                }
            }
        }
        corners.sort_unstable();
        corners.dedup();
        self.vertices.extend(&*corners);
        self.list.push(Polygon {
            normal: vector_area.normalize_or(DVec3::Z),
            centre: moment / area,
            area,
            longest,
            faces: first..self.faces.len(),
            vertices: self.vertices.len() - corners.len()..self.vertices.len(),
            folds: 0..0,
        });
    }

    /// The place in `patch` of one of its faces.
    pub fn place(&self, face: usize) -> usize {
        self.place_of[face] as usize
    }

    /// The polygon of one of the patch's faces.
    pub fn of_face(&self, face: usize) -> u32 {
        self.polygon_at[self.place(face)]
    }

    pub fn get(&self, polygon: u32) -> &Polygon {
        &self.list[polygon as usize]
    }

    pub fn faces(&self, polygon: u32) -> &[u32] {
        &self.faces[self.get(polygon).faces.clone()]
    }

    pub fn vertices(&self, polygon: u32) -> &[u32] {
        &self.vertices[self.get(polygon).vertices.clone()]
    }

    pub fn folds(&self, polygon: u32) -> &[Fold] {
        &self.folds[self.get(polygon).folds.clone()]
    }

    pub fn point(&self, vertex: u32) -> DVec3 {
        self.surface.mesh.position(vertex).as_dvec3()
    }

    pub fn triangle(&self, face: u32) -> [DVec3; 3] {
        let corners = self.surface.mesh.faces[face as usize];
        corners.map(|vertex| self.point(vertex))
    }
}

pub fn halves(face: u32) -> Range<u32> {
    3 * face..3 * face + 3
}

/// How steeply a surface leaves another within a triangle, in radians, given the `gaps` between
/// the two at its corners. The second value is the weight that this deserves, from 0 to 1: a
/// triangle whose corners are nearly in line tilts with the least gap.
pub fn tilt([a, b, c]: [DVec3; 3], gaps: [f64; 3]) -> (f64, f64) {
    let twice_area = (b - a).cross(c - a).length();
    let gradient = (c - b) * gaps[0] + (a - c) * gaps[1] + (b - a) * gaps[2];
    let [x, y, z] = [b - a, c - b, a - c].map(DVec3::length_squared);
    let sine = twice_area / (x.max(y).max(z) * x.min(y).min(z)).sqrt();
    (gradient.length() / twice_area, sine)
}
