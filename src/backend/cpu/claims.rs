//! Which contact removes each particle and collider in a substep. [`rank_of`](crate::layout::events::rank_of) explains
//! claims. On a GPU they are in `shaders/events/claim.wgsl`.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::layout::lists::{PRIMITIVE, WALL};
use crate::world::tables::SceneTables;

/// A claim for each slot, and then for each collider. Empty if no rule removes anything.
#[derive(Default)]
pub(crate) struct Claims {
    ranks: Vec<AtomicU32>,
    slots: usize,
}

impl Claims {
    pub fn new(tables: &SceneTables, slots: usize) -> Self {
        let parties = if tables.rules.remove { slots + tables.colliders.len() } else { 0 };
        Self { ranks: (0..parties).map(|_| AtomicU32::new(0)).collect(), slots }
    }

    pub fn clear(&mut self) {
        self.ranks.iter_mut().for_each(|rank| *rank.get_mut() = 0);
    }

    /// `party` is a slot, a wall, or [`PRIMITIVE`] plus a collider's index.
    fn of(&self, party: u32) -> Option<&AtomicU32> {
        match party {
            ..PRIMITIVE => self.ranks.get(party as usize),
            PRIMITIVE..WALL => self.ranks.get(self.slots + (party - PRIMITIVE) as usize),
            _ => None,
        }
    }

    pub fn claim(&self, party: u32, rank: u32) {
        self.of(party).inspect(|claim| _ = claim.fetch_max(rank, Relaxed));
    }

    /// Whether an earlier contact has removed either party.
    pub fn forestall(&self, parties: [u32; 2], rank: u32) -> bool {
        parties.into_iter().filter_map(|party| self.of(party)).any(|claim| claim.load(Relaxed) > rank)
    }
}
