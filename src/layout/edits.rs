//! What passes between the host and a back end when particles are edited or queried.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};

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
        /// Its values in the [carried](super::columns::CARRIED) columns.
        pub own: UVec2,
    }

    /// A particle's list entry for a primitive, if it has history or is active.
    #[derive(Clone, Copy, Debug, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Touch {
        pub disc: Disc,
        pub id: u32,
        pub slot: u32,
        /// Where the back end keeps the history.
        pub entry: u32,
        pub neighbour: u32,
        /// Each is 0 or 1.
        pub has_history: u32,
        pub is_active: u32,
    }

    /// The most places that a GPU tests in one pass.
    pub(crate) const MAX_PLACES: usize = 8192;

    /// A rectangle at any angle in which a query looks, in lattice steps from the world's lower left corner.
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Place {
        pub centre: Vec2,
        /// A unit vector.
        pub axis: Vec2,
        /// Half its extent along the axis, and across it.
        pub half: Vec2,
    }
}

impl Place {
    pub const EVERYWHERE: Self = Self { centre: Vec2::ZERO, axis: Vec2::X, half: Vec2::splat(1e18) };

    pub fn holds(&self, other: &Self) -> bool {
        let turned = |vector: Vec2| Vec2::new(vector.dot(self.axis), vector.dot(self.axis.perp())).abs();
        let extent = turned(other.axis * other.half.x) + turned(other.axis.perp() * other.half.y);
        self == other || (turned(other.centre - self.centre) + extent).cmple(self.half).all()
    }
}

/// Which particles a GPU is to send back. It may send more.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// Those that touch any of these.
    pub places: Vec<Place>,
    pub ids: [Option<u32>; 2],
    /// A random sample: those whose ids hash to less than this.
    pub sample_below: u32,
}
