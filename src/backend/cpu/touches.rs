//! Carries contacts with colliders over an edit that numbers the primitives afresh. Twin of `shaders/edit/touches.wgsl`.

use super::Storage;
use super::pair_list::{Extras, Pair, PairList};
use crate::layout::edits::Touch;

impl Storage {
    pub(super) fn touches(&self) -> Vec<Touch> {
        let mut touches = Vec::new();
        for list in self.lists.iter().map(|chunk| &chunk.primitives) {
            for at in (0..list.len()).filter(|&at| list.has_state(at)) {
                let Pair { ends: [slot, neighbour], history, active, .. } = list.get(at, 0);
                let (disc, id) = (self.discs[slot as usize], self.bounds[slot as usize].id);
                let (has_history, is_active) = ((history.spring != 0.0).into(), active.into());
                touches.push(Touch { disc, id, slot, entry: at as u32, neighbour, has_history, is_active });
            }
        }
        touches.retain(|touch| !touch.disc.is_gone());
        touches
    }

    pub(super) fn restore_touches(&mut self, mut touches: &[Touch], extras: Extras) {
        for chunk in &mut self.lists {
            let own;
            (own, touches) = touches.split_at(touches.partition_point(|it| (it.slot as usize) < chunk.slots.end));
            let pair = |touch: &Touch| Pair {
                key: 0,
                ends: [touch.slot, touch.neighbour],
                history: if touch.has_history != 0 {
                    chunk.primitives.history(touch.entry as usize)
                } else {
                    Default::default()
                },
                active: touch.is_active != 0,
            };
            chunk.primitives = PairList::new(extras, &own.iter().map(pair).collect::<Vec<_>>());
            chunk.index_primitives();
            chunk.changed();
        }
    }
}
