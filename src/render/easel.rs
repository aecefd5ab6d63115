//! Pictures for a web page: drawn by the GPU on a canvas, or else by the host in memory.

use std::sync::Arc;

use glam::{DVec2, UVec2};
use wgpu::web_sys::OffscreenCanvas;

use super::software::SoftwareRasteriser;
use super::{Camera, DrawParams, Observer, Rasteriser, RenderState};
use crate::backend::gpu::device::{self, Gpu};
use crate::scene::running;
use crate::{Error, Keys, Result, Simulation};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// In pixels. Every WebGPU device has textures this large.
const LONGEST_SIDE: u32 = 8192;

/// A picture that has just been drawn.
#[derive(Clone, Copy, Debug)]
pub enum Picture<'a> {
    /// Copy it from here before the next one is drawn.
    OnCanvas(&'a OffscreenCanvas),
    /// Opaque sRGB pixels, row by row from the top.
    InMemory(&'a [[u8; 4]]),
}

pub(crate) enum Easel {
    OnDevice(Box<DeviceEasel>),
    OnHost(SoftwareRasteriser),
}

pub(crate) struct DeviceEasel {
    rasteriser: Rasteriser,
    canvas: OffscreenCanvas,
    surface: wgpu::Surface<'static>,
    /// What the surface is configured for.
    size: UVec2,
}

impl Easel {
    pub fn new(gpu: Option<&Gpu>) -> Result<Self> {
        let Some(gpu) = gpu else { return Ok(Self::OnHost(SoftwareRasteriser::default())) };
        let canvas = OffscreenCanvas::new(1, 1).map_err(|error| gpu.error(format!("{error:?}")))?;
        let target = wgpu::SurfaceTarget::OffscreenCanvas(canvas.clone());
        let surface = device::instance().create_surface(target).map_err(|error| gpu.error(error))?;
        let rasteriser = Rasteriser::new(gpu, FORMAT);
        Ok(Self::OnDevice(DeviceEasel { rasteriser, canvas, surface, size: UVec2::ZERO }.into()))
    }

    pub fn draw(&mut self, render_state: &Arc<RenderState>, size: UVec2, params: &DrawParams) -> Result<Picture<'_>> {
        if size.min_element() == 0 || size.max_element() > LONGEST_SIDE {
            let UVec2 { x, y } = size;
            return Err(Error::Input(format!("a picture has 1 to {LONGEST_SIDE} pixels a side, and not {x} by {y}")));
        }
        match self {
            Self::OnHost(rasteriser) => Ok(Picture::InMemory(rasteriser.draw(render_state, size, params))),
            Self::OnDevice(easel) => easel.draw(render_state, size, params).map(Picture::OnCanvas),
        }
    }
}

impl DeviceEasel {
    fn draw(&mut self, render_state: &Arc<RenderState>, size: UVec2, params: &DrawParams) -> Result<&OffscreenCanvas> {
        let gpu = self.rasteriser.gpu.clone();
        gpu.check()?;
        if std::mem::replace(&mut self.size, size) != size {
            let config = wgpu::SurfaceConfiguration {
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                format: FORMAT,
                color_space: Default::default(),
                width: size.x,
                height: size.y,
                present_mode: wgpu::PresentMode::Fifo,
                desired_maximum_frame_latency: 2,
                alpha_mode: wgpu::CompositeAlphaMode::Opaque,
                view_formats: Vec::new(),
            };
            gpu.configure(&self.surface, &config);
        }
        if self.rasteriser.render_state().is_none_or(|shown| !Arc::ptr_eq(shown, render_state)) {
            self.rasteriser.show(render_state.clone());
        }
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            return Err(gpu.fail("the canvas was lost"));
        };
        let mut encoder = gpu.encoder();
        self.rasteriser.draw(&mut encoder, &frame.texture, params);
        gpu.submit([encoder.finish()]);
        gpu.queue.present(frame);
        Ok(&self.canvas)
    }
}

/// Draws one simulation for a page, on its own device if it has one.
pub struct PageRenderer {
    observer: Observer,
    easel: Easel,
}

impl PageRenderer {
    /// With the scene's `[view]`.
    pub fn new(simulation: &mut Simulation) -> Result<Self> {
        let (gpu, look) = (simulation.gpu().map(|backend| backend.context.gpu.clone()), simulation.look().clone());
        Ok(Self { observer: Observer::new(gpu.as_ref(), simulation, look)?, easel: Easel::new(gpu.as_ref())? })
    }

    /// `view` has keys of a `[view]`, which lie over the scene's own. Also returns the point of the world at the top
    /// left corner, in m, and the pixels in a metre.
    pub fn draw(
        &mut self,
        simulation: &mut Simulation,
        size: [u32; 2],
        view: Keys,
    ) -> Result<(Picture<'_>, [f64; 2], f64)> {
        self.observer.look = running::look(view)?.over(simulation.look());
        let (render_state, size) = (self.observer.capture(simulation)?, UVec2::from(size));
        let camera = Camera::of(&self.observer.look, &render_state.space, DVec2::ZERO, size.as_dvec2());
        Ok((self.easel.draw(&render_state, size, &DrawParams::new(camera))?, camera.top_left.into(), camera.scale))
    }
}
