//! Draws and presents pictures on its own thread, so that input is handled while a slow device works.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use glam::UVec2;
use wgpu::CurrentSurfaceTexture as Acquired;

use super::notice::Notice;
use super::ui::Layer;
use super::worker::{Reporter, WorkerEvent};
use crate::Result;
use crate::backend::gpu::device::Gpu;
use crate::render::{self, Canvas, DrawParams, Rasteriser, RenderState, film};

/// One picture to draw.
pub(super) struct Job {
    /// Replaces the surface. Some systems make surfaces only on the event loop's thread.
    pub surface: Option<wgpu::Surface<'static>>,
    /// None if the world has not changed.
    pub render_state: Option<Arc<RenderState>>,
    /// A screenshot to save, without the UI: its path, size and draw parameters.
    pub screenshot: Option<(PathBuf, UVec2, DrawParams)>,
    /// In pixels, at least one each way.
    pub size: UVec2,
    /// None while the scene is loading.
    pub params: Option<DrawParams>,
    pub overlay: Layer,
}

/// What became of a job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Painted {
    Shown,
    /// The surface had no texture to give. It may have one soon.
    Skipped,
    /// The next job must bring a new surface.
    SurfaceLost,
}

pub(super) struct Painter {
    gpu: Gpu,
    surface: Option<wgpu::Surface<'static>>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface is known to match `config`.
    configured: bool,
    particles: Rasteriser,
    overlay: egui_wgpu::Renderer,
}

impl Painter {
    pub fn new(gpu: Gpu, config: wgpu::SurfaceConfiguration) -> Self {
        let particles = Rasteriser::new(&gpu, config.format);
        let overlay = egui_wgpu::Renderer::new(&gpu.device, config.format, Default::default());
        Self { gpu, surface: None, config, configured: false, particles, overlay }
    }

    /// Paints until `jobs` is closed or the device fails.
    pub fn run(mut self, jobs: &Receiver<Job>, reporter: &Reporter, before_present: impl Fn()) -> Result<()> {
        for mut job in jobs {
            let screenshot = job.screenshot.take();
            let painted = self.paint(job, &before_present);
            if let Some((path, size, params)) = screenshot {
                reporter.send(WorkerEvent::Notice(match self.save(&path, size, &params) {
                    Ok(()) => Notice::Done(format!("Saved a picture as {}", path.display())),
                    Err(error) => Notice::Error(error.to_string()),
                }));
            }
            // Some losses are reported only to a poll, and on the CPU back end nothing else polls.
            self.gpu.poll(wgpu::PollType::Poll)?;
            reporter.send(WorkerEvent::Painted(painted));
        }
        Ok(())
    }

    fn save(&self, path: &Path, size: UVec2, params: &DrawParams) -> Result<()> {
        let mut canvas = Canvas::new(&self.gpu, size)?;
        self.particles.render_state().into_iter().for_each(|render_state| canvas.show(render_state.clone()));
        film::save_png(path, size, &canvas.take(params)?)
    }

    fn paint(&mut self, mut job: Job, before_present: impl Fn()) -> Painted {
        if let Some(surface) = job.surface.take() {
            (self.surface, self.configured) = (Some(surface), false);
        }
        let acquired = self.acquire(job.size);

        // Each update is sent only once, so apply it even when nothing can be presented.
        if let Some(render_state) = job.render_state.take() {
            self.particles.show(render_state);
        }
        for (id, changes) in job.overlay.textures.set.drain() {
            for change in changes {
                self.overlay.update_texture(&self.gpu.device, &self.gpu.queue, id, &change);
            }
        }
        let commands = acquired.as_ref().map(|frame| self.encode(&frame.texture, &job));
        self.gpu.submit(commands.unwrap_or_default());
        job.overlay.textures.free.drain().for_each(|id| self.overlay.free_texture(&id));

        match acquired {
            Ok(frame) if self.gpu.check().is_err() => {
                release(frame);
                Painted::Skipped
            }
            Ok(frame) => {
                before_present();
                let texture = frame.texture.clone();
                self.gpu.queue.present(frame);
                // If the device was lost in presenting, wgpu still holds the picture, and would panic over it later.
                texture.destroy();
                Painted::Shown
            }
            Err(failure) => failure,
        }
    }

    fn acquire(&mut self, size: UVec2) -> Result<wgpu::SurfaceTexture, Painted> {
        let surface = self.surface.as_ref().ok_or(Painted::SurfaceLost)?;
        if !self.configured || size != UVec2::new(self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size.into();
            self.gpu.configure(surface, &self.config);
            self.configured = true;
        }
        // Asking a surface that failed to configure for a texture would panic.
        self.gpu.check().map_err(|_| Painted::Skipped)?;
        match surface.get_current_texture() {
            Acquired::Success(frame) => Ok(frame),
            Acquired::Suboptimal(frame) => {
                self.configured = false;
                Ok(frame)
            }
            Acquired::Outdated => {
                self.configured = false;
                Err(Painted::Skipped)
            }
            Acquired::Lost => {
                self.surface = None;
                Err(Painted::SurfaceLost)
            }
            Acquired::Timeout | Acquired::Occluded | Acquired::Validation => Err(Painted::Skipped),
        }
    }

    fn encode(&mut self, target: &wgpu::Texture, job: &Job) -> Vec<wgpu::CommandBuffer> {
        let (Gpu { device, queue, .. }, Layer { shapes, pixels_per_point, .. }) = (&self.gpu, &job.overlay);
        let mut encoder = device.create_command_encoder(&Default::default());
        job.params.iter().for_each(|params| self.particles.draw(&mut encoder, target, params));

        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: job.size.into(), pixels_per_point: *pixels_per_point };
        let mut commands = self.overlay.update_buffers(device, queue, &mut encoder, shapes, &screen);
        let pass =
            render::resources::begin_pass(&mut encoder, &target.create_view(&Default::default()), wgpu::LoadOp::Load);
        self.overlay.render(&mut pass.forget_lifetime(), shapes, &screen);
        commands.push(encoder.finish());
        commands
    }
}

/// Gives back the texture of a lost device, which can be neither presented nor discarded. wgpu releases one only while its
/// thread unwinds, and would otherwise panic as the surface is dropped, and leave the window with a dead swapchain.
fn release(frame: wgpu::SurfaceTexture) {
    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        let _dropped_while_unwinding = frame;
        std::panic::resume_unwind(Box::new(()))
    }));
}
