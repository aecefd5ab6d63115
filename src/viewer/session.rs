//! An open window: it takes input, commands the runner, and gives the painter a job whenever something has changed.

use std::thread::ThreadId;
use std::time::Duration;

use glam::UVec2;
use web_time::Instant;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};

use super::game_input::GameInput;
use super::notice::Notice;
use super::painter::{Job, Painted, Painter};
use super::run::{Command, Mailbox, Runner, Start};
use super::screen::Screen;
use super::ui::{self, Interface, Loading};
use super::ui_state::{UiState, ViewPreferences};
use super::window_input::input_of;
use super::worker::{Worker, WorkerEvent};
use super::{Settings, Source};
use crate::Result;
use crate::backend::gpu::compile::Progress;
use crate::backend::gpu::device::is_software;

/// The pause before drawing again on a surface that gave no texture.
const RETRY_DELAY: Duration = Duration::from_millis(50);

/// The runner, if it ever started, and the error that ended it, if any.
type Ending = (Option<Runner>, Result<()>);

pub(super) struct Session {
    pub screen: Screen,
    runner: Worker<Command, Ending>,
    painter: Worker<Job, Result<()>>,
    mailbox: Mailbox,
    /// None until the runner's first update.
    ui_state: Option<UiState>,
    /// What the UI state will start with.
    settings: Settings,
    /// None unless a game has the input.
    game_input: Option<GameInput>,
    preferences: Option<ViewPreferences>,
    early_notices: Vec<Notice>,
    compiling: Option<Progress>,
    interface: Interface,
    title: String,
    /// Whether the painter has yet to be given the latest render state.
    fresh: bool,
    /// When the next redraw is due, if one is.
    stale_at: Option<Instant>,
    /// Whether the painter has a job. It gets one at a time, so each shows the newest state.
    painting: bool,
    /// Whether any picture has been presented.
    shown: bool,
    occluded: bool,
    retry_at: Option<Instant>,
}

impl Session {
    /// `preferences` come from an earlier session in the same window.
    pub fn start(
        start: Start,
        preferences: Option<ViewPreferences>,
        screen: Screen,
        proxy: &EventLoopProxy<WorkerEvent>,
    ) -> Self {
        let (settings, is_game, mailbox) = (start.settings.clone(), start.game.is_some(), Mailbox::default());
        let (gpu, outbox) = (screen.gpu.clone(), mailbox.clone());
        let runner = Worker::spawn(proxy, move |commands, reporter| {
            let mut runner = None;
            let ended =
                gpu.unless_lost(|| runner.insert(Runner::new(start, Some(&gpu))?).run(commands, reporter, &outbox));
            (runner, ended)
        });
        let (gpu, config, before_present) = (screen.gpu.clone(), screen.config.clone(), screen.before_present());
        let painter = Worker::spawn(proxy, move |jobs, reporter| {
            gpu.unless_lost(|| Painter::new(gpu.clone(), config).run(jobs, reporter, before_present))
        });
        screen.window.set_visible(true);
        Self {
            interface: Interface::new(&screen.window, screen.gpu.device.limits().max_texture_dimension_2d),
            ui_state: None,
            early_notices: Vec::new(),
            compiling: None,
            title: String::new(),
            fresh: false,
            stale_at: Some(Instant::now()),
            painting: false,
            shown: false,
            occluded: false,
            retry_at: None,
            screen,
            runner,
            painter,
            mailbox,
            settings,
            game_input: is_game.then(GameInput::default),
            preferences,
        }
    }

    pub fn has_worker(&self, thread: ThreadId) -> bool {
        self.runner.is(thread) || self.painter.is(thread)
    }

    /// Waits for both workers. A failure of either is the result.
    pub fn stop(self) -> (Ending, Option<ViewPreferences>) {
        let (runner, ended) = self.runner.stop();
        ((runner, self.painter.stop().and(ended)), self.ui_state.map(UiState::into_preferences))
    }

    pub fn notify(&mut self, notice: Notice) {
        if let (Notice::Warning(text), Some(warn)) = (&notice, self.settings.warn) {
            warn(text);
        }
        match &mut self.ui_state {
            Some(ui_state) => ui_state.notify(notice),
            None => self.early_notices.push(notice),
        }
    }

    pub fn on_window_event(&mut self, event_loop: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        match (event, &mut self.ui_state) {
            (WindowEvent::RedrawRequested, _) => self.redraw()?,
            (&WindowEvent::Occluded(occluded), _) => self.occluded = occluded,
            (_, Some(ui_state)) => {
                ui_state.pixels_per_point = self.screen.window.scale_factor();
                let taken = self.interface.on_event(&self.screen.window, event);
                match (event, &mut self.game_input) {
                    (_, Some(game_input)) => {
                        let mut commands = Vec::new();
                        ui_state.quitting |= game_input.on_event(event, &ui_state.navigation.camera(), &mut commands);
                        commands.into_iter().for_each(|command| ui_state.send(command));
                    }
                    (WindowEvent::CloseRequested | WindowEvent::Destroyed, _) => ui_state.quitting = true,
                    (WindowEvent::DroppedFile(path), _) => ui_state.send(Command::Open(Source::new(path))),
                    _ => input_of(event).into_iter().for_each(|input| ui_state.on_input(input, taken)),
                }
            }
            (WindowEvent::CloseRequested | WindowEvent::Destroyed, None) => event_loop.exit(),
            (_, None) => drop(self.interface.on_event(&self.screen.window, event)),
        }
        if *event != WindowEvent::RedrawRequested {
            self.stale_at = Some(Instant::now());
        }
        self.send_commands();
        if self.ui_state.as_ref().is_some_and(|ui_state| ui_state.quitting) {
            event_loop.exit();
        }
        Ok(())
    }

