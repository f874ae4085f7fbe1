//! The passes in order, named as their shaders are.

use std::mem::offset_of;

use drypoint_gpu::{Bindings, Buffer, Recorder, vk};
use drypoint_shaders::passes::*;
use glam::UVec2;

use crate::frame::FrameData;
use crate::pipelines::{CLAIM_FORMAT, DEPTH_FORMAT, Pipelines, SURFACE_FORMAT};
use crate::workspace::{QUEUE_BYTES, Workspace};
use crate::{PassSettings, Route, Show};

/// In the first, every line suppresses; in each later one, only those that the last left. After an
/// odd number no two survivors conflict, and after three few lines are lost to one that is gone.
pub(crate) const SUPPRESSION_ROUNDS: usize = 3;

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
    pub bindings: &'a Bindings,
    pub pipelines: &'a Pipelines,
    pub workspace: &'a Workspace,
    pub data: &'a FrameData,
    pub settings: &'a PassSettings,
    pub route: Route,
}

/// The attachments that a frame draws into: depth, then importance, then the surface's.
pub(crate) fn targets(
    work: Work,
    frame: &Uniforms,
    settings: &PassSettings,
    route: Route,
) -> Vec<(vk::Format, UVec2)> {
    let mut targets = Vec::new();
    if route == Route::Raster || settings.show.needs_surface() {
        let size = if work == Work::Frame {
            frame.size
        } else {
            UVec2::ONE
        };
        targets.push((DEPTH_FORMAT, size));
        targets.push((CLAIM_FORMAT, frame.importance_size));
    }
    if settings.show.needs_surface() {
        targets.push((SURFACE_FORMAT, frame.size));
    }
    targets
}

