//! Closes cracks, which would draw as false borders: seams that miss by rounding, and T-junctions.
//! Only vertices on borders move, so a sound surface is never changed.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::adjacency::Adjacency;
use crate::chain::networks;
use crate::mesh::{Mesh, face_of, next};
use crate::sets::Sets;
use crate::tree::{Aabb, Tree};
use crate::{FINE_GRAIN, Finding, Findings, NONE};

/// A gap is a crack if it is within both limits of some row: a distance in the part's coordinates,
/// and a share of the edges beside it. The first row allows for four decimals or 13 bits.
const CRACKS: [(f32, f32); 2] = [(2e-4, 0.02), (2e-5, 0.2)];
/// The same for two tessellations of one curve, whose chords part. Their borders must touch somewhere.
const CHORD_GAP: (f32, f32) = (3e-3, 0.05);
/// The width of the slit that a degenerate face leaves, which is closed however short its edges.
const SLIT: (f32, f32) = (2e-6, 1e-3);
/// The cosine within which two borders run along each other.
const ALONGSIDE: f32 = 0.95;

/// The cosine within which faces are one plane.
pub const ONE_PLANE: f32 = 0.9999;

fn widest_crack(shortest_edge: f32, longest_edge: f32) -> f32 {
    let widths = CRACKS.map(|(width, share)| width.min(share * shortest_edge));
    widths
        .into_iter()
        .fold(SLIT.0.min(SLIT.1 * longest_edge), f32::max)
}

/// A vertex on a border.
struct Loose {
    vertex: u32,
    /// How far it may move.
    reach: f32,
    shortest_edge: f32,
    /// Which set of borders that hang together it is on.
    network: u32,
    /// Its run in the list of neighbours along borders.
    neighbours: std::ops::Range<usize>,
}

struct LooseVertices {
    vertices: Vec<Loose>,
    /// For both ends of each border edge: the vertex, its neighbour and their network.
    neighbours: Vec<[u32; 3]>,
    /// For each border edge.
    networks: Vec<u32>,
    tree: Tree,
}

impl LooseVertices {
    fn new(mesh: &Mesh, adjacency: &Adjacency) -> Self {
        let ends: Vec<_> = adjacency
            .borders
            .iter()
            .map(|&half| mesh.ends(half))
            .collect();
        let (networks, _) = networks(&ends);
        let mut neighbours: Vec<_> = ends
            .iter()
            .zip(&networks)
            .flat_map(|(&[a, b], &network)| [[a, b, network], [b, a, network]])
            .collect();
        neighbours.par_sort_unstable();
        let mut start = 0;
        let describe = |run: &[[u32; 3]]| {
            let lengths = run
                .iter()
                .map(|&[a, b, _]| mesh.position(a).distance(mesh.position(b)));
            let (shortest, longest) = lengths.fold((f32::MAX, 0f32), |(low, high), length| {
                (low.min(length), high.max(length))
            });
            start += run.len();
            Loose {
                vertex: run[0][0],
                reach: widest_crack(shortest, longest),
                shortest_edge: shortest,
                network: run[0][2],
                neighbours: start - run.len()..start,
            }
        };
        let vertices: Vec<_> = neighbours
            .chunk_by(|a, b| a[0] == b[0])
            .map(describe)
            .collect();
        let boxes: Vec<_> = vertices
            .iter()
            .map(|loose| Aabb::of([mesh.position(loose.vertex)]))
            .collect();
        Self {
            vertices,
            neighbours,
            networks,
            tree: Tree::new(&boxes),
        }
    }
}

