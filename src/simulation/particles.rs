//! Reading and editing some of the particles. A small edit is applied on the back end, and touches only those.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;

use super::Simulation;
use crate::backend::edits::{Edits, stays};
use crate::layout::edits::Located;
use crate::layout::lists::PAST_IDS;
use crate::layout::particle::{Disc, KIND_MASK};
use crate::layout::stats::{Counter, Sum, speed_word};
use crate::planner::run::{Report, Run};
use crate::world::limits;
use crate::world::state::State;
use crate::world::tables::classes;
use crate::world::tables::kinds::{Kind, Kinds};
use crate::{Error, Particle, Party, Result, Traits};

/// Storage that an edit outgrows gains a slot for every so many particles, and this many more.
const PARTICLES_PER_SPARE: usize = 16;
const MIN_SPARE: usize = 256;
/// More insertions than this between rebuilds might pass the limit on pairs. Only a reload can refuse them in time.
const MAX_UNLISTED: u64 = 2048;

/// These calls wait for the frames under way. An edit costs in proportion to the particles that it names, and makes the
/// next frame rebuild its neighbour lists. Some rewrite the whole state instead, which costs a few frames:
/// - One that brings in new layers or a new colour, or a radius or a mass unlike any in the world, or that removes the
///   last particle of some size.
/// - One by which edits have changed the particles' count, total area or total mass by a sixteenth.
/// - One that adds or moves over 2,048 particles between two frames, or more than there are spare slots for. A run that
///   has just been started or restored has none.
impl Simulation {
    /// The particles that have these ids, in the same order. One that is not in the world is `None`.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn particles_with(&mut self, ids: &[u64]) -> Result<Vec<Option<Particle>>> {
        let found = self.find(ids.iter().copied())?;
        let particle = |&id: &u64| position_of(&found, id, 0).map(|at| self.particle(&found[at].disc, found[at].id));
        Ok(ids.iter().map(particle).collect())
    }

    /// Adds particles, and returns their new ids; their `id` fields are ignored. A particle that overlaps something is
    /// gently moved clear.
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
        let mut kinds = self.run.kinds.clone();
        // A lifetime makes no new kind, or random ones would soon use them all up.
        let is_known = kinds.0.iter().any(|kind| kind.traits == traits);
        let shared = if is_known { traits } else { Traits { lifetime: None, ..traits } };
        let disc_of = |particle: &Particle| {
            let kind = self.run.kind_of(particle, shared, &mut kinds)?;
            self.run.disc_of(particle, kind)
        };
        let new = particles.iter().map(disc_of).collect::<Result<_>>()?;
        let old = ids.clone().map(|id| Located { id: id as u32, ..Located::default() }).collect();
        self.apply(&Edits { old, new, next_id: ids.end as u32 }, kinds)?;
        if let Some(frames) = self.run.frames_of(&traits) {
            let frame = frames.saturating_add(self.run.frame + 1);
            Arc::make_mut(&mut self.run.expiries).add(frame, ids.start as u32..ids.end as u32);
        }
        Ok(ids)
    }

    /// Removes the particles with these ids, and returns how many there were.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn remove_particles(&mut self, ids: &[u64]) -> Result<usize> {
        let old = self.find(ids.iter().copied())?;
        let edits = Edits { new: vec![Disc::default(); old.len()], old, next_id: self.run.totals.next_id };
        self.apply(&edits, self.run.kinds.clone()).map(|()| edits.old.len())
    }

    /// Overwrites particles, matched by id. Each keeps its traits, and its contacts unless it is moved or resized.
    ///
    /// # Errors
    /// [`Error::Input`] if no particle has an id, or as for [`add_particles`](Self::add_particles).
    pub fn set_particles(&mut self, particles: &[Particle]) -> Result<()> {
        let old = self.find(particles.iter().map(|particle| particle.id))?;
        self.overwrite(old, particles)
    }

    /// Gives each of some particles an impulse, in N·s. Those that are given to one id add up.
    ///
    /// # Errors
    /// As for [`set_particles`](Self::set_particles), and then none is pushed.
    pub fn push_particles(&mut self, impulses: &[(u64, [f64; 2])]) -> Result<()> {
        let old = self.find(impulses.iter().map(|&(id, _)| id))?;
        let mut pushed: Vec<_> = old.iter().map(|it| self.particle(&it.disc, it.id)).collect();
        for (guess, &(id, impulse)) in impulses.iter().enumerate() {
            let particle = &mut pushed[position_of(&old, id, guess).ok_or_else(|| no_particle(id))?];
            particle.velocity = (DVec2::from(particle.velocity) + DVec2::from(impulse) / particle.mass).into();
        }
        self.overwrite(old, &pushed)
    }

    fn overwrite(&mut self, old: Vec<Located>, particles: &[Particle]) -> Result<()> {
        let (mut new, mut kinds) = (old.iter().map(|it| it.disc).collect::<Vec<_>>(), self.run.kinds.clone());
        for (guess, particle) in particles.iter().enumerate() {
            let at = position_of(&old, particle.id, guess).ok_or_else(|| no_particle(particle.id))?;
            let (old, mut kind) = (&old[at].disc, old[at].disc.kind() as u32);
            if kinds.0[old.kind()].material != Some(particle.material) {
                kind = self.run.kind_of(particle, kinds.0[old.kind()].traits, &mut kinds)?;
            }
            new[at] = self.run.disc_of(particle, kind)?;
            // Drop the catch-up time if the velocity changed: it was computed for the old one.
            if stays(old, &new[at]) && (old.catch_up() == 0.0 || new[at].velocity == old.velocity) {
                new[at].status = old.status & !KIND_MASK | kind;
            }
        }
        self.apply(&Edits { old, new, next_id: self.run.totals.next_id }, kinds)
    }

    /// Those of the particles that are in the world, once each and in order of id.
    pub(crate) fn find(&mut self, ids: impl Iterator<Item = u64>) -> Result<Vec<Located>> {
        self.finish()?;
        let mut ids: Vec<u32> = ids.filter(|&id| id < self.run.totals.next_id.into()).map(|id| id as u32).collect();
        ids.sort_unstable();
        ids.dedup();
        let mut found = self.backend.find(&ids)?;
        found.retain(|item| !item.disc.is_gone());
        Ok(found)
    }

    /// `kinds` are the run's, and any that the edits add. Whether the scene statistics are taken again affects later
    /// frames, so it depends only on what a checkpoint holds. Where the edits are applied affects nothing.
    fn apply(&mut self, edits: &Edits, kinds: Kinds) -> Result<()> {
        if edits.changes().all(|(old, new)| old.disc == *new) {
            return Ok(());
        }
        let makeup = self.run.makeup.as_ref().filter(|_| kinds.0.len() == self.run.kinds.0.len());
        let Some(makeup) = makeup.and_then(|it| it.after(edits.changes().map(|(old, new)| [&old.disc, new]))) else {
            return self.edit(|run, state| {
                run.kinds = kinds;
                run.account_for(edits);
                state.apply(edits);
                Ok(())
            });
        };

        let mut run = Run { makeup: Some(makeup), ..self.run.clone() };
        run.account_for(edits);
        run.amend_report(edits, self.options.measure);
        let (params, inserted) = (&run.planner.params, edits.insertions().count() as u64);
        let is_admitted = |item: Located| classes::admits(params, &self.tables.surfaces, item.disc.kind());
        let unlisted = self.unlisted.unwrap_or(0) + inserted;
        let has_room =
            self.backend.can_insert() && self.listed + inserted <= params.count.into() && unlisted <= MAX_UNLISTED;
        if inserted == 0 || (has_room && edits.insertions().all(is_admitted)) {
            self.backend.edit(params, edits).inspect_err(|_| self.broken = true)?;
            (self.run, self.listed, self.unlisted) = (run, self.listed + inserted, Some(unlisted));
        } else {
            let mut state = self.canonical_state()?;
            run.body_contacts = self.run.body_contacts.clone();
            state.apply(edits);
            let spare = (state.discs.len() / PARTICLES_PER_SPARE + MIN_SPARE).max(self.spare_slots());
            self.reload(run, state, spare, Some(self.prepared()))?;
        }
        self.wake();
        let time = self.time();
        if let Some(event_log) = &mut self.event_log {
            let parted = edits.changes().filter(|(old, new)| !stays(&old.disc, new));
            event_log.end_all_of(parted.map(|(old, _)| Party::Particle(old.id.into())), time);
        }
        Ok(())
    }
}

