use std::sync::Arc;

use crate::{Buffer, Commands, Gpu, Memory, Result, Timing};

/// More than a device's caches hold.
const COPIED_BYTES: usize = 128 << 20;
const COPIES: usize = 4;

impl Gpu {
    /// The bytes that the device reads and writes in a millisecond, measured by copying.
    pub fn measure_bandwidth(self: &Arc<Self>) -> Result<f64> {
        let buffer = || Buffer::new(self, "the measure of speed", COPIED_BYTES, Memory::Device);
        let (from, to) = (buffer()?, buffer()?);
        let mut commands = Commands::new(self)?;
        let times = commands.run(Timing::Isolated, |recorder| {
            // The first pass touches all of the memory.
            recorder.pass("fill", |r| {
                [&from, &to]
                    .into_iter()
                    .for_each(|own| r.fill(own, own.size() / 4, 1))
            });
            recorder.pass("copy", |r| {
                (0..COPIES).for_each(|_| r.copy(&from, &to, 0, COPIED_BYTES))
            });
        })?;
        Ok((2 * COPIES * COPIED_BYTES) as f64 / times[1].ms)
    }
}
