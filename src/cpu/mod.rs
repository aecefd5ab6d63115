//! The CPU back end and reference. Each stage is the twin of the shader of the same name, and gives the same bits.

pub(crate) mod census;
mod chunk;
pub(crate) mod contact;
pub(crate) mod field;
mod flight;
pub(crate) mod gather;
mod lists;
pub(crate) mod math;
mod meeting;
pub(crate) mod motion;
mod resolve;
mod rows;
mod sweep;
#[cfg(target_arch = "x86_64")]
mod wide;

use std::time::Instant;

use glam::Vec2;
use rayon::prelude::*;

use self::census::census;
pub(crate) use self::chunk::CHUNK;
use self::chunk::{Choosers, GatherChunk, Worksheet};
use self::gather::{Candidate, NOBODY};
use self::lists::ListBuilder;
use self::motion::has_escaped;
use self::resolve::{Gathered, Resolver};
use self::rows::{LANES, Rows};
use crate::Result;
use crate::broad::CpuSearch;
use crate::engine::{Frame, Outcome, Profile, Stage, Trace};
use crate::steer::{ListPlan, SORT_EVERY};
use crate::world::disc::Disc;
use crate::world::params::{NO_MATERIAL, Params, Surface};
use crate::world::state::{Bound, State};
use crate::world::tally::{Sum, Tally};
use crate::world::view::View;

/// What every particle reads during one substep.
pub(crate) struct Substep<'a> {
    pub params: &'a Params,
    pub surfaces: &'a [Surface],
    /// As they were when the substep began.
    pub discs: &'a [Disc],
    pub bounds: &'a [Bound],
    pub dither: f32,
    pub rescale: f32,
}

impl<'a> Substep<'a> {
    fn new(params: &'a Params, surfaces: &'a [Surface], discs: &'a [Disc], bounds: &'a [Bound], index: u32) -> Self {
        let rescale = if index == 0 { params.rescale } else { 1.0 };
        Self { params, surfaces, discs, bounds, dither: motion::dither(params, index), rescale }
    }

    fn wall_surface(&self, disc: &Disc) -> Surface {
        let own = &self.surfaces[disc.material()];
        let wall = self.params.wall_material;
        own.against(if wall == NO_MATERIAL { own } else { &self.surfaces[wall as usize] })
    }
}

/// Records that a wall gave a particle an impulse.
fn count_wall_impulse(params: &Params, tally: &mut Tally, side: u32, impulse: Vec2) {
    if params.measure != 0 {
        tally.add(Sum::WallImpulse as usize + 2 * side as usize, -impulse.x);
        tally.add(Sum::WallImpulse as usize + 2 * side as usize + 1, -impulse.y);
    }
}

/// Runs plain code, compiled for the widest vectors that the processor has. Only what is inlined into it gains.
#[inline]
fn widely<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    return wide::run(work);
    #[cfg(not(target_arch = "x86_64"))]
    work()
}

/// The bytes that a vector holds.
pub(crate) fn held<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

/// The state, as the CPU keeps it.
pub(crate) struct Storage {
    discs: Vec<Disc>,
    bounds: Vec<Bound>,
    rows: Rows,
}

pub(crate) struct CpuEngine {
    storage: Storage,
    surfaces: Vec<Surface>,
    /// Where a substep writes its particles.
    next: Vec<Disc>,
    choices: Vec<u32>,
    choosers: Vec<Choosers>,
    worksheets: Vec<Worksheet>,
    builder: ListBuilder,
    /// The skin of the present lists; none if a particle has escaped them.
    skin: Option<f32>,
    /// Whether to use vector instructions where the processor has them. Off, it runs only the plain twins.
    pub wide: bool,
    pub profile: Profile,
}

