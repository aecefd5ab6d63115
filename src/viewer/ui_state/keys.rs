//! What the keys mean.

use glam::DVec2;

use super::{Modifiers, Tool};
use crate::viewer::run::{Command, SaveKind};

/// The controls, as the help lists them.
pub(in crate::viewer) const HELP: [(&str, &str); 24] = [
    ("1 to 8", "Grab, push, pull, pour, erase, wall, dig, box"),
    ("9", "Tie with a string, or with Shift a rod; a click pins"),
    ("0", "Cut links and joints"),
    ("[  ]", "Make the brush smaller or larger"),
    ("Drag", "Throw a particle or a body, move an obstacle, or pan"),
    ("Shift-drag, Ctrl-drag", "Turn or scale an obstacle"),
    ("Arrows", "Move the selected obstacle, or else turn gravity"),
    ("Shift and arrows", "Turn or scale the selected obstacle"),
    ("Delete", "Remove the selected obstacle"),
    ("Right-drag", "Pan"),
    ("Wheel, +  -", "Zoom"),
    ("F", "Fit the whole world"),
    ("L", "Follow the particle under the pointer"),
    ("Space", "Pause or resume"),
    ("N", "Run one frame"),
    ("<  >", "Run slower or faster"),
    ("Backspace", "Rewind two seconds or so, and replay"),
    ("R", "Start again"),
    ("C, Shift-C, O", "Next or previous colouring, next overlay"),
    ("B, K", "Switch back end, check CPU against GPU"),
    ("S, Shift-S, Ctrl-S", "Save a picture, the log or the scene"),
    ("P, H", "Hide the panel, or everything"),
    ("?", "Show or hide this list"),
    ("Q", "Quit; so does Escape, when there is nothing to close"),
];

/// The magnification of one press of a key, or one notch of the wheel.
pub(in crate::viewer) const ZOOM_STEP: f64 = 1.25;

/// Something that the user asks for, by a key or a button.
#[derive(Clone, Debug)]
pub(in crate::viewer) enum Action {
    Send(Command),
    TogglePause,
    Step,
    ScaleTime(f64),
    SelectTool(Tool),
    ScaleBrush(f64),
    /// An arrow key's direction, and whether Shift is down.
    Arrow(DVec2, bool),
    Remove,
    Zoom(f64),
    Fit,
    Follow,
    /// Goes on by this many colourings, or back.
    CycleColouring(isize),
    NextOverlay,
    SwitchBackend,
    ToggleChecking,
    Screenshot,
    TogglePanel,
    ToggleBars,
    ToggleHelp,
    Escape,
    Quit,
}

pub(super) fn action(name: &str, repeats: bool, modifiers: Modifiers) -> Option<Action> {
    // Ignore key repeats for toggles, which would flicker.
    let once = |action| (!repeats).then_some(action);
    let arrow = |direction| Some(Action::Arrow(direction, modifiers.shift));
    match name.to_lowercase().as_str() {
        " " => once(Action::TogglePause),
        "arrowleft" => arrow(DVec2::NEG_X),
        "arrowright" => arrow(DVec2::X),
        "arrowup" => arrow(DVec2::Y),
        "arrowdown" => arrow(DVec2::NEG_Y),
        "backspace" => once(Action::Send(Command::Rewind)),
        "delete" => once(Action::Remove),
        "escape" => once(Action::Escape),
        "n" | "." => Some(Action::Step),
        "r" => once(Action::Send(Command::Reset)),
        "<" => once(Action::ScaleTime(0.5)),
        ">" => once(Action::ScaleTime(2.0)),
        "[" => Some(Action::ScaleBrush(1.0 / ZOOM_STEP)),
        "]" => Some(Action::ScaleBrush(ZOOM_STEP)),
        "+" | "=" => Some(Action::Zoom(ZOOM_STEP)),
        "-" => Some(Action::Zoom(1.0 / ZOOM_STEP)),
        "f" => Some(Action::Fit),
        "l" => once(Action::Follow),
        "c" => once(Action::CycleColouring(if modifiers.shift { -1 } else { 1 })),
        "o" => once(Action::NextOverlay),
        "b" => once(Action::SwitchBackend),
        "k" => once(Action::ToggleChecking),
        "s" if modifiers.control => once(Action::Send(Command::Save(SaveKind::Scene))),
        "s" if modifiers.shift => once(Action::Send(Command::Save(SaveKind::Log))),
        "s" => once(Action::Screenshot),
        "p" => once(Action::TogglePanel),
        "h" => once(Action::ToggleBars),
        "?" | "f1" => once(Action::ToggleHelp),
        "q" => Some(Action::Quit),
        digit => Some(Action::SelectTool(Tool::ALL[Tool::keys().position(|key| digit.parse() == Ok(key))?].0)),
    }
}
