//! Taking a frame: making its orders from what came back two frames ago, and booking what comes back.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Engine, Simulation};
use crate::layout::bodies::top_speed;
use crate::layout::colliders::{ACCOUNT_WORDS, Account, GONE};
use crate::layout::lists::PAST_IDS;
use crate::layout::stats::{Counter, Tally};
use crate::planner::births::Outlook;
use crate::planner::frame::{Frame, Outcome, Turnover};
use crate::planner::machines::Course;
use crate::planner::run::Report;
use crate::planner::sleep::{Drowsiness, is_calm};
use crate::planner::{LAG, Speeds};
use crate::world::limits::MOST_PARTICLES;
use crate::{Error, Measurement, Result};

/// Storage is given this many spare slots when it grows, and does not shrink below a few times as many.
const LEAST_SPARE: u64 = 1024;

impl Simulation {
    /// Advances by one frame of simulated time.
    ///
    /// # Errors
    /// [`Error::Device`] if the device is lost or runs out of room; [`Error::Input`] if the particles crowd together
    /// past the limit on pairs, or emitters pass the limit on particles. The simulation cannot go on after either.
    pub fn step(&mut self) -> Result<()> {
        self.step_in(None)
    }

    /// Takes up to `frames` steps, and calls `hook` after each. The hook may read and edit the simulation, and ends the run
    /// early with [`ControlFlow::Break`]. On a GPU, one that reads no state lets frames overlap as [`step`](Self::step) does.
    ///
    /// # Errors
    /// The hook's; or as for [`step`](Self::step).
    pub fn run(&mut self, frames: u64, mut hook: impl FnMut(&mut Self) -> Result<ControlFlow<()>>) -> Result<()> {
        for _ in 0..frames {
            self.step()?;
            if hook(self)?.is_break() {
                break;
            }
        }
        self.finish()
    }

    /// With an encoder, a GPU's work is recorded in it and not submitted.
    pub(super) fn step_in(&mut self, encoder: Option<&mut wgpu::CommandEncoder>) -> Result<()> {
        // There is one buffer for events; and who was born in the last frame must be known if they die in this one.
        let waits = self.chronicle.is_some() || self.run.lifetimes().any(|frames| frames < LAG);
        self.collect_until(if waits { 0 } else { LAG as usize - 1 })?;
        let speeds = self.run.speeds(&self.scenery, &self.lagged().books);
        if self.is_asleep(speeds)? {
            self.sleep_on();
            return Ok(());
        }
        self.order(speeds).and_then(|frame| self.submit(frame, encoder)).inspect_err(|_| self.broken = true)
    }

