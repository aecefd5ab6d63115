//! The control block and the plan, as the host sees them. Twin of `shaders/common/control.wgsl`.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::UVec2;

use super::device::Gpu;
use crate::Result;
use crate::broad::Domain;
use crate::world::limits::most_pairs;
use crate::world::tally::{TALLY_WORDS, Tally};

const SHARDS: usize = 8;
/// With no ledger.
pub(crate) const CONTROL_BYTES: u64 = (size_of::<Control>() + 8 * SHARDS * TALLY_WORDS) as u64;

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

impl Control {
    /// Reads a copy of the control block, and adds its shards to a tally.
    pub fn parse(bytes: &[u8], tally: &mut Tally) -> Self {
        let (bytes, ledger) = bytes.split_at(CONTROL_BYTES as usize);
        let (head, shards) = bytes.split_at(size_of::<Self>());
        tally.merge_ledger(&bytemuck::pod_collect_to_vec(ledger));
        shards.chunks(8 * TALLY_WORDS).for_each(|shard| tally.merge(&bytemuck::pod_collect_to_vec(shard)));
        bytemuck::pod_read_unaligned(head)
    }

    /// Fails if the driver ended a loop early, which would have dropped pairs.
    pub fn check_loops(&self, gpu: &Gpu) -> Result<()> {
        if self.cut_short == 0 {
            return Ok(());
        }
        Err(gpu.error(
            "the driver cut a long loop short, because some particle has tens of thousands of neighbours or candidates; \
             use the CPU back end or a hardware GPU",
        ))
    }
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
    pub most_pairs: u32,
    pub longest_allowed: u32,
    pub machine_room: f32,
    pub most_records: u32,
    pub stamp: u32,
}

impl Plan {
    /// All that a broad phase needs.
    pub fn for_search(domain: &Domain, pair_capacity: u32) -> Self {
        let grid = domain.grid();
        Self {
            cell: grid.cell,
            extent: grid.extent,
            ordinary_reach: domain.ordinary_reach,
            pair_capacity,
            most_pairs: most_pairs(domain.count) as u32,
            longest_allowed: u32::MAX,
            ..Self::default()
        }
    }
}
