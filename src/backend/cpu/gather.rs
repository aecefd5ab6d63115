//! A substep's first pass. Each particle sums the support of its contacts, moves as if it had no impact, and notes
//! the earliest impact that it could have. Twin of `shaders/solve/gather.wgsl`.

use glam::Vec2;

use super::confine::confine;
use super::contact::{Support, support};
use super::meeting::{Meeting, meet_particle, meet_wall, time_behind};
use super::motion::{advance, cap_speed, is_long, span_of};
use super::patch::Patch;
use super::sweep::{Hit, is_ploughing};
use super::{Substep, count_wall_impulse};
use crate::layout::impacts::{Candidate, HUB, JAMMED, LEADER, LONE, NOBODY, URGENT};
use crate::layout::lists::{Entry, FEATURE, Memory, WALL};
use crate::layout::particle::Disc;
use crate::layout::solver::JAM_DEPTH;
use crate::layout::stats::{Counter, Sum, Tally};
use crate::math::{larger, reciprocal, rough_length, smaller, snap, snap2};
use crate::world::field::acceleration;

/// The sums over a particle's contacts, which are added in the order of its list.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    pub push: f32,
    pub impulse: Vec2,
    pub twist: f32,
    pub shove: Vec2,
    /// Each push times the distance between the centres at contact.
    pub virial: f32,
    /// The lighter mass of each pair.
    pub bulk: f32,
}

/// A moved particle, its choice, and its candidate if it has one.
pub(crate) type Verdict = (Disc, u32, Candidate);

/// One particle on its way through its list: it meets each entry in turn, and then concludes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gatherer {
    slot: usize,
    pub span: f32,
    pub pull: Vec2,
    hits: u32,
    jammed: bool,
    urgent: bool,
    /// When it must stop, to stay behind a neighbour that may.
    held_up: Option<f32>,
    /// The neighbour of the earliest hit so far, that hit, and the support of that contact.
    partner: u32,
    earliest: Hit,
    held: Support,
}

impl Gatherer {
    #[inline]
    pub fn new(step: &Substep, slot: usize) -> Self {
        let span = span_of(step.params, &step.discs[slot]);
        let pull = acceleration(step.params, &step.discs[slot], span);
        Self { slot, span, pull, partner: NOBODY, ..Self::default() }
    }

    #[inline]
    pub fn has_candidate(&self) -> bool {
        self.hits > 0 || self.held_up.is_some()
    }

    /// Adds the support of a particle or a wall to the totals, and returns its new memory.
    #[inline]
    pub fn meet(&mut self, step: &Substep, entry: &Entry, totals: &mut Totals, tally: &mut Tally) -> Memory {
        let me = &step.discs[self.slot];
        let meeting = if entry.neighbour >= WALL {
            meet_wall(step, me, entry.neighbour - WALL, self.pull, self.span)
        } else {
            let stride = me.velocity * self.span;
            if let Some(time) = time_behind(step, me, &step.discs[entry.neighbour as usize], stride) {
                self.held_up = Some(self.held_up.map_or(time, |earlier| smaller(earlier, time)));
            }
            meet_particle(step, self.slot, entry.neighbour as usize, stride)
        };
        let given = self.take(step, &meeting, entry, totals);
        if entry.neighbour >= WALL {
            count_wall_impulse(step.params, tally, entry.neighbour - WALL, given.impulse);
        }
        given.memory
    }

    /// The same for a patch of an obstacle.
    pub(super) fn meet_patch(
        &mut self,
        step: &Substep,
        patch: &Patch,
        totals: &mut Totals,
        tally: &mut Tally,
    ) -> Memory {
        let me = &step.discs[self.slot];
        let placed = step.solids.place(step.params, me.position, patch.neighbour);
        let meeting = patch.meeting(step, me, &placed, self.pull, self.span);
        let given =
            self.take(step, &meeting, &Entry { neighbour: patch.struck, memory: patch.memory, active: 0 }, totals);
        if let Some(body) =
            placed.body.map(|body| step.body(body)).filter(|_| meeting.touch.is_some() && !meeting.fleeting)
        {
            let arm = patch.arm(me, &placed);
            body.push(arm, -given.impulse, -given.shove);
            body.bear(arm, given.push, meeting.lighter);
        }
        step.solids.count_impulse(step.params, me, &placed, (given.impulse, given.twist, Vec2::ZERO), tally);
        given.memory
    }

