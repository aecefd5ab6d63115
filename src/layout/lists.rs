//! The entries of a neighbour list.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use super::wgsl::shared;

shared! {
    /// A neighbour is a slot, or this plus the number of an obstacle's feature, or else a wall. Lists are in that order.
    pub(crate) const PRIMITIVE: u32 = 0x0800_0000;
    /// The wall on a side is this plus the side.
    pub(crate) const WALL: u32 = 0x0fff_fff0;

    /// What a contact carries from one substep to the next. All three are lengths, and zero for a pair that is apart.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct ContactHistory {
        /// Above zero, the contact is settled, and this is how far its spring has relaxed. Otherwise it is new or wedged,
        /// and this is minus the part of the overlap that the pair's own motion has made.
        pub spring: f32,
        /// The stretch of the spring that holds static friction.
        pub slip: f32,
        /// The stretch of the spring that resists rolling.
        pub roll: f32,
    }

    /// Every id is less, so a feature or a wall with these bits set sorts after every particle.
    pub(crate) const PAST_IDS: u32 = 0x7000_0000;
    /// Bounds overlap if they would when this much larger, so that rounding can lose no pair that touches.
    pub(crate) const PAIR_SLACK: f32 = 1.0001;
    /// On a GPU an entry is the neighbour, with [`Entry::active`] as this bit, and then the words of its history. A scene with
    /// no friction keeps only the first of those.
    pub(crate) const ACTIVE: u32 = 1 << 31;
    pub(crate) const ENTRY_SPRING: usize = 1 + offset_of!(ContactHistory, spring) / 4;
    pub(crate) const ENTRY_SLIP: usize = 1 + offset_of!(ContactHistory, slip) / 4;
    pub(crate) const ENTRY_ROLL: usize = 1 + offset_of!(ContactHistory, roll) / 4;
    pub(crate) const ENTRY_WORDS: usize = 1 + size_of::<ContactHistory>() / 4;
    pub(crate) const FRICTIONLESS_ENTRY_WORDS: usize = ENTRY_SPRING + 1;
}

/// One item of a neighbour list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    /// A slot, a feature or a wall.
    pub neighbour: u32,
    pub history: ContactHistory,
    /// 1 if the contact is watched, and has begun and not ended.
    pub active: u32,
}

impl Entry {
    /// Every contact that has a memory has a spring.
    #[inline]
    pub fn remembers(&self) -> bool {
        self.history.spring != 0.0
    }
}
