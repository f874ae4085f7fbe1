//! One instance's mesh, as seen from the eye.

use drypoint_cache::{Cluster, Face, FaceId, HalfEdge, InstanceId, Vertex};
use glam::{DVec3, Vec4};

use crate::quartet::{normals, quartets};
use crate::scene::{Placement, Scene};

pub(crate) struct Surface<'a> {
    pub scene: &'a Scene,
    pub instance: InstanceId,
    pub placement: &'a Placement,
    pub vertices: &'a [Vertex],
    pub faces: &'a [Face],
    pub twins: &'a [[HalfEdge; 3]],
    pub clusters: &'a [Cluster],
}

impl<'a> Surface<'a> {
    pub fn new(scene: &'a Scene, instance: InstanceId) -> Self {
        let geometry = scene.geometry(instance);
        Self {
            scene,
            instance,
            placement: scene.placement(instance),
            vertices: &geometry.vertices,
            faces: &geometry.faces,
            twins: &geometry.twins,
            clusters: &geometry.clusters,
        }
    }

    #[inline]
    pub fn position(&self, vertex: u32) -> DVec3 {
        self.vertices[vertex as usize].position.as_dvec3()
    }

    #[inline]
    pub fn normal(&self, vertex: u32) -> DVec3 {
        self.vertices[vertex as usize].normal.get().as_dvec3()
    }

    #[inline]
    pub fn to_view(&self, position: DVec3) -> DVec3 {
        self.placement.to_view.transform_point3(position)
    }

    /// The vertices that a half-edge runs from and to, and the third of its face.
    #[inline]
    pub fn corners(&self, half_edge: HalfEdge) -> [u32; 3] {
        let [a, b, c] = self.faces[half_edge.face().index()].corners;
        let twice = [a, b, c, a, b];
        std::array::from_fn(|k| twice[half_edge.edge() + k])
    }

    #[inline]
    pub fn twin(&self, half_edge: HalfEdge) -> Option<HalfEdge> {
        let twin = self.twins[half_edge.face().index()][half_edge.edge()];
        (twin != HalfEdge::NONE).then_some(twin)
    }

    /// 1 if a face turns its front to the eye, -1 if its back, and 0 if it is edge on.
    #[inline]
    pub fn facing(&self, face: FaceId) -> i8 {
        let [a, b, c] = self.faces[face.index()].corners;
        let (a, b, c) = (self.position(a), self.position(b), self.position(c));
        let towards = (b - a).cross(c - a).dot(self.placement.to_eye(a));
        i8::from(towards > 0.0) - i8::from(towards < 0.0)
    }

    /// [`Self::facing`] for each face of a cluster, in single precision where that cannot differ.
    pub fn facings(&self, cluster: &Cluster) -> [i8; Cluster::MOST_FACES] {
        let faces = &self.faces[cluster.first_face as usize..][..cluster.face_count as usize];
        let (eye, weight) = (
            self.placement.eye.as_vec3(),
            self.placement.eye_weight as f32,
        );
        let width = 2.0 * cluster.radius;
        let doubt =
            8.0 * f32::EPSILON * width * width * (eye.length() + 2.0 * weight) + f32::MIN_POSITIVE;
        let (mut fronts, mut backs) = (0_u128, 0_u128);
        for (group, quartet) in quartets(faces, self.vertices).enumerate() {
            let to_eye = drypoint_lanes::Vec3x4::splat(eye) - quartet[0] * weight;
            let towards = normals(&quartet).dot(to_eye);
            fronts |= u128::from(towards.cmpgt(Vec4::splat(doubt)).bitmask()) << (4 * group);
            backs |= u128::from(towards.cmplt(Vec4::splat(-doubt)).bitmask()) << (4 * group);
        }
        let bytes = fronts.to_le_bytes();
        let mut facings = std::array::from_fn(|k| (bytes[k / 8] >> (k % 8) & 1) as i8 * 2 - 1);
        let mut unsure = !(fronts | backs);
        while let k = unsure.trailing_zeros()
            && k < cluster.face_count
        {
            facings[k as usize] = self.facing(FaceId(cluster.first_face + k));
            unsure &= unsure - 1;
        }
        facings
    }

    /// The cosine between a vertex's normal and the way to the eye. Hertzmann and Zorin's contour
    /// is where this is zero, taken as linear over each face.
    #[inline]
    pub fn smooth_facing(&self, vertex: u32) -> f64 {
        self.normal(vertex).dot(
            self.placement
                .to_eye(self.position(vertex))
                .normalize_or_zero(),
        )
    }

    /// How fast the facing grows towards the eye across a face, in the part's coordinates.
    pub fn radial_curvature(&self, face: FaceId) -> f64 {
        let corners = self.faces[face.index()].corners;
        let ([a, b, c], [ga, gb, gc]) = (
            corners.map(|k| self.position(k)),
            corners.map(|k| self.smooth_facing(k)),
        );
        let normal = (b - a).cross(c - a);
        let gradient = normal.cross((c - b) * ga + (a - c) * gb + (b - a) * gc)
            / normal.length_squared().max(f64::MIN_POSITIVE);
        gradient.dot(self.placement.to_eye(a).normalize_or_zero())
    }

    /// How far the two faces along an edge reach from it on the page, in pixels.
    pub fn widths(&self, edge: HalfEdge) -> [f64; 2] {
        let [a, b, c] = self.corners(edge);
        let d = self.twin(edge).map_or(a, |twin| self.corners(twin)[2]);
        let [a, b, c, d] = [a, b, c, d].map(|vertex| {
            let point = self.to_view(self.position(vertex));
            (self.scene.view).project(point.with_z(point.z.max(self.scene.near)))
        });
        let across = (b - a).perp().normalize_or_zero();
        [c, d].map(|apex| across.dot(apex - a).abs())
    }

    /// How far the two faces along a contour overlap on the page, where 1 is a plain fold. On a very
    /// coarse mesh, the normals of a small form such as a nose cancel out, and only this shows it.
    pub fn folding(&self, edge: HalfEdge) -> f64 {
        /// As a share of the page's height.
        const PLAIN_FOLD: f64 = 0.0016;
        let [own, other] = self.widths(edge);
        own.min(other) / (PLAIN_FOLD * f64::from(self.scene.view.size.y))
    }

    /// Whether the surface is hollow along an edge, as in a valley.
    #[inline]
    pub fn is_concave(&self, half_edge: HalfEdge, twin: HalfEdge) -> bool {
        let [a, b, c] = self.corners(half_edge).map(|k| self.position(k));
        let (normal, beyond) = (
            (b - a).cross(c - a),
            self.position(self.corners(twin)[2]) - a,
        );
        let height = normal.dot(beyond);
        // A sheet folded flat on itself is as much a ridge as a valley.
        height > 0.0 && height * height > 1e-10 * normal.length_squared() * beyond.length_squared()
    }

    /// Puts the ends of a contour's half-edge in the order that has the surface on the right.
    #[inline]
    pub fn orient<T>(&self, [from, to]: [T; 2], facings: [i8; 2]) -> [T; 2] {
        // An edge-on face has no side, so its neighbour decides, whose half-edge runs the other way.
        let is_on_left = if facings[0] == 0 {
            facings[1] <= 0
        } else {
            facings[0] > 0
        };
        match is_on_left != self.placement.mirrored {
            true => [to, from],
            false => [from, to],
        }
    }
}
