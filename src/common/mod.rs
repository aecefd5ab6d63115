//! What every layer may use: errors, output files, and the bounds of numbers.

pub(crate) mod bounds;
pub(crate) mod error;
pub(crate) mod output;
