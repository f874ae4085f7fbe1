//! Rules the cut faces with lines that lie on them. Where solids overlap, the smaller has the face.

use drypoint_cache::{HalfEdge, Instance, LineKind, LinePoint, Model, PackedNormal, Part};
use glam::DVec3;
use rayon::prelude::*;

use super::OUTLINE;
use super::cut_faces::{CutFace, CutFaces, bounds_of};
use crate::flush::{Seams, Stretch, gaps_between, without};
use crate::lines::{LinesBuilder, segments};

/// In degrees from level. A part takes the first that none of its neighbours has.
const LEANS: [f64; 6] = [45.0, 135.0, 70.0, 160.0, 110.0, 20.0];
/// Faces touch if they come within this share of the model's size, which allows for clearances.
const TOUCHING: f64 = 3e-3;
/// Neighbours are looked for beside this many edges of a face's outline.
const MOST_PROBES: usize = 256;
/// A face whose side is shorter than this many spacings would get too few lines to tell their
/// lean, so it is ruled twice as closely.
const SMALL_FACE: f64 = 3.5;
/// In a part's coordinates. No drawing shows finer hatching, and none should wait for it.
const FINEST_SPACING: f64 = 2e-4;
/// In a part's coordinates: an outline is buried if a face reaches this far to both its sides.
const BURIED: f64 = 2e-4;
const IMPORTANCE: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hatching {
    /// Between the lines, in the file's units.
    pub spacing: f64,
    /// What angles are measured against.
    pub up: DVec3,
    /// All faces are ruled alike, as if they were one.
    pub is_uniform: bool,
}

/// The model with this hatching on its cut faces, in the place of any that it had. Parts keep their
/// numbers and their later stages.
pub fn hatch(model: &Model, hatching: &Hatching) -> Model {
    let cut = CutFaces::of(model);
    let leans = match hatching.is_uniform {
        true => vec![0; model.instances.len()],
        false => leans(&cut, model.instances.len()),
    };
    let spacing = hatching.spacing / model.size();
    with_cut_parts_changed(model, &cut, |part, faces| {
        let (points, mut lines) = (&part.geometry.lines.points, LinesBuilder::default());
        for (line, first) in segments(&part.geometry.lines) {
            if line.kinds != LineKind::Hatch.into() {
                let continues = first != line.first_point as usize;
                lines.push(
                    line.kinds,
                    points[first],
                    points[first + 1].position,
                    continues,
                );
            }
        }
        for &index in faces {
            let face = &cut.faces[index];
            let is_small = face.area.sqrt() < SMALL_FACE * spacing && !hatching.is_uniform;
            let finest = FINEST_SPACING * face.transform.matrix3.x_axis.length();
            let spacing = finest.max(if is_small { spacing / 2.0 } else { spacing });
            let level = hatching.up.cross(face.normal);
            let level = level.try_normalize().filter(|_| level.length() > 1e-4);
            let level = level.unwrap_or(DVec3::X.reject_from(face.normal).normalize_or(DVec3::Y));
            let (sin, cos) = LEANS[leans[face.instance]].to_radians().sin_cos();
            let along = level * cos + face.normal.cross(level) * sin;
            rule(&cut, index, along, spacing, &mut lines);
        }
        Some(lines.finish(part))
    })
}

/// The model without those stretches of a cut face's outline that lie within a smaller face, or
/// within another body of the same face.
pub fn without_buried_outlines(model: &Model) -> Model {
    let cut = CutFaces::of(model);
    with_cut_parts_changed(model, &cut, |part, faces| {
        let geometry = &part.geometry;
        let has_bodies = !geometry.regions.of_face.is_empty();
        let buried = |first: usize| {
            let (start, end) = (
                geometry.lines.points[first],
                geometry.lines.points[first + 1],
            );
            let twin = geometry.twins[start.edge.face().index()][start.edge.edge()];
            let bounds = |&&index: &&usize| {
                let edges = [start.edge, twin]
                    .into_iter()
                    .filter(|&own| own != HalfEdge::NONE);
                let mut materials = edges.map(|edge| geometry.faces[edge.face().index()].material);
                materials.any(|material| material == cut.faces[index].material)
            };
            let &index = faces.iter().find(bounds)?;
            let face = &cut.faces[index];
            let ends = [start, end].map(|at| face.transform.transform_point3(at.position.into()));
            let reach = BURIED * face.transform.matrix3.x_axis.length();
            let mut covers = cut.beside(index, &bounds_of(ends));
            covers.retain(|&other| other < index);
            let mut buried = Vec::new();
            for cover in covers.into_iter().chain(has_bodies.then_some(index)) {
                let sides = beside(face, ends, reach).map(|probe| cut.faces[cover].within(probe));
                let bare = sides
                    .iter()
                    .flat_map(|side| gaps_between(side.iter().map(|own| own.0)));
                buried.extend(gaps_between(bare));
            }
            (!buried.is_empty()).then_some((first, buried))
        };
        let outline = segments(&geometry.lines).filter(|(line, _)| line.kinds == OUTLINE);
        let firsts: Vec<usize> = outline.map(|(_, first)| first).collect();
        let seams: Seams = firsts.into_par_iter().filter_map(buried).collect();
        (!seams.is_empty()).then(|| without(part, seams, 4.0 * BURIED))
    })
}

