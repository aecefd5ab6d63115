//! Links. Twin of `shaders/link/`.
//!
//! Those between two particles are many, so each chunk steps its own as it gathers, a vector at a time. Links with an
//! anchor, and blobs, are stepped before that. A particle sums its links in that order, and then its contacts.

mod blob;
pub(crate) mod ends;
pub(crate) mod law;
pub(super) mod list;

use std::sync::Arc;

use glam::Vec2;

use self::ends::Things;
use self::law::{States, spans_too_far};
use self::list::LinkList;
use super::Substep;
use super::chunk::TaskScratch;
use crate::backend::tasks::{CHUNK, allocated_bytes};
use crate::common::parallel::*;
use crate::layout::colliders::NONE;
use crate::layout::links::{LinkState, Pull};
use crate::layout::stats::{Counter, FrameStats, Sum};
use crate::math::flush_tiny2;
use crate::world::tables::links::LinkTables;

/// Fewer blobs than this are not worth another thread.
const BLOBS_IN_A_TASK: usize = 32;

#[derive(Default)]
pub(super) struct Links {
    pub tables: Arc<LinkTables>,
    /// One for each chunk.
    pub lists: Vec<LinkList>,
    /// The slots of each link's particles.
    slots: Vec<[u32; 2]>,
    /// Of each link, and then of each blob. For a link in the lists, this says only whether it is whole.
    states: Vec<LinkState>,
    /// The indices of the links that have an anchor.
    anchored: Vec<u32>,
    /// What each of those does to its particle in this substep, and then what the blobs do to each bead.
    pub pulls: Vec<Pull>,
}

impl<'a> Substep<'a> {
    pub(super) fn things(&'a self, tables: &'a LinkTables) -> Things<'a> {
        Things { params: self.params, tables, discs: self.discs, colliders: &self.colliders }
    }
}

