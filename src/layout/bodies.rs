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
        /// About the pivot; zero if it cannot turn.
        pub inv_inertia: f32,
        /// How far its parts' circles reach from the pivot.
        pub arm: f32,
        /// Half its thickness: what stands for a particle's radius.
        pub half_thickness: f32,
        pub mass: f32,
        /// About the pivot.
        pub inertia: f32,
        /// From the pivot to the centre of mass.
        pub lever: Vec2,
        /// In rad.
        pub stops: Vec2,
        pub first_part: u32,
        pub parts: u32,
        pub first_body_contact: u32,
        pub body_contacts: u32,
    }

    /// A convex part of a body.
    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct ConvexPart {
        pub first_vertex: u32,
        pub vertices: u32,
        pub radius: f32,
        /// A circle that holds it.
        pub centre: Vec2,
        pub reach: f32,
        /// What a contact with it is remembered by: the list name of one of its body's features.
        pub key: u32,
    }

    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct HullVertex {
        pub point: Vec2,
        /// Of the edge to the next, outwards.
        pub normal: Vec2,
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct BodyState {
        /// Of the pivot, on the lattice.
        pub position: IVec2,
        pub velocity: Vec2,
        pub spin: f32,
        /// In steps of [`ANGLE_STEP`], past `laps` whole turns.
        pub angle: i32,
        pub laps: i32,
        /// Crowding and load, as in a [`Disc`]; and in place of a kind, the ways that it cannot be turned.
        pub status: u32,
        /// The angle as a unit complex number.
        pub turn: Vec2,
    }

    /// Where a body was when the lists were built, and how far any point of it may go before they are stale.
    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct BodyBound {
        pub position: IVec2,
        pub angle: i32,
        pub room: f32,
    }

    /// One contact of a body that owns it, from one substep to the next. A body's are in order of key, then of part.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct BodyContact {
        /// A feature or a wall, as a list names it; zero past the body's last.
        pub key: u32,
        /// Among the body's own.
        pub part: u32,
        pub normal: Vec2,
        pub depth: f32,
        /// For each point of the manifold.
        pub springs: Vec2,
        pub slips: Vec2,
        /// For its event: from the pivot, and as in a [`EventRecord`](crate::layout::events::EventRecord).
        pub point: Vec2,
        pub time: f32,
        pub speed: f32,
        pub impulse: f32,
        /// If it is a hit in this substep, how many points it has; then the second of those, and their gaps.
        pub hits: u32,
        pub second: Vec2,
        pub gaps: Vec2,
    }

    /// What a motor or the library asks of a body in a frame: a velocity, and a spin, each within an acceleration.
    #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct DragTarget {
        pub position: IVec2,
        pub angle: i32,
        /// The velocity and the spin also close on that pose at this rate.
        pub homing: f32,
        pub velocity: Vec2,
        pub spin: f32,
        pub max_acceleration: f32,
        pub max_spin_up: f32,
    }

    /// The parts of a unit in which a body's sums are kept.
    pub(crate) const BODY_PARTS: f32 = 4_294_967_296.0;
    /// The words of a body's sums.
    pub(crate) const KICK: usize = 0;
    pub(crate) const CORRECTION: usize = 3;
    pub(crate) const LOAD: usize = 6;
    pub(crate) const CROWD: usize = 7;
    pub(crate) const HITS: usize = 8;
    /// The complement of the bits of the farthest that it may go.
    pub(crate) const CLEARANCE_WORD: usize = 9;
    pub(crate) const SUM_WORDS: usize = 10;
    /// The share of its girth by which a body may go past what has been looked for, or into what it is about to hit.
    pub(crate) const LEEWAY: f32 = 0.4;
    /// In its status: a stop or a motor takes any torque that would lessen its angle, or add to it.
    pub(crate) const NO_LESS: u32 = 1;
    pub(crate) const NO_MORE: u32 = 2;
    /// Within this angle, in rad, a body is on its stop.
    pub(crate) const AT_STOP: f32 = 1e-4;
    /// The spin-up of a motor whose torque has no limit.
    pub(crate) const IRRESISTIBLE: f32 = 1e12;
    /// Two points whose equations are more alike than this are struck as one.
    pub(crate) const MAX_LIKENESS: f32 = 0.999;
    /// The cosine within which an axis is that of a contact that the body already has.
    pub(crate) const SAME_AXIS: f32 = 0.999_99;
    /// Lengths under this share of a body's girth count for nothing.
    pub(crate) const BODY_FLUSH: f32 = 2e-3;
}

impl BodyState {
    /// As a particle of no size, for what the two share.
    #[inline]
    pub fn as_disc(&self) -> Disc {
        Disc { position: self.position, velocity: self.velocity, status: self.status, ..Disc::default() }
    }
}

/// No point of a body is faster.
#[inline]
pub(crate) fn top_speed(constants: &BodyConstants, state: &BodyState) -> f32 {
    rough_length(state.velocity) + state.spin.abs() * constants.arm
}
