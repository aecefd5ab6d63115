//! What the gather pass hands to the resolve pass: the earliest impact that each particle could have.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::events::EventRecord;
use super::lists::WALL;
use super::wgsl::{Type, shared};

shared! {
    /// A particle's *choice* is the slot, primitive or wall of its candidate, under this mask, and four flags.
    pub(crate) const PARTNER: u32 = 0x0fff_ffff;
    /// The choice of a particle with no candidate.
    pub(crate) const NOBODY: u32 = PARTNER;
    /// The choice of a particle that stops behind a fast one that may itself stop: a wall that gives no impulse.
    pub(crate) const LEADER: u32 = WALL + 4;

    /// Flag: the particle has several possible impacts.
    pub(crate) const HUB: u32 = 1 << 31;
    /// Flag: the particle is fast, and no particle but its partner is within its reach.
    pub(crate) const LONE: u32 = 1 << 30;
    /// Flag: the particle must go no farther. It waits behind another, or is tunnelling deep into one.
    pub(crate) const JAMMED: u32 = 1 << 29;
    /// Flag: some possible impact closes too fast for the particle to move on past it.
    pub(crate) const URGENT: u32 = 1 << 28;

    /// What the resolve pass needs to know of a particle's earliest possible impact.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Candidate {
        pub normal: Vec2,
        /// The resting-contact impulse that gather applied for this contact, which the impact replaces.
        pub resting: Vec2,
        /// The particle's total position correction.
        pub shift: Vec2,
        /// The angular impulse, over the radius, that goes with `resting`.
        pub resting_twist: f32,
        /// The time of impact as a fraction of the substep, and not below zero.
        pub time: f32,
    }

    /// In [`Candidate::resting_twist`], marks an applied impact. `resting` then holds its speed and normal impulse.
    pub(crate) const IMPACT_APPLIED: f32 = f32::MAX;
    /// On a GPU, the buffer `notes` holds every slot's choice, then every slot's candidate, then a queue of slots, and
    /// then the event records. These are the words for each slot before the queue, and before the records.
    pub(crate) const QUEUE_WORD: usize = 1 + size_of::<Candidate>() / 4;
    pub(crate) const NOTE_WORDS: usize = QUEUE_WORD + 1;
}

pub(super) fn notes_wgsl() -> String {
    [
        Type::of::<Candidate>().loader("notes"),
        Type::of::<Candidate>().storer("notes"),
        Type::of::<EventRecord>().loader("notes"),
        Type::of::<EventRecord>().storer("notes"),
    ]
    .concat()
}
