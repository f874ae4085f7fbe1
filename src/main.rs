fn main() -> std::process::ExitCode {
    drypoint_cli::main()
}
