//! The passes' pipelines: only those that a frame uses are built, side by side.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::num::NonZero;
use std::sync::Arc;
use std::thread;

use drypoint_cache::{Array, KeyHasher, Stage, Store};
use drypoint_gpu::{DeviceKind, Gpu, Graphics, Pipeline, PipelineCache, Result, vk};
use drypoint_shaders::passes as shared;
use parking_lot::Mutex;

pub(crate) const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;
pub(crate) const CLAIM_FORMAT: vk::Format = vk::Format::R32G32B32A32_SFLOAT;
pub(crate) const SURFACE_FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

/// The shaders that are specialised for the families of view-dependent lines.
const BY_FAMILIES: [&str; 3] = ["find.comp", "extract.comp", "extract.geom"];
/// Those that are specialised for the features of a frame.
const BY_FEATURES: [&str; 6] = [
    "extract.comp",
    "extract.geom",
    "polylines.comp",
    "link_samples.comp",
    "visibility.comp",
    "emphasis.comp",
];

/// What a pipeline is built from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Recipe {
    /// Its file in `shaders/glsl`; of a graphics pipeline, the last stage.
    name: &'static str,
    /// The threads in a workgroup that shares a cluster or a band, the families, the queue of
    /// clusters that it searches, and the features.
    constants: [u32; 4],
}

/// A [`PipelineCache`] in the store.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
struct Compiled(Array<u8>);

impl Stage for Compiled {
    const NAME: &str = "pipelines";
}

/// Pipelines that renderers on one device have built. Those that share this build each only once.
#[derive(Clone, Default)]
pub struct SharedPipelines(Arc<Mutex<HashMap<Recipe, Arc<Pipeline>>>>);

pub(crate) struct Pipelines {
    pub shared: SharedPipelines,
    /// Those that this renderer has needed.
    built: HashMap<Recipe, Arc<Pipeline>>,
    missing: RefCell<BTreeSet<Recipe>>,
    /// The threads in a workgroup that shares a cluster or a band.
    pub lanes: u32,
    /// Of the view-dependent lines that the next frame draws.
    pub families: u32,
    /// The next frame's `WITH_` flags.
    pub features: u32,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            shared: SharedPipelines::default(),
            built: HashMap::new(),
            missing: RefCell::default(),
            // A software device loads what the threads share once for each vector of them.
            lanes: match gpu.adapter.kind {
                DeviceKind::Software => 8,
                _ => shared::GROUP,
            },
            families: 0,
            features: 0,
        }
    }

    /// The pipeline that runs over `queue`. If it is missing, the recording is to be discarded:
    /// it only names what to build.
    pub fn get(&self, name: &'static str, queue: u32) -> Option<&Pipeline> {
        let families = u32::from(BY_FAMILIES.contains(&name)) * self.families;
        let search = if queue < shared::QUEUE_BANDS {
            queue
        } else {
            0
        };
        let features = u32::from(BY_FEATURES.contains(&name)) * self.features;
        let constants = [self.lanes, families, search, features];
        let recipe = Recipe { name, constants };
        let found = self.built.get(&recipe).map(Arc::as_ref);
        if found.is_none() {
            self.missing.borrow_mut().insert(recipe);
        }
        found
    }

    pub fn are_missing(&self) -> bool {
        !self.missing.borrow().is_empty()
    }

    /// Returns whether any were missing. The driver's work is kept in `store`.
    pub fn build_missing(&mut self, gpu: &Arc<Gpu>, store: Option<&Store>) -> Result<bool> {
        let mut recipes = Vec::from_iter(self.missing.take());
        if recipes.is_empty() {
            return Ok(false);
        }
        // Others wait, since they mostly need the very pipelines that are being built.
        let mut shared = self.shared.0.lock();
        recipes.retain(|recipe| {
            let known = shared.get(recipe).map(|own| (*recipe, own.clone()));
            self.built.extend(known);
            !shared.contains_key(recipe)
        });
        if recipes.is_empty() {
            return Ok(true);
        }
        let device = KeyHasher::new("pipelines").with(&gpu.adapter.cache_id);
        let device = device.with(&[u32::from(gpu.reads_by_address())]);
        let key = (recipes.iter()).fold(device, |key, recipe| {
            key.with(recipe.spirv()).with(&recipe.constants)
        });
        let key = key.finish();
        let kept = store.and_then(|store| store.get::<Compiled>(key));
        let cache = PipelineCache::new(gpu, kept.as_ref().map_or(&[], |kept| &kept.0))?;

        let threads = thread::available_parallelism()
            .map_or(1, NonZero::get)
            .min(recipes.len());
        // The largest first, so that the threads finish together.
        recipes.sort_by_key(|recipe| recipe.spirv().len());
        let waiting = Mutex::new(recipes);
        let build_all = || -> Result<Vec<_>> {
            let taken = std::iter::from_fn(|| waiting.lock().pop());
            taken
                .map(|own| Ok((own, Arc::new(own.build(gpu, &cache)?))))
                .collect()
        };
        thread::scope(|scope| {
            let builders: Vec<_> = (0..threads).map(|_| scope.spawn(build_all)).collect();
            builders.into_iter().try_for_each(|builder| {
                let built = builder.join().expect("building does not panic");
                built.map(|built| {
                    shared.extend(built.iter().cloned());
                    self.built.extend(built)
                })
            })
        })?;
        if let (Some(store), None) = (store, kept) {
            // Without it, the next start is only slower.
            let _ = store.put(key, &Compiled(cache.bytes()?.into()));
        }
        Ok(true)
    }
}

impl Recipe {
    fn spirv(&self) -> &'static [u8] {
        drypoint_shaders::spirv(self.name).unwrap_or_default()
    }

    fn build(&self, gpu: &Arc<Gpu>, cache: &PipelineCache) -> Result<Pipeline> {
        let (name, constants) = (self.name, &self.constants);
        let replace = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA);
        let solid = Graphics {
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            depth: Some(vk::CompareOp::GREATER),
            blend: replace,
            ..Graphics::default()
        };
        let graphics = match name {
            "depth.vert" => Graphics {
                shaders: &["depth.vert"],
                ..solid
            },
            "surface.frag" => Graphics {
                shaders: &["surface.vert", "surface.frag"],
                colors: &[SURFACE_FORMAT],
                ..solid
            },
            "extract.geom" => Graphics {
                shaders: &["extract.vert", "extract.geom"],
                topology: vk::PrimitiveTopology::POINT_LIST,
                ..Graphics::default()
            },
            "importance.frag" => Graphics {
                shaders: &["importance.vert", "importance.frag"],
                topology: vk::PrimitiveTopology::TRIANGLE_STRIP,
                colors: &[CLAIM_FORMAT],
                blend: replace
                    .blend_enable(true)
                    .color_blend_op(vk::BlendOp::MAX)
                    .alpha_blend_op(vk::BlendOp::MAX),
                ..Graphics::default()
            },
            _ => return Pipeline::compute(gpu, name, constants, Some(cache)),
        };
        Pipeline::graphics(
            gpu,
            &Graphics {
                constants,
                ..graphics
            },
            Some(cache),
        )
    }
}
