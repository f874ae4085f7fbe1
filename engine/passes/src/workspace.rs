//! The buffers that a frame works in. They grow as pictures and models need, and are then kept.

use std::sync::Arc;

use drypoint_gpu::{Buffer, Gpu, Memory, Result, Target, vk};
use drypoint_shaders::passes::{
    self as shared, Batch, Curve, Instance, Queue, Sample, Segment, Uniforms,
};
use glam::UVec2;

use crate::Route;
use crate::capacity::Capacity;
use crate::frame::FrameData;
use crate::passes::Work;
use crate::uniforms::page_cells;

/// The indices of the importance buffers, one for each round of suppression, so that all can be
/// cleared beforehand. The later ones have no binding of their own.
pub(crate) const IMPORTANCES: [u32; 3] = [
    shared::BIND_IMPORTANCE,
    shared::BINDINGS,
    shared::BINDINGS + 1,
];

/// The binding of the buffer that `binding` shows, as texels or otherwise.
pub(crate) fn storage_binding(binding: u32) -> u32 {
    match binding {
        shared::BINDINGS.. => binding - shared::AS_TEXELS,
        _ => binding,
    }
}

pub(crate) struct Workspace {
    gpu: Arc<Gpu>,
    /// By binding.
    buffers: Vec<Option<Buffer>>,
    targets: Vec<(vk::Format, UVec2, Target)>,
    pub capacity: Capacity,
    /// The queues as the last frame left them.
    pub counts: Buffer,
    /// The curves and the samples that the host gives to selection.
    pub given: [Buffer; 2],
}

