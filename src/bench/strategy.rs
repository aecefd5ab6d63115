//! User-supplied broad phases for the CPU.

use std::ops::Range;

use crate::backend::broad::{Bound, CpuSearch, Domain, Found, half_width};

/// A broad phase for the CPU: it proposes the pairs of circles that might overlap.
pub trait Strategy: Send + Sync {
    /// Builds its structure afresh. It is called many times, and may keep its allocations.
    fn build(&mut self, circles: &Circles);

    /// Tests one share of the pairs. It is called on many threads with ranges that tile `0..circles.count()`, and over
    /// all of them it must test every pair that overlaps exactly once. What a share stands for is up to the strategy.
    fn query(&self, circles: &Circles, share: Range<usize>, pairs: &mut Pairs);

    /// The memory that its structure holds.
    fn bytes(&self) -> usize;
}

/// The circles to search, on a lattice of integers.
#[derive(Clone, Copy, Debug)]
pub struct Circles<'a> {
    domain: &'a Domain,
    bounds: &'a [Bound],
}

impl Circles<'_> {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.bounds.len()
    }

    /// The world's width and height, each under 2³¹. Every centre lies from zero to this, inclusive.
    pub fn world_size(&self) -> [u32; 2] {
        self.domain.size.as_uvec2().into()
    }

    /// Whether each axis wraps round.
    pub fn is_periodic(&self) -> [bool; 2] {
        self.domain.periodic.to_array().map(|periodic| periodic != 0)
    }

    /// A circle's centre. Panics if there is no such circle.
    #[inline]
    pub fn centre(&self, index: usize) -> [u32; 2] {
        self.bounds[index].centre.as_uvec2().into()
    }

    /// A circle's radius, rounded up and under 2³¹. Along either axis, the centres of two circles that overlap are no
    /// farther apart than the sum of these. Panics if there is no such circle.
    #[inline]
    pub fn reach(&self, index: usize) -> u32 {
        half_width(self.bounds[index].reach)
    }
}

/// Takes a strategy's candidates.
#[derive(Debug)]
pub struct Pairs<'a> {
    circles: Circles<'a>,
    found: &'a mut Found,
}

impl Pairs<'_> {
    /// Counts two circles as a candidate, and records them if they overlap. Panics if there is no such circle.
    #[inline]
    pub fn test(&mut self, a: usize, b: usize) {
        let Circles { domain, bounds } = self.circles;
        self.found.tested += 1;
        if domain.overlap(&bounds[a], &bounds[b]) {
            self.found.pairs.push([a as u32, b as u32]);
        }
    }
}

/// Adapts a user's strategy to [`CpuSearch`]. Benchmarks have no absent bounds, so it need not handle those.
pub(super) struct Guest<S>(pub S);

impl<S: Strategy> CpuSearch for Guest<S> {
    fn build(&mut self, domain: &Domain, bounds: &[Bound]) {
        self.0.build(&Circles { domain, bounds });
    }

    fn query(&self, domain: &Domain, bounds: &[Bound], share: Range<usize>, found: &mut Found) {
        let circles = Circles { domain, bounds };
        self.0.query(&circles, share, &mut Pairs { circles, found });
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}
