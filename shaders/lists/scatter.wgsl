// Turns pairs into unsorted neighbour lists by a counting sort: count each slot's neighbours, prefix sum
// (`broad/scan`), scatter. `lists/link` then sorts the lists.
//
// Reads `bounds` and `pairs`. Writes `starts`, `ids` (each neighbour's id, or the sort key of a primitive or a wall)
// and `control.longest`.

#define WRITES_LONGEST
#import common/prelude
#import lists/starts

@group(1) @binding(0) var<storage, read> bounds: array<Bound>;
@group(1) @binding(1) var<storage, read> pairs: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> starts: array<atomic<u32>>;
@group(1) @binding(3) var<storage, read_write> ids: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn count_neighbours(thread: Thread) {
    let index = thread_index(thread);
    if !is_pair(index) {
        return;
    }
    let pair = pairs[index];
    var longest = atomicAdd(&starts[start_index(pair.x)], 1u);
    if pair.y < PRIMITIVE {
        longest = max(longest, atomicAdd(&starts[start_index(pair.y)], 1u));
    }
    // The host needs the length only of long lists, and reporting short ones would contend for this atomic.
    if longest >= 256u {
        atomicMax(&control.longest, longest + 1u);
    }
}

// The prefix sum leaves each list's end in `starts`. Filling the list backwards turns that into its start.
@compute @workgroup_size(GROUP_SIZE)
fn scatter_neighbours(thread: Thread) {
    let index = thread_index(thread);
    if !is_pair(index) {
        return;
    }
    let pair = pairs[index];
    var id = pair.y | PAST_IDS;
    if pair.y < PRIMITIVE {
        id = bounds[pair.y].id;
        ids[atomicSub(&starts[start_index(pair.y)], 1u) - 1u] = bounds[pair.x].id;
    }
    ids[atomicSub(&starts[start_index(pair.x)], 1u) - 1u] = id;
}
