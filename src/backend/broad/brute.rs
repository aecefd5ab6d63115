//! `brute`: every pair, a tile at a time. Twin of `shaders/broad/brute.wgsl`.

use std::ops::Range;

use super::packed::Packed;
use super::{Bound, CpuSearch, Domain, Found};
use crate::backend::tasks::allocated_bytes;

/// Bounds per tile: few enough to stay in the L1 cache while a task tests its share against them.
const TILE: usize = 2048;

#[derive(Debug, Default)]
pub(super) struct BruteSearch {
    present: Vec<u32>,
    packed: Packed,
}

impl CpuSearch for BruteSearch {
    fn build(&mut self, _: &Domain, bounds: &[Bound]) {
        self.present.clear();
        self.present.extend((0..).zip(bounds).filter(|(_, bound)| bound.reach >= 0.0).map(|(index, _)| index));
        self.packed.gather(bounds, self.present.len(), |at| self.present[at]);
    }

    fn query(&self, domain: &Domain, _: &[Bound], share: Range<usize>, found: &mut Found) {
        for first in (share.start..self.packed.len()).step_by(TILE) {
            let end = (first + TILE).min(self.packed.len());
            self.packed.each(share.clone(), found, |at, me, found| {
                self.packed.test_run(domain, &me, first.max(at + 1).min(end)..end, |_| true, found);
            });
        }
    }

    fn bytes(&self) -> usize {
        allocated_bytes(&self.present) + self.packed.bytes()
    }
}
