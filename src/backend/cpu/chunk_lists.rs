//! The CPU's neighbour lists. Each chunk of slots, a compact patch of the world, lists its own pairs once each. The few
//! pairs that span two chunks are in both, with equal histories, so that no task writes another's data.
//!
//! Most listed pairs do not touch, so they are in two tiers. The broad phase fills the *reserve*. A cheap test in each
//! substep promotes those that may touch to the *contacts*, which are sorted and have history, and outlast a rebuild.

use std::ops::Range;
use std::sync::OnceLock;

use super::adjacency::Adjacency;
use super::pair_list::{Extras, Pair, PairList, reversed};
use crate::backend::tasks::{CHUNK, allocated_bytes};
use crate::layout::lists::{Entry, PRIMITIVE, WALL};
use crate::layout::particle::{Bound, Disc};
use crate::world::state::State;
use crate::world::view::key_of;

#[derive(Debug)]
pub(super) struct ChunkLists {
    pub slots: Range<usize>,
    /// In order of [`contact_key`].
    pub contacts: PairList,
    /// In no order. It may repeat a pair of `contacts`.
    pub reserve: Vec<[u32; 2]>,
    /// These two are in order of slot, and then of neighbour.
    pub primitives: PairList,
    pub walls: PairList,
    /// Where each slot's primitives start, and then where the last one's end. Empty if there are none.
    primitive_starts: Vec<u32>,
    /// Each particle's own list, without the reserve and with it. Each is built only if something asks.
    adjacencies: [OnceLock<Adjacency>; 2],
    outsiders: OnceLock<Vec<u32>>,
}

/// The sum of a pair's ids. In this order any one particle meets its neighbours in order of id, which is the order in
/// which its contacts must be summed.
#[inline]
pub(super) fn contact_key(bounds: &[Bound], [a, b]: [u32; 2]) -> u32 {
    bounds[a as usize].id + bounds[b as usize].id
}

impl ChunkLists {
    /// `pairs` may be of any kind, in any order, and have either end first. Their keys are ignored.
    pub fn new(slots: Range<usize>, pairs: impl IntoIterator<Item = Pair>, extras: Extras, bounds: &[Bound]) -> Self {
        let [mut contacts, mut primitives, mut walls] = [const { Vec::new() }; 3];
        for pair @ Pair { ends: ends @ [a, b], history, .. } in pairs {
            match b {
                WALL.. => walls.push(pair),
                PRIMITIVE.. => primitives.push(pair),
                _ if a < b => contacts.push(Pair { key: contact_key(bounds, ends), ..pair }),
                _ => contacts.push(Pair {
                    key: contact_key(bounds, ends),
                    ends: [b, a],
                    history: reversed(history),
                    ..pair
                }),
            }
        }
        contacts.sort_unstable_by_key(|pair| pair.key);
        primitives.sort_unstable_by_key(|pair| pair.ends);
        walls.sort_unstable_by_key(|pair| pair.ends);
        let [contacts, primitives, walls] = [contacts, primitives, walls].map(|pairs| PairList::new(extras, &pairs));
        let (reserve, primitive_starts, adjacencies, outsiders) = Default::default();
        let mut lists = Self { slots, contacts, reserve, primitives, walls, primitive_starts, adjacencies, outsiders };
        lists.index_primitives();
        lists
    }

    /// The lists of a state, in which each pair has an entry at both ends.
    pub fn all_of(state: &State, extras: Extras) -> Vec<Self> {
        let chunk_at = |first: usize| {
            let slots = first..state.discs.len().min(first + CHUNK);
            let pairs = slots.clone().flat_map(|slot| {
                let entries =
                    state.lists.of(slot).iter().filter(move |it| !(first..slot).contains(&(it.neighbour as usize)));
                entries.map(move |&Entry { neighbour, history, active }| Pair {
                    key: 0,
                    ends: [slot as u32, neighbour],
                    history,
                    active: active != 0,
                })
            });
            Self::new(slots, pairs, extras, &state.bounds)
        };
        (0..state.discs.len()).step_by(CHUNK).map(chunk_at).collect()
    }

    /// The pairs that have state, and whose first end is this chunk's: over all chunks, each once.
    pub fn own_pairs(&self) -> impl Iterator<Item = Pair> {
        let lists = [&self.contacts, &self.primitives, &self.walls].into_iter();
        let with_state =
            lists.flat_map(|list| (0..list.len()).filter(|&at| list.has_state(at)).map(|at| list.get(at, 0)));
        with_state.filter(|pair| self.slots.contains(&(pair.ends[0] as usize)))
    }

    /// Starts a rebuild: empties the reserve, and drops the contacts with no state or with a particle that is gone.
    pub fn restart(&mut self, discs: &[Disc]) {
        let Self { contacts, .. } = self;
        let mut picks = Vec::new();
        pick(&mut picks, contacts.len(), |at| {
            contacts.has_state(at)
                & !contacts.ends[at].iter().fold(false, |gone, &end| gone | discs[end as usize].is_gone())
        });
        contacts.keep(&picks);
        self.reserve.clear();
        self.changed();
    }

