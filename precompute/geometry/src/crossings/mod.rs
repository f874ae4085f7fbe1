//! Lines along which surfaces pass through each other, within a part and between instances.

mod joints;
mod oriented;
mod pair;
mod partition;
mod pieces;
mod triangles;

use drypoint_cache::{Geometry, Instance, InstanceId, Intersections, Lines, Model};
use glam::{Affine3A, DAffine3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::joints::chained;
use self::pair::{Budget, Pair};
use self::partition::CRUMB_PIECE;
pub use self::partition::Partition;
use self::pieces::{Piece, Pieces};
use crate::polylines::Polylines;
use crate::tree::{Aabb, Tree};

/// In a part's coordinates, points this near a plane are on it: files round to six digits or so.
const MARGIN: f32 = 4e-6;
/// Lines that span less than this are dropped: where separate surfaces cross, and where one smooth
/// surface crosses itself, as the folded faces of a scan do.
const CRUMBS: [f32; 2] = [0.001, 0.04];
/// Two pieces this narrow cannot loop round to cross by way of a third unless their normals turn.
const NARROW_PIECE: f32 = 0.2;
/// Radians. A connected surface whose normals differ by less is a height field.
const HEIGHT_FIELD: f32 = 2.8;

/// Where a part passes through itself.
pub fn self_intersections(geometry: &Geometry, partition: &Partition) -> Lines {
    rayon::scope(|_| {
        let part = Pieces::new(geometry, partition);
        let neighbours = partition.neighbours();
        let budget = Budget::new(geometry.faces.len());
        let compare = |pair: &mut Pair, this: u32, that: u32| {
            let beside = [this, that].map(|piece| &neighbours.beside[piece as usize]);
            let is_beside = this == that || beside[0].contains(&that);
            let is_near = || beside[0].iter().any(|piece| beside[1].contains(piece));
            let pieces = [this, that].map(|piece| &part.pieces[piece as usize]);
            let is_one_patch =
                neighbours.patches[this as usize] == neighbours.patches[that as usize];
            // The wedges round the tip of a cone all touch there, so no box tells them apart.
            let is_beside = is_beside || is_one_patch && share_a_hub(&part, pieces);
            if !((is_beside || is_near()) && run_on(&part, pieces, is_beside)) {
                pair.cross(pieces, CRUMBS[usize::from(is_one_patch)]);
            }
        };
        let search = |pair: &mut Pair, group: usize| {
            if budget.is_left() {
                part.overlaps_from(group, &part, None, MARGIN, |this, that| {
                    compare(pair, this, that)
                });
            }
            std::mem::take(&mut pair.found)
        };
        let start = || Pair::new([&part, &part], None, MARGIN, &budget);
        let groups = (0..part.group_count()).into_par_iter();
        let found: Vec<_> = groups.map_init(start, search).collect();
        if budget.is_left() {
            chained(found, MARGIN).finish()
        } else {
            abandoned()
        }
    })
}

fn share_a_hub(part: &Pieces, pieces: [&Piece; 2]) -> bool {
    let hubs = |piece| part.slab(piece).hubs.iter().flatten();
    pieces.iter().all(|piece| piece.span >= CRUMB_PIECE)
        && hubs(pieces[0]).any(|hub| hubs(pieces[1]).any(|other| other == hub))
}

/// Whether two pieces that are near along the surface merely continue each other.
fn run_on(part: &Pieces, pieces: [&Piece; 2], is_beside: bool) -> bool {
    let span = pieces[0].span.max(pieces[1].span);
    let is_height_field = || {
        let [a, b] = pieces.map(|piece| part.slab(piece));
        let turn = a.axis.dot(b.axis).clamp(-1.0, 1.0).acos() + a.spread + b.spread;
        turn.max(2.0 * a.spread.max(b.spread)) < HEIGHT_FIELD
    };
    span < CRUMB_PIECE || (is_beside || span < NARROW_PIECE) && is_height_field()
}

/// Where instances pass through each other. Each line is given on the smaller of the two.
pub fn instance_intersections(model: &Model) -> Intersections {
    try_intersections(model).unwrap_or_else(|| Intersections {
        lines: abandoned(),
        ..Intersections::default()
    })
}

fn abandoned() -> Lines {
    Lines {
        is_abandoned: true,
        ..Lines::default()
    }
}

/// `None` for a tangle.
fn try_intersections(model: &Model) -> Option<Intersections> {
    let pairs = overlapping_instances(model)?;
    let mut is_needed = vec![false; model.parts.len()];
    for instance in pairs.as_flattened() {
        is_needed[model.instances[instance.index()].part] = true;
    }
    let parts = model.parts.par_iter().zip(is_needed);
    let partitions: Vec<_> = parts
        .map(|(part, is_needed)| is_needed.then(|| Partition::of(part, model.pose.as_deref())))
        .collect();
    let parts: Vec<_> = (model.parts.par_iter().zip(&partitions))
        .map(|(part, partition)| Some(Pieces::new(&part.geometry, partition.as_ref()?)))
        .collect();
    let budget = Budget::new(
        model
            .instances
            .iter()
            .map(|instance| model.parts[instance.part].geometry.faces.len())
            .sum(),
    );
    let between = |sides: &[InstanceId; 2]| {
        let [a, b] = sides.map(|side| &model.instances[side.index()]);
        match (&parts[a.part], &parts[b.part]) {
            (Some(first), Some(second)) if budget.is_left() => between(
                [first, second],
                a.transform.inverse() * b.transform,
                &budget,
            ),
            _ => Polylines::default(),
        }
    };
    let found: Vec<Polylines> = pairs.par_iter().map(between).collect();
    if !budget.is_left() {
        return None;
    }
    let (mut lines, mut sides) = (Polylines::default(), Vec::new());
    for (between, pair) in found.into_iter().zip(pairs) {
        sides.extend(std::iter::repeat_n(pair, between.polylines.len()));
        lines.append(between);
    }
    Some(Intersections {
        lines: lines.finish(),
        sides: sides.into(),
    })
}

fn bounds_of(geometry: &Geometry) -> Aabb {
    Aabb::of(geometry.bounds.map(Vec3A::from))
}

fn single(transform: DAffine3) -> Affine3A {
    Affine3A::from_cols_array(&transform.to_cols_array().map(|entry| entry as f32))
}

/// The instances whose boxes overlap, the smaller first. One that repeats another is left out.
/// `None` for a tangle.
fn overlapping_instances(model: &Model) -> Option<Vec<[InstanceId; 2]>> {
    let mut seen = FxHashSet::default();
    let is_solid = |instance: &Instance| !model.parts[instance.part].geometry.faces.is_empty();
    let mut instances: Vec<(&Instance, u32)> = model
        .instances
        .iter()
        .zip(0..)
        .filter(|(instance, _)| {
            is_solid(instance)
                && seen.insert((
                    instance.part,
                    instance.transform.to_cols_array().map(f64::to_bits),
                ))
        })
        .collect();
    instances.sort_by_key(|(instance, _)| instance.transform.matrix3.x_axis.length().to_bits());

    let [low, high] = model.bounds;
    let to_unit = DAffine3::from_scale(glam::DVec3::splat(low.distance(high).recip()))
        * DAffine3::from_translation(-low);
    let placed = |(instance, _): &(&Instance, u32)| {
        bounds_of(&model.parts[instance.part].geometry)
            .moved(&single(to_unit * instance.transform))
            .grown(f32::EPSILON)
    };
    let boxes: Vec<Aabb> = instances.iter().map(placed).collect();
    let tree = Tree::new(&boxes);
    let mut pairs = Vec::new();
    for (bounds, this) in boxes.iter().zip(0..) {
        tree.search(bounds, |other| {
            if other > this {
                pairs.push([this, other].map(|index| InstanceId(instances[index as usize].1)));
            }
        });
        if pairs.len() > MOST_PAIRS + 32 * boxes.len() {
            return None;
        }
    }
    Some(pairs)
}

/// Beyond this many overlaps, and a few for each instance, a scene is a tangle: see [`Budget`].
const MOST_PAIRS: usize = 4_000_000;

/// The least number of groups of faces worth handing to another thread.
const GROUPS_IN_TASK: usize = 32;

/// The lines on the first part where the second, which `to_first` moves to it, passes through.
fn between(
    parts @ [first, second]: [&Pieces; 2],
    to_first: DAffine3,
    budget: &Budget,
) -> Polylines {
    let (to_second, to_first) = (single(to_first.inverse()), single(to_first));
    // Placements are rounded too, and the larger part's own rounding is larger.
    let margin = 2.0 * MARGIN + 0.25 * MARGIN * to_first.matrix3.x_axis.length();
    let near = first.groups_near(&bounds_of(second.geometry).moved(&to_first).grown(margin));
    let search = |run: &[usize]| {
        let mut pair = Pair::new(parts, Some(&to_first), margin, budget);
        for &group in run.iter().take_while(|_| budget.is_left()) {
            first.overlaps_from(
                group,
                second,
                Some([&to_second, &to_first]),
                margin,
                |this, that| {
                    pair.cross(
                        [&first.pieces[this as usize], &second.pieces[that as usize]],
                        CRUMBS[0],
                    );
                },
            );
        }
        std::mem::take(&mut pair.found)
    };
    let found: Vec<_> = near.par_chunks(GROUPS_IN_TASK).map(search).collect();
    chained(found, margin)
}
