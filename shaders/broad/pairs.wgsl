// What every broad phase uses to test and report pairs. The kernel declares `pairs: array<vec2u>`.
// Twin of `src/broad/mod.rs`.

#import common/prelude

// The one test that decides what a pair is.
fn overlap(a: Bound, b: Bound) -> bool {
    return square2(real2(shortest_offset(a.centre, b.centre))) <= square(mul(add(a.reach, b.reach), PAIR_SLACK));
}

// Set once so many pairs have been found that the run will be refused. A search should then stop.
var<private> is_full: bool;

// Reports a pair. Past the buffer's end it is only counted, so that the host learns the size to grow it to.
fn emit(a: u32, b: u32) {
    if !is_full {
        let index = atomicAdd(&control.pairs, 1u);
        if index < plan.pair_capacity {
            pairs[index] = vec2u(a, b);
        }
        is_full = index > plan.max_pairs;
    }
}

// Ends a thread's search, in which it tested some candidates.
fn end_search(thread: Thread, tested: u32) {
    if COUNT_TESTS {
        choose_shard(thread);
        count(COUNTER_TESTED, tested);
    }
    check_loops();
}
