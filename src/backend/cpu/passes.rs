//! Running each pass of a substep over all the particles, on rayon's threads.

use std::time::Instant;

use rayon::prelude::*;

use super::body::Pass;
use super::census::census;
use super::chunk::{Choosers, GatherChunk};
use super::motion::has_escaped;
use super::resolve::{Gathered, Resolver};
use super::watch::watch_chunk;
use super::{CpuEngine, Storage, Substep};
use crate::Result;
use crate::backend::report::Stage;
use crate::backend::tasks::CHUNK;
use crate::layout::colliders::GONE;
use crate::layout::impacts::STRUCK;
use crate::layout::stats::Tally;
use crate::math::LANES;
use crate::planner::SORT_EVERY;
use crate::planner::frame::Frame;

impl CpuEngine {
    pub(super) fn refresh_lists(&mut self, frame: &Frame, index: u32) -> Result<()> {
        if self.skin.is_none() || self.machine_room < frame.plan.machine_travel {
            let clock = Instant::now();
            let sort = self.profile.rebuilds.is_multiple_of(SORT_EVERY);
            let solids = self.registers.solids(frame, index, &self.scenery);
            let pairs = self.builder.rebuild(frame, &solids, sort, &mut self.storage, &mut self.next)?;
            (self.skin, self.machine_room) = (Some(frame.plan.skin), frame.plan.machine_room);
            self.profile.rebuilds += 1;
            self.profile.entries = 2 * pairs;
            self.profile.stop(Stage::Lists, clock);
        }
        Ok(())
    }

    pub(super) fn gather(&mut self, frame: &Frame, index: u32) {
        let clock = Instant::now();
        let Storage { discs, bounds, rows } = &mut self.storage;
        let step =
            Substep::new(frame, index, self.registers.solids(frame, index, &self.scenery), &self.sums, discs, bounds);
        let (next, choices) = (self.next.par_chunks_mut(CHUNK), self.choices.par_chunks_mut(CHUNK));
        let outputs = (rows.split(CHUNK), next, choices, &mut self.choosers, &mut self.worksheets);
        outputs.into_par_iter().for_each(|(rows, next, choices, choosers, sheet)| {
            GatherChunk { rows, next, choices, choosers, sheet }.gather(&step, self.wide);
        });
        self.profile.stop(Stage::Gather, clock);
        self.meet_bodies(frame, index, Pass::Touch);
    }

    pub(super) fn resolve(&mut self, frame: &Frame, index: u32) {
        let clock = Instant::now();
        let Storage { discs, bounds, rows } = &self.storage;
        let step =
            Substep::new(frame, index, self.registers.solids(frame, index, &self.scenery), &self.sums, discs, bounds);
        let gathered = Gathered { discs: &self.next, choices: &self.choices, choosers: &self.choosers };
        // Waking another thread costs as much as a few dozen impacts.
        let few = self.choosers.iter().map(|choosers| choosers.candidates.len()).sum::<usize>() < 128;
        let tasks = self.worksheets.par_iter_mut().zip(&self.choosers).with_min_len(if few { usize::MAX } else { 1 });
        tasks.for_each(|(sheet, choosers)| {
            let mut resolver = Resolver { step: &step, gathered: &gathered, rows, sheet, watched: self.watches };
            choosers.candidates.iter().for_each(|&(slot, _)| resolver.resolve(slot));
            sheet.escaped |=
                sheet.landed.iter().any(|(slot, disc)| has_escaped(step.params, disc, &bounds[*slot as usize]));
        });
        for sheet in &mut self.worksheets {
            sheet.landed.drain(..).for_each(|(slot, disc)| self.next[slot as usize] = disc);
            for (slot, strike) in sheet.strikes.drain(..) {
                let candidate = Choosers::candidate_mut(&mut self.choosers, slot);
                (candidate.held, candidate.held_twist) = (strike, STRUCK);
            }
        }
        self.profile.stop(Stage::Resolve, clock);
        self.meet_bodies(frame, index, Pass::Strike);
    }

    pub(super) fn watch(&mut self, frame: &Frame, index: u32) {
        if !self.watches {
            return;
        }
        let clock = Instant::now();
        let Storage { discs, bounds, rows } = &mut self.storage;
        let step =
            Substep::new(frame, index, self.registers.solids(frame, index, &self.scenery), &self.sums, discs, bounds);
        let gathered = Gathered { discs: &self.next, choices: &self.choices, choosers: &self.choosers };
        let tasks = (rows.split(CHUNK), &mut self.worksheets).into_par_iter();
        tasks.for_each(|(rows, sheet)| watch_chunk(&step, &gathered, rows, sheet));
        for sheet in &mut self.worksheets {
            sheet.landed.drain(..).for_each(|(slot, disc)| self.next[slot as usize] = disc);
        }
        self.profile.stop(Stage::Resolve, clock);
        self.meet_bodies(frame, index, Pass::Watch);
    }

    /// Where rules change one obstacle in several ways at once, the highest kind wins.
    fn change_solids(&mut self) {
        let mut changes: Vec<_> = self.worksheets.iter_mut().flat_map(|sheet| sheet.changes.drain(..)).collect();
        changes.sort_unstable();
        for (solid, kind) in changes {
            let old = self.registers.solid_kinds[solid as usize];
            if old != GONE {
                self.registers.solid_kinds[solid as usize] = kind;
                self.worksheets[0]
                    .tally
                    .post(self.scenery.ledger.changes + 2 * solid, i64::from(kind) - i64::from(old));
            }
        }
    }

    pub(super) fn end_substep(&mut self, frame: &Frame, index: u32) {
        self.move_bodies(frame, index);
        self.change_solids();
        for sheet in &mut self.worksheets {
            if std::mem::take(&mut sheet.escaped) {
                self.skin = None;
            }
        }
        std::mem::swap(&mut self.storage.discs, &mut self.next);
        self.machine_room -= frame.plan.machine_travel;
        self.profile.substeps += 1;
    }

    pub(super) fn census(&mut self, frame: &Frame) -> Tally {
        let (clock, params) = (Instant::now(), &frame.params);
        let Storage { discs, rows, .. } = &self.storage;
        let solids = self.registers.solids(frame, params.substeps, &self.scenery);
        self.worksheets.par_iter_mut().zip(discs.par_chunks(CHUNK)).enumerate().for_each(|(chunk, (sheet, own))| {
            for (first, group) in (chunk * CHUNK..).step_by(LANES).zip(own.chunks(LANES)) {
                if params.measure != 0 || rows.remember_anything(first..first + 1) {
                    let count =
                        |(slot, disc)| census(params, &solids, discs, disc, rows.entries_of(slot), &mut sheet.tally);
                    (first..).zip(group).for_each(count);
                } else {
                    group
                        .iter()
                        .for_each(|disc| census(params, &solids, discs, disc, std::iter::empty(), &mut sheet.tally));
                }
            }
        });
        let mut total = Tally::default();
        for sheet in &mut self.worksheets {
            total.merge(&sheet.tally.words[..]);
            total.merge_ledger(&sheet.tally.ledger);
            sheet.tally.words.fill(0);
            sheet.tally.ledger.clear();
        }
        self.count_bodies(params, &mut total);
        self.profile.stop(Stage::Census, clock);
        total
    }
}
