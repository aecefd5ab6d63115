//! What became of one entry of a particle's list in the substep just taken. Twin of `shaders/watch/sighting.wgsl`.
//!
//! A contact begins with an impact, or with an overlap as the substep began: every list is sure to hold those. It ends
//! by the gap as the substep ends, while the entry is still listed.

use glam::Vec2;

use super::Substep;
use super::chunk::Choosers;
use super::feature::Placed;
use super::motion::span_of;
use super::resolve::Gathered;
use super::sweep::wall_normal;
use crate::layout::colliders::ZONE;
use crate::layout::events::{PARTICLES, SOLIDS};
use crate::layout::impacts::{Candidate, NOBODY, PARTNER, STRUCK};
use crate::layout::lists::{FEATURE, WALL};
use crate::layout::particle::Disc;
use crate::math::{TINY_SQUARE, inverse_root, larger, snap, snap2};
use crate::world::state::wall_gap;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sighting {
    pub touches: bool,
    /// Of the touch: its time as a fraction of the substep, how far the particle had come, the speed of approach, and
    /// the normal impulse if it was an impact.
    pub time: f32,
    pub offset: Vec2,
    pub normal: Vec2,
    pub speed: f32,
    pub impulse: f32,
    /// As the substep ends.
    pub gap: f32,
    pub last_normal: Vec2,
    /// From the particle's centre to what touches: its radius, or nothing for a sink.
    pub radius: f32,
    /// The other's, unless it is a wall or a zone.
    pub layers: u32,
}

impl Sighting {
    /// Whether this, and not another feature of the same obstacle, is what begins the contact.
    pub fn outranks(&self, other: &Self) -> bool {
        self.touches && (!other.touches || self.impulse > other.impulse)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Observer<'a> {
    pub step: &'a Substep<'a>,
    /// Its particles are as the second pass left them.
    pub gathered: &'a Gathered<'a>,
    pub slot: usize,
    /// As the substep began.
    pub me: &'a Disc,
    pub travel: Vec2,
}

/// The direction and the length of an offset.
fn polar(offset: Vec2) -> (Vec2, f32) {
    let inverse = inverse_root(larger(offset.length_squared(), TINY_SQUARE));
    (snap2(offset * inverse), offset.length_squared() * inverse)
}

impl<'a> Observer<'a> {
    pub fn new(step: &'a Substep, gathered: &'a Gathered, slot: usize) -> Self {
        let me = &step.discs[slot];
        Self { step, gathered, slot, me, travel: step.params.separation(me.position, gathered.discs[slot].position) }
    }

    /// None if the entry is not watched, or can be passed over.
    #[inline]
    pub fn sight(&self, neighbour: u32, active: bool) -> Option<Sighting> {
        let watched = self.step.params.watched;
        let mut sighting = Sighting { gap: f32::MAX, radius: self.me.radius, ..Sighting::default() };
        match neighbour {
            ..FEATURE if watched & PARTICLES != 0 => self.particle(neighbour, active, &mut sighting)?,
            FEATURE..WALL => self.feature(neighbour, active, &mut sighting)?,
            WALL.. if watched & (1 << (neighbour - WALL)) != 0 => self.wall(neighbour - WALL, &mut sighting),
            _ => return None,
        }
        let theirs =
            || self.strike(neighbour, self.slot as u32).map(|theirs| Candidate { normal: -theirs.normal, ..theirs });
        if let Some(strike) = self.strike(self.slot as u32, neighbour).or_else(theirs) {
            (sighting.touches, sighting.time, sighting.normal) = (true, strike.time, strike.normal);
            sighting.offset = self.way_to_strike(&strike);
            [sighting.speed, sighting.impulse] = strike.held.into();
        }
        Some(sighting)
    }

    /// The candidate of a particle, if it struck this partner.
    #[inline]
    fn strike(&self, slot: u32, partner: u32) -> Option<Candidate> {
        let chose = self.gathered.choices.get(slot as usize).is_some_and(|choice| choice & PARTNER == partner);
        chose.then(|| *Choosers::candidate(self.gathered.choosers, slot)).filter(|strike| strike.held_twist == STRUCK)
    }

    fn way_to_strike(&self, strike: &Candidate) -> Vec2 {
        self.me.velocity * (strike.time * span_of(self.step.params, self.me))
    }

