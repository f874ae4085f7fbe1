//! Closes a clipped solid with a flat face.

use drypoint_geometry::{Aabb, Tree};
use drypoint_import::RawMesh;
use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::clip::RimEdge;
use super::sheets::Sheets;
use super::triangulate::triangulate;
use crate::regions::add_vertex;

/// A rim that is broken by less than this share of its length belongs to a solid with a crack or
/// a small hole in it, as scans have. A wider gap makes it the edge of a sheet.
const WIDEST_GAP: f64 = 0.05;

/// A closed loop of the rim, with no copy of its first point.
struct Ring {
    points: Vec<DVec3>,
    flat: Vec<DVec2>,
    /// Positive if it runs anticlockwise in `flat`.
    area: f64,
    bounds: [DVec2; 2],
}

/// Faces over the loops of `rim`, each with the source of an edge on its loop. Their vertices are
/// added to `mesh`. A loop within a loop is a hole, and one in that an island.
pub fn cap(
    mesh: &mut RawMesh,
    rim: &[RimEdge],
    normal: DVec3,
    sheets: &Sheets,
) -> Vec<([u32; 3], u32)> {
    let across = normal.any_orthonormal_vector();
    let axes = [across, normal.cross(across)];
    let rings = loops(&Vec::from_iter(rim.iter().map(|edge| edge.0))).into_iter();
    let mut rings: Vec<Ring> = rings.map(|points| Ring::new(points, axes)).collect();
    rings.sort_by(|a, b| b.area.abs().total_cmp(&a.area.abs()));
    let sources: FxHashMap<_, u32> = rim.iter().map(|edge| (key(edge.0[0]), edge.1)).collect();
    let source = |ring: &Ring| sources[&key(ring.points[0])];
    let is_empty = |face: &[&Ring]| {
        let holes: f64 = face[1..].iter().map(|hole| hole.area.abs()).sum();
        let sides = face.iter().flat_map(|ring| sides(&ring.flat));
        let length = sides.map(|[a, b]| a.distance(b)).sum();
        sheets.is_empty_within(source(face[0]), normal, face[0].area.abs() - holes, length)
    };
    let (mut triangles, mut pending) = (Vec::new(), nested(&rings));
    while let Some(face) = pending.pop() {
        if is_empty(&face) {
            // Its holes are things that stand in a room.
            pending.extend(face[1..].iter().map(|&hole| vec![hole]));
        } else {
            let source = source(face[0]);
            triangles.extend(
                fill(mesh, &face, normal, axes)
                    .into_iter()
                    .map(|own| (own, source)),
            );
        }
    }
    triangles
}

/// Each face's outer ring and then its holes. `rings` has the largest first.
fn nested(rings: &[Ring]) -> Vec<Vec<&Ring>> {
    let bounds = |ring: &Ring| Aabb::of(ring.bounds.map(|end| end.extend(0.0).as_vec3a()));
    let tree = Tree::new(&Vec::from_iter(rings.iter().map(bounds)));
    let mut faces: Vec<Vec<&Ring>> = Vec::new();
    let mut face_inside: Vec<Option<usize>> = Vec::new();
    for (index, ring) in rings.iter().enumerate() {
        let mut near = Vec::new();
        tree.search(&bounds(ring), |other| near.push(other as usize));
        near.retain(|&other| other < index);
        near.sort_unstable();
        let parent = near
            .into_iter()
            .rfind(|&larger| rings[larger].encloses(ring));
        match parent.and_then(|parent| face_inside[parent]) {
            Some(face) => {
                faces[face].push(ring);
                face_inside.push(None);
            }
            None => {
                face_inside.push(Some(faces.len()));
                faces.push(vec![ring]);
            }
        }
    }
    faces
}

fn key(point: DVec3) -> [u64; 3] {
    (point + 0.0).to_array().map(f64::to_bits)
}

fn fill(mesh: &mut RawMesh, rings: &[&Ring], normal: DVec3, axes: [DVec3; 2]) -> Vec<[u32; 3]> {
    let first = mesh.positions.len() as u32;
    let (mut flat, mut starts) = (Vec::new(), Vec::new());
    for ring in rings {
        starts.push(flat.len() as u32);
        flat.extend(&ring.flat);
        for &point in &ring.points {
            add_vertex(mesh, point, normal);
        }
    }
    let (on_rim, origin) = (flat.len(), rings[0].points[0].project_onto(normal));
    let triangles = triangulate(&mut flat, &starts).into_iter();
    for at in &flat[on_rim..] {
        add_vertex(mesh, origin + axes[0] * at.x + axes[1] * at.y, normal);
    }
    triangles
        .map(|own| own.map(|corner| first + corner))
        .collect()
}

