//! Putting a run on a back end: at the start, from a snapshot, after an edit, and when the storage must change size.

use std::collections::VecDeque;
use std::sync::Arc;

use super::chronicle::Chronicle;
use super::{Engine, Simulation, describe};
use crate::backend::cpu::CpuEngine;
use crate::backend::gpu::GpuEngine;
use crate::backend::gpu::device::Gpu;
use crate::backend::gpu::turnover::GpuTurnover;
use crate::backend::gpu::workshop::{Features, Workshop};
use crate::layout::bodies::Grip;
use crate::layout::colliders::ZONE;
use crate::layout::events::{PARTICLES, SOLIDS, WALLS};
use crate::layout::lists::{FEATURE, WALL};
use crate::layout::params::{NO_MATERIAL, Params};
use crate::layout::particle::Disc;
use crate::layout::stats::{Counter, FIRST_SUM, Tally};
use crate::planner::frame::{Frame, Outcome};
use crate::planner::machines::Course;
use crate::planner::run::{Report, Run, Tables};
use crate::world::limits::MOST_PARTICLES;
use crate::world::state::State;
use crate::world::tables::Scenery;
use crate::world::tables::kinds::Kind;
use crate::{Error, Event, Options, Result};

/// A contact ends at a gap of this share of the smallest radius, which is the least skin that a list has.
const RELEASE_GAP: f64 = 0.02;

pub(super) enum Device<'a> {
    New(Box<Gpu>),
    /// Its kernels serve again.
    InUse(&'a Workshop),
}

impl Run {
    /// The constants of every frame.
    fn params(&self, scenery: &Scenery, options: &Options, slots: usize) -> Params {
        let (surfaces, survey) = (&scenery.surfaces, &self.steering.survey);
        let plain = |material| self.kinds.0.iter().position(|kind| *kind == Kind::plain(material));
        let mean_mass = survey.total_over_least_mass / survey.count.max(1.0);
        Params {
            count: slots as u32,
            measure: options.measure.into(),
            wall_material: self.world.wall_material.and_then(plain).map_or(NO_MATERIAL, |kind| kind as u32),
            filtered: surfaces.iter().any(|mine| surfaces.iter().any(|theirs| !mine.meets(theirs))).into(),
            watched: if options.events.is_some() { PARTICLES | SOLIDS | WALLS } else { scenery.rules.subjects() },
            event_layers: options
                .events
                .map_or(0, |filter| filter.layers.map_or(0x1_ffff, |layers| u32::from(layers) | 1 << 31)),
            release_gap: (RELEASE_GAP * survey.least_radius) as f32,
            impulse_parts: (f64::from(1 << 26) / mean_mass.max(1.0)) as f32,
            ..Params::of(&self.world, &self.units)
        }
    }
}

impl Simulation {
    /// Loads a state, which may end in empty slots. The lists are stale until [`take_census`](Self::take_census).
    pub(super) fn load(
        mut run: Run,
        mut state: State,
        options: Options,
        device: Option<Device>,
        tables: Option<Tables>,
    ) -> Result<Self> {
        let Tables { scenery, nursery } = tables.map_or_else(|| run.tables(), Ok)?;
        let params = run.params(&scenery, &options, state.discs.len());
        run.steering.adopt(params, &run.world);
        for entry in &mut state.lists.entries {
            let subject = match entry.neighbour {
                ..FEATURE => PARTICLES,
                FEATURE..WALL if scenery.features[(entry.neighbour - FEATURE) as usize].form == ZONE => continue,
                FEATURE..WALL => SOLIDS,
                wall => 1 << (wall - WALL),
            };
            entry.active &= u32::from(params.watched & subject != 0);
        }

        let mut grips = run.grips.to_vec();
        grips.resize(scenery.bodies.grips as usize, Grip::default());
        let orders = standstill(&mut run, &scenery, &state);
        let broad_phase = orders.plan.broad_phase(options.broad_phase, &orders.params, &state.discs);
        let (registers, watches) =
            (run.books.registers(grips), params.watched != 0 || !scenery.zones.starts.is_empty());
        let features = Features::of(&params, &scenery, watches);
        let gpu = device.as_ref().map(|device| match device {
            Device::New(gpu) => Gpu::clone(gpu),
            Device::InUse(old) => old.gpu.clone(),
        });
        let adapter = describe(gpu.as_ref());
        let listed = state.discs.iter().filter(|disc| !disc.is_gone()).count() as u64;
        let lagged = run.reports.front().map_or(listed, |report| report.outcome.tally.get(Counter::Alive));
        let most_births = listed.saturating_sub(lagged);
        let strategy = broad_phase.strategy;
        let engine = match gpu.zip(device) {
            Some((gpu, device)) => gpu.guarded(|| {
                let workshop = match device {
                    Device::New(gpu) => Workshop::with_ledger(*gpu, features, scenery.ledger.words),
                    Device::InUse(old) => old.renewed(features, scenery.ledger.words),
                };
                if !run.world.emitters.is_empty() || run.lifetimes().next().is_some() {
                    GpuTurnover::kernels(&workshop)?;
                }
                Ok(Engine::Gpu(Box::new(GpuEngine::new(workshop, &state, &scenery, &registers, &orders, strategy)?)))
            })?,
            None => {
                Engine::Cpu(Box::new(CpuEngine::new(state, scenery.clone(), registers, watches, strategy.on_cpu())))
            }
        };
        Ok(Self {
            engine,
            adapter,
            fallback: None,
            broad_phase,
            options,
            run,
            scenery,
            nursery,
            orders,
            in_flight: VecDeque::new(),
            listed,
            most_births,
            measurements: Vec::new(),
            chronicle: None,
            broken: false,
        })
    }

