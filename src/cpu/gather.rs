//! A substep's first pass. Each particle sums the support of its contacts, moves as if it had no impact, and notes
//! the earliest impact that it could have. Twin of `shaders/solve/gather.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::contact::{Support, Touch, contact_mass, support};
use super::field::acceleration;
use super::math::{inverse_root, larger, reciprocal, rough_length, scramble, smaller, snap, snap2};
use super::motion::{advance, cap_speed, is_long, span_of};
use super::sweep::{Hit, TINY_SQUARE, sweep_pair, sweep_wall, wall_normal};
use super::{Substep, count_wall_impulse};
use crate::world::disc::Disc;
use crate::world::state::{Entry, Memory, WALL, wall_gap};
use crate::world::tally::{Sum, Tally};

/// A choice is the slot or wall of a particle's earliest candidate, and two flags.
pub(crate) const PARTNER: u32 = 0x3fff_ffff;
/// The choice of a particle with no candidate.
pub(crate) const NOBODY: u32 = PARTNER;
/// The particle has more than one candidate.
pub(crate) const HUB: u32 = 1 << 31;
/// The particle is fast, and no particle but its partner is within its reach.
pub(crate) const LONE: u32 = 1 << 30;

/// What the second pass needs to know of a particle's earliest candidate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Candidate {
    pub normal: Vec2,
    /// The support of this contact, which the impact replaces.
    pub held: Vec2,
    /// How far all wedged contacts moved the particle.
    pub shift: Vec2,
    pub held_twist: f32,
    /// As a fraction of the substep, and not below zero.
    pub time: f32,
}

/// How a particle stands to one entry of its list.
#[derive(Default)]
struct Meeting {
    hit: Option<Hit>,
    touch: Option<Touch>,
    /// Whether they overlapped when the substep began. If not, the contact starts afresh.
    joined: bool,
    /// The distance between the centres at contact; zero for a wall.
    arm: f32,
}

/// The sums over a particle's contacts, which are added in the order of its list.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    pub push: f32,
    pub impulse: Vec2,
    pub twist: f32,
    pub shove: Vec2,
    /// Each push times the distance between the centres at contact.
    pub virial: f32,
    pub contacts: u32,
}

/// A moved particle, its choice, and its candidate if it has one.
pub(crate) type Verdict = (Disc, u32, Candidate);

/// One particle on its way through its list: it meets each entry in turn, and then concludes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gatherer {
    slot: usize,
    span: f32,
    pull: Vec2,
    hits: u32,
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
        self.hits > 0
    }

    /// Adds an entry's support to the totals, and returns its new memory.
    #[inline]
    pub fn meet(&mut self, step: &Substep, entry: &Entry, totals: &mut Totals, tally: &mut Tally) -> Memory {
        let me = &step.discs[self.slot];
        let meeting = if entry.neighbour >= WALL {
            meet_wall(step, me, entry.neighbour - WALL, self.pull, self.span)
        } else {
            meet_particle(step, self.slot, entry.neighbour as usize, me.velocity * self.span)
        };
        let mut given = Support::default();
        if let Some(mut touch) = meeting.touch {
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
            totals.contacts += 1;
            if entry.neighbour >= WALL {
                count_wall_impulse(step.params, tally, entry.neighbour - WALL, given.impulse);
            }
        }
        let Some(hit) = meeting.hit else { return given.memory };
        if self.hits == 0 || hit.time < self.earliest.time {
            (self.partner, self.earliest, self.held) = (entry.neighbour, hit, given);
        }
        self.hits += 1;
        // Where an impact may follow, the spring must not keep what the impact also gives back.
        Memory::default()
    }

    #[inline]
    pub fn conclude(
        &self,
        step: &Substep,
        totals: &Totals,
        neighbours: impl Iterator<Item = u32>,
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
        moved.set_support(totals.contacts, snap(larger(totals.push - self.held.push, 0.0) * per_mass));
        if !self.has_candidate() {
            cap_speed(params, &mut moved, tally);
            let travel = (me.velocity + moved.velocity) * (0.5 * span) + shift;
            advance(params, &mut moved, travel, step.dither);
            return (moved, NOBODY, Candidate::default());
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
        (moved, self.partner | if self.hits > 1 { HUB } else { 0 } | if lone { LONE } else { 0 }, candidate)
    }
}

