use std::sync::Arc;
use std::time::Instant;

use ash::vk;

use crate::{Gpu, Recorder, Result};

const MOST_PASSES: u32 = 63;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Timing {
    None,
    /// Timestamp queries round each pass. They cost nothing, and are read after the fence.
    #[default]
    Timestamps,
    /// Each pass is submitted alone and timed by the clock: for drivers whose timestamps miss work.
    Isolated,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassTime {
    pub name: &'static str,
    pub ms: f64,
}

/// A command buffer with its fence and timestamp queries.
pub struct Commands {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) pool: vk::CommandPool,
    pub(crate) raw: vk::CommandBuffer,
    fence: vk::Fence,
    queries: vk::QueryPool,
    timing: Timing,
    passes: Vec<PassTime>,
    /// Since when the present pass has been recorded, under [`Timing::Isolated`].
    began: Instant,
    failure: Result<()>,
    pub(crate) is_discarded: bool,
}

impl Commands {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let mut made = Self {
            gpu: gpu.clone(),
            pool: Default::default(),
            raw: Default::default(),
            fence: Default::default(),
            queries: Default::default(),
            timing: Timing::None,
            passes: Vec::new(),
            began: Instant::now(),
            failure: Ok(()),
            is_discarded: false,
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

    /// Records, submits, and waits for the device. Returns the time of each [`Recorder::pass`].
    pub fn run<'a>(
        &'a mut self,
        timing: Timing,
        record: impl FnOnce(&mut Recorder<'a>),
    ) -> Result<Vec<PassTime>> {
        let has_timestamps = self.gpu.adapter.timestamp_bits > 0;
        self.timing = match timing {
            Timing::Timestamps if !has_timestamps => Timing::None,
            other => other,
        };
        self.passes.clear();
        self.is_discarded = false;
        self.begin()?;
        if self.timing == Timing::Timestamps {
            // SAFETY: the buffer is recording, and the last run's queries have been read.
            unsafe {
                let device = &self.gpu.device;
                device.cmd_reset_query_pool(self.raw, self.queries, 0, MOST_PASSES + 1);
            }
            self.write_timestamp();
        }
        let mut recorder = Recorder::new(self);
        record(&mut recorder);
        let commands = recorder.finish();
        std::mem::replace(&mut commands.failure, Ok(()))?;
        if commands.is_discarded {
            return Ok(Vec::new());
        }
        commands.submit()?;
        if commands.timing == Timing::Timestamps {
            commands.read_timestamps()?;
        }
        Ok(commands.passes.clone())
    }

    /// Returns whether a new command buffer was begun, with nothing bound.
    pub(crate) fn end_pass(&mut self, name: &'static str) -> bool {
        assert!(self.passes.len() < MOST_PASSES as usize, "too many passes");
        self.passes.push(PassTime { name, ms: 0.0 });
        match self.timing {
            Timing::None => {}
            Timing::Timestamps => self.write_timestamp(),
            Timing::Isolated => {
                let submitted = self.submit();
                let last = self.passes.len() - 1;
                self.passes[last].ms = self.began.elapsed().as_secs_f64() * 1e3;
                if let Err(error) = submitted.and(self.begin()) {
                    self.failure = Err(error);
                }
            }
        }
        self.timing == Timing::Isolated
    }

    fn begin(&mut self) -> Result<()> {
        self.began = Instant::now();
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
        self.gpu.faults.check_reset()
    }

    fn write_timestamp(&self) {
        let (stage, query) = (
            vk::PipelineStageFlags2::ALL_COMMANDS,
            self.passes.len() as u32,
        );
        // SAFETY: the buffer is recording, and this query was reset in it.
        unsafe {
            self.gpu
                .device
                .cmd_write_timestamp2(self.raw, stage, self.queries, query)
        };
    }

    fn read_timestamps(&mut self) -> Result<()> {
        let mut ticks = vec![0_u64; self.passes.len() + 1];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: each of these queries was written before the fence.
        unsafe {
            self.gpu
                .device
                .get_query_pool_results(self.queries, 0, &mut ticks, flags)
        }?;
        let adapter = &self.gpu.adapter;
        let valid = u64::MAX >> (64 - adapter.timestamp_bits);
        for (pass, pair) in self.passes.iter_mut().zip(ticks.windows(2)) {
            let elapsed = pair[1].wrapping_sub(pair[0]) & valid;
            pass.ms = elapsed as f64 * f64::from(adapter.limits.timestamp_period) * 1e-6;
        }
        Ok(())
    }
}

impl Drop for Commands {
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
