//! Experiments on the simulator itself.

pub(crate) mod conform;
pub(crate) mod speed;
