//! Which cells a bound searches, however the cells are stored. Twin of `shaders/broad/{stencil,oversize}.wgsl`.

use std::ops::Range;

use glam::UVec2;

use super::{Bound, Domain, Found, half_width};
use crate::layout::control::Grid;

/// One bound's search of one grid.
#[derive(Clone, Copy)]
pub(super) struct Visit<'a> {
    pub domain: &'a Domain,
    /// The searching bound. Its `id` holds its original index.
    pub me: Bound,
    pub grid: &'a Grid,
    /// The grid's level in `levels`; otherwise zero.
    pub level: u32,
}

/// Adjacent cells of one row.
pub(super) struct RowSegment {
    pub row: u32,
    pub columns: Range<u32>,
    /// If the first cell is the searching bound's own, that bound's position: only later bounds are tested there.
    pub after: Option<usize>,
}

/// Bounds stored by cell.
pub(super) trait Buckets {
    fn bucket_count(&self) -> u32;

    /// Reports the bounds in a segment that overlap `visit.me` and are `wanted`.
    fn test_segment(
        &self,
        visit: &Visit,
        segment: RowSegment,
        wanted: impl Fn(Bound) -> bool + Copy,
        found: &mut Found,
    );

    /// The half stencil, for a bound that fits a cell: the rest of its own cell, the next cell, and the three above.
    #[inline(always)]
    fn search_ahead(&self, visit: &Visit, at: usize, wanted: impl Fn(Bound) -> bool + Copy, found: &mut Found) {
        let (UVec2 { x, y }, extent) = (visit.grid.locate(visit.me.centre), visit.grid.extent);
        let wraps = visit.domain.periodic.cmpne(UVec2::ZERO) & extent.cmpgt(UVec2::ONE);
        let above = if y + 1 < extent.y { Some(y + 1) } else { wraps.y.then_some(0) };
        let end = (x + 2).min(extent.x);
        self.test_segment(visit, RowSegment { row: y, columns: x..end, after: Some(at) }, wanted, found);
        if let Some(row) = above {
            self.test_segment(visit, RowSegment { row, columns: x.saturating_sub(1)..end, after: None }, wanted, found);
        }
        if wraps.x && (x == 0 || x + 1 == extent.x) {
            let (beside, column) = if x == 0 { (None, extent.x - 1) } else { (Some(y), 0) };
            for row in beside.into_iter().chain(above) {
                self.test_segment(visit, RowSegment { row, columns: column..column + 1, after: None }, wanted, found);
            }
        }
    }

    /// Searches every cell that could hold the centre of a partner whose reach is at most `reach`.
    /// It takes a copy of the visit, so that the caller's can stay in registers.
    fn search_around(&self, visit: Visit, reach: f32, wanted: impl Fn(Bound) -> bool + Copy, found: &mut Found) {
        let distance = half_width(visit.me.reach) + half_width(reach);
        let span = |axis| visit.grid.span(visit.domain, axis, visit.me.centre, distance);
        let (columns, rows) = (span(0), span(1));
        let cells = |[near, wrapped]: &[Range<u32>; 2]| (near.len() + wrapped.len()) as u64;
        if cells(&columns) * cells(&rows) > self.bucket_count().into() {
            // The window has more cells than the hash table has buckets, so read every bucket once instead.
            let everything = RowSegment { row: 0, columns: 0..self.bucket_count(), after: None };
            return self.test_segment(&Visit { grid: &Grid::WHOLE, ..visit }, everything, wanted, found);
        }
        for rows in rows {
            for row in rows {
                for columns in columns.iter().filter(|columns| !columns.is_empty()) {
                    self.test_segment(&visit, RowSegment { row, columns: columns.clone(), after: None }, wanted, found);
                }
            }
        }
    }

    /// One bound's whole search of a single grid. Ordinary bounds find each other in adjacent cells. An oversize bound
    /// searches as far as it needs and reports every pair in which it is the larger, so cells need not fit it.
    #[inline(always)]
    fn search_flat(&self, visit: &Visit, at: usize, found: &mut Found) {
        let (me, ordinary) = (visit.me, visit.domain.ordinary_reach);
        if me.reach <= ordinary {
            self.search_ahead(visit, at, |other| other.reach <= ordinary, found);
        } else {
            let smaller = |other: Bound| (other.reach < me.reach) | ((other.reach == me.reach) & (other.id < me.id));
            self.search_around(*visit, me.reach, smaller, found);
        }
    }
}
