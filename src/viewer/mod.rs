//! Playing with a simulation: in a window, or in a web page.
//!
//! Both front ends pass input to the `ui_state`, whose commands the runner (`run`) carries out as it steps the simulation.
//! The window has three threads, so that none waits for a slower one: the event loop (`session`), which also lays out the
//! `ui`; the runner; and the `painter`. A `page` does all of it in one worker, and leaves its controls to HTML.

#[cfg(feature = "viewer")]
mod app;
mod fit;
#[cfg(feature = "viewer")]
mod game_input;
mod notice;
mod outlines;
mod pace;
#[cfg(all(feature = "browser", target_arch = "wasm32"))]
pub mod page;
#[cfg(feature = "viewer")]
mod painter;
pub mod play;
mod recovery;
mod run;
#[cfg(feature = "viewer")]
mod screen;
#[cfg(feature = "viewer")]
mod session;
mod significant;
mod source;
mod speeds;
#[cfg(feature = "viewer")]
mod ui;
mod ui_state;
#[cfg(feature = "viewer")]
mod window_input;
#[cfg(feature = "viewer")]
mod worker;

use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;

#[cfg(feature = "viewer")]
pub(crate) use self::app::{Outcome, show};
use self::play::{Key, Sketch};
pub(crate) use self::source::Source;
#[cfg(feature = "viewer")]
pub(crate) use self::ui::Caption;
use crate::world::look::Look;
use crate::{Options, Scene, Simulation};

/// How to run a scene in the window.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub source: Source,
    /// Over the scene's own.
    pub look: Look,
    /// The id of the particle that the camera follows.
    pub follow: Option<u32>,
    pub options: Options,
    /// The window closes after this many frames.
    pub frames: Option<u64>,
    pub paused: bool,
    /// In pixels.
    pub size: Option<UVec2>,
    /// Whether to lower the scene's count to what this machine runs in real time.
    pub fits_machine: bool,
    /// Also hears each warning that the window shows.
    pub warn: Option<fn(&str)>,
}

/// A simulation whose window has closed.
pub(crate) struct Finished {
    pub scene: Arc<Scene>,
    pub simulation: Simulation,
    /// The time spent stepping it.
    pub stepping: Duration,
}
