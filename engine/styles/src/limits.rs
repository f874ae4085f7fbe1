//! What keeps a stranger's style from taking the machine: a clock, and a budget of memory.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use mlua::Lua;

use crate::error::{OUT_OF_MEMORY, Result, at_line, fault, running_line};
use crate::settings::Settings;

/// How soon a cancelled drawing stops.
const WATCH_PERIOD: Duration = Duration::from_millis(4);

pub(crate) struct Limits {
    halted: Arc<AtomicBool>,
    time: Duration,
    /// Bytes that Rust may still hold for the style. Luau's own heap is limited apart.
    room: Cell<usize>,
    /// Dropping it ends the watching thread.
    _watching: mpsc::Sender<()>,
}

impl Limits {
    /// A thread watches the clock, so that neither Luau nor the built-ins pay for reading it.
    pub fn start(lua: &Lua, settings: &Settings) -> Result<Self> {
        lua.set_memory_limit(settings.memory_limit)?;
        let (time, cancel) = (settings.time_limit, settings.cancel.clone());
        let interrupt = lua.set_interrupt_oneshot(move |lua| match running_line(lua) {
            Some(line) => out_of_time(time).map_err(|error| at_line(error, line)),
            None => out_of_time(time),
        });
        let halted = Arc::new(AtomicBool::new(cancel.load(Ordering::Relaxed)));
        let (watching, ended) = mpsc::channel();
        let (halt, start) = (halted.clone(), Instant::now());
        std::thread::Builder::new().spawn(move || {
            while ended.recv_timeout(WATCH_PERIOD) == Err(RecvTimeoutError::Timeout) {
                if cancel.load(Ordering::Relaxed) || start.elapsed() > time {
                    halt.store(true, Ordering::Relaxed);
                    interrupt.arm();
                }
            }
        })?;
        Ok(Self {
            halted,
            time,
            room: Cell::new(settings.memory_limit),
            _watching: watching,
        })
    }

    /// What [`Self::check_time`] reads, for other threads.
    pub fn halted(&self) -> &AtomicBool {
        &self.halted
    }

    pub fn check_time(&self) -> Result<()> {
        if self.halted.load(Ordering::Relaxed) {
            out_of_time(self.time)
        } else {
            Ok(())
        }
    }

    /// Fails unless `count` more values of `T` would fit.
    pub fn check_room<T>(&self, count: usize) -> Result<()> {
        if count > self.room.get() / size_of::<T>() {
            fault(OUT_OF_MEMORY)
        } else {
            Ok(())
        }
    }

    /// Counts `count` values of `T` as held until the style ends.
    pub fn hold<T>(&self, count: usize) -> Result<()> {
        self.check_room::<T>(count)?;
        self.room.set(self.room.get() - count * size_of::<T>());
        Ok(())
    }
}

fn out_of_time<T>(limit: Duration) -> Result<T> {
    fault(format!(
        "the style went over its time limit of {} s",
        limit.as_secs_f64()
    ))
}
