//! Reading a state by id, so that what is read does not depend on a back end's slots or on how it built its lists.

use xxhash_rust::xxh3::Xxh3;

use super::disc::Disc;
use super::params::Params;
use super::state::{Bound, Entry, FEATURE, ListSource, Memory, State, WALL, wall_gap};
use crate::cpu::feature::Solids;

/// Every id is less, so a feature or a wall with these bits set sorts after every particle.
pub(crate) const PAST_IDS: u32 = 0x7000_0000;

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub discs: &'a [Disc],
    pub bounds: &'a [Bound],
    pub lists: &'a dyn ListSource,
}

/// A state together with what it takes to tell which of its entries touch.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub view: View<'a>,
    pub params: &'a Params,
    pub solids: Solids<'a>,
}

/// What a list is sorted by: a particle's id, or else the neighbour's number with [`PAST_IDS`].
#[inline]
pub(crate) fn key_of(bounds: &[Bound], neighbour: u32) -> u32 {
    bounds.get(neighbour as usize).map_or(neighbour | PAST_IDS, |bound| bound.id)
}

impl View<'_> {
    /// The slots that are not empty, in order of id.
    pub fn slots(self) -> Vec<u32> {
        let mut slots: Vec<u32> =
            (0..self.discs.len() as u32).filter(|&slot| !self.discs[slot as usize].is_gone()).collect();
        let id = |slot: u32| self.bounds[slot as usize].id as usize;
        if slots.iter().all(|&slot| id(slot) < slots.len()) {
            slots.clone().into_iter().for_each(|slot| slots[id(slot)] = slot);
        } else {
            slots.sort_unstable_by_key(|&slot| id(slot));
        }
        slots
    }

    /// Visits each slot with its entries as `keep` leaves them, but for those of particles that are gone.
    fn visit(self, slots: &[u32], keep: impl Fn(&Disc, &mut Entry) -> bool, mut visit: impl FnMut(usize, &[Entry])) {
        let mut list = Vec::new();
        for slot in slots.iter().map(|&slot| slot as usize) {
            list.clear();
            self.lists.append(slot, &mut list);
            let is_there =
                |entry: &Entry| self.discs.get(entry.neighbour as usize).is_none_or(|other| !other.is_gone());
            list.retain_mut(|entry| keep(&self.discs[slot], entry) && is_there(entry));
            visit(slot, &list);
        }
    }

    /// The same state with no empty slots, in order of id, and with only the entries that `keep` wants.
    pub fn by_id(self, keep: impl Fn(&Disc, &mut Entry) -> bool) -> State {
        let (slots, mut ranks, mut sorted) = (self.slots(), vec![0; self.discs.len()], State::default());
        (0..).zip(&slots).for_each(|(rank, &slot)| ranks[slot as usize] = rank);
        self.visit(&slots, keep, |slot, list| {
            let renamed = |entry: &Entry| Entry {
                neighbour: *ranks.get(entry.neighbour as usize).unwrap_or(&entry.neighbour),
                ..*entry
            };
            sorted.lists.entries.extend(list.iter().map(renamed));
            sorted.push(self.discs[slot], self.bounds[slot].id);
        });
        sorted
    }
}

impl Reading<'_> {
    /// The state by id, with only the contacts that bear on the future.
    pub fn canonical(self) -> State {
        self.view.by_id(|disc, entry| {
            if !self.matters(disc, entry) {
                entry.memory = Memory::default();
            }
            entry.remembers() || entry.active != 0
        })
    }

    /// A hash of the particles and their contacts' memories. An id under `next_id` that is gone counts as zeros.
    pub fn hasher(self, next_id: u32) -> Xxh3 {
        let (mut hasher, mut hashed, View { discs, bounds, .. }) = (Xxh3::new(), 0, self.view);
        let skip = |hasher: &mut Xxh3, ids: u32| (0..ids).for_each(|_| hasher.update(&[0; size_of::<Disc>() + 4]));
        self.view.visit(
            &self.view.slots(),
            |disc, entry| self.matters(disc, entry),
            |slot, list| {
                skip(&mut hasher, bounds[slot].id - hashed);
                hashed = bounds[slot].id + 1;
                hasher.update(bytemuck::bytes_of(&discs[slot]));
                hasher.update(&(list.len() as u32).to_le_bytes());
                for entry in list {
                    let name = bounds.get(entry.neighbour as usize).map_or(entry.neighbour, |bound| bound.id);
                    hasher.update(&name.to_le_bytes());
                    hasher.update(bytemuck::bytes_of(&entry.memory));
                }
            },
        );
        skip(&mut hasher, next_id - hashed);
        hasher.update(bytemuck::cast_slice(self.solids.kinds));
        hasher.update(bytemuck::cast_slice(self.solids.bodies));
        hasher
    }

    /// The ids of every pair of particles that touch, lower id first, sorted. The lists must be fresh.
    pub fn touching(self) -> Vec<[u64; 2]> {
        let (mut pairs, bounds) = (Vec::new(), self.view.bounds);
        self.view.visit(
            &self.view.slots(),
            |disc, entry| entry.neighbour < FEATURE && self.overlaps(disc, entry.neighbour),
            |slot, list| {
                let (id, others) = (bounds[slot].id, list.iter().map(|entry| key_of(bounds, entry.neighbour)));
                pairs.extend(others.filter(|&other| id < other).map(|other| [id.into(), other.into()]));
            },
        );
        pairs
    }

    /// The solver forgets a contact that is apart when a substep begins.
    fn matters(self, disc: &Disc, entry: &Entry) -> bool {
        entry.remembers() && self.overlaps(disc, entry.neighbour)
    }

    /// Whether a particle overlaps a neighbour that it collides with, by the same arithmetic as the solver's.
    fn overlaps(self, disc: &Disc, neighbour: u32) -> bool {
        let Self { params, solids, view } = self;
        match neighbour {
            ..FEATURE => {
                let (other, surfaces) = (&view.discs[neighbour as usize], &solids.scenery.surfaces);
                let touch = disc.radius + other.radius;
                params.separation(disc.position, other.position).length_squared() <= touch * touch
                    && surfaces[disc.kind()].meets(&surfaces[other.kind()])
            }
            FEATURE..WALL => {
                solids.blocking(params, disc, neighbour).is_some_and(|placed| placed.joined(disc.radius).is_some())
            }
            _ => wall_gap(params, disc, neighbour - WALL) <= 0.0,
        }
    }
}
