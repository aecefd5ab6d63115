//! Skipping the particles that doze. A particle that dozed in the last substep, among neighbours that all did too, would
//! find the same sums again and so doze again. Skipping it changes no result, and a GPU need not do the same.

use super::Workspace;
use super::totals::SKIPPED;
use crate::backend::cpu::chunk_lists::ChunkLists;
use crate::math::set_bits;

/// If more than one particle in this many is disturbed, it is quicker to gather the whole chunk.
const BUSY: usize = 4;

/// Whether all of a chunk's particles dozed, and all that they list.
pub(super) fn is_quiet(lists: &ChunkLists, were_awake: &[u8]) -> bool {
    were_awake[lists.slots.clone()].iter().fold(0, |any, awake| any | awake) == 0
        && lists.primitives.len() == 0
        && lists.outsiders().iter().fold(0, |any, &slot| any | were_awake[slot as usize]) == 0
}

/// Marks a chunk's particles as [`SKIPPED`] unless something near them may have changed, and picks the others' pairs.
/// Returns false, and marks none, if that would not pay.
pub(super) fn pick_disturbed(lists: &ChunkLists, were_awake: &[u8], work: &mut Workspace) -> bool {
    let (slots, own) = (lists.slots.clone(), &were_awake[lists.slots.clone()]);
    let awake_count = own.iter().map(|&awake| u32::from(awake)).sum::<u32>() as usize;
    if BUSY * awake_count > slots.len() {
        return false;
    }
    let (adjacency, notes) = (lists.adjacency(), &mut work.totals.notes[..slots.len()]);
    notes.fill(SKIPPED);
    // A bit for each pair, which gives them in order and once each.
    let mut is_picked = vec![0_u32; lists.contacts.len().div_ceil(32)];
    let mut disturb = |slot: u32| {
        if let Some(notes) = notes.get_mut((slot as usize).wrapping_sub(slots.start)).filter(|notes| **notes != 0) {
            *notes = 0;
            let pairs = adjacency.of(slot as usize).iter().filter_map(|end| end.contact());
            pairs.for_each(|pair| is_picked[pair / 32] |= 1 << (pair % 32));
        }
    };
    for (slot, _) in slots.clone().zip(own).filter(|(_, awake)| **awake != 0).take(awake_count) {
        disturb(slot as u32);
        adjacency.of(slot).iter().for_each(|&end| disturb(lists.neighbour(end)));
    }
    let beside_awake = adjacency.crossings.iter().filter(|&&[_, other]| were_awake[other as usize] != 0);
    beside_awake.chain(lists.primitives.pairs()).for_each(|&[slot, _]| disturb(slot));

    work.picks.clear();
    for (first, &bits) in (0..).step_by(32).zip(&is_picked) {
        work.picks.extend(set_bits(bits).map(|bit| first + bit as u32));
    }
    true
}
