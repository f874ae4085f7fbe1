//! From an opened model to one on the device: arranged, with the stages that the view needs.

use std::sync::Arc;
use std::time::Instant;

use drypoint_cache::{Model, Part};
use drypoint_gpu::Gpu;
use drypoint_lines::View;
use drypoint_passes::{GpuModel, needs};
use drypoint_service::{Cancel, Held, Job, Loader, is_fulfilled};
use drypoint_studio::options::PartOptions;
use drypoint_studio::{DrawingOptions, Result};

use crate::feed::Opened;
use crate::lane::Lane;
use crate::news::{News, Post, Trouble};
use crate::stats::Reload;

/// A model with fewer faces is whole so soon that a picture of its contours would only flicker.
const CONTOURS_FIRST_FROM: usize = 200_000;

/// The model that is being drawn.
#[derive(Clone)]
pub struct Shown {
    pub model: Model,
    /// Changes with the save and the arrangement, but not with the stages.
    pub edition: u64,
    /// Whether it has every stage that was asked for.
    pub is_whole: bool,
}

pub struct Prepared {
    pub shown: Shown,
    pub uploaded: GpuModel,
    /// The view that it was prepared for.
    pub view: View,
    /// If this follows a save.
    pub reload: Option<Reload>,
    held: Held,
}

struct Task {
    model: Model,
    is_arranged: bool,
    edition: u64,
    options: DrawingOptions,
    reload: Option<Reload>,
    held: Held,
    gpu: Arc<Gpu>,
}

pub struct Preparer {
    lane: Lane<Task>,
    pub opened: Option<Opened>,
    pub shown: Option<Shown>,
    /// Of a save that no task has been started for.
    reload: Option<Reload>,
    /// What the newest edition was asked to be. `None` when a new one is due.
    arrangement: Option<PartOptions>,
    edition: u64,
    /// Since when a task has been under way.
    pub busy: Option<Instant>,
    has_failed: bool,
    held: Held,
}

impl Preparer {
    pub fn new(loader: &Arc<Loader>, post: &Post) -> Self {
        let (loader, post) = (loader.clone(), post.clone());
        let worker = move |task: Task, cancel: Cancel| {
            let post = post.unless(&cancel);
            let mut job = loader.job(cancel);
            if let Err(error) = job.apart(|job| task.run(job, &post)) {
                post.fail(Trouble::Arrangement, error);
            }
        };
        Self {
            // Two, so that a new save need not wait for the last stage of a stale one.
            lane: Lane::new([worker.clone(), worker]),
            opened: None,
            shown: None,
            reload: None,
            arrangement: None,
            edition: 0,
            busy: None,
            has_failed: false,
            held: Held::default(),
        }
    }

    pub fn take_opened(&mut self, opened: Opened) {
        self.reload = Some(opened.reload.clone());
        self.opened = Some(opened);
        self.start_over();
    }

    /// Gives up what is under way, and makes a new edition.
    pub fn start_over(&mut self) {
        self.lane.cancel();
        (self.arrangement, self.busy) = (None, None);
    }

    pub fn take_prepared(&mut self, prepared: &Prepared) {
        self.held = prepared.held.clone();
        self.shown = Some(prepared.shown.clone());
        self.busy.take_if(|_| prepared.shown.is_whole);
    }

    /// Nothing more is tried until the model or its arrangement changes.
    pub fn take_failure(&mut self) {
        (self.busy, self.has_failed) = (None, true);
    }

    /// Starts whatever the drawing lacks. `options` hold the size, and the camera if there is a
    /// `view`. While a slider moves, each task is finished, so that its effect can be seen.
    pub fn advance(&mut self, options: &DrawingOptions, view: Option<&View>, gpu: &Arc<Gpu>) {
        let (Some(opened), None) = (&self.opened, self.busy) else {
            return;
        };
        let is_arranged = self.arrangement.as_ref() == Some(&options.parts);
        let model = match (&self.shown, view) {
            _ if !is_arranged => &opened.model,
            (Some(Shown { model, .. }), Some(view)) if !self.has_failed => {
                if is_fulfilled(model, &needs(model, view, &options.look(model))) {
                    return;
                }
                model
            }
            _ => return,
        };
        self.edition += u64::from(!is_arranged);
        self.arrangement = Some(options.parts.clone());
        (self.busy, self.has_failed) = (Some(Instant::now()), false);
        self.lane.start(Task {
            model: model.clone(),
            is_arranged,
            edition: self.edition,
            options: options.clone(),
            reload: self.reload.take(),
            held: self.held.clone(),
            gpu: gpu.clone(),
        });
    }
}

impl Task {
    fn run(mut self, job: &mut Job, post: &Post) -> Result<()> {
        job.earlier = self.held.clone();
        let start = Instant::now();
        if !self.is_arranged {
            self.model = self.options.stage(&self.model)?;
        }
        let view = self.options.first_view(&self.model, self.options.size())?;
        let needs = needs(&self.model, &view, &self.options.look(&self.model));
        self.note("arrange", start);
        // The LOD meshes of other zooms would fill the device.
        for part in &mut self.model.parts {
            part.lod_meshes.clear();
        }
        job.attach(&mut self.model, &needs);

        let parts = self.model.parts.iter();
        let has_shapes = |part: &Part| part.lod_meshes.values().any(|own| !own.shapes.is_empty());
        let bare = parts.filter(|part| !has_shapes(part) && part.intersections.is_none());
        let faces: usize = bare.map(|part| part.geometry.faces.len()).sum();
        if !self.is_arranged && faces >= CONTOURS_FIRST_FROM && !is_fulfilled(&self.model, &needs) {
            self.deliver(job, view, false, post)?;
        }
        job.fulfil(&mut self.model, &needs)?;
        self.deliver(job, view, true, post)
    }

    fn note(&mut self, stage: &'static str, start: Instant) {
        if let Some(reload) = &mut self.reload {
            reload.add(stage, start.elapsed());
        }
    }

    fn deliver(&mut self, job: &mut Job, view: View, is_whole: bool, post: &Post) -> Result<()> {
        let work = std::mem::take(&mut job.work);
        self.reload
            .iter_mut()
            .for_each(|reload| reload.add_work(&work));
        let start = Instant::now();
        let uploaded = GpuModel::new(&self.gpu, &self.model)?;
        self.note("upload", start);
        post.send(News::Prepared(Box::new(Prepared {
            shown: Shown {
                model: self.model.clone(),
                edition: self.edition,
                is_whole,
            },
            uploaded,
            view,
            reload: self.reload.clone(),
            held: job.held.clone(),
        })));
        Ok(())
    }
}
