//! The running totals of a simulation, which the host keeps from each frame's tally.

use std::sync::Arc;

use super::frame::Registers;
use crate::layout::bodies::{BodyState, Grip};
use crate::layout::colliders::Account;
use crate::layout::stats::{Counter, Tally};
use crate::world::tables::ledger::Ledger;

#[derive(Clone, Debug, Default)]
pub(crate) struct Books {
    pub next_id: u32,
    /// The particles that the scene started with.
    pub initial: u32,
    pub removed: u64,
    /// By each emitter.
    pub emitted: Vec<u64>,
    /// Each obstacle's kind, or [`GONE`](crate::layout::colliders::GONE).
    pub solid_kinds: Arc<Vec<u32>>,
    pub bodies: Arc<Vec<BodyState>>,
    pub counters: Vec<i64>,
    /// By each obstacle name, the particles that have entered its sensors and sinks.
    pub entered: Vec<u64>,
    pub delayed: u64,
    pub capped: u64,
    pub crushed: u64,
    pub unreported: u64,
}

impl Books {
    /// Adds a frame.
    pub fn post(&mut self, tally: &Tally, ledger: &Ledger) {
        // A sleeping frame has no states.
        let words = ledger.bodies as usize..ledger.bodies as usize + size_of_val(&self.bodies[..]) / 8;
        if let Some(states) = tally.ledger.get(words).filter(|states| !states.is_empty()) {
            self.bodies = bytemuck::pod_collect_to_vec(states).into();
        }
        self.removed += tally.get(Counter::Removed);
        self.delayed += tally.get(Counter::Delayed);
        self.capped += tally.get(Counter::Capped);
        self.crushed += tally.get(Counter::Crushed);
        self.unreported += tally.get(Counter::Unreported);
        (0..).zip(&mut self.entered).for_each(|(name, total)| *total += tally.posted(Account::Begun.word(name)) as u64);
        (ledger.counters..)
            .zip(&mut self.counters)
            .for_each(|(word, total)| *total = total.wrapping_add(tally.posted(word)));
        for (word, total) in (ledger.births..).zip(&mut self.emitted) {
            *total += tally.posted(word) as u64;
            self.next_id += tally.posted(word) as u32;
        }
        for (solid, word) in
            (ledger.changes..ledger.bodies).step_by(2).enumerate().filter(|&(_, word)| tally.posted(word) != 0)
        {
            let kind = &mut Arc::make_mut(&mut self.solid_kinds)[solid];
            *kind = kind.wrapping_add(tally.posted(word) as u32);
        }
    }

    pub fn registers(&self, grips: Vec<Grip>) -> Registers {
        let emitted = self.emitted.iter().map(|&total| total as u32).collect();
        Registers {
            next_id: self.next_id,
            emitted,
            solid_kinds: self.solid_kinds.to_vec(),
            bodies: self.bodies.to_vec(),
            grips,
        }
    }
}
