//! Shapes that AP242 holds as triangles.

use std::collections::hash_map::Entry;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::placement::coordinates;
use super::styles::Styles;
use super::topology::note_loss;
use crate::error::Result;
use crate::exchange::{Entity, Value, Values};
use crate::{Color, Mesh};

pub fn read<'a>(
    items: impl Iterator<Item = (Entity<'a>, Option<Color>)>,
    styles: &Styles,
) -> Result<Mesh> {
    let mut gathered = Gathered::default();
    for (item, color) in items {
        let faces = match item.name().starts_with("TESSELLATED_") {
            true => item.fields().entities()?,
            false => vec![item],
        };
        for face in faces {
            if face.name().contains("TRIANGULATED_") && !face.name().contains("BEZIER") {
                gathered.add(face, styles.of(face).or(color))?;
            } else if face.name().ends_with("FACE") {
                note_loss(&mut gathered.mesh.lost, face, face.unsupported())?;
            }
        }
    }
    Ok(gathered.mesh)
}

#[derive(Default)]
struct Gathered {
    mesh: Mesh,
    /// For each list of coordinates, its first position and how many it has.
    lists: FxHashMap<u64, (u32, usize)>,
}

fn triples(list: Values) -> Result<Vec<DVec3>> {
    list.map(|triple| coordinates(triple.list()?)).collect()
}

impl Gathered {
    fn add(&mut self, face: Entity, color: Option<Color>) -> Result<()> {
        let (mesh, mut fields) = (&mut self.mesh, face.fields());
        let list = fields.entity()?;
        if let Entry::Vacant(entry) = self.lists.entry(list.id) {
            let points = triples(list.fields().after(1).list()?)?;
            entry.insert((mesh.positions.len() as u32, points.len()));
            mesh.positions.extend(points);
        }
        let (first, count) = self.lists[&list.id];
        fields = fields.after(1);
        let normals = triples(fields.list()?)?;
        // A face has a link to the exact face that it stands for, and a surface set has none.
        fields = fields.after(usize::from(face.name().ends_with("_FACE")));
        let chosen = fields.numbers()?;

        let first_normal = mesh.normals.len() as u32;
        let known = normals.iter().chain([&DVec3::ZERO]);
        mesh.normals
            .extend(known.map(|normal| normal.normalize_or_zero().as_vec3()));
        let below = |number: f64, count: usize| {
            let index = (number as usize)
                .checked_sub(1)
                .filter(|&index| index < count);
            index.ok_or_else(|| {
                face.error(format!(
                    "index {number} is out of range: there are {count} points"
                ))
            })
        };
        // The indices of a corner's position and of its normal.
        let corner = |value: Value| {
            let local = below(
                value.number()?,
                if chosen.is_empty() {
                    count
                } else {
                    chosen.len()
                },
            )?;
            let position = chosen
                .get(local)
                .map_or(Ok(local), |&number| below(number, count))?;
            let normal = if normals.len() == 1 {
                0
            } else {
                local.min(normals.len())
            };
            Ok([first + position as u32, first_normal + normal as u32])
        };
        // Plain triangles are strips of three corners. A complex face has strips, and then fans.
        let kinds = 1 + usize::from(face.name().starts_with("COMPLEX_"));
        for is_fan in [false, true].into_iter().take(kinds) {
            for run in fields.list()? {
                let run: Vec<[u32; 2]> = run.list()?.map(corner).collect::<Result<_>>()?;
                for last in 2..run.len() {
                    let corners = match (is_fan, last % 2) {
                        (true, _) => [0, last - 1, last],
                        (false, 0) => [last - 2, last - 1, last],
                        (false, _) => [last - 1, last - 2, last],
                    };
                    let triangle = corners.map(|corner| run[corner][0]);
                    let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
                    mesh.area += 0.5 * (b - a).cross(c - a).length();
                    mesh.triangles.push(triangle);
                    mesh.normal_indices
                        .push(corners.map(|corner| run[corner][1]));
                    mesh.faces.push(mesh.colors.len() as u32);
                }
            }
        }
        mesh.colors.push(color);
        Ok(())
    }
}
