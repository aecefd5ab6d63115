//! What a GPU's kernels ask of its memory, counted from the layout of the buffers and from the work that a run reported.
//! Nothing here is timed, so the figures are the same on every adapter. They are for the `grid` broad phase, and leave
//! out colliders, bodies, events and measurements.

use serde::Serialize;

use super::solver::queue_threads;
use crate::backend::report::Profile;
use crate::layout::control::GROUP_SIZE;
use crate::layout::impacts::Candidate;
use crate::layout::particle::{Bound, Disc};

const WORD: f64 = 4.0;
const DISC: f64 = size_of::<Disc>() as f64;
const BOUND: f64 = size_of::<Bound>() as f64;
const CANDIDATE: f64 = size_of::<Candidate>() as f64;
/// About how many counters and speed bins a workgroup of the reduce pass adds to.
const REDUCED_WORDS: f64 = 32.0;

/// Every figure is for one particle-substep.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Traffic {
    /// The bytes of the particle's own data in the gather pass, if no contact history changes.
    pub least_gather: f64,
    /// The same if every list entry's contact history changes.
    pub own: f64,
    /// The bytes of its neighbours. Other threads read those as their own, so a cache should serve them.
    pub neighbours: f64,
    /// `own`, and a share of the bytes of the queue, the rebuilds and the reduce pass.
    pub bytes: f64,
    /// Atomic operations on device memory, loads included.
    pub atomics: f64,
    /// The share of particles that were queued for the larger kernels.
    pub queued: f64,
}

impl Traffic {
    /// For the `frames` between two profiles of a run of `count` particles.
    pub fn between([before, after]: [&Profile; 2], frames: f64, count: usize) -> Self {
        let (particles, substeps) = (count.max(1) as f64, (after.substeps - before.substeps).max(1) as f64);
        let per_substep = |total: fn(&Profile) -> u64| (total(after) - total(before)) as f64 / substeps;
        let (queued, impacts) = (per_substep(|it| it.queued) / particles, per_substep(|it| it.impacts) / particles);
        let (entries, cells) = (after.entries as f64 / particles, f64::from(after.cells) / particles);
        let (list, groups) = (entries * f64::from(after.entry_bytes), 1.0 / f64::from(GROUP_SIZE));

        // The particle read and written, its bound, its list's start, its choice, and its list.
        let least_gather = 2.0 * DISC + BOUND + 2.0 * WORD + list;
        let own = least_gather + list - entries * WORD;
        // Either rebuild copies the particle, its bound and its list, and writes and reads its origin and list's start.
        let copying = 2.0 * (DISC + BOUND + list) + 6.0 * WORD;
        // How often each piece of work comes, its bytes, and its atomics.
        let work = [
            (1.0, own, 0.0),
            // Each of the two larger kernels reads and writes the particle. Totals and candidate are written and read.
            (queued, 4.0 * (DISC + CANDIDATE) + 3.0 * WORD, 1.0),
            // Each of their threads loads a flag and the queue's length.
            (f64::from(queue_threads(count as u32)) / particles, 0.0, 4.0),
            (impacts, 0.0, 2.0),
            (
                per_substep(|it| it.direct_rebuilds),
                copying + DISC + BOUND + (2.0 + 6.0 * cells) * WORD,
                1.0 + 5.0 * groups,
            ),
            // From pairs: two counting sorts, of the bounds and of the pairs, and two searches of the bounds.
            (
                per_substep(|it| it.rebuilds - it.direct_rebuilds),
                copying + 5.0 * BOUND + (7.0 + 9.0 * cells + 6.0 * entries) * WORD,
                2.0 + 2.0 * entries + 2.0 * groups,
            ),
            (frames / substeps, DISC + WORD + list, REDUCED_WORDS * groups),
        ];
        Self {
            least_gather,
            own,
            neighbours: entries * DISC,
            bytes: work.iter().map(|(times, bytes, _)| times * bytes).sum(),
            atomics: work.iter().map(|(times, _, atomics)| times * atomics).sum(),
            queued,
        }
    }
}
