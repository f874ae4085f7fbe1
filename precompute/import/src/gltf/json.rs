//! As much of glTF's JSON as a line drawing uses. What is not named here cannot stop a file from
//! being read: textures, animations, and extensions to them.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::error::{Fault, Parsed};

/// Declares objects whose every field is optional.
macro_rules! objects {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$meta])* pub $field: $type,)* }
    )*};
}

objects! {
    Versioned { asset: Asset, }
    Asset { version: serde_json::Value, }
    Root {
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        materials: Vec<Material>,
        cameras: Vec<Camera>,
        skins: Vec<Skin>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
        images: serde_json::Value,
    }
    Scene { nodes: Vec<usize>, }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        mesh: Option<usize>,
        camera: Option<usize>,
        skin: Option<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        extensions: NodeExtensions,
    }
    NodeExtensions { #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing>, }
    Instancing { attributes: InstanceAttributes, }
    InstanceAttributes {
        #[serde(rename = "TRANSLATION")] translation: Option<usize>,
        #[serde(rename = "ROTATION")] rotation: Option<usize>,
        #[serde(rename = "SCALE")] scale: Option<usize>,
    }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize>, }
    Mesh { name: Option<String>, primitives: Vec<Primitive>, }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        extensions: PrimitiveExtensions,
    }
    Attributes {
        #[serde(rename = "POSITION")] position: Option<usize>,
        #[serde(rename = "NORMAL")] normal: Option<usize>,
        #[serde(rename = "COLOR_0")] color: Option<usize>,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco>, }
    Draco { buffer_view: usize, attributes: Attributes, }
    Material {
        name: Option<String>,
        pbr_metallic_roughness: Surface,
        alpha_mode: Option<String>,
        extensions: MaterialExtensions,
    }
    MaterialExtensions { #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] glossy: Surface, }
    Surface {
        #[serde(alias = "diffuseFactor")] base_color_factor: Vec<f64>,
        #[serde(alias = "diffuseTexture")] base_color_texture: Option<IgnoredAny>,
    }
    Camera { name: Option<String>, perspective: Option<Lens>, orthographic: Lens, }
    Lens { yfov: f64, ymag: f64, znear: f64, zfar: Option<f64>, }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")] shape: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparseArray, values: SparseArray, }
    SparseArray { buffer_view: usize, byte_offset: usize, component_type: u32, }
    View {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        extensions: ViewExtensions,
    }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: String,
    }
    Buffer { uri: Option<String>, }
}

impl Material {
    /// The one that counts comes first.
    pub fn surfaces(&self) -> [&Surface; 2] {
        [&self.extensions.glossy, &self.pbr_metallic_roughness]
    }

    pub fn is_textured(&self) -> bool {
        self.surfaces()
            .iter()
            .any(|surface| surface.base_color_texture.is_some())
    }
}

/// The item that an index names.
pub fn lookup<'a, T>(items: &'a [T], index: usize, kind: &str) -> Parsed<&'a T> {
    let count = items.len();
    let missing = || Fault::whole(format!("{kind} {index} does not exist: there are {count}"));
    items.get(index).ok_or_else(missing)
}
