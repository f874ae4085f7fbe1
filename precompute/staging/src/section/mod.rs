//! Cuts a model open: each part that the plane meets is clipped, capped, built again and hatched.

mod cap;
mod clip;
mod hatch;

use drypoint_cache::{Instance, Material, Model, Part};
use drypoint_geometry::{Params, build};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use crate::regions::rebuilt;
use crate::{positions, rearranged};
use hatch::Ruling;

/// In a part's coordinates: a vertex this near the plane is on it, so that no slivers are cut.
const ON_PLANE: f64 = 2e-5;

/// A cut, in the file's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    /// A unit vector towards the side that is cut away.
    pub normal: DVec3,
    /// The plane's distance from the origin along `normal`.
    pub offset: f64,
    /// The distance between the lines of the hatching.
    pub spacing: f64,
}

/// The cutting plane in a part's coordinates.
#[derive(Clone, Copy)]
struct Plane {
    normal: DVec3,
    offset: f64,
}

impl Plane {
    fn of(section: &Section, transform: &DAffine3) -> Self {
        let (normal, scale) =
            (transform.matrix3.transpose() * section.normal).normalize_and_length();
        let offset = (section.offset - section.normal.dot(transform.translation)) / scale;
        Self { normal, offset }
    }

    /// Negative on the side that stays.
    fn height(&self, point: DVec3) -> f64 {
        let height = self.normal.dot(point) - self.offset;
        if height.abs() < ON_PLANE { 0.0 } else { height }
    }
}

/// The model with everything on one side of each plane taken away. A solid's cut faces are closed,
/// outlined and hatched; an open sheet just ends there.
pub fn section(model: &Model, sections: &[Section], params: &Params) -> Model {
    let mut model = model.clone();
    let plain = model.materials.len() as u32;
    model.materials.push(Material::default());
    let cut = |(index, instance): (usize, &Instance)| {
        let (mut instance, mut own, mut caps) = (instance.clone(), None, Vec::new());
        for section in sections {
            let part = own.as_ref().unwrap_or(&model.parts[instance.part]);
            let plane = Plane::of(section, &instance.transform);
            let heights = positions(&part.geometry).map(|point| plane.height(point.into()));
            let (lowest, highest) =
                heights.fold((0.0, 0.0), |(low, high), h| (h.min(low), h.max(high)));
            if highest == 0.0 {
                continue;
            } else if lowest == 0.0 {
                return None;
            }

            // The cut face gets a material slot of its own, which marks its faces through each build.
            let (mut mesh, rim) = clip::clip(&part.geometry, &plane);
            mesh.materials.clone_from(&part.materials);
            mesh.materials
                .extend(part.materials.is_empty().then_some(plain));
            let cap_material = mesh.materials.len().min(u16::MAX.into()) as u16;
            mesh.materials.push(mesh.materials[0]);
            cap::cap(&mut mesh, &rim, plane.normal, cap_material);
            if let Some(&last) = mesh.element_groups.last() {
                mesh.element_groups
                    .resize(mesh.triangles.len() + mesh.wires.len(), last);
            }
            let built = build(&mesh, params);
            positions(&built.geometry).next()?;
            instance.transform *= built.to_mesh;
            own = Some(rebuilt(part, mesh, built.geometry, params));
            caps.push((section, cap_material));
        }
        // A build keeps no lines, so they are added after the last.
        let hatch = |part: Part, (section, cap_material)| {
            let ruling = Ruling::new(section, model.up.vector(), index, &instance.transform);
            hatch::outlined_and_hatched(&part, cap_material, &ruling)
        };
        let own = own.map(|part| caps.into_iter().fold(part, hatch));
        Some((instance, own))
    };
    let kept: Vec<_> = model
        .instances
        .par_iter()
        .enumerate()
        .filter_map(cut)
        .collect();
    rearranged(&model, kept.into_iter())
}
