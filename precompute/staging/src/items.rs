//! Which parts are copies of one item, as a parts list counts them.

use drypoint_cache::{Geometry, ItemCopy, Items, Model};
use rayon::prelude::*;

/// Copies whose vertices were moved into place one by one differ in area by rounding alone.
const SAME_AREA: f64 = 1e-3;

/// The model's items, in the order in which their first copies come. Copies have one shape, and one
/// name but for a number at its end, as `bolt 1` and `bolt 2` do.
pub fn items(model: &Model) -> Items {
    let of_instances = of_instances(model);
    let mut items = Items {
        names: Vec::new(),
        of_node: vec![None; model.tree.len()],
    };
    let mut firsts: Vec<&str> = Vec::new();
    for (copy, (instance, item)) in model.instances.iter().zip(of_instances).enumerate() {
        if item == firsts.len() {
            firsts.push(&instance.name);
            items.names.push(instance.name.clone());
        } else if firsts[item] != instance.name {
            items.names[item] = stem(&instance.name).into();
        }
        for &node in &instance.nodes {
            items.of_node[node] = Some(ItemCopy { item, copy });
        }
    }
    // Where numbers are all that tells items apart, each keeps that of its first copy.
    let mut counts = rustc_hash::FxHashMap::<&str, usize>::default();
    firsts
        .iter()
        .for_each(|first| *counts.entry(stem(first)).or_default() += 1);
    for (name, first) in items.names.iter_mut().zip(firsts) {
        if counts[stem(first)] > 1 {
            *name = first.into();
        }
    }
    tell_namesakes_apart(model, &mut items);
    items
}

/// Items that have one name get that of the assembly above them too.
fn tell_namesakes_apart(model: &Model, items: &mut Items) {
    let mut parents = vec![None; items.names.len()];
    for instance in model.instances.iter().rev() {
        if let Some((copy, &node)) = items.of(instance).zip(instance.nodes.first()) {
            let above = std::iter::successors(Some(node), |&own| model.tree[own].parent);
            let mut above = above.map(|own| &model.tree[own].name);
            parents[copy.item] = above
                .by_ref()
                .find(|name| **name == instance.name)
                .and(above.next());
        }
    }
    let mut namesakes = rustc_hash::FxHashMap::<_, Vec<usize>>::default();
    for (item, name) in items.names.iter().enumerate() {
        namesakes.entry(name.clone()).or_default().push(item);
    }
    for same in namesakes.into_values() {
        if same.iter().any(|&item| parents[item] != parents[same[0]]) {
            for item in same {
                items.names[item].extend(parents[item].map(|parent| format!(" ({parent})")));
            }
        }
    }
}

/// For each instance, the index of its item.
pub(crate) fn of_instances(model: &Model) -> Vec<usize> {
    let areas: Vec<f64> = model
        .parts
        .par_iter()
        .map(|part| area(&part.geometry))
        .collect();
    let key = |(index, instance): (usize, &'_ drypoint_cache::Instance)| {
        let faces = model.parts[instance.part].geometry.faces.len();
        let area = areas[instance.part] * instance.transform.matrix3.x_axis.length_squared();
        ((stem(&model.instances[index].name), faces), area, index)
    };
    let mut keys: Vec<_> = model.instances.iter().enumerate().map(key).collect();
    keys.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut groups: Vec<_> = keys
        .chunk_by(|a, b| a.0 == b.0 && b.1 - a.1 <= SAME_AREA * b.1)
        .collect();
    groups.sort_by_cached_key(|group| group.iter().map(|key| key.2).min());
    let mut items = vec![0; model.instances.len()];
    for (item, group) in groups.into_iter().enumerate() {
        group.iter().for_each(|key| items[key.2] = item);
    }
    items
}

fn area(geometry: &Geometry) -> f64 {
    let area = |corners: [u32; 3]| {
        let [a, b, c] = corners.map(|vertex| geometry.vertices[vertex as usize].position);
        f64::from((b - a).cross(c - a).length()) / 2.0
    };
    geometry.faces.iter().map(|face| area(face.corners)).sum()
}

/// A name without the number that CAD programs give each copy: `bolt:2`, `bolt<2>`, `bolt.002`,
/// `bolt (2)`, `bolt2`, or with a letter as in `bolt-L2`.
pub(crate) fn stem(name: &str) -> &str {
    let is_separator = |c: char| " _-.:#<([".contains(c);
    let closed = name.trim_end_matches(['>', ')', ']']);
    let bare = closed.trim_end_matches(|c: char| c.is_ascii_digit());
    let without_letter = bare.strip_suffix(|c: char| c.is_ascii_alphabetic());
    let stem = without_letter
        .filter(|rest| rest.ends_with(is_separator))
        .unwrap_or(bare);
    match stem.trim_end_matches(is_separator) {
        stem if stem.is_empty() || bare == closed => name,
        stem => stem,
    }
}

#[test]
fn copies_share_a_shape_and_a_name_less_its_number() {
    use drypoint_import::{RawInstance, RawScene};
    let parts = [
        ("bolt:1", 1.0),
        ("pin M6", 1.0),
        ("bolt<2>", 1.0),
        ("pin M8", 2.0),
        ("nut-L1", 3.0),
        ("nut-R2", 3.0),
    ];
    let mut scene = RawScene::default();
    for (mesh, (name, side)) in parts.into_iter().enumerate() {
        scene
            .meshes
            .push(drypoint_samples::cuboid(glam::DVec3::splat(side)));
        let transform = glam::DAffine3::from_translation(glam::DVec3::X * 9.0 * mesh as f64);
        scene.instances.push(RawInstance {
            name: name.into(),
            mesh,
            transform,
            parent: None,
        });
    }
    let model = drypoint_geometry::assemble(&scene, &Default::default());
    assert_eq!(items(&model).names, ["bolt", "pin M6", "pin M8", "nut"]);
    assert_eq!(of_instances(&model), [0, 1, 0, 2, 3, 3]);
}
