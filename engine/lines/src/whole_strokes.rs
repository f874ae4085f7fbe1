//! Makes one stroke of the smooth lines that tell of one form.
//!
//! A contour stops at a cusp, and a suggestive contour or a valley takes up the same fold a few
//! pixels on, or a little to one side. An inker would not lift the pen there. Nor would an inker
//! run one line of form across another.

use std::cell::OnceCell;

use drypoint_cache::{LineKind, LineKinds};
use glam::{DVec2, FloatExt};

use crate::ink_grid::InkGrid;
use crate::paths::TOUCHING;
use crate::samples::{ENOUGH, FIRM};
use crate::{CurveId, CurveSource, Grid, LineId, LineSet, LineVertex, Path, Piece, View};

// Lengths are in units.
/// A curvature line that runs on past a crossing for less than this is cut back to it.
const OVERSHOOT: f32 = 30.0;
/// The longest gap that is bridged. Between two lines that do not slide with the view it may be
/// longer, since that bridge does not come and go.
const GAP: f64 = 24.0;
const FIXED_GAP: f64 = 30.0;
/// How far to one side the next line may be.
const ASIDE: f64 = 6.5;
/// How far the middle of a bridge must be from other ink, or it would only double that.
const CLEARANCE: f64 = 4.0;
/// A tip's direction is taken over this length.
const TIP: f32 = 7.0;

/// A bridge is at least this many times as long as its step to the side, so that it has no kink.
const EASE: f64 = 3.5;
/// A bridge is no longer than this share of the two strokes, or specks would join into lines.
const MOST_BRIDGED: f64 = 0.5;
/// The cosine within which a tip that is cut back must keep its direction, or a bend would be lost.
const SAME_WAY: f64 = 0.6;
/// No more than this share of a stroke is cut off to make room for a bridge.
const MOST_CUT: f32 = 0.4;
/// The most that is cut off the two together, since all that ink moves when the bridge comes or goes.
const LONGEST_CUT: f32 = 18.0;
/// The cosine of the angle within which both tips must point along their bridge.
const FACING: f64 = 0.82;
/// A bridge is firm if it is within each of its limits by this share, and fades towards them.
const SURE: f64 = 0.35;
/// Tips that are more than this many times as far apart in depth as on the page are on two forms.
const STEEPEST: f64 = 5.0;

/// For edges: the longest gap in units, the pixels over which a tip's direction is taken, the
/// cosine within which it must point, and the pixels within which a line must run along the bridge.
const EDGE_GAP: f64 = 13.0;
const EDGE_TIP: f32 = 2.0;
const EDGE_FACING: f64 = 0.92;
const ALONG: f64 = 0.5;
/// Where more ends than this lie together, the lines are a tone, in which no gap shows.
const MOST_NEAR: usize = 200;

/// Its cost, and its two ends.
type Bridge = (f64, [Tip; 2]);

/// A place near one end of a path.
#[derive(Clone, Copy)]
struct Tip {
    path: usize,
    /// 0 at the path's start, and 1 at its end.
    side: usize,
    /// How far it lies from that end.
    inset: f32,
    vertex: LineVertex,
    importance: f32,
    width: f32,
    /// The highest verdict near it. That at the very end of a stroke is always just enough.
    kept: f32,
    /// Whether it may be cut back and led into another line. An edge or the outline may not.
    is_free_form: bool,
    kind: LineKind,
    curve: CurveId,
    /// The unit direction in which the stroke would go on.
    outward: DVec2,
}

