//! Every case of `carom bench`, one after another.

use indicatif::ProgressBar;

use super::measure::Workload;
use super::report::{Case, Device, Findings, Frame};
use super::runner::{Entrant, Rig};
use super::subject::Subject;
use crate::backend::gpu::device::{self, Gpu};
use crate::{Backend, Result};

/// Seconds for a case, unless the user says otherwise.
pub(crate) const BUDGET: f64 = 1.5;

/// The back ends that a choice stands for. `Auto` is the CPU, and the best adapter if there is one.
pub(crate) fn rigs(backend: Backend) -> Result<Vec<Rig>> {
    let devices = match backend {
        Backend::Auto => vec![None]
            .into_iter()
            .chain(device::adapters(&device::instance()).first().map(Gpu::open).transpose()?.map(Some))
            .collect(),
        one => vec![one.open()?],
    };
    devices.into_iter().map(Rig::new).collect()
}

pub(crate) struct Sweep<'a> {
    pub subjects: &'a [Subject],
    pub entrants: &'a [Entrant],
    pub rigs: &'a [Rig],
    /// Seconds for each case.
    pub budget: f64,
    pub shuffle: bool,
}

impl Sweep<'_> {
    /// `progress` counts subjects.
    pub fn run(&self, progress: &ProgressBar) -> Result<Findings> {
        let mut findings = Findings::new(self.rigs.iter().map(Device::of).collect(), self.shuffle);
        for subject in self.subjects {
            let (frozen, auto) = subject.freeze(self.shuffle)?;
            let (layout, count) = (&subject.name, frozen.domain.count);
            let workload = Workload::new(frozen, self.budget)?;
            for rig in self.rigs {
                for entrant in self.entrants.iter().filter(|entrant| rig.can_run(entrant)) {
                    let (backend, strategy) = (rig.backend().to_owned(), entrant.name.clone());
                    progress.set_message(format!("{layout} of {count}: {strategy} on {backend}"));
                    let outcome = workload.measure(rig, entrant)?;
                    findings.cases.push(Case {
                        layout: layout.clone(),
                        count,
                        backend,
                        strategy,
                        outcome,
                        change: None,
                    });
                }
            }
            let first = auto.on(findings.devices.first().is_some_and(Device::is_gpu));
            findings.frames.push(Frame {
                layout: layout.clone(),
                description: subject.description.clone(),
                count,
                auto: first.strategy.name(),
                auto_reason: first.reason.clone(),
                auto_on_gpu: auto.on_gpu.strategy.name(),
                auto_on_gpu_reason: auto.on_gpu.reason.clone(),
            });
            progress.inc(1);
        }
        Ok(findings)
    }
}
