//! Finds the contacts of a body that begin and end, and applies rules. Twin of `shaders/body/events.wgsl`.

use glam::Vec2;

use super::Pass;
use super::search::BodySolver;
use crate::backend::cpu::claims::Claims;
use crate::backend::cpu::primitive::Placed;
use crate::layout::bodies::BodyContact;
use crate::layout::colliders::{ColliderStat, GONE, NONE};
use crate::layout::events::{BEGAN, ENDED, EventRecord, RULE_SELECTS, SUBJECT_COLLIDERS, SUBJECT_WALLS, rank_of};
use crate::layout::lists::{PAST_IDS, PRIMITIVE, WALL};
use crate::math::{flush_tiny2, reciprocal};

impl BodySolver<'_> {
    /// A sensor holds a body if it overlaps the outline or the pivot; a sink needs the pivot.
    pub fn overlap_sensor(&mut self, key: u32, sensor: &Placed) {
        let (params, colliders) = (self.step.params, &self.step.colliders);
        let slack = if self.old.iter().any(|old| old.key == key) { self.release_gap() } else { 0.0 };
        let path = [Vec2::ZERO, (self.me.state.velocity - sensor.velocity) * params.h];
        let mut inside = colliders.enter(params, sensor, path, 0.0).is_some();
        for part in
            self.parts_of(&self.me).iter().filter(|_| colliders.tables.colliders[sensor.collider as usize].is_sink == 0)
        {
            let (hull, count) = (self.hull_of(part, Vec2::ZERO, self.me.state.turn), part.vertices as usize);
            let edge = |index: usize| [hull.vertex(index), hull.vertex((index + 1) % count)];
            inside = inside
                || (0..count).any(|index| colliders.enter(params, sensor, edge(index), part.radius + slack).is_some());
        }
        if inside {
            self.keep_contact(BodyContact { key, ..BodyContact::default() });
        }
    }

    /// A [party](Self::party_of) that is only in the new list has begun a contact; one only in the old has ended it.
    pub fn detect_events(&mut self, claims: &Claims) {
        for ends in [false, true] {
            let mut next = 0;
            loop {
                let (these, others) = if ends { (self.old, &self.new[..]) } else { (&self.new[..], self.old) };
                let (index, Some(&first)) = (next, these.get(next)) else { break };
                next += 1;
                let party = self.party_of(first.key);
                if these[..index].iter().chain(others).any(|contact| self.party_of(contact.key) == party) {
                    continue;
                }
                let own = these[index..].iter().take_while(|contact| self.party_of(contact.key) == party);
                let strongest = own.fold(
                    first,
                    |strongest, contact| if contact.impulse > strongest.impulse { *contact } else { strongest },
                );
                if !ends && !self.begin_contact(party, &strongest, claims) {
                    // Forget it, so that it can begin in the next substep if both sides are still there.
                    let count =
                        self.new[index..].iter().take_while(|contact| self.party_of(contact.key) == party).count();
                    self.new.drain(index..index + count);
                    next = index;
                    continue;
                }
                if self.pass == Pass::Events {
                    self.report(party, &strongest, ends);
                }
            }
        }
    }

    fn report(&mut self, party: u32, contact: &BodyContact, ends: bool) {
        let (params, colliders) = (self.step.params, &self.step.colliders);
        let layers_of = |collider: u32| {
            let blocks = colliders.tables.colliders.get(collider as usize).is_some_and(|collider| collider.bands == 0);
            self.step
                .surfaces
                .get(if blocks { colliders.kinds[collider as usize] } else { GONE } as usize)
                .map_or(0, |surface| surface.layers)
        };
        if ((layers_of(self.me.constants.collider) | layers_of(party - PRIMITIVE)) & 0xffff | 0x1_0000)
            & params.event_layers
            != 0
        {
            self.scratch.records.push(EventRecord {
                flags: if ends { ENDED } else { BEGAN },
                substep: self.step.index,
                id: (PRIMITIVE + self.me.constants.collider) | PAST_IDS,
                other: party | PAST_IDS,
                point: flush_tiny2(self.disc.position.as_vec2() * params.step + contact.point),
                normal: contact.normal,
                time: contact.time,
                speed: contact.speed,
                impulse: contact.impulse,
            });
        }
    }

    /// Applies sinks and rules to a contact that has begun. In each pair, the body is first and the party second.
    /// Returns false if an earlier contact has removed either.
    fn begin_contact(&mut self, party: u32, contact: &BodyContact, claims: &Claims) -> bool {
        let (tables, kinds) = (self.step.colliders.tables, self.step.colliders.kinds);
        let (parties, is_claiming) = ([PRIMITIVE + self.me.constants.collider, party], self.pass == Pass::Claims);
        let rank = rank_of(contact.time, false, parties[0] | PAST_IDS, party | PAST_IDS);
        if !is_claiming && claims.forestall(parties, rank) {
            return false;
        }
        let colliders = [self.me.constants.collider, party - PRIMITIVE].map(|collider| collider as usize);
        let (subject, theirs) = if party >= WALL {
            (1 << (party - WALL), None)
        } else {
            (SUBJECT_COLLIDERS, Some(&tables.colliders[colliders[1]]))
        };
        let names = [tables.colliders[colliders[0]].name, theirs.map_or(NONE, |collider| collider.name)];
        let before = [kinds[colliders[0]], theirs.map_or(0, |_| kinds[colliders[1]])];
        let their_body = theirs.map(|collider| collider.body).filter(|&body| body != NONE);
        let mut after = [
            if !is_claiming && theirs.is_some_and(|collider| collider.is_sink != 0) { GONE } else { before[0] },
            before[1],
        ];
        if !is_claiming && names[1] != NONE && theirs.is_some_and(|collider| collider.bands != 0) {
            self.scratch.stats.accumulate(ColliderStat::Begun.word(names[1]), 1);
        }
        for (index, rule) in
            tables.rules.all.iter().enumerate().filter(|(_, rule)| rule.of_bodies != 0 && rule.subjects & subject != 0)
        {
            let fits = |who: usize, side: usize| {
                let name = [rule.first_name, rule.name][side];
                (name == NONE || name == names[who])
                    && ((who == 1 && subject & SUBJECT_WALLS != 0)
                        || tables.rules.effect(before[who], index, side) & RULE_SELECTS != 0)
            };
            let mut fired = false;
            // The body is the rule's first side. If the party is a body too, the sides are also tried reversed.
            for first in (0..=usize::from(their_body.is_some())).filter(|&first| fits(first, 0) && fits(1 - first, 1)) {
                fired = true;
                (0..=usize::from(theirs.is_some()))
                    .for_each(|who| after[who] = tables.rules.collider_kind_after(after[who], index, who ^ first));
            }
            fired &= !is_claiming;
            if fired && rule.counter != NONE {
                self.scratch.stats.accumulate(tables.accumulators.counters + rule.counter, rule.amount.into());
            }
            let kicked = [Some((self.me, -rule.kick)), their_body.map(|body| (self.step.body(body), rule.kick))];
            for (body, kick) in kicked.into_iter().flatten().filter(|(body, _)| fired && body.constants.inv_mass > 0.0)
            {
                body.push(Vec2::ZERO, contact.normal * (kick * reciprocal(body.constants.inv_mass)), Vec2::ZERO);
            }
        }
        if is_claiming {
            (0..2).filter(|&who| after[who] == GONE).for_each(|who| claims.claim(parties[who], rank));
            return true;
        }
        self.scratch
            .changes
            .extend((0..2).filter(|&who| after[who] != before[who]).map(|who| (colliders[who] as u32, after[who])));
        true
    }
}
