//! `carom validate`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use serde_json::json;

use super::options::{BackendArgs, warn_of_fallback};
use super::{terminal, verdict};
use crate::common::output::OutputFile;
use crate::lab::validate::{EXPERIMENTS, Laboratory, report};
use crate::{Result, Scene, Simulation, Snapshot};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  carom validate --report laws.html")]
pub(super) struct Args {
    /// The experiments to run; with none, all of them
    #[arg(value_parser = PossibleValuesParser::new(EXPERIMENTS.iter().map(|experiment| experiment.name)))]
    experiments: Vec<String>,
    #[command(flatten)]
    backend: BackendArgs,
    /// Write one self-contained page of plots, theory against simulation
    #[arg(long, value_name = "F.html")]
    report: Option<PathBuf>,
    /// Print the findings as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(args: Args) -> Result<ExitCode> {
    let page = args.report.as_deref().map(OutputFile::create).transpose()?;
    let options = args.backend.options().measure(true);
    let (trial, gpu) = (Scene::from_toml("world.size = [1, 1]")?, options.backend.open());
    // Start an empty world once, so that any fallback to the CPU applies to every experiment.
    let trial = Simulation::start(|| Snapshot::of(&trial), options.clone(), gpu).inspect(warn_of_fallback)?;
    let gpu = trial.gpu().map(|backend| backend.context.gpu.clone());
    let start = |scene: &Scene| Simulation::on(scene, options.clone(), gpu.clone());
    let adapter = crate::simulation::describe(gpu.as_ref());

    let wanted = |name: &str| args.experiments.is_empty() || args.experiments.iter().any(|chosen| chosen == name);
    let chosen: Vec<_> = EXPERIMENTS.iter().filter(|experiment| wanted(experiment.name)).collect();
    let progress = terminal::progress_bar(chosen.len() as u64, "experiments");
    let mut done = Vec::new();
    for experiment in progress.wrap_iter(chosen.into_iter()) {
        progress.set_message(experiment.name);
        done.push((experiment, (experiment.run)(&Laboratory { start: &start })?));
    }
    drop(progress);

    let findings = || done.iter().flat_map(|(_, results)| &results.findings);
    let failed = findings().filter(|finding| !finding.passed).count();
    let summary = format!("{} passed, {failed} failed", findings().count() - failed);
    if let Some(mut file) = page {
        write!(file, "{}", report::html(&adapter, &summary, &done)).map_err(|source| file.error(source))?;
        file.commit()?;
    }
    if args.json {
        terminal::print(
            json!({ "passed": failed == 0, "adapter": adapter, "findings": findings().collect::<Vec<_>>() }),
        )?;
    } else {
        terminal::print(format_args!("{adapter}\n{}\n{summary}", report::table(findings())))?;
    }
    Ok(verdict(failed == 0))
}
