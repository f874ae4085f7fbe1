//! The faces of one cluster as octagons on the page, a byte to a side, so that a line is tested
//! against all of them in a few vector instructions. They only ever rule things out.

use drypoint_cache::{Cluster, FaceId};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use glam::{DVec2, DVec3, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::Patch;
use super::bands::Bands;
use super::boxes::Extent;
use crate::quartet::{Quartet, normals, quartets};
use crate::scene::Scene;

const FACES: usize = Cluster::MOST_FACES;
const CELLS: f32 = 255.0;
/// In pixels. The faces of a narrower cluster are too short for their bands to rule out much.
const BANDED_WIDTH: f64 = 160.0;

/// Least x, y, x + y and x - y; the greatest of the same; and least depth.
const SIDES: usize = 9;
type Sides<T> = [T; SIDES];

/// Its sides come first, so that each of their vectors is one line of the processor's cache.
#[repr(C, align(64))]
pub(crate) struct Octagons {
    sides: Sides<[u8; FACES]>,
    cell_map: CellMap,
    /// Pixels by which a face may be misplaced, and depth.
    error: [f32; 2],
    first_face: u32,
    /// A bit for each face that may hide something.
    present: u128,
    /// In cells, if the cluster is large on the page.
    bands: Option<Box<Bands>>,
}

/// From the page and depth to cells: the cluster's sphere fills 0..255.
#[derive(Clone, Copy)]
struct CellMap {
    origin: DVec3,
    scale: DVec3,
}

impl CellMap {
    #[inline]
    fn apply(&self, pixel: DVec2, depth: f64) -> DVec3 {
        (pixel.extend(depth) - self.origin) * self.scale
    }
}

/// A point's four measures, each in 0..255 where `x` and `y` are.
#[inline]
fn measures(x: Vec4, y: Vec4) -> [Vec4; 4] {
    [x, y, (x + y) * 0.5, (x - y + CELLS) * 0.5]
}

#[inline]
fn measures_of(point: DVec3) -> Vec4 {
    Vec4::from(measures(Vec4::splat(point.x as f32), Vec4::splat(point.y as f32)).map(|all| all.x))
}

/// Puts the nearest byte in the low bits. It never falls as its input rises, which is all that a
/// comparison needs.
#[inline]
fn round(cells: Vec4) -> Vec4 {
    const TWO_TO_THE_23: f32 = 8_388_608.0;
    cells.max(Vec4::ZERO).min(Vec4::splat(CELLS)) + TWO_TO_THE_23
}

/// A bit for each face that lies along `sight`, and so covers none of the page. In the front, top
/// or side view of a machined part most do, with a crowd of lines along each.
#[inline]
fn edge_on(quartet: &Quartet, sight: Vec3) -> u32 {
    let [x, y, z] = normals(quartet).to_array();
    let along = x * sight.x + y * sight.y + z * sight.z;
    along
        .abs()
        .cmplt((x.abs() + y.abs() + z.abs()) * f32::EPSILON)
        .bitmask()
}

impl Octagons {
    /// With the extent of all the faces.
    pub fn new(scene: &Scene, patch: &Patch) -> (Extent, Box<Self>) {
        let geometry = scene.geometry(patch.instance);
        let cluster = &geometry.clusters[patch.cluster as usize];
        let faces = &geometry.faces[cluster.first_face as usize..][..cluster.face_count as usize];
        let (low, high) = (patch.rough.sides.xy(), -patch.rough.sides.zw());
        let width = f64::from((high - low).max_element().max(1.0));
        let placement = scene.placement(patch.instance);
        let depth = 2.0 * f64::from(cluster.radius) * placement.scale + 8.0 * placement.rounding();
        let cell_map = CellMap {
            origin: low.extend(patch.rough.near).as_dvec3(),
            scale: f64::from(CELLS) / DVec3::new(width, width, depth),
        };

        let quick = QuickProjection::new(scene, patch, &cell_map);
        let mut bands = (quick.is_some() && width > BANDED_WIDTH).then(Bands::new);
        let mut rounded = [[Vec4::ZERO; FACES / 4]; SIDES];
        let mut bounds = [Vec4::MAX; 5];
        let mut present = u128::MAX.unbounded_shr((FACES - faces.len()) as u32);
        for (group, quartet) in quartets(faces, &geometry.vertices)
            .enumerate()
            .take(FACES / 4)
        {
            let sides = match &quick {
                Some(quick) => {
                    let corners = quick.corners(&quartet);
                    if let Some(bands) = &mut bands {
                        bands.set(group, corners.map(|[x, y, _]| [x, y]));
                    }
                    sides_of(corners)
                }
                None => clipped_sides(scene, patch, &cell_map, cluster, group),
            };
            if !scene.view.is_perspective() {
                present &= !(u128::from(edge_on(&quartet, placement.eye.as_vec3())) << (4 * group));
            }
            let outward = [sides[0], sides[1], -sides[4], -sides[5], sides[8]];
            bounds = std::array::from_fn(|k| bounds[k].min(outward[k]));
            for (rounded, side) in rounded.iter_mut().zip(sides) {
                rounded[group] = round(side);
            }
        }

        let error = quick.map_or([0.0; 2], |quick| quick.error);
        let error = [error[0] + 1e-5 * width, error[1] + 1e-5 * depth];
        let [left, top, right, bottom, near] = bounds.map(|four| f64::from(four.min_element()));
        let back = |cells: DVec3| cells / cell_map.scale + cell_map.origin;
        let slack = DVec3::new(error[0], error[0], error[1]);
        let (low, high) = (
            back(DVec3::new(left, top, near)) - slack,
            back(DVec3::new(-right, -bottom, 0.0)) + slack,
        );
        let mut octagons = Box::new(Self {
            cell_map,
            error: error.map(|error| error as f32),
            first_face: cluster.first_face,
            present,
            sides: [[0; FACES]; SIDES],
            bands,
        });
        let words: &[u32] = bytemuck::cast_slice(rounded.as_flattened());
        for (byte, &word) in octagons.sides.as_flattened_mut().iter_mut().zip(words) {
            *byte = word as u8;
        }
        let whole = Extent::new([low.truncate(), high.truncate()], low.z.max(0.0));
        (whole.within(&patch.rough), octagons)
    }

    /// The faces that may come within `margin` pixels of a segment, before the depth `far`.
    #[inline]
    pub fn meeting(&self, ends: [DVec2; 2], margin: f32, far: f64) -> Faces {
        dispatch!(Level::new(), simd => self.meeting_with(simd, ends, margin, far))
    }

    #[inline(always)]
    fn meeting_with<S: Simd>(&self, simd: S, ends: [DVec2; 2], margin: f32, far: f64) -> Faces {
        let [a, b] = ends.map(|end| self.cell_map.apply(end, far + f64::from(self.error[1])));
        let margin = (margin + self.error[0]) * self.cell_map.scale.x as f32;
        let (a_measures, b_measures) = (measures_of(a), measures_of(b));
        let bytes = |cells: Vec4| round(cells).to_array().map(|word| word.to_bits() as u8);
        let low = bytes(a_measures.min(b_measures) - margin);
        let high = bytes(a_measures.max(b_measures) + margin);
        let far = bytes(Vec4::splat(a.z as f32))[0];

        let mut mask = 0;
        for first in [0, 64] {
            let mut meets = u8x64::from_slice(simd, &self.sides[8][first..][..64]).simd_le(far);
            for k in 0..4 {
                let least = u8x64::from_slice(simd, &self.sides[k][first..][..64]);
                let greatest = u8x64::from_slice(simd, &self.sides[4 + k][first..][..64]);
                meets &= least.simd_le(high[k]) & greatest.simd_ge(low[k]);
            }
            mask |= u128::from(meets.to_bitmask()) << first;
        }
        mask &= self.present;
        if let Some(bands) = self.bands.as_ref().filter(|_| mask != 0) {
            let ends = [a, b].map(|end| end.truncate().as_vec2());
            let rounding = 8.0 * f32::EPSILON * ends[0].abs().max(ends[1].abs()).element_sum();
            mask &= bands.meeting(simd, ends, 2.0 * margin + rounding);
        }
        Faces {
            first: self.first_face,
            mask,
        }
    }
}

/// Some of a cluster's faces.
pub(crate) struct Faces {
    first: u32,
    mask: u128,
}

impl Faces {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.mask == 0
    }

    #[inline]
    pub fn len(&self) -> u32 {
        self.mask.count_ones()
    }

    #[inline]
    pub fn remove(&mut self, face: u32) {
        self.mask &= !1_u128.unbounded_shl(face.wrapping_sub(self.first));
    }
}

