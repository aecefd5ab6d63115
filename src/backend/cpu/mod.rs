//! The CPU back end and reference. Each stage is the twin of the shader of the same name, and gives the same bits.

mod adjacency;
mod arc;
pub(crate) mod body;
mod boundary_lists;
mod bridge;
mod chunk;
mod chunk_lists;
mod claims;
mod confine;
pub(crate) mod contact;
mod contact_status;
mod discs;
mod editor;
pub(crate) mod events;
pub(crate) mod forces;
mod gather;
pub(crate) mod link;
mod lists;
pub(crate) mod motion;
mod movers;
mod narrow_phase;
pub(crate) mod nearby;
mod overlaps;
mod pair_list;
mod passes;
mod patch;
pub(crate) mod primitive;
mod promote;
mod proximity;
pub(crate) mod reading;
mod reduce;
mod relist;
mod resolve;
mod seam;
mod sensor;
mod servo;
mod spawns;
mod spring;
mod stir;
mod substep;
mod sweep;
#[cfg(all(test, feature = "cli"))]
mod tests;
mod touches;
mod trajectory;
mod virial;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use self::body::Sums;
use self::chunk::{ChunkCandidates, TaskScratch};
use self::chunk_lists::ChunkLists;
use self::claims::Claims;
use self::link::Links;
use self::lists::ListBuilder;
use self::pair_list::Extras;
use self::substep::{Substep, count_wall_impulse};
use super::edits::Edits;
use super::index::{ChunkTree, Index, tree_of};
use super::report::{Profile, Trace};
use super::tasks::{CHUNK, allocated_bytes};
use super::{Backend, Rewrite, Setup, Slots};
use crate::Result;
use crate::common::parallel::*;
use crate::geometry::tree::Corners;
use crate::layout::bodies::{BodyContact, BodyState};
use crate::layout::columns::Columns;
use crate::layout::edits::{Located, Selection, Touch};
use crate::layout::impacts::{Candidate, NOBODY};
use crate::layout::links::LinkState;
use crate::layout::lists::Entry;
use crate::layout::params::Params;
use crate::layout::particle::{Bound, Disc};
use crate::layout::stats::Counter;
use crate::math::lanes::InstructionSet;
use crate::planner::frame::{FrameInput, FrameResult, SolverState};
use crate::world::state::{ListSource, State};
use crate::world::tables::SceneTables;
use crate::world::view::View;

/// The state, as the CPU keeps it.
pub(crate) struct Storage {
    discs: Vec<Disc>,
    bounds: Vec<Bound>,
    /// One for each chunk.
    lists: Vec<ChunkLists>,
    /// The box round each chunk's bounds, and the tree of them, which is built only if a query asks.
    boxes: Vec<Corners>,
    tree: OnceLock<ChunkTree>,
    columns: Columns,
    /// Filled at each rebuild of the lists, and only in a scene with a column that needs it.
    slot_of_id: HashMap<u32, u32>,
    links: Links,
}

impl ListSource for Storage {
    fn append(&self, slot: usize, list: &mut Vec<Entry>) {
        self.lists[slot / CHUNK].append_entries(slot, &self.bounds, list);
    }
}

pub(crate) struct CpuBackend {
    storage: Storage,
    tables: Arc<SceneTables>,
    pub solver_state: SolverState,
    /// What acts on each body, and then on each servo, in a substep.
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
    /// 1 for each slot that does not doze in this substep, and that did not in the last one.
    awake: Vec<u8>,
    were_awake: Vec<u8>,
    /// Whether particles could doze in the last substep, and the lists have not been rebuilt since.
    knows_awake: bool,
    chunk_candidates: Vec<ChunkCandidates>,
    scratch: Vec<TaskScratch>,
    builder: ListBuilder,
    /// The skin of the current lists. None if they are stale, as when a particle has left its bound.
    skin: Option<f32>,
    /// How much farther machines may go before the lists are stale.
    machine_room: f32,
    /// The slots that edits have changed since the lists were last right.
    edited: Vec<u32>,
    /// Whether every velocity has been rewritten since the last frame.
    is_steered: bool,
    /// Whether a frame may have removed particles that the lists still have.
    lists_the_gone: bool,
    /// Rebuilds since the state was loaded. It comes in order of id, and the first rebuild sorts it by cell.
    rebuilds: u64,
    /// Tests change this, to compare instruction sets.
    pub instruction_set: InstructionSet,
    pub profile: Profile,
    /// The last frame's result, until it is collected.
    result: Option<FrameResult>,
}

