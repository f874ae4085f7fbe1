//! One cluster of one instance, with the boxes of its faces once a line has come near it.

use std::sync::OnceLock;

use drypoint_cache::{Cluster, Face, FaceId, InstanceId, Vertex};
use glam::{DVec2, DVec3, Mat4, Vec4};

use super::boxes::{Extent, Extents, Quartet, Window, bits, quartet};
use crate::stage::Stage;

const BLOCK: usize = 8;
const BLOCKS: usize = Cluster::MOST_FACES / BLOCK;

pub(crate) struct Patch {
    pub instance: InstanceId,
    /// Index into the part's clusters.
    pub cluster: u32,
    /// Round the cluster's sphere.
    pub rough: Extent,
    boxes: OnceLock<Box<FaceBoxes>>,
}

pub(crate) struct FaceBoxes {
    pub whole: Extent,
    first_face: u32,
    blocks: Extents<{ BLOCKS / 4 }>,
    faces: [Extents<{ BLOCK / 4 }>; BLOCKS],
}

impl Patch {
    /// `None` if the cluster is off the page.
    pub fn new(
        stage: &Stage,
        instance: InstanceId,
        index: usize,
        cluster: &Cluster,
    ) -> Option<Self> {
        let placement = stage.placement(instance);
        let centre = placement
            .to_view
            .transform_point3(cluster.centre.as_dvec3());
        let radius = f64::from(cluster.radius) * placement.scale + 4.0 * placement.rounding();
        let pixels = stage.page_box(centre, DVec3::splat(radius))?;
        Some(Self {
            instance,
            cluster: index as u32,
            rough: Extent::new(pixels, (centre.z - radius).max(0.0)),
            boxes: OnceLock::new(),
        })
    }

    /// The tightest extent known so far.
    #[inline]
    pub fn extent(&self) -> Extent {
        self.boxes.get().map_or(self.rough, |boxes| boxes.whole)
    }

    #[inline]
    pub fn boxes(&self, stage: &Stage) -> &FaceBoxes {
        self.boxes.get_or_init(|| self.project(stage))
    }

    fn project(&self, stage: &Stage) -> Box<FaceBoxes> {
        let geometry = stage.geometry(self.instance);
        let cluster = &geometry.clusters[self.cluster as usize];
        let faces = &geometry.faces[cluster.first_face as usize..][..cluster.face_count as usize];
        let vertices = &geometry.vertices[..];
        let mut boxes = Box::new(FaceBoxes {
            whole: Extent::EMPTY,
            first_face: cluster.first_face,
            blocks: Extents::EMPTY,
            faces: [Extents::EMPTY; BLOCKS],
        });
        let quick = QuickProjection::new(stage, self.instance, f64::from(self.rough.near));
        for (group, four) in faces.chunks(4).enumerate() {
            boxes.faces[group / 2].0[group % 2] = match (&quick, four.try_into()) {
                (Some(quick), Ok(four)) => quick.boxes(four, vertices),
                _ => quartet(std::array::from_fn(|k| match k < four.len() {
                    true => {
                        let face = FaceId(cluster.first_face + (4 * group + k) as u32);
                        clipped_extent(stage, stage.face(self.instance, face).1)
                    }
                    false => Extent::EMPTY,
                })),
            };
        }
        let blocks: [Extent; BLOCKS] = std::array::from_fn(|k| boxes.faces[k].union());
        boxes.blocks = Extents::new(&blocks);
        boxes.whole = boxes.blocks.union();
        boxes
    }
}

impl FaceBoxes {
    /// Writes the faces whose boxes meet the window to the start of `found`, and counts them.
    #[inline]
    pub fn meeting(&self, window: &Window, found: &mut [u32; Cluster::MOST_FACES]) -> usize {
        let mut masks = 0_u128;
        for block in bits(self.blocks.meeting(window)) {
            masks |= u128::from(self.faces[block % BLOCKS].meeting(window)) << (block * BLOCK);
        }
        let mut count = 0;
        while masks != 0 {
            found[count % Cluster::MOST_FACES] = self.first_face + masks.trailing_zeros();
            masks &= masks - 1;
            count += 1;
        }
        count
    }
}

