//! Unions, differences and intersections of closed meshes, by the Manifold library's Rust port.

use glam::{DAffine3, DVec3};
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{BooleanEngine, Error, MeshGL64, OpType};

use super::xml::Tag;
use crate::RawMesh;
use crate::error::{Fault, Parsed};

#[derive(Clone, Copy)]
pub struct Operation(OpType);

impl Operation {
    pub const DIFFERENCE: Self = Self(OpType::Subtract);

    pub fn of(shape: &Tag) -> Parsed<Self> {
        match shape.get("operation").as_deref() {
            None | Some("union") => Ok(Self(OpType::Add)),
            Some("difference") => Ok(Self::DIFFERENCE),
            Some("intersection") => Ok(Self(OpType::Intersect)),
            other => Err(shape.expected("union, difference or intersection", "operation", other)),
        }
    }
}

/// A mesh, and where it stands.
pub type Operand<'a> = (&'a RawMesh, DAffine3);

/// Applies each of `others` to `base` in turn. What is left of `base` keeps its materials, and new
/// faces get its first.
pub fn combine(operation: Operation, base: Operand, others: &[Operand]) -> Parsed<RawMesh> {
    let mut result = solid(base, &base.0.face_materials)?;
    for &other in others {
        // It takes the slower, exact engine only for meshes that touch or cross themselves.
        result = result.boolean_with_engine(&solid(other, &[])?, operation.0, BooleanEngine::Auto);
    }
    let made = checked(result)?.get_mesh_gl64(-1);
    let positions = made
        .vert_properties
        .chunks_exact(made.num_prop.max(3) as usize);
    let triangles = made.tri_verts.as_chunks::<3>().0.iter();
    let slot = |&id: &u64| {
        if id < base.0.materials.len() as u64 {
            id as u16
        } else {
            0
        }
    };
    Ok(RawMesh {
        positions: positions.map(DVec3::from_slice).collect(),
        triangles: triangles
            .map(|corners| corners.map(|corner| corner as u32))
            .collect(),
        face_materials: match base.0.face_materials.is_empty() {
            true => Vec::new(),
            false => made.face_id.iter().map(slot).collect(),
        },
        materials: base.0.materials.clone(),
        ..RawMesh::default()
    })
}

/// Whether the operands' boxes overlap.
pub fn may_meet(operands: [Operand; 2]) -> bool {
    let [a, b] = operands.map(|(mesh, transform)| {
        let points = mesh
            .positions
            .iter()
            .map(|&at| transform.transform_point3(at));
        let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        points.fold(empty, |[low, high], at| [low.min(at), high.max(at)])
    });
    (a[0].cmplt(b[1]) & b[0].cmplt(a[1])).all()
}

/// Each face carries its material through the operation as its id.
fn solid((mesh, transform): Operand, materials: &[u16]) -> Parsed<Manifold> {
    let is_mirrored = transform.matrix3.determinant() < 0.0;
    let corners = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
    let place = |&position| transform.transform_point3(position).to_array();
    let mut face_id: Vec<_> = materials.iter().map(|&slot| slot.into()).collect();
    face_id.resize(mesh.triangles.len(), 0);
    checked(Manifold::from_mesh_gl64_robust(&MeshGL64 {
        num_prop: 3,
        vert_properties: mesh.positions.iter().flat_map(place).collect(),
        tri_verts: mesh
            .triangles
            .iter()
            .flat_map(corners)
            .map(u64::from)
            .collect(),
        face_id,
        ..MeshGL64::default()
    }))
}

fn checked(solid: Manifold) -> Parsed<Manifold> {
    match solid.status() {
        Error::NoError => Ok(solid),
        error => Err(Fault::whole(format!(
            "its volumes cannot be combined, since one is not a closed solid ({error:?}): repair it in the slicer"
        ))),
    }
}
