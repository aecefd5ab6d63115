//! Building neighbour lists: sort the storage, bound each particle, find pairs, and carry each contact's history over.
//! Twin of `shaders/lists/`.

use glam::UVec2;

use super::Storage;
use super::boundary_lists::{primitives_near, walls_near};
use super::chunk_lists::ChunkLists;
use super::motion::dt_of;
use super::movers::Movers;
use super::pair_list::{Extras, Pair};
use super::primitive::Colliders;
use super::seam::pairs_across_seam;
use crate::Result;
use crate::backend::broad::cells::Cells;
use crate::backend::broad::{self, CpuSearch, Domain, Found};
use crate::backend::index::box_round;
use crate::backend::tasks::{CHUNK, allocated_bytes};
use crate::common::parallel::*;
use crate::layout::columns::need_slot_map;
use crate::layout::params::{Params, SOLITARY};
use crate::layout::particle::{Bound, Disc, VACANT};
use crate::math::lanes::InstructionSet;
use crate::math::{larger, rough_length, smaller};
use crate::planner::ListPlan;
use crate::planner::frame::FrameInput;
use crate::world::limits::{check_pairs, max_pairs};

/// The storage runs along strips of this many rows of cells, so that a chunk is a compact patch.
const STRIP_ROWS: u32 = 16;

/// The builder's scratch space, kept to save allocating it.
pub(crate) struct ListBuilder {
    pub search: Box<dyn CpuSearch>,
    pub(super) movers: Movers,
    pub(super) extras: Extras,
    found: Vec<Found>,
}

impl ListBuilder {
    pub(super) fn new(search: Box<dyn CpuSearch>, extras: Extras) -> Self {
        Self { search, movers: Movers::default(), extras, found: Vec::new() }
    }

    /// Rebuilds the lists, and with `sort` puts the storage in cell order. `spare` is scratch space with a disc for
    /// each slot. Returns the number of pairs.
    pub fn rebuild(
        &mut self,
        FrameInput { params, plan, .. }: &FrameInput,
        (colliders, set): (&Colliders, InstructionSet),
        sort: bool,
        storage: &mut Storage,
        spare: &mut Vec<Disc>,
    ) -> Result<u64> {
        let domain = plan.domain(params);
        if sort {
            let sources = storage.sort(&domain, spare);
            storage.follow_sort(&sources, self.extras);
            storage.links.follow_sort(&sources);
        }
        let Storage { discs, bounds, lists, boxes, tree, columns, slot_of_id, links } = storage;
        tree.take();
        if need_slot_map(columns.keys()) {
            let present = (0..).zip(&*bounds).filter(|&(slot, _)| !discs[slot as usize].is_gone());
            *slot_of_id = present.map(|(slot, bound)| (bound.id, slot)).collect();
        }
        let (mut pairs, mut boundaries, mut across_seam) = (0, Vec::new(), Vec::new());
        // If there are too many pairs, try again with bounds that last for only one substep.
        for plan in [*plan, ListPlan { horizon: 0.0, ..*plan }] {
            if !colliders.tables.grids.is_empty() {
                self.movers.mark(params, &plan, colliders);
            }
            let chunks =
                (bounds.par_chunks_mut(CHUNK), discs.par_chunks(CHUNK), &mut *boxes).into_par_iter().enumerate();
            let chunks = chunks.map(|(chunk, (bounds, discs, corners))| {
                bounds.iter_mut().zip(discs).for_each(|(old, disc)| *old = bound(params, &plan, disc, old.id));
                *corners = box_round(bounds);
                let first = (chunk * CHUNK) as u32;
                [
                    primitives_near(params, (colliders, &self.movers, set), (first, discs, bounds)),
                    walls_near(params, first, bounds),
                ]
            });
            chunks.collect_into_vec(&mut boundaries);
            if params.is_sheared() {
                across_seam = pairs_across_seam(&mut *self.search, params, &plan, bounds);
            }
            self.search.build(&domain, bounds);
            broad::query_all(&*self.search, &domain, bounds, &mut self.found);
            let batches = self.found.iter().map(|found| &found.pairs).chain([&across_seam]);
            pairs = batches.chain(boundaries.iter().map(|[primitives, _]| primitives)).map(|it| it.len() as u64).sum();
            if pairs <= max_pairs(params.count) || plan.horizon == 0.0 {
                break;
            }
        }
        check_pairs(pairs, params.count)?;

        (&mut *lists, boundaries).into_par_iter().for_each(|(chunk, [primitives, walls])| {
            chunk.restart(discs);
            chunk.primitives.replace(&primitives);
            chunk.walls.replace(&walls);
            chunk.index_primitives();
        });
        let batches: Vec<_> = self.found.iter().map(|found| &found.pairs[..]).chain([&across_seam[..]]).collect();
        distribute(&batches, |&ends| ends, &mut lists.iter_mut().map(|chunk| &mut chunk.reserve).collect::<Vec<_>>());
        if !links.is_empty() {
            (lists, &links.lists)
                .into_par_iter()
                .for_each(|(chunk, own)| own.drop_replaced(&links.tables, &mut chunk.reserve));
        }
        Ok(pairs)
    }

    pub fn bytes(&self) -> usize {
        self.found.iter().map(|found| allocated_bytes(&found.pairs)).sum::<usize>() + self.search.bytes()
    }
}

