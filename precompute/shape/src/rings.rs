//! The corners round each vertex, in its smooth faces.

use drypoint_cache::Geometry;

use crate::lists::{Lists, READ_AHEAD};

/// They follow from the faces alone, so all of a mesh's poses can share them.
pub struct Rings {
    starts: Vec<u32>,
    following: Vec<u32>,
    preceding: Vec<u32>,
}

impl Rings {
    pub fn new(geometry: &Geometry) -> Self {
        let count = geometry.vertices.len();
        // Two places on, so that filling moves each ring's start to its own place.
        let mut starts = vec![0_u32; count + 2];
        for_each_corner(geometry, |vertex, _, _| starts[vertex as usize + 2] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let [mut following, mut preceding] = [(); 2].map(|()| vec![0; total as usize + READ_AHEAD]);
        for_each_corner(geometry, |vertex, after, before| {
            let place = starts[vertex as usize + 1] as usize;
            starts[vertex as usize + 1] += 1;
            (following[place], preceding[place]) = (after, before);
        });
        Self {
            starts,
            following,
            preceding,
        }
    }

    /// The corner after each vertex in each of its faces.
    #[inline(always)]
    pub(crate) fn following(&self) -> Lists<'_> {
        Lists {
            starts: &self.starts,
            items: &self.following,
        }
    }

    /// The corner before it, in the same order.
    #[inline(always)]
    pub(crate) fn preceding(&self) -> Lists<'_> {
        Lists {
            starts: &self.starts,
            items: &self.preceding,
        }
    }
}

/// Hands over each corner of the smooth faces, with the corners after and before it.
#[inline(always)]
fn for_each_corner(geometry: &Geometry, mut each: impl FnMut(u32, u32, u32)) {
    for face in geometry.faces.iter().filter(|face| !face.is_faceted()) {
        let [a, b, c] = face.corners;
        for (edge, [vertex, after, before]) in
            [[a, b, c], [b, c, a], [c, a, b]].into_iter().enumerate()
        {
            each(vertex, after, before);
            // No face runs back along a sharp edge: one of no area makes its ends neighbours both ways.
            if face.is_sharp(edge) {
                each(after, vertex, vertex);
            }
        }
    }
}
