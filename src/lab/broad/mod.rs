//! The broad-phase laboratory: strategy × layout × count × back end, each case checked and then timed.

mod answer;
#[cfg(feature = "cli")]
mod html;
pub(crate) mod layouts;
pub(crate) mod measure;
#[cfg(feature = "cli")]
pub(crate) mod report;
pub(crate) mod runner;
pub(crate) mod subject;
#[cfg(feature = "cli")]
mod sweep;
#[cfg(all(test, feature = "cli"))]
mod tests;
#[cfg(feature = "cli")]
mod text;

#[cfg(feature = "cli")]
pub(crate) use self::sweep::{BUDGET, Sweep, rigs};
