//! The particles that have come back from the device since the last frame. To ask for them again takes no wait.

use std::collections::HashMap;

use crate::backend::edits::Edits;
use crate::layout::colliders::NONE;
use crate::layout::edits::{Located, Selection};

/// With more particles than this, or more tests of one place against another, the device is quicker.
const MAX_PARTICLES: usize = 1 << 16;
const MAX_TESTS: usize = 1 << 24;
const MAX_SELECTIONS: usize = 64;

#[derive(Default)]
pub(super) struct Known {
    /// By id. One that is not in the world is gone, and one that an edit has inserted has [`NONE`] for its slot.
    particles: HashMap<u32, Located>,
    /// `particles` has all of each of these.
    selections: Vec<Selection>,
}

impl Known {
    /// `selection` is what they are all of, if anything.
    pub fn learn(&mut self, particles: &[Located], selection: Option<&Selection>) {
        if self.particles.len() + particles.len() > MAX_PARTICLES || self.selections.len() == MAX_SELECTIONS {
            *self = Self::default();
        }
        if particles.len() <= MAX_PARTICLES {
            let absent =
                selection.iter().flat_map(|it| it.ids).flatten().map(|id| Located { id, ..Located::default() });
            self.particles.extend(absent.chain(particles.iter().copied()).map(|item| (item.id, item)));
            self.selections.extend(selection.cloned());
        }
    }

    pub fn follow(&mut self, edits: &Edits) {
        if self.particles.len() + edits.items.len() > MAX_PARTICLES {
            *self = Self::default();
        } else {
            let inserted = edits.insertions().map(|item| Located { slot: NONE, ..item });
            self.particles.extend(edits.overwrites().chain(inserted).map(|item| (item.id, item)));
        }
    }

    pub fn find(&self, ids: &[u32]) -> Option<Vec<Located>> {
        ids.iter().map(|id| self.particles.get(id).copied().filter(|item| item.slot != NONE)).collect()
    }

    /// At least the selected particles, in order of slot.
    pub fn select(&self, wanted: &Selection) -> Option<Vec<Located>> {
        let places: Vec<_> = self.selections.iter().flat_map(|selection| &selection.places).collect();
        // Places are usually asked for in the same order again, so each search starts where the last one ended.
        let mut last = 0;
        let mut is_held = |place| {
            let found = (last..places.len()).chain(0..last).find(|&at| places[at].holds(place));
            found.inspect(|&at| last = at).is_some()
        };
        let is_known = wanted.sample_below <= self.selections.iter().map(|it| it.sample_below).max().unwrap_or(0)
            && wanted.ids.iter().flatten().all(|id| self.particles.contains_key(id))
            && wanted.places.len() * places.len() <= MAX_TESTS
            && wanted.places.iter().all(&mut is_held);
        is_known.then(|| {
            let mut present: Vec<_> = self.particles.values().copied().filter(|item| !item.disc.is_gone()).collect();
            present.sort_unstable_by_key(|item| (item.slot, item.id));
            present
        })
    }
}
