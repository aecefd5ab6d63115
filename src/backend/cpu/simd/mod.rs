//! The gather pass for eight particles at once, where the processor has AVX2.
//!
//! SIMD handles only the common cases: neighbours that are apart, resting contacts and free motion. Anything else goes
//! to the scalar code, one entry or one particle at a time, keeping the order of each list. The scalar code is also the
//! test oracle: both must give the same bits.

mod contact;
mod lanes;
#[cfg(all(test, feature = "cli"))]
mod tests;

use glam::Vec2;

use self::contact::{Discs, Sums, add_resting_contacts, offset};
use self::lanes::{Floats, Ints, Vectors, load, pick, rows};
use super::Substep;
use super::chunk::GatherChunk;
use super::gather::{Gatherer, Totals};
use super::rows::PADDING;
use crate::layout::impacts::NOBODY;
use crate::layout::lists::{PRIMITIVE, WALL};
use crate::layout::params::Surface;
use crate::layout::particle::{CROWDING_MASK, CROWDING_SHIFT, KIND_MASK, UNCROWDED};
use crate::layout::solver::MAX_STEPS;
use crate::layout::stats::Sum;
use crate::math::{LANES, TINY, set_bits};
use crate::world::field::acceleration;

#[inline]
pub(super) fn run<T>(work: impl FnOnce() -> T) -> T {
    #[target_feature(enable = "avx2,popcnt")]
    fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    // Safety: the processor has AVX2, and every one that does has POPCNT.
    if is_x86_feature_detected!("avx2") { unsafe { with_avx2(work) } } else { work() }
}

/// Gathers a chunk's whole groups of eight, if SIMD can be used, and returns how many particles it did.
pub(super) fn gather(step: &Substep, chunk: &mut GatherChunk) -> usize {
    if !is_x86_feature_detected!("avx2") || step.rescale != 1.0 {
        return 0;
    }
    // Safety: the processor has AVX2.
    unsafe {
        if step.surfaces.iter().any(Surface::has_friction) {
            gather_all::<true>(step, chunk)
        } else {
            gather_all::<false>(step, chunk)
        }
    }
}

#[target_feature(enable = "avx2")]
fn gather_all<const FRICTION: bool>(step: &Substep, chunk: &mut GatherChunk) -> usize {
    let whole = chunk.next.len() / LANES * LANES;
    let mut scalar = Scalar { gatherers: Default::default(), started: 0 };
    for at in (0..whole).step_by(LANES) {
        scalar.started = 0;
        gather_eight::<FRICTION>(step, chunk, at, &mut scalar);
    }
    whole
}

/// The scalar code's state, for the lanes that have needed it. `started` has a bit for each of those lanes.
struct Scalar {
    gatherers: [Gatherer; LANES],
    started: u32,
}

impl Scalar {
    #[inline(always)]
    fn gatherer(&mut self, step: &Substep, first_slot: usize, lane: usize) -> &mut Gatherer {
        if self.started & (1 << lane) == 0 {
            self.started |= 1 << lane;
            self.gatherers[lane] = Gatherer::new(step, first_slot + lane);
        }
        &mut self.gatherers[lane]
    }
}

#[inline(always)]
fn gather_eight<const FRICTION: bool>(step: &Substep, chunk: &mut GatherChunk, at: usize, scalar: &mut Scalar) {
    let first_slot = chunk.rows.first_slot + at;
    let me = Discs::load(pick(&step.discs[first_slot..first_slot + LANES], |lane| lane));
    let (zero, none, usual) = (Floats::splat(0.0), Vectors::splat(Vec2::ZERO), !me.is_unusual());
    let mut sums = Sums { push: zero, impulse: none, twist: zero, correction: none, virial: zero, crowd_mass: zero };
    let mut near_colliders = 0;

    for row in chunk.rows.rows_of(first_slot) {
        // Lanes with a primitive, a wall or padding read the last particle, and are masked off.
        let neighbours = &chunk.rows.neighbours[row];
        let others = Discs::load(pick(step.discs, |lane| neighbours[lane] as usize));
        let neighbours = Ints::from_array(*neighbours);
        let particles = usual & neighbours.below(PRIMITIVE as i32);
        let colliders_and_walls = usual & neighbours.below(PADDING as i32) & !particles;

        let [slip, roll] = if FRICTION { chunk.rows.slip_roll[row] } else { Default::default() };
        let old = [Floats::from_array(chunk.rows.springs[row]), Floats::from_array(slip), Floats::from_array(roll)];
        let rest_overlaps = &mut chunk.rows.rest_overlaps[row];
        let (new, unusual) =
            add_resting_contacts::<FRICTION>(step, [&me, &others], particles, old, rest_overlaps, &mut sums);
        let done = particles & !unusual;
        chunk.rows.springs[row] = done.select(new[0], old[0]).to_array();
        if FRICTION {
            chunk.rows.slip_roll[row] =
                [done.select(new[1], old[1]).to_array(), done.select(new[2], old[2]).to_array()];
        }
        for lane in set_bits((unusual | colliders_and_walls).bits()) {
            let neighbour = chunk.rows.neighbours[row][lane];
            if (PRIMITIVE..WALL).contains(&neighbour) {
                let known = near_colliders & (1 << lane) != 0 || chunk.rows.springs[row][lane] != 0.0;
                let is_near = known || !step.colliders.is_far(step.params, &step.discs[first_slot + lane], neighbour);
                near_colliders |= u32::from(is_near) << lane;
                continue;
            }
            let mut totals = Totals::default();
            chunk.add(step, scalar.gatherer(step, first_slot, lane), row, lane, &mut totals);
            if totals.crowd_mass != 0.0 {
                sums.add_to_lane(lane, &totals);
            }
        }
    }

    let with_candidate =
        set_bits(scalar.started).fold(0, |bits, lane| bits | u32::from(scalar.gatherers[lane].has_candidate()) << lane);
    let unusual = (!usual).bits();
    for lane in set_bits(move_freely(step, chunk, at, &me, &sums, with_candidate | unusual | near_colliders)) {
        if unusual & (1 << lane) != 0 {
            chunk.gather_one(step, at + lane);
        } else {
            chunk.finish(step, scalar.gatherer(step, first_slot, lane), at + lane, sums.lane(lane));
        }
    }
}

