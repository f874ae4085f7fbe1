//! A model on the device: each of the cache's arrays, the meshes end to end, in one buffer.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use drypoint_cache::{
    Array, Cluster, Curvature, Face, FaceId, Geometry, HalfEdge, Intersections, Level, LineKind,
    LinePoint, Lines, Lod, LodMesh, Model, Polyline, Vertex,
};
use drypoint_gpu::{Buffer, Gpu, Result};
use drypoint_lines::CurveSource;
use drypoint_shaders::passes::{self as shared, NONE};
use glam::Vec3;

use crate::Route;
use crate::batches::{LineRun, runs};
use crate::upload::{Pieces, Uploaded};

/// For a face with no material.
const PLAIN_COLOR: [f32; 4] = [0.8, 0.8, 0.8, 1.0];

/// A part with no LOD mesh yet is drawn from its own mesh.
static BARE: LodMesh = LodMesh {
    reduced: None,
    saliency: None,
    shapes: BTreeMap::new(),
};

/// Any thread can make one, while another draws.
pub struct GpuModel {
    gpu: Arc<Gpu>,
    pub(crate) model: Model,
    pub(crate) parts: Vec<PartPlace>,
    /// With the instance that places each.
    pub(crate) intersections: Vec<(u32, LineRun)>,
    pub(crate) buffers: Vec<Uploaded>,
    /// The faces of all meshes, and their corners alone. Only the rasteriser needs those.
    faces: Pieces<Face>,
    indices: Arc<OnceLock<Buffer>>,
}

pub(crate) struct PartPlace {
    pub first_material: u32,
    /// From 0 for a machined part, which gets an even line, to 1 for a sculpted one.
    pub sculpted: f32,
    pub lines: Vec<LineRun>,
    /// At least one.
    meshes: Vec<(Lod, MeshPlace)>,
}

/// Where a LOD mesh's arrays begin.
pub(crate) struct MeshPlace {
    pub first_vertex: u32,
    pub first_face: u32,
    pub first_saliency: u32,
    pub first_color: u32,
    pub clusters: Range<u32>,
    /// Those that any of its clusters has.
    pub cluster_flags: u32,
    pub is_closed: bool,
    pub face_count: usize,
    pub shapes: BTreeMap<Level, ShapePlace>,
    /// Of a reduced mesh.
    pub sources: Option<Array<FaceId>>,
}

pub(crate) struct ShapePlace {
    pub first_jet: u32,
    pub relief: f32,
    pub lines: Vec<LineRun>,
}

/// A scan has next to no creases, nor flat or coarsely faceted area. A machined part has much of
/// one or the other.
fn sculpted(geometry: &Geometry) -> f32 {
    const FACES_TRIED: usize = 2048;
    /// The shares of the area between which a part comes to count as machined.
    const FACETED: [f32; 2] = [0.1, 0.3];
    /// The same for the length of its creases, in diagonals of its box.
    const CREASED: [f32; 2] = [3.0, 5.0];
    let (mut faceted, mut all) = (0.0, f32::MIN_POSITIVE);
    for face in geometry
        .faces
        .iter()
        .step_by((geometry.faces.len() / FACES_TRIED) | 1)
    {
        let [a, b, c] = face.corners.map(|k| geometry.vertices[k as usize].position);
        let area = (b - a).cross(c - a).length();
        (faceted, all) = (faceted + area * f32::from(face.is_faceted()), all + area);
    }
    let lines = geometry.lines.polylines.iter();
    let creases = lines.filter(|line| line.kinds.contains(LineKind::Crease));
    let [low, high] = geometry.bounds.map(Vec3::from);
    let creased =
        creases.map(|line| line.length).sum::<f32>() / low.distance(high).max(f32::MIN_POSITIVE);
    let below = |value: f32, [low, high]: [f32; 2]| ((high - value) / (high - low)).clamp(0.0, 1.0);
    below(faceted / all, FACETED).min(below(creased, CREASED))
}

impl PartPlace {
    /// The mesh of that level of detail or, while it is being made, the nearest that the part has.
    pub fn nearest_mesh(&self, wanted: Lod) -> &(Lod, MeshPlace) {
        let distance = |(lod, _): &&(Lod, _)| lod.0.abs_diff(wanted.0);
        self.meshes
            .iter()
            .min_by_key(distance)
            .expect("there is one")
    }
}

impl GpuModel {
    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    /// The model as it was uploaded, with the stages that it had then.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// It shares the buffers of an `earlier` one that hold the very same arrays, as those of faces
    /// and edges do from pose to pose.
    pub fn new(gpu: &Arc<Gpu>, model: &Model, earlier: Option<&Self>) -> Result<Self> {
        let earlier = earlier.filter(|earlier| Arc::ptr_eq(&earlier.gpu, gpu));
        let (mut arrays, mut materials) = (Arrays::default(), Vec::new());
        let mut parts = Vec::new();
        for part in &model.parts {
            let first_material = materials.len() as u32;
            let colors = (part.materials.iter()).map(|&own| model.materials[own as usize].color);
            materials.extend(colors.chain([None]).map(|own| own.unwrap_or(PLAIN_COLOR)));
            let mut lines = arrays.add_lines(&part.geometry.lines, CurveSource::Edges);
            if let Some(own) = &part.intersections {
                lines.extend(arrays.add_lines(own, CurveSource::SelfIntersections));
            }
            let bare = part.lod_meshes.is_empty().then_some((&Lod::FULL, &BARE));
            let lod_meshes = part.lod_meshes.iter().chain(bare);
            let meshes = lod_meshes.map(|(&lod, own)| (lod, arrays.add_mesh(own, &part.geometry)));
            parts.push(PartPlace {
                first_material,
                sculpted: sculpted(&part.geometry),
                lines,
                meshes: meshes.collect(),
            });
        }
        let intersections = model
            .intersections
            .iter()
            .flat_map(|own| arrays.add_intersections(own))
            .collect();
        arrays.materials.add(&materials.into());
        let indices = earlier.filter(|earlier| earlier.faces.are_same(&arrays.faces));
        let uploaded = Self {
            gpu: gpu.clone(),
            model: model.clone(),
            parts,
            intersections,
            buffers: arrays.upload(gpu, earlier.map_or(&[], |own| &own.buffers))?,
            faces: arrays.faces,
            indices: indices.map(|own| own.indices.clone()).unwrap_or_default(),
        };
        // It is made now where that can be foreseen, so that no frame waits for it.
        if Route::for_device(&gpu.adapter).has_hardware_depth() {
            uploaded.indices()?;
        }
        Ok(uploaded)
    }

