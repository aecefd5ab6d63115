//! A window for a program of your own, such as a game.
//!
//! [`play`] opens it, and calls your function before every frame with the [`Input`] and an empty [`Sketch`].
//!
//! ```no_run
//! use carom::play::{Input, Key, Sketch, play};
//! use carom::{Options, Scene, Simulation};
//!
//! fn tilt(simulation: &mut Simulation, input: &Input, sketch: &mut Sketch) -> carom::Result<()> {
//!     sketch.text("Hold Space to fall upwards");
//!     simulation.set_gravity([0.0, if input.is_held(Key::Space) { 9.81 } else { -9.81 }])
//! }
//!
//! play(Scene::load("heap")?, Options::default(), tilt)?;
//! # Ok::<(), carom::Error>(())
//! ```
//!
//! A test needs no window. It scripts an [`Input`], and for each frame calls the same function, then
//! [`Simulation::step`] and [`Input::end_frame`].

use glam::DVec2;

#[cfg(feature = "viewer")]
use super::{Outcome, Settings};
use crate::{Error, Options, Result, Scene, Simulation};

/// A key, or a button of the mouse. Escape is not among them: it closes the window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Key {
    /// A key that types this character, in lower case.
    Char(char),
    /// The left arrow.
    Left,
    /// The right arrow.
    Right,
    /// The up arrow.
    Up,
    /// The down arrow.
    Down,
    /// The space bar.
    Space,
    /// Enter or Return.
    Enter,
    /// Tab.
    Tab,
    /// Either Shift.
    Shift,
    /// The left button of the mouse.
    MouseLeft,
    /// The right button of the mouse.
    MouseRight,
}

/// The keys and the pointer, as one frame finds them.
///
/// ```
/// use carom::play::{Input, Key};
///
/// let mut input = Input::default();
/// input.set(Key::Space, true);
/// assert!(input.was_pressed(Key::Space));
/// input.end_frame();
/// assert!(input.is_held(Key::Space) && !input.was_pressed(Key::Space));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Input {
    held: Vec<Key>,
    pressed: Vec<Key>,
    pointer: Option<[f64; 2]>,
}

impl Input {
    /// Whether a key is down, or was tapped too quickly for a frame to find it so.
    pub fn is_held(&self, key: Key) -> bool {
        self.held.contains(&key) || self.was_pressed(key)
    }

    /// -1 while only the first key is held, 1 while only the second is, and otherwise 0.
    pub fn axis(&self, less: Key, more: Key) -> f64 {
        f64::from(self.is_held(more)) - f64::from(self.is_held(less))
    }

    /// Whether a key has gone down since the last frame.
    pub fn was_pressed(&self, key: Key) -> bool {
        self.pressed.contains(&key)
    }

    /// The point of the world that the pointer was last over, in m; none until it has entered the window.
    pub fn pointer(&self) -> Option<[f64; 2]> {
        self.pointer
    }

    /// Puts a key down, or lets it up.
    pub fn set(&mut self, key: Key, down: bool) {
        if !down {
            self.held.retain(|&held| held != key);
        } else if !self.held.contains(&key) {
            self.held.push(key);
            self.pressed.push(key);
        }
    }

    /// Moves the pointer to a point of the world, in m.
    pub fn point_at(&mut self, point: [f64; 2]) {
        self.pointer = Some(point);
    }

    /// Forgets the presses that a frame has seen.
    pub fn end_frame(&mut self) {
        self.pressed.clear();
    }
}

/// Text, lines and colours to show over one frame.
#[derive(Clone, Debug, Default)]
pub struct Sketch {
    texts: Vec<String>,
    pub(super) banner: Option<String>,
    pub(super) lights: Vec<(usize, [u8; 3])>,
    pub(super) lines: Vec<([[f64; 2]; 2], [u8; 3])>,
}

impl Sketch {
    /// Adds a line of text at the top left.
    pub fn text(&mut self, text: impl Into<String>) {
        self.texts.push(text.into());
    }

    /// Draws a line between two points of the world, in m, in an sRGB colour.
    pub fn line(&mut self, from: [f64; 2], to: [f64; 2], colour: [u8; 3]) {
        self.lines.push(([from, to], colour));
    }

    /// Draws a [line](Self::line) with an arrowhead at its end.
    pub fn arrow(&mut self, from: [f64; 2], to: [f64; 2], colour: [u8; 3]) {
        self.line(from, to, colour);
        let back = 0.25 * (DVec2::from(from) - DVec2::from(to));
        for side in [-0.6, 0.6] {
            self.line(to, (DVec2::from(to) + back + side * back.perp()).into(), colour);
        }
    }

    /// Draws an obstacle, a sensor or a body in this sRGB colour, in place of its own. A sprite keeps its colours.
    pub fn light(&mut self, obstacle: usize, colour: [u8; 3]) {
        self.lights.push((obstacle, colour));
    }

    /// Shows large text in the middle of the window.
    pub fn banner(&mut self, text: impl Into<String>) {
        self.banner = Some(text.into());
    }

    /// The obstacles that have been [lit](Self::light) so far, each with its colour.
    pub fn lights(&self) -> &[(usize, [u8; 3])] {
        &self.lights
    }

    /// The lines of text so far.
    pub fn texts(&self) -> &[String] {
        &self.texts
    }
}

/// Runs a scene in a window until that is closed, and calls `before_frame` before each frame. Call it once, from the
/// main thread; `before_frame` runs on another. The scene's `[view]` sets the colours, the overlays and the camera.
///
/// # Errors
/// Any error of `before_frame` or of a step closes the window. [`Error::Device`] if there is no display or no adapter.
#[cfg(feature = "viewer")]
pub fn play(
    scene: Scene,
    options: Options,
    before_frame: impl FnMut(&mut Simulation, &Input, &mut Sketch) -> Result<()> + Send + 'static,
) -> Result<()> {
    let game = Game { before_frame: Box::new(before_frame), input: Input::default(), sketch: Sketch::default() };
    match crate::viewer::show(scene, Settings { options, ..Settings::default() }, Some(game))? {
        Outcome::Closed(_) => Ok(()),
        Outcome::NoWindow(reason, _) => Err(Error::Device(reason)),
    }
}

type BeforeFrame = dyn FnMut(&mut Simulation, &Input, &mut Sketch) -> Result<()> + Send;

pub(crate) struct Game {
    before_frame: Box<BeforeFrame>,
    pub(super) input: Input,
    pub(super) sketch: Sketch,
}

impl Game {
    pub(super) fn play(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.sketch = Sketch::default();
        (self.before_frame)(simulation, &self.input, &mut self.sketch)?;
        self.input.end_frame();
        Ok(())
    }
}
