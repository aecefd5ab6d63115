//! New velocities for every particle at once, in one parallel pass over the slots.

use glam::DVec2;

use super::Simulation;
use super::particles::keeps_status;
use crate::common::parallel::*;
use crate::layout::particle::{Bound, Disc};
use crate::layout::stats::{FIRST_SPEED_BIN, FIRST_SUM, FrameStats, SUM_BINS, Sum};
use crate::planner::run::Run;
use crate::world::limits::speed_limit;
use crate::world::tables::SceneTables;
use crate::world::view::slots_by_id;
use crate::{Error, Particle, Result};

/// Enough that a task's statistics cost little to merge.
const SLOTS_IN_A_TASK: usize = 8192;

/// What some particles' new velocities come to.
#[derive(Default)]
struct Tally {
    /// Only the speeds and the energy of translation.
    stats: FrameStats,
    /// The square of the greatest change of velocity.
    steering: f32,
    has_changed: bool,
}

impl Tally {
    fn merged(mut self, other: Self) -> Option<Self> {
        self.stats.merge(&other.stats.words[..]);
        Some(Self {
            steering: self.steering.max(other.steering),
            has_changed: self.has_changed | other.has_changed,
            ..self
        })
    }
}

impl Simulation {
    /// Sets the velocity of every particle, in m/s and in order of id, as [`map_particles`](Self::map_particles) gives
    /// them. This is the quickest way to steer them all. On a GPU all the particles pass through the host, which a
    /// [field](Self::set_fields) or a [WGSL force](crate::Options::wgsl_force) avoids.
    ///
    /// # Errors
    /// [`Error::Input`] if there are not as many as there are particles, or one is not finite or is past the speed limit,
    /// and then none is set; or as for [`step`](Self::step).
    pub fn set_velocities(&mut self, velocities: &[[f64; 2]]) -> Result<()> {
        let (given, count) = (velocities.len(), self.count()?);
        if given != count {
            return Err(Error::Input(format!("there are {given} velocities for {count} particles")));
        }
        if self.steer_all(given, |rank, old| Some((velocities[rank].into(), old.spin)))? {
            return Ok(());
        }
        // This says which is wrong.
        let mut particles = self.particles()?;
        particles.iter_mut().zip(velocities).for_each(|(particle, &velocity)| particle.velocity = velocity);
        self.set_particles(&particles)
    }

    /// Gives each particle the velocity and the spin that `motion` makes of it and of its rank by id. Returns false, with
    /// nothing changed, unless there are `count` particles and `motion` has an answer within the limits for each.
    pub(super) fn steer_all(
        &mut self,
        count: usize,
        motion: impl Fn(usize, Particle) -> Option<(DVec2, f64)> + Sync,
    ) -> Result<bool> {
        // A few particles are found behind the frames under way, so do not wait for those here.
        if count == 0 || 2 * count < self.latest_count() || count != self.count()? {
            return Ok(false);
        }
        let (steerer, mut tally) =
            (Steerer { run: &self.run, tables: &self.tables, measured: self.takes_sums() }, None);
        let rewritten = self.backend.rewrite(&mut |discs, bounds, new| {
            tally = steerer.steer(count, (discs, bounds), new, &motion);
            tally.as_ref().is_some_and(|tally| tally.has_changed)
        });
        rewritten.inspect_err(|_| self.broken = true)?;
        let Some(Tally { stats: new, steering, has_changed }) = tally else { return Ok(false) };
        if has_changed {
            let translation = FIRST_SUM + Sum::Translation as usize * SUM_BINS;
            self.run.note_steering(steering);
            self.run.amend_report(self.takes_sums(), |stats| {
                for words in [FIRST_SPEED_BIN..FIRST_SUM, translation..translation + SUM_BINS] {
                    stats.words[words.clone()].copy_from_slice(&new.words[words]);
                }
            });
            self.wake();
        }
        Ok(true)
    }
}

struct Steerer<'a> {
    run: &'a Run,
    tables: &'a SceneTables,
    measured: bool,
}

impl Steerer<'_> {
    fn steer(
        &self,
        count: usize,
        (discs, bounds): (&[Disc], &[Bound]),
        new: &mut [Disc],
        motion: &(impl Fn(usize, Particle) -> Option<(DVec2, f64)> + Sync),
    ) -> Option<Tally> {
        let (run, limit, mut ranks) = (self.run, speed_limit(&self.run.world), Vec::new());
        // Until some particle is removed, an id is its own rank.
        if count != run.totals.next_id as usize {
            ranks.resize(discs.len(), 0);
            (0_u32..).zip(slots_by_id(discs, bounds)).for_each(|(rank, slot)| ranks[slot as usize] = rank);
        }
        let tasks = new.par_chunks_mut(SLOTS_IN_A_TASK).enumerate().map(|(task, new)| {
            let mut tally = Tally::default();
            for (slot, new) in (task * SLOTS_IN_A_TASK..).zip(new) {
                let (old, id) = (&discs[slot], bounds[slot].id);
                *new = *old;
                if old.is_gone() {
                    continue;
                }
                let particle = run.particle(old, id);
                let (velocity, spin) = motion(*ranks.get(slot).unwrap_or(&id) as usize, particle)?;
                // A NaN fails these too.
                (velocity.length_squared() <= limit * limit && spin.abs() * particle.radius <= limit).then_some(())?;
                if !self.tables.is_pinned(old) {
                    (new.velocity, new.rim) = run.units.motion(velocity, spin * particle.radius);
                    new.status =
                        if keeps_status(old, new) { old.status } else { Disc::fresh_status(old.kind() as u32) };
                }
                self.count(&mut tally, old, new);
            }
            Some(tally)
        });
        tasks.try_reduce_with(Tally::merged).unwrap_or(Some(Tally::default()))
    }

    #[inline(always)]
    fn count(&self, tally: &mut Tally, old: &Disc, new: &Disc) {
        let speed_squared = new.velocity.length_squared();
        tally.stats.count_speed(speed_squared);
        if self.measured {
            tally.stats.add(Sum::Translation as usize, 0.5 * new.mass * speed_squared);
        }
        tally.steering = crate::math::larger(tally.steering, new.velocity.distance_squared(old.velocity));
        tally.has_changed |= (new.velocity != old.velocity) | (new.rim != old.rim);
    }
}
