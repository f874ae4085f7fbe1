//! glTF 2.0 and GLB. Meshes are in the pose that the nodes' transforms and weights give.

mod accessor;
mod animation;
mod buffers;
mod draco;
mod json;
mod mesh;
mod meshopt;
mod skin;

use std::collections::HashMap;

use drypoint_cache::Material;
use glam::{DAffine3, DMat4, DQuat, DVec3};

use crate::error::{Fault, Parsed, Place, quoted};
use crate::files::Folder;
use crate::hierarchy::{self, Node};
use crate::motion::{self, Rig};
use crate::piece::material_color;
use crate::pose::Pose;
use crate::{Contents, Moment, RawInstance, RawScene, damage, text};
use accessor::Accessor;
use animation::{Channels, Driven};
use buffers::Buffers;
use json::{Root, lookup};
use mesh::Posed;

/// The extensions that bear on shape and are read.
const EXTENSIONS: [&str; 6] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
];
/// By convention, a word in the name of an extension that moves no vertex of the default pose.
const HARMLESS: [&str; 14] = [
    "material",
    "texture",
    "image",
    "light",
    "technique",
    "shader",
    "audio",
    "xmp",
    "animation",
    "physics",
    "collision",
    "interactivity",
    "selectability",
    "hoverability",
];

pub(crate) fn parse(
    bytes: &[u8],
    moment: Option<&Moment>,
    folder: &mut Folder,
) -> Parsed<Contents> {
    let is_binary = bytes.starts_with(b"glTF");
    let (json, embedded) = if is_binary {
        split_glb(bytes)?
    } else {
        (bytes, None)
    };
    let root = parse_json(&text::decode(json))?;
    check_extensions(&root)?;
    let buffers = Buffers::load(root, bytes.len(), embedded, folder)?;
    let root = &buffers.root;
    let mut scene = RawScene {
        format: if is_binary { "glTF (binary)" } else { "glTF" }.to_owned(),
        materials: root.materials.iter().map(material).collect(),
        textures: crate::textures::in_gltf(&root.images),
        unit_mm: Some(1000.0),
        clips: animation::clips(&buffers),
        ..RawScene::default()
    };
    let Some(moment) = moment else {
        let used = place_nodes(&buffers, &HashMap::new(), &mut scene)?;
        mesh::read_all(&buffers, &used, false, &mut scene)?;
        return Ok((scene, None));
    };
    let clip = motion::chosen(&scene.clips, moment.clip.as_deref())?;
    let name = quoted(&scene.clips[clip].name);
    let within = move |fault: Fault| fault.within("animation", &name);
    let channels = Channels::read(&buffers, clip).map_err(&within)?;
    let used = place_nodes(&buffers, &channels.at_rest(root), &mut scene)?;
    let meshes = mesh::read_all(&buffers, &used, true, &mut scene)?;
    let buffers = buffers.into_owned();
    let drive = Box::new(move |time| {
        let (driven, mut placed) = (channels.at(&buffers, time), RawScene::default());
        let used = place_nodes(&buffers, &driven.map_err(&within)?, &mut placed)?;
        let transforms = placed.instances.iter().map(|own| Some(own.transform));
        Ok(motion::Driven {
            transforms: transforms.collect(),
            cameras: placed.cameras,
            poses: used.into_iter().map(|posed| posed.pose).collect(),
        })
    });
    Ok((scene, Some(Rig { drive, meshes })))
}

fn check_extensions(root: &Root) -> Parsed<()> {
    let is_unknown = |name: &&String| {
        !EXTENSIONS.contains(&name.as_str()) && !HARMLESS.iter().any(|word| name.contains(word))
    };
    match root.extensions_required.iter().find(is_unknown) {
        Some(name) => Err(Fault::whole(format!(
            "it requires the extension {}, which is not read: export the model without it",
            quoted(name)
        ))),
        None => Ok(()),
    }
}

const OLD_VERSION: &str = "this is glTF 1.0: only glTF 2.0 is read";

/// The JSON, and the binary chunk if there is one.
fn split_glb(bytes: &[u8]) -> Parsed<(&[u8], Option<&[u8]>)> {
    let span = |at: usize, length: usize| {
        let cause = || format!("{length} bytes should follow, but the file is cut short");
        bytes
            .get(at..at + length)
            .ok_or_else(|| Fault::at(at, cause()))
    };
    let word = |at| span(at, 4).map(|b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]) as usize);
    if word(4)? < 2 {
        return Err(Fault::at(4, OLD_VERSION));
    }
    let json = span(20, word(12)?)?;
    let next = 20 + json.len();
    let has_binary = span(next + 4, 4).is_ok_and(|kind| kind == b"BIN\0");
    let binary = has_binary
        .then(|| span(next + 8, word(next)?))
        .transpose()?;
    let end = word(8)?;
    if bytes
        .get(end..)
        .is_some_and(|rest| end > 0 && rest.starts_with(b"glTF"))
    {
        return Err(damage::left_over(end, bytes.len() - end));
    }
    // Some writers pad with zeros where they should with spaces.
    Ok((&json[..damage::written_length(json)], binary))
}