impl Iterator for Faces {
    type Item = FaceId;

    #[inline]
    fn next(&mut self) -> Option<FaceId> {
        let face = (self.mask != 0).then(|| FaceId(self.first + self.mask.trailing_zeros()));
        self.mask &= self.mask.wrapping_sub(1);
        face
    }
}

/// Projection to cells in single precision.
struct QuickProjection {
    /// For x and y at unit depth, and for depth: the factors of a position, and a constant.
    rows: [[Vec4; 4]; 3],
    perspective: bool,
    /// The cell of the line of sight.
    centre: Vec2,
    /// From depth to cells: an origin and a scale.
    depth: [f32; 2],
    /// In pixels, and in depth.
    error: [f64; 2],
}

impl QuickProjection {
    /// `None` where the cluster must be clipped, or single precision would be too far out.
    fn new(scene: &Scene, patch: &Patch, cell_map: &CellMap) -> Option<Self> {
        let (view, placement) = (&scene.view, scene.placement(patch.instance));
        let (to_view, nearest) = (&placement.to_view, f64::from(patch.rough.near));
        let error = |offset: f64| 4.0 * f64::from(f32::EPSILON) * (offset + 2.0 * placement.scale);
        let depth_error = error(to_view.translation.z.abs());
        let [first, last] = scene.page().map(|corner| (corner - view.centre).abs());
        let pixel_error = error(to_view.translation.truncate().length()) / view.pixel_size(nearest)
            + first.max(last).max_element() * (1e-6 + placement.eye_weight * depth_error / nearest);
        let row = |k: usize, factor: f64| {
            let row = to_view.matrix3.row(k).extend(to_view.translation[k]);
            (row * factor).as_vec4().to_array().map(Vec4::splat)
        };
        let is_in_range = (1e-15..1e15).contains(&placement.scale);
        (nearest > scene.near && pixel_error < 0.5 && is_in_range).then(|| Self {
            rows: [
                row(0, view.focal * cell_map.scale.x),
                row(1, view.focal * cell_map.scale.y),
                row(2, 1.0),
            ],
            perspective: view.is_perspective(),
            centre: cell_map.apply(view.centre, 0.0).truncate().as_vec2(),
            depth: [cell_map.origin.z as f32, cell_map.scale.z as f32],
            error: [pixel_error, depth_error],
        })
    }

