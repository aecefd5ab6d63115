//! The broad-phase laboratory.
pub(crate) mod runner;
#[cfg(test)]
mod tests;
