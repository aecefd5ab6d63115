//! Obstacles as both back ends store them, in the solver's units.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};

use super::params::MAX_MATERIALS;
use super::wgsl::shared;

shared! {
    /// Obstacles lie on a lattice this many doublings coarser than the particles', so that they can reach past the world.
    pub(crate) const COARSE_SHIFT: u32 = 4;
    /// No name, no mover, no counter.
    pub(crate) const NONE: u32 = u32::MAX;
    /// The forms of a [`Primitive`]. A face is solid on its left, and a wire on both sides.
    pub(crate) const EDGE: u32 = 0;
    pub(crate) const TWO_SIDED_EDGE: u32 = 1;
    pub(crate) const VERTEX: u32 = 2;
    /// The box round a sensor or a sink.
    pub(crate) const SENSOR_BOX: u32 = 3;

    /// One piece of an obstacle's outline: what a particle's neighbour list names.
    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Primitive {
        /// On the coarse lattice: from the pivot on a machine, and otherwise from the world's lower left corner.
        pub middle: IVec2,
        /// The direction of a face. For a corner, this and `second` are those of the edges that leave it: only
        /// a particle that is beside neither touches the corner.
        pub first: Vec2,
        /// For a zone, half its box.
        pub second: Vec2,
        pub half_length: f32,
        pub radius: f32,
        pub form: u32,
        /// The index of its obstacle.
        pub collider: u32,
        /// The index of its obstacle among those that move: the machines, and then the bodies.
        pub mover: u32,
    }

    /// What an obstacle's features share.
    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Collider {
        /// On the coarse lattice, if it is fixed.
        pub pivot: IVec2,
        pub name: u32,
        pub conveyor: f32,
        pub is_sink: u32,
        /// A zone's bands: where their starts are, how many there are, and how many fit a unit of height.
        pub first_band: u32,
        pub bands: u32,
        pub inv_band: f32,
        /// Its index among the bodies.
        pub body: u32,
    }

    /// A machine's pose as a substep begins, and its motion over that substep.
    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct KinematicPose {
        /// On the coarse lattice.
        pub pivot: IVec2,
        /// A unit complex number.
        pub turn: Vec2,
        pub velocity: Vec2,
        pub spin: f32,
        /// How far it reaches from its pivot.
        pub arm: f32,
    }

    /// The kind of an obstacle that has been removed.
    pub(crate) const GONE: u32 = MAX_MATERIALS as u32;

    /// The shape of a grid, in the solver's units.
    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Cells {
        pub low: Vec2,
        /// Columns and rows; none if there are no features.
        pub extent: IVec2,
        pub inv_cell: f32,
        /// More than f32 can misplace a point on the grid.
        pub slack: f32,
        /// Each feature is also listed this far beyond itself, so that most searches read just one cell.
        pub padding: f32,
    }

    /// An edge of a zone, from the middle of its box.
    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct Segment {
        pub start: Vec2,
        pub end: Vec2,
        pub radius: f32,
        /// Nonzero if it counts towards the winding round a point.
        pub closed: u32,
    }

    /// The words of each obstacle name, which come first.
    #[derive(Clone, Copy, Debug)]
    pub(crate) enum ColliderStat {
        /// In parts of [`Params::impulse_parts`](crate::layout::params::Params::impulse_parts).
        ImpulseX,
        ImpulseY,
        /// In parts [`TWIST_COARSENING`] times as large.
        Twist,
        /// Contacts that began.
        Begun,
        /// Particles in a sensor at the frame's end.
        Inside,
    }

    pub(crate) const COLLIDER_STAT_WORDS: u32 = ColliderStat::Inside as u32 + 1;
    /// Leaves a torque room for a long lever.
    pub(crate) const TWIST_COARSENING: f32 = 256.0;

    /// A grid over primitives, as it lies in a GPU's arena.
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct GridHeader {
        pub cells: Cells,
        /// The arena words at which three tables begin: where each cell's items start, those items, and the primitives that
        /// the items index.
        pub starts: u32,
        pub items: u32,
        pub primitives: u32,
    }

    /// On a GPU, the world is cut into this many columns and as many rows, each with a set of the moving colliders near it.
    pub(crate) const STRIPES: usize = 128;
}

impl ColliderStat {
    pub fn word(self, name: u32) -> u32 {
        name * COLLIDER_STAT_WORDS + self as u32
    }
}
