//! The files that Carom reads and writes. `tests/readers` opens them with other programs.

#[path = "../common/mod.rs"]
mod common;
mod formats;
mod fuzz;
mod tables;
mod unwrapping;
