//! A model on the device: each of the cache's arrays, the parts end to end, in one buffer.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::Pod;
use drypoint_cache::{Level, LineKinds, Lines, Model};
use drypoint_gpu::{Buffer, Gpu, Result, vk::Format};
use drypoint_shaders::passes::{self as shared, BATCH_POINTS, NONE};

/// For a face with no material.
const PLAIN_COLOR: [f32; 4] = [0.8, 0.8, 0.8, 1.0];

/// Any thread can make one, while another draws.
pub struct GpuModel {
    pub(crate) model: Model,
    pub(crate) parts: Vec<PartPlace>,
    /// With the instance that places each.
    pub(crate) seams: Vec<(u32, LineRun)>,
    pub(crate) placements: u32,
    /// With their bindings.
    pub(crate) buffers: Vec<(u32, Buffer)>,
}

/// Where a part's arrays begin.
pub(crate) struct PartPlace {
    pub first_vertex: u32,
    pub first_face: u32,
    pub first_saliency: u32,
    pub first_color: u32,
    pub first_material: u32,
    pub smooth_edge: Option<f32>,
    pub lines: Vec<LineRun>,
    pub shapes: BTreeMap<Level, ShapePlace>,
}

pub(crate) struct ShapePlace {
    pub first_jet: u32,
    pub relief: f32,
    pub lines: Vec<LineRun>,
}

/// Consecutive line points, few enough for one batch.
#[derive(Clone, Copy)]
pub(crate) struct LineRun {
    pub first_point: u32,
    pub point_count: u32,
    pub first_polyline: u32,
    /// Of all its polylines.
    pub kinds: LineKinds,
    /// The greatest importance on any of its polylines.
    pub peak: f32,
}

/// Arrays that will lie end to end.
struct Pieces<'a, T>(Vec<&'a [T]>, u32);

impl<'a, T: Pod> Pieces<'a, T> {
    fn new() -> Self {
        Self(Vec::new(), 0)
    }

    /// Returns where the piece begins.
    fn add(&mut self, piece: &'a [T]) -> u32 {
        let first = self.1;
        self.0.push(piece);
        // Too many to count are too many to bind, which `upload` reports.
        self.1 = first.saturating_add(piece.len() as u32);
        first
    }

    fn upload(&self, gpu: &Arc<Gpu>, name: &'static str, format: Format) -> Result<Buffer> {
        let texel_bytes = match format {
            Format::R32G32B32A32_UINT | Format::R32G32B32A32_SFLOAT => 16,
            Format::R32G32_UINT => 8,
            _ => 4,
        };
        Buffer::with_contents(gpu, name, &self.0)?.with_texels(format, texel_bytes)
    }
}

