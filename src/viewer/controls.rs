//! What the keys and the mouse mean.

use glam::DVec2;
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey};

use super::runner::Command;

/// The controls, as the overlay lists them.
pub(super) const HINTS: [(&str, &str); 9] = [
    ("Drag", "pan"),
    ("Wheel", "zoom"),
    ("F", "fit"),
    ("Space", "pause"),
    ("N", "next frame"),
    ("R", "reset"),
    ("Left/Right", "turn gravity"),
    ("H", "hide"),
    ("Q", "quit"),
];

const GRAVITY_TURN: f64 = 15f64.to_radians();
/// The magnification of one press of a key, or one notch of the wheel.
const ZOOM_STEP: f64 = 1.25;
/// On a touchpad, which scrolls by pixels.
const PIXELS_PER_NOTCH: f64 = 50.0;

/// Something that the user asks for. Positions and shifts are in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    Simulation(Command),
    Pan(DVec2),
    /// About the given pixel, or else the middle of the view.
    Zoom(f64, Option<DVec2>),
    Fit,
    ToggleOverlay,
    Quit,
}

/// Turns window events into actions.
#[derive(Default)]
pub(super) struct Controls {
    cursor: Option<DVec2>,
    dragging: bool,
}

impl Controls {
    pub fn interpret(&mut self, event: &WindowEvent) -> Option<Action> {
        match *event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => Some(Action::Quit),
            // A synthetic press is a key that was already down when the window gained focus.
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } => key_action(event),
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = DVec2::new(position.x, position.y);
                let last = self.cursor.replace(cursor)?;
                (self.dragging && cursor != last).then_some(Action::Pan(cursor - last))
            }
            WindowEvent::MouseInput { state, button: MouseButton::Left | MouseButton::Middle, .. } => {
                self.dragging = state.is_pressed();
                None
            }
            WindowEvent::Focused(false) => {
                self.dragging = false;
                None
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => f64::from(lines),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
                };
                (notches != 0.0).then(|| Action::Zoom(ZOOM_STEP.powf(notches), self.cursor))
            }
            WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => {
                Some(Action::Zoom(delta.exp(), self.cursor))
            }
            _ => None,
        }
    }
}

fn key_action(event: &KeyEvent) -> Option<Action> {
    if event.state != ElementState::Pressed {
        return None;
    }
    // A held key repeats, which would make a switch flicker.
    let once = |action| (!event.repeat).then_some(action);
    match &event.logical_key {
        Key::Named(NamedKey::Space) => once(Action::Simulation(Command::TogglePause)),
        Key::Named(NamedKey::ArrowLeft) => Some(Action::Simulation(Command::TurnGravity(-GRAVITY_TURN))),
        Key::Named(NamedKey::ArrowRight) => Some(Action::Simulation(Command::TurnGravity(GRAVITY_TURN))),
        Key::Named(NamedKey::Escape) => Some(Action::Quit),
        Key::Character(text) => match text.to_lowercase().as_str() {
            "n" | "." => Some(Action::Simulation(Command::Step)),
            "r" => once(Action::Simulation(Command::Reset)),
            "+" | "=" => Some(Action::Zoom(ZOOM_STEP, None)),
            "-" => Some(Action::Zoom(1.0 / ZOOM_STEP, None)),
            "f" => Some(Action::Fit),
            "h" => once(Action::ToggleOverlay),
            "q" => Some(Action::Quit),
            _ => None,
        },
        _ => None,
    }
}
