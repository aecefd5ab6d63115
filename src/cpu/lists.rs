//! Building neighbour lists: order the storage, bound each particle, find pairs, and carry each contact's memory over.
//! Twin of `shaders/lists/`.

use rayon::prelude::*;

use super::chunk::{CHUNK, ListChunk};
use super::held;
use super::math::larger;
use super::motion::{reach_of, span_of};
use crate::Result;
use crate::broad::{self, CpuSearch, Found, PAIR_SLACK, cells::Cells};
use crate::steer::ListPlan;
use crate::world::disc::Disc;
use crate::world::limits::check_pairs;
use crate::world::params::Params;
use crate::world::state::{Bound, Entry, Lists, Memory, State, WALL};

/// The builder's scratch space, kept to save allocating it.
pub(crate) struct ListBuilder {
    pub search: Box<dyn CpuSearch>,
    found: Vec<Found>,
    /// The old slot of each new one, if the storage has just been sorted.
    sources: Vec<u32>,
    /// For each chunk of old slots, the entries that remember something, with ids for neighbours. A gas has few.
    memories: Vec<Lists>,
}

impl ListBuilder {
    pub fn new(search: Box<dyn CpuSearch>) -> Self {
        Self { search, found: Vec::new(), sources: Vec::new(), memories: Vec::new() }
    }

    /// Rebuilds the state's lists, and with `sort` puts its storage in cell order. `spare` is as long as its discs.
    pub fn rebuild(
        &mut self,
        params: &Params,
        plan: &ListPlan,
        sort: bool,
        state: &mut State,
        spare: &mut Vec<Disc>,
    ) -> Result<()> {
        let domain = plan.domain(params);
        self.save_memories(state);
        self.sources.clear();
        if sort {
            let mut cells = Cells::default();
            cells.sort(&domain.grid(), state.discs.len(), |slot| Some(state.discs[slot].position));
            self.sources = cells.order;
            let sources = || self.sources.par_iter().with_min_len(CHUNK).map(|&source| source as usize);
            sources().map(|source| state.discs[source]).collect_into_vec(spare);
            std::mem::swap(&mut state.discs, spare);
            let ids: Vec<u32> = sources().map(|source| state.bounds[source].id).collect();
            state.bounds.iter_mut().zip(ids).for_each(|(bound, id)| bound.id = id);
        }
        state.bounds.par_chunks_mut(CHUNK).zip(state.discs.par_chunks(CHUNK)).for_each(|(bounds, discs)| {
            bounds.iter_mut().zip(discs).for_each(|(old, disc)| *old = bound(params, plan, disc, old.id));
        });

        self.search.build(&domain, &state.bounds);
        broad::query_all(&*self.search, &domain, &state.bounds, &mut self.found);
        check_pairs(self.found.iter().map(|found| found.pairs.len() as u64).sum(), params.count)?;

        self.scatter(params, state);
        self.link(state);
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        let memories: usize = self.memories.iter().map(|lists| held(&lists.starts) + held(&lists.entries)).sum();
        let pairs: usize = self.found.iter().map(|found| held(&found.pairs)).sum();
        memories + pairs + held(&self.sources) + self.search.bytes()
    }

    fn save_memories(&mut self, state: &State) {
        let (count, Lists { starts, entries }) = (state.discs.len(), &state.lists);
        self.memories.resize_with(count.div_ceil(CHUNK), Lists::default);
        self.memories.par_iter_mut().enumerate().for_each(|(chunk, saved)| {
            let slots = chunk * CHUNK..count.min((chunk + 1) * CHUNK);
            saved.starts.clear();
            saved.entries.clear();
            if !entries[starts[slots.start] as usize..starts[slots.end] as usize].iter().any(Entry::remembers) {
                return;
            }
            saved.starts.push(0);
            for slot in slots {
                let kept = state.lists.of(slot).iter().filter(|entry| entry.remembers());
                saved.entries.extend(kept.map(|entry| Entry { neighbour: state.id_of(entry.neighbour), ..*entry }));
                saved.starts.push(saved.entries.len() as u32);
            }
        });
    }

