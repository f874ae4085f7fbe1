//! The exact drawing, which is what an export gives, made on a thread of its own. Until it is
//! there, a real-time frame stands in.

mod worker;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use drypoint_lines::View;
use drypoint_service::{Notice, WatchOptions, Watcher};
use drypoint_studio::options::Setting;
use drypoint_studio::{DrawingOptions, Studio, StyleInfo};

use crate::prepare::Shown;
use crate::tasks::TaskRunner;
use crate::updates::{Problem, Update, UpdateSender};
use worker::Worker;

/// A style that is quicker than this follows the camera itself.
const KEEPS_UP: Duration = Duration::from_millis(80);
/// A slower one begins when the camera has rested for this long.
const REST: Duration = Duration::from_millis(120);

/// All that an exact picture is a function of.
#[derive(Clone, PartialEq)]
struct Request {
    options: DrawingOptions,
    /// How many saves of the style there have been.
    saves: u64,
    revision: u64,
    view: View,
}

impl Request {
    fn has_scene_of(&self, other: &Self) -> bool {
        // A close stand-in follows the sliders too.
        let follows = self.options.has_close_stand_in() || other.options.has_close_stand_in();
        (self.revision, self.view) == (other.revision, other.view)
            && (!follows || self.options == other.options)
    }

    fn has_style_of(&self, other: &Self) -> bool {
        self.saves == other.saves && self.options == other.options
    }
}

pub struct Exact {
    request: Request,
    /// In the last good style, if there is a `fault`.
    pixels: Option<Arc<[u8]>>,
    time: Duration,
    pub fault: Option<String>,
    style: StyleInfo,
    /// Settings that the style no longer has a parameter for.
    pub outdated: Vec<Setting>,
    pub was_cancelled: bool,
}

/// What to show now.
pub enum Offer {
    Picture(Arc<[u8]>, glam::UVec2, u64),
    StandIn,
}

pub struct ExactDrawer {
    runner: TaskRunner<(Request, Shown)>,
    cancel: Arc<AtomicBool>,
    sender: UpdateSender,
    watching: WatchOptions,
    watcher: Option<(Vec<PathBuf>, Watcher)>,
    /// Of the last style that was read without a fault.
    pub style: StyleInfo,
    saves: u64,
    /// With the time at which its scene last changed.
    wanted: Option<(Request, Instant)>,
    /// With the time at which it began.
    under_way: Option<(Request, Instant)>,
    done: Option<Exact>,
}

impl ExactDrawer {
    pub fn new(studio: &Studio, watching: WatchOptions, sender: &UpdateSender) -> Self {
        let (mut worker, results) = (Worker::new(studio.clone()), sender.clone());
        let work = move |(request, shown), _| {
            results.send(Update::Exact(worker.draw(request, &shown).into()))
        };
        Self {
            runner: TaskRunner::new([work]),
            cancel: studio.cancel_flag().clone(),
            sender: sender.clone(),
            watching,
            watcher: None,
            style: studio.engine().style().clone(),
            saves: 0,
            wanted: None,
            under_way: None,
            done: None,
        }
    }

    pub fn take_save(&mut self) {
        self.saves += 1;
    }

    pub fn take_exact(&mut self, drawn: Exact) {
        self.under_way = None;
        if !drawn.was_cancelled {
            self.style = drawn.style.clone();
            self.done = Some(drawn);
        }
    }

    pub fn busy(&self) -> Option<Instant> {
        self.under_way.as_ref().map(|(_, since)| *since)
    }

    /// Whether an animation may move on. It waits for a style that has no close stand-in.
    pub fn is_keeping_pace(&self) -> bool {
        (self.under_way.as_ref()).is_none_or(|(begun, _)| begun.options.has_close_stand_in())
    }

    fn keeps_up(&self) -> bool {
        let is_late = self
            .busy()
            .is_some_and(|since| since.elapsed() > 2 * KEEPS_UP);
        let is_quick =
            |done: &Exact| done.time < KEEPS_UP && !done.request.options.has_close_stand_in();
        let differs = |(wanted, _): &(Request, _)| !wanted.options.has_close_stand_in();
        !is_late
            && self.done.as_ref().is_some_and(is_quick)
            && self.wanted.as_ref().is_some_and(differs)
    }

    /// A driver may crash if the process ends while another thread is still in it.
    pub fn finish(mut self) {
        self.stop();
        self.runner.finish();
    }

    pub fn stop(&mut self) {
        self.cancel.store(true, Relaxed);
        (self.wanted, self.done, self.watcher) = (None, None, None);
    }

    /// Starts or stops a drawing as need be. Gives the time at which to be asked again.
    pub fn advance(
        &mut self,
        options: DrawingOptions,
        (shown, is_preparing): (&Shown, bool),
        view: View,
    ) -> Option<Instant> {
        self.watch(&options.style);
        let (saves, revision) = (self.saves, shown.revision);
        let request = Request {
            options,
            saves,
            revision,
            view,
        };
        let since = match self.wanted.take() {
            Some((wanted, since)) if wanted.has_scene_of(&request) => since,
            _ => Instant::now(),
        };
        self.wanted = Some((request.clone(), since));

        if let Some((begun, start)) = &self.under_way {
            let is_stale = !begun.has_scene_of(&request)
                || (begun.saves, &begun.options.style) != (saves, &request.options.style);
            if is_stale && !self.keeps_up() {
                self.cancel.store(true, Relaxed);
            }
            return self.keeps_up().then(|| *start + 2 * KEEPS_UP);
        }
        if self
            .done
            .as_ref()
            .is_some_and(|done| done.request == request)
        {
            return None;
        }
        let has_stand_in = request.options.has_close_stand_in();
        if has_stand_in && is_preparing {
            return None;
        }
        let has_moved = |done: &Exact| has_stand_in || done.request.view != view;
        if self.done.as_ref().is_some_and(has_moved) && !self.keeps_up() && since.elapsed() < REST {
            return Some(since + REST);
        }
        self.cancel.store(false, Relaxed);
        self.under_way = Some((request.clone(), Instant::now()));
        self.runner.start((request, shown.clone()));
        Some(Instant::now() + 2 * KEEPS_UP)
    }

    pub fn offer(&self) -> Offer {
        let (Some(done), Some((wanted, _))) = (&self.done, &self.wanted) else {
            return Offer::StandIn;
        };
        match &done.pixels {
            Some(pixels) if done.request.has_scene_of(wanted) || self.keeps_up() => Offer::Picture(
                pixels.clone(),
                done.request.view.size,
                done.request.revision,
            ),
            _ => Offer::StandIn,
        }
    }

    /// A style that has never been read has a file to watch all the same.
    fn watch(&mut self, style: &str) {
        let mut files = self.style.files.clone();
        files.extend(Some(PathBuf::from(style)).filter(|file| file.is_file()));
        files.sort();
        files.dedup();
        if files.is_empty() {
            self.watcher = None;
        } else if self
            .watcher
            .as_ref()
            .is_none_or(|(known, _)| *known != files)
        {
            let sender = self.sender.clone();
            let watcher = Watcher::start(&files, self.watching, move |notice| match notice {
                Notice::Changed(_) | Notice::Removed(_) => sender.send(Update::StyleSaved),
                Notice::Trouble(error) => sender.fail(Problem::Watch, error),
            });
            // The model's watcher has had the same problem, and has told of it.
            self.watcher = watcher.ok().map(|watcher| (files, watcher));
        }
    }
}