    #[inline(always)]
    fn take(&mut self, step: &Substep, meeting: &Meeting, entry: &Entry, totals: &mut Totals) -> Support {
        let mut given = Support::default();
        if let Some(mut touch) = meeting.touch.filter(|_| !meeting.fleeting) {
            if meeting.hit.is_some() {
                // An impact can take back only what it shares with support, and rolling resistance is not that.
                touch.surface.rolling = 0.0;
            }
            let memory = if meeting.joined { entry.memory } else { Memory::default() };
            given = support(step.params, &touch, memory, step.rescale);
            totals.push += given.push;
            totals.impulse += given.impulse;
            totals.twist += given.twist;
            totals.shove += given.shove;
            totals.virial += given.push * meeting.arm;
            totals.bulk += meeting.lighter;
        }
        let Some(hit) = meeting.hit else { return given };
        if self.hits == 0 || hit.time < self.earliest.time {
            (self.partner, self.earliest, self.held) = (entry.neighbour, hit, given);
        }
        self.hits += 1;
        self.urgent |= meeting.urgent;
        self.jammed |= meeting.touch.is_some_and(|touch| {
            let closing = -touch.velocity.dot(hit.normal) * step.params.h;
            meeting.joined
                && entry.neighbour < FEATURE
                && touch.depth > JAM_DEPTH * touch.smaller_radius
                && is_ploughing(closing, meeting.arm)
        });
        // Where an impact may follow, the spring must not keep what the impact also gives back.
        Support { memory: Memory::default(), ..given }
    }

    #[inline]
    pub fn conclude(
        &self,
        step: &Substep,
        totals: &Totals,
        neighbours: impl Iterator<Item = u32> + Clone,
        tally: &mut Tally,
    ) -> Verdict {
        let (params, me, span) = (step.params, &step.discs[self.slot], self.span);
        if params.measure != 0 {
            tally.add(Sum::Virial as usize, 0.5 * totals.virial);
        }
        let per_mass = reciprocal(me.mass);
        let shift = snap2(totals.shove * per_mass);
        let mut moved = *me;
        moved.velocity = snap2(me.velocity + (self.pull * span + totals.impulse * per_mass));
        moved.rim = snap(me.rim + 2.0 * totals.twist * per_mass);
        moved.set_support(totals.bulk * per_mass, snap(larger(totals.push - self.held.push, 0.0) * per_mass));
        if !self.has_candidate() {
            cap_speed(params, &mut moved, tally);
            let mut travel = (me.velocity + moved.velocity) * (0.5 * span) + shift;
            if step.has_solids {
                travel = confine(step, me, features_among(neighbours), travel, tally);
            }
            if advance(params, &mut moved, travel, step.dither) {
                tally.count(Counter::Removed, 1);
            }
            return (moved, NOBODY, Candidate::default());
        }

        if let Some(time) = self.held_up.filter(|&time| self.hits == 0 || time < self.earliest.time) {
            return (
                moved,
                LEADER | JAMMED | (HUB * u32::from(self.hits > 0)),
                Candidate { shift, time, ..Candidate::default() },
            );
        }
        if (FEATURE..WALL).contains(&self.partner) {
            step.solids.body_of(self.partner).inspect(|&body| step.body(body).expect_hit());
        }
        let stride = me.velocity * span;
        let lone =
            is_long(stride, me.radius) && is_lone(step, me, stride, neighbours.filter(|&other| other != self.partner));
        let candidate = Candidate {
            normal: snap2(self.earliest.normal),
            held: snap2(self.held.impulse),
            shift,
            held_twist: snap(self.held.twist),
            time: snap(larger(self.earliest.time, 0.0)),
        };
        let flags = HUB * u32::from(self.hits > 1) + LONE * u32::from(lone) + JAMMED * u32::from(self.jammed);
        (moved, self.partner | flags | (URGENT * u32::from(self.urgent)), candidate)
    }
}

/// The features on a list.
#[inline]
pub(super) fn features_among(neighbours: impl Iterator<Item = u32> + Clone) -> impl Iterator<Item = u32> + Clone {
    neighbours.filter(|neighbour| (FEATURE..WALL).contains(neighbour))
}

fn is_lone(step: &Substep, me: &Disc, stride: Vec2, others: impl Iterator<Item = u32>) -> bool {
    others.filter_map(|other| step.discs.get(other as usize)).all(|other| {
        let strides = rough_length(stride) + rough_length(other.velocity * span_of(step.params, other));
        let reach = me.radius + other.radius + strides;
        other.is_gone()
            || step.filters_out(me, other)
            || step.params.separation(me.position, other.position).length_squared() > reach * reach
    })
}
