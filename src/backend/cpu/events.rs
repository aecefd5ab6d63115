//! Event detection: the pass after resolve, which runs only with events, rules, sensors or sinks. It finds the contacts
//! that begin and end, and applies the rules. Twin of `shaders/events/detect.wgsl`.

use glam::Vec2;

use super::Substep;
use super::adjacency::End;
use super::body::Pass;
use super::chunk::TaskScratch;
use super::chunk_lists::ChunkLists;
use super::claims::Claims;
use super::contact_status::{ContactStatus, Observer};
use super::motion::{cap_speed, has_escaped};
use super::resolve::Gathered;
use crate::layout::colliders::{ColliderStat, GONE, NONE};
use crate::layout::events::{
    BEGAN, ENDED, EventRecord, LEFT, RULE_REMOVES, RULE_SELECTS, SUBJECT_BODIES, SUBJECT_COLLIDERS, SUBJECT_PARTICLES,
    SUBJECT_WALLS, rank_of,
};
use crate::layout::impacts::HUB;
use crate::layout::lists::{PRIMITIVE, WALL};
use crate::layout::particle::{Disc, KIND_MASK};
use crate::layout::stats::Counter;
use crate::math::flush_tiny2;
use crate::world::view::key_of;

/// A particle's contact with one party: a particle, a wall, or all the listed primitives of one collider.
#[derive(Clone, Copy, Default)]
struct PairState {
    /// A slot, a wall, or [`PRIMITIVE`] plus a collider's index.
    party: u32,
    was_active: bool,
    /// The status of the entry that was active, or else of the one that begins the contact.
    primary: ContactStatus,
    /// The smallest gap as the substep ends, and the entry that has it.
    gap: f32,
    end: End,
}

/// The pass's state for one particle.
struct Detector<'a> {
    observer: Observer<'a>,
    /// In the claims pass, nothing is written but these.
    claims: &'a Claims,
    is_claiming: bool,
    scratch: &'a mut TaskScratch,
    /// The particle, with the rules applied so far.
    updated: Disc,
    removed: bool,
    /// The normal of the last contact that kicked the particle.
    kick_normal: Vec2,
}

pub(super) fn detect_events_in(
    step: &Substep,
    gathered: &Gathered,
    (pass, claims): (Pass, &Claims),
    lists: &mut ChunkLists,
    scratch: &mut TaskScratch,
) {
    let params = step.params;
    let everything = params.event_subjects & (SUBJECT_PARTICLES | SUBJECT_WALLS) != 0 || params.event_layers != 0;
    let mut slots: Vec<usize> = if everything {
        lists.slots.clone().collect()
    } else {
        lists.primitives.pairs().iter().map(|&[slot, _]| slot as usize).collect()
    };
    slots.dedup();
    let mut ends = Vec::new();
    for slot in slots.into_iter().filter(|&slot| !step.discs[slot].is_gone()) {
        ends.clear();
        if everything {
            ends.extend_from_slice(lists.adjacency().of(slot));
        } else {
            ends.extend(lists.primitive_range(slot).map(End::of_primitive));
        }
        if ends.is_empty() && !gathered.discs[slot].is_gone() {
            continue;
        }
        let (observer, updated) = (Observer::new(step, gathered, slot), gathered.discs[slot]);
        let is_claiming = pass == Pass::Claims;
        Detector { observer, claims, is_claiming, scratch, updated, removed: false, kick_normal: Vec2::ZERO }
            .detect_events(lists, &ends);
    }
}