impl Links {
    pub fn new(tables: Arc<LinkTables>, states: Vec<LinkState>, chunks: usize) -> Self {
        let anchored: Vec<u32> =
            (0..).zip(&tables.links).filter(|(_, link)| link.is_anchored()).map(|it| it.0).collect();
        let mut links = Self {
            lists: (0..chunks).map(|_| LinkList::default()).collect(),
            slots: tables.slots.clone(),
            states,
            pulls: vec![Pull::default(); anchored.len() + tables.beads()],
            anchored,
            tables,
        };
        links.distribute();
        links
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Gives each chunk the links of its particles.
    fn distribute(&mut self) {
        let Self { tables, lists, slots, states, anchored, .. } = self;
        for list in lists.iter_mut() {
            list.indices.clear();
            list.pulled.clear();
        }
        for (index, (link, state)) in tables.links.iter().zip(states.iter_mut()).enumerate() {
            let [a, b] = slots[index].map(|slot| slot as usize / CHUNK);
            if link.is_anchored() {
                continue;
            } else if !state.is_whole() || slots[index].contains(&NONE) {
                *state = LinkState::GONE;
            } else {
                lists[a].indices.push(index as u32);
                lists[b].indices.extend((a != b).then_some(index as u32));
            }
        }
        let rings = tables.blobs.iter().flat_map(|blob| blob.first_link..blob.first_link + blob.links);
        let of_anchored = anchored.iter().map(|&index| slots[index as usize].into_iter().min().unwrap_or(NONE));
        for (pull, slot) in (0..).zip(of_anchored.chain(rings.map(|index| slots[index as usize][0]))) {
            lists.get_mut(slot as usize / CHUNK).into_iter().for_each(|list| list.pulled.push([slot, pull]));
        }
        lists.par_iter_mut().for_each(|list| list.fill(tables, slots, states));
    }

    pub fn states(&self) -> Vec<LinkState> {
        let mut states = self.states.clone();
        for list in &self.lists {
            list.indices.iter().enumerate().for_each(|(at, &index)| states[index as usize] = list.state(at));
        }
        states
    }

    /// `sources` has the old slot of each new one.
    pub fn follow_sort(&mut self, sources: &[u32]) {
        if !self.is_empty() {
            let mut targets = vec![0; sources.len()];
            (0..).zip(sources).for_each(|(slot, &source)| targets[source as usize] = slot);
            let slots = self.slots.as_flattened_mut().par_iter_mut().with_min_len(CHUNK);
            slots.for_each(|slot| *slot = *targets.get(*slot as usize).unwrap_or(&NONE));
            self.states = self.states();
            self.distribute();
        }
    }

    /// The lists must be rebuilt afterwards.
    pub fn cut(&mut self, index: u32) {
        self.states[index as usize] = LinkState::GONE;
        for slot in self.slots[index as usize] {
            if let Some(list) = self.lists.get_mut(slot as usize / CHUNK)
                && let Ok(at) = list.indices.binary_search(&index)
            {
                list.set_state(at, LinkState::GONE);
            }
        }
    }

    /// Call this after a pass over the chunks.
    pub fn note_ended(&mut self) {
        if !self.is_empty() {
            let ended = self.lists.iter_mut().flat_map(|list| list.ended.drain(..));
            ended.for_each(|index| self.states[index as usize] = LinkState::GONE);
        }
    }

    /// Steps the blobs, and then the links that have an anchor.
    pub fn begin_substep(&mut self, step: &Substep, scratch: &mut TaskScratch) {
        let Self { tables, slots, states, anchored, pulls, .. } = self;
        let (of_links, of_blobs) = states.split_at_mut(slots.len());
        let (pulls, mut of_beads) = pulls.split_at_mut(anchored.len());
        let beads: Vec<_> =
            tables.blobs.iter().filter_map(|blob| of_beads.split_off_mut(..blob.links as usize)).collect();
        (&tables.blobs, of_blobs, beads).into_par_iter().with_min_len(BLOBS_IN_A_TASK).for_each(
            |(blob, state, pulls)| {
                let ring = blob.first_link as usize..(blob.first_link + blob.links) as usize;
                blob::inflate(step, blob, state, (&slots[ring.clone()], &of_links[ring]), pulls);
            },
        );
        for (index, pull) in anchored.iter().map(|&index| index as usize).zip(pulls) {
            let stepped = step_anchored(step, (tables, index, slots[index]), of_links[index], scratch);
            (of_links[index], *pull) = stepped.unwrap_or((LinkState::GONE, Pull::default()));
        }
    }

    /// Ends the links with an anchor that have lost an end, and counts the others.
    pub fn reduce_anchored(&mut self, step: &Substep, stats: &mut FrameStats) {
        for (index, pull) in self.anchored.iter().map(|&index| index as usize).zip(&mut self.pulls) {
            let is_whole =
                count_link(&step.things(&self.tables), (index, self.slots[index]), &self.states[index], Some(stats));
            pull.crowd = is_whole.into();
            if !is_whole {
                self.states[index] = LinkState::GONE;
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let tables = allocated_bytes(&self.tables.links) + allocated_bytes(&self.tables.slots);
        let own = allocated_bytes(&self.slots) + allocated_bytes(&self.states) + allocated_bytes(&self.pulls);
        tables + own + self.lists.iter().map(LinkList::bytes).sum::<usize>()
    }
}

/// Pushes any bodies. Returns the link's next state and what it does to any particle, or none if it is no more.
fn step_anchored(
    step: &Substep,
    (tables, index, slots): (&LinkTables, usize, [u32; 2]),
    state: LinkState,
    scratch: &mut TaskScratch,
) -> Option<(LinkState, Pull)> {
    let things = step.things(tables);
    let ((span, ends), mut state) = (things.span(index, slots).filter(|_| state.is_whole())?, States::from(state));
    let response = span.respond(step.params, step.rescale, &mut state);
    let apart = step.params.separation(ends[0].disc.position, ends[1].disc.position);
    if state.load > 1.0 || spans_too_far::<f32>(step.params, apart) {
        scratch.stats.count(Counter::Broken, 1);
        scratch.records.extend(things.break_of(index, slots, step.index));
        return None;
    }
    scratch.stats.raise(Counter::LinkStrain, response.strain.to_bits());
    let impulses = [response.impulse, -response.impulse];
    for (end, impulse) in ends.into_iter().zip(impulses).filter(|(end, _)| end.body != NONE) {
        let body = step.body(end.body);
        let arm = flush_tiny2(end.arm + end.arm.perp() * (body.state.spin * (0.5 * step.params.h)));
        body.push(arm, impulse, Vec2::ZERO);
        body.add_load(arm, response.push, response.crowd);
        body.note_link(response.strain > step.params.link_give);
    }
    Some((
        state.into(),
        Pull {
            impulse: impulses[usize::from(slots[0] == NONE)],
            push: response.push,
            crowd: response.crowd,
            ..Pull::default()
        },
    ))
}

/// Whether a link is whole, and has both its ends. If so it is added to any `stats`.
#[inline]
fn count_link(
    things: &Things,
    (index, slots): (usize, [u32; 2]),
    state: &LinkState,
    stats: Option<&mut FrameStats>,
) -> bool {
    let Some((span, _)) = things.span(index, slots).filter(|_| state.is_whole()) else { return false };
    if let Some(stats) = stats {
        stats.count(Counter::Links, 1);
        stats.raise(Counter::LinkStretch, span.rigid_strain().to_bits());
        stats.add(
            Sum::Elastic as usize,
            if things.params.measure != 0 { span.energy(things.params, state) } else { 0.0 },
        );
    }
    true
}

impl LinkList {
    /// Ends the links that have lost an end, and counts those of the others that start in this chunk. `is_linked` has an
    /// item for each of the chunk's slots, from `first` on.
    pub fn reduce(
        &mut self,
        things: &Things,
        pulls: &[Pull],
        (first, is_linked): (usize, &mut [bool]),
        stats: &mut FrameStats,
    ) {
        let own = first..first + is_linked.len();
        for at in 0..self.indices.len() {
            let (index, slots, state) = (self.indices[at], self.slots(at), self.state(at));
            let counts = own.contains(&(slots[0] as usize)).then_some(&mut *stats);
            if count_link(things, (index as usize, slots), &state, counts) {
                let slots = slots.into_iter().map(|slot| slot as usize).filter(|slot| own.contains(slot));
                slots.for_each(|slot| is_linked[slot - first] = true);
            } else if state.is_whole() {
                self.set_state(at, LinkState::GONE);
                self.ended.push(index);
            }
        }
        for &[slot, pull] in &self.pulled {
            is_linked[slot as usize - first] |= pulls[pull as usize].crowd > 0.0;
        }
    }
}
