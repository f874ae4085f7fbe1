//! Tests one segment against the faces near it.

use drypoint_cache::{Cluster, FaceId, HalfEdge, InstanceId};
use glam::{DVec2, Vec4Swizzles};

use super::boxes::Window;
use super::cover::Cover;
use super::sight_plane::{PartSightPlane, Shadow, Sides, SightPlane, Straddle};
use super::{Candidate, Patch};
use crate::MERGE_TOLERANCE;
use crate::scene::Scene;
use crate::span::Span;

/// Pixels by which a face may miss a line, and still lie along it within the tolerance of touching.
const MARGIN: f64 = MERGE_TOLERANCE / 4.0;

/// Pixels. It pays to cut a longer line down to the part of it that is over a patch.
const LONG: f64 = 12.0;

/// Before so many faces of a patch are tested, it pays to test its hull.
const CROWD: u32 = 16;

/// The faces that hid the ends of the latest hidden lines. A line that shares such an end starts
/// under the same face.
struct RecentOccluders {
    /// A hash of the end's pixel. A false match only wastes a test.
    keys: [u32; RECENT],
    faces: [Option<(InstanceId, FaceId)>; RECENT],
}

const RECENT: usize = 256;

impl RecentOccluders {
    #[inline]
    fn slot(pixel: DVec2) -> (usize, u32) {
        let hash = (pixel.x.to_bits() ^ pixel.y.to_bits().rotate_left(29))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((hash >> 56) as usize % RECENT, (hash >> 24) as u32)
    }

    #[inline]
    fn get(&self, pixel: DVec2) -> Option<(InstanceId, FaceId)> {
        let (slot, key) = Self::slot(pixel);
        self.faces[slot].filter(|_| self.keys[slot] == key)
    }

    #[inline]
    fn set(&mut self, pixel: DVec2, instance: InstanceId, face: FaceId) {
        let (slot, key) = Self::slot(pixel);
        (self.keys[slot], self.faces[slot]) = (key, Some((instance, face)));
    }
}

/// The memory that one query leaves for the next.
pub(super) struct Scratch {
    pub cover: Cover,
    straddles: Vec<Straddle>,
    /// The faces that have an edge along the line, by their side of it.
    one_sided: [Vec<(InstanceId, Straddle)>; 2],
    recent: RecentOccluders,
}

impl Scratch {
    pub fn new() -> Self {
        Self {
            cover: Cover::default(),
            straddles: Vec::with_capacity(Cluster::MOST_FACES),
            one_sided: Default::default(),
            recent: RecentOccluders {
                keys: [0; RECENT],
                faces: [None; RECENT],
            },
        }
    }
}

pub(super) struct SegmentQuery<'a> {
    scene: &'a Scene,
    line: &'a Candidate,
    plane: &'a SightPlane<'a>,
    scratch: &'a mut Scratch,
    /// Round what is not yet hidden.
    pub window: Window,
}

impl<'a> SegmentQuery<'a> {
    #[inline]
    pub fn new(
        scene: &'a Scene,
        line: &'a Candidate,
        plane: &'a SightPlane,
        window: Window,
        scratch: &'a mut Scratch,
    ) -> Self {
        scratch.one_sided.iter_mut().for_each(Vec::clear);
        Self {
            scene,
            line,
            plane,
            scratch,
            window,
        }
    }

    /// Tries the faces that hid its neighbours' ends, and tells whether nothing is left.
    #[inline]
    pub fn is_hidden_as_before(&mut self) -> bool {
        let (line, whole) = (self.line, self.plane);
        !self.scratch.cover.is_counting()
            && line.span.pixels.iter().any(|&pixel| {
                self.scratch
                    .recent
                    .get(pixel)
                    .is_some_and(|(instance, face)| {
                        let plane = whole.in_part(instance, line.allowance(instance));
                        let shadow = plane
                            .shadow(&plane.straddle(face))
                            .filter(|shadow| shadow.sides == Sides::Both);
                        shadow.is_some_and(|shadow| self.follow(&plane, instance, face, shadow))
                    })
            })
    }

