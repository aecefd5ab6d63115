//! `carom bench`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use serde_json::json;

use super::options::{BackendChoice, OverrideArgs};
use super::terminal;
use crate::Result;
use crate::gpu::device::Gpu;
use crate::lab::speed;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The scenes to time
    #[arg(default_values = ["gas", "pile"])]
    scenes: Vec<PathBuf>,
    #[command(flatten)]
    overrides: OverrideArgs,
    /// One back end; the default is both
    #[arg(long, value_enum)]
    backend: Option<BackendChoice>,
    /// Seconds for each scene on each back end
    #[arg(long, default_value_t = 6)]
    seconds: u16,
    /// Frames to run before timing, if a third of the time allows
    #[arg(long, default_value_t = 30)]
    warm_up: u64,
    /// Print the figures as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(args: Args) -> Result<ExitCode> {
    let scenes = args.scenes.iter().map(|scene| args.overrides.load(scene)).collect::<Result<Vec<_>>>()?;
    let backends = match args.backend {
        Some(BackendChoice::Cpu) => vec![None],
        Some(BackendChoice::Gpu) => vec![Some(Gpu::best()?)],
        _ => std::iter::once(None).chain(Gpu::best().map_err(terminal::warn).ok().map(Some)).collect(),
    };
    let mut all = Vec::new();
    for gpu in backends {
        let budget = Duration::from_secs(args.seconds.into());
        let speeds = scenes.iter().map(|scene| speed::measure(scene, gpu.as_ref(), args.warm_up, budget));
        let speeds = speeds.collect::<Result<Vec<_>>>()?;
        if !args.json {
            let (adapter, clock) = (&speeds[0].adapter, speeds[0].clock);
            terminal::print(format_args!("{adapter}; stages timed by {clock}\n{}", speed::table(&speeds)))?;
        }
        all.extend(speeds);
    }
    if args.json {
        terminal::print(json!({ "simulations": all }))?;
    }
    Ok(ExitCode::SUCCESS)
}
