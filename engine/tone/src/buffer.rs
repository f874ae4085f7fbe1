//! The visible surface as a grid of samples, and filters that do not cross its edges.

use drypoint_cache::{Cluster, FaceId, Instance, InstanceId, Model};
use drypoint_lines::View;
use drypoint_surfaces::{Sample, Surfaces};
use glam::{DVec2, DVec3, IVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

/// A larger buffer would take gigabytes, so its samples are spread further apart.
const MOST_SAMPLES: f64 = 3e7;
/// Neighbours whose normals differ by more than about 30 degrees lie on two sides of an edge.
const SMOOTH_COSINE: f32 = 0.86;
/// In samples' widths: how far a neighbour may lie off a sample's tangent plane, and be on it.
const OFF_PLANE: f32 = 2.0;
/// In samples' widths: the greatest change of depth from one sample to the next on one surface.
/// It is that of a surface seen 7 degrees from edge on.
const STEEPEST: f32 = 8.0;

/// What one sample shows.
#[derive(Clone, Copy)]
pub(crate) struct Texel {
    pub instance: InstanceId,
    pub face: FaceId,
    /// Beyond [`Buffer::base_depth`], so that single precision serves however far off the eye is.
    pub depth: f32,
    /// In view space, turned to the eye.
    pub normal: Vec3,
}

impl Texel {
    const PAPER: Self = Self {
        instance: InstanceId(u32::MAX),
        face: FaceId(0),
        depth: f32::INFINITY,
        normal: Vec3::ZERO,
    };

    #[inline]
    pub fn is_paper(&self) -> bool {
        self.instance == Self::PAPER.instance
    }
}

pub(crate) struct Buffer {
    /// The page's view, cropped to the model and with one pixel to a sample.
    pub view: View,
    /// The page's pixels to one sample, and the pixel at the buffer's corner.
    pub pitch: f32,
    pub origin: Vec2,
    pub width: usize,
    pub base_depth: f64,
    pub texels: Vec<Texel>,
    /// Those of `texels` once more, for scattered reads: this array stays in the processor's cache.
    pub depths: Vec<f32>,
    /// Whether each sample's surface goes on smoothly to the next on its right, and below it.
    pub links: Vec<[bool; 2]>,
}

impl Buffer {
    pub fn new(model: &Model, page: &View, flat: bool, pitch: f64) -> Self {
        let [low, high] = covered_box(model, page);
        let pitch = pitch.max(((high - low).element_product() / MOST_SAMPLES).sqrt());
        let view = View {
            size: ((high - low) / pitch).ceil().max(DVec2::ONE).as_uvec2(),
            focal: page.focal / pitch,
            centre: (page.centre - low) / pitch,
            ..*page
        };
        let base_depth = page.to_view(model.bounds[0].midpoint(model.bounds[1])).z;
        let base_depth = (base_depth - model.bounds[0].distance(model.bounds[1])).max(0.0);
        let texels =
            Surfaces::of_fronts(model, &view).shaded(flat, Texel::PAPER, |hit, normal| Texel {
                instance: hit.instance,
                face: hit.face,
                depth: (hit.depth - base_depth) as f32,
                normal,
            });
        let mut buffer = Self {
            view,
            pitch: pitch as f32,
            origin: low.as_vec2(),
            width: view.size.x as usize,
            base_depth,
            depths: texels.par_iter().map(|texel| texel.depth).collect(),
            texels,
            links: Vec::new(),
        };
        buffer.links = buffer.map([false; 2], |at, _| {
            [IVec2::X, IVec2::Y].map(|step| buffer.continues(at, step))
        });
        buffer
    }

    /// A value for each sample that shows a surface.
    pub fn map<T: Copy + Send + Sync>(
        &self,
        paper: T,
        value: impl Fn(IVec2, &Texel) -> T + Sync,
    ) -> Vec<T> {
        let mut values = vec![paper; self.texels.len()];
        let rows = values.par_chunks_mut(self.width).enumerate();
        rows.for_each(|(y, row)| {
            for (x, (out, texel)) in row
                .iter_mut()
                .zip(&self.texels[y * self.width..])
                .enumerate()
            {
                if !texel.is_paper() {
                    *out = value(IVec2::new(x as i32, y as i32), texel);
                }
            }
        });
        values
    }

    #[inline]
    pub fn index(&self, at: IVec2) -> Option<usize> {
        let is_inside = at.as_uvec2().cmplt(self.view.size).all();
        is_inside.then(|| at.y as usize * self.width + at.x as usize)
    }

    #[inline]
    pub fn get(&self, at: IVec2) -> &Texel {
        self.index(at)
            .map_or(&Texel::PAPER, |index| &self.texels[index])
    }

    /// As [`Texel::depth`].
    #[inline]
    pub fn depth_at(&self, at: IVec2) -> f32 {
        self.index(at)
            .map_or(Texel::PAPER.depth, |index| self.depths[index])
    }

    #[inline]
    pub fn depth(&self, texel: &Texel) -> f64 {
        self.base_depth + f64::from(texel.depth)
    }

    /// A sample's point in view space.
    #[inline]
    pub fn point(&self, at: IVec2, texel: &Texel) -> DVec3 {
        self.view.lift(at.as_dvec2() + 0.5, self.depth(texel))
    }

    #[inline]
    pub fn sample(&self, at: IVec2, texel: &Texel) -> Sample {
        Sample {
            pixel: self.origin + (at.as_vec2() + 0.5) * self.pitch,
            depth: self.depth(texel),
            instance: texel.instance,
            face: texel.face,
        }
    }

    /// From the page's pixels to the buffer's, in which samples lie at whole numbers.
    #[inline]
    pub fn locate(&self, pixel: Vec2) -> Vec2 {
        (pixel - self.origin) / self.pitch - 0.5
    }

    /// The samples that show a surface, in every `stride`th row and column.
    pub fn covered(&self, stride: usize) -> impl Iterator<Item = (IVec2, &Texel)> {
        let rows = (0..).zip(self.texels.chunks(self.width)).step_by(stride);
        rows.flat_map(move |(y, row)| {
            let texels = (0..).zip(row).step_by(stride);
            texels.filter_map(move |(x, texel)| {
                (!texel.is_paper()).then_some((IVec2::new(x, y), texel))
            })
        })
    }

    fn continues(&self, at: IVec2, step: IVec2) -> bool {
        let (own, other) = (self.get(at), self.get(at + step));
        if own.instance != other.instance || own.normal.dot(other.normal) < SMOOTH_COSINE {
            return false;
        }
        own.face == other.face || {
            let offset = (self.point(at + step, other) - self.point(at, own)).as_vec3();
            let width = self.view.pixel_size(self.depth(own)) as f32;
            offset.dot(own.normal).abs() < OFF_PLANE * width
        }
    }

    /// The corner at the top left of `pixel`, and how far on the next lies.
    #[inline]
    fn cell(&self, pixel: Vec2) -> (IVec2, Vec2) {
        // One is added so that truncation rounds down just outside the buffer too.
        let place = self.locate(pixel) + 1.0;
        let next = place.as_ivec2();
        (next - 1, (place - next.as_vec2()).max(Vec2::ZERO))
    }

    /// The value of `image` at a point, if the four samples round it are all of one surface.
    #[inline]
    pub fn read_if_linked(&self, image: &[f32], sample: &Sample) -> Option<f32> {
        let (corner, share) = self.cell(sample.pixel);
        let index = self.index(corner)?;
        let is_linked = self.links[index] == [true; 2] && self.links[index + 1][1];
        is_linked.then(|| {
            let row = |first: usize| image[first] + (image[first + 1] - image[first]) * share.x;
            row(index) + (row(index + self.width) - row(index)) * share.y
        })
    }

    /// Whether any of the samples round a point is of its instance.
    #[inline]
    pub fn shows(&self, sample: &Sample) -> bool {
        let (corner, _) = self.cell(sample.pixel);
        CORNERS
            .iter()
            .any(|&step| self.get(corner + step).instance == sample.instance)
    }

    /// Turns samples to bare paper.
    pub fn erase(&mut self, is_erased: impl Fn(usize, &Texel) -> bool) {
        for (index, texel) in self.texels.iter_mut().enumerate() {
            if is_erased(index, texel) {
                (*texel, self.depths[index]) = (Texel::PAPER, Texel::PAPER.depth);
            }
        }
    }

    /// The sample at a segment's first end, if all those round the segment are of one unbroken
    /// surface. Then no edge of anything comes near it.
    #[inline]
    pub fn unbroken_round(&self, [a, b]: [Vec2; 2]) -> Option<(IVec2, &Texel)> {
        // A square corner can reach half way into a cell before it covers a sample.
        let margin = self.pitch / 2.0;
        let (low, high) = (
            self.cell(a.min(b) - margin).0,
            self.cell(a.max(b) + margin).0,
        );
        let (first, last) = (self.index(low)?, self.index(high)?);
        let size = (high - low + 1).as_usizevec2();
        let mut rows = self.links[first..].chunks(self.width).take(size.y);
        let at = (self.locate(a) + 0.5).as_ivec2();
        let is_unbroken = rows.all(|row| row[..size.x].iter().all(|links| *links == [true; 2]));
        (is_unbroken && self.links[last + 1][1]).then(|| (at, self.get(at)))
    }

    /// The samples round a point of the surface, with weights that add up to 1. Samples of other
    /// surfaces have next to none, and so have those that turn sharply from the point's `normal`.
    #[inline]
    pub fn weights(&self, sample: &Sample, normal: Option<Vec3>) -> [(usize, f32); 4] {
        /// Small enough to vanish beside a sample of the same surface.
        const STRANGER: f32 = 1e-6;
        let (corner, share) = self.cell(sample.pixel);
        let depth = (sample.depth - self.base_depth) as f32;
        let reach = STEEPEST * self.view.pixel_size(sample.depth) as f32;
        let last = self.view.size.as_ivec2() - 1;
        let weighted = CORNERS.map(|step| {
            let at = (corner + step).clamp(IVec2::ZERO, last);
            let index = at.y as usize * self.width + at.x as usize;
            let texel = &self.texels[index];
            let nearness = ((1 - step).as_vec2() - share).abs().element_product() + 1e-3;
            let is_same = texel.instance == sample.instance && (texel.depth - depth).abs() < reach;
            let is_beyond_crease =
                normal.is_some_and(|own| own.dot(texel.normal).abs() < SMOOTH_COSINE);
            let kinship = match (is_same, texel.is_paper()) {
                (true, _) if is_beyond_crease => 10.0 * STRANGER,
                (true, _) => 1.0,
                (false, false) => STRANGER,
                (false, true) => STRANGER * STRANGER,
            };
            (index, nearness * kinship)
        });
        let total: f32 = weighted.iter().map(|pair| pair.1).sum();
        weighted.map(|(index, weight)| (index, weight / total))
    }

    /// Whether a point is off the buffer, or all the samples round it show something well in front.
    #[inline]
    pub fn surely_hides(&self, pixel: Vec2, depth: f64) -> bool {
        let place = self.locate(pixel) + 1.0;
        if !(place.cmpge(Vec2::ZERO) & place.cmple(self.view.size.as_vec2() + 1.0)).all() {
            return true;
        }
        let corner = place.as_ivec2() - 1;
        let front = (depth - self.base_depth) as f32 - 2.0 * self.view.pixel_size(depth) as f32;
        let depths = Vec4::from(CORNERS.map(|step| self.depth_at(corner + step)));
        depths.cmplt(Vec4::splat(front)).all()
    }

    /// Smooths `values` over about `radius` samples, within each smooth stretch of surface.
    pub fn blur(&self, values: &mut [f32], radius: f32) {
        // An exponential filter each way costs the same for any radius.
        let (keep, width) = ((-std::f32::consts::SQRT_2 / radius).exp(), self.width);
        let pull = |value: &mut f32, towards: f32, is_linked: bool| {
            *value += (towards - *value) * if is_linked { keep } else { 0.0 };
        };
        let rows = values
            .par_chunks_mut(width)
            .zip(self.links.par_chunks(width));
        rows.for_each(|(row, links)| {
            for x in (1..width).filter(|x| links[x - 1][0]) {
                row[x] += (row[x - 1] - row[x]) * keep;
            }
            for x in (1..width).rev().filter(|x| links[x - 1][0]) {
                row[x - 1] += (row[x] - row[x - 1]) * keep;
            }
        });
        let tops = (0..values.len() - width).step_by(width);
        let down = tops.clone().map(|top| (top, true));
        for (top, is_down) in down.chain(tops.rev().map(|top| (top, false))) {
            let (upper, lower) = values[top..top + 2 * width].split_at_mut(width);
            let (to, from) = if is_down {
                (lower, upper)
            } else {
                (upper, lower)
            };
            for ((to, from), links) in to.iter_mut().zip(from).zip(&self.links[top..]) {
                pull(to, *from, links[1]);
            }
        }
    }
}

const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];

