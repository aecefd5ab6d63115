//! Experiments on the simulator itself.

pub(crate) mod broad;
pub(crate) mod conform;
#[cfg(feature = "cli")]
pub(crate) mod headline;
#[cfg(feature = "cli")]
pub(crate) mod page;
#[cfg(feature = "cli")]
pub(crate) mod plot;
#[cfg(feature = "cli")]
pub(crate) mod speed;
#[cfg(feature = "cli")]
pub(crate) mod validate;
