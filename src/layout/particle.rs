//! A particle as both back ends store it. Twin of `shaders/common/disc.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};

use super::wgsl::shared;

shared! {
    /// A particle in [`Units`](crate::world::units::Units), in 32 bytes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Disc {
        /// Lattice points from the world's lower left corner.
        pub position: IVec2,
        pub velocity: Vec2,
        /// Spin times radius: the speed of the rim, anticlockwise.
        pub rim: f32,
        /// Zero in an empty slot.
        pub radius: f32,
        pub mass: f32,
        /// From the lowest bit: the [kind](crate::world::tables::kinds) (10 bits), crowding (6), load or debt (15), and whether that is a debt (1).
        pub status: u32,
    }

    pub(crate) const KIND_MASK: u32 = 0x3ff;
    pub(crate) const CROWDING_SHIFT: u32 = 10;
    pub(crate) const CROWDING_MASK: u32 = 0x3f;
    pub(crate) const IN_CATCH_UP: u32 = 1 << 31;
    /// A debt is counted in these parts of a substep.
    pub(crate) const CATCH_UP_PARTS: f32 = 8192.0;
    pub(crate) const MAX_CATCH_UP: u32 = 0x7fff;
    /// Crowding is a crowd as a float with two mantissa bits, from this one (6.0) up.
    pub(crate) const UNCROWDED: u32 = 0x40c0_0000 >> 21;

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

    /// The bits of the status that hold the load, and where the catch-up time starts in the same bits.
    pub(crate) const LOAD_MASK: u32 = 0x7fff_0000;
    pub(crate) const CATCH_UP_SHIFT: u32 = 16;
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

    /// Zero in a crowd of six or fewer in the last substep, and four more for each doubling.
    #[inline]
    pub fn crowding(&self) -> u32 {
        (self.status >> CROWDING_SHIFT) & CROWDING_MASK
    }

    /// The last substep's support impulses over the mass: a speed, kept to eight bits of precision.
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

    /// Records what this substep's contacts did, and clears any debt. `crowd` is their number, with a lighter neighbour
    /// counted as the share of this particle's mass that it has.
    #[inline]
    pub fn set_load(&mut self, crowd: f32, load: f32) {
        // The thousandth keeps six equal neighbours from rounding to more.
        let rounded_up = ((0.999 * crowd).max(6.0).to_bits() + 0x1f_ffff) >> 21;
        let (now, before) = ((rounded_up - UNCROWDED).min(CROWDING_MASK), self.crowding());
        // A change of crowding changes stiffness. If one flickering contact could do that, a pile would never rest.
        let crowding = if now < before && now + 2 >= before && crowd > 4.0 { before } else { now };
        self.status = (self.status & KIND_MASK) | (crowding << CROWDING_SHIFT) | (load.to_bits() & LOAD_MASK);
    }

    /// Replaces the load by a debt of `parts` of [`CATCH_UP_PARTS`].
    #[inline]
    pub fn set_catch_up(&mut self, parts: u32) {
        self.status = (self.status & 0xffff) | (parts << CATCH_UP_SHIFT) | IN_CATCH_UP;
    }
}
