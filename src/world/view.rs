//! Reading a state by id, so that what is read does not depend on a back end's slots or on how it built its lists.

use super::state::{ListSource, State};
use crate::common::sort::inserted;
use crate::layout::columns::Columns;
use crate::layout::links::LinkState;
use crate::layout::lists::{Entry, PAST_IDS};
use crate::layout::particle::{Bound, Disc};

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub discs: &'a [Disc],
    pub bounds: &'a [Bound],
    pub lists: &'a dyn ListSource,
    pub columns: &'a Columns,
    pub links: &'a [LinkState],
}

/// What a list is sorted by: a particle's id, or else the neighbour's number with [`PAST_IDS`].
#[inline]
pub(crate) fn key_of(bounds: &[Bound], neighbour: u32) -> u32 {
    bounds.get(neighbour as usize).map_or(neighbour | PAST_IDS, |bound| bound.id)
}

/// The slots that are not empty, in order of id.
pub(crate) fn slots_by_id(discs: &[Disc], bounds: &[Bound]) -> Vec<u32> {
    let (present, id) = ((0..discs.len() as u32).filter(|&slot| !discs[slot as usize].is_gone()), |slot: u32| {
        bounds[slot as usize].id as usize
    });
    let ids = bounds.iter().map(|bound| bound.id as usize + 1).max().unwrap_or(0);
    // A table with a place for every id is quicker than a sort, unless most of them are gone.
    if ids > 8 * discs.len() {
        let mut slots: Vec<_> = present.collect();
        slots.sort_unstable_by_key(|&slot| id(slot));
        return slots;
    }
    let mut slots = vec![u32::MAX; ids];
    present.for_each(|slot| slots[id(slot)] = slot);
    slots.retain(|&slot| slot != u32::MAX);
    slots
}

impl View<'_> {
    pub fn slots(self) -> Vec<u32> {
        slots_by_id(self.discs, self.bounds)
    }

    /// Visits each slot with the entries that `keep` accepts, and may edit. Entries for removed particles are skipped.
    pub fn visit(
        self,
        slots: &[u32],
        keep: impl Fn(&Disc, &mut Entry) -> bool,
        mut visit: impl FnMut(usize, &[Entry]),
    ) {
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
            let renumbered = |entry: &Entry| Entry {
                neighbour: *ranks.get(entry.neighbour as usize).unwrap_or(&entry.neighbour),
                ..*entry
            };
            sorted.lists.entries.extend(list.iter().map(renumbered));
            sorted.push(self.discs[slot], self.bounds[slot].id);
        });
        let by_id = |values: &Vec<u32>| slots.iter().map(|&slot| values[slot as usize]).collect();
        let columns = inserted(self.columns.iter().map(|(&name, values)| (name, by_id(values))));
        State { columns, links: self.links.into(), ..sorted }
    }
}