    /// Turns pairs into lists, in no order yet: count, scan, fill. Each thread owns a stretch of slots, and picks its
    /// own out of the batches of pairs that touch that stretch.
    fn scatter(&self, params: &Params, state: &mut State) {
        let (State { bounds, lists, .. }, count) = (state, params.count as usize);
        let stretch = count.div_ceil(rayon::current_num_threads()).max(4 * CHUNK);
        let span_of = |found: &Found| {
            let slots = found.pairs.as_flattened().iter();
            slots.fold((u32::MAX, 0), |(low, high), &slot| (low.min(slot), high.max(slot)))
        };
        let spans: Vec<_> = self.found.par_iter().map(span_of).collect();
        let batches_from = |first: usize| {
            let near =
                move |(_, (low, high)): &(_, &(u32, u32))| (*low as usize) < first + stretch && *high as usize >= first;
            self.found.iter().zip(&spans).filter(near).map(|(found, _)| &found.pairs)
        };

        lists.starts[1..].par_chunks_mut(stretch).enumerate().for_each(|(index, counts)| {
            let first = index * stretch;
            counts
                .iter_mut()
                .zip(&bounds[first..])
                .for_each(|(count, bound)| *count = walls_near(params, bound).count_ones());
            for pairs in batches_from(first) {
                for &slot in pairs.as_flattened() {
                    if let Some(count) = counts.get_mut((slot as usize).wrapping_sub(first)) {
                        *count += 1;
                    }
                }
            }
        });
        let mut total = 0;
        for start in &mut lists.starts {
            total += *start;
            *start = total;
        }
        if lists.entries.capacity() < total as usize {
            // Growing in place would copy the old entries, and double the room.
            lists.entries = Vec::new();
            lists.entries.reserve_exact(total as usize * 17 / 16);
        }
        lists.entries.resize(total as usize, Entry::default());

        ListChunk::split(lists, stretch).into_par_iter().for_each(|ListChunk { first, starts, entries }| {
            let mut cursors: Vec<u32> = starts[..starts.len() - 1].iter().map(|start| start - starts[0]).collect();
            let mut list = |slot: u32, neighbour: u32| {
                if let Some(cursor) = cursors.get_mut((slot as usize).wrapping_sub(first)) {
                    entries[*cursor as usize].neighbour = neighbour;
                    *cursor += 1;
                }
            };
            for pairs in batches_from(first) {
                for &[a, b] in pairs {
                    list(a, b);
                    list(b, a);
                }
            }
            for (slot, bound) in (first..).zip(&bounds[first..][..starts.len() - 1]) {
                let walls = walls_near(params, bound);
                if walls != 0 {
                    (0..4).filter(|side| walls & (1 << side) != 0).for_each(|side| list(slot as u32, WALL + side));
                }
            }
        });
    }

    /// Sorts each list by id, and gives each contact that was listed before its memory.
    fn link(&self, state: &mut State) {
        let bounds = &state.bounds[..];
        let id_of = |neighbour: u32| bounds.get(neighbour as usize).map_or(neighbour, |bound| bound.id);
        ListChunk::split(&mut state.lists, CHUNK).into_par_iter().for_each(|mut chunk| {
            // Padded, so that a short list can be read as a full row.
            let neighbours: Vec<u32> = chunk.entries.iter().map(|entry| entry.neighbour).chain([0; ROW]).collect();
            let ids: Vec<u32> = neighbours.iter().map(|&neighbour| id_of(neighbour)).collect();
            let mut start = 0;
            for slot in chunk.slots() {
                let list = chunk.list(slot);
                sort_into(list, &neighbours[start..], &ids[start..], id_of);
                start += list.len();

                let source = self.sources.get(slot).map_or(slot, |&source| source as usize);
                let saved = &self.memories[source / CHUNK];
                if saved.entries.is_empty() {
                    continue;
                }
                let mut olds = saved.of(source % CHUNK).iter().peekable();
                for entry in list {
                    let id = id_of(entry.neighbour);
                    while olds.next_if(|old| old.neighbour < id).is_some() {}
                    entry.memory = olds.next_if(|old| old.neighbour == id).map_or(Memory::default(), |old| old.memory);
                }
            }
        });
    }
}

/// Lists up to this long are sorted without a branch that depends on the ids.
const ROW: usize = 8;

/// Fills a list with its neighbours in order of id, and no memory. As on the GPU, a place is the count of lower ids.
#[inline]
fn sort_into(list: &mut [Entry], neighbours: &[u32], ids: &[u32], id_of: impl Fn(u32) -> u32) {
    let fresh = |neighbour| Entry { neighbour, memory: Memory::default() };
    let length = list.len();
    if length > ROW {
        list.iter_mut().for_each(|entry| *entry = fresh(entry.neighbour));
        return list.sort_unstable_by_key(|entry| id_of(entry.neighbour));
    }
    let row: [i32; ROW] =
        std::array::from_fn(|at| ids[..ROW][at] as i32 | (i32::MAX * i32::from(at as i32 >= length as i32)));
    let mut places = [0_i32; ROW];
    for id in row {
        places.iter_mut().zip(row).for_each(|(place, own)| *place += i32::from(id < own));
    }
    for (&place, &neighbour) in places[..length].iter().zip(neighbours) {
        list[place as usize] = fresh(neighbour);
    }
}

/// A particle gets the common skin, or room to coast until the next rebuild if that is more.
#[inline]
fn bound(params: &Params, plan: &ListPlan, disc: &Disc, id: u32) -> Bound {
    let coasting = reach_of(params, disc, 1.25 * (span_of(params, disc) + plan.horizon));
    let reach = larger((disc.radius + plan.skin) * params.per_step, coasting);
    Bound { centre: disc.position, reach: if disc.is_gone() { -1.0 } else { reach }, id }
}

/// A bit for each wall that a bound reaches.
#[inline]
fn walls_near(params: &Params, bound: &Bound) -> u32 {
    let (near, far) = (bound.centre.as_vec2(), (params.size - bound.centre).as_vec2());
    let reaches = |distance: f32| u32::from(distance <= bound.reach * PAIR_SLACK);
    params.walls & (reaches(near.x) | reaches(far.x) << 1 | reaches(near.y) << 2 | reaches(far.y) << 3)
}