/// `change` is given each part that is cut, which only copies in one place share, and the indices of its faces.
fn with_cut_parts_changed(
    model: &Model,
    cut: &CutFaces,
    change: impl Fn(&Part, &[usize]) -> Option<Part> + Sync,
) -> Model {
    let mut faces = vec![Vec::new(); model.instances.len()];
    for (index, face) in cut.faces.iter().enumerate() {
        faces[face.instance].push(index);
    }
    let changed = |(instance, faces): (&Instance, &Vec<usize>)| {
        let part = (!faces.is_empty()).then_some(&model.parts[instance.part])?;
        Some((instance.part, change(part, faces)?))
    };
    let changed: Vec<_> = model
        .instances
        .par_iter()
        .zip(&faces)
        .filter_map(changed)
        .collect();
    let mut model = model.clone();
    for (index, part) in changed {
        model.parts[index] = part;
    }
    model
}

/// Copies of an edge, at this distance to its two sides in the plane of `face`.
fn beside(face: &CutFace, ends: [DVec3; 2], distance: f64) -> [[DVec3; 2]; 2] {
    let aside = face.normal.cross(ends[1] - ends[0]).normalize_or_zero() * distance;
    [aside, -aside].map(|aside| ends.map(|end| end + aside))
}

/// For each instance, an index into [`LEANS`]. Large faces choose first.
fn leans(cut: &CutFaces, instances: usize) -> Vec<usize> {
    let touched = |(index, face): (usize, &CutFace)| {
        let edges = face
            .outline
            .iter()
            .step_by(face.outline.len().div_ceil(MOST_PROBES));
        let mut others = cut.beside(index, &face.bounds.grown(TOUCHING as f32));
        others.retain(|&other| {
            let is_met = |probe| {
                let within = cut.faces[other].within(probe);
                within
                    .iter()
                    .any(|([from, to], _)| *from < 1.0 && *to > 0.0)
            };
            let mut probes = edges
                .clone()
                .flat_map(|edge| beside(face, edge.0, TOUCHING));
            other > index && probes.any(is_met)
        });
        others
    };
    let touched: Vec<Vec<usize>> = cut.faces.par_iter().enumerate().map(touched).collect();
    let mut neighbours = vec![Vec::new(); instances];
    for (face, others) in cut.faces.iter().zip(touched) {
        for other in others.into_iter().map(|other| cut.faces[other].instance) {
            neighbours[face.instance].push(other);
            neighbours[other].push(face.instance);
        }
    }
    let mut leans: Vec<Option<usize>> = vec![None; instances];
    for face in cut.faces.iter().rev() {
        let uses = |lean: &usize| {
            let others = neighbours[face.instance].iter();
            others.filter(|&&other| leans[other] == Some(*lean)).count()
        };
        leans[face.instance] = leans[face.instance].or_else(|| (0..LEANS.len()).min_by_key(uses));
    }
    leans.into_iter().map(Option::unwrap_or_default).collect()
}

/// Adds the lines of the face with this index, which run `along` a unit direction.
fn rule(cut: &CutFaces, index: usize, along: DVec3, spacing: f64, lines: &mut LinesBuilder) {
    let face = &cut.faces[index];
    let (across, to_part) = (face.normal.cross(along), face.transform.inverse());
    let normal = PackedNormal::new((to_part.matrix3 * face.normal).normalize().as_vec3());
    let levels = face
        .outline
        .iter()
        .map(|edge| across.dot(edge.0[0]) / spacing - 0.5);
    let (low, high) = levels.fold((f64::MAX, f64::MIN), |(low, high), own| {
        (own.min(low), own.max(high))
    });
    let corner = face.outline[0].0[0];
    for line in low.ceil() as i64..high.ceil() as i64 {
        let origin = corner + across * ((line as f64 + 0.5) * spacing - across.dot(corner));
        for (stretch, start) in face.within([origin, origin + along]) {
            let ends = stretch.map(|distance| origin + along * distance);
            let mut covers = cut.beside(index, &bounds_of(ends));
            covers.retain(|&other| other < index);
            let covered = covers
                .iter()
                .flat_map(|&other| cut.faces[other].within(ends));
            let bare: Vec<Stretch> = gaps_between(covered.map(|own| own.0));
            for shares in bare {
                let [position, end] = shares.map(|share| {
                    to_part
                        .transform_point3(ends[0].lerp(ends[1], share))
                        .as_vec3()
                });
                if f64::from(position.distance(end)) > BURIED {
                    let start = LinePoint {
                        position,
                        importance: IMPORTANCE,
                        normals: [normal; 2],
                        edge: HalfEdge::new(start, 0),
                        polyline: 0,
                    };
                    lines.push(LineKind::Hatch.into(), start, end, false);
                }
            }
        }
    }
}