/// A literal mesh has kept its slivers. Those within a flat face go, so that it shows no diagonals.
pub fn drop_flat_slivers(mesh: &mut Mesh, adjacency: &mut Adjacency, findings: &mut Findings) {
    if !mesh.is_literal {
        return;
    }
    let is_in_plane = |face: usize| {
        let around = adjacency.twins[face]
            .into_iter()
            .filter(|&twin| twin != NONE)
            .map(face_of);
        let mut normals = around
            .filter(|&other| !mesh.is_sliver(other))
            .map(|other| mesh.normal(other));
        normals
            .next()
            .is_none_or(|first| normals.all(|normal| normal.dot(first).abs() > ONE_PLANE))
    };
    let slivers = mesh.select_faces(|face| mesh.is_sliver(face) && is_in_plane(face));
    findings.add(Finding::DegenerateFaces, slivers.len());
    adjacency.remove_faces(mesh, &slivers);
}

/// Welds border vertices that all but coincide.
pub fn weld_near_misses(mesh: &mut Mesh, adjacency: &mut Adjacency, findings: &mut Findings) {
    let loose = LooseVertices::new(mesh, adjacency);
    let lowest_near = |this: &Loose| {
        let (position, mut lowest) = (mesh.position(this.vertex), this.vertex);
        loose
            .tree
            .search(&Aabb::of([position]).grown(this.reach), |other| {
                let other = &loose.vertices[other as usize];
                if position.distance(mesh.position(other.vertex)) <= this.reach.min(other.reach) {
                    lowest = lowest.min(other.vertex);
                }
            });
        (lowest != this.vertex).then_some((lowest, this.vertex))
    };
    let pairs: Vec<_> = loose
        .vertices
        .par_iter()
        .with_min_len(FINE_GRAIN)
        .filter_map(lowest_near)
        .collect();
    if pairs.is_empty() {
        return;
    }
    findings.add(Finding::NearMisses, pairs.len());
    let mut sets = Sets::new(mesh.positions.len());
    for (a, b) in pairs {
        sets.join(a, b);
    }
    let references = mesh
        .faces
        .as_flattened_mut()
        .iter_mut()
        .chain(&mut mesh.vertex_of_raw);
    for vertex in references.filter(|vertex| **vertex != NONE) {
        *vertex = sets.find(*vertex);
    }
    mesh.measure_faces(findings);
    *adjacency = Adjacency::new(mesh, findings);
}

/// How sure it is that a vertex belongs on a border edge. The surest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// It lies on the edge, to single precision.
    Exact,
    Crack,
    ChordGap,
}

/// Splits each border edge at the vertices of the borders that run along it.
///
/// Among the slivers that CSG leaves, a vertex lies on one edge and near several others. So the
/// surest junctions are mended first, and looser ones only on the borders that are then left.
pub fn split_t_junctions(mesh: &mut Mesh, adjacency: &mut Adjacency, findings: &mut Findings) {
    let mut found = find_t_junctions(mesh, adjacency);
    for fit in [Fit::Exact, Fit::Crack, Fit::ChordGap] {
        let sure = found.iter().map(|(half, along)| {
            let sure = along.iter().filter(|stop| stop.1 <= fit);
            (*half, sure.map(|stop| stop.0).collect::<Vec<_>>())
        });
        let sure: Vec<_> = sure.filter(|(_, along)| !along.is_empty()).collect();
        if !sure.is_empty() {
            split_edges(mesh, adjacency, &sure, findings);
            if found
                .iter()
                .flat_map(|(_, along)| along)
                .all(|stop| stop.1 <= fit)
            {
                return;
            }
            found = find_t_junctions(mesh, adjacency);
        }
    }
}

/// The border edges that have vertices along them, in order.
fn find_t_junctions(mesh: &Mesh, adjacency: &Adjacency) -> Vec<(u32, Vec<(u32, Fit)>)> {
    let loose = LooseVertices::new(mesh, adjacency);
    let find = |(&half, &network): (&u32, &u32)| {
        Some((half, vertices_along(mesh, &loose, half, network))).filter(|(_, on)| !on.is_empty())
    };
    let borders = adjacency.borders.par_iter().zip(&loose.networks);
    borders.with_min_len(FINE_GRAIN).filter_map(find).collect()
}

