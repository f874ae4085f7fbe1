//! Judges one edge from the true surfaces on its two sides: do they meet at an angle, or smoothly
//! but with another curvature, or are they one?

use glam::DVec3;

use super::PRISM;
use super::blends::Blends;
use super::polygons::Polygons;
use super::regions::{Coarseness, Regions, Support};
use super::roundings;
use super::shape::Shape;
use crate::NONE;
use crate::mesh::face_of;
use crate::profile::{Flank, flank_beyond, flanks};

/// Radians. Faces that meet at a smaller angle, as at a draft, have only a tangent edge.
const LEAST_CREASE: f64 = 5f64.to_radians();
/// Radians. Known faces that meet at a smaller angle are tangent: where one is curved, and where neither is.
const LEAST_KINK: [f64; 2] = [0.5f64.to_radians(), 1.9f64.to_radians()];
/// An estimated crease beside a known face is sure if its angle is this many times the doubt,
/// or this many radians more.
const PLAIN: f64 = 4.0;
const PLAINEST: f64 = 15f64.to_radians();
/// Two primitives have an edge between them if the curvature changes by this share.
const EXACT_JUMP: f64 = 0.2;
/// The same for estimated curvatures, which also vary within a free face.
const ESTIMATED_JUMP: f64 = 0.6;
/// The same where both sides are free and meshed alike, and the edge may be no more than a knot of a spline.
const FREE_JUMP: f64 = 0.9;
/// A face whose radius of curvature is over this many times its body's size is as good as flat.
const FLATTEST: f64 = 3.0;
/// A fitted normal may be wrong by this many times the fit's error.
const FIT_DOUBT: f64 = 3.0;
/// The normal of a loosely fitted cylinder may be wrong by this share of a step.
const LOOSE_DOUBT: f64 = 0.3;
/// A chord may lean this many times more than its neighbours suggest.
const CHORD_DOUBT: f64 = 1.5;
/// Neighbouring chords of one curve differ in length by less than this factor.
const UNEVEN: f64 = 2.5;
/// A triangle leans from a curved surface by half of its bend to the next, and somewhat more if they are uneven.
const STEP_SHARE: f32 = 0.7;
/// Between triangles that lie on nothing known, the flat side of a tangent edge is this much wider.
const FAR_WIDER: f64 = 6.0;
/// Bends and widths that differ by less than this share were cut from one circle.
const EQUAL: f64 = 0.02;
/// Bends or widths that differ by less than this share may be the steps of one curve.
const ALIKE: f64 = 0.35;
/// How many times more than its body's primitives a chord may sag: where it bends like their
/// steps, and where it bends [`STEEPER`] times as much. Some tessellators limit only the angle.
const MOST_SAG: [f64; 2] = [12.0, 3.0];
const STEEPER: f64 = 1.3;
/// An edge runs round a cone or a cylinder if less than this share of the curvature is across it.
const ROUND_AXIS: f64 = 0.01;
/// A turn under this share of an edge's own does not end a straight stretch beside it.
const STRAIGHT: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    Tangent,
    Crease,
}

#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub half: u32,
    pub join: Join,
    /// Both surfaces are known, and not just estimated.
    pub is_sure: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    /// A primitive that curves across the edge.
    Exact,
    /// An arc of two or three steps, as is found along any smooth curve.
    ShortArc,
    Fitted,
    /// Straight across the edge, and no chord of a curve as far as can be seen.
    Flat,
    /// Straight across the edge, and followed by another like it.
    Chord,
}

#[derive(Clone, Copy, Debug)]
struct Side {
    source: Source,
    /// A chord's normal is its own, not that of the curve.
    shape: Shape,
    /// How far it runs straight.
    width: f64,
    /// How far the normal may be wrong, in radians.
    doubt: f64,
    /// It is part of a primitive or of a plane.
    is_known: bool,
    /// It is one of two or more like chords, and so a curve however coarse.
    is_even: bool,
}

impl Side {
    fn is_sure_beside(&self, other: &Self) -> bool {
        self.is_known
            && match self.source {
                Source::Chord => false,
                Source::ShortArc => other.source == Source::Flat,
                _ => true,
            }
    }

