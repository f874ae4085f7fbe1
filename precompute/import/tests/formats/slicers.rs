//! Slicer projects, boolean shapes and required extensions in a 3MF.

use drypoint_import::{RawMesh, RawScene};
use drypoint_samples::{cuboid, merge, transformed, zip_of};
use glam::{DAffine3, DVec3, dvec3};

use crate::{assert_refused, parse, path_of, volume};

fn mesh_xml(mesh: &RawMesh) -> String {
    let vertex = |p: &DVec3| format!("<vertex x='{}' y='{}' z='{}'/>", p.x, p.y, p.z);
    let triangle = |[a, b, c]: &[u32; 3]| format!("<triangle v1='{a}' v2='{b}' v3='{c}'/>");
    format!(
        "<mesh><vertices>{}</vertices><triangles>{}</triangles></mesh>",
        mesh.positions.iter().map(vertex).collect::<String>(),
        mesh.triangles.iter().map(triangle).collect::<String>()
    )
}

fn model(attributes: &str, resources: &str) -> String {
    format!(
        "<model {attributes}><resources>{resources}</resources><build><item objectid='9'/></build></model>"
    )
}

/// A plate of volume 16, and a bar that takes 1 from it where it passes through.
fn plate_and_bar() -> [RawMesh; 2] {
    [dvec3(4.0, 4.0, 1.0), dvec3(1.0, 1.0, 3.0)].map(cuboid)
}

fn names(scene: &RawScene) -> Vec<String> {
    scene
        .instances
        .iter()
        .map(|instance| path_of(scene, instance.parent))
        .collect()
}

#[test]
fn prusa_volumes_are_named_left_out_or_subtracted() {
    let [plate, bar] = plate_and_bar();
    let aside = transformed(&bar, DAffine3::from_translation(DVec3::X * 9.0));
    let mesh = merge(&[
        plate,
        aside,
        cuboid(DVec3::splat(7.0)),
        cuboid(DVec3::ONE),
        bar,
    ]);
    let volumes = [
        ("plate", "key='volume_type' value='ModelPart'"),
        ("post", "key='extruder' value='2'"),
        ("no supports", "key='volume_type' value='SupportBlocker'"),
        ("denser", "key='modifier' value='1'"),
        ("hole", "key='volume_type' value='NegativeVolume'"),
    ];
    let volume_xml = |(index, (name, more))| {
        let (first, last) = (12 * index, 12 * index + 11);
        format!(
            "<volume firstid='{first}' lastid='{last}'><metadata key='name' value='{name}'/><metadata {more}/></volume>"
        )
    };
    let volumes: String = volumes.into_iter().enumerate().map(volume_xml).collect();
    let project = |volumes: &str| {
        let settings = format!(
            "<config><object id='9'><metadata key='name' value='stand'/>{volumes}</object></config>"
        );
        let model = model("", &format!("<object id='9'>{}</object>", mesh_xml(&mesh)));
        zip_of(&[
            ("3D/3dmodel.model", &model),
            ("Metadata/Slic3r_PE_model.config", &settings),
        ])
    };
    let scene = parse("a.3mf", project(&volumes));
    assert_eq!(names(&scene), ["/stand/plate", "/stand/post"]);
    assert!((volume(&scene) - 18.0).abs() < 1e-9);
    assert_refused(
        "a.3mf",
        project(&volumes.replace("'59'", "'60'")),
        &["object 9", "60 triangles"],
    );
}

#[test]
fn bambu_parts_may_share_a_mesh_and_be_mirrored() {
    let [plate, bar] = plate_and_bar().each_ref().map(mesh_xml);
    let meshes = model(
        "",
        &format!("<object id='1'>{plate}</object><object id='2'>{bar}</object>"),
    );
    let component = |id, x_scale, x| {
        format!(
            "<component p:path='/3D/Objects/a.model' objectid='{id}' transform='{x_scale} 0 0 0 1 0 0 0 1 {x} 0 0'/>"
        )
    };
    let components = [component(1, 1, 0), component(2, -1, 1), component(2, 1, -1)].concat();
    let root = model(
        "",
        &format!("<object id='9'><components>{components}</components></object>"),
    );
    let settings = "<config><object id='9'><metadata key='name' value='lid'/>\
        <part id='1' subtype='normal_part'><metadata key='name' value='lid.stl'/></part>\
        <part id='2' subtype='negative_part'/><part id='2' subtype='modifier_part'/></object>\
        <plate><metadata key='name' value='plate 1'/></plate></config>";
    let entries = [
        ("3D/3dmodel.model", root.as_str()),
        ("3D/Objects/a.model", &meshes),
        ("Metadata/model_settings.config", settings),
    ];
    let scene = parse("a.3mf", zip_of(&entries));
    assert_eq!(
        (names(&scene), scene.instances[0].name.as_str()),
        (vec!["/lid".into()], "lid")
    );
    assert!((volume(&scene) - 15.0).abs() < 1e-9);
}

#[test]
fn boolean_shapes_are_evaluated() {
    let [plate, mut bar] = plate_and_bar();
    let package = |operation: &str, bar: &RawMesh, operand: u32| {
        let resources = format!(
            "<object id='1'>{}</object><object id='2'>{}</object><object id='9'>\
             <bo:booleanshape objectid='1' operation='{operation}'><bo:boolean objectid='{operand}'/></bo:booleanshape></object>",
            mesh_xml(&plate),
            mesh_xml(bar)
        );
        let attributes = "xmlns:bo='http://schemas.3mf.io/3dmanufacturing/booleanoperations/2023/07' requiredextensions='bo'";
        zip_of(&[("3D/3dmodel.model", &model(attributes, &resources))])
    };
    for (operation, expected) in [("union", 18.0), ("difference", 15.0), ("intersection", 1.0)] {
        assert!((volume(&parse("a.3mf", package(operation, &bar, 2))) - expected).abs() < 1e-9);
    }
    assert_refused("a.3mf", package("union", &bar, 9), &["object 9", "cycle"]);
    bar.triangles.pop();
    assert_refused(
        "a.3mf",
        package("union", &bar, 2),
        &["object 9", "not a closed solid"],
    );
}

#[test]
fn a_required_extension_that_shapes_the_model_is_refused() {
    let object = format!("<object id='9'>{}</object>", mesh_xml(&cuboid(DVec3::ONE)));
    let package = |extension: &str| {
        let attributes = format!(
            "xmlns:e='http://schemas.microsoft.com/3dmanufacturing/{extension}/2015/02' requiredextensions='e'"
        );
        zip_of(&[("3D/3dmodel.model", &model(&attributes, &object))])
    };
    assert_eq!(parse("a.3mf", package("material")).instances.len(), 1);
    assert_refused(
        "a.3mf",
        package("displacement"),
        &["requires", "displacement"],
    );
}
