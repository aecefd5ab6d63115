//! What the gather pass hands to the resolve pass: the earliest impact that each particle could have.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::events::EventRecord;
use super::lists::WALL;
use super::wgsl::{loader, shared, storer};

shared! {
    /// A choice is the slot, feature or wall of a particle's earliest candidate, and four flags.
    pub(crate) const PARTNER: u32 = 0x0fff_ffff;
    /// The choice of a particle with no candidate.
    pub(crate) const NOBODY: u32 = PARTNER;
    /// The choice of a particle that must wait behind another. It acts as a wall that is never struck.
    pub(crate) const LEADER: u32 = WALL + 4;
    /// The particle has more than one candidate.
    pub(crate) const HUB: u32 = 1 << 31;
    /// The particle is fast, and no particle but its partner is within its reach.
    pub(crate) const LONE: u32 = 1 << 30;
    /// The particle must go no farther: it is behind a leader, or ploughing into a neighbour that it overlaps deeply.
    pub(crate) const JAMMED: u32 = 1 << 29;
    /// Some candidate closes too fast for the particle to go on past it. Neighbours in a fast stream close slowly.
    pub(crate) const URGENT: u32 = 1 << 28;

    /// What the second pass needs to know of a particle's earliest candidate.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Candidate {
        pub normal: Vec2,
        /// The support of this contact, which the impact replaces.
        pub held: Vec2,
        /// How far all wedged contacts moved the particle.
        pub shift: Vec2,
        pub held_twist: f32,
        /// As a fraction of the substep, and not below zero.
        pub time: f32,
    }

    /// In [`Candidate::held_twist`], says that the candidate struck. `held` is then the speed and the normal impulse.
    pub(crate) const STRUCK: f32 = f32::MAX;
    /// On a GPU, one buffer of `notes` holds every slot's choice, then every slot's candidate, and then the event records.
    /// This is the words of the first two, for each slot.
    pub(crate) const NOTE_WORDS: usize = 1 + size_of::<Candidate>() / 4;
}

pub(super) fn notes_wgsl() -> String {
    [
        loader::<Candidate>("notes"),
        storer::<Candidate>("notes"),
        loader::<EventRecord>("notes"),
        storer::<EventRecord>("notes"),
    ]
    .concat()
}
