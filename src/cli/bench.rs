//! `carom bench`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use super::options::{BackendChoice, OverrideArgs, broad_phases, check_outputs_differ};
use super::{terminal, verdict};
use crate::backend::gpu::device;
use crate::common::output::OutputFile;
use crate::formats::csv_file::CsvFile;
use crate::lab::broad::layouts::LAYOUTS;
use crate::lab::broad::report::{Baseline, CSV_COLUMNS, Case};
use crate::lab::broad::runner::{Entrant, Rig};
use crate::lab::broad::subject::Sources;
use crate::lab::broad::{self, Sweep};
use crate::lab::headline;
use crate::lab::speed::{self, Speed};
use crate::{Backend, BroadPhase, Error, Options, Overrides, Result, Scene};

/// The scenes that are simulated when none is named.
const SCENES: [&str; 2] = ["gas", "pile"];
/// Their particle count on a software adapter in the default run, where a full-size frame would take seconds.
const COUNT_ON_SOFTWARE: usize = 10_000;

#[derive(clap::Args)]
#[command(after_help = more_help())]
pub(super) struct Args {
    /// Built-in layouts, scenes or tables of particles; with none, every layout
    #[arg(value_name = "LAYOUT")]
    layouts: Vec<String>,
    /// The numbers of particles; the default is 1000,10000,100000 for a layout, and a scene's own
    #[arg(long, value_name = "N,…", value_delimiter = ',')]
    count: Vec<u32>,
    /// The strategies; the default, auto, compares all of them
    #[arg(long, value_name = "STRATEGY,…", value_delimiter = ',', value_parser = broad_phases(&[BroadPhase::Auto]))]
    broad_phase: Vec<BroadPhase>,
    /// One back end; the default is both
    #[arg(long, value_enum)]
    backend: Option<BackendChoice>,
    /// Skip any case that would take longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = broad::BUDGET, value_parser = seconds)]
    budget: f64,
    /// Put the particles in random order, instead of the cell order that a simulation keeps
    #[arg(long)]
    shuffle: bool,
    /// Simulate a scene for this many frames before freezing it
    #[arg(long, value_name = "N", default_value_t = 0, requires = "layouts")]
    frames: u64,
    /// Override a key of each scene, as in world.seed=2; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    /// Only time whole simulations of the scenes named, or of gas and pile
    #[arg(long, conflicts_with_all = ["budget", "shuffle", "frames", "details", "csv", "baseline"])]
    simulate: bool,
    /// Only measure the headline table on the best adapter, within five minutes; --count caps its sizes
    #[arg(long, conflicts_with_all = [
        "layouts", "broad_phase", "backend", "budget", "shuffle", "set", "simulate", "seconds", "warm_up",
        "details", "save", "csv", "report", "baseline",
    ])]
    headline: bool,
    /// Seconds for each simulation on each back end; the default is 6 with --simulate, and otherwise 2
    #[arg(long, value_parser = seconds)]
    seconds: Option<f64>,
    /// Frames to simulate before timing, if a third of the time allows
    #[arg(long, value_name = "N", default_value_t = 30)]
    warm_up: u64,

    /// Print a row for each case, with its build and query times, candidates, pairs and memory
    #[arg(long)]
    details: bool,
    /// Print the figures as one JSON object
    #[arg(long)]
    json: bool,
    /// Write that JSON to a file
    #[arg(long, value_name = "F.json")]
    save: Option<PathBuf>,
    /// Write a row for each case
    #[arg(long, value_name = "F.csv")]
    csv: Option<PathBuf>,
    /// Write one self-contained page of tables and plots
    #[arg(long, value_name = "F.html")]
    report: Option<PathBuf>,
    /// Show the changes from the JSON of an earlier run
    #[arg(long, value_name = "F.json")]
    baseline: Option<PathBuf>,
}

fn more_help() -> String {
    let layouts: String =
        LAYOUTS.iter().map(|layout| format!("  {:14}{}\n", layout.name, layout.description)).collect();
    format!(
        "Layouts:\n{layouts}\nExamples:
  carom bench --report report.html --save today.json
  carom bench grains.csv --details
  carom bench dense-gas --count 100000,1000000 --broad-phase grid,hash --budget 10
  carom bench --simulate heap"
    )
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds| (0.0..=1e6).contains(seconds)).ok_or("expected seconds, from 0 to a million")
}

/// Measures the headline table with at most this many particles, and a progress bar.
pub(super) fn measure_headline(most: usize) -> Result<headline::Headline> {
    let progress = terminal::progress_bar(6, "steps");
    headline::run(most, |step| {
        progress.set_message(step);
        progress.inc(1);
    })
}

