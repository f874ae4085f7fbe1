use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};
use bytemuck::Pod;

use crate::{Bindings, Buffer, Commands, Pipeline, Target};

/// Records work that runs in order: each command sees all that those before it wrote. A frame's
/// passes form one chain, so a finer barrier would let nothing more overlap.
///
/// Every method is safe for the same reason: the command buffer is recording, and whatever the
/// command names is borrowed for `'a`, until the device is done.
pub struct Recorder<'a> {
    commands: &'a mut Commands,
    bindings: Option<&'a Bindings>,
    /// Inside [`Self::render`] or [`Self::together`], where no barrier goes.
    unordered: bool,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(commands: &'a mut Commands) -> Self {
        Self {
            commands,
            bindings: None,
            unordered: false,
        }
    }

    pub(crate) fn finish(self) -> &'a mut Commands {
        self.barrier(Stage::HOST, Access::HOST_READ, &[]);
        self.commands
    }

    /// Records a pass, and times it under `name`.
    pub fn pass(&mut self, name: &'static str, record: impl FnOnce(&mut Self)) {
        record(self);
        if self.commands.end_pass(name)
            && let Some(bindings) = self.bindings
        {
            self.bind(bindings);
        }
    }

    /// Nothing that is recorded will run, but for passes that were timed alone.
    pub fn discard(&mut self) {
        self.commands.is_discarded = true;
    }

    /// Records commands that need no order among themselves.
    pub fn together(&mut self, record: impl FnOnce(&mut Self)) {
        self.order();
        self.unordered = true;
        record(self);
        self.unordered = false;
    }

    pub fn bind(&mut self, bindings: &'a Bindings) {
        self.bindings = Some(bindings);
        let (device, raw) = self.raw();
        for point in [
            vk::PipelineBindPoint::COMPUTE,
            vk::PipelineBindPoint::GRAPHICS,
        ] {
            // SAFETY: see the type.
            unsafe {
                device.cmd_bind_descriptor_sets(
                    raw,
                    point,
                    bindings.layout,
                    0,
                    &[bindings.set],
                    &[],
                );
            }
        }
    }

    /// Sets the push constants, after [`Self::bind`].
    pub fn push(&mut self, constants: &impl Pod) {
        let layout = self.bindings.expect("bindings come first").layout;
        let (device, raw) = self.raw();
        let bytes = bytemuck::bytes_of(constants);
        // SAFETY: see the type.
        unsafe { device.cmd_push_constants(raw, layout, vk::ShaderStageFlags::ALL, 0, bytes) };
    }

    pub fn dispatch(&mut self, pipeline: &'a Pipeline, [x, y]: [u32; 2]) {
        let (device, raw) = self.start(vk::PipelineBindPoint::COMPUTE, pipeline);
        // SAFETY: see the type.
        unsafe { device.cmd_dispatch(raw, x, y, 1) };
    }

    /// `counts` holds the three numbers of workgroups at byte `offset`.
    pub fn dispatch_indirect(&mut self, pipeline: &'a Pipeline, counts: &'a Buffer, offset: usize) {
        let (device, raw) = self.start(vk::PipelineBindPoint::COMPUTE, pipeline);
        // SAFETY: see the type.
        unsafe { device.cmd_dispatch_indirect(raw, counts.raw, offset as u64) };
    }

    /// Inside [`Self::render`].
    pub fn draw(&mut self, pipeline: &'a Pipeline, vertices: std::ops::Range<u32>, instances: u32) {
        let (device, raw) = self.start(vk::PipelineBindPoint::GRAPHICS, pipeline);
        // SAFETY: see the type.
        unsafe { device.cmd_draw(raw, vertices.len() as u32, instances, vertices.start, 0) };
    }

    /// Inside [`Self::render`]. `counts` holds a `VkDrawIndirectCommand` at byte `offset`.
    pub fn draw_indirect(&mut self, pipeline: &'a Pipeline, counts: &'a Buffer, offset: usize) {
        let (device, raw) = self.start(vk::PipelineBindPoint::GRAPHICS, pipeline);
        // SAFETY: see the type.
        unsafe { device.cmd_draw_indirect(raw, counts.raw, offset as u64, 1, 0) };
    }

    /// Clears `targets`, which are of one size, and draws into them. A depth target is cleared to
    /// `clear[0]`. With no targets, the draws only write to buffers.
    pub fn render(
        &mut self,
        targets: &[&'a Target],
        clear: [f32; 4],
        draw: impl FnOnce(&mut Self),
    ) {
        use vk::ImageLayout as Layout;
        self.change_layout(targets, Layout::UNDEFINED, Layout::ATTACHMENT_OPTIMAL);
        let attachments = |aspect| -> Vec<_> {
            let of_aspect = targets.iter().filter(|target| target.aspect == aspect);
            let attachment = vk::RenderingAttachmentInfo::default()
                .image_layout(Layout::ATTACHMENT_OPTIMAL)
                .load_op(vk::AttachmentLoadOp::CLEAR)
                .store_op(vk::AttachmentStoreOp::STORE)
                .clear_value(vk::ClearValue {
                    color: vk::ClearColorValue { float32: clear },
                });
            of_aspect
                .map(|target| attachment.image_view(target.view))
                .collect()
        };
        let colors = attachments(vk::ImageAspectFlags::COLOR);
        let depth = attachments(vk::ImageAspectFlags::DEPTH);
        let least = vk::Extent2D::default().width(1).height(1);
        let extent = targets.first().map_or(least, |target| target.extent);
        let mut info = vk::RenderingInfo::default()
            .render_area(extent.into())
            .layer_count(1)
            .color_attachments(&colors);
        if let Some(depth) = depth.first() {
            info = info.depth_attachment(depth);
        }
        let viewport = vk::Viewport::default()
            .width(extent.width as f32)
            .height(extent.height as f32)
            .max_depth(1.0);
        let (device, raw) = self.raw();
        // SAFETY: see the type; the targets are in the layout named.
        unsafe {
            device.cmd_begin_rendering(raw, &info);
            device.cmd_set_viewport(raw, 0, &[viewport]);
            device.cmd_set_scissor(raw, 0, &[extent.into()]);
        }
        self.unordered = true;
        draw(self);
        self.unordered = false;
        let (device, raw) = self.raw();
        // SAFETY: rendering was begun above.
        unsafe { device.cmd_end_rendering(raw) };
        self.change_layout(
            targets,
            Layout::ATTACHMENT_OPTIMAL,
            Layout::TRANSFER_SRC_OPTIMAL,
        );
    }

    /// Copies a target that [`Self::render`] has drawn to `to`, row after row.
    pub fn copy_target(&mut self, from: &'a Target, to: &'a Buffer) {
        self.order();
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(from.aspect)
            .layer_count(1);
        let region = vk::BufferImageCopy::default()
            .image_subresource(layers)
            .image_extent(from.extent.into());
        let (device, raw) = self.raw();
        let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
        // SAFETY: see the type.
        unsafe { device.cmd_copy_image_to_buffer(raw, from.image, layout, to.raw, &[region]) };
    }

    /// Copies the first `bytes` of `from` to byte `offset` of `to`.
    pub fn copy(&mut self, from: &'a Buffer, to: &'a Buffer, offset: usize, bytes: usize) {
        assert!(bytes <= from.size() && offset + bytes <= to.size());
        if bytes > 0 {
            self.order();
            let region = vk::BufferCopy::default()
                .dst_offset(offset as u64)
                .size(bytes as u64);
            let (device, raw) = self.raw();
            // SAFETY: see the type; the ranges were checked above.
            unsafe { device.cmd_copy_buffer(raw, from.raw, to.raw, &[region]) };
        }
    }

    pub fn fill(&mut self, buffer: &'a Buffer, word: u32) {
        self.order();
        let (device, raw) = self.raw();
        // SAFETY: see the type.
        unsafe { device.cmd_fill_buffer(raw, buffer.raw, 0, vk::WHOLE_SIZE, word) };
    }

    /// Writes a small value at byte `offset`.
    pub fn write(&mut self, buffer: &'a Buffer, offset: usize, value: &impl Pod) {
        assert!(offset + size_of_val(value) <= buffer.size());
        self.order();
        let (device, raw) = self.raw();
        let bytes = bytemuck::bytes_of(value);
        // SAFETY: see the type; the range was checked above.
        unsafe { device.cmd_update_buffer(raw, buffer.raw, offset as u64, bytes) };
    }

    pub(crate) fn raw(&self) -> (&ash::Device, vk::CommandBuffer) {
        (&self.commands.gpu.device, self.commands.raw)
    }

    fn start(
        &self,
        point: vk::PipelineBindPoint,
        pipeline: &Pipeline,
    ) -> (&ash::Device, vk::CommandBuffer) {
        self.order();
        let (device, raw) = self.raw();
        // SAFETY: see the type.
        unsafe { device.cmd_bind_pipeline(raw, point, pipeline.raw) };
        (device, raw)
    }

    fn order(&self) {
        if !self.unordered {
            self.barrier(Stage::ALL_COMMANDS, ANY_ACCESS, &[]);
        }
    }

    fn change_layout(&self, targets: &[&Target], from: vk::ImageLayout, to: vk::ImageLayout) {
        let images = targets.iter().map(|target| (target.image, target.whole()));
        self.change_layouts(images, from, to);
    }

    pub(crate) fn change_layouts(
        &self,
        images: impl IntoIterator<Item = (vk::Image, vk::ImageSubresourceRange)>,
        from: vk::ImageLayout,
        to: vk::ImageLayout,
    ) {
        let change = vk::ImageMemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_COMMANDS)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_stage_mask(Stage::ALL_COMMANDS)
            .dst_access_mask(ANY_ACCESS)
            .old_layout(from)
            .new_layout(to);
        let changes: Vec<_> = images
            .into_iter()
            .map(|(image, range)| change.image(image).subresource_range(range))
            .collect();
        self.barrier(Stage::ALL_COMMANDS, ANY_ACCESS, &changes);
    }

    fn barrier(&self, stage: Stage, access: Access, images: &[vk::ImageMemoryBarrier2]) {
        let memory = [vk::MemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_COMMANDS)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_stage_mask(stage)
            .dst_access_mask(access)];
        let dependency = vk::DependencyInfo::default()
            .memory_barriers(&memory)
            .image_memory_barriers(images);
        let (device, raw) = self.raw();
        // SAFETY: see the type.
        unsafe { device.cmd_pipeline_barrier2(raw, &dependency) };
    }
}

const ANY_ACCESS: Access =
    Access::from_raw(Access::MEMORY_READ.as_raw() | Access::MEMORY_WRITE.as_raw());
