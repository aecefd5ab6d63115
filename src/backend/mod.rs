//! The back ends.

pub(crate) mod broad;
pub(crate) mod cpu;
pub(crate) mod gpu;
pub(crate) mod reading;
pub(crate) mod report;
pub(crate) mod tasks;
