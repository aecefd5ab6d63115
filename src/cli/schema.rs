//! `carom schema`.

use std::process::ExitCode;

use super::terminal;
use crate::Result;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  carom schema > carom.schema.json\n\nThen start a scene with: #:schema ./carom.schema.json"
)]
pub(super) struct Args {}

pub(super) fn execute(_: Args) -> Result<ExitCode> {
    terminal::print(crate::scene::SCHEMA.trim_end())?;
    Ok(ExitCode::SUCCESS)
}
