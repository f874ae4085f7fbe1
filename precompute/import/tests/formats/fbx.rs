use drypoint_samples::{cuboid, write_fbx};
use glam::{DVec3, dvec3};

use crate::{assert_refused, parse, signed_areas};

const SCENE: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: {
FBXVersion: 7400
}
GlobalSettings: {
Properties70: {
P: "UpAxis", "int", "Integer", "",2
P: "FrontAxis", "int", "Integer", "",1
P: "FrontAxisSign", "int", "Integer", "",-1
P: "UnitScaleFactor", "double", "Number", "",2.54
}
}
Objects: {
Geometry: 1, "Geometry::dart", "Mesh" {
Vertices: *12 {
a: 0,0,0,2,1,0,4,0,0,2,3,0
}
PolygonVertexIndex: *4 {
a: 0,1,2,-4
}
}
Model: 2, "Model::left", "Mesh" {
}
Model: 3, "Model::right", "Mesh" {
Properties70: {
P: "Lcl Translation", "Lcl Translation", "", "A",10,0,0
}
}
Material: 4, "Material::red", "" {
Properties70: {
P: "DiffuseColor", "Color", "", "A",1,0,0
}
}
NodeAttribute: 5, "NodeAttribute::lens", "Camera" {
Properties70: {
P: "ApertureMode", "enum", "", "",2
P: "FieldOfView", "FieldOfView", "", "A",40
}
}
Model: 6, "Model::shot", "Camera" {
}
}
Connections: {
C: "OO",2,0
C: "OO",3,0
C: "OO",6,0
C: "OO",1,2
C: "OO",1,3
C: "OO",4,2
C: "OO",4,3
C: "OO",5,6
}
"#;

#[test]
fn a_scene_keeps_its_instances_materials_camera_axes_and_unit() {
    let scene = parse("a.fbx", SCENE);
    let instances: Vec<_> = scene
        .instances
        .iter()
        .map(|i| (i.name.as_str(), i.mesh, i.transform.translation))
        .collect();
    assert_eq!(
        instances,
        [
            ("left", 0, DVec3::ZERO),
            ("right", 0, dvec3(10.0, 0.0, 0.0))
        ]
    );
    assert_eq!(signed_areas(&scene), [2.0; 4]);
    assert_eq!(scene.meshes[0].materials, [0]);
    assert_eq!(scene.materials[0].color, Some([1.0, 0.0, 0.0, 1.0]));
    assert_eq!(scene.up.vector(), DVec3::Z);
    assert!((scene.unit_mm.unwrap() - 25.4).abs() < 1e-9);
    // An FBX camera looks along its own +X.
    let camera = &scene.cameras[0];
    assert!(camera.forward.abs_diff_eq(DVec3::X, 1e-9) && camera.up.abs_diff_eq(DVec3::Y, 1e-9));
    assert_eq!((camera.name.as_str(), camera.fov), ("shot", Some(40.0)));
}

#[test]
fn the_saved_pose_bends_and_morphs_a_mesh() {
    let deformers = r#"Model: 10, "Model::bone", "LimbNode" {
Properties70: {
P: "Lcl Translation", "Lcl Translation", "", "A",0,0,5
}
}
Deformer: 11, "Deformer::skin", "Skin" {
}
Deformer: 12, "SubDeformer::bone", "Cluster" {
Indexes: *1 {
a: 0
}
Weights: *1 {
a: 1
}
Transform: *16 {
a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,-1,1
}
TransformLink: *16 {
a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,1,1
}
}
Deformer: 13, "Deformer::morph", "BlendShape" {
}
Deformer: 14, "SubDeformer::lift", "BlendShapeChannel" {
DeformPercent: 50
FullWeights: *1 {
a: 100
}
}
Geometry: 15, "Geometry::lift", "Shape" {
Indexes: *1 {
a: 3
}
Vertices: *3 {
a: 0,0,2
}
}
Model: 2, "#;
    let links = [
        (10, 0),
        (11, 1),
        (12, 11),
        (10, 12),
        (13, 1),
        (14, 13),
        (15, 14),
    ];
    let links = links
        .map(|(child, parent)| format!("C: \"OO\",{child},{parent}\n"))
        .concat();
    let text = SCENE.replace("Model: 2, ", deformers);
    let scene = parse(
        "a.fbx",
        text.replace("Connections: {\n", &format!("Connections: {{\n{links}")),
    );
    let heights: Vec<_> = scene.meshes[0].positions.iter().map(|at| at.z).collect();
    assert_eq!(heights, [4.0, 0.0, 0.0, 1.0]);
}

#[test]
fn transparency_is_a_factor_times_a_colour() {
    let is_transparent = |factor: f64, color: f64| {
        let properties = format!(
            "P: \"TransparencyFactor\", \"Number\", \"\", \"A\",{factor}\n\
             P: \"TransparentColor\", \"Color\", \"\", \"A\",{color},{color},{color}\nP: \"DiffuseColor\""
        );
        parse("a.fbx", SCENE.replace("P: \"DiffuseColor\"", &properties)).materials[0]
            .is_transparent()
    };
    assert!(is_transparent(0.9, 1.0) && is_transparent(1.0, 0.9));
    assert!(!is_transparent(1.0, 0.0) && !is_transparent(1.0, 1.0));
}

#[test]
fn faults_are_named() {
    assert_refused("a.fbx", SCENE.replace("0,1,2,-4", "0,1,9,-4"), &["index"]);
    let bytes = write_fbx(&cuboid(DVec3::ONE));
    assert_refused("a.fbx", &bytes[..bytes.len() / 2], &["cut short"]);
}

#[test]
fn a_moment_of_a_take_moves_a_node() {
    // FBX counts 46,186,158,000 ticks to a second.
    let take = r#"AnimationStack: 20, "AnimStack::slide", "" {
Properties70: {
P: "LocalStart", "KTime", "Time", "",0
P: "LocalStop", "KTime", "Time", "",92372316000
}
}
AnimationLayer: 21, "AnimLayer::base", "" {
}
AnimationCurveNode: 22, "AnimCurveNode::T", "" {
}
AnimationCurve: 23, "AnimCurve::", "" {
KeyTime: *2 {
a: 0,92372316000
}
KeyValueFloat: *2 {
a: 10,18
}
KeyAttrFlags: *1 {
a: 4
}
KeyAttrDataFloat: *4 {
a: 0,0,0,0
}
KeyAttrRefCount: *1 {
a: 2
}
}
Model: 2, "#;
    let links = "Connections: {\nC: \"OO\",21,20\nC: \"OO\",22,21\n\
        C: \"OP\",22,3,\"Lcl Translation\"\nC: \"OP\",23,22,\"d|X\"\n";
    let text = SCENE
        .replace("Model: 2, ", take)
        .replace("Connections: {\n", links);
    let clips = parse("a.fbx", &text).clips;
    assert_eq!((&*clips[0].name, clips[0].seconds), ("slide", 2.0));

    let (bytes, path) = (text.as_bytes(), "a.fbx".as_ref());
    let (rest, motion) =
        drypoint_import::parse_animated(&Default::default(), bytes, path, &mut |_, _| {}).unwrap();
    let instances = motion.scene(&rest, 0.5).unwrap().instances;
    let right = instances.into_iter().find(|own| own.name == "right");
    assert!((right.unwrap().transform.translation.x - 12.0).abs() < 1e-6);
}
