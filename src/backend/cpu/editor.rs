//! Finds and edits particles between frames. Twin of `shaders/edit/`.

use glam::UVec2;

use super::{CpuBackend, Storage};
use crate::backend::edits::Edits;
use crate::backend::index::{tight_bound, widen};
use crate::backend::tasks::CHUNK;
use crate::layout::columns::CARRIED;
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
        let columns = CARRIED.map(|name| self.columns.get(name));
        for (slot, bound) in self.bounds.iter().enumerate() {
            if let Some(&[start, end, ..]) = starts.get(bucket_of(bound.id)..)
                && start != end
                && let Ok(at) = ids[start as usize..end as usize].binary_search(&bound.id)
                && !self.discs[slot].is_gone()
            {
                let own = UVec2::from(columns.map(|values| values.map_or(0, |values| values[slot])));
                found[start as usize + at] = Located { disc: self.discs[slot], id: bound.id, slot: slot as u32, own };
            }
        }
        found
    }
}

impl CpuBackend {
    pub(super) fn apply(&mut self, params: &Params, edits: &Edits) {
        let Storage { discs, bounds, boxes, tree, columns, .. } = &mut self.storage;
        let mut placed: Vec<_> = edits.overwrites().collect();
        // A sort leaves the vacant slots at the end.
        let mut vacant = bounds.iter_mut().enumerate().rev().filter(|(_, bound)| bound.reach == VACANT);
        for item in edits.insertions() {
            let (slot, bound) = vacant.next().expect("the host leaves enough slots");
            *bound = tight_bound(params, &item.disc, item.id);
            widen(&mut boxes[slot / CHUNK], *bound);
            tree.take();
            placed.push(Located { slot: slot as u32, ..item });
        }
        for item in &placed {
            if std::mem::replace(&mut discs[item.slot as usize], item.disc) != item.disc {
                self.edited.push(item.slot);
            }
        }
        for (index, name) in CARRIED.into_iter().enumerate() {
            if let Some(values) = columns.get_mut(name) {
                placed.iter().for_each(|item| values[item.slot as usize] = item.own[index]);
            }
        }
        self.solver_state.next_id = edits.next_id;
    }
}
