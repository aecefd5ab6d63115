//! What a picture takes from the device, besides the particles. No frame may be queued, and nothing here waits.

use wgpu::Buffer;

use super::GpuBackend;
use super::recorder::{Clock, Recorder};
use crate::Result;

impl GpuBackend {
    /// Fills a buffer whose header is set. See `shaders/draw/contacts.wgsl`. The lists must be fresh.
    pub fn list_contact_sides(&self, sides: &Buffer) -> Result<()> {
        let [list, count] = self.context.kernels("draw/contacts", ["list_sides", "count_sides"])?;
        let [surfaces, discs, _, bounds, starts, entries, _, arena] = self.solver.buffers(&self.storage, self.sides);
        let (mut recorder, buffers) =
            (Recorder::new(&self.context, Clock::Off), [surfaces, discs, bounds, starts, entries, arena, sides]);
        recorder.substep(self.last_substeps);
        recorder.run(&list, &buffers, self.storage.count);
        recorder.run_groups(&count, &buffers, 1);
        // Its bind group would keep the picture's buffer alive.
        self.context.forget_bind_groups_of(sides);
        recorder.submit(&mut []).map(drop)
    }

    /// A [`BvhNode`](crate::layout::broad::BvhNode) for each slot, if the broad phase is a tree.
    pub fn tree_nodes(&self) -> Option<&Buffer> {
        self.builder.search.nodes()
    }
}
