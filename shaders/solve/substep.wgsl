// What the passes of a substep share. `src/cpu/gather.rs` describes choices and candidates.

#import common/prelude
#import layout/impacts
#import layout/notes

@group(1) @binding(0) var<uniform> surfaces: array<Surface, MAX_MATERIALS>;
// As they were when the substep began.
@group(1) @binding(1) var<storage, read> discs: array<Disc>;
@group(1) @binding(2) var<storage, read_write> next: array<Disc>;
@group(1) @binding(3) var<storage, read> bounds: array<Bound>;
@group(1) @binding(4) var<storage, read> starts: array<u32>;
@group(1) @binding(5) var<storage, read_write> entries: array<u32>;
// Every slot's choice, then every slot's candidate, then the records of events.
@group(1) @binding(6) var<storage, read_write> notes: array<u32>;
// These passes write the arena only to set columns, and a buffer that is read-only can be cached better.
#ifdef COLUMNS
#import common/columns
#import layout/arena_writes
#import layout/columns
@group(1) @binding(7) var<storage, read_write> arena: array<u32>;
#else
@group(1) @binding(7) var<storage, read> arena: array<u32>;
#endif

// A thread that walks a longer list checks that the driver let it finish.
const LIST_TO_CHECK: u32 = 256u;

fn candidate_at(slot: u32) -> Candidate { return load_candidate(params.count + CANDIDATE_WORDS * slot); }
fn note_candidate(slot: u32, candidate: Candidate) { store_candidate(params.count + CANDIDATE_WORDS * slot, candidate); }

// Writes a particle's final state.
fn store(slot: u32, disc: Disc) {
    next[slot] = disc;
    count(COUNTER_REMOVED, u32(is_gone(disc)));
    check_escape(slot, disc);
}

// If a particle could next touch something that is not on its list, later substeps wait.
fn check_escape(slot: u32, disc: Disc) {
    let bound = bounds[slot];
    let strayed = rough_length(real2(shortest_offset(bound.centre, disc.position)));
    if !is_gone(disc) && add(strayed, reach_of(disc, dt_of(disc))) > bound.reach {
        atomicMin(&control.valid_until, now() + 1u);
    }
}
