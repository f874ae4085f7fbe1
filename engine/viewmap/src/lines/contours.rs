//! Contours: the edges between faces that turn different sides to the eye, and the hidden
//! stretches of Hertzmann and Zorin's smooth contour.

use drypoint_cache::{Cluster, FaceId, HalfEdge, LineKind};
use glam::DVec3;

use super::Surface;
use crate::Options;
use crate::map::Footing;
use crate::occlusion::{Candidate, Patch, Sieve, Wanted};
use crate::span::{Nature, Span};
use crate::stage::Stage;

/// A smooth contour lies inside the mesh's own fold, which reaches this many edges towards the eye.
const FOLD_EDGES: f64 = 3.0;

pub(super) fn find(stage: &Stage, patch: &Patch, options: &Options, sieve: &mut Sieve) {
    let surface = Surface::new(stage, patch.instance);
    let cluster = &surface.clusters[patch.cluster as usize];
    if !may_hold_contour(&surface, cluster) {
        return;
    }
    find_on_edges(&surface, cluster, options, sieve);
    sieve.flush();
    if options.hidden && !options.flat && cluster.flags & Cluster::HAS_SMOOTH != 0 {
        find_across_faces(&surface, cluster, sieve);
        sieve.flush();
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

fn find_on_edges(surface: &Surface, cluster: &Cluster, options: &Options, sieve: &mut Sieve) {
    let (first, count) = (cluster.first_face, cluster.face_count as usize);
    let mut facings = [0; Cluster::MOST_FACES];
    for (facing, face) in facings[..count].iter_mut().zip(first..) {
        *facing = surface.facing(FaceId(face));
    }
    let is_solid = surface.is_solid(cluster);
    for (k, twins) in surface.twins[first as usize..][..count].iter().enumerate() {
        let id = FaceId(first + k as u32);
        for (side, &twin) in twins.iter().enumerate() {
            // An edge belongs to the earlier of its faces.
            let half_edge = HalfEdge::new(id, side);
            let beyond = match facings[..count].get(twin.face().0.wrapping_sub(first) as usize) {
                Some(&facing) => facing,
                None if twin < half_edge || twin == HalfEdge::NONE => continue,
                None => surface.facing(twin.face()),
            };
            let face = &surface.faces[id.index()];
            if beyond == facings[k] || twin < half_edge || face.is_sharp(side) {
                continue;
            }
            let smooth = !options.flat && !face.is_faceted();
            let wanted = if options.hidden && !smooth {
                Wanted::All
            } else {
                Wanted::Visible
            };
            if wanted == Wanted::Visible && is_solid && surface.is_concave(half_edge, twin) {
                continue;
            }
            let [from, to, _] = surface.corners(half_edge);
            let ends = surface
                .orient([from, to], [facings[k], beyond])
                .map(|k| surface.position(k));
            if let Some(span) = contour(surface, ends, half_edge, smooth) {
                let own_faces = [id.0, twin.face().0];
                sieve.push(Candidate {
                    span,
                    own_faces,
                    wanted,
                });
            }
        }
    }
}

fn find_across_faces(surface: &Surface, cluster: &Cluster, sieve: &mut Sieve) {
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
            sieve.push(Candidate {
                span,
                own_faces: [id.0; 2],
                wanted: Wanted::HiddenBeyond(FOLD_EDGES * longest * surface.placement.scale),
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
    let footing = Footing {
        half_edge,
        far_normal: None,
        importance: 1.0,
    };
    Span::project(
        surface.stage,
        ends.map(|end| surface.to_view(end)),
        nature,
        footing,
    )
}
