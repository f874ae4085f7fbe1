//! The cut faces of a whole model, and where a line in one's plane runs within it.
//!
//! Coordinates are the model's, moved to its middle and divided by its size.

use std::collections::BTreeMap;

use drypoint_cache::{Face, FaceId, HalfEdge, Instance, Model};
use drypoint_geometry::{Aabb, Tree};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::flush::Stretch;

/// Above what single precision loses in a box.
const ROUNDING: f32 = 1e-6;
/// Two faces are in one plane if they are this near, and their normals' cosine is above the next.
const SAME_PLANE: f64 = 4e-5;
const PARALLEL: f64 = 0.999_99;

/// An edge of a cut face, with the face of the mesh that it bounds.
type Edge = ([DVec3; 2], FaceId);

/// All that one plane has cut of one instance.
pub struct CutFace {
    pub instance: usize,
    pub material: u16,
    /// From its part's coordinates.
    pub transform: DAffine3,
    pub normal: DVec3,
    pub area: f64,
    pub bounds: Aabb,
    pub outline: Vec<Edge>,
    tree: Tree,
}

pub struct CutFaces {
    /// The smallest first. Of faces that are just the same, only the first is here.
    pub faces: Vec<CutFace>,
    tree: Tree,
}

impl CutFaces {
    pub fn of(model: &Model) -> Self {
        let [low, high] = model.subject;
        let to_unit = DAffine3::from_scale(DVec3::splat(model.size().recip()))
            * DAffine3::from_translation(-low.midpoint(high));
        let instances = model.instances.par_iter().enumerate();
        let faces = instances.flat_map_iter(|(index, own)| faces_of(model, index, own, to_unit));
        let (mut faces, mut seen) = (faces.collect::<Vec<_>>(), FxHashSet::default());
        faces.retain(|face| {
            let ends = face.outline[0]
                .0
                .map(|end| end.to_array().map(f64::to_bits));
            seen.insert((ends, face.area.to_bits()))
        });
        faces.sort_by(|a, b| a.area.total_cmp(&b.area));
        let boxes: Vec<Aabb> = faces.iter().map(|face| face.bounds).collect();
        let tree = Tree::new(&boxes);
        Self { faces, tree }
    }

    /// The indices of the other faces in the plane of this one, whose boxes meet `near`.
    pub fn beside(&self, index: usize, near: &Aabb) -> Vec<usize> {
        let (own, mut found) = (&self.faces[index], Vec::new());
        self.tree.search(near, |other| {
            let face = &self.faces[other as usize];
            let apart = own.normal.dot(face.outline[0].0[0] - own.outline[0].0[0]);
            let is_beside = face.normal.dot(own.normal) > PARALLEL && apart.abs() < SAME_PLANE;
            found.extend((is_beside && other as usize != index).then_some(other as usize));
        });
        found
    }
}

pub fn bounds_of(ends: [DVec3; 2]) -> Aabb {
    Aabb::of(ends.map(DVec3::as_vec3a)).grown(ROUNDING)
}

fn faces_of(model: &Model, index: usize, instance: &Instance, to_unit: DAffine3) -> Vec<CutFace> {
    let (geometry, transform) = (
        &model.parts[instance.part].geometry,
        to_unit * instance.transform,
    );
    let position = |vertex: u32| {
        transform.transform_point3(geometry.vertices[vertex as usize].position.into())
    };
    let mut by_plane: BTreeMap<u16, (DVec3, Vec<_>)> = BTreeMap::new();
    for (face, own) in (0..).zip(geometry.faces.iter()) {
        if own.flags & Face::CUT == 0 {
            continue;
        }
        let corners @ [a, b, c] = own.corners.map(position);
        let (normal, outline) = by_plane.entry(own.material).or_default();
        *normal += (b - a).cross(c - a) / 2.0;
        for (k, twin) in geometry.twins[face as usize].into_iter().enumerate() {
            if twin == HalfEdge::NONE
                || geometry.faces[twin.face().index()].material != own.material
            {
                outline.push(([corners[k], corners[(k + 1) % 3]], FaceId(face)));
            }
        }
    }
    let face = |(material, (normal, outline)): (u16, (DVec3, Vec<Edge>))| {
        let boxes: Vec<Aabb> = outline.iter().map(|edge| bounds_of(edge.0)).collect();
        let bounds = boxes.iter().copied().reduce(Aabb::union)?;
        Some(CutFace {
            instance: index,
            normal: normal.try_normalize()? * transform.matrix3.determinant().signum(),
            area: normal.length(),
            bounds: bounds.grown(SAME_PLANE as f32),
            tree: Tree::new(&boxes),
            material,
            transform,
            outline,
        })
    };
    by_plane.into_iter().filter_map(face).collect()
}

impl CutFace {
    /// The stretches of the endless line through `from` and `to` that lie within it, in order, each
    /// with the face in which it starts. Bodies that overlap give one stretch.
    pub fn within(&self, [from, to]: [DVec3; 2]) -> Vec<(Stretch, FaceId)> {
        let along = (to - from) / from.distance_squared(to);
        let across = self.normal.cross(along).normalize_or_zero();
        let (level, way) = (across.dot(from) as f32, across.as_vec3a());
        let is_met = |bounds: &Aabb| {
            (way.dot(bounds.centre()) - level).abs() <= way.abs().dot(bounds.size()) / 2.0
        };
        let mut crossings = Vec::new();
        self.tree.search_where(is_met, |edge| {
            let (ends, face) = self.outline[edge as usize];
            let [a, b] = ends.map(|end| across.dot(end - from));
            if (a < 0.0) != (b < 0.0) {
                let at = ends[0].lerp(ends[1], a / (a - b));
                crossings.push((along.dot(at - from), if a < 0.0 { 1 } else { -1 }, face));
            }
        });
        crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut stretches, mut winding) = (Vec::<(Stretch, FaceId)>::new(), 0);
        for (at, change, face) in crossings {
            match stretches.last_mut() {
                Some((stretch, _)) if winding != 0 || stretch[1] == at => stretch[1] = at,
                _ => stretches.push(([at; 2], face)),
            }
            winding += change;
        }
        stretches
    }
}
