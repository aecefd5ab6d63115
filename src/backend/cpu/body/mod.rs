//! Rigid bodies. Twin of `shaders/body/`.
//!
//! To a particle, a body is a moving collider that takes the recoil. Bodies collide with walls, colliders and each
//! other by their convex parts, with the particles' contact law at each point of a manifold. Whatever acts on a body is
//! summed as integers, so any number of threads can add to it in any order.

mod contact;
mod events;
mod hull;
mod impact;
pub(crate) mod motion;
mod search;

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use glam::Vec2;
use rayon::prelude::*;

use self::search::BodySolver;
use super::chunk::TaskScratch;
use super::{CpuBackend, Storage, Substep};
use crate::backend::report::Stage;
use crate::layout::bodies::{
    BODY_SUM_SCALE, BodyConstants, BodyContact, BodyState, CLEARANCE_WORD, CORRECTION, CROWD, HITS, KICK, LOAD,
    NO_LESS, NO_MORE, SUM_WORDS,
};
use crate::layout::colliders::GONE;
use crate::layout::params::Params;
use crate::layout::stats::{Counter, FrameStats, Sum};
use crate::math::angle::rotate;
use crate::math::{reciprocal, smaller};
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
    fn add(&self, word: usize, value: f32) {
        let parts = smaller(value.abs() * BODY_SUM_SCALE + 0.5, (1u64 << 62) as f32) as i64;
        if parts != 0 {
            self.0[word].fetch_add(if value < 0.0 { -parts } else { parts }, Relaxed);
        }
    }

    /// Reads a sum, and clears it.
    fn take(&self, word: usize) -> f32 {
        let parts = self.0[word].swap(0, Relaxed);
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
        self.sums.0[HITS].load(Relaxed) as f32
    }

    #[inline]
    pub fn expect_hit(&self) {
        self.sums.0[HITS].fetch_add(1, Relaxed);
    }

    /// Adds an impulse and a position correction (mass × distance) at `arm` from the pivot.
    #[inline]
    pub fn push(&self, arm: Vec2, impulse: Vec2, correction: Vec2) {
        for (word, amount) in [(KICK, impulse), (CORRECTION, correction)] {
            self.sums.add(word, amount.x * self.constants.inv_mass);
            self.sums.add(word + 1, amount.y * self.constants.inv_mass);
            self.sums.add(word + 2, arm.perp_dot(amount) * self.constants.inv_inertia * self.constants.arm);
        }
    }

    /// Counts a resting contact towards the body's load and crowding. `lighter` is the lesser of its two masses.
    #[inline]
    pub fn add_load(&self, arm: Vec2, push: f32, lighter: f32) {
        self.sums.add(LOAD, push * self.constants.inv_mass);
        self.sums.add(CROWD, lighter * self.max_yield(arm));
    }

    /// Limits the body's travel in this substep to `gap`. The least limit wins.
    fn limit_travel(&self, gap: f32) {
        self.sums.0[CLEARANCE_WORD].fetch_max((!gap.to_bits()).into(), Relaxed);
    }
}

/// The passes over the contacts of bodies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// With the particles' gather pass: applies resting contacts, and counts impacts.
    Contact,
    /// With the resolve pass: applies impacts.
    Impacts,
    /// With event detection: sensors, sinks, rules and events.
    Events,
}

impl CpuBackend {
    pub(super) fn collide_bodies(&mut self, frame: &FrameInput, index: u32, pass: Pass) {
        let constants = &self.tables.bodies.constants;
        if constants.is_empty() {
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
        let mut rest = &mut self.next_body_contacts[..];
        let margin_of = |constants: &[BodyConstants]| {
            constants.iter().map(|constants| constants.body_contacts as usize).sum::<usize>()
        };
        let tasks: Vec<_> = constants
            .chunks(BODIES_IN_A_TASK)
            .map(|constants| rest.split_off_mut(..margin_of(constants)).unwrap_or_default())
            .collect();
        let scratches = &mut self.scratch[..tasks.len()];
        (tasks, scratches).into_par_iter().enumerate().for_each(
            |(task, (mut body_contacts, scratch)): (usize, (&mut [BodyContact], &mut TaskScratch))| {
                for (body, constants) in
                    constants.iter().enumerate().skip(task * BODIES_IN_A_TASK).take(BODIES_IN_A_TASK)
                {
                    let new = body_contacts.split_off_mut(..constants.body_contacts as usize).unwrap_or_default();
                    let old = &self.solver_state.body_contacts[constants.first_body_contact as usize..][..new.len()];
                    BodySolver::new(&step, body as u32, pass, old, new, scratch).run(&self.builder.movers);
                }
            },
        );
        self.profile.stop(if pass == Pass::Contact { Stage::Gather } else { Stage::Resolve }, clock);
    }

    pub(super) fn move_bodies(&mut self, frame: &FrameInput, index: u32) {
        if self.sums.is_empty() {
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
                (&self.sums[body], frame.drag_targets.get(body)),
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
        for (constants, state) in self.tables.bodies.constants.iter().zip(&self.solver_state.bodies) {
            let body_contacts = self.solver_state.body_contacts[constants.first_body_contact as usize..]
                [..constants.body_contacts as usize]
                .iter();
            let is_wedged = |contact: &BodyContact| {
                contact.springs.min_element() < 0.0 && contact.depth > 0.02 * constants.half_thickness
            };
            stats.count(Counter::Wedged, body_contacts.filter(|contact| is_wedged(contact)).count() as u32);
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

/// How many [`TaskScratch`] buffers the passes over this many bodies need.
pub(super) fn tasks_for(bodies: usize) -> usize {
    bodies.div_ceil(BODIES_IN_A_TASK)
}
