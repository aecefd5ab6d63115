//! The GPU back end. A frame is one submission unless it is long. Only its control block and events are read back.

mod arena;
pub(crate) mod compile;
pub(crate) mod context;
pub(crate) mod control;
mod declarations;
pub(crate) mod device;
mod direct;
mod editor;
pub(crate) mod fields;
pub(crate) mod frozen;
mod interface;
mod known;
mod library;
mod links;
mod lists;
#[cfg(feature = "render")]
mod pictures;
mod pipeline_cache;
#[cfg(test)]
mod portability;
pub(crate) mod preprocess;
pub(crate) mod readback;
pub(crate) mod recorder;
pub(crate) mod scan;
mod schedule;
pub(crate) mod search;
mod selector;
pub(crate) mod shaders;
pub(crate) mod shared;
pub(crate) mod solver;
pub(crate) mod spawns;
mod storage;
#[cfg(test)]
mod tests;
#[cfg(feature = "cli")]
pub(crate) mod traffic;

use std::collections::VecDeque;

use self::context::{ComputeContext, Kernel};
use self::device::Gpu;
use self::editor::{Editor, Header};
use self::lists::GpuListBuilder;
use self::readback::{Mapping, new_stamp};
use self::recorder::{Clock, Recorder};
use self::schedule::Schedule;
use self::solver::Solver;
use self::spawns::GpuSpawns;
use self::storage::{PingPong, Storage};
use super::report::{Profile, Stage, Trace};
use super::{Backend, Setup};
use crate::Result;
use crate::layout::control::{Control, OUT_OF_ROOM, Plan};
use crate::layout::edits::Located;
use crate::layout::events::EventRecord;
use crate::layout::stats::{Counter, FrameStats};
use crate::planner::frame::{FrameInput, FrameResult};
use crate::planner::{LONG_LIST, ListPlan};
use crate::world::limits::check_pairs;
use crate::world::state::State;

/// Lists that outgrow the adapter's largest buffer keep this share of their skin. In a gas, that drops about a
/// quarter of the pairs.
const SKIN_KEPT: f32 = 0.7;
/// A skin of this many small radii adds so few pairs that narrowing it is no use.
const MIN_SKIN: f32 = 0.05;

/// A submitted frame, and how much of it is done.
struct Job {
    frame: FrameInput,
    /// The substep to start at: nonzero when resuming after a stall.
    first_substep: u32,
    /// Whether the bodies have collided in that substep once already, and their impulses on walls are in `stats`.
    is_repeat: bool,
    /// The statistics of the substeps before `first_substep`.
    stats: FrameStats,
    records: Vec<EventRecord>,
    selected: Option<Vec<Located>>,
    escapes: u32,
}

/// A job that is on the device.
struct Pending {
    job: Job,
    first_tick: u32,
    /// The ping-pong indices before each substep and the reduce pass, ahead of any rebuild. A stall resumes from them.
    ping_pongs: Vec<PingPong>,
    reply: Reply,
    /// The batch of the frame's selection, if it has one.
    batch: Option<Mapping>,
}

/// The copy of the control block that a frame sends back.
struct Reply {
    /// None until the embedding program has submitted the encoder that holds the frame.
    submission: Option<wgpu::SubmissionIndex>,
    control: Mapping,
    /// `Control::stamps` if every pass runs.
    stamps: u32,
}

pub(crate) struct GpuBackend {
    pub context: ComputeContext,
    storage: Storage,
    builder: GpuListBuilder,
    pub solver: Solver,
    stamp: Kernel,
    /// Made when a frame first spawns or expires particles.
    spawns: Option<GpuSpawns>,
    editor: Editor,
    /// The ping-pong indices as they will be once every pending frame has run.
    sides: PingPong,
    schedule: Schedule,
    /// Infinite, unless lists with a wider skin have outgrown the largest buffer.
    max_skin: f32,
    next_tick: u32,
    /// Of the frame whose uniforms and poses the device has.
    last_substeps: u32,
    pending: VecDeque<Pending>,
    done: VecDeque<FrameResult>,
    spare_staging: Vec<wgpu::Buffer>,
    pub clock: Clock,
    pub profile: Profile,
}

impl GpuBackend {
    pub fn new(gpu: &Gpu, setup: &Setup) -> Result<Self> {
        gpu.guarded(|| {
            let (force, accumulators) = (setup.force.clone(), setup.tables.accumulators.total);
            Self::in_context(ComputeContext::for_scene(gpu.clone(), setup.features, force, accumulators), setup)
        })
    }

