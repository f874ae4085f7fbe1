use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3};
use rkyv::with::Skip;
use rkyv::{Archive, Deserialize, Serialize};

use crate::{
    AsBytes, EntryKey, Geometry, Intersections, Items, Level, Lines, Lod, LodMesh, Pose, Trail,
};

/// A model as the engine sees it: parts, their instances, and whichever stages were asked for.
/// Cloning shares the arrays. Its archive leaves out the stages, which are entries of their own.
#[derive(Clone, Debug, Default, Archive, Serialize, Deserialize)]
pub struct Model {
    pub parts: Vec<Part>,
    pub instances: Vec<Instance>,
    /// The names by which people choose parts. A parent comes before its children.
    pub tree: Vec<Node>,
    /// The nodes of `tree` that number a part's bodies, and that the file does not name. In order.
    pub body_nodes: Vec<usize>,
    pub materials: Vec<Material>,
    pub cameras: Vec<FileCamera>,
    #[rkyv(with = Skip)]
    pub intersections: Option<Intersections>,
    /// The box round everything, in the file's coordinates.
    #[rkyv(with = AsBytes)]
    pub bounds: [DVec3; 2],
    /// The box round what a drawing is of: everything but a backdrop or a stray part that dwarfs the
    /// rest. Sizes and tolerances follow this one.
    #[rkyv(with = AsBytes)]
    pub subject: [DVec3; 2],
    pub up: UpAxis,
    /// Millimetres to one of the file's units, where the file says.
    pub unit_mm: Option<f64>,
    pub report: Report,
    /// Staging lists them for a drawing that numbers its parts.
    #[rkyv(with = Skip)]
    pub items: Items,
    /// Of the parts that staging has moved.
    #[rkyv(with = Skip)]
    pub trails: Vec<Trail>,
    /// Present in a moment of an animation, and where a program has given new positions.
    #[rkyv(with = Skip)]
    pub pose: Option<Arc<Pose>>,
}

impl Model {
    /// The diagonal of [`Self::subject`].
    pub fn size(&self) -> f64 {
        self.subject[0].distance(self.subject[1])
    }

    /// The report's, and those of the later stages that have been added.
    pub fn warnings(&self) -> Vec<&str> {
        const TANGLE: &str = "surfaces pass through each other too often to trace: \
            some or all intersection lines are left out";
        let within = self.parts.iter().flat_map(|part| &part.intersections);
        let mut crossings = within.chain(self.intersections.iter().map(|between| &between.lines));
        let tangle = crossings.any(|lines| lines.is_abandoned).then_some(TANGLE);
        let warnings = self.report.warnings.iter().map(String::as_str);
        warnings.chain(tangle).collect()
    }
}

#[derive(Clone, Debug, Default, Archive, Serialize, Deserialize)]
pub struct Part {
    /// Parts with one key have one geometry, and the same later stages.
    pub key: EntryKey,
    #[rkyv(with = Skip)]
    pub geometry: Geometry,
    /// For each of [`Face::material`](crate::Face::material), an index into [`Model::materials`].
    pub materials: Vec<u32>,
    /// Where the part passes through itself.
    #[rkyv(with = Skip)]
    pub intersections: Option<Lines>,
    #[rkyv(with = Skip)]
    pub lod_meshes: BTreeMap<Lod, LodMesh>,
}

/// The later stages that a drawing uses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// [`Part::intersections`] and [`Model::intersections`].
    pub intersections: bool,
    /// By index of part, each with the levels of its shapes. With any, it has saliency too.
    pub lod_meshes: BTreeMap<(usize, Lod), BTreeSet<Level>>,
}

#[derive(Clone, Debug, Archive, Serialize, Deserialize)]
pub struct Instance {
    pub name: String,
    /// Index into [`Model::parts`].
    pub part: usize,
    /// From the part's coordinates to the file's. It keeps angles, and may mirror.
    #[rkyv(with = AsBytes)]
    pub transform: DAffine3,
    /// What it is in [`Model::tree`]: one node for each of its part's regions, so mostly just one.
    pub nodes: Vec<usize>,
    /// It is drawn, but hides nothing. Staging sets this from the materials.
    pub is_transparent: bool,
}

/// A name in the tree of parts. It stands for the instances and regions that refer to it, and for
/// all that its children stand for.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Serialize, Deserialize)]
pub struct Node {
    pub name: String,
    /// Index into [`Model::tree`].
    pub parent: Option<usize>,
}

#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct InstanceId(pub u32);

impl InstanceId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, Default, PartialEq, Archive, Serialize, Deserialize)]
pub struct Material {
    pub name: String,
    /// sRGB with alpha, from 0 to 1.
    pub color: Option<[f32; 4]>,
}

impl Material {
    /// More light passes through it than not, as through glass.
    pub fn is_transparent(&self) -> bool {
        self.color.is_some_and(|color| color[3] < 0.5)
    }
}

/// A camera that the file holds, in the file's coordinates.
#[derive(Clone, Debug, PartialEq, Archive, Serialize, Deserialize)]
pub struct FileCamera {
    pub name: String,
    #[rkyv(with = AsBytes)]
    pub eye: DVec3,
    #[rkyv(with = AsBytes)]
    pub forward: DVec3,
    #[rkyv(with = AsBytes)]
    pub up: DVec3,
    /// The vertical angle in degrees, or `None` for a parallel view.
    pub fov: Option<f64>,
    /// The height of a parallel view.
    pub height: f64,
    /// The distances along `forward` between which it sees. The far one may be infinite.
    pub clip: [f64; 2],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Serialize, Deserialize)]
pub enum UpAxis {
    X,
    #[default]
    Y,
    Z,
}

impl UpAxis {
    pub fn vector(self) -> DVec3 {
        DVec3::AXES[self as usize]
    }
}

/// One of a file's animations.
#[derive(Clone, Debug, PartialEq, Archive, Serialize, Deserialize)]
pub struct Clip {
    pub name: String,
    pub seconds: f64,
}

impl Clip {
    /// The index of the clip that is called `name`, or with no name that of the first.
    pub fn find(clips: &[Self], name: Option<&str>) -> Option<usize> {
        (clips.iter()).position(|clip| name.is_none_or(|name| name == clip.name))
    }
}

/// What was found in the file, and what was mended.
#[derive(Clone, Debug, Default, PartialEq, Archive, Serialize, Deserialize)]
pub struct Report {
    pub format: String,
    /// As stored, before clean-up: an n-gon counts n - 2, and every instance counts.
    pub triangles: u64,
    /// The box round those triangles, in the file's coordinates.
    #[rkyv(with = AsBytes)]
    pub bounds: [DVec3; 2],
    /// How many solids a CAD model has, counting every instance.
    pub solids: Option<u64>,
    /// The area of its true faces, likewise.
    pub area: Option<f64>,
    /// How far its edges' chords may stray, if a finer tessellation would be any closer.
    pub tolerance: Option<f64>,
    /// Counts by what they count, such as "duplicate faces dropped".
    pub findings: BTreeMap<String, u64>,
    pub warnings: Vec<String>,
    pub clips: Vec<Clip>,
    /// The names that the file gives to runs of a mesh's faces, such as an OBJ's groups and objects.
    pub groups: Vec<String>,
}
