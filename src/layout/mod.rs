//! Every struct, constant and buffer offset that Rust and WGSL share, declared once.

pub(crate) mod bodies;
pub(crate) mod colliders;
pub(crate) mod control;
pub(crate) mod events;
pub(crate) mod impacts;
pub(crate) mod lists;
pub(crate) mod params;
pub(crate) mod particle;
pub(crate) mod solver;
pub(crate) mod stats;
