//! The GPU back end.

pub(crate) mod device;
