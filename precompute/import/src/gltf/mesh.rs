//! A glTF mesh's primitives, joined into one part.

use std::collections::HashMap;
use std::sync::LazyLock;

use bytemuck::{Zeroable, zeroed_vec};
use drypoint_cache::Material;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::draco::Decoded;
use super::json::{self, Primitive, Root};
use super::skin;
use crate::error::{Fault, Parsed};
use crate::piece::{WHITE, srgb, vertex_index};
use crate::pose::{Deformer, Pose, Rigged};
use crate::{RawMesh, RawScene, limits, polygon, text};

const POINTS: u32 = 0;
const LINES: u32 = 1;
const LINE_LOOP: u32 = 2;
const LINE_STRIP: u32 = 3;
const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// About what a triangle takes once it is read, with its share of the vertices.
const TRIANGLE_BYTES: u64 = 48;
/// Fewer elements than this are not worth another thread.
const BATCH: usize = 16 << 10;

/// Zeros that end a buffer are not data if they fill this many of a primitive's last indices, or
/// of its last positions: two triangles with no corners, and more vertices than meet at a cube's corner.
const UNWRITTEN: (usize, usize) = (6, 12);

/// One of the file's meshes, in one pose.
pub struct Posed {
    pub mesh: usize,
    pub pose: Pose,
    /// Whether a clip drives its morph weights.
    pub is_morphing: bool,
}

/// Reads the meshes that `used` lists into the scene, whose instances refer to that list. If the
/// scene `is_animated`, it gives back the meshes that a clip may deform, as they are stored.
pub fn read_all(
    buffers: &Buffers,
    used: &[Posed],
    is_animated: bool,
    scene: &mut RawScene,
) -> Parsed<Vec<Option<Rigged>>> {
    let root = &buffers.root;
    let points = check_sizes(buffers, used, scene)?;
    let meshes = text::parse_each(used, |posed| {
        let mut rigged = read(buffers, posed).map_err(|fault| fault.within("mesh", posed.mesh))?;
        let pose = &posed.pose;
        if is_animated && (posed.is_morphing || !pose.joints.is_empty()) {
            return Ok((rigged.posed(pose), Some(rigged)));
        } else if !pose.is_empty() {
            rigged.deformer.apply(pose, &mut rigged.mesh);
        }
        Ok((rigged.mesh, None))
    })?;
    let rigged;
    (scene.meshes, rigged) = meshes.into_iter().unzip();
    let unnamed = root.materials.len() as u32;
    if scene
        .meshes
        .iter()
        .any(|mesh| mesh.materials.contains(&unnamed))
    {
        scene.materials.push(Material::default());
    }
    let is_drawn = |mesh: &RawMesh| !mesh.triangles.is_empty() || !mesh.wires.is_empty();
    if points > 0 {
        if !scene.meshes.iter().any(is_drawn) {
            return Err(Fault::point_cloud(points));
        }
        scene
            .warnings
            .push(format!("{points} loose points are not drawn"));
    }
    Ok(rigged)
}

fn mode(primitive: &Primitive) -> u32 {
    primitive.mode.unwrap_or(TRIANGLES)
}

/// As the JSON declares them.
fn corners(root: &Root, primitive: &Primitive) -> usize {
    let accessor = primitive.indices.or(primitive.attributes.position());
    accessor
        .and_then(|index| root.accessors.get(index))
        .map_or(0, |accessor| accessor.count)
}

/// Checks the declared counts before anything is read. Returns the count of loose points.
fn check_sizes(buffers: &Buffers, used: &[Posed], scene: &RawScene) -> Parsed<usize> {
    let mut points = 0usize;
    let mut elements = |primitive: &Primitive| {
        let corners = corners(&buffers.root, primitive);
        match mode(primitive) {
            POINTS => {
                points = points.saturating_add(corners);
                0
            }
            LINES => corners as u64 / 2,
            TRIANGLES => corners as u64 / 3,
            _ => corners as u64,
        }
    };
    let meshes = used
        .iter()
        .map(|posed| &buffers.root.meshes[posed.mesh].primitives);
    let sizes: Vec<_> = meshes
        .map(|all| all.iter().map(&mut elements).fold(0, u64::saturating_add))
        .collect();
    let stored = sizes.iter().copied().fold(0, u64::saturating_add);
    limits::TRIANGLES.check(stored)?;
    limits::INSTANCED_TRIANGLES.check(scene.instances.iter().map(|i| sizes[i.mesh]).sum())?;
    buffers.budget.check(stored * TRIANGLE_BYTES)?;
    Ok(points)
}

