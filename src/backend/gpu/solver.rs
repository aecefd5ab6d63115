//! The dispatches of a substep and of the census. See `shaders/solve/` and `shaders/watch/`.

use wgpu::Buffer;

use super::recorder::Recorder;
use super::scenery::GpuScenery;
use super::shaders::{AFTERMATH, BODY_MOVE, BODY_SEARCH, BODY_WATCH, CENSUS, GATHER, RESOLVE, WATCH};
use super::storage::{Sides, Storage};
use super::workshop::{Kernel, Workshop};
use crate::Result;
use crate::backend::report::Stage;
use crate::layout::events::Record;
use crate::layout::impacts::Candidate;
use crate::layout::params::{MOST_MATERIALS, Params, Surface};
use crate::planner::frame::Registers;
use crate::world::tables::Scenery;

/// A slot's choice and its candidate.
const NOTE_BYTES: u64 = 4 + size_of::<Candidate>() as u64;
/// Estimates of a body kernel's work, in visits. A body has one thread and a long task, so even one body takes a while.
const BODY_PASS_WORK: u64 = 1 << 17;
const BODY_WORK: u64 = 1 << 8;

pub(crate) struct Solver {
    pub gather: Kernel,
    pub resolve: Kernel,
    census: Kernel,
    /// The third pass, and the two kernels of its aftermath.
    watch: Option<(Kernel, [Kernel; 2])>,
    /// Those that touch, strike, move and count bodies; and the one that watches them.
    bodies: Option<[[Kernel; 2]; 2]>,
    watch_bodies: Option<[Kernel; 1]>,
    /// The obstacles, if rules can change them.
    changing_solids: u32,
    pub surfaces: Buffer,
    pub scenery: GpuScenery,
    /// Every slot's choice, then every slot's candidate, then the records of events. A kernel may bind only eight
    /// storage buffers, so these share one.
    pub notes: Buffer,
    count: u32,
    /// With more records than this, later substeps wait for the host to take them. None if events are off.
    pub most_records: Option<u32>,
}

impl Solver {
    pub fn new(
        workshop: &Workshop,
        params: &Params,
        scenery: &Scenery,
        registers: &Registers,
        pairs: u32,
    ) -> Result<Self> {
        let surfaces = workshop.uniform("surfaces", (MOST_MATERIALS * size_of::<Surface>()) as u64);
        workshop.write(&surfaces, &scenery.surfaces);
        let [gather] = workshop.kernels(GATHER, ["gather"])?;
        let [resolve] = workshop.kernels(RESOLVE, ["resolve"])?;
        let [census] = workshop.kernels(CENSUS, ["census"])?;
        let watch = || -> Result<_> {
            let [watch] = workshop.kernels(WATCH, ["watch"])?;
            Ok((watch, workshop.kernels(AFTERMATH, ["change_solids", "check_records"])?))
        };
        let bodies = || -> Result<_> {
            Ok([
                workshop.kernels(BODY_SEARCH, ["touch_bodies", "strike_bodies"])?,
                workshop.kernels(BODY_MOVE, ["move_bodies", "count_bodies"])?,
            ])
        };
        let features = workshop.features;
        let mut solver = Self {
            gather,
            resolve,
            census,
            watch: features.watch.then(watch).transpose()?,
            bodies: features.bodies.then(bodies).transpose()?,
            watch_bodies: (features.bodies && features.watch)
                .then(|| workshop.kernels(BODY_WATCH, ["watch_bodies"]))
                .transpose()?,
            changing_solids: if scenery.rules.change_solids { scenery.solids.len() as u32 } else { 0 },
            surfaces,
            scenery: GpuScenery::new(workshop, scenery, registers)?,
            notes: workshop.storage("candidates", NOTE_BYTES * u64::from(params.count))?,
            count: params.count,
            most_records: (params.event_layers != 0).then_some(0),
        };
        solver.make_room_for_records(workshop, pairs)?;
        Ok(solver)
    }

    /// Leaves room past the most records for all that a substep with this many pairs, its bodies and a turnover can add.
    pub fn make_room_for_records(&mut self, workshop: &Workshop, pairs: u32) -> Result<()> {
        if let Some(most) = &mut self.most_records {
            *most = pairs / 2 + 4096;
            let records = u64::from(*most) + u64::from(pairs) + u64::from(self.count) + 2 * self.scenery.grips.1 as u64;
            self.notes = workshop
                .storage("events", NOTE_BYTES * u64::from(self.count) + size_of::<Record>() as u64 * records)?;
        }
        Ok(())
    }

    fn buffers<'a>(&'a self, storage: &'a Storage, sides: Sides) -> [&'a Buffer; 8] {
        [
            &self.surfaces,
            &storage.discs[sides.discs],
            &storage.discs[1 - sides.discs],
            &storage.bounds[sides.lists],
            &storage.starts[sides.lists],
            &storage.entries[sides.lists],
            &self.notes,
            &self.scenery.buffer,
        ]
    }

    /// Runs the gather pass, the resolve pass or the census. They bind the same buffers.
    pub fn run(&self, recorder: &mut Recorder, stage: Stage, storage: &Storage, sides: Sides) {
        let kernel = match stage {
            Stage::Gather => &self.gather,
            Stage::Resolve => &self.resolve,
            _ => &self.census,
        };
        recorder.stage(stage as usize);
        recorder.expect_visits(storage.entry_capacity());
        recorder.run(kernel, &self.buffers(storage, sides), storage.count);
        if let Some([[touch, strike], [_, count]]) = &self.bodies {
            self.run_on_bodies(
                recorder,
                if stage == Stage::Gather {
                    touch
                } else if stage == Stage::Resolve {
                    strike
                } else {
                    count
                },
            );
        }
    }

    fn run_on_bodies(&self, recorder: &mut Recorder, kernel: &Kernel) {
        recorder.expect_visits(BODY_PASS_WORK + BODY_WORK * u64::from(self.scenery.bodies));
        recorder.run(kernel, &[&self.surfaces, &self.scenery.buffer, &self.notes], self.scenery.bodies);
    }

    /// Runs the third pass and moves the bodies, if there are any. The time counts as the second pass's.
    pub fn end_substep(&self, recorder: &mut Recorder, storage: &Storage, sides: Sides) {
        if let Some((watch, _)) = &self.watch {
            recorder.expect_visits(storage.entry_capacity());
            recorder.run(watch, &self.buffers(storage, sides), storage.count);
        }
        let for_bodies =
            self.watch_bodies.iter().flatten().chain(self.bodies.iter().map(|[_, [move_bodies, _]]| move_bodies));
        for_bodies.for_each(|kernel| self.run_on_bodies(recorder, kernel));
        if let Some((_, [change_solids, check_records])) = &self.watch {
            recorder.run(change_solids, &[&self.scenery.buffer], self.changing_solids);
            recorder.run_groups(check_records, &[&self.scenery.buffer], self.most_records.is_some().into());
        }
    }

    pub fn read_choices(&self, workshop: &Workshop) -> Result<(Vec<u32>, Vec<Candidate>)> {
        let count = self.count as usize;
        Ok((workshop.read(&self.notes, count)?, workshop.read_from(&self.notes, 4 * count as u64, count)?))
    }

    pub fn read_records(&self, workshop: &Workshop, records: u32) -> Result<Vec<Record>> {
        workshop.read_from(&self.notes, NOTE_BYTES * u64::from(self.count), records as usize)
    }

    pub fn bytes(&self) -> u64 {
        self.notes.size() + self.scenery.buffer.size()
    }
}
