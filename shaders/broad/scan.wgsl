// An inclusive prefix sum of `values`, in place. It takes three dispatches, so that no workgroup waits for another:
// `sum_blocks` writes each block's total to `blocks`, `scan_blocks` scans those totals on one workgroup, and
// `scan_values` scans each block from its offset.

#import common/prelude
#import layout/broad

@group(1) @binding(0) var<uniform> value_count: u32;
@group(1) @binding(1) var<storage, read_write> values: array<u32>;
// Each block's total, and then the sum of the blocks before it.
@group(1) @binding(2) var<storage, read_write> blocks: array<u32>;

const PER_RAKE: u32 = 16u;

var<workgroup> totals: array<u32, GROUP_SIZE>;

// The sum of `total` over the lanes before this one. It is a raking scan: a few lanes each scan PER_RAKE totals
// serially, so two barriers suffice.
fn sum_before(lane: u32, total: u32) -> u32 {
    totals[lane] = total;
    workgroupBarrier();
    if lane < GROUP_SIZE / PER_RAKE {
        for (var at = lane * PER_RAKE + 1u; at < (lane + 1u) * PER_RAKE; at++) {
            totals[at] += totals[at - 1u];
        }
    }
    workgroupBarrier();
    var sum = totals[lane] - total;
    for (var rake = 0u; rake < lane / PER_RAKE; rake++) {
        sum += totals[rake * PER_RAKE + PER_RAKE - 1u];
    }
    return sum;
}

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
