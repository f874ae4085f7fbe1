//! The state of the viewer, apart from its window: what is wanted, and what has arrived.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use drypoint_cache::{LineKinds, Model, Tree};
use drypoint_gpu::Gpu;
use drypoint_lines::View;
use drypoint_passes::{GpuModel, PassSettings};
use drypoint_service::{Fineness, WatchOptions};
use drypoint_studio::options::{Clip, Pattern, Size};
use drypoint_studio::{DrawingOptions, Source, Studio, finer};
use glam::UVec2;

use crate::Viewer;
use crate::exact::{ExactDrawer, Offer};
use crate::orbit::Orbit;
use crate::part_tree::PartTree;
use crate::prepare::{Prepared, Preparer};
use crate::reader::ModelReader;
use crate::section::choose_side;
use crate::stats::{Reload, Stats, ms};
use crate::timeline::Timeline;
use crate::ui::Browser;
use crate::updates::{Problem, Update, UpdateSender};

/// What the picture should be.
#[derive(Clone)]
pub enum Wanted {
    RealTime(View, Box<PassSettings>),
    /// Rows of RGBA.
    Exact(Arc<[u8]>, UVec2),
}

/// What the window's device must take up before its next frame.
#[derive(Default)]
pub struct Pending {
    pub model: Option<Arc<GpuModel>>,
    pub shaders: Vec<(String, Vec<u8>)>,
}

pub struct Session {
    pub source: Source,
    /// The camera in them is the one that the viewer began with.
    pub options: DrawingOptions,
    /// Of the picture, which is the window less the panel.
    pub size: UVec2,
    /// `None` until the model is there to be fitted.
    pub orbit: Option<Orbit>,
    /// The first view, and the size at which it fits, if any. While the camera is left there, it is
    /// fitted anew to each size and each clip.
    home: Option<(Orbit, Option<UVec2>)>,
    /// The first view's near and far planes, which hold until the camera leaves it.
    home_clip: [f64; 2],
    pub parts: PartTree,
    pub preparer: Preparer,
    pub timeline: Timeline,
    pub exact: ExactDrawer,
    pub pending: Pending,
    pub problems: BTreeMap<Problem, String>,
    pub stats: Stats,
    /// A brief message, and when it was given.
    pub toast: Option<(String, Instant)>,
    /// The name in the export dialog, while that is open.
    pub export_name: Option<String>,
    /// The last that a view was added to.
    pub figure_file: Option<PathBuf>,
    /// The path in the window's own dialog for opening, while that is up.
    pub open_name: Option<String>,
    /// Lists files in those two dialogs, where the desktop has none to offer.
    pub browser: Option<Browser>,
    pub(crate) exports: Vec<JoinHandle<()>>,
    pub sender: UpdateSender,
    /// Since when a save has been being read.
    opening: Option<Instant>,
    /// The model that is shown is not the source's, but that of the one before.
    is_source_new: bool,
    /// The real-time frame then stays at rest too, since it is what those shaders draw.
    has_edited_shaders: bool,
    /// A reload whose picture is yet to be shown.
    unreported: Option<Reload>,
    /// The size and the view at which the model could not be brought to the device.
    failed_at: Option<(UVec2, Option<View>)>,
    reader: ModelReader,
    /// It has the options that the viewer began with. Every other is made from it, and so shares
    /// its cache and its device.
    pub studio: Studio,
    watching: WatchOptions,
    log: fn(&str),
}

impl Session {
    /// Loading begins at once, while the window and the device are being opened.
    pub fn new(viewer: Viewer, studio: Studio, sender: UpdateSender) -> Self {
        let Viewer {
            source,
            options,
            watching,
            log,
        } = viewer;
        let timeline = Timeline::new(&options.motion);
        Self {
            reader: ModelReader::start(
                &source,
                options.mending,
                Fineness::default(),
                &timeline.moment,
                watching,
                studio.loader(),
                &sender,
            ),
            preparer: Preparer::new(studio.loader(), &sender),
            exact: ExactDrawer::new(&studio, watching, &sender),
            timeline,
            size: options.size(),
            source,
            options,
            orbit: None,
            home: None,
            home_clip: View::NO_CLIP,
            parts: PartTree::default(),
            pending: Pending::default(),
            problems: BTreeMap::new(),
            stats: Stats::default(),
            toast: None,
            export_name: None,
            figure_file: None,
            open_name: None,
            browser: None,
            exports: Vec::new(),
            sender,
            opening: None,
            is_source_new: false,
            has_edited_shaders: false,
            unreported: None,
            failed_at: None,
            studio,
            watching,
            log,
        }
    }

