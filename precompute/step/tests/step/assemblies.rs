//! Products, their uses, units and colours.

use std::f64::consts::{PI, SQRT_2};

use drypoint_step::{Assembly, Color};
use glam::{DAffine3, DVec3};

use crate::writer::{Id, MILLIMETRE, Product, RADIAN, Writer};
use crate::*;

/// For each use of a body: the names that lead to it, where its z axis ends, and its own colour.
fn uses(assembly: &Assembly) -> Vec<(String, [i64; 3], Option<Color>)> {
    let start = |&root: &usize| (root, String::new(), DAffine3::IDENTITY);
    let (mut pending, mut found) = (Vec::from_iter(assembly.roots.iter().map(start)), Vec::new());
    while let Some((index, path, parent)) = pending.pop() {
        let node = &assembly.nodes[index];
        let path = if node.name.is_empty() {
            path
        } else {
            format!("{path}/{}", node.name)
        };
        let transform = parent * node.transform;
        let end = transform
            .transform_point3(DVec3::Z)
            .round()
            .as_i64vec3()
            .into();
        found.extend(node.body.map(|_| (path.clone(), end, node.color)));
        pending.extend(
            node.children
                .iter()
                .rev()
                .map(|&child| (child, path.clone(), transform)),
        );
    }
    found
}

/// Returns the relationship that places the part.
fn put(file: &mut Writer, part: &Product, whole: &Product, frame: Id, is_reversed: bool) -> Id {
    let origin = file.frame(DVec3::ZERO, DVec3::Z);
    let mut sides = [(&part.shape, origin), (&whole.shape, frame)];
    if is_reversed {
        sides.reverse();
    }
    let [(first, from), (second, to)] = sides;
    let transform = file.add(format!("ITEM_DEFINED_TRANSFORMATION('','',{from},{to})"));
    let relationship = file.add(format!(
        "(REPRESENTATION_RELATIONSHIP('','',{first},{second})\
         REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({transform})SHAPE_REPRESENTATION_RELATIONSHIP())"
    ));
    let usage = file.add(format!(
        "NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',{},{},$)",
        whole.definition, part.definition
    ));
    let property = file.add(format!("PRODUCT_DEFINITION_SHAPE('','',{usage})"));
    file.add(format!(
        "CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({relationship},{property})"
    ));
    relationship
}

/// A unit that is a multiple of another.
fn multiple(file: &mut Writer, factor: f64, of: &str) -> String {
    let base = file.add(of);
    let measure = file.add(format!(
        "LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE({factor}),{base})"
    ));
    format!("(CONVERSION_BASED_UNIT('',{measure})NAMED_UNIT(*))")
}

fn style(file: &mut Writer, color: &str) -> Id {
    let mut id = file.add(color);
    for wrapper in [
        "FILL_AREA_STYLE_COLOUR('',@)",
        "FILL_AREA_STYLE('',(@))",
        "SURFACE_STYLE_FILL_AREA(@)",
        "SURFACE_SIDE_STYLE('',(@))",
        "SURFACE_STYLE_USAGE(.BOTH.,@)",
        "PRESENTATION_STYLE_ASSIGNMENT((@))",
    ] {
        id = file.add(wrapper.replace('@', &id));
    }
    id
}

#[test]
fn a_part_is_stored_once_and_placed_in_each_assemblys_own_unit() {
    for is_reversed in [false, true] {
        let mut file = Writer::default();
        let (solid, inch) = (
            file.cylinder(1.0, 2.0),
            multiple(&mut file, 25.4, MILLIMETRE),
        );
        let pin = file.product(r"Geh\X\E4use", &[solid]);
        let (pair, top) = (
            file.product_in([&inch, RADIAN], "pair", &[]),
            file.product("top", &[]),
        );
        for (part, whole, origin, z) in [
            (&pin, &pair, [10.0, 0.0, 0.0], DVec3::Z),
            (&pin, &pair, [0.0, 0.0, 0.0], DVec3::Y),
            (&pair, &top, [0.0, 0.0, 7.0], DVec3::NEG_Z),
        ] {
            let frame = file.frame(origin, z);
            put(&mut file, part, whole, frame, is_reversed);
        }
        let assembly = try_read(&file.text()).unwrap();
        assert_eq!(
            (assembly.bodies.len(), assembly.protocol),
            (1, Some("AP214"))
        );
        let path = "/top/pair/Gehäuse".to_owned();
        assert_eq!(
            uses(&assembly),
            [(path.clone(), [254, 0, 6], None), (path, [0, -1, 7], None)]
        );
    }
}

