use std::{env, thread};

/// Precompute makes and drops many large arrays: the system's allocator faults each in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[expect(unsafe_code, reason = "lavapipe's one setting is a variable")]
fn main() -> std::process::ExitCode {
    // With one thread to each of two cores, Linux often leaves both of lavapipe's on the same core
    // through the short passes of a frame, which then takes 1.7 times as long.
    let has_two_cores = thread::available_parallelism().is_ok_and(|cores| cores.get() == 2);
    if has_two_cores && env::var_os("LP_NUM_THREADS").is_none() {
        // SAFETY: no other thread has started.
        unsafe { env::set_var("LP_NUM_THREADS", "4") };
    }
    drypoint_cli::main()
}