    /// The x, y and depth of each corner of four faces, in cells.
    #[inline]
    fn corners(&self, quartet: &Quartet) -> [[Vec4; 3]; 3] {
        let corner = |k: usize| {
            let apply = |[x, y, z, w]: [Vec4; 4]| {
                quartet[k].x * x + quartet[k].y * y + (quartet[k].z * z + w)
            };
            let depth = apply(self.rows[2]);
            let shrink = if self.perspective {
                depth.recip()
            } else {
                Vec4::ONE
            };
            [
                apply(self.rows[0]) * shrink + self.centre.x,
                apply(self.rows[1]) * shrink + self.centre.y,
                (depth - self.depth[0]) * self.depth[1],
            ]
        };
        [corner(0), corner(1), corner(2)]
    }
}

#[inline]
fn sides_of([a, b, c]: [[Vec4; 3]; 3]) -> Sides<Vec4> {
    let near = a[2].min(b[2]).min(c[2]);
    let (a, b, c) = (
        measures(a[0], a[1]),
        measures(b[0], b[1]),
        measures(c[0], c[1]),
    );
    let least = |k: usize| a[k].min(b[k]).min(c[k]);
    let most = |k: usize| a[k].max(b[k]).max(c[k]);
    [
        least(0),
        least(1),
        least(2),
        least(3),
        most(0),
        most(1),
        most(2),
        most(3),
        near,
    ]
}

/// The sides of what the near plane leaves of four faces.
#[cold]
fn clipped_sides(
    scene: &Scene,
    patch: &Patch,
    cell_map: &CellMap,
    cluster: &Cluster,
    group: usize,
) -> Sides<Vec4> {
    let four = [0, 1, 2, 3].map(|k| {
        let face = FaceId(cluster.first_face + (4 * group as u32 + k).min(cluster.face_count - 1));
        let (_, corners) = scene.face(patch.instance, face);
        let (mut least, mut most, mut near) = (Vec4::MAX, Vec4::MIN, f32::MAX);
        let edges = (0..3).filter_map(|k| scene.clip_near([corners[k], corners[(k + 1) % 3]]));
        for point in edges.flatten() {
            let cells = cell_map.apply(scene.view.project(point), point.z);
            // A corner far off the page rounds by more than the line's own margin.
            let slack = cells.truncate().abs().element_sum() as f32 * f32::EPSILON;
            least = least.min(measures_of(cells) - slack);
            (most, near) = (
                most.max(measures_of(cells) + slack),
                near.min(cells.z as f32),
            );
        }
        [
            least.x, least.y, least.z, least.w, most.x, most.y, most.z, most.w, near,
        ]
    });
    std::array::from_fn(|side| Vec4::from(four.map(|sides| sides[side])))
}
