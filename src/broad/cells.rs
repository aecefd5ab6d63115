//! A uniform grid over the world, and the counting sort into its cells. Twin of `shaders/broad/cells.wgsl`.

use glam::{IVec2, UVec2};

/// The shape of a grid. The last column and row take the remainder, so no cell is smaller than `cell`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Grid {
    /// In lattice steps.
    pub cell: UVec2,
    /// Columns and rows.
    pub extent: UVec2,
}

impl Grid {
    /// The finest grid whose cells are at least `least` wide and number at most `most_cells`.
    pub fn new(size: IVec2, periodic: UVec2, least: f32, most_cells: u32) -> Self {
        let (size, most) = (size.as_dvec2(), f64::from(most_cells));
        let side = f64::from(least).ceil().max((size.x * size.y / most).sqrt()).max(size.max_element() / most).max(1.0);
        let extent = (size / side).as_uvec2().max(UVec2::ONE);
        // With two cells round a periodic axis, each would meet the other on both sides.
        let extent = UVec2::select(periodic.cmpne(UVec2::ZERO) & extent.cmplt(UVec2::splat(3)), UVec2::ONE, extent);
        Self { cell: size.as_uvec2() / extent, extent }
    }

    pub fn cell_count(&self) -> u32 {
        self.extent.x * self.extent.y
    }

    /// The column and row of a lattice point.
    #[inline]
    pub fn locate(&self, point: IVec2) -> UVec2 {
        (point.as_uvec2() / self.cell).min(self.extent - 1)
    }

    #[inline]
    pub fn index(&self, place: UVec2) -> u32 {
        place.y * self.extent.x + place.x
    }
}

/// Items sorted by cell, row after row.
#[derive(Debug, Default)]
pub(crate) struct Cells {
    /// Where each cell's items start in `order`, and then where the last cell's end.
    pub starts: Vec<u32>,
    pub order: Vec<u32>,
    keys: Vec<u32>,
}

impl Cells {
    /// Count, scan, scatter. An item with no position is left out.
    pub fn sort(&mut self, grid: &Grid, count: usize, position: impl Fn(usize) -> Option<IVec2>) {
        let absent = grid.cell_count();
        self.keys.clear();
        self.keys.extend((0..count).map(|item| position(item).map_or(absent, |point| grid.index(grid.locate(point)))));
        self.starts.clear();
        self.starts.resize(absent as usize + 1, 0);
        self.keys.iter().for_each(|&key| self.starts[key as usize] += 1);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.order.resize(count, 0);
        for (item, &key) in self.keys.iter().enumerate().rev() {
            self.starts[key as usize] -= 1;
            self.order[self.starts[key as usize] as usize] = item as u32;
        }
        self.order.truncate(self.starts[absent as usize] as usize);
    }

    pub fn bytes(&self) -> usize {
        4 * (self.starts.len() + self.order.len() + self.keys.len())
    }
}
