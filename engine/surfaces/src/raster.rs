//! Sorts a model's clusters into bands of rows, and draws each band from front to back, so that
//! most of what is hidden is never drawn.

use drypoint_cache::{Cluster, FaceId, Geometry, InstanceId, Model};
use drypoint_lines::View;
use glam::{DAffine3, DVec2, DVec3, Mat3A, Vec3};
use rayon::prelude::*;

use crate::band::{BAND_ROWS, Band, Nearness};

pub struct Raster<'a> {
    pub model: &'a Model,
    pub view: View,
    pub nearness: Nearness,
    near: f64,
    /// By instance.
    placements: Vec<Placement>,
}

/// One instance before the camera.
pub struct Placement {
    to_view: DAffine3,
    pub to_part: DAffine3,
    /// `to_view` for directions, without its scale.
    pub turn: Mat3A,
    /// In the part's coordinates, with a weight of 1. In a parallel view it is a direction, with 0.
    eye: (DVec3, f64),
    /// The number of its first face among those of all instances.
    first_face: u32,
    /// Whether the backs of its closed shells are left out.
    hides_backs: bool,
}

impl Placement {
    /// The way to the eye from a point in the part's coordinates, of any length.
    #[inline]
    pub fn to_eye(&self, point: Vec3) -> DVec3 {
        self.eye.0 - point.as_dvec3() * self.eye.1
    }

    /// Whether every face of a cluster is turned from the eye.
    fn is_turned_away(&self, cluster: &Cluster) -> bool {
        let (to_eye, cosine) = (self.to_eye(cluster.centre), f64::from(cluster.cos_spread));
        let away = -to_eye.dot(cluster.axis.into());
        let sideways = (to_eye.length_squared() - away * away).max(0.0) * (1.0 - cosine * cosine);
        cosine > 0.0 && away * cosine - sideways.sqrt() > f64::from(cluster.radius) * self.eye.1
    }
}

/// A cluster of an instance, with the bounds of its sphere in the picture.
#[derive(Clone, Copy)]
struct Seen<'a> {
    instance: InstanceId,
    cluster: &'a Cluster,
    hides_backs: bool,
    pixels: [DVec2; 2],
    depths: [f64; 2],
    nearest: f32,
    /// The nearness of its centre.
    rank: f32,
}

/// The vertices that were last projected, by instance and number. Each is a corner of about six faces.
struct Projected([(u64, DVec3); Self::SLOTS]);

impl Projected {
    const SLOTS: usize = 512;
}

impl<'a> Raster<'a> {
    /// With `only_fronts`, the backs of closed shells are left out where the eye is outside them.
    pub fn new(model: &'a Model, view: &View, only_fronts: bool) -> Self {
        let (mut faces, near) = (0, view.near(model.subject));
        let placements = model.instances.iter().map(|instance| {
            let geometry = &model.parts[instance.part].geometry;
            let to_view = view.part_to_view(&instance.transform);
            let (to_part, forward) = (to_view.inverse(), to_view.matrix3.row(2));
            let [low, high] = (geometry.bounds).map(|end| forward * Vec3::from(end).as_dvec3());
            let first_face = faces;
            faces += geometry.faces.len() as u32;
            Placement {
                to_view,
                to_part,
                turn: (to_view.matrix3 / forward.length()).as_mat3().into(),
                eye: match view.is_perspective() {
                    true => (to_part.translation, 1.0),
                    false => (-to_part.matrix3.z_axis, 0.0),
                },
                first_face,
                hides_backs: only_fronts
                    && to_view.translation.z + low.min(high).element_sum() >= near,
            }
        });
        Self {
            model,
            view: *view,
            nearness: Nearness::new(model, view),
            near,
            placements: placements.collect(),
        }
    }

    /// The face that has this number in a [`Band`].
    #[inline]
    pub fn face(&self, number: u32) -> (InstanceId, FaceId) {
        let index = self
            .placements
            .partition_point(|place| place.first_face <= number)
            - 1;
        let face = FaceId(number - self.placements[index].first_face);
        (InstanceId(index as u32), face)
    }

    pub fn geometry(&self, instance: InstanceId) -> &'a Geometry {
        &self.model.parts[self.model.instances[instance.index()].part].geometry
    }

    pub fn placement(&self, instance: InstanceId) -> &Placement {
        &self.placements[instance.index()]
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
        let placement @ Placement { to_view, .. } = self.placement(instance);
        let hides_backs = placement.hides_backs && cluster.flags & Cluster::CLOSED != 0;
        if hides_backs && placement.is_turned_away(cluster) {
            return None;
        }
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
            hides_backs,
            pixels,
            depths,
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
        let mut projected = Projected([(u64::MAX, DVec3::ZERO); Projected::SLOTS]);
        for seen in bin {
            if band.open_within(seen.pixels, seen.nearest).is_some() {
                self.draw_cluster(&seen, &mut projected, &mut band);
                band.take_stock();
            }
        }
        band
    }

    fn draw_cluster(&self, seen: &Seen, projected: &mut Projected, band: &mut Band) {
        let (geometry, cluster) = (self.geometry(seen.instance), seen.cluster);
        let Placement {
            to_view,
            first_face,
            ..
        } = self.placement(seen.instance);
        let vertices = &geometry.vertices[..];
        let faces = &geometry.faces[cluster.first_face as usize..][..cluster.face_count as usize];
        let corner = |k: u32| to_view.transform_point3(vertices[k as usize].position.into());
        let mut pixel = |k: u32| {
            let key = u64::from(seen.instance.0) << 32 | u64::from(k);
            let slot = &mut projected.0[k as usize % Projected::SLOTS];
            if slot.0 != key {
                *slot = (key, self.project(corner(k)));
            }
            slot.1
        };
        // A front goes anticlockwise, which is a negative area where y points down.
        let backwards = to_view.matrix3.determinant().signum() * f64::from(seen.hides_backs);
        let is_whole = seen.depths[0] > self.near && seen.depths[1] <= self.view.clip[1];
        let is_within = |k: &u32| (self.near..=self.view.clip[1]).contains(&corner(*k).z);
        for (number, face) in (first_face + cluster.first_face..).zip(faces) {
            let [a, b, c] = face.corners;
            if is_whole || face.corners.iter().all(is_within) {
                let [a, b, c] = [pixel(a), pixel(b), pixel(c)];
                if (b - a).truncate().perp_dot((c - a).truncate()) * backwards <= 0.0 {
                    band.fill([a, b, c], number);
                }
            } else {
                self.draw_clipped([corner(a), corner(b), corner(c)], number, band);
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
