use std::sync::Arc;
use std::time::Instant;

use ash::vk;

use crate::descriptors::DescriptorSets;
use crate::recorder::Recording;
use crate::schedule::{Barrier, Hazards};
use crate::{Gpu, Recorder, Result};

const MOST_PASSES: u32 = 63;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Timing {
    /// Passes overlap wherever they can.
    #[default]
    None,
    /// Timestamp queries round each pass, which are read after the fence.
    Timestamps,
    /// Each pass is submitted alone and timed by the clock: for drivers whose timestamps miss work.
    Isolated,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassTime {
    pub name: &'static str,
    pub ms: f64,
}

/// Runs one recording after another.
pub struct Commands {
    pub(crate) buffer: CommandBuffer,
    sets: DescriptorSets,
}

impl Commands {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self {
            buffer: CommandBuffer::new(gpu)?,
            sets: DescriptorSets::new(gpu),
        })
    }

    /// Records, submits, and waits for the device. Returns the time of each [`Recorder::pass`].
    pub fn run<'a>(
        &'a mut self,
        timing: Timing,
        record: impl FnOnce(&mut Recorder<'a>),
    ) -> Result<Vec<PassTime>> {
        let timing = match timing {
            Timing::Timestamps if self.buffer.gpu.adapter.timestamp_bits == 0 => Timing::None,
            other => other,
        };
        self.sets.make_room()?;
        let mut recorder = Recorder::new(&mut self.sets, timing != Timing::None);
        record(&mut recorder);
        match recorder.finish()? {
            recording if recording.is_discarded => Ok(Vec::new()),
            recording => self.buffer.run(recording, timing),
        }
    }

    /// How many the last run had.
    pub fn barriers(&self) -> u32 {
        self.buffer.barriers
    }

    /// How many the last run had.
    pub fn submissions(&self) -> u32 {
        self.buffer.submissions
    }
}

/// A command buffer with its fence and timestamp queries.
pub(crate) struct CommandBuffer {
    pub gpu: Arc<Gpu>,
    pub pool: vk::CommandPool,
    raw: vk::CommandBuffer,
    fence: vk::Fence,
    queries: vk::QueryPool,
    barriers: u32,
    submissions: u32,
}

impl CommandBuffer {
    fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let mut made = Self {
            gpu: gpu.clone(),
            pool: Default::default(),
            raw: Default::default(),
            fence: Default::default(),
            queries: Default::default(),
            barriers: 0,
            submissions: 0,
        };
        // SAFETY: plain creation; `drop` frees whatever was made.
        unsafe {
            let info =
                vk::CommandPoolCreateInfo::default().queue_family_index(gpu.adapter.queue_family);
            made.pool = gpu.device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(made.pool)
                .command_buffer_count(1);
            made.raw = gpu.device.allocate_command_buffers(&info)?[0];
            made.fence = gpu.device.create_fence(&Default::default(), None)?;
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(vk::QueryType::TIMESTAMP)
                .query_count(MOST_PASSES + 1);
            made.queries = gpu.device.create_query_pool(&info, None)?;
        }
        Ok(made)
    }

    fn run(&mut self, recording: Recording, timing: Timing) -> Result<Vec<PassTime>> {
        assert!(recording.passes.len() <= MOST_PASSES as usize);
        (self.barriers, self.submissions) = (0, 0);
        self.begin()?;
        if timing == Timing::Timestamps {
            // SAFETY: the buffer is recording, and the last run's queries have been read.
            unsafe {
                let device = &self.gpu.device;
                device.cmd_reset_query_pool(self.raw, self.queries, 0, MOST_PASSES + 1);
            }
            self.write_timestamp(0);
        }
        let mut waiting = recording.commands.into_iter().peekable();
        let mut hazards = Hazards::default();
        let mut encode_until = |buffer: &mut Self, end: usize| {
            while let Some(index) = waiting
                .peek()
                .map(|next| next.batch)
                .filter(|&own| own < end)
            {
                let batch = std::iter::from_fn(|| waiting.next_if(|next| next.batch == index));
                let batch: Vec<_> = batch.collect();
                if recording.submissions.contains(&index) {
                    buffer.submit()?;
                    buffer.begin()?;
                }
                buffer.wait(&hazards.before(batch.iter().flat_map(|own| &own.accesses)));
                for command in batch {
                    (command.encode)(&buffer.gpu.device, buffer.raw);
                }
            }
            Result::Ok(())
        };
        let mut times = Vec::new();
        for (name, end) in recording.passes {
            let (began, mut ms) = (Instant::now(), 0.0);
            encode_until(self, end)?;
            match timing {
                Timing::None => {}
                Timing::Timestamps => self.write_timestamp(times.len() as u32 + 1),
                Timing::Isolated => {
                    self.submit()?;
                    ms = began.elapsed().as_secs_f64() * 1e3;
                    self.begin()?;
                }
            }
            times.push(PassTime { name, ms });
        }
        encode_until(self, usize::MAX)?;
        self.wait(&hazards.before_host());
        self.submit()?;
        if timing == Timing::Timestamps {
            self.read_timestamps(&mut times)?;
        }
        Ok(times)
    }

    fn wait(&mut self, barrier: &Barrier) {
        // SAFETY: the buffer is recording between commands, whose images are borrowed.
        self.barriers += u32::from(unsafe { barrier.record(&self.gpu.device, self.raw) });
    }

    fn begin(&mut self) -> Result<()> {
        let info = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: `submit` waited for the last use of the buffer.
        unsafe {
            self.gpu
                .device
                .reset_command_pool(self.pool, Default::default())?;
            Ok(self.gpu.device.begin_command_buffer(self.raw, &info)?)
        }
    }

    fn submit(&mut self) -> Result<()> {
        let device = &self.gpu.device;
        let buffers = [self.raw];
        let info = vk::SubmitInfo::default().command_buffers(&buffers);
        // SAFETY: the lock gives the queue to one thread, and the fence is unsignalled.
        unsafe {
            device.end_command_buffer(self.raw)?;
            device.queue_submit(*self.gpu.queue.lock(), &[info], self.fence)?;
            device.wait_for_fences(&[self.fence], true, u64::MAX)?;
            device.reset_fences(&[self.fence])?;
        }
        self.submissions += 1;
        self.gpu.faults.check_reset()
    }

    fn write_timestamp(&self, query: u32) {
        let stage = vk::PipelineStageFlags2::ALL_COMMANDS;
        // SAFETY: the buffer is recording, and this query was reset in it.
        unsafe {
            self.gpu
                .device
                .cmd_write_timestamp2(self.raw, stage, self.queries, query)
        };
    }

    fn read_timestamps(&self, times: &mut [PassTime]) -> Result<()> {
        let mut ticks = vec![0_u64; times.len() + 1];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: each of these queries was written before the fence.
        unsafe {
            self.gpu
                .device
                .get_query_pool_results(self.queries, 0, &mut ticks, flags)
        }?;
        let adapter = &self.gpu.adapter;
        let valid = u64::MAX >> (64 - adapter.timestamp_bits);
        for (pass, pair) in times.iter_mut().zip(ticks.windows(2)) {
            let elapsed = pair[1].wrapping_sub(pair[0]) & valid;
            pass.ms = elapsed as f64 * f64::from(adapter.limits.timestamp_period) * 1e-6;
        }
        Ok(())
    }
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        let device = &self.gpu.device;
        // SAFETY: `run` waits for the device before it returns.
        unsafe {
            device.destroy_query_pool(self.queries, None);
            device.destroy_fence(self.fence, None);
            device.destroy_command_pool(self.pool, None);
        }
    }
}