/// Appends each item to the chunks of its two ends. Each thread owns a band of chunks, and reads only the batches that
/// involve its band.
fn distribute<T: Copy + Send + Sync>(
    batches: &[&[T]],
    ends: impl Fn(&T) -> [u32; 2] + Sync,
    chunks: &mut [&mut Vec<T>],
) {
    let band = chunks.len().div_ceil(current_num_threads()).max(4);
    let chunk_range = |batch: &&[T]| {
        // An end that is not a slot widens the range, which is harmless.
        let slots = batch.iter().flat_map(&ends).map(|slot| slot as i32);
        let (low, high) = slots.fold((i32::MAX, 0), |(low, high), slot| (low.min(slot), high.max(slot)));
        low as usize / CHUNK..high as usize / CHUNK + 1
    };
    let ranges: Vec<_> = if band < chunks.len() { batches.par_iter().map(chunk_range).collect() } else { Vec::new() };
    chunks.par_chunks_mut(band).enumerate().for_each(|(index, chunks)| {
        let first = index * band;
        for (batch, items) in batches.iter().enumerate() {
            if ranges.get(batch).is_some_and(|range| range.start >= first + band || range.end <= first) {
                continue;
            }
            for item in *items {
                let [a, b] = ends(item).map(|slot| (slot as usize / CHUNK).wrapping_sub(first));
                if let Some(chunk) = chunks.get_mut(a) {
                    chunk.push(*item);
                }
                if let Some(chunk) = chunks.get_mut(b).filter(|_| a != b) {
                    chunk.push(*item);
                }
            }
        }
    });
}

impl Storage {
    /// Sorts the slots by cell, and returns the old slot of each new one. Empty slots go last, which compacts the
    /// storage.
    fn sort(&mut self, domain: &Domain, spare: &mut Vec<Disc>) -> Vec<u32> {
        let (Self { discs, bounds, columns, .. }, mut cells, grid) = (self, Cells::default(), domain.grid());
        let rows = STRIP_ROWS.min(grid.extent.y.next_power_of_two());
        let (shift, keys) = (rows.ilog2(), grid.extent.y.next_multiple_of(rows) * grid.extent.x);
        let key = |disc: &Disc| {
            let UVec2 { x, y } = grid.locate(disc.position);
            if disc.is_gone() { keys } else { ((y >> shift) * grid.extent.x + x) * rows + (y & (rows - 1)) }
        };
        cells.sort_by_key(keys + 1, discs.len(), |slot| Some(key(&discs[slot])));
        let sources = || cells.order.par_iter().with_min_len(CHUNK).map(|&source| source as usize);
        sources().map(|source| discs[source]).collect_into_vec(spare);
        std::mem::swap(discs, spare);
        let ids: Vec<u32> = sources().map(|source| bounds[source].id).collect();
        bounds.par_iter_mut().zip(ids).with_min_len(CHUNK).for_each(|(bound, id)| bound.id = id);
        columns.values_mut().for_each(|values| *values = sources().map(|source| values[source]).collect());
        cells.order
    }

    /// Moves the pairs that have state to their particles' new slots and chunks.
    fn follow_sort(&mut self, sources: &[u32], extras: Extras) {
        let mut targets = Vec::new();
        if self.lists.par_iter().any(|chunk| chunk.own_pairs().next().is_some()) {
            targets.resize(sources.len(), 0);
            (0..).zip(sources).for_each(|(slot, &source)| targets[source as usize] = slot);
        }
        let moved = |pair: Pair| Pair { ends: pair.ends.map(|end| *targets.get(end as usize).unwrap_or(&end)), ..pair };
        let batches: Vec<Vec<Pair>> =
            self.lists.par_iter().map(|chunk| chunk.own_pairs().map(moved).collect()).collect();
        let mut arrivals = vec![Vec::new(); self.lists.len()];
        let slices: Vec<_> = batches.iter().map(Vec::as_slice).collect();
        distribute(&slices, |pair| pair.ends, &mut arrivals.iter_mut().collect::<Vec<_>>());
        (&mut self.lists, arrivals).into_par_iter().for_each(|(chunk, pairs)| {
            let reserve = std::mem::take(&mut chunk.reserve);
            *chunk = ChunkLists::new(chunk.slots.clone(), pairs, extras, &self.bounds);
            chunk.reserve = reserve;
        });
    }
}

/// A bound allows for the common skin, or for coasting until the next rebuild (plus 25%) if that is farther.
#[inline]
pub(super) fn bound(params: &Params, plan: &ListPlan, disc: &Disc, id: u32) -> Bound {
    let coasting = rough_length(disc.velocity) * (1.25 * (dt_of(params, disc) + plan.horizon));
    let mut reach = (params.wet_radius(disc.radius) + larger(plan.skin, coasting)) * params.inv_step;
    if params.class_bits != 0 {
        if params.is_sheared() {
            reach = smaller(reach, params.shear.max_reach);
        }
        reach = match params.class_of(disc.kind()) {
            SOLITARY => -larger(reach, 2.0),
            class => f32::from_bits((reach.to_bits() | params.class_bits) + 1 + class),
        };
    }
    Bound { centre: disc.position, reach: if disc.is_gone() { VACANT } else { reach }, id }
}
