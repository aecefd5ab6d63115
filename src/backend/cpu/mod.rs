//! The CPU back end and reference. Each stage is the twin of the shader of the same name, and gives the same bits.

mod arc;
pub(crate) mod body;
mod chunk;
mod claims;
mod confine;
pub(crate) mod contact;
mod contact_status;
pub(crate) mod events;
pub(crate) mod forces;
pub(crate) mod gather;
mod lists;
pub(crate) mod motion;
mod movers;
mod narrow_phase;
pub(crate) mod nearby;
mod passes;
mod patch;
pub(crate) mod primitive;
pub(crate) mod reading;
pub(crate) mod reduce;
mod resolve;
mod rows;
mod sensor;
#[cfg(target_arch = "x86_64")]
mod simd;
mod spawns;
mod substep;
mod sweep;
mod trajectory;

use std::collections::HashMap;
use std::sync::Arc;

use self::body::Sums;
use self::chunk::{ChunkCandidates, TaskScratch};
use self::claims::Claims;
use self::lists::ListBuilder;
use self::rows::Rows;
use self::substep::{Substep, count_wall_impulse};
use super::report::{Profile, Trace};
use super::tasks::{CHUNK, allocated_bytes};
use super::{Backend, Setup, Slots};
use crate::Result;
use crate::layout::bodies::BodyContact;
use crate::layout::columns::Columns;
use crate::layout::impacts::{Candidate, NOBODY};
use crate::layout::params::Surface;
use crate::layout::particle::{Bound, Disc};
use crate::planner::frame::{FrameInput, FrameResult, SolverState};
use crate::world::state::State;
use crate::world::tables::SceneTables;
use crate::world::view::View;

/// Runs scalar code compiled for AVX2, if the processor has it. Only code inlined into `work` is compiled that way.
#[inline]
fn with_simd<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    return simd::run(work);
    #[cfg(not(target_arch = "x86_64"))]
    work()
}

/// The state, as the CPU keeps it.
pub(crate) struct Storage {
    discs: Vec<Disc>,
    bounds: Vec<Bound>,
    rows: Rows,
    columns: Columns,
    /// Filled at each rebuild of the lists, and only in a scene with columns.
    slot_of_id: HashMap<u32, u32>,
}

pub(crate) struct CpuBackend {
    storage: Storage,
    tables: Arc<SceneTables>,
    pub solver_state: SolverState,
    /// What acts on each body in a substep.
    sums: Vec<Sums>,
    /// Where a substep writes its body contacts.
    next_body_contacts: Vec<Vec<BodyContact>>,
    /// Whether event detection follows gather and resolve in each substep.
    detects_events: bool,
    claims: Claims,
    /// Where a substep writes its particles.
    next: Vec<Disc>,
    /// Each slot's choice: the partner of its candidate impact, with flags, or [`NOBODY`].
    choices: Vec<u32>,
    chunk_candidates: Vec<ChunkCandidates>,
    scratch: Vec<TaskScratch>,
    builder: ListBuilder,
    /// The skin of the current lists. None if they are stale, as when a particle has left its bound.
    skin: Option<f32>,
    /// How much farther machines may go before the lists are stale.
    machine_room: f32,
    /// Whether gather uses SIMD where the processor has it. Tests turn it off to compare with the scalar code.
    pub simd: bool,
    pub profile: Profile,
    /// The last frame's result, until it is collected.
    result: Option<FrameResult>,
}

impl CpuBackend {
    pub fn new(Setup { state, tables, solver_state, features, broad_phase, .. }: Setup) -> Self {
        let (detects_events, search) = (features.events, broad_phase.on_cpu());
        let (count, chunks) = (state.discs.len(), state.discs.len().div_ceil(CHUNK));
        let rows = Rows::new(&state.lists, tables.surfaces.iter().any(Surface::has_friction), detects_events);
        Self {
            storage: Storage {
                discs: state.discs,
                bounds: state.bounds,
                rows,
                columns: state.columns,
                slot_of_id: HashMap::new(),
            },
            sums: solver_state.bodies.iter().map(|_| Sums::default()).collect(),
            next_body_contacts: vec![Vec::new(); solver_state.body_contacts.len()],
            scratch: (0..chunks.max(body::tasks_for(solver_state.bodies.len())))
                .map(|_| TaskScratch::default())
                .collect(),
            claims: Claims::new(&tables, count),
            tables,
            solver_state,
            detects_events,
            next: vec![Disc::default(); count],
            choices: vec![NOBODY; count],
            chunk_candidates: (0..chunks).map(|_| ChunkCandidates::default()).collect(),
            builder: ListBuilder::new(search),
            skin: None,
            machine_room: 0.0,
            simd: true,
            profile: Profile::default(),
            result: None,
        }
    }

