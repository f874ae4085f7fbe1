//! STEP: `drypoint_step` reads and tessellates the bodies, and this places them in a scene.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{Cursor, Read};

use drypoint_cache::{Material, UpAxis};
use drypoint_step::{Assembly, Body, Color, Label, Mesh};
use glam::{BVec3, DAffine3, DVec3};
use rayon::prelude::*;

use crate::error::{Fault, Parsed};
use crate::files::{Folder, unpacked};
use crate::hierarchy::{self, Node};
use crate::piece::plain_material;
use crate::{ImportError, RawInstance, RawMesh, RawScene, limits, text};

/// A chord strays by no more than this share of the model's size: a third of a pixel, where the
/// model is 2,000 pixels across.
const TOLERANCE: f64 = 1.0 / 6000.0;
/// The faces that are lost are counted, and this many are named.
const MOST_NAMED: usize = 10;

/// How finely a CAD model is tessellated. Each level has a quarter of the tolerance of the one before,
/// and so up to four times its triangles. It makes no difference to a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fineness(pub u8);

impl Fineness {
    /// Beyond this, the tolerance is lost in the rounding of single precision.
    pub const MOST: Self = Self(4);

    /// How many times smaller the tolerance is than at first.
    pub fn factor(self) -> f64 {
        4f64.powi(self.min(Self::MOST).0.into())
    }
}

pub(crate) fn parse(bytes: &[u8], fineness: Fineness, folder: &mut Folder) -> Parsed<RawScene> {
    let mut side_file = |name: &str| {
        // The name may be a path on the machine that wrote the assembly.
        let beside = name.rsplit(['/', '\\']).next().filter(|&end| end != name);
        let bytes = folder
            .read(name)
            .or_else(|error| folder.read(beside.ok_or(error)?));
        let bytes = bytes.map_err(|error| error.to_string())?;
        let text =
            unpacked(&bytes).and_then(|bytes| Ok(text::decode(&unzipped(&bytes)?).into_owned()));
        text.map_err(|fault| fault.in_file(name.as_ref()).cause)
    };
    let assembly = drypoint_step::read(&text::decode(&unzipped(bytes)?), &mut side_file);
    scene_of(assembly, fineness)
}

/// Reads a shape that OpenCASCADE has written from memory: see [`drypoint_step::read_shape`].
pub fn parse_shape(
    fineness: Fineness,
    bytes: &[u8],
    labels: &[Label],
) -> Result<RawScene, ImportError> {
    const NAME: &str = "shape";
    let scene = scene_of(drypoint_step::read_shape(bytes, labels), fineness);
    Ok(RawScene {
        name: NAME.into(),
        format: "OpenCASCADE".into(),
        ..scene.map_err(|fault| fault.in_file(NAME.as_ref()))?
    })
}

fn scene_of(
    assembly: Result<Assembly, drypoint_step::Error>,
    fineness: Fineness,
) -> Parsed<RawScene> {
    let assembly = assembly.map_err(|error| match error.entity {
        Some(entity) => Fault::item("entity", format!("#{entity}"), error.cause),
        None => Fault::whole(error.cause),
    })?;
    let mut scene = RawScene {
        format: assembly
            .protocol
            .map_or("STEP".into(), |protocol| format!("STEP ({protocol})")),
        up: UpAxis::Z,
        unit_mm: Some(1.0),
        warnings: assembly.warnings.clone(),
        ..RawScene::default()
    };
    let uses = place(&assembly, &mut scene)?;
    let tolerance = tolerance(&assembly, &uses, &scene.instances) / fineness.factor();
    let bodies = assembly.bodies.par_iter();
    let meshes: Vec<Mesh> = bodies.map(|body| body.tessellate(tolerance)).collect();

    let (mut made, mut palette) = (HashMap::new(), HashMap::new());
    let (mut solids, mut area) = (0, 0.0);
    for (instance, &(body, color)) in scene.instances.iter_mut().zip(&uses) {
        instance.mesh = *made.entry((body, color)).or_insert_with(|| {
            let mut mesh = raw_mesh(&meshes[body]);
            paint(
                &mut mesh,
                &meshes[body],
                color,
                &mut palette,
                &mut scene.materials,
            );
            scene.meshes.push(mesh);
            scene.meshes.len() - 1
        });
        solids += u64::from(assembly.bodies[body].is_solid);
        area += meshes[body].area * instance.transform.matrix3.x_axis.length_squared();
    }
    (scene.solids, scene.area) = (Some(solids), Some(area));
    scene.tolerance = assembly
        .bodies
        .iter()
        .any(Body::is_curved)
        .then_some(tolerance);
    scene.warnings.extend(losses(&meshes));
    let is_empty = |mesh: &Mesh| mesh.triangles.is_empty() && mesh.wires.is_empty();
    match scene.warnings.first() {
        Some(warning) if meshes.iter().all(is_empty) => {
            Err(Fault::whole(format!("nothing can be drawn: {warning}")))
        }
        _ => Ok(scene),
    }
}

