//! What happens as a frame begins: particles whose time is up leave, and emitters make those that they owe, wherever
//! the host has proposed a place that no particle is in. Twin of `shaders/scenery/turnover.wgsl`.

use rayon::prelude::*;

use super::nearby::{FIXED, Search};
use super::{CpuEngine, Storage};
use crate::backend::tasks::CHUNK;
use crate::layout::events::{EXPIRED, Record};
use crate::layout::params::Params;
use crate::layout::particle::Bound;
use crate::layout::stats::Counter;
use crate::planner::frame::Turnover;

impl CpuEngine {
    pub(super) fn turn_over(&mut self, params: &Params, turnover: &Turnover) {
        let (Storage { discs, bounds, .. }, surfaces) = (&mut self.storage, &self.scenery.surfaces);
        let search = Search { params, cover: &turnover.cover, features: &turnover.places, stance: &FIXED };
        let chunks = (discs.par_chunks_mut(CHUNK), bounds.par_chunks(CHUNK), &mut self.worksheets).into_par_iter();
        let taken = chunks.flat_map_iter(|(discs, bounds, sheet)| {
            let mut taken = Vec::new();
            for (disc, bound) in discs.iter_mut().zip(bounds).filter(|(disc, _)| !disc.is_gone()) {
                if turnover.expired_below.get(disc.kind()).is_some_and(|&first_kept| bound.id < first_kept) {
                    disc.radius = 0.0;
                    sheet.tally.count(Counter::Removed, 1);
                    sheet.records.extend(
                        (params.event_layers != 0).then(|| Record::leaving(params, EXPIRED, 0, bound.id, disc)),
                    );
                } else if !turnover.proposals.is_empty() {
                    search.run(disc.position, 1.01 * disc.radius, &mut |index| {
                        let newborn = &turnover.proposals[index as usize];
                        let touch = disc.radius + turnover.places[index as usize].radius;
                        let overlaps =
                            params.separation(disc.position, newborn.position).length_squared() <= touch * touch;
                        taken.extend(
                            (overlaps && surfaces[disc.kind()].meets(&surfaces[newborn.kind()])).then_some(index),
                        );
                    });
                }
            }
            taken
        });
        let mut free = vec![true; turnover.proposals.len()];
        taken.collect::<Vec<u32>>().into_iter().for_each(|index| free[index as usize] = false);

        // No list names a slot that was empty when the lists were built. The host has left enough of those.
        let mut vacant = discs.iter_mut().zip(bounds).filter(|(_, bound)| bound.reach < 0.0);
        let (registers, mut first) = (&mut self.registers, 0);
        for (emitter, (order, made)) in (0..).zip(turnover.orders.iter().zip(&mut registers.emitted)) {
            let places = (first..order.end as usize).filter(|&index| free[index]);
            for (index, (disc, bound)) in places.take(order.due.wrapping_sub(*made) as usize).zip(&mut vacant) {
                *disc = turnover.proposals[index];
                *bound = Bound { centre: disc.position, reach: 0.0, id: registers.next_id };
                (registers.next_id, *made) = (registers.next_id + 1, made.wrapping_add(1));
                self.worksheets[0].tally.post(self.scenery.ledger.births + emitter, 1);
            }
            first = order.end as usize;
        }
        self.skin = None;
    }
}
