//! A B-rep's word on its edges counts for more than their angles.

use drypoint_cache::LineKind;
use drypoint_import::{Join, RawMesh};
use glam::Vec3;

use crate::{assert_near, built, built_with, length, mesh_of};

/// Two faces that meet along an edge of length 2, at an angle.
fn fold(degrees: f64, join: Join) -> RawMesh {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    let positions = [
        [0.0; 3],
        [0.0, 2.0, 0.0],
        [-1.0, 1.0, 0.0],
        [cosine, 1.0, sine],
    ];
    RawMesh {
        brep_faces: vec![0, 1],
        brep_edges: vec![[0, 1]],
        brep_joins: vec![join],
        ..mesh_of(&positions, &[[0, 1, 2], [1, 0, 3]])
    }
}

#[test]
fn an_edge_is_what_the_brep_says_whatever_its_angle() {
    for degrees in [2.0, 50.0] {
        for (join, crease, tangent) in [
            (Join::Sharp, 2.0, 0.0),
            (Join::Tangent, 0.0, 2.0),
            (Join::Seam, 0.0, 0.0),
        ] {
            let built = built(&fold(degrees, join));
            assert_near(length(&built, LineKind::Crease), crease, 1e-5);
            assert_near(length(&built, LineKind::Tangent), tangent, 1e-5);
        }
    }
}

#[test]
fn vertices_have_the_true_surfaces_normals() {
    let normal = Vec3::new(0.0, 0.6, 0.8);
    let mesh = RawMesh {
        normals: vec![normal; 4],
        ..fold(10.0, Join::Sharp)
    };
    let geometry = built(&mesh).geometry;
    assert!(
        geometry
            .faces
            .iter()
            .all(|face| face.is_faceted() && !face.is_shaded_flat())
    );
    for vertex in geometry.vertices.iter() {
        assert!(vertex.normal.get().abs_diff_eq(normal, 1e-3));
    }
}

#[test]
fn a_crease_angle_keeps_its_literal_meaning() {
    let faint = built_with(&fold(10.0, Join::Sharp), Some(30.0));
    assert_eq!(length(&faint, LineKind::Crease), 0.0);
    let steep = built_with(&fold(50.0, Join::Seam), Some(30.0));
    assert_near(length(&steep, LineKind::Crease), 2.0, 1e-5);
}
