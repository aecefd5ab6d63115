//! `carom view`, which is also what plain `carom` does.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::UVec2;

use super::options::{BackendArgs, OverrideArgs};
use super::summary::Summary;
use super::{size, terminal};
use crate::scene::catalogue;
use crate::viewer::{self, Finished, Outcome, Settings};
use crate::{Result, Scene, Simulation};

/// How long a scene runs when there can be no window.
const HEADLESS_TIME: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub(super) struct Args {
    /// A built-in scene (see `carom scenes`) or a .toml file
    #[arg(default_value = catalogue::DEFAULT)]
    scene: PathBuf,
    #[command(flatten)]
    overrides: OverrideArgs,
    #[command(flatten)]
    backend: BackendArgs,
    /// Open paused at frame 0
    #[arg(long)]
    paused: bool,
    /// The window's size in pixels
    #[arg(long, value_name = "WxH", value_parser = size::parse)]
    size: Option<UVec2>,
    /// Close the window at frame N
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// On closing, print a summary as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(args: Args) -> Result<ExitCode> {
    let scene = Arc::new(args.overrides.load(&args.scene)?);
    let settings =
        Settings { options: args.backend.options(), frames: args.frames, paused: args.paused, size: args.size };
    let (Finished { mut simulation, stepping }, had_window) = match viewer::show(scene.clone(), settings)? {
        Outcome::Closed(finished) => (*finished, true),
        Outcome::NoWindow(reason) => (run_headless(&args, &scene, &reason)?, false),
    };
    let summary = Summary::of(&scene, &mut simulation, stepping)?;
    summary.warn_of_fast_particles();
    if args.json {
        let mut report = serde_json::json!(summary);
        report["window"] = had_window.into();
        terminal::print(report)?;
    } else if !had_window || args.frames.is_some() {
        terminal::print(summary)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn run_headless(args: &Args, scene: &Scene, reason: &str) -> Result<Finished> {
    let mut simulation = Simulation::new(scene, args.backend.options())?;
    let (length, unit) = args.frames.map_or((HEADLESS_TIME.as_secs(), "seconds"), |frames| (frames, "frames"));
    terminal::warn(format_args!("{reason}; running {} without a window for {length} {unit}", scene.name()));

    let (progress, began) = (terminal::progress_bar(length, unit), Instant::now());
    let mut done = 0;
    while done < length {
        simulation.step()?;
        done = if args.frames.is_some() { simulation.frame() } else { began.elapsed().as_secs() };
        progress.set_position(done);
    }
    simulation.finish()?;
    Ok(Finished { simulation, stepping: began.elapsed() })
}
