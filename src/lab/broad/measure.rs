//! One case: a strategy on a frame on a back end, checked and then timed within a budget.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::answer::Answer;
use super::runner::{Entrant, Frozen, Rig, Runner};
use crate::Result;
use crate::backend::gpu::device::is_software;

const MIN_RUNS: usize = 3;
const MAX_RUNS: usize = 51;
/// Besides its timed runs, a case warms up and counts its candidates.
const RUNS_IN_A_BUDGET: f64 = MIN_RUNS as f64 + 2.0;
/// After `MIN_RUNS`, timing repeats until it has used this share of the budget.
const REPEATING_SHARE: f64 = 0.02;
/// Any strategy gets through this many bounds in a moment.
const SAFE_COUNT: u32 = 1024;

/// Times of repeated runs, in ms.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Times {
    pub median: f64,
    /// The interquartile range.
    pub spread: f64,
}

impl Times {
    fn of(seconds: impl Iterator<Item = f64>) -> Self {
        let mut ms: Vec<_> = seconds.map(|seconds| 1e3 * seconds).collect();
        ms.sort_by(f64::total_cmp);
        let quantile = |share: f64| {
            let place = share * (ms.len() - 1) as f64;
            ms[place as usize] + place.fract() * (ms[place.ceil() as usize] - ms[place as usize])
        };
        Self { median: quantile(0.5), spread: quantile(0.75) - quantile(0.25) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Figures {
    pub build_ms: Times,
    pub query_ms: Times,
    pub total_ms: Times,
    pub runs: usize,
    pub candidates: u64,
    pub pairs: u64,
    pub bytes: u64,
}

/// Only a strategy that found the right pairs has a time.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub(crate) enum Outcome {
    Ok(Figures),
    Wrong {
        reason: String,
    },
    /// It would not fit the budget.
    Skipped {
        reason: String,
    },
    /// It ended in an error, such as a limit of the device.
    Failed {
        reason: String,
    },
}

impl Outcome {
    pub fn figures(&self) -> Option<&Figures> {
        if let Self::Ok(figures) = self { Some(figures) } else { None }
    }

    /// Its status, and the reason if it is not `ok`.
    pub fn verdict(&self) -> (&'static str, &str) {
        match self {
            Self::Ok(_) => ("ok", ""),
            Self::Wrong { reason } => ("wrong", reason),
            Self::Skipped { reason } => ("skipped", reason),
            Self::Failed { reason } => ("failed", reason),
        }
    }
}

/// A frozen frame, its correct pairs and its time budget: what all the cases on that frame share.
pub(crate) struct Workload {
    frozen: Rc<Frozen>,
    answer: Answer,
    /// Samples of the frame, each about four times the one before and the last a quarter of the whole.
    samples: Vec<Rc<Frozen>>,
    /// Seconds for each case.
    budget: f64,
}

impl Workload {
    pub fn new(frozen: Frozen, budget: f64) -> Result<Self> {
        let ratios =
            (1..16).map(|power| 4u32.pow(power)).take_while(|ratio| frozen.domain.count / (ratio / 4) > SAFE_COUNT);
        let mut samples: Vec<_> = ratios.map(|ratio| Rc::new(frozen.thinned(ratio))).collect();
        samples.reverse();
        let frozen = Rc::new(frozen);
        Ok(Self { answer: Answer::agreed(&frozen)?, frozen, samples, budget })
    }

    /// A strategy's error becomes [`Outcome::Failed`]. Only a failed device is an `Err`, since no later case could run.
    pub fn measure(&self, rig: &Rig, entrant: &Entrant) -> Result<Outcome> {
        self.try_measure(rig, entrant).or_else(|error| {
            rig.gpu.as_ref().map_or(Ok(()), |gpu| gpu.check())?;
            Ok(Outcome::Failed { reason: error.to_string() })
        })
    }

    /// The mean seconds of a search, among as many in a row as take at least `seconds`. That suits a browser, whose clock
    /// is too coarse for one search, and whose round trip to a GPU may take longer than one does.
    #[cfg(target_arch = "wasm32")]
    pub fn time_in_a_row(&self, rig: &Rig, entrant: &Entrant, seconds: f64) -> Result<f64> {
        let (mut runner, mut runs) = (rig.runner(entrant, &self.frozen, false)?, 1);
        runner.run()?;
        loop {
            let start = Instant::now();
            runner.repeat(runs)?;
            match start.elapsed().as_secs_f64() {
                took if took >= seconds => return Ok(took / f64::from(runs)),
                took => runs *= (1.2 * seconds / took).clamp(2.0, 16.0) as u32,
            }
        }
    }

    fn try_measure(&self, rig: &Rig, entrant: &Entrant) -> Result<Outcome> {
        if let Some(reason) = self.too_slow(rig, entrant)? {
            return Ok(Outcome::Skipped { reason });
        }
        let wrong = |runner: &dyn Runner| Ok::<_, crate::Error>(self.answer.fault_in(runner.pairs()?));
        let mut runner = rig.runner(entrant, &self.frozen, false)?;
        // The first run also warms up: it grows the buffers, and some drivers only now compile.
        let first = runner.run()?;
        if let Some(reason) = wrong(&*runner)? {
            return Ok(Outcome::Wrong { reason });
        }
        // A real card takes a moment of steady work to raise its clocks.
        let (warming, is_card) = (Instant::now(), rig.gpu.as_ref().is_some_and(|gpu| !is_software(&gpu.info)));
        while is_card && warming.elapsed().as_secs_f64() < 0.05 * self.budget {
            runner.run()?;
        }
        let (start, mut runs) = (Instant::now(), Vec::new());
        let has_time = || start.elapsed().as_secs_f64() < REPEATING_SHARE * self.budget;
        while runs.len() < MIN_RUNS || (runs.len() < MAX_RUNS && has_time()) {
            runs.push(runner.run()?.seconds);
        }
        if let Some(reason) = wrong(&*runner)? {
            return Ok(Outcome::Wrong { reason: format!("when run again, {reason}") });
        }
        let bytes = runner.bytes();
        drop(runner);
        let counted = if rig.gpu.is_some() { rig.runner(entrant, &self.frozen, true)?.run()? } else { first };
        Ok(Outcome::Ok(Figures {
            build_ms: Times::of(runs.iter().map(|[build, _]| *build)),
            query_ms: Times::of(runs.iter().map(|[_, query]| *query)),
            total_ms: Times::of(runs.iter().map(|[build, query]| build + query)),
            runs: runs.len(),
            candidates: counted.tested,
            pairs: self.answer.len(),
            bytes,
        }))
    }

    /// Why the case would exceed its budget, if it would. A run cannot be interrupted, so this times ever larger
    /// samples and extrapolates: a step multiplies the time by 4 if the strategy is linear, and by 16 if quadratic.
    fn too_slow(&self, rig: &Rig, entrant: &Entrant) -> Result<Option<String>> {
        let (allowed, mut before) = (self.budget / RUNS_IN_A_BUDGET, f64::INFINITY);
        for (step, sample) in self.samples.iter().enumerate() {
            let mut runner = rig.runner(entrant, sample, false)?;
            let mut time = || runner.run().map(|run| run.seconds.iter().sum::<f64>());
            let next = |seconds: f64| seconds * (seconds / before).clamp(4.0, 16.0);
            let mut seconds = time()?;
            if step == 0 || next(seconds) > allowed {
                // The first run may have been compiling, or unlucky.
                seconds = seconds.min(time()?);
            }
            if next(seconds) > allowed {
                let (count, budget) = (sample.domain.count, self.budget);
                return Ok(Some(format!(
                    "a sample of {count} took {:.1} ms, so the case would pass its budget of {budget} s",
                    1e3 * seconds
                )));
            }
            before = seconds;
        }
        Ok(None)
    }
}

#[test]
fn the_median_and_spread_ignore_an_outlier() {
    let Times { median, spread } = Times::of([0.004, 9.0, 0.001, 0.002, 0.003].into_iter());
    assert_eq!((median, spread), (3.0, 2.0));
}
