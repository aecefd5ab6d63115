// Counts the bounds on each level, and decides which of every two levels searches the other.
// Twin of `src/broad/levels.rs`.

#import broad/table
#import common/prelude
#import layout/broad

@group(1) @binding(0) var<storage, read> bounds: array<Bound>;
@group(1) @binding(1) var<storage, read> table: PackedTable;
// Zero between rebuilds. They are estimates, but zero only for a level that is empty.
@group(1) @binding(2) var<storage, read_write> counts: array<atomic<u32>, MAX_LEVELS>;
@group(1) @binding(3) var<storage, read_write> targets: array<u32, MAX_LEVELS>;

// Once a level has this many, one bound in this many counts for all of them, so that few wait on its address.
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

fn looks_down(upper: u32, lower: u32) -> bool {
    let width = (1u << min(upper - lower, 15u)) + 1u;
    return atomicLoad(&counts[upper]) <= 24u * atomicLoad(&counts[lower]) / (width * (width + 4u));
}

@compute @workgroup_size(MAX_LEVELS)
fn plan_levels(@builtin(local_invocation_index) level: u32) {
    var searched = 0u;
    for (var other = 0u; other <= table.last_level; other++) {
        let is_mine = looks_down(max(level, other), min(level, other)) == (level > other);
        searched |= u32(other != level && atomicLoad(&counts[other]) != 0u && is_mine) << other;
    }
    targets[level] = searched;
    storageBarrier();
    atomicStore(&counts[level], 0u);
}