    /// Builds the lists of a state that has just been loaded, and counts it.
    pub(super) fn take_census(&mut self) -> Result<Outcome> {
        match &mut self.engine {
            Engine::Cpu(cpu) => cpu.run(&self.orders),
            Engine::Gpu(gpu) => gpu.submit(&self.orders).and_then(|()| gpu.collect()),
        }
    }

    /// Takes the first census and the first measurement of a new or restored simulation.
    pub(super) fn open_books(&mut self, contacts: &[Event]) -> Result<()> {
        self.chronicle = self.options.events.map(|filter| Chronicle::new(filter, contacts));
        let (outcome, measured) = (self.take_census()?, self.options.measure);
        self.measure(0, &outcome.tally, &outcome.tally);
        match self.run.reports.back_mut() {
            None => self.run.reports.push_back(Report { outcome, books: self.run.books.clone(), measured }),
            // The next frame's pressure needs this one's energy, and a sleeping frame repeats it.
            Some(last) if measured && !last.measured => {
                last.outcome.tally.words[FIRST_SUM..].copy_from_slice(&outcome.tally.words[FIRST_SUM..]);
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
        tables: Option<Tables>,
    ) -> Result<Outcome> {
        if state.discs.len() > MOST_PARTICLES {
            return Err(Error::Input(format!("a world holds at most {MOST_PARTICLES} particles at once")));
        }
        (0..spare).for_each(|_| state.push(Disc::default(), 0));
        let device = if let Engine::Gpu(gpu) = &self.engine { Some(Device::InUse(&gpu.workshop)) } else { None };
        let mut loaded = Self::load(run, state, self.options.clone(), device, tables)?;
        let census = loaded.take_census()?;
        match (&mut loaded.engine, &self.engine) {
            (Engine::Cpu(new), Engine::Cpu(old)) => (new.profile, new.wide) = (old.profile, old.wide),
            (Engine::Gpu(new), Engine::Gpu(old)) => (new.profile, new.clock) = (old.profile, old.clock),
            _ => {}
        }
        loaded.orders.params.substeps = self.orders.params.substeps;
        (loaded.measurements, loaded.chronicle) = (std::mem::take(&mut self.measurements), self.chronicle.take());
        loaded.fallback = self.fallback.take();
        *self = loaded;
        Ok(census)
    }

    pub(super) fn tables(&self) -> Tables {
        Tables { scenery: self.scenery.clone(), nursery: self.nursery.clone() }
    }
}

/// The orders of a frame that moves nothing. It is planned like the next, so that its lists serve that one.
fn standstill(run: &mut Run, scenery: &Scenery, state: &State) -> Frame {
    let course = Course { world: &run.world, scenery, machines: &run.machines, frame: run.frame };
    let speeds = run.speeds(scenery, &run.books);
    let (params, plan) = match run.reports.back() {
        Some(report) => run.steering.standstill(&report.outcome),
        None => {
            let mut tally = Tally::default();
            tally.count(Counter::Alive, state.discs.len() as u32);
            state.discs.iter().for_each(|disc| tally.count_speed(disc.velocity.length_squared()));
            let (params, plan, _) = run.steering.frame(0, &Outcome { tally, ..Outcome::default() }, speeds);
            (params, plan)
        }
    };
    let stances = course.stances(&run.units, 0).0;
    Frame {
        params: Params { substeps: 0, ..params },
        plan,
        reach_grew: true,
        stances,
        tugs: Arc::default(),
        turnover: None,
    }
}
