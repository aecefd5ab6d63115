//! The CPU's neighbour lists. Each group of eight slots shares a run of rows, and each slot's list is one lane (column)
//! of those rows, so that SIMD code reads the next neighbour of eight particles in one load.

use std::ops::Range;

use crate::backend::tasks::allocated_bytes;
use crate::layout::lists::{ContactHistory, Entry};
use crate::math::LANES;
use crate::world::state::{ListSource, Lists};

/// Fills a lane past the end of its list. It sorts after every particle, primitive and wall.
pub(crate) const PADDING: u32 = i32::MAX as u32;

#[derive(Debug, Default)]
pub(crate) struct Rows {
    /// Where each group's rows start, plus a final entry for the end.
    pub starts: Vec<u32>,
    pub neighbours: Vec<[u32; LANES]>,
    springs: Vec<[f32; LANES]>,
    /// Valid only where the spring is settled. Elsewhere they are left stale, which spares clearing them.
    rest_overlaps: Vec<[f32; LANES]>,
    /// Each row's slip and roll. Empty in a scene with no friction.
    slip_roll: Vec<[[f32; LANES]; 2]>,
    has_friction: bool,
    /// See [`Entry::active`]. Empty in a run that detects no events.
    active: Vec<[bool; LANES]>,
    detects_events: bool,
}

/// The rows of a range of slots that starts at a group's first slot.
pub(crate) struct RowChunk<'a> {
    pub first_slot: usize,
    starts: &'a [u32],
    pub neighbours: &'a mut [[u32; LANES]],
    pub springs: &'a mut [[f32; LANES]],
    pub rest_overlaps: &'a mut [[f32; LANES]],
    pub slip_roll: &'a mut [[[f32; LANES]; 2]],
    pub active: &'a mut [[bool; LANES]],
}

#[inline]
fn history_at(
    [springs, rest_overlaps]: [&[[f32; LANES]]; 2],
    slip_roll: &[[[f32; LANES]; 2]],
    row: usize,
    lane: usize,
) -> ContactHistory {
    let [slip, roll] = slip_roll.get(row).map_or([0.0; 2], |[slips, rolls]| [slips[lane], rolls[lane]]);
    let spring = springs[row][lane];
    ContactHistory { spring, rest_overlap: if spring > 0.0 { rest_overlaps[row][lane] } else { 0.0 }, slip, roll }
}

impl Rows {
    pub fn new(lists: &Lists, has_friction: bool, detects_events: bool) -> Self {
        let (mut rows, count) = (Self { has_friction, detects_events, ..Self::default() }, lists.starts.len() - 1);
        let longest = |first: usize| (first..count.min(first + LANES)).map(|slot| lists.of(slot).len() as u32).max();
        rows.starts = std::iter::once(0).chain((0..count).step_by(LANES).filter_map(longest)).collect();
        rows.allocate();
        for mut chunk in rows.split(count.next_multiple_of(LANES).max(LANES)) {
            chunk.clear();
            for slot in 0..count {
                for (row, entry) in chunk.rows_of(slot).zip(lists.of(slot)) {
                    chunk.neighbours[row][slot % LANES] = entry.neighbour;
                    chunk.restore(row, slot % LANES, entry);
                }
            }
        }
        rows
    }

    /// Turns `starts` from a zero and each group's number of rows into offsets, and sizes the arrays. The caller must
    /// then clear the rows.
    pub fn allocate(&mut self) {
        fn fit<T: Clone + Default>(array: &mut Vec<T>, rows: usize) {
            if array.capacity() < rows {
                // Growing in place would copy the old rows, and double the capacity.
                *array = Vec::new();
                array.reserve_exact(rows * 33 / 32);
            }
            array.resize(rows, T::default());
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        fit(&mut self.neighbours, total as usize);
        fit(&mut self.springs, total as usize);
        fit(&mut self.rest_overlaps, total as usize);
        fit(&mut self.slip_roll, if self.has_friction { total as usize } else { 0 });
        fit(&mut self.active, if self.detects_events { total as usize } else { 0 });
    }

    /// Splits the rows into chunks of `slots` slots, a multiple of [`LANES`].
    pub fn split(&mut self, slots: usize) -> Vec<RowChunk<'_>> {
        let (mut neighbours, mut springs, mut slip_roll, mut active) =
            (&mut self.neighbours[..], &mut self.springs[..], &mut self.slip_roll[..], &mut self.active[..]);
        let mut rest_overlaps = &mut self.rest_overlaps[..];
        let groups = self.starts.len() - 1;
        let chunk_at = |first: usize| {
            let starts = &self.starts[first..=groups.min(first + slots / LANES)];
            let rows = (starts[starts.len() - 1] - starts[0]) as usize;
            RowChunk {
                first_slot: first * LANES,
                starts,
                neighbours: neighbours.split_off_mut(..rows).unwrap_or_default(),
                springs: springs.split_off_mut(..rows).unwrap_or_default(),
                rest_overlaps: rest_overlaps.split_off_mut(..rows).unwrap_or_default(),
                slip_roll: slip_roll.split_off_mut(..rows).unwrap_or_default(),
                active: active.split_off_mut(..rows).unwrap_or_default(),
            }
        };
        (0..groups).step_by(slots / LANES).map(chunk_at).collect()
    }

