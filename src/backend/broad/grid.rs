//! `grid`: a counting sort into a uniform grid. Twin of `shaders/broad/grid.wgsl`.

use std::ops::Range;

use super::cells::Cells;
use super::packed::Packed;
use super::stencil::{Buckets, RowSegment, Visit};
use super::{Bound, CpuSearch, Domain, Found};
use crate::layout::control::Grid;

#[derive(Debug, Default)]
pub(super) struct GridSearch {
    grid: Grid,
    cells: Cells,
    sorted: Packed,
}

impl CpuSearch for GridSearch {
    fn build(&mut self, domain: &Domain, bounds: &[Bound]) {
        self.grid = domain.grid();
        self.cells.sort(&self.grid, bounds.len(), |index| (bounds[index].reach >= 0.0).then_some(bounds[index].centre));
        self.sorted.gather(bounds, self.cells.order.len(), |at| self.cells.order[at]);
    }

    fn query(&self, domain: &Domain, _: &[Bound], share: Range<usize>, found: &mut Found) {
        self.sorted.each(share, found, |at, me, found| {
            self.search_flat(&Visit { domain, me, grid: &self.grid, level: 0 }, at, found);
        });
    }

    fn bytes(&self) -> usize {
        self.cells.bytes() + self.sorted.bytes()
    }
}

impl Buckets for GridSearch {
    fn bucket_count(&self) -> u32 {
        self.grid.cell_count()
    }

    #[inline(always)]
    fn test_segment(&self, visit: &Visit, segment: RowSegment, wanted: impl Fn(Bound) -> bool, found: &mut Found) {
        let row = segment.row * self.grid.extent.x;
        let run = self.cells.run(row + segment.columns.start..row + segment.columns.end);
        let first = segment.after.map_or(run.start, |at| at + 1);
        self.sorted.test_run(visit.domain, &visit.me, first..run.end, wanted, found);
    }
}
