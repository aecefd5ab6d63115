//! The last pass of a substep, in a scene that needs it. It turns each particle, applies the drag and the noise of
//! thermostats and of propulsion, and grows the radius. `docs/forces.md` gives the laws. Twin of
//! `shaders/solve/stir.wgsl`.
//!
//! The bath acts between substeps, so a frame begins and ends with half of its step. A velocity that is read after a whole
//! step would be too small by half a substep's drag.

use std::f32::consts::TAU;

use super::chunk::TaskScratch;
use super::discs::Discs;
use super::motion::{cap_speed, has_escaped, have_escaped};
use super::{CpuBackend, Storage, Substep};
use crate::backend::tasks::CHUNK;
use crate::common::parallel::*;
use crate::layout::columns::{ANGLE, BASE_RADIUS};
use crate::layout::kinds::Swimmer;
use crate::layout::params::EVERYWHERE;
use crate::layout::particle::Disc;
use crate::layout::solver::MAX_STEPS;
use crate::math::angle::rotations_of;
use crate::math::lanes::{Floats, Ints, Lanes, MAX_LANES, Mask, Order, Vector, Wrapping, with_lanes};
use crate::math::noise::{Noise, gaussian};
use crate::math::{TINY, TINY_SQUARE, flush_tiny, flush_tiny2, reciprocal, square_root};
use crate::planner::frame::FrameInput;
use crate::world::field::in_region;

impl CpuBackend {
    /// The half step that opens a frame. It is numbered as the substep after the frame's last.
    pub(super) fn open_bath(&mut self, frame: &FrameInput) {
        let mut frame = frame.during(0).into_owned();
        frame.params.shear.offsets.y = frame.params.shear.offsets.x;
        frame.params.radius_scale_step = 0.0;
        std::mem::swap(&mut self.storage.discs, &mut self.next);
        self.stir(&frame, frame.params.substeps);
        self.take_next();
    }

    /// Changes the particles in `next`.
    pub(super) fn stir(&mut self, frame: &FrameInput, index: u32) {
        let (params, Storage { discs, bounds, columns, .. }) = (&frame.params, &mut self.storage);
        let (mut angles, mut bases) = (Vec::new(), Vec::new());
        for (&name, values) in columns.iter_mut() {
            match name {
                ANGLE => angles.extend(values.chunks_mut(CHUNK)),
                BASE_RADIUS if params.radius_scale_step != 0.0 => bases.extend(values.chunks_mut(CHUNK)),
                _ => {}
            }
        }
        if params.thermostat_count == 0 && angles.is_empty() && bases.is_empty() {
            return;
        }
        for chunks in [&mut angles, &mut bases] {
            chunks.resize_with(discs.len().div_ceil(CHUNK), Default::default);
        }
        let colliders = self.solver_state.colliders(frame, index, &self.tables);
        let (step, noise) =
            (&Substep::new(frame, index, colliders, &[], discs, bounds), Noise::new(params.noise_keys, index));
        let chunks = (self.next.par_chunks_mut(CHUNK), angles, bases, &mut self.scratch).into_par_iter().enumerate();
        chunks.for_each(|(chunk, (next, angles, bases, scratch))| {
            let (angles, bases) = (bytemuck::cast_slice_mut(angles), bytemuck::cast_slice_mut(bases));
            let mut chunk = StirChunk { step, noise, first: chunk * CHUNK, next, angles, bases, scratch };
            with_lanes!(self.instruction_set, |lanes| chunk.stir_all(lanes));
        });
    }
}

/// An index `at` counts from the chunk's first slot. A column that is not to be changed is empty.
struct StirChunk<'a> {
    step: &'a Substep<'a>,
    noise: Noise,
    first: usize,
    next: &'a mut [Disc],
    /// These hold the bits of integers.
    angles: &'a mut [f32],
    bases: &'a mut [f32],
    scratch: &'a mut TaskScratch,
}

