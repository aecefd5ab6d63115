//! The buffers through which the host drives a GPU: the plan that goes down, and the control block that comes back.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::UVec2;

/// Threads in a workgroup, as in the shaders.
pub(crate) const GROUP_SIZE: u32 = 128;

/// The shape of a grid. The last column and row take the remainder, so no cell is smaller than `cell`.
#[derive(Clone, Copy, Debug, Default)]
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
    pub valid_until: u32,
    pub failed: u32,
    pub cut_short: u32,
    pub gap: [u32; 29],
    pub pairs: u32,
    pub longest: u32,
    pub oversize: u32,
    pub listed_pairs: u32,
    pub listed_longest: u32,
    pub vacant: u32,
    pub records: u32,
    pub stamps: u32,
}

#[derive(Clone, Copy, Debug, Default, ShaderType)]
pub(crate) struct Plan {
    pub cell: UVec2,
    pub extent: UVec2,
    pub first_tick: u32,
    pub skin: f32,
    pub horizon: f32,
    pub ordinary_reach: f32,
    pub pair_capacity: u32,
    pub max_pairs: u32,
    pub longest_allowed: u32,
    pub machine_room: f32,
    pub max_records: u32,
    pub stamp: u32,
}
