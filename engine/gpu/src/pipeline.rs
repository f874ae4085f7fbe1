use std::collections::BTreeMap;
use std::io::Cursor;
use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stage};
use drypoint_shaders::{Slot, Use};

use crate::descriptors::descriptor_type;
use crate::limits::PUSH_BYTES;
use crate::schedule::Scope;
use crate::{Gpu, GpuError, PipelineCache, Result};

pub struct Pipeline {
    gpu: Arc<Gpu>,
    pub(crate) id: u64,
    raw: vk::Pipeline,
    point: vk::PipelineBindPoint,
    pub(crate) set_layout: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    /// In the order of their bindings.
    bindings: Vec<Binding>,
}

/// A use, with the stages that have it.
struct Binding {
    used: Use,
    shaders: vk::ShaderStageFlags,
    stages: Stage,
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
        gpu: &Arc<Gpu>,
        shader: &str,
        constants: &[u32],
        cache: Option<&PipelineCache>,
    ) -> Result<Self> {
        Self::build(gpu, &[shader], constants, |device, stages, layout| {
            let info = vk::ComputePipelineCreateInfo::default()
                .stage(stages[0])
                .layout(layout);
            // SAFETY: the stage and the layout outlive the call.
            unsafe { device.create_compute_pipelines(raw_of(cache), &[info], None) }
        })
    }

    pub fn graphics(
        gpu: &Arc<Gpu>,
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
            gpu,
            graphics.shaders,
            graphics.constants,
            |device, stages, layout| {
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
                    .layout(layout)
                    .push_next(&mut formats);
                // SAFETY: everything that `info` points to outlives the call.
                unsafe { device.create_graphics_pipelines(raw_of(cache), &[info], None) }
            },
        )
    }

    /// The bindings that its shaders refer to.
    pub fn uses(&self) -> impl Iterator<Item = Use> {
        self.bindings.iter().map(|binding| binding.used)
    }

    /// For each of [`Self::uses`].
    pub(crate) fn scopes(&self) -> impl Iterator<Item = Scope> {
        self.bindings.iter().map(|Binding { used, stages, .. }| {
            let flags = match (used.slot, used.writes) {
                (Slot::Uniform, _) => Flags::UNIFORM_READ,
                (_, false) => Flags::SHADER_READ,
                (_, true) => Flags::SHADER_READ | Flags::SHADER_WRITE,
            };
            Scope::new(*stages, flags)
        })
    }

    /// # Safety
    /// `commands` is recording, and `set` was made for this pipeline.
    pub(crate) unsafe fn bind(
        &self,
        commands: vk::CommandBuffer,
        set: vk::DescriptorSet,
        constants: &[u8],
    ) {
        let (device, all) = (&self.gpu.device, vk::ShaderStageFlags::ALL);
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_bind_pipeline(commands, self.point, self.raw);
            device.cmd_bind_descriptor_sets(commands, self.point, self.layout, 0, &[set], &[]);
            if !constants.is_empty() {
                device.cmd_push_constants(commands, self.layout, all, 0, constants);
            }
        }
    }

    /// All but the pipeline itself.
    fn with_layout(gpu: &Arc<Gpu>, modules: &[Module]) -> Result<Self> {
        let mut bindings = BTreeMap::new();
        for module in modules {
            for &used in &module.uses {
                let binding = bindings.entry(used.binding).or_insert(Binding {
                    used,
                    shaders: module.shader,
                    stages: module.stage,
                });
                binding.used.reads |= used.reads;
                binding.used.writes |= used.writes;
                binding.shaders |= module.shader;
                binding.stages |= module.stage;
            }
        }
        let entry = |binding: &Binding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(binding.used.binding)
                .descriptor_type(descriptor_type(binding.used.slot))
                .descriptor_count(1)
                .stage_flags(binding.shaders)
        };
        let entries: Vec<_> = bindings.values().map(entry).collect();
        let push = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::ALL)
            .size(PUSH_BYTES)];
        let mut made = Self {
            gpu: gpu.clone(),
            id: gpu.new_id(),
            raw: Default::default(),
            point: match modules[0].shader {
                vk::ShaderStageFlags::COMPUTE => vk::PipelineBindPoint::COMPUTE,
                _ => vk::PipelineBindPoint::GRAPHICS,
            },
            set_layout: Default::default(),
            layout: Default::default(),
            bindings: bindings.into_values().collect(),
        };
        // SAFETY: plain creation; `drop` frees whatever was made.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
            made.set_layout = gpu.device.create_descriptor_set_layout(&info, None)?;
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(std::slice::from_ref(&made.set_layout))
                .push_constant_ranges(&push);
            made.layout = gpu.device.create_pipeline_layout(&info, None)?;
        }
        Ok(made)
    }

    fn build(
        gpu: &Arc<Gpu>,
        shaders: &[&str],
        constants: &[u32],
        create: impl FnOnce(
            &ash::Device,
            &[vk::PipelineShaderStageCreateInfo],
            vk::PipelineLayout,
        ) -> Created,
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
                    .stage(module.shader)
                    .module(module.raw)
                    .name(c"main")
                    .specialization_info(&specialization)
            })
            .collect();
        let mut made = Self::with_layout(gpu, &modules)?;
        made.raw = create(&gpu.device, &stages, made.layout).map_err(|(_, error)| error)?[0];
        Ok(made)
    }
}

fn raw_of(cache: Option<&PipelineCache>) -> vk::PipelineCache {
    cache.map_or(vk::PipelineCache::null(), |cache| cache.raw)
}

type Created = std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

impl Drop for Pipeline {
    fn drop(&mut self) {
        // SAFETY: recordings borrow their pipelines until the device is done.
        unsafe {
            let device = &self.gpu.device;
            device.destroy_pipeline(self.raw, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}

struct Module<'a> {
    gpu: &'a Gpu,
    raw: vk::ShaderModule,
    shader: vk::ShaderStageFlags,
    stage: Stage,
    uses: Vec<Use>,
}

impl<'a> Module<'a> {
    fn new(gpu: &'a Gpu, name: &str) -> Result<Self> {
        let by_address = gpu
            .reads_by_address()
            .then(|| drypoint_shaders::by_address(name));
        let by_address = by_address.filter(|own| drypoint_shaders::spirv(own).is_some());
        let name = by_address.as_deref().unwrap_or(name);
        let replaced = gpu.replaced_shaders.lock().get(name).cloned();
        let words = (replaced.as_deref().or(drypoint_shaders::spirv(name)))
            .and_then(|bytes| ash::util::read_spv(&mut Cursor::new(bytes)).ok())
            .ok_or_else(|| GpuError::Unsupported(format!("there is no SPIR-V for {name}")))?;
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        let (shader, stage) = match name.rsplit('.').next() {
            Some("vert") => (vk::ShaderStageFlags::VERTEX, Stage::VERTEX_SHADER),
            Some("geom") => (vk::ShaderStageFlags::GEOMETRY, Stage::GEOMETRY_SHADER),
            Some("frag") => (vk::ShaderStageFlags::FRAGMENT, Stage::FRAGMENT_SHADER),
            _ => (vk::ShaderStageFlags::COMPUTE, Stage::COMPUTE_SHADER),
        };
        Ok(Self {
            gpu,
            // SAFETY: the code comes from our own shader compiler.
            raw: unsafe { gpu.device.create_shader_module(&info, None) }?,
            shader,
            stage,
            uses: drypoint_shaders::uses(&words),
        })
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline needs its modules only while it is being made.
        unsafe { self.gpu.device.destroy_shader_module(self.raw, None) };
    }
}
