//! What passes between the host and a back end when particles are edited or queried.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::particle::Disc;
use super::wgsl::shared;

shared! {
    /// A particle and where it is stored. The slot holds until the lists are next rebuilt.
    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Located {
        /// Gone if there is no such particle.
        pub disc: Disc,
        pub id: u32,
        pub slot: u32,
    }

    /// A rectangle at any angle in which a query looks, in lattice steps from the world's lower left corner.
    #[derive(Clone, Copy, Debug, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Place {
        pub centre: Vec2,
        /// A unit vector.
        pub axis: Vec2,
        /// Half its extent along the axis, and across it.
        pub half: Vec2,
    }
}
