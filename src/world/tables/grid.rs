//! The collider grid: a uniform grid whose cells list the primitives that cross them.

use glam::{DVec2, IVec2, Vec2};

use crate::layout::colliders::{Cells, Primitive, SENSOR_BOX};

/// Enough cells that most particles look into empty ones.
const CELLS_PER_PRIMITIVE: f64 = 16.0;
/// Cells grow until large primitives make about this many entries in all, plus a few for each primitive.
const MAX_LISTINGS: f64 = 4e6;

/// A segment from `middle − arm` to `middle + arm`, padded along each axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    pub index: u32,
    pub middle: DVec2,
    pub arm: DVec2,
    pub padding: DVec2,
}

impl Footprint {
    /// `coarse` is the length of a step of the coarse lattice.
    pub fn of(primitive: &Primitive, index: usize, coarse: f64) -> Self {
        let padding = if primitive.form == SENSOR_BOX { primitive.second } else { Vec2::splat(primitive.radius) };
        let arm = (primitive.first * primitive.half_length).as_dvec2();
        Self { index: index as u32, middle: primitive.middle.as_dvec2() * coarse, arm, padding: padding.as_dvec2() }
    }

    fn half_box(&self) -> DVec2 {
        self.arm.abs() + self.padding
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ColliderGrid {
    pub cells: Cells,
    /// Where each cell's items start. One extra cell lists every item, and the last entry is where that ends.
    pub starts: Vec<u32>,
    pub items: Vec<u32>,
}

impl ColliderGrid {
    /// `reach` is the radius of a typical search. Footprints are padded by it, so that such a search reads one cell.
    pub fn new(footprints: &[Footprint], reach: f64) -> Self {
        let padded = footprints.iter().map(|print| Footprint { padding: print.padding + reach, ..*print });
        let footprints: Vec<_> = padded.collect();
        if footprints.is_empty() {
            return Self { starts: vec![0, 0], ..Self::default() };
        }
        let low = footprints.iter().fold(DVec2::INFINITY, |low, print| low.min(print.middle - print.half_box()));
        let high = footprints.iter().fold(DVec2::NEG_INFINITY, |high, print| high.max(print.middle + print.half_box()));
        let slack = 4e-6 * low.abs().max(high.abs()).max_element();
        let (low, size) = ((low - 2.0 * slack).as_vec2(), high - low + 4.0 * slack);
        let max_cells = (CELLS_PER_PRIMITIVE * footprints.len() as f64).clamp(1024.0, MAX_LISTINGS);
        let total = |of: fn(&Footprint) -> f64| footprints.iter().map(of).sum::<f64>() / MAX_LISTINGS;
        let cell = (0.5 * reach)
            .max((size.element_product() / max_cells).sqrt())
            .max(size.max_element() / max_cells)
            .max(total(|print| 4.0 * print.half_box().element_sum()))
            .max(total(|print| 4.0 * print.padding.max_element() * print.half_box().element_sum()).sqrt());
        let extent = (size / cell).as_ivec2() + 1;
        let cells = Cells { low, extent, inv_cell: (1.0 / cell) as f32, slack: slack as f32, padding: reach as f32 };

        let every = extent.element_product() as u32;
        let mut listings = Vec::new();
        for print in &footprints {
            cells.cross(print, |cell| listings.push((cell, print.index)));
            listings.push((every, print.index));
        }
        let (starts, items) = group(every as usize + 1, listings);
        Self { cells, starts, items }
    }

    /// The items of a cell. The index one past the last cell gives every item.
    #[inline]
    pub fn of(&self, cell: i32) -> &[u32] {
        &self.items[self.starts[cell as usize] as usize..self.starts[cell as usize + 1] as usize]
    }
}

/// A stable counting sort of (key, item) pairs, with keys under `keys`. Returns `keys + 1` offsets, and the items.
pub(crate) fn group(keys: usize, listings: Vec<(u32, u32)>) -> (Vec<u32>, Vec<u32>) {
    let (mut starts, mut items) = (vec![0; keys + 1], vec![0; listings.len()]);
    listings.iter().for_each(|&(key, _)| starts[key as usize] += 1);
    (0..keys).for_each(|key| starts[key + 1] += starts[key]);
    // Each offset now marks its key's end. Filling backwards moves it to the start.
    for (key, item) in listings.into_iter().rev() {
        starts[key as usize] -= 1;
        items[starts[key as usize] as usize] = item;
    }
    (starts, items)
}

impl Cells {
    fn locate(&self, point: DVec2) -> IVec2 {
        ((point - self.low.as_dvec2()) * f64::from(self.inv_cell)).floor().as_ivec2()
    }

    /// Visits every cell that a footprint crosses.
    fn cross(&self, print: &Footprint, mut visit: impl FnMut(u32)) {
        let (cell, padding) = (1.0 / f64::from(self.inv_cell), print.padding + f64::from(self.slack));
        let within = |point: DVec2| self.locate(point).clamp(IVec2::ZERO, self.extent - 1);
        let half = print.arm.abs() + padding;
        for row in within(print.middle - half).y..=within(print.middle + half).y {
            // Clip the segment to this row. Its ends are given as multiples of `arm`, from −1 to 1.
            let bottom = f64::from(self.low.y) + f64::from(row) * cell - print.middle.y;
            let heights = [bottom - padding.y, bottom + cell + padding.y];
            let shares =
                if print.arm.y == 0.0 { [-1.0, 1.0] } else { heights.map(|y| (y / print.arm.y).clamp(-1.0, 1.0)) };
            let [a, b] = shares.map(|share| print.middle + print.arm * share);
            (within(a.min(b) - padding).x..=within(a.max(b) + padding).x)
                .for_each(|column| visit((row * self.extent.x + column) as u32));
        }
    }
}
