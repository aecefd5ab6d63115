//! Running inside another wgpu program: on its device, in its submissions, and in reach of its shaders.

use wgpu::util::DeviceExt;

use super::Simulation;
use crate::backend::gpu::context::uniform_bytes;
use crate::backend::gpu::device::Gpu;
use crate::backend::gpu::shaders;
use crate::checkpoint::Snapshot;
use crate::layout::embed::CaromScales;
use crate::layout::features::Features;
use crate::{Error, Options, Result, Scene};

/// The particles on the device, for a program's own shaders to read. See [`Simulation::bind_particles`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ParticleBinding {
    /// What [`wgsl`](Self::wgsl) declares.
    pub bind_group: wgpu::BindGroup,
    /// How many threads or instances it takes to visit every particle. Some slots may be empty.
    pub slots: u32,
}

impl ParticleBinding {
    /// WGSL to put before a shader that has the binding in this group. It declares:
    ///
    /// ```wgsl
    /// // In SI units. The radius is 0 if the slot is empty or past the last.
    /// struct CaromParticle {
    ///     position: vec2f, velocity: vec2f, spin: f32, radius: f32, mass: f32, material: u32, id: u32
    /// }
    /// fn carom_particle(slot: u32) -> CaromParticle
    /// // False while the device waits for the host to make room. See `bind_particles`.
    /// fn carom_is_current() -> bool
    /// ```
    pub fn wgsl(group: u32) -> String {
        shaders::source("draw/embed", Features::default()).text.replace("@group(0)", &format!("@group({group})"))
    }

    /// The layout of the group, for pipelines that read it in these stages. It has three storage buffers.
    pub fn layout(device: &wgpu::Device, visibility: wgpu::ShaderStages) -> wgpu::BindGroupLayout {
        let entries = [0, 1, 2, 3].map(|binding| {
            let storage = wgpu::BufferBindingType::Storage { read_only: true };
            let ty = if binding == 0 { wgpu::BufferBindingType::Uniform } else { storage };
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
        });
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("carom"), entries: &entries })
    }
}

impl Simulation {
    /// Starts a scene on a device that the caller has opened, whatever [`Options::backend`] says. It needs no feature,
    /// and WebGPU's default limits for compute shaders.
    ///
    /// The device's error handler and its callback for loss stay the caller's. What goes wrong in Carom's own work is
    /// returned, and does not reach that handler.
    ///
    /// # Errors
    /// [`Error::Device`] if the device is too small for the scene, or is lost.
    pub fn on_device(scene: &Scene, options: Options, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        Self::on(scene, options, Some(Gpu::borrow(device, queue)))
    }

    /// Like [`on_device`](Self::on_device), from a snapshot.
    ///
    /// # Errors
    /// As for [`on_device`](Self::on_device).
    pub fn restore_on_device(
        snapshot: &Snapshot,
        options: Options,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
    ) -> Result<Self> {
        Self::restore_on(snapshot.clone(), options, Some(Gpu::borrow(device, queue)))
    }

    /// Like [`step`](Self::step), but records the frame at the end of the caller's encoder. Submit that, and then call
    /// [`submitted`](Self::submitted). Until then, whatever would step, wait or edit is refused.
    ///
    /// A frame is planned from the results of earlier frames, so a submission can hold only one. To take more frames
    /// for each picture, call [`step`](Self::step) first. On the CPU back end this simply steps.
    ///
    /// # Errors
    /// [`Error::Input`] if the last recorded frame has not been reported as submitted; or as for [`step`](Self::step).
    pub fn record_step(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        if self.gpu().is_some() {
            // A clock would wait for work that has yet to be submitted.
            self.time_stages(false)?;
        }
        self.step_in(Some(encoder))
    }

    /// Reports that the encoder given to [`record_step`](Self::record_step) has been submitted. If it has not, the
    /// simulation fails when it next waits.
    pub fn submitted(&mut self, submission: wgpu::SubmissionIndex) {
        if let Some(gpu) = self.gpu_mut() {
            gpu.submitted(submission);
        }
    }

    /// Binds the particles as the latest frame leaves them, for later passes. It copies nothing and never waits.
    /// Buffers are swapped, so bind again after each step or edit. Slots move too, so track a particle by its id.
    ///
    /// Now and then the device stops partway through a frame, until a later call has made room for more contacts. The
    /// binding then shows a slightly earlier state, in which ids may be in the wrong slots, and `carom_is_current()` is
    /// false. That is fine for drawing. For exact work, test it, or call [`finish`](Self::finish) before binding.
    ///
    /// # Errors
    /// [`Error::Input`] on the CPU back end; [`Error::Device`] if the layout is not a [`ParticleBinding::layout`].
    pub fn bind_particles(&self, layout: &wgpu::BindGroupLayout) -> Result<ParticleBinding> {
        let Some(backend) = self.gpu() else {
            return Err(Error::Input("the CPU back end has no buffer to bind; use `Simulation::on_device`".into()));
        };
        let (units, slots) = (self.run.units, self.run.planner.params.count);
        let material = |kind: usize| self.kinds().get(kind).and_then(|kind| kind.material).unwrap_or(0) as u32;
        let scales = CaromScales {
            origin: units.origin.as_vec2(),
            lattice: units.lattice as f32,
            length: units.length as f32,
            speed: units.speed() as f32,
            mass: units.mass as f32,
            slots,
            next_tick: backend.next_tick(),
            materials: std::array::from_fn(|item| [0, 1, 2, 3].map(|lane| material(4 * item + lane)).into()),
        };

        // A wrong layout from the caller must not end the run, so use a `Gpu` with its own error state.
        let gpu = Gpu::borrow(&backend.context.gpu.device, &backend.context.gpu.queue);
        gpu.guarded(|| {
            let (label, contents, usage) = (Some("carom"), &uniform_bytes(&scales), wgpu::BufferUsages::UNIFORM);
            let scales = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label, contents, usage });
            let buffers = [&scales, backend.discs(), backend.bounds(), &backend.context.control];
            let bind_group =
                crate::backend::gpu::context::bind(&gpu, layout, buffers.map(wgpu::Buffer::as_entire_binding));
            Ok(ParticleBinding { bind_group, slots })
        })
    }
}
