/// Precompute makes and drops many large arrays: the system's allocator faults each in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    drypoint_cli::main()
}