/// A [`Swimmer`]'s numbers in each lane.
struct Swimmers<F> {
    rate: F,
    thrust: F,
    wander: F,
    /// The bits of an integer.
    heading: F,
}

impl StirChunk<'_> {
    #[inline(always)]
    fn stir_all<F: Floats>(&mut self, lanes: F) {
        let whole = self.next.len() / F::LANES * F::LANES;
        for at in (0..whole).step_by(F::LANES) {
            self.stir_lanes(lanes, at);
        }
        (whole..self.next.len()).for_each(|at| self.stir_one(at));
    }

    #[inline(never)]
    fn stir_one(&mut self, at: usize) {
        self.stir_lanes(0.0, at);
    }

    #[inline(always)]
    fn stir_lanes<F: Floats>(&mut self, lanes: F, at: usize) {
        let (step, params, slot) = (self.step, self.step.params, self.first + at);
        let old = Discs::load(lanes, |lane| &self.next[at + lane]);
        let (acts, mut me, table) = (!old.is_gone() & !old.is_pinned(step), old, &step.colliders.tables.swimmers);
        let zero = lanes.zero();
        let (mut swimmers, mut angle) =
            (Swimmers { rate: zero, thrust: zero, wander: zero, heading: zero }, zero.as_ints());
        if !table.is_empty() {
            let [rate, thrust, wander, heading] = lanes.columns(|lane| {
                let Swimmer { rate, thrust, wander, heading, .. } = table[self.next[at + lane].kind()];
                [rate, thrust, wander, f32::from_bits(heading)]
            });
            swimmers = Swimmers { rate, thrust, wander, heading };
        }
        if !self.angles.is_empty() {
            let opens = step.index == params.substeps;
            angle = if opens { lanes.load(&self.angles[at..]).as_ints() } else { self.turn(at, &me, &swimmers, acts) };
        }
        let is_bathed = params.thermostat_count != 0 || !table.is_empty();
        if is_bathed {
            me.velocity = self.bathed(at, &me, &swimmers, angle);
        }
        if !self.bases.is_empty() {
            me.radius = self.grown(at, me.radius, acts);
        }
        let me = me.or_else(acts, &old);
        me.store(&mut self.next[at..]);
        let limit = params.longest_travel * params.inv_h;
        let too_fast = acts.when(is_bathed) & me.velocity.length_squared().above(limit * limit);
        self.scratch.escaped |= (acts & !too_fast & have_escaped(params, &me, &step.bounds[slot..])).any();
        for lane in too_fast.lanes() {
            cap_speed(params, &mut self.next[at + lane], &mut self.scratch.stats);
            self.scratch.escaped |= has_escaped(params, &self.next[at + lane], &step.bounds[slot + lane]);
        }
    }

    /// Two standard normal numbers, from this draw and the next.
    #[inline(always)]
    fn gaussian<F: Floats>(&self, lanes: F, at: usize, draw: usize) -> F::Vector {
        let (bounds, mut bits) = (&self.step.bounds[self.first + at..][..F::LANES], [[0.0; MAX_LANES]; 2]);
        for (draw, bits) in (draw..).zip(&mut bits) {
            for (bits, bound) in bits.iter_mut().zip(bounds) {
                *bits = f32::from_bits(self.noise.bits(bound.id, draw));
            }
        }
        gaussian::<F>(lanes.load(&bits[0]).as_ints(), lanes.load(&bits[1]).as_ints())
    }

    /// Updates the angles of the lanes in `acts`, and returns them.
    #[inline(always)]
    fn turn<F: Floats>(&mut self, at: usize, me: &Discs<F>, swimmers: &Swimmers<F>, acts: F::Mask) -> F::Ints {
        let (step, params, lanes, slot) = (self.step, self.step.params, me.radius, self.first + at);
        let swims = swimmers.heading.as_ints() & 1;
        for lane in (acts & swims.above(0) & lanes.load(&self.angles[at..]).as_ints().equals(0)).lanes() {
            let swimmer = &step.colliders.tables.swimmers[self.next[at + lane].kind()];
            self.angles[at + lane] =
                f32::from_bits(swimmer.first_heading(params.heading_key, step.bounds[slot + lane].id));
        }
        let rims = Discs::load(lanes, |lane| &step.discs[slot + lane]).rim + me.rim;
        let mut turn = rims * (0.5 * params.h) * reciprocal(me.radius.larger(TINY));
        if swimmers.wander.above(0.0).any() {
            turn = turn + self.gaussian(lanes, at, 2).x() * (swimmers.wander * params.sqrt_h);
        }
        let turns = (flush_tiny(turn) * (1.0 / TAU)).larger(-16_777_216.0).smaller(16_777_216.0);
        let part = turns - (turns + 0.5).round_down().real();
        let old = lanes.load(&self.angles[at..]).as_ints();
        let angle = old.plus((part * 4_294_967_296.0 + 0.5).larger(-MAX_STEPS).smaller(MAX_STEPS).round_down());
        // Zero would mean that a swimmer's heading has yet to be drawn.
        let angle = swims.or_else(angle.equals(0), angle).or_else(acts & !me.is_still(params).when(step.may_doze), old);
        angle.as_floats().store(&mut self.angles[at..]);
        angle
    }

    /// An Ornstein–Uhlenbeck step, which has the right temperature at any length of substep.
    #[inline(always)]
    fn bathed<F: Floats>(&self, at: usize, me: &Discs<F>, swimmers: &Swimmers<F>, angle: F::Ints) -> F::Vector {
        let (params, lanes) = (self.step.params, me.radius);
        let (mut rate, mut heating) = (swimmers.rate, lanes.zero());
        for field in params.thermostats() {
            let mut strength = lanes.splat(field.strength);
            if field.region_kind != EVERYWHERE {
                let is_in = |lane: usize| in_region(field, self.next[at + lane].position.as_vec2() * params.step);
                strength = strength.only(lanes.columns(|lane| [f32::from(is_in(lane)); 4])[0].above(0.0));
            }
            (rate, heating) = (rate + strength, heating + strength * field.speed);
        }
        // The share of the way to the wind that the drag takes it: 1 − exp(−x), to third order.
        let time = if self.step.index + 1 >= params.substeps { 0.5 * params.h } else { params.h };
        let (x, inv_rate) = (rate * time, reciprocal(rate.larger(TINY)));
        let growth = x * (x * (x * (1.0 / 6.0) + 0.5) + 1.0);
        let lost = flush_tiny(growth * reciprocal(growth + 1.0));
        let mut wind = F::Vector::new(me.mean_flow(params), lanes.zero());
        if !self.step.colliders.tables.swimmers.is_empty() {
            wind = wind + rotations_of::<F>(angle) * flush_tiny(swimmers.thrust * inv_rate);
        }
        let mut velocity = me.velocity + flush_tiny2(wind - me.velocity) * lost;
        if heating.above(0.0).any() {
            let thermal = flush_tiny(heating * inv_rate * reciprocal(me.mass.larger(TINY_SQUARE)));
            let spread = square_root(thermal * (lost * (lanes.splat(2.0) - lost)));
            velocity = velocity + self.gaussian(lanes, at, 0) * spread.only(heating.above(0.0));
        }
        flush_tiny2(velocity)
    }

    /// Scaling a fixed base keeps rounding from adding up. A particle that is new, or was given a radius, takes a new base.
    #[inline(always)]
    fn grown<F: Floats>(&mut self, at: usize, radius: F, acts: F::Mask) -> F {
        let [now, next] = [0, 1].map(|ahead| self.step.params.radius_scale_at(self.step.index + ahead));
        let base = radius.load(&self.bases[at..]);
        let base = (radius * reciprocal(now)).or_else(acts & !(base * now).equals(radius), base);
        base.store(&mut self.bases[at..]);
        base * next
    }
}
