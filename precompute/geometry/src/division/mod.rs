//! Divides a mesh that holds several things into parts.
//!
//! A part has its own coordinates, tolerances, scales of smoothing and level of detail, so things
//! that are apart are built apart. Names that share one surface, and the bodies of a named part, stay
//! together as its regions. A mesh of one body, such as a scan, pays nothing: the question is put
//! to the mesh that was mended anyway.

mod groups;
mod pieces;
mod scale;

use drypoint_import::{RawMesh, Subsets};
use rustc_hash::FxHashMap;

use crate::mesh::Mesh;
use crate::surface::Surface;
use pieces::Pieces;

/// Each part costs entries in the store and work in every frame. The smaller things beyond this
/// many in one mesh share parts.
const MOST_PARTS: usize = 1000;
/// A part with more bodies than this is foliage or gravel, whose bodies nobody picks one by one.
const MOST_BODIES_NAMED: usize = 64;

/// Whether a mesh's bodies become parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    /// The file names no parts, so its bodies stand for them.
    Bodies,
    /// The file's author made the parts. One is divided only where its scales are too far apart.
    Named,
    /// It stays whole.
    Whole,
}

pub struct Division {
    /// For each of a mesh's triangles and then its wires, the part that it goes to.
    parts: Vec<u32>,
    /// It was made for precision, before the mesh's bodies were known.
    pub is_by_scale: bool,
}

impl Division {
    /// `None` unless there are several parts.
    fn of(parts: Vec<u32>) -> Option<Self> {
        parts.iter().any(|&part| part != parts[0]).then_some(Self {
            parts,
            is_by_scale: false,
        })
    }

    /// In the order in which the file begins them.
    pub fn meshes(&self, raw: &RawMesh) -> Vec<RawMesh> {
        let (mut places, mut lists) = (FxHashMap::default(), Vec::<Vec<u32>>::new());
        let mut start = 0;
        for run in self.parts.chunk_by(|a, b| a == b) {
            let place = *places.entry(run[0]).or_insert_with(|| {
                lists.push(Vec::new());
                lists.len() - 1
            });
            lists[place].extend(start..start + run.len() as u32);
            start += run.len() as u32;
        }
        let mut subsets = Subsets::of(raw);
        lists.iter().map(|list| subsets.take(list)).collect()
    }
}

/// What a mesh that stays whole has within it.
#[derive(Default)]
pub struct Regions {
    /// For each face of the mended mesh. Empty where there is one region.
    pub of_face: Vec<u32>,
    pub are_groups: bool,
    /// How many separate bodies the mesh has, whether or not they are its regions.
    pub bodies: usize,
}

/// The division that precision calls for, without which the mesh could not be mended rightly.
pub fn before_mending(mesh: &Mesh, policy: Policy) -> Option<Division> {
    if policy == Policy::Whole {
        return None;
    }
    let division = scale::far_faces(mesh).or_else(|| scale::collapsed_bodies(mesh))?;
    Some(Division {
        is_by_scale: true,
        ..division
    })
}

pub fn after_mending(surface: &Surface, policy: Policy) -> Result<Regions, Division> {
    let raw = surface.mesh.raw;
    let has_groups = !raw.element_groups.is_empty();
    if has_groups && policy != Policy::Whole {
        groups::by_surface(surface).map_or(Ok(()), Err)?;
    }
    let pieces = (policy != Policy::Whole)
        .then(|| Pieces::of(surface))
        .flatten();
    if let Some(pieces) = &pieces {
        let parts = match policy == Policy::Bodies && !has_groups {
            true => within_limit(&pieces.extents),
            false => scale::by_size(&pieces.extents),
        };
        if parts.iter().any(|&part| part != parts[0]) {
            Division::of(pieces.parts_of_elements(surface, &parts)).map_or(Ok(()), Err)?;
        }
    }
    let bodies = pieces.as_ref().map_or(1, |pieces| pieces.extents.len());
    let group = |&source: &u32| raw.element_groups[source as usize];
    Ok(Regions {
        of_face: match pieces {
            _ if has_groups => surface.mesh.sources.iter().map(group).collect(),
            Some(pieces) if bodies <= MOST_BODIES_NAMED => pieces.of_faces(surface),
            _ => Vec::new(),
        },
        are_groups: has_groups,
        bodies,
    })
}

/// A part for each thing, as far as [`MOST_PARTS`] allows. The largest come first, and things of a
/// size are treated alike, so a ground plane is its own part under any number of pebbles.
fn within_limit(extents: &[scale::Extent]) -> Vec<u32> {
    /// Things that share a part are within this many halvings of each other's size.
    const SHARED_OCTAVES: i32 = 4;
    let mut parts: Vec<u32> = (0..extents.len() as u32).collect();
    let octave =
        |extent: &scale::Extent| extent.size().max(f32::MIN_POSITIVE).log2().floor() as i32;
    let mut octaves: Vec<i32> = extents.iter().map(octave).collect();
    if octaves.len() > MOST_PARTS {
        let (_, &mut first_shared, _) = octaves.select_nth_unstable_by(MOST_PARTS, |a, b| b.cmp(a));
        for (part, extent) in parts.iter_mut().zip(extents) {
            let below = first_shared - octave(extent);
            if below >= 0 {
                *part = (extents.len() as i32 + below / SHARED_OCTAVES) as u32;
            }
        }
    }
    parts
}