impl CpuBackend {
    pub fn new(Setup { state, tables, links, solver_state, features, broad_phase, .. }: Setup) -> Self {
        let (detects_events, search) = (features.events, broad_phase.on_cpu.strategy.on_cpu());
        let (count, chunks) = (state.discs.len(), state.discs.len().div_ceil(CHUNK));
        let extras = Extras { friction: tables.has_friction, events: detects_events };
        let lists = ChunkLists::all_of(&state, extras);
        let mut backend = Self {
            storage: Storage {
                discs: state.discs,
                bounds: state.bounds,
                lists,
                boxes: vec![Corners::default(); chunks],
                tree: OnceLock::new(),
                columns: state.columns,
                slot_of_id: HashMap::new(),
                links: Links::new(links, state.links, chunks),
            },
            sums: Vec::new(),
            next_body_contacts: Vec::new(),
            scratch: Vec::new(),
            claims: Claims::default(),
            tables: Arc::default(),
            solver_state: SolverState::default(),
            detects_events,
            next: vec![Disc::default(); count],
            choices: vec![NOBODY; count],
            awake: vec![0; count],
            were_awake: vec![0; count],
            knows_awake: false,
            chunk_candidates: (0..chunks).map(|_| ChunkCandidates::default()).collect(),
            builder: ListBuilder::new(search, extras),
            skin: None,
            machine_room: 0.0,
            edited: Vec::new(),
            is_steered: false,
            lists_the_gone: false,
            rebuilds: 0,
            instruction_set: InstructionSet::best(),
            profile: Profile::default(),
            result: None,
        };
        backend.set_tables(tables, solver_state);
        backend
    }

    fn set_tables(&mut self, tables: Arc<SceneTables>, solver_state: SolverState) {
        let bodies = solver_state.bodies.len();
        self.sums = (0..bodies + solver_state.servos.len()).map(|_| Sums::default()).collect();
        self.next_body_contacts = vec![Vec::new(); bodies];
        self.scratch.resize_with(self.storage.lists.len().max(body::tasks_for(bodies)), TaskScratch::default);
        self.claims = Claims::new(&tables, self.storage.discs.len());
        (self.tables, self.solver_state, self.skin) = (tables, solver_state, None);
    }

    fn run(&mut self, frame: &FrameInput) -> Result<FrameResult> {
        // Rebuild if particles now reach farther, or if the skin has shrunk enough to make the lists needlessly long.
        self.skin = self.skin.filter(|&skin| !frame.reach_grew && frame.plan.skin > 0.7 * skin);
        if frame.opens_bath {
            self.open_bath(frame);
        }
        if let Some(spawns) = &frame.spawns {
            self.spawn(&frame.params, spawns);
        }
        self.mend_lists(frame);
        self.check_steered(frame);
        for index in 0..frame.params.substeps {
            let frame = &*frame.during(index);
            self.refresh_lists(frame, index)?;
            self.gather(frame, index);
            self.resolve(frame, index);
            self.detect_events(frame, index);
            self.end_substep(frame, index);
        }
        self.refresh_lists(frame, frame.params.substeps)?;
        let records = self.scratch.iter_mut().flat_map(|scratch| scratch.records.drain(..)).collect();
        let stats = self.reduce(frame);
        self.lists_the_gone |= stats.get(Counter::Removed) > 0;
        Ok(FrameResult {
            stats,
            longest_list: self.storage.lists.iter().map(ChunkLists::longest).max().unwrap_or(0),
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
            self.storage.append(slot, &mut state.lists.entries);
            state.push(disc, bound.id);
        }
        State { columns: self.storage.columns.clone(), links: self.storage.links.states(), ..state }
    }
}

/// What the CPU back end runs on, for people to read.
pub(crate) fn describe() -> String {
    let threads = current_num_threads();
    format!("CPU, {threads} thread{}", if threads == 1 { "" } else { "s" })
}

impl Backend for CpuBackend {
    fn describe(&self) -> String {
        describe()
    }

    fn reload(&self, setup: Setup) -> Result<Box<dyn Backend>> {
        Ok(Box::new(Self { profile: self.profile, instruction_set: self.instruction_set, ..Self::new(setup) }))
    }

