//! `carom conform`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::json;

use super::bench::measure_headline;
use super::options::{BroadPhaseArgs, OverrideArgs, check_outputs_differ};
use super::{DEVICE_FAILED, terminal, verdict};
use crate::backend::gpu::device::{self, Gpu};
use crate::common::output::OutputFile;
use crate::lab::conform::difference::TOLERANCE;
use crate::lab::conform::page::{self, System};
use crate::lab::conform::report::{AdapterReport, Check, Verdict};
use crate::lab::conform::{self, junit};
use crate::{Error, Result, Scene};

/// Long enough for a difference in the last bit to grow, and for a pile to land.
const FRAMES_OF_A_SCENE: u64 = 60;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  carom conform\n  carom conform --report my-gpu.html\n  carom conform my-scene.toml --frames 60\n\n\
                        WGPU_ADAPTER_NAME and WGPU_BACKEND narrow down the adapters."
)]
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
    /// Write one page to send us: this system, each verdict, and the headline speeds, which take up to five minutes
    #[arg(long, value_name = "F.html")]
    report: Option<PathBuf>,
    /// Time at most N particles for that page [default: 10,000,000, or what memory allows]
    #[arg(long, value_name = "N", requires = "report")]
    headline_count: Option<usize>,
}

pub(super) fn execute(args: Args) -> Result<ExitCode> {
    let mut cases = match &args.scene {
        Some(scene) => vec![(args.overrides.load(scene)?, FRAMES_OF_A_SCENE)],
        None if args.overrides.count.is_none() && args.overrides.set.is_empty() => conform::cases()?,
        None => return Err(Error::Input("--count and --set need a SCENE to change".into())),
    };
    cases.iter_mut().for_each(|(_, frames)| *frames = args.frames.map_or(*frames, u64::from));
    check_outputs_differ(args.junit.iter().chain(&args.report))?;
    let page = args.report.as_deref().map(OutputFile::create).transpose()?;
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
        let (info, mebibytes) = (adapter.get_info(), adapter.limits().max_storage_buffer_binding_size >> 20);
        let hardware = format!("PCI {:04x}:{:04x}, buffers of up to {mebibytes} MiB", info.vendor, info.device);
        say(device::describe(&info))?;
        let checks = check_adapter(Gpu::open(&adapter), &cases, args.search, say)?;
        reports.push(AdapterReport {
            adapter: device::describe(&info),
            driver: device::driver(&info),
            hardware,
            checks,
        });
    }
    if reports.is_empty() {
        say("no adapter".into())?;
        let checks = check_adapter(Err(device::no_adapter()), &cases, args.search, say)?;
        reports.push(AdapterReport { adapter: "no adapter".into(), checks, ..AdapterReport::default() });
    }

    let verdicts = || reports.iter().flat_map(|report| &report.checks).map(|check| &check.verdict);
    let failed = verdicts().filter(|verdict| !verdict.passed()).count();
    say(format!("{} passed, {failed} failed", verdicts().count() - failed))?;
    junit.map(|file| write(file, &junit::xml(&reports))).transpose()?;
    if let Some((file, path)) = page.zip(args.report.as_deref()) {
        write_report(file, path, &reports, args.headline_count)?;
    }
    if args.json {
        terminal::print(json!({ "passed": failed == 0, "tolerance": TOLERANCE, "adapters": reports }))?;
    }
    Ok(if verdicts().any(Verdict::is_error) { ExitCode::from(DEVICE_FAILED) } else { verdict(failed == 0) })
}

fn write(mut file: OutputFile, text: &str) -> Result<()> {
    writeln!(file, "{text}").map_err(|source| file.error(source))?;
    file.commit()
}

fn write_report(file: OutputFile, path: &Path, reports: &[AdapterReport], count: Option<usize>) -> Result<()> {
    let system = System::read();
    // The verdicts are saved first: a driver that is worth a report may not survive the timing. A pipe takes one page.
    let file = if path.exists() && !path.is_file() {
        file
    } else {
        write(file, &page::html(&system, reports, Err("the timing was cut short")))?;
        OutputFile::create(path)?
    };
    terminal::note("Timing the best adapter, for up to five minutes");
    let speeds = measure_headline(count.unwrap_or(system.headline_count())).map_err(|error| error.to_string());
    write(file, &page::html(&system, reports, speeds.as_ref().map_err(String::as_str)))?;
    terminal::note(format_args!("report: {}", path.display()));
    Ok(())
}

fn check_adapter(
    gpu: Result<Gpu>,
    cases: &[(Scene, u64)],
    search: BroadPhaseArgs,
    say: impl Fn(String) -> Result<()>,
) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    let mut add = |check: Check| say(format!("  {:14} {}", check.name, check.verdict)).map(|()| checks.push(check));
    match gpu {
        Err(error) => {
            add(Check { name: "open".into(), seconds: 0.0, verdict: Verdict::Error { message: error.to_string() } })?
        }
        Ok(gpu) => {
            add(Check::of_arithmetic(&gpu)?)?;
            cases
                .iter()
                .try_for_each(|(scene, frames)| add(Check::of_scene(&gpu, scene, *frames, search.broad_phase)?))?;
        }
    }
    Ok(checks)
}
