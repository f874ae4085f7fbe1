//! The settings of the whole process, which the program and the benchmark share.

use std::num::NonZero;
use std::{env, thread};

/// Precompute makes and drops many large arrays: the system's allocator faults each in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SPARE_THREADS: usize = 2;

/// `mi_option_purge_delay`, which the bindings do not name.
const PURGE_DELAY: libmimalloc_sys::mi_option_t = 15;
/// Freed memory is kept for so many milliseconds. With the usual ten, each frame of an animation
/// would fault its arrays in anew.
const KEPT_FOR: std::ffi::c_long = 1000;

/// It must be the first thing that `main` does.
#[expect(
    unsafe_code,
    reason = "the allocator and lavapipe have no safe settings"
)]
pub fn set_up() {
    // SAFETY: no other thread has started.
    unsafe { libmimalloc_sys::mi_option_set_default(PURGE_DELAY, KEPT_FOR) };
    // With one of lavapipe's threads to each core, Linux often leaves two on the same core through
    // the short passes of a frame, while another core idles. Spare threads take up that core.
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    if cores > 1 && env::var_os("LP_NUM_THREADS").is_none() {
        // SAFETY: no other thread has started.
        unsafe { env::set_var("LP_NUM_THREADS", (cores + SPARE_THREADS).to_string()) };
    }
}
