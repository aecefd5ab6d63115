//! When the particles that a program has added with a lifetime expire. They go by id, so they need no kind of their own.

use std::collections::VecDeque;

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

impl Expiry {
    /// Where its ids are among some that rise.
    fn among(&self, ids: &[u32]) -> std::ops::Range<usize> {
        let [start, end] = self.ids.map(|edge| ids.partition_point(|&id| id < edge));
        start..end
    }
}

impl Expiries {
    /// Gives each of some particles the frame at whose start it is removed. They must have none, and their ids must rise.
    pub fn add(&mut self, expiries: impl IntoIterator<Item = (u32, u64)>) {
        let before = self.batches.len();
        for (id, frame) in expiries.into_iter().filter(|&(_, frame)| frame < NEVER) {
            match self.batches.back_mut() {
                Some(last) if (last.frame, last.ids[1]) == (frame, id) => last.ids[1] += 1,
                _ => self.batches.push_back(Expiry { frame, ids: [id, id + 1] }),
            }
        }
        if self.batches.len() > before {
            // The stable sort is quick, as all but the end are in order already.
            self.batches.make_contiguous().sort_by_key(|expiry| (expiry.frame, expiry.ids));
        }
    }

    /// The frame of each of some ids, which must rise.
    pub fn of(&self, ids: &[u32]) -> Vec<Option<u64>> {
        let mut frames = vec![None; ids.len()];
        self.batches.iter().for_each(|expiry| frames[expiry.among(ids)].fill(Some(expiry.frame)));
        frames
    }

    /// Lets some particles last for ever. Their ids must rise.
    pub fn remove(&mut self, ids: &[u32]) {
        for expiry in std::mem::take(&mut self.batches) {
            let mut first = expiry.ids[0];
            for end in ids[expiry.among(ids)].iter().copied().chain([expiry.ids[1]]) {
                self.batches.extend((first < end).then_some(Expiry { ids: [first, end], ..expiry }));
                first = end + 1;
            }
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

    /// Whether they are in order, all after a frame, and of ids that have been used.
    pub fn is_sound(&self, frame: u64, next_id: u32) -> bool {
        !self.is_due(frame)
            && self.batches.iter().all(|it| it.ids[1] <= next_id)
            && self.batches.iter().flat_map(|it| it.ids.map(|id| (it.frame, id))).is_sorted()
    }
}
