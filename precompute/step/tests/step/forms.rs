//! The other forms that a body may take: voids, sheets, facets, tessellations and curves.

use std::f64::consts::{PI, TAU};

use drypoint_step::Join;
use glam::DVec3;

use crate::writer::Writer;
use crate::*;

#[test]
fn a_void_faces_inward() {
    let mut file = Writer::default();
    let [outer, inner] = [3.0, 2.0].map(|radius| {
        let sphere = file.upright("SPHERICAL_SURFACE", 0.0, &[radius]);
        let face = file.face(&sphere, true, &[]);
        file.add(format!("CLOSED_SHELL('',({face}))"))
    });
    let void = file.add(format!("ORIENTED_CLOSED_SHELL('',*,{inner},.F.)"));
    let solid = file.add(format!("BREP_WITH_VOIDS('',{outer},({void}))"));
    assert_solid(&mesh_of(&file.part(solid)), 52.0 * PI, 76.0 * PI / 3.0);
}

#[test]
fn sheets_that_share_no_edges_are_sewn() {
    let mut file = Writer::default();
    let faces = [0, 1, 2].map(|face| file.cylinder_faces(3.0, 10.0)[face].clone());
    let sheet = file.sheet(&faces);
    let text = file.part(sheet);
    assert!(!try_read(&text).unwrap().bodies[0].is_solid);
    let mesh = mesh_of(&text);
    assert_solid(&mesh, 78.0 * PI, 90.0 * PI);
    assert_near(joined_length(&mesh, Join::Sharp), 12.0 * PI, 1e-3);
}

#[test]
fn a_trimmed_surface_is_a_face() {
    let mut file = Writer::default();
    let tube = file.upright("CYLINDRICAL_SURFACE", 0.0, &[3.0]);
    let trough = file.add(format!(
        "RECTANGULAR_TRIMMED_SURFACE('',{tube},0.,{PI},1.,5.,.T.,.T.)"
    ));
    let (plane, circle) = (
        file.upright("PLANE", 9.0, &[]),
        file.upright("CIRCLE", 9.0, &[2.0]),
    );
    let segment = file.add(format!(
        "COMPOSITE_CURVE_SEGMENT(.CONTINUOUS.,.T.,{circle})"
    ));
    let rim = file.add(format!("OUTER_BOUNDARY_CURVE('',({segment}),.F.)"));
    let disc = file.add(format!("CURVE_BOUNDED_SURFACE('',{plane},({rim}),.F.)"));
    let set = file.add(format!("GEOMETRIC_SET('',({trough},{disc},{plane}))"));
    assert_covers(&mesh_of(&file.part(set)), 16.0 * PI);
}

const TETRAHEDRON: [DVec3; 4] = [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z];

#[test]
fn facets_are_a_plain_mesh() {
    let mut file = Writer::default();
    let points = TETRAHEDRON.map(|corner| file.point(corner));
    let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]].map(|corners| {
        let path = file.add(format!(
            "POLY_LOOP('',({}))",
            corners.map(|at| &*points[at]).join(",")
        ));
        let bound = file.add(format!("FACE_OUTER_BOUND('',{path},.T.)"));
        file.add(format!("FACE('',({bound}))"))
    });
    let solid = file.solid(&faces);
    let mesh = mesh_of(
        &file
            .part(solid)
            .replace("MANIFOLD_SOLID_BREP", "FACETED_BREP"),
    );
    assert_solid(&mesh, 1.5 + 0.75f64.sqrt(), 1.0 / 6.0);
    assert!(mesh.edges.is_none());
}

#[test]
fn a_tessellation_has_triangles_strips_and_fans() {
    for faces in [
        &["TRIANGULATED_FACE('',#1,4,(),$,(),((1,3,2),(1,2,4),(1,4,3),(2,3,4)))"][..],
        &["COMPLEX_TRIANGULATED_SURFACE_SET('',#1,4,(),(),((1,3,2,4,1,3)),())"],
        &[
            "COMPLEX_TRIANGULATED_FACE('',#1,4,(),$,(),(),((1,3,2,4,3)))",
            "TRIANGULATED_FACE('',#1,3,((1.,1.,1.)),$,(2,3,4),((1,2,3)))",
        ],
    ] {
        let mut file = Writer::default();
        file.add("COORDINATES_LIST('',4,((0.,0.,0.),(1.,0.,0.),(0.,1.,0.),(0.,0.,1.)))");
        let faces = Vec::from_iter(faces.iter().map(|&face| file.add(face))).join(",");
        let solid = file.add(format!("TESSELLATED_SOLID('',({faces}),$)"));
        let mesh = mesh_of(&file.part(solid));
        assert_eq!((mesh.triangles.len(), border_length(&mesh)), (4, 0.0));
        assert_near(volume(&mesh), 1.0 / 6.0, 1e-12);
    }
}

fn curve_length(curve: impl Fn(&mut Writer) -> String) -> f64 {
    let mut file = Writer::default();
    let curve = curve(&mut file);
    let set = file.add(format!("GEOMETRIC_CURVE_SET('',({curve}))"));
    let mesh = mesh_of(&file.part(set));
    mesh.wires.iter().map(|&ends| length(&mesh, ends)).sum()
}

#[test]
fn every_kind_of_curve_has_its_length() {
    for (name, sizes, [from, to], sense, expected) in [
        ("CIRCLE", &[2.0][..], [1.0, 2.0], ".F.", 2.0 * (TAU - 1.0)),
        ("ELLIPSE", &[5.0, 3.0], [0.0, PI], ".T.", 12.7635),
        ("PARABOLA", &[1.0], [0.0, 1.0], ".T.", 2.2956),
        ("HYPERBOLA", &[1.0, 1.0], [0.0, 1.0], ".T.", 1.3170),
    ] {
        let trimmed = |file: &mut Writer| {
            let basis = file.upright(name, 0.0, sizes);
            let trims = format!("(PARAMETER_VALUE({from:?})),(PARAMETER_VALUE({to:?}))");
            file.add(format!(
                "TRIMMED_CURVE('',{basis},{trims},{sense},.PARAMETER.)"
            ))
        };
        assert_near(curve_length(trimmed), expected, 1e-3);
    }
    // Each is the same parabola, but for the uniform one, which starts and ends halfway along the legs.
    for (name, expected) in [
        ("BEZIER", 2.2956),
        ("QUASI_UNIFORM", 2.2956),
        ("UNIFORM", 1.1478),
    ] {
        let spline = |file: &mut Writer| {
            let points = [[0.0, 0.0], [1.0, 1.0], [2.0, 0.0]].map(|[x, y]| file.point([x, y, 0.0]));
            file.add(format!(
                "{name}_CURVE('',2,({}),.UNSPECIFIED.,.F.,.F.)",
                points.join(",")
            ))
        };
        assert_near(curve_length(spline), expected, 2e-3);
    }
    assert_near(
        curve_length(|file| file.polyline(&TETRAHEDRON)),
        1.0 + 8f64.sqrt(),
        1e-12,
    );
}

#[test]
fn beside_faces_curves_are_construction_lines() {
    let mut file = Writer::default();
    let (solid, line) = (file.cylinder(3.0, 10.0), file.polyline(&TETRAHEDRON));
    let set = file.add(format!("GEOMETRIC_CURVE_SET('',({line}))"));
    file.product("part", &[solid, set]);
    assert!(mesh_of(&file.text()).wires.is_empty());
}

#[test]
fn a_solid_needs_no_product() {
    let mut file = Writer::default();
    file.cylinder(3.0, 10.0);
    assert_near(mesh_of(&file.text()).area, 78.0 * PI, 1e-4);
}
