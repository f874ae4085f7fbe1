use drypoint_samples::zip_of;
use glam::dvec3;

use crate::{assert_refused, parse, triangles};

const MESH: &str = "<mesh><vertices>\n<vertex x='0' y='0' z='0'/><vertex z='0' y='0' x='1'/><vertex x='0' y='1' z='0'/>\n\
    </vertices><triangles><triangle v1='0' v2='1' v3='2'/><triangle v1='2' v2='1' v3='0' p1='1'/></triangles></mesh>";

fn model(resources: &str, build: &str) -> String {
    format!("<model unit='inch'><resources>{resources}</resources><build>{build}</build></model>")
}

fn package(resources: &str) -> Vec<u8> {
    zip_of(&[(
        "3D/3dmodel.model",
        &model(resources, "<item objectid='1'/>"),
    )])
}

#[test]
fn components_in_other_parts_are_placed_named_and_coloured() {
    let relationships = "<Relationships><Relationship Type='x/3dmodel' Target='/Main%20part.model'/></Relationships>";
    let root = model(
        "<object id='1' name='nuts &amp; bolts'><components><component p:path='/3D/Nut.model' objectid='1'/>\
         <component p:path='/3D/Nut.model' objectid='1' transform='0 1 0 -1 0 0 0 0 1 5 0 0'/></components></object>",
        "<item objectid='1' transform='2 0 0 0 2 0 0 0 2 0 0 7'/>",
    );
    let colors = "<basematerials id='9'><base name='brass' displaycolor='#FF0000'/><base name='lead' displaycolor='#0000FF00'/></basematerials>";
    let nut = model(
        &format!(
            "{colors}<object id='1' pid='9' pindex='0'>{MESH}</object><object id='2'>{MESH}</object>"
        ),
        "",
    );
    let entries = [
        ("_rels/.rels", relationships),
        ("Main part.model", &root),
        ("3D/nut.model", &nut),
    ];
    let scene = parse("a.3mf", zip_of(&entries));
    assert_eq!(
        (scene.meshes.len(), scene.instances.len(), scene.unit_mm),
        (1, 2, Some(25.4))
    );
    assert_eq!(scene.instances[1].name, "nuts & bolts");
    assert_eq!(triangles(&scene)[2][1], dvec3(10.0, 2.0, 7.0));
    let mesh = &scene.meshes[0];
    let material =
        |face: usize| &scene.materials[mesh.materials[mesh.face_materials[face] as usize] as usize];
    assert_eq!(
        (material(0).name.as_str(), material(0).color),
        ("brass", Some([1.0, 0.0, 0.0, 1.0]))
    );
    assert_eq!(
        (material(1).name.as_str(), material(1).color),
        ("lead", Some([0.0, 0.0, 1.0, 0.0]))
    );
}

#[test]
fn textures_blends_and_repeated_colours_make_no_material_boundaries() {
    let colors = |second| {
        format!("<colorgroup id='9'><color color='#FF0000'/><color color='{second}'/></colorgroup>")
    };
    let texture = "<texture2dgroup id='9'><tex2coord/><tex2coord/></texture2dgroup>".to_owned();
    for (group, corners, materials) in [
        (colors("#00FF00"), "p1='1' p2='1' p3='1'", 2),
        (colors("#00FF00"), "p1='1' p2='0' p3='1'", 0),
        (colors("#FF0000"), "p1='1'", 1),
        (texture, "p1='1'", 0),
    ] {
        let mesh = MESH.replace("p1='1'", corners);
        let scene = parse(
            "a.3mf",
            package(&format!(
                "{group}<object id='1' pid='9' pindex='0'>{mesh}</object>"
            )),
        );
        assert_eq!(
            (scene.meshes[0].materials.len(), scene.materials.len()),
            (materials, materials)
        );
    }
}

#[test]
fn faults_are_named() {
    let object = |mesh: String| package(&format!("<object id='1'>{mesh}</object>"));
    assert_refused(
        "a.3mf",
        object(MESH.replace("v3='2'", "v3='3'")),
        &["3dmodel.model", "object 1", "index 3"],
    );
    assert_refused(
        "a.3mf",
        object(MESH.replace("x='1'", "x='1,5'")),
        &["line 2", "decimal comma"],
    );
    let uses = |id| {
        object(format!(
            "<components><component objectid='{id}'/></components>"
        ))
    };
    assert_refused("a.3mf", uses(1), &["object 1", "cycle"]);
    assert_refused("a.3mf", uses(2), &["object 2", "does not define"]);
}

#[test]
fn objects_that_double_at_each_level_are_refused_before_they_are_expanded() {
    let level = |id: u32| {
        let pair = format!("<component objectid='{}'/>", id + 1).repeat(2);
        format!("<object id='{id}'><components>{pair}</components></object>")
    };
    let levels: String = (1..100).map(level).collect();
    assert_refused(
        "a.3mf",
        package(&format!("{levels}<object id='100'>{MESH}</object>")),
        &["instances", "limit"],
    );
}

#[test]
fn a_part_is_refused_if_its_size_is_too_large_or_false() {
    let bytes = package(&format!("<object id='1'>{MESH}</object>"));
    let directory = bytes.windows(4).rposition(|w| w == b"PK\x01\x02").unwrap();
    for (size, words) in [
        (3u32 << 30, &["unpacked", "limit"][..]),
        (10, &["3dmodel.model"]),
    ] {
        let mut bytes = bytes.clone();
        bytes[directory + 24..][..4].copy_from_slice(&size.to_le_bytes());
        assert_refused("a.3mf", bytes, words);
    }
}
