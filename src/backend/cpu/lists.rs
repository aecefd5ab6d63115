//! Building neighbour lists: sort the storage, bound each particle, find pairs, and carry each contact's history over.
//! Twin of `shaders/lists/`.

use rayon::prelude::*;

use super::motion::{dt_of, reach_of};
use super::movers::Movers;
use super::primitive::Colliders;
use super::rows::{RowChunk, Rows, lane_of};
use super::{Storage, with_simd};
use crate::Result;
use crate::backend::broad::cells::Cells;
use crate::backend::broad::{self, CpuSearch, Found};
use crate::backend::tasks::{CHUNK, allocated_bytes};
use crate::layout::lists::{Entry, PAIR_SLACK, PAST_IDS, PRIMITIVE, WALL};
use crate::layout::params::{CLASS_BITS, Params, SOLITARY};
use crate::layout::particle::{Bound, Disc, VACANT};
use crate::math::{LANES, larger, set_bits};
use crate::planner::ListPlan;
use crate::planner::frame::FrameInput;
use crate::world::limits::{check_pairs, max_pairs};
use crate::world::state::Lists;
use crate::world::view::key_of;

/// The builder's scratch space, kept to save allocating it.
pub(crate) struct ListBuilder {
    pub search: Box<dyn CpuSearch>,
    pub(super) movers: Movers,
    found: Vec<Found>,
    /// For each chunk, its slots paired with the primitives that they can reach.
    primitives: Vec<Vec<[u32; 2]>>,
    /// The old slot of each new one, if the storage has just been sorted.
    sources: Vec<u32>,
    /// For each chunk of old slots, the entries that have history or are active, with [`key_of`] in place of the
    /// neighbour, since slots may move. A gas has few.
    histories: Vec<Lists>,
    /// Each slot's number of neighbours; then, while filling, the row for its next neighbour.
    cursors: Vec<u32>,
}

impl ListBuilder {
    pub fn new(search: Box<dyn CpuSearch>) -> Self {
        Self {
            search,
            movers: Movers::default(),
            found: Vec::new(),
            primitives: Vec::new(),
            sources: Vec::new(),
            histories: Vec::new(),
            cursors: Vec::new(),
        }
    }

    /// Rebuilds the lists, and with `sort` puts the storage in cell order. `spare` is scratch space with a disc for
    /// each slot. Returns the number of pairs.
    pub fn rebuild(
        &mut self,
        FrameInput { params, plan, .. }: &FrameInput,
        colliders: &Colliders,
        sort: bool,
        storage: &mut Storage,
        spare: &mut Vec<Disc>,
    ) -> Result<u64> {
        let domain = plan.domain(params);
        self.save_histories(storage);
        let Storage { discs, bounds, rows, columns, slot_of_id } = storage;
        self.sources.clear();
        if sort {
            let mut cells = Cells::default();
            // Empty slots go last, which compacts the storage.
            let grid = domain.grid();
            let key =
                |disc: &Disc| if disc.is_gone() { grid.cell_count() } else { grid.index(grid.locate(disc.position)) };
            cells.sort_by_key(grid.cell_count() + 1, discs.len(), |slot| Some(key(&discs[slot])));
            self.sources = cells.order;
            let sources = || self.sources.par_iter().with_min_len(CHUNK).map(|&source| source as usize);
            sources().map(|source| discs[source]).collect_into_vec(spare);
            std::mem::swap(discs, spare);
            let ids: Vec<u32> = sources().map(|source| bounds[source].id).collect();
            bounds.par_iter_mut().zip(ids).with_min_len(CHUNK).for_each(|(bound, id)| bound.id = id);
            columns.values_mut().for_each(|values| *values = sources().map(|source| values[source]).collect());
        }
        if !columns.is_empty() {
            let present = (0..).zip(&*bounds).filter(|&(slot, _)| !discs[slot as usize].is_gone());
            *slot_of_id = present.map(|(slot, bound)| (bound.id, slot)).collect();
        }
        let mut pairs = 0;
        // If there are too many pairs, try again with bounds that last for only one substep.
        for plan in [*plan, ListPlan { horizon: 0.0, ..*plan }] {
            bounds.par_chunks_mut(CHUNK).zip(discs.par_chunks(CHUNK)).for_each(|(bounds, discs)| {
                bounds.iter_mut().zip(discs).for_each(|(old, disc)| *old = bound(params, &plan, disc, old.id));
            });
            self.search.build(&domain, bounds);
            broad::query_all(&*self.search, &domain, bounds, &mut self.found);
            self.find_primitives(params, &plan, colliders, discs, bounds);
            let batches = self.found.iter().map(|found| &found.pairs).chain(&self.primitives);
            pairs = batches.map(|pairs| pairs.len() as u64).sum();
            if pairs <= max_pairs(params.count) || plan.horizon == 0.0 {
                break;
            }
        }
        check_pairs(pairs, params.count)?;

        self.scatter(params, bounds, rows);
        rows.split(CHUNK).into_par_iter().for_each(|chunk| {
            with_simd(
                #[inline(always)]
                || self.link(bounds, chunk),
            )
        });
        Ok(pairs)
    }

