//! Turns the window's events into input.

use glam::DVec2;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey};

use super::ui_state::{Input, Modifiers, ZOOM_STEP};

/// On a touchpad, which scrolls by pixels.
const PIXELS_PER_NOTCH: f64 = 50.0;

pub(super) fn input_of(event: &WindowEvent) -> Option<Input> {
    Some(match *event {
        WindowEvent::ModifiersChanged(modifiers) => {
            let held = modifiers.state();
            Input::Modifiers(Modifiers { shift: held.shift_key(), control: held.control_key() || held.super_key() })
        }
        // A synthetic press is a key that was already down when the window gained focus.
        WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } if event.state.is_pressed() => {
            let name = match &event.logical_key {
                Key::Character(text) => text.to_string(),
                Key::Named(NamedKey::Space) => " ".into(),
                // winit names its keys as the web does.
                Key::Named(key) => format!("{key:?}"),
                _ => return None,
            };
            Input::Key { name, repeats: event.repeat }
        }
        WindowEvent::CursorMoved { position, .. } => Input::Move(DVec2::new(position.x, position.y)),
        WindowEvent::CursorLeft { .. } => Input::Leave,
        WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => {
            Input::Press { uses_tool: button == MouseButton::Left }
        }
        WindowEvent::MouseInput { .. } | WindowEvent::Focused(false) => Input::Release,
        WindowEvent::MouseWheel { delta, .. } => Input::Zoom(ZOOM_STEP.powf(match delta {
            MouseScrollDelta::LineDelta(_, lines) => f64::from(lines),
            MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
        })),
        WindowEvent::PinchGesture { delta, .. } if delta.is_finite() => Input::Zoom(delta.exp()),
        _ => return None,
    })
}
