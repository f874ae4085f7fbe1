//! From an opened model to one on the device: arranged, with the stages that the view needs.

use std::sync::Arc;
use std::time::Instant;

use drypoint_cache::{Model, Part};
use drypoint_gpu::Gpu;
use drypoint_lines::View;
use drypoint_passes::{GpuModel, needs};
use drypoint_service::{Cancel, Held, Job, Loader, is_fulfilled};
use drypoint_studio::options::PartOptions;
use drypoint_studio::{DrawingOptions, Error, Result, arrange, hatched};

use crate::reader::Opened;
use crate::stats::Reload;
use crate::tasks::TaskRunner;
use crate::updates::{Problem, Update, UpdateSender};

/// A model with fewer faces is whole so soon that a picture of its contours would only flicker.
const CONTOURS_FIRST_FROM: usize = 200_000;

/// The model that is being drawn.
#[derive(Clone)]
pub struct Shown {
    pub model: Model,
    pub uploaded: Arc<GpuModel>,
    /// Changes with the save and the arrangement, but not with the stages.
    pub revision: u64,
    /// Whether it has every stage that was asked for.
    pub is_whole: bool,
}

pub struct Prepared {
    pub shown: Shown,
    /// The view that it was prepared for.
    pub view: View,
    /// If this follows a save.
    pub reload: Option<Reload>,
    held: Held,
}

struct Task {
    model: Model,
    is_arranged: bool,
    revision: u64,
    options: DrawingOptions,
    reload: Option<Reload>,
    held: Held,
    gpu: Arc<Gpu>,
    /// The latest, whose buffers the next may share.
    uploaded: Option<Arc<GpuModel>>,
}

pub struct Preparer {
    runner: TaskRunner<Task>,
    pub opened: Option<Opened>,
    pub shown: Option<Shown>,
    /// Of a save that no task has been started for.
    reload: Option<Reload>,
    /// What the newest revision was asked to be. `None` when a new one is due.
    arrangement: Option<PartOptions>,
    revision: u64,
    /// Since when a task has been under way.
    pub busy: Option<Instant>,
    has_failed: bool,
    held: Held,
}

impl Preparer {
    pub fn new(loader: &Arc<Loader>, sender: &UpdateSender) -> Self {
        let (loader, sender) = (loader.clone(), sender.clone());
        let worker = move |task: Task, cancel: Cancel| {
            let sender = sender.unless(&cancel);
            let mut job = loader.job(cancel);
            let outcome = job.apart(|job| task.run(job, &sender));
            if let Err(error) = outcome.map_err(Error::load).flatten() {
                sender.fail(Problem::Arrangement, error);
            }
        };
        Self {
            // Two, so that a new save need not wait for the last stage of a stale one.
            runner: TaskRunner::new([worker.clone(), worker]),
            opened: None,
            shown: None,
            reload: None,
            arrangement: None,
            revision: 0,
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

    /// Gives up what is under way, and makes a new revision.
    pub fn start_over(&mut self) {
        self.runner.cancel();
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
                if is_fulfilled(model, &needs(model, view, &options.pass_settings(model))) {
                    return;
                }
                model
            }
            _ => return,
        };
        self.revision += u64::from(!is_arranged);
        self.arrangement = Some(options.parts.clone());
        (self.busy, self.has_failed) = (Some(Instant::now()), false);
        self.runner.start(Task {
            model: model.clone(),
            is_arranged,
            revision: self.revision,
            options: options.clone(),
            reload: self.reload.take(),
            held: self.held.clone(),
            gpu: gpu.clone(),
            uploaded: self.shown.as_ref().map(|shown| shown.uploaded.clone()),
        });
    }
}

impl Task {
    fn run(mut self, job: &mut Job, sender: &UpdateSender) -> Result<()> {
        job.earlier = self.held.clone();
        let start = Instant::now();
        if !self.is_arranged {
            self.model = arrange(&self.options, &self.model)?;
        }
        let view = self.options.first_view(&self.model, self.options.size())?;
        if let Some(spacing) = self
            .options
            .hatch_spacing(&self.model, &view)
            .filter(|_| !self.is_arranged)
        {
            self.model = hatched(&self.options, &self.model, spacing);
        }
        let needs = needs(&self.model, &view, &self.options.pass_settings(&self.model));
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
        // Between the frames of an animation, a picture of the contours alone would flicker too.
        let is_slow = faces >= CONTOURS_FIRST_FROM && self.model.pose.is_none();
        if !self.is_arranged && is_slow && !is_fulfilled(&self.model, &needs) {
            self.deliver(job, view, false, sender)?;
        }
        job.fulfil(&mut self.model, &needs).map_err(Error::load)?;
        self.deliver(job, view, true, sender)
    }

    fn note(&mut self, stage: &'static str, start: Instant) {
        if let Some(reload) = &mut self.reload {
            reload.add(stage, start.elapsed());
        }
    }

    fn deliver(
        &mut self,
        job: &mut Job,
        view: View,
        is_whole: bool,
        sender: &UpdateSender,
    ) -> Result<()> {
        let work = std::mem::take(&mut job.work);
        self.reload
            .iter_mut()
            .for_each(|reload| reload.add_work(&work));
        let start = Instant::now();
        let uploaded = GpuModel::new(&self.gpu, &self.model, self.uploaded.as_deref())?;
        let uploaded = self.uploaded.insert(uploaded.into()).clone();
        self.note("upload", start);
        sender.send(Update::Prepared(Box::new(Prepared {
            shown: Shown {
                model: self.model.clone(),
                revision: self.revision,
                is_whole,
                uploaded,
            },
            view,
            reload: self.reload.clone(),
            held: job.held.clone(),
        })));
        Ok(())
    }
}
