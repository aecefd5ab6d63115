//! Finds and edits particles between frames. Twin of `shaders/edit/`.

use super::{CpuBackend, Storage};
use crate::backend::edits::Edits;
use crate::backend::index::{tight_bound, widen};
use crate::backend::tasks::CHUNK;
use crate::layout::edits::Located;
use crate::layout::params::Params;
use crate::layout::particle::VACANT;

/// With this many buckets for a few ids, nearly every other id falls in an empty one.
const MIN_BUCKETS: usize = 4096;

impl Storage {
    /// One pass over the slots' ids, which costs about a thousandth of a frame. A map from ids would cost every sort.
    pub(super) fn find(&self, ids: &[u32]) -> Vec<Located> {
        let mut found: Vec<_> = ids.iter().map(|&id| Located { id, ..Located::default() }).collect();
        let (Some(&first), Some(&last)) = (ids.first(), ids.last()) else { return found };
        let shift = ((last - first) as usize / ids.len().max(MIN_BUCKETS) + 1).next_power_of_two().ilog2();
        let bucket_of = |id: u32| (id.wrapping_sub(first) >> shift) as usize;
        // Where each bucket starts in `ids`, and then where the last one ends.
        let mut starts = Vec::with_capacity(bucket_of(last) + 2);
        (0..).zip(ids).for_each(|(at, &id)| starts.resize(bucket_of(id) + 1, at));
        starts.push(ids.len() as u32);
        for (slot, bound) in self.bounds.iter().enumerate() {
            if let Some(&[start, end, ..]) = starts.get(bucket_of(bound.id)..)
                && start != end
                && let Ok(at) = ids[start as usize..end as usize].binary_search(&bound.id)
                && !self.discs[slot].is_gone()
            {
                found[start as usize + at] = Located { disc: self.discs[slot], id: bound.id, slot: slot as u32 };
            }
        }
        found
    }
}

impl CpuBackend {
    pub(super) fn apply(&mut self, params: &Params, edits: &Edits) {
        let Storage { discs, bounds, boxes, tree, .. } = &mut self.storage;
        edits.overwrites().for_each(|item| discs[item.slot as usize] = item.disc);
        // A sort leaves the vacant slots at the end.
        let mut vacant = bounds.iter_mut().enumerate().rev().filter(|(_, bound)| bound.reach == VACANT);
        for Located { disc, id, .. } in edits.insertions() {
            let (slot, bound) = vacant.next().expect("the host leaves enough slots");
            (discs[slot], *bound) = (disc, tight_bound(params, &disc, id));
            widen(&mut boxes[slot / CHUNK], *bound);
            tree.take();
        }
        self.solver_state.next_id = edits.next_id;
    }
}
