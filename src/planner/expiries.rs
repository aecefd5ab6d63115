//! When the particles that a program has added with a lifetime expire. They go by id, so they need no kind of their own.

use std::collections::VecDeque;
use std::ops::Range;

/// No run reaches this frame, and a checkpoint can hold its number.
const NEVER: u64 = 1 << 52;

#[derive(Clone, Debug, Default)]
pub(crate) struct Expiries {
    /// In order of frame, and then of id.
    pub batches: VecDeque<Expiry>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expiry {
    /// The frame at whose start they are removed.
    pub frame: u64,
    /// The first id, and the one after the last.
    pub ids: [u32; 2],
}

impl Expiries {
    /// The ids must be above any that are known.
    pub fn add(&mut self, frame: u64, ids: Range<u32>) {
        if frame < NEVER && !ids.is_empty() {
            let at = self.batches.partition_point(|known| known.frame <= frame);
            self.batches.insert(at, Expiry { frame, ids: [ids.start, ids.end] });
        }
    }

    pub fn is_due(&self, frame: u64) -> bool {
        self.batches.front().is_some_and(|first| first.frame <= frame)
    }

    /// Takes out those that are due. Returns the start and the end of each range of ids, in rising order.
    pub fn take(&mut self, frame: u64) -> Vec<u32> {
        let due = self.batches.partition_point(|known| known.frame <= frame);
        self.batches.drain(..due).flat_map(|expiry| expiry.ids).collect()
    }

    /// Whether they are in order, and all after a frame.
    pub fn is_sound(&self, frame: u64) -> bool {
        !self.is_due(frame) && self.batches.iter().flat_map(|it| it.ids.map(|id| (it.frame, id))).is_sorted()
    }
}
