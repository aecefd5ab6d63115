//! Changing a simulation between frames. An edit reads the state, changes it on the host, and loads it again.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::Simulation;
use super::event_log::party_of;
use crate::layout::bodies::BodyContact;
use crate::layout::colliders::GONE;
use crate::layout::lists::{Entry, PAST_IDS, PRIMITIVE, WALL};
use crate::layout::params::{MAX_FIELDS, PackedField, Params};
use crate::layout::particle::{Disc, KIND_MASK};
use crate::layout::stats::Counter;
use crate::planner::SceneStats;
use crate::planner::run::{Report, Run};
use crate::world::state::State;
use crate::world::tables::SceneTables;
use crate::world::tables::kinds::Kind;
use crate::world::view::key_of;
use crate::world::{Field, World, limits};
use crate::{Error, Particle, Party, Result, Traits};

impl Simulation {
    /// Adds particles, and returns their new ids; their `id` fields are ignored. A particle that overlaps something is
    /// gently moved clear. Each call reads and rewrites the whole state, so add a frame's particles together.
    ///
    /// # Errors
    /// [`Error::Input`] if a particle is outside the world or past a limit, or the traits name a layer past 15, and
    /// then none is added; or as for [`step`](Self::step).
    pub fn add_particles(&mut self, particles: &[Particle], traits: Traits) -> Result<Range<u64>> {
        traits.check()?;
        self.finish()?;
        let ids = u64::from(self.run.totals.next_id)..u64::from(self.run.totals.next_id) + particles.len() as u64;
        if ids.end > PAST_IDS.into() {
            return Err(Error::Input(format!("a run has at most {PAST_IDS} ids")));
        }
        if !particles.is_empty() {
            self.edit(|run, state| {
                for particle in particles {
                    state.push(run.disc_of(particle, traits)?, run.totals.next_id);
                    run.totals.next_id += 1;
                }
                Ok(())
            })?;
        }
        Ok(ids)
    }