fn no_particle(id: u64) -> Error {
    Error::Input(format!("there is no particle {id}"))
}

/// Where an id is among particles that are in order of id. It is often at `guess`.
fn position_of(found: &[Located], id: u64, guess: usize) -> Option<usize> {
    if found.get(guess).is_some_and(|item| u64::from(item.id) == id) {
        return Some(guess);
    }
    found.binary_search_by_key(&id, |item| item.id.into()).ok()
}

impl Run {
    fn kind_of(&self, &Particle { material, .. }: &Particle, traits: Traits, kinds: &mut Kinds) -> Result<u32> {
        let count = self.world.materials.len();
        if material >= count {
            return Err(Error::Input(format!("there is no material {material}; the scene has {count}")));
        }
        kinds.intern(Kind { material: Some(material), traits })
    }

    #[inline]
    fn disc_of(&self, particle: &Particle, kind: u32) -> Result<Disc> {
        let mass =
            if particle.mass == 0.0 { self.world.mass_of(particle.material, particle.radius) } else { particle.mass };
        let particle = Particle { mass, ..*particle };
        limits::check_addition(&self.world, &self.units, &particle)
            .map_err(|fault| Error::Input(format!("a particle's {fault}")))?;
        Ok(self.planner.params.wrap(self.units.disc(&particle, kind)))
    }

