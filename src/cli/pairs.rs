//! `carom pairs`.

use std::process::ExitCode;

use super::options::{self, BackendArgs, SceneArgs};
use super::terminal;
use crate::Result;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carom pairs grains.csv > pairs.csv\n  carom pairs rest.carom --json")]
pub(super) struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    backend: BackendArgs,
    /// Print one JSON object in place of CSV
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(args: Args) -> Result<ExitCode> {
    let pairs = options::start(&args.scene.load()?, args.backend.options())?.pairs()?;
    if args.json {
        terminal::print(serde_json::json!({ "pairs": pairs }))?;
    } else {
        terminal::with_stdout(|stdout| {
            writeln!(stdout, "a,b")?;
            pairs.iter().try_for_each(|[a, b]| writeln!(stdout, "{a},{b}"))
        })?;
    }
    Ok(ExitCode::SUCCESS)
}
