use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use drypoint_gpu::{Adapter, Bindings, DeviceKind, GpuError, Graphics, Pipeline, Result, vk};
use drypoint_shaders::passes as shared;

/// The two ways through the passes. They draw the same picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The paper's: hardware depth, contours in a geometry shader, importance by MAX blending.
    Raster,
    /// The same GLSL functions in compute shaders.
    Compute,
}

impl Route {
    /// A fixed rule and never a timing, so that one device always gives the same bytes. Software
    /// and data-centre devices have little raster hardware; so, for geometry shaders, have tilers.
    pub fn for_device(adapter: &Adapter) -> Self {
        const DATA_CENTRE: [&str; 8] = [
            "A100", "A800", "H100", "H200", "H800", "B100", "B200", "Instinct",
        ];
        let is_data_centre = DATA_CENTRE.iter().any(|name| adapter.name.contains(name));
        let has_raster_hardware = adapter.kind == DeviceKind::Discrete && !is_data_centre;
        if has_raster_hardware && Self::Raster.check(adapter).is_ok() {
            Self::Raster
        } else {
            Self::Compute
        }
    }

    pub(crate) fn check(self, adapter: &Adapter) -> Result<()> {
        if self == Self::Raster && !(adapter.geometry_shaders && adapter.float_blending) {
            return Err(GpuError::Unsupported(format!(
                "{} lacks the geometry shaders or the float blending of the raster pipeline; \
                 use --pipeline compute",
                adapter.name
            )));
        }
        Ok(())
    }
}

pub(crate) const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;
pub(crate) const CLAIM_FORMAT: vk::Format = vk::Format::R32G32B32A32_SFLOAT;
pub(crate) const SURFACE_FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

/// The pipelines, each named by its file in `shaders/glsl`; a graphics one by its last stage.
const SHADERS: [&str; 26] = [
    "cull.comp",
    "depth.comp",
    "depth_bands.comp",
    "depth.vert",
    "find.comp",
    "extract.comp",
    "extract.geom",
    "polylines.comp",
    "link_pair.comp",
    "link_start.comp",
    "link_jump.comp",
    "link_curves.comp",
    "link_samples.comp",
    "visibility.comp",
    "threshold.comp",
    "density.comp",
    "density_filter.comp",
    "width.comp",
    "importance.comp",
    "importance.frag",
    "eliminate.comp",
    "mend.comp",
    "finish.comp",
    "ink.comp",
    "surface.frag",
    "show.comp",
];

/// One for each queue of clusters, where a shader is specialised for them.
type Variants = [OnceCell<Pipeline>; shared::QUEUE_BANDS as usize];

/// Builds each pipeline when a frame first uses it.
pub(crate) struct Pipelines {
    built: HashMap<&'static str, Variants>,
    /// Threads in a workgroup that shares a cluster or a band among them.
    lanes: u32,
    families: u32,
    failure: RefCell<Option<GpuError>>,
}

impl Pipelines {
    pub fn new(adapter: &Adapter) -> Self {
        Self {
            built: SHADERS
                .into_iter()
                .map(|name| (name, Variants::default()))
                .collect(),
            // A software device loads what the threads share once for each vector of them.
            lanes: if adapter.kind == DeviceKind::Software {
                8
            } else {
                shared::GROUP
            },
            families: 0,
            failure: RefCell::new(None),
        }
    }

    /// Specialises extraction for the view-dependent families among `kinds`.
    pub fn specialise(&mut self, kinds: u32) {
        let families = kinds & shared::VIEW_CURVATURE_KINDS;
        if std::mem::replace(&mut self.families, families) != families {
            for name in ["find.comp", "extract.comp", "extract.geom"] {
                self.built.insert(name, Variants::default());
            }
        }
    }

    /// The pipeline that runs over `queue`. `None` if it could not be built, which [`Self::finish`] then reports.
    pub fn get(&self, bindings: &Bindings, name: &str, queue: u32) -> Option<&Pipeline> {
        let search = if queue < shared::QUEUE_BANDS {
            queue
        } else {
            0
        };
        let cell = &self.built[name][search as usize];
        if cell.get().is_none() {
            match self.build(bindings, name, search) {
                Ok(pipeline) => drop(cell.set(pipeline)),
                Err(error) => drop(self.failure.replace(Some(error))),
            }
        }
        // After a failure, later passes would read what was never written.
        cell.get().filter(|_| self.failure.borrow().is_none())
    }

    pub fn finish(&self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn build(&self, bindings: &Bindings, name: &str, search: u32) -> Result<Pipeline> {
        let constants = &[self.lanes, self.families, search];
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
                constants,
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
            _ => return Pipeline::compute(bindings, name, constants),
        };
        Pipeline::graphics(bindings, &graphics)
    }
}