    /// Adds what a patch hides to the cover, and tells whether nothing is left.
    pub fn is_hidden_by(&mut self, patch: &Patch) -> bool {
        let (span, (whole, octagons)) = (&self.line.span, patch.octagons(self.scene));
        let open = self.scratch.cover.open_range();
        let (mut ends, mut depths) = (span.pixels, span.depths);
        if ends[0].distance_squared(ends[1]) > LONG * LONG {
            let sides = whole.sides;
            let bounds = [
                sides.xy().as_dvec2() - MARGIN,
                MARGIN - sides.zw().as_dvec2(),
            ];
            let Some(range) = open.and_then(|open| span.range_within(bounds, open)) else {
                return false;
            };
            let part = span.part(self.scene, range);
            (ends, depths) = (part.pixels, part.depths);
        }
        let allowance = self.line.allowance(patch.instance);
        let far = depths[0].max(depths[1]) - allowance;
        let mut faces = octagons.meeting(ends, MARGIN as f32, far);
        if patch.instance == span.nature.instance {
            self.line
                .own_faces
                .iter()
                .for_each(|&face| faces.remove(face));
        }
        if faces.is_empty() {
            return false;
        }
        if faces.len() >= CROWD {
            let [thickness, clearance] = self.plane.tolerances(patch.instance, allowance);
            let points = [0, 1].map(|end| self.scene.view.lift(ends[end], depths[end]));
            if !(patch.hull(self.scene)).meets(self.scene, points, clearance, thickness) {
                return false;
            }
        }

        let plane = self.plane.in_part(patch.instance, allowance);
        let straddles = &mut self.scratch.straddles;
        straddles.clear();
        for face in faces {
            let straddle = plane.straddle(face);
            straddles.push(straddle);
            straddles.truncate(straddles.len() - usize::from(straddle.sides().is_none()));
        }
        for k in 0..straddles.len() {
            let straddle = &self.scratch.straddles[k];
            if let Some(Sides::One(side)) = straddle.sides() {
                self.scratch.one_sided[side].push((patch.instance, *straddle));
            } else if let Some(shadow) = plane.shadow(straddle) {
                let is_new = self.scratch.cover.is_open_within(shadow.range);
                if is_new && self.follow(&plane, patch.instance, straddle.face, shadow) {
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
            self.window = window_round(&span.part(self.scene, left));
        }
        false
    }

    /// Adds the faces that cover one side of the line. They hide nothing unless others cover its
    /// other side, so along the outline of a square-on part none need be looked at.
    #[inline]
    pub fn finish(self) {
        let Scratch {
            cover, one_sided, ..
        } = self.scratch;
        if one_sided.iter().any(Vec::is_empty) {
            return;
        }
        for faces in one_sided
            .iter()
            .flat_map(|side| side.chunk_by(|a, b| a.0 == b.0))
        {
            let instance = faces[0].0;
            let plane = self.plane.in_part(instance, self.line.allowance(instance));
            for shadow in faces.iter().filter_map(|face| plane.shadow(&face.1)) {
                cover.add(shadow.range, shadow.sides);
            }
        }
    }

    /// Adds a face's shadow to the cover, with those of the faces beyond it for as long as they go
    /// on hiding the line. That only saves searching for them. Tells whether nothing is left.
    fn follow(
        &mut self,
        plane: &PartSightPlane,
        instance: InstanceId,
        face: FaceId,
        shadow: Shadow,
    ) -> bool {
        let (mut range, mut faces) = (shadow.range, [face; 2]);
        if !self.scratch.cover.is_counting() {
            let (twins, open) = (
                &plane.geometry.twins[..],
                self.scratch.cover.open_range().unwrap_or(range),
            );
            for (way, sign) in [(0, -1.0), (1, 1.0)] {
                let mut exit = shadow.exits[way];
                while (open[way] - range[way]) * sign > 0.0
                    && let Some(&twin) = twins[faces[way].index()].get(usize::from(exit))
                    && twin != HalfEdge::NONE
                    && let Some(next) = plane.shadow(&plane.straddle(twin.face()))
                    && next.range[1 - way] == range[way]
                    && (next.range[way] - range[way]) * sign > 0.0
                {
                    (range[way], faces[way], exit) =
                        (next.range[way], twin.face(), next.exits[way]);
                }
            }
        }
        self.scratch.cover.add(range, shadow.sides);
        for end in (0..2).filter(|&end| range[end] == end as f64) {
            self.scratch
                .recent
                .set(self.line.span.pixels[end], instance, faces[end]);
        }
        self.scratch.cover.open_range().is_none()
    }
}

#[inline]
pub(super) fn window_round(span: &Span) -> Window {
    Window::of_line(span.pixels, MARGIN, span.depths[0].max(span.depths[1]))
}
