//! Cuts a model open: each part that a plane meets is clipped, capped and built again. Hatching
//! comes later, since its spacing follows the view.

mod cap;
mod clip;
mod cut_faces;
mod hatch;
mod sheets;
mod triangulate;

use std::sync::LazyLock;

use drypoint_cache::{
    EntryKey, Face, HalfEdge, Instance, KeyHasher, LineKind, LineKinds, LinePoint, Material, Model,
    Part,
};
use drypoint_geometry::{Built, Params, Store, build};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::lines::{LinesBuilder, segments};
use crate::{positions, rearranged, select};
pub use hatch::{Hatching, hatch, without_buried_outlines};

/// In a part's coordinates: a vertex this near the plane is on it, so that no slivers are cut.
const ON_PLANE: f64 = 2e-5;
/// The outline of a cut face is a crease first, and the cut edge of a sheet a border. That each is
/// hatching too lets a style tell it from other edges.
const OUTLINE: LineKinds = LineKinds::of(&[LineKind::Crease, LineKind::Hatch]);
const CUT_EDGE: LineKinds = LineKinds::of(&[LineKind::Border, LineKind::Hatch]);
/// In a part's coordinates: an outline's edges are joined up to this length, while they stray from
/// one line by no more than rounding does. Each edge costs a search among all the slivers near it.
const JOINED_LENGTH: f32 = 4e-3;
const ROUNDING: f32 = 5e-7;
const MOST_JOINED: usize = 128;
/// A part with fewer faces is cut as quickly as its entry would be read.
const STORED_FROM: usize = 20_000;
/// Entries are keyed by the code that makes them, so another build is never served this one's.
const SOURCES: [&str; 5] = [
    include_str!("cap.rs"),
    include_str!("clip.rs"),
    include_str!("mod.rs"),
    include_str!("sheets.rs"),
    include_str!("triangulate.rs"),
];

/// A plane in the file's coordinates, or within this module in a part's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// A unit vector towards the side that is cut away.
    pub normal: DVec3,
    /// The plane's distance from the origin along `normal`.
    pub offset: f64,
}

/// What several planes leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// Each takes all that is beyond it.
    BehindAll,
    /// Only the corner that is beyond them all goes, as in a half section.
    BehindAny,
}

impl Plane {
    /// In the coordinates that `transform` starts from.
    fn before(&self, transform: &DAffine3) -> Self {
        let (normal, scale) = (transform.matrix3.transpose() * self.normal).normalize_and_length();
        let offset = (self.offset - self.normal.dot(transform.translation)) / scale;
        Self { normal, offset }
    }

    /// Negative behind it, on the side that stays.
    fn height(&self, point: DVec3) -> f64 {
        let height = self.normal.dot(point) - self.offset;
        if height.abs() < ON_PLANE { 0.0 } else { height }
    }
}

/// How a model is cut.
pub struct Section<'a> {
    pub planes: &'a [Plane],
    pub keep: Keep,
    /// For each node of the model's tree, whether its parts stay whole, unless all of one would go.
    pub is_uncut: &'a [bool],
}

