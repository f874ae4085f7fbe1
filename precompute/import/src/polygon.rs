//! Cutting polygons into triangles. Readers cut every polygon as a fan; the few for which that is
//! wrong are cut again in place, since any cut of n corners has n - 2 triangles.

use glam::DVec3;
use rayon::prelude::*;

use crate::RawMesh;

pub(crate) fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    (2..corners.len()).map(|i| [corners[0], corners[i - 1], corners[i]])
}

/// The triangles of a strip, all wound like the first.
pub(crate) fn strip(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    let triangles = corners.array_windows().enumerate();
    triangles.map(|(i, &[a, b, c])| if i % 2 == 0 { [a, b, c] } else { [b, a, c] })
}

/// Cuts again each fan that folds over itself or has a triangle with no area.
pub(crate) fn recut(mesh: &mut RawMesh) {
    let continues = &mesh.continues_polygon;
    let cuts: Vec<_> = (1..continues.len())
        .into_par_iter()
        .with_min_len(1024)
        .filter(|&second| continues[second] && !continues[second - 1])
        .filter_map(|second| {
            let end = second + continues[second..].iter().take_while(|&&c| c).count();
            let cut = better_cut(&mesh.triangles[second - 1..end], &mesh.positions)?;
            Some((second - 1..end, cut))
        })
        .collect();
    for (range, cut) in cuts {
        for indices in [&mut mesh.triangles, &mut mesh.normal_indices] {
            if let Some(fan) = indices.get_mut(range.clone()) {
                let corners: Vec<_> = corners_of(fan).collect();
                for (triangle, local) in fan.iter_mut().zip(&cut) {
                    *triangle = local.map(|corner| corners[corner as usize]);
                }
            }
        }
    }
}

fn corners_of(fan: &[[u32; 3]]) -> impl Iterator<Item = u32> {
    let rim = fan.iter().map(|triangle| triangle[2]);
    [fan[0][0], fan[0][1]].into_iter().chain(rim)
}

/// Triangles by their corners' places in the polygon, or `None` if the fan will do.
fn better_cut(fan: &[[u32; 3]], positions: &[DVec3]) -> Option<Vec<[u32; 3]>> {
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
        (b - a).cross(c - a)
    };
    let normal: DVec3 = fan.iter().map(area).sum();
    // Corners that lie in one line do so only to the six digits that files keep.
    let least = 1e-4 * normal.length_squared() / fan.len() as f64;
    let is_sound = |triangle: &[u32; 3]| area(triangle).dot(normal) > least;
    if fan.iter().all(is_sound) {
        return None;
    }
    if let [[a, b, c], [_, _, d]] = *fan {
        let is_better = is_sound(&[a, b, d]) && is_sound(&[b, c, d]);
        return is_better.then(|| vec![[0, 1, 3], [1, 2, 3]]);
    }
    let (u, v) = normal.try_normalize()?.any_orthonormal_pair();
    let origin = positions[fan[0][0] as usize];
    let flat: Vec<_> = corners_of(fan)
        .map(|corner| positions[corner as usize] - origin)
        .map(|point| [point.dot(u), point.dot(v)])
        .collect();
    let mut indices: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut_slice(&flat, &[], &mut indices);
    let mut cut = indices.as_chunks::<3>().0.to_vec();
    // Wound like the polygon, a triangle's corners come in the polygon's order.
    cut.iter_mut().for_each(|triangle| triangle.sort_unstable());
    // Corners that add no area may be left out.
    cut.resize(fan.len(), [0; 3]);
    Some(cut)
}
