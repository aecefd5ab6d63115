//! The files that Carom reads and writes, and its use as a library. `tests/readers` opens them with other programs.

#[path = "../common/mod.rs"]
mod common;
mod embedding;
mod forgery;
mod formats;
mod fuzz;
#[cfg(unix)]
mod interruption;
mod resuming;
mod tables;
mod unwrapping;