    fn run(&mut self, frame: &FrameInput) -> Result<FrameResult> {
        // Rebuild if particles now reach farther, or if the skin has shrunk enough to make the lists needlessly long.
        self.skin = self.skin.filter(|&skin| !frame.reach_grew && frame.plan.skin > 0.7 * skin);
        if let Some(spawns) = &frame.spawns {
            self.spawn(&frame.params, spawns);
        }
        for index in 0..frame.params.substeps {
            self.refresh_lists(frame, index)?;
            self.gather(frame, index);
            self.resolve(frame, index);
            self.detect_events(frame, index);
            self.end_substep(frame, index);
        }
        self.refresh_lists(frame, frame.params.substeps)?;
        let records = self.scratch.iter_mut().flat_map(|scratch| scratch.records.drain(..)).collect();
        Ok(FrameResult {
            stats: self.reduce(frame),
            longest_list: self.storage.rows.longest(),
            records,
            ..FrameResult::default()
        })
    }

    #[cfg(test)]
    pub fn slot_of(&self, id: u32) -> Option<u32> {
        self.storage.slot_of_id.get(&id).copied()
    }

    /// A copy of the state, slot for slot, with these particles.
    fn copy_with(&self, discs: &[Disc]) -> State {
        let mut state = State::default();
        for (slot, (&disc, bound)) in discs.iter().zip(&self.storage.bounds).enumerate() {
            state.lists.entries.extend(self.storage.rows.entries_of(slot));
            state.push(disc, bound.id);
        }
        State { columns: self.storage.columns.clone(), ..state }
    }
}

/// What the CPU back end runs on, for people to read.
pub(crate) fn describe() -> String {
    let threads = rayon::current_num_threads();
    format!("CPU, {threads} thread{}", if threads == 1 { "" } else { "s" })
}

impl Backend for CpuBackend {
    fn describe(&self) -> String {
        describe()
    }

    fn reload(&self, setup: Setup) -> Result<Box<dyn Backend>> {
        Ok(Box::new(Self { profile: self.profile, simd: self.simd, ..Self::new(setup) }))
    }

    fn submit(&mut self, frame: &FrameInput, _: Option<&mut wgpu::CommandEncoder>) -> Result<()> {
        // Run the frame inside the pool. There a parallel pass is a push onto a queue; outside, this thread would
        // sleep.
        let result = if self.scratch.len() > 1 { rayon::scope(|_| self.run(frame)) } else { self.run(frame) };
        result.map(|result| self.result = Some(result))
    }

    fn is_asynchronous(&self) -> bool {
        false
    }

    fn collect(&mut self) -> Result<FrameResult> {
        Ok(self.result.take().expect("a frame is submitted before it is collected"))
    }

    fn can_apply_fields(&self) -> bool {
        true
    }

    fn read_state(&self, read: &mut dyn FnMut(View)) -> Result<()> {
        let Storage { discs, bounds, rows, columns, .. } = &self.storage;
        read(View { discs, bounds, lists: rows, columns });
        Ok(())
    }

    fn read_slots(&self) -> Result<Slots<'_>> {
        Ok((self.storage.discs[..].into(), self.storage.bounds[..].into()))
    }

    fn read_body_contacts(&self) -> Result<Vec<Vec<BodyContact>>> {
        Ok(self.solver_state.body_contacts.clone())
    }

    fn trace(&mut self, frame: &FrameInput, index: u32) -> Result<Trace> {
        self.skin = None;
        self.refresh_lists(frame, index)?;
        let listed = self.copy_with(&self.storage.discs);
        self.gather(frame, index);
        let gathered = self.copy_with(&self.next);
        self.resolve(frame, index);
        let resolved = self.copy_with(&self.next);
        self.detect_events(frame, index);
        self.end_substep(frame, index);
        let mut candidates = vec![Candidate::default(); self.choices.len()];
        for &(slot, candidate) in self.chunk_candidates.iter().flat_map(|chunk_candidates| &chunk_candidates.candidates)
        {
            candidates[slot as usize] = candidate;
        }
        let watched = self.copy_with(&self.storage.discs);
        Ok(Trace { listed, gathered, choices: self.choices.clone(), candidates, resolved, watched })
    }

    /// The CPU always times its stages.
    fn time_stages(&mut self, _: bool) -> Result<&'static str> {
        Ok("wall clock")
    }

    fn profile(&self) -> Profile {
        self.profile
    }

    fn bytes(&self) -> u64 {
        let Storage { discs, bounds, rows, columns, .. } = &self.storage;
        let scratches =
            self.scratch.iter().map(|scratch| size_of_val(&*scratch.stats.words) + allocated_bytes(&scratch.results));
        let bytes = allocated_bytes(discs)
            + columns.values().map(allocated_bytes).sum::<usize>()
            + allocated_bytes(bounds)
            + rows.bytes()
            + allocated_bytes(&self.next)
            + allocated_bytes(&self.choices)
            + self
                .chunk_candidates
                .iter()
                .map(|chunk_candidates| size_of_val(chunk_candidates) + allocated_bytes(&chunk_candidates.candidates))
                .sum::<usize>()
            + scratches.sum::<usize>()
            + self.builder.bytes();
        bytes as u64
    }
}
