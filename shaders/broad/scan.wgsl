// An inclusive prefix sum of `values`, in place. It takes three dispatches, so that no workgroup waits for another:
// `sum_blocks` writes each block's total to `blocks`, `scan_blocks` scans those totals on one workgroup, and
// `scan_values` scans each block from its offset.

#import broad/group_scan
#import common/prelude
#import layout/broad

@group(1) @binding(0) var<uniform> value_count: u32;
@group(1) @binding(1) var<storage, read_write> values: array<u32>;
// Each block's total, and then the sum of the blocks before it.
@group(1) @binding(2) var<storage, read_write> blocks: array<u32>;

// A skipped rebuild must still reach the barriers, so it scans zero values.
fn live_length() -> u32 { return select(0u, value_count, may_rebuild()); }

@compute @workgroup_size(GROUP_SIZE)
fn sum_blocks(thread: Thread) {
    let first = group_index(thread) * SCAN_BLOCK;
    let end = min(first + SCAN_BLOCK, live_length());
    var total = 0u;
    for (var at = first + thread.lane; at < end; at += GROUP_SIZE) {
        total += values[at];
    }
    let before = sum_before(thread.lane, total);
    if thread.lane == GROUP_SIZE - 1u && first < end {
        blocks[group_index(thread)] = before + total;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn scan_blocks(thread: Thread) {
    let block_count = (live_length() + SCAN_BLOCK - 1u) / SCAN_BLOCK;
    let share = (block_count + GROUP_SIZE - 1u) / GROUP_SIZE;
    let first = thread.lane * share;
    let end = min(first + share, block_count);
    var total = 0u;
    for (var at = first; at < end; at++) {
        total += blocks[at];
    }
    var sum = sum_before(thread.lane, total);
    for (var at = first; at < end; at++) {
        let own = blocks[at];
        blocks[at] = sum;
        sum += own;
    }
}

// With a single block, this dispatch is the whole scan.
@compute @workgroup_size(GROUP_SIZE)
fn scan_values(thread: Thread) {
    let first = thread_index(thread) * SCAN_PER_THREAD;
    let end = min(first + SCAN_PER_THREAD, live_length());
    var total = 0u;
    for (var at = first; at < end; at++) {
        total += values[at];
    }
    var sum = sum_before(thread.lane, total);
    if first < end && group_index(thread) > 0u {
        sum += blocks[group_index(thread)];
    }
    for (var at = first; at < end; at++) {
        sum += values[at];
        values[at] = sum;
    }
}
