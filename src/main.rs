use std::num::NonZero;
use std::{env, thread};

/// Precompute makes and drops many large arrays: the system's allocator faults each in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SPARE_THREADS: usize = 2;

#[expect(unsafe_code, reason = "lavapipe's one setting is a variable")]
fn main() -> std::process::ExitCode {
    // With one of lavapipe's threads to each core, Linux often leaves two on the same core through
    // the short passes of a frame, while another core idles. Spare threads take up that core.
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    if cores > 1 && env::var_os("LP_NUM_THREADS").is_none() {
        // SAFETY: no other thread has started.
        unsafe { env::set_var("LP_NUM_THREADS", (cores + SPARE_THREADS).to_string()) };
    }
    drypoint_cli::main()
}