    fn account_for(&mut self, edits: &Edits) {
        self.totals.next_id = edits.next_id;
        self.totals.removed += edits.new.iter().filter(|new| new.is_gone()).count() as u64;
        // A caller that steers particles loads their contacts as a force field would.
        let kept = edits.changes().filter(|(old, new)| !old.disc.is_gone() && !new.is_gone());
        let squared = kept.map(|(old, new)| new.velocity.distance_squared(old.disc.velocity)).fold(0.0, f32::max);
        let steering = &mut self.planner.stiffness_chooser.steering;
        *steering = steering.max(squared.sqrt().into());
    }

    /// Makes the latest report the only one, with the count, the speeds and the energy that the edits leave. So the
    /// next frame is planned for a new bullet, and its pressure is right.
    fn amend_report(&mut self, edits: &Edits, measured: bool) {
        let mut result = self.reports.pop_back().expect("a simulation has a report").result;
        for (old, new) in edits.changes() {
            for (disc, sign) in [(&old.disc, -1), (new, 1)].into_iter().filter(|(disc, _)| !disc.is_gone()) {
                let speed_squared = disc.velocity.length_squared();
                result.stats.amend(Counter::Alive as usize, sign);
                result.stats.amend(speed_word(speed_squared), sign);
                if measured {
                    result.stats.add(Sum::Translation as usize, sign as f32 * (0.5 * disc.mass * speed_squared));
                }
            }
        }
        self.reports = [Report { result, totals: self.totals.clone(), measured }].into();
    }
}

impl State {
    /// The state must be canonical, and stays so.
    fn apply(&mut self, edits: &Edits) {
        let mut has_parted = vec![false; self.discs.len()];
        for (old, new) in edits.changes() {
            match self.bounds.binary_search_by_key(&old.id, |bound| bound.id) {
                Ok(slot) => (self.discs[slot], has_parted[slot]) = (*new, !stays(&old.disc, new)),
                Err(_) => self.push(*new, old.id),
            }
        }
        let has_parted = |slot: u32| has_parted.get(slot as usize) == Some(&true);
        self.retain_entries(|slot, entry| !has_parted(slot) && !has_parted(entry.neighbour));
        *self = self.view().by_id(|_, _| true);
    }
}