    fn touch(&self, sighting: &mut Sighting, normal: Vec2, other_velocity: Vec2) {
        (sighting.touches, sighting.normal) = (true, normal);
        sighting.speed = snap(larger((self.me.velocity - other_velocity).dot(normal), 0.0));
    }

    #[inline]
    fn particle(&self, neighbour: u32, active: bool, sighting: &mut Sighting) -> Option<()> {
        let (params, me, other) = (self.step.params, self.me, &self.step.discs[neighbour as usize]);
        let (apart, arm) = (params.separation(me.position, other.position), me.radius + other.radius);
        let overlaps = apart.length_squared() <= arm * arm;
        let chose = |slot: usize| self.gathered.choices[slot] != NOBODY;
        let surface = &self.step.surfaces[other.kind()];
        let matters = active || overlaps || (chose(self.slot) && chose(neighbour as usize));
        if !matters || other.is_gone() || !surface.meets(&self.step.surfaces[me.kind()]) {
            return None;
        }
        if overlaps && !active {
            self.touch(sighting, polar(apart).0, other.velocity);
        }
        let [from, to] = [self.slot, neighbour as usize].map(|slot| self.gathered.discs[slot].position);
        let (normal, distance) = polar(params.separation(from, to));
        (sighting.last_normal, sighting.gap, sighting.layers) = (normal, distance - arm, surface.filter);
        Some(())
    }

    fn wall(&self, side: u32, sighting: &mut Sighting) {
        if wall_gap(self.step.params, self.me, side) <= 0.0 {
            self.touch(sighting, wall_normal(side), Vec2::ZERO);
        }
        let moved = Disc { position: self.gathered.discs[self.slot].position, ..*self.me };
        (sighting.last_normal, sighting.gap) = (wall_normal(side), wall_gap(self.step.params, &moved, side));
    }

    fn feature(&self, neighbour: u32, active: bool, sighting: &mut Sighting) -> Option<()> {
        let (params, solids) = (self.step.params, &self.step.solids);
        let feature = &solids.scenery.features[(neighbour - FEATURE) as usize];
        if feature.form != ZONE && params.watched & SOLIDS == 0 {
            return None;
        }
        if !solids.concerns(feature.solid, self.me) {
            // An obstacle that has been removed is infinitely far.
            return active.then_some(());
        }
        let placed = solids.place(params, self.me.position, neighbour);
        let travel = self.travel - placed.velocity * params.h;
        if feature.form == ZONE {
            self.zone(&placed, travel, active, sighting);
            return Some(());
        }
        let (normal, gap) = placed.nearest(self.me.radius);
        // One that is already leaving struck some other obstacle, as on a seam.
        if gap <= 0.0 && (placed.velocity - self.me.velocity).dot(normal) <= 2.0 * params.rest_speed {
            self.touch(sighting, normal, placed.velocity);
        }
        (sighting.last_normal, sighting.gap) = placed.seen_after(travel).nearest(self.me.radius);
        sighting.layers = self.step.surfaces[solids.kinds[placed.solid as usize] as usize].filter;
        Some(())
    }

    /// The path has two legs if the particle may have struck something on the way.
    fn zone(&self, zone: &Placed, travel: Vec2, active: bool, sighting: &mut Sighting) {
        let (params, solids, choice) = (self.step.params, &self.step.solids, self.gathered.choices[self.slot]);
        if solids.scenery.solids[zone.solid as usize].is_sink != 0 {
            sighting.radius = 0.0;
        }
        let strike = (choice != NOBODY).then(|| Choosers::candidate(self.gathered.choosers, self.slot as u32));
        let (turn, share) = strike.map_or((Vec2::ZERO, 0.0), |strike| (self.way_to_strike(strike), strike.time));
        let legs = [([Vec2::ZERO, turn], 0.0, share), ([turn, travel], share, 1.0 - share)];
        for ([from, to], start, length) in legs.into_iter().skip(usize::from(share == 0.0)).filter(|_| !active) {
            if let Some(hit) = solids.enter(params, zone, [from, to], sighting.radius) {
                self.touch(sighting, hit.normal, zone.velocity);
                (sighting.time, sighting.offset) = (snap(start + hit.time * length), from + (to - from) * hit.time);
                break;
            }
        }
        if (active || sighting.touches)
            && solids.enter(params, zone, [travel; 2], sighting.radius + params.release_gap).is_some()
        {
            sighting.gap = 0.0;
        }
    }
}
