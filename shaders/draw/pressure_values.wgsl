// Gives each slot of a picture the `pressure` of its particle's sample, or zero if it has none yet.

#import common/prelude
#import draw/samples

@group(1) @binding(4) var<storage, read_write> values: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn copy_pressures(thread: Thread) {
    let slot = thread_index(thread);
    if slot < params.count {
        let found = find_sample(bounds[slot].id);
        values[slot] = select(0u, bitcast<u32>(old_samples[max(found, 1u) - 1u].pressure), found != 0u);
    }
}