    #[inline]
    fn rows_of(&self, slots: Range<usize>) -> Range<usize> {
        self.starts[slots.start / LANES] as usize..self.starts[slots.end.div_ceil(LANES)] as usize
    }

    #[inline]
    pub fn neighbours_of(&self, slot: usize) -> impl Iterator<Item = u32> + Clone {
        lane_of(&self.neighbours[self.rows_of(slot..slot + 1)], slot)
    }

    #[inline]
    pub fn entries_of(&self, slot: usize) -> impl Iterator<Item = Entry> {
        let entry = move |(neighbour, row)| Entry {
            neighbour,
            history: history_at([&self.springs, &self.rest_overlaps], &self.slip_roll, row, slot % LANES),
            active: self.active.get(row).is_some_and(|active: &[bool; LANES]| active[slot % LANES]).into(),
        };
        self.neighbours_of(slot).zip(self.starts[slot / LANES] as usize..).map(entry)
    }

    /// Whether any contact in the groups of these slots has history or is active.
    #[inline]
    pub fn has_history(&self, slots: Range<usize>) -> bool {
        let rows = self.rows_of(slots);
        self.springs[rows.clone()].as_flattened().iter().fold(0, |bits, spring| bits | spring.to_bits()) != 0
            || self.active.get(rows).is_some_and(|active| active.as_flattened().contains(&true))
    }

    pub fn longest(&self) -> u32 {
        self.starts.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0)
    }

    pub fn bytes(&self) -> usize {
        allocated_bytes(&self.starts)
            + allocated_bytes(&self.neighbours)
            + allocated_bytes(&self.springs)
            + allocated_bytes(&self.rest_overlaps)
            + allocated_bytes(&self.slip_roll)
            + allocated_bytes(&self.active)
    }
}

impl ListSource for Rows {
    fn append(&self, slot: usize, list: &mut Vec<Entry>) {
        list.extend(self.entries_of(slot));
    }
}

/// A slot's neighbours among the rows of its group.
#[inline]
pub(crate) fn lane_of(rows: &[[u32; LANES]], slot: usize) -> impl Iterator<Item = u32> + Clone {
    rows.iter().map(move |row| row[slot % LANES]).take_while(|&neighbour| neighbour != PADDING)
}

impl RowChunk<'_> {
    /// The first slot of each group.
    pub fn groups(&self) -> impl Iterator<Item = usize> + use<> {
        (self.first_slot..).step_by(LANES).take(self.starts.len() - 1)
    }

    /// The rows of a slot's group, counted from the chunk's first.
    #[inline]
    pub fn rows_of(&self, slot: usize) -> Range<usize> {
        let group = (slot - self.first_slot) / LANES;
        (self.starts[group] - self.starts[0]) as usize..(self.starts[group + 1] - self.starts[0]) as usize
    }

    pub fn clear(&mut self) {
        self.neighbours.fill([PADDING; LANES]);
        self.springs.fill(Default::default());
        self.slip_roll.fill(Default::default());
        self.active.fill(Default::default());
    }

    #[inline]
    pub fn entry(&self, row: usize, lane: usize) -> Entry {
        Entry {
            neighbour: self.neighbours[row][lane],
            history: history_at([self.springs, self.rest_overlaps], self.slip_roll, row, lane),
            active: 0,
        }
    }

    /// Restores a contact's history and active flag from an entry of earlier lists.
    #[inline]
    pub fn restore(&mut self, row: usize, lane: usize, entry: &Entry) {
        self.set_history(row, lane, entry.history);
        if let Some(active) = self.active.get_mut(row) {
            active[lane] = entry.active != 0;
        }
    }

    #[inline]
    pub fn set_history(&mut self, row: usize, lane: usize, history: ContactHistory) {
        self.springs[row][lane] = history.spring;
        if history.spring > 0.0 {
            self.rest_overlaps[row][lane] = history.rest_overlap;
        }
        if let Some([slips, rolls]) = self.slip_roll.get_mut(row) {
            (slips[lane], rolls[lane]) = (history.slip, history.roll);
        }
    }
}
