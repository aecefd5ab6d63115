//! A uniform grid over the world, and the counting sort into cells. Twin of `shaders/broad/{locate,cells}.wgsl`.

use std::ops::Range;

use glam::{IVec2, UVec2};

use super::Domain;
use crate::backend::tasks::{CHUNK, allocated_bytes};
use crate::common::parallel::*;
use crate::layout::control::Grid;
use crate::layout::lists::PAIR_SLACK;

/// The most columns or rows, which keeps their arithmetic far from overflow. No allowed radius needs a finer grid.
const MAX_ACROSS: f64 = (1 << 24) as f64;

impl Grid {
    /// One cell that holds any world.
    pub const WHOLE: Self = Self { cell: UVec2::MAX, extent: UVec2::ONE };

    /// The finest grid whose cells hold a bound of `reach` and are at least `min_side` wide.
    pub fn new(domain: &Domain, reach: f32, min_side: f64) -> Self {
        let size = domain.size.as_dvec2();
        let holding = f64::from(2.0 * PAIR_SLACK * PAIR_SLACK * reach).ceil();
        let side = holding.max(min_side).max(size.max_element() / MAX_ACROSS).max(1.0);
        let extent = (size / side).as_uvec2().max(UVec2::ONE);
        // With two cells along a periodic axis, each would neighbour the other on both sides and pairs would repeat.
        let too_few = domain.periodic.cmpne(UVec2::ZERO) & extent.cmplt(UVec2::splat(3));
        let extent = UVec2::select(too_few, UVec2::ONE, extent);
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
    pub fn index(&self, cell: UVec2) -> u32 {
        cell.y * self.extent.x + cell.x
    }

    /// The cells along one axis within `distance` lattice steps of `point`, each once: the range on this side of a
    /// periodic edge, then the range wrapped round it.
    #[inline]
    pub fn span(&self, domain: &Domain, axis: usize, point: IVec2, distance: u32) -> [Range<u32>; 2] {
        let (size, centre, extent) = (domain.size[axis] as u32, point[axis] as u32, self.extent[axis]);
        let cell_at = |coordinate: u32| (coordinate / self.cell[axis]).min(extent - 1);
        let distance = distance.min(size);
        let near = cell_at(centre.saturating_sub(distance))..cell_at(centre + distance) + 1;
        let wrapped = if domain.periodic[axis] == 0 {
            0..0
        } else if distance > centre {
            cell_at(size + centre - distance).max(near.end)..extent
        } else if centre + distance >= size {
            0..(cell_at(centre + distance - size) + 1).min(near.start)
        } else {
            0..0
        };
        [near, wrapped]
    }
}

/// Items sorted by key, and by index within a key.
#[derive(Debug, Default)]
pub(crate) struct Cells {
    /// Where each key's items start in `order`, plus a final entry for the end.
    pub starts: Vec<u32>,
    pub order: Vec<u32>,
    keys: Vec<u32>,
    /// The least and the greatest key of each chunk of items.
    chunk_keys: Vec<[u32; 2]>,
}

/// The fewest items that are worth a thread of their own.
const MIN_PER_BAND: usize = 8 * CHUNK;

impl Cells {
    /// Sorts by cell, row after row. An item with no position is left out.
    pub fn sort(&mut self, grid: &Grid, count: usize, position: impl Fn(usize) -> Option<IVec2> + Sync) {
        self.sort_by_key(grid.cell_count(), count, |item| position(item).map(|point| grid.index(grid.locate(point))));
    }

    /// A counting sort. An item with no key is left out.
    ///
    /// Each thread owns a band of keys, so no atomics are needed. If the items are nearly sorted already, as a
    /// simulation's are, a thread can skip most chunks, because they have no key in its band.
    pub fn sort_by_key(&mut self, key_count: u32, count: usize, key_of: impl Fn(usize) -> Option<u32> + Sync) {
        self.keys.resize(count, 0);
        let chunks = self.keys.par_chunks_mut(CHUNK).enumerate().map(|(chunk, keys)| {
            let [mut least, mut greatest] = [u32::MAX, 0];
            for (key, item) in keys.iter_mut().zip(chunk * CHUNK..) {
                *key = key_of(item).unwrap_or(u32::MAX);
                (least, greatest) = (least.min(*key), greatest.max(*key));
            }
            [least, greatest]
        });
        chunks.collect_into_vec(&mut self.chunk_keys);

        let bands = (count / MIN_PER_BAND).clamp(1, current_num_threads());
        let width = (key_count as usize + 1).div_ceil(bands);
        self.starts.resize(key_count as usize + 1, 0);
        // The chunks that may have keys in a band, each with the index of its first item.
        let chunks_in = |band: usize| {
            let chunks = self.keys.chunks(CHUNK).zip(&self.chunk_keys).enumerate();
            chunks
                .filter(move |(_, (_, ends))| ends[0] as usize / width <= band && ends[1] as usize / width >= band)
                .map(|(chunk, (keys, _))| (chunk * CHUNK, keys))
        };
        let count_band = |(band, starts): (usize, &mut [u32])| {
            starts.fill(0);
            for (_, keys) in chunks_in(band) {
                for &key in keys {
                    if let Some(key_total) = starts.get_mut((key as usize).wrapping_sub(band * width)) {
                        *key_total += 1;
                    }
                }
            }
            starts.iter().sum::<u32>()
        };
        let totals: Vec<u32> = self.starts.par_chunks_mut(width).enumerate().map(count_band).collect();

        self.order.resize(totals.iter().sum::<u32>() as usize, 0);
        let (mut rest, mut before) = (&mut self.order[..], 0);
        let mut shares = Vec::new();
        for total in totals {
            shares.push((before, rest.split_off_mut(..total as usize).unwrap_or_default()));
            before += total;
        }
        self.starts.par_chunks_mut(width).zip(shares).enumerate().for_each(|(band, (starts, (before, order)))| {
            // Set each start to its key's end. Filling backwards then turns it into the start.
            let mut total = before;
            for start in starts.iter_mut() {
                total += *start;
                *start = total;
            }
            for (first, keys) in chunks_in(band).rev() {
                for (offset, &key) in keys.iter().enumerate().rev() {
                    if let Some(start) = starts.get_mut((key as usize).wrapping_sub(band * width)) {
                        *start -= 1;
                        order[(*start - before) as usize] = (first + offset) as u32;
                    }
                }
            }
        });
    }

    /// The positions in `order` of the items whose keys are in a range.
    #[inline]
    pub fn run(&self, keys: Range<u32>) -> Range<usize> {
        self.starts[keys.start as usize] as usize..self.starts[keys.end as usize] as usize
    }

    pub fn bytes(&self) -> usize {
        allocated_bytes(&self.starts) + allocated_bytes(&self.order) + allocated_bytes(&self.keys)
    }
}
