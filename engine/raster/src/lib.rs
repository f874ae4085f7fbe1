//! A depth buffer on the CPU. It gives images their surfaces, and a software device its depth.
//!
//! Clusters are sorted into bands of rows. Each band is drawn by itself and from front to back, so
//! that most of what is hidden is never drawn. Triangles are set up sixteen at a time, and filled in
//! blocks of four by four pixels.
//!
//! A pixel holds a *nearness*: any measure of depth that is linear across the picture, rises towards
//! the eye, and is 0 on empty paper.

mod canvas;
mod clip;
mod fill;
mod footprint;
mod solid;

use std::ops::Range;
use std::sync::OnceLock;

use drypoint_lanes::{Floats, LANES, Vec3s};
use fearless_simd::prelude::*;
use glam::{DMat4, DVec2, DVec3, Mat4, UVec2, Vec3, Vec4};

pub use canvas::{BAND_ROWS, Canvas, Coplanar, PAPER, TILE};
use clip::Volume;
use fill::{Corners, fill, project};
use footprint::Bounds;
pub use footprint::Footprint;
pub use solid::Solid;

/// How a view lays its space on the picture.
#[derive(Clone, Copy)]
pub struct Projection {
    /// From view space to w times the pixel and the nearness, and w.
    pub to_clip: DMat4,
    pub size: UVec2,
    /// Nothing is drawn outside these depths.
    pub depths: [f64; 2],
}

/// A cluster of a solid that may be seen.
struct Seen {
    solid: usize,
    cluster: usize,
    sphere: Footprint,
    /// That of its faces, once a band has drawn them. It spares the others work.
    drawn: OnceLock<Footprint>,
    /// Of its centre.
    depth: f64,
}

pub struct Raster<'a> {
    /// Its pixels have their centres at whole numbers.
    projection: Projection,
    volume: Volume,
    /// With the map from the coordinates of each to clip space.
    solids: Vec<(Solid<'a>, Mat4)>,
    /// From front to back.
    seen: Vec<Seen>,
    /// For each band, indices into `seen`.
    bins: Vec<Vec<u32>>,
}

