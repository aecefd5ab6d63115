//! A substep's third pass, which runs only for events, rules, sensors and sinks. It finds the contacts that begin and
//! end, and applies the rules. Twin of `shaders/watch/watch.wgsl`.

use glam::Vec2;

use super::Substep;
use super::chunk::TaskScratch;
use super::contact_status::{ContactStatus, Observer};
use super::motion::{cap_speed, has_escaped};
use super::resolve::Gathered;
use super::rows::{PADDING, RowChunk};
use crate::layout::colliders::{ColliderStat, NONE};
use crate::layout::events::{
    BEGAN, ENDED, EventRecord, LEFT, RULE_REMOVES, RULE_SELECTS, SUBJECT_BODIES, SUBJECT_COLLIDERS, SUBJECT_PARTICLES,
    SUBJECT_WALLS,
};
use crate::layout::lists::{PRIMITIVE, WALL};
use crate::layout::particle::{Disc, KIND_MASK};
use crate::layout::stats::Counter;
use crate::math::{LANES, flush_tiny2};
use crate::world::view::key_of;

/// A particle's contact with one party: a particle, a wall, or all the listed features of an obstacle.
#[derive(Clone, Copy, Default)]
struct PairState {
    /// A slot, a wall, or [`PRIMITIVE`] plus the number of an obstacle.
    party: u32,
    was_active: bool,
    /// The sighting that begins it, or that was active.
    chief: ContactStatus,
    /// The least gap as the substep ends, and its row.
    gap: f32,
    row: usize,
}

/// One particle's way through the pass.
struct Watcher<'a> {
    observer: Observer<'a>,
    scratch: &'a mut TaskScratch,
    /// What the rules have made of it so far.
    fate: Disc,
    removed: bool,
    /// The normal of the last contact that kicked it.
    kicked: Vec2,
}

pub(super) fn detect_events_in(step: &Substep, gathered: &Gathered, mut rows: RowChunk, scratch: &mut TaskScratch) {
    let (params, is_primitive) = (step.params, |neighbour: &u32| (PRIMITIVE..WALL).contains(neighbour));
    let everything = params.watched & (SUBJECT_PARTICLES | SUBJECT_WALLS) != 0 || params.event_layers != 0;
    for first in rows.groups() {
        let group = rows.rows_of(first);
        if !everything && !rows.neighbours[group.clone()].as_flattened().iter().any(is_primitive) {
            continue;
        }
        for slot in (first..step.discs.len().min(first + LANES)).filter(|&slot| !step.discs[slot].is_gone()) {
            let (observer, fate) = (Observer::new(step, gathered, slot), gathered.discs[slot]);
            Watcher { observer, scratch, fate, removed: false, kicked: Vec2::ZERO }
                .detect_events(&mut rows, group.clone());
        }
    }
}

