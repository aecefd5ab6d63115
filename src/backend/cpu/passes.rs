//! Running each pass of a substep over all the particles, on rayon's threads.

use web_time::Instant;

use super::body::Pass;
use super::chunk::ChunkCandidates;
use super::events::detect_events_in;
use super::gather::GatherChunk;
use super::motion::has_escaped;
use super::proximity::poses_of;
use super::reduce::Reducer;
use super::resolve::{Gathered, Resolver};
use super::{CpuBackend, Storage, Substep};
use crate::Result;
use crate::backend::report::Stage;
use crate::backend::tasks::CHUNK;
use crate::common::parallel::*;
use crate::layout::colliders::GONE;
use crate::layout::impacts::IMPACT_APPLIED;
use crate::layout::stats::FrameStats;
use crate::planner::SORT_EVERY;
use crate::planner::frame::FrameInput;

impl CpuBackend {
    pub(super) fn refresh_lists(&mut self, frame: &FrameInput, index: u32) -> Result<()> {
        if self.skin.is_none() || self.machine_room < frame.plan.machine_travel {
            let clock = Instant::now();
            let sort = self.rebuilds.is_multiple_of(SORT_EVERY);
            let colliders = self.solver_state.colliders(frame, index, &self.tables);
            let pairs = self.builder.rebuild(
                frame,
                (&colliders, self.instruction_set),
                sort,
                &mut self.storage,
                &mut self.next,
            )?;
            (self.skin, self.machine_room) = (Some(frame.plan.skin), frame.plan.machine_room);
            (self.knows_awake, self.lists_the_gone) = (false, false);
            self.edited.clear();
            self.rebuilds += 1;
            self.profile.rebuilds += 1;
            self.profile.entries = 2 * pairs;
            self.profile.stop(Stage::Lists, clock);
        }
        Ok(())
    }

    pub(super) fn gather(&mut self, frame: &FrameInput, index: u32) {
        let clock = Instant::now();
        let Storage { discs, bounds, lists, links, .. } = &mut self.storage;
        let step = Substep::new(
            frame,
            index,
            self.solver_state.colliders(frame, index, &self.tables),
            &self.sums,
            discs,
            bounds,
        );
        let (next, choices) = (self.next.par_chunks_mut(CHUNK), self.choices.par_chunks_mut(CHUNK));
        let were_awake = (step.may_doze && self.knows_awake).then_some(&self.were_awake[..]);
        let poses = if step.has_colliders { poses_of(&step.colliders) } else { Vec::new() };
        let awake = self.awake.par_chunks_mut(CHUNK);
        if !links.is_empty() {
            links.begin_substep(&step, &mut self.scratch[0]);
        }
        let shared = (&*links.tables, &links.pulls[..]);
        let outputs = (lists, &mut links.lists, next, choices, awake, &mut self.chunk_candidates, &mut self.scratch);
        outputs.into_par_iter().for_each(|(lists, links, next, choices, awake, chunk_candidates, scratch)| {
            let chunk = GatherChunk { lists, links, next, choices, awake, chunk_candidates, scratch };
            chunk.gather(&step, (self.instruction_set, &poses), were_awake, shared);
        });
        links.note_ended();
        self.knows_awake = step.may_doze;
        self.add_resting_virials(index);
        self.profile.stop(Stage::Gather, clock);
        self.collide_bodies(frame, index, Pass::Contact);
        self.apply_joints(frame, index);
    }

    pub(super) fn resolve(&mut self, frame: &FrameInput, index: u32) {
        let clock = Instant::now();
        let Storage { discs, bounds, lists, .. } = &self.storage;
        let step = Substep::new(
            frame,
            index,
            self.solver_state.colliders(frame, index, &self.tables),
            &self.sums,
            discs,
            bounds,
        );
        let gathered = Gathered { discs: &self.next, choices: &self.choices, chunk_candidates: &self.chunk_candidates };
        // Waking another thread costs as much as a few dozen impacts.
        let few =
            self.chunk_candidates.iter().map(|chunk_candidates| chunk_candidates.candidates.len()).sum::<usize>() < 128;
        let tasks =
            self.scratch.par_iter_mut().zip(&self.chunk_candidates).with_min_len(if few { usize::MAX } else { 1 });
        tasks.for_each(|(scratch, chunk_candidates)| {
            let mut resolver =
                Resolver { step: &step, gathered: &gathered, lists, scratch, watched: self.detects_events };
            chunk_candidates.candidates.iter().for_each(|&(slot, _)| resolver.resolve(slot));
            scratch.escaped |=
                scratch.results.iter().any(|(slot, disc)| has_escaped(step.params, disc, &bounds[*slot as usize]));
        });
        for scratch in &mut self.scratch {
            scratch.results.drain(..).for_each(|(slot, disc)| self.next[slot as usize] = disc);
            for (slot, impact) in scratch.applied_impacts.drain(..) {
                let candidate = ChunkCandidates::candidate_mut(&mut self.chunk_candidates, slot);
                (candidate.resting, candidate.resting_twist) = (impact, IMPACT_APPLIED);
            }
        }
        self.add_impact_virials();
        self.profile.stop(Stage::Resolve, clock);
        self.collide_bodies(frame, index, Pass::Impacts);
    }

