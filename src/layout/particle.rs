//! A particle as both back ends store it. The shaders' accessors are in `shaders/common/particle.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};

use super::wgsl::shared;

shared! {
    /// A particle in [`Units`](crate::world::units::Units), in 32 bytes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Disc {
        /// In lattice steps from the world's lower left corner.
        pub position: IVec2,
        pub velocity: Vec2,
        /// Spin times radius: the speed of the rim, anticlockwise.
        pub rim: f32,
        /// Zero in an empty slot.
        pub radius: f32,
        pub mass: f32,
        /// From the lowest bit: the [kind](crate::world::tables::kinds) (10 bits), crowding (6), load or catch-up time
        /// (15), and a flag that is set for catch-up time (1).
        pub status: u32,
    }

    /// The fields of [`Disc::status`].
    pub(crate) const KIND_MASK: u32 = 0x3ff;
    pub(crate) const CROWDING_SHIFT: u32 = 10;
    pub(crate) const CROWDING_MASK: u32 = 0x3f;
    pub(crate) const LOAD_MASK: u32 = 0x7fff_0000;
    pub(crate) const CATCH_UP_SHIFT: u32 = 16;
    pub(crate) const MAX_CATCH_UP: u32 = 0x7fff;
    pub(crate) const IN_CATCH_UP: u32 = 1 << 31;
    /// Catch-up time is stored as an integer, with this many to a substep.
    pub(crate) const CATCH_UP_PARTS: f32 = 8192.0;
    /// Crowding is a count of contacts as a float with two mantissa bits, less this, which is 6.0 in that form.
    pub(crate) const UNCROWDED: u32 = 0x40c0_0000 >> 21;

    /// The [`Bound::reach`] of an empty slot. Inside the solver, a [`SOLITARY`](super::params::SOLITARY) particle has
    /// minus its reach, which is less than this.
    pub(crate) const VACANT: f32 = -1.0;

    /// A circle that holds a particle, and all that it can touch, until the lists are next built.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub struct Bound {
        /// The centre, on the lattice.
        pub centre: IVec2,
        /// The radius, in lattice steps. A negative one marks a particle that is gone, and pairs with nothing.
        pub reach: f32,
        /// The particle's id.
        pub id: u32,
    }
}

impl Disc {
    #[inline]
    pub fn is_gone(&self) -> bool {
        self.radius == 0.0
    }

    #[inline]
    pub fn kind(&self) -> usize {
        (self.status & KIND_MASK) as usize
    }

    /// Zero for six contacts or fewer in the last substep, and four more for each doubling of their number.
    #[inline]
    pub fn crowding(&self) -> u32 {
        (self.status >> CROWDING_SHIFT) & CROWDING_MASK
    }

    /// The last substep's resting-contact impulses over the mass: a speed, kept to eight bits of precision.
    #[inline]
    pub fn load(&self) -> f32 {
        if self.status >= IN_CATCH_UP { 0.0 } else { f32::from_bits(self.status & LOAD_MASK) }
    }

    /// The time, in substeps, that a fast particle spent waiting at an impact and has yet to make up.
    #[inline]
    pub fn catch_up(&self) -> f32 {
        if self.status >= IN_CATCH_UP {
            ((self.status >> CATCH_UP_SHIFT) & MAX_CATCH_UP) as f32 * (1.0 / CATCH_UP_PARTS)
        } else {
            0.0
        }
    }

    /// Records this substep's resting contacts, and clears any catch-up time. `crowd` is their number, in which a
    /// lighter neighbour counts as its mass over this particle's.
    #[inline]
    pub fn set_load(&mut self, crowd: f32, load: f32) {
        // The thousandth keeps six equal neighbours from rounding to more.
        let rounded_up = ((0.999 * crowd).max(6.0).to_bits() + 0x1f_ffff) >> 21;
        let (now, before) = ((rounded_up - UNCROWDED).min(CROWDING_MASK), self.crowding());
        // Hysteresis: crowding sets stiffness, and if one flickering contact could change it, a pile would never rest.
        let crowding = if now < before && now + 2 >= before && crowd > 4.0 { before } else { now };
        self.status = (self.status & KIND_MASK) | (crowding << CROWDING_SHIFT) | (load.to_bits() & LOAD_MASK);
    }

    /// Replaces the load by a catch-up time of `parts` / [`CATCH_UP_PARTS`] substeps.
    #[inline]
    pub fn set_catch_up(&mut self, parts: u32) {
        self.status = (self.status & 0xffff) | (parts << CATCH_UP_SHIFT) | IN_CATCH_UP;
    }
}
