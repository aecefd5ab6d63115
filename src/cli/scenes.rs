//! `carom scenes`.

use std::process::ExitCode;

use serde_json::json;

use super::terminal;
use crate::formats::spelling;
use crate::scene::catalogue::{self, SCENES};
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  carom scenes heap > my-heap.toml")]
pub(super) struct Args {
    /// Print this scene's file
    name: Option<String>,
    /// Print the list as one JSON object
    #[arg(long, conflicts_with = "name")]
    json: bool,
}

pub(super) fn execute(args: Args) -> Result<ExitCode> {
    if let Some(name) = args.name {
        let hint = || spelling::hint(&name, &catalogue::names());
        let unknown = || Error::Input(format!("`{name}` is not a built-in scene; {}", hint()));
        terminal::print(catalogue::find(&name).ok_or_else(unknown)?.text.trim_end())?;
    } else if args.json {
        let entries = SCENES.iter().map(|scene| Ok(json!({ "name": scene.name, "description": scene.description()? })));
        terminal::print(json!({ "scenes": entries.collect::<Result<Vec<_>>>()? }))?;
    } else {
        let width = SCENES.iter().map(|scene| scene.name.len()).max().unwrap_or(0);
        for scene in SCENES {
            terminal::print(format_args!("{:width$}  {}", scene.name, scene.description()?))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