/// The corners of a box.
pub(crate) fn corners_of([low, high]: [DVec3; 2]) -> [DVec3; 8] {
    std::array::from_fn(|k| {
        DVec3::select([k & 1, k & 2, k & 4].map(|bit| bit > 0).into(), high, low)
    })
}

/// The part of the page that the model may cover: what both its box and its clusters' boxes do.
fn covered_box(model: &Model, view: &View) -> [DVec2; 2] {
    let page = view.size.as_dvec2();
    let union = |a: [DVec2; 2], b: [DVec2; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let round = |points: &[DVec3]| match points.iter().all(|point| point.z > 0.0) {
        true => (points.iter().map(|&point| [view.project(point); 2])).fold([page, -page], union),
        false => [DVec2::ZERO, page],
    };
    let of_instance = |instance: &Instance| {
        let to_view = view.part_to_view(&instance.transform);
        let scale = to_view.matrix3.x_axis.length();
        let of_cluster = |cluster: &Cluster| {
            let centre = to_view.transform_point3(cluster.centre.into());
            let reach = f64::from(cluster.radius) * scale;
            let corners = [DVec3::ONE, DVec3::new(1.0, 1.0, -1.0)].map(|way| way * reach);
            round(
                corners
                    .map(|way| [centre - way, centre + way])
                    .as_flattened(),
            )
        };
        let clusters = model.parts[instance.part].geometry.clusters.iter();
        clusters.map(of_cluster).fold([page, -page], union)
    };
    let instances = model.instances.par_iter().map(of_instance);
    let [low, high] = instances.reduce(|| [page, -page], union);
    let whole = round(&corners_of(model.bounds).map(|corner| view.to_view(corner)));
    let low = (low.max(whole[0]).floor() - 1.0).clamp(DVec2::ZERO, page);
    [low, (high.min(whole[1]) + 1.0).clamp(low, page)]
}
