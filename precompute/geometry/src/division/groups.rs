//! The groups that a file names within a mesh. Those that continue each other's surface stay together.

use super::scale::Extent;
use super::{Division, within_limit};
use crate::NONE;
use crate::components::sums;
use crate::runs::tabulate;
use crate::sets::Sets;
use crate::surface::Surface;

/// A part for each surface. Solids that only touch, even face to face, are separate shells.
pub fn by_surface(surface: &Surface) -> Option<Division> {
    let (mesh, raw) = (&surface.mesh, surface.mesh.raw);
    let group = |face: usize| raw.element_groups[mesh.sources[face] as usize];
    let (mut joined, mut first_of_shell) = (Sets::new(raw.groups.len()), Vec::new());
    let mut last = None;
    for (face, &shell) in surface.bodies.shells().iter().enumerate() {
        let (group, shell) = (group(face), shell as usize);
        if last.replace((group, shell)) != Some((group, shell)) {
            first_of_shell.resize(first_of_shell.len().max(shell + 1), NONE);
            match first_of_shell[shell] {
                NONE => first_of_shell[shell] = group,
                first => joined.join(first, group),
            }
        }
    }
    let (surface_of_group, count) = joined.labels();
    if count == 1 && raw.wires.is_empty() {
        return None;
    }

    // Regions are sets of faces, so a group's wires cannot share a part with another group.
    let mut groups_in = vec![0; count];
    surface_of_group
        .iter()
        .for_each(|&own| groups_in[own as usize] += 1);
    let mut wires_of_group = vec![NONE; raw.groups.len()];
    let surfaces = tabulate(mesh.faces.len(), |face| {
        surface_of_group[group(face) as usize]
    });
    let mut extents = sums(&surfaces, count, |faces| Extent::of(mesh, faces));
    let things = raw
        .element_groups
        .iter()
        .enumerate()
        .map(|(element, &group)| {
            let own = surface_of_group[group as usize];
            if element < raw.triangles.len() || groups_in[own as usize] == 1 {
                return own;
            }
            let wires = &mut wires_of_group[group as usize];
            if *wires == NONE {
                *wires = extents.len() as u32;
                extents.push(Extent::default());
            }
            *wires
        });
    let things: Vec<u32> = things.collect();
    let parts = within_limit(&extents);
    Division::of(
        things
            .into_iter()
            .map(|thing| parts[thing as usize])
            .collect(),
    )
}