    fn find_primitives(
        &mut self,
        params: &Params,
        plan: &ListPlan,
        colliders: &Colliders,
        discs: &[Disc],
        bounds: &[Bound],
    ) {
        if colliders.tables.grids.is_empty() {
            return;
        }
        self.movers.mark(params, plan, colliders);
        let movers = &self.movers;
        self.primitives.resize(bounds.len().div_ceil(CHUNK), Vec::new());
        self.primitives.par_iter_mut().zip(bounds.par_chunks(CHUNK)).enumerate().for_each(
            |(chunk, (pairs, bounds))| {
                pairs.clear();
                for (slot, bound) in (chunk * CHUNK..).zip(bounds).filter(|(_, bound)| bound.reach != VACANT) {
                    // Beyond its bound, a particle can be pushed half a radius, and contact history lasts a little past
                    // an edge's end.
                    let reach =
                        (1.002 * bound.reach.abs() + params.wall_reach) * params.step + 0.75 * discs[slot].radius;
                    movers.primitives_around(params, colliders, bound.centre, reach, |primitive| {
                        pairs.push([slot as u32, PRIMITIVE + primitive])
                    });
                }
            },
        );
    }

    pub fn bytes(&self) -> usize {
        let histories: usize =
            self.histories.iter().map(|lists| allocated_bytes(&lists.starts) + allocated_bytes(&lists.entries)).sum();
        let pairs: usize = self
            .found
            .iter()
            .map(|found| allocated_bytes(&found.pairs))
            .chain(self.primitives.iter().map(allocated_bytes))
            .sum();
        histories + pairs + allocated_bytes(&self.sources) + allocated_bytes(&self.cursors) + self.search.bytes()
    }

    fn save_histories(&mut self, Storage { bounds, rows, .. }: &Storage) {
        self.histories.resize_with(bounds.len().div_ceil(CHUNK), Lists::default);
        self.histories.par_iter_mut().enumerate().for_each(|(chunk, saved)| {
            let slots = chunk * CHUNK..bounds.len().min((chunk + 1) * CHUNK);
            saved.starts.clear();
            saved.entries.clear();
            if !rows.has_history(slots.clone()) {
                return;
            }
            saved.starts.push(0);
            for slot in slots {
                let kept = rows.entries_of(slot).filter(|entry| entry.has_history() || entry.active != 0);
                saved.entries.extend(kept.map(|entry| Entry { neighbour: key_of(bounds, entry.neighbour), ..entry }));
                saved.starts.push(saved.entries.len() as u32);
            }
        });
    }

