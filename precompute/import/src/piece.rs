//! Meshes that are read a piece at a time and then joined.

use std::collections::{HashMap, HashSet};

use drypoint_cache::Material;
use glam::Vec3;

use crate::error::{Fault, Parsed};
use crate::{RawMesh, RawScene, limits, polygon};

/// More face colours than this are a picture painted on the surface, not materials.
const MOST_FACE_COLORS: usize = 64;
pub(crate) const WHITE: [u8; 4] = [255; 4];

/// Part of a mesh. An attribute may stop short of the end: the rest has its default.
#[derive(Default)]
pub(crate) struct Piece {
    pub mesh: RawMesh,
    /// For each triangle.
    pub face_colors: Vec<[u8; 4]>,
}

impl Piece {
    /// Adds a polygon as a fan, which [`polygon::recut`] mends if it is concave. Two corners are a segment.
    #[inline(always)]
    pub fn add_polygon(&mut self, corners: &[u32]) -> Parsed<()> {
        let mesh = &mut self.mesh;
        match *corners {
            [a, b, c] => mesh.triangles.push([a, b, c]),
            [] | [_] => {}
            [a, b] => mesh.wires.push([a, b]),
            _ => {
                limits::POLYGON_CORNERS.check(corners.len() as u64)?;
                mesh.continues_polygon
                    .resize(mesh.triangles.len() + 1, false);
                mesh.triangles.extend(polygon::fan(corners));
                mesh.continues_polygon.resize(mesh.triangles.len(), true);
            }
        }
        Ok(())
    }

    /// Colours the triangles from `first` on.
    pub fn color_faces(&mut self, first: usize, color: [u8; 4]) {
        self.face_colors.resize(first, WHITE);
        self.face_colors.resize(self.mesh.triangles.len(), color);
    }

    /// Colours the last position.
    pub fn color_vertex(&mut self, color: [u8; 4]) {
        let colors = &mut self.mesh.colors;
        colors.resize(self.mesh.positions.len() - 1, WHITE);
        colors.push(color);
    }

    /// Joins pieces whose indices already refer to the whole, and cuts up concave polygons.
    pub fn join(mut pieces: Vec<Self>) -> Self {
        let lengths = |length: fn(&RawMesh) -> usize| -> Vec<usize> {
            pieces.iter().map(|piece| length(&piece.mesh)).collect()
        };
        let vertices = lengths(|mesh| mesh.positions.len());
        let faces = lengths(|mesh| mesh.triangles.len());
        let p = &mut pieces;
        let positions = take(p, |piece| &mut piece.mesh.positions);
        let triangles = take(p, |piece| &mut piece.mesh.triangles);
        let (positions, triangles) = rayon::join(|| concat(positions), || concat(triangles));
        let mut mesh = RawMesh {
            positions,
            triangles,
            wires: concat(take(p, |piece| &mut piece.mesh.wires)),
            normals: concat(take(p, |piece| &mut piece.mesh.normals)),
            colors: padded(take(p, |piece| &mut piece.mesh.colors), &vertices, WHITE),
            continues_polygon: padded(take(p, |p| &mut p.mesh.continues_polygon), &faces, false),
            normal_indices: padded(take(p, |p| &mut p.mesh.normal_indices), &faces, NO_NORMALS),
            ..RawMesh::default()
        };
        if !mesh.normal_indices.is_empty() {
            give_missing_normals_zero(&mut mesh);
        }
        polygon::recut(&mut mesh);
        let face_colors = padded(take(p, |piece| &mut piece.face_colors), &faces, WHITE);
        Self { mesh, face_colors }
    }

    /// Drops the segments that are only a list of the faces' own edges.
    pub fn keep_loose_wires(&mut self) {
        let RawMesh {
            wires, triangles, ..
        } = &mut self.mesh;
        if wires.is_empty() {
            return;
        }
        let key = |[a, b]: [u32; 2]| (a.min(b), a.max(b));
        let mut loose: HashSet<_> = wires.iter().copied().map(key).collect();
        for &[a, b, c] in triangles.iter() {
            for edge in [[a, b], [b, c], [c, a]] {
                loose.remove(&key(edge));
            }
        }
        wires.retain(|&wire| loose.contains(&key(wire)));
    }

    /// A scene of this one mesh, with a material for each face colour.
    pub fn into_scene(self, format: &str) -> RawScene {
        let mut mesh = self.mesh;
        let (face_materials, materials) = palette(&self.face_colors).unwrap_or_default();
        mesh.face_materials = face_materials;
        mesh.materials = (0..materials.len() as u32).collect();
        RawScene {
            format: format.to_owned(),
            materials,
            ..RawScene::of_mesh("", mesh)
        }
    }
}

