//! `carom conform`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use serde_json::json;

use super::options::{BroadPhaseArgs, OverrideArgs};
use super::{DEVICE_FAILED, terminal, verdict};
use crate::formats::output::OutputFile;
use crate::gpu::device::{self, Gpu};
use crate::lab::conform::difference::TOLERANCE;
use crate::lab::conform::report::{self, AdapterReport, Check, Verdict};
use crate::lab::conform::{self, probe};
use crate::{Error, Result, Scene};

/// Long enough for a difference in the last bit to grow, and for a pile to land.
const FRAMES_OF_A_SCENE: u64 = 60;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carom conform\n  carom conform my-scene.toml --frames 60\n\n\
                        WGPU_ADAPTER_NAME and WGPU_BACKEND narrow down the adapters.")]
pub(super) struct Args {
    /// A scene to compare; with none, small scenes that use every feature
    scene: Option<PathBuf>,
    #[command(flatten)]
    overrides: OverrideArgs,
    #[command(flatten)]
    search: BroadPhaseArgs,
    /// Frames to run of each scene
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Print the findings as one JSON object
    #[arg(long)]
    json: bool,
    /// Write the findings as JUnit XML
    #[arg(long, value_name = "F.xml")]
    junit: Option<PathBuf>,
}

pub(super) fn execute(args: Args) -> Result<ExitCode> {
    let mut cases = match &args.scene {
        Some(scene) => vec![(args.overrides.load(scene)?, FRAMES_OF_A_SCENE)],
        None if args.overrides.count.is_none() && args.overrides.set.is_empty() => conform::cases()?,
        None => return Err(Error::Input("--count and --set need a SCENE to change".into())),
    };
    cases.iter_mut().for_each(|(_, frames)| *frames = args.frames.map_or(*frames, u64::from));
    let junit = args.junit.as_deref().map(OutputFile::create).transpose()?;
    let say = |line: String| {
        if !args.json {
            return terminal::print(line);
        }
        terminal::note(line);
        Ok(())
    };

    let mut reports = Vec::new();
    for adapter in device::adapters(&device::instance()) {
        reports.push(check_adapter(
            device::describe(&adapter.get_info()),
            Gpu::open(&adapter),
            &cases,
            args.search,
            say,
        )?);
    }
    if reports.is_empty() {
        reports.push(check_adapter("no adapter".into(), Err(device::no_adapter()), &cases, args.search, say)?);
    }

    let verdicts = || reports.iter().flat_map(|report| &report.checks).map(|check| &check.verdict);
    let failed = verdicts().filter(|verdict| !verdict.passed()).count();
    say(format!("{} passed, {failed} failed", verdicts().count() - failed))?;
    if let Some(mut file) = junit {
        writeln!(file, "{}", report::junit(&reports)).map_err(|source| file.error(source))?;
        file.commit()?;
    }
    if args.json {
        terminal::print(json!({ "passed": failed == 0, "tolerance": TOLERANCE, "adapters": reports }))?;
    }
    Ok(if verdicts().any(Verdict::is_error) { ExitCode::from(DEVICE_FAILED) } else { verdict(failed == 0) })
}

fn check_adapter(
    adapter: String,
    gpu: Result<Gpu>,
    cases: &[(Scene, u64)],
    search: BroadPhaseArgs,
    say: impl Fn(String) -> Result<()>,
) -> Result<AdapterReport> {
    say(adapter.clone())?;
    let mut checks = Vec::new();
    let mut check = |name: &str, run: &dyn Fn() -> Result<Verdict>| {
        let start = Instant::now();
        let verdict = match run() {
            Err(Error::Device(message)) => Verdict::Error { message },
            other => other?,
        };
        say(format!("  {name:14} {verdict}"))?;
        checks.push(Check { name: name.into(), seconds: start.elapsed().as_secs_f64(), verdict });
        Ok::<_, Error>(())
    };
    match gpu {
        Err(error) => check("open", &|| Ok(Verdict::Error { message: error.to_string() }))?,
        Ok(gpu) => {
            let judge = |faults: Vec<_>| if faults.is_empty() { Verdict::Exact } else { Verdict::Inexact { faults } };
            check("arithmetic", &|| probe::run(&gpu).map(judge))?;
            for (scene, frames) in cases {
                let identical = |hash| Verdict::Identical { particles: scene.count(), frames: *frames, hash };
                let compare = || {
                    Ok(conform::compare(&gpu, scene, *frames, search.broad_phase)?
                        .map_or_else(Verdict::Different, identical))
                };
                check(scene.name(), &compare)?;
            }
        }
    }
    Ok(AdapterReport { adapter, checks })
}