    /// As [`restart`](Self::restart), for only the pairs of some slots.
    pub fn forget(&mut self, is_chosen: &[bool], discs: &[Disc]) {
        let Self { contacts, reserve, .. } = self;
        let has_one = |&[a, b]: &[u32; 2]| is_chosen[a as usize] | is_chosen[b as usize];
        if contacts.pairs().iter().chain(&*reserve).any(has_one) {
            let mut picks = Vec::new();
            pick(&mut picks, contacts.len(), |at| {
                let is_whole = || contacts.ends[at].iter().all(|&end| !discs[end as usize].is_gone());
                !has_one(&contacts.ends[at]) || (contacts.has_state(at) && is_whole())
            });
            contacts.keep(&picks);
            reserve.retain(|ends| !has_one(ends));
            self.changed();
        }
    }

    /// Moves the contacts with no state to the reserve, if they are many.
    pub fn demote(&mut self, picks: &mut Vec<u32>) {
        let Self { contacts, reserve, .. } = self;
        if 5 * contacts.sprung() < 4 * contacts.len() {
            pick(picks, contacts.len(), |at| !contacts.has_state(at));
            reserve.extend(picks.iter().map(|&at| contacts.ends[at as usize]));
            pick(picks, contacts.len(), |at| contacts.has_state(at));
            contacts.keep(picks);
            self.changed();
        }
    }

    /// Call this after changing a list's pairs.
    pub fn changed(&mut self) {
        (self.adjacencies, self.outsiders) = Default::default();
    }

    pub fn index_primitives(&mut self) {
        self.primitive_starts.clear();
        if self.primitives.len() > 0 {
            for (at, &[slot, _]) in (0..).zip(self.primitives.pairs()) {
                self.primitive_starts.resize(slot as usize - self.slots.start + 1, at);
            }
            self.primitive_starts.resize(self.slots.len() + 1, self.primitives.len() as u32);
        }
    }

    /// The positions of a slot's entries in `primitives`.
    #[inline]
    pub fn primitive_range(&self, slot: usize) -> Range<usize> {
        let ends = self.primitive_starts.get(slot - self.slots.start..).unwrap_or_default();
        if let [start, end, ..] = *ends { start as usize..end as usize } else { 0..0 }
    }

    #[inline]
    pub fn primitives_of(&self, slot: usize) -> impl Iterator<Item = u32> + Clone {
        self.primitives.ends[self.primitive_range(slot)].iter().map(|&[_, primitive]| primitive)
    }

    /// Each particle's contacts, primitives and walls.
    pub fn adjacency(&self) -> &Adjacency {
        self.adjacencies[0].get_or_init(|| Adjacency::new(self, &[]))
    }

    /// The other chunks' particles that are in the contacts or the reserve.
    pub fn outsiders(&self) -> &[u32] {
        self.outsiders.get_or_init(|| {
            let ends = self.contacts.pairs().iter().chain(&self.reserve).flatten();
            ends.copied().filter(|&slot| !self.slots.contains(&(slot as usize))).collect()
        })
    }

    /// Appends a particle's whole neighbour list, as a GPU has it.
    pub fn append_entries(&self, slot: usize, bounds: &[Bound], list: &mut Vec<Entry>) {
        let (adjacency, first) = (self.adjacencies[1].get_or_init(|| Adjacency::new(self, &self.reserve)), list.len());
        list.extend(adjacency.of(slot).iter().map(|&end| self.entry(end)));
        // The sort is stable, so a contact stays before its repeat in the reserve.
        list[first..].sort_by_key(|entry| key_of(bounds, entry.neighbour));
        let mut last = None;
        list.extract_if(first.., |entry| last.replace(entry.neighbour) == Some(entry.neighbour)).for_each(drop);
    }

    /// The length of the longest list, or zero if there are too few pairs for that to matter.
    pub fn longest(&self) -> u32 {
        if self.reserve.len() > 16 * CHUNK { Adjacency::new(self, &self.reserve).longest() } else { 0 }
    }

    pub fn bytes(&self) -> usize {
        [&self.contacts, &self.primitives, &self.walls].map(PairList::bytes).iter().sum::<usize>()
            + allocated_bytes(&self.reserve)
            + allocated_bytes(&self.primitive_starts)
            + self.outsiders.get().map_or(0, allocated_bytes)
            + self.adjacencies.iter().filter_map(OnceLock::get).map(Adjacency::bytes).sum::<usize>()
    }
}

/// Sets `picks` to the positions under `count` that are wanted, with no branch that could mispredict.
#[inline]
fn pick(picks: &mut Vec<u32>, count: usize, is_wanted: impl Fn(usize) -> bool) {
    picks.resize(count, 0);
    let mut kept = 0;
    for at in 0..count {
        picks[kept] = at as u32;
        kept += usize::from(is_wanted(at));
    }
    picks.truncate(kept);
}