/// Projection in single precision, with boxes widened by its error.
struct QuickProjection {
    /// For x and y in pixels at unit depth, and for depth: the factors of a position, and a constant.
    rows: [[f32; 4]; 3],
    perspective: bool,
    centre: glam::Vec2,
    pixel_error: f32,
    depth_error: f32,
}

impl QuickProjection {
    /// `None` where something as near as `nearest` must be clipped, or would be too far out.
    fn new(stage: &Stage, instance: InstanceId, nearest: f64) -> Option<Self> {
        let (view, placement) = (&stage.view, stage.placement(instance));
        let to_view = &placement.to_view;
        let error = |offset: f64| 4.0 * f64::from(f32::EPSILON) * (offset + 2.0 * placement.scale);
        let depth_error = error(to_view.translation.z.abs());
        let [first, last] = stage.sheet().map(|corner| (corner - view.centre).abs());
        let farthest_pixel = first.max(last).max_element();
        let pixel_error = error(to_view.translation.truncate().length()) / view.pixel_size(nearest)
            + farthest_pixel * (1e-6 + placement.eye_weight * depth_error / nearest);
        let row = |k: usize, factor: f64| {
            let row = to_view.matrix3.row(k).extend(to_view.translation[k]);
            (row * factor).as_vec4().to_array()
        };
        (nearest > stage.near && pixel_error < 0.5).then(|| Self {
            rows: [row(0, view.focal), row(1, view.focal), row(2, 1.0)],
            perspective: view.is_perspective(),
            centre: view.centre.as_vec2(),
            pixel_error: pixel_error as f32,
            depth_error: depth_error as f32,
        })
    }

    #[inline]
    fn boxes(&self, faces: &[Face; 4], vertices: &[Vertex]) -> Quartet {
        let corner = |k: usize| {
            // The fourth lane holds the packed normal, and is never used.
            let load = |face: usize| bytemuck::cast(vertices[faces[face].corners[k] as usize]);
            let p = Mat4::from_cols(load(0), load(1), load(2), load(3)).transpose();
            let apply = |[x, y, z, w]: [f32; 4]| p.x_axis * x + p.y_axis * y + (p.z_axis * z + w);
            let depth = apply(self.rows[2]);
            let shrink = if self.perspective {
                depth.recip()
            } else {
                Vec4::ONE
            };
            (
                apply(self.rows[0]) * shrink,
                apply(self.rows[1]) * shrink,
                depth,
            )
        };
        let (a, b, c) = (corner(0), corner(1), corner(2));
        let (low, high) = (
            self.centre - self.pixel_error,
            -self.centre - self.pixel_error,
        );
        [
            low.x + a.0.min(b.0).min(c.0),
            low.y + a.1.min(b.1).min(c.1),
            high.x - a.0.max(b.0).max(c.0),
            high.y - a.1.max(b.1).max(c.1),
            a.2.min(b.2).min(c.2) - self.depth_error,
        ]
    }
}

/// The extent of what the near plane leaves of a triangle in view space.
fn clipped_extent(stage: &Stage, corners: [DVec3; 3]) -> Extent {
    let (mut low, mut high, mut nearest) = (DVec2::MAX, DVec2::MIN, f64::MAX);
    let mut include = |point: DVec3| {
        let pixel = stage.view.project(point);
        (low, high, nearest) = (low.min(pixel), high.max(pixel), nearest.min(point.z));
    };
    for k in 0..3 {
        let side = stage.clip_near([corners[k], corners[(k + 1) % 3]]);
        side.into_iter().flatten().for_each(&mut include);
    }
    let [first, last] = stage.sheet();
    let (low, high) = (low.max(first - 1.0), high.min(last + 1.0));
    match low.cmple(high).all() {
        true => Extent::new([low, high], nearest),
        false => Extent::EMPTY,
    }
}
