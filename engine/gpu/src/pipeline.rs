use std::io::Cursor;
use std::sync::Arc;

use ash::vk;

use crate::{Bindings, Gpu, GpuError, PipelineCache, Result};

pub struct Pipeline {
    gpu: Arc<Gpu>,
    pub(crate) raw: vk::Pipeline,
}

/// A graphics pipeline. It has no vertex input: shaders fetch what they need from buffers.
#[derive(Clone, Copy, Default)]
pub struct Graphics<'a> {
    /// Files of `shaders/glsl`, whose extensions give their stages.
    pub shaders: &'a [&'a str],
    /// Specialisation constants, numbered from 0.
    pub constants: &'a [u32],
    pub topology: vk::PrimitiveTopology,
    pub colors: &'a [vk::Format],
    /// For every colour target.
    pub blend: vk::PipelineColorBlendAttachmentState,
    /// The test against a `D32_SFLOAT` target, which is also written.
    pub depth: Option<vk::CompareOp>,
}

impl Pipeline {
    /// `constants` are specialisation constants, numbered from 0.
    pub fn compute(
        bindings: &Bindings,
        shader: &str,
        constants: &[u32],
        cache: Option<&PipelineCache>,
    ) -> Result<Self> {
        Self::build(&bindings.gpu, &[shader], constants, |device, stages| {
            let info = vk::ComputePipelineCreateInfo::default()
                .stage(stages[0])
                .layout(bindings.layout);
            // SAFETY: the stage and the layout outlive the call.
            unsafe { device.create_compute_pipelines(raw_of(cache), &[info], None) }
        })
    }

    pub fn graphics(
        bindings: &Bindings,
        graphics: &Graphics,
        cache: Option<&PipelineCache>,
    ) -> Result<Self> {
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(graphics.topology);
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewport_count(1)
            .scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .rasterizer_discard_enable(graphics.colors.is_empty() && graphics.depth.is_none())
            .line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(graphics.depth.is_some())
            .depth_write_enable(graphics.depth.is_some())
            .depth_compare_op(graphics.depth.unwrap_or_default());
        let blends = vec![graphics.blend; graphics.colors.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut formats =
            vk::PipelineRenderingCreateInfo::default().color_attachment_formats(graphics.colors);
        if graphics.depth.is_some() {
            formats = formats.depth_attachment_format(vk::Format::D32_SFLOAT);
        }
        Self::build(
            &bindings.gpu,
            graphics.shaders,
            graphics.constants,
            |device, stages| {
                let info = vk::GraphicsPipelineCreateInfo::default()
                    .stages(stages)
                    .vertex_input_state(&input)
                    .input_assembly_state(&assembly)
                    .viewport_state(&viewport)
                    .rasterization_state(&raster)
                    .multisample_state(&samples)
                    .depth_stencil_state(&depth)
                    .color_blend_state(&blend)
                    .dynamic_state(&dynamic)
                    .layout(bindings.layout)
                    .push_next(&mut formats);
                // SAFETY: everything that `info` points to outlives the call.
                unsafe { device.create_graphics_pipelines(raw_of(cache), &[info], None) }
            },
        )
    }

    fn build(
        gpu: &Arc<Gpu>,
        shaders: &[&str],
        constants: &[u32],
        create: impl FnOnce(&ash::Device, &[vk::PipelineShaderStageCreateInfo]) -> Created,
    ) -> Result<Self> {
        let entries: Vec<_> = (0..constants.len() as u32)
            .map(|id| vk::SpecializationMapEntry {
                constant_id: id,
                offset: 4 * id,
                size: 4,
            })
            .collect();
        let specialization = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(bytemuck::cast_slice(constants));
        let modules = shaders.iter().map(|name| Module::new(gpu, name));
        let modules = modules.collect::<Result<Vec<_>>>()?;
        let stages: Vec<_> = modules
            .iter()
            .map(|module| {
                vk::PipelineShaderStageCreateInfo::default()
                    .stage(module.stage)
                    .module(module.raw)
                    .name(c"main")
                    .specialization_info(&specialization)
            })
            .collect();
        Ok(Self {
            gpu: gpu.clone(),
            raw: create(&gpu.device, &stages).map_err(|(_, error)| error)?[0],
        })
    }
}

fn raw_of(cache: Option<&PipelineCache>) -> vk::PipelineCache {
    cache.map_or(vk::PipelineCache::null(), |cache| cache.raw)
}

type Created = std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

impl Drop for Pipeline {
    fn drop(&mut self) {
        // SAFETY: recordings borrow their pipelines until the device is done.
        unsafe { self.gpu.device.destroy_pipeline(self.raw, None) };
    }
}

struct Module<'a> {
    gpu: &'a Gpu,
    raw: vk::ShaderModule,
    stage: vk::ShaderStageFlags,
}

impl<'a> Module<'a> {
    fn new(gpu: &'a Gpu, name: &str) -> Result<Self> {
        let replaced = gpu.replaced_shaders.lock().get(name).cloned();
        let words = (replaced.as_deref().or(drypoint_shaders::spirv(name)))
            .and_then(|bytes| ash::util::read_spv(&mut Cursor::new(bytes)).ok())
            .ok_or_else(|| GpuError::Unsupported(format!("there is no SPIR-V for {name}")))?;
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        Ok(Self {
            gpu,
            // SAFETY: the code comes from our own shader compiler.
            raw: unsafe { gpu.device.create_shader_module(&info, None) }?,
            stage: match name.rsplit('.').next() {
                Some("vert") => vk::ShaderStageFlags::VERTEX,
                Some("geom") => vk::ShaderStageFlags::GEOMETRY,
                Some("frag") => vk::ShaderStageFlags::FRAGMENT,
                _ => vk::ShaderStageFlags::COMPUTE,
            },
        })
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline needs its modules only while it is being made.
        unsafe { self.gpu.device.destroy_shader_module(self.raw, None) };
    }
}
