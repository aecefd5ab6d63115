//! The user's input, as either front end reports it.

use glam::DVec2;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(in crate::viewer) struct Modifiers {
    pub shift: bool,
    /// Ctrl, or the system's own key, such as Command.
    pub control: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::viewer) enum Input {
    Modifiers(Modifiers),
    /// A key goes down. `name` is what it types, or else its name on the web, such as `ArrowLeft`.
    Key {
        name: String,
        repeats: bool,
    },
    /// The pointer is at this pixel.
    Move(DVec2),
    /// It is off the world.
    Leave,
    /// A button goes down: one that uses the tool, or else one that pans.
    Press {
        uses_tool: bool,
    },
    Release,
    /// Magnifies about the pointer by this factor.
    Zoom(f64),
}
