//! Building neighbour lists: order the storage, bound each particle, find pairs, and carry each contact's memory over.
//! Twin of `shaders/lists/`.

use rayon::prelude::*;

use super::math::larger;
use super::motion::{reach_of, span_of};
use super::{CHUNK, chunks_of_lists, held};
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
    cells: Cells,
    /// The old slot of each new one.
    sources: Vec<u32>,
    old_bounds: Vec<Bound>,
    old_lists: Lists,
}

impl ListBuilder {
    pub fn new(search: Box<dyn CpuSearch>) -> Self {
        let (cells, old_lists) = (Cells::default(), Lists::default());
        Self { search, found: Vec::new(), cells, sources: Vec::new(), old_bounds: Vec::new(), old_lists }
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
        if sort {
            self.cells.sort(&domain.grid(), state.discs.len(), |slot| Some(state.discs[slot].position));
            std::mem::swap(&mut self.sources, &mut self.cells.order);
            let moves = spare.par_iter_mut().zip(&self.sources).with_min_len(CHUNK);
            moves.for_each(|(disc, &source)| *disc = state.discs[source as usize]);
            std::mem::swap(&mut state.discs, spare);
        } else {
            self.sources.clear();
            self.sources.extend(0..params.count);
        }

        std::mem::swap(&mut state.bounds, &mut self.old_bounds);
        let sourced = state.discs.par_iter().zip(&self.sources).with_min_len(CHUNK);
        let bounds = sourced.map(|(disc, &source)| bound(params, plan, disc, self.old_bounds[source as usize].id));
        bounds.collect_into_vec(&mut state.bounds);

        self.search.build(&domain, &state.bounds);
        broad::query_all(&*self.search, &domain, &state.bounds, &mut self.found);
        check_pairs(self.found.iter().map(|found| found.pairs.len() as u64).sum(), params.count)?;

        std::mem::swap(&mut state.lists, &mut self.old_lists);
        self.scatter(params, state);
        self.link(state);
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        let old = held(&self.old_bounds) + held(&self.old_lists.starts) + held(&self.old_lists.entries);
        let pairs: usize = self.found.iter().map(|found| held(&found.pairs)).sum();
        old + pairs + held(&self.sources) + self.cells.bytes() + self.search.bytes()
    }

    /// Turns pairs into lists, in no order yet: count, scan, fill.
    fn scatter(&self, params: &Params, state: &mut State) {
        let Lists { starts, entries } = &mut state.lists;
        let pairs = || self.found.iter().flat_map(|found| &found.pairs);
        starts.clear();
        starts.extend(state.bounds.iter().map(|bound| walls_near(params, bound).count_ones()));
        starts.push(0);
        pairs().flatten().for_each(|&slot| starts[slot as usize] += 1);
        // Each start first marks its list's end, and filling walks it back.
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        entries.resize(total as usize, Entry::default());
        let mut list = |slot: u32, neighbour: u32| {
            starts[slot as usize] -= 1;
            entries[starts[slot as usize] as usize] = Entry { neighbour, memory: Memory::default() };
        };
        for (slot, bound) in state.bounds.iter().enumerate() {
            let walls = walls_near(params, bound);
            if walls != 0 {
                (0..4).filter(|side| walls & (1 << side) != 0).for_each(|side| list(slot as u32, WALL + side));
            }
        }
        for &[a, b] in pairs() {
            list(a, b);
            list(b, a);
        }
    }

    /// Sorts each list by id, and gives each contact that was listed before its memory.
    fn link(&self, state: &mut State) {
        let id_in =
            |bounds: &[Bound], neighbour: u32| bounds.get(neighbour as usize).map_or(neighbour, |bound| bound.id);
        let bounds = &state.bounds;
        chunks_of_lists(&mut state.lists).into_par_iter().for_each(|mut chunk| {
            for slot in chunk.slots() {
                let list = chunk.list(slot);
                list.sort_unstable_by_key(|entry| id_in(bounds, entry.neighbour));
                let mut unmatched = list.iter_mut().peekable();
                for old in self.old_lists.of(self.sources[slot] as usize) {
                    if old.memory == Memory::default() {
                        continue;
                    }
                    let id = id_in(&self.old_bounds, old.neighbour);
                    while let Some(entry) = unmatched.next_if(|entry| id_in(bounds, entry.neighbour) <= id) {
                        if id_in(bounds, entry.neighbour) == id {
                            entry.memory = old.memory;
                        }
                    }
                }
            }
        });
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
