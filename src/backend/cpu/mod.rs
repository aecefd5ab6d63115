//! The CPU back end and reference. Each stage is the twin of the shader of the same name, and gives the same bits.

pub(crate) mod body;
pub(crate) mod census;
mod chunk;
mod confine;
pub(crate) mod contact;
pub(crate) mod feature;
mod flight;
pub(crate) mod forces;
pub(crate) mod gather;
mod lists;
mod meeting;
pub(crate) mod motion;
mod movers;
pub(crate) mod nearby;
mod passes;
mod patch;
mod resolve;
mod rows;
mod sighting;
mod substep;
mod sweep;
mod turnover;
pub(crate) mod watch;
#[cfg(target_arch = "x86_64")]
mod wide;
mod zone;

use std::sync::Arc;

use self::body::Sums;
use self::chunk::{Choosers, Worksheet};
use self::lists::ListBuilder;
use self::rows::Rows;
use self::substep::{Substep, count_wall_impulse};
use super::broad::CpuSearch;
use super::report::{Profile, Trace};
use super::tasks::{CHUNK, held};
use crate::Result;
use crate::layout::bodies::Grip;
use crate::layout::impacts::{Candidate, NOBODY};
use crate::layout::params::Surface;
use crate::layout::particle::{Bound, Disc};
use crate::planner::frame::{Frame, Outcome, Registers};
use crate::world::state::State;
use crate::world::tables::Scenery;
use crate::world::view::View;

/// Runs plain code, compiled for the widest vectors that the processor has. Only what is inlined into it gains.
#[inline]
fn widely<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    return wide::run(work);
    #[cfg(not(target_arch = "x86_64"))]
    work()
}

/// The state, as the CPU keeps it.
pub(crate) struct Storage {
    discs: Vec<Disc>,
    bounds: Vec<Bound>,
    rows: Rows,
}

pub(crate) struct CpuEngine {
    storage: Storage,
    scenery: Arc<Scenery>,
    pub registers: Registers,
    /// For each body; and where a substep writes their grips.
    sums: Vec<Sums>,
    next_grips: Vec<Grip>,
    /// Whether a substep has a third pass.
    watches: bool,
    /// Where a substep writes its particles.
    next: Vec<Disc>,
    choices: Vec<u32>,
    choosers: Vec<Choosers>,
    worksheets: Vec<Worksheet>,
    builder: ListBuilder,
    /// The skin of the present lists; none if a particle has escaped them.
    skin: Option<f32>,
    /// How much farther machines may go before the lists are stale.
    machine_room: f32,
    /// Whether to use vector instructions where the processor has them. Off, it runs only the plain twins.
    pub wide: bool,
    pub profile: Profile,
}

impl CpuEngine {
    pub fn new(
        state: State,
        scenery: Arc<Scenery>,
        registers: Registers,
        watches: bool,
        search: Box<dyn CpuSearch>,
    ) -> Self {
        let (count, chunks) = (state.discs.len(), state.discs.len().div_ceil(CHUNK));
        let rows = Rows::new(&state.lists, scenery.surfaces.iter().any(Surface::grips), watches);
        Self {
            storage: Storage { discs: state.discs, bounds: state.bounds, rows },
            sums: registers.bodies.iter().map(|_| Sums::default()).collect(),
            next_grips: vec![Grip::default(); registers.grips.len()],
            worksheets: (0..chunks.max(body::tasks_for(registers.bodies.len())))
                .map(|_| Worksheet::default())
                .collect(),
            scenery,
            registers,
            watches,
            next: vec![Disc::default(); count],
            choices: vec![NOBODY; count],
            choosers: (0..chunks).map(|_| Choosers::default()).collect(),
            builder: ListBuilder::new(search),
            skin: None,
            machine_room: 0.0,
            wide: true,
            profile: Profile::default(),
        }
    }

    pub fn run(&mut self, frame: &Frame) -> Result<Outcome> {
        // From inside the pool, sharing out a pass is a push onto a queue; from outside, it puts this thread to sleep.
        if self.worksheets.len() > 1 { rayon::scope(|_| self.run_here(frame)) } else { self.run_here(frame) }
    }

    fn run_here(&mut self, frame: &Frame) -> Result<Outcome> {
        // Lists made for livelier times are longer than they need be.
        self.skin = self.skin.filter(|&skin| !frame.reach_grew && frame.plan.skin > 0.7 * skin);
        if let Some(turnover) = &frame.turnover {
            self.turn_over(&frame.params, turnover);
        }
        for index in 0..frame.params.substeps {
            self.refresh_lists(frame, index)?;
            self.gather(frame, index);
            self.resolve(frame, index);
            self.watch(frame, index);
            self.end_substep(frame, index);
        }
        self.refresh_lists(frame, frame.params.substeps)?;
        let records = self.worksheets.iter_mut().flat_map(|sheet| sheet.records.drain(..)).collect();
        Ok(Outcome { tally: self.census(frame), longest_list: self.storage.rows.longest(), escapes: 0, records })
    }

    /// Rebuilds the lists and runs one substep, keeping what each stage wrote.
    pub fn trace(&mut self, frame: &Frame, index: u32) -> Result<Trace> {
        self.skin = None;
        self.refresh_lists(frame, index)?;
        let listed = self.copy_with(&self.storage.discs);
        self.gather(frame, index);
        let gathered = self.copy_with(&self.next);
        self.resolve(frame, index);
        let resolved = self.copy_with(&self.next);
        self.watch(frame, index);
        self.end_substep(frame, index);
        let mut candidates = vec![Candidate::default(); self.choices.len()];
        for &(slot, candidate) in self.choosers.iter().flat_map(|choosers| &choosers.candidates) {
            candidates[slot as usize] = candidate;
        }
        let watched = self.copy_with(&self.storage.discs);
        Ok(Trace { listed, gathered, choices: self.choices.clone(), candidates, resolved, watched })
    }

    /// A copy of the state, slot for slot, with these particles.
    fn copy_with(&self, discs: &[Disc]) -> State {
        let mut state = State::default();
        for (slot, (&disc, bound)) in discs.iter().zip(&self.storage.bounds).enumerate() {
            state.lists.entries.extend(self.storage.rows.entries_of(slot));
            state.push(disc, bound.id);
        }
        state
    }

    pub fn view(&self) -> View<'_> {
        View { discs: &self.storage.discs, bounds: &self.storage.bounds, lists: &self.storage.rows }
    }

    /// The memory that grows with the scene.
    pub fn bytes(&self) -> usize {
        let Storage { discs, bounds, rows } = &self.storage;
        let sheets = self.worksheets.iter().map(|sheet| size_of_val(&*sheet.tally.words) + held(&sheet.landed));
        held(discs)
            + held(bounds)
            + rows.bytes()
            + held(&self.next)
            + held(&self.choices)
            + self.choosers.iter().map(|choosers| size_of_val(choosers) + held(&choosers.candidates)).sum::<usize>()
            + sheets.sum::<usize>()
            + self.builder.bytes()
    }
}
