//! Sharing a pass out among threads. Chunks are fixed and every total is an integer, so their number changes nothing.

use super::Substep;
use super::gather::{Candidate, Gatherer, NOBODY, Totals, Verdict};
use super::motion::has_escaped;
use super::rows::{LANES, PADDING, RowChunk, lane_of};
use crate::world::disc::Disc;
use crate::world::tally::Tally;

/// Slots in a task: enough to hide the cost of handing it to a thread, and few enough to share out a small pile.
pub(crate) const CHUNK: usize = 1024;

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
    pub rows: RowChunk<'a>,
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

    /// The plain twin's pass over one particle.
    pub fn gather_one(&mut self, step: &Substep, at: usize) {
        let (slot, mut totals) = (self.rows.first_slot + at, Totals::default());
        if step.discs[slot].is_gone() {
            return self.record(step, at, (Disc::default(), NOBODY, Candidate::default()));
        }
        let mut gatherer = Gatherer::new(step, slot);
        for row in self.rows.rows_of(slot) {
            if self.rows.neighbours[row][at % LANES] == PADDING {
                break;
            }
            self.meet(step, &mut gatherer, row, at % LANES, &mut totals);
        }
        self.conclude(step, &gatherer, at, &totals);
    }

    #[inline]
    pub fn meet(&mut self, step: &Substep, gatherer: &mut Gatherer, row: usize, lane: usize, totals: &mut Totals) {
        let memory = gatherer.meet(step, &self.rows.entry(row, lane), totals, &mut self.sheet.tally);
        self.rows.remember(row, lane, memory);
    }

    #[inline]
    pub fn conclude(&mut self, step: &Substep, gatherer: &Gatherer, at: usize, totals: &Totals) {
        let neighbours = lane_of(&self.rows.neighbours[self.rows.rows_of(self.rows.first_slot + at)], at);
        let verdict = gatherer.conclude(step, totals, neighbours, &mut self.sheet.tally);
        self.record(step, at, verdict);
    }

    #[inline]
    fn record(&mut self, step: &Substep, at: usize, (disc, choice, candidate): Verdict) {
        let slot = self.rows.first_slot + at;
        (self.next[at], self.choices[at]) = (disc, choice);
        if choice == NOBODY {
            self.sheet.escaped |= has_escaped(step.params, &disc, &step.bounds[slot]);
        } else {
            self.choosers.places[at] = self.choosers.candidates.len() as u16;
            self.choosers.candidates.push((slot as u32, candidate));
        }
    }
}