#[inline]
fn meet_particle(step: &Substep, slot: usize, neighbour: usize, stride: Vec2) -> Meeting {
    let (params, me, other) = (step.params, &step.discs[slot], &step.discs[neighbour]);
    let apart = params.separation(me.position, other.position);
    let closing = other.velocity * span_of(params, other) - stride;
    let arm = me.radius + other.radius;
    let outside = apart.length_squared() - arm * arm;
    if smaller(outside, outside + 2.0 * apart.dot(closing)) > 0.0 || other.is_gone() {
        return Meeting::default();
    }

    let surface = step.surfaces[me.material()].against(&step.surfaces[other.material()]);
    let rest_speed = larger(params.rest_speed, 3.0 * larger(me.load(), other.load()));
    let hit = sweep_pair(apart, closing, arm, rest_speed * params.h, surface.restitution >= 1.0);
    let halfway = apart + closing * 0.5;
    let distance_squared = halfway.length_squared();
    if distance_squared >= arm * arm {
        return Meeting { hit, ..Meeting::default() };
    }

    let (normal, distance) = if distance_squared > TINY_SQUARE {
        let inverse = inverse_root(distance_squared);
        (halfway * inverse, distance_squared * inverse)
    } else {
        (way_apart(step.bounds[slot].id, step.bounds[neighbour].id), 0.0)
    };
    let per_arm = if surface.rolling > 0.0 { reciprocal(arm) } else { 0.0 };
    let touch = Touch {
        normal,
        depth: larger(arm - distance, 0.0),
        velocity: other.velocity - me.velocity,
        rims: me.rim + other.rim,
        rolling: (me.rim * other.radius - other.rim * me.radius) * per_arm,
        lever: other.radius * per_arm,
        mass: contact_mass(smaller(me.mass, other.mass), me.crowding().max(other.crowding())),
        smaller_radius: smaller(me.radius, other.radius),
        rest_speed,
        surface,
    };
    Meeting { hit, touch: Some(touch), joined: outside <= 0.0, arm }
}

fn meet_wall(step: &Substep, me: &Disc, side: u32, pull: Vec2, span: f32) -> Meeting {
    let (normal, gap) = (wall_normal(side), wall_gap(step.params, me, side));
    let (approach, pull) = (me.velocity.dot(normal), pull.dot(normal));
    let surface = step.wall_surface(me);
    let rest_speed = larger(larger(step.params.rest_speed, 2.0 * pull * span), 3.0 * me.load());
    let hit = sweep_wall(gap, approach, pull, span, rest_speed, surface.restitution >= 1.0);
    let depth = approach * (0.5 * span) - gap;
    let touch = (depth > 0.0).then(|| Touch {
        normal,
        depth,
        velocity: -me.velocity,
        rims: me.rim,
        rolling: me.rim,
        lever: 1.0,
        mass: contact_mass(me.mass, me.crowding()),
        smaller_radius: me.radius,
        rest_speed,
        surface,
    });
    Meeting { hit: hit.map(|time| Hit { time, normal }), touch, joined: gap <= 0.0, arm: 0.0 }
}

/// A normal for two particles on one centre. Each id stands for a point, so a crowd spreads out in all directions.
#[cold]
fn way_apart(id: u32, other_id: u32) -> Vec2 {
    let point = |id| Vec2::new((scramble(id) & 0xffff) as f32, (scramble(id) >> 16) as f32);
    let way = point(other_id) - point(id);
    way * inverse_root(way.length_squared())
}

fn is_lone(step: &Substep, me: &Disc, stride: Vec2, others: impl Iterator<Item = u32>) -> bool {
    others.filter_map(|other| step.discs.get(other as usize)).all(|other| {
        let strides = rough_length(stride) + rough_length(other.velocity * span_of(step.params, other));
        let reach = me.radius + other.radius + strides;
        other.is_gone() || step.params.separation(me.position, other.position).length_squared() > reach * reach
    })
}
