//! The passes in order, named as their shaders are.

use std::cell::{Cell, RefCell};

use drypoint_gpu::{Buffer, Recorder, vk};
use drypoint_shaders::passes::*;
use glam::UVec2;

use crate::floor::Traffic;
use crate::frame::FrameData;
use crate::pipelines::{CLAIM_FORMAT, DEPTH_FORMAT, Pipelines, SURFACE_FORMAT};
use crate::workspace::{IMPORTANCES, QUEUE_BYTES, Workspace};
use crate::{GpuModel, PassSettings, Route, Show, SliceLimits};

/// In the first, every line suppresses; in each later one, only those that the last left. After an
/// odd number no two survivors conflict, and after three few lines are lost to one that is gone.
const SUPPRESSION_ROUNDS: usize = IMPORTANCES.len();

/// What one submission does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    /// A whole picture, with visibility from a depth buffer.
    Frame,
    /// Finds lines and links them into curves. Their visibility is decided elsewhere.
    Find,
    /// Judges this many samples, on this many lines whose visibility is given.
    Select { lines: u32, samples: u32 },
}

pub(crate) struct Passes<'a> {
    pub work: Work,
    pub model: &'a GpuModel,
    pub pipelines: &'a Pipelines,
    pub workspace: &'a Workspace,
    pub data: &'a FrameData,
    pub settings: &'a PassSettings,
    pub route: Route,
    /// The name of the pass that is being recorded.
    pub current: Cell<&'static str>,
    /// The rounds of suppression whose importance buffers are being read, and claimed in.
    pub rounds: Cell<(usize, usize)>,
    /// The model's, if the rasteriser draws depth.
    pub indices: Option<&'a Buffer>,
    pub slice_limits: SliceLimits,
    pub traffic: RefCell<Vec<Traffic>>,
}

/// The attachments that a frame draws into: depth, then importance, then the surface's.
pub(crate) fn targets(
    work: Work,
    frame: &Uniforms,
    settings: &PassSettings,
    route: Route,
) -> Vec<(vk::Format, UVec2)> {
    let mut targets = Vec::new();
    if route.has_hardware_depth() || settings.show.needs_surface() {
        let size = if work == Work::Frame {
            frame.size
        } else {
            UVec2::ONE
        };
        targets.push((DEPTH_FORMAT, size));
        let claims = match route {
            Route::Raster => frame.importance_size,
            _ => UVec2::ONE,
        };
        targets.push((CLAIM_FORMAT, claims));
    }
    if settings.show.needs_surface() {
        targets.push((SURFACE_FORMAT, frame.size));
    }
    targets
}

impl<'a> Passes<'a> {
    pub fn record(&self, r: &mut Recorder<'a>) {
        match self.work {
            Work::Frame => {
                self.pass(r, "cull", |r| self.cull(r));
                self.appending(r, &[BIND_CANDIDATES], |r| {
                    self.pass(r, "depth", |r| self.depth(r));
                    self.pass(r, "extract", |r| self.search(r));
                });
                self.pass(r, "depth", |r| self.large_triangles(r));
                self.find(r);
                self.pass(r, "visibility", |r| {
                    self.each(r, "visibility.comp", QUEUE_SAMPLES)
                });
                self.select(r);
                self.pass(r, "ink", |r| self.ink(r));
                if self.settings.show != Show::Drawing {
                    self.pass(r, "show", |r| self.show(r));
                }
            }
            Work::Find => {
                self.pass(r, "cull", |r| self.cull(r));
                self.appending(r, &[BIND_CANDIDATES], |r| {
                    self.pass(r, "extract", |r| self.search(r));
                });
                self.find(r);
            }
            Work::Select { lines, samples } => {
                self.pass(r, "upload", |r| self.upload(r, lines, samples));
                self.pass(r, "emphasis", |r| {
                    self.each(r, "emphasis.comp", QUEUE_SAMPLES)
                });
                self.select(r);
            }
        }
        r.copy(
            self.buffer(BIND_QUEUES),
            &self.workspace.counts,
            0,
            QUEUE_BYTES,
        );
    }

