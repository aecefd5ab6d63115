//! A window, with an adapter that can draw in it.

use std::sync::Arc;

use glam::UVec2;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::gpu::device;
use crate::{Error, Result};

const DEFAULT_SIZE: LogicalSize<f64> = LogicalSize::new(1280.0, 800.0);

pub(super) struct Screen {
    pub window: Arc<Window>,
    pub adapter: wgpu::Adapter,
    /// How to set up the window's surfaces, apart from their size.
    pub config: wgpu::SurfaceConfiguration,
    /// Whether the painter has lost its surface and needs another.
    pub surface_lost: bool,
    instance: wgpu::Instance,
    /// The first surface, until the painter has it.
    surface: Option<wgpu::Surface<'static>>,
}

impl Screen {
    /// Opens a window, hidden until there is something to show. The error says why there can be none.
    pub fn open(event_loop: &ActiveEventLoop, size: Option<UVec2>) -> Result<Self, String> {
        let size = size.map_or(Size::from(DEFAULT_SIZE), |size| PhysicalSize::new(size.x, size.y).into());
        let attributes = Window::default_attributes().with_title("Carom").with_inner_size(size).with_visible(false);
        let window = event_loop.create_window(attributes).map_err(|error| format!("no window would open ({error})"))?;
        let window = Arc::new(window);

        // OpenGL can present only through an instance that knows the display.
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let adapters = device::adapters(&instance);
        if adapters.is_empty() {
            return Err(device::no_adapter().to_string());
        }
        let surface = create_surface(&instance, &window).map_err(|error| error.to_string())?;
        let (config, adapter) = adapters
            .into_iter()
            .find_map(|adapter| Some((surface_config(&surface, &adapter)?, adapter)))
            .ok_or("no graphics adapter can draw on this display")?;
        Ok(Self { window, adapter, config, surface_lost: false, instance, surface: Some(surface) })
    }

    /// A surface for the painter, if it has none.
    pub fn take_surface(&mut self) -> Result<Option<wgpu::Surface<'static>>> {
        if std::mem::take(&mut self.surface_lost) {
            return create_surface(&self.instance, &self.window).map(Some);
        }
        Ok(self.surface.take())
    }
}

fn create_surface(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    let surface = instance.create_surface(window.clone());
    surface.map_err(|error| Error::Device(format!("the window has no surface to draw on ({error})")))
}

/// None if the adapter cannot present to the surface.
fn surface_config(surface: &wgpu::Surface, adapter: &wgpu::Adapter) -> Option<wgpu::SurfaceConfiguration> {
    use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};
    let config = surface.get_default_config(adapter, 1, 1)?;
    // egui blends its text as it should only in a format that does not apply the sRGB curve itself.
    let formats = surface.get_capabilities(adapter).formats;
    let format = formats.into_iter().find(|format| matches!(format, Bgra8Unorm | Rgba8Unorm)).unwrap_or(config.format);
    Some(wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::AutoVsync, ..config })
}
