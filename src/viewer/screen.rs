//! The window, and a device that can draw in it.

use std::sync::Arc;

use glam::UVec2;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::backend::gpu::device::{self, Gpu};
use crate::{Error, Result};

const DEFAULT_SIZE: LogicalSize<f64> = LogicalSize::new(1280.0, 800.0);

/// Opens a window, hidden until there is something to show. `size` is in pixels. The error says why there can be none.
pub(super) fn open_window(event_loop: &ActiveEventLoop, size: Option<UVec2>) -> Result<Arc<Window>, String> {
    let size = size.map_or(Size::from(DEFAULT_SIZE), |size| PhysicalSize::new(size.x, size.y).into());
    let attributes = Window::default_attributes().with_title("Carom").with_inner_size(size).with_visible(false);
    // Wayland's desktops label a window by its application id. On X11 the same call sets the class.
    #[cfg(target_os = "linux")]
    let attributes = winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "carom", "carom");
    event_loop.create_window(attributes).map(Arc::new).map_err(|error| format!("no window would open ({error})"))
}

pub(super) struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    /// How to set up the window's surfaces, apart from their size.
    pub config: wgpu::SurfaceConfiguration,
    /// Whether the painter has lost its surface and needs another.
    pub surface_lost: bool,
    instance: wgpu::Instance,
    /// The first surface, until the painter has it.
    surface: Option<wgpu::Surface<'static>>,
}

impl Screen {
    /// Opens the best device that can draw in a window. `warn` hears of each adapter that will not open.
    pub fn open(event_loop: &ActiveEventLoop, window: Arc<Window>, warn: impl FnMut(String)) -> Result<Self> {
        // OpenGL can present only through an instance that knows the display.
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let mut adapters = device::adapters(&instance);
        if adapters.is_empty() {
            return Err(device::no_adapter());
        }
        let surface = create_surface(&instance, &window)?;
        let cannot_draw = || Error::Device("no graphics adapter can draw on this display".into());
        adapters.retain(|adapter| surface_config(&surface, adapter).is_some());
        if adapters.is_empty() {
            return Err(cannot_draw());
        }
        let (gpu, adapter) = Gpu::first_to_open(&adapters, warn)?;
        let config = surface_config(&surface, adapter).ok_or_else(cannot_draw)?;
        Ok(Self { window, gpu, config, surface_lost: false, instance, surface: Some(surface) })
    }

    /// A surface for the painter, if it has none.
    pub fn take_surface(&mut self) -> Result<Option<wgpu::Surface<'static>>> {
        if std::mem::take(&mut self.surface_lost) {
            return create_surface(&self.instance, &self.window).map(Some);
        }
        Ok(self.surface.take())
    }

    /// What the painter must call just before it presents. Only Wayland needs that, to pace redraws. On macOS a call
    /// on the window from another thread waits for the main thread, which may be waiting for the painter to end.
    pub fn before_present(&self) -> impl Fn() + Send + 'static {
        use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
        let is_wayland = self.window.window_handle().is_ok_and(|it| matches!(it.as_raw(), RawWindowHandle::Wayland(_)));
        let window = is_wayland.then(|| self.window.clone());
        move || window.iter().for_each(|window| window.pre_present_notify())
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
