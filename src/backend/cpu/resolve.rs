//! A substep's second pass, which applies impacts. Twin of `shaders/solve/resolve.wgsl`.
//!
//! Candidates form clusters. A cluster's root is a pair that chose each other, or else one particle. A hub, which has
//! several candidates, also takes every leaf that chose it: a leaf has just the one. One thread applies a cluster's
//! impacts one after another, so each keeps energy and momentum, however many hit a large disc at once.

use glam::Vec2;

use super::body::Mass;
use super::chunk::{Choosers, Worksheet};
use super::contact::blow;
use super::flight::Flight;
use super::rows::Rows;
use super::{Substep, count_wall_impulse};
use crate::layout::impacts::{Candidate, HUB, PARTNER};
use crate::layout::lists::{FEATURE, WALL};
use crate::layout::params::Surface;
use crate::layout::particle::Disc;
use crate::layout::stats::{Counter, Sum};
use crate::math::{TINY, larger};

/// What the first pass wrote.
pub(crate) struct Gathered<'a> {
    pub discs: &'a [Disc],
    pub choices: &'a [u32],
    pub choosers: &'a [Choosers],
}

/// One thread's view of the pass.
pub(crate) struct Resolver<'a> {
    pub step: &'a Substep<'a>,
    pub gathered: &'a Gathered<'a>,
    pub rows: &'a Rows,
    pub sheet: &'a mut Worksheet,
    /// Whether a third pass needs to know of each impact.
    pub watched: bool,
}

/// What an impact did to the first of its two particles, beyond the support that it replaced.
struct Change {
    impulse: Vec2,
    twist: f32,
    approach: f32,
    /// The whole normal impulse.
    push: f32,
}

