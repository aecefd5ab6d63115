//! The uniform grid on the CPU. Twin of `shaders/broad/grid.wgsl`.
//!
//! An ordinary bound fits a cell, so it meets the others in half of the cells around it. An oversize one searches as
//! far as it needs, and reports every pair in which it is the larger: it does not set the cell size for the rest.

use std::ops::Range;

use glam::UVec2;

use super::cells::{Cells, Grid};
use super::{Bound, CpuSearch, Domain, Found, PAIR_SLACK};

#[derive(Debug, Default)]
pub(crate) struct GridSearch {
    grid: Grid,
    cells: Cells,
    /// The bounds in cell order, with each one's index in place of its id.
    sorted: Vec<Bound>,
}

impl CpuSearch for GridSearch {
    fn build(&mut self, domain: &Domain, bounds: &[Bound]) {
        self.grid = domain.grid();
        self.cells.sort(&self.grid, bounds.len(), |index| (bounds[index].reach >= 0.0).then_some(bounds[index].centre));
        self.sorted.clear();
        self.sorted.extend(self.cells.order.iter().map(|&index| Bound { id: index, ..bounds[index as usize] }));
    }

    fn query(&self, domain: &Domain, _: &[Bound], share: Range<usize>, found: &mut Found) {
        for at in share.start..share.end.min(self.sorted.len()) {
            if found.is_full() {
                return;
            }
            if self.sorted[at].reach <= domain.ordinary_reach {
                self.query_ordinary(domain, at, found);
            } else {
                self.query_oversize(domain, at, found);
            }
        }
    }

    fn bytes(&self) -> usize {
        self.cells.bytes() + size_of_val(&self.sorted[..])
    }
}

impl GridSearch {
    /// The sorted positions of the bounds in some columns of a row.
    #[inline]
    fn run(&self, row: u32, columns: Range<u32>) -> Range<usize> {
        let start_of = |column| self.cells.starts[self.grid.index(UVec2::new(column, row)) as usize] as usize;
        start_of(columns.start)..start_of(columns.end)
    }

    /// Searches the rest of its own cell, the next cell, and the three above.
    #[inline]
    fn query_ordinary(&self, domain: &Domain, at: usize, found: &mut Found) {
        let (me, extent) = (&self.sorted[at], self.grid.extent);
        let place = self.grid.locate(me.centre);
        let mut meet = |run: Range<usize>| {
            found.tested += run.len() as u64;
            for other in &self.sorted[run] {
                if domain.overlap(me, other) && other.reach <= domain.ordinary_reach {
                    found.pairs.push([me.id, other.id]);
                }
            }
        };
        let wraps = domain.periodic.cmpne(UVec2::ZERO) & extent.cmpgt(UVec2::ONE);
        meet(at + 1..self.run(place.y, place.x..(place.x + 2).min(extent.x)).end);
        if wraps.x && place.x + 1 == extent.x {
            meet(self.run(place.y, 0..1));
        }
        if place.y + 1 < extent.y || wraps.y {
            let above = if place.y + 1 < extent.y { place.y + 1 } else { 0 };
            let [near, wrapped] = window(place.x, 1, extent.x, wraps.x);
            meet(self.run(above, near));
            if !wrapped.is_empty() {
                meet(self.run(above, wrapped));
            }
        }
    }

    fn query_oversize(&self, domain: &Domain, at: usize, found: &mut Found) {
        let (me, grid) = (&self.sorted[at], &self.grid);
        let place = grid.locate(me.centre);
        // No partner that it reports is larger, so none is more than twice its reach away.
        let spread =
            (2.0 * PAIR_SLACK * PAIR_SLACK * me.reach / grid.cell.as_vec2()).min(grid.extent.as_vec2()).as_uvec2() + 1;
        let columns = window(place.x, spread.x, grid.extent.x, domain.periodic.x != 0);
        for row in window(place.y, spread.y, grid.extent.y, domain.periodic.y != 0).into_iter().flatten() {
            for other in columns.iter().flat_map(|columns| &self.sorted[self.run(row, columns.clone())]) {
                found.tested += 1;
                if (other.reach, other.id) < (me.reach, me.id) && domain.overlap(me, other) {
                    found.pairs.push([me.id, other.id]);
                }
            }
        }
    }
}

/// The cells within `spread` of `centre` along one axis, each once: those on this side of the seam, then those past it.
#[inline]
pub(crate) fn window(centre: u32, spread: u32, extent: u32, periodic: bool) -> [Range<u32>; 2] {
    let near = centre.saturating_sub(spread)..(centre + spread + 1).min(extent);
    if !periodic {
        [near, 0..0]
    } else if 2 * spread + 1 >= extent {
        [0..extent, 0..0]
    } else if centre < spread {
        [near, extent + centre - spread..extent]
    } else {
        [near, 0..(centre + spread + 1).saturating_sub(extent)]
    }
}