    /// The drawing stays until the new model has been read.
    pub fn open(&mut self, source: Source) {
        (self.source, self.is_source_new) = (source, true);
        self.options.motion = Default::default();
        self.timeline = Timeline::new(&self.options.motion);
        self.read(Fineness::default());
    }

    fn read(&mut self, fineness: Fineness) {
        let (mending, loader) = (self.options.mending, self.studio.loader());
        self.reader = ModelReader::start(
            &self.source,
            mending,
            fineness,
            &self.timeline.moment,
            self.watching,
            loader,
            &self.sender,
        );
    }

    /// A CAD model is read again, more finely, when the camera comes so close that facets would show.
    fn refine_for(&mut self, view: Option<View>) {
        let opened = self
            .preparer
            .opened
            .as_ref()
            .filter(|_| !self.is_source_new);
        let views = view.map(|view| (view, 1.0));
        let needed = opened.and_then(|opened| finer(opened.fineness, &opened.model, views));
        if let Some(fineness) = needed.filter(|&needed| needed > self.reader.fineness) {
            self.read(fineness);
        }
    }

    pub fn set_style(&mut self, style: &str) {
        self.options.style = style.to_owned();
        self.options.set.clear();
        self.options.lines.clear();
    }

    pub fn handle(&mut self, update: Update) {
        match update {
            Update::Opening => self.opening = Some(Instant::now()),
            Update::Opened(opened) => {
                self.opening = None;
                self.problems.remove(&Problem::Model);
                if std::mem::take(&mut self.is_source_new) {
                    self.forget_the_last_model();
                } else if self.preparer.opened.is_some() {
                    self.forget_parts_not_in(&opened.model);
                }
                if opened.reload.is_save {
                    self.parts = PartTree::default();
                }
                let is_new_clip = self.timeline.take_sweep(opened.sweep.clone());
                if let Some((_, size)) = &mut self.home {
                    size.take_if(|_| is_new_clip && !opened.reload.is_save);
                }
                self.preparer.take_opened(*opened);
            }
            Update::Prepared(prepared) => self.take_prepared(*prepared),
            Update::StyleSaved => self.exact.take_save(),
            Update::Exact(drawn) => {
                if !drawn.was_cancelled {
                    self.options
                        .set
                        .retain(|setting| !drawn.outdated.contains(setting));
                    self.set_problem(Problem::Style, drawn.fault.clone());
                }
                self.exact.take_exact(*drawn);
            }
            Update::Shaders(shaders) => {
                self.problems.remove(&Problem::Shader);
                self.has_edited_shaders = true;
                self.pending.shaders.extend(shaders);
            }
            Update::ChosenToOpen(path) => self.open_dropped(&path),
            Update::NoDialog(start) => self.browse_from(&start),
            Update::ChosenToExport(path) => self.export(path),
            Update::Exported(path) => {
                self.problems.remove(&Problem::Export);
                self.say(format!("Saved {}", path.display()));
            }
            Update::Failed(problem, cause) => {
                match problem {
                    Problem::Model => self.opening = None,
                    Problem::Arrangement => {
                        self.preparer.take_failure();
                        self.failed_at = Some((self.size, self.view()));
                    }
                    _ => {}
                }
                self.set_problem(problem, Some(cause));
            }
        }
    }

    /// Its camera, and the options that name its parts and places, mean nothing to another.
    fn forget_the_last_model(&mut self) {
        let mut usual = DrawingOptions::default();
        usual.camera.seed = self.options.camera.seed;
        (self.options.camera, self.options.parts) = (usual.camera, usual.parts);
        (self.options.ink.focus, self.orbit) = (None, None);
        self.options.ink.part_weight.clear();
    }