/// A `.stpz` is gzip data, which any model may be, or else a zip archive of one file.
fn unzipped(bytes: &[u8]) -> Parsed<Cow<'_, [u8]>> {
    if !bytes.starts_with(b"PK") {
        return Ok(bytes.into());
    }
    let limit = limits::unpacked_bytes(bytes.len(), limits::ZIP_RATIO);
    let mut contents = Vec::new();
    let mut read_largest = || {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
        let size = |&index: &usize| archive.by_index_data(index).map_or(0, |entry| entry.size());
        let largest = (0..archive.len()).max_by_key(size).unwrap_or(0);
        archive
            .by_index(largest)?
            .take(limit.most + 1)
            .read_to_end(&mut contents)
    };
    let damaged =
        |error| Fault::whole(format!("the zip archive is damaged or cut short ({error})"));
    limit.check(read_largest().map_err(damaged)? as u64)?;
    Ok(contents.into())
}

/// A body, and the colour that this use of it has in the place of its own.
type Use = (usize, Option<Color>);

/// Adds the instances, which have no meshes yet, and returns what each is a use of.
fn place(assembly: &Assembly, scene: &mut RawScene) -> Parsed<Vec<Use>> {
    let nodes = assembly.nodes.iter().map(|node| Node {
        name: &node.name,
        transform: node.transform,
        children: node.children.clone(),
        instances: u64::from(node.body.is_some()),
        ..Node::default()
    });
    let nodes: Vec<Node> = nodes.collect();
    let name = |node: usize, fault: Fault| {
        fault.within("entity", format!("#{}", assembly.nodes[node].entity))
    };
    let mut uses = Vec::new();
    for placed in hierarchy::flatten(&nodes, &assembly.roots, &mut scene.groups, name)? {
        let node = &assembly.nodes[placed.node];
        if let Some(body) = node.body {
            uses.push((body, node.color));
            scene.instances.push(RawInstance {
                name: placed.name.to_owned(),
                mesh: 0,
                transform: placed.transform,
                parent: placed.group,
            });
        }
    }
    Ok(uses)
}

/// In millimetres. It is a power of two, so that an edit to one part seldom changes the others' meshes.
fn tolerance(assembly: &Assembly, uses: &[Use], instances: &[RawInstance]) -> f64 {
    let boxes: Vec<_> = assembly
        .bodies
        .iter()
        .map(|body| body.rough_bounds())
        .collect();
    let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    // A body is meshed in its own coordinates, which a use may shrink.
    let mut largest = 0f64;
    for (&(body, _), instance) in uses.iter().zip(instances) {
        if let Some(own) = boxes[body] {
            largest = largest.max(own[0].distance(own[1]));
            for corner in corners(own, instance.transform) {
                (low, high) = (low.min(corner), high.max(corner));
            }
        }
    }
    let size = (high - low).max(DVec3::ZERO).length().max(largest);
    (TOLERANCE * size).log2().floor().exp2()
}

fn corners([low, high]: [DVec3; 2], transform: DAffine3) -> impl Iterator<Item = DVec3> {
    let picks = (0..8).map(|bits| BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0));
    picks.map(move |pick| transform.transform_point3(DVec3::select(pick, high, low)))
}

fn raw_mesh(mesh: &Mesh) -> RawMesh {
    let mut raw = RawMesh {
        positions: mesh.positions.clone(),
        triangles: mesh.triangles.clone(),
        wires: mesh.wires.clone(),
        normals: mesh.normals.clone(),
        normal_indices: mesh.normal_indices.clone(),
        ..RawMesh::default()
    };
    if let Some(edges) = &mesh.edges {
        raw.brep_faces = mesh.faces.clone();
        (raw.brep_edges, raw.brep_joins) = edges.iter().copied().unzip();
    }
    raw
}

/// Gives a mesh a material for each colour of its faces, or only the one of `overriding`.
fn paint(
    raw: &mut RawMesh,
    mesh: &Mesh,
    overriding: Option<Color>,
    palette: &mut HashMap<Option<Color>, u32>,
    materials: &mut Vec<Material>,
) {
    if overriding.is_none() && mesh.colors.iter().all(Option::is_none) {
        return;
    }
    let mut own = HashMap::new();
    let mut material_of = |color: Option<Color>| {
        *own.entry(color).or_insert_with(|| {
            raw.materials.push(*palette.entry(color).or_insert_with(|| {
                materials.push(color.map_or_else(Material::default, plain_material));
                materials.len() as u32 - 1
            }));
            u16::try_from(raw.materials.len() - 1).unwrap_or(0)
        })
    };
    let of_faces: Vec<u16> = mesh
        .colors
        .iter()
        .map(|&color| material_of(overriding.or(color)))
        .collect();
    if raw.materials.len() > 1 {
        raw.face_materials = mesh
            .faces
            .iter()
            .map(|&face| of_faces[face as usize])
            .collect();
    }
}

fn losses(meshes: &[Mesh]) -> Vec<String> {
    let lost = meshes.iter().flat_map(|mesh| &mesh.lost);
    let named = lost
        .clone()
        .take(MOST_NAMED)
        .map(|error| format!("a face is left out: {error}"));
    let rest = lost.count().saturating_sub(MOST_NAMED);
    named
        .chain((rest > 0).then(|| format!("{rest} more faces are left out")))
        .collect()
}
