//! The simulation's side of the window. It lives on the runner's thread.

mod brush;
mod carry;
mod cross_check;
mod cut;
mod drag;
mod focus;
mod grip;
mod history;
mod messages;
mod pointer_tool;
mod runner;
mod saving;
mod scene_file;
#[cfg(test)]
mod tests;
mod tie;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

pub(super) use self::brush::Brush;
pub(super) use self::carry::PoseDelta;
use self::cross_check::CrossCheck;
pub(super) use self::cross_check::Verdict;
use self::history::{Edit, History, Kept};
pub(super) use self::messages::{Command, Controls, Mailbox, Sample, SaveKind, Status, Update, Watch};
pub(super) use self::pointer_tool::Grab;
pub(super) use self::runner::{Origin, Runner, Start};
pub(super) use self::saving::fresh_path;
pub(super) use self::tie::{Knot, Tie};
use crate::backend::gpu::device::Gpu;
use crate::layout::columns::ANGLE;
use crate::layout::particle::Disc;
use crate::render::Observer;
use crate::simulation::Focus;
use crate::world::Field;
use crate::world::look::Look;
use crate::{Backend, Measurement, Options, Result, Scene, Simulation, Snapshot};

/// The log keeps this many of the latest frames: an hour at 60 a second.
const MAX_LOGGED: usize = 216_000;

/// One run of a scene, with its rewind history and its log.
struct Run {
    scene: Arc<Scene>,
    /// The device that draws. With none, the host does.
    gpu: Option<Gpu>,
    /// As the user gave them. The simulation also has whatever the look needs.
    options: Options,
    simulation: Simulation,
    observer: Observer,
    /// The scene's own fields, without those of the brushes.
    fields: Vec<Field>,
    /// None in a game, whose edits cannot be replayed.
    history: Option<History>,
    cross_check: Option<CrossCheck>,
    log: VecDeque<Measurement>,
    stepping: Duration,
}

/// The parts of a run that survive the loss of its device.
pub(super) struct SalvagedRun {
    snapshot: Snapshot,
    fields: Vec<Field>,
    history: Option<History>,
    log: VecDeque<Measurement>,
    stepping: Duration,
}

impl Run {
    fn new(scene: Arc<Scene>, gpu: Option<&Gpu>, options: Options, look: Look, rewinds: bool) -> Result<Self> {
        let needed = look.options_when(gpu.is_some(), &scene, options.clone());
        let mut simulation = Simulation::start(|| Snapshot::of(&scene), needed, options.backend.share(gpu))?;
        let mut run = Self {
            observer: Observer::new(gpu, &mut simulation, look)?,
            fields: simulation.world().fields.clone(),
            history: rewinds.then(|| History::new(&mut simulation)).transpose()?,
            gpu: gpu.cloned(),
            cross_check: None,
            log: VecDeque::new(),
            stepping: Duration::ZERO,
            scene,
            options,
            simulation,
        };
        run.take_measurements();
        Ok(run)
    }

    /// Keeps the current state on the CPU back end, or else the last snapshot, from which later edits are replayed.
    fn salvage(self) -> Option<SalvagedRun> {
        let Self { mut simulation, fields, mut history, log, stepping, .. } = self;
        let current = (simulation.backend() == Backend::Cpu).then(|| simulation.snapshot().ok()).flatten();
        history.iter_mut().for_each(History::leave_device);
        let snapshot = current.or_else(|| history.as_mut()?.salvage(simulation.frame()))?;
        Some(SalvagedRun { snapshot, fields, history, log, stepping })
    }

    fn resume(
        scene: Arc<Scene>,
        gpu: Option<&Gpu>,
        options: Options,
        look: Look,
        salvaged: SalvagedRun,
    ) -> Result<Self> {
        let SalvagedRun { snapshot, fields, history, log, stepping } = salvaged;
        let needed = look.options_when(gpu.is_some(), &scene, options.clone());
        let mut simulation = Simulation::start(|| Ok(snapshot.clone()), needed, options.backend.share(gpu))?;
        let observer = Observer::new(gpu, &mut simulation, look)?;
        let mut run = Self {
            gpu: gpu.cloned(),
            cross_check: None,
            scene,
            options,
            simulation,
            observer,
            fields,
            history,
            log,
            stepping,
        };
        run.trim_log();
        Ok(run)
    }

    /// Its one wait for a GPU also brings what is in focus, which the next picture and the next edits then find at hand.
    /// A render state must be captured after it.
    fn step(&mut self, focus: &Focus) -> Result<()> {
        for edit in self.history.iter_mut().flat_map(|history| history.due(self.simulation.frame())).collect::<Vec<_>>()
        {
            self.apply(&edit)?;
        }
        let began = Instant::now();
        self.simulation.step()?;
        self.simulation.finish_with(focus)?;
        self.stepping += began.elapsed();
        self.observer.follow_lightly(&mut self.simulation)?;
        self.take_measurements();
        self.cross_check.iter_mut().try_for_each(|cross_check| cross_check.follow(&mut self.simulation))?;
        self.history.iter_mut().try_for_each(|history| history.follow(&mut self.simulation))
    }

