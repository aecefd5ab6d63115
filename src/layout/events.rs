//! Contact events, the rules that act on them, and spawns.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::params::Params;
use super::particle::Disc;
use super::wgsl::shared;

shared! {
    /// The flags of a [`EventRecord`].
    pub(crate) const BEGAN: u32 = 1;
    pub(crate) const ENDED: u32 = 2;
    /// The particle has left the world, which ends all its contacts.
    pub(crate) const LEFT: u32 = 4;
    /// It left as the frame began.
    pub(crate) const EXPIRED: u32 = 8;

    /// What the host makes events of.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct EventRecord {
        pub flags: u32,
        pub substep: u32,
        /// Of a particle; for a body, as `other`.
        pub id: u32,
        /// The [key](key_of) of a particle or a wall, or that which a feature of the obstacle's number would have.
        pub other: u32,
        /// From the world's lower left corner.
        pub point: Vec2,
        pub normal: Vec2,
        /// Of a beginning, as a fraction of the substep.
        pub time: f32,
        pub speed: f32,
        pub impulse: f32,
    }

    /// What is on the far side of a contact. Walls have a bit each, below these.
    pub(crate) const SUBJECT_PARTICLES: u32 = 1 << 4;
    pub(crate) const SUBJECT_COLLIDERS: u32 = 1 << 5;
    /// Those solids that are rigid bodies.
    pub(crate) const SUBJECT_BODIES: u32 = 1 << 6;
    pub(crate) const SUBJECT_WALLS: u32 = 0xf;
    /// The flags of a fate, whose low bits are the new kind.
    pub(crate) const RULE_SELECTS: u32 = 1 << 31;
    pub(crate) const RULE_REMOVES: u32 = 1 << 30;

    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct PackedRule {
        /// What its second side may be.
        pub subjects: u32,
        /// The name that an obstacle there must have, if any.
        pub name: u32,
        pub kick: f32,
        pub counter: u32,
        pub amount: i32,
        /// Nonzero if its first side is a body, and not a particle; and the name which that must have, if any.
        pub of_bodies: u32,
        pub first_name: u32,
    }

    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct SpawnOrder {
        /// Where the emitter's proposals end.
        pub end: u32,
        /// How many particles it should have made by now, wrapping.
        pub due: u32,
    }
}

impl EventRecord {
    /// That of a particle that has left the world.
    pub fn leaving(params: &Params, flags: u32, substep: u32, id: u32, disc: &Disc) -> Self {
        Self { flags, substep, id, point: disc.position.as_vec2() * params.step, ..Self::default() }
    }
}
