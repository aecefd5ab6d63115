//! Experiments on the simulator itself.

pub(crate) mod broad;
pub(crate) mod conform;
pub(crate) mod headline;
pub(crate) mod page;
pub(crate) mod plot;
pub(crate) mod speed;
pub(crate) mod validate;