    fn find(&self, r: &mut Recorder<'a>) {
        self.appending(r, &[BIND_SEGMENTS, BIND_BUCKETS], |r| {
            self.pass(r, "extract", |r| self.extract(r));
            self.pass(r, "polylines", |r| self.polylines(r));
        });
        self.pass(r, "link", |r| self.link(r));
    }

    /// The paper's method.
    fn select(&self, r: &mut Recorder<'a>) {
        self.pass(r, "threshold", |r| {
            self.each(r, "threshold.comp", QUEUE_SAMPLES)
        });
        self.pass(r, "density", |r| self.density(r));
        let rounds = SUPPRESSION_ROUNDS * usize::from(self.settings.eliminate);
        self.pass(r, "importance", |r| {
            let claims = rounds > 0 || self.settings.show == Show::Importance;
            self.claiming(r, "rank.comp", claims.then_some(0))
        });
        for round in 0..rounds {
            self.rounds.set((round, 0));
            let next = Some(round + 1).filter(|&next| next < rounds);
            self.pass(r, "eliminate", |r| self.claiming(r, "eliminate.comp", next));
        }
        self.pass(r, "finish", |r| self.finish(r));
    }

    /// Puts given lines where linking would have left them.
    fn upload(&self, r: &mut Recorder<'a>, lines: u32, samples: u32) {
        let [given_curves, given_samples] = &self.workspace.given;
        self.reset_queues(r, samples);
        let [curve_bytes, sample_bytes] = [
            lines as usize * size_of::<Curve>(),
            samples as usize * size_of::<Sample>(),
        ];
        r.copy(given_curves, self.buffer(BIND_CURVES), 0, curve_bytes);
        r.copy(given_samples, self.buffer(BIND_SAMPLES), 0, sample_bytes);
    }

    fn cull(&self, r: &mut Recorder<'a>) {
        self.reset_queues(r, 0);
        r.push(&[self.indices.is_some(), !self.data.hidden.is_empty()].map(u32::from));
        self.items(r, "cull.comp", self.data.frame.placements);
    }

    /// Empties every queue but that of the samples, which gets `samples`.
    fn reset_queues(&self, r: &mut Recorder<'a>, samples: u32) {
        let mut queues = [Queue {
            groups: glam::UVec4::new(0, 0, 1, 0),
            ..Queue::default()
        }; QUEUES as usize];
        queues[QUEUE_DEPTH as usize].vertices = 3 * CLUSTER_FACES;
        for &queue in &self.data.searches {
            queues[queue as usize].vertices = CLUSTER_FACES;
        }
        queues[QUEUE_CANDIDATE_SAMPLES as usize].vertices = 4;
        let (given, groups) = (&mut queues[QUEUE_SAMPLES as usize], samples.div_ceil(GROUP));
        given.count = samples;
        (given.groups.x, given.groups.y) =
            (groups.min(GROUPS_ACROSS), groups.div_ceil(GROUPS_ACROSS));
        r.write(self.buffer(BIND_QUEUES), queues);
    }

    fn depth(&self, r: &mut Recorder<'a>) {
        if self.route == Route::Host {
            // It is drawn already, and only its bytes are counted.
            self.whole(BIND_DEPTH);
            return;
        }
        let Some(indices) = self.indices else {
            self.fill(r, BIND_DEPTH, 0);
            return self.by_clusters(r, |r, slice| {
                self.each_of(r, "depth.comp", QUEUE_DEPTH, slice)
            });
        };
        let target = self.workspace.target(0);
        self.by_clusters(r, |r, slice| {
            r.render(&[target], slice.index == 0, |r| {
                self.draw_indexed(r, "depth.vert", indices, slice)
            })
        });
        self.copy_target(r, target, BIND_DEPTH);
    }

    fn large_triangles(&self, r: &mut Recorder<'a>) {
        if self.route == Route::Compute {
            let count = self.workspace.capacity.band_slices;
            self.slice_limits.record(r, count, |r, slice| {
                self.each_of(r, "depth_bands.comp", QUEUE_BANDS, slice)
            });
        }
    }

