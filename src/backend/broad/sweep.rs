//! `sweep`: sort the bounds by where they start along one axis, and test each against those that start within it.
//! Twin of `shaders/broad/{interval,sweep_build,sweep}.wgsl`.

use std::ops::Range;

use super::packed::Packed;
use super::radix::RadixSort;
use super::{Bound, CpuSearch, Domain, Found, half_width};
use crate::layout::broad::{AXIS_SAMPLES, KEY_SHIFT};
use crate::math::hash_u32;

#[derive(Debug, Default)]
pub(super) struct SweepSearch {
    axis: usize,
    sort: RadixSort,
    sorted: Packed,
}

impl CpuSearch for SweepSearch {
    fn build(&mut self, domain: &Domain, bounds: &[Bound]) {
        self.axis = better_axis(bounds);
        self.sort.sort_bounds(bounds, 3, |bound| interval(domain, self.axis, bound).start >> KEY_SHIFT);
        self.sorted.gather(bounds, self.sort.items.len(), |at| self.sort.items[at][1]);
    }

    fn query(&self, domain: &Domain, _: &[Bound], share: Range<usize>, found: &mut Found) {
        let size = domain.size[self.axis] as u32;
        self.sorted.each(share, found, |at, me, found| {
            let Range { start, end } = interval(domain, self.axis, &me);
            self.sorted.test_run(domain, &me, self.starting_by(at + 1..self.sorted.len(), end), |_| true, found);
            if domain.periodic[self.axis] != 0 && end >= size {
                // Wrapping round, test the earlier bounds, except any whose own forward sweep reaches this bound.
                let falls_short = |other| interval(domain, self.axis, &other).end >> KEY_SHIFT < start >> KEY_SHIFT;
                self.sorted.test_run(domain, &me, self.starting_by(0..at, end - size), falls_short, found);
            }
        });
    }

    fn bytes(&self) -> usize {
        self.sort.bytes() + self.sorted.bytes()
    }
}

impl SweepSearch {
    /// The leading `positions` whose bounds start at or before the coordinate `end`.
    #[inline]
    fn starting_by(&self, positions: Range<usize>, end: u32) -> Range<usize> {
        let (items, starts_by) = (&self.sort.items[positions.clone()], |&[key, _]: &[u32; 2]| key <= end >> KEY_SHIFT);
        let mut limit = 16;
        while items.get(limit).is_some_and(starts_by) {
            limit *= 4;
        }
        positions.start..positions.start + items[..limit.min(items.len())].partition_point(starts_by)
    }
}

/// A bound's interval along an axis, end included. On a periodic axis it starts in the world and may end past it.
#[inline]
fn interval(domain: &Domain, axis: usize, bound: &Bound) -> Range<u32> {
    let (size, centre) = (domain.size[axis] as u32, bound.centre[axis] as u32);
    let half = half_width(bound.reach).min(size);
    if domain.periodic[axis] == 0 {
        return centre.saturating_sub(half)..centre + half;
    }
    let start = if centre < half { centre + size - half } else { centre - half };
    start..start + (2 * half).min(size)
}

/// The axis along which fewer pairs of a sample overlap. Unlike the variance, this is not misled by far-off clumps.
fn better_axis(bounds: &[Bound]) -> usize {
    let count = bounds.len() as u32;
    let sample = (0..AXIS_SAMPLES.min(count / 8)).map(|draw| &bounds[(hash_u32(draw + 1) % count) as usize]);
    let sample: Vec<_> =
        sample.filter(|bound| bound.reach >= 0.0).map(|bound| (bound.centre, half_width(bound.reach))).collect();
    let overlaps = |axis: usize| -> usize {
        let with_earlier = |(at, &(centre, half)): (usize, &(glam::IVec2, u32))| {
            sample[..at].iter().filter(|other| centre[axis].abs_diff(other.0[axis]) <= half + other.1).count()
        };
        sample.iter().enumerate().map(with_earlier).sum()
    };
    usize::from(overlaps(1) < overlaps(0))
}
