//! Takes lines, and gives back the stretches of them that are wanted, with their invisibility.

use drypoint_cache::InstanceId;

use super::boxes::{Extent, Window};
use super::query::{Scratch, SegmentQuery, window_round};
use super::sight_plane::SightPlane;
use super::{Nearby, Occluders, Patch};
use crate::MERGE_TOLERANCE;
use crate::scene::Scene;
use crate::span::Span;

/// Lines that follow each other share one search for the patches near them, up to this many, and
/// while their box is no more than so many pixels wide and high together.
const MOST_IN_BATCH: usize = 24;
const MOST_GIRTH: f32 = 96.0;

/// Pixels. A line that is shorter is seen end on, and a gap that is shorter is a crack.
const NEGLIGIBLE: f64 = MERGE_TOLERANCE / 16.0;

/// The surfaces that a smooth contour's own rough fold may add here and there. Its invisibility is
/// settled later, by a vote.
const ROUGH_FOLDS: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wanted {
    Visible,
    /// The visible stretches of a line that lies only near its surface. Its own part does not hide
    /// it from within `allowance` in depth.
    VisibleOnSurface {
        allowance: f64,
    },
    All,
    /// A smooth contour's hidden stretches. Its own part does not hide it from within `fold` in
    /// depth, but `least` surfaces do.
    Hidden {
        fold: f64,
        least: u32,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub span: Span,
    /// The faces that it lies on, which cannot hide it; or `u32::MAX`.
    pub own_faces: [u32; 2],
    pub wanted: Wanted,
}

impl Candidate {
    /// The depth within which an instance's faces do not hide it, beyond that of touching.
    #[inline]
    pub(super) fn allowance(&self, instance: InstanceId) -> f64 {
        match self.wanted {
            Wanted::Hidden { fold, .. } if instance == self.span.nature.instance => fold,
            Wanted::VisibleOnSurface { allowance } if instance == self.span.nature.instance => {
                allowance
            }
            _ => 0.0,
        }
    }
}

pub(crate) struct VisibilityQueue<'a> {
    scene: &'a Scene,
    occluders: &'a Occluders,
    /// If the surfaces before a hidden line are counted, the most behind which it is still wanted.
    deepest: Option<u32>,
    batch: Vec<(Candidate, Window)>,
    /// Round the batch.
    window: Window,
    /// The patches that meet `window`, nearest first.
    nearby: Vec<Nearby>,
    /// The extents of as many of them as have been looked at.
    extents: Vec<Extent>,
    /// The patch that last finished a line off, and will likely hide the next.
    likely: Option<&'a Patch>,
    scratch: Scratch,
    spans: Vec<Span>,
}

impl<'a> VisibilityQueue<'a> {
    pub fn new(scene: &'a Scene, occluders: &'a Occluders, deepest: Option<u32>) -> Self {
        Self {
            deepest,
            scene,
            occluders,
            batch: Vec::with_capacity(MOST_IN_BATCH),
            window: Window::of_box(scene.page(), 0.0),
            nearby: Vec::new(),
            extents: Vec::new(),
            likely: None,
            scratch: Scratch::new(),
            spans: Vec::new(),
        }
    }

    #[inline]
    pub fn push(&mut self, line: Candidate) {
        let [a, b] = line.span.pixels;
        if a.distance_squared(b) < (NEGLIGIBLE / 8.0).powi(2) {
            return;
        }
        let window = window_round(&line.span);
        let together = self.window.union(&window);
        if self.batch.len() == MOST_IN_BATCH || together.girth() > MOST_GIRTH {
            self.flush();
        }
        self.window = if self.batch.is_empty() {
            window
        } else {
            together
        };
        self.batch.push((line, window));
    }

    /// The spans of all the lines that were pushed, in their order.
    pub fn finish(mut self) -> Vec<Span> {
        self.flush();
        self.spans
    }

    pub fn flush(&mut self) {
        let mut batch = std::mem::take(&mut self.batch);
        let mut searched = false;
        for (line, window) in &batch {
            self.decide(line, *window, &mut searched);
        }
        batch.clear();
        self.batch = batch;
    }

    fn decide(&mut self, line: &Candidate, window: Window, searched: &mut bool) {
        let deepest = match line.wanted {
            Wanted::Visible => None,
            Wanted::Hidden { .. } => self.deepest.map(|own| own.saturating_add(ROUGH_FOLDS)),
            _ => self.deepest,
        };
        let least = (NEGLIGIBLE / line.span.length()).min(0.25);
        self.scratch.cover.reset(deepest, least);
        self.try_patches(line, window, searched);
        let most = self.deepest.map_or(1, |_| u32::MAX);
        self.scratch.cover.finish(|range, count| {
            let (invisibility, is_wanted) = match line.wanted {
                Wanted::Visible | Wanted::VisibleOnSurface { .. } => (count, count == 0),
                Wanted::All => (count, true),
                Wanted::Hidden { least, .. } => (count.max(least), count.max(least) > 0),
            };
            if is_wanted && deepest.is_none_or(|deepest| count <= deepest) {
                let mut span = if range == [0.0, 1.0] {
                    line.span
                } else {
                    line.span.part(self.scene, range)
                };
                span.nature.invisibility = invisibility.min(most);
                self.spans.push(span);
            }
        });
    }

    /// Stops as soon as the cover is complete.
    fn try_patches(&mut self, line: &Candidate, window: Window, searched: &mut bool) {
        let scene = self.scene;
        let plane = SightPlane::new(scene, &line.span);
        let mut query = SegmentQuery::new(scene, line, &plane, window, &mut self.scratch);
        if query.is_hidden_as_before() {
            return;
        }
        let tried = self.likely;
        if tried
            .is_some_and(|patch| query.window.meets(&patch.extent()) && query.is_hidden_by(patch))
        {
            return;
        }
        if !std::mem::replace(searched, true) {
            self.occluders.nearest_first(&self.window, &mut self.nearby);
            self.extents.clear();
        }
        for (k, &nearby) in self.nearby.iter().enumerate() {
            if k == self.extents.len() {
                self.extents.push(self.occluders.patch(nearby).extent());
            }
            let extent = &mut self.extents[k];
            if query.window.meets(extent)
                && let patch = self.occluders.patch(nearby)
                && !tried.is_some_and(|tried| std::ptr::eq(tried, patch))
            {
                *extent = *patch.octagons(scene).0;
                if query.window.meets(extent) && query.is_hidden_by(patch) {
                    self.likely = Some(patch);
                    return;
                }
            }
        }
        query.finish();
    }
}
