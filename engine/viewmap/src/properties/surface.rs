//! Properties of the surface under a line.

use drypoint_cache::{FaceId, HalfEdge, InstanceId, Material};
use drypoint_lines::{corner_weights, material_index, surface_color};
use glam::DVec3;

use crate::{Place, ViewMap};

impl ViewMap {
    /// The face of its part that a place lies on. A wire lies on none.
    pub fn face(&self, place: Place) -> Option<FaceId> {
        let half_edge = self.point(place.point).anchor.half_edge;
        (half_edge != HalfEdge::NONE).then(|| half_edge.face())
    }

    fn instance_at(&self, place: Place) -> InstanceId {
        self.edge(self.edge_of(place)).instance
    }

    /// The unit normals on the line's two sides, in the file's coordinates. They differ only on a
    /// crease or an intersection. On a wire they point at the eye.
    pub fn normals(&self, place: Place) -> [DVec3; 2] {
        let instance = self.instance_at(place);
        let placement = self.finder.scene.placement(instance);
        let turn = self.model().instances[instance.index()].transform.matrix3;
        let vertices = &self.finder.scene.geometry(instance).vertices;
        let back = self.finder.scene.view.lift(self.pixel(place), 0.0)
            - self.finder.scene.view.lift(self.pixel(place), 1.0);
        let to_part =
            |direction| placement.to_view.matrix3.transpose_mul_vec3(direction) / placement.scale;
        let near = match self.corner_weights(place) {
            Some((corners, _)) if self.finder.scene.flat => {
                let [a, b, c] = corners.map(|k| vertices[k].position.as_dvec3());
                (b - a).cross(c - a)
            }
            Some((corners, weights)) => {
                let weighted = |k: usize| vertices[corners[k]].normal.get().as_dvec3() * weights[k];
                let normal = weighted(0) + weighted(1) + weighted(2);
                let edge = self.edge(self.edge_of(place));
                if edge.smooth && edge.is_visible() {
                    // It is square to the line of sight and to the contour.
                    let square = to_part(self.tangent(place).extend(0.0).cross(back));
                    square * square.dot(normal).signum()
                } else {
                    normal
                }
            }
            None => to_part(back),
        };
        let far_normal = self.point(place.point).anchor.far_normal;
        let far = far_normal.map_or(near, |normal| normal.get().as_dvec3());
        [near, far].map(|normal| (turn * normal / placement.scale).normalize_or(DVec3::Z))
    }

    /// An index into the model's materials, if the face has one.
    pub fn material_index(&self, place: Place) -> Option<usize> {
        material_index(self.model(), self.instance_at(place), self.face(place)?)
    }

    pub fn material(&self, place: Place) -> Option<&Material> {
        Some(&self.model().materials[self.material_index(place)?])
    }

    /// The surface's colour as sRGB with alpha: that of its vertices, or else of its material.
    pub fn color(&self, place: Place) -> Option<[f32; 4]> {
        let face = (self.instance_at(place), self.face(place)?);
        let point = self.view().lift(self.pixel(place), self.depth(place));
        surface_color(self.model(), self.view(), face, point)
    }

    /// The vertices of the face under a place, and their shares of the nearest point of it.
    fn corner_weights(&self, place: Place) -> Option<([usize; 3], DVec3)> {
        let (face, corners) = self
            .finder
            .scene
            .face(self.instance_at(place), self.face(place)?);
        let point = self
            .finder
            .scene
            .view
            .lift(self.pixel(place), self.depth(place));
        Some((
            face.corners.map(|k| k as usize),
            corner_weights(corners, point),
        ))
    }
}
