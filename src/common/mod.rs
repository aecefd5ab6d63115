//! What every layer may use: errors, output files, the memory there is, and the bounds of numbers.

pub(crate) mod bounds;
pub(crate) mod error;
pub(crate) mod memory;
pub(crate) mod output;
