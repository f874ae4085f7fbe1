//! Gathers a surface's marked edges and the file's own lines, each once, and weighs them.

use drypoint_cache::{LineKind, LineKinds};
use glam::Vec3A;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::chain::network_spans;
use crate::mesh::face_of;
use crate::polylines::{Segment, fold_strength};
use crate::surface::{Marked, Surface};
use crate::{NONE, tangents};

/// On a finely meshed surface, a hole that spans less than the first of these shares of its body's
/// size is a pinhole and counts for nothing. Past the second it counts in full.
const PINHOLES: [f32; 2] = [0.02, 0.06];
/// Other lines fall to half their importance as their span falls below this share.
const SMALL: f32 = 0.03;

pub fn segments(surface: &Surface) -> Vec<Segment> {
    let mesh = &surface.mesh;
    let key = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
    let wires = mesh
        .raw
        .wires
        .iter()
        .map(|wire| wire.map(|index| mesh.vertex_of_raw[index as usize]));
    let wires: Vec<[u32; 2]> = wires
        .filter(|ends| ends[0] != ends[1] && !ends.contains(&NONE))
        .collect();

    let mut segments: Vec<Segment> = Vec::with_capacity(surface.marked.len());
    let mut places = FxHashMap::with_capacity_and_hasher(surface.marked.len(), Default::default());
    let mut add = |segment: Segment| {
        let place = *places.entry(key(segment.ends)).or_insert(segments.len());
        match segments.get_mut(place) {
            Some(held) => held.kinds = held.kinds | segment.kinds,
            None => segments.push(segment),
        }
    };
    surface
        .marked
        .iter()
        .for_each(|marked| add(along(surface, marked)));
    if !wires.is_empty() {
        let known: FxHashSet<[u32; 2]> = wires.iter().copied().map(key).collect();
        for half in surface.select_edges(|half| known.contains(&key(mesh.ends(half)))) {
            add(along(
                surface,
                &Marked {
                    half,
                    other: surface.twin(half),
                    kinds: LineKind::Wire.into(),
                },
            ));
        }
    }
    for ends in wires {
        add(Segment {
            ends,
            kinds: LineKind::Wire.into(),
            edges: [NONE; 2],
            normals: [Vec3A::Z; 2],
            importance: 0.0,
        });
    }

    // A short edge of a large shape matters; one of a pinhole does not.
    let ends: Vec<_> = segments.iter().map(|segment| segment.ends).collect();
    for (segment, span) in segments
        .iter_mut()
        .zip(network_spans(&ends, &mesh.positions))
    {
        segment.importance = strength(segment) * weight(surface, segment, span);
    }
    tangents::weigh(surface, &mut segments);
    segments
}

fn along(surface: &Surface, marked: &Marked) -> Segment {
    let edges = [marked.half, marked.other];
    let mut normals = edges.map(|half| surface.normal(face_of(half)));
    if !surface.is_sharp(marked.half) && !marked.kinds.contains(LineKind::Crease) {
        normals = [(normals[0] + normals[1]).normalize_or(normals[0]); 2];
    }
    Segment {
        ends: surface.mesh.ends(marked.half),
        kinds: marked.kinds,
        edges,
        normals,
        importance: 0.0,
    }
}

/// A segment's importance, were it part of a long line.
fn strength(segment: &Segment) -> f32 {
    let of_kind = |kind| match kind {
        LineKind::Crease => fold_strength(segment.normals[0].dot(segment.normals[1])),
        LineKind::Border => 1.0,
        LineKind::Wire => 0.8,
        LineKind::Material => 0.6,
        _ => 0.35,
    };
    LineKinds::iter(segment.kinds)
        .map(of_kind)
        .fold(0.0, f32::max)
}

fn weight(surface: &Surface, segment: &Segment, span: f32) -> f32 {
    let half = segment.edges[0];
    if half == NONE {
        return 1.0;
    }
    let body = surface.bodies.of(half);
    let share = span / body.size;
    if segment.kinds.contains(LineKind::Border)
        && (body.is_freeform || !surface.is_faceted(face_of(half)))
    {
        ((share - PINHOLES[0]) / (PINHOLES[1] - PINHOLES[0])).clamp(0.0, 1.0)
    } else {
        0.5 + 0.5 * (share / SMALL).min(1.0)
    }
}
