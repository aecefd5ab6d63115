//! Grids of any number of cells, stored in a hash table. Twin of `shaders/broad/{table,hashed}.wgsl`.
//!
//! Only the row is hashed. The cells of a row take consecutive buckets, so that neighbours still share a run and a
//! cache line.

use glam::UVec2;

use super::cells::Cells;
use super::packed::Packed;
use super::stencil::{Buckets, RowSegment, Visit};
use super::{Bound, Domain, Found};
use crate::layout::control::Grid;

/// The grids of a table. Each level's cells hold bounds of twice the reach of the level below.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub grids: Vec<Grid>,
    /// The greatest reach on level 0. The last level takes every bound too large for the others.
    pub base_reach: f32,
    /// A power of two.
    pub bucket_count: u32,
}

impl Table {
    /// One level, for ordinary bounds.
    pub fn flat(domain: &Domain) -> Self {
        let grids = vec![Grid::new(domain, domain.ordinary_reach, 0.0)];
        Self { grids, base_reach: domain.ordinary_reach, bucket_count: domain.max_cells().next_power_of_two() }
    }

    /// Levels from the small bounds up to a single cell. The ordinary reach is the top of a level, so that bounds of
    /// much the same size are not split between two.
    pub fn layered(domain: &Domain) -> Self {
        let mut base_reach = domain.ordinary_reach.max(1.0);
        while 0.5 * base_reach >= domain.small_reach.max(1.0) {
            base_reach *= 0.5;
        }
        let mut table = Self { grids: Vec::new(), base_reach, ..Self::flat(domain) };
        while table.grids.last().is_none_or(|grid| grid.extent != UVec2::ONE) {
            table.grids.push(Grid::new(domain, table.reach_on(table.grids.len() as u32), 0.0));
        }
        table
    }

    /// The greatest reach that fits the cells of a level.
    #[inline]
    pub fn reach_on(&self, level: u32) -> f32 {
        self.base_reach * (1u32 << level) as f32
    }

    /// The lowest level that a reach fits. Each doubling of a float adds one to the exponent in its bits.
    #[inline]
    pub fn level_of(&self, reach: f32) -> u32 {
        let above = (reach.to_bits() as i32).max(0) - self.base_reach.to_bits() as i32;
        ((above.max(0) as u32 + 0x7f_ffff) >> 23).min(self.grids.len() as u32 - 1)
    }

    /// Fibonacci hashing spreads consecutive rows evenly over the table.
    #[inline]
    fn bucket(&self, level: u32, cell: UVec2) -> u32 {
        let row = (cell.y + level * 1_000_003).wrapping_mul(0x9e37_79b9) >> (self.bucket_count.leading_zeros() + 1);
        (row + cell.x) & (self.bucket_count - 1)
    }
}

/// Bounds sorted by bucket.
#[derive(Debug, Default)]
pub(super) struct Hashed {
    pub table: Table,
    cells: Cells,
    pub sorted: Packed,
}

impl Hashed {
    pub fn build(&mut self, table: Table, bounds: &[Bound]) {
        self.cells.sort_by_key(table.bucket_count, bounds.len(), |index| {
            let Bound { centre, reach, .. } = bounds[index];
            let level = table.level_of(reach);
            (reach >= 0.0).then(|| table.bucket(level, table.grids[level as usize].locate(centre)))
        });
        self.sorted.gather(bounds, self.cells.order.len(), |at| self.cells.order[at]);
        self.table = table;
    }

    pub fn bytes(&self) -> usize {
        self.cells.bytes() + self.sorted.bytes()
    }
}

impl Buckets for Hashed {
    fn bucket_count(&self) -> u32 {
        self.table.bucket_count
    }

    #[inline(always)]
    fn test_segment(
        &self,
        visit: &Visit,
        segment: RowSegment,
        wanted: impl Fn(Bound) -> bool + Copy,
        found: &mut Found,
    ) {
        let (RowSegment { row, columns, after }, grid) = (segment, visit.grid);
        // Other cells hash to the same buckets. Reject centres outside the segment, or a pair could be reported twice.
        let (start, end) = (UVec2::new(columns.start, row), UVec2::new(columns.end, row + 1));
        let low = start * grid.cell;
        let width = UVec2::select(end.cmplt(grid.extent), end.wrapping_mul(grid.cell), UVec2::MAX) - low;
        let wanted = |other: Bound| {
            let offset = other.centre.as_uvec2().wrapping_sub(low);
            (offset.x < width.x) & (offset.y < width.y) & wanted(other)
        };

        let (first, buckets) = (self.table.bucket(visit.level, start), self.table.bucket_count);
        let last = first + columns.len() as u32;
        let run = self.cells.run(first..last.min(buckets));
        self.sorted.test_run(visit.domain, &visit.me, after.map_or(run.start, |at| at + 1)..run.end, wanted, found);
        if last > buckets {
            self.sorted.test_run(visit.domain, &visit.me, self.cells.run(0..last - buckets), wanted, found);
        }
    }
}
