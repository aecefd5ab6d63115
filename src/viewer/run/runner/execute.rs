//! Carrying out commands.

use std::sync::Arc;

use glam::DVec2;
use web_time::Instant;

use super::{Runner, WATCH_INTERVAL};
use crate::viewer::notice::Notice;
use crate::viewer::run::pointer_tool::PointerTool;
use crate::viewer::run::{Command, Controls, Run, brush, cut, saving, tie};
use crate::viewer::source::Source;
use crate::{Result, Scene, Shape};

/// Caps the queued single steps, or a slow machine would go on stepping long after the key is released.
const MAX_STEPS_QUEUED: u32 = 3;
/// In simulated seconds.
const REWIND: f64 = 2.0;
/// The particles under the pointer come with the next frame if that is due within this many seconds.
const MAX_HOVER_DELAY: f64 = 0.05;

impl Runner {
    /// Returns whether the window has anything new to show.
    pub(super) fn execute_all(&mut self, mut batch: Vec<Command>) -> Result<bool> {
        self.control_changes +=
            batch.iter().filter(|command| matches!(command, Command::SetControls(_))).count() as u64;
        // A slider sends values faster than some can be applied, and only the last matters.
        batch.dedup_by(|later, earlier| match (later, earlier) {
            (Command::SetControls(later), Command::SetControls(earlier)) => {
                std::mem::swap(&mut earlier[1], &mut later[1]);
                true
            }
            _ => false,
        });
        let mut changed = false;
        for command in batch {
            use Command::{Carry, Hold, Key, Point, Release, Watch};
            let shows_at_once = match command {
                Hold(_) | Carry(..) | Release | Key(..) | Point(_) => false,
                Watch(_) => self.run.simulation.gpu().is_some() && self.wait() > MAX_HOVER_DELAY,
                _ => true,
            };
            if shows_at_once {
                (changed, self.render_state) = (true, None);
            }
            self.execute(command).or_else(|error| self.report_error(error))?;
        }
        Ok(changed)
    }

    fn execute(&mut self, command: Command) -> Result<()> {
        match command {
            Command::SetControls(controls) => self.apply_controls(&controls[0], &controls[1])?,
            Command::Step => self.steps_queued = MAX_STEPS_QUEUED.min(self.steps_queued + 1),
            Command::Reset => self.start(self.run.scene.clone(), false)?,
            Command::Rewind => {
                (self.pointer_tool, self.steps_queued) = (PointerTool::default(), 0);
                self.run.rewind(REWIND)?;
            }
            Command::Open(source) => self.open(source)?,
            Command::Count(count) => self.open(Source { count: Some(count), ..self.settings.source.clone() })?,
            Command::Heat(factor) => brush::heat(&mut self.run, factor)?,
            Command::Hold(grab) => self.pointer_tool.hold(grab),
            Command::Carry(index, delta, held) => match self.run.simulation.world().obstacles.get(index) {
                Some(obstacle) if obstacle.body.is_some() => self.pointer_tool.drag(index, delta, held),
                _ => self.pointer_tool.carry(index, delta, held),
            },
            Command::Release => self.pointer_tool.release(),
            Command::Watch(watch) => self.watcher.watch = watch,
            Command::AddWall(points, thickness) => {
                let wall = Shape::chain(&points.iter().map(DVec2::to_array).collect::<Vec<_>>(), thickness)?;
                self.run.edit(move |simulation| simulation.add_obstacle(&wall).map(drop))?;
            }
            Command::AddBody(centre, radius) => brush::drop_body(&mut self.run, centre, radius)?,
            Command::RemoveObstacle(index) => {
                self.run.edit_obstacle(index, move |simulation| simulation.remove_obstacle(index))?
            }
            Command::Tie(tie) => tie::tie(&mut self.run, tie)?,
            Command::Cut(stroke, reach) => cut::cut(&mut self.run, stroke, reach)?,
            Command::Save(kind) => self.notices.push(Notice::Done(saving::save(&mut self.run, kind)?)),
            Command::Key(key, down) => self.game.iter_mut().for_each(|game| game.input.set(key, down)),
            Command::Point(point) => self.game.iter_mut().for_each(|game| game.input.point_at(point.into())),
        }
        Ok(())
    }

