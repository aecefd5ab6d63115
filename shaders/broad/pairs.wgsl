// The overlap test and the output of pairs, which all broad phases share so that they find exactly the same pairs. The
// importer declares `pairs: array<vec2u>`, whose length in use is `control.pairs`. Twin of `src/backend/broad/mod.rs`.

#import common/prelude

// The only test that may accept a pair.
fn overlap(a: Bound, b: Bound) -> bool {
    if FILTERS && (bitcast<u32>(a.reach) & bitcast<u32>(b.reach) & params.class_bits) != 0u {
        return false;
    }
    return square2(to_vec2f(shortest_offset(a.centre, b.centre))) <= square(mul(add(a.reach, b.reach), PAIR_SLACK));
}

// Set once the pairs exceed `plan.max_pairs`. The run will then fail, so a search should stop.
var<private> is_full: bool;

// Reports a pair. A pair past the buffer's end is only counted, so that the host learns how far to grow the buffer.
fn emit(a: u32, b: u32) {
    if !is_full {
        let index = atomicAdd(&control.pairs, 1u);
        if index < plan.pair_capacity {
            pairs[index] = vec2u(a, b);
        }
        is_full = index > plan.max_pairs;
    }
}

// Ends a thread's search: counts its candidates for benchmarks, and checks that the driver cut no loop short.
fn end_search(thread: Thread, tested: u32) {
    if COUNT_TESTS {
        choose_shard(thread);
        count(COUNTER_TESTED, tested);
    }
    check_loops();
}