impl Resolver<'_> {
    /// Resolves the cluster of a particle that has a candidate, unless another particle owns it.
    pub fn resolve(&mut self, slot: u32) {
        let (step, choices) = (self.step, self.gathered.choices);
        let choice = choices[slot as usize];
        let partner = choice & PARTNER;
        if partner >= WALL {
            let mut me = self.flight(slot);
            let surface = step.wall_surface(&me.disc);
            let change = self.strike(slot, &mut me, &mut Flight::default(), &surface);
            if let Some(change) = &change {
                count_wall_impulse(step.params, &mut self.sheet.tally, partner - WALL, change.impulse);
            }
            return self.finish(slot, me, change.is_some());
        }
        if partner >= FEATURE {
            return self.resolve_with_solid(slot, partner);
        }

        let theirs = choices[partner as usize];
        if theirs & PARTNER != slot {
            // A leaf that was not chosen back has chosen a hub, which takes it.
            if choice & HUB != 0 {
                self.finish(slot, self.flight(slot), false);
            }
        } else if step.bounds[slot as usize].id < step.bounds[partner as usize].id {
            let (mut me, mut other) = (self.flight(slot), self.flight(partner));
            let struck = self.collide(slot, &mut me, &mut other);
            self.finish(slot, me, struck);
            self.finish(partner, other, struck);
        }
    }

    /// An obstacle is a wall that may be moving, and a body one that gives way.
    #[inline(never)]
    fn resolve_with_solid(&mut self, slot: u32, feature: u32) {
        let (Substep { params, solids, .. }, mut me) = (self.step, self.flight(slot));
        let placed = solids.place(params, me.disc.position, feature);
        // Its velocity where the particle is by then. Anywhere else, a spinning obstacle would do work that it should not.
        let travel = (me.first_velocity - placed.drift) * (me.swept * me.span);
        let velocity = placed.drift + (placed.arm + travel).perp() * placed.spin;
        let disc = Disc { velocity, rim: solids.rim(&placed, -me.disc.radius), ..Disc::default() };
        let surface = solids.surface(placed.solid, &me.disc);
        let (mut other, body) = (Flight { disc, ..Flight::default() }, placed.body.map(|body| self.step.body(body)));
        let candidate = Choosers::candidate(self.gathered.choosers, slot);
        let arm = placed.arm + travel + candidate.normal * me.disc.radius;
        if let Some(body @ Mass { build, .. }) = body {
            let lever = arm.perp_dot(candidate.normal);
            other.per_mass = (build.per_mass + lever * lever * body.per_inertia(lever)) * body.hits();
            if build.per_mass > 0.0 {
                other.disc.velocity += me.pull * (candidate.time * me.span);
            }
        }
        let change = self.strike(slot, &mut me, &mut other, &surface);
        if let Some(change) = &change {
            // A body moves as if its impulses came halfway through the substep; the shove makes up the difference.
            let shove = (change.impulse + candidate.held) * ((candidate.time - 0.5) * params.h);
            body.inspect(|body| body.push(arm, -change.impulse, shove));
            solids.count_impulse(
                params,
                &me.disc,
                &placed,
                (change.impulse, change.twist, travel),
                &mut self.sheet.tally,
            );
        }
        self.finish(slot, me, change.is_some());
    }

    fn flight(&self, slot: u32) -> Flight {
        let candidate = Choosers::candidate(self.gathered.choosers, slot);
        Flight::new(self.step, &self.step.discs[slot as usize], &self.gathered.discs[slot as usize], candidate)
    }

    /// Lets a root take its leaves, in order of id, and lands them all.
    fn finish(&mut self, slot: u32, mut root: Flight, struck: bool) {
        let (choices, rows) = (self.gathered.choices, self.rows);
        let choice = choices[slot as usize];
        for leaf in (choice & HUB != 0).then(|| rows.neighbours_of(slot as usize)).into_iter().flatten() {
            if leaf >= FEATURE || choices[leaf as usize] & (HUB | PARTNER) != slot {
                continue;
            }
            let mutual = leaf == choice & PARTNER;
            if !mutual {
                let mut flight = self.flight(leaf);
                let struck = !root.is_fast(choice) && self.collide(leaf, &mut flight, &mut root);
                self.land(leaf, flight, struck);
            }
        }
        self.land(slot, root, struck);
    }

    #[inline]
    fn land(&mut self, slot: u32, flight: Flight, struck: bool) {
        let choice = self.gathered.choices[slot as usize];
        let disc = flight.land(self.step, (self.rows, slot as usize), choice, struck, &mut self.sheet.tally);
        self.sheet.landed.push((slot, disc));
    }

    /// Strikes two particles together at the candidate of the first, which is in `slot`, and counts the impact.
    fn collide(&mut self, slot: u32, me: &mut Flight, other: &mut Flight) -> bool {
        let (params, surfaces) = (self.step.params, self.step.surfaces);
        let surface = surfaces[me.disc.kind()].against(&surfaces[other.disc.kind()]);
        let Some(Change { impulse, approach, .. }) = self.strike(slot, me, other, &surface) else { return false };
        let tally = &mut self.sheet.tally;
        tally.count(Counter::Impacts, 1);
        tally.count(Counter::NotableImpacts, u32::from(approach > params.notable_speed));
        if params.measure != 0 {
            let normal = Choosers::candidate(self.gathered.choosers, slot).normal;
            tally.add(Sum::Virial as usize, -impulse.dot(normal) * (me.disc.radius + other.disc.radius));
        }
        true
    }

    #[inline]
    fn strike(&mut self, slot: u32, me: &mut Flight, other: &mut Flight, surface: &Surface) -> Option<Change> {
        let change = strike(me, other, Choosers::candidate(self.gathered.choosers, slot), surface)?;
        if self.watched {
            self.sheet.strikes.push((slot, Vec2::new(change.approach, change.push)));
        }
        Some(change)
    }
}

/// Replaces a contact's support by an impact, if the two still approach without it.
fn strike(me: &mut Flight, other: &mut Flight, candidate: &Candidate, surface: &Surface) -> Option<Change> {
    let (mut a, mut b) = (*me, *other);
    a.kick(-candidate.held, -candidate.held_twist, 0.5);
    b.kick(candidate.held, -candidate.held_twist, 0.5);
    let velocity = b.velocity_at(candidate.time) - a.velocity_at(candidate.time);
    let approach = -velocity.dot(candidate.normal);
    if approach <= TINY {
        return None;
    }
    let blow = blow(candidate.normal, velocity, a.disc.rim + b.disc.rim, a.per_mass + b.per_mass, surface);
    a.kick(blow.impulse, blow.twist, candidate.time);
    b.kick(-blow.impulse, blow.twist, candidate.time);
    b.swept = larger(b.swept, candidate.time);
    (*me, *other) = (a, b);
    Some(Change {
        impulse: blow.impulse - candidate.held,
        twist: blow.twist - candidate.held_twist,
        approach,
        push: blow.push,
    })
}
