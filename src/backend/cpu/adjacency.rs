//! A chunk's pairs by particle, for the few passes that work on one particle at a time.

use super::chunk_lists::ChunkLists;
use super::pair_list::reversed;
use crate::backend::tasks::allocated_bytes;
use crate::layout::lists::Entry;

const CONTACTS: u32 = 0;
const PRIMITIVES: u32 = 1;
const WALLS: u32 = 2;
const RESERVE: u32 = 3;

/// One end of a listed pair. From the top bits: which list, the pair's position there, and which of its ends.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct End(u32);

impl End {
    fn new(list: u32, at: usize, side: usize) -> Self {
        Self(list << 30 | (at << 1 | side) as u32)
    }

    /// The particle's end of the pair at a position of [`ChunkLists::primitives`].
    pub fn of_primitive(at: usize) -> Self {
        Self::new(PRIMITIVES, at, 0)
    }

    fn list(self) -> u32 {
        self.0 >> 30
    }

    fn at(self) -> usize {
        (self.0 << 2 >> 3) as usize
    }

    fn side(self) -> usize {
        self.0 as usize & 1
    }

    /// Its position in [`ChunkLists::contacts`], if it is there.
    #[inline]
    pub fn contact(self) -> Option<usize> {
        (self.list() == CONTACTS).then(|| self.at())
    }
}

#[derive(Debug)]
pub(super) struct Adjacency {
    first_slot: usize,
    starts: Vec<u32>,
    ends: Vec<End>,
    /// The contacts that span two chunks, this chunk's end first.
    pub crossings: Vec<[u32; 2]>,
}

impl Adjacency {
    /// A counting sort of the pairs' ends by slot. `reserve` is the chunk's own, or empty to leave that out.
    pub fn new(chunk: &ChunkLists, reserve: &[[u32; 2]]) -> Self {
        let (first_slot, count) = (chunk.slots.start, chunk.slots.len());
        let lists = [
            (CONTACTS, chunk.contacts.pairs()),
            (PRIMITIVES, chunk.primitives.pairs()),
            (WALLS, chunk.walls.pairs()),
            (RESERVE, reserve),
        ];
        // Every end that is not the chunk's goes in one list past the last.
        let local = |slot: u32| (slot as usize).wrapping_sub(first_slot).min(count);
        let (mut starts, mut total) = (vec![0; count + 1], 0);
        for (_, pairs) in lists {
            pairs.as_flattened().iter().for_each(|&slot| starts[local(slot)] += 1);
        }
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut ends = vec![End::default(); total as usize];
        for (list, pairs) in lists.into_iter().rev() {
            for (at, &slot) in pairs.as_flattened().iter().enumerate().rev() {
                starts[local(slot)] -= 1;
                ends[starts[local(slot)] as usize] = End::new(list, at / 2, at % 2);
            }
        }
        let outside = ends.drain(starts[count] as usize..).filter(|end| end.list() == CONTACTS);
        let crossings = outside.map(|end| [chunk.neighbour(end), chunk.contacts.ends[end.at()][end.side()]]).collect();
        Self { first_slot, starts, ends, crossings }
    }

    /// Contacts in order of id, then primitives, then walls, and then any of the reserve.
    #[inline]
    pub fn of(&self, slot: usize) -> &[End] {
        let at = slot - self.first_slot;
        &self.ends[self.starts[at] as usize..self.starts[at + 1] as usize]
    }

    pub fn longest(&self) -> u32 {
        self.starts.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0)
    }

    pub fn bytes(&self) -> usize {
        allocated_bytes(&self.starts) + allocated_bytes(&self.ends) + allocated_bytes(&self.crossings)
    }
}

impl ChunkLists {
    /// What is at a pair's other end.
    #[inline]
    pub fn neighbour(&self, end: End) -> u32 {
        let lists = [&self.contacts.ends, &self.primitives.ends, &self.walls.ends, &self.reserve];
        lists[end.list() as usize][end.at()][1 - end.side()]
    }

    pub fn entry(&self, end: End) -> Entry {
        let (neighbour, lists) = (self.neighbour(end), [&self.contacts, &self.primitives, &self.walls]);
        let pair = lists.get(end.list() as usize).map(|list| list.get(end.at(), end.side())).unwrap_or_default();
        let history = if end.side() == 0 { pair.history } else { reversed(pair.history) };
        Entry { neighbour, history, active: pair.active.into() }
    }

    /// The end must not be in the reserve.
    #[inline]
    pub fn active_mut(&mut self, end: End) -> &mut bool {
        let list = match end.list() {
            CONTACTS => &mut self.contacts,
            PRIMITIVES => &mut self.primitives,
            _ => &mut self.walls,
        };
        &mut list.active[end.at()][end.side()]
    }
}