impl<'a> Raster<'a> {
    pub fn new(mut projection: Projection, solids: impl IntoIterator<Item = Solid<'a>>) -> Self {
        projection.to_clip =
            DMat4::from_translation(DVec3::new(-0.5, -0.5, 0.0)) * projection.to_clip;
        let placed = |solid: Solid<'a>| {
            let to_clip = projection.to_clip * DMat4::from(solid.to_view);
            (solid, to_clip.as_mat4())
        };
        let height = projection.size.y as usize;
        let mut raster = Self {
            projection,
            volume: Volume::new(&projection),
            solids: solids.into_iter().map(placed).collect(),
            seen: Vec::new(),
            bins: vec![Vec::new(); height.div_ceil(BAND_ROWS)],
        };
        let solids = 0..raster.solids.len();
        raster.seen = solids.flat_map(|solid| raster.see(solid)).collect();
        (raster.seen).sort_by(|a, b| a.depth.total_cmp(&b.depth));
        for (index, seen) in (0..).zip(&raster.seen) {
            let rows = seen.sphere.pixels.map(|end| end.y as usize);
            let [top, bottom] = rows.map(|row| row.min(height - 1) / BAND_ROWS);
            for bin in &mut raster.bins[top..=bottom] {
                bin.push(index);
            }
        }
        raster
    }

    pub fn band_count(&self) -> usize {
        self.bins.len()
    }

    /// Of a sphere in a solid's coordinates. `None` if it is out of the picture.
    pub fn footprint(&self, solid: usize, centre: Vec3, radius: f32) -> Option<Footprint> {
        let (to_view, projection) = (&self.solids[solid].0.to_view, &self.projection);
        let [near, far] = projection.depths;
        let centre = to_view.transform_point3(centre.into());
        let radius = 1.001 * f64::from(radius) * to_view.matrix3.x_axis.length();
        let depths = [(centre.z - radius).max(near), centre.z + radius];
        let project = |point: DVec3| projection.to_clip.project_point3(point);
        let side = |offset: f64| depths.map(|z| project((centre + offset).with_z(z)));
        let (low, high) = (side(-radius), side(radius));
        let (low, high) = (low[0].min(low[1]), high[0].max(high[1]));
        let pixels = [low.truncate(), high.truncate()];
        let is_in = pixels[1].cmpge(DVec2::ZERO) & pixels[0].cmplt(projection.size.as_dvec2());
        (depths[1] > near && depths[0] < far && is_in.all()).then(|| Footprint {
            pixels,
            nearest: high.z as f32,
            is_whole: depths[0] > near && depths[1] <= far && self.volume.holds(pixels),
        })
    }

    fn see(&self, index: usize) -> impl Iterator<Item = Seen> {
        let solid = &self.solids[index].0;
        let eye = solid.eye(self.projection.to_clip.z_axis.w != 0.0);
        let clusters = solid.geometry.clusters.iter().enumerate();
        let clusters =
            clusters.filter(move |(_, own)| solid.hides && !solid.is_hidden_back(own, eye));
        clusters.filter_map(move |(number, cluster)| {
            Some(Seen {
                solid: index,
                cluster: number,
                drawn: OnceLock::new(),
                sphere: self.footprint(index, cluster.centre, cluster.radius)?,
                depth: solid.to_view.transform_point3(cluster.centre.into()).z,
            })
        })
    }

    /// Clears `canvas`, and draws a band on it. What lies outside `columns` may be left out.
    pub fn draw(&self, band: usize, columns: Range<usize>, canvas: &mut Canvas) {
        let size = self.projection.size.as_usizevec2();
        let bin = || self.bins[band].iter().map(|&own| &self.seen[own as usize]);
        let ends = |end: usize| bin().map(move |seen| seen.sphere.pixels[end].x as usize);
        let past = ends(1)
            .max()
            .map_or(0, |last| last.min(columns.end - 1) + 1);
        let first = ends(0).min().unwrap_or(0).max(columns.start).min(past);
        let top = band * BAND_ROWS;
        canvas.clear(top..size.y.min(top + BAND_ROWS), first..past);
        fearless_simd::dispatch!(fearless_simd::Level::new(), simd => {
            for seen in bin() {
                if canvas.is_open(simd, seen.drawn.get().unwrap_or(&seen.sphere)) {
                    self.draw_cluster(simd, seen, canvas);
                }
            }
        });
    }

    #[inline(always)]
    fn draw_cluster<S: Simd>(&self, simd: S, seen: &Seen, canvas: &mut Canvas) {
        let (solid, to_clip) = &self.solids[seen.solid];
        let cluster = &solid.geometry.clusters[seen.cluster];
        let (vertices, backwards) = (&solid.geometry.vertices[..], solid.backwards(cluster));
        let faces = &solid.geometry.faces[cluster.first_face as usize..];
        let mut first = solid.first_face + cluster.first_face;
        let (mut pieces, mut bounds) = (Vec::new(), Bounds::new(simd));
        for faces in faces[..cluster.face_count as usize].chunks(LANES) {
            let mut corners = [[Floats::splat(simd, 0.0); 4]; 3];
            for (k, corner) in corners.iter_mut().enumerate() {
                let point = Vec3s::from_fn(
                    simd,
                    #[inline(always)]
                    |lane| vertices[faces[lane.min(faces.len() - 1)].corners[k] as usize].position,
                );
                for (axis, own) in corner.iter_mut().enumerate() {
                    let row = to_clip.row(axis);
                    *own = point.x * row.x + point.y * row.y + point.z * row.z + row.w;
                }
            }
            let mut lanes = (1 << faces.len()) - 1;
            let numbers = std::array::from_fn(|lane| first + lane as u32);
            if !seen.sphere.is_whole {
                lanes = self.volume.clip(&corners, &numbers, lanes, &mut pieces);
            }
            let points = project(&corners);
            bounds.add(&points);
            fill(canvas, points, &numbers, lanes, backwards);
            first += LANES as u32;
        }
        for pieces in pieces.chunks(LANES) {
            let (corners, numbers) = in_lanes(simd, pieces);
            let lanes = (1 << pieces.len()) - 1;
            fill(canvas, project(&corners), &numbers, lanes, backwards);
        }
        if seen.sphere.is_whole && seen.drawn.get().is_none() {
            // Another band may have just found the same.
            let _ = seen.drawn.set(bounds.footprint());
        }
    }

    /// The clusters that were drawn, as a solid's index and a cluster's, with their exact footprints.
    pub fn drawn(&self) -> impl Iterator<Item = (usize, usize, Footprint)> {
        let drawn = |seen: &Seen| Some((seen.solid, seen.cluster, *seen.drawn.get()?));
        self.seen.iter().filter_map(drawn)
    }
}

/// What clipping left of a face: a triangle in clip space, and the face's number.
type Piece = ([Vec4; 3], u32);

fn in_lanes<S: Simd>(simd: S, pieces: &[Piece]) -> (Corners<S>, [u32; LANES]) {
    let piece = |lane: usize| pieces[lane.min(pieces.len() - 1)];
    let corner =
        |k: usize| [0, 1, 2, 3].map(|axis| Floats::from_fn(simd, |lane| piece(lane).0[k][axis]));
    (
        std::array::from_fn(corner),
        std::array::from_fn(|lane| piece(lane).1),
    )
}

/// The lanes whose bits are set.
#[inline(always)]
fn lanes_of(bits: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
    (rests.take_while(|&rest| rest != 0)).map(|rest| rest.trailing_zeros() as usize % LANES)
}
