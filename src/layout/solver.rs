//! The solver's constants.

use super::wgsl::shared;
use crate::math;

shared! {
    /// Per substep, over the contact's mass. Six contacts are stable while the stiffness plus twice the damping is under
    /// 4/3, and friction needs some of that.
    pub(crate) const STIFFNESS: f32 = 0.42;
    pub(crate) const DAMPING: f32 = 0.29;
    /// The share of a spring's force that relaxes away. More stills a deep pile sooner, but takes more substeps to hold it.
    pub(crate) const RELAXING: f32 = 0.4;
    pub(crate) const INV_RELAXING: f32 = 2.5;
    pub(crate) const SLIP_GAIN: f32 = 0.04;
    pub(crate) const ROLL_GAIN: f32 = 0.02;
    /// The rolling spring's damping over its stiffness. With less, a disc that has stopped rocks for seconds.
    pub(crate) const ROLL_DAMPING: f32 = 6.0;
    /// The share of a wedged overlap that one substep may remove.
    pub(crate) const PARTING_GAIN: f32 = 0.5;
    /// An elastic pair this much too deep, over its smaller radius, is being crushed.
    pub(crate) const CRUSHED: f32 = 0.01;
    /// That depth, over the smaller radius.
    pub(crate) const JAM_DEPTH: f32 = 0.4;
    /// See [`is_tunnelling`].
    pub(crate) const TUNNELLING_SPEED: f32 = 0.02;
    /// The largest f32 that fits an i32.
    pub(crate) const MAX_STEPS: f32 = 2_147_483_520.0;
    /// A face reaches this share of a particle's radius past its ends, so that rounding leaves no gap at a seam.
    pub(crate) const OVERHANG: f32 = 1e-3;
    /// A corner reaches this far, in rad, into the directions of its faces, for the same reason.
    pub(crate) const VERTEX_SLACK: f32 = 1e-4;
    /// Past this many directions, a feature joins the patch that it is most like.
    pub(crate) const MAX_PATCHES: usize = 6;
    /// The cosine of the angle within which features merge, and of that within which a memory is handed on.
    pub(crate) const ALIKE: f32 = 0.995;
    pub(crate) const AKIN: f32 = 0.9;
    /// A corner that stands out from a face by less than this share of the particle's radius is flush with it.
    pub(crate) const FLUSH: f32 = 1e-3;
    /// A centre is kept this share of its radius from a face: many lattice steps, so that rounding cannot take it across.
    pub(crate) const CLEARANCE: f32 = 0.0625;
    /// Rounds of sliding along faces. In the next, a particle that is still in trouble just goes with the face.
    pub(crate) const SLIDES: u32 = 2;
    /// An unsettled overlap deeper than this is still being shoved apart.
    pub(crate) const WEDGED_OVERLAP: f32 = 0.005;
    /// A grain at rest may creep this many times faster than a still one. In a smooth pile, some always do.
    pub(crate) const CREEP: f32 = 20.0;
    /// Keeps a workgroup's total within 32 bits.
    pub(crate) const MAX_STRAIN: u32 = 1 << 23;
    /// These are for the shaders. Rust takes them from [`math`].
    const TINY: f32 = math::TINY;
    const TINY_SQUARE: f32 = math::TINY_SQUARE;
    const RADIANS_PER_STEP: f32 = math::angle::RADIANS_PER_STEP;
    const STEPS_PER_RADIAN: f32 = math::angle::STEPS_PER_RADIAN;
    const TAU: f32 = std::f32::consts::TAU;
}