fn read(buffers: &Buffers, posed: &Posed) -> Parsed<Rigged> {
    let mesh = &buffers.root.meshes[posed.mesh];
    let drawn: Vec<_> = (mesh.primitives.iter().enumerate())
        .filter(|(_, primitive)| {
            mode(primitive) != POINTS && primitive.attributes.position().is_some()
        })
        .collect();
    let parts = text::parse_each(&drawn, |&(index, primitive)| {
        read_primitive(buffers, primitive, posed).map_err(|fault| fault.within("primitive", index))
    })?;
    let unnamed = buffers.root.materials.len();
    let has_materials = drawn
        .iter()
        .any(|(_, primitive)| primitive.material.is_some());
    let (mut whole, mut slots) = (RawMesh::default(), HashMap::new());
    let mut deformer = Deformer::default();
    for (part, (_, primitive)) in parts.into_iter().zip(drawn) {
        deformer.append(part.deformer, whole.positions.len() as u32);
        append(&mut whole, part.mesh);
        if has_materials {
            let material = primitive.material.unwrap_or(unnamed).min(unnamed) as u32;
            let slot = *slots.entry(material).or_insert_with(|| {
                whole.materials.push(material);
                let known = buffers.root.materials.get(material as usize);
                whole
                    .is_textured
                    .push(known.is_some_and(json::Material::is_textured));
                whole.materials.len() - 1
            });
            limits::MATERIALS.check(whole.materials.len() as u64)?;
            whole
                .face_materials
                .resize(whole.triangles.len(), slot as u16);
        }
    }
    Ok(Rigged {
        mesh: whole,
        deformer,
    })
}

fn append(whole: &mut RawMesh, part: RawMesh) {
    fn attribute<T: Copy>(whole: &mut Vec<T>, part: Vec<T>, ends: [usize; 2], default: T) {
        if !whole.is_empty() || !part.is_empty() {
            whole.resize(ends[0], default);
            whole.extend(part);
            whole.resize(ends[1], default);
        }
    }
    if whole.positions.is_empty() {
        *whole = RawMesh {
            materials: std::mem::take(&mut whole.materials),
            is_textured: std::mem::take(&mut whole.is_textured),
            ..part
        };
        return;
    }
    let first = whole.positions.len();
    whole.positions.extend(part.positions);
    let ends = [first, whole.positions.len()];
    attribute(&mut whole.normals, part.normals, ends, Vec3::ZERO);
    attribute(&mut whole.colors, part.colors, ends, WHITE);
    let shifted = |index: u32| index + first as u32;
    whole
        .triangles
        .extend(part.triangles.iter().map(|t| t.map(shifted)));
    whole
        .wires
        .extend(part.wires.iter().map(|wire| wire.map(shifted)));
}