    /// A save may take away a part that was hidden or marked, and must be drawn all the same.
    fn forget_parts_not_in(&mut self, model: &Model) {
        let tree = Tree::of(model);
        let is_there = |name: &Pattern| name.find(&tree).contains(&true);
        let (parts, ink) = (&mut self.options.parts, &mut self.options.ink);
        ink.part_weight.retain(|weight| is_there(&weight.of));
        for patterns in [
            &mut parts.only,
            &mut parts.hide,
            &mut parts.highlight,
            &mut parts.ghost,
        ] {
            patterns.retain(is_there);
        }
    }

    fn take_prepared(&mut self, prepared: Prepared) {
        self.problems.remove(&Problem::Arrangement);
        self.failed_at = None;
        self.preparer.take_prepared(&prepared);
        if self.orbit.is_none() {
            let up = self.options.camera.up.map(|up| up.0);
            let orbit = Orbit::new(
                prepared.view.camera,
                up.unwrap_or(prepared.shown.model.up.vector()),
            );
            let size = Some(prepared.view.size).filter(|_| prepared.shown.model.pose.is_none());
            (self.orbit, self.home) = (Some(orbit), Some((orbit, size)));
            self.home_clip = prepared.view.clip;
            self.refit_at_home();
        }
        self.unreported = prepared.reload.or(self.unreported.take());
        self.pending.model = Some(prepared.shown.uploaded);
    }

    pub fn set_problem(&mut self, problem: Problem, cause: Option<String>) {
        let before = self.problems.remove(&problem);
        if let Some(cause) = cause {
            if before.as_ref() != Some(&cause) {
                (self.log)(&format!("error: {cause}"));
            }
            self.problems.insert(problem, cause);
        }
    }

    pub fn say(&mut self, text: String) {
        (self.log)(&text);
        self.toast = Some((text, Instant::now()));
    }

    pub fn model(&self) -> Option<&Model> {
        self.preparer.shown.as_ref().map(|shown| &shown.model)
    }

    /// The model that is shown, or all of its clip if it is a moment of one.
    pub fn model_to_fit(&mut self) -> Option<Model> {
        let shown = &self.preparer.shown.as_ref()?.model;
        Some(Model {
            // The file's own cameras are where the present moment has them.
            cameras: shown.cameras.clone(),
            ..self.timeline.swept(&self.options).unwrap_or(shown).clone()
        })
    }

    pub fn view(&self) -> Option<View> {
        let (view, clip) = (self.orbit?.view(self.size)?, self.clip());
        Some(View { clip, ..view })
    }

    pub fn clip(&self) -> [f64; 2] {
        match self.home.is_some_and(|(home, _)| Some(home) == self.orbit) {
            true => self.home_clip,
            false => View::NO_CLIP,
        }
    }

    /// The families that are drawn.
    pub fn lines(&self) -> LineKinds {
        match self.options.style.as_str() {
            "ink" => self.options.lines_or(LineKinds::INK),
            _ => self.options.lines_or(self.exact.style.needs.lines),
        }
    }

    /// The options that draw what is on screen.
    pub fn options_now(&self) -> DrawingOptions {
        let mut options = self.options.clone();
        options.size = Some(Size(self.size));
        if let Some(orbit) = &self.orbit {
            options.camera.set(&orbit.rounded(self.size));
            options.camera.clip = Some(Clip(self.clip())).filter(|clip| clip.0 != View::NO_CLIP);
        }
        options
    }

    /// The options of an export, and of the command that is copied.
    pub fn options_for_files(&self) -> DrawingOptions {
        let options = self.options.on_file(self.options_now());
        options.without_idle(&self.exact.style)
    }

    /// The longest-running background work, and since when.
    pub fn busy(&self) -> Option<(&'static str, Instant)> {
        let work = [
            ("Reading the model", self.opening),
            ("Finding the finer lines", self.preparer.busy),
            (
                "Drawing the style",
                self.exact
                    .busy()
                    .filter(|_| !self.options.has_close_stand_in()),
            ),
        ];
        work.into_iter()
            .find_map(|(what, since)| Some((what, since?)))
    }

