use std::collections::HashMap;
use std::ops::Range;

use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use bytemuck::Pod;

use crate::descriptors::DescriptorSets;
use crate::schedule::{Access, Batches, Resource, Scope};
use crate::{Buffer, Pipeline, Result, Target};

pub(crate) const COPY_FROM: Scope = Scope::new(Stage::ALL_TRANSFER, Flags::TRANSFER_READ);
pub(crate) const COPY_TO: Scope = Scope::new(Stage::ALL_TRANSFER, Flags::TRANSFER_WRITE);
const INDIRECT: Scope = Scope::new(Stage::DRAW_INDIRECT, Flags::INDIRECT_COMMAND_READ);
const INDICES: Scope = Scope::new(Stage::INDEX_INPUT, Flags::INDEX_READ);

type Encode<'a> = Box<dyn FnOnce(&ash::Device, vk::CommandBuffer) + 'a>;

pub(crate) struct Command<'a> {
    pub batch: usize,
    pub accesses: Vec<Access>,
    pub encode: Encode<'a>,
}

pub(crate) struct Recording<'a> {
    pub commands: Vec<Command<'a>>,
    /// Each pass's name, and if passes are kept apart, the first batch after it.
    pub passes: Vec<(&'static str, usize)>,
    /// The batches before which what has been encoded is submitted.
    pub submissions: Vec<usize>,
    pub is_discarded: bool,
}

