//! `carom run`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::body_file::BodyFile;
use super::event_file::EventFile;
use super::interrupt::Interrupt;
use super::options::{self, BackendArgs, SceneArgs, check_outputs_differ};
use super::recording::{Recording, RecordingArgs};
use super::summary::Summary;
use super::terminal;
use crate::formats::log::LogFiles;
use crate::{EventFilter, Options, Result, Simulation};

const EXAMPLES: &str = "Examples:
  carom run gas --frames 600 --log energy.csv
  carom run heap --frames 300 --count 2000 --every 10 --out trajectory.dump
  carom run grains.csv --frames 36000 --save rest.carom --save-every 600
  carom run rest.carom --frames 60 --set materials.default.friction=0.2 --out end.npz --contacts forces.vtp
  carom run my-scene.toml --frames 60 --set world.seed=2 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    /// How many frames to simulate; 0 gives the state as loaded. Ctrl-C ends a run early, with whole files
    #[arg(long, value_name = "N")]
    frames: u64,
    #[command(flatten)]
    backend: BackendArgs,
    /// Write energy, momentum, pressure, overlap, forces and counts, a row per frame
    #[arg(long, value_name = "F.csv")]
    log: Option<PathBuf>,
    /// Write each frame's histogram of speeds
    #[arg(long, value_name = "F.csv")]
    speeds: Option<PathBuf>,
    /// Write each contact's beginning and end
    #[arg(long, value_name = "F.csv")]
    events: Option<PathBuf>,
    /// Keep only the events in which a particle or a solid has one of these layers
    #[arg(long, value_name = "LAYER,…", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(0..16), requires = "events")]
    event_layers: Vec<u32>,
    /// Keep only the contacts that begin at this speed or more
    #[arg(long, value_name = "M/S", value_parser = not_negative, requires = "events")]
    event_speed: Option<f64>,
    /// Keep only the contacts that begin with this impulse or more
    #[arg(long, value_name = "N·S", value_parser = not_negative, requires = "events")]
    event_impulse: Option<f64>,
    /// Write the last state of the rigid bodies
    #[arg(long, value_name = "F.csv")]
    bodies: Option<PathBuf>,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    recording: RecordingArgs,
}

pub(super) fn execute(args: Args) -> Result<ExitCode> {
    check_outputs_differ(args.paths().iter())?;
    let scene = args.scene.load()?;
    let mut simulation = options::start(&scene, args.options())?;

    // Until now a signal ends the process at once, and there is no file to leave behind.
    let interrupt = Interrupt::catch();
    let mut recording = Recording::start(&args.recording, &scene, &mut simulation)?;
    // The scene's own copy of the particles would add a quarter to the run's memory.
    let scene = scene.without_particles();
    let mut logs = LogFiles::create(args.log.as_deref(), args.speeds.as_deref(), simulation.world())?;
    let mut events = args.events.as_deref().map(EventFile::create).transpose()?;
    let bodies = args.bodies.as_deref().map(BodyFile::create).transpose()?;

    let stepping = step_and_record(&args, &mut simulation, &interrupt, &mut recording, &mut logs, &mut events)?;
    let summary = Summary::of(&scene, &mut simulation, stepping)?;
    // Commit every file, even if an earlier one fails.
    let committed = [
        recording.commit(&mut simulation),
        logs.commit(),
        events.map_or(Ok(()), EventFile::commit),
        bodies.map_or(Ok(()), |file| file.commit(&mut simulation)),
    ];
    committed.into_iter().collect::<Result<()>>()?;

    summary.warn_of_faults();
    if interrupt.has_come() {
        terminal::warn(format_args!("interrupted at frame {}; the files hold the run so far", simulation.frame()));
    }
    let printed = if args.json {
        terminal::print(serde_json::json!(summary))
    } else if args.writes_to_stdout() {
        terminal::note(summary);
        Ok(())
    } else {
        terminal::print(summary)
    };
    // After a hangup there may be no terminal to print to.
    interrupt.pass_on();
    printed.map(|()| ExitCode::SUCCESS)
}

/// Runs every frame, writing the files as it goes. Returns the time spent stepping.
fn step_and_record(
    args: &Args,
    simulation: &mut Simulation,
    interrupt: &Interrupt,
    recording: &mut Recording,
    logs: &mut LogFiles,
    events: &mut Option<EventFile>,
) -> Result<Duration> {
    let progress = terminal::progress_bar(args.frames, "frames");
    let mut stepping = Duration::ZERO;
    for frame in 0..=args.frames {
        let start = Instant::now();
        if frame > 0 {
            simulation.step()?;
        }
        let is_last = frame == args.frames || interrupt.has_come();
        if is_last || recording.is_due(simulation.frame()) {
            simulation.finish()?;
        }
        if frame > 0 {
            stepping += start.elapsed();
        }
        recording.record(simulation, is_last)?;
        simulation.take_measurements().iter().try_for_each(|measurement| logs.write(measurement))?;
        events.iter_mut().try_for_each(|file| file.write(simulation))?;
        progress.set_position(frame);
        if is_last {
            break;
        }
    }
    Ok(stepping)
}

fn not_negative(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0).ok_or("it must be a number, 0 or more")
}

impl Args {
    fn options(&self) -> Options {
        let options = self.backend.options().measure(self.log.is_some() || self.speeds.is_some());
        let filter = EventFilter::default()
            .least_speed(self.event_speed.unwrap_or(0.0))
            .least_impulse(self.event_impulse.unwrap_or(0.0));
        let filter =
            if self.event_layers.is_empty() { filter } else { filter.layers(self.event_layers.iter().copied()) };
        if self.events.is_some() { options.events(filter) } else { options }
    }

    fn paths(&self) -> Vec<PathBuf> {
        [&self.log, &self.speeds, &self.events, &self.bodies]
            .into_iter()
            .flatten()
            .cloned()
            .chain(self.recording.paths())
            .collect()
    }

    /// Whether an output file is stdout. The summary then goes to stderr, so as not to corrupt that output.
    fn writes_to_stdout(&self) -> bool {
        self.paths().iter().any(|path| path.as_os_str() == "/dev/stdout")
    }
}
