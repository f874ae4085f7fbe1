//! What keeps a stranger's style from taking the machine: a clock, and a budget of memory.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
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

/// Bytes that a thread counts by itself before it tells the others.
const MOST_UNTOLD: usize = 1 << 16;

/// What all the threads of one drawing draw on.
pub(crate) struct Allowance {
    limit: Duration,
    /// In nanoseconds of processor time, so that load on the machine fails no drawing.
    time_left: AtomicI64,
    /// Bytes that Rust may still hold for the style. Luau's own heap is limited apart.
    room: AtomicI64,
    /// Enough time has passed on the wall for the clocks to be worth reading.
    is_due: AtomicBool,
    is_halted: AtomicBool,
}

/// Charges one thread's processor time to the allowance.
struct Clock {
    since: Cell<ThreadTime>,
    allowance: Arc<Allowance>,
}

impl Clock {
    fn charge(&self) {
        let now = ThreadTime::now();
        let spent = now.duration_since(self.since.replace(now));
        (self.allowance.time_left).fetch_sub(nanoseconds(spent), Ordering::Relaxed);
    }

    fn check(&self) -> Result<()> {
        let own = &*self.allowance;
        if own.is_due.load(Ordering::Relaxed) {
            own.is_due.store(false, Ordering::Relaxed);
            self.charge();
            let is_over = own.time_left.load(Ordering::Relaxed) < 0;
            own.is_halted.fetch_or(is_over, Ordering::Relaxed);
        }
        match own.is_halted.load(Ordering::Relaxed) {
            true => out_of_time(own.limit),
            false => Ok(()),
        }
    }
}

/// Over a century is as good as for ever, and leaves room to add to.
fn nanoseconds(time: Duration) -> i64 {
    time.as_nanos().min(1 << 62) as i64
}

/// One thread's way to the allowance.
pub(crate) struct Limits {
    clock: Rc<Clock>,
    /// Bytes that it holds, and has not yet taken from the allowance.
    untold: Cell<usize>,
    /// Dropping it ends the watching thread.
    _watching: Option<mpsc::Sender<()>>,
}

impl Drop for Limits {
    fn drop(&mut self) {
        self.clock.charge();
        self.tell();
    }
}

impl Limits {
    /// A thread watches the clock, so that neither Luau nor the built-ins pay for reading it.
    pub fn start(lua: &Lua, settings: &Settings) -> Result<Self> {
        lua.set_memory_limit(settings.memory_limit)?;
        let (limit, cancel) = (settings.time_limit, settings.cancel.clone());
        let allowance = Arc::new(Allowance {
            limit,
            time_left: nanoseconds(limit).into(),
            room: i64::try_from(settings.memory_limit)
                .unwrap_or(i64::MAX)
                .into(),
            is_due: false.into(),
            is_halted: cancel.load(Ordering::Relaxed).into(),
        });
        let mut limits = Self::within(allowance.clone())?;
        let own = limits.clock.clone();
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
                    allowance
                        .is_halted
                        .fetch_or(is_cancelled, Ordering::Relaxed);
                    allowance.is_due.store(true, Ordering::Relaxed);
                    interrupt.arm();
                }
            }
        })?;
        limits._watching = Some(watching);
        Ok(limits)
    }

    /// For the thread that calls it.
    pub fn within(allowance: Arc<Allowance>) -> Result<Self> {
        let since = ThreadTime::try_now()?.into();
        Ok(Self {
            clock: Rc::new(Clock { since, allowance }),
            untold: Cell::new(0),
            _watching: None,
        })
    }

    /// Runs `work`, all of which is charged through [`Self::within`], on this thread too.
    pub fn share<T>(&self, work: impl FnOnce(&Arc<Allowance>) -> T) -> T {
        self.clock.charge();
        self.tell();
        let result = work(&self.clock.allowance);
        self.clock.since.set(ThreadTime::now());
        result
    }

    fn tell(&self) {
        (self.clock.allowance.room).fetch_sub(self.untold.take() as i64, Ordering::Relaxed);
    }

    /// What [`Self::check_time`] reads, for other threads.
    pub fn halted(&self) -> &AtomicBool {
        &self.clock.allowance.is_halted
    }

    pub fn check_time(&self) -> Result<()> {
        self.clock.check()
    }

    /// A view map of this many points is about to be drawn. Its size is not the style's fault.
    pub fn allow_for(&self, points: usize) {
        let more = nanoseconds(TIME_A_POINT.mul_f64(points as f64));
        (self.clock.allowance.time_left).fetch_add(more, Ordering::Relaxed);
    }

    /// How many more values of `T` would fit.
    pub fn room_for<T>(&self) -> usize {
        let room = self.clock.allowance.room.load(Ordering::Relaxed).max(0) as usize;
        room.saturating_sub(self.untold.get()) / size_of::<T>()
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
        self.untold.set(self.untold.get() + count * size_of::<T>());
        if self.untold.get() > MOST_UNTOLD {
            self.tell();
        }
        Ok(())
    }
}

fn out_of_time<T>(limit: Duration) -> Result<T> {
    fault(format!(
        "the style went over its time limit of {} s",
        limit.as_secs_f64()
    ))
}
