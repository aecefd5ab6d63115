//! Rigid bodies. Twin of `shaders/body/`.
//!
//! To a particle, a body is a moving collider that takes the recoil. Bodies collide with walls, colliders and each
//! other by their convex parts, with the particles' contact law at each point of a manifold. Whatever acts on a body is
//! summed as integers, so any number of threads can add to it in any order.

mod contact;
mod events;
mod hull;
mod impact;
mod joint;
mod joint_spring;
pub(crate) mod motion;
mod search;

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec2;
use web_time::Instant;

use self::search::BodySolver;
use super::overlaps::add_strain;
use super::{CpuBackend, Storage, Substep};
use crate::backend::report::Stage;
use crate::common::parallel::*;
use crate::layout::bodies::{
    BLOCKED, BLOCKING_SHARE, BODY_SUM_SCALE, BodyConstants, BodyContact, BodyState, CORRECTION, CROWD, HITS, IS_LINKED,
    KICK, LINK_RESISTS, LOAD, NO_LESS, NO_MORE, PRIORITY, SUM_WORDS,
};
use crate::layout::colliders::GONE;
use crate::layout::params::Params;
use crate::layout::stats::{Counter, FrameStats, Sum};
use crate::math::angle::rotate;
use crate::math::{larger, reciprocal, smaller};
use crate::planner::frame::FrameInput;
use crate::world::field::potential;

const BODIES_IN_A_TASK: usize = 64;

/// What has acted on a body in this substep, indexed by [`KICK`] and the constants that follow it.
#[derive(Debug, Default)]
pub(crate) struct Sums([AtomicI64; SUM_WORDS]);

/// A body as its contacts see it: read-only state, and the sums that they add to.
#[derive(Clone, Copy)]
pub(crate) struct BodyRef<'a> {
    pub constants: &'a BodyConstants,
    pub state: &'a BodyState,
    sums: &'a Sums,
}

impl Sums {
    #[inline]
    pub(super) fn add(&self, word: usize, value: f32) {
        let parts = smaller(value.abs() * BODY_SUM_SCALE + 0.5, (1u64 << 62) as f32) as i64;
        if parts != 0 {
            self.0[word].fetch_add(if value < 0.0 { -parts } else { parts }, Relaxed);
        }
    }

    /// Reads a word, and clears it. No other thread may be adding, which spares an atomic swap.
    fn take_word(&self, word: usize) -> i64 {
        let value = self.0[word].load(Relaxed);
        self.0[word].store(0, Relaxed);
        value
    }

    /// The same for a sum.
    pub(super) fn take(&self, word: usize) -> f32 {
        let parts = self.take_word(word);
        let (high, low) = ((parts.unsigned_abs() >> 32) as i32, parts.unsigned_abs() as u32);
        let size =
            high as f32 + ((low >> 16) as f32 * (1.0 / 65536.0) + (low & 0xffff) as f32 * (1.0 / BODY_SUM_SCALE));
        if parts < 0 { -size } else { size }
    }
}

impl<'a> Substep<'a> {
    #[inline]
    pub fn body(&self, index: u32) -> BodyRef<'a> {
        let index = index as usize;
        BodyRef {
            constants: &self.colliders.tables.bodies.constants[index],
            state: &self.colliders.bodies[index],
            sums: &self.sums[index],
        }
    }
}