fn parse_json(text: &[u8]) -> Parsed<Root> {
    let (text, _) = encoding_rs::UTF_8.decode_without_bom_handling(text);
    serde_json::from_str(&text).map_err(|error| {
        let version = serde_json::from_str(&text).map(|json::Versioned { asset }| asset.version);
        if version.is_ok_and(|version| version.to_string().trim_matches('"').starts_with('1')) {
            return Fault::whole(OLD_VERSION);
        }
        let hint = if error.is_eof() {
            ": the file is cut short"
        } else {
            ""
        };
        let place = Place::Line(error.line().max(1));
        Fault::new(place, format!("the JSON is not glTF's: {error}{hint}"))
    })
}

fn material(material: &json::Material) -> Material {
    let mut surfaces = material.surfaces();
    let factor = surfaces.find_map(|surface| surface.base_color_factor.first_chunk::<3>());
    Material {
        name: material.name.clone().unwrap_or_default(),
        color: material_color(factor.copied(), material.opacity()),
    }
}

/// Adds the instances and cameras. Returns what to read for each of the scene's meshes.
fn place_nodes(
    buffers: &Buffers,
    driven: &HashMap<usize, Driven>,
    scene: &mut RawScene,
) -> Parsed<Vec<Posed>> {
    let root = &buffers.root;
    let place = |index, fault: Fault| fault.within("node", index);
    let nodes = root.nodes.iter().enumerate();
    let nodes = nodes.map(|(index, node)| {
        graph_node(root, node, driven.get(&index)).map_err(|f| place(index, f))
    });
    let nodes = nodes.collect::<Parsed<Vec<_>>>()?;

    let (mut used, mut slots) = (Vec::new(), HashMap::new());
    let mut joints = skin::Joints::new(buffers, &nodes);
    // A node whose weights are driven has a mesh of its own, so every moment has the same meshes.
    let mut slot = |mesh, skin: Option<usize>, weights: &[f64], morphing: Option<usize>| {
        let is_plain = morphing.is_none() && weights.iter().all(|&weight| weight == 0.0);
        let weights = if is_plain { &[] } else { weights };
        let bits: Vec<_> = weights.iter().map(|weight| weight.to_bits()).collect();
        let slot = *slots
            .entry((mesh, skin, bits, morphing))
            .or_insert(used.len());
        if slot == used.len() {
            let joints = skin.map(|skin| joints.of_skin(skin)).transpose()?;
            let pose = Pose {
                weights: weights.to_vec(),
                joints: joints.unwrap_or_default(),
            };
            let is_morphing = morphing.is_some();
            used.push(Posed {
                mesh,
                pose,
                is_morphing,
            });
        }
        Parsed::Ok(slot)
    };
    for placed in hierarchy::flatten(&nodes, &roots(root)?, &mut scene.groups, place)? {
        let node = &root.nodes[placed.node];
        if let Some(index) = node.mesh.filter(|_| !placed.is_hidden) {
            let (mesh, place) = (&root.meshes[index], |fault| place(placed.node, fault));
            let skin = node.skin.filter(|_| skin::has_joints(mesh));
            let weights = driven
                .get(&placed.node)
                .and_then(|own| own.weights.as_ref());
            let morphing = weights.map(|_| placed.node);
            let weights = weights.or(node.weights.as_ref()).unwrap_or(&mesh.weights);
            let mesh = slot(index, skin, weights, morphing).map_err(place)?;
            // A skinned mesh is placed by its joints alone.
            let transform = skin.map_or(placed.transform, |_| DAffine3::IDENTITY);
            for transform in copies(buffers, node, transform).map_err(place)? {
                scene.instances.push(RawInstance {
                    name: placed.name.to_owned(),
                    mesh,
                    transform,
                    parent: placed.group,
                });
            }
        }
        if let Some(camera) = node.camera.and_then(|index| root.cameras.get(index)) {
            let numbered = format!("camera{}", scene.cameras.len() + 1);
            let name = node
                .name
                .as_ref()
                .or(camera.name.as_ref())
                .unwrap_or(&numbered);
            let lens = camera.perspective.as_ref().unwrap_or(&camera.orthographic);
            let fov = camera.perspective.as_ref().map(|p| p.yfov.to_degrees());
            let height = 2.0 * camera.orthographic.ymag.abs();
            let clip = [lens.znear, lens.zfar.unwrap_or(f64::INFINITY)];
            let name = hierarchy::short(name);
            let camera = hierarchy::camera(name, placed.transform, fov, height, clip);
            scene.cameras.extend(camera);
        }
    }
    // A library of meshes, with no nodes to place them.
    if root.nodes.is_empty() {
        for (index, mesh) in root.meshes.iter().enumerate() {
            scene.instances.push(RawInstance {
                name: hierarchy::short(mesh.name.as_deref().unwrap_or_default()).to_owned(),
                mesh: slot(index, None, &mesh.weights, None)?,
                transform: DAffine3::IDENTITY,
                parent: None,
            });
        }
    }
    Ok(used)
}

