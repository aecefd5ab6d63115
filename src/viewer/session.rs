//! An open window: it takes input, steers the runner, and gives the painter a job whenever something has changed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::UVec2;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};

use super::controls::{Action, Controls};
use super::gate::Gate;
use super::navigation::Navigation;
use super::overlay::Overlay;
use super::pace::Meter;
use super::painter::{Job, Painted, Painter};
use super::readout::Readout;
use super::runner::{Command, Discs, Mailbox, Runner};
use super::screen::Screen;
use super::worker::{News, Worker};
use super::{Finished, Settings};
use crate::gpu::device::Gpu;
use crate::render::Shot;
use crate::{Backend, Result, Scene};

/// The pause before drawing again on a surface that gave no texture.
const RETRY_DELAY: Duration = Duration::from_millis(50);

pub(super) struct Session {
    screen: Screen,
    gpu: Gpu,
    runner: Worker<Command, Finished>,
    painter: Worker<Job, ()>,
    mailbox: Mailbox,
    controls: Controls,
    navigation: Navigation,
    overlay: Overlay,
    readout: Readout,
    title: String,
    /// Particles that the painter has not had yet.
    discs: Option<Discs>,
    /// Whether the window shows anything out of date.
    stale: bool,
    /// Whether the painter has a job. It gets one at a time, so each shows the newest state.
    painting: bool,
    occluded: bool,
    retry_at: Option<Instant>,
    clock: Instant,
    pictures: Meter,
}

impl Session {
    pub fn start(scene: Arc<Scene>, settings: Settings, screen: Screen, proxy: &EventLoopProxy<News>) -> Result<Self> {
        let (gpu, gate, mailbox) = (Gpu::open(&screen.adapter)?, Gate::default(), Mailbox::default());
        let longest_side = gpu.device.limits().max_texture_dimension_2d;
        let device = settings.options.backend.wants(&gpu.info).then(|| gpu.clone());
        let runner = Runner::new(scene.clone(), settings, device, gpu.clone())?;
        let simulation = runner.simulation();
        let painter = Painter::new(gpu.clone(), gate.clone(), screen.window.clone(), screen.config.clone());
        let backend = if simulation.backend() == Backend::Gpu { "GPU" } else { "CPU" };
        let readout = Readout {
            scene: scene.name().to_owned(),
            engine: format!("{backend} back end on {}", simulation.adapter()),
            status: runner.status(),
            picture_rate: None,
        };
        screen.window.set_visible(true);

        let outbox = mailbox.clone();
        Ok(Self {
            runner: Worker::spawn(proxy, move |commands, reporter| runner.run(commands, reporter, &outbox, &gate)),
            painter: Worker::spawn(proxy, move |jobs, reporter| painter.run(jobs, reporter)),
            controls: Controls::default(),
            navigation: Navigation::new(scene.clone()),
            overlay: Overlay::new(&screen.window, longest_side),
            title: String::new(),
            discs: None,
            stale: true,
            painting: false,
            occluded: false,
            retry_at: None,
            clock: Instant::now(),
            pictures: Meter::default(),
            screen,
            gpu,
            mailbox,
            readout,
        })
    }

    /// Waits for both workers. A failure of either is the result.
    pub fn stop(self) -> Result<Finished> {
        self.screen.window.set_visible(false);
        let finished = self.runner.stop(&self.gpu);
        self.painter.stop(&self.gpu).and(finished)
    }

    pub fn on_window_event(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        match *event {
            WindowEvent::RedrawRequested => return self.redraw(),
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => self.stale = true,
            WindowEvent::Occluded(occluded) => (self.occluded, self.stale) = (occluded, true),
            _ => {}
        }
        let Some(action) = self.controls.interpret(event) else { return Ok(()) };
        match action {
            Action::Simulation(command) => self.runner.send(command),
            Action::Pan(shift) => self.navigation.pan(shift),
            Action::Zoom(factor, pixel) => self.navigation.zoom(factor, pixel.unwrap_or(self.navigation.middle())),
            Action::Fit => self.navigation.fit(),
            Action::ToggleOverlay => self.overlay.visible = !self.overlay.visible,
            Action::Quit => event_loop.exit(),
        }
        // The runner answers a command with a snapshot, which is the time to draw.
        self.stale |= !matches!(action, Action::Simulation(_));
        Ok(())
    }

    pub fn on_news(&mut self, event_loop: &ActiveEventLoop, news: News) {
        match news {
            News::Simulated => {
                let Some((status, discs)) = self.mailbox.take() else { return };
                if status.paused != self.readout.status.paused {
                    self.pictures = Meter::default();
                }
                (self.readout.status, self.discs, self.stale) = (status, Some(discs), true);
            }
            News::Painted(Painted::Shown) => {
                self.painting = false;
                self.pictures.tick(self.clock.elapsed().as_secs_f64());
            }
            News::Painted(failure) => {
                (self.painting, self.stale, self.retry_at) = (false, true, Some(Instant::now() + RETRY_DELAY));
                self.screen.surface_lost |= failure == Painted::SurfaceLost;
            }
            News::Ended => event_loop.exit(),
        }
    }

    /// Brings the title up to date, asks for a redraw if one is due, and says how long the event loop may sleep.
    pub fn before_sleep(&mut self) -> ControlFlow {
        let title = self.readout.title(self.navigation.zoom_factor());
        if title != self.title {
            self.screen.window.set_title(&title);
            self.title = title;
        }
        self.retry_at.take_if(|retry_at| *retry_at <= Instant::now());
        if self.stale && self.drawable_size().is_some() {
            self.screen.window.request_redraw();
        }
        self.retry_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil)
    }

    /// The size to draw at, if a picture can be drawn now.
    fn drawable_size(&self) -> Option<UVec2> {
        if self.painting || self.occluded || self.retry_at.is_some() {
            return None;
        }
        let PhysicalSize { width, height } = self.screen.window.inner_size();
        let largest = UVec2::splat(self.gpu.device.limits().max_texture_dimension_2d);
        (width > 0 && height > 0).then(|| UVec2::new(width, height).min(largest))
    }

    fn redraw(&mut self) -> Result<()> {
        self.stale = true;
        let Some(size) = self.drawable_size() else { return Ok(()) };
        let surface = self.screen.take_surface()?;
        self.readout.picture_rate = self.pictures.rate();
        let (overlay, corner, free) = self.overlay.lay_out(&self.screen.window, &self.readout);
        // A bar that has changed its height is in the right place only on the next layout.
        self.stale = self.navigation.set_area(corner, free);
        let shot = Shot::new(self.navigation.camera());
        self.painter.send(Job { surface, discs: self.discs.take(), size, shot, overlay });
        self.painting = true;
        Ok(())
    }
}
