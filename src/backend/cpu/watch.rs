//! A substep's third pass, which runs only for events, rules, sensors and sinks. It finds the contacts that begin and
//! end, and applies the rules. Twin of `shaders/watch/watch.wgsl`.

use glam::Vec2;

use super::Substep;
use super::chunk::Worksheet;
use super::motion::{cap_speed, has_escaped};
use super::resolve::Gathered;
use super::rows::{PADDING, RowChunk};
use super::sighting::{Observer, Sighting};
use crate::layout::colliders::{Account, NONE};
use crate::layout::events::{BEGAN, BODIES, ENDED, LEFT, PARTICLES, REMOVED, Record, SELECTED, SOLIDS, WALLS};
use crate::layout::lists::{FEATURE, WALL};
use crate::layout::particle::{Disc, KIND_MASK};
use crate::layout::stats::Counter;
use crate::math::{LANES, snap2};
use crate::world::view::key_of;

/// A particle's contact with one party: a particle, a wall, or all the listed features of an obstacle.
#[derive(Clone, Copy, Default)]
struct Bond {
    /// A slot, a wall, or [`FEATURE`] plus the number of an obstacle.
    party: u32,
    was_active: bool,
    /// The sighting that begins it, or that was active.
    chief: Sighting,
    /// The least gap as the substep ends, and its row.
    gap: f32,
    row: usize,
}

/// One particle's way through the pass.
struct Watcher<'a> {
    observer: Observer<'a>,
    sheet: &'a mut Worksheet,
    /// What the rules have made of it so far.
    fate: Disc,
    removed: bool,
    /// The normal of the last contact that kicked it.
    kicked: Vec2,
}

pub(super) fn watch_chunk(step: &Substep, gathered: &Gathered, mut rows: RowChunk, sheet: &mut Worksheet) {
    let (params, is_feature) = (step.params, |neighbour: &u32| (FEATURE..WALL).contains(neighbour));
    let everything = params.watched & (PARTICLES | WALLS) != 0 || params.event_layers != 0;
    for first in rows.groups() {
        let group = rows.rows_of(first);
        if !everything && !rows.neighbours[group.clone()].as_flattened().iter().any(is_feature) {
            continue;
        }
        for slot in (first..step.discs.len().min(first + LANES)).filter(|&slot| !step.discs[slot].is_gone()) {
            let (observer, fate) = (Observer::new(step, gathered, slot), gathered.discs[slot]);
            Watcher { observer, sheet, fate, removed: false, kicked: Vec2::ZERO }.watch(&mut rows, group.clone());
        }
    }
}

