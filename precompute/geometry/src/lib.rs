//! Mends a mesh as imported into welded, oriented, clustered geometry.
//!
//! [`build`] makes one part and [`assemble`] a whole model. A [`RestModel`] makes its poses with no
//! more mending. Every result is the same on any number of threads.

mod adjacency;
mod bodies;
mod boundaries;
mod bounds;
mod brep;
mod cells;
mod chain;
mod chunks;
mod clusters;
mod components;
mod cones;
mod cracks;
mod creases;
mod crossings;
mod deform;
mod division;
mod edges;
mod findings;
mod flaps;
mod inferred;
mod junctions;
mod lanes;
mod layout;
mod matching;
mod mesh;
mod names;
mod normalization;
mod orient;
mod origins;
mod parts;
mod patches;
mod polylines;
mod posing;
mod profile;
mod recovery;
mod reduce;
mod runs;
mod scene;
mod segments;
mod sets;
mod stretch;
mod surface;
mod tangents;
mod tree;
mod vertices;
mod warm;
mod weld;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use drypoint_cache::{AsBytes, Geometry, Stage};
use drypoint_import::RawMesh;
use glam::{DAffine3, DVec3};
use rkyv::{Archive, Deserialize, Serialize};

use crate::adjacency::Adjacency;
pub use crate::bounds::subject;
pub use crate::crossings::{Partition, instance_intersections, self_intersections};
use crate::division::{Division, Policy};
use crate::findings::{Finding, Findings};
use crate::mesh::Mesh;
pub use crate::origins::Origins;
pub use crate::parts::{Store, fingerprint};
pub use crate::posing::RestModel;
pub use crate::reduce::{deform_reduced, reduce};
pub use crate::scene::{assemble, assemble_through};
pub use crate::sets::Sets;
use crate::surface::Surface;
pub use crate::tree::{Aabb, Tree};

/// Stands for no index.
const NONE: u32 = u32::MAX;

/// The least number of items worth handing to another thread.
const GRAIN: usize = 8192;
/// The same, of items that each take a search or a walk.
const FINE_GRAIN: usize = 256;

/// Where a key goes in a hash table whose `size` is a power of two, over 1.
#[inline]
fn slot_of(key: u64, size: usize) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - size.trailing_zeros())) as usize
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Params {
    /// Degrees between face normals: exactly the edges over it are creases. With `None` the file's
    /// own normals count, and noise is told from design.
    pub crease_angle: Option<f32>,
}

/// One part, mended.
#[derive(Clone, Debug, Archive, Serialize, Deserialize)]
pub struct Built {
    pub geometry: Geometry,
    /// From the geometry's coordinates to the mesh's: a scale by a power of two, and a shift.
    #[rkyv(with = AsBytes)]
    pub to_mesh: DAffine3,
    /// The box round the positions that the mesh uses, in its own coordinates.
    #[rkyv(with = AsBytes)]
    pub mesh_bounds: [DVec3; 2],
    /// Counts by what they count, such as "duplicate faces dropped". None is zero.
    pub findings: BTreeMap<String, u64>,
    /// How many separate bodies it holds, counted only for a model's tree.
    pub bodies: usize,
    /// Empty unless the mesh has [origins](RawMesh::origins).
    pub origins: Origins,
}

impl Stage for Built {
    const NAME: &str = "geometry";
}

/// `make` runs under no lock: a pool's thread that waits in it may take up other work that needs the
/// same `cell`. So two threads may both run it.
fn made_once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}

/// Mends a mesh as one part, and finds its lines and clusters.
pub fn build(raw: &RawMesh, params: &Params) -> Built {
    let built = build_or_divide(raw, params, Policy::Whole, &mut Findings::default());
    built.ok().expect("a mesh that stays whole is not divided")
}

/// Stops as soon as the mesh proves to be several parts. `findings` has what was found until then.
fn build_or_divide(
    raw: &RawMesh,
    params: &Params,
    policy: Policy,
    findings: &mut Findings,
) -> Result<Built, Division> {
    // On one of the pool's threads: from outside, each pass would wait to be woken.
    rayon::scope(|_| {
        let mesh = Mesh::new(raw, params.crease_angle.is_some(), findings);
        division::before_mending(&mesh, policy).map_or(Ok(()), Err)?;
        let mut surface = mend(mesh, findings);
        let regions = division::after_mending(&surface, policy)?;
        let mut findings = std::mem::take(findings);
        match brep::Edges::of(&surface) {
            Some(edges) => edges.mark(&mut surface, params, &mut findings),
            None => inferred::mark(&mut surface, params, &mut findings),
        }
        boundaries::mark(&mut surface, creases::limit(params));
        let (to_mesh, mesh_bounds) = (surface.mesh.to_mesh, surface.mesh.raw_bounds);
        let origins = origins::Finder::of(&surface.mesh);
        let geometry = layout::lay_out(surface, &regions);
        Ok(Built {
            to_mesh,
            mesh_bounds,
            origins: origins.map(|own| own.find(&geometry)).unwrap_or_default(),
            geometry,
            findings: findings.named(),
            bodies: regions.bodies,
        })
    })
}

fn mend<'a>(mut mesh: Mesh<'a>, findings: &mut Findings) -> Surface<'a> {
    let mut adjacency = Adjacency::new(&mut mesh, findings);
    cracks::drop_flat_slivers(&mut mesh, &mut adjacency, findings);
    cracks::weld_near_misses(&mut mesh, &mut adjacency, findings);
    junctions::drop_overlaps(&mut mesh, &mut adjacency, findings);
    cracks::split_t_junctions(&mut mesh, &mut adjacency, findings);
    let shells = orient::orient(&mut mesh, &mut adjacency, findings);
    findings.add(Finding::NonManifoldEdges, adjacency.junctions.len());
    findings.add(Finding::BorderEdges, adjacency.borders.len());
    junctions::pair_all(&mesh, &mut adjacency);
    Surface::new(mesh, adjacency, shells)
}
