//! What another program's shaders are given, through `shaders/draw/embed.wgsl`. Every name starts with "Carom", so that
//! none clashes with that program's own.

use encase::ShaderType;
use glam::{UVec4, Vec2};

use super::params::MAX_MATERIALS;
use super::particle::{Bound, Disc, KIND_MASK};
use super::wgsl::{Wgsl, shared};

shared! {
    pub(crate) const CAROM_KIND_MASK: u32 = KIND_MASK;

    /// The SI values of the solver's units, and what else it takes to read a particle.
    #[derive(ShaderType)]
    pub(crate) struct CaromScales {
        pub origin: Vec2,
        pub lattice: f32,
        pub length: f32,
        pub speed: f32,
        pub mass: f32,
        pub slots: u32,
        /// The control block's `valid_until` is at least this unless a frame has stalled.
        pub next_tick: u32,
        /// The material of each kind, four to an item.
        pub materials: [UVec4; MAX_MATERIALS / 4],
    }
}

pub(super) fn particles_wgsl() -> String {
    [Disc::declare(), Bound::declare()].concat().replace("struct ", "struct Carom")
}
