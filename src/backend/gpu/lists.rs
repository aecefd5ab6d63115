//! The dispatches of a neighbour-list rebuild. The kernels are in `shaders/lists/`. Twin of `src/backend/cpu/lists.rs`.

use wgpu::Buffer;

use super::arena::Arena;
use super::context::{ComputeContext, Kernel};
use super::recorder::Recorder;
use super::scan::Scan;
use super::search::{GpuCells, GpuSearch};
use super::storage::{PingPong, Storage};
use crate::Result;
use crate::backend::broad::{BroadPhase, Domain};
use crate::layout::arena::{BODY_STATE, COLUMN, SLOT_MAP, STRIPE};

pub(crate) struct GpuListBuilder {
    strategy: BroadPhase,
    search: Box<dyn GpuSearch>,
    cells: GpuCells,
    scan: Scan,
    bound: [Kernel; 2],
    scatter: [Kernel; 4],
    link: Kernel,
    /// None in a world with no colliders.
    primitives: Option<[Kernel; 3]>,
    /// None in a scene with no per-particle columns.
    columns: Option<[Kernel; 2]>,
    /// Each slot's old slot and its id.
    origins: Buffer,
    pairs: Buffer,
    ids: Buffer,
    /// The pairs that the buffers hold. A pair makes two list entries, or one if it is with a primitive or a wall.
    pub pair_capacity: u32,
}

impl GpuListBuilder {
    pub fn new(context: &ComputeContext, domain: &Domain, pair_capacity: u32, strategy: BroadPhase) -> Result<Self> {
        let cells = GpuCells::new(context, domain)?;
        let [link] = context.kernels("lists/link", ["link"])?;
        let [pairs, ids] = Self::pair_buffers(context, pair_capacity)?;
        Ok(Self {
            strategy,
            search: strategy.on_gpu(context, domain, Some(&cells))?,
            scan: cells.scan.another(context, domain.count + 1)?,
            cells,
            bound: context.kernels("lists/bound", ["bound_in_place", "bound_in_order"])?,
            scatter: context
                .kernels("lists/scatter", ["pair_with_walls", "count_neighbours", "scatter_neighbours", "commit"])?,
            link,
            columns: (context.features.columns != 0)
                .then(|| context.kernels("lists/columns", ["copy_columns", "reorder_columns"]))
                .transpose()?,
            primitives: context
                .features
                .colliders
                .then(|| context.kernels("lists/primitives", ["bound_bodies", "mark_stripes", "pair_with_primitives"]))
                .transpose()?,
            origins: context.storage("origins", 8 * u64::from(domain.count))?,
            pairs,
            ids,
            pair_capacity,
        })
    }

    fn pair_buffers(context: &ComputeContext, capacity: u32) -> Result<[Buffer; 2]> {
        Ok([context.storage("pairs", 8 * u64::from(capacity))?, context.storage("pairs", 8 * u64::from(capacity))?])
    }

    pub fn grow(&mut self, context: &ComputeContext, pair_capacity: u32) -> Result<()> {
        [self.pairs, self.ids] = Self::pair_buffers(context, pair_capacity)?;
        self.pair_capacity = pair_capacity;
        context.forget_bind_groups();
        Ok(())
    }

    /// Builds lists in the other ping-pong buffers, and with `sort` puts the storage in cell order. Returns the new
    /// ping-pong indices.
    pub fn rebuild(
        &self,
        recorder: &mut Recorder,
        domain: &Domain,
        (storage, arena): (&Storage, &Arena),
        old: PingPong,
        sort: bool,
    ) -> PingPong {
        let new = PingPong { discs: 1 - old.discs, lists: 1 - old.lists };
        let Storage { count, discs, bounds, starts, entries, .. } = storage;
        let (old_bounds, bounds) = (&bounds[old.lists], &bounds[new.lists]);
        let (old_starts, starts) = (&starts[old.lists], &starts[new.lists]);

        if sort {
            // Sort by the old bounds' centres, which are near enough to the particles.
            self.cells.sort(recorder, domain, old_bounds);
        }
        let buffers =
            [&discs[old.discs], &discs[new.discs], &self.cells.sorted, old_bounds, bounds, &self.origins, starts];
        recorder.run(&self.bound[usize::from(sort)], &buffers, count + 1);

        self.search.build(recorder, domain, bounds);
        self.search.query(recorder, domain, bounds, &self.pairs);
        if let Some([bound_bodies, mark_stripes, pair_with_primitives]) = &self.primitives {
            let buffers = [&discs[new.discs], bounds, &self.pairs, &arena.buffer];
            recorder.run(bound_bodies, &buffers, arena.count(BODY_STATE));
            recorder.run(mark_stripes, &buffers, arena.count(STRIPE) / 2);
            recorder.run(pair_with_primitives, &buffers, *count);
        }

        let [pair_with_walls, count_neighbours, scatter_neighbours, commit] = &self.scatter;
        let buffers = [bounds, &self.pairs, starts, &self.ids];
        recorder.run(pair_with_walls, &buffers, *count);
        recorder.run(count_neighbours, &buffers, self.pair_capacity);
        self.scan.run(recorder, starts, count + 1);
        recorder.run(scatter_neighbours, &buffers, self.pair_capacity);
        let linked =
            [&self.pairs, &self.origins, old_starts, &entries[old.lists], starts, &self.ids, &entries[new.lists]];
        recorder.run(&self.link, &linked, self.pair_capacity);
        if let Some([copy, reorder]) = &self.columns {
            let buffers = [&self.origins, bounds, &arena.buffer];
            recorder.run(copy, &buffers, arena.count(COLUMN).max(arena.count(SLOT_MAP)));
            recorder.run(reorder, &buffers, *count);
        }
        recorder.run_groups(commit, &buffers, 1);
        new
    }

    pub fn bytes(&self) -> u64 {
        // `Grid` shares the buffers that sort the storage, and counts them itself.
        let cells =
            if self.strategy == BroadPhase::Grid { 0 } else { self.cells.starts.size() + self.cells.sorted.size() };
        cells + self.search.bytes() + self.origins.size() + self.pairs.size() + self.ids.size()
    }
}
