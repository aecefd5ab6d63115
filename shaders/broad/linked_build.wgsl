// The build of `linked`: pushes each bound on its cell's linked list with one atomic exchange, so no sort is needed. A
// link is a bound's index plus one, and zero ends a list.
//
// Reads `bounds`. Writes `heads` (per cell) and `next` (per bound). Twin of `src/backend/broad/linked.rs`.

#import broad/dense
#import common/prelude

@group(1) @binding(0) var<storage, read> bounds: array<Bound>;
@group(1) @binding(1) var<storage, read_write> heads: array<atomic<u32>>;
@group(1) @binding(2) var<storage, read_write> next: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn clear_heads(thread: Thread) {
    if thread_index(thread) < bucket_count() {
        atomicStore(&heads[thread_index(thread)], 0u);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn push_bounds(thread: Thread) {
    let index = thread_index(thread);
    if index < params.count && may_rebuild() && bounds[index].reach >= 0.0 {
        next[index] = atomicExchange(&heads[bucket_of(bounds[index])], index + 1u);
    }
}
