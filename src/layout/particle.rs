//! A particle as both back ends store it. The shaders' accessors are in `shaders/common/particle.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};

use super::wgsl::shared;
use crate::math::lanes::{Floats, Ints, Lanes, Order, Wrapping};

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
    /// It assumes the greatest crowding, until a substep has counted the particle's contacts.
    pub fn fresh_status(kind: u32) -> u32 {
        kind | (CROWDING_MASK << CROWDING_SHIFT)
    }

    #[inline]
    pub fn is_gone(&self) -> bool {
        self.radius == 0.0
    }

    #[inline]
    pub fn kind(&self) -> usize {
        (self.status & KIND_MASK) as usize
    }

    /// See [`crowding_of`].
    #[inline]
    pub fn crowding(&self) -> u32 {
        crowding_of(self.status as i32) as u32
    }

    /// See [`load_of`].
    #[inline]
    pub fn load(&self) -> f32 {
        load_of(self.status as i32)
    }

    /// See [`catch_up_of`].
    #[inline]
    pub fn catch_up(&self) -> f32 {
        catch_up_of(self.status as i32)
    }

    /// See [`with_load`].
    #[inline]
    pub fn set_load(&mut self, crowd: f32, load: f32) {
        self.status = with_load(self.status as i32, crowd, load) as u32;
    }

    /// Replaces the load by a catch-up time of `parts` / [`CATCH_UP_PARTS`] substeps.
    #[inline]
    pub fn set_catch_up(&mut self, parts: u32) {
        self.status = (self.status & 0xffff) | (parts << CATCH_UP_SHIFT) | IN_CATCH_UP;
    }
}

/// Zero for six contacts or fewer in the last substep, and four more for each doubling of their number.
#[inline(always)]
pub(crate) fn crowding_of<I: Ints>(status: I) -> I {
    status.shift_right(CROWDING_SHIFT) & CROWDING_MASK as i32
}

/// Whether [`IN_CATCH_UP`], the sign bit, is set.
#[inline(always)]
pub(crate) fn is_catching_up<I: Ints>(status: I) -> I::Mask {
    status.below(0)
}

/// The last substep's resting-contact impulses over the mass: a speed, kept to eight bits of precision.
#[inline(always)]
pub(crate) fn load_of<I: Ints>(status: I) -> I::Floats {
    (status.larger(0) & LOAD_MASK as i32).as_floats()
}

/// The time, in substeps, that a fast particle spent waiting at an impact and has yet to make up.
#[inline(always)]
pub(crate) fn catch_up_of<F: Floats>(status: F::Ints) -> F {
    let parts = status.shift_right(CATCH_UP_SHIFT) & MAX_CATCH_UP as i32;
    parts.only(is_catching_up(status)).real() * (1.0 / CATCH_UP_PARTS)
}

/// A status that records this substep's resting contacts, and has no catch-up time. `crowd` is their number, in which a
/// lighter neighbour counts as its mass over this particle's.
#[inline(always)]
pub(crate) fn with_load<F: Floats>(status: F::Ints, crowd: F, load: F) -> F::Ints {
    // The thousandth keeps six equal neighbours from rounding to more.
    let rounded_up = (crowd * 0.999).larger(6.0).as_ints().plus(0x1f_ffff).shift_right(21);
    let (now, before) = (rounded_up.minus(UNCROWDED as i32).smaller(CROWDING_MASK as i32), crowding_of(status));
    // Hysteresis: crowding sets stiffness, and if one flickering contact could change it, a pile would never rest.
    let crowding = now.larger(before.only(now.plus(2).at_least(before) & crowd.above(4.0)));
    (status & KIND_MASK as i32) | crowding.shift_left(CROWDING_SHIFT) | (load.as_ints() & LOAD_MASK as i32)
}