impl CpuEngine {
    pub fn new(state: State, surfaces: Vec<Surface>, search: Box<dyn CpuSearch>) -> Self {
        let count = state.discs.len();
        let rows = Rows::new(&state.lists, surfaces.iter().any(Surface::grips));
        Self {
            storage: Storage { discs: state.discs, bounds: state.bounds, rows },
            surfaces,
            next: vec![Disc::default(); count],
            choices: vec![NOBODY; count],
            choosers: (0..count.div_ceil(CHUNK)).map(|_| Choosers::default()).collect(),
            worksheets: (0..count.div_ceil(CHUNK)).map(|_| Worksheet::default()).collect(),
            builder: ListBuilder::new(search),
            skin: None,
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
        for index in 0..frame.params.substeps {
            self.refresh_lists(&frame.params, &frame.plan)?;
            self.gather(&frame.params, index);
            self.resolve(&frame.params, index);
        }
        self.refresh_lists(&frame.params, &frame.plan)?;
        Ok(Outcome { tally: self.census(&frame.params), longest_list: self.storage.rows.longest(), escapes: 0 })
    }

    /// Rebuilds the lists and runs one substep, keeping what each stage wrote.
    pub fn trace(&mut self, frame: &Frame, index: u32) -> Result<Trace> {
        self.skin = None;
        self.refresh_lists(&frame.params, &frame.plan)?;
        let listed = self.copy_with(&self.storage.discs);
        self.gather(&frame.params, index);
        let gathered = self.copy_with(&self.next);
        self.resolve(&frame.params, index);
        let mut candidates = vec![Candidate::default(); self.choices.len()];
        for &(slot, candidate) in self.choosers.iter().flat_map(|choosers| &choosers.candidates) {
            candidates[slot as usize] = candidate;
        }
        Ok(Trace {
            listed,
            gathered,
            choices: self.choices.clone(),
            candidates,
            resolved: self.copy_with(&self.storage.discs),
        })
    }

    /// A copy of the state, slot for slot, with these particles.
    fn copy_with(&self, discs: &[Disc]) -> State {
        let mut state = State { discs: discs.into(), bounds: self.storage.bounds.clone(), ..State::default() };
        state.lists.starts.push(0);
        for slot in 0..discs.len() {
            state.lists.entries.extend(self.storage.rows.entries_of(slot));
            state.lists.starts.push(state.lists.entries.len() as u32);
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

    fn refresh_lists(&mut self, params: &Params, plan: &ListPlan) -> Result<()> {
        if self.skin.is_none() {
            let clock = Instant::now();
            let sort = self.profile.rebuilds.is_multiple_of(SORT_EVERY);
            let pairs = self.builder.rebuild(params, plan, sort, &mut self.storage, &mut self.next)?;
            self.skin = Some(plan.skin);
            self.profile.rebuilds += 1;
            self.profile.entries = 2 * pairs;
            self.profile.stop(Stage::Lists, clock);
        }
        Ok(())
    }

    fn gather(&mut self, params: &Params, index: u32) {
        let clock = Instant::now();
        let Storage { discs, bounds, rows } = &mut self.storage;
        let step = Substep::new(params, &self.surfaces, discs, bounds, index);
        let (next, choices) = (self.next.par_chunks_mut(CHUNK), self.choices.par_chunks_mut(CHUNK));
        let outputs = (rows.split(CHUNK), next, choices, &mut self.choosers, &mut self.worksheets);
        outputs.into_par_iter().for_each(|(rows, next, choices, choosers, sheet)| {
            GatherChunk { rows, next, choices, choosers, sheet }.gather(&step, self.wide);
        });
        self.profile.stop(Stage::Gather, clock);
    }

    fn resolve(&mut self, params: &Params, index: u32) {
        let clock = Instant::now();
        let Storage { discs, bounds, rows } = &self.storage;
        let step = Substep::new(params, &self.surfaces, discs, bounds, index);
        let gathered = Gathered { discs: &self.next, choices: &self.choices, choosers: &self.choosers, rows };
        // Waking another thread costs as much as a few dozen impacts.
        let few = self.choosers.iter().map(|choosers| choosers.candidates.len()).sum::<usize>() < 128;
        let tasks = self.worksheets.par_iter_mut().zip(&self.choosers).with_min_len(if few { usize::MAX } else { 1 });
        tasks.for_each(|(Worksheet { tally, landed, escaped }, choosers)| {
            let mut resolver = Resolver { step: &step, gathered: &gathered, tally, landed };
            choosers.candidates.iter().for_each(|&(slot, _)| resolver.resolve(slot));
            *escaped |= landed.iter().any(|(slot, disc)| has_escaped(params, disc, &bounds[*slot as usize]));
        });
        for sheet in &mut self.worksheets {
            sheet.landed.drain(..).for_each(|(slot, disc)| self.next[slot as usize] = disc);
            if std::mem::take(&mut sheet.escaped) {
                self.skin = None;
            }
        }
        std::mem::swap(&mut self.storage.discs, &mut self.next);
        self.profile.substeps += 1;
        self.profile.stop(Stage::Resolve, clock);
    }

    fn census(&mut self, params: &Params) -> Tally {
        let clock = Instant::now();
        let Storage { discs, rows, .. } = &self.storage;
        self.worksheets.par_iter_mut().zip(discs.par_chunks(CHUNK)).enumerate().for_each(|(chunk, (sheet, own))| {
            for (first, group) in (chunk * CHUNK..).step_by(LANES).zip(own.chunks(LANES)) {
                if params.measure != 0 || rows.remember_anything(first..first + 1) {
                    let count = |(slot, disc)| census(params, discs, disc, rows.entries_of(slot), &mut sheet.tally);
                    (first..).zip(group).for_each(count);
                } else {
                    group.iter().for_each(|disc| census(params, discs, disc, std::iter::empty(), &mut sheet.tally));
                }
            }
        });
        let mut total = Tally::default();
        for sheet in &mut self.worksheets {
            total.merge(&sheet.tally.words[..]);
            sheet.tally.words.fill(0);
        }
        self.profile.stop(Stage::Census, clock);
        total
    }
}