    /// Starts the work that the present state calls for. Gives the time at which to come back.
    pub fn advance(&mut self, gpu: &Arc<Gpu>) -> Option<Instant> {
        let drawing = self.advance_drawing(gpu);
        // The next moment is read only once the last has been shown.
        let is_idle =
            self.opening.is_none() && self.preparer.busy.is_none() && self.unreported.is_none();
        let opened = self
            .preparer
            .opened
            .as_ref()
            .filter(|_| is_idle && self.exact.is_keeping_pace());
        if opened.is_some_and(|own| {
            self.timeline
                .advance(&mut self.options.motion, &own.model.report.clips)
        }) {
            self.opening = Some(Instant::now());
            self.reader.pose();
        }
        drawing.into_iter().chain(self.timeline.next_check()).min()
    }

    fn advance_drawing(&mut self, gpu: &Arc<Gpu>) -> Option<Instant> {
        self.refit_at_home();
        if let Some(orbit) = &self.orbit {
            let cuts = self.options.parts.section.iter_mut();
            cuts.for_each(|cut| choose_side(cut, orbit.forward()));
        }
        let (options, view) = (self.options_now(), self.view());
        self.refine_for(view);
        // The device may have room by the time that the user moves on.
        if self
            .failed_at
            .take_if(|at| *at != (self.size, view))
            .is_some()
        {
            self.preparer.start_over();
        }
        self.preparer.advance(&options, view.as_ref(), gpu);
        if options.ink.show.is_buffer() || self.has_edited_shaders && options.has_close_stand_in() {
            self.problems.remove(&Problem::Style);
            self.exact.stop();
            return None;
        }
        let is_preparing = self.preparer.busy.is_some();
        let shown = self.preparer.shown.as_ref()?;
        (self.exact).advance(options.on_screen(), (shown, is_preparing), view?)
    }

    fn refit_at_home(&mut self) {
        let home = self
            .home
            .filter(|&(home, size)| Some(home) == self.orbit && size != Some(self.size));
        if let Some((mut orbit, _)) = home
            && let Some(model) = self.model_to_fit()
            && let Ok(view) = self.options.first_view(&model, self.size)
        {
            orbit.camera = view.camera;
            (self.orbit, self.home) = (Some(orbit), Some((orbit, Some(self.size))));
        }
    }

    /// With the revision of the model that it shows.
    pub fn wanted(&self) -> Option<(Wanted, u64)> {
        let shown = self.preparer.shown.as_ref()?;
        Some(match self.exact.offer() {
            Offer::Picture(pixels, size, revision) => (Wanted::Exact(pixels, size), revision),
            Offer::StandIn => {
                let settings = self.options.pass_settings(&shown.model);
                (
                    Wanted::RealTime(self.view()?, settings.into()),
                    shown.revision,
                )
            }
        })
    }

    /// A picture of `revision` has reached the window, in a frame that took `frame`.
    pub fn has_shown(&mut self, revision: u64, frame: Duration) {
        let shown = self
            .preparer
            .shown
            .as_ref()
            .filter(|shown| shown.revision == revision);
        let Some((shown, reload)) = shown.and_then(|s| Some((s, self.unreported.take()?))) else {
            return;
        };
        if !reload.is_save {
            return;
        }
        let time = reload.noticed.elapsed();
        let stages = reload
            .stages
            .iter()
            .map(|(name, time)| format!("{name} {:.0}, ", ms(*time)));
        (self.log)(&format!(
            "{} {}: {} triangles ({:.0} ms: {}frame {:.0})",
            if shown.is_whole { "drew" } else { "outlined" },
            self.source,
            shown.model.report.triangles,
            ms(time),
            stages.collect::<String>(),
            ms(frame),
        ));
        self.stats.reload = Some((reload, time));
    }

    /// Waits for the files that are being written.
    pub fn finish(mut self) {
        self.exact.finish();
        self.exports.drain(..).for_each(|export| _ = export.join());
        // A cache that cannot be written has stopped nothing.
        let _ = self.studio.loader().flush();
    }
}
