//! Passes the keys and the pointer on to a game.

use glam::DVec2;
use winit::event::{MouseButton, WindowEvent};
use winit::keyboard::{Key as WindowKey, NamedKey, PhysicalKey};

use crate::render::Camera;
use crate::viewer::play::Key;
use crate::viewer::run::Command;

/// The keys that are down, by physical position, since Shift can change a key's meaning before it is released.
#[derive(Default)]
pub(super) struct GameInput(Vec<(PhysicalKey, Key)>);

impl GameInput {
    /// Returns whether the window should close.
    pub fn on_event(&mut self, event: &WindowEvent, camera: &Camera, commands: &mut Vec<Command>) -> bool {
        match *event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return true,
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. }
                if event.logical_key == NamedKey::Escape =>
            {
                return true;
            }
            WindowEvent::KeyboardInput { ref event, .. } if !event.state.is_pressed() => {
                let released = self.0.extract_if(.., |(place, _)| *place == event.physical_key);
                commands.extend(released.map(|(_, key)| Command::Key(key, false)));
            }
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } if !event.repeat => {
                let key = for_game(&event.logical_key);
                self.0.extend(key.map(|key| (event.physical_key, key)));
                commands.extend(key.map(|key| Command::Key(key, true)));
            }
            WindowEvent::MouseInput { state, button: button @ (MouseButton::Left | MouseButton::Right), .. } => {
                let key = if button == MouseButton::Left { Key::MouseLeft } else { Key::MouseRight };
                commands.push(Command::Key(key, state.is_pressed()));
            }
            WindowEvent::CursorMoved { position, .. } => {
                commands.push(Command::Point(camera.point_at(DVec2::new(position.x, position.y))));
            }
            WindowEvent::Focused(false) => {
                let keys = self.0.drain(..).map(|(_, key)| key).chain([Key::MouseLeft, Key::MouseRight]);
                commands.extend(keys.map(|key| Command::Key(key, false)));
            }
            _ => {}
        }
        false
    }
}

/// A key as a game sees it.
fn for_game(key: &WindowKey) -> Option<Key> {
    Some(match key {
        WindowKey::Character(text) => Key::Char(text.to_lowercase().chars().next()?),
        WindowKey::Named(NamedKey::ArrowLeft) => Key::Left,
        WindowKey::Named(NamedKey::ArrowRight) => Key::Right,
        WindowKey::Named(NamedKey::ArrowUp) => Key::Up,
        WindowKey::Named(NamedKey::ArrowDown) => Key::Down,
        WindowKey::Named(NamedKey::Space) => Key::Space,
        WindowKey::Named(NamedKey::Enter) => Key::Enter,
        WindowKey::Named(NamedKey::Tab) => Key::Tab,
        WindowKey::Named(NamedKey::Shift) => Key::Shift,
        _ => return None,
    })
}
