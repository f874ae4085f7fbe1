//! Autodesk FBX, binary and ASCII, through ufbx.

use std::collections::HashMap;

use drypoint_cache::{FileCamera, Material, UpAxis};
use glam::{DAffine3, DMat3, DVec3, Vec3};
use ufbx::CoordinateAxis;

use crate::error::{Fault, Parsed, quoted};
use crate::motion::{Driven, Rig};
use crate::piece::{Piece, WHITE, color_bytes, material_color, vertex_index};
use crate::pose::{Deformer, Influence, Offset, Pose, Rigged};
use crate::{
    Contents, Moment, RawInstance, RawMesh, RawScene, damage, hierarchy, limits, motion, polygon,
    text,
};

pub(crate) fn parse(bytes: &[u8], moment: Option<&Moment>) -> Parsed<Contents> {
    // Zeros end a binary file's list of records, and ASCII has no end mark, so ufbx would just stop there.
    match bytes.starts_with(b"Kaydara") {
        true => damage::check_end(bytes, damage::HOLE)?,
        false => damage::check_text(&text::decode(bytes), damage::FEWEST_IN_TEXT)?,
    }
    let file = load(bytes, moment.is_some())?;
    let clip = |(index, stack): (usize, &ufbx::Ref<ufbx::AnimStack>)| {
        motion::clip(
            index,
            &stack.element.name,
            stack.time_end - stack.time_begin,
        )
    };
    let clips: Vec<_> = file.anim_stacks.iter().enumerate().map(clip).collect();
    let clip = moment.map(|moment| motion::chosen(&clips, moment.clip.as_deref()));
    let clip = clip.transpose()?;
    let mut scene = RawScene {
        clips,
        format: if file.metadata.ascii {
            "FBX (ASCII)"
        } else {
            "FBX (binary)"
        }
        .to_owned(),
        materials: file.materials.iter().map(|m| material(m)).collect(),
        textures: crate::textures::in_fbx(&file),
        up: match file.settings.axes.up {
            CoordinateAxis::PositiveX => UpAxis::X,
            CoordinateAxis::PositiveZ => UpAxis::Z,
            _ => UpAxis::Y,
        },
        unit_mm: Some(1000.0 * file.settings.unit_meters).filter(|mm| mm.is_normal() && *mm > 0.0),
        ..RawScene::default()
    };
    // A node that is hidden at rest may be shown later.
    let may_show = clip.is_some_and(|clip| {
        let layers = file.anim_stacks[clip].layers.iter();
        let mut driven = layers.flat_map(|layer| &layer.anim_props);
        driven.any(|own| &*own.prop_name == "Visibility")
    });
    let mut reader = Reader {
        is_animated: clip.is_some(),
        ..Reader::default()
    };
    for placed in placed_nodes(&file, &mut scene.groups)? {
        let node = &file.nodes[placed.node];
        let within = |fault: Fault| fault.within("node", quoted(placed.name));
        scene
            .cameras
            .extend(camera(node, placed.name).map_err(within)?);
        if may_show || !placed.is_hidden {
            reader.add(node, &placed, &mut scene).map_err(within)?;
        }
    }
    limits::INSTANCES.check(scene.instances.len() as u64)?;
    if !file.nurbs_surfaces.is_empty() || !file.nurbs_curves.is_empty() {
        scene
            .warnings
            .push("NURBS are not read: export them as polygons".to_owned());
    }
    let Reader { nodes, rigged, .. } = reader;
    let (deformed, meshes): (Vec<_>, _) = rigged.into_iter().map(Option::unzip).unzip();
    let rig = clip.map(|clip| Rig {
        drive: Box::new(move |time| drive(&file, clip, time, &nodes, &deformed)),
        meshes,
    });
    Ok((scene, rig))
}

fn placed_nodes<'a>(
    file: &'a ufbx::Scene,
    groups: &mut Vec<drypoint_cache::Node>,
) -> Parsed<Vec<hierarchy::Placed<'a>>> {
    let nodes: Vec<_> = file.nodes.iter().map(|node| graph_node(node)).collect();
    let place = |node: usize, fault: Fault| fault.within("node", quoted(nodes[node].name));
    let roots = [file.root_node.element.typed_id as usize];
    hierarchy::flatten(&nodes, &roots, groups, place)
}

