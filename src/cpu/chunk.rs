//! Sharing a pass out among threads. Chunks are fixed and every total is an integer, so their number changes nothing.

use std::ops::Range;

use super::Substep;
use super::gather::{Candidate, NOBODY, Verdict, gather};
use super::motion::has_escaped;
use crate::world::disc::Disc;
use crate::world::state::{Entry, Lists};
use crate::world::tally::Tally;

/// Slots in a task: enough to hide the cost of handing it to a thread, and few enough to share out a small pile.
pub(crate) const CHUNK: usize = 1024;

/// The lists of a stretch of slots.
pub(crate) struct ListChunk<'a> {
    pub first: usize,
    /// One more than there are slots. They count from the start of all the lists, not of `entries`.
    pub starts: &'a [u32],
    pub entries: &'a mut [Entry],
}

impl<'a> ListChunk<'a> {
    pub fn split(lists: &'a mut Lists, slots: usize) -> Vec<Self> {
        let (count, mut rest) = (lists.starts.len() - 1, &mut lists.entries[..]);
        let chunk_at = |first: usize| {
            let starts = &lists.starts[first..=count.min(first + slots)];
            let (entries, after) =
                std::mem::take(&mut rest).split_at_mut((starts[starts.len() - 1] - starts[0]) as usize);
            rest = after;
            Self { first, starts, entries }
        };
        (0..count).step_by(slots).map(chunk_at).collect()
    }

    pub fn slots(&self) -> Range<usize> {
        self.first..self.first + self.starts.len() - 1
    }

    #[inline]
    pub fn list(&mut self, slot: usize) -> &mut [Entry] {
        let (at, base) = (slot - self.first, self.starts[0]);
        &mut self.entries[(self.starts[at] - base) as usize..(self.starts[at + 1] - base) as usize]
    }
}

/// What one chunk's tasks leave behind.
#[derive(Default)]
pub(crate) struct Worksheet {
    pub tally: Tally,
    /// The slot and final state of each particle of the clusters that the chunk owns.
    pub landed: Vec<(u32, Disc)>,
    pub escaped: bool,
}

/// The candidates of one chunk. Few particles have one, so they are packed.
pub(crate) struct Choosers {
    /// Each with its slot.
    pub candidates: Vec<(u32, Candidate)>,
    /// Where each slot's is, if it has one.
    places: [u16; CHUNK],
}

impl Default for Choosers {
    fn default() -> Self {
        Self { candidates: Vec::new(), places: [0; CHUNK] }
    }
}

impl Choosers {
    /// The candidate of a slot that has one.
    #[inline]
    pub fn candidate(chunks: &[Self], slot: u32) -> &Candidate {
        let chunk = &chunks[slot as usize / CHUNK];
        &chunk.candidates[usize::from(chunk.places[slot as usize % CHUNK])].1
    }
}

/// All that one task of the gather pass writes. Places count from the chunk's first slot.
pub(crate) struct GatherChunk<'a> {
    pub lists: ListChunk<'a>,
    pub next: &'a mut [Disc],
    pub choices: &'a mut [u32],
    pub choosers: &'a mut Choosers,
    pub sheet: &'a mut Worksheet,
}

impl GatherChunk<'_> {
    /// With `wide`, it uses the processor's vector instructions.
    pub fn gather(&mut self, step: &Substep, wide: bool) {
        self.choosers.candidates.clear();
        let done = match wide {
            #[cfg(target_arch = "x86_64")]
            true => super::wide::gather(step, self),
            _ => 0,
        };
        (done..self.next.len()).for_each(|at| self.gather_one(step, at));
    }

    pub fn gather_one(&mut self, step: &Substep, at: usize) {
        let slot = self.lists.first + at;
        let verdict = gather(step, slot, self.lists.list(slot), &mut self.sheet.tally);
        self.record(step, at, verdict);
    }

    #[inline]
    pub fn record(&mut self, step: &Substep, at: usize, (disc, choice, candidate): Verdict) {
        let slot = self.lists.first + at;
        (self.next[at], self.choices[at]) = (disc, choice);
        if choice == NOBODY {
            self.sheet.escaped |= has_escaped(step.params, &disc, &step.bounds[slot]);
        } else {
            self.choosers.places[at] = self.choosers.candidates.len() as u16;
            self.choosers.candidates.push((slot as u32, candidate));
        }
    }
}