    /// Applies an edit, and records it for replays. This ends any replay that is under way.
    fn edit(&mut self, edit: impl Fn(&mut Simulation) -> Result<()> + Send + Sync + 'static) -> Result<()> {
        let edit: Edit = Arc::new(edit);
        self.apply(&edit)?;
        self.history.iter_mut().for_each(|history| history.record(self.simulation.frame(), edit.clone()));
        Ok(())
    }

    /// Makes an edit of one obstacle, unless that has been removed since it was drawn.
    fn edit_obstacle(
        &mut self,
        index: usize,
        edit: impl Fn(&mut Simulation) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        if self.simulation.obstacle_pose(index)?.is_some() { self.edit(edit) } else { Ok(()) }
    }

    fn apply(&mut self, edit: &Edit) -> Result<()> {
        edit(&mut self.simulation)?;
        self.cross_check.iter_mut().try_for_each(|cross_check| edit(&mut cross_check.simulation))
    }

    fn disc(&mut self, id: u32) -> Result<Option<Disc>> {
        Ok(self.simulation.find([id.into()].into_iter())?.first().map(|found| found.disc))
    }

    fn is_replaying(&self) -> bool {
        self.history.as_ref().is_some_and(|history| history.is_replaying(self.simulation.frame()))
    }

    /// Goes back by at least this many simulated seconds, or as far as it can.
    fn rewind(&mut self, seconds: f64) -> Result<()> {
        let Some(history) = &mut self.history else { return Ok(()) };
        let frames = (seconds * self.simulation.world().frame_rate) as u64;
        let snapshot = match history.rewind(self.simulation.frame().saturating_sub(frames)) {
            Kept::OnHost(snapshot) => Some(Snapshot::clone(snapshot)),
            Kept::OnDevice(mark) => (!self.simulation.return_to(mark)?).then(|| mark.snapshot()).transpose()?,
        };
        if let Some(snapshot) = snapshot {
            self.restore(snapshot, self.options.clone(), self.device())?;
        }
        self.observer.forget();
        self.carry_on()
    }

    /// Carries on from the same state with other options.
    fn switch(&mut self, options: Options) -> Result<()> {
        let snapshot = self.simulation.snapshot()?;
        let device = options.backend.share(self.gpu.as_ref())?;
        self.restore(snapshot, options, device)?;
        self.carry_on()
    }

    /// Draws the run in another way, and has the solver follow what that needs and no more. On failure the old look stays.
    fn restyle(&mut self, look: Look) -> Result<()> {
        let before = std::mem::replace(&mut self.observer.look, look);
        self.refit(&before).inspect_err(|_| {
            let refused = std::mem::replace(&mut self.observer.look, before.clone());
            // The first error is the one to report.
            let _ = self.refit(&refused);
        })
    }

    /// Call this when the look has changed from `before`.
    fn refit(&mut self, before: &Look) -> Result<()> {
        let [old, new] = [before, &self.observer.look]
            .map(|look| look.options_when(self.gpu.is_some(), &self.scene, self.options.clone()));
        if (old.angles, old.stresses) != (new.angles, new.stresses) {
            let snapshot = self.simulation.snapshot()?;
            self.restore(snapshot, self.options.clone(), self.device())?;
            self.carry_on()?;
        }
        self.observer.follow(&mut self.simulation)
    }

    fn restore(&mut self, mut snapshot: Snapshot, options: Options, device: Option<Gpu>) -> Result<()> {
        let needed = self.observer.look.options_when(self.gpu.is_some(), &self.scene, options.clone());
        // A state that has angles goes on following them, so drop those that only an earlier look wanted.
        let swims = snapshot.run.kinds.0.iter().any(|kind| kind.traits.propulsion.is_some());
        let came_with_angles = self.scene.resumed().is_some_and(|first| first.state.columns.contains_key(ANGLE));
        if !(needed.angles || swims || came_with_angles) {
            snapshot.state.columns.remove(ANGLE);
        }
        (self.simulation, self.options) = (Simulation::restore_on(snapshot, needed, device)?, options);
        self.observer.forget();
        Ok(())
    }

    /// Call this when the simulation has been restored.
    fn carry_on(&mut self) -> Result<()> {
        self.trim_log();
        self.check(self.cross_check.is_some())
    }

    /// Ends the log at the frame of a simulation that has just been restored.
    fn trim_log(&mut self) {
        // The log already has this frame, as it was measured when it ran.
        self.simulation.take_measurements();
        self.log.truncate(self.log.partition_point(|row| row.frame <= self.simulation.frame()));
    }

    /// The device that is simulating, or none for the CPU.
    fn device(&self) -> Option<Gpu> {
        self.gpu.clone().filter(|_| self.simulation.backend() == Backend::Gpu)
    }

    /// Starts or stops running the other back end beside this one.
    fn check(&mut self, checking: bool) -> Result<()> {
        self.cross_check = None;
        if checking {
            let other = if self.simulation.backend() == Backend::Gpu { Backend::Cpu } else { Backend::Gpu };
            let device = other.share(self.gpu.as_ref())?;
            self.cross_check = Some(CrossCheck::new(&mut self.simulation, &self.options, device)?);
        }
        Ok(())
    }

    fn take_measurements(&mut self) {
        let rows = self.simulation.take_measurements().into_iter();
        self.log.extend(rows.map(|row| Measurement { speeds: Vec::new(), ..row }));
        self.log.drain(..self.log.len().saturating_sub(MAX_LOGGED));
    }
}