#[test]
fn a_mapped_item_places_a_shape() {
    let mut file = Writer::default();
    let solid = file.cylinder(1.0, 2.0);
    let (pin, origin) = (
        file.product("pin", &[solid]),
        file.frame([0.0, 0.0, 1.0], DVec3::Z),
    );
    let map = file.add(format!("REPRESENTATION_MAP({origin},{})", pin.shape));
    let items = [3.0, 8.0].map(|x| {
        let target = file.frame([x, 0.0, 0.0], DVec3::Z);
        file.add(format!("MAPPED_ITEM('',{map},{target})"))
    });
    let top = file.product("top", &items);
    let unlisted = file.text();
    file.add(format!(
        "NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',{},{},$)",
        top.definition, pin.definition
    ));
    for text in [unlisted, file.text()] {
        let expected = [3, 8].map(|x| ("/top/pin".to_owned(), [x, 0, 0], None));
        assert_eq!(uses(&try_read(&text).unwrap()), expected);
    }
}

#[test]
fn lengths_and_angles_are_converted() {
    let mut file = Writer::default();
    let (ring, cone) = (
        file.ring(2.0, 0.0, 0.0),
        file.upright("CONICAL_SURFACE", 0.0, &[2.0, 45.0]),
    );
    let face = file.face(&cone, true, &[&[(&ring, false)]]);
    let units = [
        multiple(&mut file, 10.0, MILLIMETRE),
        multiple(&mut file, PI / 180.0, RADIAN),
    ];
    file.product_in([&units[0], &units[1]], "cone", &[face]);
    assert_covers(&mesh_of(&file.text()), 400.0 * PI * SQRT_2);
}

#[test]
fn a_face_has_its_own_colour_or_its_solids_and_a_use_may_override_both() {
    let mut file = Writer::default();
    let faces = file.cylinder_faces(1.0, 2.0);
    let solid = file.solid(&faces);
    let colors = [
        "COLOUR_RGB('',1.,0.5,0.)",
        "DRAUGHTING_PRE_DEFINED_COLOUR('cyan')",
    ];
    let [orange, cyan] = colors.map(|color| style(&mut file, color));
    let styled = file.add(format!("STYLED_ITEM('',({orange}),{solid})"));
    file.add(format!(
        "OVER_RIDING_STYLED_ITEM('',({cyan}),{},{styled})",
        faces[1]
    ));
    let (pin, top) = (
        file.product("pin", std::slice::from_ref(&solid)),
        file.product("top", &[]),
    );
    let [_, second] = [0.0, 5.0].map(|x| {
        let frame = file.frame([x, 0.0, 0.0], DVec3::Z);
        put(&mut file, &pin, &top, frame, false)
    });
    file.add(format!(
        "CONTEXT_DEPENDENT_OVER_RIDING_STYLED_ITEM('',({cyan}),{solid},{styled},({second}))"
    ));
    let (orange, cyan) = (Some([255, 128, 0, 255]), Some([0, 255, 255, 255]));
    assert_eq!(mesh_of(&file.text()).colors, [orange, cyan, orange]);
    let colors = uses(&try_read(&file.text()).unwrap())
        .into_iter()
        .map(|found| found.2);
    assert_eq!(Vec::from_iter(colors), [None, cyan]);
}

#[test]
fn a_part_may_be_in_another_file() {
    let mut file = Writer::default();
    let (pin, top) = (file.product("pin", &[]), file.product("top", &[]));
    let frame = file.frame([4.0, 0.0, 0.0], DVec3::Z);
    put(&mut file, &pin, &top, frame, false);
    let document = file.add("DOCUMENT_FILE('pin.stp','','',$,'',$)");
    file.add(format!(
        "APPLIED_DOCUMENT_REFERENCE({document},'',({}))",
        pin.definition
    ));
    let mut side_file = |name: &str| {
        assert_eq!(name, "pin.stp");
        let mut other = Writer::default();
        let solid = other.cylinder(1.0, 2.0);
        Ok(other.part(solid).into_bytes())
    };
    let assembly = drypoint_step::read(file.text().as_bytes(), &mut side_file).unwrap();
    assert_eq!(uses(&assembly), [("/top/part".to_owned(), [4, 0, 1], None)]);
    assert!(try_read(&file.text()).unwrap().warnings[0].contains("pin.stp"));
}