impl LineSet {
    /// Cuts back the curvature lines of `paths` where they cross, and bridges the ends that
    /// face each other. Returns the pieces that are drawn then. `unit` is in pixels.
    pub(crate) fn whole_strokes(
        &mut self,
        mut paths: Vec<Path>,
        view: &View,
        unit: f32,
    ) -> Vec<Piece> {
        let (ink, visible) = (OnceCell::new(), OnceCell::new());
        let ink = || ink.get_or_init(|| InkGrid::new(self, &paths));
        let visible =
            || visible.get_or_init(|| InkGrid::new(self, &self.paths(&self.visible_pieces(), 0.0)));
        let mut cuts = match paths.iter().any(can_yield) {
            true => overshoots(self, ink(), &paths, unit),
            false => vec![[0.0; 2]; paths.len()],
        };
        let ends = (0..paths.len()).flat_map(|path| [[path, 0], [path, 1]]);
        let ends = ends.filter(|&[path, side]| !paths[path].is_closed && cuts[path][side] == 0.0);
        let tips: Vec<Tip> = ends
            .filter_map(|end| self.tip(&paths[end[0]], end, 0.0, unit))
            .collect();

        let mut pairs = near_pairs(&tips, FIXED_GAP * f64::from(unit), |pair| {
            match pair.iter().all(|tip| tip.is_free_form) {
                true => self
                    .fair_bridge(&paths, pair, unit)
                    .filter(|bridge| is_clear(bridge.1, ink(), view, unit)),
                false => straight_bridge(pair, unit).filter(|&(_, tips)| {
                    runs_along(tips, visible())
                        && !ink()
                            .stands_in(tips.map(|tip| tip.vertex.pixel), &tips.map(|tip| tip.path))
                }),
            }
        });
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut is_taken = vec![[false; 2]; paths.len()];
        pairs.retain(|(_, pair)| {
            let is_free = pair.iter().all(|tip| !is_taken[tip.path][tip.side]);
            for tip in pair.iter().filter(|_| is_free) {
                (is_taken[tip.path][tip.side], cuts[tip.path][tip.side]) = (true, tip.inset);
            }
            is_free
        });
        for (path, cuts) in paths.iter_mut().zip(cuts) {
            self.cut_back(path, cuts);
        }
        let mut bridges = Vec::new();
        for (_, mut pair) in pairs {
            for tip in &mut pair {
                tip.vertex.junction = paths[tip.path].junction(tip.side);
            }
            if pair.iter().all(|tip| tip.vertex.junction.is_some()) {
                bridges.push(self.add_bridge(pair));
            }
        }
        let pieces = paths.into_iter().flat_map(|path| path.pieces);
        let mut pieces: Vec<Piece> = pieces.map(Piece::forwards).chain(bridges).collect();
        pieces.sort_by(|a, b| a.line.cmp(&b.line).then(a.arcs[0].total_cmp(&b.arcs[0])));
        pieces
    }

    fn tip(&self, path: &Path, [index, side]: [usize; 2], inset: f32, unit: f32) -> Option<Tip> {
        let (line, arc) = path.place(side, inset);
        let is_smooth = self.line(line).is_smooth;
        let behind = path.place(side, inset + if is_smooth { TIP * unit } else { EDGE_TIP });
        let sample = self.sample_at(line, arc).unwrap_or_default();
        let ([from, to], share) = self.segment_at(line, arc);
        let pixel = from.pixel.lerp(to.pixel, share);
        let outward = (pixel - self.pixel_at(behind.0, behind.1)).try_normalize()?;
        let verdict = |step: u8| {
            let (line, arc) = path.place(side, inset + f32::from(step) * TIP / 2.0 * unit);
            Some(self.sample_at(line, arc)?.kept)
        };
        Some(Tip {
            path: index,
            side,
            inset,
            vertex: LineVertex {
                pixel,
                depth: from.depth.lerp(to.depth, share),
                ..*from
            },
            importance: sample.importance,
            width: sample.width,
            kept: (0..4).filter_map(verdict).fold(ENOUGH, f32::max),
            is_free_form: is_smooth && !sample.is_outline(),
            kind: self.line(line).kind,
            curve: self.line(line).curve,
            outward,
        })
    }

