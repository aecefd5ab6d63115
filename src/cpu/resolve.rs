//! A substep's second pass, which applies impacts. Twin of `shaders/solve/resolve.wgsl`.
//!
//! Candidates form clusters. A cluster's root is a pair that chose each other, or else one particle. A hub, which has
//! several candidates, also takes every leaf that chose it: a leaf has just the one. One thread applies a cluster's
//! impacts one after another, so each keeps energy and momentum, however many hit a large disc at once.

use glam::Vec2;

use super::chunk::Choosers;
use super::contact::blow;
use super::flight::Flight;
use super::gather::{Candidate, HUB, PARTNER};
use super::math::{TINY, larger};
use super::rows::Rows;
use super::{Substep, count_wall_impulse};
use crate::world::disc::Disc;
use crate::world::params::Surface;
use crate::world::state::WALL;
use crate::world::tally::{Counter, Sum, Tally};

/// What the first pass wrote.
pub(crate) struct Gathered<'a> {
    pub discs: &'a [Disc],
    pub choices: &'a [u32],
    pub choosers: &'a [Choosers],
    pub rows: &'a Rows,
}

/// One thread's view of the pass.
pub(crate) struct Resolver<'a> {
    pub step: &'a Substep<'a>,
    pub gathered: &'a Gathered<'a>,
    pub tally: &'a mut Tally,
    /// The slot and final state of each particle of the clusters done so far.
    pub landed: &'a mut Vec<(u32, Disc)>,
}

impl Resolver<'_> {
    /// Resolves the cluster of a particle that has a candidate, unless another particle owns it.
    pub fn resolve(&mut self, slot: u32) {
        let (step, choices) = (self.step, self.gathered.choices);
        let choice = choices[slot as usize];
        let (partner, candidate) = (choice & PARTNER, Choosers::candidate(self.gathered.choosers, slot));
        if partner >= WALL {
            let mut me = self.flight(slot);
            let surface = step.wall_surface(&me.disc);
            let change = strike(&mut me, &mut Flight::default(), candidate, &surface);
            if let Some((impulse, _)) = change {
                count_wall_impulse(step.params, self.tally, partner - WALL, impulse);
            }
            return self.finish(slot, me, change.is_some());
        }

        let theirs = choices[partner as usize];
        if theirs & PARTNER != slot {
            // A leaf that was not chosen back has chosen a hub, which takes it.
            if choice & HUB != 0 {
                self.finish(slot, self.flight(slot), false);
            }
        } else if step.bounds[slot as usize].id < step.bounds[partner as usize].id {
            let (mut me, mut other) = (self.flight(slot), self.flight(partner));
            let struck = self.collide(&mut me, &mut other, candidate);
            self.finish(slot, me, struck);
            self.finish(partner, other, struck);
        }
    }

    fn flight(&self, slot: u32) -> Flight {
        let candidate = Choosers::candidate(self.gathered.choosers, slot);
        Flight::new(self.step, &self.step.discs[slot as usize], &self.gathered.discs[slot as usize], candidate)
    }

    /// Lets a root take its leaves, in order of id, and lands them all.
    fn finish(&mut self, slot: u32, mut root: Flight, struck: bool) {
        let Gathered { choices, choosers, rows, .. } = self.gathered;
        let choice = choices[slot as usize];
        for leaf in (choice & HUB != 0).then(|| rows.neighbours_of(slot as usize)).into_iter().flatten() {
            if leaf >= WALL || choices[leaf as usize] & (HUB | PARTNER) != slot {
                continue;
            }
            let mutual = leaf == choice & PARTNER;
            if !mutual {
                let (mut flight, candidate) = (self.flight(leaf), Choosers::candidate(choosers, leaf));
                let struck = !root.is_fast(choice) && self.collide(&mut flight, &mut root, candidate);
                self.landed.push((leaf, flight.land(self.step, choices[leaf as usize], struck, self.tally)));
            }
        }
        self.landed.push((slot, root.land(self.step, choice, struck, self.tally)));
    }

    /// Strikes two particles together at the first one's candidate, and counts the impact.
    fn collide(&mut self, me: &mut Flight, other: &mut Flight, candidate: &Candidate) -> bool {
        let (params, surfaces) = (self.step.params, self.step.surfaces);
        let surface = surfaces[me.disc.material()].against(&surfaces[other.disc.material()]);
        let Some((impulse, approach)) = strike(me, other, candidate, &surface) else { return false };
        self.tally.count(Counter::Impacts, 1);
        self.tally.count(Counter::NotableImpacts, u32::from(approach > params.notable_speed));
        if params.measure != 0 {
            self.tally.add(Sum::Virial as usize, -impulse.dot(candidate.normal) * (me.disc.radius + other.disc.radius));
        }
        true
    }
}

/// Replaces a contact's support by an impact, if the two still approach without it. Returns the change in the first
/// one's impulse, and the speed of approach.
fn strike(me: &mut Flight, other: &mut Flight, candidate: &Candidate, surface: &Surface) -> Option<(Vec2, f32)> {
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
    Some((blow.impulse - candidate.held, approach))
}
