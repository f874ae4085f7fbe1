//! The normals of a deformed part's faces and vertices, sixteen faces at a time.

use drypoint_cache::{Cluster, Face, Geometry, PackedNormal, Vertex};
use drypoint_lanes::{Floats, Ids, LANES, Vec3s, gather, rows, warm_ahead};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use crate::cones::faces_of;
use crate::edges::Edges;
use crate::lanes::{first_lanes, triangles};
use crate::mesh::Facet;
use crate::runs::{Runs, tabulate};
use crate::vertices::{corner_angle, trust};
use crate::{NONE, Params, creases};

/// `None` if a face has no area, or if the closed shells enclose a negative volume, as they do after
/// a mirroring.
pub fn facets(rest: &Geometry, positions: &[Vec3A]) -> Option<Vec<Facet>> {
    let (faces, clusters) = (&*rest.faces, &*rest.clusters);
    let mut facets = bytemuck::zeroed_vec(faces.len());
    let measure = |(cluster, facets): (&Cluster, &mut [Facet])| {
        warm_ahead(
            bytemuck::cast_slice::<_, [f32; 4]>(positions),
            faces_of(cluster),
            faces.len(),
        );
        let faces = &faces[faces_of(cluster)];
        let volume = dispatch!(Level::new(), simd => fill_facets(simd, faces, positions, facets))?;
        Some(f64::from(volume) * f64::from(cluster.flags & Cluster::CLOSED != 0))
    };
    let runs = Runs::of_lengths(clusters.iter().map(|own| own.face_count as usize));
    let all = clusters.par_iter().zip(runs.split(&mut facets));
    let volumes: Vec<_> = all.with_min_len(64).map(measure).collect();
    (volumes.into_iter().sum::<Option<f64>>()? >= 0.0).then_some(facets)
}

/// Returns six times the volume between the faces and the origin, unless one has no area.
#[inline(always)]
fn fill_facets<S: Simd>(
    simd: S,
    faces: &[Face],
    positions: &[Vec3A],
    facets: &mut [Facet],
) -> Option<f32> {
    let (mut volume, mut have_area) = (0.0, true);
    for (faces, facets) in faces.chunks(LANES).zip(facets.chunks_mut(LANES)) {
        let [a, b, c] = triangles(simd, faces, positions);
        let cross = (b - a).cross(c - a);
        let length = cross.length();
        let Vec3s { x, y, z } = cross * (1.0 / length);
        facets.copy_from_slice(&rows([x, y, z, length * 0.5])[..faces.len()]);
        have_area &= (length * length)
            .simd_gt(4.0 * f32::MIN_POSITIVE)
            .all_true();
        volume += first_lanes(simd, faces.len())
            .select(a.dot(cross), Floats::splat(simd, 0.0))
            .reduce_sum();
    }
    have_area.then_some(volume)
}

/// The vertices, with normals that are weighted as they are when a mesh is mended. With them come
/// the lower halves of the edges over the crease angle, since both need the facets beside each face.
pub fn vertices(
    faces: &[Face],
    positions: &[Vec3A],
    edges: Edges,
    params: &Params,
) -> (Vec<Vertex>, Vec<u32>) {
    let cos_limit = match creases::limit(params) {
        limit @ ..180.0 => limit.to_radians().cos(),
        _ => f32::MIN,
    };
    let (mut sums, mut steep) = (vec![Vec4::ZERO; positions.len()], Vec::new());
    dispatch!(Level::new(), simd => for (block, faces) in faces.chunks(LANES).enumerate() {
        let (first, beside) = (block * LANES, faces_beside(edges, block * LANES, faces.len()));
        let (run, count) = (first..first + faces.len(), edges.facets.len());
        warm_ahead(edges.facets, run.clone(), count);
        warm_ahead(bytemuck::cast_slice::<_, [f32; 4]>(positions), run.clone(), count);
        warm_ahead(&sums, run, count);
        let (normal, area) = facets_at(simd, edges.facets, &beside[3]);
        let (mut areas_beside, mut are_steep) = (Floats::splat(simd, 0.0), [0; 3]);
        for edge in 0..3 {
            let other = facets_at(simd, edges.facets, &beside[edge]);
            areas_beside += other.1;
            are_steep[edge] = normal.dot(other.0).simd_lt(cos_limit).to_bitmask();
        }
        if are_steep != [0; 3] {
            let own = (0..3 * faces.len()).filter(|k| are_steep[k % 3] >> (k / 3) & 1 != 0);
            let halves = own.map(|k| (3 * first + k) as u32);
            steep.extend(halves.filter(|&half| edges.is_lower(half)));
        }

        let [a, b, c] = triangles(simd, faces, positions);
        let sides = [(b - a).length_squared(), (c - b).length_squared(), (a - c).length_squared()];
        let share = normal * trust(area, areas_beside);
        for corner in 0..3 {
            let angle = corner_angle([sides[corner], sides[(corner + 2) % 3]], sides[(corner + 1) % 3], area);
            let Vec3s { x, y, z } = share * angle;
            for (face, weighted) in faces.iter().zip(&rows([x, y, z, angle])) {
                sums[face.corners[corner] as usize] += Vec4::from(*weighted);
            }
        }
    });
    let vertices = tabulate(sums.len(), |vertex| Vertex {
        position: positions[vertex].into(),
        normal: PackedNormal::new(sums[vertex].truncate()),
    });
    (vertices, steep)
}

/// For `count` faces from `first` on: those across each of their edges, and then they themselves.
/// A face stands in for a neighbour that it lacks, and the last fills the lanes that are left.
#[inline(always)]
fn faces_beside(edges: Edges, first: usize, count: usize) -> [Ids; 4] {
    let mut twins = [[NONE; 3]; LANES];
    twins[..count].copy_from_slice(&edges.twins[first..][..count]);
    let mut faces = [[0; LANES]; 4];
    for lane in 0..LANES {
        let own = first as u32 + (lane as u32).min(count as u32 - 1);
        for (edge, twin) in twins[lane].into_iter().enumerate() {
            faces[edge][lane] = if twin == NONE { own } else { twin / 3 };
        }
        faces[3][lane] = own;
    }
    faces
}

/// Their normals and their areas.
#[inline(always)]
fn facets_at<S: Simd>(simd: S, facets: &[Facet], faces: &Ids) -> (Vec3s<S>, Floats<S>) {
    let [x, y, z, area] = gather(simd, facets, faces);
    (Vec3s::new(x, y, z), area)
}
