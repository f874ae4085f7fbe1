//! Edges with more than two faces: where solids touch, a fin stands, or a wall is stored twice.

use glam::Vec3A;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::adjacency::Adjacency;
use crate::cracks::ONE_PLANE;
use crate::mesh::{Mesh, face_of, next, previous};
use crate::{Finding, Findings, NONE};

/// The cosine within which faces leave an edge as one sheet. It allows for the two ways to cut a
/// slightly twisted quadrilateral.
const ONE_SHEET: f32 = 0.985;
/// Pairing is quadratic, and no sound model has this many faces at an edge.
const MOST_PAIRED: usize = 32;

/// Leaves only twins that run opposite ways: opposed ones become junctions, and the faces at
/// junctions are paired where they can be.
pub fn pair_all(mesh: &Mesh, adjacency: &mut Adjacency) {
    let twins = adjacency.twins.as_flattened_mut();
    for half in adjacency.opposed.drain(..) {
        let twin = std::mem::replace(&mut twins[half as usize], NONE);
        if half < twin {
            adjacency.junctions.push(vec![half, twin]);
        }
    }
    let rim_faces: FxHashSet<u32> = adjacency.borders.iter().map(|half| half / 3).collect();
    let copied: FxHashSet<u32> = mesh.copies.iter().map(|&[kept, _]| kept).collect();
    let is_doubtful = |half: u32| {
        copied.contains(&mesh.sources[face_of(half)]) || rim_faces.contains(&(half / 3))
    };
    for junction in &adjacency.junctions {
        pair_up(mesh, junction, is_doubtful, twins);
    }
}

/// Makes twins of half-edges that run opposite ways, the smoothest pair first. Doubtful ones, which
/// may be of flaps or inner walls, come last.
fn pair_up(mesh: &Mesh, halves: &[u32], is_doubtful: impl Fn(u32) -> bool, twins: &mut [u32]) {
    let halves = &halves[..halves.len().min(MOST_PAIRED)];
    let mut pairs = Vec::new();
    for (index, &a) in halves.iter().enumerate() {
        let opposed = halves[..index]
            .iter()
            .filter(|&&b| mesh.origin(a) != mesh.origin(b));
        let doubt = |half| if is_doubtful(half) { 2.0 } else { 0.0 };
        pairs.extend(opposed.map(|&b| {
            (
                mesh.inward(a).dot(mesh.inward(b)) + doubt(a) + doubt(b),
                a,
                b,
            )
        }));
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, a, b) in pairs {
        if twins[a as usize] == NONE && twins[b as usize] == NONE {
            (twins[a as usize], twins[b as usize]) = (b, a);
        }
    }
}

/// Drops each face that covers half of a quadrilateral again, cut along the other diagonal, which
/// would draw as a border. A literal mesh loses only those that lie in its plane.
pub fn drop_overlaps(mesh: &mut Mesh, adjacency: &mut Adjacency, findings: &mut Findings) {
    if adjacency.borders.is_empty() {
        return;
    }
    let lying = if mesh.is_literal {
        ONE_PLANE
    } else {
        ONE_SHEET
    };
    let crowds: FxHashMap<u32, &[u32]> = adjacency
        .junctions
        .iter()
        .flat_map(|halves| halves.iter().map(|&half| (half, &halves[..])))
        .collect();
    let shared = &*mesh;
    // The far corners of the faces that lie on this one at an edge.
    let covers = |half: u32| {
        let twin = std::slice::from_ref(&adjacency.twins.as_flattened()[half as usize]);
        let others = crowds
            .get(&half)
            .copied()
            .unwrap_or(twin)
            .iter()
            .take(MOST_PAIRED);
        let lies_on = move |&&other: &&u32| {
            other != NONE && other != half && shared.inward(other).dot(shared.inward(half)) > lying
        };
        others.filter(lies_on).map(|&other| shared.apex(other))
    };
    let is_covered = |&&border: &&u32| {
        let is_beyond = |corner| {
            (shared.position(corner) - shared.position(shared.origin(border)))
                .dot(shared.inward(border))
                < 0.0
        };
        covers(next(border)).any(|corner| {
            is_beyond(corner) && covers(previous(border)).any(|other| other == corner)
        })
    };
    let mut covered: Vec<u32> = adjacency
        .borders
        .iter()
        .filter(is_covered)
        .map(|border| border / 3)
        .collect();
    covered.dedup();
    findings.add(Finding::DuplicateFaces, covered.len());
    adjacency.remove_faces(mesh, &covered);
}

/// What an edge looks like, once faces that lie on each other are taken as one sheet.
pub enum Sheets {
    One,
    /// The cosine of the angle by which the surface turns.
    Two(f32),
    Many,
}

pub fn sheets(mesh: &Mesh, halves: &[u32]) -> Sheets {
    let mut directions: Vec<Vec3A> = Vec::with_capacity(3);
    for direction in halves.iter().map(|&half| mesh.inward(half)) {
        if directions.len() < 3
            && directions
                .iter()
                .all(|seen| seen.dot(direction) < ONE_SHEET)
        {
            directions.push(direction);
        }
    }
    match directions[..] {
        [_] => Sheets::One,
        [a, b] => Sheets::Two(-a.dot(b)),
        _ => Sheets::Many,
    }
}