    fn in_context(context: ComputeContext, setup: &Setup) -> Result<Self> {
        let (state, params) = (&setup.state, &setup.frame.params);
        // A first guess: the buffers grow to what the scene needs.
        let pairs = (params.count + 1024).max(state.lists.entries.len() as u32);
        let storage = Storage::new(&context, state, 2 * u64::from(pairs))?;
        let builder = GpuListBuilder::new(&context, setup, pairs)?;
        let solver = Solver::new(&context, setup, pairs)?;
        if setup.spawns {
            GpuSpawns::kernels(&context)?;
        }
        let [stamp] = context.kernels("stamp", ["stamp"])?;
        // Compile first, so that a device which only compiles, such as RADV's null device, gets every kernel.
        context.compile_kernels()?;
        context.gpu.submit_and_confirm(context.gpu.encoder())?;
        Ok(Self {
            context,
            storage,
            builder,
            solver,
            stamp,
            spawns: None,
            editor: Editor::default(),
            sides: PingPong::default(),
            schedule: Schedule::default(),
            max_skin: f32::INFINITY,
            next_tick: 0,
            last_substeps: 0,
            pending: VecDeque::new(),
            done: VecDeque::new(),
            spare_staging: Vec::new(),
            clock: Clock::Off,
            profile: Profile::default(),
        })
    }

    fn queue(&mut self, frame: &FrameInput, encoder: Option<&mut wgpu::CommandEncoder>) -> Result<()> {
        if self.next_tick > 1 << 31 {
            // Restart the ticks long before they could wrap.
            self.collect_all()?;
            self.restart_ticks();
        }
        self.editor.known = Default::default();
        let (frame, stats, records) = (frame.clone(), FrameStats::default(), Vec::new());
        self.encode(
            Job { frame, first_substep: 0, is_repeat: false, stats, records, selected: None, escapes: 0 },
            encoder,
        )
    }

    /// Waits for every frame, and keeps the results until they are collected.
    fn collect_all(&mut self) -> Result<()> {
        while !self.pending.is_empty() {
            let result = self.collect_pending()?;
            self.done.push_back(result);
        }
        Ok(())
    }

    /// Waits for the oldest frame. If it stalled, removes the cause and encodes all unfinished work again.
    fn collect_pending(&mut self) -> Result<FrameResult> {
        loop {
            let mut oldest = self.pending.pop_front().ok_or_else(|| self.context.gpu.error("the run has failed"))?;
            let control = self.read_control(oldest.reply, &mut oldest.job.stats)?;
            let Pending { mut job, first_tick, ping_pongs, batch, .. } = oldest;
            self.confirm_edits()?;
            if let Some(batch) = batch {
                job.selected = self.take_selected(self.context.gpu.read_mapped(batch, None, Header::parse)?);
                job.frame.selection.take_if(|_| job.selected.is_some());
            }
            job.records.append(&mut self.solver.read_records(&self.context, control.records)?);
            let stopped_at = control.valid_until - first_tick;
            self.profile.queued += control.queued();
            if stopped_at > job.frame.params.substeps {
                self.profile.entries = control.listed_entries.into();
                self.profile.impacts += job.stats.get(Counter::Impacts);
                self.profile.entry_bytes = 4 * self.storage.entry_words as u32;
                return Ok(FrameResult {
                    stats: job.stats,
                    longest_list: control.listed_longest,
                    escapes: job.escapes,
                    records: job.records,
                    selected: job.selected,
                    ..FrameResult::default()
                });
            }

            // A stall. No kernel has run since, so the state is intact, in the buffers that this substep would read.
            self.sides = ping_pongs[(stopped_at - job.first_substep) as usize];
            let overflowed = control.contacts_overflowed != 0;
            job.is_repeat = overflowed || (job.is_repeat && stopped_at == job.first_substep);
            if overflowed {
                // This stall comes after the substep's rebuild, if it had one, and after the bodies' sums have begun.
                let next = ping_pongs[(stopped_at - job.first_substep) as usize + 1];
                self.sides = PingPong { discs: 1 - next.discs, ..next };
                job.stats.accumulators.truncate(self.solver.first_body_sum);
            }
            // Every earlier frame finished. So unless this one's selection stopped it, its bath and spawns have run.
            let has_begun = job.frame.selection.is_none();
            (job.first_substep, job.frame.spawns) = (stopped_at, job.frame.spawns.filter(|_| !has_begun));
            job.frame.opens_bath &= !has_begun;
            job.escapes += u32::from(control.failed == 0 && control.declined == 0);
            let mut jobs = vec![job];
            while let Some(later) = self.pending.pop_front() {
                self.read_control(later.reply, &mut FrameStats::default())?;
                jobs.push(later.job);
            }
            if has_begun {
                self.recover(&control, &mut jobs)?;
            }
            self.restart_ticks();
            self.profile.stalls += 1;
            jobs.into_iter().try_for_each(|job| self.encode(job, None))?;
        }
    }

    fn restart_ticks(&mut self) {
        (self.next_tick, self.schedule) = (0, Schedule::default());
    }

