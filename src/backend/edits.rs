//! Changes to some particles, which a back end applies between frames.

use glam::UVec2;

use crate::layout::edits::Located;
use crate::layout::particle::Disc;

/// A particle as it was found, and as it is to be. One that is added was gone, and one that is removed is to be.
#[derive(Clone, Copy)]
pub(crate) struct Edit {
    pub old: Located,
    pub disc: Disc,
    pub own: UVec2,
    /// Whether it keeps its slot, and so its contacts.
    pub stays: bool,
}

impl Edit {
    /// Changes nothing.
    pub fn keeping(old: Located) -> Self {
        Self { old, disc: old.disc, own: old.own, stays: true }
    }

    /// Whether the solver sees any change.
    pub fn is_physical(&self) -> bool {
        self.disc != self.old.disc
    }
}

pub(crate) struct Edits {
    /// In order of id.
    pub items: Vec<Edit>,
    /// The least id that is unused afterwards.
    pub next_id: u32,
}

impl Edits {
    /// What goes in the particles' present slots. One that does not stay leaves its slot empty.
    pub fn overwrites(&self) -> impl Iterator<Item = Located> {
        self.items.iter().filter(|it| !it.old.disc.is_gone()).map(|&Edit { old, disc, own, stays }| Located {
            disc: if stays { disc } else { Disc { radius: 0.0, ..old.disc } },
            own,
            ..old
        })
    }

    /// What goes in vacant slots, to which no list refers.
    pub fn insertions(&self) -> impl Iterator<Item = Located> {
        let arrivals = self.items.iter().filter(|it| !it.disc.is_gone() && !it.stays);
        arrivals.map(|&Edit { old, disc, own, .. }| Located { disc, own, ..old })
    }
}
