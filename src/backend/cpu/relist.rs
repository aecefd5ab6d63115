//! Spares a rebuild after an edit: mends the neighbour lists round a few edited particles, and keeps them through a change
//! of every velocity. A GPU rebuilds instead.

use glam::DVec2;

use super::boundary_lists::{primitives_near, walls_near};
use super::discs::Discs;
use super::lists::bound;
use super::motion::{has_escaped, have_escaped};
use super::{CpuBackend, Storage};
use crate::backend::broad::Domain;
use crate::backend::index::{box_round, widen};
use crate::backend::tasks::CHUNK;
use crate::common::parallel::*;
use crate::geometry::tree::{Corners, NOWHERE};
use crate::layout::params::Params;
use crate::layout::particle::{Bound, Disc};
use crate::math::lanes::{Floats, Mask, with_lanes};
use crate::planner::frame::FrameInput;

/// Mending one particle costs about what a rebuild spends on a chunk. So it pays for this many, and one for every
/// second chunk.
const MIN_MENDED: usize = 8;

impl CpuBackend {
    /// Leaves the lists right for the frame's first substep, or else marks them as stale.
    pub(super) fn mend_lists(&mut self, frame: &FrameInput) {
        let mut edited = std::mem::take(&mut self.edited);
        if edited.is_empty() || self.skin.is_none() {
            return;
        }
        let (colliders, storage) = (self.solver_state.colliders(frame, 0, &self.tables), &mut self.storage);
        // The host counts on this frame to free the slots of all that are gone, and machines and sheared images are listed
        // where they were.
        let can_mend = !self.lists_the_gone
            && colliders.movers() == 0
            && !frame.params.is_sheared()
            && storage.slot_of_id.is_empty()
            && storage.links.is_empty();
        if !can_mend || edited.len() > MIN_MENDED + storage.lists.len() / 2 {
            self.skin = None;
            return;
        }
        edited.sort_unstable();
        edited.dedup();
        storage.relist(frame, &edited);
        edited.dedup_by_key(|slot| *slot as usize / CHUNK);
        for slot in edited {
            let chunk = &mut storage.lists[slot as usize / CHUNK];
            let (first, discs, bounds) =
                (chunk.slots.start as u32, &storage.discs[chunk.slots.clone()], &storage.bounds[chunk.slots.clone()]);
            let search = (&colliders, &self.builder.movers, self.instruction_set);
            chunk.primitives.replace(&primitives_near(&frame.params, search, (first, discs, bounds)));
            chunk.walls.replace(&walls_near(&frame.params, first, bounds));
            chunk.index_primitives();
            chunk.changed();
        }
        self.knows_awake = false;
    }

    /// Marks the lists as stale if a rewritten velocity could take its particle out of its bound in the first substep.
    pub(super) fn check_steered(&mut self, FrameInput { params, .. }: &FrameInput) {
        if !std::mem::take(&mut self.is_steered) || self.skin.is_none() {
            return;
        }
        // The test needs the length of a real substep, and a sheared image's offset as a substep ends.
        let can_tell = params.substeps > 0 && !params.is_sheared();
        let (Storage { discs, bounds, .. }, set) = (&self.storage, self.instruction_set);
        let chunks = || discs.par_chunks(CHUNK).zip(bounds.par_chunks(CHUNK));
        if !can_tell
            || chunks().any(|(discs, bounds)| with_lanes!(set, |lanes| any_escapes(lanes, params, discs, bounds)))
        {
            self.skin = None;
        }
    }
}

#[inline(always)]
fn any_escapes<F: Floats>(lanes: F, params: &Params, discs: &[Disc], bounds: &[Bound]) -> bool {
    let (whole, mut escapes) = (discs.len() / F::LANES * F::LANES, false);
    for at in (0..whole).step_by(F::LANES) {
        escapes |= have_escaped(params, &Discs::load(lanes, |lane| &discs[at + lane]), &bounds[at..]).any();
    }
    escapes || (whole..discs.len()).any(|at| has_escaped(params, &discs[at], &bounds[at]))
}

impl Storage {
    /// Gives each of some slots a fresh bound, and lists its pairs again.
    fn relist(&mut self, FrameInput { params, plan, .. }: &FrameInput, edited: &[u32]) {
        let (Self { discs, bounds, lists, boxes, tree, .. }, domain) = (self, plan.domain(params));
        let mut is_edited = vec![false; discs.len()];
        for slot in edited.iter().map(|&slot| slot as usize) {
            (bounds[slot], is_edited[slot]) = (bound(params, plan, &discs[slot], bounds[slot].id), true);
            widen(&mut boxes[slot / CHUNK], bounds[slot]);
        }
        tree.take();
        lists.par_iter_mut().for_each(|chunk| chunk.forget(&is_edited, discs));

        // A negative reach pairs with nothing.
        for slot in edited.iter().map(|&slot| slot as usize).filter(|&slot| bounds[slot].reach >= 0.0) {
            let own = box_round(&bounds[slot..=slot]);
            for chunk in (0..lists.len()).filter(|&chunk| boxes_meet(&domain, own, boxes[chunk])) {
                for other in lists[chunk].slots.clone().filter(|&other| !is_edited[other] || other < slot) {
                    if bounds[other].reach >= 0.0 && domain.overlap(&bounds[slot], &bounds[other]) {
                        for owner in [chunk, slot / CHUNK].into_iter().take(1 + usize::from(chunk != slot / CHUNK)) {
                            lists[owner].reserve.push([slot as u32, other as u32]);
                            lists[owner].changed();
                        }
                    }
                }
            }
        }
    }
}

/// Whether two boxes overlap, if need be across a periodic seam.
fn boxes_meet(domain: &Domain, a: Corners, b: Corners) -> bool {
    let apart = (a[0].midpoint(a[1]) - b[0].midpoint(b[1])).abs();
    let periods = domain.size.as_dvec2() * domain.periodic.min(glam::UVec2::ONE).as_dvec2();
    let halves: DVec2 = 0.5 * (a[1] - a[0] + b[1] - b[0]);
    b != NOWHERE && apart.min((periods - apart).abs()).cmple(halves).all()
}
