//! Building a solid face by face, tessellated as a CAD system would: flat faces have no inner
//! vertices, and ruled ones are long strips. Faces may be given in any order and winding.

use std::collections::HashMap;
use std::f64::consts::TAU;

use drypoint_import::RawMesh;
use glam::{DAffine3, DVec2, DVec3, dvec2};

/// Points that should meet differ by far less than this, in millimetres.
const WELD: f64 = 1e-5;

/// Points of a circle from one angle to another, in degrees, both ends included.
pub fn arc(centre: DVec2, radius: f64, from: f64, to: f64, steps: u32) -> Vec<DVec2> {
    let angle = |i| (from + (to - from) * f64::from(i) / f64::from(steps)).to_radians();
    (0..=steps)
        .map(|i| centre + radius * DVec2::from_angle(angle(i)))
        .collect()
}

pub fn points(pairs: &[[f64; 2]]) -> Vec<DVec2> {
    pairs.iter().copied().map(DVec2::from).collect()
}

/// An axis to turn about, its frame's Z, and the number of facets round it.
#[derive(Clone, Copy)]
pub struct Axis(pub DAffine3, pub u32);

impl Axis {
    pub fn upright(at: DVec2, facets: u32) -> Self {
        Self(DAffine3::from_translation(at.extend(0.0)), facets)
    }

    /// A ring whose radius and height depend on the angle.
    pub fn ring(self, point: impl Fn(f64) -> DVec2) -> Vec<DVec3> {
        let place = |i| {
            let angle = TAU * f64::from(i) / f64::from(self.1);
            let DVec2 {
                x: radius,
                y: height,
            } = point(angle);
            self.0
                .transform_point3((radius * DVec2::from_angle(angle)).extend(height))
        };
        (0..self.1).map(place).collect()
    }

    pub fn circle(self, radius: f64, height: f64) -> Vec<DVec3> {
        self.ring(|_| dvec2(radius, height))
    }
}

#[derive(Default)]
pub struct Solid {
    triangles: Vec<[DVec3; 3]>,
}

impl Solid {
    /// A flat face: its outline, then its holes.
    pub fn face(&mut self, loops: &[Vec<DVec3>]) {
        let outline = &loops[0];
        let spokes = outline
            .array_windows()
            .map(|[a, b]| (a - outline[0]).cross(b - outline[0]));
        let (u, v) = spokes.sum::<DVec3>().normalize().any_orthonormal_pair();
        // Turned a little, or holes that are level with each other would be bridged through their corners.
        let turn = DVec2::from_angle(0.1234);
        let points = loops.concat();
        let flat = points
            .iter()
            .map(|p| turn.rotate(dvec2(p.dot(u), p.dot(v))).to_array());
        let starts = (1..loops.len()).map(|i| loops[..i].iter().map(Vec::len).sum());
        let mut indices: Vec<usize> = Vec::new();
        earcut::Earcut::new().earcut(flat, &starts.collect::<Vec<_>>(), &mut indices);
        let triangles = indices.as_chunks::<3>().0.iter();
        self.triangles
            .extend(triangles.map(|t| t.map(|i| points[i])));
    }

    /// Joins each open curve to the next, point for point.
    pub fn sweep(&mut self, curves: &[Vec<DVec3>]) {
        for [from, to] in curves.array_windows() {
            for ([a, b], [d, c]) in from.array_windows().zip(to.array_windows()) {
                self.triangles.extend([[*a, *b, *c], [*a, *c, *d]]);
            }
        }
    }

    /// Joins each closed ring to the next.
    pub fn loft(&mut self, rings: &[Vec<DVec3>]) {
        let closed = rings.iter().map(|ring| [ring, &ring[..1]].concat());
        self.sweep(&closed.collect::<Vec<_>>());
    }

    /// Turns a profile of (radius, height). Returns its first and last rings.
    pub fn turn(&mut self, axis: Axis, profile: &[DVec2]) -> [Vec<DVec3>; 2] {
        let rings: Vec<_> = profile.iter().map(|p| axis.circle(p.x, p.y)).collect();
        self.loft(&rings);
        [rings[0].clone(), rings[rings.len() - 1].clone()]
    }

    /// Adds the mirror image of what there is so far.
    pub fn mirrored(mut self, signs: DVec3) -> Self {
        let image: Vec<_> = self
            .triangles
            .iter()
            .map(|t| t.map(|p| p * signs))
            .collect();
        self.triangles.extend(image);
        self
    }

    pub fn finish(self) -> RawMesh {
        let (mut mesh, mut numbers) = (RawMesh::default(), HashMap::new());
        for triangle in self.triangles {
            let [a, b, c] = triangle.map(|point| {
                *numbers
                    .entry((point / WELD).round().as_i64vec3())
                    .or_insert_with(|| {
                        mesh.positions.push(point);
                        mesh.positions.len() as u32 - 1
                    })
            });
            if a != b && b != c && c != a {
                mesh.triangles.push([a, b, c]);
            }
        }
        wind_outwards(&mut mesh);
        mesh
    }
}

fn wind_outwards(mesh: &mut RawMesh) {
    let edges = |[a, b, c]: [u32; 3]| [[a, b], [b, c], [c, a]];
    let mut faces_at = HashMap::<_, Vec<usize>>::new();
    for (face, &triangle) in mesh.triangles.iter().enumerate() {
        for [a, b] in edges(triangle) {
            faces_at.entry((a.min(b), a.max(b))).or_default().push(face);
        }
    }
    let mut is_wound = vec![false; mesh.triangles.len()];
    let mut stack = vec![0];
    is_wound[0] = true;
    while let Some(face) = stack.pop() {
        for [a, b] in edges(mesh.triangles[face]) {
            for &other in &faces_at[&(a.min(b), a.max(b))] {
                if !std::mem::replace(&mut is_wound[other], true) {
                    if edges(mesh.triangles[other]).contains(&[a, b]) {
                        mesh.triangles[other].reverse();
                    }
                    stack.push(other);
                }
            }
        }
    }
    let volume = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize]);
        a.dot(b.cross(c))
    };
    if mesh.triangles.iter().map(volume).sum::<f64>() < 0.0 {
        mesh.triangles
            .iter_mut()
            .for_each(|triangle| triangle.reverse());
    }
}