fn read_primitive(buffers: &Buffers, primitive: &Primitive, posed: &Posed) -> Parsed<Rigged> {
    let corners = corners(&buffers.root, primitive);
    let draco = primitive.extensions.draco.as_ref();
    let decoded = draco.map(|draco| Decoded::new(buffers, primitive, draco, corners));
    let mut decoded = decoded.transpose()?;
    let (mode, mut indices) = match (&mut decoded, primitive.indices) {
        (Some(decoded), _) => (TRIANGLES, std::mem::take(&mut decoded.indices)),
        (None, Some(index)) => {
            let accessor = Accessor::open(buffers, index, corners)?;
            buffers.check_written(index, &accessor, UNWRITTEN.0)?;
            let indices = gather(corners, |i| accessor.get::<1>(i)[0] as u32);
            (mode(primitive), indices)
        }
        (None, None) => (mode(primitive), (0..corners as u32).collect()),
    };
    let open = |name: &str, least: usize| match &decoded {
        Some(decoded) => Ok(decoded.accessor(name).filter(|found| found.count >= least)),
        None => (primitive.attributes.get(name))
            .map(|index| Accessor::open(buffers, index, least))
            .transpose(),
    };
    let positions = open("POSITION", 0)?.ok_or_else(|| Fault::whole("it has no positions"))?;
    if let Some(index) = primitive.attributes.position().filter(|_| draco.is_none()) {
        buffers.check_written(index, &positions, UNWRITTEN.1)?;
    }
    if let Some(largest) = indices.iter().copied().max() {
        vertex_index(largest.into(), positions.count)?;
    }
    // Many primitives may each use a little of one large array of vertices.
    let used = (positions.count > indices.len()).then(|| renumber(&mut indices));
    let count = used.as_ref().map_or(positions.count, Vec::len);
    let source = |vertex: usize| used.as_ref().map_or(vertex, |used| used[vertex] as usize);
    let attribute = |name: &str| open(name, positions.count);
    // Damaged normals or colours leave the surface whole.
    let [normals, colors] = ["NORMAL", "COLOR_0"].map(|name| attribute(name).unwrap_or(None));
    let normals = normals.map(|a| gather(count, |v| DVec3::from(a.get(source(v))).as_vec3()));
    let colors = colors.map(|a| gather(count, |v| color(a.get(source(v)))));
    let mesh = RawMesh {
        positions: gather(count, |v| positions.get(source(v)).into()),
        normals: normals.unwrap_or_default(),
        colors: colors.unwrap_or_default(),
        ..connect(mode, indices)?
    };
    let mut deformer = Deformer::default();
    if !posed.pose.is_empty() {
        let sources: Vec<_> = (0..count).map(|vertex| source(vertex) as u32).collect();
        deformer = skin::deformer(buffers, primitive, attribute, &sources, posed)?;
    }
    Ok(Rigged { mesh, deformer })
}

/// In batches, because rayon's own `map` would leave `element` as a call.
fn gather<T: Zeroable + Send>(count: usize, element: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut all = zeroed_vec(count);
    all.par_chunks_mut(BATCH)
        .enumerate()
        .for_each(|(batch, slots)| {
            for (slot, index) in slots.iter_mut().zip(batch * BATCH..) {
                *slot = element(index);
            }
        });
    all
}

/// A mesh that has only its triangles or its wires.
fn connect(mode: u32, mut indices: Vec<u32>) -> Parsed<RawMesh> {
    let mut mesh = RawMesh::default();
    match mode {
        LINES => mesh.wires = indices.as_chunks().0.to_vec(),
        LINE_LOOP | LINE_STRIP => {
            if mode == LINE_LOOP && indices.len() > 2 {
                indices.push(indices[0]);
            }
            mesh.wires = indices.array_windows().copied().collect();
        }
        TRIANGLES => {
            indices.truncate(indices.len() / 3 * 3);
            let in_place = bytemuck::try_cast_vec(indices);
            mesh.triangles = in_place.unwrap_or_else(|(_, indices)| indices.as_chunks().0.to_vec());
        }
        TRIANGLE_STRIP => mesh.triangles = polygon::strip(&indices).collect(),
        TRIANGLE_FAN => mesh.triangles = polygon::fan(&indices).collect(),
        _ => return Err(Fault::whole(format!("{mode} is not a mode of primitive"))),
    }
    Ok(mesh)
}

/// Numbers the vertices that are used from 0, and returns their old numbers.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|vertex| vertex < index) as u32;
    }
    used
}

fn color([red, green, blue, alpha]: [f64; 4]) -> [u8; 4] {
    const STEPS: usize = 4095;
    static SRGB: LazyLock<[u8; STEPS + 1]> = LazyLock::new(|| {
        std::array::from_fn(|i| (255.0 * srgb(i as f64 / STEPS as f64) + 0.5) as u8)
    });
    let channel = |linear: f64| SRGB[STEPS.min((linear * STEPS as f64 + 0.5) as usize)];
    [
        channel(red),
        channel(green),
        channel(blue),
        (255.0 * alpha + 0.5) as u8,
    ]
}
