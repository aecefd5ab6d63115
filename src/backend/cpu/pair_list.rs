//! Pairs with their contact histories, sorted by a key, in columns that SIMD code reads.

use super::contact::History;
use crate::backend::tasks::allocated_bytes;
use crate::layout::lists::ContactHistory;
use crate::math::lanes::{Floats, MAX_LANES};

/// The optional columns.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extras {
    pub friction: bool,
    pub events: bool,
}

/// One row of a [`PairList`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pair {
    pub key: u32,
    /// A slot, and a later slot, a primitive or a wall.
    pub ends: [u32; 2],
    /// As the first end sees it.
    pub history: ContactHistory,
    /// See [`Entry::active`](crate::layout::lists::Entry::active).
    pub active: bool,
}

/// The history that a pair's other end sees.
#[inline]
pub(super) fn reversed(history: ContactHistory) -> ContactHistory {
    // Subtracting keeps a zero positive.
    ContactHistory { roll: 0.0 - history.roll, ..history }
}

/// Every column in use ends in [`MAX_LANES`] zeros, so that a vector can start at any pair.
#[derive(Debug, Default)]
pub(super) struct PairList {
    extras: Extras,
    len: usize,
    keys: Vec<u32>,
    pub ends: Vec<[u32; 2]>,
    pub springs: Vec<f32>,
    rest_overlaps: Vec<f32>,
    slips: Vec<f32>,
    rolls: Vec<f32>,
    /// A flag for each end.
    pub active: Vec<[bool; 2]>,
}

/// Runs a statement for each column in use, of one list or of two.
macro_rules! for_each_column {
    ($list:ident $(, $other:ident)?; |$column:ident $(, $other_column:ident)?| $body:expr) => {
        for_each_column!(@one keys, $list $(, $other)?; |$column $(, $other_column)?| $body);
        for_each_column!(@one ends, $list $(, $other)?; |$column $(, $other_column)?| $body);
        for_each_column!(@one springs, $list $(, $other)?; |$column $(, $other_column)?| $body);
        for_each_column!(@one rest_overlaps, $list $(, $other)?; |$column $(, $other_column)?| $body);
        if $list.extras.friction {
            for_each_column!(@one slips, $list $(, $other)?; |$column $(, $other_column)?| $body);
            for_each_column!(@one rolls, $list $(, $other)?; |$column $(, $other_column)?| $body);
        }
        if $list.extras.events {
            for_each_column!(@one active, $list $(, $other)?; |$column $(, $other_column)?| $body);
        }
    };
    (@one $name:ident, $list:ident $(, $other:ident)?; |$column:ident $(, $other_column:ident)?| $body:expr) => {{
        let $column = &mut $list.$name;
        $(let $other_column = &$other.$name;)?
        $body;
    }};
}

impl PairList {
    /// `pairs` must be in order.
    pub fn new(extras: Extras, pairs: &[Pair]) -> Self {
        let mut list = Self { extras, ..Self::default() };
        list.resize(pairs.len());
        pairs.iter().enumerate().for_each(|(at, pair)| list.set(at, pair));
        list
    }