    /// Cuts two tips back until a fair curve can join them.
    fn fair_bridge(&self, paths: &[Path], [a, b]: [Tip; 2], unit: f32) -> Option<Bridge> {
        let (step, direction) = (
            b.vertex.pixel - a.vertex.pixel,
            (a.outward - b.outward).try_normalize()?,
        );
        let [ahead, aside] =
            [step.dot(direction), step.perp_dot(direction).abs()].map(|own| own / f64::from(unit));
        let lengths = [a, b].map(|tip| paths[tip.path].length());
        let gap = match a.curve.is_fixed() && b.curve.is_fixed() {
            true => FIXED_GAP,
            false => GAP,
        };
        let longest = gap.min(MOST_BRIDGED * f64::from((lengths[0] + lengths[1]) / unit));
        let is_near = ahead <= longest && aside <= ASIDE;
        // A ridge and a valley are never one form, however well they line up.
        let is_opposed = [LineKind::Ridge, LineKind::Valley]
            .iter()
            .all(|kind| [a.kind, b.kind].contains(kind));
        if !is_near || is_opposed || a.vertex.nature.instance != b.vertex.nature.instance {
            return None;
        }
        let cut = (EASE * aside.max(1.0) - ahead).max(0.0) as f32 * unit;
        // A contour is where it is, so the other line gives way.
        let share = match [a, b].map(|tip| tip.kind == LineKind::Contour) {
            [true, false] => 0.0,
            [false, true] => 1.0,
            _ => lengths[0] / (lengths[0] + lengths[1]),
        };
        let cut_back = |tip: Tip, inset: f32, length: f32| {
            let cut = self.tip(&paths[tip.path], [tip.path, tip.side], inset, unit);
            cut.filter(|own| inset <= MOST_CUT * length && own.outward.dot(tip.outward) > SAME_WAY)
        };
        let (a, b) = (
            cut_back(a, cut * share, lengths[0])?,
            cut_back(b, cut * (1.0 - share), lengths[1])?,
        );
        let (chord, span) = (b.vertex.pixel - a.vertex.pixel).normalize_and_length();
        let facing = a.outward.dot(chord).min(-b.outward.dot(chord));
        let margins = [
            (ASIDE - aside) / ASIDE,
            (longest - ahead) / GAP,
            (facing - FACING) / (1.0 - FACING),
            1.0 - f64::from(cut / (LONGEST_CUT * unit)),
            // It is no longer than either stroke, so a speck that comes brings no more than its like.
            1.0 - span / f64::from(lengths[0].min(lengths[1])),
        ];
        let sureness = margins.into_iter().fold(SURE, f64::min) / SURE;
        let [a, b] = [a, b].map(|tip| Tip {
            kept: tip.kept.min(ENOUGH.lerp(FIRM, sureness as f32)),
            ..tip
        });
        (sureness >= 0.0).then_some((ahead.abs() + EASE * aside + GAP * (1.0 - facing), [a, b]))
    }

    /// Takes these lengths off a path's start and end. Nothing may be left of it.
    fn cut_back(&mut self, path: &mut Path, cuts: [f32; 2]) {
        for mut cut in cuts.into_iter().rev() {
            while let Some(last) = path.pieces.last_mut().filter(|_| cut > 0.0) {
                let length = last.length();
                if cut < length {
                    last.arcs[1] = last.arcs[1].lerp(last.arcs[0], cut / length);
                    last.junctions[1] = self.new_junction();
                } else {
                    path.pieces.pop();
                }
                cut -= length;
            }
            path.reverse();
        }
    }

    /// Adds a cubic from one tip to the other, as a line of the weaker one's family.
    fn add_bridge(&mut self, [a, b]: [Tip; 2]) -> Piece {
        let chord = a.vertex.pixel.distance(b.vertex.pixel);
        let steps = (chord / f64::from(self.spacing)).ceil().max(2.0) as u32;
        let straight = (b.vertex.pixel - a.vertex.pixel) / chord;
        let outward = if a.is_free_form && b.is_free_form {
            [a.outward, b.outward]
        } else {
            [straight, -straight]
        };
        let like = if a.kind == LineKind::Contour { b } else { a };
        let vertex = |step: u32| {
            let (t, s) = (
                f64::from(step) / f64::from(steps),
                f64::from(steps - step) / f64::from(steps),
            );
            let bow = (outward[0] * s + outward[1] * t) * (chord * s * t);
            let nearer = if t < 0.5 { a } else { b };
            LineVertex {
                pixel: a.vertex.pixel.lerp(b.vertex.pixel, t * t * (3.0 - 2.0 * t)) + bow,
                depth: a.vertex.depth.lerp(b.vertex.depth, t),
                junction: nearer
                    .vertex
                    .junction
                    .filter(|_| step.is_multiple_of(steps)),
                surface: nearer.vertex.surface,
                ..like.vertex
            }
        };
        let curve = CurveId::new(CurveSource::View, a.curve.0 ^ b.curve.0);
        self.push(like.kind, (curve, 0.0), (0..=steps).map(vertex));
        let id = LineId(self.lines.len() as u32 - 1);
        self.sample_line(id);
        let samples = self.line(id).samples.clone();
        let last = samples.len().saturating_sub(1) as f32;
        for (k, sample) in self.samples[samples.start as usize..]
            .iter_mut()
            .enumerate()
        {
            sample.importance = a.importance.lerp(b.importance, k as f32 / last);
            sample.width = a.width.lerp(b.width, k as f32 / last);
            // A bridge to a line that is fading out must go with it.
            sample.kept = a.kept.min(b.kept);
        }
        self.whole(id)
    }
}