impl Watcher<'_> {
    fn watch(mut self, rows: &mut RowChunk, group: std::ops::Range<usize>) {
        let (step, slot) = (self.observer.step, self.observer.slot);
        let mut bond = Bond { party: NONE, ..Bond::default() };
        for row in group.start..=group.end {
            let neighbour = if row < group.end { rows.neighbours[row][slot % LANES] } else { PADDING };
            let is_feature = (FEATURE..WALL).contains(&neighbour);
            let party = if is_feature { FEATURE + step.solids.solid_of(neighbour) } else { neighbour };
            if party != bond.party {
                if (bond.was_active || bond.chief.touches) && self.settle(&bond) {
                    rows.active[bond.row][slot % LANES] = true;
                }
                bond = Bond { party, gap: f32::MAX, ..Bond::default() };
            }
            if neighbour == PADDING {
                break;
            }
            let active = std::mem::take(&mut rows.active[row][slot % LANES]);
            let Some(sighting) = self.observer.sight(neighbour, active) else { continue };
            if active || (!bond.was_active && sighting.outranks(&bond.chief)) {
                (bond.chief, bond.was_active) = (sighting, active);
            }
            if sighting.gap < bond.gap {
                (bond.gap, bond.row) = (sighting.gap, row);
            }
        }
        self.land();
    }

    /// Acts on a bond that was active or has just touched. Returns whether it is active now.
    fn settle(&mut self, bond: &Bond) -> bool {
        let Observer { step, slot, me, .. } = self.observer;
        let (params, chief, began) = (step.params, &bond.chief, !bond.was_active);
        let lasts = bond.gap <= params.release_gap;
        let (id, other) = (step.bounds[slot].id, key_of(step.bounds, bond.party));
        if began {
            self.begin(bond, id < other);
        }
        let layers = (step.surfaces[me.kind()].filter | chief.layers) & 0xffff | 0x1_0000;
        if (began || !lasts) && id < other && layers & params.event_layers != 0 {
            let (normal, offset) =
                if began { (chief.normal, chief.offset) } else { (chief.last_normal, self.observer.travel) };
            self.sheet.records.push(Record {
                flags: BEGAN * u32::from(began) + ENDED * u32::from(!lasts),
                substep: step.index,
                id,
                other,
                point: snap2(me.position.as_vec2() * params.step + (offset + normal * chief.radius)),
                normal: snap2(normal),
                time: if began { chief.time } else { 0.0 },
                speed: if began { chief.speed } else { 0.0 },
                impulse: if began { chief.impulse } else { 0.0 },
            });
        }
        lasts
    }

    /// Applies the rules to a new contact. Of two particles, the one that `leads` adds to the counters.
    fn begin(&mut self, bond: &Bond, leads: bool) {
        let Observer { step, me, .. } = self.observer;
        let (scenery, solid) = (step.solids.scenery, bond.party.wrapping_sub(FEATURE) as usize);
        let (subject, name, their_kind) = match bond.party {
            ..FEATURE => (PARTICLES, NONE, step.discs[bond.party as usize].kind() as u32),
            FEATURE..WALL => (
                SOLIDS | (BODIES * u32::from(scenery.solids[solid].body != NONE)),
                scenery.solids[solid].name,
                step.solids.kinds[solid],
            ),
            _ => (1 << (bond.party - WALL), NONE, 0),
        };
        self.removed |= subject & SOLIDS != 0 && scenery.solids[solid].is_sink != 0;
        if name != NONE && scenery.solids[solid].bands != 0 {
            self.sheet.tally.post(Account::Begun.word(name), 1);
        }
        // Two tiles that are met at once are one bumper.
        let may_kick = self.kicked.dot(bond.chief.normal) < 0.9;
        let (rules, mut their_fate) = (&scenery.rules, their_kind);
        for (index, rule) in rules.all.iter().enumerate() {
            let selects = |kind: u32, side| rules.fate(kind, index, side) & SELECTED != 0;
            let applies =
                rule.of_bodies == 0 && rule.subjects & subject != 0 && (rule.name == NONE || rule.name == name);
            let first = applies && selects(me.kind() as u32, 0) && (subject & WALLS != 0 || selects(their_kind, 1));
            let second = applies && subject == PARTICLES && selects(me.kind() as u32, 1) && selects(their_kind, 0);
            for side in (0..2).filter(|&side| [first, second][side]) {
                let fate = rules.fate(self.fate.kind() as u32, index, side);
                self.fate.status = (self.fate.status & !KIND_MASK) | (fate & KIND_MASK);
                self.removed |= fate & REMOVED != 0;
            }
            if first && subject & SOLIDS != 0 {
                their_fate = rules.solid_fate(their_fate, index, 1);
            }
            if (first || second) && rule.kick != 0.0 && may_kick {
                self.kicked = bond.chief.normal;
                self.fate.velocity = snap2(self.fate.velocity - bond.chief.normal * rule.kick);
            }
            if (first || second) && leads && rule.counter != NONE {
                self.sheet.tally.post(scenery.ledger.counters + rule.counter, rule.amount.into());
            }
        }
        if their_fate != their_kind {
            self.sheet.changes.push((solid as u32, their_fate));
        }
    }

    fn land(mut self) {
        let Observer { step, gathered, slot, .. } = self.observer;
        let moved = &gathered.discs[slot];
        if self.removed && !moved.is_gone() {
            self.sheet.tally.count(Counter::Removed, 1);
            self.fate.radius = 0.0;
        }
        if self.fate.is_gone() && step.params.event_layers != 0 {
            self.sheet.records.push(Record::leaving(step.params, LEFT, step.index, step.bounds[slot].id, moved));
        }
        if self.fate != *moved && !moved.is_gone() {
            cap_speed(step.params, &mut self.fate, &mut self.sheet.tally);
            self.sheet.escaped |= has_escaped(step.params, &self.fate, &step.bounds[slot]);
            self.sheet.landed.push((slot as u32, self.fate));
        }
    }
}
