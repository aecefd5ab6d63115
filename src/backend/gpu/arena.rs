//! The tables of obstacles and rules as one buffer of words. Twin of `shaders/scenery/tables.wgsl`.
//!
//! A header gives the place of each table. The tables that last come next, and then those of the frame in hand.

use bytemuck::Pod;
use wgpu::Buffer;

use super::context::ComputeContext;
use crate::Result;
use crate::layout::bodies::{BodyBound, BodyContact};
use crate::planner::frame::{FrameInput, SolverState};
use crate::world::tables::SceneTables;
use crate::world::tables::grid::ColliderGrid;

/// The columns of the world, and its rows, that have a set of the movers near them.
const STRIPES: usize = 128;
/// The words of the header that last, and of all of it. The features follow at once.
const LASTING_HEADER: usize = 27;
const HEADER: usize = 36;

pub(crate) struct Arena {
    pub buffer: Buffer,
    /// The words that last.
    lasting: u32,
    /// Where the grips are, and how many.
    pub body_contacts: (u32, usize),
    pub bodies: u32,
    /// The words of all the columns' sets of movers.
    pub stripe_words: u32,
}

/// Words that will lie from some place in the buffer on.
struct Packer {
    first: u32,
    words: Vec<u32>,
}

impl Packer {
    /// Appends a table, and returns its place.
    fn add<T: Pod>(&mut self, table: &[T]) -> u32 {
        let place = self.first + self.words.len() as u32;
        self.words.extend_from_slice(bytemuck::cast_slice(table));
        place
    }

    /// Appends a grid's tables, and returns the words that describe it.
    fn add_grid(&mut self, grid: &ColliderGrid, primitives: u32) -> Vec<u32> {
        [bytemuck::cast_slice(&[grid.cells]), &[self.add(&grid.starts), self.add(&grid.items), primitives][..]].concat()
    }
}

impl Arena {
    pub fn new(context: &ComputeContext, tables: &SceneTables, solver_state: &SolverState) -> Result<Self> {
        let mut packer = Packer { first: 0, words: vec![0; HEADER] };
        let primitives = packer.add(&tables.primitives);
        let grids: Vec<u32> = tables.grids.iter().flat_map(|grid| packer.add_grid(grid, primitives)).collect();
        let (bodies, body_contacts) = (&tables.bodies, packer.add(&solver_state.body_contacts));
        let stripe_words = STRIPES * tables.grids.len().saturating_sub(1).div_ceil(32);
        let header: [u32; LASTING_HEADER] = [
            packer.add(&tables.colliders),
            packer.add(&grids),
            tables.grids.len() as u32,
            packer.add(&tables.zones.starts),
            packer.add(&tables.zones.segments),
            packer.add(&tables.rules.all),
            tables.rules.all.len() as u32,
            packer.add(&tables.rules.fates),
            packer.add(&solver_state.collider_kinds),
            tables.colliders.len() as u32,
            packer.add(&solver_state.emitted),
            solver_state.emitted.len() as u32,
            solver_state.next_id,
            tables.accumulators.counters,
            tables.accumulators.spawns,
            tables.accumulators.changes,
            tables.movers.len() as u32,
            packer.add(&vec![0_u32; 2 * stripe_words]),
            bodies.builds.len() as u32,
            tables.accumulators.bodies,
            packer.add(&bodies.builds),
            packer.add(&bodies.parts),
            packer.add(&bodies.vertices),
            packer.add(&solver_state.bodies),
            packer.add(&vec![BodyBound::default(); bodies.builds.len()]),
            body_contacts,
            packer.add(&vec![BodyContact::default(); solver_state.body_contacts.len()]),
        ];
        packer.words[..LASTING_HEADER].copy_from_slice(&header);
        let buffer = context.storage("obstacles", size_of_val(&packer.words[..]) as u64)?;
        context.write(&buffer, &packer.words);
        let (lasting, body_contacts) = (packer.words.len() as u32, (body_contacts, solver_state.body_contacts.len()));
        Ok(Self {
            buffer,
            lasting,
            body_contacts,
            bodies: bodies.builds.len() as u32,
            stripe_words: stripe_words as u32,
        })
    }

    /// No frame may be queued.
    pub fn read_body_contacts(&self, context: &ComputeContext) -> Result<Vec<BodyContact>> {
        context.read_from(&self.buffer, 4 * u64::from(self.body_contacts.0), self.body_contacts.1)
    }

    /// Sets what the next submission's kernels read.
    pub fn set_frame(&mut self, context: &ComputeContext, frame: &FrameInput) -> Result<()> {
        let (mut packer, mut header) = (Packer { first: self.lasting, words: Vec::new() }, Vec::new());
        header.extend([packer.add(&frame.poses), packer.add(&frame.drag_targets), frame.drag_targets.len() as u32]);
        if let Some(spawns) = &frame.spawns {
            let places = packer.add(&spawns.places);
            let grid = packer.add_grid(&spawns.grid, places);
            header.extend([packer.add(&spawns.expired_below), spawns.expired_below.len() as u32]);
            header.extend([packer.add(&spawns.orders), packer.add(&spawns.proposals)]);
            header.extend([spawns.proposals.len() as u32, packer.add(&grid)]);
        }
        if packer.words.is_empty() && self.bodies == 0 {
            return Ok(());
        }
        let (lasting, bytes) = (4 * u64::from(self.lasting), size_of_val(&packer.words[..]) as u64);
        if self.buffer.size() < lasting + bytes {
            self.buffer = context.regrown("obstacles", &self.buffer, lasting + 2 * bytes)?;
        }
        context.gpu.queue.write_buffer(&self.buffer, 4 * LASTING_HEADER as u64, bytemuck::cast_slice(&header));
        context.gpu.queue.write_buffer(&self.buffer, lasting, bytemuck::cast_slice(&packer.words));
        Ok(())
    }
}
