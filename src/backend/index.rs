//! The index that queries search: a tree of boxes, one round each chunk of slots.

use glam::{DVec2, IVec2};

use super::tasks::CHUNK;
use crate::geometry::tree::{BoxTree, Corners, NOWHERE, enclose};
use crate::layout::params::Params;
use crate::layout::particle::{Bound, Disc, VACANT};

/// Each chunk's box, in lattice steps, and its first slot.
pub(crate) type ChunkTree = BoxTree<(Corners, usize)>;

/// Some particles, among which are all that a query could find. Each lies within its bound, if perhaps across a
/// periodic seam from the bound's centre.
#[derive(Clone, Copy)]
pub(crate) struct Index<'a> {
    pub discs: &'a [Disc],
    pub bounds: &'a [Bound],
    pub chunks: &'a ChunkTree,
}

impl Index<'_> {
    /// Hands `read` an index of these particles, each with its id. Those that are near each other should be in a row.
    pub fn over<T>(params: &Params, particles: impl Iterator<Item = (Disc, u32)>, read: impl FnOnce(Index) -> T) -> T {
        let (discs, bounds): (Vec<_>, Vec<_>) =
            particles.map(|(disc, id)| (disc, tight_bound(params, &disc, id))).unzip();
        read(Index { discs: &discs, bounds: &bounds, chunks: &tree_of(bounds.chunks(CHUNK).map(box_round)) })
    }
}

/// The box round some bounds, with a margin for the rounding of their reach and of the world's period.
pub(crate) fn box_round(bounds: &[Bound]) -> Corners {
    let (mut low, mut high, mut reach) = (IVec2::MAX, IVec2::MIN, 0);
    for bound in bounds.iter().filter(|bound| bound.reach != VACANT) {
        // The bits of positive floats are in the order of their values.
        (low, high, reach) = (low.min(bound.centre), high.max(bound.centre), bound.reach.abs().to_bits().max(reach));
    }
    let margin = DVec2::splat(1.001 * f64::from(f32::from_bits(reach)) + 2.0);
    if low.x > high.x { NOWHERE } else { [low.as_dvec2() - margin, high.as_dvec2() + margin] }
}

pub(crate) fn tree_of(boxes: impl IntoIterator<Item = Corners>) -> ChunkTree {
    let chunks = boxes.into_iter().zip((0..).step_by(CHUNK)).filter(|(corners, _)| *corners != NOWHERE);
    BoxTree::new(chunks.map(|chunk| (chunk.0, chunk)))
}

/// The bound that just holds a particle.
pub(crate) fn tight_bound(params: &Params, disc: &Disc, id: u32) -> Bound {
    Bound { centre: disc.position, reach: if disc.is_gone() { VACANT } else { disc.radius * params.inv_step }, id }
}

/// Widens a chunk's box to hold one more bound.
pub(crate) fn widen(corners: &mut Corners, bound: Bound) {
    *corners = enclose(*corners, box_round(&[bound]));
}
