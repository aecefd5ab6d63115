//! `carom completions`.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, terminal};
use crate::Result;

const EXAMPLES: &str = "Examples:
  carom completions bash > ~/.local/share/bash-completion/completions/carom
  carom completions zsh > ~/.zfunc/_carom
  carom completions fish > ~/.config/fish/completions/carom.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The shell to print the script for
    shell: Shell,
}

pub(super) fn execute(args: Args) -> Result<ExitCode> {
    // The generator panics if a write fails, so it does not get stdout itself.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "carom", &mut script);
    terminal::with_stdout(|stdout| stdout.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}
