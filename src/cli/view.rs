//! `carom view`, which is also what plain `carom` does.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use glam::UVec2;

use super::look::LookArgs;
use super::options::{self, BackendArgs, OverrideArgs};
use super::summary::Summary;
use super::{size, terminal};
use crate::scene::catalogue;
use crate::viewer::{self, Finished, Outcome, Settings, Source};
use crate::{Result, Scene};

/// How long a scene runs when there can be no window.
const HEADLESS_TIME: Duration = Duration::from_secs(3);

pub(super) const EXAMPLES: &str = "Examples:
  carom view hopper
  carom view dam-break --count 5000 --backend cpu
  carom view my-scene.toml --paused";

#[derive(clap::Args)]
pub(super) struct Args {
    /// A built-in scene (see `carom scenes`) or a file: a scene, a checkpoint, particles or an SVG [default: dam-break,
    /// as large as this machine runs in real time]
    scene: Option<PathBuf>,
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
    /// Close the window after N frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// On closing, print a summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    look: LookArgs,
}

pub(super) fn execute(args: Args) -> Result<ExitCode> {
    let fits_machine = args.scene.is_none()
        && args.overrides.count.is_none()
        && args.backend.backend.is_none()
        && args.frames.is_none();
    let path = args.scene.clone().unwrap_or(catalogue::DEFAULT.into());
    let source = Source { path, count: args.overrides.count, set: args.overrides.set.clone() };
    let scene = source.load()?;
    scene.warnings().iter().for_each(terminal::warn);
    let (options, look, follow) = (args.backend.options(), args.look.look(), args.look.follow);
    let settings = Settings {
        source,
        look,
        follow,
        options,
        frames: args.frames,
        paused: args.paused,
        size: args.size,
        fits_machine,
        warn: Some(|text| terminal::warn(text)),
    };
    let (Finished { scene, mut simulation, stepping }, had_window) = match viewer::show(scene, settings, None)? {
        Outcome::Closed(finished) => (*finished, true),
        Outcome::NoWindow(reason, scene) => (run_headless(&args, *scene, &reason)?, false),
    };
    let summary = Summary::of(&scene, &mut simulation, stepping)?;
    summary.warn_of_faults();
    if args.json {
        let mut report = serde_json::json!(summary);
        report["window"] = had_window.into();
        terminal::print(report)?;
    } else if !had_window || args.frames.is_some() {
        terminal::print(summary)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn run_headless(args: &Args, scene: Scene, reason: &str) -> Result<Finished> {
    let mut simulation = options::start(&scene, args.backend.options())?;
    let (length, unit) = args.frames.map_or((HEADLESS_TIME.as_secs(), "seconds"), |frames| (frames, "frames"));
    terminal::warn(format_args!("{reason}; running {} without a window for {length} {unit}", scene.name()));

    let (progress, began) = (terminal::progress_bar(length, unit), Instant::now());
    let mut done = 0;
    while done < length {
        simulation.step()?;
        done = if args.frames.is_some() { done + 1 } else { began.elapsed().as_secs() };
        progress.set_position(done);
    }
    simulation.finish()?;
    Ok(Finished { scene: scene.into(), simulation, stepping: began.elapsed() })
}
