//! The files that Carom reads and writes, and its use as a library. `tests/readers` opens them with other programs.

mod boxes;
#[path = "../common/mod.rs"]
mod common;
mod embedding;
mod forgery;
mod formats;
mod fuzz;
#[cfg(unix)]
mod interruption;
mod planes;
mod resuming;
mod saving;
mod tables;
mod unwrapping;
