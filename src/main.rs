//! The `alignment` program.

fn main() -> std::process::ExitCode {
    alignment::run()
}