impl BodyRef<'_> {
    /// The greatest inverse mass that the body can show to an impulse at `arm` from its pivot, whatever the direction.
    #[inline]
    pub fn max_yield(&self, arm: Vec2) -> f32 {
        self.constants.inv_mass + arm.length_squared() * self.constants.inv_inertia
    }

    /// The inverse inertia against a torque of this sign: zero if a stop or a motor takes the torque.
    #[inline]
    pub fn inv_inertia(&self, torque: f32) -> f32 {
        if self.state.status & if torque < 0.0 { NO_LESS } else { NO_MORE } != 0 {
            0.0
        } else {
            self.constants.inv_inertia
        }
    }

    /// The lesser of `mass` and the body's least effective mass at `arm`.
    #[inline]
    pub fn lighter(&self, arm: Vec2, mass: f32) -> f32 {
        if self.max_yield(arm) * mass > 1.0 { reciprocal(self.max_yield(arm)) } else { mass }
    }

    /// The body's count of impacts in this substep. Each gets an equal share of the mass, so they add no energy.
    #[inline]
    pub fn hits(&self) -> f32 {
        (self.sums.0[HITS].load(Relaxed) + i64::from(self.priority() != 0)) as f32
    }

    /// The priority of the one impact that has the body to itself, or 0.
    fn priority(&self) -> u32 {
        self.sums.0[PRIORITY].load(Relaxed) as u32
    }

    /// Asks for an impact to have the body to itself.
    fn bid(&self, priority: u32) {
        self.sums.0[PRIORITY].fetch_max(priority.into(), Relaxed);
    }

    #[inline]
    pub fn expect_hit(&self) {
        self.sums.0[HITS].fetch_add(1, Relaxed);
    }

    /// Adds an impulse and a position correction (mass × distance) at `arm` from the pivot.
    #[inline]
    pub fn push(&self, arm: Vec2, impulse: Vec2, correction: Vec2) {
        for (word, amount) in [(KICK, impulse), (CORRECTION, correction)].into_iter().filter(|it| it.1 != Vec2::ZERO) {
            self.sums.add(word, amount.x * self.constants.inv_mass);
            self.sums.add(word + 1, amount.y * self.constants.inv_mass);
            self.sums.add(word + 2, arm.perp_dot(amount) * self.constants.inv_inertia * self.constants.arm);
        }
    }

    /// Adds an angular impulse.
    #[inline]
    pub fn twist(&self, torque: f32) {
        self.sums.add(KICK + 2, torque * self.constants.inv_inertia * self.constants.arm);
    }

    /// Blocks, for this substep, each way of moving that would take the point at `arm` farther along `normal`.
    fn block(&self, arm: Vec2, normal: Vec2) {
        let shares = [normal.x, normal.y, arm.perp_dot(normal) * reciprocal(self.constants.arm)];
        let bits = |(way, share): (u32, f32)| {
            (i64::from(share < -BLOCKING_SHARE) + 8 * i64::from(share > BLOCKING_SHARE)) << way
        };
        self.sums.0[BLOCKED].fetch_or((0..).zip(shares).map(bits).sum(), Relaxed);
    }

    /// Notes that it has a link, and whether that resists position correction.
    pub fn note_link(&self, resists: bool) {
        self.sums.0[BLOCKED].fetch_or((IS_LINKED + LINK_RESISTS * u32::from(resists)).into(), Relaxed);
    }

    /// Counts a resting contact towards the body's load and crowding. `lighter` is the lesser of its two masses.
    #[inline]
    pub fn add_load(&self, arm: Vec2, push: f32, lighter: f32) {
        self.sums.add(LOAD, push * self.constants.inv_mass);
        self.sums.add(CROWD, lighter * self.max_yield(arm));
    }

    /// Limits the body's travel in this substep to `gap`, by one of its two limits. The least gap wins.
    fn limit_travel(&self, word: usize, gap: f32) {
        self.sums.0[word].fetch_max((!gap.to_bits()).into(), Relaxed);
    }
}

/// The passes over the contacts of bodies. The last two also run over those of particles.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// With the particles' gather pass: applies resting contacts, and counts impacts.
    Contact,
    /// With the resolve pass: applies impacts.
    Impacts,
    /// Before event detection, if rules remove things: finds the first contact to remove each.
    Claims,
    /// With event detection: sensors, sinks, rules and events.
    Events,
}

impl CpuBackend {
    pub(super) fn collide_bodies(&mut self, frame: &FrameInput, index: u32, pass: Pass) {
        if self.solver_state.bodies.is_empty() {
            return;
        }
        let clock = Instant::now();
        let Storage { discs, bounds, .. } = &self.storage;
        let step = Substep::new(
            frame,
            index,
            self.solver_state.colliders(frame, index, &self.tables),
            &self.sums,
            discs,
            bounds,
        );
        let tasks = (self.next_body_contacts.par_chunks_mut(BODIES_IN_A_TASK), &mut self.scratch);
        tasks.into_par_iter().enumerate().for_each(|(task, (lists, scratch))| {
            for (body, new) in (task * BODIES_IN_A_TASK..).zip(lists) {
                let old = &self.solver_state.body_contacts[body];
                BodySolver::new(&step, body as u32, pass, old, new, scratch).run(&self.builder.movers, &self.claims);
            }
        });
        self.profile.stop(if pass == Pass::Contact { Stage::Gather } else { Stage::Resolve }, clock);
    }

