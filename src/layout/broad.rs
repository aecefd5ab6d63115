//! What the broad phases share between the host and their kernels. `docs/broad-phases.md` describes each strategy.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::{IVec2, UVec4};

use super::control::GROUP_SIZE;
use super::wgsl::shared;

shared! {
    /// The values that one thread of a prefix sum adds up, and that one workgroup does.
    pub(crate) const SCAN_PER_THREAD: u32 = 16;
    pub(crate) const SCAN_BLOCK: u32 = SCAN_PER_THREAD * GROUP_SIZE;

    /// A radix sort takes a byte at a time.
    pub(crate) const DIGITS: usize = 256;
    /// The items that one thread of the sort moves, and that one workgroup does.
    pub(crate) const RADIX_ROUNDS: u32 = 16;
    pub(crate) const RADIX_TILE: u32 = RADIX_ROUNDS * GROUP_SIZE;

    /// One pass of the radix sort.
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct RadixPass {
        /// The number of items.
        pub length: u32,
        /// The lowest bit of the byte to sort by.
        pub shift: u32,
    }

    /// Sweep and prune drops these low bits of a coordinate, which are well under the smallest radius. That saves a
    /// pass of the sort.
    pub(crate) const KEY_SHIFT: u32 = 8;
    /// The bounds that it samples to choose an axis.
    pub(crate) const AXIS_SAMPLES: u32 = 2 * GROUP_SIZE;

    /// The bounds that a workgroup of the brute-force search keeps in workgroup memory.
    pub(crate) const BRUTE_TILE: u32 = 4 * GROUP_SIZE;

    /// The tiles that one dispatch of the brute-force search tests.
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct BruteBatch {
        pub first_tile: u32,
        pub tiles: u32,
        /// The workgroups for each tile.
        pub rows: u32,
    }

    /// The most levels of a hierarchical grid. Each has cells twice as wide as the last.
    pub(crate) const MAX_LEVELS: usize = 32;

    /// Grids of any number of cells, stored in one hash table.
    #[derive(ShaderType)]
    pub(crate) struct PackedTable {
        /// Each level's cell size, and then its columns and rows.
        pub grids: [UVec4; MAX_LEVELS],
        /// The largest reach on level 0, in lattice steps.
        pub base_reach: f32,
        pub last_level: u32,
        /// A power of two.
        pub bucket_count: u32,
        /// A hash shifted right by this is a bucket's number.
        pub hash_shift: u32,
    }

    /// The BVH's boxes come from a pyramid, in which each box covers this many of the tier below.
    pub(crate) const FAN: u32 = 8;
    /// Boxes are this many bits coarser than the lattice, so that any of them, shifted by a period, fits an `i32`.
    pub(crate) const BOX_SHIFT: u32 = 3;

    /// An axis-aligned bounding box.
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Aabb {
        pub low: IVec2,
        pub high: IVec2,
    }

    /// An inner node of the BVH on a GPU. It covers a range of the bounds in Morton order.
    #[repr(C)]
    pub(crate) struct BvhNode {
        pub aabb: Aabb,
        /// The last index of its left child's range, which is also that child's number.
        pub split: u32,
        /// The last index of its own range.
        pub last: u32,
    }

    /// The tier of the pyramid that a dispatch fills. Tier 0 is the bounds themselves, and is not stored.
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Tier {
        /// Where it starts in the pyramid's buffer, and its number of boxes.
        pub start: u32,
        pub length: u32,
        pub start_below: u32,
        pub number: u32,
    }
}
