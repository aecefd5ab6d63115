//! `hash`: a uniform grid in a hash table, whose cells stay small however large the world. Twin of
//! `shaders/broad/hash.wgsl`.

use std::ops::Range;

use super::stencil::{Buckets, Visit};
use super::table::{Hashed, Table};
use super::{Bound, CpuSearch, Domain, Found};

#[derive(Debug, Default)]
pub(super) struct HashSearch(Hashed);

impl CpuSearch for HashSearch {
    fn build(&mut self, domain: &Domain, bounds: &[Bound]) {
        self.0.build(Table::flat(domain), bounds);
    }

    fn query(&self, domain: &Domain, _: &[Bound], share: Range<usize>, found: &mut Found) {
        let grid = &self.0.table.grids[0];
        self.0.sorted.each(share, found, |at, me, found| {
            self.0.search_flat(&Visit { domain, me, grid, level: 0 }, at, found);
        });
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}
