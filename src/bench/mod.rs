//! Checks and times broad phases, your own among them. `carom bench` runs the same code.
//!
//! ```
//! use carom::bench::Bench;
//!
//! let report = Bench::default().backend(carom::Backend::Cpu).layout("dense-gas").count(500).run()?;
//! assert!(report.is_correct());
//! println!("{report}");
//! # Ok::<(), carom::Error>(())
//! ```

mod shader;
mod strategy;

use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use indicatif::ProgressBar;

use self::shader::Shader;
pub use self::strategy::{Circles, Pairs, Strategy};
use crate::lab::broad::report::Findings;
use crate::lab::broad::runner::{Entrant, Rig, Runner};
use crate::lab::broad::subject::Sources;
use crate::lab::broad::{self, Sweep};
use crate::{Backend, BroadPhase, Error, Result};

/// A comparison of the built-in strategies and any that are added. Start from the default and chain the setters.
pub struct Bench {
    sources: Sources,
    backend: Backend,
    budget: f64,
    entrants: Vec<Entrant>,
}

impl Default for Bench {
    fn default() -> Self {
        let entrants = BroadPhase::ALL.iter().copied().map(Entrant::of).collect();
        Self { sources: Sources::default(), backend: Backend::Auto, budget: broad::BUDGET, entrants }
    }
}

impl Bench {
    /// Adds a built-in layout, a scene or a table of particles. With none, every built-in layout is run.
    #[must_use]
    pub fn layout(mut self, name_or_path: impl Into<String>) -> Self {
        self.sources.names.push(name_or_path.into());
        self
    }

    /// Adds a number of particles. With none, built-in layouts have 1,000, 10,000 and 100,000.
    #[must_use]
    pub fn count(mut self, count: u32) -> Self {
        self.sources.counts.push(count);
        self
    }

    /// Runs on one back end. The default, [`Backend::Auto`], is both the CPU and the best adapter if there is one.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Skips any case that would take longer. The default of 1.5 s lets every layout run in about a minute.
    #[must_use]
    pub fn budget(self, budget: Duration) -> Self {
        Self { budget: budget.as_secs_f64(), ..self }
    }

    /// Adds a strategy for the CPU. Each case starts from a clone of it. It replaces any other of this name.
    #[must_use]
    pub fn strategy(mut self, name: &str, strategy: impl Strategy + Clone + 'static) -> Self {
        self.entrant(name).on_cpu = Some(Box::new(move || Box::new(strategy::Guest(strategy.clone()))));
        self
    }

    /// Adds a strategy for the GPU, in WGSL. It replaces any other of this name.
    ///
    /// Each of `stages` names a function `fn stage(index: u32)` of `source`, which is run once for every circle, and
    /// finishes for all of them before the next stage starts. The last is timed as the query, and the others as the
    /// build. The source declares no bindings, and may use these:
    ///
    /// | WGSL | Meaning |
    /// |---|---|
    /// | `scratch: array<atomic<u32>>` | `scratch_words` for each circle, and 64 more. All zero when a build starts. |
    /// | `circle_count() -> u32`, `world_size() -> vec2u`, `is_periodic() -> vec2<bool>` | As in [`Circles`] |
    /// | `centre(index) -> vec2u`, `reach(index) -> u32` | As in [`Circles`] |
    /// | `test(a, b)` | As [`Pairs::test`] |
    #[must_use]
    pub fn shader(mut self, name: &str, source: &str, stages: &[&str], scratch_words: u32) -> Self {
        let shader = Shader::new(name, source, stages, scratch_words);
        self.entrant(name).on_gpu = Some(Box::new(move |context, domain| shader.compile(context, domain)));
        self
    }

    fn entrant(&mut self, name: &str) -> &mut Entrant {
        let index = self.entrants.iter().position(|entrant| entrant.name == name).unwrap_or(self.entrants.len());
        if index == self.entrants.len() {
            self.entrants.push(Entrant { name: name.into(), on_cpu: None, on_gpu: None });
        }
        &mut self.entrants[index]
    }

    /// Checks and times every case. One that is wrong or does not compile is marked so in the report.
    ///
    /// # Errors
    /// If a layout cannot be loaded, or the device is missing or lost.
    pub fn run(&self) -> Result<Report> {
        let (subjects, rigs) = (&self.sources.subjects()?, &broad::rigs(self.backend)?);
        let sweep = Sweep { subjects, entrants: &self.entrants, rigs, budget: self.budget, shuffle: false };
        sweep.run(&ProgressBar::hidden()).map(Report)
    }
}

impl fmt::Debug for Bench {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Bench").field("layouts", &self.sources.names).finish_non_exhaustive()
    }
}

/// What a [`Bench`] found. It displays as tables; the alternate form, `{:#}`, has a row for every case.
#[derive(Clone, Debug)]
pub struct Report(Findings);

impl Report {
    /// Whether every case that was not skipped ran and found the right pairs.
    pub fn is_correct(&self) -> bool {
        self.0.cases.iter().all(|case| matches!(case.outcome.verdict().0, "ok" | "skipped"))
    }

    /// What `carom bench --json` prints.
    pub fn to_json(&self) -> String {
        serde_json::json!(self.0).to_string()
    }

    /// The page that `carom bench --report` writes.
    pub fn to_html(&self) -> String {
        self.0.html()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.text(formatter.alternate()))
    }
}

/// One built-in strategy on one frozen layout, for a harness that does its own repeating.
pub struct Trial(Box<dyn Runner>);

impl Trial {
    /// Makes the layout, compiles the strategy and warms it up. [`Backend::Auto`] picks as a simulation does.
    ///
    /// # Errors
    /// As for [`Bench::run`].
    pub fn new(layout: &str, count: u32, strategy: BroadPhase, backend: Backend) -> Result<Self> {
        let subjects = Sources { names: vec![layout.into()], counts: vec![count], ..Sources::default() }.subjects()?;
        let subject = subjects.first().ok_or_else(|| Error::Input(format!("`{layout}` has no frame")))?;
        let (frozen, auto) = subject.freeze(false)?;
        let gpu = backend.open()?;
        let entrant =
            Entrant::of(if strategy == BroadPhase::Auto { auto.on(gpu.is_some()).strategy } else { strategy });
        let mut runner = Rig::new(gpu)?.runner(&entrant, &Rc::new(frozen), false)?;
        runner.run().map(|_| Self(runner))
    }

    /// Builds and queries once. Returns the time that took, by the device's own clock if it has one.
    ///
    /// # Errors
    /// [`Error::Device`] if the device is lost or too small.
    pub fn run(&mut self) -> Result<Duration> {
        Ok(Duration::from_secs_f64(self.0.run()?.seconds.iter().sum()))
    }
}

impl fmt::Debug for Trial {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Trial").finish_non_exhaustive()
    }
}
