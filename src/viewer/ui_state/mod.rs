//! The user's side of the window: what is shown and selected, and what input does. It never waits for the simulation.

mod actions;
mod feedback;
mod input;
mod keys;
mod navigation;
mod pick;
mod pointer;
mod tying;

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec2, UVec2};
use web_time::Instant;

pub(super) use self::feedback::{Cursor, Feedback, Label, Mark};
pub(super) use self::input::{Input, Modifiers};
pub(super) use self::keys::{Action, HELP, ZOOM_STEP};
use self::navigation::Navigation;
pub(super) use self::pick::Target;
pub(super) use self::pointer::{Gesture, Tool};
use super::fit::Offer;
use super::notice::Notice;
use super::outlines::Outlines;
use super::pace::RateMeter;
use super::run::{Command, Controls, Status, Update, Watch, fresh_path};
use crate::render::{Camera, DrawParams, Follower, RenderState};

pub(super) const TIME_SCALES: [f64; 2] = [1.0 / 64.0, 8.0];
/// In points.
pub(super) const BRUSH_RADII: [f64; 2] = [6.0, 240.0];
/// One press of Heat or Cool changes the kinetic energy by this factor.
pub(super) const HEATING: f64 = 1.25;
/// What each of `Colouring::ALL` shows, and each of `Overlay::ALL`.
pub(super) const COLOURING_HINTS: [&str; 9] = [
    "Speed",
    "The colour of its material, or its own",
    "The forces on it, over its circumference",
    "Where it started",
    "Whether it touched anything in the last frame",
    "The greatest shear stress in it",
    "How many things it touches",
    "How near its six nearest neighbours are to a hexagon",
    "A swimmer's heading, or how far it has turned since this was chosen",
];
pub(super) const OVERLAY_HINTS: [&str; 5] = [
    "Heading and spin",
    "Velocity",
    "Normals of contacts and edges",
    "Force chains",
    "The broad phase's cells or boxes",
];

pub(super) struct UiState {
    pub status: Status,
    pub render_state: Arc<RenderState>,
    /// The controls as the user has set them, which may be ahead of the runner. Changes are sent automatically.
    pub controls: Controls,
    /// The controls as last sent, and how many changes have been sent.
    sent: (Controls, u64),
    /// As last sent.
    watched: Option<Watch>,
    commands: Vec<Command>,
    pub navigation: Navigation,
    pub follower: Option<Follower>,
    pub tool: Tool,
    /// In points.
    pub brush_radius: f64,
    pub pixels_per_point: f64,
    /// The pointer's position in pixels, while it is over the world or dragging.
    pub cursor: Option<DVec2>,
    pub gesture: Option<Gesture>,
    /// The selected obstacle's index.
    pub selected: Option<usize>,
    modifiers: Modifiers,
    outlines: Outlines,
    pub is_game: bool,
    pub error: Option<String>,
    pub warning: Option<String>,
    pub offer: Option<Offer>,
    pub message: Option<(String, Instant)>,
    pub shows_bars: bool,
    pub shows_panel: bool,
    pub shows_help: bool,
    pub quitting: bool,
    wants_screenshot: bool,
    /// Whether the adapter is a software one, so that drawing competes with the simulation for the CPU.
    software: bool,
    /// How far the picture is interpolated back from the render state, in simulated seconds.
    lag: f64,
    clock: Instant,
    pub pictures: RateMeter,
}

/// How the user has set the view up, which outlives a lost device.
pub(super) struct ViewPreferences {
    navigation: Navigation,
    follower: Option<Follower>,
    tool: Tool,
    brush_radius: f64,
    shows_bars: bool,
    shows_panel: bool,
}

impl UiState {
    pub fn new((status, render_state): Update, follow: Option<u32>, is_game: bool, software: bool) -> Self {
        let mut follower = follow.map(Follower::new);
        follower.iter_mut().for_each(|follower| follower.see(&render_state));
        Self {
            navigation: Navigation::new(render_state.space, &status.controls.look, (DVec2::ZERO, DVec2::ONE)),
            controls: status.controls.clone(),
            sent: (status.controls.clone(), 0),
            watched: None,
            commands: Vec::new(),
            tool: Tool::Grab,
            brush_radius: 48.0,
            pixels_per_point: 1.0,
            cursor: None,
            gesture: None,
            selected: None,
            modifiers: Modifiers::default(),
            outlines: Outlines::default(),
            error: None,
            warning: None,
            offer: None,
            message: None,
            shows_bars: !is_game,
            shows_panel: true,
            shows_help: false,
            quitting: false,
            wants_screenshot: false,
            lag: 0.0,
            clock: Instant::now(),
            pictures: RateMeter::default(),
            status,
            render_state,
            follower,
            is_game,
            software,
        }
    }