impl Workspace {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            buffers: (0..=IMPORTANCES[2]).map(|_| None).collect(),
            targets: Vec::new(),
            capacity: Capacity::least(),
            counts: Buffer::new(gpu, "the counts", QUEUE_BYTES, Memory::Readback)?,
            given: [given_buffer(gpu, 0)?, given_buffer(gpu, 0)?],
        })
    }

    pub fn buffer(&self, binding: u32) -> &Buffer {
        self.buffers[binding as usize]
            .as_ref()
            .expect("the frame was prepared")
    }

    /// In the order in which [`Self::prepare_targets`] was given them.
    pub fn target(&self, index: usize) -> &Target {
        &self.targets[index].2
    }

    /// Makes room for lines whose visibility is given, and returns where to write them.
    pub fn give(&mut self, lines: usize, samples: usize) -> Result<(&mut [Curve], &mut [Sample])> {
        self.capacity.samples = self.capacity.samples.max(samples as u32);
        self.capacity.given_curves = self.capacity.given_curves.max(lines as u32);
        let sizes = [lines * size_of::<Curve>(), samples * size_of::<Sample>()];
        for (buffer, bytes) in self.given.iter_mut().zip(sizes) {
            if buffer.size() < bytes {
                *buffer = given_buffer(&self.gpu, bytes + bytes / 2)?;
            }
        }
        let [curves, own] = &mut self.given;
        Ok((
            &mut curves.mapped_mut()[..lines],
            &mut own.mapped_mut()[..samples],
        ))
    }

    /// Sizes every buffer.
    pub fn prepare(
        &mut self,
        data: &mut FrameData,
        work: Work,
        needs_ground: bool,
        route: Route,
    ) -> Result<()> {
        let (frame, capacity) = (&mut data.frame, self.capacity);
        frame.band_capacity = capacity.bands;
        frame.candidate_capacity = capacity.candidates;
        frame.segment_capacity = capacity.segments;
        frame.sample_capacity = capacity.samples;
        let words = |size: UVec2| 4 * size.x as usize * size.y as usize;
        let (segments, samples) = (capacity.segments as usize, capacity.samples as usize);
        let batches = data.batches.len().next_power_of_two();
        let picture = words(frame.size) * usize::from(work == Work::Frame);
        let ground = if needs_ground { picture } else { 0 };
        let draws = if work == Work::Frame && route.has_hardware_depth() {
            frame.placements as usize
        } else {
            0
        };
        let importance =
            shared::DIRECTIONS as usize * words(page_cells(frame, frame.importance_cell));
        let buffers = [
            (shared::BIND_UNIFORMS, "the frame", size_of::<Uniforms>()),
            (
                shared::BIND_INSTANCES,
                "the instances",
                data.instances.len() * size_of::<Instance>(),
            ),
            (
                shared::BIND_BATCHES,
                "the lines",
                batches * size_of::<Batch>(),
            ),
            (
                shared::BIND_HIDDEN,
                "the instances",
                4 * frame.placements as usize,
            ),
            (shared::BIND_QUEUES, "the counts", QUEUE_BYTES),
            (
                shared::BIND_VISIBLE_CLUSTERS,
                "the instances",
                16 * (shared::QUEUE_BANDS * frame.placements) as usize,
            ),
            (
                shared::BIND_BANDS,
                "the large triangles",
                16 * capacity.bands as usize,
            ),
            (
                shared::BIND_CANDIDATES,
                "the lines",
                16 * capacity.candidates as usize,
            ),
            (shared::BIND_DEPTH, "the picture", picture),
            (
                shared::BIND_SEGMENTS,
                "the lines",
                segments * size_of::<Segment>(),
            ),
            (
                shared::BIND_BUCKETS,
                "the lines",
                segments * 4 * shared::BUCKETS as usize,
            ),
            (shared::BIND_RUNS, "the lines", segments * 80),
            (
                shared::BIND_CURVES,
                "the lines",
                segments.max(capacity.given_curves as usize) * size_of::<Curve>(),
            ),
            (
                shared::BIND_SAMPLES,
                "the lines",
                samples * size_of::<Sample>(),
            ),
            (shared::BIND_CANDIDATE_SAMPLES, "the lines", samples * 4),
            (
                shared::BIND_VALUES,
                "the lines",
                samples * 4 * shared::VALUE_ARRAYS as usize,
            ),
            (
                shared::BIND_DENSITY,
                "the picture",
                2 * words(page_cells(frame, frame.density_cell)),
            ),
            (
                shared::BIND_DRAWS,
                "the instances",
                4 * shared::DRAW_WORDS as usize * draws,
            ),
            (shared::BIND_PICTURE, "the picture", picture),
            (shared::BIND_GROUND, "the picture", ground),
        ];
        let importances = IMPORTANCES.map(|index| (index, "the picture", importance));
        for (binding, name, bytes) in buffers.into_iter().chain(importances) {
            let slot = &mut self.buffers[binding as usize];
            // Passes clear whole buffers, so one much too large is a waste of time too.
            if slot
                .as_ref()
                .is_none_or(|old| old.size() < bytes || old.size() > 2 * bytes + 16)
            {
                let is_written = binding <= shared::BIND_HIDDEN
                    || binding == shared::BIND_DEPTH && route == Route::Host;
                let memory = if is_written {
                    Memory::Upload
                } else {
                    Memory::Device
                };
                *slot = None;
                let mut buffer = Buffer::new(&self.gpu, name, bytes, memory)?;
                if (shared::BIND_INSTANCES..shared::BIND_PICTURE).contains(&binding)
                    || IMPORTANCES.contains(&binding)
                {
                    buffer = buffer.with_texels()?;
                }
                *slot = Some(buffer);
            }
        }
        Ok(())
    }

    /// Writes the data of a frame that was prepared.
    pub fn write_frame(&mut self, data: &FrameData) {
        self.write(shared::BIND_UNIFORMS, &[data.frame]);
        self.write(shared::BIND_INSTANCES, &data.instances);
        self.write(shared::BIND_BATCHES, &data.batches);
        self.write(shared::BIND_HIDDEN, &data.hidden);
    }

    pub fn prepare_targets(&mut self, wanted: &[(vk::Format, UVec2)]) -> Result<()> {
        let present = self
            .targets
            .iter()
            .map(|(format, size, _)| (*format, *size));
        if !present.eq(wanted.iter().copied()) {
            self.targets.clear();
            for &(format, size) in wanted {
                self.targets
                    .push((format, size, Target::new(&self.gpu, format, size.into())?));
            }
        }
        Ok(())
    }

    /// The contents of a buffer that the host writes.
    pub fn mapped_mut<T: bytemuck::Pod>(&mut self, binding: u32) -> &mut [T] {
        let buffer = self.buffers[binding as usize].as_mut();
        buffer.expect("the frame was prepared").mapped_mut()
    }

    fn write<T: bytemuck::Pod>(&mut self, binding: u32, items: &[T]) {
        self.mapped_mut(binding)[..items.len()].copy_from_slice(items);
    }
}

fn given_buffer(gpu: &Arc<Gpu>, bytes: usize) -> Result<Buffer> {
    Buffer::new(gpu, "the lines", bytes, Memory::Upload)
}

pub(crate) const QUEUE_BYTES: usize = shared::QUEUES as usize * size_of::<Queue>();
