//! Rigid bodies. Twin of `shaders/body/`.
//!
//! To a particle, a body is a machine that takes the recoil. Against walls, obstacles and each other, bodies meet by
//! their convex parts, with the particles' contact law at each point of a manifold. Whatever acts on a body is summed
//! as integers, so any number of threads can add to it in any order.

mod contact;
mod hull;
pub(crate) mod motion;
mod search;
mod strike;
mod watch;

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use glam::Vec2;
use rayon::prelude::*;

use self::search::Seeker;
use super::chunk::Worksheet;
use super::{CpuEngine, Storage, Substep};
use crate::backend::report::Stage;
use crate::layout::bodies::{
    BODY_PARTS, BodyState, Build, CLEARANCE_WORD, CROWD, Grip, HITS, KICK, LOAD, NO_LESS, NO_MORE, SHOVE, SUM_WORDS,
};
use crate::layout::colliders::GONE;
use crate::layout::params::Params;
use crate::layout::stats::{Counter, Sum, Tally};
use crate::math::angle::turned;
use crate::math::{reciprocal, smaller};
use crate::planner::frame::Frame;
use crate::world::field::potential;

/// Bodies in a task.
const BODIES_IN_A_TASK: usize = 64;

/// What has acted on a body in this substep: changes of its velocity and of its place, and more.
#[derive(Debug, Default)]
pub(crate) struct Sums([AtomicI64; SUM_WORDS]);

/// A body as its contacts see it.
#[derive(Clone, Copy)]
pub(crate) struct Mass<'a> {
    pub build: &'a Build,
    pub state: &'a BodyState,
    sums: &'a Sums,
}

impl Sums {
    #[inline]
    fn add(&self, word: usize, value: f32) {
        let parts = smaller(value.abs() * BODY_PARTS + 0.5, (1u64 << 62) as f32) as i64;
        if parts != 0 {
            self.0[word].fetch_add(if value < 0.0 { -parts } else { parts }, Relaxed);
        }
    }

    /// Reads a sum, and clears it.
    fn take(&self, word: usize) -> f32 {
        let parts = self.0[word].swap(0, Relaxed);
        let (high, low) = ((parts.unsigned_abs() >> 32) as i32, parts.unsigned_abs() as u32);
        let size = high as f32 + ((low >> 16) as f32 * (1.0 / 65536.0) + (low & 0xffff) as f32 * (1.0 / BODY_PARTS));
        if parts < 0 { -size } else { size }
    }
}

impl<'a> Substep<'a> {
    #[inline]
    pub fn body(&self, index: u32) -> Mass<'a> {
        let index = index as usize;
        Mass {
            build: &self.solids.scenery.bodies.builds[index],
            state: &self.solids.bodies[index],
            sums: &self.sums[index],
        }
    }
}

impl Mass<'_> {
    /// The inverse of the least mass that it can show at the end of an arm, whatever the direction.
    #[inline]
    pub fn most_yield(&self, arm: Vec2) -> f32 {
        self.build.per_mass + arm.length_squared() * self.build.per_inertia
    }

    /// Its inverse inertia against a torque of this sign: none if a stop or a motor takes the torque.
    #[inline]
    pub fn per_inertia(&self, torque: f32) -> f32 {
        if self.state.status & if torque < 0.0 { NO_LESS } else { NO_MORE } != 0 { 0.0 } else { self.build.per_inertia }
    }

    /// The lighter of that mass and another.
    #[inline]
    pub fn lighter(&self, arm: Vec2, mass: f32) -> f32 {
        if self.most_yield(arm) * mass > 1.0 { reciprocal(self.most_yield(arm)) } else { mass }
    }

    /// The impacts that it takes in this substep. Each gets only its share of the mass, so together they add no energy.
    #[inline]
    pub fn hits(&self) -> f32 {
        self.sums.0[HITS].load(Relaxed) as f32
    }

    #[inline]
    pub fn expect_hit(&self) {
        self.sums.0[HITS].fetch_add(1, Relaxed);
    }

    /// Adds an impulse at the end of an arm, and a mass times a distance by which it is moved there.
    #[inline]
    pub fn push(&self, arm: Vec2, impulse: Vec2, shove: Vec2) {
        for (word, amount) in [(KICK, impulse), (SHOVE, shove)] {
            self.sums.add(word, amount.x * self.build.per_mass);
            self.sums.add(word + 1, amount.y * self.build.per_mass);
            self.sums.add(word + 2, arm.perp_dot(amount) * self.build.per_inertia * self.build.arm);
        }
    }

    /// Counts a resting contact towards its load and its crowd.
    #[inline]
    pub fn bear(&self, arm: Vec2, push: f32, lighter: f32) {
        self.sums.add(LOAD, push * self.build.per_mass);
        self.sums.add(CROWD, lighter * self.most_yield(arm));
    }

    /// Notes that it has only this far to go before it would be too deep in something.
    fn hem_in(&self, gap: f32) {
        self.sums.0[CLEARANCE_WORD].fetch_max((!gap.to_bits()).into(), Relaxed);
    }
}

