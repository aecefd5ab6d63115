//! `bvh`: a binary radix tree over the bounds in Morton order. Twin of `shaders/broad/{boxes,bvh_build,bvh}.wgsl`.
//!
//! Every node covers a range of the sorted bounds, and is built independently: its range comes from the keys, and its
//! box from a pyramid of the boxes of fixed ranges. Node `n` is the largest that starts at position `n`, or else one
//! that ends there. So a search needs no stack, and starts at its own leaf instead of the root.

use std::ops::Range;

use glam::{IVec2, UVec2};

use super::packed::{LANES, Packed};
use super::radix::{Keyed, RadixSort};
use super::{Bound, CpuSearch, Domain, Found, half_width};
use crate::backend::tasks::{CHUNK, allocated_bytes};
use crate::common::parallel::*;
use crate::layout::broad::{Aabb, BOX_SHIFT, FAN};

/// A node with at most this many bounds is tested bound by bound, without descending.
const LONGEST_RUN: usize = 2 * LANES;

impl Aabb {
    const EMPTY: Self = Self { low: IVec2::splat(1 << 30), high: IVec2::splat(-1 << 30) };

    /// The margin of 2 covers the low bits that the shift drops from the centres, the reaches and the period.
    #[inline]
    fn of(bound: &Bound) -> Self {
        let (centre, half) = (bound.centre >> BOX_SHIFT, (half_width(bound.reach) >> BOX_SHIFT) as i32 + 2);
        Self { low: centre - half, high: centre + half }
    }

    #[inline]
    fn join(self, other: &Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// `period` is zero along an axis that is not periodic.
    #[inline(always)]
    fn touches(&self, other: &Self, period: IVec2) -> bool {
        // Along each axis, the boxes overlap if `self` is moved by any offset from `least` to `most`.
        let (least, most) = (other.low - self.high, other.high - self.low);
        let shifted = |shift: IVec2| least.cmple(shift) & shift.cmple(most);
        let direct = shifted(IVec2::ZERO);
        if period == IVec2::ZERO { direct.all() } else { (direct | shifted(period) | shifted(-period)).all() }
    }
}

#[derive(Clone, Copy, Debug)]
struct Node {
    aabb: Aabb,
    /// The last position of the left child, which is also that child's number.
    split: u32,
    /// The last position that the node covers.
    last: u32,
}

#[derive(Debug, Default)]
pub(super) struct BvhSearch {
    sort: RadixSort,
    sorted: Packed,
    /// Tier 0 has each bound's box. Each box of a later tier covers [`FAN`] boxes of the tier below.
    pyramid: Vec<Vec<Aabb>>,
    nodes: Vec<Node>,
}

impl CpuSearch for BvhSearch {
    fn build(&mut self, _: &Domain, bounds: &[Bound]) {
        self.sort.sort_bounds(bounds, 4, |bound| morton(bound.centre.as_uvec2() >> 15));
        let (items, count) = (&self.sort.items, self.sort.items.len());
        self.sorted.gather(bounds, count, |at| items[at][1]);

        let positions = || (0..count).into_par_iter().with_min_len(CHUNK);
        self.pyramid.resize_with(count.max(1).ilog(FAN as usize) as usize + 1, Vec::new);
        positions().map(|at| Aabb::of(&self.sorted.get(at))).collect_into_vec(&mut self.pyramid[0]);
        for tier in 1..self.pyramid.len() {
            let (below, above) = self.pyramid.split_at_mut(tier);
            let groups = below[tier - 1].par_chunks_exact(FAN as usize).with_min_len(CHUNK);
            groups.map(|boxes| boxes.iter().fold(Aabb::EMPTY, Aabb::join)).collect_into_vec(&mut above[0]);
        }

        let node = |number| {
            let (range, split) = extent_of(items, number);
            Node { last: range.end as u32 - 1, split: split as u32, aabb: box_of(&self.pyramid, range) }
        };
        positions().map(node).collect_into_vec(&mut self.nodes);
    }