impl<'a> Passes<'a> {
    pub fn record(&self, r: &mut Recorder<'a>) {
        r.bind(self.bindings);
        match self.work {
            Work::Frame => {
                r.pass("cull", |r| self.cull(r));
                r.pass("depth", |r| self.depth(r));
                self.find(r);
                r.pass("visibility", |r| {
                    self.each(r, "visibility.comp", QUEUE_SAMPLES)
                });
                self.select(r);
                r.pass("ink", |r| self.ink(r));
                if self.settings.show != Show::Drawing {
                    r.pass("show", |r| self.show(r));
                }
            }
            Work::Find => {
                r.pass("cull", |r| self.cull(r));
                self.find(r);
            }
            Work::Select { lines, samples } => {
                r.pass("upload", |r| self.upload(r, lines, samples));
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
        r.pass("extract", |r| self.extract(r));
        r.pass("polylines", |r| self.polylines(r));
        r.pass("link", |r| self.link(r));
    }

    /// The paper's method.
    fn select(&self, r: &mut Recorder<'a>) {
        r.pass("emphasis", |r| self.each(r, "emphasis.comp", QUEUE_SAMPLES));
        r.pass("threshold", |r| {
            self.each(r, "threshold.comp", QUEUE_SAMPLES)
        });
        r.pass("density", |r| self.density(r));
        r.pass("width", |r| {
            self.each(r, "width.comp", QUEUE_CANDIDATE_SAMPLES)
        });
        if self.settings.eliminate {
            for _ in 0..SUPPRESSION_ROUNDS {
                r.pass("importance", |r| self.importance(r));
                r.pass("eliminate", |r| {
                    self.each(r, "eliminate.comp", QUEUE_CANDIDATE_SAMPLES)
                });
            }
        }
        r.pass("finish", |r| self.finish(r));
    }

    /// Puts given lines where linking would have left them.
    fn upload(&self, r: &mut Recorder<'a>, lines: u32, samples: u32) {
        let [given_curves, given_samples] = &self.workspace.given;
        r.together(|r| {
            self.reset_queues(r, samples);
            r.copy(
                given_curves,
                self.buffer(BIND_CURVES),
                0,
                lines as usize * size_of::<Curve>(),
            );
            r.copy(
                given_samples,
                self.buffer(BIND_SAMPLES),
                0,
                samples as usize * size_of::<Sample>(),
            );
        });
    }

    fn cull(&self, r: &mut Recorder<'a>) {
        r.together(|r| {
            self.reset_queues(r, 0);
            r.fill(self.buffer(BIND_BUCKETS), NONE);
        });
        self.items(r, "cull.comp", self.data.frame.placements);
    }

    /// Empties every queue but that of the samples, which gets `samples`, and the density buffer.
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
        r.write(self.buffer(BIND_QUEUES), 0, &queues);
        r.fill(self.buffer(BIND_DENSITY), 0);
    }

    fn depth(&self, r: &mut Recorder<'a>) {
        if self.route == Route::Raster {
            let target = self.workspace.target(0);
            r.render(&[target], [0.0; 4], |r| {
                self.draw(r, "depth.vert", QUEUE_DEPTH)
            });
            r.copy_target(target, self.buffer(BIND_DEPTH));
        } else {
            r.fill(self.buffer(BIND_DEPTH), 0);
            self.each(r, "depth.comp", QUEUE_DEPTH);
            self.each(r, "depth_bands.comp", QUEUE_BANDS);
        }
    }

    fn extract(&self, r: &mut Recorder<'a>) {
        if self.data.searches.is_empty() {
            return;
        }
        if self.route == Route::Raster {
            r.render(&[], [0.0; 4], |r| {
                for &queue in &self.data.searches {
                    self.draw(r, "extract.geom", queue);
                }
            });
        } else {
            r.together(|r| {
                for &queue in &self.data.searches {
                    self.each(r, "find.comp", queue);
                }
            });
            self.each(r, "extract.comp", QUEUE_CANDIDATES);
        }
    }

    fn polylines(&self, r: &mut Recorder<'a>) {
        self.items(r, "polylines.comp", self.data.frame.batches * BATCH_POINTS);
    }

    fn link(&self, r: &mut Recorder<'a>) {
        self.each(r, "link_pair.comp", QUEUE_SEGMENTS);
        self.each(r, "link_start.comp", QUEUE_SEGMENTS);
        for round in 0..ROUNDS {
            r.push(&round);
            self.each(r, "link_jump.comp", QUEUE_ROUNDS + round);
        }
        self.each(r, "link_curves.comp", QUEUE_SEGMENTS);
        self.each(r, "link_samples.comp", QUEUE_SEGMENTS);
    }

    fn density(&self, r: &mut Recorder<'a>) {
        self.each(r, "density.comp", QUEUE_SAMPLES);
        self.grid(r, "density_filter.comp", self.data.frame.density_size);
    }

    fn importance(&self, r: &mut Recorder<'a>) {
        let claims = self.buffer(BIND_IMPORTANCE);
        if self.route == Route::Raster {
            let target = self.workspace.target(1);
            r.render(&[target], [0.0; 4], |r| {
                self.draw(r, "importance.frag", QUEUE_CANDIDATE_SAMPLES)
            });
            r.copy_target(target, claims);
        } else {
            r.fill(claims, 0);
            self.each(r, "importance.comp", QUEUE_CANDIDATE_SAMPLES);
        }
    }

    fn finish(&self, r: &mut Recorder<'a>) {
        self.each(r, "mend.comp", QUEUE_CANDIDATE_SAMPLES);
        self.each(r, "finish.comp", QUEUE_CANDIDATE_SAMPLES);
    }

    fn ink(&self, r: &mut Recorder<'a>) {
        r.fill(self.buffer(BIND_PICTURE), 0);
        self.each(r, "ink.comp", QUEUE_CANDIDATE_SAMPLES);
    }

    fn show(&self, r: &mut Recorder<'a>) {
        if self.settings.show.needs_surface() {
            let targets = [0, 2].map(|index| self.workspace.target(index));
            r.render(&targets, [0.0; 4], |r| {
                self.draw(r, "surface.frag", QUEUE_DEPTH)
            });
            r.copy_target(targets[1], self.buffer(BIND_GROUND));
        } else if !self.settings.eliminate {
            self.importance(r);
        }
        r.push(&self.data.clip.closeness_range());
        self.grid(r, "show.comp", self.data.frame.size);
    }

    fn buffer(&self, binding: u32) -> &'a Buffer {
        self.workspace.buffer(binding)
    }

    /// Runs a shader over what is in a queue.
    fn each(&self, r: &mut Recorder<'a>, shader: &'static str, queue: u32) {
        if let Some(pipeline) = self.pipelines.get(shader, queue) {
            r.dispatch_indirect(
                pipeline,
                self.buffer(BIND_QUEUES),
                queue as usize * size_of::<Queue>(),
            );
        }
    }

    /// Draws what is in a queue, as one instance each.
    fn draw(&self, r: &mut Recorder<'a>, shader: &'static str, queue: u32) {
        if let Some(pipeline) = self.pipelines.get(shader, queue) {
            let offset = queue as usize * size_of::<Queue>() + offset_of!(Queue, vertices);
            r.draw_indirect(pipeline, self.buffer(BIND_QUEUES), offset);
        }
    }

    /// Runs a shader once for each of `count` items.
    fn items(&self, r: &mut Recorder<'a>, shader: &'static str, count: u32) {
        let row = GROUP * GROUPS_ACROSS;
        self.grid(r, shader, UVec2::new(count.min(row), count.div_ceil(row)));
    }

    /// Runs a shader once for each cell of a grid.
    fn grid(&self, r: &mut Recorder<'a>, shader: &'static str, size: UVec2) {
        if let Some(pipeline) = self.pipelines.get(shader, 0) {
            r.dispatch(pipeline, [size.x.div_ceil(GROUP), size.y]);
        }
    }
}