    /// Of a level of detail that [`PartPlace::nearest_mesh`] gave.
    pub(crate) fn geometry(&self, part: usize, lod: Lod) -> &Geometry {
        let part = &self.model.parts[part];
        let lod_mesh = part.lod_meshes.get(&lod).unwrap_or(&BARE);
        lod_mesh.geometry(&part.geometry)
    }

    /// Three for each face, which count from their mesh's first vertex.
    pub(crate) fn indices(&self) -> Result<&Buffer> {
        if let Some(buffer) = self.indices.get() {
            return Ok(buffer);
        }
        let faces = self.faces.slices().flatten();
        let corners: Vec<[u32; 3]> = faces.map(|face| face.corners).collect();
        let buffer = Buffer::with_contents(&self.gpu, "the faces", &[&corners])?;
        Ok(self.indices.get_or_init(|| buffer))
    }
}

#[derive(Default)]
struct Arrays {
    vertices: Pieces<Vertex>,
    faces: Pieces<Face>,
    twins: Pieces<[HalfEdge; 3]>,
    clusters: Pieces<Cluster>,
    jets: Pieces<Curvature>,
    saliency: Pieces<f32>,
    colors: Pieces<[u8; 4]>,
    materials: Pieces<[f32; 4]>,
    points: Pieces<LinePoint>,
    polylines: Pieces<Polyline>,
}

impl Arrays {
    fn add_mesh(&mut self, lod_mesh: &LodMesh, full: &Geometry) -> MeshPlace {
        let geometry = lod_mesh.geometry(full);
        self.twins.add(&geometry.twins);
        let shapes = lod_mesh.shapes.iter().map(|(&level, shape)| {
            let place = ShapePlace {
                first_jet: self.jets.add(&shape.curvature),
                relief: shape.relief,
                lines: self.add_lines(&shape.lines, CurveSource::Crests(level)),
            };
            (level, place)
        });
        MeshPlace {
            shapes: shapes.collect(),
            first_vertex: self.vertices.add(&geometry.vertices),
            first_face: self.faces.add(&geometry.faces),
            first_saliency: (lod_mesh.saliency.as_ref())
                .map_or(NONE, |own| self.saliency.add(&own.values)),
            first_color: match geometry.colors.is_empty() {
                true => NONE,
                false => self.colors.add(&geometry.colors),
            },
            clusters: self.clusters.add(&geometry.clusters)..self.clusters.count,
            cluster_flags: (geometry.clusters.iter()).fold(0, |all, own| all | own.flags),
            is_closed: (geometry.clusters.iter()).all(|own| own.flags & Cluster::CLOSED != 0),
            face_count: geometry.faces.len(),
            sources: lod_mesh.reduced.as_ref().map(|own| own.sources.clone()),
        }
    }

    /// Returns where its points and its polylines begin.
    fn add_points(&mut self, lines: &Lines) -> (u32, u32) {
        (
            self.points.add(&lines.points),
            self.polylines.add(&lines.polylines),
        )
    }

    fn add_lines(&mut self, lines: &Lines, source: CurveSource) -> Vec<LineRun> {
        runs(
            lines,
            source,
            0..lines.polylines.len(),
            self.add_points(lines),
        )
    }

    fn add_intersections(&mut self, intersections: &Intersections) -> Vec<(u32, LineRun)> {
        let (firsts, mut start) = (self.add_points(&intersections.lines), 0);
        let mut placed = Vec::new();
        for sides in intersections.sides.chunk_by(|a, b| a[0] == b[0]) {
            let of_instance = runs(
                &intersections.lines,
                CurveSource::Intersections,
                start..start + sides.len(),
                firsts,
            );
            placed.extend(of_instance.into_iter().map(|run| (sides[0][0].0, run)));
            start += sides.len();
        }
        placed
    }

    fn upload(&self, gpu: &Arc<Gpu>, known: &[Uploaded]) -> Result<Vec<Uploaded>> {
        use shared::*;
        let to = (gpu, known);
        Ok(vec![
            self.vertices.upload(to, BIND_VERTICES, "the vertices")?,
            self.faces.upload(to, BIND_FACES, "the faces")?,
            self.twins.upload(to, BIND_TWINS, "the edges")?,
            self.clusters.upload(to, BIND_CLUSTERS, "the clusters")?,
            self.jets.upload(to, BIND_CURVATURE, "the curvature")?,
            self.saliency.upload(to, BIND_SALIENCY, "the saliency")?,
            self.colors.upload(to, BIND_COLORS, "the colours")?,
            self.materials.upload(to, BIND_MATERIALS, "the materials")?,
            self.points.upload(to, BIND_LINE_POINTS, "the lines")?,
            self.polylines.upload(to, BIND_POLYLINES, "the lines")?,
        ])
    }
}
