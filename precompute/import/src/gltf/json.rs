//! As much of glTF's JSON as a line drawing uses. What is not named here cannot stop a file from
//! being read: textures, and extensions to them. Nor can an animation, until it is asked for.

use std::collections::BTreeMap;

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

/// By a name such as `POSITION`, an accessor or the id of a Draco attribute. Some writers put null
/// for one that they lack.
#[derive(Default, Deserialize)]
pub struct Attributes(BTreeMap<String, serde_json::Value>);

impl Attributes {
    pub fn get(&self, name: &str) -> Option<usize> {
        Some(self.0.get(name)?.as_u64()? as usize)
    }

    pub fn position(&self) -> Option<usize> {
        self.get("POSITION")
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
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
        extensions_required: Vec<String>,
        images: serde_json::Value,
        animations: serde_json::Value,
    }
    Animation { name: Option<String>, channels: Vec<Channel>, samplers: Vec<Sampler>, }
    Channel { sampler: usize, target: Target, }
    Target { node: Option<usize>, path: String, }
    Sampler { input: usize, output: usize, interpolation: Option<String>, }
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
        weights: Option<Vec<f64>>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
    }
    Visibility { visible: Option<bool>, }
    Instancing { attributes: InstanceAttributes, }
    InstanceAttributes {
        #[serde(rename = "TRANSLATION")] translation: Option<usize>,
        #[serde(rename = "ROTATION")] rotation: Option<usize>,
        #[serde(rename = "SCALE")] scale: Option<usize>,
    }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize>, }
    Mesh { name: Option<String>, primitives: Vec<Primitive>, weights: Vec<f64>, }
    Primitive {
        attributes: Attributes,
        targets: Vec<Attributes>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco>, }
    Draco { buffer_view: usize, attributes: Attributes, }
    Material {
        name: Option<String>,
        pbr_metallic_roughness: Surface,
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f64>,
        extensions: MaterialExtensions,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] glossy: Option<Surface>,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
    }
    Transmission { transmission_factor: f64, transmission_texture: Option<IgnoredAny>, }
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
    pub fn surfaces(&self) -> impl Iterator<Item = &Surface> {
        let glossy = self.extensions.glossy.iter();
        glossy.chain([&self.pbr_metallic_roughness])
    }

    pub fn is_textured(&self) -> bool {
        let mut surfaces = self.surfaces();
        surfaces.any(|surface| surface.base_color_texture.is_some())
    }

    /// The most that it is anywhere: a texture can only lower alpha, but it may stop transmission.
    pub fn opacity(&self) -> f64 {
        // Beside specular-glossiness, even where that leaves its alpha out, the base is only a fallback.
        let factors = self.surfaces().next().map(|s| &s.base_color_factor);
        let alpha = factors.and_then(|f| f.get(3)).copied().unwrap_or(1.0);
        let coverage = match self.alpha_mode.as_deref() {
            Some("BLEND") => alpha,
            Some("MASK") => f64::from(alpha >= self.alpha_cutoff.unwrap_or(0.5)),
            _ => 1.0,
        };
        let transmission = &self.extensions.transmission;
        match transmission.transmission_texture {
            None => coverage * (1.0 - transmission.transmission_factor),
            Some(_) => coverage,
        }
    }
}

/// The item that an index names.
pub fn lookup<'a, T>(items: &'a [T], index: usize, kind: &str) -> Parsed<&'a T> {
    let count = items.len();
    let missing = || Fault::whole(format!("{kind} {index} does not exist: there are {count}"));
    items.get(index).ok_or_else(missing)
}
