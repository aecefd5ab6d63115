//! Changes to some particles, which a back end applies between frames.

use crate::layout::edits::Located;
use crate::layout::particle::Disc;

/// Particles as they were found and as they are to be, in order of id. One that is added was gone, and one that is
/// removed is to be.
pub(crate) struct Edits {
    pub old: Vec<Located>,
    pub new: Vec<Disc>,
    /// The least id that is unused afterwards.
    pub next_id: u32,
}

/// Whether a particle is neither added, removed, moved nor resized, and so keeps its contacts.
pub(crate) fn stays(old: &Disc, new: &Disc) -> bool {
    (old.position, old.radius) == (new.position, new.radius)
}

impl Edits {
    pub fn changes(&self) -> impl Iterator<Item = (&Located, &Disc)> {
        self.old.iter().zip(&self.new)
    }

    /// What goes in the particles' present slots. One that does not stay leaves its slot, and so its contacts.
    pub fn overwrites(&self) -> impl Iterator<Item = Located> {
        self.changes().filter(|(old, _)| !old.disc.is_gone()).map(|(old, new)| Located {
            disc: if stays(&old.disc, new) { *new } else { Disc { radius: 0.0, ..old.disc } },
            ..*old
        })
    }

    /// What goes in vacant slots, to which no list refers.
    pub fn insertions(&self) -> impl Iterator<Item = Located> {
        let arrivals = self.changes().filter(|(old, new)| !new.is_gone() && !stays(&old.disc, new));
        arrivals.map(|(old, new)| Located { disc: *new, ..*old })
    }
}
