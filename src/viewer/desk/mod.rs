//! The user's side of the window: what is shown and selected, and what input does. It never waits for the simulation.

mod actions;
mod gamepad;
mod keys;
mod navigation;
mod pick;
mod pointer;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use glam::{DVec2, UVec2};
use winit::event::WindowEvent;
use winit::keyboard::ModifiersState;

use self::gamepad::Gamepad;
pub(super) use self::keys::{Action, HELP};
use self::navigation::Navigation;
pub(super) use self::pick::Target;
pub(super) use self::pointer::{Gesture, Tool};
use super::Source;
use super::fit::Offer;
use super::outlines::Outlines;
use super::pace::Meter;
use super::run::{Command, Dials, Post, Status, fresh_path};
use super::worker::Notice;
use crate::render::{Camera, Follower, Shot, Sight};

pub(super) const TIME_SCALES: [f64; 2] = [1.0 / 64.0, 8.0];
/// In points.
pub(super) const BRUSH_RADII: [f64; 2] = [6.0, 240.0];

pub(super) struct Desk {
    pub status: Status,
    pub sight: Arc<Sight>,
    /// As the user has set them, which the runner may not have heard yet. Changes are sent by themselves.
    pub dials: Dials,
    /// The dials as last sent, and how many changes have been.
    sent: (Dials, u64),
    commands: Vec<Command>,
    pub navigation: Navigation,
    pub follower: Option<Follower>,
    pub tool: Tool,
    /// In points.
    pub brush_radius: f64,
    pub pixels_per_point: f64,
    /// In pixels, while it is over the world or dragging.
    pub cursor: Option<DVec2>,
    pub gesture: Option<Gesture>,
    /// An obstacle.
    pub selected: Option<usize>,
    modifiers: ModifiersState,
    outlines: Outlines,
    gamepad: Option<Gamepad>,
    pub error: Option<String>,
    pub warning: Option<String>,
    pub offer: Option<Offer>,
    pub message: Option<(String, Instant)>,
    pub shows_bars: bool,
    pub shows_panel: bool,
    pub shows_help: bool,
    pub quitting: bool,
    wants_screenshot: bool,
    /// Whether drawing takes its time from the simulation's own processor.
    software: bool,
    /// How long before the sight the picture is, in simulated seconds.
    lag: f64,
    clock: Instant,
    pub pictures: Meter,
}

/// How the user has set the view up, which outlives a lost device.
pub(super) struct Outlook {
    navigation: Navigation,
    follower: Option<Follower>,
    tool: Tool,
    brush_radius: f64,
    shows_bars: bool,
    shows_panel: bool,
}

impl Desk {
    pub fn new((status, sight): Post, follow: Option<u32>, is_game: bool, software: bool) -> Self {
        let mut follower = follow.map(Follower::new);
        follower.iter_mut().for_each(|follower| follower.see(&sight));
        Self {
            navigation: Navigation::new(sight.stage, &status.dials.look, (DVec2::ZERO, DVec2::ONE)),
            dials: status.dials.clone(),
            sent: (status.dials.clone(), 0),
            commands: Vec::new(),
            tool: Tool::Grab,
            brush_radius: 48.0,
            pixels_per_point: 1.0,
            cursor: None,
            gesture: None,
            selected: None,
            modifiers: ModifiersState::default(),
            outlines: Outlines::default(),
            gamepad: is_game.then(Gamepad::default),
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
            pictures: Meter::default(),
            status,
            sight,
            follower,
            software,
        }
    }

    pub fn into_outlook(self) -> Outlook {
        let Self { navigation, follower, tool, brush_radius, shows_bars, shows_panel, .. } = self;
        Outlook { navigation, follower, tool, brush_radius, shows_bars, shows_panel }
    }

    pub fn adopt(&mut self, outlook: Outlook) {
        (self.navigation, self.follower, self.tool) = (outlook.navigation, outlook.follower, outlook.tool);
        (self.brush_radius, self.shows_bars, self.shows_panel) =
            (outlook.brush_radius, outlook.shows_bars, outlook.shows_panel);
    }

