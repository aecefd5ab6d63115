//! Turns a back end's records into events: sorts them, filters them, and ends the contacts of whatever is removed.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;

use super::links::party_at;
use crate::common::sort::SortRarely;
use crate::layout::events::{BEGAN, BROKE, ENDED, EXPIRED, EventRecord, JOINT_BROKE, LEFT};
use crate::layout::lists::{PAST_IDS, PRIMITIVE, WALL};
use crate::planner::run::Run;
use crate::{Event, EventFilter, EventKind, Party, Side};

#[derive(Debug, Default)]
pub(super) struct EventLog {
    pub filter: EventFilter,
    /// The beginning of each contact that has not ended.
    active: BTreeMap<(Party, Party), Event>,
    /// The keys of `active`, swapped, for look-up by the second party.
    reversed: BTreeSet<(Party, Party)>,
    /// The events that the caller has not yet taken.
    pub events: Vec<Event>,
}

/// The party that a neighbour list's key stands for. The key must hold an obstacle's number, not a primitive's.
pub(super) fn party_of(key: u32) -> Party {
    match key ^ PAST_IDS {
        _ if key < PAST_IDS => Party::Particle(key.into()),
        wall @ WALL.. => Party::Wall(Side::ALL[(wall - WALL) as usize]),
        collider => Party::Obstacle((collider - PRIMITIVE) as usize),
    }
}

impl EventLog {
    pub fn new(filter: EventFilter, contacts: &[Event]) -> Self {
        let mut event_log = Self { filter, ..Self::default() };
        contacts.iter().for_each(|&begin| event_log.begin(begin));
        Self { events: Vec::new(), ..event_log }
    }

    pub fn contacts(&self) -> Vec<Event> {
        self.active.values().copied().collect()
    }

    /// Adds a frame's records. `time` converts a number of substeps since the frame began to a time in s.
    pub fn add_records(&mut self, records: &[EventRecord], Run { world, units, .. }: &Run, time: impl Fn(f64) -> f64) {
        // The order within a substep: expiries, breaks, contacts that begin (by time), removals, and contacts that end.
        let order = [(EXPIRED, 0.0), (BROKE, 0.0), (JOINT_BROKE, 0.0), (BEGAN, 0.0), (LEFT, 1.0), (ENDED, 1.0)];
        let mut steps = Vec::new();
        for record in records {
            let parts = order.into_iter().enumerate().filter(|(_, (flag, _))| record.flags & flag != 0);
            steps.extend(parts.map(|(rank, (flag, fraction))| {
                (rank, flag, if flag == BEGAN { record.time } else { fraction }, record)
            }));
        }
        steps.sort_unstable_by_key(|&(rank, _, fraction, record)| {
            (record.substep, rank, fraction.to_bits(), record.id, record.other)
        });

        for (_, flag, fraction, record) in steps {
            if flag == JOINT_BROKE {
                let point = units.origin + record.point.as_dvec2() * units.length;
                self.events.push(world.joint_break(record.id as usize, point, time(record.substep.into())));
                continue;
            }
            let to_world = |point: Vec2| (units.origin + point.as_dvec2() * units.length).into();
            let link = world.links.items.get(record.id as usize).filter(|_| flag == BROKE);
            let [a, b] = link.map_or_else(
                || [record.id, record.other].map(party_of),
                |link| [0, 1].map(|side| party_at(&world.links, link, side)),
            );
            let time = time(f64::from(record.substep) + f64::from(fraction));
            if flag == EXPIRED || flag == LEFT {
                self.end_all(a, time, Some(to_world(record.point)));
                continue;
            }
            let event = Event {
                time,
                kind: EventKind::Begin,
                a: a.min(b),
                b: a.max(b),
                point: to_world(record.point),
                normal: (if a < b { record.normal } else { Vec2::ZERO - record.normal }).as_dvec2().into(),
                speed: f64::from(record.speed) * units.speed(),
                impulse: f64::from(record.impulse) * units.speed() * units.mass,
                link: link.map(|link| link.id.into()),
                joint: None,
            };
            if flag == BROKE {
                self.events.push(Event {
                    kind: EventKind::Break,
                    point: world.wrap(event.point.into()).into(),
                    ..event
                });
            } else if flag == ENDED {
                self.end(event);
            } else if event.speed >= self.filter.least_speed && event.impulse >= self.filter.least_impulse {
                self.begin(event);
            }
        }
    }

    fn begin(&mut self, event: Event) {
        // A contact that an edit broke and restored does not begin again.
        if self.reversed.insert((event.b, event.a)) {
            self.active.insert((event.a, event.b), event);
            self.events.push(event);
        }
    }

    fn end(&mut self, event: Event) {
        if self.reversed.remove(&(event.b, event.a)) {
            self.active.remove(&(event.a, event.b));
            self.events.push(Event { kind: EventKind::End, speed: 0.0, impulse: 0.0, ..event });
        }
    }

    /// Ends every contact of something that has been removed: at `point`, or else where each began.
    pub fn end_all(&mut self, party: Party, time: f64, point: Option<[f64; 2]>) {
        let ended: Vec<Event> = self.contacts_of(party).collect();
        ended.into_iter().for_each(|begin| self.end(Event { time, point: point.unwrap_or(begin.point), ..begin }));
    }

    /// Ends every contact of the things that an edit has moved or removed, in order of the two parties.
    pub fn end_all_of(&mut self, parties: impl Iterator<Item = Party>, time: f64) {
        let mut ended: Vec<Event> = parties.flat_map(|party| self.contacts_of(party)).collect();
        ended.sort_rarely_by_key(|begin| (begin.a, begin.b));
        ended.into_iter().for_each(|begin| self.end(Event { time, ..begin }));
    }

    fn contacts_of(&self, party: Party) -> impl Iterator<Item = Event> {
        let all = (party, Party::Particle(0))..=(party, Party::Wall(Side::Top));
        let as_second = self.reversed.range(all.clone()).map(|&(b, a)| self.active[&(a, b)]);
        as_second.chain(self.active.range(all).map(|(_, &begin)| begin))
    }

    /// Ends the contacts that an edit has broken.
    pub fn end_unless(&mut self, time: f64, lasts: impl Fn(&Event) -> bool) {
        let broken: Vec<Event> = self.active.values().filter(|begin| !lasts(begin)).copied().collect();
        broken.into_iter().for_each(|begin| self.end(Event { time, ..begin }));
    }
}
