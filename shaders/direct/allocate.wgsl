// The second stage of a direct rebuild: each workgroup reserves the slots of one block of cells. Reads `counts`, and
// clears it for the next rebuild. Writes `cell_starts`.
//
// It also marks the new lists valid, which saves a dispatch. The last stage takes that back if it declines.

#define WRITES_FLAGS
#import broad/group_scan
#import common/prelude
#import direct/cells
#import layout/broad

@group(1) @binding(0) var<storage, read_write> counts: array<u32>;
@group(1) @binding(1) var<storage, read_write> cell_starts: array<u32>;

var<workgroup> is_live: u32;
var<workgroup> first_slot: u32;

@compute @workgroup_size(GROUP_SIZE)
fn allocate_cells(thread: Thread) {
    if thread.lane == 0u {
        is_live = u32(may_rebuild());
    }
    if workgroupUniformLoad(&is_live) == 0u {
        return;
    }
    if thread_index(thread) == 0u {
        atomicStore(&control.valid_until, 0xffffffffu);
        atomicStore(&control.widest, 0u);
        atomicStore(&control.listed_entries, 0u);
        atomicStore(&control.listed_longest, 0u);
        counts[bucket_count()] = 0u;
    }

    let first = thread_index(thread) * SCAN_PER_THREAD;
    let end = min(first + SCAN_PER_THREAD, bucket_count());
    var total = 0u;
    for (var cell = first; cell < end; cell++) {
        total += counts[cell];
    }
    let before = sum_before(thread.lane, total);
    if thread.lane == GROUP_SIZE - 1u {
        first_slot = atomicAdd(&control.placed, before + total);
    }
    var slot = workgroupUniformLoad(&first_slot) + before;
    for (var cell = first; cell < end; cell++) {
        cell_starts[cell_start_index(cell)] = slot;
        slot += counts[cell];
        counts[cell] = 0u;
    }
    if first < end && (thread.lane == GROUP_SIZE - 1u || end == bucket_count()) {
        cell_starts[cell_start_index(end - 1u) + 1u] = slot;
    }
}
