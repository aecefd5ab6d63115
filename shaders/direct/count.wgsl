// The first stage of a direct rebuild: counts the particles of each cell, and gives each its rank there. Ranks vary from
// run to run, and no result depends on them. Reads `discs`. Adds to `counts`, which starts at zero, and writes `ranks`.

#import common/prelude
#import direct/cells

@group(1) @binding(0) var<storage, read> discs: array<Disc>;
@group(1) @binding(1) var<storage, read_write> counts: array<atomic<u32>>;
@group(1) @binding(2) var<storage, read_write> ranks: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn rank_in_cells(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= params.count || !may_rebuild() {
        return;
    }
    ranks[slot] = atomicAdd(&counts[cell_of(discs[slot])], 1u);
    if slot == 0u {
        atomicStore(&control.placed, 0u);
    }
}
