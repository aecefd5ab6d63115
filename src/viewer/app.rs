//! The window's event loop, from its opening to its closing, through any loss of the device.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use super::notice::Notice;
use super::play::Game;
use super::recovery::Losses;
use super::run::{self, Origin, Start};
use super::screen::{self, Screen};
use super::session::Session;
use super::worker::WorkerEvent;
use super::{Finished, Settings};
use crate::backend::gpu::compile;
use crate::{Error, Result, Scene};

/// After a reset a driver takes a moment to offer its device again. It is asked this often, this far apart.
const REOPEN: (u32, Duration) = (10, Duration::from_millis(500));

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
    let watcher = proxy.clone();
    compile::watch(move |progress| drop(watcher.send_event(WorkerEvent::Compiling(progress))));
    let asked_size = settings.size.map(|size| PhysicalSize::new(size.x, size.y));
    let waiting = Some((scene, settings, game));
    let mut app = App { waiting, proxy, asked_size, session: None, losses: Losses::default(), outcome: None };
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
    proxy: EventLoopProxy<WorkerEvent>,
    /// `--size`, until the window is given another.
    asked_size: Option<PhysicalSize<u32>>,
    session: Option<Session>,
    losses: Losses,
    outcome: Option<Result<Outcome>>,
}

impl App {
    fn end(&mut self, event_loop: &ActiveEventLoop, outcome: Result<Outcome>) {
        self.outcome.get_or_insert(outcome);
        event_loop.exit();
    }

    /// Starts a new session, on a new device, from what is left of one whose device has failed with `cause`.
    fn recover(&mut self, event_loop: &ActiveEventLoop, session: Session, cause: Error) -> Result<Session> {
        let window = session.screen.window.clone();
        // Everything on the old device must be dropped first: Direct3D hands out the same lost device until then.
        let ((runner, _), preferences) = session.stop();
        let Some(mut start) = runner.and_then(run::Runner::salvage) else { return Err(cause) };
        let (frame, options) = (start.frame(), &mut start.settings.options);
        let Some(backend) = self.losses.count(Instant::now(), frame, options.backend) else { return Err(cause) };
        let place = if std::mem::replace(&mut options.backend, backend) == backend { "" } else { ", on the CPU" };
        let Some(screen) = reopen(event_loop, &window) else { return Err(cause) };
        let warning =
            format!("{}; going on from frame {}{place}", cause.to_string().trim_end_matches(['.', ' ']), start.frame());
        let mut session = Session::start(start, preferences, screen, &self.proxy);
        session.notify(Notice::Warning(warning));
        Ok(session)
    }

    /// Keeps `--size` in pixels. On Wayland a window learns its display's scale only after it has opened, and winit
    /// would multiply its size by that.
    fn keep_size(&mut self, event: &mut WindowEvent) {
        match (event, self.asked_size) {
            (WindowEvent::ScaleFactorChanged { inner_size_writer, .. }, Some(size)) => {
                // A window that the desktop has sized, such as a maximised one, is left as it is.
                let _ = inner_size_writer.request_inner_size(size);
            }
            // A scaled size is rounded to whole points.
            (WindowEvent::Resized(new), Some(size))
                if new.width.abs_diff(size.width) > 4 || new.height.abs_diff(size.height) > 4 =>
            {
                self.asked_size = None;
            }
            _ => {}
        }
    }
}

fn reopen(event_loop: &ActiveEventLoop, window: &Arc<Window>) -> Option<Screen> {
    (0..REOPEN.0).find_map(|attempt| {
        std::thread::sleep(REOPEN.1 * attempt.min(1));
        Screen::open(event_loop, window.clone(), drop).ok()
    })
}

impl ApplicationHandler<WorkerEvent> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((scene, settings, game)) = self.waiting.take() else { return };
        let mut warnings = Vec::new();
        let opened = screen::open_window(event_loop, settings.size).and_then(|window| {
            Screen::open(event_loop, window, |warning| warnings.push(warning)).map_err(|error| error.to_string())
        });
        let screen = match opened {
            Ok(screen) => screen,
            Err(reason) => return self.end(event_loop, Ok(Outcome::NoWindow(reason, scene.into()))),
        };
        let start = Start { settings, game, origin: Origin::Scene(scene.into()) };
        let session = self.session.insert(Session::start(start, None, screen, &self.proxy));
        warnings.into_iter().for_each(|warning| session.notify(Notice::Warning(warning)));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, mut event: WindowEvent) {
        self.keep_size(&mut event);
        if let Some(Err(error)) = self.session.as_mut().map(|session| session.on_window_event(event_loop, &event)) {
            self.end(event_loop, Err(error));
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: WorkerEvent) {
        let Some(session) = &mut self.session else { return };
        let WorkerEvent::Ended(thread) = event else { return session.on_worker_event(event) };
        // The other worker of a session that has been replaced also reports its end.
        if !session.has_worker(thread) || event_loop.exiting() {
            return;
        }
        let Err(cause) = session.screen.gpu.check() else { return event_loop.exit() };
        match self.session.take().map(|session| self.recover(event_loop, session, cause)).transpose() {
            Ok(session) => self.session = session,
            Err(error) => self.end(event_loop, Err(error)),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(session) = self.session.as_mut().filter(|_| !event_loop.exiting()) {
            match session.before_sleep() {
                Ok(flow) => event_loop.set_control_flow(flow),
                Err(error) => self.end(event_loop, Err(error)),
            }
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface has to go while the display is still open.
        if let Some(session) = self.session.take() {
            session.screen.window.set_visible(false);
            let ((runner, ended), _) = session.stop();
            let closed = runner.map(|runner| Outcome::Closed(runner.finish().into()));
            self.outcome = self.outcome.take().or(ended.map(|()| closed).transpose());
        }
    }
}
