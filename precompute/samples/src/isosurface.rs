//! Meshing a distance field by surface nets (Gibson 1998), relaxed until the triangles are even.

use drypoint_import::RawMesh;
use glam::{DVec3, DVec4};
use rayon::prelude::*;

use crate::refine::{mesh_of, vertex_normals};

/// How far a field may overstate the distance to its surface.
const STEEPEST: f64 = 2.0;
const RELAXATIONS: usize = 2;

/// The surface where `field` is zero, with edges about `cell` long. The field is negative inside,
/// roughly a distance, and its surface lies well within `bounds`.
pub fn isosurface(field: impl Fn(DVec3) -> f64 + Sync, bounds: [DVec3; 2], cell: f64) -> RawMesh {
    let mut lattice = Lattice::sample(&field, bounds, cell);
    while lattice.fill_pinches() {}
    fit(lattice.net(), field, cell)
}

/// Moves a mesh, whose edges are about `cell` long, on to a surface that lies near it.
pub fn fit(mut mesh: RawMesh, field: impl Fn(DVec3) -> f64 + Sync, cell: f64) -> RawMesh {
    for _ in 0..RELAXATIONS {
        relax(&mut mesh, &field, cell);
    }
    mesh
}

/// Values of the field, with X running fastest.
struct Lattice {
    values: Vec<f64>,
    /// From a sample to the next along each axis.
    strides: [usize; 3],
    low: DVec3,
    cell: f64,
}

impl Lattice {
    fn sample(field: &(impl Fn(DVec3) -> f64 + Sync), [low, high]: [DVec3; 2], cell: f64) -> Self {
        let [x, y, z] = ((high - low) / cell)
            .to_array()
            .map(|side| side as usize + 1);
        let mut lattice = Self {
            values: Vec::new(),
            strides: [1, x, x * y],
            low,
            cell,
        };
        let mut values = vec![0.0; x * y * z];
        values
            .par_chunks_mut(x)
            .enumerate()
            .for_each(|(number, row)| {
                let mut at = 0;
                while at < x {
                    let value = field(lattice.position(number * x + at));
                    // Far from the surface only the sign matters, and it holds for some way.
                    let reach = (value.abs() / (STEEPEST * cell) - 1.0).max(1.0) as usize;
                    row[at..x.min(at + reach)].fill(value);
                    at += reach;
                }
            });
        lattice.values = values;
        lattice
    }

    fn position(&self, index: usize) -> DVec3 {
        let [_, row, layer] = self.strides;
        let steps = [index % row, index % layer / row, index / layer];
        self.low + self.cell * DVec3::from(steps.map(|count| count as f64))
    }

    /// The lowest corners of the cells. Those that wrap round an edge lie wholly outside the surface.
    fn cells(&self) -> std::ops::Range<usize> {
        0..self.values.len() - self.strides.iter().sum::<usize>()
    }

    /// Where only opposite corners of a square are inside, two sheets of the net would share an
    /// edge: a third corner is taken in. Says whether there were any.
    fn fill_pinches(&mut self) -> bool {
        let [x, y, z] = self.strides;
        let mut has_changed = false;
        for at in self.cells() {
            for (u, v) in [(x, y), (y, z), (z, x)] {
                let square = [at, at + u, at + u + v, at + v];
                let [a, b, c, d] = square.map(|corner| self.values[corner] < 0.0);
                if a == c && b == d && a != b {
                    self.values[square[usize::from(a)]] = -0.01 * self.cell;
                    has_changed = true;
                }
            }
        }
        has_changed
    }

    /// A vertex in each cell that the surface crosses, and a quad round each edge that it crosses.
    fn net(&self) -> RawMesh {
        let [x, y, z] = self.strides;
        let corners = [0, x, y, x + y, z, x + z, y + z, x + y + z];
        let (mut positions, mut quads) = (Vec::new(), Vec::new());
        let mut numbers = vec![0; self.values.len()];
        for at in self.cells() {
            let values = corners.map(|corner| self.values[at + corner]);
            if values
                .iter()
                .all(|&value| (value < 0.0) == (values[0] < 0.0))
            {
                continue;
            }
            numbers[at] = positions.len() as u32;
            let mut sum = DVec4::ZERO;
            for (from, axis) in (0..24).map(|i| (i / 3, i % 3)) {
                let (start, end) = (values[from], values[from | 1 << axis]);
                if (start < 0.0) == (end < 0.0) {
                    continue;
                }
                let along = DVec3::AXES[axis] * self.cell * start / (start - end);
                sum += (self.position(at + corners[from]) + along).extend(1.0);
                if from == 0 {
                    let (u, v) = (self.strides[(axis + 1) % 3], self.strides[(axis + 2) % 3]);
                    let (u, v) = if start < 0.0 { (u, v) } else { (v, u) };
                    quads.push([at, at - u, at - u - v, at - v].map(|cell| numbers[cell]));
                }
            }
            positions.push(sum.truncate() / sum.w);
        }
        let triangles = split(&quads, &positions);
        mesh_of(positions, triangles)
    }
}

/// Along the shorter diagonal.
fn split(quads: &[[u32; 4]], positions: &[DVec3]) -> Vec<[u32; 3]> {
    let length = |a: u32, b: u32| positions[a as usize].distance_squared(positions[b as usize]);
    let halves = |&[a, b, c, d]: &[u32; 4]| match length(a, c) < length(b, d) {
        true => [[a, b, c], [a, c, d]],
        false => [[a, b, d], [b, c, d]],
    };
    quads.iter().flat_map(halves).collect()
}

/// For each vertex, the centre of the triangles round it.
pub fn centres(mesh: &RawMesh) -> Vec<DVec3> {
    let mut sums = vec![DVec4::ZERO; mesh.positions.len()];
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize]);
        let area = (b - a).cross(c - a).length().max(1e-30);
        for &corner in triangle {
            sums[corner as usize] += ((a + b + c) / 3.0).extend(1.0) * area;
        }
    }
    sums.into_iter().map(|sum| sum.truncate() / sum.w).collect()
}

/// Moves each vertex to its centre, then along its normal back to the surface.
fn relax(mesh: &mut RawMesh, field: &(impl Fn(DVec3) -> f64 + Sync), cell: f64) {
    let settle = |(mut point, normal): (DVec3, DVec3)| {
        let first = field(point);
        let step = -first.clamp(-cell, cell);
        point += normal * step;
        let second = field(point);
        let slope = (second - first) / step;
        // The secant rule, where the field rises outwards as it should.
        if slope > 0.2 {
            point - normal * (second / slope).clamp(-cell, cell)
        } else {
            point
        }
    };
    let (centres, normals) = rayon::join(|| centres(mesh), || vertex_normals(mesh));
    mesh.positions = centres.into_par_iter().zip(normals).map(settle).collect();
}
