//! Removes expired particles and spawns new ones as a frame begins. The host proposes places, and each emitter fills
//! the first of its proposals that no particle overlaps, until it has made as many as are due. Twin of
//! `shaders/solve/spawns.wgsl`.

use super::nearby::{FIXED, Search};
use super::{CpuBackend, Storage};
use crate::backend::tasks::CHUNK;
use crate::common::parallel::*;
use crate::layout::events::{EXPIRED, EventRecord};
use crate::layout::params::Params;
use crate::layout::particle::{Bound, VACANT};
use crate::layout::stats::Counter;
use crate::planner::frame::Spawns;

fn has_expired(spawns: &Spawns, kind: usize, id: u32) -> bool {
    let is_in_a_range = spawns.expired_ranges.partition_point(|&edge| edge <= id) % 2 == 1;
    is_in_a_range || spawns.expired_below.get(kind).is_some_and(|&first_kept| id < first_kept)
}

impl CpuBackend {
    pub(super) fn spawn(&mut self, params: &Params, spawns: &Spawns) {
        let (Storage { discs, bounds, columns, .. }, tables) = (&mut self.storage, &*self.tables);
        let search = Search { params, grid: &spawns.grid, primitives: &spawns.places, pose: &FIXED };
        let chunks = (discs.par_chunks_mut(CHUNK), bounds.par_chunks(CHUNK), &mut self.scratch).into_par_iter();
        let blocked = chunks.flat_map_iter(|(discs, bounds, scratch)| {
            let mut blocked = Vec::new();
            for (disc, bound) in discs.iter_mut().zip(bounds).filter(|(disc, _)| !disc.is_gone()) {
                if has_expired(spawns, disc.kind(), bound.id) {
                    disc.radius = 0.0;
                    scratch.stats.count(Counter::Removed, 1);
                    scratch.records.extend(
                        (params.event_layers != 0).then(|| EventRecord::leaving(params, EXPIRED, 0, bound.id, disc)),
                    );
                } else if !spawns.proposals.is_empty() {
                    search.run(disc.position, 1.01 * disc.radius, &mut |index| {
                        let proposal = &spawns.proposals[index as usize];
                        let radii = disc.radius + spawns.places[index as usize].radius;
                        let overlaps =
                            params.separation(disc.position, proposal.position).length_squared() <= radii * radii;
                        let meets = tables.surfaces[disc.kind()].collides_with(&tables.surfaces[proposal.kind()]);
                        blocked.extend((overlaps && meets && !tables.either_senses(disc, proposal)).then_some(index));
                    });
                }
            }
            blocked
        });
        let mut free = vec![true; spawns.proposals.len()];
        blocked.collect::<Vec<u32>>().into_iter().for_each(|index| free[index as usize] = false);

        // Use only slots that were empty at the last rebuild, as no list refers to them. The host leaves enough.
        let mut vacant = discs.iter_mut().zip(bounds).enumerate().filter(|(_, (_, bound))| bound.reach == VACANT);
        let (solver_state, mut first) = (&mut self.solver_state, 0);
        for (emitter, (order, made)) in (0..).zip(spawns.orders.iter().zip(&mut solver_state.emitted)) {
            let places = (first..order.end as usize).filter(|&index| free[index]);
            for (index, (slot, (disc, bound))) in places.take(order.due.wrapping_sub(*made) as usize).zip(&mut vacant) {
                *disc = spawns.proposals[index];
                columns.values_mut().for_each(|values| values[slot] = 0);
                *bound = Bound { centre: disc.position, reach: 0.0, id: solver_state.next_id };
                (solver_state.next_id, *made) = (solver_state.next_id + 1, made.wrapping_add(1));
                self.scratch[0].stats.accumulate(self.tables.accumulators.spawns + emitter, 1);
            }
            first = order.end as usize;
        }
        self.skin = None;
    }
}
