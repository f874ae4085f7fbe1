//! Groups shells into bodies, and finds which of them close.

use crate::NONE;
use crate::mesh::face_of;
use crate::orient::Shells;
use crate::sets::Sets;

/// Faces that hang together by any edges.
#[derive(Clone, Copy, Default)]
pub struct Body {
    /// The square root of its area: what its features are measured against.
    pub size: f32,
    /// Scanned or sculpted, rather than designed.
    pub is_freeform: bool,
}

pub struct Bodies {
    pub list: Vec<Body>,
    shell_of_face: Vec<u32>,
    body_of_shell: Vec<u32>,
    is_shell_closed: Vec<bool>,
}

impl Bodies {
    /// `twins` has the faces at `junctions` paired.
    pub fn new(shells: Shells, twins: &[u32], junctions: &[Vec<u32>], borders: &[u32]) -> Self {
        let shell = |half: u32| shells.of_face[face_of(half)];
        let (mut bodies, mut solids) = (
            Sets::new(shells.volumes.len()),
            Sets::new(shells.volumes.len()),
        );
        let mut open: Vec<u32> = borders.iter().map(|&half| shell(half)).collect();
        for junction in junctions {
            for &half in junction {
                bodies.join(shell(half), shell(junction[0]));
                match twins[half as usize] {
                    NONE => open.push(shell(half)),
                    twin => solids.join(shell(half), shell(twin)),
                }
            }
        }
        let totals = |sets: Sets, values: &[f64]| {
            let (labels, count) = sets.labels();
            let mut totals = vec![0.0; count];
            labels
                .iter()
                .zip(values)
                .for_each(|(&label, value)| totals[label as usize] += value);
            (labels, totals)
        };
        let (body_of_shell, areas) = totals(bodies, &shells.areas);
        let (solid_of_shell, mut volumes) = totals(solids, &shells.volumes);
        for shell in open {
            volumes[solid_of_shell[shell as usize] as usize] = 0.0;
        }
        Self {
            list: areas
                .iter()
                .map(|area| Body {
                    size: area.sqrt() as f32,
                    is_freeform: false,
                })
                .collect(),
            is_shell_closed: solid_of_shell
                .iter()
                .map(|&solid| volumes[solid as usize] > 0.0)
                .collect(),
            shell_of_face: shells.of_face,
            body_of_shell,
        }
    }

    /// The place in `list` of a half-edge's body.
    pub fn index(&self, half: u32) -> usize {
        self.body_of_shell[self.shell_of_face[face_of(half)] as usize] as usize
    }

    /// Each face's shell.
    pub fn shells(&self) -> &[u32] {
        &self.shell_of_face
    }

    pub fn of(&self, half: u32) -> Body {
        self.list[self.index(half)]
    }

    /// Whether some faces are all in closed, outward-facing shells.
    pub fn are_closed(&self, faces: &[u32]) -> bool {
        let is_closed =
            |&face: &u32| self.is_shell_closed[self.shell_of_face[face as usize] as usize];
        match self.is_shell_closed[..] {
            [only] => only,
            _ => faces.iter().all(is_closed),
        }
    }
}
