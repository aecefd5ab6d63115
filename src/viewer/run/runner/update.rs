//! What the runner tells the window.

use std::sync::Arc;
use std::time::Instant;

use super::Runner;
use crate::Result;
use crate::render::RenderState;
use crate::viewer::run::{Controls, Sample, Status, Update};

/// Reading particles back from a GPU for picking takes at most one part in this many of the wall time.
const FETCH_RARITY: u32 = 20;
/// The plots show this many of the latest frames.
const PLOTTED: usize = 600;

impl Runner {
    pub fn update(&mut self) -> Result<Update> {
        let began = Instant::now();
        let fetch = self.settings.paused || self.tracking || began >= self.next_fetch;
        let render_state = self.render_state(fetch)?;
        if fetch {
            self.next_fetch = began + FETCH_RARITY * began.elapsed();
        }
        let held = match self.pointer_tool.held_particle() {
            Some(id) => self.run.disc(id)?.map(|disc| (id, disc)),
            None => None,
        };
        let counters = self.run.simulation.counters()?;
        let (run, simulation) = (&self.run, &self.run.simulation);
        let sample = |row: &crate::Measurement| Sample {
            time: row.time,
            kinetic: row.kinetic_energy,
            potential: row.potential_energy,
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
            samples: run.log.range(run.log.len().saturating_sub(PLOTTED)..).map(sample).collect(),
            counters,
            held,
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
            tracking: self.tracking,
            look: self.run.observer.look.clone(),
        }
    }

    pub(super) fn render_state(&mut self, fetch: bool) -> Result<Arc<RenderState>> {
        let (render_state, fetched) = match self.render_state.take().filter(|&(_, fetched)| fetched || !fetch) {
            Some(known) => known,
            None => (self.run.observer.render_state(&mut self.run.simulation, fetch)?, fetch),
        };
        Ok(self.render_state.insert((render_state, fetched)).0.clone())
    }
}
