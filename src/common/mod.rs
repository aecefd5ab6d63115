//! What every layer may use: errors, files, waiting, the memory there is, and the bounds of numbers.

pub(crate) mod bounds;
pub(crate) mod error;
pub(crate) mod files;
#[cfg(target_arch = "wasm32")]
pub(crate) mod host;
pub(crate) mod memory;
pub(crate) mod output;
pub(crate) mod parallel;
pub(crate) mod sort;
pub(crate) mod wait;
