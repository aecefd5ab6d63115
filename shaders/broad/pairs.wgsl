// The output of a search. A workgroup collects its pairs in workgroup memory, and reserves room for them all with one
// atomic add. The importer declares `pairs: array<vec2u>`, whose length in use is `control.pairs`.
//
// Every thread of the kernel calls `begin_search` and then `end_search`, whether or not it searches: they hold barriers.

#define WRITES_PAIRS
#import broad/overlap
#import common/prelude

// A pile has under four pairs for each bound. More room would let fewer workgroups run at once.
const MAX_STAGED: u32 = 5u * GROUP_SIZE;

var<workgroup> staged: array<vec2u, MAX_STAGED>;
var<workgroup> staged_count: atomic<u32>;
var<workgroup> staged_start: u32;

// Set once the pairs exceed `plan.max_pairs`. The run will then fail, so a search should stop.
var<private> is_full: bool;

fn begin_search(thread: Thread) {
    if thread.lane == 0u {
        atomicStore(&staged_count, 0u);
    }
    workgroupBarrier();
}

// Reports a pair.
fn emit(a: u32, b: u32) {
    if is_full {
        return;
    }
    let at = atomicAdd(&staged_count, 1u);
    if at < MAX_STAGED {
        staged[at] = vec2u(a, b);
    } else {
        let index = atomicAdd(&control.pairs, 1u);
        store_pair(index, vec2u(a, b));
        is_full = index > plan.max_pairs;
    }
}

// A pair past the buffer's end is only counted, so that the host learns how far to grow the buffer.
fn store_pair(index: u32, pair: vec2u) {
    if index < plan.pair_capacity {
        pairs[index] = pair;
    }
}

// Writes the workgroup's pairs, counts the thread's candidates for benchmarks, and checks that no loop was cut short.
fn end_search(thread: Thread, tested: u32) {
    workgroupBarrier();
    let staged_end = min(atomicLoad(&staged_count), MAX_STAGED);
    if thread.lane == 0u && staged_end != 0u {
        staged_start = atomicAdd(&control.pairs, staged_end);
    }
    workgroupBarrier();
    for (var at = thread.lane; at < staged_end; at += GROUP_SIZE) {
        store_pair(staged_start + at, staged[at]);
    }
    if COUNT_TESTS {
        choose_shard(thread);
        count(COUNTER_TESTED, tested);
    }
    check_loops();
}