    /// Any new pairs are blank.
    fn resize(&mut self, len: usize) {
        for_each_column!(self; |column| {
            column.truncate(self.len.min(len));
            if column.capacity() < len + MAX_LANES {
                // The usual doubling would waste a third of the memory.
                column.reserve_exact(len + len / 8 + MAX_LANES - column.len());
            }
            column.resize(len + MAX_LANES, Default::default());
        });
        self.len = len;
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn pairs(&self) -> &[[u32; 2]] {
        &self.ends[..self.len]
    }

    /// How many pairs have history.
    pub fn sprung(&self) -> usize {
        self.springs.iter().map(|&spring| u32::from(spring != 0.0)).sum::<u32>() as usize
    }

    /// Whether a pair has history, or is active.
    #[inline]
    pub fn has_state(&self, at: usize) -> bool {
        (self.springs[at] != 0.0) | (self.extras.events && self.active[at] != [false; 2])
    }

    /// The histories of the pairs from `at` on.
    #[inline(always)]
    pub fn histories<F: Floats>(&self, lanes: F, at: usize) -> History<F> {
        let (spring, rest_overlap) = (lanes.load(&self.springs[at..]), lanes.load(&self.rest_overlaps[at..]));
        if !self.extras.friction {
            return History { spring, rest_overlap, ..History::none(lanes) };
        }
        History { spring, rest_overlap, slip: lanes.load(&self.slips[at..]), roll: lanes.load(&self.rolls[at..]) }
    }

    #[inline(always)]
    pub fn set_histories<F: Floats>(&mut self, at: usize, history: History<F>) {
        history.spring.store(&mut self.springs[at..]);
        history.rest_overlap.store(&mut self.rest_overlaps[at..]);
        if self.extras.friction {
            history.slip.store(&mut self.slips[at..]);
            history.roll.store(&mut self.rolls[at..]);
        }
    }

    #[inline]
    pub fn history(&self, at: usize) -> ContactHistory {
        self.histories(0.0, at).into()
    }

    /// A pair, with the active flag of one of its ends.
    #[inline]
    pub fn get(&self, at: usize, end: usize) -> Pair {
        let active = self.extras.events && self.active[at][end];
        Pair { key: self.keys[at], ends: self.ends[at], history: self.history(at), active }
    }

    #[inline]
    fn set(&mut self, at: usize, pair: &Pair) {
        (self.keys[at], self.ends[at]) = (pair.key, pair.ends);
        self.set_histories(at, pair.history.into());
        if self.extras.events {
            self.active[at] = [pair.active; 2];
        }
    }

    /// Keeps only some pairs, whose positions must rise.
    pub fn keep(&mut self, picks: &[u32]) {
        if picks.len() < self.len {
            for_each_column!(self; |column| for (at, &pick) in picks.iter().enumerate() {
                column[at] = column[pick as usize];
            });
            self.resize(picks.len());
        }
    }

    /// Becomes a copy of some pairs of another list.
    pub fn pick_from(&mut self, other: &Self, picks: &[u32]) {
        (self.extras, self.len) = (other.extras, 0);
        self.resize(picks.len());
        for_each_column!(self, other; |column, from| for (value, &pick) in column.iter_mut().zip(picks) {
            *value = from[pick as usize];
        });
    }

    /// Takes back the histories of a copy that [`pick_from`](Self::pick_from) made.
    pub fn put_back(&mut self, picked: &Self, picks: &[u32]) {
        for (at, &pick) in picks.iter().enumerate() {
            self.set_histories(pick as usize, picked.histories(0.0, at));
        }
    }

    /// Inserts blank pairs, given as a key and two ends in order of key, unless they are in the list already.
    pub fn merge(&mut self, pairs: &[[u32; 3]], fresh: &mut Vec<(usize, [u32; 3])>) {
        let (keys, ends, mut at) = (&self.keys[..self.len], &self.ends[..self.len], 0);
        fresh.clear();
        for &pair @ [key, a, b] in pairs {
            while keys.get(at + 8).is_some_and(|&old| old < key) {
                at += 8;
            }
            at += keys[at..].iter().take_while(|&&old| old < key).count();
            let is_old = (at..keys.len()).take_while(|&at| keys[at] == key).any(|at| ends[at] == [a, b]);
            if !is_old && !fresh.iter().rev().take_while(|(_, it)| it[0] == key).any(|(_, it)| *it == pair) {
                fresh.push((at, pair));
            }
        }
        let old_len = self.len;
        self.resize(old_len + fresh.len());
        for_each_column!(self; |column| {
            let mut end = old_len;
            for (before, &(at, _)) in fresh.iter().enumerate().rev().take_while(|_| old_len > 0) {
                // Most runs are short, and in a browser each block copy is a call out of the module.
                if cfg!(target_arch = "wasm32") && end - at < 32 {
                    (at..end).rev().for_each(|from| column[from + before + 1] = column[from]);
                } else {
                    column.copy_within(at..end, at + before + 1);
                }
                (column[at + before], end) = (Default::default(), at);
            }
        });
        for (before, &(at, [key, a, b])) in fresh.iter().enumerate() {
            (self.keys[at + before], self.ends[at + before]) = (key, [a, b]);
        }
    }

    /// Becomes a list of these pairs. Any that it has already keeps its state. Both must be in order of their ends.
    pub fn replace(&mut self, pairs: &[[u32; 2]]) {
        if self.pairs() == pairs {
            return;
        }
        let kept: Vec<Pair> = (0..self.len).filter(|&at| self.has_state(at)).map(|at| self.get(at, 0)).collect();
        self.len = 0;
        self.resize(pairs.len());
        self.ends[..pairs.len()].copy_from_slice(pairs);
        let mut at = 0;
        for old in kept {
            at += pairs[at..].iter().take_while(|&&ends| ends < old.ends).count();
            if pairs.get(at) == Some(&old.ends) {
                self.set(at, &old);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let histories = [&self.springs, &self.rest_overlaps, &self.slips, &self.rolls].map(allocated_bytes);
        let others = allocated_bytes(&self.keys) + allocated_bytes(&self.ends) + allocated_bytes(&self.active);
        others + histories.iter().sum::<usize>()
    }
}