    /// Removes the particles with these ids, and returns how many there were. It costs as much as adding some.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn remove_particles(&mut self, ids: &[u64]) -> Result<usize> {
        let before = self.count()?;
        if !ids.is_empty() {
            self.edit_if_changed(|run, state| {
                ids.iter()
                    .filter_map(|&id| slot_of(state, id))
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|slot| state.discs[slot].radius = 0.0);
                *state = state.view().by_id(|_, _| true);
                run.totals.removed += (before - state.discs.len()) as u64;
                Ok(state.discs.len() < before)
            })?;
        }
        Ok(before - self.latest_count())
    }

    /// Overwrites particles, matched by id. Each keeps its traits, and its contacts unless it is moved or resized. It
    /// costs as much as adding particles.
    ///
    /// # Errors
    /// [`Error::Input`] if no particle has an id, or as for [`add_particles`](Self::add_particles).
    pub fn set_particles(&mut self, particles: &[Particle]) -> Result<()> {
        self.edit_if_changed(|run, state| {
            let (mut moved, mut changed) = (HashSet::new(), false);
            for particle in particles {
                let slot = slot_of(state, particle.id)
                    .ok_or_else(|| Error::Input(format!("there is no particle {}", particle.id)))?;
                let old = state.discs[slot];
                let new = run.disc_of(particle, run.kinds.0[old.kind()].traits)?;
                let stays = (new.position, new.radius) == (old.position, old.radius);
                // A caller that steers particles loads their contacts as a force field would.
                let steering = &mut run.planner.stiffness_chooser.steering;
                *steering = steering.max(new.velocity.distance(old.velocity).into());
                // Drop the catch-up time if the velocity changed: it was computed for the old one.
                let keeps_status = stays && (old.catch_up() == 0.0 || new.velocity == old.velocity);
                state.discs[slot] = Disc {
                    status: if keeps_status { old.status & !KIND_MASK | new.status & KIND_MASK } else { new.status },
                    ..new
                };
                changed |= state.discs[slot] != old;
                moved.extend((!stays).then_some(slot as u32));
            }
            state.retain_entries(|slot, entry| !moved.contains(&slot) && !moved.contains(&entry.neighbour));
            Ok(changed)
        })
    }

    /// Changes the world: its materials, fields, rules and emitters, and its obstacles. Lists may grow but not shrink,
    /// and the size, the edges and the frame rate must stay. Gravity is set by [`set_gravity`](Self::set_gravity).
    pub(crate) fn edit_world(&mut self, change: impl FnOnce(&mut World)) -> Result<()> {
        self.edit_if_changed(|run, _| {
            let before = run.world.clone();
            change(Arc::make_mut(&mut run.world));
            Ok(run.world != before)
        })
    }

    /// Replaces the fields from the next frame on, cheaply enough for every frame. `mean_field` is not recomputed.
    pub(crate) fn set_fields(&mut self, fields: &[Field]) -> Result<()> {
        if fields == self.run.world.fields {
            return Ok(());
        }
        let mut bare = World { fields: fields.into(), ..World::new(self.run.world.size) };
        (bare.origin, bare.edges, bare.frame_rate) =
            (self.run.world.origin, self.run.world.edges, self.run.world.frame_rate);
        if fields.len() > MAX_FIELDS {
            return Err(Error::Input(format!("a world has at most {MAX_FIELDS} fields")));
        }
        limits::check(&bare).map_err(|violation| Error::Input(violation.message))?;
        Arc::make_mut(&mut self.run.world).fields = bare.fields;
        let planner = &mut self.run.planner;
        planner.params.set_fields(fields, &self.run.units);
        planner.scene_stats.peak_field = planner.params.fields().iter().map(PackedField::peak).map(f64::from).sum();
        self.wake_all();
        if !self.backend.can_apply_fields() {
            let (state, spare) = (self.canonical_state()?, self.spare_slots());
            self.reload(self.run.clone(), state, spare, Some(self.prepared()))?;
        }
        Ok(())
    }

    fn spare_slots(&self) -> usize {
        if self.run.world.emitters.is_empty() {
            0
        } else {
            self.run.planner.params.count as usize - self.latest_count()
        }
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
            let tables = [&*self.tables, &*prepared.tables];
            let renumbered = |key| {
                if (PRIMITIVE..WALL).contains(&key) {
                    renumber(key, [&self.run.world, &world], tables)
                } else {
                    Some(key)
                }
            };
            state.retain_entries(|_, entry| renumbered(entry.neighbour).map(|key| entry.neighbour = key).is_some());
            run.remap_body_contacts(&self.tables, renumbered);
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
    fn disc_of(&mut self, particle: &Particle, traits: Traits) -> Result<Disc> {
        let (world, material) = (&self.world, particle.material);
        if material >= world.materials.len() {
            return Err(Error::Input(format!(
                "there is no material {material}; the scene has {}",
                world.materials.len()
            )));
        }
        let mass = if particle.mass == 0.0 { world.mass_of(material, particle.radius) } else { particle.mass };
        let particle = Particle { mass, ..*particle };
        limits::check_addition(world, &self.units, &particle)
            .map_err(|fault| Error::Input(format!("a particle's {fault}")))?;
        let kind = self.kinds.intern(Kind { material: Some(material), traits })?;
        Ok(self.planner.params.wrap(self.units.disc(&particle, kind)))
    }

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
    fn retain_entries(&mut self, mut keep: impl FnMut(u32, &mut Entry) -> bool) {
        let old = std::mem::take(&mut self.lists);
        for slot in 0..self.discs.len() {
            self.lists.entries.extend(
                old.of(slot).iter().copied().filter_map(|mut entry| keep(slot as u32, &mut entry).then_some(entry)),
            );
            self.lists.starts.push(self.lists.entries.len() as u32);
        }
    }
}

/// The slot of an id in a canonical state, which is sorted by id.
fn slot_of(state: &State, id: u64) -> Option<usize> {
    state.bounds.binary_search_by_key(&id, |bound| bound.id.into()).ok()
}

/// A primitive's number in the new tables; none if its obstacle has changed shape or role.
fn renumber(primitive: u32, [old_world, world]: [&World; 2], [old, new]: [&SceneTables; 2]) -> Option<u32> {
    let collider = old.primitives[(primitive - PRIMITIVE) as usize].collider as usize;
    let (before, after) = (&old_world.obstacles[collider], &world.obstacles[collider]);
    let is_same = Arc::ptr_eq(&before.shape, &after.shape) && before.role == after.role;
    is_same.then(|| primitive - old.first_primitives[collider] + new.first_primitives[collider])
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
