//! Changing the world between frames. Such an edit reads the whole state, changes it on the host, and loads it again.

use std::collections::HashSet;
use std::sync::Arc;

use super::Simulation;
use super::event_log::party_of;
use super::renumber::Renumbering;
use crate::layout::bodies::BodyContact;
use crate::layout::colliders::GONE;
use crate::layout::lists::{Entry, PRIMITIVE, WALL};
use crate::layout::params::Params;
use crate::layout::stats::Counter;
use crate::planner::SceneStats;
use crate::planner::makeup::Makeup;
use crate::planner::run::{Report, Run};
use crate::world::state::State;
use crate::world::tables::SceneTables;
use crate::world::tables::kinds::Kind;
use crate::world::view::key_of;
use crate::world::{World, limits};
use crate::{Error, Party, Result};

impl Simulation {
    /// Changes the world: its materials, fields, rules and emitters, and its obstacles. Lists may grow but not shrink,
    /// and the size, the edges and the frame rate must stay. Gravity is set by [`set_gravity`](Self::set_gravity).
    pub(crate) fn edit_world(&mut self, change: impl FnOnce(&mut World)) -> Result<()> {
        self.edit_if_changed(|run, _| {
            let before = run.world.clone();
            change(Arc::make_mut(&mut run.world));
            Ok(run.world != before)
        })
    }

    /// The empty slots, which a reload keeps for emitters and edits to fill.
    pub(super) fn spare_slots(&self) -> usize {
        self.run.planner.params.count as usize - self.latest_count()
    }

    /// Lets `change` edit a copy of the run and of its canonical state, then checks the result and loads it.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Run, &mut State) -> Result<()>) -> Result<()> {
        self.edit_if_changed(|run, state| change(run, state).map(|()| true))
    }

    /// Like [`edit`](Self::edit), unless `change` says that it changed nothing. Loading wakes the world and restarts
    /// the planner's statistics, so it would alter later frames even then.
    pub(super) fn edit_if_changed(&mut self, change: impl FnOnce(&mut Run, &mut State) -> Result<bool>) -> Result<()> {
        let (mut state, mut run) = (self.canonical_state()?, self.run.clone());
        if !change(&mut run, &mut state)? {
            return Ok(());
        }
        let (world, units) = (run.world.clone(), run.units);
        let masses = state
            .discs
            .iter()
            .map(|disc| f64::from(disc.mass) * units.mass)
            .chain(world.extreme_spawns().map(|spawn| spawn.mass));
        let masses = masses.map(|mass| (mass, mass)).reduce(|(low, high), (mass, _)| (low.min(mass), high.max(mass)));
        run.planner.scene_stats = SceneStats::of(&world, &units, &Params::of(&world, &units), &state.discs, masses);
        run.makeup = Some(Makeup::of(&state.discs));
        run.planner.stiffness_chooser.keeps_overlap |= world.max_overlap < self.run.world.max_overlap;
        let same_world = Arc::ptr_eq(&world, &self.run.world);
        let min_radius = masses.map(|_| run.planner.scene_stats.min_radius * units.length);
        limits::check_edit(&world, masses, min_radius).map_err(|violation| Error::Input(violation.message))?;
        if !same_world {
            run.update_collider_kinds(&self.run.world)?;
        }
        let prepared =
            if same_world && run.kinds.0.len() == self.run.kinds.0.len() { self.prepared() } else { run.prepare()? };
        if !same_world {
            Renumbering::new([&self.run.world, &world], [&self.tables, &prepared.tables], &run)
                .apply(&mut run, &mut state);
        }
        let surviving = self.event_log.is_some().then(|| active_pairs(&state, &prepared.tables, &run.body_contacts));

        let impacts =
            [Counter::Impacts, Counter::NotableImpacts].map(|counter| (counter, self.latest_stats().get(counter)));
        let mut result = self.reload(run, state, self.spare_slots(), Some(prepared))?;
        // Plan the next frames from the edited state, but with the impact counts from before the edit.
        impacts.into_iter().for_each(|(counter, count)| result.stats.words[counter as usize] = count as i64);
        self.run.reports = [Report { result, totals: self.run.totals.clone(), measured: self.options.measure }].into();
        self.wake();
        let time = self.time();
        if let Some((event_log, surviving)) = self.event_log.as_mut().zip(surviving) {
            event_log.end_unless(time, |begin| surviving.contains(&(begin.a, begin.b)));
        }
        Ok(())
    }
}

impl Run {
    /// Gives a new kind to each obstacle whose material, layers or colour an edit has changed.
    fn update_collider_kinds(&mut self, before: &World) -> Result<()> {
        for (index, (old, new)) in before.obstacles.iter().zip(&self.world.obstacles).enumerate() {
            if Kind::of(old) != Kind::of(new) && self.totals.collider_kinds[index] != GONE {
                Arc::make_mut(&mut self.totals.collider_kinds)[index] = self.kinds.intern(Kind::of(new))?;
            }
        }
        Ok(())
    }
}

impl State {
    pub(super) fn retain_entries(&mut self, mut keep: impl FnMut(u32, &mut Entry) -> bool) {
        let old = std::mem::take(&mut self.lists);
        for slot in 0..self.discs.len() {
            self.lists.entries.extend(
                old.of(slot).iter().copied().filter_map(|mut entry| keep(slot as u32, &mut entry).then_some(entry)),
            );
            self.lists.starts.push(self.lists.entries.len() as u32);
        }
    }
}

fn active_pairs(state: &State, tables: &SceneTables, body_contacts: &[Vec<BodyContact>]) -> HashSet<(Party, Party)> {
    let party = |neighbour: u32| match neighbour {
        PRIMITIVE..WALL => Party::Obstacle(tables.primitives[(neighbour - PRIMITIVE) as usize].collider as usize),
        _ => party_of(key_of(&state.bounds, neighbour)),
    };
    let mut pairs = HashSet::new();
    for slot in 0..state.discs.len() {
        let active = state.lists.of(slot).iter().filter(|entry| entry.active != 0);
        pairs.extend(active.map(|entry| (party(slot as u32), party(entry.neighbour))));
    }
    for (constants, contacts) in tables.bodies.constants.iter().zip(body_contacts) {
        let body = Party::Obstacle(constants.collider as usize);
        pairs.extend(contacts.iter().map(|contact| (body.min(party(contact.key)), body.max(party(contact.key)))));
    }
    pairs
}