    pub fn into_preferences(self) -> ViewPreferences {
        let Self { navigation, follower, tool, brush_radius, shows_bars, shows_panel, .. } = self;
        ViewPreferences { navigation, follower, tool, brush_radius, shows_bars, shows_panel }
    }

    pub fn adopt(&mut self, preferences: ViewPreferences) {
        (self.navigation, self.follower, self.tool) = (preferences.navigation, preferences.follower, preferences.tool);
        (self.brush_radius, self.shows_bars, self.shows_panel) =
            (preferences.brush_radius, preferences.shows_bars, preferences.shows_panel);
    }

    pub fn receive(&mut self, (status, render_state): Update) {
        if !Arc::ptr_eq(&status.scene, &self.status.scene) {
            (self.selected, self.follower, self.gesture, self.error) = (None, None, None, None);
            let (old, new) = (&self.status.scene, &status.scene);
            self.offer = None;
            if !render_state.space.is_like(&self.render_state.space)
                || old.name() != new.name()
                || old.look() != new.look()
            {
                self.navigation = Navigation::new(render_state.space, new.look(), self.navigation.area);
            }
        }
        if status.control_changes == self.sent.1 {
            (self.controls, self.sent.0) = (status.controls.clone(), status.controls.clone());
        }
        if status.controls.paused != self.status.controls.paused {
            self.pictures = RateMeter::default();
        }
        self.selected.take_if(|&mut index| index >= render_state.obstacles || !render_state.figures[index].present);
        self.follower.iter_mut().for_each(|follower| follower.see(&render_state));
        (self.status, self.render_state) = (status, render_state);
    }

    pub fn notify(&mut self, notice: Notice) {
        match notice {
            Notice::Done(text) => (self.message, self.error) = (Some((text, Instant::now())), None),
            Notice::Error(text) => (self.message, self.error) = (None, Some(text)),
            Notice::Warning(text) => self.warning = Some(text),
            Notice::Offer(offer) => self.offer = Some(offer),
        }
    }

    pub fn count_picture(&mut self) {
        self.pictures.tick(self.clock.elapsed().as_secs_f64());
    }

    /// Takes the commands that are waiting to go to the runner.
    pub fn take_commands(&mut self) -> Vec<Command> {
        self.send_controls();
        let watch = self.watch();
        if self.watched.replace(watch) != Some(watch) {
            self.commands.push(Command::Watch(watch));
        }
        std::mem::take(&mut self.commands)
    }

    pub fn send(&mut self, command: Command) {
        self.send_controls();
        self.commands.push(command);
    }

    fn send_controls(&mut self) {
        if self.controls != self.sent.0 {
            let before = std::mem::replace(&mut self.sent.0, self.controls.clone());
            self.commands.push(Command::SetControls(Box::new([before, self.controls.clone()])));
            self.sent.1 += 1;
        }
    }

    /// Sets the time that the next picture shows, interpolating through the last frame while the next is simulated.
    pub fn set_clock(&mut self, now: Instant) {
        let (controls, frame_time) = (&self.status.controls, self.render_state.space.frame_time);
        let rate = self.status.frame_rate.unwrap_or(controls.time_scale / frame_time);
        let left = 1.0 - now.saturating_duration_since(self.status.ended).as_secs_f64() * rate;
        let smooth = !controls.paused && self.status.frame > 0 && (!self.software || controls.time_scale < 1.0);
        self.lag = if smooth { frame_time * left.max(0.0) } else { 0.0 };
        if let Some(place) = self.follower.and_then(|follower| follower.place(self.lag)) {
            self.navigation.centre_on(place);
        }
    }

    pub fn draw_params(&mut self) -> DrawParams {
        DrawParams { camera: self.navigation.camera(), lag: self.lag, halos: self.halos() }
    }

    /// The picture to save, if one is wanted: the part of the window that shows the world.
    pub fn take_screenshot(&mut self) -> Option<(PathBuf, UVec2, DrawParams)> {
        let (camera, (corner, size)) = (self.navigation.camera(), self.navigation.area);
        let params = DrawParams::new(Camera { top_left: camera.point_at(corner), ..camera });
        let path = || fresh_path(self.status.scene.name(), self.status.frame, ".png");
        std::mem::take(&mut self.wants_screenshot).then(|| (path(), size.round().as_uvec2().max(UVec2::ONE), params))
    }

    /// Converts a length on the screen, in points, to metres.
    pub fn metres(&self, points: f64) -> f64 {
        points * self.pixels_per_point / self.navigation.camera().scale
    }
}