/// Chains the rim's edges end to start, bridges small gaps, and keeps the chains that close.
fn loops(rim: &[[DVec3; 2]]) -> Vec<Vec<DVec3>> {
    let mut leaving: FxHashMap<_, Vec<DVec3>> = FxHashMap::default();
    let mut surplus: FxHashMap<_, i32> = FxHashMap::default();
    for &[from, to] in rim {
        leaving.entry(key(from)).or_default().push(to);
        *surplus.entry(key(from)).or_default() += 1;
        *surplus.entry(key(to)).or_default() -= 1;
    }
    // Open chains are begun at their loose starts, so that they come out whole.
    let starts = rim.iter().map(|edge| edge[0]);
    let loose = starts.clone().filter(|&start| surplus[&key(start)] > 0);
    let (mut closed, mut open) = (Vec::new(), Vec::new());
    for start in loose.chain(starts) {
        let mut chain = vec![start];
        let mut places = FxHashMap::from_iter([(key(start), 0)]);
        while let Some(next) = leaving
            .get_mut(&key(chain[chain.len() - 1]))
            .and_then(Vec::pop)
        {
            match places
                .get(&key(next))
                .filter(|&&place| chain.get(place) == Some(&next))
            {
                Some(&place) => {
                    closed.push(chain[place..].to_vec());
                    chain.truncate(place + 1);
                }
                None => {
                    places.insert(key(next), chain.len());
                    chain.push(next);
                }
            }
        }
        open.extend((chain.len() > 1).then_some(chain));
    }
    closed.extend(bridged(open));
    closed.retain(|points| points.len() > 2);
    closed
}

/// The loops that open chains make when each runs on to the nearest start.
fn bridged(mut open: Vec<Vec<DVec3>>) -> Vec<Vec<DVec3>> {
    let length = |chain: &[DVec3]| chain.windows(2).map(|p| p[0].distance(p[1])).sum::<f64>();
    open.sort_by(|a, b| length(a).total_cmp(&length(b)));
    let mut loops = Vec::new();
    while let Some(mut chain) = open.pop() {
        let mut reach = WIDEST_GAP * length(&chain);
        loop {
            let gap_to = |other: &[DVec3]| other[0].distance(chain[chain.len() - 1]);
            let gaps = open.iter().map(|other| gap_to(other)).enumerate();
            match gaps.min_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((index, gap)) if gap < gap_to(&chain).min(reach) => {
                    reach += WIDEST_GAP * length(&open[index]);
                    chain.extend(open.remove(index));
                }
                _ => {
                    loops.extend((gap_to(&chain) <= reach).then_some(chain));
                    break;
                }
            }
        }
    }
    loops
}

impl Ring {
    fn new(points: Vec<DVec3>, axes: [DVec3; 2]) -> Self {
        let flatten = |point: &DVec3| DVec2::from(axes.map(|axis| axis.dot(*point)));
        let flat: Vec<DVec2> = points.iter().map(flatten).collect();
        let grow = |[low, high]: [DVec2; 2], &point: &DVec2| [low.min(point), high.max(point)];
        Self {
            area: sides(&flat).map(|[a, b]| a.perp_dot(b)).sum::<f64>() / 2.0,
            bounds: flat.iter().fold([flat[0]; 2], grow),
            points,
            flat,
        }
    }

    /// Whether `other` lies wholly within this ring, judged from a few points just inside it, so
    /// that rings which only touch or overlap are each filled.
    fn encloses(&self, other: &Self) -> bool {
        const PROBES: usize = 8;
        let inward = 1e-3 * other.area.signum();
        let probes = sides(&other.flat).step_by(other.flat.len().div_ceil(PROBES));
        let mut probes = probes.map(|[a, b]| a.midpoint(b) + (b - a).perp() * inward);
        self.bounds[0].cmple(other.bounds[0]).all()
            && self.bounds[1].cmpge(other.bounds[1]).all()
            && probes.all(|probe| self.holds(probe))
    }

    fn holds(&self, point: DVec2) -> bool {
        let is_crossed = |&[a, b]: &[DVec2; 2]| {
            (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y)
        };
        sides(&self.flat).filter(is_crossed).count() % 2 == 1
    }
}

fn sides(ring: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    (0..ring.len()).map(|index| [ring[index], ring[(index + 1) % ring.len()]])
}
