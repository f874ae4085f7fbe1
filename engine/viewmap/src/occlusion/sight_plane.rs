//! The exact test: which stretch of a line one triangle hides.
//!
//! The eye and the line span the sight plane. It cuts a triangle in a chord, and the line is
//! hidden where the chord lies before it. Each corner is put on one side of the plane or in it,
//! by its position alone, and neighbours cut their shared edge with the same arithmetic: so no
//! line leaks between two triangles.

use drypoint_cache::{Face, FaceId, Geometry, InstanceId, Vertex};
use glam::{DAffine3, DVec2, DVec3};

use crate::scene::Scene;
use crate::span::Span;

/// Which side of a line a triangle covers. One whose edge lies along the line on the page covers
/// one side only, and a line is hidden only where both are covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sides {
    One(usize),
    Both,
}

pub(super) struct SightPlane<'a> {
    scene: &'a Scene,
    /// As in [`PartSightPlane`], in view space.
    height: Linear,
    along: Linear,
    /// [`Scene::linear_depth`] at the line's start, and its change to the end.
    depth: [f64; 2],
    touching: f64,
    rounding: f64,
}

/// A plane in the coordinates of a part.
pub(super) struct PartSightPlane<'a> {
    plane: &'a SightPlane<'a>,
    pub geometry: &'a Geometry,
    faces: &'a [Face],
    vertices: &'a [Vertex],
    to_view: &'a DAffine3,
    /// Linear functions of a position: its height above the plane; its share of the way along the
    /// line, times its depth in perspective; and its depth.
    height: Linear,
    along: Linear,
    depth: Linear,
    /// How far from the plane, or from a face's plane, still counts as in it.
    thickness: f64,
    /// How far before the line a face must be to hide it.
    clearance: f64,
}

#[derive(Clone, Copy)]
struct Linear(DVec3, f64);

impl Linear {
    #[inline]
    fn at(self, point: DVec3) -> f64 {
        self.0.dot(point) + self.1
    }

    /// The same function of the points that `transform` maps from.
    #[inline]
    fn before(self, transform: &DAffine3) -> Self {
        Self(
            transform.matrix3.transpose_mul_vec3(self.0),
            self.at(transform.translation),
        )
    }
}

/// A face that the plane may pass through.
#[derive(Clone, Copy)]
pub(super) struct Straddle {
    pub face: FaceId,
    heights: [f64; 3],
    /// Index into [`CHORDS`].
    pattern: usize,
}

impl Straddle {
    /// `None` if the plane misses it.
    #[inline]
    pub fn sides(&self) -> Option<Sides> {
        CHORDS[self.pattern % 64].map(|chord| chord.sides)
    }
}

/// What one face hides.
#[derive(Clone, Copy)]
pub(super) struct Shadow {
    /// Shares of the line's length.
    pub range: [f64; 2],
    pub sides: Sides,
    /// The face's edges across which the shadow may go on, towards the line's start and its end.
    /// 3 where it ends at a corner.
    pub exits: [u8; 2],
}

impl<'a> SightPlane<'a> {
    /// The span must have some length.
    #[inline]
    pub fn new(scene: &'a Scene, span: &Span) -> Self {
        let view = &scene.view;
        let [a, b] = span.pixels;
        let (start, direction) = (a - view.centre, b - a);
        // A linear function on the page that is zero at the start, times depth in perspective.
        let lift = |gradient: DVec2| match view.is_perspective() {
            true => Linear((gradient * view.focal).extend(-gradient.dot(start)), 0.0),
            false => Linear((gradient * view.focal).extend(0.0), -gradient.dot(start)),
        };
        let across = lift(direction.perp());
        let shrink = across.0.length_recip();
        let from = scene.linear_depth(span.depths[0]);
        Self {
            scene,
            height: Linear(across.0 * shrink, across.1 * shrink),
            along: lift(direction / direction.length_squared()),
            depth: [from, scene.linear_depth(span.depths[1]) - from],
            touching: scene.touching(span.depths[0].min(span.depths[1])),
            rounding: scene.placement(span.nature.instance).rounding(),
        }
    }

    /// The thickness and the clearance of a [`PartSightPlane`]. `allowance` is a further depth
    /// within which the part's faces do not hide the line.
    #[inline]
    pub fn tolerances(&self, instance: InstanceId, allowance: f64) -> [f64; 2] {
        let rounding = self.rounding + self.scene.placement(instance).rounding();
        [
            self.touching / 4.0 + rounding,
            self.touching + rounding + allowance,
        ]
    }

    #[inline]
    pub fn in_part(&'a self, instance: InstanceId, allowance: f64) -> PartSightPlane<'a> {
        let (placement, geometry) = (
            self.scene.placement(instance),
            self.scene.geometry(instance),
        );
        let (to_view, [thickness, clearance]) =
            (&placement.to_view, self.tolerances(instance, allowance));
        PartSightPlane {
            plane: self,
            geometry,
            faces: &geometry.faces,
            vertices: &geometry.vertices,
            to_view,
            height: self.height.before(to_view),
            along: self.along.before(to_view),
            depth: Linear(to_view.matrix3.row(2), to_view.translation.z),
            thickness,
            clearance,
        }
    }
}

impl PartSightPlane<'_> {
    #[inline(always)]
    fn position(&self, vertex: u32) -> DVec3 {
        self.vertices[vertex as usize].position.as_dvec3()
    }

