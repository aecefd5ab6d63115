//! The window.
//!
//! Three threads share the work, so that none waits for a slower one. The event loop (`session`) takes input at the
//! `desk` and lays out the `ui`; the runner (`run`) steps the simulation; the `painter` draws and presents.

mod desk;
mod gate;
mod outlines;
mod pace;
mod painter;
pub mod play;
mod run;
mod screen;
mod session;
mod source;
mod ui;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use play::{Game, Key, Sketch};
use screen::Screen;
use session::Session;
pub(crate) use source::Source;
use worker::News;

use crate::scene::view::Look;
use crate::{Error, Options, Result, Scene, Simulation};

/// How to run a scene in the window.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub source: Source,
    /// Over the scene's own.
    pub look: Look,
    /// The id of the particle that the camera follows.
    pub follow: Option<u32>,
    pub options: Options,
    /// The window closes after this many frames.
    pub frames: Option<u64>,
    pub paused: bool,
    /// In pixels.
    pub size: Option<UVec2>,
}

/// A simulation whose window has closed.
pub(crate) struct Finished {
    pub scene: Arc<Scene>,
    pub simulation: Simulation,
    /// The time spent stepping it.
    pub stepping: Duration,
}

/// How a call to [`show`] went.
pub(crate) enum Outcome {
    Closed(Box<Finished>),
    /// There is no display, or nothing to draw with; the text says which.
    NoWindow(String, Box<Scene>),
}

/// Runs a scene in a window until that is closed. Call it once, from the main thread.
pub(crate) fn show(scene: Scene, settings: Settings, game: Option<Game>) -> Result<Outcome> {
    // winit panics, naming the library, if a system has X11 but lacks one of the libraries that go with it.
    let built = std::panic::catch_unwind(|| EventLoop::with_user_event().build());
    let built = built.map_err(|_| "a library that the display needs is missing".to_owned());
    let event_loop =
        match built.and_then(|built| built.map_err(|e| format!("there is no display ({})", without_source(&e)))) {
            Ok(event_loop) => event_loop,
            Err(reason) => return Ok(Outcome::NoWindow(reason, scene.into())),
        };
    let proxy = event_loop.create_proxy();
    let mut app = App { waiting: Some((scene, settings, game)), proxy, session: None, outcome: None };
    let ended = event_loop.run_app(&mut app);
    ended.map_err(|error| Error::Device(format!("the display was lost ({})", without_source(&error))))?;
    app.outcome.unwrap_or_else(|| Err(Error::Device("the display gave no window".into())))
}

/// winit's message without the place in its own source that it starts with.
fn without_source(error: &impl ToString) -> String {
    let message = error.to_string();
    let cause = message.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    cause.map_or(message.as_str(), |(_, cause)| cause).trim_end_matches('.').to_owned()
}

/// Passes the event loop's calls on to the session, once there is one.
struct App {
    /// What to run, until there is a window to run it in.
    waiting: Option<(Scene, Settings, Option<Game>)>,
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
        let Some((scene, settings, game)) = self.waiting.take() else { return };
        let screen = match Screen::open(event_loop, settings.size) {
            Ok(screen) => screen,
            Err(reason) => return self.end(event_loop, Ok(Outcome::NoWindow(reason, scene.into()))),
        };
        match Session::start(scene, settings, game, screen, &self.proxy) {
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
