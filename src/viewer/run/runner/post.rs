//! What the runner tells the window.

use std::sync::Arc;
use std::time::Instant;

use super::Runner;
use crate::Result;
use crate::render::Sight;
use crate::viewer::run::{Dials, Post, Sample, Status};

/// A GPU's particles are fetched, for the pointer's sake, in at most one part in this many of the time.
const FETCH_RARITY: u32 = 20;
/// The plots show this many of the latest frames.
const PLOTTED: usize = 600;

impl Runner {
    pub fn post(&mut self) -> Result<Post> {
        let began = Instant::now();
        let fetch = self.settings.paused || self.tracking || self.hand.is_busy() || began >= self.next_fetch;
        let sight = self.sight(fetch)?;
        if fetch {
            self.next_fetch = began + FETCH_RARITY * began.elapsed();
        }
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
            dials: self.dials(),
            turns: self.turns,
            frame: simulation.frame(),
            ended: self.ended,
            frame_rate: self.meter.rate(),
            count: simulation.latest_count(),
            substeps: simulation.substeps(),
            adapter: simulation.adapter().into(),
            broad_phase: simulation.broad_phase(),
            stage_times: std::array::from_fn(|stage| self.stage_time(stage)),
            verdict: run.twin.as_ref().map(|twin| twin.verdict),
            replaying: run.is_replaying(),
            samples: run.log.range(run.log.len().saturating_sub(PLOTTED)..).map(sample).collect(),
            counters,
            sketch: self.game.as_ref().map(|game| game.sketch.clone()).unwrap_or_default(),
        };
        Ok((status, sight))
    }

    fn stage_time(&self, stage: usize) -> f64 {
        let mut times: Vec<_> = self.stage_times.iter().map(|times| times[stage]).collect();
        times.sort_by(f64::total_cmp);
        times.truncate(times.len().max(2) - 1);
        times.iter().fold(0.0, |mean, time| mean + time / times.len() as f64)
    }

    fn dials(&self) -> Dials {
        let simulation = &self.run.simulation;
        Dials {
            paused: self.settings.paused,
            time_scale: self.time_scale,
            gravity: simulation.gravity().into(),
            materials: simulation.world().materials.clone(),
            backend: simulation.backend(),
            broad_phase: self.run.options.broad_phase,
            checking: self.run.twin.is_some(),
            timing: self.timing,
            tracking: self.tracking,
            look: self.run.observer.look.clone(),
        }
    }

    pub(super) fn sight(&mut self, fetch: bool) -> Result<Arc<Sight>> {
        let (sight, fetched) = match self.sight.take().filter(|&(_, fetched)| fetched || !fetch) {
            Some(known) => known,
            None => (self.run.observer.sight(&mut self.run.simulation, fetch)?, fetch),
        };
        Ok(self.sight.insert((sight, fetched)).0.clone())
    }
}
