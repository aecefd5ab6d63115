//! The dispatches of a rebuild. See `shaders/lists/`; the twin is `src/cpu/lists.rs`.

use wgpu::Buffer;

use super::recorder::Recorder;
use super::scan::Scan;
use super::scenery::GpuScenery;
use super::search::{GpuCells, GpuSearch};
use super::shaders::{BOUND, FEATURES, LINK, SCATTER};
use super::storage::{Sides, Storage};
use super::workshop::{Kernel, Workshop};
use crate::Result;
use crate::backend::broad::{BroadPhase, Domain};

pub(crate) struct GpuListBuilder {
    strategy: BroadPhase,
    search: Box<dyn GpuSearch>,
    cells: GpuCells,
    scan: Scan,
    bound: [Kernel; 2],
    scatter: [Kernel; 4],
    link: Kernel,
    /// None in a world with no obstacles.
    features: Option<[Kernel; 3]>,
    /// Each slot's old slot and its id.
    origins: Buffer,
    pairs: Buffer,
    ids: Buffer,
    /// A pair makes two entries, or one with a feature or a wall.
    pub pair_capacity: u32,
}

impl GpuListBuilder {
    pub fn new(workshop: &Workshop, domain: &Domain, pair_capacity: u32, strategy: BroadPhase) -> Result<Self> {
        let cells = GpuCells::new(workshop, domain)?;
        let [link] = workshop.kernels(LINK, ["link"])?;
        let [pairs, ids] = Self::pair_buffers(workshop, pair_capacity)?;
        Ok(Self {
            strategy,
            search: strategy.on_gpu(workshop, domain, Some(&cells))?,
            scan: cells.scan.another(workshop, domain.count + 1)?,
            cells,
            bound: workshop.kernels(BOUND, ["bound_in_place", "bound_in_order"])?,
            scatter: workshop
                .kernels(SCATTER, ["pair_with_walls", "count_neighbours", "scatter_neighbours", "commit"])?,
            link,
            features: workshop
                .features
                .solids
                .then(|| workshop.kernels(FEATURES, ["tether_bodies", "mark_stripes", "pair_with_features"]))
                .transpose()?,
            origins: workshop.storage("origins", 8 * u64::from(domain.count))?,
            pairs,
            ids,
            pair_capacity,
        })
    }

    fn pair_buffers(workshop: &Workshop, capacity: u32) -> Result<[Buffer; 2]> {
        Ok([workshop.storage("pairs", 8 * u64::from(capacity))?, workshop.storage("pairs", 8 * u64::from(capacity))?])
    }

    pub fn grow(&mut self, workshop: &Workshop, pair_capacity: u32) -> Result<()> {
        [self.pairs, self.ids] = Self::pair_buffers(workshop, pair_capacity)?;
        self.pair_capacity = pair_capacity;
        workshop.forget_bind_groups();
        Ok(())
    }

    /// Builds lists on the other side, and with `sort` puts the storage in cell order. Returns the new sides.
    pub fn rebuild(
        &self,
        recorder: &mut Recorder,
        domain: &Domain,
        (storage, scenery): (&Storage, &GpuScenery),
        old: Sides,
        sort: bool,
    ) -> Sides {
        let new = Sides { discs: 1 - old.discs, lists: 1 - old.lists };
        let Storage { count, discs, bounds, starts, entries, .. } = storage;
        let (old_bounds, bounds) = (&bounds[old.lists], &bounds[new.lists]);
        let (old_starts, starts) = (&starts[old.lists], &starts[new.lists]);

        if sort {
            // The old bounds' centres are near enough to the particles.
            self.cells.sort(recorder, domain, old_bounds);
        }
        let buffers =
            [&discs[old.discs], &discs[new.discs], &self.cells.sorted, old_bounds, bounds, &self.origins, starts];
        recorder.run(&self.bound[usize::from(sort)], &buffers, count + 1);

        self.search.build(recorder, domain, bounds);
        self.search.query(recorder, domain, bounds, &self.pairs);
        if let Some([tether_bodies, mark_stripes, pair_with_features]) = &self.features {
            let buffers = [&discs[new.discs], bounds, &self.pairs, &scenery.buffer];
            recorder.run(tether_bodies, &buffers, scenery.bodies);
            recorder.run(mark_stripes, &buffers, scenery.stripe_words);
            recorder.run(pair_with_features, &buffers, *count);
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
        recorder.run_groups(commit, &buffers, 1);
        new
    }

    pub fn bytes(&self) -> u64 {
        // Only the grid shares the cells that sort the storage.
        let cells =
            if self.strategy == BroadPhase::Grid { 0 } else { self.cells.starts.size() + self.cells.sorted.size() };
        cells + self.search.bytes() + self.origins.size() + self.pairs.size() + self.ids.size()
    }
}