    pub(super) fn detect_events(&mut self, frame: &FrameInput, index: u32) {
        if !self.detects_events {
            return;
        }
        if self.tables.rules.remove {
            self.claims.clear();
            self.visit_contacts(frame, index, Pass::Claims);
        }
        self.visit_contacts(frame, index, Pass::Events);
    }

    fn visit_contacts(&mut self, frame: &FrameInput, index: u32, pass: Pass) {
        let clock = Instant::now();
        let Storage { discs, bounds, lists, .. } = &mut self.storage;
        let step = Substep::new(
            frame,
            index,
            self.solver_state.colliders(frame, index, &self.tables),
            &self.sums,
            discs,
            bounds,
        );
        let gathered = Gathered { discs: &self.next, choices: &self.choices, chunk_candidates: &self.chunk_candidates };
        let tasks = (lists, &mut self.scratch).into_par_iter();
        tasks.for_each(|(lists, scratch)| detect_events_in(&step, &gathered, (pass, &self.claims), lists, scratch));
        for (slot, disc) in self.scratch.iter_mut().flat_map(|scratch| scratch.results.drain(..)) {
            (self.next[slot as usize], self.awake[slot as usize]) = (disc, 1);
        }
        self.profile.stop(Stage::Resolve, clock);
        self.collide_bodies(frame, index, pass);
    }

    /// If rules give one collider several kinds in the same substep, the highest kind wins.
    fn change_colliders(&mut self) {
        let mut changes: Vec<_> = self.scratch.iter_mut().flat_map(|scratch| scratch.changes.drain(..)).collect();
        changes.sort_unstable();
        for (collider, kind) in changes {
            let old = self.solver_state.collider_kinds[collider as usize];
            if old != GONE {
                self.solver_state.collider_kinds[collider as usize] = kind;
                self.scratch[0]
                    .stats
                    .accumulate(self.tables.accumulators.changes + 2 * collider, i64::from(kind) - i64::from(old));
            }
        }
    }

    pub(super) fn end_substep(&mut self, frame: &FrameInput, index: u32) {
        self.move_bodies(frame, index);
        self.move_servos(frame);
        self.stir(frame, index);
        self.change_colliders();
        self.take_next();
        std::mem::swap(&mut self.were_awake, &mut self.awake);
        self.machine_room -= frame.plan.machine_travel;
        self.profile.substeps += 1;
    }

    /// Makes `next` the state. The lists are stale if any of its particles has left its bound.
    pub(super) fn take_next(&mut self) {
        for scratch in &mut self.scratch {
            if std::mem::take(&mut scratch.escaped) {
                self.skin = None;
            }
        }
        std::mem::swap(&mut self.storage.discs, &mut self.next);
    }

    pub(super) fn reduce(&mut self, frame: &FrameInput) -> FrameStats {
        let (clock, params) = (Instant::now(), &frame.params);
        let Storage { discs, bounds, lists, links, .. } = &mut self.storage;
        let colliders = self.solver_state.colliders(frame, params.substeps, &self.tables);
        let step = Substep::new(frame, params.substeps, colliders, &self.sums, discs, bounds);
        let mut total = FrameStats::default();
        links.reduce_anchored(&step, &mut total);
        let (things, tasks) =
            (step.things(&links.tables), (&mut self.scratch, lists, &mut links.lists).into_par_iter());
        tasks.for_each_init(Reducer::default, |reducer, (scratch, lists, own_links)| {
            reducer.is_linked.clear();
            if !things.tables.links.is_empty() {
                reducer.is_linked.resize(lists.slots.len(), false);
                own_links.reduce(
                    &things,
                    &links.pulls,
                    (lists.slots.start, &mut reducer.is_linked),
                    &mut scratch.stats,
                );
            }
            reducer.reduce(&step, self.instruction_set, lists, &mut scratch.stats);
        });
        links.note_ended();
        for scratch in &mut self.scratch {
            total.merge(&scratch.stats.words[..]);
            total.merge_accumulators(&scratch.stats.accumulators);
            scratch.stats.words.fill(0);
            scratch.stats.accumulators.clear();
        }
        self.reduce_bodies(params, &mut total);
        self.report_joints(&mut total);
        self.report_servos(&mut total);
        self.profile.stop(Stage::Reduce, clock);
        total
    }
}
