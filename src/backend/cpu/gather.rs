//! A substep's first pass. Each particle sums the impulses of its resting contacts, and finds its earliest possible
//! impact, the candidate. A particle with none is moved here. Twin of `shaders/solve/gather.wgsl`.

use glam::Vec2;

use super::confine::confine;
use super::contact::{RestingImpulse, resting_contact};
use super::motion::{advance, cap_speed, dt_of, is_long, stop_at_walls, without_part_along};
use super::narrow_phase::{Interaction, collide_particle, collide_wall, time_behind};
use super::patch::Patch;
use super::sweep::{Hit, is_tunnelling};
use super::{Substep, count_wall_impulse};
use crate::layout::impacts::{Candidate, HUB, JAMMED, LEADER, LONE, NOBODY, URGENT};
use crate::layout::lists::{ContactHistory, Entry, PRIMITIVE, WALL};
use crate::layout::particle::Disc;
use crate::layout::solver::JAM_DEPTH;
use crate::layout::stats::{Counter, FrameStats, Sum};
use crate::math::{flush_tiny, flush_tiny2, larger, reciprocal, rough_length, smaller};
use crate::world::field::acceleration;

/// The sums over a particle's contacts, which are added in the order of its list.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    pub push: f32,
    pub impulse: Vec2,
    pub twist: f32,
    pub correction: Vec2,
    /// The sum of each normal impulse times the distance between the centres.
    pub virial: f32,
    /// The sum of each contact's lighter mass, which gives the crowding.
    pub crowd_mass: f32,
}

/// The updated particle, its choice (the neighbour of its candidate, and flags), and its candidate if it has one.
pub(crate) type GatherResult = (Disc, u32, Candidate);

/// One particle's state as its list is walked. Call `add` or `add_patch` for each contact, and then `finish`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gatherer {
    slot: usize,
    pub dt: f32,
    pub accel: Vec2,
    hits: u32,
    jammed: bool,
    /// Whether a neighbour is being driven past the particle's centre.
    crushed: bool,
    urgent: bool,
    /// The fraction of the substep at which to stop behind a fast neighbour. See [`time_behind`].
    wait_time: Option<f32>,
    /// The neighbour of the earliest hit so far, that hit, and the resting impulse that an impact would replace.
    partner: u32,
    earliest: Hit,
    held: RestingImpulse,
}

impl Gatherer {
    #[inline]
    pub fn new(step: &Substep, slot: usize) -> Self {
        let dt = dt_of(step.params, &step.discs[slot]);
        let accel = acceleration(step.params, &step.discs[slot], dt);
        Self { slot, dt, accel, partner: NOBODY, ..Self::default() }
    }

    #[inline]
    pub fn has_candidate(&self) -> bool {
        self.hits > 0 || self.wait_time.is_some()
    }

    /// Adds the contact with a particle or a wall to the totals, and returns its new history.
    #[inline]
    pub fn add(
        &mut self,
        step: &Substep,
        entry: &Entry,
        totals: &mut Totals,
        stats: &mut FrameStats,
    ) -> ContactHistory {
        let me = &step.discs[self.slot];
        let interaction = if entry.neighbour >= WALL {
            collide_wall(step, me, entry.neighbour - WALL, self.accel, self.dt)
        } else {
            let displacement = me.velocity * self.dt;
            if let Some(time) = time_behind(step, me, &step.discs[entry.neighbour as usize], displacement) {
                self.wait_time = Some(self.wait_time.map_or(time, |earlier| smaller(earlier, time)));
            }
            collide_particle(step, self.slot, entry.neighbour as usize, displacement)
        };
        let resting = self.add_contact(step, &interaction, entry, totals);
        if entry.neighbour >= WALL {
            count_wall_impulse(step.params, stats, entry.neighbour - WALL, resting.impulse);
        }
        resting.history
    }

    /// Adds the contact with a patch of a collider to the totals, and returns its new history.
    pub(super) fn add_patch(
        &mut self,
        step: &Substep,
        patch: &Patch,
        totals: &mut Totals,
        stats: &mut FrameStats,
    ) -> ContactHistory {
        let me = &step.discs[self.slot];
        let placed = step.colliders.place(step.params, me.position, patch.neighbour);
        let interaction = patch.interaction(step, me, &placed, self.accel, self.dt);
        let resting = self.add_contact(
            step,
            &interaction,
            &Entry { neighbour: patch.struck, history: patch.history, active: 0 },
            totals,
        );
        if let Some(body) = placed
            .body
            .map(|body| step.body(body))
            .filter(|_| interaction.touch.is_some() && !interaction.too_fast_to_rest)
        {
            let arm = patch.arm(me, &placed);
            body.push(arm, -resting.impulse, -resting.correction);
            body.twist(-(resting.roll_twist * me.radius));
            body.add_load(arm, resting.push, interaction.lighter);
        }
        step.colliders.count_impulse(step.params, me, &placed, (resting.impulse, resting.twist, Vec2::ZERO), stats);
        resting.history
    }

