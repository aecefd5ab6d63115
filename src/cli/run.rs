//! `carom run`.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::options::{BackendArgs, SceneArgs, check_outputs_differ};
use super::summary::Summary;
use super::terminal;
use crate::formats::log::LogFiles;
use crate::formats::state::StateFile;
use crate::{Result, Scene, Simulation};

const EXAMPLES: &str = "Examples:
  carom run gas --frames 600 --log energy.csv
  carom run heap --frames 300 --count 2000 --every 10 --out trajectory.csv
  carom run my-scene.toml --frames 60 --set world.seed=2 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// How many frames to simulate; 0 gives the state as loaded
    #[arg(long, value_name = "N")]
    frames: u64,
    #[command(flatten)]
    backend: BackendArgs,
    /// Write the last state, a row per particle
    #[arg(long, value_name = "F.csv")]
    out: Option<PathBuf>,
    /// Make --out a trajectory of frames 0, K, 2K…
    #[arg(long, value_name = "K", requires = "out")]
    every: Option<NonZeroU64>,
    /// Write energy, momentum, pressure, overlap and wall forces, a row per frame
    #[arg(long, value_name = "F.csv")]
    log: Option<PathBuf>,
    /// Write each frame's histogram of speeds
    #[arg(long, value_name = "F.csv")]
    speeds: Option<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(args: Args) -> Result<ExitCode> {
    check_outputs_differ(args.paths())?;
    let mut out = args.out.as_deref().map(|path| StateFile::create(path, args.every.is_some())).transpose()?;
    let mut logs = LogFiles::create(args.log.as_deref(), args.speeds.as_deref())?;
    let scene = args.scene.load()?;
    let mut simulation = Simulation::new(&scene, args.backend.options().measure(logs.wants_measurements()))?;
    // The scene's own copy of the particles would add a quarter to the run's memory.
    let scene = scene.without_particles();

    let stepping = step_and_record(&args, &scene, &mut simulation, out.as_mut(), &mut logs)?;
    let summary = Summary::of(&scene, &mut simulation, stepping)?;
    out.map(StateFile::commit).transpose()?;
    logs.commit()?;

    summary.warn_of_fast_particles();
    if args.json {
        terminal::print(serde_json::json!(summary))?;
    } else if args.writes_to_stdout() {
        terminal::note(summary);
    } else {
        terminal::print(summary)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Runs every frame, writing the files as it goes. Returns the time spent stepping.
fn step_and_record(
    args: &Args,
    scene: &Scene,
    simulation: &mut Simulation,
    mut out: Option<&mut StateFile>,
    logs: &mut LogFiles,
) -> Result<Duration> {
    let progress = terminal::progress_bar(args.frames, "frames");
    let mut stepping = Duration::ZERO;
    for frame in 0..=args.frames {
        let is_last = frame == args.frames;
        let is_saved = args.every.map_or(is_last, |every| frame % every == 0);
        let start = Instant::now();
        if frame > 0 {
            simulation.step()?;
        }
        if is_saved || is_last {
            simulation.finish()?;
        }
        if frame > 0 {
            stepping += start.elapsed();
        }
        if is_saved && let Some(out) = &mut out {
            out.write(frame, &simulation.particles()?, &scene.material_names())?;
        }
        simulation.take_measurements().iter().try_for_each(|measurement| logs.write(measurement))?;
        progress.set_position(frame);
    }
    Ok(stepping)
}

impl Args {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.out, &self.log, &self.speeds].into_iter().flatten()
    }

    /// If so, a summary in words would spoil the table.
    fn writes_to_stdout(&self) -> bool {
        self.paths().any(|path| path.as_os_str() == "/dev/stdout")
    }
}