/// `Gatherer::finish` for particles with no candidate that stay in the world and under the speed limit. Returns a bit
/// for each lane that is left to the scalar code, including the lanes in `skip`.
#[inline(always)]
fn move_freely(step: &Substep, chunk: &mut GatherChunk, at: usize, me: &Discs, sums: &Sums, skip: u32) -> u32 {
    let (params, first_slot) = (step.params, chunk.rows.first_slot + at);
    let accel = if params.field_count == 0 {
        Vectors::splat(params.gravity)
    } else {
        let accels: [Vec2; LANES] =
            std::array::from_fn(|lane| acceleration(params, &step.discs[first_slot + lane], params.h));
        Vectors {
            x: Floats::from_array(accels.map(|accel| accel.x)),
            y: Floats::from_array(accels.map(|accel| accel.y)),
        }
    };
    let inv_mass = me.mass.larger(TINY * TINY).reciprocal();
    let velocity = (me.velocity + (accel * params.h + sums.impulse * inv_mass)).flush_tiny();
    let rim = (me.rim + sums.twist * 2.0 * inv_mass).flush_tiny();
    let crowd = sums.crowd_mass * inv_mass;
    let rounded_up = ((crowd * 0.999).larger(6.0).bits() + 0x1f_ffff).shift_right::<21>();
    let now = (rounded_up - UNCROWDED as i32).min(CROWDING_MASK as i32);
    let before = me.status.shift_right::<{ CROWDING_SHIFT as i32 }>() & CROWDING_MASK as i32;
    let crowding =
        now.max(before.only(!(now + 2).below(before) & crowd.above(4.0))).shift_left::<{ CROWDING_SHIFT as i32 }>();
    let status = (me.status & KIND_MASK as i32) | crowding | ((sums.push * inv_mass).flush_tiny().bits() & 0x7fff_0000);

    let travel = (me.velocity + velocity) * (0.5 * params.h) + (sums.correction * inv_mass).flush_tiny();
    let limit = params.longest_travel * params.inv_h;
    let mut fallback = velocity.dot(velocity).above(limit * limit);
    if step.has_colliders {
        // Well within `confine::longest_step`. The scalar code applies that limit to any longer move.
        let most = me.velocity.rough_length() * params.h + me.radius * 0.25;
        fallback = fallback | travel.dot(travel).above(most * most);
    }
    let mut position = me.position;
    for (axis, travel) in [travel.x, travel.y].into_iter().enumerate() {
        let steps = (travel * params.inv_step + step.dither).larger(-MAX_STEPS).smaller(MAX_STEPS).floor();
        position[axis] = position[axis] + steps;
        // A sum past the range of an i32 wraps to below zero. At zero, the centre may be on a wall.
        fallback = fallback | position[axis].below(1) | !position[axis].below(params.size[axis]);
    }
    let fallback = fallback.bits() | skip;

    let heads = rows([position[0].as_bits(), position[1].as_bits(), velocity.x, velocity.y]);
    let tails = rows([rim, me.radius, me.mass, status.as_bits()]);
    for (lane, disc) in chunk.next[at..at + LANES].iter_mut().enumerate() {
        *disc = bytemuck::cast([heads[lane], tails[lane]]);
    }
    chunk.choices[at..at + LANES].fill(NOBODY);

    let [x, y, room, _] = load::<_, 0>(pick(&step.bounds[first_slot..first_slot + LANES], |lane| lane));
    let reach = me.radius + velocity.rough_length() * params.h;
    let strayed = offset(params, [x.bits(), y.bits()], position).rough_length();
    chunk.scratch.escaped |= (strayed + reach * params.inv_step).above(room.abs()).bits() & !fallback != 0;
    if params.measure != 0 {
        for lane in set_bits(sums.virial.above(0.0).bits() & !fallback) {
            chunk.scratch.stats.add(Sum::Virial as usize, 0.5 * sums.virial.to_array()[lane]);
        }
    }
    fallback
}

impl Sums {
    #[inline(always)]
    fn lane(&self, lane: usize) -> Totals {
        let of = |floats: Floats| floats.to_array()[lane];
        Totals {
            push: of(self.push),
            impulse: Vec2::new(of(self.impulse.x), of(self.impulse.y)),
            twist: of(self.twist),
            correction: Vec2::new(of(self.correction.x), of(self.correction.y)),
            virial: of(self.virial),
            crowd_mass: of(self.crowd_mass),
        }
    }

    /// Adds the totals of one contact. The other lanes gain zero, which changes nothing.
    #[inline(always)]
    fn add_to_lane(&mut self, lane: usize, totals: &Totals) {
        let mask = (Ints::lane_numbers() - lane as i32).is_zero();
        self.push += Floats::splat(totals.push).only(mask);
        self.impulse += Vectors::splat(totals.impulse).only(mask);
        self.twist += Floats::splat(totals.twist).only(mask);
        self.correction += Vectors::splat(totals.correction).only(mask);
        self.virial += Floats::splat(totals.virial).only(mask);
        self.crowd_mass += Floats::splat(totals.crowd_mass).only(mask);
    }
}
