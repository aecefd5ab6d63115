//! Changing gravity, the fields and a program's own force while a scene runs.

use std::sync::Arc;

use glam::{DVec2, Vec4};

use super::Simulation;
use super::options::WgslForce;
use crate::backend::gpu::shaders::check_force;
use crate::layout::params::ForceFrame;
use crate::planner::run::Run;
use crate::scene::running;
use crate::world::params::field_samples;
use crate::world::{Field, limits};
use crate::{Error, Keys, Result};

impl Simulation {
    /// The gravity of the next frame, in m/s².
    pub fn gravity(&self) -> [f64; 2] {
        (self.run.planner.gravity * self.run.units.acceleration()).into()
    }

    /// Sets gravity, in m/s², from the next frame on. A change wakes a sleeping world.
    ///
    /// # Errors
    /// [`Error::Input`] if it is not finite, or would take a particle past the speed limit within a frame.
    pub fn set_gravity(&mut self, gravity: [f64; 2]) -> Result<()> {
        let (scene_stats, unit) = (&self.run.planner.scene_stats, self.run.units.acceleration());
        let most = scene_stats.max_gravity() * unit;
        let gravity = DVec2::from(gravity);
        if !gravity.is_finite() || gravity.length() > most {
            return Err(Error::Input(format!("gravity {gravity} must be finite and at most {most:.3e} m/s²")));
        }
        if self.run.planner.gravity != gravity / unit {
            self.run.planner.gravity = gravity / unit;
            self.wake_all();
        }
        Ok(())
    }

    /// Replaces every field by these `[[field]]` sections, from the next frame on. This is cheap enough for every frame.
    /// On a GPU, the first field of a run, and its first `grid`, rewrite the whole state and compile the kernels again.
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
        limits::check_fields(&self.run.world, fields).map_err(Error::Input)?;
        let mut params = self.run.planner.params;
        params.set_fields(fields, &self.run.units);
        if self.backend.can_apply_fields(&params) {
            self.run.set_fields(fields);
        } else {
            let (state, mut run) = (self.canonical_state()?, self.run.clone());
            run.set_fields(fields);
            self.reload(run, state, self.spare_slots(), Some(self.prepared()))?;
        }
        self.wake_all();
        Ok(())
    }

    /// Sets the `values` that a [WGSL force](crate::Options::wgsl_force) is given, from the next frame on. They start as
    /// zeros.
    ///
    /// # Errors
    /// [`Error::Input`] if the options have no such force.
    pub fn set_force_values(&mut self, values: [[f32; 4]; 4]) -> Result<()> {
        let force = self.options.force.as_mut();
        force.ok_or_else(|| Error::Input("the options have no WGSL force to give values to".into()))?.values = values;
        Ok(())
    }
}

impl Run {
    fn set_fields(&mut self, fields: &[Field]) {
        Arc::make_mut(&mut self.world).fields = fields.into();
        self.planner.params.set_fields(fields, &self.units);
        self.planner.scene_stats.peak_field = self.planner.params.peak_field();
        self.sample_fields();
    }

    /// Keeps the old samples if they are the same, so that a GPU need not upload them again.
    pub(super) fn sample_fields(&mut self) {
        let samples = field_samples(&self.world.fields, &self.units);
        if samples != *self.planner.field_samples {
            self.planner.field_samples = samples.into();
        }
    }
}

impl WgslForce {
    pub(super) fn check(&self, run: &Run, is_on_gpu: bool) -> Result<()> {
        let most = run.planner.scene_stats.max_gravity() * run.units.acceleration();
        if !is_on_gpu {
            return Err(Error::Input("a WGSL force needs the GPU back end; ask for `Backend::Gpu`".into()));
        } else if !(self.peak > 0.0 && self.peak <= most) {
            return Err(Error::Input(format!("a WGSL force's peak must be positive, and at most {most:.3e} m/s²")));
        }
        check_force(&self.source).map_err(|fault| Error::Input(format!("the WGSL force is wrong: {fault}")))
    }

    /// For the frame after the run's latest.
    pub(super) fn frame(&self, Run { world, units, frame, .. }: &Run, substeps: u32) -> ForceFrame {
        ForceFrame {
            values: self.values.map(Vec4::from),
            origin: units.origin.as_vec2(),
            length: units.length as f32,
            speed: units.speed() as f32,
            mass: units.mass as f32,
            inv_acceleration: (1.0 / units.acceleration()) as f32,
            time: (*frame as f64 / world.frame_rate) as f32,
            substep_time: (1.0 / (world.frame_rate * f64::from(substeps))) as f32,
            peak: self.peak as f32,
        }
    }
}