/// `nodes` has the node of each instance, and `deformed` a node of each mesh that has a deformer.
fn drive(
    file: &ufbx::Scene,
    clip: usize,
    time: f64,
    nodes: &[usize],
    deformed: &[Option<usize>],
) -> Parsed<Driven> {
    let stack = &file.anim_stacks[clip];
    let time = (stack.time_begin + time).min(stack.time_end.max(stack.time_begin));
    let file = ufbx::evaluate_scene(file, &stack.anim, time, Default::default());
    let file = file.map_err(|error| {
        let cause = quoted(&*error.description);
        Fault::whole(format!("its animation cannot be read: {cause}"))
    })?;
    let within = |index: usize, fault: Fault| {
        let fault = fault.within("node", quoted(&*file.nodes[index].element.name));
        fault.within("animation", quoted(&*stack.element.name))
    };
    let (mut cameras, mut places) = (Vec::new(), vec![None; file.nodes.len()]);
    for placed in placed_nodes(&file, &mut Vec::new())? {
        let (node, within) = (&file.nodes[placed.node], |fault| within(placed.node, fault));
        cameras.extend(camera(node, placed.name).map_err(within)?);
        let place = affine(&node.geometry_to_world).map_err(within)?;
        places[placed.node] = Some(place).filter(|_| !placed.is_hidden);
    }
    let pose = |node: &Option<usize>| match *node {
        Some(node) => pose_of(&file.nodes[node]).map_err(|fault| within(node, fault)),
        None => Ok(Pose::default()),
    };
    Ok(Driven {
        transforms: nodes.iter().map(|&node| places[node]).collect(),
        poses: deformed.iter().map(pose).collect::<Parsed<_>>()?,
        cameras,
    })
}

fn load(bytes: &[u8], is_animated: bool) -> Parsed<ufbx::SceneRoot> {
    let allocator = || ufbx::AllocatorOpts {
        memory_limit: limits::unpacked_bytes(bytes.len(), limits::MESH_RATIO).most as usize,
        ..Default::default()
    };
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        ignore_animation: !is_animated,
        ignore_embedded: true,
        skip_skin_vertices: true,
        skip_mesh_parts: true,
        file_format: ufbx::FileFormat::Fbx,
        // So that a camera looks along its own −Z, as in glTF.
        target_camera_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        ..Default::default()
    };
    ufbx::load_memory(&text::decode(bytes), options).map_err(|error| match error.type_ {
        ufbx::ErrorType::TruncatedFile => Fault::at(bytes.len(), "the file is cut short"),
        // Most of ufbx's checks have no description of their own.
        ufbx::ErrorType::Unknown => Fault::whole(
            "this is not a sound FBX: it may be cut short, or have an index out of range",
        ),
        _ => {
            let cause = format!("{} {}", error.description, error.info());
            Fault::whole(format!("this FBX cannot be read: {}", quoted(cause.trim())))
        }
    })
}

/// It has no transform, since ufbx works out each node's own by FBX's several rules of inheritance.
fn graph_node(node: &ufbx::Node) -> hierarchy::Node<'_> {
    let children = node.children.iter();
    hierarchy::Node {
        name: &node.element.name,
        children: children.map(|c| c.element.typed_id as usize).collect(),
        is_hidden: !node.visible,
        ..Default::default()
    }
}

fn camera(node: &ufbx::Node, name: &str) -> Parsed<Option<FileCamera>> {
    let Some(camera) = &node.camera else {
        return Ok(None);
    };
    let is_perspective = camera.projection_mode == ufbx::ProjectionMode::Perspective;
    Ok(hierarchy::camera(
        name,
        affine(&node.node_to_world)?,
        is_perspective.then_some(camera.field_of_view_deg.y),
        camera.orthographic_size.y,
        [camera.near_plane, camera.far_plane],
    ))
}

