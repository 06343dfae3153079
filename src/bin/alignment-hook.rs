//! The `alignment-hook` program: `alignment hook` alone, which loads faster without the rest.

fn main() -> std::process::ExitCode {
    alignment::run_hook()
}
