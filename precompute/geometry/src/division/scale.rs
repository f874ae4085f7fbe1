//! Things whose scales are too far apart to share coordinates in single precision, or tolerances.

use std::ops::{AddAssign, Range};

use glam::DVec3;

use super::{Division, MOST_BODIES_NAMED};
use crate::NONE;
use crate::mesh::Mesh;
use crate::sets::Sets;
use crate::tree::Aabb;

/// Something this much smaller than its part has only about ten bits for its own coordinates.
const TINY: f32 = 1.0 / 8192.0;
/// The bulk of a mesh's faces gets its own scales of smoothing if it spans less than this share of it.
const DWARFED: f32 = 1.0 / 16.0;
/// Vertices are far if, counting out from the middle of the rest, this many doublings of the
/// distance pass with none. Within one surface, sizes change more gradually.
const EMPTY_OCTAVES: usize = 8;
/// Corners that are looked at to find the middle of a mesh's bulk.
const SAMPLES: usize = 255;

/// Totals over some of a mesh's faces.
#[derive(Clone, Copy)]
pub struct Extent {
    pub bounds: Aabb,
    pub faces: usize,
    pub area: f32,
    /// The first of the file's triangles among them, and its face.
    pub first: (u32, u32),
}

impl Default for Extent {
    fn default() -> Self {
        Self {
            bounds: Aabb::EMPTY,
            faces: 0,
            area: 0.0,
            first: (NONE, NONE),
        }
    }
}

impl AddAssign for Extent {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.bounds = self.bounds.union(other.bounds);
        self.faces += other.faces;
        self.area += other.area;
        self.first = self.first.min(other.first);
    }
}

impl Extent {
    pub fn of(mesh: &Mesh, faces: Range<usize>) -> Self {
        Self::total(faces.map(|face| Self {
            bounds: Aabb::of_triangle(mesh.triangle(face)),
            faces: 1,
            area: mesh.area(face),
            first: (mesh.sources[face], face as u32),
        }))
    }

    fn total(all: impl Iterator<Item = Self>) -> Self {
        let mut total = Self::default();
        all.for_each(|extent| total += extent);
        total
    }

    pub fn size(&self) -> f32 {
        self.bounds.size().max_element()
    }
}

/// For each body, its part: 0 for all but those that the others dwarf.
pub fn by_size(bodies: &[Extent]) -> Vec<u32> {
    let whole = Extent::total(bodies.iter().copied());
    let is_small = |body: &Extent| body.size() < DWARFED * whole.size();
    let small = Extent::total(bodies.iter().copied().filter(is_small));
    if is_small(&small) && 2 * small.faces > whole.faces {
        return bodies.iter().map(|body| is_small(body).into()).collect();
    }
    let is_tiny = |body: &Extent| body.size() < TINY * whole.size();
    let are_few = bodies.iter().filter(|body| is_tiny(body)).count() <= MOST_BODIES_NAMED;
    let part = |(body, number)| match is_tiny(body) {
        true if are_few => number,
        is_tiny => is_tiny.into(),
    };
    bodies.iter().zip(1..).map(part).collect()
}

/// Parts the faces that reach far vertices from the rest, whether or not they hang together.
pub fn far_faces(mesh: &Mesh) -> Option<Division> {
    let raw = mesh.raw;
    let corners = raw.triangles.as_flattened();
    let samples = corners.iter().step_by(corners.len() / SAMPLES + 1);
    let samples = samples.map(|&corner| raw.positions[corner as usize]);
    let samples: Vec<DVec3> = samples.filter(|at| at.is_finite()).collect();
    let median = |value: &dyn Fn(DVec3) -> f64| {
        let mut values: Vec<f64> = samples.iter().map(|&at| value(at)).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.get(values.len() / 2).copied()
    };
    let middle = DVec3::new(
        median(&|at| at.x)?,
        median(&|at| at.y)?,
        median(&|at| at.z)?,
    );
    let distance = |at: DVec3| (at - middle).abs().max_element();
    let bulk = median(&distance).filter(|&bulk| bulk > 0.0)?;
    let reach = distance(mesh.raw_bounds[0]).max(distance(mesh.raw_bounds[1]));
    let tiny = f64::from(TINY) * reach;
    if bulk >= tiny {
        return None;
    }

    let farthest = |corners: &[u32]| {
        let distances = corners
            .iter()
            .map(|&corner| distance(raw.positions[corner as usize]));
        distances
            .filter(|distance| distance.is_finite())
            .fold(bulk, f64::max)
    };
    let triangles = raw.triangles.iter().map(|corners| farthest(corners));
    let distances = triangles.chain(raw.wires.iter().map(|ends| farthest(ends)));
    let octave = |distance: f64| (distance.log2() - bulk.log2()) as usize;
    let octaves: Vec<usize> = distances.map(octave).collect();
    let mut is_held = vec![false; octave(reach.min(f64::MAX)) + 1];
    octaves.iter().for_each(|&octave| is_held[octave] = true);
    let gap = is_held
        .windows(EMPTY_OCTAVES)
        .position(|run| !run.contains(&true))?;
    let parts = octaves.into_iter().map(|octave| (octave > gap).into());
    Division::of(parts.collect()).filter(|_| bulk * (gap as f64).exp2() < tiny)
}

/// Finds tiny bodies by their vertices, where rounding has left too few of their faces to go by.
pub fn collapsed_bodies(mesh: &Mesh) -> Option<Division> {
    if mesh.collapsed_faces == 0 {
        return None;
    }
    let raw = mesh.raw;
    let triangles = raw.triangles.iter().map(|corners| &corners[..]);
    let elements = triangles.chain(raw.wires.iter().map(|ends| &ends[..]));
    let vertex = |&corner: &u32| Some(mesh.vertex_of_raw[corner as usize]).filter(|&v| v != NONE);
    let mut sets = Sets::new(mesh.positions.len());
    for corners in elements.clone() {
        corners.iter().filter_map(vertex).reduce(|a, b| {
            sets.join(a, b);
            b
        });
    }
    let (of_vertex, count) = sets.labels();
    // With no faces counted, only their sizes part them.
    let mut bodies = vec![Extent::default(); count];
    for (&body, &position) in of_vertex.iter().zip(&mesh.positions) {
        let bounds = &mut bodies[body as usize].bounds;
        *bounds = bounds.union(Aabb::of([position]));
    }
    let parts = by_size(&bodies);
    let part = |corners: &[u32]| {
        let first = corners.iter().find_map(vertex).unwrap_or(0);
        parts[of_vertex[first as usize] as usize]
    };
    Division::of(elements.map(part).collect())
}
