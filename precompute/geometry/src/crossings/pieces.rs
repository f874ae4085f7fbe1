//! The bounds of a part's pieces, which are compared before their faces are.

use std::ops::Range;
use std::sync::OnceLock;

use drypoint_cache::Geometry;
use drypoint_lanes::warm_ahead;
use glam::{Affine3A, Mat4, Vec3A, Vec4};
use rayon::prelude::*;

use super::oriented::Oriented;
use super::partition::{CRUMB_PIECE, Partition};
use super::triangles::Placed;
use crate::tree::{Aabb, Tree};

/// Up to this many pairs of pieces, the oriented boxes of a dense mesh's groups cost more than they save.
const FEW_PAIRS: usize = 8;

/// The space within a box and between two planes.
#[derive(Clone, Copy)]
pub struct Hull {
    pub bounds: Aabb,
    pub axis: Vec3A,
    pub heights: [f32; 2],
}

impl Hull {
    /// `transform` keeps angles.
    pub fn moved(&self, transform: &Affine3A) -> Self {
        let (axis, scale) = transform
            .transform_vector3a(self.axis)
            .normalize_and_length();
        Self {
            bounds: self.bounds.moved(transform),
            axis,
            heights: self
                .heights
                .map(|height| height * scale + axis.dot(transform.translation)),
        }
    }

    /// Whether a face could cross what is inside. One that lies on a flat piece cannot.
    #[inline]
    pub fn admits(&self, corners: [Vec3A; 3], margin: f32) -> bool {
        if !self
            .bounds
            .overlaps(&Aabb::of_triangle(corners).grown(margin))
        {
            return false;
        }
        let [a, b, c] = corners.map(|corner| corner.dot(self.axis));
        let ([low, high], least, most) = (self.heights, a.min(b).min(c), a.max(b).max(c));
        least <= high + margin && most >= low - margin && most.max(high) - least.min(low) > margin
    }
}

/// The planes that a piece lies between.
pub struct Slab {
    pub axis: Vec3A,
    /// The widest angle between the axis and a face's normal, in radians.
    pub spread: f32,
    heights: [f32; 2],
    /// The vertices that all its faces have.
    pub hubs: [Option<u32>; 3],
}

pub struct Piece {
    pub bounds: Aabb,
    /// The diagonal of that box.
    pub span: f32,
    /// Most pieces of a scan come near none but their neighbours, and never need one.
    slab: OnceLock<Slab>,
    faces: Range<usize>,
}

pub struct Pieces<'a> {
    pub geometry: &'a Geometry,
    pub pieces: Vec<Piece>,
    partition: &'a Partition,
    /// For each group.
    boxes: Vec<Aabb>,
    /// For each group, once it has come near another.
    oriented: Vec<OnceLock<Oriented>>,
    /// Of the groups.
    tree: Tree,
}

impl<'a> Pieces<'a> {
    pub fn new(geometry: &'a Geometry, partition: &'a Partition) -> Self {
        let part = Placed::new(geometry, None);
        let measure = |faces: Range<usize>| {
            warm_ahead(&geometry.faces, faces.clone(), geometry.faces.len());
            warm_ahead(&geometry.vertices, faces.clone(), geometry.faces.len());
            let bounds = part.bounds(partition.faces(faces.clone()).iter().copied());
            Piece {
                bounds,
                span: bounds.size().length(),
                slab: OnceLock::new(),
                faces,
            }
        };
        let pieces: Vec<_> = partition.piece_faces.par_iter().map(measure).collect();
        let enclose = |own: Range<usize>| {
            let boxes = pieces[own].iter().map(|piece| piece.bounds);
            boxes.fold(Aabb::EMPTY, Aabb::union)
        };
        let boxes: Vec<_> = partition.group_pieces.iter().map(enclose).collect();
        Self {
            geometry,
            pieces,
            partition,
            tree: Tree::new(&boxes),
            oriented: vec![OnceLock::new(); boxes.len()],
            boxes,
        }
    }

    pub fn faces(&self, piece: &Piece) -> &[u32] {
        self.partition.faces(piece.faces.clone())
    }

