//! An open window: it takes input, steers the runner, and gives the painter a job whenever something has changed.

use std::time::{Duration, Instant};

use glam::UVec2;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};

use super::desk::Desk;
use super::gate::Gate;
use super::painter::{Job, Painted, Painter};
use super::play::Game;
use super::run::{Command, Mailbox, Runner};
use super::screen::Screen;
use super::ui::{self, Interface};
use super::worker::{News, Worker};
use super::{Finished, Settings};
use crate::gpu::device::{Gpu, is_software};
use crate::{Result, Scene};

/// The pause before drawing again on a surface that gave no texture.
const RETRY_DELAY: Duration = Duration::from_millis(50);

pub(super) struct Session {
    screen: Screen,
    gpu: Gpu,
    runner: Worker<Command, Finished>,
    painter: Worker<Job, ()>,
    mailbox: Mailbox,
    desk: Desk,
    interface: Interface,
    title: String,
    /// Whether the painter has yet to be given the desk's sight.
    fresh: bool,
    /// When the window will show something out of date, if it ever will.
    stale_at: Option<Instant>,
    /// Whether the painter has a job. It gets one at a time, so each shows the newest state.
    painting: bool,
    occluded: bool,
    retry_at: Option<Instant>,
}

impl Session {
    pub fn start(
        scene: Scene,
        settings: Settings,
        game: Option<Game>,
        screen: Screen,
        proxy: &EventLoopProxy<News>,
    ) -> Result<Self> {
        let (gpu, gate, mailbox) = (Gpu::open(&screen.adapter)?, Gate::default(), Mailbox::default());
        let (follow, is_game) = (settings.follow, game.is_some());
        let mut runner = Runner::new(scene, settings, &gpu, game)?;
        let desk = Desk::new(runner.post()?, follow, is_game, is_software(&gpu.info));
        let painter = Painter::new(gpu.clone(), gate.clone(), screen.window.clone(), screen.config.clone());
        screen.window.set_visible(true);

        let outbox = mailbox.clone();
        Ok(Self {
            runner: Worker::spawn(proxy, move |commands, reporter| runner.run(commands, reporter, &outbox, &gate)),
            painter: Worker::spawn(proxy, move |jobs, reporter| painter.run(jobs, reporter)),
            interface: Interface::new(&screen.window, gpu.device.limits().max_texture_dimension_2d),
            title: String::new(),
            fresh: true,
            stale_at: Some(Instant::now()),
            painting: false,
            occluded: false,
            retry_at: None,
            screen,
            gpu,
            mailbox,
            desk,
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
            WindowEvent::RedrawRequested => self.redraw()?,
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            _ => {
                self.desk.pixels_per_point = self.screen.window.scale_factor();
                let taken = self.interface.on_event(&self.screen.window, event);
                self.desk.on_event(event, taken);
            }
        }
        if *event != WindowEvent::RedrawRequested {
            self.stale_at = Some(Instant::now());
        }
        self.desk.take_commands().into_iter().for_each(|command| self.runner.send(command));
        if self.desk.quitting {
            event_loop.exit();
        }
        Ok(())
    }

    pub fn on_news(&mut self, event_loop: &ActiveEventLoop, news: News) {
        match news {
            News::Simulated => {
                let Some(post) = self.mailbox.take() else { return };
                self.desk.receive(post);
                self.desk.take_commands().into_iter().for_each(|command| self.runner.send(command));
                self.fresh = true;
            }
            News::Notice(notice) => self.desk.notify(notice),
            News::Painted(Painted::Shown) => {
                self.painting = false;
                return self.desk.count_picture();
            }
            News::Painted(failure) => {
                (self.painting, self.retry_at) = (false, Some(Instant::now() + RETRY_DELAY));
                self.screen.surface_lost |= failure == Painted::SurfaceLost;
            }
            News::Ended => event_loop.exit(),
        }
        self.stale_at = Some(Instant::now());
    }

    /// Brings the title up to date, asks for a redraw if one is due, and says how long the event loop may sleep.
    pub fn before_sleep(&mut self) -> ControlFlow {
        let (title, now) = (ui::title(&self.desk), Instant::now());
        if title != self.title {
            self.screen.window.set_title(&title);
            self.title = title;
        }
        self.retry_at.take_if(|retry_at| *retry_at <= now);
        if self.stale_at.is_some_and(|stale_at| stale_at <= now) && self.drawable_size().is_some() {
            self.screen.window.request_redraw();
        }
        let wake_at = self.retry_at.or(self.stale_at.filter(|&stale_at| stale_at > now));
        wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil)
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
        let now = Instant::now();
        self.stale_at = Some(now);
        let Some(size) = self.drawable_size() else { return Ok(()) };
        let surface = self.screen.take_surface()?;
        self.desk.set_clock(now);
        let (overlay, lasts) = self.interface.lay_out(&self.screen.window, &mut self.desk);
        let (shot, screenshot) = (self.desk.shot(), self.desk.take_screenshot());
        self.stale_at = if shot.lag > 0.0 { Some(now) } else { now.checked_add(lasts) };
        let sight = std::mem::take(&mut self.fresh).then(|| self.desk.sight.clone());
        self.painter.send(Job { surface, sight, screenshot, size, shot, overlay });
        self.painting = true;
        Ok(())
    }
}