    /// Has no branch to mispredict, since most faces get no further.
    #[inline(always)]
    pub fn straddle(&self, face: FaceId) -> Straddle {
        let [a, b, c] = self.faces[face.index()].corners;
        let height = |vertex| self.height.at(self.position(vertex));
        let heights = [height(a), height(b), height(c)];
        let side = |height: f64| {
            usize::from(height > self.thickness) << 3 | usize::from(height < -self.thickness)
        };
        let pattern = side(heights[0]) | side(heights[1]) << 1 | side(heights[2]) << 2;
        Straddle {
            face,
            heights,
            pattern,
        }
    }

    #[inline(always)]
    pub fn shadow(&self, straddle: &Straddle) -> Option<Shadow> {
        let chord = CHORDS[straddle.pattern % 64].as_ref()?;
        let (scene, corners) = (self.plane.scene, &self.faces[straddle.face.index()].corners);
        let mut ends = [
            self.chord_end(&chord.ends[0], corners, &straddle.heights),
            self.chord_end(&chord.ends[1], corners, &straddle.heights),
        ];
        if (ends[0].z < scene.near) | (ends[1].z < scene.near) {
            ends = scene.clip_near(ends)?;
        }
        let (mut along, mut depths) = (
            DVec2::new(ends[0].x, ends[1].x),
            DVec2::new(ends[0].z, ends[1].z),
        );
        if scene.view.is_perspective() {
            let shrink = depths.recip();
            (along, depths) = (along * shrink, -shrink);
        }
        let range =
            DVec2::new(along.min_element(), along.max_element()).clamp(DVec2::ZERO, DVec2::ONE);
        let line = self.plane.depth[0] + self.plane.depth[1] * range;
        let face = depths.x + (depths.y - depths.x) / (along.y - along.x) * (range - along.x);
        let leads = line - face;
        // From a difference of linear depths to one of depths.
        let squeeze = if scene.view.is_perspective() {
            line * face
        } else {
            DVec2::ONE
        };
        if (range.y - range.x < 1e-12) | !leads.cmpgt(squeeze * self.clearance).any() {
            return None;
        }
        if leads.cmplt(squeeze * (GRAZING * self.thickness)).all()
            && self.grazes((leads / squeeze).max_element(), corners)
        {
            return None;
        }
        // The tolerance decides whether the line is hidden, and the geometry decides where.
        let pierced = || range.x + (range.y - range.x) * leads.x / (leads.x - leads.y);
        let first = usize::from(along.x > along.y);
        Some(Shadow {
            range: [
                if leads.x < 0.0 { pierced() } else { range.x },
                if leads.y < 0.0 { pierced() } else { range.y },
            ],
            sides: chord.sides,
            exits: [chord.ends[first].edge, chord.ends[1 - first].edge],
        })
    }

    /// [`Self::along`] in x, and depth in z.
    #[inline(always)]
    fn chord_end(&self, end: &ChordEnd, corners: &[u32; 3], heights: &[f64; 3]) -> DVec3 {
        let (low, high) = (end.low as usize, end.high as usize);
        let (from, to) = (self.position(corners[low]), self.position(corners[high]));
        // At a corner `to` is `from`, and any finite share will do.
        let share = heights[low] / (heights[low] - heights[high] + end.at_corner);
        let point = from + (to - from) * share;
        DVec3::new(self.along.at(point), 0.0, self.depth.at(point))
    }

    /// Whether a line that is `lead` behind a face lies in the face's plane all the same.
    fn grazes(&self, lead: f64, corners: &[u32; 3]) -> bool {
        let [a, b, c] = corners.map(|vertex| self.position(vertex));
        let normal = self.to_view.matrix3 * (b - a).cross(c - a);
        let slant = match self.plane.scene.view.is_perspective() {
            true => normal.dot(self.to_view.transform_point3(a)) / -self.plane.depth[0].recip(),
            false => normal.z,
        };
        (lead * slant).powi(2) < self.thickness.powi(2) * normal.length_squared()
    }
}

/// A face seen so obliquely that its depth changes faster than this is no more than a line.
const GRAZING: f64 = 200.0;

#[derive(Clone, Copy)]
struct Chord {
    ends: [ChordEnd; 2],
    sides: Sides,
}

/// Between a corner below the plane and one above it, or at a corner named twice.
#[derive(Clone, Copy)]
struct ChordEnd {
    low: Corner,
    high: Corner,
    /// The edge between them, or 3.
    edge: u8,
    /// 1 or 0.
    at_corner: f64,
}

/// An index that needs no check.
#[derive(Clone, Copy)]
enum Corner {
    A,
    B,
    C,
}

/// By the corners above the plane and those below it, three bits each.
static CHORDS: [Option<Chord>; 64] = {
    const fn end(low: usize, high: usize) -> ChordEnd {
        const CORNERS: [Corner; 3] = [Corner::A, Corner::B, Corner::C];
        ChordEnd {
            low: CORNERS[low],
            high: CORNERS[high],
            edge: [[3, 0, 2], [0, 3, 1], [2, 1, 3]][low][high],
            at_corner: if low == high { 1.0 } else { 0.0 },
        }
    }
    let mut chords = [None; 64];
    let mut index = 0;
    while index < 64 {
        let (above, below) = (index >> 3, index & 7);
        let (mut ends, mut count, mut pair) = ([end(0, 0); 9], 0, 0);
        while pair < 9 {
            let (low, high) = (pair / 3, pair % 3);
            let in_plane = low == high && (above | below) >> low & 1 == 0;
            if in_plane || below >> low & above >> high & 1 == 1 {
                ends[count] = end(low, high);
                count += 1;
            }
            pair += 1;
        }
        if count == 2 {
            let sides = match (above, below) {
                (0, _) => Sides::One(0),
                (_, 0) => Sides::One(1),
                _ => Sides::Both,
            };
            let ends = [ends[0], ends[1]];
            chords[index] = Some(Chord { ends, sides });
        }
        index += 1;
    }
    chords
};