    /// Turns pairs into unsorted lists by a counting sort. Each thread owns a band of slots, and reads only the batches
    /// of pairs that involve its band.
    fn scatter(&mut self, params: &Params, bounds: &[Bound], rows: &mut Rows) {
        let band = bounds.len().div_ceil(rayon::current_num_threads()).next_multiple_of(CHUNK).max(4 * CHUNK);
        let slot_range = |found: &Found| {
            let slots = found.pairs.as_flattened().iter().map(|&slot| slot as i32);
            slots.fold((i32::MAX, 0), |(low, high), slot| (low.min(slot), high.max(slot)))
        };
        let slot_ranges: Vec<_> = self.found.par_iter().map(slot_range).collect();
        let batches_from = |first: usize| {
            let near =
                move |(_, (low, high)): &(_, &(i32, i32))| (*low as usize) < first + band && *high as usize >= first;
            let primitives = self.primitives.iter().skip(first / CHUNK).take(band / CHUNK);
            self.found.iter().zip(&slot_ranges).filter(near).map(|(found, _)| &found.pairs).chain(primitives)
        };

        self.cursors.resize(bounds.len(), 0);
        let bands = (self.cursors.par_chunks_mut(band), rows.starts[1..].par_chunks_mut(band / LANES));
        bands.into_par_iter().enumerate().for_each(|(index, (counts, heights))| {
            let first = index * band;
            counts
                .iter_mut()
                .zip(&bounds[first..])
                .for_each(|(count, bound)| *count = walls_near(params, bound).count() as u32);
            for pairs in batches_from(first) {
                for &slot in pairs.as_flattened() {
                    if let Some(count) = counts.get_mut((slot as usize).wrapping_sub(first)) {
                        *count += 1;
                    }
                }
            }
            for (height, counts) in heights.iter_mut().zip(counts.chunks(LANES)) {
                *height = counts.iter().copied().fold(0, u32::max);
            }
        });
        rows.allocate();

        (rows.split(band), self.cursors.par_chunks_mut(band)).into_par_iter().for_each(|(mut chunk, cursors)| {
            chunk.clear();
            let first = chunk.first_slot;
            for ((slot, cursor), bound) in (first..).zip(cursors.iter_mut()).zip(&bounds[first..]) {
                let mut row = chunk.rows_of(slot).start;
                for side in walls_near(params, bound) {
                    chunk.neighbours[row][slot % LANES] = WALL + side;
                    row += 1;
                }
                *cursor = row as u32;
            }
            let mut list = |slot: u32, neighbour: u32| {
                if let Some(row) = cursors.get_mut((slot as usize).wrapping_sub(first)) {
                    chunk.neighbours[*row as usize][slot as usize % LANES] = neighbour;
                    *row += 1;
                }
            };
            for pairs in batches_from(first) {
                for &[a, b] in pairs {
                    list(a, b);
                    list(b, a);
                }
            }
        });
    }

    /// Sorts each list by id, and restores the history of each contact that was in the old lists.
    #[inline(always)]
    fn link(&self, bounds: &[Bound], mut chunk: RowChunk) {
        let mut ids = Vec::new();
        for first in chunk.groups() {
            let rows = chunk.rows_of(first);
            sort_by_id(bounds, &mut chunk.neighbours[rows.clone()], &mut ids);
            for (lane, slot) in (first..bounds.len().min(first + LANES)).enumerate() {
                let source = self.sources.get(slot).map_or(slot, |&source| source as usize);
                let saved = &self.histories[source / CHUNK];
                if saved.entries.is_empty() {
                    continue;
                }
                let mut at = 0;
                for old in saved.of(source % CHUNK) {
                    at += ids[at..].iter().take_while(|ids| ids[lane] < old.neighbour as i32).count();
                    if ids.get(at).is_some_and(|ids| ids[lane] == old.neighbour as i32) {
                        chunk.restore(rows.start + at, lane, old);
                    }
                }
            }
        }
    }
}