/// Records commands whose effect is as if they ran in order. Each states what it reads and writes,
/// and those that do not depend on one another run together.
///
/// Every command is safe for the same reason: it is encoded while the command buffer is recording,
/// and whatever it names is borrowed for `'a`, until the device is done.
pub struct Recorder<'a> {
    sets: &'a mut DescriptorSets,
    recording: Recording<'a>,
    failure: Result<()>,
    batches: Batches,
    keeps_passes_apart: bool,
    bound: HashMap<u32, &'a Buffer>,
    constants: Vec<u8>,
    /// The buffers of the latest [`Self::sharing`], while it lasts, and its number.
    shared: (Vec<Resource>, u32),
    /// Inside [`Self::render`], whose draws make one command.
    draws: Option<Vec<(Vec<Access>, Encode<'a>)>>,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(sets: &'a mut DescriptorSets, keeps_passes_apart: bool) -> Self {
        Self {
            sets,
            recording: Recording {
                commands: Vec::new(),
                passes: Vec::new(),
                submissions: Vec::new(),
                is_discarded: false,
            },
            failure: Ok(()),
            batches: Batches::default(),
            keeps_passes_apart,
            bound: HashMap::new(),
            constants: Vec::new(),
            shared: (Vec::new(), 0),
            draws: None,
        }
    }

    /// The commands are in the order of their batches.
    pub(crate) fn finish(mut self) -> Result<Recording<'a>> {
        (self.recording.commands).sort_by_key(|command| command.batch);
        self.failure.map(|()| self.recording)
    }

    /// Records a pass, and times it under `name`. Passes that are timed do not overlap.
    pub fn pass(&mut self, name: &'static str, record: impl FnOnce(&mut Self)) {
        record(self);
        let end = self.keeps_passes_apart.then(|| self.batches.close());
        self.recording.passes.push((name, end.unwrap_or(0)));
    }

    /// The commands so far are a submission of their own, which ends before the next begins.
    pub fn submit(&mut self) {
        self.recording.submissions.push(self.batches.close());
    }

    /// Nothing that is recorded will run.
    pub fn discard(&mut self) {
        self.recording.is_discarded = true;
    }

    /// Records commands that need no order on account of `buffers`, since they touch different
    /// places in them, or the same ones atomically: as shaders do that append to one list.
    pub fn sharing(&mut self, buffers: &[&Buffer], record: impl FnOnce(&mut Self)) {
        let resources = buffers.iter().map(|buffer| Resource::Buffer(buffer.raw));
        self.shared = (resources.collect(), self.shared.1 + 1);
        record(self);
        self.shared.0.clear();
    }

    /// The shaders of later commands find `buffer` at `layout(binding = binding)`.
    pub fn bind(&mut self, binding: u32, buffer: &'a Buffer) {
        self.bound.insert(binding, buffer);
    }

    /// Sets the push constants of the next dispatch or draw.
    pub fn push(&mut self, constants: &impl Pod) {
        self.constants = bytemuck::bytes_of(constants).to_vec();
    }

    pub fn dispatch(&mut self, pipeline: &'a Pipeline, [x, y]: [u32; 2]) {
        // SAFETY: see the type.
        self.add_shaded(pipeline, &[], move |device, raw| unsafe {
            device.cmd_dispatch(raw, x, y, 1)
        });
    }

    /// `counts` holds the three numbers of workgroups at byte `offset`.
    pub fn dispatch_indirect(&mut self, pipeline: &'a Pipeline, counts: &'a Buffer, offset: usize) {
        // SAFETY: see the type.
        self.add_shaded(
            pipeline,
            &[counts.access(INDIRECT)],
            move |device, raw| unsafe {
                device.cmd_dispatch_indirect(raw, counts.raw, offset as u64)
            },
        );
    }

    /// Inside [`Self::render`]. `counts` holds a `VkDrawIndirectCommand` at byte `offset`.
    pub fn draw_indirect(&mut self, pipeline: &'a Pipeline, counts: &'a Buffer, offset: usize) {
        // SAFETY: see the type.
        self.add_shaded(
            pipeline,
            &[counts.access(INDIRECT)],
            move |device, raw| unsafe {
                device.cmd_draw_indirect(raw, counts.raw, offset as u64, 1, 0)
            },
        );
    }

    /// Inside [`Self::render`].
    pub fn draw(&mut self, pipeline: &'a Pipeline, vertices: u32, instances: u32) {
        // SAFETY: see the type.
        self.add_shaded(pipeline, &[], move |device, raw| unsafe {
            device.cmd_draw(raw, vertices, instances, 0, 0)
        });
    }

    /// Inside [`Self::render`], on a device with [`indexed_draws`](crate::Adapter::indexed_draws).
    /// `draws` holds `VkDrawIndexedIndirectCommand`s, of which those in `range` are drawn.
    pub fn draw_indexed(
        &mut self,
        pipeline: &'a Pipeline,
        indices: &'a Buffer,
        draws: &'a Buffer,
        range: Range<u32>,
    ) {
        let stride = size_of::<vk::DrawIndexedIndirectCommand>() as u32;
        assert!(range.end as usize * stride as usize <= draws.size());
        let (offset, count) = (
            u64::from(range.start) * u64::from(stride),
            range.len() as u32,
        );
        let accesses = [indices.access(INDICES), draws.access(INDIRECT)];
        // SAFETY: see the type; the range was checked above.
        self.add_shaded(pipeline, &accesses, move |device, raw| unsafe {
            device.cmd_bind_index_buffer(raw, indices.raw, 0, vk::IndexType::UINT32);
            device.cmd_draw_indexed_indirect(raw, draws.raw, offset, count, stride)
        });
    }

    /// Draws into `targets`, which are of one size, and are cleared to zero first if `clears` is set.
    /// With no targets, the draws only write to buffers, in no order.
    pub fn render(&mut self, targets: &[&'a Target], clears: bool, draw: impl FnOnce(&mut Self)) {
        self.draws = Some(Vec::new());
        draw(self);
        let (accesses, draws): (Vec<_>, Vec<_>) = self.draws.take().into_iter().flatten().unzip();
        let mut accesses = accesses.concat();
        accesses.extend(targets.iter().map(|target| target.as_attachment()));
        let targets = targets.to_vec();
        // SAFETY: see the type; the accesses put the targets in their layout.
        self.add(accesses, move |device, raw| unsafe {
            Target::begin_rendering(&targets, clears, device, raw);
            draws.into_iter().for_each(|draw| draw(device, raw));
            device.cmd_end_rendering(raw);
        });
    }

    /// Copies a target that [`Self::render`] has drawn to `to`, row after row.
    pub fn copy_target(&mut self, from: &'a Target, to: &'a Buffer) {
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(from.aspect)
            .layer_count(1);
        let region = vk::BufferImageCopy::default()
            .image_subresource(layers)
            .image_extent(from.extent.into());
        let layout = Layout::TRANSFER_SRC_OPTIMAL;
        let source = Access::new(from.resource(), COPY_FROM, layout);
        // SAFETY: see the type.
        self.add(
            vec![source, to.access(COPY_TO)],
            move |device, raw| unsafe {
                device.cmd_copy_image_to_buffer(raw, from.image, layout, to.raw, &[region])
            },
        );
    }

    /// Copies the first `bytes` of `from` to byte `offset` of `to`.
    pub fn copy(&mut self, from: &'a Buffer, to: &'a Buffer, offset: usize, bytes: usize) {
        assert!(bytes <= from.size() && offset + bytes <= to.size());
        if bytes > 0 {
            let region = vk::BufferCopy::default()
                .dst_offset(offset as u64)
                .size(bytes as u64);
            let accesses = vec![from.access(COPY_FROM), to.access(COPY_TO)];
            // SAFETY: see the type; the ranges were checked above.
            self.add(accesses, move |device, raw| unsafe {
                device.cmd_copy_buffer(raw, from.raw, to.raw, &[region])
            });
        }
    }

    /// Fills the first so many `words`, which are not 0.
    pub fn fill(&mut self, buffer: &'a Buffer, words: usize, word: u32) {
        assert!((1..=buffer.size() / 4).contains(&words));
        // SAFETY: see the type; the range was checked above.
        self.add(vec![buffer.access(COPY_TO)], move |device, raw| unsafe {
            device.cmd_fill_buffer(raw, buffer.raw, 0, 4 * words as u64, word)
        });
    }

    /// Writes a small value at the start of `buffer`.
    pub fn write(&mut self, buffer: &'a Buffer, value: impl Pod) {
        assert!(size_of_val(&value) <= buffer.size());
        // SAFETY: see the type; the range was checked above.
        self.add(vec![buffer.access(COPY_TO)], move |device, raw| unsafe {
            device.cmd_update_buffer(raw, buffer.raw, 0, bytemuck::bytes_of(&value))
        });
    }

    /// Adds a command that runs `pipeline`, whose shaders say what it reads and writes.
    fn add_shaded(
        &mut self,
        pipeline: &'a Pipeline,
        arguments: &[Access],
        encode: impl FnOnce(&ash::Device, vk::CommandBuffer) + 'a,
    ) {
        let buffers = Vec::from_iter(pipeline.uses().map(|own| self.bound[&own.binding]));
        let set = match self.sets.get(pipeline, &buffers) {
            Ok(set) => set,
            Err(error) => return self.failure = Err(error),
        };
        let accesses = (buffers.iter().zip(pipeline.scopes()))
            .map(|(buffer, scope)| buffer.access(scope))
            .chain(arguments.iter().copied());
        let constants = std::mem::take(&mut self.constants);
        self.add(accesses.collect(), move |device, raw| {
            // SAFETY: see the type; the set was made for this pipeline.
            unsafe { pipeline.bind(raw, set, &constants) };
            encode(device, raw);
        });
    }

    pub(crate) fn add(
        &mut self,
        mut accesses: Vec<Access>,
        encode: impl FnOnce(&ash::Device, vk::CommandBuffer) + 'a,
    ) {
        let encode = Box::new(encode);
        if let Some(draws) = &mut self.draws {
            return draws.push((accesses, encode));
        }
        let (shared, group) = &self.shared;
        for access in &mut accesses {
            access.group = shared.contains(&access.resource).then_some(*group);
        }
        self.recording.commands.push(Command {
            batch: self.batches.place(&accesses),
            accesses,
            encode,
        });
    }
}
