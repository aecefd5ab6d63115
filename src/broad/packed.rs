//! Bounds in a strategy's own order, a field to an array, so that a run of them is tested four at a time.

use std::array::from_fn;
use std::ops::Range;

use glam::{IVec2, UVec2, Vec4};
use rayon::prelude::*;

use super::{Bound, Domain, Found, PAIR_SLACK};
use crate::cpu::{CHUNK, held};

pub(super) const LANES: usize = 4;

/// Each array runs `LANES` past the last bound, so that a block can start anywhere.
#[derive(Debug, Default)]
pub(super) struct Packed {
    x: Vec<i32>,
    y: Vec<i32>,
    reach: Vec<f32>,
    index: Vec<u32>,
}

impl Packed {
    /// Takes `count` bounds, each from the index that `source` gives for its place. None of them may be absent.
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

    /// A bound, with its index in place of its id.
    #[inline(always)]
    pub fn get(&self, at: usize) -> Bound {
        Bound { centre: IVec2::new(self.x[at], self.y[at]), reach: self.reach[at], id: self.index[at] }
    }

    /// Calls `search` with each place in `share` and its bound, until too many pairs have been found.
    #[inline(always)]
    pub fn each(&self, share: Range<usize>, found: &mut Found, mut search: impl FnMut(usize, Bound, &mut Found)) {
        for at in share.start..share.end.min(self.len()) {
            if found.is_full() {
                return;
            }
            search(at, self.get(at), found);
        }
    }

    /// Reports the bounds of a run that overlap `me` and are `wanted`.
    ///
    /// Most runs are a few bounds long, and neither their length nor their hits can be predicted. So the first block
    /// takes no branch, even if the run is empty.
    #[inline(always)]
    pub fn meet(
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
                block.report(me, hits, &wanted, &mut found.pairs);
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
        held(&self.x) + held(&self.y) + held(&self.reach) + held(&self.index)
    }
}

struct Block {
    x: [i32; LANES],
    y: [i32; LANES],
    reach: [f32; LANES],
    index: [u32; LANES],
}

impl Block {
    /// [`Domain::overlap`] in each lane, rounding for rounding, as a bit each.
    #[inline(always)]
    fn overlaps(&self, domain: &Domain, me: &Bound) -> u32 {
        let real = |steps: [i32; LANES]| Vec4::from_array(steps.map(|steps| steps as f32));
        let gaps = |others: [i32; LANES], axis: usize| {
            let offsets = others.map(|other| other.wrapping_sub(me.centre[axis]));
            if domain.periodic == UVec2::ZERO {
                return real(offsets);
            }
            // Rounding keeps order, so the shorter way can be picked after it.
            let direct = real(offsets).abs();
            let round = real(offsets.map(|offset| domain.size[axis].wrapping_sub(offset.wrapping_abs())));
            if domain.periodic[axis] == 0 { direct } else { direct.min(round) }
        };
        let (x, y) = (gaps(self.x, 0), gaps(self.y, 1));
        let reach = (me.reach + Vec4::from_array(self.reach)) * PAIR_SLACK;
        (x * x + y * y).cmple(reach * reach).bitmask()
    }

    /// Writes a pair for every lane, and keeps those that count.
    #[inline(always)]
    fn report(&self, me: &Bound, hits: u32, wanted: impl Fn(Bound) -> bool, pairs: &mut Vec<[u32; 2]>) {
        let (before, mut kept) = (pairs.len(), 0);
        pairs.extend_from_slice(&[[me.id; 2]; LANES]);
        let written = &mut pairs[before..before + LANES];
        for lane in 0..LANES {
            let other =
                Bound { centre: IVec2::new(self.x[lane], self.y[lane]), reach: self.reach[lane], id: self.index[lane] };
            written[kept % LANES][1] = other.id;
            kept += ((hits >> lane) & u32::from(wanted(other))) as usize;
        }
        pairs.truncate(before + kept);
    }
}