    fn submit(&mut self, frame: &FrameInput, _: Option<&mut wgpu::CommandEncoder>) -> Result<()> {
        // Run the frame inside the pool. There a parallel pass is a push onto a queue; outside, this thread would
        // sleep.
        let result = if self.scratch.len() > 1 { scope(|_| self.run(frame)) } else { self.run(frame) };
        result.map(|result| self.result = Some(result))
    }

    fn is_asynchronous(&self) -> bool {
        false
    }

    fn collect(&mut self) -> Result<FrameResult> {
        Ok(self.result.take().expect("a frame is submitted before it is collected"))
    }

    fn can_apply_fields(&self, _: &Params) -> bool {
        true
    }

    fn read_state(&self, read: &mut dyn FnMut(View)) -> Result<()> {
        let Storage { discs, bounds, columns, .. } = &self.storage;
        read(View { discs, bounds, lists: &self.storage, columns, links: &self.storage.links.states() });
        Ok(())
    }

    fn read_slots(&self) -> Result<Slots<'_>> {
        Ok((self.storage.discs[..].into(), self.storage.bounds[..].into()))
    }

    fn find(&mut self, ids: &[u32]) -> Result<Vec<Located>> {
        Ok(self.storage.find(ids))
    }

    fn column_names(&self) -> Vec<&'static str> {
        self.storage.columns.keys().copied().collect()
    }

    fn edit(&mut self, params: &Params, edits: &Edits) -> Result<()> {
        self.apply(params, edits);
        Ok(())
    }

    fn rewrite(&mut self, rewrite: &mut Rewrite) -> Result<()> {
        if rewrite(&self.storage.discs, &self.storage.bounds, &mut self.next) {
            std::mem::swap(&mut self.storage.discs, &mut self.next);
            (self.is_steered, self.knows_awake) = (true, false);
        }
        Ok(())
    }

    fn set_bodies(&mut self, bodies: &[BodyState]) -> Result<()> {
        (self.solver_state.bodies, self.skin) = (bodies.into(), None);
        Ok(())
    }

    fn touches(&mut self) -> Result<Vec<Touch>> {
        Ok(self.storage.touches())
    }

    fn retable(&mut self, tables: Arc<SceneTables>, solver_state: SolverState, touches: &[Touch]) -> Result<()> {
        self.storage.restore_touches(touches, self.builder.extras);
        self.set_tables(tables, solver_state);
        Ok(())
    }

    fn select(&mut self, _: &Params, _: &Selection, read: &mut dyn FnMut(Index)) -> Result<()> {
        let Storage { discs, bounds, boxes, tree, .. } = &self.storage;
        read(Index { discs, bounds, chunks: tree.get_or_init(|| tree_of(boxes.iter().copied())) });
        Ok(())
    }

    fn read_links(&self) -> Result<Vec<LinkState>> {
        Ok(self.storage.links.states())
    }

    fn cut_links(&mut self, indices: &[u32]) -> Result<()> {
        indices.iter().for_each(|&index| self.storage.links.cut(index));
        self.skin = None;
        Ok(())
    }

    fn read_body_contacts(&self) -> Result<Vec<Vec<BodyContact>>> {
        Ok(self.solver_state.body_contacts.clone())
    }

    fn trace(&mut self, frame: &FrameInput, index: u32) -> Result<Trace> {
        let frame = &*frame.during(index);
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
        let Storage { discs, bounds, lists, columns, .. } = &self.storage;
        let scratches =
            self.scratch.iter().map(|scratch| size_of_val(&*scratch.stats.words) + allocated_bytes(&scratch.results));
        let bytes = allocated_bytes(discs)
            + columns.values().map(allocated_bytes).sum::<usize>()
            + allocated_bytes(bounds)
            + lists.iter().map(ChunkLists::bytes).sum::<usize>()
            + 2 * allocated_bytes(&self.awake)
            + allocated_bytes(&self.next)
            + allocated_bytes(&self.choices)
            + self
                .chunk_candidates
                .iter()
                .map(|chunk_candidates| size_of_val(chunk_candidates) + allocated_bytes(&chunk_candidates.candidates))
                .sum::<usize>()
            + scratches.sum::<usize>()
            + self.storage.links.bytes()
            + self.builder.bytes();
        bytes as u64
    }
}
