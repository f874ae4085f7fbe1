//! The saliency of a deformed part, at a small part of the cost of computing it anew.
//!
//! What stood out at rest still does, and so does whatever the pose has bent. Unlike saliency that
//! is normalised in each frame, it does not change where the surface has not.

use drypoint_cache::{Array, Geometry, Saliency};
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3};

use crate::lanes::{Block, Floats, Ids, LANES, gather, widest};
use crate::vectors::{Vec3s, unpack_normals};

/// A pose that adds the mean curvature of a ball with this radius makes a place fully salient.
/// It is a share of the diagonal of the part's box.
const SALIENT_RADIUS: f32 = 0.08;

/// What all of a mesh's poses are compared with. Clones share it.
#[derive(Clone)]
pub struct RestSaliency {
    values: Array<f32>,
    turns: Array<Vec2>,
    radius: f32,
}

impl RestSaliency {
    pub fn new(rest: &Geometry, saliency: &Saliency) -> Self {
        let [low, high] = rest.bounds.map(Vec3::from);
        Self {
            values: saliency.values.clone(),
            turns: turns(rest).into(),
            radius: SALIENT_RADIUS * low.distance(high),
        }
    }

    /// Of a geometry that has the faces of the one at rest.
    pub fn deformed(&self, geometry: &Geometry) -> Saliency {
        let value = |((value, was), is): ((&f32, &Vec2), Vec2)| {
            let bent = self.radius * (is.x - was.x) / was.y.max(f32::MIN_POSITIVE);
            (value * value + bent * bent).sqrt().min(1.0)
        };
        let all = self.values.iter().zip(&*self.turns).zip(turns(geometry));
        Saliency {
            values: all.map(value).collect(),
        }
    }
}

/// For each vertex, the angle by which the normal turns along its edges, positive where convex, and
/// their length. The edges that leave it, one in each face, are all of them.
fn turns(geometry: &Geometry) -> Vec<Vec2> {
    let vertices: &[[f32; 4]] = bytemuck::cast_slice(&geometry.vertices);
    let rows: &[[f32; 4]] = bytemuck::cast_slice(&geometry.faces);
    let mut sums = vec![Vec2::ZERO; vertices.len()];
    widest!(
        |simd| for (index, faces) in geometry.faces.chunks(LANES).enumerate() {
            let block = Block::new(simd, index, rows.len());
            block.warm(vertices);
            block.warm(&sums);
            let [a, b, c, _] = gather(simd, rows, &block.ids);
            let a = Corners::gather(simd, vertices, &a.to_bits());
            let b = Corners::gather(simd, vertices, &b.to_bits());
            let c = Corners::gather(simd, vertices, &c.to_bits());
            let edges = [a.turn_to(&b), b.turn_to(&c), c.turn_to(&a)];
            for (lane, face) in faces.iter().enumerate().filter(|own| !own.1.is_faceted()) {
                for (corner, [turn, length]) in face.corners.into_iter().zip(&edges) {
                    sums[corner as usize] += Vec2::new(turn[lane], length[lane]);
                }
            }
        }
    );
    sums
}

/// A vertex in each lane.
struct Corners<S: Simd> {
    position: Vec3s<S>,
    normal: Vec3s<S>,
}

impl<S: Simd> Corners<S> {
    #[inline(always)]
    fn gather(simd: S, vertices: &[[f32; 4]], ids: &Ids) -> Self {
        let [x, y, z, packed] = gather(simd, vertices, ids);
        Self {
            position: Vec3s::new(x, y, z),
            normal: unpack_normals(simd, &packed.to_bits()),
        }
    }

    /// Also the distance.
    #[inline(always)]
    fn turn_to(&self, other: &Self) -> [Floats<S>; 2] {
        let along = other.position - self.position;
        let length = (along.length_squared() + f32::MIN_POSITIVE).sqrt();
        [(other.normal - self.normal).dot(along) / length, length]
    }
}