    /// Removes the cause of a stall. Full event records need nothing more, as they have been read. Too many pairs, or
    /// contacts of a body, grow the buffers. A direct rebuild that declined for any other reason pauses. Otherwise the
    /// horizon of every job shrinks, for earlier rebuilds and shorter lists.
    fn recover(&mut self, control: &Control, jobs: &mut [Job]) -> Result<()> {
        if control.contacts_overflowed != 0 {
            self.solver.arena.grow_body_contacts(&self.context)?;
            return self.solver.make_room_for_records(&self.context, self.builder.pair_capacity);
        }
        if let Some(direct) = self.builder.direct.as_mut().filter(|_| control.declined != 0) {
            let pairs = control.listed_entries / 2;
            if control.declined == OUT_OF_ROOM && check_pairs(pairs.into(), self.storage.count).is_ok() {
                return self.make_room(pairs, &jobs[0].frame.plan);
            }
            direct.pause();
            return Ok(());
        }
        if self.solver.max_records.is_some_and(|most| control.records > most) && control.pairs == 0 {
            return Ok(());
        }
        let can_shorten = jobs[0].frame.plan.horizon > 0.0;
        let pair_check = check_pairs(control.pairs.into(), self.storage.count);
        if control.failed != 0 && control.pairs > self.builder.pair_capacity && (pair_check.is_ok() || !can_shorten) {
            pair_check?;
            return self.make_room(control.pairs, &jobs[0].frame.plan);
        }
        for Job { frame, .. } in jobs {
            let horizon = if control.failed == 0 { 0.5 } else { 0.25 } * frame.plan.horizon;
            frame.plan.horizon = if horizon < frame.params.h { 0.0 } else { horizon };
        }
        Ok(())
    }

    /// Grows the buffers for the pairs that `plan` gave. If they cannot grow so far, later lists get a narrower skin.
    fn make_room(&mut self, pairs: u32, plan: &ListPlan) -> Result<()> {
        let most = self.context.max_bytes() / (8 * self.storage.entry_words as u64);
        if u64::from(pairs) > most && plan.skin > MIN_SKIN * plan.small_radius {
            self.max_skin = SKIN_KEPT * plan.skin;
            return Ok(());
        }
        let capacity = (u64::from(pairs) * 5 / 4).min(most).max(pairs.into());
        self.storage.grow(&self.context, self.sides, 2 * capacity)?;
        self.solver.make_room_for_records(&self.context, capacity as u32)?;
        self.builder.grow(&self.context, capacity as u32)
    }

    fn read_control(&mut self, reply: Reply, stats: &mut FrameStats) -> Result<Control> {
        let gpu = &self.context.gpu;
        self.spare_staging.push(reply.control.buffer.clone());
        let control = gpu.read_mapped(reply.control, reply.submission, |bytes| Control::parse(bytes, stats))?;
        if control.stamps != reply.stamps {
            return Err(gpu.dropped_work());
        }
        control.check_loops(gpu).map(|()| control)
    }

    fn set_frame(&mut self, frame: &FrameInput, first_tick: u32, repeated_tick: u32, stamp: u32) -> Result<()> {
        self.solver.choose_kernels(&self.context.gpu, frame.params.frame);
        let plan = Plan {
            is_lean: self.solver.is_lean.into(),
            first_tick,
            repeated_tick,
            stamp,
            skin: frame.plan.skin,
            horizon: frame.plan.horizon,
            longest_allowed: if frame.plan.horizon > 0.0 { 4 * LONG_LIST } else { u32::MAX },
            machine_room: frame.plan.machine_room,
            max_records: self.solver.max_records.unwrap_or(0),
            ..Plan::for_search(&frame.plan.domain(&frame.params), self.builder.pair_capacity)
        };
        self.context.set_frame(&frame.params, &plan);
        self.last_substeps = frame.params.substeps;
        self.solver.arena.set_frame(&self.context, frame)
    }

