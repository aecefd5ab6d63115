//! What a benchmark found, as JSON and CSV, and against an earlier run.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::measure::{Figures, Outcome};
use super::runner::Rig;
use crate::backend::gpu::device;
use crate::formats::csv_file::CsvFile;
use crate::lab::speed::Speed;
use crate::{Error, Result, simulation};

/// A change from the baseline under this fraction is never marked as clear, however steady the runs.
const MIN_CLEAR_CHANGE: f64 = 0.05;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Findings {
    pub version: &'static str,
    /// Whether the particles were in random order, and not in cell order.
    pub shuffled: bool,
    pub devices: Vec<Device>,
    pub frames: Vec<Frame>,
    pub cases: Vec<Case>,
    pub simulations: Vec<Speed>,
    /// The run that the cases' changes are from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Baseline>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Device {
    pub backend: String,
    /// It names a software adapter as such.
    pub adapter: String,
    pub driver: String,
    pub software: bool,
    pub clock: String,
}

/// A layout at a count.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Frame {
    pub layout: String,
    pub description: String,
    pub count: u32,
    /// What `auto` picks on the first device, and on a GPU.
    pub auto: &'static str,
    pub auto_reason: String,
    pub auto_on_gpu: &'static str,
    pub auto_on_gpu_reason: String,
}

impl Frame {
    /// What `auto` picks on a device, and why.
    pub fn auto_on(&self, device: &Device) -> (&'static str, &str) {
        if device.is_gpu() { (self.auto_on_gpu, &self.auto_on_gpu_reason) } else { (self.auto, &self.auto_reason) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Case {
    pub layout: String,
    pub count: u32,
    pub backend: String,
    pub strategy: String,
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Change {
    pub baseline_ms: f64,
    /// Above zero if the case is slower now.
    pub percent: f64,
    /// Whether it is more than the spreads of the two runs together.
    pub clear: bool,
}

/// An earlier run's JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Baseline {
    pub version: String,
    pub shuffled: bool,
    pub devices: Vec<Device>,
    #[serde(skip_serializing)]
    cases: Vec<Case>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read(path).map_err(|source| Error::File { path: path.into(), source })?;
        serde_json::from_slice(&text)
            .map_err(|error| Error::Input(format!("{} is not the JSON of `carom bench`: {error}", path.display())))
    }
}

impl Device {
    pub fn is_gpu(&self) -> bool {
        self.backend != "cpu"
    }

    pub fn of(rig: &Rig) -> Self {
        let info = rig.gpu.as_ref().map(|gpu| &gpu.info);
        let host = || format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
        Self {
            backend: rig.backend().into(),
            adapter: simulation::describe(rig.gpu.as_ref()),
            driver: info.map_or_else(host, device::driver),
            software: info.is_some_and(device::is_software),
            clock: rig.clock.name().into(),
        }
    }
}

impl Case {
    pub fn figures(&self) -> Option<&Figures> {
        self.outcome.figures()
    }

    pub fn is_wrong(&self) -> bool {
        matches!(self.outcome, Outcome::Wrong { .. })
    }

    fn key(&self) -> (&str, u32, &str, &str) {
        (&self.layout, self.count, &self.backend, &self.strategy)
    }
}

/// The case with the least median time.
pub(super) fn winner<'a>(cases: &[&'a Case]) -> Option<&'a Case> {
    let timed = cases.iter().filter_map(|&case| Some((case, case.figures()?.total_ms.median)));
    timed.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(case, _)| case)
}

pub(crate) const CSV_COLUMNS: [&str; 24] = [
    "layout",
    "count",
    "backend",
    "strategy",
    "status",
    "total_ms",
    "total_spread_ms",
    "build_ms",
    "build_spread_ms",
    "query_ms",
    "query_spread_ms",
    "runs",
    "candidates",
    "pairs",
    "bytes",
    "baseline_ms",
    "change_percent",
    "reason",
    "shuffled",
    "adapter",
    "driver",
    "software",
    "clock",
    "version",
];

impl Findings {
    pub fn new(devices: Vec<Device>, shuffled: bool) -> Self {
        let (frames, cases, simulations) = (Vec::new(), Vec::new(), Vec::new());
        Self { version: env!("CARGO_PKG_VERSION"), shuffled, devices, frames, cases, simulations, baseline: None }
    }

    /// The cases of one frame on one device, in the order of the strategies.
    pub fn cases_of(&self, frame: &Frame, device: &Device) -> Vec<&Case> {
        let wanted = (&frame.layout, frame.count, &device.backend);
        self.cases.iter().filter(|case| (&case.layout, case.count, &case.backend) == wanted).collect()
    }

    /// The strategies that ran on a device.
    pub fn strategies_on(&self, device: &Device) -> Vec<&str> {
        let cases = self.frames.first().map(|frame| self.cases_of(frame, device)).unwrap_or_default();
        cases.into_iter().map(|case| case.strategy.as_str()).collect()
    }

    pub fn compare_with(&mut self, baseline: Baseline) {
        for case in &mut self.cases {
            let before = baseline.cases.iter().find(|old| old.key() == case.key()).and_then(Case::figures);
            let times = before.zip(case.figures()).map(|(old, new)| (old.total_ms, new.total_ms));
            case.change = times.filter(|(old, _)| old.median > 0.0).map(|(old, new)| {
                let (gain, noise) = (new.median - old.median, old.spread + new.spread);
                let clear = gain.abs() > noise.max(MIN_CLEAR_CHANGE * old.median);
                Change { baseline_ms: old.median, percent: 100.0 * gain / old.median, clear }
            });
        }
        self.baseline = Some(baseline);
    }

    /// What a device's changes are from, if there is a baseline.
    pub fn baseline_note(&self, device: &Device) -> Option<String> {
        let Baseline { version, shuffled, devices, .. } = self.baseline.as_ref()?;
        let Some(old) = devices.iter().find(|old| old.backend == device.backend) else {
            return Some("The baseline did not run on this back end.".into());
        };
        let order = if *shuffled == self.shuffled { "" } else { ", with the particles in another order" };
        Some(format!("Changes are from Carom {version} on {}{order}; * marks those beyond the spread.", old.adapter))
    }

    /// A row for each case, under [`CSV_COLUMNS`].
    pub fn write_csv(&self, file: &mut CsvFile) -> Result<()> {
        for device in &self.devices {
            for case in self.cases.iter().filter(|case| case.backend == device.backend) {
                let ((status, reason), figures) = (case.outcome.verdict(), case.figures());
                let times = figures
                    .map(|all| [all.total_ms, all.build_ms, all.query_ms].map(|ms| [Some(ms.median), Some(ms.spread)]));
                let counts = figures.map(|all| [all.runs as u64, all.candidates, all.pairs, all.bytes].map(Some));
                let change = case.change.map(|change| [change.baseline_ms, change.percent].map(Some));
                file.write((
                    (as_text(&case.layout), case.count, &case.backend, as_text(&case.strategy), status),
                    (times.unwrap_or_default(), counts.unwrap_or_default(), change.unwrap_or_default(), reason),
                    (self.shuffled, &device.adapter, &device.driver, device.software, &device.clock, self.version),
                ))?;
            }
        }
        Ok(())
    }
}

/// Escapes a name that a spreadsheet would run as a formula.
fn as_text(name: &str) -> String {
    if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{name}") } else { name.into() }
}