    /// Waits until every queued frame is done.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn finish(&mut self) -> Result<()> {
        self.collect_until(0)
    }

    fn course(&self) -> Course<'_> {
        Course { world: &self.run.world, scenery: &self.scenery, machines: &self.run.machines, frame: self.run.frame }
    }

    /// The report that steers the next frame.
    fn lagged(&self) -> &Report {
        let too_new = LAG as usize - 1 - self.in_flight.len();
        &self.run.reports[(self.run.reports.len() - 1).saturating_sub(too_new)]
    }

    fn is_asleep(&mut self, speeds: Speeds) -> Result<bool> {
        let (world, Report { outcome, books, .. }) = (&self.run.world, self.lagged());
        let owes = world
            .emitters
            .iter()
            .zip(&books.emitted)
            .any(|(emitter, &made)| emitter.due(self.run.frame + 1, world.frame_rate) > made);
        let driven = world.gravity_spin != 0.0 || self.scenery.has_conveyor || self.run.lifetimes().next().is_some();
        let (mut drowsiness, still_speed) = (self.run.drowsiness.clone(), self.run.steering.still_speed);
        let is_astir = |speeds: Speeds| speeds.machine > 0.0 || speeds.body > f64::from(still_speed);
        if owes || driven || is_astir(speeds) || !self.run.pulls.is_empty() {
            self.wake();
            return Ok(false);
        }
        let is_drowsy = drowsiness.as_mut().is_some_and(|drowsiness| drowsiness.observe(&outcome.tally, still_speed));
        self.run.drowsiness = drowsiness;
        if !is_drowsy {
            return Ok(false);
        }
        // The frame in flight may have started something.
        self.finish()?;
        Ok(is_calm(self.latest_tally(), still_speed) && !is_astir(self.run.speeds(&self.scenery, &self.run.books)))
    }

    pub(super) fn wake(&mut self) {
        self.run.drowsiness = self.run.drowsiness.take().map(|_| Drowsiness::default());
    }

    /// Nothing moves, so the last frame's forces and measurements still hold; but nothing happens again.
    fn sleep_on(&mut self) {
        let mut tally = self.latest_tally().clone();
        tally.ledger.truncate(self.scenery.ledger.counters as usize);
        tally
            .ledger
            .iter_mut()
            .skip(Account::Begun as usize)
            .step_by(ACCOUNT_WORDS as usize)
            .for_each(|word| *word = 0);
        self.run.frame += 1;
        self.orders.params.substeps = 0;
        self.record(0, Outcome { tally, ..Outcome::default() });
    }

    /// Makes the orders of the next frame, and counts it as taken.
    fn order(&mut self, speeds: Speeds) -> Result<Frame> {
        let turnover = self.turnover()?;
        let outcome = self.lagged().outcome.clone();
        let (mut params, mut plan, reach_grew) = self.run.steering.frame(self.run.frame + 1, &outcome, speeds);
        let (stances, machine_travel) = self.course().stances(&self.run.units, params.substeps);
        params.machine_travel = machine_travel;
        plan.allow_for_machines(machine_travel, params.h);
        (self.run.machines, self.run.frame) = (self.course().end(), self.run.frame + 1);
        Ok(Frame { params, plan, reach_grew, stances, tugs: self.run.tugs(&self.scenery), turnover })
    }

    /// The births and deaths with which the next frame begins. It also makes the storage fit them.
    fn turnover(&mut self) -> Result<Option<Arc<Turnover>>> {
        let (run, Report { outcome, books, .. }, frame) = (&self.run, self.lagged(), self.run.frame + 1);
        let mut turnover = Turnover::default();
        let first_kept = |frames: u64| {
            let known = run.birthdays.partition_point(|&(born, _)| born.saturating_add(frames) <= frame);
            known.checked_sub(1).map(|last| run.birthdays[last])
        };
        // Time is up for someone only on the anniversary of a birthday.
        if run.lifetimes().any(|frames| first_kept(frames).is_some_and(|(born, _)| born + frames == frame)) {
            let below = |frames: Option<u64>| frames.and_then(first_kept).map_or(0, |(_, id)| id);
            turnover.expired_below = run.kinds.0.iter().map(|kind| below(run.frames_of(&kind.traits))).collect();
        }
        let pose = |index: usize| {
            // A body is known as it was a frame ago.
            let doubt = self.scenery.bodies.index_of(index).map_or(0.0, |body| {
                let (speed, time) =
                    (top_speed(&self.scenery.bodies.builds[body], &books.bodies[body]), run.steering.survey.frame_time);
                2.0 * (f64::from(speed) + run.steering.gravity.length() * time) * time * run.units.length
            });
            (books.solid_kinds[index] != GONE).then(|| (self.pose_in(index, books), doubt))
        };
        let outlook = Outlook { world: &run.world, units: &run.units, frame, emitted: &books.emitted, pose: &pose };
        let births = if run.world.emitters.is_empty() { 0 } else { self.nursery.propose(&outlook, &mut turnover) };

        let most_alive = outcome.tally.get(Counter::Alive) + self.most_births + births;
        if u64::from(books.next_id) + self.most_births + births > PAST_IDS.into() {
            return Err(Error::Input(format!("the emitters have used up all {PAST_IDS} ids of a run")));
        }
        if most_alive > MOST_PARTICLES as u64 {
            return Err(Error::Input(format!(
                "the emitters would pass the limit of {MOST_PARTICLES} particles at once; add a sink or a lifetime"
            )));
        }
        let slots = u64::from(run.steering.params.count);
        if self.listed + births > slots || slots > 4 * (most_alive + LEAST_SPARE) {
            let state = self.canonical_state()?;
            let spare = if self.run.world.emitters.is_empty() { 0 } else { 3 * births + most_alive / 4 + LEAST_SPARE };
            let spare = (spare as usize).min(MOST_PARTICLES - state.discs.len()).max(births as usize);
            self.reload(self.run.clone(), state, spare, Some(self.tables()))?;
        }
        self.most_births = births;
        let happens = births > 0 || !turnover.expired_below.is_empty();
        if happens {
            self.listed = most_alive;
        }
        Ok(happens.then(|| turnover.into()))
    }

    fn submit(&mut self, frame: Frame, encoder: Option<&mut wgpu::CommandEncoder>) -> Result<()> {
        let substeps = frame.params.substeps;
        self.orders = frame;
        match &mut self.engine {
            Engine::Cpu(cpu) => {
                let outcome = cpu.run(&self.orders)?;
                self.record(substeps, outcome);
            }
            Engine::Gpu(gpu) => {
                gpu.submit_in(&self.orders, encoder)?;
                self.in_flight.push_back(substeps);
            }
        }
        Ok(())
    }

    fn collect_until(&mut self, left_in_flight: usize) -> Result<()> {
        if self.broken {
            return Err(Error::Input("this simulation has already failed, and cannot be stepped or read".into()));
        }
        if matches!(&self.engine, Engine::Gpu(gpu) if gpu.awaits_submission()) {
            return Err(Error::Input(
                "a frame has been recorded; submit its encoder and call `submitted` first".into(),
            ));
        }
        while self.in_flight.len() > left_in_flight
            && let Engine::Gpu(gpu) = &mut self.engine
        {
            let outcome = gpu.collect().inspect_err(|_| self.broken = true)?;
            let substeps = self.in_flight.pop_front().unwrap_or(0);
            self.record(substeps, outcome);
        }
        Ok(())
    }

    fn record(&mut self, substeps: u32, mut outcome: Outcome) {
        let (frame, frame_rate) = (self.run.frame - self.in_flight.len() as u64, self.run.world.frame_rate);
        self.run.books.post(&outcome.tally, &self.scenery.ledger);
        self.note_birthday(frame);
        if let Some(chronicle) = &mut self.chronicle {
            let time = |passed: f64| ((frame - 1) as f64 + passed / f64::from(substeps)) / frame_rate;
            chronicle.note(&std::mem::take(&mut outcome.records), &self.run.units, time);
        }
        if self.options.measure {
            self.measure(substeps, &outcome.tally, &self.latest_tally().clone());
        }
        self.run.reports.push_back(Report { outcome, books: self.run.books.clone(), measured: self.options.measure });
        if self.run.reports.len() > LAG as usize {
            self.run.reports.pop_front();
        }
    }

    /// Notes who has been born by the end of a frame, and forgets those too old for any lifetime to need.
    fn note_birthday(&mut self, frame: u64) {
        let (longest, next_id) = (self.run.lifetimes().max(), self.run.books.next_id);
        let birthdays = &mut self.run.birthdays;
        let Some(longest) = longest else { return };
        if birthdays.back().is_none_or(|&(_, id)| id != next_id) {
            birthdays.push_back((frame, next_id));
        }
        while birthdays.len() > 1 && birthdays[1].0.saturating_add(longest) <= frame {
            birthdays.pop_front();
        }
    }

    /// Keeps the measurement of the latest frame that has come back, if measurements are on.
    pub(super) fn measure(&mut self, substeps: u32, tally: &Tally, before: &Tally) {
        if self.options.measure {
            let frame = self.run.frame - self.in_flight.len() as u64;
            self.measurements.push(Measurement::new(frame, substeps, [tally, before], &self.run));
        }
    }
}
