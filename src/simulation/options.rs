//! How to run a scene. No option but a WGSL force changes a result.

use std::sync::Arc;

use crate::backend::gpu::device::{self, Gpu, is_software};
use crate::backend::gpu::shared;
use crate::{BroadPhase, EventFilter, Result};

/// Where a simulation runs. All that run on a GPU in one process share its device and its compiled kernels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU if there is one, and otherwise the CPU, which is faster than a software adapter. The CPU also
    /// takes over if the GPU cannot start the scene: see [`Simulation::fallback`](crate::Simulation::fallback).
    #[default]
    Auto,
    /// A GPU, or a software adapter if there is nothing else. It never falls back to the CPU back end.
    Gpu,
    /// The CPU reference, on rayon's thread pool.
    Cpu,
}

impl Backend {
    /// Whether this choice would simulate on an adapter.
    fn wants(self, adapter: &wgpu::AdapterInfo) -> bool {
        self == Self::Gpu || (self == Self::Auto && !is_software(adapter))
    }

    /// The device that draws, if this choice would also simulate on it.
    pub(crate) fn share(self, gpu: Option<&Gpu>) -> Result<Option<Gpu>> {
        if self == Self::Gpu && gpu.is_none() {
            return Err(device::no_adapter());
        }
        Ok(gpu.filter(|gpu| self.wants(&gpu.info)).cloned())
    }

    /// The device to simulate on, or none for the CPU.
    pub(crate) fn open(self) -> Result<Option<Gpu>> {
        match self {
            Self::Cpu => Ok(None),
            Self::Gpu => shared::DEVICE.lease(|_| true)?.ok_or_else(device::no_adapter).map(Some),
            Self::Auto => shared::DEVICE.lease(|adapter| self.wants(adapter)),
        }
    }
}

/// The options of a [`Simulation`](crate::Simulation). Start from the default and chain the setters.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) backend: Backend,
    pub(crate) broad_phase: BroadPhase,
    pub(crate) measure: bool,
    pub(crate) angles: bool,
    pub(crate) stresses: bool,
    pub(crate) events: Option<EventFilter>,
    pub(crate) force: Option<WgslForce>,
}

#[derive(Clone, Debug)]
pub(crate) struct WgslForce {
    pub source: Arc<str>,
    /// In m/s².
    pub peak: f64,
    pub values: [[f32; 4]; 4],
}

impl Options {
    /// Sets where the simulation runs.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Sets how near particles are found. The default picks from the scene.
    #[must_use]
    pub fn broad_phase(self, broad_phase: BroadPhase) -> Self {
        Self { broad_phase, ..self }
    }

    /// Keeps a [`Measurement`](crate::Measurement) of every frame until it is taken. Off by default, as it costs time.
    #[must_use]
    pub fn measure(self, measure: bool) -> Self {
        Self { measure, ..self }
    }

    /// Follows how far each particle turns. Off by default, as it costs a pass in every substep. A swimmer's heading is
    /// always followed.
    #[must_use]
    pub fn angles(self, angles: bool) -> Self {
        Self { angles, ..self }
    }

    /// Sums the stress on each particle over every frame, impacts included. Off by default, as it costs time.
    #[must_use]
    pub fn stresses(self, stresses: bool) -> Self {
        Self { stresses, ..self }
    }

    /// Keeps the [`Event`](crate::Event)s that pass a filter until they are taken. Off by default: it costs a third
    /// pass in every substep, and a GPU then has only one frame queued.
    #[must_use]
    pub fn events(self, filter: EventFilter) -> Self {
        Self { events: Some(filter), ..self }
    }

    /// Accelerates every particle by a function of your own, in every substep. It needs the GPU back end. `source` is
    /// WGSL that declares `user_acceleration`, which returns m/s², and any helpers, whose names must start with "user".
    ///
    /// ```wgsl
    /// // Declared for you, in SI units. `layers` has a bit for each layer that the particle is on, and `values` is
    /// // from `Simulation::set_force_values`.
    /// struct ForceInput {
    ///     position: vec2f, velocity: vec2f, spin: f32, radius: f32, mass: f32, layers: u32, time: f32,
    ///     values: array<vec4f, 4>,
    /// }
    ///
    /// fn user_acceleration(it: ForceInput) -> vec2f {
    ///     return it.values[0].x * vec2f(sin(it.position.y + it.time), 0.0);
    /// }
    /// ```
    ///
    /// `peak` is the greatest acceleration that it gives, in m/s². A greater one is cut down to that, one that is not a
    /// number is dropped, and both count as [`capped`](crate::Simulation::capped). The world never sleeps.
    ///
    /// A driver may round your arithmetic as it likes, so runs agree to the bit only on one adapter and driver, with the
    /// same options and number of slots. A snapshot does not hold the force: give it again when you restore one.
    #[must_use]
    pub fn wgsl_force(self, source: &str, peak: f64) -> Self {
        Self { force: Some(WgslForce { source: source.into(), peak, values: Default::default() }), ..self }
    }
}
