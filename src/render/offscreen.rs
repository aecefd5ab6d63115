//! [`OffscreenRenderer`]: Carom's pictures, as pixels in memory.

use glam::{DVec2, UVec2};

use super::{Camera, Canvas, DrawParams, Observer};
use crate::backend::gpu::device::{self, Gpu};
use crate::scene::running;
use crate::{Backend, Error, Keys, Result, Simulation};

/// Draws one simulation as `carom render` would, for a program that has no device of its own. It draws on the
/// simulation's GPU, or else on the best adapter, even a software one. It needs the `render` feature.
pub struct OffscreenRenderer {
    gpu: Gpu,
    observer: Observer,
    /// That of the last picture, and its size.
    canvas: Option<(UVec2, Canvas)>,
}

impl OffscreenRenderer {
    /// Starts with a [look](Self::set_look). The `start` colouring goes by where the particles are now.
    ///
    /// # Errors
    /// [`Error::Device`] if there is no adapter; or as for [`set_look`](Self::set_look) and [`step`](Simulation::step).
    pub fn new(simulation: &mut Simulation, view: Keys) -> Result<Self> {
        let look = running::look(view)?.over(simulation.look());
        let gpu = match simulation.gpu() {
            Some(backend) => backend.context.gpu.clone(),
            None => Backend::Gpu.open()?.ok_or_else(device::no_adapter)?,
        };
        let observer = gpu.catching(|| Observer::new(&gpu, simulation, look))?;
        Ok(Self { gpu, observer, canvas: None })
    }

    /// Lays the keys of a `[view]` over the scene's own, in place of those that were given before.
    ///
    /// # Errors
    /// [`Error::Input`] for what a scene would refuse, and the old look then stays.
    pub fn set_look(&mut self, simulation: &Simulation, view: Keys) -> Result<()> {
        running::look(view).map(|look| self.observer.look = look.over(simulation.look()))
    }

    /// Waits for the frames under way, and gives sRGB pixels, row by row from the top. `size` is the width and the
    /// height. Colour scales and pressures are smoothed from one picture to the next.
    ///
    /// # Errors
    /// [`Error::Input`] if the size is zero, or as for [`Renderer::draw`](super::Renderer::draw); [`Error::Device`] if
    /// it is past the device's limits.
    pub fn draw(&mut self, simulation: &mut Simulation, size: [u32; 2]) -> Result<Vec<[u8; 3]>> {
        let size = UVec2::from(size);
        if size.min_element() == 0 {
            return Err(Error::Input("a picture needs at least one pixel each way".into()));
        }
        self.gpu.catching(|| {
            let render_state = self.observer.capture(simulation)?;
            let camera = Camera::of(&self.observer.look, &render_state.space, DVec2::ZERO, size.as_dvec2());
            let (_, canvas) = match &mut self.canvas {
                Some(kept) if kept.0 == size => kept,
                other => other.insert((size, Canvas::new(&self.gpu, size)?)),
            };
            canvas.show(render_state);
            canvas.take(&DrawParams::new(camera))
        })
    }

    /// A warning for people to read, if the last picture left something out.
    pub fn warning(&self) -> Option<String> {
        self.observer.warning()
    }
}

impl std::fmt::Debug for OffscreenRenderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("OffscreenRenderer").finish_non_exhaustive()
    }
}