/// In `normal_indices` until the pieces are joined: a corner that has no normal.
pub(crate) const NO_NORMAL: u32 = u32::MAX;
pub(crate) const NO_NORMALS: [u32; 3] = [NO_NORMAL; 3];

fn give_missing_normals_zero(mesh: &mut RawMesh) {
    let corners = mesh.normal_indices.as_flattened_mut();
    if corners.contains(&NO_NORMAL) {
        let zero = mesh.normals.len() as u32;
        mesh.normals.push(Vec3::ZERO);
        corners
            .iter_mut()
            .for_each(|index| *index = zero.min(*index));
    }
}

fn take<T>(pieces: &mut [Piece], field: fn(&mut Piece) -> &mut Vec<T>) -> Vec<Vec<T>> {
    pieces.iter_mut().map(field).map(std::mem::take).collect()
}

fn concat<T: Copy>(mut parts: Vec<Vec<T>>) -> Vec<T> {
    parts.retain(|part| !part.is_empty());
    match parts.len() {
        1 => parts.swap_remove(0),
        _ => parts.concat(),
    }
}

/// Joins an attribute that some pieces lack; it stays empty if all do.
fn padded<T: Copy>(mut parts: Vec<Vec<T>>, lengths: &[usize], default: T) -> Vec<T> {
    if parts.iter().any(|part| !part.is_empty()) {
        for (part, &length) in parts.iter_mut().zip(lengths) {
            part.resize(length, default);
        }
    }
    concat(parts)
}

fn palette(colors: &[[u8; 4]]) -> Option<(Vec<u16>, Vec<Material>)> {
    let (mut slots, mut materials) = (HashMap::new(), Vec::new());
    let mut face_materials = Vec::new();
    for run in colors.chunk_by(|a, b| a == b) {
        let slot = *slots.entry(run[0]).or_insert_with(|| {
            materials.push(plain_material(run[0]));
            materials.len() as u16 - 1
        });
        if materials.len() > MOST_FACE_COLORS {
            return None;
        }
        face_materials.resize(face_materials.len() + run.len(), slot);
    }
    Some((face_materials, materials))
}

/// A material that is only a colour, and is named for it.
pub(crate) fn plain_material(color: [u8; 4]) -> Material {
    Material {
        name: format!("#{:02x}{:02x}{:02x}", color[0], color[1], color[2]),
        color: Some(color.map(|channel| f32::from(channel) / 255.0)),
    }
}

/// Three or four channels that run from 0 to `full`.
pub(crate) fn color_bytes(channels: &[f64], full: f64) -> [u8; 4] {
    let byte = |channel: &f64| (channel * 255.0 / full + 0.5) as u8;
    std::array::from_fn(|i| channels.get(i).map_or(255, byte))
}

/// As [`color_bytes`], for formats that write channels both from 0 to 1 and from 0 to 255.
pub(crate) fn color_of_either_range(channels: &[f64]) -> [u8; 4] {
    let is_bytes = channels.iter().any(|&channel| channel > 1.0);
    color_bytes(channels, if is_bytes { 255.0 } else { 1.0 })
}

/// From a channel of linear light to one of sRGB, both from 0 to 1.
pub(crate) fn srgb(linear: f64) -> f64 {
    match linear {
        1.0.. => 1.0,
        0.0031308.. => 1.055 * linear.powf(1.0 / 2.4) - 0.055,
        _ => (12.92 * linear).max(0.0),
    }
}

/// A material's colour from linear light. One that has only an opacity is white.
pub(crate) fn material_color(linear: Option<[f64; 3]>, opacity: f64) -> Option<[f32; 4]> {
    with_opacity(linear.map(|channels| channels.map(srgb)), opacity)
}

/// As [`material_color`], from sRGB.
pub(crate) fn with_opacity(color: Option<[f64; 3]>, opacity: f64) -> Option<[f32; 4]> {
    let [red, green, blue] = color.or((opacity < 1.0).then_some([1.0; 3]))?;
    let bounded = |channel: f64| {
        if channel > 0.0 {
            channel.min(1.0) as f32
        } else {
            0.0
        }
    };
    Some([red, green, blue, opacity.min(1.0)].map(bounded))
}

/// An index from 0, checked against the count of vertices.
#[inline]
pub(crate) fn vertex_index(index: i64, vertices: usize) -> Parsed<u32> {
    if (index as u64) < vertices as u64 {
        return Ok(index as u32);
    }
    Err(Fault::whole(format!(
        "vertex index {index} is out of range: there are {vertices} vertices, numbered from 0"
    )))
}
