mod curvature;
mod lines;
mod odd_parts;
mod saliency;

use drypoint_cache::{Geometry, Level, Shape};
use drypoint_geometry::{Params, build};
use drypoint_import::RawMesh;
use drypoint_shape::Surface;
use drypoint_shape::meyer::{Principal, Principals};
use glam::{DAffine3, Vec3};

/// A mesh as precompute sees it, and the way back to the mesh's own coordinates.
struct Part {
    geometry: Geometry,
    to_mesh: DAffine3,
}

impl Part {
    fn of(mesh: &RawMesh) -> Self {
        let built = build(mesh, &Params::default());
        Self {
            geometry: built.geometry,
            to_mesh: built.to_mesh,
        }
    }

    fn principals(&self) -> Vec<Principal> {
        let principals = Principals::new(&Surface::new(&self.geometry));
        (0..self.geometry.vertices.len())
            .map(|vertex| principals.get(vertex))
            .collect()
    }

    fn shape(&self, level: Level) -> Shape {
        let surface = Surface::new(&self.geometry);
        surface.shape(&surface.saliency(), level)
    }

    /// The mesh's units to one of the part's.
    fn scale(&self) -> f32 {
        self.to_mesh.matrix3.x_axis.length() as f32
    }

    fn in_mesh(&self, point: Vec3) -> Vec3 {
        self.to_mesh.transform_point3(point.as_dvec3()).as_vec3()
    }

    fn position(&self, vertex: usize) -> Vec3 {
        self.in_mesh(self.geometry.vertices[vertex].position)
    }
}
