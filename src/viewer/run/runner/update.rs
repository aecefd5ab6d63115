//! What the runner tells the window.

use std::sync::Arc;

use glam::DVec2;

use super::Runner;
use crate::Result;
use crate::geometry::tree::NOWHERE;
use crate::render::RenderState;
use crate::simulation::Focus;
use crate::viewer::notice::Notice;
use crate::viewer::run::{Controls, Sample, Status, Update};

/// The plots show this many of the latest frames.
const PLOTTED: usize = 600;

impl Runner {
    pub fn update(&mut self) -> Result<Update> {
        let render_state = self.render_state()?;
        let omission = self.run.observer.warning();
        if std::mem::replace(&mut self.omission, omission.clone()) != omission {
            self.notices.extend(omission.map(Notice::Warning));
        }
        let counters = self.run.simulation.counters()?;
        let (run, simulation) = (&self.run, &self.run.simulation);
        let sample = |row: &crate::Measurement| Sample {
            time: row.time,
            kinetic: row.kinetic_energy,
            potential: row.potential_energy + row.elastic_energy.unwrap_or(0.0),
            pressure: row.pressure,
        };
        let status = Status {
            scene: run.scene.clone(),
            controls: self.controls(),
            control_changes: self.control_changes,
            frame: simulation.frame(),
            ended: self.ended,
            frame_rate: self.meter.rate(),
            count: simulation.latest_count(),
            substeps: simulation.substeps(),
            bottleneck: simulation.bottleneck(),
            adapter: simulation.adapter().into(),
            broad_phase: simulation.broad_phase(),
            stage_times: std::array::from_fn(|stage| self.stage_time(stage)),
            verdict: run.cross_check.as_ref().map(|cross_check| cross_check.verdict),
            replaying: run.is_replaying(),
            holds_linked: self.pointer_tool.holds_linked(),
            samples: run.log.range(run.log.len().saturating_sub(PLOTTED)..).map(sample).collect(),
            counters,
            in_focus: match simulation.gpu().is_none() || simulation.is_small() {
                true => [DVec2::MIN, DVec2::MAX],
                false => self.watcher.pointer_box.unwrap_or(NOWHERE),
            },
            sketch: self.game.as_ref().map(|game| game.sketch.clone()).unwrap_or_default(),
        };
        Ok((status, render_state))
    }

    fn stage_time(&self, stage: usize) -> f64 {
        let mut times: Vec<_> = self.stage_times.iter().map(|times| times[stage]).collect();
        times.sort_by(f64::total_cmp);
        times.truncate(times.len().max(2) - 1);
        times.iter().fold(0.0, |mean, time| mean + time / times.len() as f64)
    }

    fn controls(&self) -> Controls {
        let simulation = &self.run.simulation;
        Controls {
            paused: self.settings.paused,
            time_scale: self.time_scale,
            gravity: simulation.gravity().into(),
            materials: simulation.world().materials.clone(),
            backend: simulation.backend(),
            broad_phase: self.run.options.broad_phase,
            checking: self.run.cross_check.is_some(),
            timing: self.timing,
            look: self.run.observer.look.clone(),
        }
    }

    pub(super) fn render_state(&mut self) -> Result<Arc<RenderState>> {
        if let Some(known) = &self.render_state {
            return Ok(known.clone());
        }
        let run = &mut self.run;
        let focus = match self.focus.take() {
            Some(focus) => focus,
            // Between frames there is time to look twice: what is near a particle or an obstacle depends on where it is.
            None => {
                let focus = Focus { samples: true, ..self.watcher.focus(run, &self.pointer_tool, None) };
                let first = run.observer.render_state(&mut run.simulation, &focus)?;
                let wider = self.watcher.focus(run, &self.pointer_tool, Some(&first));
                if wider.boxes.len() == focus.boxes.len() {
                    return Ok(self.render_state.insert(first).clone());
                }
                wider
            }
        };
        Ok(self.render_state.insert(run.observer.render_state(&mut run.simulation, &focus)?).clone())
    }
}
