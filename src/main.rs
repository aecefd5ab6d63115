//! The `carom` command.

fn main() -> std::process::ExitCode {
    carom::cli::main()
}
