//! The `sealcheck` command.

fn main() -> std::process::ExitCode {
    sealcheck::cli::run(std::env::args_os().skip(1))
}
