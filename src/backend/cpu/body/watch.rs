//! The beginnings and ends of a body's contacts, and the rules for them. Twin of `shaders/body/watch.wgsl`.

use glam::Vec2;

use super::search::Seeker;
use crate::backend::cpu::feature::Placed;
use crate::layout::bodies::Grip;
use crate::layout::colliders::{Account, GONE, NONE};
use crate::layout::events::{BEGAN, ENDED, Record, SELECTED, SOLIDS, WALLS};
use crate::layout::lists::{FEATURE, PAST_IDS, WALL};
use crate::math::{reciprocal, snap2};

impl Seeker<'_> {
    /// A sensor holds a body if it holds any part of its outline; a sink, if it holds its pivot.
    pub fn meet_zone(&mut self, key: u32, zone: &Placed) {
        let (params, solids) = (self.step.params, &self.step.solids);
        let slack = if self.old.iter().any(|old| old.key == key) { self.release_gap() } else { 0.0 };
        let path = [Vec2::ZERO, (self.me.state.velocity - zone.velocity) * params.h];
        let mut inside = solids.enter(params, zone, path, 0.0).is_some();
        for part in self.parts_of(&self.me).iter().filter(|_| solids.scenery.solids[zone.solid as usize].is_sink == 0) {
            let (hull, count) = (self.hull_of(part, Vec2::ZERO, self.me.state.turn), part.vertices as usize);
            let edge = |index: usize| [hull.vertex(index), hull.vertex((index + 1) % count)];
            inside = inside
                || (0..count).any(|index| solids.enter(params, zone, edge(index), part.radius + slack).is_some());
        }
        if inside {
            self.keep(Grip { key, ..Grip::default() });
        }
    }

    /// Each party that is in only one of the old grips and the new has begun or ended a contact.
    pub fn watch(&mut self) {
        for ends in [false, true] {
            for index in 0..self.new.len() {
                let (these, others) = if ends { (self.old, &*self.new) } else { (&*self.new, self.old) };
                let Some(&first) = these.get(index).filter(|grip| grip.key != 0) else { break };
                let party = self.party_of(first.key);
                if these[..index].iter().chain(others).any(|grip| self.party_of(grip.key) == party) {
                    continue;
                }
                let own = these[index..].iter().take_while(|grip| self.party_of(grip.key) == party);
                let chief = own.fold(first, |chief, grip| if grip.impulse > chief.impulse { *grip } else { chief });
                if !ends {
                    self.begin(party, &chief);
                }
                self.report(party, &chief, ends);
            }
        }
    }

    fn report(&mut self, party: u32, grip: &Grip, ends: bool) {
        let (params, solids) = (self.step.params, &self.step.solids);
        let layers_of = |solid: u32| {
            let blocks = solids.scenery.solids.get(solid as usize).is_some_and(|solid| solid.bands == 0);
            self.step
                .surfaces
                .get(if blocks { solids.kinds[solid as usize] } else { GONE } as usize)
                .map_or(0, |surface| surface.filter)
        };
        if ((layers_of(self.me.build.solid) | layers_of(party - FEATURE)) & 0xffff | 0x1_0000) & params.event_layers
            != 0
        {
            self.sheet.records.push(Record {
                flags: if ends { ENDED } else { BEGAN },
                substep: self.step.index,
                id: (FEATURE + self.me.build.solid) | PAST_IDS,
                other: party | PAST_IDS,
                point: snap2(self.disc.position.as_vec2() * params.step + grip.point),
                normal: grip.normal,
                time: grip.time,
                speed: grip.speed,
                impulse: grip.impulse,
            });
        }
    }

    fn begin(&mut self, party: u32, grip: &Grip) {
        let (scenery, kinds) = (self.step.solids.scenery, self.step.solids.kinds);
        let solids = [self.me.build.solid, party - FEATURE].map(|solid| solid as usize);
        let (subject, theirs) =
            if party >= WALL { (1 << (party - WALL), None) } else { (SOLIDS, Some(&scenery.solids[solids[1]])) };
        let names = [scenery.solids[solids[0]].name, theirs.map_or(NONE, |solid| solid.name)];
        let before = [kinds[solids[0]], theirs.map_or(0, |_| kinds[solids[1]])];
        let their_body = theirs.map(|solid| solid.body).filter(|&body| body != NONE);
        let mut after = [if theirs.is_some_and(|solid| solid.is_sink != 0) { GONE } else { before[0] }, before[1]];
        if names[1] != NONE && theirs.is_some_and(|solid| solid.bands != 0) {
            self.sheet.tally.post(Account::Begun.word(names[1]), 1);
        }
        for (index, rule) in
            scenery.rules.all.iter().enumerate().filter(|(_, rule)| rule.of_bodies != 0 && rule.subjects & subject != 0)
        {
            let fits = |who: usize, side: usize| {
                let name = [rule.first_name, rule.name][side];
                (name == NONE || name == names[who])
                    && ((who == 1 && subject & WALLS != 0)
                        || scenery.rules.fate(before[who], index, side) & SELECTED != 0)
            };
            let mut fired = false;
            // The body is the rule's first side; and if the other is a body too, so may that be.
            for first in (0..=usize::from(their_body.is_some())).filter(|&first| fits(first, 0) && fits(1 - first, 1)) {
                fired = true;
                (0..=usize::from(theirs.is_some()))
                    .for_each(|who| after[who] = scenery.rules.solid_fate(after[who], index, who ^ first));
            }
            if fired && rule.counter != NONE {
                self.sheet.tally.post(scenery.ledger.counters + rule.counter, rule.amount.into());
            }
            let kicked = [Some((self.me, -rule.kick)), their_body.map(|body| (self.step.body(body), rule.kick))];
            for (body, kick) in kicked.into_iter().flatten().filter(|(body, _)| fired && body.build.per_mass > 0.0) {
                body.push(Vec2::ZERO, grip.normal * (kick * reciprocal(body.build.per_mass)), Vec2::ZERO);
            }
        }
        self.sheet
            .changes
            .extend((0..2).filter(|&who| after[who] != before[who]).map(|who| (solids[who] as u32, after[who])));
    }
}