/// The passes over the contacts of bodies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// Beside the particles' gather pass: support, and the count of impacts.
    Touch,
    /// Beside their resolve pass: impacts.
    Strike,
    /// Beside their third pass: sensors, sinks, rules and events.
    Watch,
}

impl CpuEngine {
    pub(super) fn meet_bodies(&mut self, frame: &Frame, index: u32, pass: Pass) {
        let builds = &self.scenery.bodies.builds;
        if builds.is_empty() {
            return;
        }
        let clock = Instant::now();
        let Storage { discs, bounds, .. } = &self.storage;
        let step =
            Substep::new(frame, index, self.registers.solids(frame, index, &self.scenery), &self.sums, discs, bounds);
        let mut rest = &mut self.next_grips[..];
        let room_of = |builds: &[Build]| builds.iter().map(|build| build.grips as usize).sum::<usize>();
        let tasks: Vec<_> = builds
            .chunks(BODIES_IN_A_TASK)
            .map(|builds| rest.split_off_mut(..room_of(builds)).unwrap_or_default())
            .collect();
        let sheets = &mut self.worksheets[..tasks.len()];
        (tasks, sheets).into_par_iter().enumerate().for_each(
            |(task, (mut grips, sheet)): (usize, (&mut [Grip], &mut Worksheet))| {
                for (body, build) in builds.iter().enumerate().skip(task * BODIES_IN_A_TASK).take(BODIES_IN_A_TASK) {
                    let new = grips.split_off_mut(..build.grips as usize).unwrap_or_default();
                    let old = &self.registers.grips[build.first_grip as usize..][..new.len()];
                    Seeker::new(&step, body as u32, pass, old, new, sheet).run(&self.builder.movers);
                }
            },
        );
        self.profile.stop(if pass == Pass::Touch { Stage::Gather } else { Stage::Resolve }, clock);
    }

    pub(super) fn move_bodies(&mut self, frame: &Frame, index: u32) {
        if self.sums.is_empty() {
            return;
        }
        let (params, clock) = (&frame.params, Instant::now());
        let (tally, dither) = (&mut self.worksheets[0].tally, crate::backend::cpu::motion::dither(params, index));
        for (body, build) in self.scenery.bodies.builds.iter().enumerate() {
            let (state, kind) =
                (&mut self.registers.bodies[body], &mut self.registers.solid_kinds[build.solid as usize]);
            if *kind == GONE {
                continue;
            }
            if motion::advance_body(params, build, state, (&self.sums[body], frame.tugs.get(body)), dither, tally) {
                tally.post(
                    self.scenery.ledger.changes + 2 * build.solid,
                    i64::from(GONE - std::mem::replace(kind, GONE)),
                );
            } else if motion::has_strayed(params, build, state, &self.builder.movers.tethers[body]) {
                self.skin = None;
            }
        }
        std::mem::swap(&mut self.registers.grips, &mut self.next_grips);
        self.profile.stop(Stage::Resolve, clock);
    }

    /// The host reads each body's state from the ledger.
    pub(super) fn count_bodies(&self, params: &Params, tally: &mut Tally) {
        let words: Vec<i64> = bytemuck::pod_collect_to_vec(&self.registers.bodies);
        (self.scenery.ledger.bodies..).zip(words).for_each(|(word, bits)| tally.post(word, bits));
        for (build, state) in self.scenery.bodies.builds.iter().zip(&self.registers.bodies) {
            let grips = self.registers.grips[build.first_grip as usize..][..build.grips as usize].iter();
            let is_wedged = |grip: &Grip| grip.springs.min_element() < 0.0 && grip.depth > 0.02 * build.girth;
            tally.count(Counter::Wedged, grips.filter(|grip| is_wedged(grip)).count() as u32);
            if params.measure != 0 && self.registers.solid_kinds[build.solid as usize] != GONE {
                let lever = turned(state.turn, build.lever);
                let momentum = (state.velocity + lever.perp() * state.spin) * build.mass;
                // None of its energy counts as translation, which is what the pressure is taken from.
                tally.add(
                    Sum::Rotation as usize,
                    0.5 * (build.mass * state.velocity.length_squared() + build.inertia * (state.spin * state.spin)),
                );
                tally.add(
                    Sum::Potential as usize,
                    build.mass * (potential(params, &state.as_disc()) - params.gravity.dot(lever)),
                );
                tally.add(Sum::MomentumX as usize, momentum.x);
                tally.add(Sum::MomentumY as usize, momentum.y);
            }
        }
    }
}

/// How many worksheets the passes over this many bodies need.
pub(super) fn tasks_for(bodies: usize) -> usize {
    bodies.div_ceil(BODIES_IN_A_TASK)
}
