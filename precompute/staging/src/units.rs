//! Parts that count and move as one: a bought motor, or the bodies of one component.

use drypoint_cache::{Face, Geometry, Instance, Model, Part, Tree, Vertex};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::items::stem;

/// What CAD programs call a solid that nobody has named.
const UNNAMED: [&str; 2] = ["body", "solid"];

/// A stand-in for `model` in which each unit is one instance, with the unit's name and all its nodes.
/// It serves to count parts and to plan their moves, and cannot be drawn.
///
/// A unit is a topmost node that `is_whole`, or a component that holds nothing but unnamed bodies.
/// A member that is not `alike` the first stays by itself.
pub fn units(
    model: &Model,
    is_whole: &[bool],
    are_alike: impl Fn(&Instance, &Instance) -> bool,
) -> Model {
    let tree = Tree::of(model);
    let is_unnamed = |&node: &usize| {
        let name = stem(&model.tree[node].name);
        tree.children(Some(node)).is_empty()
            && UNNAMED.iter().any(|own| name.eq_ignore_ascii_case(own))
    };
    let mut unit_of: Vec<Option<usize>> = Vec::with_capacity(model.tree.len());
    for (node, own) in model.tree.iter().enumerate() {
        let children = tree.children(Some(node));
        // Bodies that are all there is of a model are its parts.
        let is_component = (own.parent.is_some() || tree.children(None).len() > 1)
            && !children.is_empty()
            && children.iter().all(is_unnamed);
        let above = own.parent.and_then(|parent| unit_of[parent]);
        unit_of.push(above.or((is_whole[node] || is_component).then_some(node)));
    }
    let mut groups: Vec<(Option<usize>, Vec<&Instance>)> = Vec::new();
    let mut places = FxHashMap::default();
    for instance in &model.instances {
        let unit = instance.nodes.first().and_then(|&node| unit_of[node]);
        let place = unit.map(|unit| *places.entry(unit).or_insert(groups.len()));
        match place.and_then(|place| groups.get_mut(place)) {
            Some((_, members)) if are_alike(members[0], instance) => members.push(instance),
            Some(_) => groups.push((None, vec![instance])),
            None => groups.push((unit, vec![instance])),
        }
    }
    let joined = groups
        .par_iter()
        .map(|(_, members)| (members.len() > 1).then(|| join(model, members)));
    let joined: Vec<_> = joined.collect();
    let mut units = Model {
        instances: Vec::new(),
        ..model.clone()
    };
    for ((unit, members), joined) in groups.into_iter().zip(joined) {
        let mut instance = members[0].clone();
        if let Some((frame, part)) = joined {
            (instance.transform, instance.part) = (frame.transform, units.parts.len());
            instance.nodes = members.iter().flat_map(|own| own.nodes.clone()).collect();
            units.parts.push(part);
        }
        if let Some(unit) = unit {
            instance.name.clone_from(&model.tree[unit].name);
        }
        units.instances.push(instance);
    }
    units
}

/// The largest member, and all their faces in its coordinates.
fn join<'a>(model: &Model, members: &[&'a Instance]) -> (&'a Instance, Part) {
    let scale = |own: &Instance| own.transform.matrix3.x_axis.length();
    let larger = |a: &'a Instance, b: &'a Instance| if scale(b) > 1.01 * scale(a) { b } else { a };
    let frame = members.iter().copied().fold(members[0], larger);
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    for member in members {
        let (geometry, first) = (&model.parts[member.part].geometry, vertices.len() as u32);
        let to_frame = frame.transform.inverse() * member.transform;
        vertices.extend(geometry.vertices.iter().map(|&vertex| Vertex {
            position: to_frame.transform_point3(vertex.position.into()).as_vec3(),
            ..vertex
        }));
        let is_mirrored = to_frame.matrix3.determinant() < 0.0;
        faces.extend(geometry.faces.iter().map(|&face| {
            let [a, b, c] = face.corners.map(|corner| first + corner);
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            Face { corners, ..face }
        }));
    }
    let geometry = Geometry {
        vertices: vertices.into(),
        faces: faces.into(),
        ..Geometry::default()
    };
    let part = Part {
        geometry,
        ..Part::default()
    };
    (frame, part)
}

#[test]
fn a_component_of_unnamed_bodies_and_a_chosen_assembly_are_each_one_item() {
    use drypoint_cache::Node;
    use drypoint_import::{RawInstance, RawScene};
    let mut scene = RawScene::default();
    scene
        .meshes
        .push(drypoint_samples::cuboid(glam::DVec3::ONE));
    for (group, members) in [
        ("screw 1", ["Body1", "Body2"]),
        ("screw 2", ["Body1", "Body2"]),
        ("motor", ["case", "rotor"]),
    ] {
        for name in members {
            let place = glam::DVec3::X * 2.0 * scene.instances.len() as f64;
            scene.instances.push(RawInstance {
                name: name.into(),
                mesh: 0,
                transform: glam::DAffine3::from_translation(place),
                parent: Some(scene.groups.len()),
            });
        }
        scene.groups.push(Node {
            name: group.into(),
            parent: None,
        });
    }
    let model = drypoint_geometry::assemble(&scene, &Default::default());
    let names = |whole: &str| {
        let is_whole = Vec::from_iter(model.tree.iter().map(|node| node.name == whole));
        crate::items(&units(&model, &is_whole, |_, _| true)).names
    };
    assert_eq!(names(""), ["screw", "case", "rotor"]);
    assert_eq!(names("motor"), ["screw", "motor"]);
}