    pub fn is_game(&self) -> bool {
        self.gamepad.is_some()
    }

    pub fn receive(&mut self, (status, sight): Post) {
        if !Arc::ptr_eq(&status.scene, &self.status.scene) {
            (self.selected, self.follower, self.gesture, self.error) = (None, None, None, None);
            let (old, new) = (&self.status.scene, &status.scene);
            self.offer = None;
            if sight.stage != self.sight.stage || old.name() != new.name() || old.look() != new.look() {
                self.navigation = Navigation::new(sight.stage, new.look(), self.navigation.area);
            }
        }
        if status.turns == self.sent.1 {
            (self.dials, self.sent.0) = (status.dials.clone(), status.dials.clone());
        }
        if status.dials.paused != self.status.dials.paused {
            self.pictures = Meter::default();
        }
        self.selected.take_if(|&mut index| index >= sight.obstacles || !sight.figures[index].present);
        self.follower.iter_mut().for_each(|follower| follower.see(&sight));
        (self.status, self.sight) = (status, sight);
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

    /// Everything that the runner has yet to hear.
    pub fn take_commands(&mut self) -> Vec<Command> {
        self.send_dials();
        std::mem::take(&mut self.commands)
    }

    pub fn send(&mut self, command: Command) {
        self.send_dials();
        self.commands.push(command);
    }

    fn send_dials(&mut self) {
        self.dials.tracking = self.follower.is_some();
        if self.dials != self.sent.0 {
            let before = std::mem::replace(&mut self.sent.0, self.dials.clone());
            self.commands.push(Command::Turn(Box::new([before, self.dials.clone()])));
            self.sent.1 += 1;
        }
    }

    /// Sets the moment that the next picture shows. It runs through the last frame while the next is being made.
    pub fn set_clock(&mut self, now: Instant) {
        let (dials, frame_time) = (&self.status.dials, self.sight.stage.frame_time);
        let rate = self.status.frame_rate.unwrap_or(dials.time_scale / frame_time);
        let left = 1.0 - now.saturating_duration_since(self.status.ended).as_secs_f64() * rate;
        let smooth = !dials.paused && self.status.frame > 0 && (!self.software || dials.time_scale < 1.0);
        self.lag = if smooth { frame_time * left.max(0.0) } else { 0.0 };
        if let Some(place) = self.follower.and_then(|follower| follower.place(self.lag)) {
            self.navigation.centre_on(place);
        }
    }

    pub fn shot(&mut self) -> Shot {
        Shot { camera: self.navigation.camera(), lag: self.lag, halos: self.halos() }
    }

    /// The picture to save, if one is wanted: the part of the window that shows the world.
    pub fn take_screenshot(&mut self) -> Option<(PathBuf, UVec2, Shot)> {
        let (camera, (corner, size)) = (self.navigation.camera(), self.navigation.area);
        let shot = Shot::new(Camera { top_left: camera.point_at(corner), ..camera });
        let path = || fresh_path(self.status.scene.name(), self.status.frame, ".png");
        std::mem::take(&mut self.wants_screenshot).then(|| (path(), size.round().as_uvec2().max(UVec2::ONE), shot))
    }

    /// If it is `taken`, the event is a panel's.
    pub fn on_event(&mut self, event: &WindowEvent, taken: bool) {
        if let Some(gamepad) = &mut self.gamepad {
            self.quitting |= gamepad.on_event(event, &self.navigation.camera(), &mut self.commands);
            return;
        }
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.quitting = true,
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::DroppedFile(path) => self.send(Command::Open(Source::new(path))),
            // A synthetic press is a key that was already down when the window gained focus.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() && !taken => {
                keys::action(event, self.modifiers).into_iter().for_each(|action| self.act(action));
            }
            _ => self.on_pointer_event(event, taken),
        }
    }

    /// A length on the screen, in points, as one in the world.
    pub fn metres(&self, points: f64) -> f64 {
        points * self.pixels_per_point / self.navigation.camera().scale
    }
}