impl Detector<'_> {
    fn detect_events(mut self, lists: &mut ChunkLists, ends: &[End]) {
        let step = self.observer.step;
        let mut pair = PairState { party: NONE, ..PairState::default() };
        for end in ends.iter().copied().map(Some).chain([None]) {
            let neighbour = end.map_or(NONE, |end| lists.neighbour(end));
            let is_primitive = (PRIMITIVE..WALL).contains(&neighbour);
            let party = if is_primitive { PRIMITIVE + step.colliders.collider_of(neighbour) } else { neighbour };
            if party != pair.party {
                if (pair.was_active || pair.primary.touches) && self.finish_pair(&pair) {
                    *lists.active_mut(pair.end) = true;
                }
                pair = PairState { party, gap: f32::MAX, ..PairState::default() };
            }
            let Some(end) = end else { break };
            let flag = lists.active_mut(end);
            let active = *flag;
            *flag &= self.is_claiming;
            let Some(status) = self.observer.contact_status(neighbour, active) else { continue };
            if active || (!pair.was_active && status.outranks(&pair.primary)) {
                (pair.primary, pair.was_active) = (status, active);
            }
            if status.gap < pair.gap {
                (pair.gap, pair.end) = (status.gap, end);
            }
        }
        if !self.is_claiming {
            self.store_result();
        }
    }

    /// Applies rules and records events for an active or newly touching pair. Returns whether to mark it active.
    fn finish_pair(&mut self, pair: &PairState) -> bool {
        let Observer { step, slot, me, .. } = self.observer;
        let (params, primary, began) = (step.params, &pair.primary, !pair.was_active);
        let lasts = pair.gap <= params.release_gap;
        let (id, other) = (step.bounds[slot].id, key_of(step.bounds, pair.party));
        if began {
            let is_hub =
                |party: u32| self.observer.gathered.choices.get(party as usize).is_none_or(|choice| choice & HUB != 0);
            let was_overlapping = primary.time == 0.0 && primary.impulse == 0.0;
            let rank = rank_of(primary.time, was_overlapping || (is_hub(slot as u32) && is_hub(pair.party)), id, other);
            if !self.is_claiming && self.claims.forestall([slot as u32, pair.party], rank) {
                return false;
            }
            self.apply_rules(pair, id < other, rank);
        }
        if self.is_claiming {
            return false;
        }
        let layers = (step.surfaces[me.kind()].layers | primary.layers) & 0xffff | 0x1_0000;
        if (began || !lasts) && id < other && layers & params.event_layers != 0 {
            let (normal, offset) =
                if began { (primary.normal, primary.offset) } else { (primary.last_normal, self.observer.travel) };
            self.scratch.records.push(EventRecord {
                flags: BEGAN * u32::from(began) + ENDED * u32::from(!lasts),
                substep: step.index,
                id,
                other,
                point: flush_tiny2(me.position.as_vec2() * params.step + (offset + normal * primary.radius)),
                normal: flush_tiny2(normal),
                time: if began { primary.time } else { 0.0 },
                speed: if began { primary.speed } else { 0.0 },
                impulse: if began { primary.impulse } else { 0.0 },
            });
        }
        lasts
    }

    /// Applies the rules to a new contact. Of two particles, only the one that `leads` (the lower id) adds to counters.
    fn apply_rules(&mut self, pair: &PairState, leads: bool, rank: u32) {
        let Observer { step, me, slot, .. } = self.observer;
        let (tables, collider) = (step.colliders.tables, pair.party.wrapping_sub(PRIMITIVE) as usize);
        let (subject, name, their_kind) = match pair.party {
            ..PRIMITIVE => (SUBJECT_PARTICLES, NONE, step.discs[pair.party as usize].kind() as u32),
            PRIMITIVE..WALL => (
                SUBJECT_COLLIDERS | (SUBJECT_BODIES * u32::from(tables.colliders[collider].body != NONE)),
                tables.colliders[collider].name,
                step.colliders.kinds[collider],
            ),
            _ => (1 << (pair.party - WALL), NONE, 0),
        };
        self.removed |= subject & SUBJECT_COLLIDERS != 0 && tables.colliders[collider].is_sink != 0;
        if !self.is_claiming && name != NONE && tables.colliders[collider].bands != 0 {
            self.scratch.stats.accumulate(ColliderStat::Begun.word(name), 1);
        }
        // Kick once for contacts with similar normals, so that two tiles hit together act as one bumper.
        let may_kick = self.kick_normal.dot(pair.primary.normal) < 0.9 && !step.is_pinned(me);
        let (rules, mut their_new_kind) = (&tables.rules, their_kind);
        for (index, rule) in rules.all.iter().enumerate() {
            let selects = |kind: u32, side| rules.effect(kind, index, side) & RULE_SELECTS != 0;
            let applies =
                rule.of_bodies == 0 && rule.subjects & subject != 0 && (rule.name == NONE || rule.name == name);
            let first =
                applies && selects(me.kind() as u32, 0) && (subject & SUBJECT_WALLS != 0 || selects(their_kind, 1));
            let second =
                applies && subject == SUBJECT_PARTICLES && selects(me.kind() as u32, 1) && selects(their_kind, 0);
            for side in (0..2).filter(|&side| [first, second][side]) {
                let effect = rules.effect(self.updated.kind() as u32, index, side);
                self.updated.status = (self.updated.status & !KIND_MASK) | (effect & KIND_MASK);
                self.removed |= effect & RULE_REMOVES != 0;
                if self.is_claiming && effect & RULE_REMOVES != 0 {
                    self.claims.claim(slot as u32, rank);
                }
            }
            if first && subject & SUBJECT_COLLIDERS != 0 {
                their_new_kind = rules.collider_kind_after(their_new_kind, index, 1);
            }
            if (first || second) && rule.kick != 0.0 && may_kick {
                self.kick_normal = pair.primary.normal;
                self.updated.velocity = flush_tiny2(self.updated.velocity - pair.primary.normal * rule.kick);
            }
            if (first || second) && leads && !self.is_claiming && rule.counter != NONE {
                self.scratch.stats.accumulate(tables.accumulators.counters + rule.counter, rule.amount.into());
            }
        }
        if self.is_claiming && their_new_kind == GONE {
            self.claims.claim(pair.party, rank);
        } else if !self.is_claiming && their_new_kind != their_kind {
            self.scratch.changes.push((collider as u32, their_new_kind));
        }
    }

    fn store_result(mut self) {
        let Observer { step, gathered, slot, .. } = self.observer;
        let moved = &gathered.discs[slot];
        if self.removed && !moved.is_gone() {
            self.scratch.stats.count(Counter::Removed, 1);
            self.updated.radius = 0.0;
        }
        if self.updated.is_gone() && step.params.event_layers != 0 {
            self.scratch.records.push(EventRecord::leaving(step.params, LEFT, step.index, step.bounds[slot].id, moved));
        }
        if self.updated != *moved && !moved.is_gone() {
            cap_speed(step.params, &mut self.updated, &mut self.scratch.stats);
            self.scratch.escaped |= has_escaped(step.params, &self.updated, &step.bounds[slot]);
            self.scratch.results.push((slot as u32, self.updated));
        }
    }
}