/// The bridges that `build` makes of the tips that are within `reach` of each other.
fn near_pairs(tips: &[Tip], reach: f64, build: impl Fn([Tip; 2]) -> Option<Bridge>) -> Vec<Bridge> {
    let grid = Grid::of_segments(tips.len(), |k| [tips[k].vertex.pixel; 2], reach, 0.0);
    let (mut pairs, mut near) = (Vec::new(), Vec::new());
    for (index, &tip) in tips.iter().enumerate() {
        near.clear();
        grid.near(tip.vertex.pixel, reach, |other| near.push(other));
        if near.len() <= MOST_NEAR {
            near.retain(|&other| other > index);
            near.sort_unstable();
            near.dedup();
            pairs.extend(near.iter().filter_map(|&other| build([tip, tips[other]])));
        }
    }
    pairs
}

/// Whether a bridge stays on one form, and meets no ink but that of its own two strokes.
fn is_clear([from, to]: [Tip; 2], ink: &InkGrid, view: &View, unit: f32) -> bool {
    let (ends, own) = ([from.vertex.pixel, to.vertex.pixel], [from.path, to.path]);
    let width = view.pixel_size(from.vertex.depth) * (ends[0].distance(ends[1]) + 4.0);
    let mut is_crossed = false;
    ink.crossings(ends, |path, _, _| is_crossed |= !own.contains(&path));
    (from.vertex.depth - to.vertex.depth).abs() <= STEEPEST * width
        && !is_crossed
        && !ink.touches(ends[0].midpoint(ends[1]), CLEARANCE * f64::from(unit), &own)
        && !ends.iter().any(|&end| ink.touches(end, TOUCHING, &own))
}

fn straight_bridge([a, b]: [Tip; 2], unit: f32) -> Option<Bridge> {
    let (chord, length) = (b.vertex.pixel - a.vertex.pixel).normalize_and_length();
    let is_near = (TOUCHING..=EDGE_GAP * f64::from(unit.max(1.0))).contains(&length);
    (is_near && a.outward.dot(chord).min(-b.outward.dot(chord)) >= EDGE_FACING)
        .then_some((length, [a, b]))
}

/// An edge is never invented. Its gap is bridged only where visible lines run, as they do where
/// the contours of a rough surface overlap like shingles.
fn runs_along([a, b]: [Tip; 2], visible: &InkGrid) -> bool {
    let mut inner = (1..10).map(|k| a.vertex.pixel.lerp(b.vertex.pixel, f64::from(k) / 10.0));
    inner.all(|pixel| visible.touches(pixel, ALONG, &[]))
}

fn can_yield(path: &Path) -> bool {
    LineKinds::CURVATURE.contains(path.kind) && !path.is_closed
}

/// How much to cut from the start and the end of each path. Of two curvature lines that cross, the
/// one with the shorter arm loses it, so that an X becomes a T. But a line that slides with the view
/// yields to one that stays, or the two would take turns.
fn overshoots(set: &LineSet, ink: &InkGrid, paths: &[Path], unit: f32) -> Vec<[f32; 2]> {
    let lengths: Vec<f32> = paths.iter().map(Path::length).collect();
    let arm = |path: usize, arc: f32| arc.min(lengths[path] - arc);
    let stays = |path: usize, arc: f32| set.line(paths[path].place(0, arc).0).curve.is_fixed();
    let mut cuts = vec![[0.0_f32; 2]; paths.len()];
    for own in ink
        .segments
        .iter()
        .filter(|own| can_yield(&paths[own.path]))
    {
        ink.crossings(own.ends, |other, share, other_arc| {
            let arc = own.arcs[0].lerp(own.arcs[1], share);
            let own_arm = arm(own.path, arc);
            let yields = || match [stays(own.path, arc), stays(other, other_arc)] {
                _ if !can_yield(&paths[other]) => true,
                [own, other] if own != other => other,
                _ => own_arm < arm(other, other_arc),
            };
            if other != own.path && own_arm < OVERSHOOT * unit && yields() {
                let cut = &mut cuts[own.path][usize::from(arc > own_arm)];
                *cut = cut.max(own_arm);
            }
        });
    }
    cuts
}

