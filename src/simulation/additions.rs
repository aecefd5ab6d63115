//! Fields, obstacles, bodies and emitters that a program gives while a scene runs, in the keys of a scene file.

use std::ops::Range;
use std::sync::Arc;

use super::Simulation;
use crate::layout::params::{MAX_FIELDS, PackedField};
use crate::scene::running;
use crate::world::{Field, World, limits};
use crate::{Error, Keys, Particle, Result};

impl Simulation {
    /// Adds the `obstacle`, `sink`, `body` and `emitter` sections of a scene, and returns the numbers of the new
    /// obstacles, sinks and bodies, in that order. The scene's rules apply to them. An emitter's `start` and `stop`
    /// count from now. A particle that is covered is free until it comes out. This rewrites the whole state.
    ///
    /// ```
    /// use carom::{Keys, Options, Scene, Shape, Simulation};
    ///
    /// let mut simulation = Simulation::new(&Scene::from_toml("world.size = [4, 3]")?, Options::default())?;
    /// let plank = Keys::new().set("shape", Shape::rect([1.0, 2.0], [3.0, 2.2])?).set("mass", 5.0);
    /// let added = simulation.add(Keys::new().push("body", plank))?;
    /// assert_eq!(simulation.bodies()?[0].obstacle, added.start);
    /// # Ok::<(), carom::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Input`] for what a scene would refuse or warn of, or an obstacle with a scripted motion, and then
    /// nothing is added; or as for [`step`](Self::step).
    pub fn add(&mut self, sections: Keys) -> Result<Range<usize>> {
        let (old, units) = (self.run.world.clone(), self.run.units);
        let mut world = World::clone(&old);
        running::extend(&mut world, sections, self.time(), self.run.planner.scene_stats.min_radius * units.length)?;
        let added = old.obstacles.len()..world.obstacles.len();
        // The run's units are fixed, so what joins it must be near their scale.
        let spawns =
            world.extreme_spawns().skip(old.extreme_spawns().count()).map(|spawn| ("an emitted particle", spawn));
        let bodies = world.obstacles[added.clone()].iter().filter_map(|obstacle| {
            let likeness = Particle::new(world.origin.into(), obstacle.half_thickness().min(units.length));
            Some(("a body", Particle { mass: obstacle.body.as_ref()?.mass, ..likeness }))
        });
        for (what, particle) in spawns.chain(bodies) {
            limits::check_addition(&world, &units, &particle)
                .map_err(|fault| Error::Input(format!("{what}'s {fault}")))?;
        }
        self.edit_world(|edited| *edited = world).map(|()| added)
    }

    /// Replaces every field by these `[[field]]` sections, from the next frame on. This is cheap enough for every frame,
    /// and waits only the first time in a scene that had none.
    ///
    /// ```
    /// use carom::{Keys, Options, Scene, Simulation};
    ///
    /// let mut simulation = Simulation::new(&Scene::from_toml("world.size = [4, 3]")?, Options::default())?;
    /// simulation.set_fields([Keys::new().set("wind.velocity", [3.0, 0.0]).set("wind.rate", 2.0)])?;
    /// # Ok::<(), carom::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Input`] for what a scene would refuse, and the old fields then stay; or as for [`step`](Self::step).
    pub fn set_fields(&mut self, sections: impl IntoIterator<Item = Keys>) -> Result<()> {
        self.replace_fields(&running::fields(sections)?)
    }

    /// `mean_field` is not recomputed, as that needs the particles: the load of a new field is measured instead.
    pub(crate) fn replace_fields(&mut self, fields: &[Field]) -> Result<()> {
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
}