    /// Finds the faces that hold a line. It needs no depth, and so runs beside that pass.
    fn search(&self, r: &mut Recorder<'a>) {
        self.fill(r, BIND_BUCKETS, NONE);
        if self.route != Route::Raster {
            for &queue in &self.data.searches {
                self.by_clusters(r, |r, slice| self.each_of(r, "find.comp", queue, slice));
            }
        }
    }

    fn extract(&self, r: &mut Recorder<'a>) {
        if self.data.searches.is_empty() {
            return;
        }
        if self.route == Route::Raster {
            self.by_clusters(r, |r, slice| {
                r.render(&[], false, |r| {
                    for &queue in &self.data.searches {
                        self.draw_of(r, "extract.geom", (queue, CLUSTER_FACES), slice);
                    }
                })
            });
        } else {
            self.each(r, "extract.comp", QUEUE_CANDIDATES);
        }
    }

    fn polylines(&self, r: &mut Recorder<'a>) {
        self.items(r, "polylines.comp", self.data.frame.batches * BATCH_POINTS);
    }

    fn link(&self, r: &mut Recorder<'a>) {
        self.each(r, "link_pair.comp", QUEUE_SEGMENTS);
        self.each(r, "link_start.comp", QUEUE_SEGMENTS);
        for round in 1..self.workspace.capacity.rounds(self.work) {
            r.push(&round);
            self.each(r, "link_jump.comp", QUEUE_ROUNDS + round);
        }
        self.each(r, "link_curves.comp", QUEUE_SEGMENTS);
        self.each(r, "link_samples.comp", QUEUE_SEGMENTS);
    }

    fn density(&self, r: &mut Recorder<'a>) {
        self.fill(r, BIND_DENSITY, 0);
        self.each(r, "density.comp", QUEUE_SAMPLES);
        let cells = self.data.frame.density_size;
        let threads = cells.with_y(cells.y.div_ceil(FILTER_ROWS));
        self.grid(r, "density_filter.comp", threads);
    }

    /// Runs a shader over the candidates, which then claim for a `round` of suppression if one is given.
    fn claiming(&self, r: &mut Recorder<'a>, shader: &'static str, round: Option<usize>) {
        let is_blended = self.route == Route::Raster;
        let claims = round.is_some() && !is_blended;
        self.rounds.set((self.rounds.get().0, round.unwrap_or(0)));
        if claims {
            self.fill(r, BIND_IMPORTANCE, 0);
        }
        r.push(&u32::from(claims));
        self.each(r, shader, QUEUE_CANDIDATE_SAMPLES);
        if round.is_some() && is_blended {
            let target = self.workspace.target(1);
            r.render(&[target], true, |r| {
                self.draw(r, "importance.frag", QUEUE_CANDIDATE_SAMPLES)
            });
            self.copy_target(r, target, BIND_IMPORTANCE);
        }
    }

    fn finish(&self, r: &mut Recorder<'a>) {
        self.each(r, "mend.comp", QUEUE_CANDIDATE_SAMPLES);
        self.each(r, "finish.comp", QUEUE_CANDIDATE_SAMPLES);
    }

    fn ink(&self, r: &mut Recorder<'a>) {
        self.fill(r, BIND_PICTURE, 0);
        self.each(r, "ink.comp", QUEUE_CANDIDATE_SAMPLES);
    }

    fn show(&self, r: &mut Recorder<'a>) {
        if self.settings.show.needs_surface() {
            let targets = [0, 2].map(|index| self.workspace.target(index));
            self.by_clusters(r, |r, slice| {
                let clusters = (QUEUE_DEPTH, 3 * CLUSTER_FACES);
                r.render(&targets, slice.index == 0, |r| {
                    self.draw_of(r, "surface.frag", clusters, slice)
                })
            });
            self.copy_target(r, targets[1], BIND_GROUND);
        }
        r.push(&self.data.clip.closeness_range());
        self.grid(r, "show.comp", self.data.frame.size);
    }
}