#[cfg(test)]
mod tests {
    use drypoint_cache::{HalfEdge, InstanceId};
    use glam::{DVec3, UVec2};

    use super::*;
    use crate::{Camera, Nature, Projection, SurfacePoint};

    /// Of valleys that slide with the view.
    fn bridges(lines: &[&[[f64; 2]]]) -> usize {
        bridges_of(lines, CurveSource::View, [LineKind::Valley; 2])
    }

    /// How many bridges these lines get, when selection keeps all of them. They take `kinds` in turn.
    fn bridges_of(lines: &[&[[f64; 2]]], source: CurveSource, kinds: [LineKind; 2]) -> usize {
        let vertex = |&pixel: &[f64; 2]| LineVertex {
            pixel: pixel.into(),
            depth: 1.0,
            arc: 0.0,
            junction: None,
            nature: Nature {
                kinds: LineKind::Valley.into(),
                instance: InstanceId(0),
                invisibility: 0,
                smooth: false,
            },
            surface: SurfacePoint {
                half_edge: HalfEdge::NONE,
                far_normal: None,
                importance: 1.0,
            },
            is_reversed: false,
        };
        let mut set = LineSet::default();
        for (line, id) in lines.iter().zip(0..) {
            let curve = (CurveId::new(source, id), 0.0);
            set.push(kinds[id as usize % 2], curve, line.iter().map(vertex));
        }
        set.sample(2.0);
        set.samples.iter_mut().for_each(|sample| sample.kept = 1.0);
        let camera = Camera {
            eye: DVec3::Z,
            target: DVec3::ZERO,
            up: DVec3::Y,
            projection: Projection::Perspective { fov: 30.0 },
        };
        set.decide(&View::new(camera, UVec2::splat(400)).unwrap(), 1.0, 1.0);
        set.lines.len() - lines.len()
    }

    #[test]
    fn fixed_lines_are_bridged_farther_and_a_ridge_never_to_a_valley() {
        let (left, right) = ([[0.0, 50.0], [100.0, 50.0]], [[127.0, 50.0], [200.0, 50.0]]);
        let fixed = |kinds| bridges_of(&[&left, &right], CurveSource::Edges, kinds);
        assert_eq!(bridges(&[&left, &right]), 0);
        assert_eq!(fixed([LineKind::Ridge; 2]), 1);
        assert_eq!(fixed([LineKind::Ridge, LineKind::Valley]), 0);
    }

    #[test]
    fn a_bridge_neither_doubles_ink_nor_outgrows_a_stroke_nor_cuts_off_a_bend() {
        let (left, right) = ([[0.0, 50.0], [100.0, 50.0]], [[118.0, 50.0], [200.0, 50.0]]);
        assert_eq!(bridges(&[&left, &right]), 1);
        assert_eq!(bridges(&[&left, &right, &[[50.0, 53.0], [170.0, 53.0]]]), 0);
        assert_eq!(bridges(&[&left, &[[118.0, 50.0], [133.0, 50.0]]]), 0);
        // To ease a step aside between ends that overlap, much of both would have to go.
        assert_eq!(bridges(&[&left, &[[104.0, 54.0], [200.0, 54.0]]]), 1);
        assert_eq!(bridges(&[&left, &[[90.0, 54.0], [200.0, 54.0]]]), 0);
        let hook = [[0.0, 50.0], [100.0, 50.0], [101.0, 42.0]];
        assert_eq!(
            bridges(&[&hook, &[[94.0, 48.0], [96.0, 53.0], [200.0, 53.0]]]),
            0
        );
    }
}
