//! Removes the lines where one part's surface carries straight on into another's, whether the two
//! abut or overlap.
//!
//! A stretch of a crease or border is such a seam if faces of one plane cover both its sides, and
//! none of the faces that meet along it rises out of that plane.

use drypoint_cache::{Geometry, Instance, LineKind, LineKinds, LinePoint, Model, Part};
use drypoint_geometry::{Aabb, Tree};
use glam::{DAffine3, DVec3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::lines::{LinesBuilder, segments};
use crate::rearranged;

/// A face holds an edge that lies within this share of the size of the smaller of their two parts.
const TOLERANCE: f64 = 1e-4;
/// Or within this share of the size of the larger, to which that one's coordinates are rounded.
const ROUNDING: f64 = 4e-7;
/// A side is covered if a face is found this many tolerances from the edge.
const BESIDE: f64 = 1.5;
/// What is left of a line at the end of a seam goes too, if it is under this many tolerances long.
const LEFTOVER: f64 = 6.0;
/// The cosine of the angle within which the faces of two parts are flush: 10 degrees.
const FLUSH_COS: f64 = 0.985;
/// The same within one part, whose own shallow creases must stay: a quarter of a degree.
const COPLANAR_COS: f64 = 0.99999;
/// The sine of the angle by which a face may rise out of a plane and still be flush with it.
const FLUSH_SIN: f64 = 0.174;
const EDGES: LineKinds = LineKinds::of(&[LineKind::Crease, LineKind::Border]);

/// A stretch of a segment, from 0 to 1.
pub(crate) type Stretch = [f64; 2];
/// The stretches to leave out of each segment, by the index of its first point.
pub(crate) type Seams = FxHashMap<usize, Vec<Stretch>>;

/// The model without the creases and borders along which surfaces are flush.
pub fn without_seams(model: &Model) -> Model {
    let trees: Vec<Tree> = model
        .parts
        .par_iter()
        .map(|part| face_tree(&part.geometry))
        .collect();
    let [low, high] = model.bounds;
    let to_unit = DAffine3::from_scale(DVec3::splat(low.distance(high).recip()))
        * DAffine3::from_translation(-low);
    let placed = |instance: &Instance, points: [DVec3; 2]| {
        let moved = points.map(|at| (to_unit * instance.transform).transform_point3(at));
        Aabb::of(moved.map(DVec3::as_vec3a)).grown(ROUNDING as f32)
    };
    let around = |instance: &Instance| {
        let bounds = Aabb::of(model.parts[instance.part].geometry.bounds.map(Vec3A::from));
        let transform = (to_unit * instance.transform).as_affine3a();
        bounds.grown(4.0 * TOLERANCE as f32).moved(&transform)
    };
    let instances = Tree::new(&model.instances.iter().map(around).collect::<Vec<_>>());

    let without_own = |(index, instance): (usize, &Instance)| {
        let part = &model.parts[instance.part];
        let lines = &part.geometry.lines;
        let edges = segments(lines).filter(|(line, _)| line.kinds.intersects(EDGES));
        let seams_of = |first: usize| {
            let ends = [first, first + 1].map(|point| lines.points[point].position.as_dvec3());
            let mut edge = Edge {
                ends,
                ..Edge::default()
            };
            instances.search(&placed(instance, ends), |other| {
                let is_own = other as usize == index;
                let other = &model.instances[other as usize];
                let to_own = instance.transform.inverse() * other.transform;
                edge.meet(
                    &model.parts[other.part].geometry,
                    &trees[other.part],
                    to_own,
                    is_own,
                );
            });
            Some((first, edge.seams())).filter(|(_, seams)| !seams.is_empty())
        };
        let firsts: Vec<usize> = edges.map(|(_, first)| first).collect();
        let seams: Seams = firsts.into_par_iter().filter_map(seams_of).collect();
        let part = (!seams.is_empty()).then(|| without(part, seams, LEFTOVER * TOLERANCE));
        (instance.clone(), part)
    };
    let instances: Vec<_> = model
        .instances
        .par_iter()
        .enumerate()
        .map(without_own)
        .collect();
    rearranged(model, instances.into_iter())
}

fn corners(geometry: &Geometry, face: usize) -> [Vec3A; 3] {
    let corners = geometry.faces[face].corners;
    corners.map(|corner| geometry.vertices[corner as usize].position.into())
}

fn face_tree(geometry: &Geometry) -> Tree {
    let boxes = (0..geometry.faces.len()).map(|face| Aabb::of_triangle(corners(geometry, face)));
    Tree::new(&boxes.collect::<Vec<_>>())
}

/// A face that lies beside an edge, in a plane that holds the edge.
struct Cover {
    normal: DVec3,
    /// 0 for the left, seen from outside, and 1 for the right.
    side: usize,
    stretch: Stretch,
    is_own: bool,
}

/// A segment and what lies along it, in the coordinates of its part.
#[derive(Default)]
struct Edge {
    ends: [DVec3; 2],
    covers: Vec<Cover>,
    /// The directions in which the faces of its own part leave it.
    wings: Vec<DVec3>,
}

impl Edge {
    /// Notes the faces of a part, which `to_own` places, that lie along the edge.
    fn meet(&mut self, geometry: &Geometry, tree: &Tree, to_own: DAffine3, is_own: bool) {
        let scale = to_own.matrix3.x_axis.length();
        let tolerance = (TOLERANCE * scale.min(1.0)).max(ROUNDING * scale.max(1.0));
        let ends = self
            .ends
            .map(|end| to_own.inverse().transform_point3(end).as_vec3a());
        let query = Aabb::of(ends).grown(((1.0 + BESIDE) * tolerance / scale) as f32);
        let [from, to] = self.ends;
        let along = (to - from).normalize();
        tree.search(&query, |face| {
            let corners = corners(geometry, face as usize).map(Vec3A::as_dvec3);
            if is_own && self.ends.iter().all(|end| corners.contains(end)) {
                let middle = corners.iter().sum::<DVec3>() / 3.0;
                self.wings.push(
                    (middle - from)
                        .reject_from_normalized(along)
                        .normalize_or_zero(),
                );
            }
            let [a, mut b, mut c] = corners.map(|corner| to_own.transform_point3(corner));
            if to_own.matrix3.determinant() < 0.0 {
                (b, c) = (c, b);
            }
            let normal = (b - a).cross(c - a).normalize_or_zero();
            for (side, sign) in [(0, 1.0), (1, -1.0)] {
                let offset = normal.cross(along) * (sign * BESIDE * tolerance);
                let stretch = within([a, b, c], normal, [from + offset, to + offset]);
                let is_in_plane =
                    |&share: &f64| (from.lerp(to, share) - a).dot(normal).abs() <= tolerance;
                if stretch[0] < stretch[1]
                    && normal.dot(along).abs() < FLUSH_SIN
                    && stretch.iter().all(is_in_plane)
                {
                    self.covers.push(Cover {
                        normal,
                        side,
                        stretch,
                        is_own,
                    });
                }
            }
        });
    }

    fn seams(&self) -> Vec<Stretch> {
        let (mut planes, mut seams) = (Vec::<DVec3>::new(), Vec::new());
        for &Cover { normal, .. } in &self.covers {
            if planes.iter().any(|seen| seen.dot(normal) > COPLANAR_COS) {
                continue;
            }
            planes.push(normal);
            if self.wings.iter().any(|wing| wing.dot(normal) > FLUSH_SIN) {
                continue;
            }
            let is_flush = |cover: &&Cover| {
                cover.normal.dot(normal)
                    > if cover.is_own {
                        COPLANAR_COS
                    } else {
                        FLUSH_COS
                    }
            };
            // Walking along the edge, how many faces cover each side.
            let mut events = Vec::new();
            for cover in self.covers.iter().filter(is_flush) {
                events.extend([
                    (cover.stretch[0], cover.side, 1),
                    (cover.stretch[1], cover.side, -1),
                ]);
            }
            events.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut depths = [0; 2];
            for [(from, side, change), (to, ..)] in events.array_windows().copied() {
                depths[side] += change;
                seams.extend((!depths.contains(&0) && from < to).then_some([from, to]));
            }
        }
        seams
    }
}

/// The stretch of a segment that lies over a triangle. Its start is past its end if there is none.
fn within(corners: [DVec3; 3], normal: DVec3, ends: [DVec3; 2]) -> Stretch {
    let mut stretch: Stretch = [0.0, 1.0];
    for (start, end) in (0..3).map(|k| (corners[k], corners[(k + 1) % 3])) {
        let [a, b] = ends.map(|at| normal.cross(end - start).dot(at - start));
        match (a < 0.0, b < 0.0) {
            (true, true) => return [1.0, 0.0],
            (true, false) => stretch[0] = stretch[0].max(a / (a - b)),
            (false, true) => stretch[1] = stretch[1].min(a / (a - b)),
            (false, false) => {}
        }
    }
    stretch
}

/// What lies between 0 and 1 and in none of `stretches`, in order.
pub(crate) fn gaps_between(stretches: impl IntoIterator<Item = Stretch>) -> Vec<Stretch> {
    let mut stretches = Vec::from_iter(stretches);
    stretches.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let (mut gaps, mut from) = (Vec::new(), 0.0);
    for [to, resume] in stretches.into_iter().chain([[1.0, 1.0]]) {
        gaps.extend((from < to.min(1.0)).then_some([from, to.min(1.0)]));
        from = resume.max(from);
    }
    gaps
}

/// `part` with what is left of its lines. Leftovers no longer than `least` go too.
pub(crate) fn without(part: &Part, mut seams: Seams, least: f64) -> Part {
    let points = &part.geometry.lines.points;
    let mut lines = LinesBuilder::default();
    // The point at which the last segment added ended, if it ended at one.
    let mut reached = None;
    for (line, first) in segments(&part.geometry.lines) {
        let (start, end) = (points[first], points[first + 1].position);
        let seams = seams.remove(&first).unwrap_or_default();
        let least = if seams.is_empty() {
            0.0
        } else {
            least / f64::from(start.position.distance(end))
        };
        for [from, to] in gaps_between(seams) {
            if to - from > least {
                let [position, end] =
                    [from, to].map(|share| start.position.lerp(end, share as f32));
                let continues = from == 0.0 && reached == Some(first);
                lines.push(line.kinds, LinePoint { position, ..start }, end, continues);
                reached = (to == 1.0).then_some(first + 1);
            }
        }
    }
    lines.finish(part)
}
