//! Reading a state by id, so that what is read does not depend on a back end's slots or on how it built its lists.

use xxhash_rust::xxh3::Xxh3;

use super::disc::Disc;
use super::params::Params;
use super::state::{Bound, Entry, ListSource, State, WALL, wall_gap};

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub discs: &'a [Disc],
    pub bounds: &'a [Bound],
    pub lists: &'a dyn ListSource,
}

/// The id of a neighbour; a wall keeps its number.
#[inline]
pub(crate) fn id_of(bounds: &[Bound], neighbour: u32) -> u32 {
    bounds.get(neighbour as usize).map_or(neighbour, |bound| bound.id)
}

impl View<'_> {
    /// The slot of each id.
    pub fn slots(self) -> Vec<u32> {
        let mut slots = vec![0; self.bounds.len()];
        for (slot, bound) in self.bounds.iter().enumerate() {
            slots[bound.id as usize] = slot as u32;
        }
        slots
    }

    /// Visits each slot in order of id, with the entries that `keep` wants. Their neighbours are given as ids.
    fn visit(self, keep: impl Fn(&Disc, &Entry) -> bool, mut visit: impl FnMut(usize, &[Entry])) {
        let mut list = Vec::new();
        for slot in self.slots().into_iter().map(|slot| slot as usize) {
            list.clear();
            self.lists.append(slot, &mut list);
            list.retain(|entry| keep(&self.discs[slot], entry));
            list.iter_mut().for_each(|entry| entry.neighbour = id_of(self.bounds, entry.neighbour));
            visit(slot, &list);
        }
    }

    /// The same state with each particle in the slot of its id, and only the entries that `keep` wants.
    pub fn by_id(self, keep: impl Fn(&Disc, &Entry) -> bool) -> State {
        let mut sorted = State::default();
        sorted.lists.starts.push(0);
        self.visit(keep, |slot, list| {
            sorted.lists.entries.extend_from_slice(list);
            sorted.lists.starts.push(sorted.lists.entries.len() as u32);
            sorted.discs.push(self.discs[slot]);
            sorted.bounds.push(self.bounds[slot]);
        });
        sorted
    }

    /// The state by id, with only the contacts that bear on the future.
    pub fn canonical(self, params: &Params) -> State {
        self.by_id(|disc, entry| self.matters(params, disc, entry))
    }

    /// A hash of the canonical state.
    pub fn hash(self, params: &Params) -> String {
        let mut hasher = Xxh3::new();
        self.visit(
            |disc, entry| self.matters(params, disc, entry),
            |slot, list| {
                hasher.update(bytemuck::bytes_of(&self.discs[slot]));
                hasher.update(&(list.len() as u32).to_le_bytes());
                hasher.update(bytemuck::cast_slice(list));
            },
        );
        format!("{:016x}", hasher.digest())
    }

    /// The ids of every pair of particles that touch, lower id first, sorted. The lists must be fresh.
    pub fn touching(self, params: &Params) -> Vec<[u64; 2]> {
        let mut pairs = Vec::new();
        self.visit(
            |disc, entry| entry.neighbour < WALL && self.overlaps(params, disc, entry.neighbour),
            |slot, list| {
                let (id, others) = (self.bounds[slot].id, list.iter().map(|entry| entry.neighbour));
                pairs.extend(others.filter(|&other| id < other).map(|other| [id.into(), other.into()]));
            },
        );
        pairs
    }

    /// The solver forgets a contact that is apart when a substep begins.
    fn matters(self, params: &Params, disc: &Disc, entry: &Entry) -> bool {
        entry.remembers() && self.overlaps(params, disc, entry.neighbour)
    }

    /// Whether a particle overlaps a neighbour, by the same arithmetic as the solver's.
    fn overlaps(self, params: &Params, disc: &Disc, neighbour: u32) -> bool {
        let Some(other) = self.discs.get(neighbour as usize) else {
            return !disc.is_gone() && wall_gap(params, disc, neighbour - WALL) <= 0.0;
        };
        let touch = disc.radius + other.radius;
        let apart = params.separation(disc.position, other.position);
        !disc.is_gone() && !other.is_gone() && apart.length_squared() <= touch * touch
    }
}