    fn encode(&mut self, mut job: Job, mut encoder: Option<&mut wgpu::CommandEncoder>) -> Result<()> {
        job.frame.plan.limit_skin(self.max_skin, job.frame.params.h);
        let (frame, first_tick) = (&job.frame, self.next_tick);
        let substeps = frame.params.substeps;
        if first_tick == 0 {
            self.context.resume_at(job.first_substep);
        }
        if frame.reach_grew || frame.spawns.is_some() {
            self.schedule = Schedule::default();
        }
        let stamp = new_stamp();
        self.set_frame(frame, first_tick, if job.is_repeat { first_tick + job.first_substep + 1 } else { 0 }, stamp)?;
        if let Some(spawns) = &frame.spawns {
            GpuSpawns::prepare(&mut self.spawns, &self.context, spawns)?;
        }
        let selector = frame.selection.as_ref().map(|selection| self.selector(selection)).transpose()?;
        let mut recorder = Recorder::new(&self.context, self.clock);
        recorder.end_passes_with(&self.stamp);
        encoder.iter_mut().for_each(|encoder| recorder.swap_encoder(encoder));
        recorder.encoder().clear_buffer(&self.context.control, std::mem::offset_of!(Control, records) as u64, None);
        let batch = selector.map(|selector| selector.record(&mut recorder));
        if frame.opens_bath {
            self.solver.open_bath(&mut recorder, &self.storage, self.sides);
        }
        if let Some((kernels, spawns)) = self.spawns.as_ref().zip(frame.spawns.as_ref()) {
            recorder.stage(Stage::Lists as usize);
            kernels.run(&mut recorder, spawns, &self.solver, &self.storage, self.sides);
        }

        let mut ping_pongs = Vec::new();
        for substep in job.first_substep..=substeps {
            ping_pongs.push(self.sides);
            recorder.substep(substep);
            if self.schedule.is_due(frame) {
                recorder.stage(Stage::Lists as usize);
                let buffers = (&self.storage, &self.solver.arena);
                self.sides = self.builder.rebuild(&mut recorder, frame, buffers, self.sides, &mut self.profile);
                self.solver.locate_links(&mut recorder, &self.storage, self.sides);
                self.schedule = Schedule::fresh(frame);
            }
            if substep == substeps {
                self.solver.run(&mut recorder, Stage::Reduce, &self.storage, self.sides);
            } else {
                self.solver.run(&mut recorder, Stage::Gather, &self.storage, self.sides);
                self.solver.run(&mut recorder, Stage::Resolve, &self.storage, self.sides);
                self.solver.end_substep(&mut recorder, &self.storage, self.sides);
                self.sides.discs = 1 - self.sides.discs;
                self.schedule.take_substep(frame);
                self.profile.substeps += 1;
            }
        }

        let control_bytes = self.context.control.size();
        let staging = self.spare_staging.pop().unwrap_or_else(|| self.context.staging(control_bytes));
        recorder.encoder().copy_buffer_to_buffer(&self.context.control, 0, &staging, 0, control_bytes);
        self.profile.dispatches += recorder.dispatches;
        self.profile.submissions += recorder.submissions + 1;
        let stamps = stamp.wrapping_mul(recorder.passes);
        let control = Mapping::on_submit(recorder.encoder(), &staging);
        let submission = if let Some(encoder) = encoder {
            recorder.swap_encoder(encoder);
            None
        } else {
            let (submission, encoding) = recorder.submit_encoded(&mut self.profile.seconds)?;
            self.profile.encode_seconds += encoding.as_secs_f64();
            Some(submission)
        };
        self.next_tick += substeps + 1;
        self.pending.push_back(Pending {
            job,
            first_tick,
            ping_pongs,
            reply: Reply { submission, control, stamps },
            batch,
        });
        Ok(())
    }

    /// Rebuilds the lists and runs one substep, keeping what each stage wrote. No frame may be queued.
    fn trace_substep(&mut self, frame: &FrameInput, substep: u32) -> Result<Trace> {
        self.submit(&frame.listing_at(substep), None)?;
        self.collect()?;
        let listed = self.copy_state(self.sides)?;

        self.set_frame(frame, self.next_tick, 0, 0)?;
        let written = PingPong { discs: 1 - self.sides.discs, ..self.sides };
        let run = |stage| {
            let mut recorder = Recorder::new(&self.context, Clock::Off);
            recorder.substep(substep);
            match stage {
                Some(stage) => self.solver.run(&mut recorder, stage, &self.storage, self.sides),
                None => self.solver.end_substep(&mut recorder, &self.storage, self.sides),
            }
            recorder.submit(&mut [])?;
            self.copy_state(written)
        };
        let (gathered, resolved, watched) = (run(Some(Stage::Gather))?, run(Some(Stage::Resolve))?, run(None)?);
        self.sides = written;
        self.restart_ticks();
        let (choices, candidates) = self.solver.read_choices(&self.context)?;
        Ok(Trace { listed, gathered, choices, candidates, resolved, watched })
    }

    fn copy_state(&self, current: PingPong) -> Result<State> {
        let columns = self.solver.arena.read_columns(&self.context, self.storage.count as usize)?;
        Ok(State { columns, links: self.read_links()?, ..self.storage.read(&self.context, current)? })
    }

    /// The particles as the latest queued frame leaves them.
    pub fn discs(&self) -> &wgpu::Buffer {
        &self.storage.discs[self.sides.discs]
    }

    /// The particles' bounds, which hold their ids.
    pub fn bounds(&self) -> &wgpu::Buffer {
        &self.storage.bounds[self.sides.lists]
    }
}
