//! A substep's first pass. Each particle sums the support of its contacts, moves as if it had no impact, and notes
//! the earliest impact that it could have. Twin of `shaders/solve/gather.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::contact::{Support, Touch, contact_mass, support};
use super::field::acceleration;
use super::math::{inverse_root, larger, reciprocal, rough_length, scramble, smaller, snap, snap2};
use super::motion::{advance, cap_speed, is_long, span_of};
use super::sweep::{Hit, PLOUGHING, TINY_SQUARE, is_ploughing, sweep_pair, sweep_wall, wall_normal};
use super::{Substep, count_wall_impulse};
use crate::world::disc::{Disc, IN_DEBT};
use crate::world::params::Params;
use crate::world::state::{Entry, Memory, WALL, wall_gap};
use crate::world::tally::{Sum, Tally};

/// A choice is the slot or wall of a particle's earliest candidate, and four flags.
pub(crate) const PARTNER: u32 = 0x0fff_ffff;
/// The choice of a particle with no candidate.
pub(crate) const NOBODY: u32 = PARTNER;
/// The choice of a particle that must wait behind another. It acts as a wall that is never struck.
const LEADER: u32 = WALL + 4;
/// The particle has more than one candidate.
pub(crate) const HUB: u32 = 1 << 31;
/// The particle is fast, and no particle but its partner is within its reach.
pub(crate) const LONE: u32 = 1 << 30;

/// The particle must go no farther: it is behind a leader, or ploughing into a neighbour that it overlaps deeply.
pub(crate) const JAMMED: u32 = 1 << 29;
/// That depth, over the smaller radius.
const JAM_DEPTH: f32 = 0.4;

/// Some candidate closes too fast for the particle to go on past it. Neighbours in a fast stream close slowly.
pub(crate) const URGENT: u32 = 1 << 28;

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
    /// The pair may wait short of where the sweep has it halfway, so it takes no support.
    fleeting: bool,
    /// See [`URGENT`].
    urgent: bool,
    /// The distance between the centres at contact; zero for a wall.
    arm: f32,
    /// The lighter of the two masses.
    lighter: f32,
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
    /// The lighter mass of each pair.
    pub bulk: f32,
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

    /// Adds an entry's support to the totals, and returns its new memory.
    #[inline]
    pub fn meet(&mut self, step: &Substep, entry: &Entry, totals: &mut Totals, tally: &mut Tally) -> Memory {
        let me = &step.discs[self.slot];
        let meeting = if entry.neighbour >= WALL {
            meet_wall(step, me, entry.neighbour - WALL, self.pull, self.span)
        } else {
            let stride = me.velocity * self.span;
            if let Some(time) = time_behind(step.params, me, &step.discs[entry.neighbour as usize], stride) {
                self.held_up = Some(self.held_up.map_or(time, |earlier| smaller(earlier, time)));
            }
            meet_particle(step, self.slot, entry.neighbour as usize, stride)
        };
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
            if entry.neighbour >= WALL {
                count_wall_impulse(step.params, tally, entry.neighbour - WALL, given.impulse);
            }
        }
        let Some(hit) = meeting.hit else { return given.memory };
        if self.hits == 0 || hit.time < self.earliest.time {
            (self.partner, self.earliest, self.held) = (entry.neighbour, hit, given);
        }
        self.hits += 1;
        self.urgent |= meeting.urgent;
        self.jammed |= meeting.touch.is_some_and(|touch| {
            let closing = -touch.velocity.dot(hit.normal) * step.params.h;
            meeting.joined
                && entry.neighbour < WALL
                && touch.depth > JAM_DEPTH * touch.smaller_radius
                && is_ploughing(closing, meeting.arm)
        });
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
        moved.set_support(totals.bulk * per_mass, snap(larger(totals.push - self.held.push, 0.0) * per_mass));
        if !self.has_candidate() {
            cap_speed(params, &mut moved, tally);
            let travel = (me.velocity + moved.velocity) * (0.5 * span) + shift;
            advance(params, &mut moved, travel, step.dither);
            return (moved, NOBODY, Candidate::default());
        }

        if let Some(time) = self.held_up.filter(|&time| self.hits == 0 || time < self.earliest.time) {
            return (
                moved,
                LEADER | JAMMED | (HUB * u32::from(self.hits > 0)),
                Candidate { shift, time, ..Candidate::default() },
            );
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
    let hit = sweep_pair(apart, closing, arm, rest_speed * params.h, surface.is_elastic());
    let urgent = hit.is_some() && is_long(closing, arm);
    let halfway = apart + closing * 0.5;
    let distance_squared = halfway.length_squared();
    if distance_squared >= arm * arm {
        return Meeting { hit, urgent, ..Meeting::default() };
    }

    let (normal, distance) = if distance_squared > TINY_SQUARE {
        let inverse = inverse_root(distance_squared);
        (halfway * inverse, distance_squared * inverse)
    } else {
        (way_apart(step.bounds[slot].id, step.bounds[neighbour].id), 0.0)
    };
    let per_arm = if surface.rolling > 0.0 { reciprocal(arm) } else { 0.0 };
    let lighter = smaller(me.mass, other.mass);
    let touch = Touch {
        normal,
        depth: larger(arm - distance, 0.0),
        velocity: other.velocity - me.velocity,
        rims: me.rim + other.rim,
        rolling: (me.rim * other.radius - other.rim * me.radius) * per_arm,
        lever: other.radius * per_arm,
        mass: contact_mass(lighter, me.crowding().max(other.crowding())),
        smaller_radius: smaller(me.radius, other.radius),
        rest_speed,
        surface,
    };
    let fleeting = (me.status | other.status) >= IN_DEBT || urgent;
    Meeting { hit, touch: Some(touch), joined: outside <= 0.0, fleeting, urgent, arm, lighter }
}

/// A sweep takes a neighbour to go its whole way, but a fast one may stop at an impact, and a follower would then
/// pass through it. Once either has had to wait, this gives the time at which the follower reaches the other's start.
#[inline]
fn time_behind(params: &Params, me: &Disc, other: &Disc, stride: Vec2) -> Option<f32> {
    if (me.status | other.status) < IN_DEBT || !is_long(other.velocity * span_of(params, other), other.radius) {
        return None;
    }
    let touch = me.radius + other.radius;
    let hit = sweep_pair(params.separation(me.position, other.position), -stride, touch, PLOUGHING * touch, true)?;
    Some(snap(larger(hit.time, 0.0)))
}

fn meet_wall(step: &Substep, me: &Disc, side: u32, pull: Vec2, span: f32) -> Meeting {
    let (normal, gap) = (wall_normal(side), wall_gap(step.params, me, side));
    let (approach, pull) = (me.velocity.dot(normal), pull.dot(normal));
    let surface = step.wall_surface(me);
    let rest_speed = larger(larger(step.params.rest_speed, 2.0 * pull * span), 3.0 * me.load());
    let hit = sweep_wall(gap, approach, pull, span, rest_speed, surface.is_elastic());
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
    let urgent = hit.is_some() && is_long(normal * (approach * span), me.radius);
    Meeting {
        hit: hit.map(|time| Hit { time, normal }),
        touch,
        joined: gap <= 0.0,
        fleeting: urgent,
        urgent,
        arm: 0.0,
        lighter: me.mass,
    }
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
