//! A spatial index of the particles placed so far, so that each of many small fills need not look at them all.

use std::ops::ControlFlow;

use glam::DVec2;

use crate::geometry::tree::{BoxTree, Corners};
use crate::world::World;

/// A fill scans every particle if there are at most this many for each of its own. That is quicker than an index.
const SCAN_RATIO: usize = 32;
/// This many other fills scan too, because building the index takes about as long.
const SPARE_SCANS: usize = 32;

/// It grows by the logarithmic method of Bentley and Saxe: each tree is over twice the size of the next.
pub(super) struct ParticleIndex {
    /// Trees over consecutive ids, each with its first.
    trees: Vec<(usize, BoxTree<u32>)>,
    /// How many particles the trees hold.
    count: usize,
    scans_left: usize,
    /// From a point to its periodic images.
    shifts: Vec<DVec2>,
}

impl ParticleIndex {
    pub fn new(world: &World) -> Self {
        Self { trees: Vec::new(), count: 0, scans_left: SPARE_SCANS, shifts: world.shifts() }
    }

    /// The index, brought up to date for a fill of `count` particles; none if that fill had better scan.
    pub fn for_fill(&mut self, world: &World, count: usize) -> Option<&Self> {
        let total = world.particles.len();
        if total <= SCAN_RATIO * count {
            return None;
        } else if self.scans_left > 0 {
            self.scans_left -= 1;
            return None;
        }
        let mut first = std::mem::replace(&mut self.count, total);
        while let Some((earlier, _)) = self.trees.pop_if(|(earlier, _)| first - *earlier <= 2 * (total - first)) {
            first = earlier;
        }
        let boxed = |id: usize| {
            // The margin is more than the occupancy grid adds for rounding.
            let (centre, radius) = (DVec2::from(world.particles[id].position), world.particles[id].radius * 1.000_001);
            ([centre - radius, centre + radius], id as u32)
        };
        self.trees.push((first, BoxTree::new((first..total).map(boxed))));
        Some(self)
    }

    /// Visits each particle that reaches into a box, and some others, with the shift to the image that does.
    pub fn search(&self, place: Corners, mut visit: impl FnMut(usize, DVec2) -> ControlFlow<()>) -> ControlFlow<()> {
        for &shift in &self.shifts {
            for (_, tree) in &self.trees {
                let mut flow = ControlFlow::Continue(());
                tree.search(place.map(|corner| corner - shift), 0.0, |&id| {
                    flow = visit(id as usize, shift);
                    if flow.is_break() { -1.0 } else { 0.0 }
                });
                flow?;
            }
        }
        ControlFlow::Continue(())
    }

    /// The ids that [`search`](Self::search) visits, in order.
    pub fn ids_in(&self, place: Corners) -> Vec<usize> {
        let mut ids = Vec::new();
        let _ = self.search(place, |id, _| {
            ids.push(id);
            ControlFlow::Continue(())
        });
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// Whether a box has over `SCAN_RATIO` particles for each of `count`. It stops counting there.
    pub fn outnumbers(&self, place: Corners, count: usize) -> bool {
        let mut found = 0;
        let tally = |_, _| {
            found += 1;
            if found > SCAN_RATIO * count { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        self.search(place, tally).is_break()
    }
}
