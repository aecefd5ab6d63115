//! The findings of `carom conform`, for people and for CI systems.

use std::fmt;

use maud::{PreEscaped, html};
use serde::Serialize;

use super::Mismatch;
use super::difference::TOLERANCE;
use super::probe::ProbeFault;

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

/// JUnit XML, with a suite for each adapter.
pub(crate) fn junit(reports: &[AdapterReport]) -> String {
    let count = |report: &AdapterReport, test: fn(&Verdict) -> bool| {
        report.checks.iter().filter(|check| test(&check.verdict)).count()
    };
    let document = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites name="carom conform" {
            @for report in reports {
                testsuite name=(report.adapter) tests=(report.checks.len()) errors=(count(report, Verdict::is_error))
                    failures=(count(report, |verdict| !verdict.passed() && !verdict.is_error())) {
                    @for Check { name, seconds, verdict } in &report.checks {
                        testcase name=(name) classname=(report.adapter) time=(format!("{seconds:.3}")) {
                            @if verdict.is_error() {
                                error message=(verdict) {}
                            } @else if !verdict.passed() {
                                failure message=(verdict) {}
                            }
                        }
                    }
                }
            }
        }
    };
    document.into_string()
}
