//! A stable radix sort, least significant byte first. Twin of `shaders/broad/radix.wgsl`.

use std::slice::IterMut;

use super::Bound;
use crate::backend::tasks::{CHUNK, allocated_bytes};
use crate::common::parallel::*;
use crate::layout::broad::DIGITS;

/// A key, and the index of the bound that has it.
pub(crate) type Keyed = [u32; 2];

#[derive(Debug, Default)]
pub(crate) struct RadixSort {
    pub items: Vec<Keyed>,
    spare: Vec<Keyed>,
}

impl RadixSort {
    /// Sorts the bounds by a key of `key_bytes` bytes, leaving out empty slots.
    pub fn sort_bounds(&mut self, bounds: &[Bound], key_bytes: u32, key_of: impl Fn(&Bound) -> u32 + Sync) {
        let keyed =
            |(index, bound): (usize, &Bound)| if bound.reach < 0.0 { [0, !0] } else { [key_of(bound), index as u32] };
        bounds.par_iter().enumerate().with_min_len(4 * CHUNK).map(keyed).collect_into_vec(&mut self.items);
        self.items.retain(|&[_, index]| index != !0);
        self.sort(key_bytes);
    }

    /// Sorts the items by the low `key_bytes` bytes of their keys.
    pub fn sort(&mut self, key_bytes: u32) {
        self.spare.resize(self.items.len(), [0; 2]);
        let share = self.items.len().div_ceil(current_num_threads()).max(8 * CHUNK);
        for byte in 0..key_bytes {
            let digit = |&[key, _]: &Keyed| (key >> (8 * byte)) as usize % DIGITS;
            let count_share = |items: &[Keyed]| {
                let mut counts = [0; DIGITS];
                items.iter().for_each(|item| counts[digit(item)] += 1);
                counts
            };
            let counts: Vec<_> = self.items.par_chunks(share).map(count_share).collect();

            // Each thread's share of the items gets its own slice of the output for each digit.
            let mut outputs: Vec<Vec<IterMut<Keyed>>> = counts.iter().map(|_| Vec::with_capacity(DIGITS)).collect();
            let mut rest = &mut self.spare[..];
            for digit in 0..DIGITS {
                for (outputs, counts) in outputs.iter_mut().zip(&counts) {
                    outputs.push(rest.split_off_mut(..counts[digit]).unwrap_or_default().iter_mut());
                }
            }
            self.items.par_chunks(share).zip(outputs).for_each(|(items, mut outputs)| {
                for item in items {
                    *outputs[digit(item)].next().expect("every item was counted") = *item;
                }
            });
            std::mem::swap(&mut self.items, &mut self.spare);
        }
    }

    pub fn bytes(&self) -> usize {
        allocated_bytes(&self.items) + allocated_bytes(&self.spare)
    }
}
