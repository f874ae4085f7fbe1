//! Marks on a deformed part are laid out on the part at rest, and each face carries its own along.
//! So they bend with the surface, and are traced once for a whole animation.

use drypoint_cache::{Geometry, Model, Part, Rest};
use glam::{Affine3A, DAffine3, Mat3A, Vec3A};

use crate::regions::Mesh;
use crate::trace::{Bounds, TracedLine, TracedPoint};

#[derive(Clone, Copy)]
pub(crate) struct Deformed<'a> {
    pub rest: &'a Rest,
    before: Mesh<'a>,
    after: Mesh<'a>,
}

impl<'a> Deformed<'a> {
    pub fn of(model: &'a Model, part: &'a Part) -> Option<Self> {
        let rest = model.pose.as_ref()?.deformed.get(&part.key)?;
        Some(Self {
            rest,
            before: Mesh::of(&rest.geometry),
            after: Mesh::of(&part.geometry),
        })
    }

    /// The geometry that a part's marks are laid out on.
    pub fn laid_on(model: &'a Model, part: &'a Part) -> &'a Geometry {
        Self::of(model, part).map_or(&part.geometry, |own| &own.rest.geometry)
    }

    /// From the part's coordinates near a face to those at rest, in the file's units.
    #[inline]
    pub fn to_rest(self, face: u32) -> DAffine3 {
        let [before, after] = [self.before, self.after].map(|mesh| frame(mesh, face).as_daffine3());
        let scale = self.rest.transform.matrix3.x_axis.length();
        DAffine3::from_scale([scale; 3].into()) * before * after.inverse()
    }

    pub fn carry(self, line: &TracedLine) -> TracedLine {
        let carry = |point: &TracedPoint| {
            let [before, after] = [self.before, self.after].map(|mesh| frame(mesh, point.face));
            // In double precision, since a face may be a sliver.
            let within = before
                .as_daffine3()
                .inverse()
                .transform_point3(point.position.as_dvec3());
            let normal = match self.after.faces[point.face as usize].is_shaded_flat() {
                true => after.matrix3.z_axis.normalize(),
                false => self.after.smooth_normal(point.face),
            };
            TracedPoint {
                position: after.transform_point3a(within.as_vec3a()),
                normal,
                ..*point
            }
        };
        TracedLine {
            points: line.points.iter().map(carry).collect(),
            number: line.number,
        }
    }

    /// The box at rest round those of `faces` that now reach into `bounds`.
    pub fn bounds_at_rest(self, faces: &[u32], bounds: Bounds) -> Bounds {
        let reaches = |&&face: &&u32| {
            let own = self
                .after
                .corners(face)
                .into_iter()
                .fold(Bounds::EMPTY, Bounds::with);
            (own.low.cmple(bounds.high) & own.high.cmpge(bounds.low)).all()
        };
        let corners = faces
            .iter()
            .filter(reaches)
            .flat_map(|&face| self.before.corners(face));
        corners.fold(Bounds::EMPTY, Bounds::with)
    }
}

/// Two sides of a face, and a normal that grows with them.
#[inline]
fn frame(mesh: Mesh, face: u32) -> Affine3A {
    let [a, b, c] = mesh.corners(face);
    let cross: Vec3A = (b - a).cross(c - a);
    Affine3A {
        matrix3: Mat3A::from_cols(b - a, c - a, cross / cross.length().sqrt()),
        translation: a,
    }
}
