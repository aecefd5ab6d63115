//! Putting a run on a back end: at the start, from a snapshot, after an edit, and when the storage must change size.

use std::collections::VecDeque;
use std::sync::Arc;

use super::event_log::EventLog;
use super::{Engine, Simulation, describe};
use crate::backend::cpu::CpuBackend;
use crate::backend::gpu::GpuBackend;
use crate::backend::gpu::context::{ComputeContext, Features};
use crate::backend::gpu::device::Gpu;
use crate::backend::gpu::spawns::GpuSpawns;
use crate::layout::bodies::BodyContact;
use crate::layout::colliders::SENSOR_BOX;
use crate::layout::events::{SUBJECT_COLLIDERS, SUBJECT_PARTICLES, SUBJECT_WALLS};
use crate::layout::lists::{PRIMITIVE, WALL};
use crate::layout::params::{NO_MATERIAL, Params};
use crate::layout::particle::Disc;
use crate::layout::stats::{Counter, FIRST_SUM, FrameStats};
use crate::planner::frame::{FrameInput, FrameResult};
use crate::planner::machines::MachinePaths;
use crate::planner::run::{Prepared, Report, Run};
use crate::world::limits::MAX_PARTICLES;
use crate::world::state::State;
use crate::world::tables::SceneTables;
use crate::world::tables::kinds::Kind;
use crate::{Error, Event, Options, Result};

/// A contact ends at a gap of this share of the smallest radius, which is the least skin that a list has.
const RELEASE_GAP: f64 = 0.02;

pub(super) enum Device<'a> {
    New(Box<Gpu>),
    /// Its kernels serve again.
    InUse(&'a ComputeContext),
}

impl Run {
    /// The constants of every frame.
    fn params(&self, tables: &SceneTables, options: &Options, slots: usize) -> Params {
        let (surfaces, scene_stats) = (&tables.surfaces, &self.planner.scene_stats);
        let plain = |material| self.kinds.0.iter().position(|kind| *kind == Kind::plain(material));
        let mean_mass = scene_stats.total_over_min_mass / scene_stats.count.max(1.0);
        Params {
            count: slots as u32,
            measure: options.measure.into(),
            wall_material: self.world.wall_material.and_then(plain).map_or(NO_MATERIAL, |kind| kind as u32),
            filtered: surfaces.iter().any(|mine| surfaces.iter().any(|theirs| !mine.meets(theirs))).into(),
            watched: if options.events.is_some() {
                SUBJECT_PARTICLES | SUBJECT_COLLIDERS | SUBJECT_WALLS
            } else {
                tables.rules.subjects()
            },
            event_layers: options
                .events
                .map_or(0, |filter| filter.layers.map_or(0x1_ffff, |layers| u32::from(layers) | 1 << 31)),
            release_gap: (RELEASE_GAP * scene_stats.min_radius) as f32,
            impulse_parts: (f64::from(1 << 26) / mean_mass.max(1.0)) as f32,
            ..Params::of(&self.world, &self.units)
        }
    }
}

impl Simulation {
    /// Loads a state, which may end in empty slots. The lists are stale until [`rebuild_and_reduce`](Self::rebuild_and_reduce).
    pub(super) fn load(
        mut run: Run,
        mut state: State,
        options: Options,
        device: Option<Device>,
        prepared: Option<Prepared>,
    ) -> Result<Self> {
        let Prepared { tables, spawner } = prepared.map_or_else(|| run.prepare(), Ok)?;
        let params = run.params(&tables, &options, state.discs.len());
        run.planner.adopt(params, &run.world);
        for entry in &mut state.lists.entries {
            let subject = match entry.neighbour {
                ..PRIMITIVE => SUBJECT_PARTICLES,
                PRIMITIVE..WALL if tables.primitives[(entry.neighbour - PRIMITIVE) as usize].form == SENSOR_BOX => {
                    continue;
                }
                PRIMITIVE..WALL => SUBJECT_COLLIDERS,
                wall => 1 << (wall - WALL),
            };
            entry.active &= u32::from(params.watched & subject != 0);
        }

        let mut body_contacts = run.body_contacts.to_vec();
        body_contacts.resize(tables.bodies.body_contacts as usize, BodyContact::default());
        let frame_input = standstill(&mut run, &tables, &state);
        let broad_phase = frame_input.plan.broad_phase(options.broad_phase, &frame_input.params, &state.discs);
        let (solver_state, watches) =
            (run.totals.solver_state(body_contacts), params.watched != 0 || !tables.zones.starts.is_empty());
        let features = Features::of(&params, &tables, watches);
        let gpu = device.as_ref().map(|device| match device {
            Device::New(gpu) => Gpu::clone(gpu),
            Device::InUse(old) => old.gpu.clone(),
        });
        let adapter = describe(gpu.as_ref());
        let listed = state.discs.iter().filter(|disc| !disc.is_gone()).count() as u64;
        let lagged = run.reports.front().map_or(listed, |report| report.outcome.stats.get(Counter::Alive));
        let max_spawns = listed.saturating_sub(lagged);
        let strategy = broad_phase.strategy;
        let engine = match gpu.zip(device) {
            Some((gpu, device)) => gpu.guarded(|| {
                let context = match device {
                    Device::New(gpu) => ComputeContext::with_accumulators(*gpu, features, tables.accumulators.words),
                    Device::InUse(old) => old.renewed(features, tables.accumulators.words),
                };
                if !run.world.emitters.is_empty() || run.lifetimes().next().is_some() {
                    GpuSpawns::kernels(&context)?;
                }
                Ok(Engine::Gpu(Box::new(GpuBackend::new(
                    context,
                    &state,
                    &tables,
                    &solver_state,
                    &frame_input,
                    strategy,
                )?)))
            })?,
            None => {
                Engine::Cpu(Box::new(CpuBackend::new(state, tables.clone(), solver_state, watches, strategy.on_cpu())))
            }
        };
        Ok(Self {
            engine,
            adapter,
            fallback: None,
            broad_phase,
            options,
            run,
            tables,
            spawner,
            frame_input,
            in_flight: VecDeque::new(),
            listed,
            max_spawns,
            measurements: Vec::new(),
            event_log: None,
            broken: false,
        })
    }