    /// Applies only the controls that the user changed, because the others may have changed since they were shown.
    fn apply_controls(&mut self, from: &Controls, to: &Controls) -> Result<()> {
        self.timing = to.timing;
        if !to.timing {
            self.run.simulation.time_stages(false)?;
        }
        if (from.paused, from.time_scale) != (to.paused, to.time_scale) {
            (self.settings.paused, self.time_scale, self.steps_queued) = (to.paused, to.time_scale, 0);
            self.restart_clock();
        }
        if from.look != to.look {
            self.run.restyle(to.look.clone())?;
        }
        if from.gravity != to.gravity {
            let gravity = to.gravity.into();
            self.run.edit(move |simulation| simulation.set_gravity(gravity))?;
        }
        if from.materials != to.materials && from.materials.len() == self.run.simulation.world().materials.len() {
            let materials = to.materials.clone();
            self.run.edit(move |simulation| simulation.edit_world(|world| world.materials.clone_from(&materials)))?;
        }
        if (from.backend, from.broad_phase) != (to.backend, to.broad_phase) {
            let keeps_auto = from.backend == to.backend && self.run.simulation.fallback().is_none();
            let backend = if keeps_auto { self.run.options.backend } else { to.backend };
            self.run.switch(self.run.options.clone().backend(backend).broad_phase(to.broad_phase))?;
            self.stage_times.clear();
        }
        if from.checking != to.checking {
            self.run.check(to.checking)?;
        }
        Ok(())
    }

    /// Reloads a changed scene file once two checks give the same stamp, so that a half-written file is not loaded.
    pub(super) fn reload_if_saved(&mut self) -> Result<bool> {
        let ([read, seen], looked) = &mut self.watch;
        if looked.elapsed() < WATCH_INTERVAL {
            return Ok(false);
        }
        let stamp = self.settings.source.stamp();
        let saved = stamp.is_some() && stamp != *read && stamp == *seen;
        (*seen, *looked) = (stamp, Instant::now());
        if saved {
            *read = stamp;
            self.open(self.settings.source.clone()).or_else(|error| self.report_error(error))?;
        }
        Ok(saved)
    }

    /// Loads and starts a scene. On failure the old scene keeps running.
    fn open(&mut self, source: Source) -> Result<()> {
        let (stamp, scene) = (source.stamp(), Arc::new(source.load()?));
        let restyled = source.path != self.settings.source.path || scene.look() != self.run.scene.look();
        self.start(scene.clone(), restyled)?;
        (self.settings.source, self.watch.0) = (source, [stamp; 2]);
        let lines = [format!("Opened {}", scene.name())].into_iter();
        let warnings = scene.warnings().iter().map(|warning| format!("warning: {warning}"));
        self.notices.push(Notice::Done(lines.chain(warnings).collect::<Vec<_>>().join("\n")));
        Ok(())
    }

    fn start(&mut self, scene: Arc<Scene>, restyled: bool) -> Result<()> {
        let (old, checking) = (&self.run, self.run.cross_check.is_some());
        let look = if restyled { scene.look() } else { &old.observer.look }.clone();
        self.run = Run::new(scene, old.gpu.as_ref(), old.options.clone(), look, old.history.is_some())?;
        (self.pointer_tool, self.render_state, self.steps_queued) = (PointerTool::default(), None, 0);
        self.notices.extend(self.run.simulation.fallback().map(|text| Notice::Warning(text.into())));
        self.stage_times.clear();
        self.restart_clock();
        self.run.check(checking)
    }
}
