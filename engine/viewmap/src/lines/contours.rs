//! Contours: the edges between faces that turn different sides to the eye, and the hidden
//! stretches of Hertzmann and Zorin's smooth contour.
//!
//! A closed shell hides its concave contours only if no sliver of it is folded over, and real meshes
//! have such slivers. So every contour is tried.

use drypoint_cache::{Cluster, FaceId, HalfEdge, LineKind};
use glam::DVec3;

use super::Surface;
use crate::Options;
use crate::occlusion::{Candidate, Patch, VisibilityQueue, Wanted};
use crate::scene::Scene;
use crate::span::{Origin, Span};
use drypoint_lines::{CurveId, CurveSource, Nature, SurfacePoint};

/// A smooth contour lies inside the mesh's own fold, which reaches this many edges towards the eye.
const FOLD_EDGES: f64 = 1.5;

pub(super) fn find(scene: &Scene, patch: &Patch, options: &Options, queue: &mut VisibilityQueue) {
    let surface = Surface::new(scene, patch.instance);
    let cluster = &surface.clusters[patch.cluster as usize];
    if !may_hold_contour(&surface, cluster) {
        return;
    }
    find_on_edges(&surface, cluster, options, queue);
    queue.flush();
    if options.hidden && !options.flat && cluster.flags & Cluster::HAS_SMOOTH != 0 {
        find_across_faces(&surface, cluster, queue);
        queue.flush();
    }
}

/// Whether some normal in a cluster's cone may be square to the way from its sphere to the eye.
fn may_hold_contour(surface: &Surface, cluster: &Cluster) -> bool {
    /// For normals that were rounded.
    const MARGIN: f64 = 1e-3;
    let to_eye = surface.placement.to_eye(cluster.centre.as_dvec3());
    let cosine = f64::from(cluster.cos_spread);
    let along = cluster.axis.as_dvec3().dot(to_eye).abs();
    let across = (to_eye.length_squared() - along * along).max(0.0).sqrt();
    let least = along * cosine - across * (1.0 - cosine * cosine).max(0.0).sqrt();
    least <= f64::from(cluster.radius) * surface.placement.eye_weight + MARGIN * (along + across)
}

fn find_on_edges(
    surface: &Surface,
    cluster: &Cluster,
    options: &Options,
    queue: &mut VisibilityQueue,
) {
    const HALF_EDGES: usize = 3 * Cluster::MOST_FACES;
    /// Stands for the facing of a face in another cluster.
    const UNKNOWN: i8 = 2;
    let first = 3 * cluster.first_face;
    let mut facings = [UNKNOWN; HALF_EDGES + 1];
    let twins =
        surface.twins[cluster.first_face as usize..][..cluster.face_count as usize].as_flattened();
    for (three, facing) in facings[..twins.len()]
        .chunks_exact_mut(3)
        .zip(surface.facings(cluster))
    {
        three.fill(facing);
    }
    let beyond = |twin: HalfEdge| facings[(twin.0.wrapping_sub(first) as usize).min(HALF_EDGES)];

    // An edge belongs to the earlier of its faces. Few are kept, so this loop has no branch.
    let (mut doubtful, mut count) = ([0_u16; HALF_EDGES.next_power_of_two()], 0);
    for (k, (&twin, &own)) in twins.iter().zip(&facings).enumerate() {
        doubtful[count % doubtful.len()] = k as u16;
        count += usize::from((beyond(twin) != own) & (twin.0.wrapping_add(1) > first + k as u32));
    }

    for k in doubtful[..count].iter().map(|&k| usize::from(k)) {
        let (half_edge, twin) = (HalfEdge(first + k as u32), twins[k]);
        let facings = match beyond(twin) {
            UNKNOWN => [facings[k], surface.facing(twin.face())],
            known => [facings[k], known],
        };
        let face = &surface.faces[half_edge.face().index()];
        if facings[0] == facings[1] || face.is_sharp(half_edge.edge()) {
            continue;
        }
        let smooth = !options.flat && !face.is_faceted();
        let wanted = if options.hidden && !smooth {
            Wanted::All
        } else {
            Wanted::Visible
        };
        let [from, to, _] = surface.corners(half_edge);
        let [from, to] = surface.orient([from, to], facings);
        if let Some(span) = contour(
            surface,
            [surface.position(from), surface.position(to)],
            half_edge,
            smooth,
        ) {
            let own_faces = [half_edge.face().0, twin.face().0];
            queue.push(Candidate {
                span,
                own_faces,
                wanted,
            });
        }
    }
}

fn find_across_faces(surface: &Surface, cluster: &Cluster, queue: &mut VisibilityQueue) {
    for id in (cluster.first_face..cluster.first_face + cluster.face_count).map(FaceId) {
        let face = &surface.faces[id.index()];
        let facings = face.corners.map(|k| surface.smooth_facing(k));
        let side_from = |front: bool| {
            (0..3).find(|&k| (facings[k] > 0.0) == front && (facings[(k + 1) % 3] > 0.0) != front)
        };
        let (Some(entry), Some(exit), false) =
            (side_from(false), side_from(true), face.is_faceted())
        else {
            continue;
        };
        let corners = face.corners.map(|k| surface.position(k));
        let zero = |back: usize, front: usize| {
            corners[back].lerp(
                corners[front],
                facings[back] / (facings[back] - facings[front]),
            )
        };
        let mut ends = [zero(entry, (entry + 1) % 3), zero((exit + 1) % 3, exit)];
        if surface.placement.mirrored {
            ends.reverse();
        }
        let longest = (0..3)
            .map(|k| corners[k].distance(corners[(k + 1) % 3]))
            .fold(0.0, f64::max);
        if let Some(span) = contour(surface, ends, HalfEdge::new(id, 0), true) {
            queue.push(Candidate {
                span,
                own_faces: [id.0; 2],
                wanted: Wanted::Hidden {
                    fold: FOLD_EDGES * longest * surface.placement.scale,
                    // The inner side of a fold is behind its outer side, however near.
                    least: u32::from(surface.radial_curvature(id) < 0.0),
                },
            });
        }
    }
}

#[inline]
fn contour(surface: &Surface, ends: [DVec3; 2], half_edge: HalfEdge, smooth: bool) -> Option<Span> {
    let nature = Nature {
        kinds: LineKind::Contour.into(),
        instance: surface.instance,
        invisibility: 0,
        smooth,
    };
    let anchor = SurfacePoint {
        half_edge,
        far_normal: None,
        importance: 1.0,
    };
    Span::project(
        surface.scene,
        [surface.to_view(ends[0]), surface.to_view(ends[1])],
        nature,
        anchor,
        Origin::Curve(CurveId::new(CurveSource::View, 0), 0.0),
    )
}
