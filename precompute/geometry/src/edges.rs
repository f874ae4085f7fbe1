//! The edges between faces, and how far each bends.

use drypoint_cache::Face;
use glam::{Mat4, Vec3A, Vec4};

use crate::NONE;
use crate::mesh::{Facet, face_of, facets_beside};
use crate::runs::gather;
use crate::warm::warm_around;

#[derive(Clone, Copy)]
pub struct Edges<'a> {
    pub facets: &'a [Facet],
    /// As [`Geometry::twins`](drypoint_cache::Geometry::twins).
    pub twins: &'a [[u32; 3]],
}

/// The bit of its face's flags that says that a half-edge is sharp.
#[inline]
pub fn sharp_flag(half: u32) -> u16 {
    Face::SHARP_EDGE << (half % 3)
}

/// Whether a half-edge has a `twin`, and is the lower of the two.
#[inline]
pub fn is_lower(half: u32, twin: u32) -> bool {
    // Adding one turns NONE to zero.
    half < twin.wrapping_add(1)
}

impl Edges<'_> {
    #[inline]
    pub fn twin(self, half: u32) -> u32 {
        self.twins.as_flattened()[half as usize]
    }

    /// Of a half-edge's face.
    #[inline]
    pub fn normal(self, half: u32) -> Vec3A {
        Vec3A::from_vec4(self.facets[face_of(half)].into())
    }

    /// The cosine of the angle between the normals at an edge, or 1 if it has no twin.
    #[inline]
    pub fn cos_bend(self, half: u32) -> f32 {
        match self.twin(half) {
            NONE => 1.0,
            twin => self.normal(half).dot(self.normal(twin)),
        }
    }

    /// The lower half of each edge whose cosine is below its face's `cos_limit` and that passes
    /// `test`, in order.
    pub fn select_bent(
        self,
        cos_limit: impl Fn(usize) -> f32 + Sync,
        test: impl Fn(u32) -> bool + Sync,
    ) -> Vec<u32> {
        gather(self.twins.len(), |faces| {
            let mut found = Vec::new();
            if faces.clone().all(|face| cos_limit(face) <= -1.0) {
                return found;
            }
            warm_around(self.facets, faces.clone());
            for (face, &twins) in faces.clone().zip(&self.twins[faces]) {
                let own = Vec4::from(self.facets[face]);
                let [a, b, c] = facets_beside(self.facets, face, twins).map(|other| other * own);
                let products = Mat4::from_cols(a, b, c, c).transpose();
                let cosines = products.x_axis + products.y_axis + products.z_axis;
                let mut edges = cosines.cmplt(Vec4::splat(cos_limit(face))).bitmask() & 7;
                while edges != 0 {
                    let half = face as u32 * 3 + edges.trailing_zeros();
                    edges &= edges - 1;
                    if is_lower(half, self.twin(half)) {
                        found.push(half);
                    }
                }
            }
            found.retain(|&half| test(half));
            found
        })
    }
}
