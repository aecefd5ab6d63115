//! Rigid bodies as both back ends store them, in the solver's units.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2};

use super::particle::Disc;
use super::wgsl::shared;
use crate::math::rough_length;

shared! {
    /// What never changes about a body.
    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct BodyConstants {
        pub collider: u32,
        /// Zero on a hinge.
        pub inv_mass: f32,
        /// About the pivot; zero if the body cannot turn.
        pub inv_inertia: f32,
        /// The radius about the pivot that holds the bounding circles of all its parts.
        pub arm: f32,
        /// Twice the area over the perimeter. Stands in for a particle's radius in the contact law.
        pub half_thickness: f32,
        pub mass: f32,
        /// About the pivot.
        pub inertia: f32,
        /// From the pivot to the centre of mass.
        pub lever: Vec2,
        /// A hinge's least and greatest angle, in rad.
        pub stops: Vec2,
        pub first_part: u32,
        pub parts: u32,
        /// Where the body's contact list starts, and its capacity.
        pub first_body_contact: u32,
        pub body_contacts: u32,
    }

    /// A convex part of a body.
    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct ConvexPart {
        pub first_vertex: u32,
        pub vertices: u32,
        /// Rounds the polygon: the part is all within this distance of it.
        pub radius: f32,
        /// The centre and radius of its bounding circle.
        pub centre: Vec2,
        pub reach: f32,
        /// Identifies the part in a [`BodyContact`]. It is the key of one of its body's primitives.
        pub key: u32,
    }

    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct HullVertex {
        pub point: Vec2,
        /// The outward normal of the edge to the next vertex.
        pub normal: Vec2,
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct BodyState {
        /// Of the pivot, on the lattice.
        pub position: IVec2,
        pub velocity: Vec2,
        pub spin: f32,
        /// In steps of [`ANGLE_STEP`](crate::world::tables::bodies::ANGLE_STEP), past `laps` whole turns.
        pub angle: i32,
        pub laps: i32,
        /// Crowding and load, as in a [`Disc`]. [`NO_LESS`] and [`NO_MORE`] take the place of the kind.
        pub status: u32,
        /// The angle as a unit complex number.
        pub turn: Vec2,
    }

    /// Flags in [`BodyState::status`]: a stop or a motor takes any torque that would lessen the angle, or increase it.
    pub(crate) const NO_LESS: u32 = 1;
    pub(crate) const NO_MORE: u32 = 2;

    /// A body's pose when the lists were built, and how far any point of it may move before they are stale.
    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct BodyBound {
        pub position: IVec2,
        pub angle: i32,
        pub room: f32,
    }

    /// A contact in a body's list, kept from one substep to the next. The list is sorted by key, then by part.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct BodyContact {
        /// The other side: a primitive or a wall, numbered as in a neighbour list. Zero ends the list.
        pub key: u32,
        /// The index among the owning body's parts.
        pub part: u32,
        pub normal: Vec2,
        pub depth: f32,
        /// The contact history at each of the manifold's two points.
        pub springs: Vec2,
        pub slips: Vec2,
        /// From the pivot. This and the next three go into the [`EventRecord`](super::events::EventRecord).
        pub point: Vec2,
        pub time: f32,
        pub speed: f32,
        pub impulse: f32,
        /// The number of points if the contact is a hit in this substep, or else 0; the second point; and both gaps.
        pub hits: u32,
        pub second: Vec2,
        pub gaps: Vec2,
    }

    /// The velocity and spin that a motor or the library asks of a body in a frame, with limits on the accelerations.
    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct DragTarget {
        pub position: IVec2,
        pub angle: i32,
        /// Per unit of time: the errors in position and angle, times this, are added to the velocity and spin.
        pub homing: f32,
        pub velocity: Vec2,
        pub spin: f32,
        pub max_acceleration: f32,
        pub max_spin_up: f32,
    }

    /// A body's sums are 64-bit integers, in 32.32 fixed point.
    pub(crate) const BODY_SUM_SCALE: f32 = 4_294_967_296.0;
    /// Indices into a body's sums. The change of velocity takes three: x, y, and spin times [`BodyConstants::arm`].
    pub(crate) const KICK: usize = 0;
    /// The position correction, in three words like [`KICK`].
    pub(crate) const CORRECTION: usize = 3;
    pub(crate) const LOAD: usize = 6;
    pub(crate) const CROWD: usize = 7;
    /// The number of impacts: a plain count.
    pub(crate) const HITS: usize = 8;
    /// The limit on the body's travel, as an f32 with its bits inverted: a maximum then finds the least, and 0 is none.
    pub(crate) const CLEARANCE_WORD: usize = 9;
    pub(crate) const SUM_WORDS: usize = 10;

    /// How far a body may move past the range searched, or into what it is about to hit, over its half thickness.
    pub(crate) const LEEWAY: f32 = 0.4;
    /// Within this angle, in rad, a body is on its stop.
    pub(crate) const AT_STOP: f32 = 1e-4;
    /// The [`DragTarget::max_spin_up`] of a motor whose torque has no limit.
    pub(crate) const IRRESISTIBLE: f32 = 1e12;
    /// Two impact points whose coupling, k₁₂² / (k₁₁·k₂₂), exceeds this are ill-conditioned, and are solved as one.
    pub(crate) const MAX_LIKENESS: f32 = 0.999;
    /// Two normals count as the same if the cosine between them is at least this.
    pub(crate) const SAME_AXIS: f32 = 0.999_99;
    /// Lengths under this share of a body's half thickness count as zero.
    pub(crate) const BODY_SLOP: f32 = 2e-3;
}

impl BodyState {
    /// The body as a particle of no size, for code that serves both.
    #[inline]
    pub fn as_disc(&self) -> Disc {
        Disc { position: self.position, velocity: self.velocity, status: self.status, ..Disc::default() }
    }
}

/// An upper bound on the speed of any point of a body.
#[inline]
pub(crate) fn top_speed(constants: &BodyConstants, state: &BodyState) -> f32 {
    rough_length(state.velocity) + state.spin.abs() * constants.arm
}