    pub fn slab<'b>(&self, piece: &'b Piece) -> &'b Slab {
        piece.slab.get_or_init(|| {
            let part = Placed::new(self.geometry, None);
            let triangles = self.faces(piece).iter().map(|&face| part.corners(face));
            let cross = |[a, b, c]: [Vec3A; 3]| (b - a).cross(c - a);
            let axis = triangles
                .clone()
                .map(cross)
                .sum::<Vec3A>()
                .normalize_or(Vec3A::Z);
            // The heights of a face's corners, and then the cosine of its normal.
            let (mut low, mut high) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
            for corners @ [a, b, c] in triangles {
                let normal = cross(corners);
                let [a, b, c, normal] =
                    [a, b, c, normal / normal.length()].map(|at| (at * axis).extend(0.0));
                let products = Mat4::from_cols(a, b, c, normal).transpose();
                let along = products.x_axis + products.y_axis + products.z_axis;
                (low, high) = (along.min(low), along.max(high));
            }
            let corners = |face: &u32| self.geometry.faces[*face as usize].corners;
            let is_hub = |vertex: &u32| {
                let mut faces = self.faces(piece).iter().map(corners);
                faces.all(|corners| corners.contains(vertex))
            };
            Slab {
                hubs: corners(&self.faces(piece)[0]).map(|vertex| Some(vertex).filter(is_hub)),
                axis,
                spread: low.w.clamp(-1.0, 1.0).acos(),
                heights: [low.truncate().min_element(), high.truncate().max_element()],
            }
        })
    }

    pub fn hull(&self, piece: &Piece) -> Hull {
        let &Slab { axis, heights, .. } = self.slab(piece);
        let bounds = piece.bounds;
        Hull {
            bounds,
            axis,
            heights,
        }
    }

    pub fn group_count(&self) -> usize {
        self.boxes.len()
    }

    /// The groups whose boxes overlap `query`.
    pub fn groups_near(&self, query: &Aabb) -> Vec<usize> {
        let mut near = Vec::new();
        self.tree.search(query, |group| near.push(group as usize));
        near
    }

    fn oriented(&self, group: usize) -> &Oriented {
        self.oriented[group].get_or_init(|| {
            let faces = &self.geometry.faces[self.partition.group_faces.get(group)];
            Oriented::of(faces, &self.geometry.vertices)
        })
    }

    /// Visits each of a group's pieces with each piece of `other` that comes within `margin` of it.
    /// `moves` are to `other`'s coordinates and back. Without them `other` is this part, and a piece
    /// is visited with itself and with the later ones.
    pub fn overlaps_from(
        &self,
        group: usize,
        other: &Self,
        moves: Option<[&Affine3A; 2]>,
        margin: f32,
        mut visit: impl FnMut(u32, u32),
    ) {
        let reach = |bounds: &Aabb| match moves {
            Some([to_other, _]) => bounds.grown(margin).moved(to_other),
            None => bounds.grown(margin),
        };
        let own = self.partition.group_pieces.get(group);
        other.tree.search(&reach(&self.boxes[group]), |near| {
            let near = near as usize;
            if moves.is_none() && near < group {
                return;
            }
            let others = other.partition.group_pieces.get(near);
            let is_wide = self.boxes[group].size().length() > CRUMB_PIECE;
            if is_wide || own.len() * others.len() > FEW_PAIRS {
                let theirs = other.oriented(near);
                let theirs = moves.map_or(*theirs, |[_, back]| theirs.moved(back));
                if !self.oriented(group).may_cross(&theirs, margin) {
                    return;
                }
            }
            for this in own.clone() {
                let bounds = reach(&self.pieces[this].bounds);
                if bounds.overlaps(&other.boxes[near]) {
                    let first = if moves.is_none() {
                        others.start.max(this)
                    } else {
                        others.start
                    };
                    let near = (first..others.end)
                        .filter(|&that| bounds.overlaps(&other.pieces[that].bounds));
                    near.for_each(|that| visit(this as u32, that as u32));
                }
            }
        });
    }
}
