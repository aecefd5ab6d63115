//! The buffers through which the host drives a GPU: the plan that goes down, and the control block that comes back.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::UVec2;

use super::wgsl::{Wgsl, shared};

shared! {
    /// Threads in a workgroup, as in the shaders.
    pub(crate) const GROUP_SIZE: u32 = 128;

    /// The shape of a grid. The last column and row take the remainder, so no cell is smaller than `cell`.
    #[derive(Clone, Copy, Debug, Default, ShaderType)]
    pub(crate) struct Grid {
        /// In lattice steps.
        pub cell: UVec2,
        /// Columns and rows.
        pub extent: UVec2,
    }

    pub(crate) const SHARDS: usize = 8;

    /// The head of the control block. The shards of the tally follow it, and then the ledger.
    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Control {
        /// The first tick that the lists do not cover.
        pub valid_until: u32,
        /// Nonzero once a rebuild has failed, or the records need taking.
        pub failed: u32,
        /// Nonzero if the driver ended a loop early.
        pub cut_short: u32,
        /// Every thread reads the words above. This keeps them off the cache line that a rebuild keeps adding to.
        pub gap: [u32; 29],
        /// These three count within one rebuild.
        pub pairs: u32,
        pub longest: u32,
        pub oversize: u32,
        /// Of the last rebuild that succeeded.
        pub listed_pairs: u32,
        pub listed_longest: u32,
        /// The vacant slots found for a frame's births, and the records of its events.
        pub vacant: u32,
        pub records: u32,
        /// The sum of the frame's stamps, one from each pass that ran.
        pub stamps: u32,
    }

    /// How lists are built in this frame.
    #[derive(Clone, Copy, Debug, Default, ShaderType)]
    pub(crate) struct Plan {
        /// The uniform grid of the broad phase.
        pub grid: Grid,
        /// Ticks number the substeps and reductions of a run. This is the frame's first.
        pub first_tick: u32,
        pub skin: f32,
        pub horizon: f32,
        pub ordinary_reach: f32,
        pub pair_capacity: u32,
        pub max_pairs: u32,
        /// A longer list fails the rebuild, so that the host can give fast particles less room.
        pub longest_allowed: u32,
        pub machine_room: f32,
        pub max_records: u32,
        /// The frame's own random number. See `shaders/stamp.wgsl`.
        pub stamp: u32,
    }
}

/// In WGSL every word of the control block is atomic, and the statistics follow it: 64-bit words, low half first.
pub(super) fn atomic_wgsl() -> String {
    let atomic = Control::declare().replace(": u32", ": atomic<u32>").replace('}', "    stats: array<atomic<u32>>,\n}");
    wgsl().replace(&Control::declare(), &atomic)
}
