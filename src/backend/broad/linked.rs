//! `linked`: a list for each cell of a uniform grid, built with one atomic exchange for each bound. Twin of
//! `shaders/broad/linked.wgsl`.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::UVec2;

use super::stencil::{Buckets, RowSegment, Visit};
use super::{Bound, CpuSearch, Domain, Found};
use crate::backend::tasks::{CHUNK, allocated_bytes};
use crate::common::parallel::*;
use crate::layout::control::Grid;

/// Ends a list.
const END: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct LinkedSearch {
    grid: Grid,
    /// The first bound of each cell.
    heads: Vec<AtomicU32>,
    /// For each bound, the next bound in its cell.
    next: Vec<u32>,
}

impl CpuSearch for LinkedSearch {
    fn build(&mut self, domain: &Domain, bounds: &[Bound]) {
        self.grid = domain.grid();
        self.heads.resize_with(self.grid.cell_count() as usize, AtomicU32::default);
        self.heads.par_iter_mut().with_min_len(32 * CHUNK).for_each(|head| *head.get_mut() = END);
        let push = |(index, bound): (usize, &Bound)| {
            let head = || &self.heads[self.grid.index(self.grid.locate(bound.centre)) as usize];
            if bound.reach < 0.0 { END } else { head().swap(index as u32, Relaxed) }
        };
        bounds.par_iter().enumerate().with_min_len(4 * CHUNK).map(push).collect_into_vec(&mut self.next);
    }

    fn query(&self, domain: &Domain, bounds: &[Bound], share: Range<usize>, found: &mut Found) {
        let lists = Lists { search: self, bounds };
        for index in share.filter(|&index| bounds[index].reach >= 0.0) {
            if found.is_full() {
                return;
            }
            let me = Bound { id: index as u32, ..bounds[index] };
            lists.search_flat(&Visit { domain, me, grid: &self.grid, level: 0 }, index, found);
        }
    }

    fn bytes(&self) -> usize {
        allocated_bytes(&self.heads) + allocated_bytes(&self.next)
    }
}

/// The lists, with the bounds that they run through.
struct Lists<'a> {
    search: &'a LinkedSearch,
    bounds: &'a [Bound],
}

impl Buckets for Lists<'_> {
    fn bucket_count(&self) -> u32 {
        self.search.grid.cell_count()
    }

    #[inline(always)]
    fn test_segment(&self, visit: &Visit, mut segment: RowSegment, wanted: impl Fn(Bound) -> bool, found: &mut Found) {
        let LinkedSearch { grid, heads, next } = self.search;
        for column in segment.columns {
            let head = || heads[grid.index(UVec2::new(column, segment.row)) as usize].load(Relaxed);
            let mut id = segment.after.take().map_or_else(head, |index| next[index]);
            while id != END {
                let other = Bound { id, ..self.bounds[id as usize] };
                found.tested += 1;
                // A branch on the overlap would mispredict, so push every pair and truncate on a miss.
                let kept = found.pairs.len() + usize::from(visit.domain.overlap(&visit.me, &other) & wanted(other));
                found.pairs.push([visit.me.id, id]);
                found.pairs.truncate(kept);
                id = next[id as usize];
            }
        }
    }
}
