//! A scanline rasteriser. Each thread takes a band of rows, and the clusters that reach it.

use drypoint_cache::{Cluster, FaceId, InstanceId, Model};
use drypoint_scene::View;
use glam::{DAffine3, DVec2, DVec3};
use rayon::prelude::*;

use crate::Hit;

const BAND_ROWS: usize = 128;
/// Of faces that lie within this share of the model's size of each other the first is seen, so
/// that rounding does not speckle them.
const COPLANAR: f64 = 2e-6;

pub fn rasterise(model: &Model, view: &View) -> Vec<Hit> {
    let (width, height) = (view.size.x as usize, view.size.y as usize);
    let near = view.near(model.bounds);
    let to_view = |instance: &drypoint_cache::Instance| view.part_to_view(&instance.transform);
    let transforms: Vec<DAffine3> = model.instances.iter().map(to_view).collect();

    let mut bins = vec![Vec::new(); height.div_ceil(BAND_ROWS)];
    for (index, (instance, to_view)) in model.instances.iter().zip(&transforms).enumerate() {
        for cluster in model.parts[instance.part].geometry.clusters.iter() {
            if let Some([top, bottom]) = rows_reached(cluster, to_view, view, near) {
                let reached = &mut bins[top / BAND_ROWS..=bottom / BAND_ROWS];
                reached
                    .iter_mut()
                    .for_each(|bin| bin.push((index, cluster)));
            }
        }
    }

    let mut pixels = vec![Hit::PAPER; width * height];
    let bands = pixels
        .par_chunks_mut(width * BAND_ROWS)
        .zip(bins)
        .enumerate();
    bands.for_each(|(number, (pixels, bin))| {
        let mut band = Band {
            view,
            near,
            margin: (COPLANAR * model.bounds[0].distance(model.bounds[1])) as f32,
            top: number * BAND_ROWS,
            pixels,
        };
        for (index, cluster) in bin {
            let geometry = &model.parts[model.instances[index].part].geometry;
            let (vertices, faces) = (&geometry.vertices[..], &geometry.faces[..]);
            for face in cluster.first_face..cluster.first_face + cluster.face_count {
                let corners = faces[face as usize].corners.map(|corner| {
                    transforms[index].transform_point3(vertices[corner as usize].position.into())
                });
                band.clip_and_fill(corners, InstanceId(index as u32), FaceId(face));
            }
        }
    });
    pixels
}

/// The first and last rows that a cluster's sphere may cover, if it is in the picture at all.
fn rows_reached(
    cluster: &Cluster,
    to_view: &DAffine3,
    view: &View,
    near: f64,
) -> Option<[usize; 2]> {
    let centre = to_view.transform_point3(cluster.centre.into());
    let radius = 1.001 * f64::from(cluster.radius) * to_view.matrix3.x_axis.length();
    let depths = [(centre.z - radius).max(near), centre.z + radius];
    let edge = |offset: f64| depths.map(|z| view.project((centre + offset).with_z(z)));
    let (low, high) = (edge(-radius), edge(radius));
    let (low, high) = (low[0].min(low[1]), high[0].max(high[1]));
    let size = view.size.as_dvec2();
    let is_in = depths[1] > near && high.cmpge(DVec2::ZERO).all() && low.cmplt(size).all();
    is_in.then_some([low.y as usize, high.y.min(size.y - 1.0) as usize])
}

struct Band<'a> {
    view: &'a View,
    near: f64,
    margin: f32,
    top: usize,
    pixels: &'a mut [Hit],
}

impl Band<'_> {
    /// `corners` are in view space.
    fn clip_and_fill(&mut self, corners: [DVec3; 3], instance: InstanceId, face: FaceId) {
        let near = self.near;
        if corners.iter().all(|corner| corner.z >= near) {
            return self.fill(corners, instance, face);
        }
        let mut polygon = Vec::new();
        for (a, b) in (0..3).map(|k| (corners[k], corners[(k + 1) % 3])) {
            polygon.extend((a.z >= near).then_some(a));
            if (a.z >= near) != (b.z >= near) {
                let (from, to) = if a.z < b.z { (a, b) } else { (b, a) };
                polygon.push(from.lerp(to, (near - from.z) / (to.z - from.z)));
            }
        }
        for k in 2..polygon.len() {
            self.fill([polygon[0], polygon[k - 1], polygon[k]], instance, face);
        }
    }

    fn fill(&mut self, corners: [DVec3; 3], instance: InstanceId, face: FaceId) {
        let (view, width) = (self.view, self.view.size.x as usize);
        let (is_perspective, margin) = (view.is_perspective(), self.margin);
        // What varies linearly across the picture: depth, or in perspective its reciprocal.
        let linear = |z: f64| if is_perspective { z.recip() } else { z };
        let mut points =
            corners.map(|corner| (view.project(corner) - 0.5).extend(linear(corner.z)));
        points.sort_unstable_by(|a, b| a.y.total_cmp(&b.y));
        let [top, middle, bottom] = points;
        // Each edge is always walked downwards, so the faces on its two sides agree where it is.
        let at = |from: DVec3, to: DVec3, y: f64| from.lerp(to, (y - from.y) / (to.y - from.y));
        let past = self.top + self.pixels.len() / width;
        for row in ceiling(top.y).max(self.top)..ceiling(bottom.y).min(past) {
            let y = row as f64;
            let long = at(top, bottom, y);
            let short = if y < middle.y {
                at(top, middle, y)
            } else {
                at(middle, bottom, y)
            };
            let (left, right) = if long.x < short.x {
                (long, short)
            } else {
                (short, long)
            };
            let slope = (right.z - left.z) / (right.x - left.x);
            let pixels = &mut self.pixels[(row - self.top) * width..][..width];
            let (first, past) = (ceiling(left.x).min(width), ceiling(right.x).min(width));
            let mut value = left.z + slope * (first as f64 - left.x);
            for pixel in &mut pixels[first..past.max(first)] {
                // Most pixels lose, and this tells so without dividing.
                let to_beat = f64::from(pixel.depth - margin);
                let is_nearer = if is_perspective {
                    to_beat * value > 1.0
                } else {
                    value < to_beat
                };
                if is_nearer {
                    *pixel = Hit {
                        instance,
                        face,
                        depth: linear(value) as f32,
                    };
                }
                value += slope;
            }
        }
    }
}

/// The least index that is not below `value`. `f64::ceil` is a library call on plain x86-64.
fn ceiling(value: f64) -> usize {
    let whole = value as u32;
    whole as usize + usize::from(f64::from(whole) < value)
}