    pub(super) fn move_bodies(&mut self, frame: &FrameInput, index: u32) {
        if self.solver_state.bodies.is_empty() {
            return;
        }
        let (params, clock) = (&frame.params, Instant::now());
        let (stats, dither) = (&mut self.scratch[0].stats, crate::backend::cpu::motion::dither(params, index));
        for (body, constants) in self.tables.bodies.constants.iter().enumerate() {
            let (state, kind) = (
                &mut self.solver_state.bodies[body],
                &mut self.solver_state.collider_kinds[constants.collider as usize],
            );
            if *kind == GONE {
                continue;
            }
            if motion::advance_body(
                params,
                constants,
                state,
                (&self.sums[body], frame.drag_targets.get(body), &frame.field_samples),
                dither,
                stats,
            ) {
                stats.accumulate(
                    self.tables.accumulators.changes + 2 * constants.collider,
                    i64::from(GONE - std::mem::replace(kind, GONE)),
                );
            } else if motion::has_strayed(params, constants, state, &self.builder.movers.body_bounds[body]) {
                self.skin = None;
            }
        }
        std::mem::swap(&mut self.solver_state.body_contacts, &mut self.next_body_contacts);
        self.profile.stop(Stage::Resolve, clock);
    }

    /// Adds the bodies to the frame's statistics. The host reads each body's state from the accumulators.
    pub(super) fn reduce_bodies(&self, params: &Params, stats: &mut FrameStats) {
        let words: Vec<i64> = bytemuck::pod_collect_to_vec(&self.solver_state.bodies);
        (self.tables.accumulators.bodies..).zip(words).for_each(|(word, bits)| stats.accumulate(word, bits));
        let bodies = self.tables.bodies.constants.iter().zip(&self.solver_state.bodies);
        for ((constants, state), contacts) in bodies.zip(&self.solver_state.body_contacts) {
            contacts.iter().for_each(|contact| count_overlap(contact, constants.half_thickness, stats));
            if params.measure != 0 && self.solver_state.collider_kinds[constants.collider as usize] != GONE {
                let lever = rotate(state.turn, constants.lever);
                let momentum = (state.velocity + lever.perp() * state.spin) * constants.mass;
                // All its kinetic energy counts as rotation: the pressure is computed from the translational sum.
                stats.add(
                    Sum::Rotation as usize,
                    0.5 * (constants.mass * state.velocity.length_squared()
                        + constants.inertia * (state.spin * state.spin)),
                );
                stats.add(
                    Sum::Potential as usize,
                    constants.mass * (potential(params, &state.as_disc()) - params.gravity.dot(lever)),
                );
                stats.add(Sum::MomentumX as usize, momentum.x);
                stats.add(Sum::MomentumY as usize, momentum.y);
            }
        }
    }
}

/// Counts a body's contact as the reduce pass counts a particle's, with the body's thickness for the diameter.
fn count_overlap(contact: &BodyContact, half_thickness: f32, stats: &mut FrameStats) {
    let strain = |depth: f32| add_strain(0, depth * reciprocal(2.0 * half_thickness));
    if contact.springs.min_element() < 0.0 && contact.depth > 0.02 * half_thickness {
        stats.count(Counter::Wedged, 1);
        stats.count(Counter::WedgedStrain, strain(contact.depth));
    } else if contact.springs.max_element() > 0.0 {
        let stretches = -contact.gaps - contact.rest_overlaps;
        let compression = strain(larger(stretches.x, stretches.y));
        stats.count(Counter::Settled, 1);
        stats.count(Counter::Strain, strain(contact.depth));
        stats.count(Counter::Compression, compression);
        stats.raise(Counter::WorstCompression, compression);
    }
}

/// How many scratch buffers the passes over this many bodies need.
pub(super) fn tasks_for(bodies: usize) -> usize {
    bodies.div_ceil(BODIES_IN_A_TASK)
}
