//! Bounds in a strategy's own order, as a structure of arrays, so that SIMD can test a block of four at a time.

use std::array::from_fn;
use std::ops::Range;

use glam::{BVec4A, IVec2, UVec2, Vec4};

use super::{Bound, Domain, Found};
use crate::backend::tasks::{CHUNK, allocated_bytes};
use crate::common::parallel::*;
use crate::layout::lists::PAIR_SLACK;

pub(super) const LANES: usize = 4;
/// How many [`Hits`] are buffered before they are turned into pairs.
const BATCH: usize = 64;

/// The bounds of one block that pair with bound `id`, as a bit for each lane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hits {
    id: u32,
    /// The block's first position.
    first: u32,
    lanes: u32,
}

/// Each array runs `LANES` items past the last bound, so that a block can start anywhere.
#[derive(Debug, Default)]
pub(super) struct Packed {
    x: Vec<i32>,
    y: Vec<i32>,
    reach: Vec<f32>,
    index: Vec<u32>,
}

impl Packed {
    /// Copies `count` bounds. `source` maps each position to an index of `bounds`, which must not be an empty slot.
    pub fn gather(&mut self, bounds: &[Bound], count: usize, source: impl Fn(usize) -> u32 + Sync) {
        self.x.resize(count + LANES, 0);
        self.y.resize(count + LANES, 0);
        self.reach.resize(count + LANES, 0.0);
        self.index.resize(count + LANES, 0);
        let fields = (&mut self.x[..count], &mut self.y[..], &mut self.reach[..], &mut self.index[..]);
        fields.into_par_iter().enumerate().with_min_len(4 * CHUNK).for_each(|(at, (x, y, reach, index))| {
            *index = source(at);
            let bound = &bounds[*index as usize];
            (*x, *y, *reach) = (bound.centre.x, bound.centre.y, bound.reach);
        });
    }

    pub fn len(&self) -> usize {
        self.index.len().saturating_sub(LANES)
    }

    /// The bound at a position. Its `id` holds its original index.
    #[inline(always)]
    pub fn get(&self, at: usize) -> Bound {
        Bound { centre: IVec2::new(self.x[at], self.y[at]), reach: self.reach[at], id: self.index[at] }
    }

    /// Calls `search` with each position in `share` and its bound, until too many pairs have been found.
    #[inline(always)]
    pub fn each(&self, share: Range<usize>, found: &mut Found, mut search: impl FnMut(usize, Bound, &mut Found)) {
        for at in share.start..share.end.min(self.len()) {
            search(at, self.get(at), found);
            if found.hits.len() >= BATCH {
                self.flush_hits(found);
                if found.is_full() {
                    return;
                }
            }
        }
        self.flush_hits(found);
    }

    /// Turns buffered hits into pairs without branching: writes a pair for every lane, and advances only on a hit.
    /// Doing this during the tests would make each test wait for the previous one, to learn where its pairs go.
    fn flush_hits(&self, found: &mut Found) {
        let mut kept = found.pairs.len();
        found.pairs.resize(kept + LANES * found.hits.len(), [0; 2]);
        for Hits { id, first, lanes } in found.hits.drain(..) {
            let (others, room) = (&self.index[first as usize..][..LANES], &mut found.pairs[kept..][..LANES]);
            let (others, mut used): ([u32; LANES], usize) = (from_fn(|lane| others[lane]), 0);
            for (lane, other) in others.into_iter().enumerate() {
                room[used % LANES] = [id, other];
                used += (lanes as usize >> lane) & 1;
            }
            kept += used;
        }
        found.pairs.truncate(kept);
    }

    /// Reports the bounds of a run that overlap `me` and are `wanted`. Call it within [`each`](Self::each).
    ///
    /// Most runs are a few bounds long, and neither their length nor their hits can be predicted. So the first block
    /// takes no branch, even if the run is empty.
    #[inline(always)]
    pub fn test_run(
        &self,
        domain: &Domain,
        me: &Bound,
        run: Range<usize>,
        wanted: impl Fn(Bound) -> bool,
        found: &mut Found,
    ) {
        found.tested += (run.end - run.start) as u64;
        let mut at = run.start;
        loop {
            let block = self.block(at);
            let hits = block.overlaps(domain, me) & ((1 << (run.end - at).min(LANES)) - 1);
            if at == run.start || hits != 0 {
                found.hits.push(Hits { id: me.id, first: at as u32, lanes: hits & block.mask_of(&wanted) });
            }
            at += LANES;
            if at >= run.end {
                return;
            }
        }
    }

    #[inline(always)]
    fn block(&self, at: usize) -> Block {
        fn lanes<T: Copy>(field: &[T], at: usize) -> [T; LANES] {
            let lanes = &field[at..at + LANES];
            from_fn(|lane| lanes[lane])
        }
        Block {
            x: lanes(&self.x, at),
            y: lanes(&self.y, at),
            reach: lanes(&self.reach, at),
            index: lanes(&self.index, at),
        }
    }

    pub fn bytes(&self) -> usize {
        allocated_bytes(&self.x)
            + allocated_bytes(&self.y)
            + allocated_bytes(&self.reach)
            + allocated_bytes(&self.index)
    }
}

struct Block {
    x: [i32; LANES],
    y: [i32; LANES],
    reach: [f32; LANES],
    index: [u32; LANES],
}

impl Block {
    /// [`Domain::overlap`] in each lane, with identical rounding. Returns a bit for each lane.
    #[inline(always)]
    fn overlaps(&self, domain: &Domain, me: &Bound) -> u32 {
        let real = |steps: [i32; LANES]| Vec4::from_array(steps.map(|steps| steps as f32));
        let gaps = |others: [i32; LANES], axis: usize| {
            let offsets = others.map(|other| other.wrapping_sub(me.centre[axis]));
            if domain.periodic == UVec2::ZERO {
                return real(offsets);
            }
            // Conversion to f32 is monotonic, so the shorter way round a periodic axis can be picked after it.
            let direct = real(offsets).abs();
            let round = real(offsets.map(|offset| domain.size[axis].wrapping_sub(offset.wrapping_abs())));
            if domain.periodic[axis] == 0 { direct } else { direct.min(round) }
        };
        let (x, y) = (gaps(self.x, 0), gaps(self.y, 1));
        let reach = (me.reach + Vec4::from_array(self.reach)) * PAIR_SLACK;
        let overlaps = (x * x + y * y).cmple(reach * reach).bitmask();
        match me.reach.to_bits() & domain.class_bits {
            0 => overlaps,
            class => overlaps & self.mask_of(|other| other.reach.to_bits() & class == 0),
        }
    }

    /// A bit for each lane that is `wanted`.
    #[inline(always)]
    fn mask_of(&self, wanted: impl Fn(Bound) -> bool) -> u32 {
        let bound = |lane: usize| Bound {
            centre: IVec2::new(self.x[lane], self.y[lane]),
            reach: self.reach[lane],
            id: self.index[lane],
        };
        BVec4A::from_array(from_fn(|lane| wanted(bound(lane)))).bitmask()
    }
}