fn split_edges(
    mesh: &mut Mesh,
    adjacency: &mut Adjacency,
    found: &[(u32, Vec<u32>)],
    findings: &mut Findings,
) {
    findings.add(
        Finding::TJunctions,
        found.iter().map(|(_, on)| on.len()).sum(),
    );
    let stops: FxHashMap<_, _> = found
        .iter()
        .map(|(half, on)| (mesh.ends(*half), &on[..]))
        .collect();
    let mut split: Vec<u32> = found.iter().map(|(half, _)| half / 3).collect();
    split.dedup();
    let cut = |face: u32| {
        let whole = mesh.faces[face as usize];
        let (mut pending, mut pieces) = (vec![whole], Vec::new());
        while let Some(piece) = pending.pop() {
            let turns = [0, 1, 2].map(|k| [piece[k], piece[(k + 1) % 3], piece[(k + 2) % 3]]);
            let uncut = |&[a, b, _]: &[u32; 3]| {
                whole.contains(&a) && whole.contains(&b) && stops.contains_key(&[a, b])
            };
            if let Some([a, b, apex]) = turns.into_iter().find(uncut) {
                let path = [&[a], stops[&[a, b]], &[b]].concat();
                pending.extend(path.windows(2).map(|step| [step[0], step[1], apex]));
            } else {
                pieces.push(piece);
            }
        }
        (face, pieces)
    };
    let pieces: Vec<_> = split.into_iter().map(cut).collect();
    mesh.replace_faces(&pieces, findings);
    *adjacency = Adjacency::new(mesh, findings);
}

/// The vertices that lie on a border edge and have a border along it, in order from its start.
fn vertices_along(mesh: &Mesh, loose: &LooseVertices, half: u32, network: u32) -> Vec<(u32, Fit)> {
    let ends = mesh.ends(half).map(|vertex| mesh.position(vertex));
    let (direction, length) = (ends[1] - ends[0]).normalize_and_length();
    // Pieces must keep the face's normal, or the mend would make creases.
    let height = direction.cross(mesh.along(next(half))).length();
    let reach = widest_crack(length, length).min((0.1 * height).max(SLIT.0));
    let chord_gap = if mesh.is_literal {
        0.0
    } else {
        CHORD_GAP.0.min(CHORD_GAP.1 * length).min(0.2 * height)
    };
    let corners = mesh.faces[half as usize / 3];
    let mut found = Vec::new();
    let widest = reach.max(chord_gap);
    let around = Aabb::of(ends).grown(widest);
    // The box round a long diagonal edge holds much that is nowhere near it.
    let is_near = |bounds: &Aabb| {
        bounds.overlaps(&around)
            && (bounds.centre() - ends[0]).cross(direction).length()
                <= 0.5 * bounds.size().length() + widest
    };
    loose.tree.search_where(is_near, |other| {
        let other = &loose.vertices[other as usize];
        let position = mesh.position(other.vertex);
        let at = (position - ends[0]).dot(direction);
        let gap = (position - ends[0]).cross(direction).length();
        let runs_along = |&[_, to, _]: &[u32; 3]| {
            (mesh.position(to) - position)
                .normalize()
                .dot(direction)
                .abs()
                > ALONGSIDE
        };
        let is_chord_gap = other.network == network
            && gap < chord_gap.min(3.0 * CHORD_GAP.1 * other.shortest_edge);
        let is_crack = gap <= reach.min(other.reach);
        if (is_crack || is_chord_gap)
            && gap < at.min(length - at)
            && !corners.contains(&other.vertex)
            && loose.neighbours[other.neighbours.clone()]
                .iter()
                .any(runs_along)
        {
            let fit = match is_crack {
                true if gap <= SLIT.0 => Fit::Exact,
                true => Fit::Crack,
                false => Fit::ChordGap,
            };
            found.push((at.to_bits(), (other.vertex, fit)));
        }
    });
    found.sort_unstable();
    found.into_iter().map(|(_, stop)| stop).collect()
}