/// The default scene's nodes, or the first scene's, or else those that have no parent.
fn roots(root: &Root) -> Parsed<Vec<usize>> {
    let scene = match root.scene.filter(|_| !root.scenes.is_empty()) {
        Some(index) => Some(lookup(&root.scenes, index, "scene")?),
        None => root.scenes.first(),
    };
    if let Some(scene) = scene {
        let exists = |&node: &usize| lookup(&root.nodes, node, "node").map(|_| node);
        return scene.nodes.iter().map(exists).collect();
    }
    Ok(parentless(root))
}

fn parentless(root: &Root) -> Vec<usize> {
    let mut is_root = vec![true; root.nodes.len()];
    for &child in root.nodes.iter().flat_map(|node| &node.children) {
        is_root[child] = false;
    }
    (0..is_root.len()).filter(|&node| is_root[node]).collect()
}

fn graph_node<'a>(
    root: &'a Root,
    node: &'a json::Node,
    driven: Option<&Driven>,
) -> Parsed<Node<'a>> {
    for &child in &node.children {
        lookup(&root.nodes, child, "node")?;
    }
    let mesh = node
        .mesh
        .map(|mesh| lookup(&root.meshes, mesh, "mesh"))
        .transpose()?;
    let name = node
        .name
        .as_ref()
        .or(mesh.and_then(|mesh| mesh.name.as_ref()));
    Ok(Node {
        name: name.map_or("", String::as_str),
        transform: match node.matrix {
            Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(&matrix)),
            None => compose(
                driven
                    .and_then(|own| own.translation)
                    .or(Some(node.translation)),
                driven.and_then(|own| own.rotation).or(node.rotation),
                driven.and_then(|own| own.scale).or(node.scale),
            ),
        },
        children: node.children.clone(),
        is_hidden: node.extensions.visibility.visible == Some(false),
        instances: if mesh.is_some() {
            copy_count(root, node)? as u64
        } else {
            0
        },
    })
}

fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DAffine3 {
    // A rotation that was rounded would otherwise scale unevenly.
    let rotation = rotation.and_then(|q| glam::DVec4::from(q).try_normalize());
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.map_or(DVec3::ZERO, DVec3::from),
    )
}

/// The accessors of translation, rotation and scale by which a node repeats its mesh.
fn instancing(node: &json::Node) -> [Option<usize>; 3] {
    let attributes = node.extensions.instancing.as_ref().map(|i| &i.attributes);
    attributes.map_or([None; 3], |a| [a.translation, a.rotation, a.scale])
}

fn copy_count(root: &Root, node: &json::Node) -> Parsed<usize> {
    match instancing(node).into_iter().flatten().next() {
        Some(accessor) => Ok(lookup(&root.accessors, accessor, "accessor")?.count),
        None => Ok(1),
    }
}

fn copies(buffers: &Buffers, node: &json::Node, transform: DAffine3) -> Parsed<Vec<DAffine3>> {
    let count = copy_count(&buffers.root, node)?;
    let open = |index: Option<usize>| index.map(|i| Accessor::open(buffers, i, count)).transpose();
    let [translation, rotation, scale] = instancing(node).map(open);
    let (translation, rotation, scale) = (translation?, rotation?, scale?);
    let copy = |i| {
        let vector = |accessor: &Option<Accessor>| accessor.as_ref().map(|a| a.get(i));
        let rotation = rotation.as_ref().map(|a| a.get(i));
        hierarchy::finite(transform * compose(vector(&translation), rotation, vector(&scale)))
    };
    (0..count).map(copy).collect()
}
