//! One task's share of a pass. Chunks have a fixed size and totals are integers, so the thread count changes no result.

use glam::Vec2;

use super::Substep;
use super::gather::{GatherResult, Gatherer, Totals};
use super::motion::has_escaped;
use super::patch::Patches;
use super::rows::{PADDING, RowChunk, lane_of};
use crate::backend::tasks::CHUNK;
use crate::layout::events::EventRecord;
use crate::layout::impacts::{Candidate, NOBODY};
use crate::layout::lists::{ContactHistory, PRIMITIVE, WALL};
use crate::layout::particle::Disc;
use crate::layout::stats::FrameStats;
use crate::math::LANES;

/// The outputs of one chunk's tasks, which are merged after each pass or frame.
#[derive(Default)]
pub(crate) struct TaskScratch {
    pub stats: FrameStats,
    /// The slot and final state of each particle of the clusters that the chunk owns.
    pub results: Vec<(u32, Disc)>,
    /// Whether a particle has left its bound.
    pub escaped: bool,
    /// For event detection: each slot whose candidate impact happened, with the approach speed and the normal impulse.
    pub applied_impacts: Vec<(u32, Vec2)>,
    /// Each collider that a rule changes, with its new kind.
    pub changes: Vec<(u32, u32)>,
    pub records: Vec<EventRecord>,
}

/// The candidate impacts of one chunk. Few particles have one, so they are packed.
pub(crate) struct ChunkCandidates {
    /// Each candidate with its particle's slot.
    pub candidates: Vec<(u32, Candidate)>,
    /// For each slot that has a candidate, its index in `candidates`.
    indices: [u16; CHUNK],
}

impl Default for ChunkCandidates {
    fn default() -> Self {
        Self { candidates: Vec::new(), indices: [0; CHUNK] }
    }
}

impl ChunkCandidates {
    /// The candidate of a slot that has one.
    #[inline]
    pub fn candidate(chunks: &[Self], slot: u32) -> &Candidate {
        let chunk = &chunks[slot as usize / CHUNK];
        &chunk.candidates[usize::from(chunk.indices[slot as usize % CHUNK])].1
    }

    pub fn candidate_mut(chunks: &mut [Self], slot: u32) -> &mut Candidate {
        let chunk = &mut chunks[slot as usize / CHUNK];
        &mut chunk.candidates[usize::from(chunk.indices[slot as usize % CHUNK])].1
    }
}

/// Everything that one task of the gather pass writes. An index `at` counts from the chunk's first slot.
pub(crate) struct GatherChunk<'a> {
    pub rows: RowChunk<'a>,
    pub next: &'a mut [Disc],
    pub choices: &'a mut [u32],
    pub chunk_candidates: &'a mut ChunkCandidates,
    pub scratch: &'a mut TaskScratch,
}

impl GatherChunk<'_> {
    /// With `simd`, whole groups of eight go through the SIMD code if they can, and the rest through the scalar code.
    pub fn gather(&mut self, step: &Substep, simd: bool) {
        self.chunk_candidates.candidates.clear();
        let done = match simd {
            #[cfg(target_arch = "x86_64")]
            true => crate::backend::cpu::simd::gather(step, self),
            _ => 0,
        };
        (done..self.next.len()).for_each(|at| self.gather_one(step, at));
    }

    /// The scalar gather of one particle.
    pub fn gather_one(&mut self, step: &Substep, at: usize) {
        let (slot, mut totals) = (self.rows.first_slot + at, Totals::default());
        if step.discs[slot].is_gone() {
            return self.record(step, at, (Disc::default(), NOBODY, Candidate::default()));
        }
        let mut gatherer = Gatherer::new(step, slot);
        for row in self.rows.rows_of(slot) {
            match self.rows.neighbours[row][at % LANES] {
                PADDING => break,
                PRIMITIVE..WALL => {}
                _ => self.add(step, &mut gatherer, row, at % LANES, &mut totals),
            }
        }
        self.finish(step, &mut gatherer, at, totals);
    }

    #[inline]
    pub fn add(&mut self, step: &Substep, gatherer: &mut Gatherer, row: usize, lane: usize, totals: &mut Totals) {
        let history = gatherer.add(step, &self.rows.entry(row, lane), totals, &mut self.scratch.stats);
        self.rows.set_history(row, lane, history);
    }

    /// Colliders come last, because their primitives must first be merged into contact patches.
    #[inline(never)]
    fn add_colliders(&mut self, step: &Substep, gatherer: &mut Gatherer, at: usize, totals: &mut Totals) {
        let (slot, lane) = (self.rows.first_slot + at, at % LANES);
        let (me, rows) = (&step.discs[slot], self.rows.rows_of(slot));
        let first = rows.start
            + lane_of(&self.rows.neighbours[rows.clone()], at).take_while(|&other| other < PRIMITIVE).count();
        let end = first + lane_of(&self.rows.neighbours[first..rows.end], at).take_while(|&other| other < WALL).count();
        if first == end {
            return;
        }
        let mut patches = Patches::default();
        for row in first..end {
            let primitives = lane_of(&self.rows.neighbours[first..end], at);
            patches.add(step, me, (row, self.rows.neighbours[row][lane]), (gatherer.accel, gatherer.dt), primitives);
        }
        for row in first..end {
            if self.rows.springs[row][lane] != 0.0 {
                patches.inherit_history(step, me, &self.rows.entry(row, lane));
                self.rows.set_history(row, lane, ContactHistory::default());
            }
        }
        for patch in patches.all() {
            let history = gatherer.add_patch(step, patch, totals, &mut self.scratch.stats);
            self.rows.set_history(patch.place, lane, history);
        }
    }

    #[inline]
    pub fn finish(&mut self, step: &Substep, gatherer: &mut Gatherer, at: usize, mut totals: Totals) {
        if step.has_colliders {
            self.add_colliders(step, gatherer, at, &mut totals);
        }
        let neighbours = lane_of(&self.rows.neighbours[self.rows.rows_of(self.rows.first_slot + at)], at);
        let verdict = gatherer.finish(step, &totals, neighbours, &mut self.scratch.stats);
        self.record(step, at, verdict);
    }

    #[inline]
    fn record(&mut self, step: &Substep, at: usize, (disc, choice, candidate): GatherResult) {
        let slot = self.rows.first_slot + at;
        (self.next[at], self.choices[at]) = (disc, choice);
        if choice == NOBODY {
            self.scratch.escaped |= has_escaped(step.params, &disc, &step.bounds[slot]);
        } else {
            self.chunk_candidates.indices[at] = self.chunk_candidates.candidates.len() as u16;
            self.chunk_candidates.candidates.push((slot as u32, candidate));
        }
    }
}
