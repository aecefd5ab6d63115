//! What the page's controls do.

use glam::DVec2;
use serde::Deserialize;

use super::Playground;
use crate::viewer::run::{Command, SaveKind, fresh_path};
use crate::viewer::ui_state::{Action, BRUSH_RADII, HEATING, Input, TIME_SCALES, Tool};
use crate::world::look::{Colouring, Overlay};
use crate::{Backend, BroadPhase, Error, Outputs, Recorder, Result};

/// Something that the user has done. `web/site/protocol.ts` has the same list.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct Change(Kind);

/// A choice is an index into its list of [`menus`](super::menus).
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Kind {
    Input(Input),
    Paused(bool),
    Step,
    Restart,
    Rewind,
    Fit,
    Heat,
    Cool,
    Tool(usize),
    Brush(f64),
    TimeScale(f64),
    /// In m/s², and in degrees anticlockwise from straight down.
    Gravity {
        strength: f64,
        tilt: f64,
    },
    Restitution(f64),
    Friction(f64),
    Colouring(usize),
    Overlay(usize, bool),
    BroadPhase(usize),
    OnGpu(bool),
    Checking(bool),
    SaveTable,
    SaveLog,
    SaveScene,
    SaveCheckpoint,
}

fn choose<T: Copy>(choices: &[T], index: usize) -> Result<T> {
    choices.get(index).copied().ok_or_else(|| Error::Input(format!("there is no choice {index}")))
}

pub(super) fn broad_phases() -> Vec<BroadPhase> {
    [&[BroadPhase::Auto], BroadPhase::ALL].concat()
}

impl Playground {
    pub(super) fn apply(&mut self, Change(change): Change) -> Result<()> {
        if matches!(change, Kind::OnGpu(true) | Kind::Checking(true)) {
            self.take_gpu()?;
        }
        let ui_state = &mut self.ui_state;
        let controls = &mut ui_state.controls;
        match change {
            Kind::Input(input) => ui_state.on_input(input, false),
            Kind::Paused(paused) => controls.paused = paused,
            Kind::Step => ui_state.act(Action::Step),
            Kind::Restart => ui_state.send(Command::Reset),
            Kind::Rewind => ui_state.send(Command::Rewind),
            Kind::Fit => ui_state.act(Action::Fit),
            Kind::Heat => ui_state.send(Command::Heat(HEATING.sqrt())),
            Kind::Cool => ui_state.send(Command::Heat(HEATING.recip().sqrt())),
            Kind::Tool(index) => ui_state.tool = choose(&Tool::ALL, index)?.0,
            Kind::Brush(radius) => ui_state.brush_radius = radius.clamp(BRUSH_RADII[0], BRUSH_RADII[1]),
            Kind::TimeScale(scale) => controls.time_scale = scale.clamp(TIME_SCALES[0], TIME_SCALES[1]),
            Kind::Gravity { strength, tilt } => {
                controls.gravity = crate::geometry::turn(tilt.to_radians()).rotate(DVec2::NEG_Y) * strength;
            }
            Kind::Restitution(value) => controls.materials.iter_mut().for_each(|it| it.restitution = value),
            Kind::Friction(value) => controls.materials.iter_mut().for_each(|it| it.friction = value),
            Kind::Colouring(index) => {
                (controls.look.colouring, controls.look.top) = (Some(choose(&Colouring::ALL, index)?), None);
            }
            Kind::Overlay(index, shown) => {
                let overlay = choose(&Overlay::ALL, index)?;
                controls.look.overlays.retain(|&other| other != overlay);
                controls.look.overlays.extend(shown.then_some(overlay));
            }
            Kind::BroadPhase(index) => controls.broad_phase = choose(&broad_phases(), index)?,
            Kind::OnGpu(on_gpu) => controls.backend = if on_gpu { Backend::Gpu } else { Backend::Cpu },
            Kind::Checking(checking) => controls.checking = checking,
            Kind::SaveTable => self.save_table()?,
            Kind::SaveLog => ui_state.send(Command::Save(SaveKind::Log)),
            Kind::SaveScene => ui_state.send(Command::Save(SaveKind::Scene)),
            Kind::SaveCheckpoint => ui_state.send(Command::Save(SaveKind::Checkpoint)),
        }
        Ok(())
    }

    /// The file of `carom run --out F.csv`.
    fn save_table(&mut self) -> Result<()> {
        let scene = self.ui_state.status.scene.clone();
        let simulation = self.runner()?.simulation();
        let particles = vec![fresh_path(scene.name(), simulation.frame(), ".csv")];
        let mut recorder = Recorder::new(simulation, &Outputs { particles, ..Outputs::default() })?;
        recorder.write(simulation, None)?;
        recorder.commit()
    }
}
