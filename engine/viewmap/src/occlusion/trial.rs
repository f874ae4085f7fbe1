//! One line's trial against the faces near it.

use drypoint_cache::{Cluster, FaceId, HalfEdge, InstanceId};
use glam::{DVec2, Vec4Swizzles};

use super::blade::{Blade, PartBlade, Shadow, Sides, Straddle};
use super::boxes::Window;
use super::cover::Cover;
use super::{Candidate, Patch, Wanted};
use crate::MERGE_TOLERANCE;
use crate::span::Span;
use crate::stage::Stage;

/// Pixels by which a face may miss a line, and still lie along it within the tolerance of touching.
const MARGIN: f64 = MERGE_TOLERANCE / 4.0;

/// Pixels. It pays to cut a longer line down to the part of it that is over a patch.
const LONG: f64 = 12.0;

/// The faces that hid the two ends of the last hidden line. The next line of a polyline starts
/// under one of them.
#[derive(Clone, Copy)]
pub(super) struct Witness {
    instance: InstanceId,
    pixels: [DVec2; 2],
    faces: [FaceId; 2],
}

/// What outlives a trial.
pub(super) struct Scratch {
    pub cover: Cover,
    straddles: Vec<Straddle>,
    witness: Option<Witness>,
}

impl Scratch {
    pub fn new() -> Self {
        Self {
            cover: Cover::default(),
            straddles: Vec::with_capacity(Cluster::MOST_FACES),
            witness: None,
        }
    }
}

pub(super) struct Trial<'a> {
    stage: &'a Stage,
    line: &'a Candidate,
    blade: &'a Blade<'a>,
    scratch: &'a mut Scratch,
    /// Round what is not yet hidden.
    pub window: Window,
}

impl<'a> Trial<'a> {
    #[inline]
    pub fn new(
        stage: &'a Stage,
        line: &'a Candidate,
        blade: &'a Blade,
        window: Window,
        scratch: &'a mut Scratch,
    ) -> Self {
        Self {
            stage,
            line,
            blade,
            scratch,
            window,
        }
    }

    /// Tries the face that hid the line before, and tells whether nothing is left.
    #[inline]
    pub fn is_hidden_as_before(&mut self) -> bool {
        let Some(witness) = self
            .scratch
            .witness
            .filter(|_| self.line.wanted == Wanted::Visible)
        else {
            return false;
        };
        let is_shared = witness
            .pixels
            .map(|pixel| self.line.span.pixels.contains(&pixel));
        if is_shared == [false; 2] {
            return false;
        }
        let (blade, face) = (
            self.blade.in_part(witness.instance, 0.0),
            witness.faces[usize::from(is_shared[1])],
        );
        blade
            .shadow(&blade.straddle(face))
            .is_some_and(|shadow| self.follow(&blade, witness.instance, face, shadow))
    }

    /// Adds what a patch hides to the cover, and tells whether nothing is left.
    pub fn is_hidden_by(&mut self, patch: &Patch) -> bool {
        let (span, octagons) = (&self.line.span, patch.octagons(self.stage));
        let open = self.scratch.cover.open_range();
        let (mut ends, mut depths) = (span.pixels, span.depths);
        if ends[0].distance_squared(ends[1]) > LONG * LONG {
            let sides = octagons.whole.sides;
            let bounds = [
                sides.xy().as_dvec2() - MARGIN,
                MARGIN - sides.zw().as_dvec2(),
            ];
            let Some(range) = open.and_then(|open| span.range_within(bounds, open)) else {
                return false;
            };
            let part = span.part(self.stage, range);
            (ends, depths) = (part.pixels, part.depths);
        }
        let mut faces = octagons.meeting(ends, MARGIN as f32, depths[0].max(depths[1]));
        let mut allowance = 0.0;
        if patch.instance == span.nature.instance {
            self.line
                .own_faces
                .iter()
                .for_each(|&face| faces.remove(face));
            if let Wanted::Hidden { fold, .. } = self.line.wanted {
                allowance = fold;
            }
        }
        if faces.is_empty() {
            return false;
        }

        let blade = self.blade.in_part(patch.instance, allowance);
        let straddles = &mut self.scratch.straddles;
        straddles.clear();
        for face in faces {
            let straddle = blade.straddle(face);
            straddles.push(straddle);
            straddles.truncate(straddles.len() - usize::from(!straddle.is_cut()));
        }
        for k in 0..straddles.len() {
            let straddle = &self.scratch.straddles[k];
            if let Some(shadow) = blade.shadow(straddle) {
                let is_new = self.scratch.cover.is_open_within(shadow.range);
                if is_new && self.follow(&blade, patch.instance, straddle.face, shadow) {
                    return true;
                }
            }
        }
        if let Some(left) = self
            .scratch
            .cover
            .open_range()
            .filter(|&left| Some(left) != open)
        {
            self.window = window_round(&span.part(self.stage, left));
        }
        false
    }

    /// Adds a face's shadow to the cover, with those of the faces beyond it for as long as they go
    /// on hiding the line. That only saves searching for them. Tells whether nothing is left.
    fn follow(
        &mut self,
        blade: &PartBlade,
        instance: InstanceId,
        face: FaceId,
        shadow: Shadow,
    ) -> bool {
        let (mut range, mut faces) = (shadow.range, [face; 2]);
        if self.line.wanted == Wanted::Visible && shadow.sides == Sides::Both {
            let (twins, open) = (
                &blade.geometry.twins[..],
                self.scratch.cover.open_range().unwrap_or(range),
            );
            for (way, sign) in [(0, -1.0), (1, 1.0)] {
                let mut exit = shadow.exits[way];
                while (open[way] - range[way]) * sign > 0.0
                    && let Some(&twin) = twins[faces[way].index()].get(usize::from(exit))
                    && twin != HalfEdge::NONE
                    && let Some(next) = blade.shadow(&blade.straddle(twin.face()))
                    && next.range[1 - way] == range[way]
                    && (next.range[way] - range[way]) * sign > 0.0
                {
                    (range[way], faces[way], exit) =
                        (next.range[way], twin.face(), next.exits[way]);
                }
            }
        }
        self.scratch.cover.add(range, shadow.sides);
        let pixels = self.line.span.pixels;
        self.scratch.witness = Some(Witness {
            instance,
            pixels,
            faces,
        });
        self.scratch.cover.open_range().is_none()
    }
}

#[inline]
pub(super) fn window_round(span: &Span) -> Window {
    Window::of_line(span.pixels, MARGIN, span.depths[0].max(span.depths[1]))
}
