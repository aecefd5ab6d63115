// Plans the `levels` query: counts the bounds on each level, and for each two levels picks the one that can search the
// other more cheaply.
//
// Reads `bounds` and `table`. Writes `targets`: for each level, a bit for every other level that it searches. Twin of
// `src/backend/broad/levels.rs`.

#import broad/table
#import common/prelude
#import layout/broad

@group(1) @binding(0) var<storage, read> bounds: array<Bound>;
@group(1) @binding(1) var<storage, read> table: PackedTable;
// Estimated bounds on each level, nonzero unless the level is empty. Reset to zero by `plan_levels`.
@group(1) @binding(2) var<storage, read_write> counts: array<atomic<u32>, MAX_LEVELS>;
@group(1) @binding(3) var<storage, read_write> targets: array<u32, MAX_LEVELS>;

// Past this count, only one bound in SAMPLE adds to it (by SAMPLE), to limit contention on the atomic.
const SAMPLE: u32 = 256u;

@compute @workgroup_size(GROUP_SIZE)
fn count_levels(thread: Thread) {
    let index = thread_index(thread);
    if index >= params.count || !may_rebuild() || bounds[index].reach < 0.0 {
        return;
    }
    let level = level_of(bounds[index].reach);
    if atomicLoad(&counts[level]) < SAMPLE {
        atomicAdd(&counts[level], 1u);
    } else if hash_u32(index) % SAMPLE == 0u {
        atomicAdd(&counts[level], SAMPLE);
    }
}

// Whether the upper level's search is the cheaper. A window w cells wide costs about w·(w + 4); upwards, w is 2 or 3.
fn upper_searches(upper: u32, lower: u32) -> bool {
    let width = (1u << min(upper - lower, 15u)) + 1u;
    return atomicLoad(&counts[upper]) <= 24u * atomicLoad(&counts[lower]) / (width * (width + 4u));
}

@compute @workgroup_size(MAX_LEVELS)
fn plan_levels(@builtin(local_invocation_index) level: u32) {
    var searched = 0u;
    for (var other = 0u; other <= table.last_level; other++) {
        let is_mine = upper_searches(max(level, other), min(level, other)) == (level > other);
        searched |= u32(other != level && atomicLoad(&counts[other]) != 0u && is_mine) << other;
    }
    targets[level] = searched;
    storageBarrier();
    atomicStore(&counts[level], 0u);
}
