//! What keeps a stranger's style from taking the machine: a clock, and a budget of memory.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use mlua::{Lua, VmState};

use crate::error::{OUT_OF_MEMORY, Result, at_line, fault, running_line};
use crate::settings::Settings;

/// How soon a cancelled drawing stops.
const WATCH_PERIOD: Duration = Duration::from_millis(4);

/// The time for each point of the view map that is not counted against the style. It is several
/// times what the built-in rules take, even where they cast rays into a thicket.
const TIME_A_POINT: Duration = Duration::from_micros(100);

/// Counts the processor time of the style's thread, so that load on the machine fails no drawing.
struct Clock {
    start: ThreadTime,
    limit: Duration,
    allowance: Cell<Duration>,
    signals: Arc<Signals>,
}

/// What the watching thread sets.
#[derive(Default)]
struct Signals {
    /// Enough time has passed on the wall for the clock to be worth reading.
    is_due: AtomicBool,
    is_halted: AtomicBool,
}

impl Clock {
    fn check(&self) -> Result<()> {
        let Signals { is_due, is_halted } = &*self.signals;
        if is_due.load(Ordering::Relaxed) {
            is_due.store(false, Ordering::Relaxed);
            let is_over = self.start.elapsed() > self.limit + self.allowance.get();
            is_halted.fetch_or(is_over, Ordering::Relaxed);
        }
        match is_halted.load(Ordering::Relaxed) {
            true => out_of_time(self.limit),
            false => Ok(()),
        }
    }
}

pub(crate) struct Limits {
    clock: Rc<Clock>,
    /// Bytes that Rust may still hold for the style. Luau's own heap is limited apart.
    room: Cell<usize>,
    /// Dropping it ends the watching thread.
    _watching: mpsc::Sender<()>,
}

impl Limits {
    /// A thread watches the clock, so that neither Luau nor the built-ins pay for reading it.
    pub fn start(lua: &Lua, settings: &Settings) -> Result<Self> {
        lua.set_memory_limit(settings.memory_limit)?;
        let (limit, cancel) = (settings.time_limit, settings.cancel.clone());
        let signals = Arc::new(Signals::default());
        (signals.is_halted).store(cancel.load(Ordering::Relaxed), Ordering::Relaxed);
        let clock = Rc::new(Clock {
            start: ThreadTime::try_now()?,
            limit,
            allowance: Cell::default(),
            signals: signals.clone(),
        });
        let own = clock.clone();
        let interrupt =
            lua.set_interrupt_oneshot(move |lua| match (own.check(), running_line(lua)) {
                (Ok(()), _) => Ok(VmState::Continue),
                (Err(error), Some(line)) => Err(at_line(error, line)),
                (Err(error), None) => Err(error),
            });
        let ((watching, ended), start) = (mpsc::channel(), Instant::now());
        std::thread::Builder::new().spawn(move || {
            while ended.recv_timeout(WATCH_PERIOD) == Err(RecvTimeoutError::Timeout) {
                let is_cancelled = cancel.load(Ordering::Relaxed);
                if is_cancelled || start.elapsed() > limit {
                    signals.is_halted.fetch_or(is_cancelled, Ordering::Relaxed);
                    signals.is_due.store(true, Ordering::Relaxed);
                    interrupt.arm();
                }
            }
        })?;
        Ok(Self {
            clock,
            room: Cell::new(settings.memory_limit),
            _watching: watching,
        })
    }

    /// What [`Self::check_time`] reads, for other threads.
    pub fn halted(&self) -> &AtomicBool {
        &self.clock.signals.is_halted
    }

    pub fn check_time(&self) -> Result<()> {
        self.clock.check()
    }

    /// A view map of this many points is about to be drawn. Its size is not the style's fault.
    pub fn allow_for(&self, points: usize) {
        self.clock
            .allowance
            .set(TIME_A_POINT.mul_f64(points as f64));
    }

    /// How many more values of `T` would fit.
    pub fn room_for<T>(&self) -> usize {
        self.room.get() / size_of::<T>()
    }

    /// Fails unless `count` more values of `T` would fit.
    pub fn check_room<T>(&self, count: usize) -> Result<()> {
        if count > self.room_for::<T>() {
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