    /// Builds the lists of a state that has just been loaded, and counts it.
    pub(super) fn rebuild_and_reduce(&mut self) -> Result<FrameResult> {
        match &mut self.engine {
            Engine::Cpu(cpu) => cpu.run(&self.frame_input),
            Engine::Gpu(gpu) => gpu.submit(&self.frame_input).and_then(|()| gpu.collect()),
        }
    }

    /// Takes the first census and the first measurement of a new or restored simulation.
    pub(super) fn start_reporting(&mut self, contacts: &[Event]) -> Result<()> {
        self.event_log = self.options.events.map(|filter| EventLog::new(filter, contacts));
        let (outcome, measured) = (self.rebuild_and_reduce()?, self.options.measure);
        self.measure(0, &outcome.stats, &outcome.stats);
        match self.run.reports.back_mut() {
            None => self.run.reports.push_back(Report { outcome, totals: self.run.totals.clone(), measured }),
            // The next frame's pressure needs this one's energy, and a sleeping frame repeats it.
            Some(last) if measured && !last.measured => {
                last.outcome.stats.words[FIRST_SUM..].copy_from_slice(&outcome.stats.words[FIRST_SUM..]);
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// Replaces the run and its state, which is canonical, with `spare` empty slots. If that fails, nothing has changed.
    /// Returns the census of the new state.
    pub(super) fn reload(
        &mut self,
        run: Run,
        mut state: State,
        spare: usize,
        prepared: Option<Prepared>,
    ) -> Result<FrameResult> {
        if state.discs.len() > MAX_PARTICLES {
            return Err(Error::Input(format!("a world holds at most {MAX_PARTICLES} particles at once")));
        }
        (0..spare).for_each(|_| state.push(Disc::default(), 0));
        let device = if let Engine::Gpu(gpu) = &self.engine { Some(Device::InUse(&gpu.context)) } else { None };
        let mut loaded = Self::load(run, state, self.options.clone(), device, prepared)?;
        let reduce = loaded.rebuild_and_reduce()?;
        match (&mut loaded.engine, &self.engine) {
            (Engine::Cpu(new), Engine::Cpu(old)) => (new.profile, new.wide) = (old.profile, old.wide),
            (Engine::Gpu(new), Engine::Gpu(old)) => (new.profile, new.clock) = (old.profile, old.clock),
            _ => {}
        }
        loaded.frame_input.params.substeps = self.frame_input.params.substeps;
        (loaded.measurements, loaded.event_log) = (std::mem::take(&mut self.measurements), self.event_log.take());
        loaded.fallback = self.fallback.take();
        *self = loaded;
        Ok(reduce)
    }

    pub(super) fn prepared(&self) -> Prepared {
        Prepared { tables: self.tables.clone(), spawner: self.spawner.clone() }
    }
}

/// The orders of a frame that moves nothing. It is planned like the next, so that its lists serve that one.
fn standstill(run: &mut Run, tables: &SceneTables, state: &State) -> FrameInput {
    let course = MachinePaths { world: &run.world, tables, machines: &run.machines, frame: run.frame };
    let speeds = run.speeds(tables, &run.totals);
    let (params, plan) = match run.reports.back() {
        Some(report) => run.planner.standstill(&report.outcome),
        None => {
            let mut stats = FrameStats::default();
            stats.count(Counter::Alive, state.discs.len() as u32);
            state.discs.iter().for_each(|disc| stats.count_speed(disc.velocity.length_squared()));
            let (params, plan, _) = run.planner.frame(0, &FrameResult { stats, ..FrameResult::default() }, speeds);
            (params, plan)
        }
    };
    let poses = course.poses(&run.units, 0).0;
    FrameInput {
        params: Params { substeps: 0, ..params },
        plan,
        reach_grew: true,
        poses,
        drag_targets: Arc::default(),
        spawns: None,
    }
}
