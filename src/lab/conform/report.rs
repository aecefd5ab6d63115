//! The findings of `carom conform`.

use std::fmt;

use serde::Serialize;
use web_time::Instant;

use super::Mismatch;
use super::difference::TOLERANCE;
use super::probe::{self, ProbeFault};
use crate::backend::gpu::device::Gpu;
use crate::{BroadPhase, Error, Result, Scene};

#[derive(Debug, Default, Serialize)]
pub(crate) struct AdapterReport {
    pub adapter: String,
    pub driver: String,
    /// The PCI vendor and device, and the largest buffer. Empty with no adapter.
    #[serde(skip)]
    pub hardware: String,
    pub checks: Vec<Check>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Check {
    pub name: String,
    pub seconds: f64,
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Check {
    pub fn of_arithmetic(gpu: &Gpu) -> Result<Self> {
        let judge = |faults: Vec<_>| if faults.is_empty() { Verdict::Exact } else { Verdict::Inexact { faults } };
        Self::run("arithmetic", || probe::run(gpu).map(judge))
    }

    pub fn of_scene(gpu: &Gpu, scene: &Scene, frames: u64, broad_phase: BroadPhase) -> Result<Self> {
        let identical = |hash| Verdict::Identical { particles: scene.count(), frames, hash };
        Self::run(scene.name(), || {
            Ok(super::compare(gpu, scene, frames, broad_phase)?.map_or_else(Verdict::Different, identical))
        })
    }

    /// A device's failure is a verdict, and not an error.
    fn run(name: &str, judge: impl FnOnce() -> Result<Verdict>) -> Result<Self> {
        let start = Instant::now();
        let verdict = match judge() {
            Err(Error::Device(message)) => Verdict::Error { message },
            other => other?,
        };
        Ok(Self { name: name.into(), seconds: start.elapsed().as_secs_f64(), verdict })
    }
}

#[derive(Debug, Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub(crate) enum Verdict {
    /// The probe's arithmetic is the CPU's.
    Exact,
    Inexact {
        faults: Vec<ProbeFault>,
    },
    Identical {
        particles: usize,
        frames: u64,
        hash: String,
    },
    Different(Mismatch),
    /// The check could not run to its end.
    Error {
        message: String,
    },
}

impl Verdict {
    pub fn passed(&self) -> bool {
        matches!(self, Self::Exact | Self::Identical { .. })
    }

    pub fn is_error(&self) -> bool {
        matches!(self, Self::Error { .. })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact => write!(out, "identical bits in every operation"),
            Self::Inexact { faults } => faults.iter().try_for_each(|ProbeFault { operation, share, example }| {
                write!(out, "DIFFERS in {operation}, for {:.2}% of samples: {example}. ", 100.0 * share)
            }),
            Self::Identical { particles, frames, hash } => {
                write!(out, "identical bits: {particles} particles, {frames} frames, hash {hash}")
            }
            Self::Different(Mismatch { frame, substep, difference, step_error, within_tolerance }) => {
                let substep = substep.map(|substep| format!(" substep {substep},")).unwrap_or_default();
                let within = if *within_tolerance { "within" } else { "outside" };
                write!(out, "DIFFERS at frame {frame},{substep} {difference}. ")?;
                write!(
                    out,
                    "One step from a shared state errs by {step_error:.1e}, {within} the tolerance of {TOLERANCE:e}"
                )
            }
            Self::Error { message } => write!(out, "ERROR: {message}"),
        }
    }
}
