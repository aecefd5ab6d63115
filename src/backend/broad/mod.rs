//! Broad phases: given circles on the lattice, find every pair that overlaps, once.
//!
//! This folder holds the interface and the CPU's strategies. Their twins are in `shaders/broad/`, and
//! `docs/broad-phases.md` describes them.

mod brute;
mod bvh;
pub(crate) mod cells;
mod choice;
mod grid;
mod hash;
mod levels;
mod linked;
mod packed;
pub(crate) mod radix;
mod stencil;
mod sweep;
pub(crate) mod table;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{IVec2, UVec2};

pub use self::choice::BroadPhase;
pub(crate) use self::choice::{Choice, Choices};
use super::tasks::CHUNK;
use crate::common::parallel::*;
use crate::layout::control::Grid;
use crate::layout::lists::PAIR_SLACK;
use crate::layout::params::shortest_offset;
pub(crate) use crate::layout::particle::Bound;
use crate::world::limits::max_pairs;

/// Half the side of a square round a bound. If two bounds overlap, then along each axis their centres are no farther
/// apart than the sum of their half widths, which fits a `u32`.
#[inline]
pub(crate) fn half_width(reach: f32) -> u32 {
    ((reach * (PAIR_SLACK * PAIR_SLACK)) as i32).saturating_add(1) as u32
}

/// The world's size and the bounds' typical sizes, in lattice steps.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Domain {
    pub size: IVec2,
    /// Nonzero on a periodic axis.
    pub periodic: UVec2,
    /// The number of bounds, empty slots included.
    pub count: u32,
    /// The bits of a reach that are [collision classes](crate::layout::params::CLASS_BITS), if any are.
    pub class_bits: u32,
    /// Cells are sized for this reach, which all but a few bounds stay within.
    pub ordinary_reach: f32,
    /// All but a few bounds reach at least this far. Both reaches affect only speed, never which pairs are found.
    pub small_reach: f32,
}

impl Domain {
    /// The only test that may accept a pair.
    #[inline]
    pub fn overlap(&self, a: &Bound, b: &Bound) -> bool {
        let reach = (a.reach + b.reach) * PAIR_SLACK;
        shortest_offset(a.centre, b.centre, self.size, self.periodic).as_vec2().length_squared() <= reach * reach
            && a.reach.to_bits() & b.reach.to_bits() & self.class_bits == 0
    }

    /// The most cells that a grid may have: memory follows the count, not the world's area.
    pub fn max_cells(&self) -> u32 {
        2 * self.count + 64
    }

    /// A grid whose cells hold an ordinary bound, and are few enough to store.
    pub fn grid(&self) -> Grid {
        let (size, most) = (self.size.as_dvec2(), f64::from(self.max_cells()));
        Grid::new(self, self.ordinary_reach, (size.x * size.y / most).sqrt().max(size.max_element() / most))
    }
}

/// The pairs that one task has found.
#[derive(Debug, Default)]
pub(crate) struct Found {
    /// Indices of bounds, in either order.
    pub pairs: Vec<[u32; 2]>,
    /// How many candidates were tested.
    pub tested: u64,
    /// Overlaps not yet copied to `pairs`. Empty between queries.
    hits: Vec<packed::Hits>,
    /// How many of `pairs` have been subtracted from `room`.
    reported: usize,
    /// How many more pairs all tasks together may find.
    room: Arc<AtomicU64>,
}

impl Found {
    /// Whether all tasks' pairs exceed the limit. The run will then fail, so a search should stop.
    #[inline]
    pub fn is_full(&mut self) -> bool {
        self.pairs.len() >= self.reported + (1 << 14) && self.report()
    }

    fn report(&mut self) -> bool {
        let new = (self.pairs.len() - self.reported) as u64;
        self.reported = self.pairs.len();
        let before = self.room.update(Ordering::Relaxed, Ordering::Relaxed, |room| room.saturating_sub(new));
        before <= new
    }
}

/// A broad phase on the CPU.
pub(crate) trait CpuSearch: Send + Sync {
    fn build(&mut self, domain: &Domain, bounds: &[Bound]);

    /// Finds one task's share of the pairs. Shares that partition `0..bounds.len()` together find every pair once.
    fn query(&self, domain: &Domain, bounds: &[Bound], share: Range<usize>, found: &mut Found);

    /// The low and high corners of a tree's boxes, in its own coarser steps, for the viewer to draw.
    fn boxes(&self) -> Vec<[IVec2; 2]> {
        Vec::new()
    }

    /// The structure's memory, without the bounds and the pairs.
    fn bytes(&self) -> usize;
}

/// Runs a built search on every thread, and stops early once past the limit on pairs.
pub(crate) fn query_all(search: &dyn CpuSearch, domain: &Domain, bounds: &[Bound], found: &mut Vec<Found>) {
    let room = Arc::new(AtomicU64::new(max_pairs(domain.count) + 1));
    found.resize_with(bounds.len().div_ceil(CHUNK), Found::default);
    found.par_iter_mut().enumerate().for_each(|(chunk, found)| {
        found.pairs.clear();
        (found.tested, found.reported, found.room) = (0, 0, room.clone());
        if room.load(Ordering::Relaxed) > 0 {
            search.query(domain, bounds, chunk * CHUNK..bounds.len().min((chunk + 1) * CHUNK), found);
            found.report();
        }
    });
}