    fn boxes(&self) -> Vec<[IVec2; 2]> {
        self.nodes.iter().map(|node| [node.aabb.low, node.aabb.high]).collect()
    }

    fn query(&self, domain: &Domain, _: &[Bound], share: Range<usize>, found: &mut Found) {
        let period = (domain.size >> BOX_SHIFT) * domain.periodic.min(UVec2::ONE).as_ivec2();
        self.sorted.each(share, found, |own, me, found| {
            let own_box = self.pyramid[0][own];
            // Positions before `at` are done. Node `number` covers the positions from `at` to `node.last`.
            let (mut at, mut number) = (own + 1, own + 1);
            while let Some(node) = self.nodes.get(number) {
                let mut end = node.last as usize + 1;
                if own_box.touches(&node.aabb, period) {
                    if end - at > LONGEST_RUN {
                        if node.split as usize > at {
                            number = node.split as usize;
                            continue;
                        }
                        end = at + 1;
                    }
                    self.sorted.test_run(domain, &me, at..end, |_| true, found);
                }
                (at, number) = (end, end);
            }
        });
    }

    fn bytes(&self) -> usize {
        self.sort.bytes()
            + self.sorted.bytes()
            + self.pyramid.iter().map(allocated_bytes).sum::<usize>()
            + allocated_bytes(&self.nodes)
    }
}

/// Interleaves two numbers of 16 bits.
#[inline]
fn morton(mut bits: UVec2) -> u32 {
    for (shift, mask) in [(8u32, 0x00ff_00ffu32), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)] {
        bits = (bits | (bits << shift)) & mask;
    }
    bits.x | (bits.y << 1)
}

/// The positions that a node covers, and the last position of its left child.
#[inline]
fn extent_of(items: &[Keyed], number: usize) -> (Range<usize>, usize) {
    // One plus the prefix length shared with the key at an offset; zero out of range. Positions extend equal keys.
    let code = |at: usize| items.get(at).map(|&[key, _]| (u64::from(key) << 32) | at as u64);
    let own = code(number).unwrap_or_default();
    let shared = |offset| code(number.wrapping_add_signed(offset)).map_or(0, |code| (code ^ own).leading_zeros() + 1);
    let direction = if shared(1) > shared(-1) { 1 } else { -1 };
    // The greatest distance in `direction` at which `shared` exceeds `bits`. It is under `limit`, a power of two.
    let farthest = |bits: u32, limit: isize| {
        (0..limit.ilog2())
            .rev()
            .fold(0, |far, bit| far + (isize::from(shared((far + (1 << bit)) * direction) > bits) << bit))
    };

    let (outside, mut limit) = (shared(-direction), 2);
    while shared(limit * direction) > outside {
        limit *= 2;
    }
    let length = farthest(outside, limit);
    let (end, split) = (length * direction, farthest(shared(length * direction), limit) * direction + direction.min(0));
    let position = |offset: isize| number.wrapping_add_signed(offset);
    (position(end.min(0))..position(end.max(0)) + 1, position(split))
}

/// The box round a range of sorted bounds. Each tier gives the ends that fill no whole box of the tier above.
#[inline]
fn box_of(pyramid: &[Vec<Aabb>], mut positions: Range<usize>) -> Aabb {
    let mut aabb = Aabb::EMPTY;
    for tier in pyramid {
        let whole = positions.start.div_ceil(FAN as usize)..positions.end / (FAN as usize);
        if whole.is_empty() {
            return tier[positions].iter().fold(aabb, Aabb::join);
        }
        aabb = tier[positions.start..whole.start * (FAN as usize)].iter().fold(aabb, Aabb::join);
        aabb = tier[whole.end * (FAN as usize)..positions.end].iter().fold(aabb, Aabb::join);
        positions = whole;
    }
    aabb
}
