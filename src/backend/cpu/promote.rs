//! Promoting the pairs that may touch in a substep from a chunk's reserve to its contacts.

use super::Substep;
use super::chunk_lists::{ChunkLists, contact_key};
use super::discs::Discs;
use super::narrow_phase::Approach;
use crate::layout::particle::is_catching_up;
use crate::math::lanes::{Floats, InstructionSet, MAX_LANES, with_lanes};

/// Fewer pairs than this are sorted faster by comparison.
const MIN_FOR_RADIX: usize = 96;
const DIGIT_BITS: u32 = 9;

/// Scratch space.
#[derive(Default)]
pub(super) struct Promoter {
    picks: Vec<u32>,
    /// A key and two ends for each pick.
    pairs: Vec<[u32; 3]>,
    spare: Vec<[u32; 3]>,
    fresh: Vec<(usize, [u32; 3])>,
}

impl Promoter {
    pub fn promote(&mut self, step: &Substep, set: InstructionSet, lists: &mut ChunkLists) {
        let reserve = &mut lists.reserve;
        let len = reserve.len();
        reserve.extend([[0; 2]; MAX_LANES]);
        with_lanes!(set, |lanes| pick_near(lanes, step, (reserve, len), &mut self.picks));
        reserve.truncate(len);
        if self.picks.is_empty() {
            return;
        }
        self.pairs.clear();
        self.pairs.extend(self.picks.iter().rev().map(|&pick| {
            let ends @ [a, b] = reserve.swap_remove(pick as usize);
            [contact_key(step.bounds, ends), a.min(b), a.max(b)]
        }));
        self.sort();
        lists.contacts.merge(&self.pairs, &mut self.fresh);
        lists.changed();
    }

    fn sort(&mut self) {
        let Self { pairs, spare, .. } = self;
        if pairs.len() < MIN_FOR_RADIX {
            return pairs.sort_unstable_by_key(|pair| pair[0]);
        }
        let bits = u32::BITS - pairs.iter().fold(0, |bits, pair| bits | pair[0]).leading_zeros();
        spare.resize(pairs.len(), [0; 3]);
        for shift in (0..bits).step_by(DIGIT_BITS as usize) {
            let digit = |pair: &[u32; 3]| (pair[0] >> shift) as usize % (1 << DIGIT_BITS);
            let (mut starts, mut total) = ([0_u32; 1 << DIGIT_BITS], 0);
            pairs.iter().for_each(|pair| starts[digit(pair)] += 1);
            starts.iter_mut().for_each(|start| total += std::mem::replace(start, total));
            for pair in &*pairs {
                spare[starts[digit(pair)] as usize] = *pair;
                starts[digit(pair)] += 1;
            }
            std::mem::swap(pairs, spare);
        }
    }
}

/// Picks from the first `len` pairs, which padding follows.
#[inline(always)]
fn pick_near<F: Floats>(lanes: F, step: &Substep, (pairs, len): (&[[u32; 2]], usize), picks: &mut Vec<u32>) {
    let mut kept = 0;
    picks.resize(len + MAX_LANES, 0);
    for at in (0..len).step_by(F::LANES) {
        let [me, other] = Discs::of_ends(lanes, step.discs, &pairs[at..at + F::LANES]);
        // Either may have to wait behind a neighbour that is catching up.
        let matters = Approach::new(step.params, &me, &other).may_touch() | is_catching_up(me.status | other.status);
        kept += lanes.write_positions(matters & lanes.first_lanes(len - at), at as u32, &mut picks[kept..]);
    }
    picks.truncate(kept);
}