    fn send_commands(&mut self) {
        self.ui_state.iter_mut().flat_map(UiState::take_commands).for_each(|command| self.runner.send(command));
    }

    pub fn on_worker_event(&mut self, event: WorkerEvent) {
        match event {
            WorkerEvent::Simulated => {
                let Some(update) = self.mailbox.take() else { return };
                if let Some(ui_state) = &mut self.ui_state {
                    ui_state.receive(update);
                } else {
                    let software = is_software(&self.screen.gpu.info);
                    let ui_state = self.ui_state.insert(UiState::new(
                        update,
                        self.settings.follow,
                        self.game_input.is_some(),
                        software,
                    ));
                    self.preferences.take().into_iter().for_each(|preferences| ui_state.adopt(preferences));
                    self.early_notices.drain(..).for_each(|notice| ui_state.notify(notice));
                }
                self.send_commands();
                self.fresh = true;
            }
            WorkerEvent::Notice(notice) => self.notify(notice),
            WorkerEvent::Compiling(progress) => self.compiling = Some(progress).filter(|it| it.done < it.total),
            WorkerEvent::Painted(Painted::Shown) => {
                (self.painting, self.shown) = (false, true);
                return self.ui_state.iter_mut().for_each(UiState::count_picture);
            }
            WorkerEvent::Painted(failure) => {
                (self.painting, self.retry_at) = (false, Some(Instant::now() + RETRY_DELAY));
                self.screen.surface_lost |= failure == Painted::SurfaceLost;
            }
            WorkerEvent::Ended(_) => {}
        }
        self.stale_at = Some(Instant::now());
    }

    /// Brings the title up to date, asks for a redraw if one is due, and says how long the event loop may sleep.
    pub fn before_sleep(&mut self) -> Result<ControlFlow> {
        let (title, now) = (self.ui_state.as_ref().map_or("Carom".into(), ui::title), Instant::now());
        if title != self.title {
            self.screen.window.set_title(&title);
            self.title = title;
        }
        self.retry_at.take_if(|retry_at| *retry_at <= now);
        if self.stale_at.is_some_and(|stale_at| stale_at <= now) && self.drawable_size().is_some() {
            // Wayland holds redraws back until the last picture is presented, which never happens on a lost device.
            if self.shown { self.screen.window.request_redraw() } else { self.redraw()? }
        }
        let wake_at = self.retry_at.or(self.stale_at.filter(|&stale_at| stale_at > now));
        Ok(wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil))
    }

    /// The size to draw at, if a picture can be drawn now.
    fn drawable_size(&self) -> Option<UVec2> {
        if self.painting || self.occluded || self.retry_at.is_some() {
            return None;
        }
        let PhysicalSize { width, height } = self.screen.window.inner_size();
        let largest = UVec2::splat(self.screen.gpu.device.limits().max_texture_dimension_2d);
        (width > 0 && height > 0).then(|| UVec2::new(width, height).min(largest))
    }

    fn redraw(&mut self) -> Result<()> {
        let now = Instant::now();
        self.stale_at = Some(now);
        let Some(size) = self.drawable_size() else { return Ok(()) };
        let surface = self.screen.take_surface()?;
        let loading = match (self.compiling, &self.ui_state) {
            (Some(progress), _) => Some(Loading::Kernels(progress)),
            (None, None) if self.settings.fits_machine && self.preferences.is_none() => Some(Loading::Measuring),
            (None, None) => Some(Loading::Scene),
            (None, Some(_)) => None,
        };
        self.ui_state.iter_mut().for_each(|ui_state| ui_state.set_clock(now));
        let (overlay, lasts) = self.interface.lay_out(&self.screen.window, self.ui_state.as_mut(), loading);
        let params = self.ui_state.as_mut().map(UiState::draw_params);
        let screenshot = self.ui_state.as_mut().and_then(UiState::take_screenshot);
        self.stale_at =
            if params.as_ref().is_some_and(|params| params.lag > 0.0) { Some(now) } else { now.checked_add(lasts) };
        let render_state = self
            .ui_state
            .as_ref()
            .filter(|_| std::mem::take(&mut self.fresh))
            .map(|ui_state| ui_state.render_state.clone());
        self.painter.send(Job { surface, render_state, screenshot, size, params, overlay });
        self.painting = true;
        Ok(())
    }
}
