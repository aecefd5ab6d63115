//! `carom bench` for a page, which asks for one case at a time.

use serde_json::{Value, json};

use crate::lab::broad::layouts::LAYOUTS;
use crate::lab::broad::measure::Workload;
use crate::lab::broad::runner::{Entrant, Rig};
use crate::lab::broad::subject::Sources;
use crate::{Backend, BroadPhase, Result, simulation};

/// In seconds: a case that would take longer than the first is skipped, and one is timed for at least the second.
const BUDGET: f64 = 1.5;
const TIMED: f64 = 0.1;

/// The built-in layouts, and the strategies.
pub fn layouts() -> Value {
    json!({
        "layouts": Vec::from_iter(LAYOUTS.iter().map(|it| json!({ "name": it.name, "hint": it.description }))),
        "strategies": Vec::from_iter(BroadPhase::ALL.iter().map(|strategy| strategy.name())),
    })
}

/// One layout at one count, on one back end.
pub struct BroadPhaseTrial {
    workload: Workload,
    rig: Rig,
    auto: BroadPhase,
}

impl BroadPhaseTrial {
    /// Lays the particles out, and finds their pairs.
    pub fn new(layout: &str, count: u32, backend: Backend) -> Result<Self> {
        let rig = Rig::new(backend.open()?)?;
        let sources = Sources { names: vec![layout.into()], counts: vec![count], ..Sources::default() };
        let (frozen, choices) = sources.subjects()?[0].freeze(false)?;
        Ok(Self { workload: Workload::new(frozen, BUDGET)?, auto: choices.on(rig.gpu.is_some()).strategy, rig })
    }

    /// What it runs on, and what `auto` would choose.
    pub fn describe(&self) -> Value {
        json!({ "adapter": simulation::describe(self.rig.gpu.as_ref()), "auto": self.auto.name() })
    }

    /// Checks a strategy's pairs, and times it if they are right.
    pub fn measure(&self, strategy: BroadPhase) -> Result<Value> {
        let entrant = Entrant::of(strategy);
        let outcome = self.workload.measure(&self.rig, &entrant)?;
        let seconds = outcome.figures().map(|_| self.workload.time_in_a_row(&self.rig, &entrant, TIMED)).transpose()?;
        let (status, reason) = outcome.verdict();
        Ok(json!({ "status": status, "reason": reason, "ms": seconds.map(|seconds| 1e3 * seconds) }))
    }
}