/// A group with more rows than this is sorted a lane at a time.
const MAX_NETWORK_ROWS: usize = 24;

/// Sorts each lane of a group's rows by id, and leaves the sorted ids in `ids`.
#[inline(always)]
fn sort_by_id(bounds: &[Bound], rows: &mut [[u32; LANES]], ids: &mut Vec<[i32; LANES]>) {
    if rows.len() > MAX_NETWORK_ROWS {
        for lane in 0..LANES {
            let mut list: Vec<u32> = lane_of(rows, lane).collect();
            list.sort_unstable_by_key(|&neighbour| key_of(bounds, neighbour));
            rows.iter_mut().zip(list).for_each(|(row, neighbour)| row[lane] = neighbour);
        }
    }
    // A branch on padding would mispredict, so every lane reads some bound, and only a particle's lane uses it.
    let last = bounds.len().saturating_sub(1);
    let id = |neighbour: u32| {
        std::hint::select_unpredictable(
            neighbour < PRIMITIVE,
            bounds[last.min(neighbour as usize)].id,
            neighbour | PAST_IDS,
        )
    };
    ids.resize(rows.len(), [0; LANES]);
    for (key, &neighbour) in ids.as_flattened_mut().iter_mut().zip(rows.as_flattened()) {
        *key = id(neighbour) as i32;
    }
    if rows.len() <= MAX_NETWORK_ROWS {
        // An insertion sort with no early exit (a sorting network), so that the compiler can vectorise across lanes.
        for end in 1..rows.len() {
            let (mut new_ids, mut new_row) = (ids[end], rows[end]);
            for (ids, row) in ids[..end].iter_mut().zip(&mut rows[..end]) {
                // Copies, so that the compiler knows that the rows do not overlap.
                let (mut kept_ids, mut kept_row) = (*ids, *row);
                for lane in 0..LANES {
                    let (ids, row) = (&mut kept_ids, &mut kept_row);
                    let swap = -i32::from(new_ids[lane] < ids[lane]);
                    let (id_change, change) =
                        ((new_ids[lane] ^ ids[lane]) & swap, (new_row[lane] ^ row[lane]) & swap as u32);
                    (ids[lane], new_ids[lane]) = (ids[lane] ^ id_change, new_ids[lane] ^ id_change);
                    (row[lane], new_row[lane]) = (row[lane] ^ change, new_row[lane] ^ change);
                }
                (*ids, *row) = (kept_ids, kept_row);
            }
            (ids[end], rows[end]) = (new_ids, new_row);
        }
    }
}

/// A bound allows for the common skin, or for coasting until the next rebuild (plus 25%) if that is farther.
#[inline]
fn bound(params: &Params, plan: &ListPlan, disc: &Disc, id: u32) -> Bound {
    let coasting = reach_of(params, disc, 1.25 * (dt_of(params, disc) + plan.horizon));
    let mut reach = larger((disc.radius + plan.skin) * params.inv_step, coasting);
    if params.class_bits != 0 {
        reach = match params.class_of(disc.kind()) {
            SOLITARY => -larger(reach, 2.0),
            class => f32::from_bits((reach.to_bits() | CLASS_BITS) + 1 + class),
        };
    }
    Bound { centre: disc.position, reach: if disc.is_gone() { VACANT } else { reach }, id }
}

/// The sides whose walls a bound reaches.
#[inline]
fn walls_near(params: &Params, bound: &Bound) -> impl Iterator<Item = u32> {
    let (near, far) = (bound.centre.as_vec2(), (params.size - bound.centre).as_vec2());
    let reaches = |distance: f32| {
        u32::from(bound.reach != VACANT && distance <= bound.reach.abs() * PAIR_SLACK + params.wall_reach)
    };
    let sides = reaches(near.x) | reaches(far.x) << 1 | reaches(near.y) << 2 | reaches(far.y) << 3;
    set_bits(params.walls & sides).map(|side| side as u32)
}
