//! Sorts a model's clusters into bands of rows, and draws each band from front to back, so that
//! most of what is hidden is never drawn.

use drypoint_cache::{Cluster, FaceId, Geometry, InstanceId, Model};
use drypoint_lines::View;
use glam::{DAffine3, DVec2, DVec3};
use rayon::prelude::*;

use crate::band::{BAND_ROWS, Band, Nearness};

pub struct Raster<'a> {
    pub model: &'a Model,
    pub view: View,
    pub nearness: Nearness,
    near: f64,
    /// By instance: its transform, and the number of its first face among those of all instances.
    placements: Vec<(DAffine3, u32)>,
}

/// A cluster of an instance, with the bounds of its sphere in the picture.
#[derive(Clone, Copy)]
struct Seen<'a> {
    instance: InstanceId,
    cluster: &'a Cluster,
    pixels: [DVec2; 2],
    nearest: f32,
    /// The nearness of its centre.
    rank: f32,
}

impl<'a> Raster<'a> {
    pub fn new(model: &'a Model, view: &View) -> Self {
        let mut faces = 0;
        let placements = model.instances.iter().map(|instance| {
            let count = model.parts[instance.part].geometry.faces.len() as u32;
            faces += count;
            (view.part_to_view(&instance.transform), faces - count)
        });
        Self {
            model,
            view: *view,
            nearness: Nearness::new(model, view),
            near: view.near(model.subject),
            placements: placements.collect(),
        }
    }

    /// The face that has this number in a [`Band`].
    #[inline]
    pub fn face(&self, number: u32) -> (InstanceId, FaceId) {
        let index = self.placements.partition_point(|place| place.1 <= number) - 1;
        let face = FaceId(number - self.placements[index].1);
        (InstanceId(index as u32), face)
    }

    pub fn geometry(&self, instance: InstanceId) -> &'a Geometry {
        &self.model.parts[self.model.instances[instance.index()].part].geometry
    }

    pub fn to_view(&self, instance: InstanceId) -> &DAffine3 {
        &self.placements[instance.index()].0
    }

    /// From the top. Each is drawn when it is asked for.
    pub fn bands(&self) -> impl IndexedParallelIterator<Item = Band> {
        let height = self.view.size.y as usize;
        let mut bins = vec![Vec::new(); height.div_ceil(BAND_ROWS)];
        let instances = (0..).map(InstanceId).zip(&self.model.instances);
        for (instance, _) in instances.filter(|(_, own)| !own.is_transparent) {
            let clusters = self.geometry(instance).clusters.iter();
            for seen in clusters.filter_map(|cluster| self.see(instance, cluster)) {
                let [top, bottom] = seen.pixels.map(|end| (end.y as usize).min(height - 1));
                for bin in &mut bins[top / BAND_ROWS..=bottom / BAND_ROWS] {
                    bin.push(seen);
                }
            }
        }
        let bins = bins.into_par_iter().with_max_len(1).enumerate();
        bins.map(|(number, bin)| self.draw(number * BAND_ROWS, bin))
    }

    /// From view space to a pixel, whose centre is a whole number, and a nearness.
    #[inline]
    fn project(&self, point: DVec3) -> DVec3 {
        (self.view.project(point) - 0.5).extend(self.nearness.of(point.z))
    }

    fn see(&self, instance: InstanceId, cluster: &'a Cluster) -> Option<Seen<'a>> {
        let to_view = self.to_view(instance);
        let centre = to_view.transform_point3(cluster.centre.into());
        let radius = 1.001 * f64::from(cluster.radius) * to_view.matrix3.x_axis.length();
        let depths = [(centre.z - radius).max(self.near), centre.z + radius];
        let side = |offset: f64| depths.map(|z| self.project((centre + offset).with_z(z)));
        let (low, high) = (side(-radius), side(radius));
        let (low, high) = (low[0].min(low[1]), high[0].max(high[1]));
        let pixels = [low.truncate(), high.truncate()];
        let is_in = pixels[1].cmpge(DVec2::ZERO) & pixels[0].cmplt(self.view.size.as_dvec2());
        (depths[1] > self.near && depths[0] < self.view.clip[1] && is_in.all()).then(|| Seen {
            instance,
            cluster,
            pixels,
            nearest: high.z as f32,
            rank: self.nearness.of(centre.z.max(self.near)) as f32,
        })
    }

    fn draw(&self, top: usize, mut bin: Vec<Seen>) -> Band {
        let size = self.view.size.as_usizevec2();
        let left = bin.iter().map(|seen| seen.pixels[0].x as usize).min();
        let right = bin.iter().map(|seen| seen.pixels[1].x as usize).max();
        let columns = left.unwrap_or(0)..right.map_or(0, |last| last.min(size.x - 1) + 1);
        let mut band = Band::new(top..size.y.min(top + BAND_ROWS), columns, self.nearness);
        bin.sort_by(|a, b| b.rank.total_cmp(&a.rank));
        for seen in bin {
            if band.open_within(seen.pixels, seen.nearest).is_some() {
                self.draw_cluster(&seen, &mut band);
                band.take_stock();
            }
        }
        band
    }

    fn draw_cluster(&self, seen: &Seen, band: &mut Band) {
        let (geometry, cluster) = (self.geometry(seen.instance), seen.cluster);
        let (to_view, first) = &self.placements[seen.instance.index()];
        let vertices = &geometry.vertices[..];
        let faces = &geometry.faces[cluster.first_face as usize..][..cluster.face_count as usize];
        let corner = |k: u32| to_view.transform_point3(vertices[k as usize].position.into());
        for (number, face) in (first + cluster.first_face..).zip(faces) {
            let [a, b, c] = face.corners;
            let [a, b, c] = [corner(a), corner(b), corner(c)];
            let depths = DVec3::new(a.z, b.z, c.z);
            if (depths.min_element() >= self.near) & (depths.max_element() <= self.view.clip[1]) {
                band.fill([self.project(a), self.project(b), self.project(c)], number);
            } else {
                self.draw_clipped([a, b, c], number, band);
            }
        }
    }

    /// Draws what the near and far planes leave of a face in view space.
    #[cold]
    fn draw_clipped(&self, corners: [DVec3; 3], number: u32, band: &mut Band) {
        let polygon = clipped(&corners, self.near, |z| z >= self.near);
        let polygon = clipped(&polygon, self.view.clip[1], |z| z <= self.view.clip[1]);
        for k in 2..polygon.len() {
            band.fill(
                [0, k - 1, k].map(|corner| self.project(polygon[corner])),
                number,
            );
        }
    }
}

/// The part of a polygon that lies on the kept side of the plane at `depth`.
fn clipped(polygon: &[DVec3], depth: f64, is_kept: impl Fn(f64) -> bool) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (&a, &b) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        kept.extend(is_kept(a.z).then_some(a));
        if is_kept(a.z) != is_kept(b.z) {
            let (from, to) = if a.z < b.z { (a, b) } else { (b, a) };
            kept.push(from.lerp(to, (depth - from.z) / (to.z - from.z)));
        }
    }
    kept
}