#[derive(Default)]
struct Reader {
    is_animated: bool,
    /// The scene's meshes by their element and materials, which a node may replace.
    slots: HashMap<(u32, Vec<u32>), usize>,
    /// For each instance.
    nodes: Vec<usize>,
    /// For each mesh that a clip may deform, its first node and the mesh as it is stored.
    rigged: Vec<Option<(usize, Rigged)>>,
}

impl Reader {
    fn add(
        &mut self,
        node: &ufbx::Node,
        placed: &hierarchy::Placed,
        scene: &mut RawScene,
    ) -> Parsed<()> {
        let Some(attribute) = node.attrib.as_ref() else {
            return Ok(());
        };
        let materials: Vec<_> = node.materials.iter().map(|m| m.element.typed_id).collect();
        let key = (attribute.element_id, materials.clone());
        if !self.slots.contains_key(&key) {
            let mut rigged = None;
            let mesh = match attribute.as_data() {
                ufbx::ElementData::Mesh(source) => {
                    let mut mesh = read_mesh(source, materials)?;
                    let textures = node.materials.iter().map(|m| &m.pbr.base_color.texture);
                    mesh.is_textured = textures.map(Option::is_some).collect();
                    if source.skin_deformers.is_empty() && source.blend_deformers.is_empty() {
                        mesh
                    } else {
                        let deformer = deformer(source)?;
                        rigged
                            .insert(Rigged { mesh, deformer })
                            .posed(&pose_of(node)?)
                    }
                }
                ufbx::ElementData::LineCurve(curve) => read_curve(curve)?,
                _ => return Ok(()),
            };
            self.slots.insert(key.clone(), scene.meshes.len());
            let rigged = rigged.filter(|_| self.is_animated);
            self.rigged.push(rigged.map(|own| (placed.node, own)));
            scene.meshes.push(mesh);
        }
        self.nodes.push(placed.node);
        scene.instances.push(RawInstance {
            name: placed.name.to_owned(),
            mesh: self.slots[&key],
            transform: affine(&node.geometry_to_world)?,
            parent: placed.group,
        });
        Ok(())
    }
}