    #[inline(always)]
    fn add_contact(
        &mut self,
        step: &Substep,
        interaction: &Interaction,
        entry: &Entry,
        totals: &mut Totals,
    ) -> RestingImpulse {
        let mut resting = RestingImpulse::default();
        if let Some(mut contact) = interaction.touch.filter(|_| !interaction.too_fast_to_rest) {
            if interaction.hit.is_some() {
                // An impact replaces this contact's impulse, but has no rolling resistance and so could not undo it.
                contact.surface.rolling = 0.0;
            }
            let history = if interaction.joined { entry.history } else { ContactHistory::default() };
            resting = resting_contact(step.params, &contact, history, step.rescale);
            totals.push += resting.push;
            totals.impulse += resting.impulse;
            totals.twist += resting.twist;
            totals.correction += resting.correction;
            totals.virial += resting.push * interaction.arm;
            totals.crowd_mass += interaction.lighter;
        }
        let Some(hit) = interaction.hit else { return resting };
        if self.hits == 0 || hit.time < self.earliest.time {
            (self.partner, self.earliest, self.held) = (entry.neighbour, hit, resting);
        }
        self.hits += 1;
        self.urgent |= interaction.urgent;
        if let Some(contact) = interaction.touch.filter(|_| interaction.joined && entry.neighbour < PRIMITIVE)
            && contact.depth > JAM_DEPTH * contact.smaller_radius
            && is_tunnelling(-contact.velocity.dot(hit.normal) * step.params.h, interaction.arm)
        {
            self.jammed = true;
            self.crushed |= contact.depth > contact.smaller_radius;
        }
        // Clear the history where an impact may follow, or the spring would give back the same energy again.
        RestingImpulse { history: ContactHistory::default(), ..resting }
    }

    /// Applies the totals to the particle's velocity. Moves the particle too, unless it has a candidate.
    #[inline]
    pub fn finish(
        &self,
        step: &Substep,
        totals: &Totals,
        neighbours: impl Iterator<Item = u32> + Clone,
        stats: &mut FrameStats,
    ) -> GatherResult {
        let (params, me, dt) = (step.params, &step.discs[self.slot], self.dt);
        if params.measure != 0 {
            stats.add(Sum::Virial as usize, 0.5 * totals.virial);
        }
        let inv_mass = reciprocal(me.mass);
        let shift = flush_tiny2(totals.correction * inv_mass);
        let mut moved = *me;
        moved.velocity = flush_tiny2(me.velocity + (self.accel * dt + totals.impulse * inv_mass));
        moved.rim = flush_tiny(me.rim + 2.0 * totals.twist * inv_mass);
        moved.set_load(totals.crowd_mass * inv_mass, flush_tiny(larger(totals.push - self.held.push, 0.0) * inv_mass));
        if !self.has_candidate() {
            cap_speed(params, &mut moved, stats);
            let mut travel = (me.velocity + moved.velocity) * (0.5 * dt) + shift;
            // Springs that press a centre against its stop would build up a speed that goes nowhere, so take it away.
            let is_pressed = totals.push > 0.0;
            if step.has_colliders {
                let wanted = travel;
                travel = confine(step, me, primitives_among(neighbours), wanted, stats);
                if is_pressed {
                    moved.velocity = without_part_along(moved.velocity, flush_tiny2(wanted - travel));
                }
            }
            if advance(params, &mut moved, travel, step.dither) {
                stats.count(Counter::Removed, 1);
            } else if is_pressed {
                stop_at_walls(params, &mut moved, stats);
            }
            return (moved, NOBODY, Candidate::default());
        }

        stats.count(Counter::Crushed, self.crushed.into());
        if let Some(time) = self.wait_time.filter(|&time| self.hits == 0 || time < self.earliest.time) {
            return (
                moved,
                LEADER | JAMMED | (HUB * u32::from(self.hits > 0)),
                Candidate { shift, time, ..Candidate::default() },
            );
        }
        if (PRIMITIVE..WALL).contains(&self.partner) {
            step.colliders.body_of(self.partner).inspect(|&body| step.body(body).expect_hit());
        }
        let displacement = me.velocity * dt;
        let lone = is_long(displacement, me.radius)
            && is_lone(step, me, displacement, neighbours.filter(|&other| other != self.partner));
        let candidate = Candidate {
            normal: flush_tiny2(self.earliest.normal),
            resting: flush_tiny2(self.held.impulse),
            shift,
            resting_twist: flush_tiny(self.held.twist),
            time: flush_tiny(larger(self.earliest.time, 0.0)),
        };
        let flags = HUB * u32::from(self.hits > 1) + LONE * u32::from(lone) + JAMMED * u32::from(self.jammed);
        (moved, self.partner | flags | (URGENT * u32::from(self.urgent)), candidate)
    }
}

#[inline]
pub(super) fn primitives_among(neighbours: impl Iterator<Item = u32> + Clone) -> impl Iterator<Item = u32> + Clone {
    neighbours.filter(|neighbour| (PRIMITIVE..WALL).contains(neighbour))
}

/// Whether none of the particles among `others` could touch `me` in this substep.
fn is_lone(step: &Substep, me: &Disc, displacement: Vec2, others: impl Iterator<Item = u32>) -> bool {
    others.filter_map(|other| step.discs.get(other as usize)).all(|other| {
        let displacements = rough_length(displacement) + rough_length(other.velocity * dt_of(step.params, other));
        let reach = me.radius + other.radius + displacements;
        other.is_gone()
            || step.filters_out(me, other)
            || step.params.separation(me.position, other.position).length_squared() > reach * reach
    })
}
