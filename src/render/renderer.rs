//! [`Renderer`]: Carom's pictures, in another program's texture.

use glam::{DVec2, UVec2};

use super::{Camera, DrawParams, Observer, Rasteriser};
use crate::backend::gpu::device::Gpu;
use crate::scene::running;
use crate::{Error, Keys, Result, Simulation};

/// Draws a simulation into a program's own texture, as `carom render` would. It needs the `render` feature, which the
/// default features include.
///
/// The particles of a simulation [on the same device](Simulation::on_device) stay there. Those of any other are
/// uploaded for each picture.
///
/// ```no_run
/// # fn frame(device: &carom::wgpu::Device, queue: &carom::wgpu::Queue, target: &carom::wgpu::Texture) -> carom::Result<()> {
/// use carom::{Keys, Options, Renderer, Scene, Simulation};
///
/// let mut simulation = Simulation::on_device(&Scene::load("hopper")?, Options::default(), device, queue)?;
/// let mut renderer = Renderer::new(&mut simulation, device, queue, target.format())?;
/// renderer.set_look(Keys::new().set("colour", "pressure"))?;
///
/// simulation.step()?;
/// let mut encoder = device.create_command_encoder(&Default::default());
/// renderer.draw(&mut simulation, &mut encoder, target)?;
/// queue.submit([encoder.finish()]);
/// # Ok(()) }
/// ```
pub struct Renderer {
    observer: Observer,
    rasteriser: Rasteriser,
    format: wgpu::TextureFormat,
    /// Of the last picture.
    camera: Option<Camera>,
}

impl Renderer {
    /// For targets of one format, with the scene's `[view]`. The `start` colouring goes by where the particles are now.
    /// Make a new one for another scene.
    ///
    /// # Errors
    /// [`Error::Device`] if the device cannot draw into that format; or as for [`step`](Simulation::step).
    pub fn new(
        simulation: &mut Simulation,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: wgpu::TextureFormat,
    ) -> Result<Self> {
        let lent =
            simulation.gpu().map(|backend| &backend.context.gpu).filter(|gpu| gpu.is_borrowed && gpu.device == *device);
        let (gpu, look) = (lent.cloned().unwrap_or_else(|| Gpu::borrow(device, queue)), simulation.look().clone());
        gpu.catching(|| {
            let observer = Observer::new(&gpu, simulation, look)?;
            Ok(Self { observer, rasteriser: Rasteriser::new(&gpu, format), format, camera: None })
        })
    }

    /// Replaces the colouring, the overlays and the camera, with the keys of a scene's `[view]`.
    ///
    /// `angle` needs [`Options::angles`](crate::Options::angles), unless there are swimmers. With
    /// [`Options::stresses`](crate::Options::stresses), `stress`, `pressure` and `colliding` come from the forces of the
    /// whole frame. Without it, `stress` is that of the resting contacts, and is worked out on the host.
    ///
    /// # Errors
    /// [`Error::Input`] for what a scene would refuse, and the old look then stays.
    pub fn set_look(&mut self, view: Keys) -> Result<()> {
        running::look(view).map(|look| self.observer.look = look)
    }

    /// Waits for the frames under way, and records a picture that covers `target`. Submit the encoder before the next
    /// call. Colour scales and pressures are smoothed from one picture to the next.
    ///
    /// # Errors
    /// [`Error::Input`] if the target has another format, more than one sample, mip level or layer, or is not a render
    /// attachment, or if the colouring is `angle` and the simulation does not follow angles; or as for [`step`](Simulation::step).
    pub fn draw(
        &mut self,
        simulation: &mut Simulation,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
    ) -> Result<()> {
        let is_plain = [target.sample_count(), target.mip_level_count(), target.depth_or_array_layers()] == [1; 3];
        if target.format() != self.format
            || !is_plain
            || !target.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
        {
            let format = self.format;
            return Err(Error::Input(format!(
                "the target must be a render attachment in {format:?}, with one sample, level and layer"
            )));
        }
        self.rasteriser.gpu.clone().catching(|| {
            let render_state = self.observer.capture(simulation)?;
            let size = UVec2::new(target.width(), target.height()).as_dvec2();
            let camera = *self.camera.insert(Camera::of(&self.observer.look, &render_state.space, DVec2::ZERO, size));
            self.rasteriser.show(render_state);
            self.rasteriser.draw(encoder, target, &DrawParams::new(camera));
            Ok(())
        })
    }

    /// The point of the world, in m, that the last picture has at a pixel from its top left corner.
    pub fn point_at(&self, pixel: [f64; 2]) -> Option<[f64; 2]> {
        self.camera.map(|camera| camera.point_at(pixel.into()).into())
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Renderer").field("format", &self.format).finish_non_exhaustive()
    }
}
