//! Depth on the host, for a software device. Its shaders would run on the same cores, but with an
//! atomic operation for each pixel. With depth known before the passes begin, they also skip the
//! clusters and the cached lines that are well hidden.

use std::num::NonZero;
use std::ops::Range;
use std::thread;

use drypoint_raster::{BAND_ROWS, Canvas, Footprint, Projection, Raster, Solid, TILE};
use drypoint_shaders::passes as shared;
use glam::{DVec2, USizeVec2, Vec4};
use parking_lot::Mutex;

use crate::GpuModel;
use crate::frame::FrameData;

/// Pixels across the page, and pixels of depth, by which a line must be hidden to be skipped. They
/// are what `emit.glsl` allows on the steepest surface, so it would drop the line too.
const HIDDEN_BESIDE: f64 = 5.0;
const HIDDEN_BEHIND: f32 = 24.0;

/// What is kept from frame to frame, to spare allocating it.
pub(crate) struct HostDepth {
    /// One for each thread.
    canvases: Vec<Canvas>,
    /// The closeness of the farthest pixel in each tile.
    farthest: Vec<f32>,
}

impl HostDepth {
    pub fn new() -> Self {
        let threads = thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            canvases: (0..threads).map(|_| Canvas::default()).collect(),
            farthest: Vec::new(),
        }
    }

    /// Draws into `depths`, and marks in `data` what is hidden.
    pub fn draw(&mut self, model: &GpuModel, data: &mut FrameData, depths: &mut [f32]) {
        let projection = Projection {
            to_clip: data.clip.to_clip,
            size: data.frame.size,
            depths: [data.clip.near, f64::INFINITY],
        };
        let placed = model.model.instances.iter().zip(&data.instances);
        let solids = placed
            .zip(&data.lods)
            .map(|((instance, placed), &lod)| Solid {
                geometry: model.geometry(instance.part, lod),
                to_view: data.clip.view.part_to_view(&instance.transform),
                first_face: 0,
                hides: placed.flags & shared::INSTANCE_HIDES_NOTHING == 0,
                hides_backs: placed.flags & shared::INSTANCE_HIDES_BACKS != 0,
            });
        let solids = Vec::from_iter(solids);
        let raster = Raster::new(projection, solids.iter().copied());
        let size = data.frame.size.as_usizevec2();
        let window = data.frame.window.as_usizevec4();
        let depths = &mut depths[..size.element_product()];
        self.draw_bands(&raster, depths, size.x, window.x..window.z + 1);

        let frame = data.frame;
        let is_covered = |own: Footprint| {
            let unit = frame.depth_unit.x * own.nearest + frame.depth_unit.y;
            self.covers(own.pixels, own.nearest + HIDDEN_BEHIND * unit, size.x)
        };
        let is_hidden = |solid: usize, sphere: Vec4| {
            (raster.footprint(solid, sphere.truncate(), sphere.w)).is_some_and(is_covered)
        };
        let clusters = solids.iter().enumerate().flat_map(|(index, solid)| {
            let clusters = solid.geometry.clusters.iter();
            clusters.map(move |own| (index, own.centre.extend(own.radius)))
        });
        data.hidden = Vec::from_iter(clusters.map(|own| u32::from(is_hidden(own.0, own.1))));
        for (solid, cluster, footprint) in raster.drawn() {
            let placement = data.instances[solid].first_placement as usize + cluster;
            data.hidden[placement] = is_covered(footprint).into();
        }
        data.retain_batches(|instance, sphere| !is_hidden(instance as usize, sphere));
    }

    /// Of each row, only the columns of `window` are sure to be written.
    ///
    /// On threads of its own, since a caller may hold a lock for which rayon's are waiting.
    fn draw_bands(
        &mut self,
        raster: &Raster,
        depths: &mut [f32],
        width: usize,
        window: Range<usize>,
    ) {
        let across = width.div_ceil(TILE);
        (self.farthest).resize(across * (depths.len() / width).div_ceil(TILE), 0.0);
        let tiles = self.farthest.chunks_mut(across * BAND_ROWS / TILE);
        let bands = Mutex::new(depths.chunks_mut(width * BAND_ROWS).zip(tiles).enumerate());
        let work = |canvas: &mut Canvas| {
            for (band, (rows, tiles)) in std::iter::from_fn(|| bands.lock().next()) {
                raster.draw(band, window.clone(), canvas);
                canvas.copy_farthest(tiles, across);
                let columns = canvas.columns();
                for (y, row) in canvas.rows().zip(rows.chunks_mut(width)) {
                    row[window.start..columns.start.max(window.start)].fill(0.0);
                    canvas.copy_nearness(y, &mut row[columns.clone()]);
                    row[columns.end.max(window.start)..window.end].fill(0.0);
                }
            }
        };
        let (own, others) = self.canvases.split_first_mut().expect("there is a core");
        thread::scope(|scope| {
            for canvas in others.iter_mut().take(raster.band_count() - 1) {
                scope.spawn(|| work(canvas));
            }
            work(own);
        });
    }

    /// Whether every pixel in and beside a box is closer than `closeness`.
    fn covers(&self, [low, high]: [DVec2; 2], closeness: f32, width: usize) -> bool {
        let [low, high] = [low - HIDDEN_BESIDE, high + HIDDEN_BESIDE];
        let across = width.div_ceil(TILE);
        let last = USizeVec2::new(across, self.farthest.len() / across) - 1;
        let [low, high] = [low, high].map(|corner| (corner.as_usizevec2() / TILE).min(last));
        let rows = self.farthest.chunks(across).take(high.y + 1).skip(low.y);
        let mut tiles = rows.flat_map(|row| &row[low.x..=high.x]);
        tiles.all(|&farthest| farthest > closeness)
    }
}
