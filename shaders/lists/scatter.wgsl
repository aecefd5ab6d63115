// Turns the broad phase's pairs into unsorted neighbour lists by a counting sort: add the pairs with walls, count each
// slot's neighbours, prefix sum (`broad/scan`), scatter. `lists/link` then sorts the lists, and `commit` ends the
// rebuild.
//
// Reads `bounds`, and reads and appends to `pairs`. Writes `starts` (each list's offset), `ids` (each neighbour's id,
// or the sort key of a primitive or a wall) and `control`. Twin of `src/backend/cpu/lists.rs`.

#import broad/pairs
#import common/prelude

@group(1) @binding(0) var<storage, read> bounds: array<Bound>;
@group(1) @binding(1) var<storage, read_write> pairs: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> starts: array<atomic<u32>>;
@group(1) @binding(3) var<storage, read_write> ids: array<u32>;

// Pairs each bound with the walls that it reaches.
@compute @workgroup_size(GROUP_SIZE)
fn pair_with_walls(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= params.count || !may_rebuild() || bounds[slot].reach == VACANT {
        return;
    }
    let bound = bounds[slot];
    let near = to_vec2f(bound.centre);
    let far = to_vec2f(params.size - bound.centre);
    let reach = add(mul(abs(bound.reach), PAIR_SLACK), params.wall_reach);
    let reached = vec4f(near.x, far.x, near.y, far.y) <= vec4f(reach);
    let sides = select(vec4u(0u), vec4u(1u, 2u, 4u, 8u), reached);
    for (var left = (sides.x | sides.y | sides.z | sides.w) & params.walls; left != 0u; left &= left - 1u) {
        emit(slot, WALL + firstTrailingBit(left));
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn count_neighbours(thread: Thread) {
    let index = thread_index(thread);
    if !is_pair(index) {
        return;
    }
    let pair = pairs[index];
    var longest = atomicAdd(&starts[pair.x], 1u);
    if pair.y < PRIMITIVE {
        longest = max(longest, atomicAdd(&starts[pair.y], 1u));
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
        ids[atomicSub(&starts[pair.y], 1u) - 1u] = bounds[pair.x].id;
    }
    ids[atomicSub(&starts[pair.x], 1u) - 1u] = id;
}

// On one thread: marks the new lists valid, or marks the rebuild failed, which stops every later dispatch.
@compute @workgroup_size(1)
fn commit() {
    if !may_rebuild() {
        return;
    }
    if pairs_fit() && lists_are_short() {
        atomicStore(&control.valid_until, 0xffffffffu);
        atomicStore(&control.listed_pairs, atomicExchange(&control.pairs, 0u));
        atomicStore(&control.listed_longest, atomicExchange(&control.longest, 0u));
        atomicStore(&control.oversize, 0u);
    } else {
        atomicStore(&control.valid_until, now());
        atomicStore(&control.failed, 1u);
    }
}