/// The model with what lies beyond the planes taken away. A solid's cut faces are closed and
/// outlined; an open sheet just ends there. Large parts are kept in `store` as they are cut.
pub fn section(
    model: &Model,
    &Section {
        planes,
        keep,
        is_uncut,
    }: &Section,
    params: &Params,
    store: Option<&impl Store>,
) -> Model {
    let is_uncut = |own: &Instance| {
        own.nodes
            .iter()
            .any(|&node| is_uncut.get(node) == Some(&true))
    };
    let mut model = model.clone();
    let plain = model.materials.len() as u32;
    model.materials.push(Material::default());
    let cut = |instance: &Instance| {
        let (part, mut instance) = (&model.parts[instance.part], instance.clone());
        let mut crossing = Vec::new();
        for plane in planes.iter().map(|plane| plane.before(&instance.transform)) {
            let heights = positions(&part.geometry).map(|point| plane.height(point.into()));
            let (lowest, highest) =
                heights.fold((0.0, 0.0), |(low, high), h| (h.min(low), h.max(high)));
            match keep {
                Keep::BehindAny if highest == 0.0 => return Some((instance, None)),
                Keep::BehindAll if highest != 0.0 && lowest == 0.0 => return None,
                _ => crossing.extend((lowest < 0.0 && highest > 0.0).then_some(plane)),
            }
        }
        if crossing.is_empty() && keep == Keep::BehindAny {
            return None;
        } else if crossing.is_empty() || is_uncut(&instance) {
            return Some((instance, None));
        }

        // Each cut face gets a material slot of its own, which marks its faces through the build.
        let mut materials = part.materials.clone();
        materials.extend(materials.is_empty().then_some(plain));
        let first_cap = materials.len().min(usize::from(u16::MAX) - crossing.len());
        materials.resize(first_cap + crossing.len(), materials[0]);
        let key = key_of(part, &crossing, keep, first_cap, params);
        let store = store.filter(|_| part.geometry.faces.len() >= STORED_FROM);
        let make = || {
            let mut mesh = clip::cut(part, &crossing, keep, first_cap as u16)?;
            mesh.materials.clone_from(&materials);
            let built = build(&mesh, params);
            store.inspect(|store| store.keep(key, &built));
            Some(built)
        };
        let found: Option<Built> = store.and_then(|store| store.find(key).ok().flatten());
        let Some(mut built) = found.or_else(make) else {
            return Some((instance, None));
        };
        positions(&built.geometry).next()?;
        instance.transform *= built.to_mesh;
        let planes: Vec<Plane> = crossing
            .iter()
            .map(|own| own.before(&built.to_mesh))
            .collect();
        built.geometry.regions.are_groups = part.geometry.regions.are_groups;
        let part = Part {
            key,
            geometry: built.geometry,
            materials,
            // A cut makes no surface pass through itself, and the search is slow among slivers.
            intersections: (part.intersections.clone())
                .filter(|lines| lines.points.is_empty() && !lines.is_abandoned),
            ..Part::default()
        };
        Some((
            instance,
            Some(marked(part, first_cap as u16, &planes, keep)),
        ))
    };
    let kept: Vec<_> = model.instances.par_iter().filter_map(cut).collect();
    let mut model = rearranged(&model, kept.into_iter());
    // Copies in one place share a part again, by which later stages know to draw just one.
    let mut firsts = FxHashMap::default();
    for instance in &mut model.instances {
        let part = &model.parts[instance.part];
        let place = instance.transform.to_cols_array().map(f64::to_bits);
        instance.part = *firsts
            .entry((part.key, &part.materials, place))
            .or_insert(instance.part);
    }
    select(&model, |_| true)
}

fn key_of(
    part: &Part,
    planes: &[Plane],
    keep: Keep,
    first_cap: usize,
    params: &Params,
) -> EntryKey {
    static CODE: LazyLock<EntryKey> = LazyLock::new(|| {
        KeyHasher::new("section")
            .with(SOURCES.concat().as_bytes())
            .finish()
    });
    let are_groups = part.geometry.regions.are_groups;
    let how = format!("{:?}", (*CODE, planes, keep, first_cap, are_groups, params));
    part.key.then("section").with(how.as_bytes()).finish()
}

/// `part` with its cut faces flagged, and their outline a crease however flat the cut.
fn marked(mut part: Part, first_cap: u16, planes: &[Plane], keep: Keep) -> Part {
    let flagged = |&face: &Face| Face {
        flags: face.flags
            | if face.material >= first_cap {
                Face::CUT
            } else {
                0
            },
        ..face
    };
    part.geometry.faces = Vec::from_iter(part.geometry.faces.iter().map(flagged)).into();
    let geometry = &part.geometry;
    let cap_of = |edge: HalfEdge| {
        let face = (edge != HalfEdge::NONE).then(|| geometry.faces[edge.face().index()]);
        face?.material.checked_sub(first_cap)
    };
    let twin = |edge: HalfEdge| geometry.twins[edge.face().index()][edge.edge()];
    let (points, mut lines) = (&geometry.lines.points, LinesBuilder::default());
    // The kinds of the last segment, and the point that it starts at.
    let (mut before, mut run) = (None, 0);
    for (line, first) in segments(&geometry.lines) {
        let (start, end) = (points[first], points[first + 1].position);
        let heights = |plane: &Plane| [start.position, end].map(|at| plane.height(at.into()));
        let is_on_cut = || {
            let is_in_corner = |plane: &Plane| heights(plane).iter().all(|&own| own >= 0.0);
            planes.iter().any(|plane| heights(plane) == [0.0; 2])
                && (keep == Keep::BehindAll || planes.iter().all(is_in_corner))
        };
        let kinds = match start.edge {
            HalfEdge::NONE => line.kinds,
            edge if cap_of(edge) != cap_of(twin(edge)) => OUTLINE,
            _ if line.kinds.contains(LineKind::Border) && is_on_cut() => CUT_EDGE,
            _ => line.kinds,
        };
        let continues = before.replace(kinds) == Some(kinds) && first != line.first_point as usize;
        if continues && kinds == OUTLINE && is_straight(&points[run..first + 2]) {
            lines.lengthen(end);
        } else {
            lines.push(kinds, start, end, continues);
            run = first;
        }
    }
    lines.finish(&part)
}

fn is_straight(points: &[LinePoint]) -> bool {
    let from = points[0].position;
    let (along, length) = (points[points.len() - 1].position - from).normalize_and_length();
    let strays = |own: &LinePoint| (own.position - from).cross(along).length() > ROUNDING;
    length < JOINED_LENGTH && points.len() <= MOST_JOINED && !points.iter().any(strays)
}