fn keyframes(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendKeyframe> {
    let channels = mesh.blend_deformers.iter().flat_map(|own| &own.channels);
    channels.flat_map(|channel| &channel.keyframes)
}

fn clusters(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::SkinCluster> {
    let skins = mesh.skin_deformers.iter().take(1);
    skins.flat_map(|skin| &skin.clusters)
}

/// Of a node's mesh, in that node's coordinates.
fn pose_of(node: &ufbx::Node) -> Parsed<Pose> {
    let Some(mesh) = &node.mesh else {
        return Ok(Pose::default());
    };
    let from_world = affine(&node.geometry_to_world)?.inverse();
    let joint =
        |own: &ufbx::SkinCluster| hierarchy::finite(from_world * affine(&own.geometry_to_world)?);
    let weights: Vec<f64> = keyframes(mesh).map(|own| own.effective_weight).collect();
    if !weights.iter().all(|weight| weight.is_finite()) {
        return Err(Fault::whole("a shape's weight is not a finite number"));
    }
    let joints = clusters(mesh).map(joint).collect::<Parsed<_>>()?;
    Ok(Pose { weights, joints })
}

fn deformer(mesh: &ufbx::Mesh) -> Parsed<Deformer> {
    let mut deformer = Deformer::default();
    let vertex = |&index: &u32| vertex_index(index.into(), mesh.vertices.len());
    for keyframe in keyframes(mesh) {
        let shape = &keyframe.shape;
        let offset = |(number, (index, position))| {
            Ok(Offset {
                vertex: vertex(index)?,
                position: vector(position).as_vec3(),
                normal: (shape.normal_offsets.get(number))
                    .map_or(Vec3::ZERO, |n| vector(n).as_vec3()),
            })
        };
        let offsets = shape.offset_vertices.iter().zip(&shape.position_offsets);
        deformer
            .targets
            .push(offsets.enumerate().map(offset).collect::<Parsed<_>>()?);
    }
    for (cluster, joint) in clusters(mesh).zip(0..) {
        for (index, &weight) in cluster.vertices.iter().zip(&cluster.weights) {
            deformer.influences.push(Influence {
                vertex: vertex(index)?,
                joint,
                weight: weight as f32,
            });
        }
    }
    deformer.influences.sort_by_key(|own| own.vertex);
    Ok(deformer)
}

fn vector(v: &ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

fn affine(m: &ufbx::Matrix) -> Parsed<DAffine3> {
    let axes = [
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22,
    ];
    let translation = DVec3::new(m.m03, m.m13, m.m23);
    hierarchy::finite(DAffine3::from_mat3_translation(
        DMat3::from_cols_array(&axes),
        translation,
    ))
}

fn material(material: &ufbx::Material) -> Material {
    let base = &material.pbr.base_color;
    let rgb = base.value_vec4;
    Material {
        name: material.element.name.to_string(),
        color: material_color(
            base.has_value.then_some([rgb.x, rgb.y, rgb.z]),
            opacity(material),
        ),
    }
}

/// Maya varies the colour of transparency and leaves its factor at 1, Blender and 3ds Max do the
/// reverse, and most writers also state the product as `Opacity`.
fn opacity(material: &ufbx::Material) -> f64 {
    let (factor, color) = (
        &material.fbx.transparency_factor,
        &material.fbx.transparency_color,
    );
    if factor.texture.is_some() || color.texture.is_some() {
        return 1.0;
    }
    let stated = material
        .element
        .props
        .find_prop("Opacity")
        .map(|own| own.value_vec4.x);
    let tint = (color.value_vec4.x + color.value_vec4.y + color.value_vec4.z) / 3.0;
    match factor.value_vec4.x * tint {
        // Writers that know nothing of transparency set both to 1.
        1.0.. | ..=0.0 => stated.unwrap_or(1.0),
        transparency => stated
            .filter(|&stated| stated < 1.0)
            .unwrap_or(1.0 - transparency),
    }
}

fn read_mesh(source: &ufbx::Mesh, materials: Vec<u32>) -> Parsed<RawMesh> {
    limits::MATERIALS.check(materials.len() as u64)?;
    let (mut piece, mut face_materials) = (Piece::default(), Vec::new());
    piece.mesh.positions = source.vertices.iter().map(vector).collect();
    let normals = &source.vertex_normal;
    piece.mesh.normals = normals.values.iter().map(|n| vector(n).as_vec3()).collect();
    for (number, face) in source.faces.iter().enumerate() {
        let corners = face.index_begin as usize..(face.index_begin + face.num_indices) as usize;
        piece.add_polygon(&source.vertex_indices.as_ref()[corners.clone()])?;
        if normals.exists {
            piece
                .mesh
                .normal_indices
                .extend(polygon::fan(&normals.indices.as_ref()[corners]));
        }
        if materials.len() > 1 {
            let slot = source
                .face_material
                .get(number)
                .map_or(0, |&slot| slot as usize);
            face_materials.resize(
                piece.mesh.triangles.len(),
                slot.min(materials.len() - 1) as u16,
            );
        }
    }
    let colors = &source.vertex_color;
    if colors.exists {
        let color = |&first: &u32| {
            let color = colors
                .values
                .get(*colors.indices.get(first as usize)? as usize)?;
            Some(color_bytes(&[color.x, color.y, color.z, color.w], 1.0))
        };
        let firsts = source.vertex_first_index.iter();
        piece.mesh.colors = firsts.map(|first| color(first).unwrap_or(WHITE)).collect();
    }
    Ok(RawMesh {
        face_materials,
        materials,
        ..Piece::join(vec![piece]).mesh
    })
}

fn read_curve(curve: &ufbx::LineCurve) -> Parsed<RawMesh> {
    let positions: Vec<_> = curve.control_points.iter().map(vector).collect();
    let mut wires = Vec::new();
    for segment in &curve.segments {
        let indices = curve
            .point_indices
            .iter()
            .skip(segment.index_begin as usize);
        let indices = indices.take(segment.num_indices as usize);
        let checked = indices.map(|&index| vertex_index(index.into(), positions.len()));
        wires.extend(checked.collect::<Parsed<Vec<_>>>()?.array_windows::<2>());
    }
    Ok(RawMesh {
        positions,
        wires,
        ..RawMesh::default()
    })
}
