//! `levels`: a hashed grid for each doubling of size. Twin of `shaders/broad/{levels_build,levels}.wgsl`.
//!
//! A bound searches its own level as in a plain grid. Of two levels, the one with less work searches the other: a few
//! large bounds search the small ones that they cover, but a few small bounds search a level of many large ones.

use std::array::from_fn;
use std::ops::Range;

use super::stencil::{Buckets, Visit};
use super::table::{Hashed, Table};
use super::{Bound, CpuSearch, Domain, Found};
use crate::backend::tasks::CHUNK;
use crate::common::parallel::*;
use crate::layout::broad::MAX_LEVELS;

#[derive(Debug, Default)]
pub(super) struct LevelsSearch {
    hashed: Hashed,
    /// For each level, a bit for every other level that it searches.
    targets: [u32; MAX_LEVELS],
}

impl CpuSearch for LevelsSearch {
    fn build(&mut self, domain: &Domain, bounds: &[Bound]) {
        let table = Table::layered(domain);
        let count_chunk = |bounds: &[Bound]| {
            let mut counts = [0; MAX_LEVELS];
            for bound in bounds.iter().filter(|bound| bound.reach >= 0.0) {
                counts[table.level_of(bound.reach) as usize] += 1;
            }
            counts
        };
        let add = |a: [u32; MAX_LEVELS], b: [u32; MAX_LEVELS]| from_fn(|level| a[level] + b[level]);
        let counts = bounds.par_chunks(8 * CHUNK).map(count_chunk).reduce_with(add).unwrap_or([0; MAX_LEVELS]);

        self.targets = [0; MAX_LEVELS];
        let occupied = |levels: Range<usize>| levels.filter(|&level| counts[level] > 0);
        for upper in occupied(0..MAX_LEVELS) {
            for lower in occupied(0..upper) {
                let down = upper_searches(counts[upper], counts[lower], (upper - lower) as u32);
                let (searcher, target) = if down { (upper, lower) } else { (lower, upper) };
                self.targets[searcher] |= 1 << target;
            }
        }
        self.hashed.build(table, bounds);
    }

    fn query(&self, domain: &Domain, _: &[Bound], share: Range<usize>, found: &mut Found) {
        let (hashed, table) = (&self.hashed, &self.hashed.table);
        // A branch-free test of whether a bound is on a level.
        let is_on = |level: u32| {
            let above = if level == 0 { -1.0 } else { table.reach_on(level - 1) };
            let most = if level as usize + 1 == table.grids.len() { f32::INFINITY } else { table.reach_on(level) };
            move |other: Bound| (other.reach > above) & (other.reach <= most)
        };
        hashed.sorted.each(share, found, |at, me, found| {
            let visit = |level: u32| Visit { domain, me, grid: &table.grids[level as usize], level };
            let own = table.level_of(me.reach);
            hashed.search_ahead(&visit(own), at, is_on(own), found);
            let mut targets = self.targets[own as usize];
            while targets != 0 {
                let level = targets.trailing_zeros();
                hashed.search_around(visit(level), table.reach_on(level), is_on(level), found);
                targets &= targets - 1;
            }
        });
    }

    fn bytes(&self) -> usize {
        self.hashed.bytes()
    }
}

/// Whether the upper level's search of the lower is cheaper than the reverse. A window `w` cells wide costs about `w·(w
/// + 4)`; searching upwards, `w` is 2 or 3.
fn upper_searches(upper_count: u32, lower_count: u32, apart: u32) -> bool {
    let width = (1 << apart.min(15)) + 1;
    upper_count <= 24 * lower_count / (width * (width + 4))
}
