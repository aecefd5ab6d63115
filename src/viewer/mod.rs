//! The window.
//!
//! Three threads share the work, so that none waits for a slower one. The event loop (`session`) takes input and lays
//! out the overlay; the `runner` steps the simulation; the `painter` draws and presents.

mod controls;
mod gate;
mod navigation;
mod overlay;
mod pace;
mod painter;
mod readout;
mod runner;
mod screen;
mod session;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use screen::Screen;
use session::Session;
use worker::News;

use crate::{Error, Options, Result, Scene, Simulation};

/// How to run a scene in the window.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub options: Options,
    /// The window closes on reaching this frame.
    pub frames: Option<u64>,
    pub paused: bool,
    /// In pixels.
    pub size: Option<UVec2>,
}

/// A simulation whose window has closed.
pub(crate) struct Finished {
    pub simulation: Simulation,
    /// The time spent stepping it.
    pub stepping: Duration,
}

/// How a call to [`show`] went.
pub(crate) enum Outcome {
    Closed(Box<Finished>),
    /// There is no display, or nothing to draw with; the text says which.
    NoWindow(String),
}

/// Runs a scene in a window until that is closed. Call it once, from the main thread.
pub(crate) fn show(scene: Arc<Scene>, settings: Settings) -> Result<Outcome> {
    // winit panics, naming the library, if a system has X11 but lacks one of the libraries that go with it.
    let event_loop = match std::panic::catch_unwind(|| EventLoop::with_user_event().build()) {
        Ok(Ok(event_loop)) => event_loop,
        Ok(Err(error)) => return Ok(Outcome::NoWindow(format!("there is no display ({})", without_source(&error)))),
        Err(_) => return Ok(Outcome::NoWindow("a library that the display needs is missing".into())),
    };
    let mut app = App { scene, settings, proxy: event_loop.create_proxy(), session: None, outcome: None };
    let ended = event_loop.run_app(&mut app);
    ended.map_err(|error| Error::Device(format!("the display was lost ({})", without_source(&error))))?;
    app.outcome.unwrap_or_else(|| Ok(Outcome::NoWindow("the display gave no window".into())))
}

/// winit's message without the place in its own source that it starts with.
fn without_source(error: &impl ToString) -> String {
    let message = error.to_string();
    let cause = message.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    cause.map_or(message.as_str(), |(_, cause)| cause).trim_end_matches('.').to_owned()
}

/// Passes the event loop's calls on to the session, once there is one.
struct App {
    scene: Arc<Scene>,
    settings: Settings,
    proxy: EventLoopProxy<News>,
    session: Option<Session>,
    outcome: Option<Result<Outcome>>,
}

impl App {
    fn end(&mut self, event_loop: &ActiveEventLoop, outcome: Result<Outcome>) {
        self.outcome.get_or_insert(outcome);
        event_loop.exit();
    }
}

impl ApplicationHandler<News> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.session.is_some() || self.outcome.is_some() {
            return;
        }
        let screen = match Screen::open(event_loop, self.settings.size) {
            Ok(screen) => screen,
            Err(reason) => return self.end(event_loop, Ok(Outcome::NoWindow(reason))),
        };
        match Session::start(self.scene.clone(), self.settings.clone(), screen, &self.proxy) {
            Ok(session) => self.session = Some(session),
            Err(error) => self.end(event_loop, Err(error)),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(Err(error)) = self.session.as_mut().map(|session| session.on_window_event(event_loop, &event)) {
            self.end(event_loop, Err(error));
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, news: News) {
        if let Some(session) = &mut self.session {
            session.on_news(event_loop, news);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(session) = self.session.as_mut().filter(|_| !event_loop.exiting()) {
            event_loop.set_control_flow(session.before_sleep());
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface has to go while the display is still open.
        if let Some(session) = self.session.take() {
            let outcome = session.stop().map(|finished| Outcome::Closed(Box::new(finished)));
            self.outcome.get_or_insert(outcome);
        }
    }
}
