//! A run of faces that is being thinned.

use std::ops::Range;

use glam::Vec3;

use crate::NONE;
use crate::mesh::face_of;

/// Marks a twin in another submesh. The other bits name the edge alike from both sides.
const ON_RIM: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub struct Triangle {
    /// Vertices of the full mesh.
    pub corners: [u32; 3],
    /// [`NONE`] at a sharp edge.
    pub twins: [u32; 3],
    /// The first of its removed vertices, [`NONE`], or [`Self::FIXED`].
    pub removed: u32,
    /// The face of the full mesh that it began as, or [`NONE`] once it is gone.
    pub source: u32,
}

impl Triangle {
    /// Its corners stay.
    pub const FIXED: u32 = NONE - 1;

    #[inline]
    pub fn is_gone(&self) -> bool {
        self.source == NONE
    }
}

/// A vertex that was removed, kept with the face that it lies at.
#[derive(Clone, Copy)]
pub struct Removed {
    pub position: Vec3,
    /// The next at the same face, or [`NONE`].
    pub next: u32,
}

#[derive(Clone, Default)]
pub struct Submesh {
    pub triangles: Vec<Triangle>,
    pub removed: Vec<Removed>,
}

impl Submesh {
    /// Starts anew with `faces`, numbered from 0.
    pub fn cut(&mut self, faces: Range<usize>, triangle: impl Fn(usize) -> Triangle) {
        let (first, count) = (3 * faces.start as u32, 3 * faces.len() as u32);
        self.removed.clear();
        self.triangles.clear();
        self.triangles.extend(faces.map(|face| {
            let mut own = triangle(face);
            if own.removed != Triangle::FIXED {
                own.removed = NONE;
            }
            for (twin, half) in own.twins.iter_mut().zip(3 * face as u32..) {
                *twin = match twin.wrapping_sub(first) {
                    inside if inside < count => inside,
                    _ if *twin == NONE => NONE,
                    _ => ON_RIM | half.min(*twin),
                };
            }
            own
        }));
    }

    /// The submeshes end to end with twins across their rims, and the half-edges along those joins.
    pub fn sew(submeshes: Vec<Self>) -> (Self, Vec<u32>) {
        let mut whole = Self {
            triangles: Vec::with_capacity(submeshes.iter().map(|own| own.triangles.len()).sum()),
            removed: Vec::with_capacity(submeshes.iter().map(|own| own.removed.len()).sum()),
        };
        let mut rim = Vec::new();
        for submesh in submeshes {
            let first_half = 3 * whole.triangles.len() as u32;
            let first_removed = whole.removed.len() as u32;
            let moved = |index: u32| index + first_removed * u32::from(index < Triangle::FIXED);
            let removed = submesh.removed.into_iter();
            whole.removed.extend(removed.map(|own| Removed {
                next: moved(own.next),
                ..own
            }));
            let triangles = submesh.triangles.into_iter().zip((first_half..).step_by(3));
            whole.triangles.extend(triangles.map(|(mut own, half)| {
                own.removed = moved(own.removed);
                for (twin, half) in own.twins.iter_mut().zip(half..) {
                    if Self::is_inside(*twin) {
                        *twin += first_half;
                    } else if *twin != NONE {
                        rim.push((*twin, half));
                    }
                }
                own
            }));
        }
        let joins = rim.iter().map(|&(_, half)| half).collect();
        rim.sort_unstable();
        for &[(_, a), (_, b)] in rim.as_chunks().0 {
            whole.join(a, b);
        }
        (whole, joins)
    }

    #[inline]
    pub fn is_inside(twin: u32) -> bool {
        twin < ON_RIM
    }

    #[inline]
    pub fn twin(&self, half: u32) -> u32 {
        self.triangles[face_of(half)].twins[half as usize % 3]
    }

    #[inline]
    pub fn start(&self, half: u32) -> u32 {
        self.triangles[face_of(half)].corners[half as usize % 3]
    }

    /// Drops a face whose two half-edges have come to lie together. The first has a twin inside.
    #[inline]
    pub fn close_over(&mut self, inner: u32, outer: u32) {
        self.join(self.twin(inner), self.twin(outer));
        self.triangles[face_of(inner)].source = NONE;
    }

    #[inline]
    fn join(&mut self, inner: u32, outer: u32) {
        self.triangles[face_of(inner)].twins[inner as usize % 3] = outer;
        if Self::is_inside(outer) {
            self.triangles[face_of(outer)].twins[outer as usize % 3] = inner;
        }
    }

    pub fn drop_collapsed(&mut self) {
        let mut gone = 0;
        let count_gone = |triangle: &Triangle| {
            gone += 3 * u32::from(triangle.is_gone());
            gone
        };
        let shifts: Vec<u32> = self.triangles.iter().map(count_gone).collect();
        let mut kept = 0;
        for index in 0..self.triangles.len() {
            let mut triangle = self.triangles[index];
            for twin in &mut triangle.twins {
                *twin -= shifts.get(face_of(*twin)).unwrap_or(&0);
            }
            self.triangles[kept] = triangle;
            kept += usize::from(!triangle.is_gone());
        }
        self.triangles.truncate(kept);
    }
}