impl Watcher<'_> {
    fn detect_events(mut self, rows: &mut RowChunk, group: std::ops::Range<usize>) {
        let (step, slot) = (self.observer.step, self.observer.slot);
        let mut pair_state = PairState { party: NONE, ..PairState::default() };
        for row in group.start..=group.end {
            let neighbour = if row < group.end { rows.neighbours[row][slot % LANES] } else { PADDING };
            let is_primitive = (PRIMITIVE..WALL).contains(&neighbour);
            let party = if is_primitive { PRIMITIVE + step.colliders.collider_of(neighbour) } else { neighbour };
            if party != pair_state.party {
                if (pair_state.was_active || pair_state.chief.touches) && self.settle(&pair_state) {
                    rows.active[pair_state.row][slot % LANES] = true;
                }
                pair_state = PairState { party, gap: f32::MAX, ..PairState::default() };
            }
            if neighbour == PADDING {
                break;
            }
            let active = std::mem::take(&mut rows.active[row][slot % LANES]);
            let Some(status) = self.observer.contact_status(neighbour, active) else { continue };
            if active || (!pair_state.was_active && status.outranks(&pair_state.chief)) {
                (pair_state.chief, pair_state.was_active) = (status, active);
            }
            if status.gap < pair_state.gap {
                (pair_state.gap, pair_state.row) = (status.gap, row);
            }
        }
        self.land();
    }

    /// Acts on a bond that was active or has just touched. Returns whether it is active now.
    fn settle(&mut self, pair_state: &PairState) -> bool {
        let Observer { step, slot, me, .. } = self.observer;
        let (params, chief, began) = (step.params, &pair_state.chief, !pair_state.was_active);
        let lasts = pair_state.gap <= params.release_gap;
        let (id, other) = (step.bounds[slot].id, key_of(step.bounds, pair_state.party));
        if began {
            self.begin(pair_state, id < other);
        }
        let layers = (step.surfaces[me.kind()].layers | chief.layers) & 0xffff | 0x1_0000;
        if (began || !lasts) && id < other && layers & params.event_layers != 0 {
            let (normal, offset) =
                if began { (chief.normal, chief.offset) } else { (chief.last_normal, self.observer.travel) };
            self.scratch.records.push(EventRecord {
                flags: BEGAN * u32::from(began) + ENDED * u32::from(!lasts),
                substep: step.index,
                id,
                other,
                point: flush_tiny2(me.position.as_vec2() * params.step + (offset + normal * chief.radius)),
                normal: flush_tiny2(normal),
                time: if began { chief.time } else { 0.0 },
                speed: if began { chief.speed } else { 0.0 },
                impulse: if began { chief.impulse } else { 0.0 },
            });
        }
        lasts
    }

    /// Applies the rules to a new contact. Of two particles, the one that `leads` adds to the counters.
    fn begin(&mut self, pair_state: &PairState, leads: bool) {
        let Observer { step, me, .. } = self.observer;
        let (tables, collider) = (step.colliders.tables, pair_state.party.wrapping_sub(PRIMITIVE) as usize);
        let (subject, name, their_kind) = match pair_state.party {
            ..PRIMITIVE => (SUBJECT_PARTICLES, NONE, step.discs[pair_state.party as usize].kind() as u32),
            PRIMITIVE..WALL => (
                SUBJECT_COLLIDERS | (SUBJECT_BODIES * u32::from(tables.colliders[collider].body != NONE)),
                tables.colliders[collider].name,
                step.colliders.kinds[collider],
            ),
            _ => (1 << (pair_state.party - WALL), NONE, 0),
        };
        self.removed |= subject & SUBJECT_COLLIDERS != 0 && tables.colliders[collider].is_sink != 0;
        if name != NONE && tables.colliders[collider].bands != 0 {
            self.scratch.stats.accumulate(ColliderStat::Begun.word(name), 1);
        }
        // Two tiles that are met at once are one bumper.
        let may_kick = self.kicked.dot(pair_state.chief.normal) < 0.9;
        let (rules, mut their_fate) = (&tables.rules, their_kind);
        for (index, rule) in rules.all.iter().enumerate() {
            let selects = |kind: u32, side| rules.effect(kind, index, side) & RULE_SELECTS != 0;
            let applies =
                rule.of_bodies == 0 && rule.subjects & subject != 0 && (rule.name == NONE || rule.name == name);
            let first =
                applies && selects(me.kind() as u32, 0) && (subject & SUBJECT_WALLS != 0 || selects(their_kind, 1));
            let second =
                applies && subject == SUBJECT_PARTICLES && selects(me.kind() as u32, 1) && selects(their_kind, 0);
            for side in (0..2).filter(|&side| [first, second][side]) {
                let fate = rules.effect(self.fate.kind() as u32, index, side);
                self.fate.status = (self.fate.status & !KIND_MASK) | (fate & KIND_MASK);
                self.removed |= fate & RULE_REMOVES != 0;
            }
            if first && subject & SUBJECT_COLLIDERS != 0 {
                their_fate = rules.collider_kind_after(their_fate, index, 1);
            }
            if (first || second) && rule.kick != 0.0 && may_kick {
                self.kicked = pair_state.chief.normal;
                self.fate.velocity = flush_tiny2(self.fate.velocity - pair_state.chief.normal * rule.kick);
            }
            if (first || second) && leads && rule.counter != NONE {
                self.scratch.stats.accumulate(tables.accumulators.counters + rule.counter, rule.amount.into());
            }
        }
        if their_fate != their_kind {
            self.scratch.changes.push((collider as u32, their_fate));
        }
    }

    fn land(mut self) {
        let Observer { step, gathered, slot, .. } = self.observer;
        let moved = &gathered.discs[slot];
        if self.removed && !moved.is_gone() {
            self.scratch.stats.count(Counter::Removed, 1);
            self.fate.radius = 0.0;
        }
        if self.fate.is_gone() && step.params.event_layers != 0 {
            self.scratch.records.push(EventRecord::leaving(step.params, LEFT, step.index, step.bounds[slot].id, moved));
        }
        if self.fate != *moved && !moved.is_gone() {
            cap_speed(step.params, &mut self.fate, &mut self.scratch.stats);
            self.scratch.escaped |= has_escaped(step.params, &self.fate, &step.bounds[slot]);
            self.scratch.landed.push((slot as u32, self.fate));
        }
    }
}
