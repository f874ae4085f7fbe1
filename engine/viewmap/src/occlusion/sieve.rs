//! Takes lines, and gives back the stretches of them that are wanted, with their invisibility.

use drypoint_cache::Cluster;

use super::blade::Blade;
use super::boxes::{Extent, Window};
use super::cover::Cover;
use super::{Occluders, Patch};
use crate::MERGE_TOLERANCE;
use crate::span::Span;
use crate::stage::Stage;

/// Lines that follow each other share one search for the patches near them, up to this many, and
/// while their box is no more than so many pixels wide and high together.
const MOST_IN_BATCH: usize = 24;
const MOST_GIRTH: f32 = 96.0;

/// Pixels. A line that is shorter is seen end on, and a gap that is shorter is a crack.
const NEGLIGIBLE: f64 = MERGE_TOLERANCE / 8.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wanted {
    Visible,
    All,
    /// Hidden stretches only. The line's own part does not hide it from within this depth.
    HiddenBeyond(f64),
}

#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub span: Span,
    /// The faces that it lies on, which cannot hide it; or `u32::MAX`.
    pub own_faces: [u32; 2],
    pub wanted: Wanted,
}

pub(crate) struct Sieve<'a> {
    occluders: &'a Occluders,
    batch: Vec<(Candidate, Window)>,
    /// Round the batch.
    window: Window,
    /// The patches that meet `window`, nearest first.
    nearby: Vec<(Extent, &'a Patch)>,
    /// The patch that last finished a line off, and will likely hide the next.
    likely: Option<&'a Patch>,
    test: Test<'a>,
    spans: Vec<Span>,
}

/// The state of one line's test.
struct Test<'a> {
    stage: &'a Stage,
    cover: Cover,
    faces: [u32; Cluster::MOST_FACES],
}

impl<'a> Sieve<'a> {
    pub fn new(stage: &'a Stage, occluders: &'a Occluders) -> Self {
        Self {
            occluders,
            batch: Vec::with_capacity(MOST_IN_BATCH),
            window: Window::of_box(stage.sheet(), 0.0),
            nearby: Vec::new(),
            likely: None,
            test: Test {
                stage,
                cover: Cover::default(),
                faces: [0; Cluster::MOST_FACES],
            },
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
        for (line, window) in &mut batch {
            self.sift(line, window, &mut searched);
        }
        batch.clear();
        self.batch = batch;
    }

    fn sift(&mut self, line: &Candidate, window: &mut Window, searched: &mut bool) {
        let stage = self.test.stage;
        let blade = Blade::new(stage, &line.span);
        let least = (NEGLIGIBLE / line.span.length()).min(0.25);
        self.test.cover.reset(line.wanted != Wanted::Visible, least);
        let tried = self.likely;
        if let Some(patch) = tried
            && window.meets(&patch.extent())
            && self.test.hides(patch, line, &blade, window)
        {
            return;
        }
        if !std::mem::replace(searched, true) {
            self.search();
        }
        for (extent, patch) in &mut self.nearby {
            if window.meets(extent) && !tried.is_some_and(|tried| std::ptr::eq(tried, *patch)) {
                *extent = patch.boxes(stage).whole;
                if window.meets(extent) && self.test.hides(patch, line, &blade, window) {
                    self.likely = Some(patch);
                    return;
                }
            }
        }
        self.test.cover.finish(|range, invisibility| {
            if invisibility > 0 || !matches!(line.wanted, Wanted::HiddenBeyond(_)) {
                let mut span = if range == [0.0, 1.0] {
                    line.span
                } else {
                    line.span.part(stage, range)
                };
                span.nature.invisibility = invisibility;
                self.spans.push(span);
            }
        });
    }

    fn search(&mut self) {
        self.nearby.clear();
        self.occluders.near(&self.window, &mut |patch| {
            let extent = patch.extent();
            if self.window.meets(&extent) {
                self.nearby.push((extent, patch));
            }
        });
        // Depths are positive, so their bits are in their order.
        self.nearby
            .sort_unstable_by_key(|(extent, _)| extent.near.to_bits());
    }
}

impl Test<'_> {
    /// Adds what a patch hides to the cover, and tells whether nothing is left.
    #[inline]
    fn hides(
        &mut self,
        patch: &Patch,
        line: &Candidate,
        blade: &Blade,
        window: &mut Window,
    ) -> bool {
        let count = patch.boxes(self.stage).meeting(window, &mut self.faces);
        if count == 0 {
            return false;
        }
        let is_own = patch.instance == line.span.nature.instance;
        let own_faces = if is_own {
            line.own_faces
        } else {
            [u32::MAX; 2]
        };
        let blade = match line.wanted {
            Wanted::HiddenBeyond(allowance) if is_own => blade.in_part(patch.instance, allowance),
            _ => blade.in_part(patch.instance, 0.0),
        };
        let geometry = self.stage.geometry(patch.instance);
        let (faces, vertices) = (&geometry.faces[..], &geometry.vertices[..]);
        let open = self.cover.open_range();
        for &face in self.faces[..count]
            .iter()
            .filter(|face| !own_faces.contains(face))
        {
            let corners = faces[face as usize]
                .corners
                .map(|k| vertices[k as usize].position.as_dvec3());
            if let Some((range, sides)) = blade.cut(corners) {
                self.cover.add(range, sides);
                if self.cover.open_range().is_none() {
                    return true;
                }
            }
        }
        if let Some(left) = self.cover.open_range().filter(|&left| Some(left) != open) {
            *window = window_round(&line.span.part(self.stage, left));
        }
        false
    }
}

#[inline]
fn window_round(span: &Span) -> Window {
    Window::of_line(
        span.pixels,
        MERGE_TOLERANCE,
        span.depths[0].max(span.depths[1]),
    )
}
