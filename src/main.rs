mod process;

fn main() -> std::process::ExitCode {
    process::set_up();
    drypoint_cli::main()
}
