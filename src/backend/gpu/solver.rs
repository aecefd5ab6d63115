//! The dispatches of a substep and of the reduce pass. See `shaders/solve/`, `shaders/events/` and `shaders/body/`.

use wgpu::Buffer;

use super::arena::Arena;
use super::context::{ComputeContext, Kernel};
use super::recorder::Recorder;
use super::storage::{PingPong, Storage};
use crate::Result;
use crate::backend::Setup;
use crate::backend::report::Stage;
use crate::layout::arena::{BODY_STATE, OLD_CONTACT};
use crate::layout::events::EventRecord;
use crate::layout::impacts::{Candidate, NOTE_WORDS};
use crate::layout::params::{MAX_MATERIALS, Surface};

/// The bytes of a slot's candidate impact and of its choice, the word that the resolve pass reads first.
const NOTE_BYTES: u64 = 4 * NOTE_WORDS as u64;
/// A body kernel's estimated work, in visits: per pass, as even one body's thread runs long, and per body.
const BODY_PASS_WORK: u64 = 1 << 17;
const BODY_WORK: u64 = 1 << 8;

pub(crate) struct Solver {
    pub gather: Kernel,
    pub resolve: Kernel,
    reduce: Kernel,
    /// Event detection, and the two kernels that follow it: `change_colliders` and `check_records`.
    events: Option<(Kernel, [Kernel; 2])>,
    /// The body kernels: `[[collide, resolve impacts], [move, reduce]]`.
    bodies: Option<[[Kernel; 2]; 2]>,
    detect_body_events: Option<[Kernel; 1]>,
    /// The number of colliders if rules can change them, and otherwise zero.
    changing_colliders: u32,
    pub surfaces: Buffer,
    pub arena: Arena,
    /// Every slot's choice, then every slot's candidate, then the records of events. A kernel may bind only eight
    /// storage buffers, so these share one.
    pub notes: Buffer,
    count: u32,
    /// With more records than this, later substeps wait for the host to take them. None if events are off.
    pub max_records: Option<u32>,
}

impl Solver {
    pub fn new(context: &ComputeContext, setup: &Setup, pairs: u32) -> Result<Self> {
        let (params, tables) = (&setup.frame.params, &*setup.tables);
        let surfaces = context.uniform("surfaces", (MAX_MATERIALS * size_of::<Surface>()) as u64);
        context.write(&surfaces, &tables.surfaces);
        let [gather] = context.kernels("solve/gather", ["gather"])?;
        let [resolve] = context.kernels("solve/resolve", ["resolve"])?;
        let [reduce] = context.kernels("solve/reduce", ["reduce"])?;
        let events = || -> Result<_> {
            let [detect] = context.kernels("events/detect", ["detect_events"])?;
            Ok((detect, context.kernels("events/finish", ["change_colliders", "check_records"])?))
        };
        let bodies = || -> Result<_> {
            Ok([
                context.kernels("body/search", ["collide_bodies", "resolve_body_impacts"])?,
                context.kernels("body/move", ["move_bodies", "reduce_bodies"])?,
            ])
        };
        let features = context.features;
        let mut solver = Self {
            gather,
            resolve,
            reduce,
            events: features.events.then(events).transpose()?,
            bodies: features.bodies.then(bodies).transpose()?,
            detect_body_events: (features.bodies && features.events)
                .then(|| context.kernels("body/events", ["detect_body_events"]))
                .transpose()?,
            changing_colliders: if tables.rules.change_colliders { tables.colliders.len() as u32 } else { 0 },
            surfaces,
            arena: Arena::new(context, setup)?,
            notes: context.storage("candidates", NOTE_BYTES * u64::from(params.count))?,
            count: params.count,
            max_records: (params.event_layers != 0).then_some(0),
        };
        solver.make_room_for_records(context, pairs)?;
        Ok(solver)
    }

    /// Sets `max_records`, and sizes `notes` for that many plus one substep's pairs, body contacts and expiries.
    pub fn make_room_for_records(&mut self, context: &ComputeContext, pairs: u32) -> Result<()> {
        if let Some(max_records) = &mut self.max_records {
            *max_records = pairs / 2 + 4096;
            let records = u64::from(*max_records)
                + u64::from(pairs)
                + u64::from(self.count)
                + 2 * u64::from(self.arena.count(OLD_CONTACT));
            self.notes = context
                .storage("events", NOTE_BYTES * u64::from(self.count) + size_of::<EventRecord>() as u64 * records)?;
        }
        Ok(())
    }

    fn buffers<'a>(&'a self, storage: &'a Storage, current: PingPong) -> [&'a Buffer; 8] {
        [
            &self.surfaces,
            &storage.discs[current.discs],
            &storage.discs[1 - current.discs],
            &storage.bounds[current.lists],
            &storage.starts[current.lists],
            &storage.entries[current.lists],
            &self.notes,
            &self.arena.buffer,
        ]
    }

    /// Runs the gather, resolve or reduce pass, which bind the same buffers, and then the matching body kernel.
    pub fn run(&self, recorder: &mut Recorder, stage: Stage, storage: &Storage, current: PingPong) {
        let kernel = match stage {
            Stage::Gather => &self.gather,
            Stage::Resolve => &self.resolve,
            _ => &self.reduce,
        };
        recorder.stage(stage as usize);
        recorder.expect_visits(storage.entry_capacity());
        recorder.run(kernel, &self.buffers(storage, current), storage.count);
        if let Some([[collide, resolve], [_, reduce]]) = &self.bodies {
            let kernel = match stage {
                Stage::Gather => collide,
                Stage::Resolve => resolve,
                _ => reduce,
            };
            self.run_on_bodies(recorder, kernel);
        }
    }

    fn run_on_bodies(&self, recorder: &mut Recorder, kernel: &Kernel) {
        recorder.expect_visits(BODY_PASS_WORK + BODY_WORK * u64::from(self.arena.count(BODY_STATE)));
        recorder.run(kernel, &[&self.surfaces, &self.arena.buffer, &self.notes], self.arena.count(BODY_STATE));
    }

    /// Detects events and moves the bodies, if the scene has any. The time counts towards the resolve stage.
    pub fn end_substep(&self, recorder: &mut Recorder, storage: &Storage, current: PingPong) {
        if let Some((detect, _)) = &self.events {
            recorder.expect_visits(storage.entry_capacity());
            recorder.run(detect, &self.buffers(storage, current), storage.count);
        }
        let for_bodies =
            self.detect_body_events.iter().flatten().chain(self.bodies.iter().map(|[_, [move_bodies, _]]| move_bodies));
        for_bodies.for_each(|kernel| self.run_on_bodies(recorder, kernel));
        if let Some((_, [change_colliders, check_records])) = &self.events {
            recorder.run(change_colliders, &[&self.arena.buffer], self.changing_colliders);
            recorder.run_groups(check_records, &[&self.arena.buffer], self.max_records.is_some().into());
        }
    }

    pub fn read_choices(&self, context: &ComputeContext) -> Result<(Vec<u32>, Vec<Candidate>)> {
        let count = self.count as usize;
        Ok((context.read(&self.notes, count)?, context.read_from(&self.notes, 4 * count as u64, count)?))
    }

    pub fn read_records(&self, context: &ComputeContext, records: u32) -> Result<Vec<EventRecord>> {
        context.read_from(&self.notes, NOTE_BYTES * u64::from(self.count), records as usize)
    }

    pub fn bytes(&self) -> u64 {
        self.notes.size() + self.arena.buffer.size()
    }
}