impl GpuModel {
    pub fn new(gpu: &Arc<Gpu>, model: &Model) -> Result<Self> {
        let (mut vertices, mut faces, mut twins) = (Pieces::new(), Pieces::new(), Pieces::new());
        let (mut clusters, mut jets, mut saliency) = (Pieces::new(), Pieces::new(), Pieces::new());
        let (mut colors, mut points, mut polylines) = (Pieces::new(), Pieces::new(), Pieces::new());
        let (mut materials, mut cluster_ranges, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        let mut add_lines = |lines| {
            let lines: &Lines = lines;
            (points.add(&lines.points), polylines.add(&lines.polylines))
        };

        for part in &model.parts {
            let geometry = &part.geometry;
            twins.add(&geometry.twins);
            cluster_ranges.push(clusters.add(&geometry.clusters)..clusters.1);
            let first_material = materials.len() as u32;
            let color_of = |&index: &u32| model.materials[index as usize].color;
            materials.extend(part.materials.iter().map(color_of).chain([None]));
            let own_lines = [&geometry.lines].into_iter().chain(&part.intersections);
            let own_lines = own_lines.flat_map(|lines| runs(lines, .., add_lines(lines)));
            let lines = own_lines.collect();
            let shapes = part.shapes.iter().map(|(&level, shape)| {
                let place = ShapePlace {
                    first_jet: jets.add(&shape.curvature),
                    relief: shape.relief,
                    lines: runs(&shape.lines, .., add_lines(&shape.lines)),
                };
                (level, place)
            });
            parts.push(PartPlace {
                first_vertex: vertices.add(&geometry.vertices),
                first_face: faces.add(&geometry.faces),
                first_saliency: part
                    .saliency
                    .as_ref()
                    .map_or(NONE, |own| saliency.add(&own.values)),
                first_color: if geometry.colors.is_empty() {
                    NONE
                } else {
                    colors.add(&geometry.colors)
                },
                first_material,
                smooth_edge: geometry.typical_smooth_edge(),
                lines,
                shapes: shapes.collect(),
            });
        }

        let mut seams = Vec::new();
        if let Some(own) = &model.seams {
            let (firsts, mut start) = (add_lines(&own.lines), 0);
            for sides in own.sides.chunk_by(|a, b| a[0] == b[0]) {
                let of_instance = runs(&own.lines, start..start + sides.len(), firsts);
                seams.extend(of_instance.into_iter().map(|run| (sides[0][0].0, run)));
                start += sides.len();
            }
        }

        let placed = (0..).zip(&model.instances).flat_map(|(index, instance)| {
            cluster_ranges[instance.part]
                .clone()
                .map(move |cluster| [index, cluster])
        });
        let placements: Vec<[u32; 2]> = placed.collect();
        let materials: Vec<_> = materials
            .iter()
            .map(|color| color.unwrap_or(PLAIN_COLOR))
            .collect();
        let words = Format::R32G32B32A32_UINT;
        let buffers = vec![
            (
                shared::BIND_VERTICES,
                vertices.upload(gpu, "the vertices", words)?,
            ),
            (shared::BIND_FACES, faces.upload(gpu, "the faces", words)?),
            (
                shared::BIND_TWINS,
                twins.upload(gpu, "the edges", Format::R32_UINT)?,
            ),
            (
                shared::BIND_CLUSTERS,
                clusters.upload(gpu, "the clusters", words)?,
            ),
            (
                shared::BIND_CURVATURE,
                jets.upload(gpu, "the curvature", words)?,
            ),
            (
                shared::BIND_SALIENCY,
                saliency.upload(gpu, "the saliency", Format::R32_SFLOAT)?,
            ),
            (
                shared::BIND_COLORS,
                colors.upload(gpu, "the colours", Format::R8G8B8A8_UNORM)?,
            ),
            (
                shared::BIND_LINE_POINTS,
                points.upload(gpu, "the lines", words)?,
            ),
            (
                shared::BIND_POLYLINES,
                polylines.upload(gpu, "the lines", words)?,
            ),
            (
                shared::BIND_PLACEMENTS,
                Pieces(vec![&placements], 0).upload(gpu, "the instances", Format::R32G32_UINT)?,
            ),
            (
                shared::BIND_MATERIALS,
                Pieces(vec![&materials], 0).upload(
                    gpu,
                    "the materials",
                    Format::R32G32B32A32_SFLOAT,
                )?,
            ),
        ];
        Ok(Self {
            model: model.clone(),
            parts,
            seams,
            placements: placements.len() as u32,
            buffers,
        })
    }
}

/// Cuts some of the polylines of `lines` into runs. Where a cut falls within a polyline, the two
/// runs share a point.
fn runs(
    lines: &Lines,
    polylines: impl std::slice::SliceIndex<
        [drypoint_cache::Polyline],
        Output = [drypoint_cache::Polyline],
    >,
    (first_point, first_polyline): (u32, u32),
) -> Vec<LineRun> {
    let mut runs = Vec::<LineRun>::new();
    for polyline in &lines.polylines[polylines] {
        let mut next = first_point + polyline.first_point;
        let peak = lines.points[polyline.points()]
            .iter()
            .map(|point| point.importance)
            .fold(0.0, f32::max);
        let end = next + polyline.point_count;
        while next + 1 < end {
            if runs
                .last()
                .is_none_or(|run| next + 2 > run.first_point + BATCH_POINTS)
            {
                runs.push(LineRun {
                    first_point: next,
                    point_count: 0,
                    first_polyline,
                    kinds: LineKinds::default(),
                    peak: 0.0,
                });
            }
            let run = runs.last_mut().expect("one was just pushed");
            run.point_count = (end - run.first_point).min(BATCH_POINTS);
            run.peak = run.peak.max(peak);
            run.kinds = run.kinds | polyline.kinds;
            next = run.first_point + run.point_count - 1;
        }
    }
    runs
}