    fn is_straight(&self) -> bool {
        matches!(self.source, Source::Flat | Source::Chord)
    }
}

fn is_like(a: f64, b: f64) -> bool {
    (a - b).abs() < ALIKE * a.abs().max(b.abs())
}

/// All that is known of a patch.
pub struct Faces<'a> {
    pub polygons: &'a Polygons<'a>,
    pub regions: &'a Regions,
    /// A body with no primitive was most likely modelled by hand, and is not worth the fitting.
    pub blends: Option<Blends>,
    /// That of its body's primitives, if it has any.
    pub coarseness: Option<Coarseness>,
}

impl Faces<'_> {
    /// `half` is a fold.
    pub fn judge(&self, half: u32) -> Option<Verdict> {
        let (polygons, surface) = (self.polygons, self.polygons.surface);
        let owners = [half, surface.twin(half)]
            .map(|half| self.regions.of_polygon[polygons.of_face(face_of(half)) as usize]);
        if owners[0] == owners[1] && owners[0] != NONE {
            return None;
        }
        (self.judge_by_surfaces(half)).or_else(|| roundings::judge(surface, half))
    }

    fn judge_by_surfaces(&self, half: u32) -> Option<Verdict> {
        let (polygons, surface) = (self.polygons, self.polygons.surface);
        let halves = [half, surface.twin(half)];
        let [from, to] = surface.mesh.ends(half).map(|end| polygons.point(end));
        let (middle, along) = (from.midpoint(to), (to - from).normalize());
        let size = f64::from(surface.bodies.of(half).size);
        let bend = surface.bend(half);
        let mut both = None;
        let [a, b] = [0, 1].map(|side| {
            let flank = || {
                let both = both.get_or_insert_with(|| flanks(surface, half, STRAIGHT * bend.abs()));
                [both[side], both[1 - side]]
            };
            self.side(halves[side], middle, along, bend, flank)
        });
        let (m, n) = (a.shape.normal, b.shape.normal);
        let angle = m.cross(n).dot(along).atan2(m.dot(n));

        // How much of the angle a side may owe to being a chord, of its own curve or of the other's.
        let lean = |side: &Side, other: &Side| {
            if !side.is_straight() {
                return 0.0;
            }
            let of = |curved: &Side| {
                let turn = curved.shape.across * side.width * angle.signum();
                if side.is_even || self.may_be_chord(side.width, turn.abs(), angle) {
                    turn / 2.0
                } else {
                    0.0
                }
            };
            let own = of(side).max(-of(side) / 2.0);
            // A chord of the other's curve would turn from it by just this much, not by far less.
            let borrowed = Some(of(other)).filter(|&lean| lean < UNEVEN * angle.abs());
            own.max(borrowed.unwrap_or(0.0))
        };
        // A narrow triangle beside a wide face may begin a fillet that was not recognised.
        let first_step = |side: &Side, other: &Side| match self.coarseness {
            Some(all) if !side.is_known && other.width > FAR_WIDER * side.width => all.step / 2.0,
            _ => 0.0,
        };
        let doubt = |side: &Side, other: &Side| {
            (CHORD_DOUBT * lean(side, other) + side.doubt).max(first_step(side, other))
        };
        let doubt = doubt(&a, &b) + doubt(&b, &a);
        let is_sure = a.is_sure_beside(&b) && b.is_sure_beside(&a);
        // The mesh itself must show a fold that only estimates call for, beyond what its steps explain.
        let mut shows = || {
            let flanks = *both.get_or_insert_with(|| flanks(surface, half, STRAIGHT * bend.abs()));
            let sign = angle.signum() as f32;
            let step =
                |(side, flank): (&Side, Flank)| match !side.is_known && self.is_fold(flank.exit) {
                    true => (flank.bend * sign).max(0.0),
                    false => 0.0,
                };
            let steps: f32 = [&a, &b].into_iter().zip(flanks).map(step).sum();
            f64::from((bend * sign - STEP_SHARE * steps).to_radians()) > LEAST_CREASE / 2.0
        };
        if angle.abs() > LEAST_CREASE.max(doubt + LEAST_CREASE / 2.0) && (is_sure || shows()) {
            let is_plain = (a.is_known || b.is_known)
                && angle.abs() > LEAST_CREASE + (PLAIN * doubt).min(doubt + PLAINEST);
            return Some(Verdict {
                half,
                join: Join::Crease,
                is_sure: a.is_known && b.is_known || is_plain,
            });
        }
        // Like facets in a row are one free curve, though it may turn the other way between them.
        let is_in_row = |side: &Side, other: &Side| match side.source {
            Source::Chord => other.source != Source::Fitted,
            Source::ShortArc => !matches!(other.source, Source::Fitted | Source::Exact),
            _ => false,
        };
        let [near, far] = halves.map(|half| f64::from(surface.area(face_of(half))));
        if (is_in_row(&a, &b) || is_in_row(&b, &a)) && is_like(near, far) {
            return None;
        }
        // Two planes that are all but one may also be the facets of a very gentle curve.
        let are_planes = a.is_straight() && b.is_straight();
        let is_kink = is_sure && angle.abs() > LEAST_KINK[usize::from(are_planes)] + 2.0 * doubt;
        let is_sure = is_sure && !are_planes;
        let verdict = |join| {
            Some(Verdict {
                half,
                join,
                is_sure,
            })
        };
        if is_kink {
            return verdict(Join::Tangent);
        }

        let (flat, curved) = match a.shape.across.abs() < b.shape.across.abs() {
            true => (&a, &b),
            false => (&b, &a),
        };
        let jump = (a.shape.across - b.shape.across).abs();
        let greatest = a.shape.greatest.max(b.shape.greatest);
        let is_jump = if is_sure {
            jump > EXACT_JUMP * curved.shape.across.abs().max(EXACT_JUMP * greatest)
        } else if !a.is_known && !b.is_known && flat.width < UNEVEN * curved.width {
            jump > FREE_JUMP * greatest
        } else {
            jump > ESTIMATED_JUMP * greatest
        };
        // Without one primitive the body may be modelled by hand, where only a plane's edge means much.
        if self.coarseness.is_none() && !(flat.source == Source::Flat && flat.is_known) {
            return None;
        }
        let is_distinct = match (flat.is_straight(), curved.is_straight()) {
            (true, true) => {
                let wider = if flat.is_known && curved.is_known && self.coarseness.is_some() {
                    UNEVEN
                } else {
                    FAR_WIDER
                };
                flat.width > wider * curved.width && angle * curved.shape.across > 0.0
            }
            (true, false) => jump * flat.width / 2.0 > UNEVEN * angle.abs() + curved.doubt,
            (false, true) => jump * curved.width > flat.doubt && angle * curved.shape.across > 0.0,
            (false, false) => jump * flat.width.max(curved.width) > a.doubt + b.doubt,
        };
        verdict(Join::Tangent).filter(|_| is_jump && is_distinct && jump * size * FLATTEST > 1.0)
    }

    /// Whether an edge is one of the patch's own, and no crease.
    fn is_fold(&self, half: u32) -> bool {
        let (polygons, face) = (self.polygons, face_of(half));
        !polygons.surface.is_sharp(half)
            && polygons.patch.get(polygons.place(face)) == Some(&(face as u32))
    }

    /// Whether the body's tessellation allows a chord this wide that turns by `turn`, at an edge
    /// that bends by `angle`.
    fn may_be_chord(&self, width: f64, turn: f64, angle: f64) -> bool {
        self.coarseness.is_none_or(|Coarseness { sag, step }| {
            let allowed = MOST_SAG[usize::from(angle.abs() > STEEPER * step)];
            angle.abs() < LEAST_CREASE || width * turn / 8.0 < allowed * sag
        })
    }

    /// The side that `half` is on. `bend` is the mesh's own there, in degrees.
    fn side(
        &self,
        half: u32,
        point: DVec3,
        along: DVec3,
        bend: f32,
        mut flank: impl FnMut() -> [Flank; 2],
    ) -> Side {
        let (polygons, surface) = (self.polygons, self.polygons.surface);
        let polygon = polygons.of_face(face_of(half));
        let height =
            2.0 * f64::from(surface.area(face_of(half)) / surface.mesh.along(half).length());
        let mut side = Side {
            source: Source::Flat,
            shape: Shape {
                normal: polygons.get(polygon).normal,
                across: 0.0,
                greatest: 0.0,
            },
            width: height,
            doubt: 0.0,
            is_known: polygons.vertices(polygon).len() > 3,
            is_even: false,
        };
        if let Some(region) = self.regions.of(polygon) {
            side.shape = region.primitive.shape(point, along);
            side.is_known = true;
            if region.primitive.tolerance > polygons.tolerance {
                side.doubt = LOOSE_DOUBT * region.coarseness.step;
            }
            // A ring of a cone may be one chord of a curve that was turned on a lathe.
            if !region.primitive.kind.is_ruled()
                || side.shape.across.abs() > ROUND_AXIS * side.shape.greatest
            {
                side.source = match region.support {
                    Support::Sure => Source::Exact,
                    _ => Source::ShortArc,
                };
                return side;
            }
        } else if let Some(blends) = &self.blends
            && let Some(fit) = blends.at(polygons.place(face_of(half)))
            // A fit knows nothing of the curvature across a single row of triangles.
            && (f64::from(bend.abs().to_radians()) < LEAST_CREASE || self.is_fold(flank()[0].exit))
        {
            return Side {
                source: Source::Fitted,
                shape: fit.shape(point, along),
                doubt: FIT_DOUBT * fit.error,
                is_known: false,
                ..side
            };
        }
        if !side.is_known {
            // A lone triangle of a twisted strip leans as much as it bends from its neighbours.
            let others = polygons
                .folds(polygon)
                .iter()
                .filter(|fold| fold.half != half);
            let bends = others.map(|fold| f64::from(surface.bend(fold.half).abs().to_radians()));
            side.doubt = bends.fold(0.0, f64::max);
        }
        let [flank, opposite] = flank();
        side.width = f64::from(flank.width);
        if flank.bend == 0.0 || !self.is_fold(flank.exit) {
            return side;
        }
        let mut turn = f64::from(flank.bend).to_radians();
        let beyond = polygons.of_face(face_of(surface.twin(flank.exit)));
        if let Some(region) = self.regions.of(beyond) {
            // What runs tangentially into a primitive is no chord, and nor is a turn within one.
            let normal = region.primitive.normal(flank.end.as_dvec3());
            if normal.distance(side.shape.normal) < f64::from(STRAIGHT) * turn.abs()
                || self
                    .regions
                    .of(polygon)
                    .is_some_and(|own| std::ptr::eq(own, region))
            {
                return side;
            }
        }
        let next = f64::from(flank_beyond(surface, &flank, STRAIGHT * bend.abs()).width);
        turn *= side.width / (side.width + next);
        // The first step of a fillet turns from its neighbour half as much as from the second.
        let is_equal = |a: f64, b: f64| (a - b).abs() < EQUAL * a.abs();
        let growth = f64::from(flank.bend / bend);
        let is_last_step = is_equal(growth, 0.5) && is_equal(side.width, opposite.width.into());
        let is_in_row = f64::from(bend.abs().to_radians()) < PRISM
            && is_like(growth, 1.0)
            && is_like(side.width, next)
            && is_like(side.width, opposite.width.into());
        side.is_even =
            is_in_row || is_last_step || is_equal(growth, 2.0) && is_equal(side.width, next);
        if is_last_step {
            turn = f64::from(flank.bend).to_radians();
        }
        if !side.is_even
            && !self.may_be_chord(side.width, 2.0 * turn.abs(), f64::from(bend).to_radians())
        {
            return side;
        }
        // A polygon with corners to spare is a plane, or was cut from one of a row of like facets.
        let is_plane = polygons.vertices(polygon).len() > 4 && self.regions.of(polygon).is_none();
        if is_plane && turn * f64::from(bend) < 0.0 {
            return side;
        }
        let is_uneven = side.width > UNEVEN * next || next > UNEVEN * side.width;
        if !side.is_even && (is_uneven || is_plane) {
            side.doubt = side.doubt.max(turn.abs() / 2.0);
            side.is_known &=
                polygons.vertices(polygon).len() > 4 || self.regions.of(polygon).is_some();
        } else {
            side.source = Source::Chord;
            side.shape.across = 2.0 * turn / side.width;
            side.shape.greatest = side.shape.greatest.max(side.shape.across.abs());
        }
        side
    }
}