fn print_headline(most: usize, json: bool) -> Result<ExitCode> {
    let table = measure_headline(most)?;
    terminal::print(if json { serde_json::json!(table).to_string() } else { table.to_string() })?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn execute(args: Args) -> Result<ExitCode> {
    if args.headline {
        return print_headline(args.count.iter().max().map_or(usize::MAX, |&most| most as usize), args.json);
    }
    let outputs = || [&args.save, &args.csv, &args.report].into_iter().flatten();
    check_outputs_differ(outputs())?;
    let inputs: Vec<_> = args.layouts.iter().filter_map(|name| std::fs::canonicalize(name).ok()).collect();
    if let Some(both) = outputs().find(|output| output.canonicalize().is_ok_and(|path| inputs.contains(&path))) {
        return Err(Error::Input(format!("{} is an input, and the results would replace it", both.display())));
    }
    let baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
    let csv = args.csv.as_deref().map(|path| CsvFile::create(path, &CSV_COLUMNS)).transpose()?;
    let [save, page] = [&args.save, &args.report].map(|path| path.as_deref().map(OutputFile::create).transpose());
    let (save, page) = (save?, page?);
    let subjects = if args.simulate { Vec::new() } else { args.sources().subjects()? };
    subjects.iter().flat_map(|subject| &subject.warnings).for_each(terminal::warn);
    let rigs = args.rigs()?;
    let scenes = rigs.iter().map(|rig| args.scenes(rig)).collect::<Result<Vec<_>>>()?;

    let wanted =
        |&strategy: &BroadPhase| [strategy, BroadPhase::Auto].iter().any(|one| args.strategies().contains(one));
    let entrants: Vec<_> = BroadPhase::ALL.iter().copied().filter(wanted).map(Entrant::of).collect();
    let sweep =
        Sweep { subjects: &subjects, entrants: &entrants, rigs: &rigs, budget: args.budget, shuffle: args.shuffle };
    let mut findings = sweep.run(&terminal::progress_bar(subjects.len() as u64, "frames"))?;
    findings.simulations = args.time_simulations(&scenes, &rigs)?;
    if let Some(baseline) = baseline {
        findings.compare_with(baseline);
    }

    let json = serde_json::json!(findings);
    if let Some(mut file) = csv {
        findings.write_csv(&mut file)?;
        file.commit()?;
    }
    for (mut file, text) in
        save.map(|file| (file, format!("{json:#}"))).into_iter().chain(page.map(|file| (file, findings.html())))
    {
        writeln!(file, "{text}").map_err(|source| file.error(source))?;
        file.commit()?;
    }
    terminal::print(if args.json { json.to_string() } else { findings.text(args.details) })?;
    Ok(verdict(!findings.cases.iter().any(Case::is_wrong)))
}

impl Args {
    fn strategies(&self) -> &[BroadPhase] {
        if self.broad_phase.is_empty() { &[BroadPhase::Auto] } else { &self.broad_phase }
    }

    fn sources(&self) -> Sources {
        let overrides = self.set.iter().fold(Overrides::default(), Overrides::set);
        Sources {
            names: self.layouts.clone(),
            counts: self.count.clone(),
            overrides,
            sets_keys: !self.set.is_empty(),
            frames: self.frames,
        }
    }

    /// The scenes to simulate on a back end: none if the sweep has been narrowed down.
    fn scenes(&self, rig: &Rig) -> Result<Vec<Scene>> {
        let is_whole_run = self.layouts.is_empty() && self.count.is_empty() && self.broad_phase.is_empty();
        if !self.simulate && !is_whole_run {
            return Ok(Vec::new());
        }
        let names = if self.layouts.is_empty() { SCENES.map(String::from).into() } else { self.layouts.clone() };
        let is_slow = !self.simulate && rig.gpu.as_ref().is_some_and(|gpu| device::is_software(&gpu.info));
        let default_count = is_slow.then_some(COUNT_ON_SOFTWARE);
        let counts =
            self.count.iter().map(|&count| Some(count as usize)).chain(self.count.is_empty().then_some(default_count));
        let changes: Vec<_> = counts.map(|count| OverrideArgs { count, set: self.set.clone() }).collect();
        names.iter().flat_map(|name| changes.iter().map(move |overrides| overrides.load(name))).collect()
    }

    fn rigs(&self) -> Result<Vec<Rig>> {
        let backend = match self.backend {
            Some(BackendChoice::Cpu) => Backend::Cpu,
            Some(BackendChoice::Gpu) => Backend::Gpu,
            _ => Backend::Auto,
        };
        let rigs = broad::rigs(backend)?;
        if backend == Backend::Auto && rigs.len() == 1 {
            terminal::warn(device::no_adapter());
        }
        Ok(rigs)
    }

    fn time_simulations(&self, scenes: &[Vec<Scene>], rigs: &[Rig]) -> Result<Vec<Speed>> {
        let budget = Duration::from_secs_f64(self.seconds.unwrap_or(if self.simulate { 6.0 } else { 2.0 }));
        let strategies = self.strategies();
        let progress =
            terminal::progress_bar((scenes.iter().flatten().count() * strategies.len()) as u64, "simulations");
        let mut speeds = Vec::new();
        for (rig, scene) in
            rigs.iter().zip(scenes).flat_map(|(rig, scenes)| scenes.iter().map(move |scene| (rig, scene)))
        {
            for &strategy in strategies {
                let options = Options::default().broad_phase(strategy);
                speeds.push(speed::measure(scene, options, rig.gpu.as_ref(), self.warm_up, budget)?);
                progress.inc(1);
            }
        }
        Ok(speeds)
    }
}
